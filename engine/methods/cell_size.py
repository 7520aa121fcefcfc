"""Cells given by their size and not by their number, and the size of the cells in use."""

from dataclasses import replace
from typing import Any

import numpy as np

from gridlens.engine.arrays import FloatArray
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
    sides = _sides(points, cells)
    if len(sides) and sides.max() <= SQUARE * sides.min():
        sides = np.mean(sides, keepdims=True)
    return " × ".join(format_amount(side, space.unit) for side in sides.tolist())


def by_size(points: Points, settings: Settings) -> Settings:
    """With square cells of about the same volume, which then mean the same in another file."""
    cells = getattr(settings, "cells", None)
    if cells is None or not len(sides := _sides(points, cells)):
        return settings
    size: dict[str, Any] = {"cell_size": float(f"{np.exp(np.log(sides).mean()):.3g}")}
    return replace(settings, **size | {"cells": None})


def _sides(points: Points, cells: int | tuple[int, ...]) -> FloatArray:
    space, sides = points.space, extents(points) / cells
    if space.geographic:  # on the globe, the count for latitude sets both sides
        sides = sides[1:2] if space.globe else sides[:2]
    else:
        sides = (sides * space.units)[: len(sides) - bool(space.window)]
    return np.asarray(sides[sides > 0])
