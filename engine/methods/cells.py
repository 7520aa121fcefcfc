"""What the methods that work on one grid share: its setting, its boxes and its cells' names."""

from gridlens.engine.language import later
from gridlens.engine.methods.marks import Boxes
from gridlens.engine.settings import Number
from gridlens.engine.space.grid import Grid, cell_corners, corners_to_shown
from gridlens.engine.space.points import Points


def cells_kind(symbol: str) -> Number:
    return Number(
        later("Cells per axis"),
        later("More cells separate closer groups, but break up sparse ones."),
        symbol=symbol,
        many=True,
        low=1,
        high=10**9,
        whole=True,
    )


def cell_boxes(points: Points, grid: Grid) -> Boxes:
    return Boxes(*cell_corners(grid), corners_to_shown(points))


def cell_name(grid: Grid, cell: int) -> str:
    """A cell's indices, in the order of the shown axes."""
    indices = grid.indices[cell].tolist()
    if grid.layout.globe:
        indices[:2] = indices[1::-1]
    return f"({', '.join(map(str, indices))})"
