"""The distances that DBSCAN tests, the neighbour-distance curve, and the settings read from it."""

import math

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points, Space
from gridlens.engine.data.sphere import EARTH_RADIUS, to_globe
from gridlens.engine.language import tr
from gridlens.engine.spatial.core_distance import core_distances

MARGIN = 1.1  # at the knee itself, chance gaps still cut pieces off an even cluster
TAIL = 0.01  # of the curve: a few far points must not pass for its steep end


def exact_places(space: Space, shown: FloatArray, coords: FloatArray) -> FloatArray:
    """Places on the globe, since a chart stretches distances, and times as the file has them."""
    if space.chart:
        coords = np.hstack([to_globe(shown), coords[:, 2:]])
    elif space.window:
        coords = coords.copy()
    if space.window:
        coords[:, -1] = shown[:, -1]
    return coords


def chord(space: Space, arc: float) -> float:
    """The straight distance between places that are `arc` apart over the globe."""
    if not space.geographic or arc >= math.pi * EARTH_RADIUS:
        return arc
    return 2 * EARTH_RADIUS * math.sin(arc / (2 * EARTH_RADIUS))


def arc(space: Space, chords: FloatArray) -> FloatArray:
    if not space.geographic:
        return chords
    sines = chords / (2 * EARTH_RADIUS)
    return np.where(sines <= 1, 2 * EARTH_RADIUS * np.arcsin(sines.clip(max=1)), chords)


@memoised(4)
def neighbour_curve(points: Points, min_samples: int, progress: Progress) -> FloatArray:
    """For a sample of the points, ascending: the least eps at which each is a core point."""
    progress.report(tr("Measuring the distances to neighbours"))
    space, window = points.space, points.space.window
    places = exact_places(space, points.shown, points.coords)
    if window:  # in the proportion that suits a tree
        places[:, -1] = (places[:, -1] - np.median(places[:, -1])) / space.units[-1]
    found = core_distances(places, points.masses, min_samples, window / space.units[-1], progress)
    return arc(space, found)


def suggest_min_samples(points: Points) -> int:
    """Twice the columns (Sander et al., 1998), or 1.5 ln n, as more points make more clumps."""
    rows = max(2 * points.shown.shape[1], round(1.5 * math.log(len(points))))
    return max(round(rows * (1 if points.masses is None else points.masses.mean())), 1)


def suggest_eps(points: Points, curve: FloatArray) -> float:
    """The knee: where the curve lies furthest below the line between its ends."""
    curve = curve[np.isfinite(curve)]
    curve = curve[: len(curve) - int(TAIL * len(curve))]
    if not len(curve) or not curve[-1]:  # nothing but piles of copies, or too few points
        return float((points.bulk.high - points.bulk.low).max() or 1) / len(points)
    knee = int(np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve))
    return float(MARGIN * curve[knee] or curve[curve > 0][0] / 2)
