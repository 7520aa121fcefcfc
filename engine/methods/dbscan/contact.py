"""Whether two cells hold a pair of neighbours, without trying every pair of two crowded ones."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.methods.dbscan.cells import Cells, add_last_axis, squared

NO_PAIR = -1, -1
FEW_PAIRS = 1024  # quicker to try than to bound
DEPTH = 128


class Scratch(NamedTuple):
    """Each thread needs its own."""

    points: Int32Array  # those of both cells, which the search reorders
    waiting: Int64Array  # (DEPTH, 4): a start and a stop in `points` for either side
    boxes: FloatArray  # (side, low or high, axes)


def new_scratch(cells: Cells, fullest: int) -> Scratch:
    boxes = np.empty((2, 2, len(cells.places)))
    return Scratch(np.empty(2 * fullest, np.int32), np.empty((DEPTH, 4), np.int64), boxes)


@inline
def find_pair(cells: Cells, one: int, other: int, scratch: Scratch) -> tuple[int, int]:
    """A point of each cell, no more than eps apart, or NO_PAIR."""
    starts, stops, places = cells.starts, cells.stops, cells.places
    if as_int64(stops[one] - starts[one]) * (stops[other] - starts[other]) > FEW_PAIRS:
        return _divide_and_find(cells, as_int64(one), as_int64(other), scratch)
    for point in range(as_int64(starts[one]), stops[one]):
        for partner in range(as_int64(starts[other]), stops[other]):
            if squared(places, point, places, partner, cells.window) <= cells.limit:
                return point, partner
    return NO_PAIR


@inline
def _bound(cells: Cells, scratch: Scratch, side: int, start: int, stop: int) -> tuple[float, int]:
    """Fit a side's box. Return its longest edge, in units of eps or the window, and that axis."""
    longest, chosen = 0.0, 0
    for axis in range(len(cells.places)):
        low, high, column = np.inf, -np.inf, cells.places[axis]
        for at in range(start, stop):
            low, high = min(low, column[scratch.points[at]]), max(high, column[scratch.points[at]])
        scratch.boxes[side, 0, axis], scratch.boxes[side, 1, axis] = low, high
        timed = cells.window > 0 and axis == len(cells.places) - 1
        edge = (high - low) / (cells.window if timed else np.sqrt(cells.limit))
        if edge > longest:
            longest, chosen = edge, axis
    return longest, chosen


@inline
def _squared_gap(boxes: FloatArray, window: float) -> float:
    total = gap = 0.0
    for axis in range(boxes.shape[2]):
        total += gap * gap
        gap = max(boxes[0, 0, axis] - boxes[1, 1, axis], boxes[1, 0, axis] - boxes[0, 1, axis], 0.0)
    return add_last_axis(total, gap, window)


@lean_kernel
def _divide_and_find(cells: Cells, one: int, other: int, scratch: Scratch) -> tuple[int, int]:
    """Halve the larger of the two sides' boxes, and drop the halves that lie too far apart."""
    points, waiting, boxes = scratch
    places, held = cells.places, 0
    for side in range(2):
        cell = other if side else one
        waiting[0, 2 * side] = held
        for point in range(cells.starts[cell], cells.stops[cell]):
            points[held] = point
            held += 1
        waiting[0, 2 * side + 1] = held
    depth = 1
    while depth:
        depth -= 1
        a, b, c, d = waiting[depth, 0], waiting[depth, 1], waiting[depth, 2], waiting[depth, 3]
        if squared(places, points[a], places, points[c], cells.window) <= cells.limit:
            return as_int64(points[a]), as_int64(points[c])
        first, second = _bound(cells, scratch, 0, a, b), _bound(cells, scratch, 1, c, d)
        if _squared_gap(boxes, cells.window) > cells.limit:
            continue
        if (b - a) * (d - c) <= FEW_PAIRS or depth + 2 > DEPTH or not (first[0] or second[0]):
            for here in range(a, b):
                for there in range(c, d):
                    point, partner = as_int64(points[here]), as_int64(points[there])
                    if squared(places, point, places, partner, cells.window) <= cells.limit:
                        return point, partner
            continue
        side, axis = (1, second[1]) if second[0] > first[0] else (0, first[1])
        low, high = boxes[side, 0, axis], boxes[side, 1, axis]
        middle = (low + high) / 2 if (low + high) / 2 < high else low
        cut = waiting[depth, 2 * side]
        for at in range(cut, waiting[depth, 2 * side + 1]):
            if places[axis][points[at]] <= middle:
                points[at], points[cut] = points[cut], points[at]
                cut += 1
        for end in range(4):
            waiting[depth + 1, end] = waiting[depth, end]
        waiting[depth, 2 * side] = waiting[depth + 1, 2 * side + 1] = cut
        depth += 2
    return NO_PAIR
