"""The points of each cell or cluster, found by a stable counting sort, or a sample of them."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress


class Members(NamedTuple):
    """Label c is held by `points[starts[c]:starts[c + 1]]`, ascending."""

    starts: Int64Array
    points: Int32Array


def sort_members(labels: Int32Array, sizes: Int64Array, progress: Progress) -> Members:
    """`sizes` counts the points of each label. Those with a negative one are left out."""
    starts = np.concatenate([[0], np.cumsum(sizes)])
    points, free = np.empty(starts[-1], np.int32), starts.copy()
    for block in progress.blocks(len(labels)):
        _place(labels[block], block.start, free, points)
    return Members(starts, points)


@kernel
def _place(labels: Int32Array, first: int, free: Int64Array, points: Int32Array) -> None:
    """Put each point, numbered from `first`, in its label's next free place."""
    for index in range(len(labels)):
        label = labels[index]
        if label >= 0:
            points[free[label]] = first + index
            free[label] += 1


@kernel
def sample_members(
    groups: Int32Array, labels: Int32Array, sizes: Int64Array, starts: Int64Array
) -> Int64Array:
    """A stratified sample: one point from each of a cluster's equal runs of points.

    Point i has the label `labels[groups[i]]`, and cluster c fills `starts[c]:starts[c + 1]`.
    The golden ratio picks the place in the run, which so keeps step with no pattern in the rows.
    """
    points = np.empty(starts[-1], np.int64)
    drawn = np.zeros(len(sizes), np.int64)
    waiting = np.zeros(len(sizes) + 1, np.int64)  # the points to pass over; noise is the first
    waiting[0] = len(groups)
    ranks = np.zeros(len(sizes), np.int64)
    for point in range(len(groups)):
        label = labels[groups[point]]
        waiting[label + 1] -= 1
        if waiting[label + 1] < 0:
            points[starts[label] + drawn[label]] = point
            drawn[label] += 1
            run, runs = drawn[label], starts[label + 1] - starts[label]
            first, end = run * sizes[label] // runs, (run + 1) * sizes[label] // runs
            rank = first + int(run * 0.6180339887 % 1 * (end - first))
            waiting[label + 1], ranks[label] = rank - ranks[label] - 1, rank
    return points
