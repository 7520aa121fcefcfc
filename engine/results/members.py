"""The points of each cluster, found by a counting sort."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr


class Members(NamedTuple):
    """Cluster c holds `points[starts[c]:starts[c + 1]]`, ascending."""

    starts: Int64Array
    points: Int32Array


def find_members(labels: Int32Array, count: int, progress: Progress) -> Members:
    """Points with a negative label are left out."""
    stage = tr("Sorting points by cluster")
    starts = np.zeros(count + 1, np.int64)
    for block in progress.blocks(len(labels), stage):
        _count(labels[block], starts[1:])
    starts = np.cumsum(starts)
    points, free = np.empty(starts[-1], np.int32), starts.copy()
    for block in progress.blocks(len(labels), stage):
        _place(labels[block], block.start, free, points)
    return Members(starts, points)


@kernel
def _count(labels: Int32Array, sizes: Int64Array) -> None:
    """Add to each cluster's size."""
    for label in labels:
        if label >= 0:
            sizes[label] += 1


@kernel
def _place(labels: Int32Array, first: int, free: Int64Array, points: Int32Array) -> None:
    """Put each point in its cluster's next free place."""
    for index in range(len(labels)):
        label = labels[index]
        if label >= 0:
            points[free[label]] = first + index
            free[label] += 1
