"""The grid and the numbering of clusters, as plainly as they can be written."""

import math
from collections import Counter, defaultdict
from fractions import Fraction

import numpy as np


def far_points(points):
    few = max(0.02 * len(points), min(3, len(points) // 10))
    ordered = np.sort(points, axis=0)
    for tail in (0.25, 0.01):
        rank = round(tail * (len(points) - 1))
        low, high = ordered[rank], ordered[-1 - rank]
        margin = 10 * max(high - low)
        outside = (points < low - margin) | (points > high + margin)
        far = np.flatnonzero(outside.any(axis=1))
        others = set(far)
        for column, beyond in zip(points.T, outside.T, strict=True):
            for value, count in Counter(sorted(column[beyond])).most_common(1):
                others -= set(np.flatnonzero(column == value)) if count > 1 else set()
        if margin > 0 and (len(far) <= few or len(others) < few):
            return far.tolist()
    return []


def cells_of(points, intervals):
    """Return {indices: rows} in index order, and the cells' widths."""
    bulk = np.delete(points, far_points(points), axis=0)
    low, high = bulk.min(axis=0), bulk.max(axis=0)
    intervals = np.broadcast_to(intervals, len(low)).tolist()
    widths = [(Fraction(b) - Fraction(a)) / m for a, b, m in zip(low, high, intervals, strict=True)]
    widths = [width or max(widths) or 1 for width in widths]

    def index(value, axis):
        whole = math.floor((Fraction(value) - Fraction(low[axis])) / widths[axis])
        return min(whole, intervals[axis] - 1) if value <= high[axis] else whole

    cells = defaultdict(list)
    for row, point in enumerate(points.tolist()):
        cells[tuple(index(value, axis) for axis, value in enumerate(point))].append(row)
    return dict(sorted(cells.items())), np.array(widths, float)


def touching(cells, cell):
    return [
        other for other in cells if max(abs(a - b) for a, b in zip(cell, other, strict=True)) == 1
    ]


def densities(cells, weights):
    return {
        cell: len(rows) if weights is None else sum(weights[rows]) for cell, rows in cells.items()
    }


def by_falling_size(found, min_size):
    sizes = Counter(label for label in found if label >= 0)
    kept = sorted(
        (label for label in sizes if sizes[label] >= min_size), key=lambda c: (-sizes[c], c)
    )
    return [kept.index(label) if label in kept else -1 for label in found]


def awkward_points(seed, most=250):
    """Random points in 2 to 6 axes: continuous, on a lattice, repeated, or with a far one."""
    rng = np.random.default_rng(seed)
    axes = rng.choice([2, 2, 2, 3, 4, 6])
    points = rng.normal(size=(rng.integers(8, most), axes))
    points[::3] += 3
    if seed % 4 == 1:
        points = np.round(points * rng.choice([1, 4, 10]))
    if seed % 4 == 2:
        points = points[rng.integers(len(points) // rng.choice([2, 5]), size=len(points))]
    if seed % 5 == 0:
        points[0] = rng.choice([-1e4, 1e4], axes)
    weights = rng.integers(0, 4, len(points)) + np.eye(len(points))[1] if seed % 3 == 0 else None
    return points, weights
