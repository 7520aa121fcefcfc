"""Auto: clusters of any shape, size and density, with no settings."""

from gridlens.engine.language import tr_noop
from gridlens.engine.methods.auto.layers import LAYERS
from gridlens.engine.methods.auto.run import run_auto
from gridlens.engine.methods.auto.settings import AutoSettings
from gridlens.engine.methods.method import Method

__all__ = ["METHOD", "AutoSettings"]

METHOD = Method(
    key="auto",
    title=tr_noop("Auto"),
    summary=tr_noop(
        "Finds clusters of any shape, size and density, with no settings. Groups grow from the "
        "densest places, and stay apart where a valley or a jump in density lies between them."
    ),
    citation="GridLens's own method.",
    settings=AutoSettings,
    layers=LAYERS,
    run=run_auto,
)
