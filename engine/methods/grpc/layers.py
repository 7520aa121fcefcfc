"""The marks of GRPC's step-through."""

from gridlens.engine.language import tr_noop
from gridlens.engine.methods.grid_view import OCCUPIED
from gridlens.engine.methods.marks import Layer

DENSITY = Layer(
    "grpc-density",
    tr_noop("Cell density"),
    tr_noop("Each cell's density, in one shade for each band between the thresholds."),
    "shade",
    "blue",
    on=False,
)
ON_RUNG = Layer(
    "grpc-rung",
    tr_noop("Cells on the rung"),
    tr_noop("Cells at or above this rung. Their mean density is the next rung."),
    "fill",
    "orange",
)
DENSE = Layer(
    "grpc-dense",
    tr_noop("Dense cells"),
    tr_noop("Cells at or above the lowest threshold, in one shade for each band."),
    "shade",
    "green",
)
THIN = Layer(
    "grpc-thin",
    tr_noop("Rims and specks"),
    tr_noop("Thin or small pieces of a band, which join the cluster beside them."),
    "outline",
    "purple",
)
ATTACHED = Layer(
    "grpc-attached",
    tr_noop("Sparse cells that join"),
    tr_noop("Sparse cells whose centroid is within 1.5 cells of a dense neighbour's."),
    "outline",
    "orange",
)
OWN_CELL = Layer(
    "grpc-own",
    tr_noop("The point's cell"),
    tr_noop("The cell of the chosen point."),
    "outline",
    "strong",
)
HOST = Layer(
    "grpc-host",
    tr_noop("Deciding neighbour"),
    tr_noop("The cell beside it that settled the chosen point's cluster."),
    "outline",
    "green",
)

LAYERS = (DENSITY, OCCUPIED, ON_RUNG, DENSE, THIN, ATTACHED, OWN_CELL, HOST)
