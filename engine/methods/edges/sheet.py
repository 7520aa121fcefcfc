"""The flat space in which boundaries are found."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.far import Bulk, find_bulk
from gridlens.engine.data.points import Points
from gridlens.engine.data.sphere import Chart
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.edges import atlas


@dataclass(frozen=True, eq=False)
class Sheet:
    """The points without their constant columns, or a globe's points on flat charts."""

    points: Points
    places: FloatArray  # the points in order, and then any copies that `with_margin` added
    weights: FloatArray | None
    bulk: Bulk
    columns: Int64Array  # the shown column of each axis
    charts: tuple[Chart, ...] = ()

    @property
    def axes(self) -> int:
        return len(self.columns)

    @property
    def seamed(self) -> bool:
        return len(self.charts) > 1

    @cached_property
    def weighted_share(self) -> float:
        """The share of points with any weight. Times this, their weights average 1."""
        weights = self.points.weights
        return 1.0 if weights is None else int(np.count_nonzero(weights)) / len(weights)

    def with_margin(self, margin: float, progress: Progress) -> "Sheet":
        """Let every chart run on for `margin` past its seams, so that they are no edge."""
        if not self.seamed:
            return self
        originals, copies = atlas.margins(self.points.coords, margin, progress)
        weights = self.weights
        if weights is not None:
            weights = np.concatenate([weights, weights[originals]])
        return replace(self, places=np.concatenate([self.places, copies]), weights=weights)

    def on_all_columns(self, places: FloatArray) -> FloatArray:
        """Put the constant columns back."""
        if self.axes == self.points.shown.shape[1]:
            return places
        whole = np.tile(self.points.coords[0], (len(places), 1))
        whole[:, self.columns] = places
        return whole

    def to_shown(self, places: FloatArray) -> FloatArray:
        """Convert places that are `on_all_columns`."""
        if self.charts:
            places = atlas.lift(places) if self.seamed else self.charts[0].lift(places)
        return self.points.space.to_shown(places)


def flatten(points: Points, progress: Progress) -> Sheet:
    if points.space.globe:
        return _unfold(points, progress)
    coords, (low, high, far) = points.coords, points.bulk
    columns = np.flatnonzero((high > low) | (coords[far] != low).any(axis=0))
    if not 2 <= len(columns) < len(low):
        return Sheet(points, coords, points.weights, points.bulk, np.arange(len(low)))
    bulk = Bulk(low[columns], high[columns], far)
    return Sheet(points, coords.take(columns, axis=1), points.weights, bulk, columns)


def _unfold(points: Points, progress: Progress) -> Sheet:
    if points.shown.shape[1] > 2:
        raise GridLensError(
            tr("Boundaries across the globe need longitude and latitude alone. Use two columns.")
        )
    if chart := atlas.regional_chart(points.coords, points.bulk):
        places = atlas.project(chart, points.coords, progress)
        return Sheet(points, places, points.weights, find_bulk(places), np.arange(2), (chart,))
    places = atlas.unfold(points.coords, progress)
    return Sheet(points, places, points.weights, atlas.FRAME, np.arange(2), atlas.CHARTS)
