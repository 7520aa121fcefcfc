"""Whether the clusters come back when the method runs again on subsamples of the points."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.memo import once
from gridlens.engine.compute.parallel import GRAIN, WORKERS, unless_cancelled
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.bulk import Bulk
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.methods.cell_size import measured_size
from gridlens.engine.methods.method import Clustering, Context
from gridlens.engine.methods.registry import method_of
from gridlens.engine.results.overlap import find_overlap
from gridlens.engine.settings import Number, Settings
from gridlens.engine.spatial.counting_sort import sort_members
from gridlens.engine.spatial.grid_frame import MAX_PER_AXIS, sides_for
from gridlens.engine.spatial.hashing import hash_places

FOLDS = 4  # each rerun leaves out one
# An answer is unsteady when the reruns agree less than this, and more than a few points move.
STEADY_AGREEMENT, FEW_MOVED = 0.7, 0.1
HARDLY_MOVED = 0.03  # after such a first rerun, the verdict needs no more


class Rerun(NamedTuple):
    """Both scores are 1 for the same clusters, and 0 for mere chance."""

    clusters: (
        FloatArray  # each one's adjusted Jaccard index with its closest match; NaN if left out
    )
    agreement: float  # the adjusted Rand index of the whole answer
    moved: float  # of the points in a cluster on either side, the share that changed cluster


def stability_of(points: Points, found: Clustering, progress: Progress = UNWATCHED) -> FloatArray:
    """Each cluster's mean score. One of everything has 0: no rerun could fail to find it."""
    totals, seen = np.zeros((2, len(found.sizes)))
    for rerun in () if found.undivided else _reruns(points, found, progress):
        totals += np.nan_to_num(rerun.clusters)
        seen += np.isfinite(rerun.clusters)
    return np.asarray(totals / np.maximum(seen, 1))


def is_unsteady(points: Points, found: Clustering, progress: Progress = UNWATCHED) -> bool:
    """Whether the answer as a whole changes."""
    scores: list[tuple[float, float]] = []
    for _, agreement, moved in _reruns(points, found, progress):
        if not scores and moved < HARDLY_MOVED:
            break
        scores.append((agreement, moved))
    agreement, moved = np.mean(scores or [(1, 0)], axis=0).tolist()
    return bool(agreement < STEADY_AGREEMENT and moved > FEW_MOVED)


def _reruns(points: Points, found: Clustering, progress: Progress) -> Iterator[Rerun]:
    """Each is made once for a clustering, however many threads ask."""
    quiet = Progress()  # shares the cancel flag, and keeps its stages to itself
    quiet.flag = progress.flag
    deal = cache(partial(_deal, points))

    def rerun(fold: int) -> Rerun | None:
        needed = 3 * points.coords.nbytes + 64 * len(points)
        require_memory(needed, tr("Testing stability"))
        return _rerun(points, found, np.flatnonzero(deal() != fold), (fold + 0.5) / FOLDS, quiet)

    for fold in range(FOLDS if len(found.sizes) and not found.names else 0):
        progress.report(tr("Testing stability"), fold / FOLDS)
        work = partial(unless_cancelled, partial(rerun, fold), quiet, len(points) > GRAIN)
        if scores := once(found, ("rerun", fold), work, progress):
            yield scores


def _rerun(
    points: Points, found: Clustering, rows: Int64Array, shift: float, progress: Progress
) -> Rerun | None:
    if not len(rows) or (points.weights is not None and not points.weights[rows].any()):
        return None
    settings = _scaled(found.portable_settings, len(rows) / len(points))
    sample, settings = _shifted(points.subset(rows), settings, shift)
    again = method_of(settings).run(sample, settings, Context(progress=progress))
    overlap = find_overlap(found.labels[rows], again.labels, progress)
    present, scores = np.flatnonzero(overlap.first_sizes[1:]), np.full(len(found.sizes), np.nan)
    scores[present] = overlap.best_jaccard()[present]
    return Rerun(
        scores, (not found.undivided) * overlap.adjusted_rand_index(), overlap.share_moved()
    )


def _deal(points: Points) -> Int32Array:
    """Deal the points into folds in the order of their hashes, which ignores the order of rows.

    Copies come one after another, so a pile of them is thinned like any other cluster.
    """
    keys = hash_places(points.shown)
    if points.weights is not None:  # orders the copies, and keeps them together
        keys ^= hash_places(points.weights[:, None]) >> 43
    # Sorting in buckets that stay in the processor's cache is quicker, and takes all cores.
    buckets, folds = (keys >> 55).astype(np.int32), np.empty(len(points), np.int32)
    starts, members = sort_members(buckets, np.bincount(buckets), UNWATCHED)

    def deal(first: int, stop: int) -> None:
        for start, end in pairwise(starts[first : stop + 1]):
            own = members[start:end]
            folds[own[np.argsort(keys.take(own))]] = np.arange(start, end) % FOLDS

    WORKERS.slices(deal, len(starts) - 1, grain=1)
    return folds


def _shifted(points: Points, settings: Settings, shift: float) -> tuple[Points, Settings]:
    """Move a flat grid by that part of a cell: the same cells would keep their chance clumps."""
    size = measured_size(points, getattr(settings, "cell_size", None))
    if size and not points.space.geographic:  # such cells stay, so the points move
        move, (low, high, far) = shift * sides_for(points, size), points.bulk
        box = Bulk(low + move, high + move, far)
        return replace(points, coords=points.coords + move, bulk=box), settings
    cells = np.array(getattr(settings, "cells", None) or MAX_PER_AXIS)
    if points.space.globe or cells.max() == MAX_PER_AXIS:
        return points, settings
    low, high, _ = points.bulk
    width = (high - low) / cells
    box = points.bulk._replace(low=low - shift * width, high=high + (1 - shift) * width)
    wider: dict[str, Any] = {"cells": (cells + 1).tolist()}
    return replace(points, bulk=box), replace(settings, **wider)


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
