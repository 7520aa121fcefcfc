"""The marks of Auto's step-through."""

from gridlens.engine.language import later
from gridlens.engine.methods.marks import Layer

CLIMB = Layer(
    "auto-climb",
    later("Way to the peak"),
    later("Each line leads from a cell to the denser neighbour that it follows."),
    "line",
    "strong",
)
JOINED = Layer(
    "auto-joined",
    later("Joined here"),
    later("Links across a border where no test found a reason to keep two groups apart."),
    "line",
    "green",
)
APART = Layer(
    "auto-apart",
    later("Kept apart here"),
    later("Links across a valley, a gap or a jump in density between two groups."),
    "line",
    "red",
)

LAYERS = (CLIMB, JOINED, APART)
