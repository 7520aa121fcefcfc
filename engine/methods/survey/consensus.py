"""Compare clusterings of the same few points, and find the one that the others support best."""

from collections.abc import Sequence

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel

COVERED = 0.5  # a clustering that calls more of the points noise has no vote
DOMINANT = 0.9  # nor has one with more of the rest in one cluster
CONFIRMED = 0.75  # the agreement at which another grid is said to show the same clusters


@kernel
def _count_shared(
    labels: Int32Array, orders: Int64Array, tally: Int64Array, shared: FloatArray
) -> None:
    """For every two clusterings, count the pairs of points that both put in one cluster.

    `orders` sorts each clustering. `tally` holds, for each label, a mark and a count.
    """
    mark = 0
    for one in range(len(labels)):
        for other in range(one + 1):
            pairs, last = 0, -1
            for at in range(labels.shape[1]):
                point = np.uint64(orders[one, at])
                own, label = labels[one, point], labels[other, point]
                mark += own != last
                last = own
                if own >= 0 and label >= 0:
                    seen = tally[label, 1] if tally[label, 0] == mark else 0
                    tally[label, 0], tally[label, 1] = mark, seen + 1
                    pairs += seen
            shared[one, other] = shared[other, one] = pairs


def agreements(clusterings: Sequence[Int32Array] | Int32Array) -> FloatArray:
    """The adjusted Rand index of every two, with each noise point a cluster of its own."""
    labels = np.array(clusterings)
    count = labels.shape[1]
    shared = np.empty((len(labels), len(labels)))
    _count_shared(labels, np.argsort(labels), np.zeros((labels.max() + 1, 2), np.int64), shared)
    shared /= max(count * (count - 1) / 2, 1)
    own = shared.diagonal()
    chance = own[:, None] * own
    room = (own[:, None] + own) / 2 - chance
    return np.divide(shared - chance, room, out=np.ones_like(room), where=room > 0)


def best_supported(
    clusterings: Sequence[Int32Array], grids: Sequence[int]
) -> tuple[int, bool] | None:
    """The clustering that agrees best with the rest, and whether two other grids confirm it.

    None if no clustering divides the points.
    """
    labels = np.array(clusterings)
    covered = (labels >= 0).sum(axis=1)
    largest = np.array([np.bincount(each + 1, minlength=2)[1:].max() for each in labels])
    voters = np.flatnonzero((covered > COVERED * labels.shape[1]) & (largest < DOMINANT * covered))
    if not len(voters):
        return None
    agreement, weight = np.maximum(agreements(labels[voters]), 0), covered[voters]
    best = int(np.argmax((agreement**2 * weight).sum(axis=1) * weight))
    confirming = {grids[voter] for voter in voters[agreement[best] >= CONFIRMED]}
    return int(voters[best]), len(confirming) > 2
