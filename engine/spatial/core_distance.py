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
_MANY, _THINNING = 300_000, 16  # of more points, every so manyth bounds the distances
_SIDE = 1024  # cells across the mask of what lies within those bounds
_ROUNDING = 1e-9


def core_distances(
    places: FloatArray, weights: FloatArray | None, count: int, window: float, progress: Progress
) -> FloatArray:
    """Ascending, for a sample that ignores the order of rows. Infinite where there are too few.

    A point is its own neighbour. With a `window`, the last column is time.
    """
    probes = places[even_sample(places, PROBES)] if len(places) > PROBES else places
    least, reach = count * (1 - _ROUNDING), window * (1 + _ROUNDING)

    def among(rows: slice | Int64Array) -> FloatArray:
        tree, found = build_tree(places[rows], progress, _BUCKET), np.empty(len(probes))
        masses = np.empty(0) if weights is None else weights[rows].copy()

        def search(start: int, stop: int) -> None:
            part = slice(start, stop)
            _search(tree, masses, probes[part], least, reach, found[part], progress.flag)

        WORKERS.slices(search, len(probes), grain=100)
        progress.check()
        return found

    if len(places) <= _MANY:
        return np.sort(among(slice(None)))
    bounds = among(slice(None, None, _THINNING)) * (1 + _ROUNDING)
    return np.sort(among(_rows_near(places, probes, bounds, progress)))


def _rows_near(
    places: FloatArray, probes: FloatArray, radii: FloatArray, progress: Progress
) -> Int64Array:
    """Those within any probe's radius on the first two axes, and some more."""
    low, high = np.quantile(probes[:, :2], [0.02, 0.98], axis=0)
    per_unit = _SIDE / np.maximum(high - low, 1e-150)

    def cells(values: FloatArray, axis: int) -> Int32Array:
        with np.errstate(over="ignore"):
            steps: FloatArray = (values - low[axis]) * per_unit[axis]
        return steps.clip(0, _SIDE - 1).astype(np.int32)

    mask = np.zeros((_SIDE, _SIDE), np.bool_)
    edges = [cells(probes[:, axis] + side * radii, axis) for axis in (0, 1) for side in (-1, 1)]
    for x0, x1, y0, y1 in zip(*edges, strict=True):
        mask[x0 : x1 + 1, y0 : y1 + 1] = True

    def inside(start: int, stop: int) -> Int64Array:
        x, y = (cells(places[start:stop, axis], axis) for axis in (0, 1))
        return start + np.flatnonzero(mask.take(x * _SIDE + y))

    return np.concatenate(WORKERS.blocks(inside, len(places), progress))


def even_sample(places: FloatArray, size: int) -> Int64Array:
    """Rows at even ranks of their hashes, so that a pile of copies gets its share and no more."""
    hashes, sieve = hash_places(places), (256 << size.bit_length()) - 1
    ranks = (np.arange(size) + 0.5) * len(hashes) / size
    chosen, wanted = np.sort(hashes)[ranks.astype(np.int64)], np.zeros(sieve + 1, np.bool_)
    wanted[chosen & sieve] = True  # sorting values and sieving is far quicker than argsort
    rows = np.flatnonzero(wanted[hashes & sieve])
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
