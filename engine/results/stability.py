"""Whether the clusters come back when the method runs again on subsamples of the points."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from threading import Lock
from weakref import WeakKeyDictionary

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.parallel import GRAIN, unless_cancelled
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.methods.method import Clustering, Context
from gridlens.engine.methods.registry import method_of
from gridlens.engine.results.overlap import find_overlap
from gridlens.engine.settings import Number, Settings
from gridlens.engine.spatial.hashing import hash_places

FOLDS = 4  # each rerun leaves out one
# An answer is unsteady when the reruns agree less than this, and more than a few points move.
STEADY_AGREEMENT, FEW_MOVED = 0.7, 0.1


@dataclass(frozen=True, eq=False)
class Stability:
    """Means over the reruns. Both scores are 1 for the same clusters, and 0 for mere chance."""

    clusters: FloatArray  # each one's adjusted Jaccard index with its closest match
    agreement: float  # the adjusted Rand index of the whole answer
    moved: float  # of the points in a cluster on either side, the share that changed cluster

    @property
    def unsteady(self) -> bool:
        return self.agreement < STEADY_AGREEMENT and self.moved > FEW_MOVED


_LOCKS: WeakKeyDictionary[Clustering, Lock] = WeakKeyDictionary()
_KNOWN: WeakKeyDictionary[Clustering, Stability] = WeakKeyDictionary()


def stability_of(points: Points, found: Clustering, progress: Progress | None = None) -> Stability:
    """Measured once for each clustering, however many threads ask."""
    progress, lock = progress or Progress(), _LOCKS.setdefault(found, Lock())
    progress.report(tr("Testing stability"))
    while not lock.acquire(timeout=0.05):
        progress.check()
    try:
        if found not in _KNOWN:
            _KNOWN[found] = _measure(points, found, progress)
        return _KNOWN[found]
    finally:
        lock.release()


def _measure(points: Points, found: Clustering, progress: Progress) -> Stability:
    quiet = Progress()  # shares the cancel flag, and keeps its stages to itself
    quiet.flag = progress.flag
    totals, seen = np.zeros((2, len(found.sizes)))
    scores: list[tuple[float, float]] = []
    for rows, labels in _reruns(points, found, quiet) if len(found.sizes) else ():
        overlap = find_overlap(found.labels[rows], labels, quiet)
        present = np.flatnonzero(overlap.first_sizes[1:])
        totals[present] += overlap.best_jaccard()[present]
        seen[present] += 1
        divided = int(np.count_nonzero(overlap.first_sizes)) > 1
        scores.append((divided * overlap.adjusted_rand_index(), overlap.share_moved()))
        progress.fraction = len(scores) / FOLDS
    agreement, moved = np.mean(scores or [(0, 0)], axis=0).tolist()
    return Stability(totals / np.maximum(seen, 1), agreement, moved)


def _reruns(
    points: Points, found: Clustering, progress: Progress
) -> Iterator[tuple[Int64Array, Int32Array]]:
    """The rows of each subsample, and their labels."""
    require_memory(2 * points.coords.nbytes + 24 * len(points), tr("Testing stability"))
    folds = unless_cancelled(lambda: _deal(points), progress, long=len(points) > GRAIN)
    for fold in range(FOLDS):
        rows = np.flatnonzero(folds != fold)
        if len(rows) and (points.weights is None or points.weights[rows].any()):
            settings = _scaled(found.portable_settings, len(rows) / len(points))
            run = method_of(settings).run
            yield rows, run(points.subset(rows), settings, Context(progress=progress)).labels


def _deal(points: Points) -> Int32Array:
    """Deal the points into folds in the order of their hashes, which ignores the order of rows.

    Copies come one after another, so a pile of them is thinned like any other cluster.
    """
    keys = hash_places(points.shown)
    if points.weights is not None:  # orders the copies, and keeps them together
        keys ^= hash_places(points.weights[:, None]) >> 43
    order, folds = np.argsort(keys), np.empty(len(points), np.int32)
    for fold in range(FOLDS):
        folds[order[fold::FOLDS]] = fold
    return folds


def _scaled(settings: Settings, share: float) -> Settings:
    """The settings that mean the same on that share of the points."""
    changes = {}
    for name, value in settings.given().items():
        kind = settings.kinds()[name]
        if isinstance(kind, Number) and kind.counts_points:
            scaled = np.multiply(value, share)
            scaled = np.maximum(scaled.round(), kind.low) if kind.whole else scaled
            changes[name] = scaled.tolist()
    return replace(settings, **changes)
