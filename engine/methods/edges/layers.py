"""The marks of a boundary. They are drawn alone or over a clustering."""

from gridlens.engine.language import later
from gridlens.engine.methods.marks import Layer

CELLS = Layer(
    "boundary_cells",
    later("Boundary cells"),
    later("Cells with an open side that are not noise."),
    "outline",
    "muted",
)
SIDES = Layer(
    "boundary_sides",
    later("Open sides"),
    later("The sides of a boundary cell beyond which the points stop or thin out."),
    "sides",
    "strong",
)
COARSE = Layer(
    "boundary_coarse",
    later("Coarse points"),
    later("All the points of boundary cells."),
    "dot",
    "orange",
)
FINE = Layer(
    "boundary_fine",
    later("Fine points"),
    later("Coarse points level with or beyond their cell's centroid, towards an open side."),
    "dot",
    "red",
)
NOISE = Layer(
    "boundary_noise",
    later("Boundary noise"),
    later("Points too isolated to lie in any shape or on its boundary."),
    "cross",
    "muted",
)
ACTIVE = Layer(
    "boundary_active",
    later("Cell under test"),
    later("The cell that the caption describes."),
    "fill",
    "yellow",
)
COMPARED = Layer(
    "boundary_compared",
    later("Compared region"),
    later("The cells whose points are counted for the test."),
    "outline",
    "blue",
)

LAYERS = (CELLS, SIDES, COARSE, FINE, NOISE, ACTIVE, COMPARED)
