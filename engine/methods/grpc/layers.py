"""The marks of GRPC's step-through."""

from gridlens.engine.language import later
from gridlens.engine.methods.cells import OCCUPIED
from gridlens.engine.methods.marks import Layer

DENSITY = Layer(
    "grpc-density",
    later("Cell density"),
    later("Each cell's density, in one shade for each band between the thresholds."),
    "shade",
    "blue",
    on=False,
)
ON_RUNG = Layer(
    "grpc-rung",
    later("Cells on the rung"),
    later("Cells at or above this rung. Their mean density is the next rung."),
    "fill",
    "orange",
)
DENSE = Layer(
    "grpc-dense",
    later("Dense cells"),
    later("Cells at or above the lowest threshold, in one shade for each band."),
    "shade",
    "green",
)
THIN = Layer(
    "grpc-thin",
    later("Rims and specks"),
    later("Thin or small pieces of a band, which join the cluster beside them."),
    "outline",
    "purple",
)
ATTACHED = Layer(
    "grpc-attached",
    later("Sparse cells that join"),
    later("Sparse cells whose centroid is within 1.5 cells of a dense neighbour's."),
    "outline",
    "orange",
)
OWN_CELL = Layer(
    "grpc-own",
    later("The point's cell"),
    later("The cell of the chosen point."),
    "outline",
    "strong",
)
HOST = Layer(
    "grpc-host",
    later("Deciding neighbour"),
    later("The cell beside it that settled the chosen point's cluster."),
    "outline",
    "green",
)

LAYERS = (DENSITY, OCCUPIED, ON_RUNG, DENSE, THIN, ATTACHED, OWN_CELL, HOST)
