"""How far apart points lie, and the cell sizes that follow from it."""

from collections.abc import Callable

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.bulk import some_rows
from gridlens.engine.data.points import Points
from gridlens.engine.data.sphere import METRES_PER_DEGREE
from gridlens.engine.spatial.binning import count_in_table
from gridlens.engine.spatial.grid import bin_places, fits_table, places_of
from gridlens.engine.spatial.grid_frame import (
    MAX_CELLS,
    MAX_PER_AXIS,
    MAX_RINGS,
    MERIDIAN,
    GridFrame,
    extents,
    frame_by_width,
)
from gridlens.engine.spatial.hashing import hash_places

MANY_VALUES = 4096  # a column with more is as good as continuous
PROBE = 16  # points in a cell that measures the spacing
_CLOSE = 4  # a probe within this factor of that is near enough to scale from
_ROUNDS = 12
_MOST_CELLS = MAX_CELLS / 2**8  # which leaves room to round up the cells of each axis


def value_steps(points: Points, progress: Progress) -> FloatArray:
    """For each axis, the usual gap between its values, or 0 if they are continuous."""
    steps = np.zeros(points.shown.shape[1])
    sample = some_rows(points.shown, 2 * MANY_VALUES)
    for axis, unit in enumerate(points.space.units):
        if len(np.unique(sample[:, axis])) > MANY_VALUES:
            continue
        values = _distinct(points.shown[:, axis], points.bulk.far, progress)
        if 2 < len(values) <= min(MANY_VALUES, len(points) / 2):
            steps[axis] = np.quantile(np.diff(values), 0.5, method="lower") / unit
    if points.space.geographic:
        steps[:2] *= METRES_PER_DEGREE
        steps[0] *= np.cos(np.radians(points.space.chart.latitude if points.space.chart else 0))
    return steps


def rounding_steps(points: Points, progress: Progress) -> FloatArray:
    """`value_steps` for each measured axis, but 0 where a column's values are merely few piles."""
    steps = np.zeros(points.coords.shape[1])
    if not points.space.globe and (steps := value_steps(points, progress)).any():
        sample = some_rows(points.shown, MANY_VALUES)
        values = np.array([len(np.unique(column)) for column in sample.T])
        steps[2 * values > len(np.unique(hash_places(np.ascontiguousarray(sample))))] = 0
    return steps


def _distinct(column: FloatArray, skip: Int64Array, progress: Progress) -> FloatArray:
    def find(start: int, stop: int) -> FloatArray:
        first, last = skip.searchsorted([start, stop])
        return np.unique(np.delete(column[start:stop], skip[first:last] - start))

    return np.unique(np.concatenate(WORKERS.blocks(find, len(column), progress)))


def even_side(lengths: FloatArray, cells: float) -> float:
    """The side of the cubes of which `cells` fill a box. Axes thinner than that do not count."""
    long = np.sort(lengths[lengths > 0])
    for thin in range(len(long)):
        side = float(np.exp((np.log(long[thin:]).sum() - np.log(cells)) / (len(long) - thin)))
        if side <= long[thin] or thin == len(long) - 1:
            return side
    return 1.0


def varying_axes(points: Points) -> int:
    return max(int(np.count_nonzero(extents(points))), 1)


def finest_side(lengths: FloatArray) -> float:
    """Of the cubes with which a suggested grid may fill a box."""
    return max(even_side(lengths, _MOST_CELLS), float(lengths.max()) / MAX_PER_AXIS)


def typical_spacing(points: Points, progress: Progress = UNWATCHED) -> float:
    """The side of the cube that a typical point has to itself."""
    lengths = extents(points)
    if not lengths.any():
        return 1.0

    def crowd_in(widths: FloatArray) -> int:
        widths = np.maximum(widths, points.space.globe * MERIDIAN / MAX_RINGS)
        frame = frame_by_width(points, widths)
        return median_crowd(places_of(points, frame), frame, len(points), progress)

    return side_holding(1, crowd_in, len(points), lengths, np.zeros(len(lengths)))


def side_holding(
    count: float,
    crowd_in: Callable[[FloatArray], int],
    total: int,
    lengths: FloatArray,
    steps: FloatArray,
) -> float:
    """The side of a cell with `count` of the `total` points, however much empty space there is.

    `crowd_in(widths)` is the `median_crowd` in cells of those widths, never less than `steps`.
    """
    finest = finest_side(lengths)
    side = max(even_side(lengths, total / PROBE), finest)
    tabled = even_side(lengths, 3 * total)  # a finer probe is slower, so it is tried last
    for turn in range(_ROUNDS):
        widths = np.maximum(side, steps)
        crowd = max(crowd_in(widths) - 1, 1)
        if turn and (crowd <= _CLOSE * PROBE or side <= max(finest, steps.min())):
            break
        side = max(_rescaled(widths, PROBE / crowd, lengths, steps), finest, 0 if turn else tabled)
    return max(_rescaled(widths, count / crowd, lengths, steps), finest)


def median_crowd(places: FloatArray, frame: GridFrame, total: int, progress: Progress) -> int:
    """The median, over the `total` places of the bulk, of the count in their own cell."""
    if fits_table(frame, len(places)):
        counts = count_in_table(places, frame, None, progress)[:-1]
    else:
        counts = bin_places(places, None, frame, progress).counts.astype(np.int32)
    falling = np.sort(counts[counts > 1])[::-1]
    middle = np.searchsorted(np.cumsum(falling), total / 2, side="right")
    return int(falling[middle]) if middle < len(falling) else 1


def _rescaled(widths: FloatArray, factor: float, lengths: FloatArray, steps: FloatArray) -> float:
    """The side of a cell with `factor` times the volume. Axes held at their step do not shrink."""
    live = lengths > 0
    volume = np.log(widths[live]).sum() + np.log(factor)
    side = float(widths.max())
    for held, step in enumerate(np.sort(steps[live])[::-1]):
        side = float(np.exp(volume / (live.sum() - held)))
        if side >= step:
            break
        volume -= np.log(step)
    return side


def square_cells(points: Points, side: float, steps: FloatArray) -> tuple[int, ...]:
    """The cells per axis that come nearest to cubes of `side` and hold whole `value_steps`."""
    lengths = extents(points)
    if points.space.globe:
        steps = np.concatenate([[steps[:2].max()] * 2, steps[2:]])
    side = max(side, finest_side(lengths))
    limit = MAX_RINGS if points.space.globe else MAX_PER_AXIS
    cells = []
    for length, step in zip(lengths.tolist(), steps.tolist(), strict=True):
        if 0 < step > side / 8:  # cells of one and of two values side by side would make stripes
            count = int(length / (step * max(round(side / step), 1)) + 1e-6)
        else:
            count = round(length / side)
        cells.append(min(max(count, 1), limit))
    return tuple(cells)
