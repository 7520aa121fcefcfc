"""The ranges of columns, and the bulk without its few far points.

One bad row must not ruin a grid or a view.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.parallel import GRAIN, WORKERS

Box = tuple[FloatArray, FloatArray]
_LANES = 240  # values compared side by side; any number of columns up to 6 divides it
_NO_ROWS = np.empty(0, np.int64)

FENCE = 10  # in widths of the middle range
TAILS = (0.25, 0.01)  # the share outside a middle range, on either side
FEW = 0.02  # a larger share of the points is part of the data's shape
_SAMPLE = 2048
_SAMPLE_ERROR = 0.1  # a sample's quantile is off by this share less than once in 1e17 times


@kernel
def _fold(values: FloatArray, runs: Int64Array, low: FloatArray, high: FloatArray) -> None:
    """Fold each run of values into the lanes' extremes. NaN stays in `high` once it is there."""
    for run in range(len(runs)):
        for start in range(runs[run, 0], runs[run, 1], len(low)):
            part = values[start : min(start + len(low), runs[run, 1])]
            for lane in range(len(part)):
                value, least, most = part[lane], low[lane], high[lane]
                low[lane] = value if value < least else least
                high[lane] = value if (value > most) | (value != value) else most


def column_range(values: FloatArray, skip: Int64Array = _NO_ROWS) -> Box:
    """Each column's minimum and maximum, but for the ascending rows `skip`. NaN is a maximum."""
    columns, flat = values.shape[1], values.ravel()

    def fold(start: int, stop: int) -> Box:
        gaps = skip[(skip >= start) & (skip < stop)]
        runs = np.column_stack([np.append(start, gaps + 1), np.append(gaps, stop)]) * columns
        lanes = columns * -(-_LANES // columns)
        low, high = np.full(lanes, np.inf), np.full(lanes, -np.inf)
        _fold(flat, runs, low, high)
        return low, high

    lows, highs = zip(*WORKERS.slices(fold, len(values)), strict=True)
    return np.reshape(lows, (-1, columns)).min(axis=0), np.reshape(highs, (-1, columns)).max(axis=0)


def column_quantiles(values: FloatArray, share: float) -> Box:
    """The values that lie `share` of the way in from either end of each column."""
    rank = round(share * (len(values) - 1))

    def select(column: int) -> Sequence[float]:
        work = values[:, column].copy()
        work.partition(rank)
        low, upper = work[rank], work[rank:]
        upper.partition(max(len(upper) - 1 - rank, 0))
        return low, upper[max(len(upper) - 1 - rank, 0)]

    grain = 1 if len(values) > GRAIN else values.shape[1]
    parts = WORKERS.slices(lambda a, b: [select(c) for c in range(a, b)], values.shape[1], grain)
    low, high = np.concatenate(parts).T
    return low.copy(), high.copy()


@kernel
def _mark_outside(values: FloatArray, low: FloatArray, high: FloatArray, out: BoolArray) -> None:
    """Flag each value that lies outside its lane's limits."""
    for start in range(0, len(values), _LANES):
        part, flags = values[start : start + _LANES], out[start : start + _LANES]
        for lane in range(len(part)):
            flags[lane] = (part[lane] < low[lane]) | (part[lane] > high[lane])


def rows_outside(values: FloatArray, low: FloatArray, high: FloatArray) -> Int64Array:
    """The rows with a value outside the box, ascending."""
    columns = values.shape[1]
    limits = np.tile(low, _LANES // columns), np.tile(high, _LANES // columns)

    def find(start: int, stop: int) -> Int64Array:
        flags = np.empty((stop - start) * columns, np.bool_)
        _mark_outside(values[start:stop].ravel(), *limits, flags)
        rows = np.flatnonzero(flags) // columns
        return np.asarray(rows[np.diff(rows, prepend=-1) > 0] + start)

    return np.concatenate(WORKERS.slices(find, len(values)))


def some_rows(values: FloatArray, count: int) -> FloatArray:
    """Rows drawn at random, the same each time."""
    if len(values) <= count:
        return values
    return values.take(np.random.default_rng(0).integers(len(values), size=count), axis=0)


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
