"""Robust boundaries: where the density drops by more than chance explains."""

from gridlens.engine.language import tr_noop
from gridlens.engine.methods.edges.layers import LAYERS
from gridlens.engine.methods.method import Method
from gridlens.engine.methods.robust.run import run_robust
from gridlens.engine.methods.robust.settings import RobustSettings

__all__ = ["METHOD", "RobustSettings"]

METHOD = Method(
    key="robust",
    title=tr_noop("Robust"),
    summary=tr_noop(
        "Counts the points on both sides of each cell, and marks a boundary where they differ by "
        "more than chance explains. It finds steps in density as well as gaps, ignores background "
        "noise, and needs no settings."
    ),
    citation="GridLens's own extension of BGN.",
    settings=RobustSettings,
    layers=LAYERS,
    run=run_robust,
)
