"""The distances that DBSCAN tests, and the neighbour-distance curve."""

import math

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points, Space
from gridlens.engine.data.sphere import EARTH_RADIUS, to_globe
from gridlens.engine.language import tr
from gridlens.engine.spatial.core_distance import core_distances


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
