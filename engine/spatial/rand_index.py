"""How far labellings agree, by the pairs of points that they put in one cluster."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel


def adjusted_rand(both: Any, first: Any, second: Any) -> FloatArray:
    """Hubert and Arabie's index, from the shares of all pairs that both join and that each does."""
    chance = first * second
    room = np.asarray((first + second) / 2 - chance)
    return np.asarray(np.divide(both - chance, room, out=np.ones_like(room), where=room > 0))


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


def shared_pairs(labels: Int32Array) -> tuple[FloatArray, FloatArray]:
    """For every two clusterings: the share of all pairs that both join, and that each does."""
    count = labels.shape[1]
    shared = np.empty((len(labels), len(labels)))
    tally = np.zeros((int(labels.max(initial=0)) + 1, 2), np.int64)
    _count_shared(np.ascontiguousarray(labels), np.argsort(labels).copy("C"), tally, shared)
    shared /= max(count * (count - 1) / 2, 1)
    return shared, shared.diagonal()


def agreements(clusterings: Sequence[Int32Array] | Int32Array) -> FloatArray:
    """The index for every two clusterings of a few points. Each noise point is its own cluster."""
    shared, own = shared_pairs(np.array(clusterings))
    return adjusted_rand(shared, own[:, None], own)
