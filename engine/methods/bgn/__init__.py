"""BGN: boundary points from each cell's neighbours on a grid."""

from gridlens.engine.language import tr_noop
from gridlens.engine.methods.bgn.run import run_bgn
from gridlens.engine.methods.bgn.settings import BgnSettings
from gridlens.engine.methods.edges.layers import LAYERS
from gridlens.engine.methods.method import Method

__all__ = ["METHOD", "BgnSettings"]

METHOD = Method(
    key="bgn",
    title=tr_noop("BGN"),
    summary=tr_noop(
        "Marks the cells that have no neighbour on some side, or a very different one, and keeps "
        "their outermost points. It sees gaps well, but takes background noise for boundary."
    ),
    citation="Li Guangxing, 2015. doi:10.3969/j.issn1672-9730.2015.07.035",
    settings=BgnSettings,
    layers=LAYERS,
    run=run_bgn,
)
