"""Plain transcriptions of the rules behind regions, stability and thinning."""

from fractions import Fraction

import numpy as np


def inside_polygon(x, y, corners):
    """The even-odd rule in exact arithmetic. A point on an edge is inside."""
    x, y, crossings = Fraction(x), Fraction(y), 0
    corners = [(Fraction(a), Fraction(b)) for a, b in corners]
    for (x0, y0), (x1, y1) in zip(corners, corners[1:] + corners[:1], strict=True):
        between = min(x0, x1) <= x <= max(x0, x1) and min(y0, y1) <= y <= max(y0, y1)
        if between and (x1 - x0) * (y - y0) == (y1 - y0) * (x - x0):
            return True
        if (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0):
            crossings += 1
    return crossings % 2 == 1


def best_jaccard(first, second):
    def clusters(labels):
        return [set(np.flatnonzero(labels == label)) for label in range(labels.max() + 1)]

    def adjusted(a, b):
        shared = len(a) * len(b) / len(first)
        chance = shared / (len(a) + len(b) - shared)
        return max(len(a & b) / len(a | b) - chance, 0) / (1 - chance) if chance < 1 else 0.0

    return [
        max((adjusted(a, b) for b in clusters(second) if a & b), default=0.0)
        for a in clusters(first)
    ]


def thinned(points, side):
    """The points that a grid of this many cells keeps."""
    low, width, cells = points.min(axis=0), np.ptp(points, axis=0).max(), {}
    for point in points:
        cell = tuple(np.minimum(((point - low) / width * side).astype(int), side - 1))
        cells.setdefault(cell, []).append(tuple(point))
    kept, cost = set(), 0
    for (i, j), own in cells.items():
        steps = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if (i + a, j + b) not in cells]
        cost += min(len(own), len(steps) or 1)
        for a, b in steps or [(1, 0)]:
            kept.add(min(own, key=lambda p: (-((p[0] - low[0]) * a + (p[1] - low[1]) * b), p)))
    return kept, cost
