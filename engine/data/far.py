"""Tell a few far points from the bulk, so that one bad row cannot ruin a grid or a view."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.data.ranges import Box, column_quantiles, column_range, rows_outside, some_rows

FENCE = 10  # in widths of the middle range
TAILS = (0.25, 0.01)  # the share outside a middle range, on either side
FEW = 0.02  # a larger share of the points is part of the data's shape
_SAMPLE = 2048
_SAMPLE_ERROR = 0.1  # a sample's quantile is off by this share less than once in 1e17 times


class Bulk(NamedTuple):
    """The box around all points but the far ones."""

    low: FloatArray
    high: FloatArray
    far: Int64Array  # the points left out, ascending


def find_bulk(coords: FloatArray, whole: Box | None = None) -> Bulk:
    """`whole` is the `column_range` of `coords`, if that is at hand."""
    whole = whole or column_range(coords)
    far = _far_points(coords, whole)
    return Bulk(*(column_range(coords, far) if len(far) else whole), far)


def _far_points(coords: FloatArray, whole: Box) -> Int64Array:
    few = max(FEW * len(coords), min(3, len(coords) // 10))
    # The true fence lies between two that a sample gives, and they mostly agree.
    sample = some_rows(coords, _SAMPLE)
    inner = _fence(sample, TAILS[0] + _SAMPLE_ERROR)
    if (inner[0] <= whole[0]).all() and (whole[1] <= inner[1]).all():
        return np.empty(0, np.int64)
    share = len(rows_outside(sample, *inner)) / len(sample)
    if (inner[0] < inner[1]).any() and share <= few / len(coords):
        far = rows_outside(coords, *inner)
        outer = _fence(sample, TAILS[0] - _SAMPLE_ERROR)
        if len(far) <= few and len(rows_outside(coords[far], *outer)) == len(far):
            return far
    for tail in TAILS:
        low, high = _fence(coords, tail)
        if (low < high).any():
            far = rows_outside(coords, low, high)
            if len(far) <= few or _besides_placeholders(coords[far], low, high) < few:
                return far
    return np.empty(0, np.int64)


def _besides_placeholders(far: FloatArray, low: FloatArray, high: FloatArray) -> int:
    """Count the rows that do not repeat a column's commonest far value, such as 0 or -9999."""
    others = np.ones(len(far), np.bool_)
    for column, least, most in zip(far.T, low, high, strict=True):
        values, counts = np.unique(column[(column < least) | (column > most)], return_counts=True)
        if counts.max(initial=0) > 1:
            others &= column != values[counts.argmax()]
    return int(others.sum())


def _fence(coords: FloatArray, tail: float) -> Box:
    low, high = column_quantiles(coords, tail)
    margin = FENCE * (high - low).max()
    return low - margin, high + margin
