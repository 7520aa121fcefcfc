"""The marks of GECM's step-through."""

from gridlens.engine.language import later
from gridlens.engine.methods.cells import OCCUPIED
from gridlens.engine.methods.marks import Layer

CORE_CELLS = Layer(
    "gecm-core",
    later("Core cells"),
    later("Members that refused none of their free neighbours."),
    "fill",
    "blue",
)
BORDER_CELLS = Layer(
    "gecm-border",
    later("Border cells"),
    later("Members beside a free cell that was too sparse to join."),
    "fill",
    "orange",
)
FRONTIER = Layer(
    "gecm-frontier",
    later("Frontier"),
    later("Members whose neighbours have yet to be looked at."),
    "fill",
    "yellow",
)
REFUSED_CELLS = Layer(
    "gecm-refused",
    later("Refused neighbours"),
    later("Free cells that failed the density ratio."),
    "outline",
    "red",
)
SEED_CELL = Layer(
    "gecm-seed",
    later("Seed cell"),
    later("The densest free cell, from which the cluster grows."),
    "outline",
    "purple",
)
ACTIVE_CELLS = Layer(
    "gecm-active",
    later("Active cells"),
    later("The member at work in this step, and the neighbour that it looks at."),
    "outline",
    "strong",
)
TAKEN_POINT = Layer(
    "gecm-taken",
    later("Border point that joins"),
    later("The tested point x, when its ratio is within the tolerance."),
    "ring",
    "green",
)
LEFT_POINT = Layer(
    "gecm-left",
    later("Border point that fails"),
    later("The tested point x, when its ratio is above the tolerance."),
    "cross",
    "red",
)
COMPARED = Layer(
    "gecm-compared",
    later("Compared points"),
    later("From x to its nearest member y, and on to y's nearest member z."),
    "line",
    "strong",
)
CHAIN = Layer(
    "gecm-chain",
    later("Chain to the seed"),
    later("The cells through which the cluster reached the chosen point."),
    "line",
    "purple",
)

LAYERS = (
    OCCUPIED,
    CORE_CELLS,
    BORDER_CELLS,
    FRONTIER,
    REFUSED_CELLS,
    SEED_CELL,
    ACTIVE_CELLS,
    TAKEN_POINT,
    LEFT_POINT,
    COMPARED,
    CHAIN,
)
