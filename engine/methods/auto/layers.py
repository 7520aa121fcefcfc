"""The marks of Auto's step-through."""

from gridlens.engine.language import tr_noop
from gridlens.engine.methods.marks import Layer

CLIMB = Layer(
    "auto-climb",
    tr_noop("Way to the peak"),
    tr_noop("Each line leads from a cell to the denser neighbour that it follows."),
    "line",
    "strong",
)
JOINED = Layer(
    "auto-joined",
    tr_noop("Joined here"),
    tr_noop("Links across a border where no test found a reason to keep two groups apart."),
    "line",
    "green",
)
APART = Layer(
    "auto-apart",
    tr_noop("Kept apart here"),
    tr_noop("Links across a valley, a gap or a jump in density between two groups."),
    "line",
    "red",
)

LAYERS = (CLIMB, JOINED, APART)
