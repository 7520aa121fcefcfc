"""How far a point must look to find so many neighbours: in space, and within a window of time."""

import heapq

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import as_int64, inline, kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress, stop_requested
from gridlens.engine.spatial.hashing import hash_places
from gridlens.engine.spatial.kdtree import Tree, build_tree

PROBES = 1000
_BUCKET = 256  # few probes do not repay a finer tree
_SIEVE = 1 << 18
_ROUNDING = 1e-9


def core_distances(
    places: FloatArray, weights: FloatArray | None, count: int, window: float, progress: Progress
) -> FloatArray:
    """Ascending, for a sample that ignores the order of rows. Infinite where there are too few.

    A point is its own neighbour. With a `window`, the last column is time.
    """
    probes = places
    if len(places) > PROBES:
        probes = places[_sample(hash_places(places))]
    tree, found = build_tree(places, progress, _BUCKET), np.empty(len(probes))
    masses = np.empty(0) if weights is None else weights
    least, reach = count * (1 - _ROUNDING), window * (1 + _ROUNDING)

    def search(start: int, stop: int) -> None:
        _search(tree, masses, probes[start:stop], least, reach, found[start:stop], progress.flag)

    WORKERS.slices(search, len(probes), grain=100)
    progress.check()
    return np.sort(found)


def _sample(hashes: Int64Array) -> Int64Array:
    """At even ranks of the hashes, so that a pile of copies gets its share and no more."""
    ranks = (np.arange(PROBES) + 0.5) * len(hashes) / PROBES
    chosen, wanted = np.sort(hashes)[ranks.astype(np.int64)], np.zeros(_SIEVE, np.bool_)
    wanted[chosen & (_SIEVE - 1)] = True  # sorting values and sieving is far quicker than argsort
    rows = np.flatnonzero(wanted[hashes & (_SIEVE - 1)])
    distinct, firsts = np.unique(hashes[rows], return_index=True)
    return np.asarray(rows[firsts[distinct.searchsorted(chosen)]])


@inline
def squared_gap(low: FloatArray, high: FloatArray, probe: FloatArray, window: float) -> float:
    total = 0.0
    for axis in range(len(probe)):
        gap = max(low[axis] - probe[axis], probe[axis] - high[axis], 0.0)
        if window and axis == len(probe) - 1:
            return total if gap <= window else np.inf
        total += gap * gap
    return total


@kernel
def _search(
    tree: Tree,
    masses: FloatArray,
    probes: FloatArray,
    least: float,
    window: float,
    found: FloatArray,
    flag: Int32Array,
) -> None:
    """Best-first search: take nodes and points by rising distance until they weigh `least`."""
    places, order, nodes, boxes = tree
    for at in range(len(probes)):
        probe, mass, found[at] = probes[at], 0.0, np.inf
        waiting = [(0.0, as_int64(0), 0.0)]  # a squared distance, and a node or -1 with a mass
        while waiting and not stop_requested(flag):
            apart, node, own = heapq.heappop(waiting)
            mass += own
            if mass >= least or apart == np.inf:
                found[at] = np.sqrt(apart)
                break
            if node < 0:
                continue
            start, stop, child = nodes[node, 0], nodes[node, 1], as_int64(nodes[node, 2])
            for one in range(child, child + 2 * (child > 0)):
                gap = squared_gap(boxes[one, 0], boxes[one, 1], probe, window)
                heapq.heappush(waiting, (gap, one, 0.0))
            pile = 0.0
            for row in range(start, start if child else stop):
                pile += masses[order[row]] if len(masses) else 1.0
                if stop - start <= _BUCKET or row == stop - 1 or pile >= least:  # or else copies
                    gap = squared_gap(places[row], places[row], probe, window)
                    heapq.heappush(waiting, (gap, as_int64(-1), pile))
                    if pile >= least and stop - start > _BUCKET:
                        break
                    pile = 0.0
