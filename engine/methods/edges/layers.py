"""The marks of a boundary. They are drawn alone or over a clustering."""

from gridlens.engine.language import tr_noop
from gridlens.engine.methods.marks import Layer

CELLS = Layer(
    "boundary_cells",
    tr_noop("Boundary cells"),
    tr_noop("Cells with an open side that are not noise."),
    "outline",
    "muted",
)
SIDES = Layer(
    "boundary_sides",
    tr_noop("Open sides"),
    tr_noop("The sides of a boundary cell beyond which the points stop or thin out."),
    "sides",
    "strong",
)
COARSE = Layer(
    "boundary_coarse",
    tr_noop("Coarse points"),
    tr_noop("All the points of boundary cells."),
    "dot",
    "orange",
)
FINE = Layer(
    "boundary_fine",
    tr_noop("Fine points"),
    tr_noop("Coarse points level with or beyond their cell's centroid, towards an open side."),
    "dot",
    "red",
)
NOISE = Layer(
    "boundary_noise",
    tr_noop("Boundary noise"),
    tr_noop("Points too isolated to lie in any shape or on its boundary."),
    "cross",
    "muted",
)
ACTIVE = Layer(
    "boundary_active",
    tr_noop("Cell under test"),
    tr_noop("The cell that the caption describes."),
    "fill",
    "yellow",
)
COMPARED = Layer(
    "boundary_compared",
    tr_noop("Compared region"),
    tr_noop("The cells whose points are counted for the test."),
    "outline",
    "blue",
)

LAYERS = (CELLS, SIDES, COARSE, FINE, NOISE, ACTIVE, COMPARED)
