"""The marks of GECM's step-through."""

from gridlens.engine.language import tr_noop
from gridlens.engine.methods.grid_view import OCCUPIED
from gridlens.engine.methods.marks import Layer

CORE_CELLS = Layer(
    "gecm-core",
    tr_noop("Core cells"),
    tr_noop("Members that refused none of their free neighbours."),
    "fill",
    "blue",
)
BORDER_CELLS = Layer(
    "gecm-border",
    tr_noop("Border cells"),
    tr_noop("Members beside a free cell that was too sparse to join."),
    "fill",
    "orange",
)
FRONTIER = Layer(
    "gecm-frontier",
    tr_noop("Frontier"),
    tr_noop("Members whose neighbours have yet to be looked at."),
    "fill",
    "yellow",
)
REFUSED_CELLS = Layer(
    "gecm-refused",
    tr_noop("Refused neighbours"),
    tr_noop("Free cells that failed the density ratio."),
    "outline",
    "red",
)
SEED_CELL = Layer(
    "gecm-seed",
    tr_noop("Seed cell"),
    tr_noop("The densest free cell, from which the cluster grows."),
    "outline",
    "purple",
)
ACTIVE_CELLS = Layer(
    "gecm-active",
    tr_noop("Active cells"),
    tr_noop("The member at work in this step, and the neighbour that it looks at."),
    "outline",
    "strong",
)
TAKEN_POINT = Layer(
    "gecm-taken",
    tr_noop("Border point that joins"),
    tr_noop("The tested point x, when its ratio is within the tolerance."),
    "ring",
    "green",
)
LEFT_POINT = Layer(
    "gecm-left",
    tr_noop("Border point that fails"),
    tr_noop("The tested point x, when its ratio is above the tolerance."),
    "cross",
    "red",
)
COMPARED = Layer(
    "gecm-compared",
    tr_noop("Compared points"),
    tr_noop("From x to its nearest member y, and on to y's nearest member z."),
    "line",
    "strong",
)
CHAIN = Layer(
    "gecm-chain",
    tr_noop("Chain to the seed"),
    tr_noop("The cells through which the cluster reached the chosen point."),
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
