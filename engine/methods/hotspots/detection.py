"""From points to tested spots and their members. Auto uses this too."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlens.engine.arrays import BoolArray, Float32Array, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.hotspots.clumping import measure_clumping
from gridlens.engine.methods.hotspots.gaussian import ball_volume
from gridlens.engine.methods.hotspots.members import assign_points
from gridlens.engine.methods.hotspots.model import Pattern, make_pattern
from gridlens.engine.methods.hotspots.search import Search, search_spots

FINEST = 2.0**-40  # of the points' extent: the least width of a pile of copies


@dataclass(frozen=True, eq=False)
class Survey:
    """All that is found before the significance matters. Lengths are in units of `unit`."""

    points: Points
    axes: Int64Array  # those along which the points vary
    unit: float
    radius: float | None  # as it was asked for
    pattern: Pattern
    search: Search

    def to_coords(self, places: FloatArray) -> FloatArray:
        coords = np.tile(self.points.bulk.low, (*places.shape[:-1], 1))
        coords[..., self.axes] = places * self.unit
        return coords


@dataclass(frozen=True, eq=False)
class Detection:
    survey: Survey
    kept: BoolArray  # for each spot of the search
    spot_of: Int32Array  # for each point, or NOISE
    shares: Float32Array  # of the intensity at each point, that of its spot
    backgrounds: FloatArray  # for each spot, in points per volume
    cutoff: float  # in squared standard deviations

    @cached_property
    def counts(self) -> Int64Array:
        """The points that are noise, then those of each spot."""
        return np.bincount(self.spot_of + 1, minlength=len(self.kept) + 1)

    @cached_property
    def observed(self) -> FloatArray:
        return self._totals[1:]

    @cached_property
    def _totals(self) -> FloatArray:
        """As `counts`, in the weights as they were given."""
        if (masses := self.survey.points.masses) is None:
            return self.counts.astype(float)
        return np.asarray(np.bincount(self.spot_of + 1, masses, len(self.kept) + 1), float)

    @property
    def background_share(self) -> float:
        """Of all the weight, that of the points in no spot."""
        return float(self._totals[0] / self._totals.sum())

    @cached_property
    def rims(self) -> FloatArray:
        """In standard deviations: how far out each spot outweighs the background."""
        fits = self.survey.search.spots.fits
        contrast = fits["count"] / fits["volume"] / self.backgrounds
        return np.asarray(np.sqrt(np.clip(2 * np.log(contrast), 1, self.cutoff)))

    @cached_property
    def expected(self) -> FloatArray:
        """What the background alone would put inside each spot's rim."""
        fits, dimension = self.survey.search.spots.fits, self.survey.pattern.dimension
        volumes = ball_volume(dimension) * (self.rims * fits["size"]) ** dimension
        scale = self._totals.sum() / self.survey.pattern.weights.sum()
        return np.asarray(self.backgrounds * volumes * scale)


def survey_spots(
    points: Points,
    steps: FloatArray,
    radius: float | None,
    c: Constants,
    progress: Progress,
    clumping: float | None = None,
) -> Survey:
    """`steps` are those to which the axes are rounded. `clumping` is measured unless given."""
    progress.report(tr("Sorting the points"))
    extents, globe = points.bulk.high - points.bulk.low, points.space.globe
    varying = (extents > 0) | (np.arange(len(extents)) < 3 * globe) | (not extents.any())
    axes = np.flatnonzero(varying)
    extent = extents.max() or 1.0
    unit = 2.0 ** (64 * round(np.log2(extent) / 64))
    coords = points.coords if varying.all() else points.coords.take(axes, axis=1)
    steps = np.maximum(steps[axes], FINEST * extent)
    pattern = make_pattern(coords, points.weights, steps, unit, globe, progress)
    reach = radius / unit if radius else None
    weights = points.weights  # a point of weight w is a clump of w
    heavy = 0.0 if weights is None else float(weights @ weights / weights.sum()) - 1
    # Clumps as wide as the spots that were asked for are those spots.
    clumping = clumping or measure_clumping(pattern, (reach or np.inf) / 2, c, progress)
    search = search_spots(pattern, max(clumping + heavy, 1.0), reach, c, progress)
    return Survey(points, axes, unit, radius, pattern, search)


def detect_spots(
    survey: Survey, significance: float, c: Constants, progress: Progress
) -> Detection:
    progress.report(tr("Labelling the points"))
    search, pattern = survey.search, survey.pattern
    kept = (search.p_values <= significance) & ~search.hills
    cutoff = (pattern.dimension + 2) * (1.0 if survey.radius else c.reach**2)
    return Detection(survey, kept, *assign_points(pattern, search, kept, cutoff, progress), cutoff)
