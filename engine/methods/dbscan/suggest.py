"""The settings that DBSCAN takes when none are given."""

import math
from collections.abc import Callable
from functools import cache, partial

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.methods.dbscan.distances import neighbour_curve
from gridlens.engine.spatial.core_distance import even_sample

MARGIN = 1.1  # at the knee itself, chance gaps still cut pieces off an even cluster
TAIL = 0.01  # of the curve: a few far points must not pass for its steep end
RUNG, RUNGS = 2 ** (1 / 3), range(-5, 10)  # the radii that are tried, from the knee's
LEAST_CLUSTERED = 0.1  # of the points
DOMINANT = 0.9  # of the clustered points: with more in one cluster, the rest are crumbs
STEADY, UNSTEADY = 2 / 3, 10 / 3  # growth over two rungs, in the mean log size of a point's cluster
TRIED = 50_000  # points


def suggest_min_samples(points: Points) -> int:
    """Twice the columns (Sander et al., 1998), or 1.5 ln n, as more points make more clumps."""
    rows = max(2 * points.shown.shape[1], round(1.5 * math.log(len(points))))
    return max(round(rows * (1 if points.masses is None else points.masses.mean())), 1)


def suggest_eps(
    points: Points,
    min_samples: int,
    sizes_at: Callable[[Points, float], Int64Array],
    progress: Progress,
) -> float:
    """A radius around which the clusters hardly change, or else the knee of the curve."""
    curve = _trimmed(neighbour_curve(points, min_samples, progress))
    if not len(curve) or not curve[-1]:  # nothing but piles of copies, or too few points
        return float((points.bulk.high - points.bulk.low).max() or 1) / len(points)
    sample, sampled = points, curve
    if len(points) > TRIED:
        rows = points.shown if points.masses is None else np.c_[points.shown, points.masses]
        sample = points.subset(even_sample(rows, TRIED))
        sampled = _trimmed(neighbour_curve(sample, min_samples, progress))
    if not sampled.any():
        return _knee(curve)
    eps = _plateau(partial(sizes_at, sample), len(sample), _knee(sampled))
    if eps is None:
        return _knee(curve)
    # The radius that makes the same share of all the points core points.
    share = min(sampled.searchsorted(eps) / len(sampled), 1 - TAIL)
    theirs, ours = np.quantile(sampled, share), np.quantile(curve, share)
    return float(eps * ours / theirs) if theirs and ours else _knee(curve)


def _trimmed(curve: FloatArray) -> FloatArray:
    curve = curve[np.isfinite(curve)]
    return curve[: len(curve) - int(TAIL * len(curve))]


def _knee(curve: FloatArray) -> float:
    """Where the curve lies furthest below the line between its ends."""
    knee = int(np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve))
    return float(MARGIN * curve[knee] or curve[curve > 0][0] / 2)


def _plateau(sizes_at: Callable[[float], Int64Array], count: int, knee: float) -> float | None:
    """The first steady radius that is steadier than the next, or else the steadiest.

    Clusters only grow with the radius, so their sizes tell how much they have changed.
    """
    sizes = cache(lambda rung: sizes_at(knee * RUNG**rung))
    best, least = None, UNSTEADY
    for rung in RUNGS:
        below, above = sizes(rung - 1), sizes(rung + 1)
        growth = float(above @ np.log(above) - below @ np.log(below)) / count
        divided = below.sum() >= LEAST_CLUSTERED * count and above.max() <= DOMINANT * above.sum()
        if divided and growth < least:
            best, least = knee * RUNG**rung, growth
        elif least <= STEADY or above.max(initial=0) > DOMINANT * count:
            break
    return best
