"""GECM: clusters grow from the densest cells, and then take in border points one by one."""

from gridlens.engine.language import tr_noop
from gridlens.engine.methods.gecm.layers import LAYERS
from gridlens.engine.methods.gecm.run import run_gecm
from gridlens.engine.methods.gecm.settings import GecmSettings
from gridlens.engine.methods.method import Method

__all__ = ["METHOD", "GecmSettings"]

METHOD = Method(
    key="gecm",
    title="GECM",
    summary=tr_noop(
        "A cluster starts at the densest free cell and spreads to each neighbour whose density has"
        " not dropped too far. Where it stops, it tests the points just outside one by one, and"
        " takes those that are spaced like its own. It follows any shape, and suits clusters with"
        " a clear edge."
    ),
    citation="Qiu and Shen, Control and Decision 21(9), 2006",
    settings=GecmSettings,
    layers=LAYERS,
    run=run_gecm,
)
