"""Split the points into parts so distant that each is clustered as if the others were not there."""

from collections.abc import Iterator

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.bulk import Bulk, column_range, some_rows
from gridlens.engine.data.points import Points
from gridlens.engine.methods.constants import Constants

Part = tuple[Int64Array | None, Points]  # its rows, unless it has them all
NO_ROWS = np.empty(0, np.int64)


def split_parts(points: Points, c: Constants, progress: Progress) -> Iterator[Part]:
    """The rows of no part are strays."""
    far, bulk = points.bulk.far, points.bulk
    if len(far) in (0, len(points)):  # a subsample may hold only far points
        whole = _take(points, far) if len(far) else (None, points)
        yield from _split(whole, c, progress)
        return
    yield from _split(_take(points, np.delete(np.arange(len(points)), far)), c, progress)
    for rows, part in _split(_take(points, far), c, progress):
        gap = np.maximum(part.bulk.low - bulk.high, bulk.low - part.bulk.high).max()
        if gap > (part.bulk.high - part.bulk.low).max():  # or they merely lie all round the rest
            yield rows, part


def _split(whole: Part, c: Constants, progress: Progress) -> Iterator[Part]:
    waiting = [whole]
    while waiting:
        progress.check()
        rows, points = waiting.pop()
        if (below := _below_gap(points, c)) is None:
            yield rows, points
            continue
        for side in (np.flatnonzero(~below), np.flatnonzero(below)):
            waiting.append((side if rows is None else rows[side], _take(points, side)[1]))


def _below_gap(points: Points, c: Constants) -> BoolArray | None:
    """The points below an empty slab that takes half of the longest axis or more, if there is one.

    Among few points it must be wider, so that chance leaves none as wide.
    """
    low, high = points.bulk.low, points.bulk.high
    axis = int(np.argmax(high - low))
    middle, extent = (low[axis] + high[axis]) / 2, high[axis] - low[axis]
    if len(points) < 3 or not extent:
        return None
    least = extent * max(0.5, 1 - (c.rare**2 / len(points)) ** (1 / (len(points) - 2)))

    def gap(values: FloatArray) -> float:
        above = values.min(where=values > middle, initial=high[axis])
        return float(above - values.max(where=values <= middle, initial=low[axis]))

    column = points.coords[:, axis]
    if gap(some_rows(points.coords, c.cells)[:, axis]) < least or gap(column) < least:
        return None
    below = np.asarray(column <= middle)
    return below if 0 < below.sum() < len(below) else None  # a subset keeps a wider box


def _take(points: Points, rows: Int64Array) -> tuple[Int64Array, Points]:
    part = points.subset(rows)
    bulk = Bulk(*column_range(part.coords), NO_ROWS)
    weights = part.weights
    if weights is not None and weights.any():
        weights = weights / weights.mean()
    return rows, Points(part.shown, part.coords, weights, part.space, bulk, part.masses)
