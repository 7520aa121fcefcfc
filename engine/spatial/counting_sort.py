"""The points of each cell or cluster, found by a stable counting sort."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress


class Members(NamedTuple):
    """Label c is held by `points[starts[c]:starts[c + 1]]`, ascending."""

    starts: Int64Array
    points: Int32Array


def find_members(labels: Int32Array, count: int, progress: Progress) -> Members:
    """Sort the points by their labels, which are under `count`. Negative ones are left out."""
    sizes = np.zeros(count, np.int64)
    for block in progress.blocks(len(labels)):
        _count(labels[block], sizes)
    return sort_members(labels, sizes, progress)


def sort_members(labels: Int32Array, sizes: Int64Array, progress: Progress) -> Members:
    """`find_members`, where the number of points with each label is known."""
    starts = np.concatenate([[0], np.cumsum(sizes)])
    points, free = np.empty(starts[-1], np.int32), starts.copy()
    for block in progress.blocks(len(labels)):
        _place(labels[block], block.start, free, points)
    return Members(starts, points)


@kernel
def _count(labels: Int32Array, sizes: Int64Array) -> None:
    """Add to each label's size."""
    for label in labels:
        if label >= 0:
            sizes[label] += 1


@kernel
def _place(labels: Int32Array, first: int, free: Int64Array, points: Int32Array) -> None:
    """Put each point, numbered from `first`, in its label's next free place."""
    for index in range(len(labels)):
        label = labels[index]
        if label >= 0:
            points[free[label]] = first + index
            free[label] += 1
