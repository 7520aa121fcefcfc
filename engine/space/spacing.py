"""How far apart points lie, and the cell sizes that follow from it."""

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.progress import Progress
from gridlens.engine.space.grid import build_grid
from gridlens.engine.space.layout import MAX_CELLS, MAX_RINGS, extents, layout_by_width
from gridlens.engine.space.points import Points
from gridlens.engine.space.sample import some_rows
from gridlens.engine.space.sphere import METRES_PER_DEGREE

MANY_VALUES = 4096  # a column with more is as good as continuous
_PROBE = 16  # points in a cell that measures the spacing


def value_steps(points: Points) -> FloatArray:
    """For each axis, the usual gap between its values, or 0 if they are continuous."""
    steps = np.zeros(points.shown.shape[1])
    sample = some_rows(points.shown, 2 * MANY_VALUES)
    for axis, unit in enumerate(points.space.units):
        if len(np.unique(sample[:, axis])) > MANY_VALUES:
            continue
        values = np.unique(np.delete(points.shown[:, axis], points.bulk.far))
        if 2 < len(values) <= min(MANY_VALUES, len(points) / 2):
            steps[axis] = np.quantile(np.diff(values), 0.5, method="lower") / unit
    if points.space.geographic:
        steps[:2] *= METRES_PER_DEGREE
        steps[0] *= np.cos(np.radians(points.space.chart.latitude if points.space.chart else 0))
    return steps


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


def typical_spacing(points: Points, progress: Progress | None = None) -> float:
    """The side of the cube that a typical point has to itself."""
    lengths = extents(points)
    axes = varying_axes(points)
    side = even_side(lengths, len(points) / _PROBE)
    finest = even_side(lengths, 4 * len(points))
    for _ in range(2):
        grid = build_grid(points, layout_by_width(points, side), progress)
        crowd = max(weighted_median(grid.masses, grid.masses) - 1, 1)
        side = max(side * (_PROBE / crowd) ** (1 / axes), finest)
    return float(side / _PROBE ** (1 / axes))


def weighted_median(values: FloatArray, weights: FloatArray) -> float:
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(running, running[-1] / 2)]])


def square_cells(points: Points, side: float, steps: FloatArray) -> tuple[int, ...]:
    """The cells per axis that come nearest to cubes of `side` and hold whole `value_steps`."""
    lengths = extents(points)
    if points.space.globe:
        steps = np.concatenate([[steps[:2].max()] * 2, steps[2:]])
    limit = min(MAX_RINGS, int((MAX_CELLS / 2**8) ** (1 / len(lengths))))
    cells = []
    for length, step in zip(lengths.tolist(), steps.tolist(), strict=True):
        if 0 < step > side / 8:  # cells of one and of two values side by side would make stripes
            count = int(length / (step * max(round(side / step), 1)) + 1e-6)
        else:
            count = round(length / side)
        cells.append(min(max(count, 1), limit))
    return tuple(cells)
