"""Cut a large cluster down to the points that decide its outline."""

import numpy as np

from gridlens.engine.arrays import ByteArray, FloatArray, Int64Array
from gridlens.engine.compute.kernel import inline, kernel
from gridlens.engine.compute.progress import Progress

# The eight neighbours of a cell, as steps along x and y.
_STEPS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])


def thin(points: FloatArray, most: int, progress: Progress) -> FloatArray:
    """Keep at most `most` points, on the finest grid that allows it.

    A cell keeps its outermost point towards each empty neighbour, or one point if it has none.
    """
    box = np.array([np.inf, np.inf, -np.inf, -np.inf])
    _widen(points, box)
    width = float(max(box[2:] - box[:2])) or 1.0
    side = 2 ** int(np.log2(6 * most**0.5))  # a thin shape occupies few cells of a fine grid
    counts = np.zeros((side, side), np.int64)
    progress.check()
    _count(points, box, width, counts)
    while True:
        wanted = _directions(counts)
        if np.minimum(counts, np.bitwise_count(wanted)).sum() <= most:
            break
        side //= 2
        counts = counts.reshape(side, 2, side, 2).sum(axis=(1, 3))
    progress.check()
    chosen = np.full((side, side, len(_STEPS)), -1, np.int64)
    _choose(points, box, width, wanted, chosen, np.full(chosen.shape, -np.inf))
    return points.take(np.unique(chosen[chosen >= 0]), axis=0)


def _directions(counts: Int64Array) -> ByteArray:
    """For each cell, a bit for each direction in which it keeps a point."""
    side, empty = len(counts), np.pad(counts, 1) == 0
    wanted = np.zeros(counts.shape, np.uint8)
    for bit, (x, y) in enumerate(_STEPS + 1):
        wanted |= empty[x : x + side, y : y + side].view(np.uint8) << bit
    return np.maximum(wanted, 1)


@inline
def _cell(offset: float, width: float, side: int) -> int:
    return min(int(offset / width * side), side - 1)


@kernel
def _widen(points: FloatArray, box: FloatArray) -> None:
    """Grow the box (x0, y0, x1, y1) around the points."""
    x0, y0, x1, y1 = box[0], box[1], box[2], box[3]
    for point in range(len(points)):
        x, y = points[point, 0], points[point, 1]
        x0, y0, x1, y1 = min(x0, x), min(y0, y), max(x1, x), max(y1, y)
    box[0], box[1], box[2], box[3] = x0, y0, x1, y1


@kernel
def _count(points: FloatArray, box: FloatArray, width: float, counts: Int64Array) -> None:
    """Count the points in each cell."""
    for point in range(len(points)):
        x, y = points[point, 0] - box[0], points[point, 1] - box[1]
        counts[_cell(x, width, len(counts)), _cell(y, width, len(counts))] += 1


@kernel
def _choose(
    points: FloatArray,
    box: FloatArray,
    width: float,
    wanted: ByteArray,
    chosen: Int64Array,
    furthest: FloatArray,
) -> None:
    """Find each cell's outermost point in each wanted direction. Ties go to lower coordinates."""
    for point in range(len(points)):
        x, y = points[point, 0] - box[0], points[point, 1] - box[1]
        i, j = _cell(x, width, len(wanted)), _cell(y, width, len(wanted))
        bits, way = int(wanted[i, j]), 0
        while bits >> way:
            if bits >> way & 1:
                reach, held = x * _STEPS[way, 0] + y * _STEPS[way, 1], chosen[i, j, way]
                if reach > furthest[i, j, way] or (
                    reach == furthest[i, j, way]
                    and (points[point, 0], points[point, 1]) < (points[held, 0], points[held, 1])
                ):
                    furthest[i, j, way], chosen[i, j, way] = reach, point
            way += 1
