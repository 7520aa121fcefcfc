"""Compare clusterings of the same few points, and find the one that the others support best."""

from collections.abc import Sequence

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel

COVERED = 0.5  # a clustering that calls more of the points noise has no vote
DOMINANT = 0.9  # nor has one with more of the rest in one cluster
TIED = 0.995  # of the best score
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


def _shared_pairs(labels: Int32Array) -> tuple[FloatArray, FloatArray]:
    """For every two clusterings: the share of all pairs that both join, and that each does."""
    count = labels.shape[1]
    shared = np.empty((len(labels), len(labels)))
    tally = np.zeros((max(labels.max(), 0) + 1, 2), np.int64)
    _count_shared(np.ascontiguousarray(labels), np.argsort(labels).copy("C"), tally, shared)
    shared /= max(count * (count - 1) / 2, 1)
    return shared, shared.diagonal()


def agreements(clusterings: Sequence[Int32Array] | Int32Array) -> FloatArray:
    """The adjusted Rand index of every two, with each noise point a cluster of its own."""
    shared, own = _shared_pairs(np.array(clusterings))
    chance = own[:, None] * own
    room = (own[:, None] + own) / 2 - chance
    return np.asarray(np.divide(shared - chance, room, out=np.ones_like(room), where=room > 0))


def best_supported(
    clusterings: Sequence[Int32Array], grids: Sequence[float]
) -> tuple[int, bool] | None:
    """The clustering that agrees best with the rest, and whether two other grids confirm it.

    None if no clustering divides the points.
    """
    if not clusterings:
        return None
    labels = np.array(clusterings)
    covered = (labels >= 0).sum(axis=1)
    largest = np.array([np.bincount(each + 1, minlength=2)[1:].max() for each in labels])
    voters = np.flatnonzero((covered > COVERED * labels.shape[1]) & (largest < DOMINANT * covered))
    if not len(voters):
        return None
    agreement, weight = np.maximum(agreements(labels[voters]), 0), covered[voters]
    # Clusters that merge by chance do so alike in many trials, so a large one counts against.
    rest = 1 - largest[voters] / labels.shape[1]
    scores = (agreement**2 * weight).sum(axis=1) * weight * np.sqrt(rest)
    tied = np.flatnonzero(scores >= TIED * scores.max())
    place = tied[len(tied) // 2]  # the middle of a range that works is the safest
    best, alike = int(voters[place]), voters[agreement[place] >= CONFIRMED]
    # One cluster with chance crumbs around it looks alike on every grid, but the crumbs do not.
    others = labels[best] != np.bincount(labels[best] + 1)[1:].argmax()
    shared, own = _shared_pairs(labels[np.append(best, alike)][:, others])
    alike = alike[(2 * shared[0] > CONFIRMED * (own[0] + own))[1:]]
    return best, len({grids[voter] for voter in alike}) > 2
