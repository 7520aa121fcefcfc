"""What is typical of each cluster in one column: its median, or its commonest value."""

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.results.overlap import find_overlap, keep_best
from gridlens.engine.spatial.counting_sort import Members


def cluster_medians(members: Members, values: FloatArray, weights: FloatArray | None) -> FloatArray:
    """Over the members that have a number; NaN where none has. A weight counts as repeats."""
    own = np.empty(0) if weights is None else weights.take(members.points)
    return _medians(values.take(members.points), own, members.starts)


@kernel
def _medians(values: FloatArray, weights: FloatArray, starts: Int64Array) -> FloatArray:
    """Both arrays are in the order of the clusters, and are overwritten."""
    medians = np.full(len(starts) - 1, np.nan)
    for label in range(len(medians)):
        start = stop = starts[label]
        total = 0.0
        for at in range(start, starts[label + 1]):
            weight = weights[at] if len(weights) else 1.0
            if abs(values[at]) < np.inf and weight > 0:
                _swap(values, weights, at, stop)
                stop, total = stop + 1, total + weight
        if stop > start:
            medians[label] = _select(values, weights, start, stop, total / 2)
    return medians


@kernel
def _select(values: FloatArray, weights: FloatArray, start: int, stop: int, half: float) -> float:
    """Quickselect, with three-way partitions, of the value with `half` the weight below it."""
    above, turn = np.inf, 0  # the least value that was put aside as too high
    while True:
        turn += 1
        pivot = values[start + int(turn * 0.6180339887 % 1 * (stop - start))]
        low, at, high, below, equal, following = start, start, stop, 0.0, 0.0, above
        while at < high:
            value, weight = values[at], weights[at] if len(weights) else 1.0
            if value < pivot:
                _swap(values, weights, at, low)
                low, at, below = low + 1, at + 1, below + weight
            elif value > pivot:
                high, following = high - 1, min(following, value)
                _swap(values, weights, at, high)
            else:
                at, equal = at + 1, equal + weight
        if below >= half and low > start:
            stop, above = low, pivot
        elif below + equal < half and high < stop:
            start, half = high, half - below - equal
        else:
            return float(pivot / 2 + following / 2 if below + equal == half else pivot)


@kernel
def _swap(values: FloatArray, weights: FloatArray, one: int, other: int) -> None:
    values[one], values[other] = values[other], values[one]
    if len(weights):
        weights[one], weights[other] = weights[other], weights[one]


def commonest_codes(
    labels: Int32Array, count: int, codes: Int32Array, progress: Progress
) -> Int32Array:
    """The code of the most rows in each of `count` clusters, or -1 if all its cells are empty."""
    overlap = find_overlap(labels, codes, progress)
    rows = overlap.shared * (overlap.second > 0).astype(float)
    best = np.zeros(count + 1, np.int32)
    keep_best(overlap.first, overlap.second, rows, np.zeros(count + 1), best)
    return best[1:] - 1
