"""Cells given by their size and not by their number, and the size of the cells in use."""

import numpy as np

from gridlens.engine.data.points import Points
from gridlens.engine.messages import GridLensError
from gridlens.engine.settings import Settings
from gridlens.engine.spatial.grid_frame import extents
from gridlens.engine.units import Length, format_amount, in_unit

CELL_SIZE = Length(
    "Cell size",
    "The side of a cell, such as 30 m, in place of a number of cells. Such cells lie at the same "
    "places in every file.",
)
SQUARE = 1.05  # sides within this ratio are given as one


def refuse_both(cells: object, cell_size: object) -> None:
    if cells is not None and cell_size is not None:
        raise GridLensError("Give either cells or cell_size, not both.")


def measured_size(points: Points, cell_size: float | str | None) -> float | None:
    return None if cell_size is None else in_unit(cell_size, points.space.unit)


def size_in_use(points: Points, settings: Settings) -> str:
    """One side of square cells, or else each, but for that along time. Empty with no grid."""
    space, cells = points.space, getattr(settings, "cells", None)
    if size := measured_size(points, getattr(settings, "cell_size", None)):
        return format_amount(size, space.unit)
    if cells is None:
        return ""
    sides = extents(points) / cells
    if space.geographic:  # on the globe, the count for latitude sets both sides
        sides = sides[1:2] if space.globe else sides[:2]
    else:
        sides = (sides * space.units)[: len(sides) - bool(space.window)]
    sides = sides[sides > 0]
    if len(sides) and sides.max() <= SQUARE * sides.min():
        sides = np.mean(sides, keepdims=True)
    return " × ".join(format_amount(side, space.unit) for side in sides.tolist())
