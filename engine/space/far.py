"""Tell a few far points from the bulk, so that one bad row cannot ruin a grid or a view."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array

FENCE = 10  # in widths of the middle range
MIDDLE_RANGES = ((0.25, 0.75), (0.01, 0.99))
FEW = 0.02  # a larger share of the points is part of the data's shape


class Bulk(NamedTuple):
    """The box around all points but the far ones."""

    low: FloatArray
    high: FloatArray
    far: Int64Array  # the points left out, ascending


def find_bulk(coords: FloatArray) -> Bulk:
    few = max(FEW * len(coords), min(3, len(coords) // 10))
    for shares in MIDDLE_RANGES:
        low, high = np.quantile(coords, shares, axis=0, method="nearest")
        margin = FENCE * (high - low).max()
        outside = ((coords < low - margin) | (coords > high + margin)).any(axis=1)
        if margin > 0 and outside.sum() <= few:
            inside = coords[~outside]
            return Bulk(inside.min(axis=0), inside.max(axis=0), np.flatnonzero(outside))
    return Bulk(coords.min(axis=0), coords.max(axis=0), np.empty(0, np.int64))
