"""The flat space in which boundaries are found.

The whole globe goes on six equal-area charts, one for each face of a cube, side by side in a plane.
Equal areas keep densities true. Each point has a home on the chart whose centre is nearest.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.bulk import Bulk, find_bulk
from gridlens.engine.data.points import Points, on_globe
from gridlens.engine.data.sphere import EARTH_RADIUS, Chart, from_globe
from gridlens.engine.messages import GridLensError

CHARTS = (Chart(0, 0), Chart(180, 0), Chart(90, 0), Chart(-90, 0), Chart(0, 90), Chart(0, -90))
_PITCH = 4 * EARTH_RADIUS  # the diameter of a chart of the whole globe
_CENTRES = _PITCH * np.array([[0.0, 0], [0, 1], [1, 0], [1, 1], [2, 0], [2, 1]])
FRAME = Bulk(_CENTRES[0] - _PITCH / 2, _CENTRES[-1] + _PITCH / 2, np.empty(0, np.int64))
# The largest square on each chart that lies wholly at home.
HOMES = [(centre - 0.65 * EARTH_RADIUS, centre + 0.65 * EARTH_RADIUS) for centre in _CENTRES]

_REGION = math.radians(55)  # one chart serves as far out as a face's corners
_SLACK = 1.5  # for the charts' distortion, and for the corners of a window


def _regional_chart(globe: FloatArray, bulk: Bulk) -> Chart | None:
    """One chart that holds the bulk well, if there is one."""
    middle = (bulk.low + bulk.high) / 2
    limit = math.cos(_REGION) * EARTH_RADIUS * float(np.linalg.norm(middle))
    if np.linalg.norm(middle) < math.cos(_REGION) * EARTH_RADIUS:
        return None
    if np.delete(np.einsum("nj,j->n", globe, middle), bulk.far).min() < limit:
        return None
    return Chart(*from_globe(middle[None])[0].tolist())


def margins(globe: FloatArray, margin: float, progress: Progress) -> tuple[Int64Array, FloatArray]:
    """The points within `margin` of a face other than their own, and their places on its chart."""
    angle = _SLACK * margin / EARTH_RADIUS
    lag = math.sqrt(2) * angle * EARTH_RADIUS

    def copy(first: int, stop: int) -> list[tuple[Int64Array, FloatArray]]:
        found = (_on_chart(globe[first:stop], face, lag) for face in range(len(CHARTS)))
        return [(first + rows, places) for rows, places in found]

    rows, places = zip(*chain(*WORKERS.blocks(copy, len(globe), progress)), strict=True)
    return np.concatenate(rows), np.concatenate(places)


def lift(places: FloatArray) -> FloatArray:
    """From the plane back to the globe."""
    column, row = np.clip(np.rint(places / _PITCH), 0, (2, 1)).T
    globe = np.empty((len(places), 3))
    for face, chart in enumerate(CHARTS):
        rows = np.flatnonzero(2 * column + row == face)
        globe[rows] = chart.lift(places[rows] - _CENTRES[face])
    return globe


def _on_chart(globe: FloatArray, face: int, lag: float) -> tuple[Int64Array, FloatArray]:
    rows = np.empty(len(globe), np.int64)
    rows = rows[: _select(globe, face, lag, rows)]
    places = np.ascontiguousarray(CHARTS[face].project(globe.take(rows, axis=0)))
    places.view(np.complex128)[:] += complex(*_CENTRES[face])  # far quicker than rows of two
    return rows, places


@kernel
def _select(globe: FloatArray, face: int, lag: float, rows: Int64Array) -> int:
    """List the points at home on a face, or given a `lag` of 0 or more, its visitors.

    A visitor's height towards the face is within `lag` of its height towards its own.
    """
    count = 0
    for point in range(len(globe)):
        x, y, z = abs(globe[point, 0]), abs(globe[point, 1]), abs(globe[point, 2])
        top = max(x, y, z)
        axis = (x < top) * (1 + (y < top))
        height = globe[point, face >> 1] * (1 - 2 * (face & 1))
        home = (axis == face >> 1) & (height > 0)
        # Further than 120 degrees from its centre, a chart would run into the next.
        visits = (not home) & (top - height <= lag) & (height > -EARTH_RADIUS / 2)
        rows[count] = point
        count += home if lag < 0 else visits
    return count


@dataclass(frozen=True, eq=False)
class FlatPoints:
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

    def with_margin(self, margin: float, progress: Progress) -> FlatPoints:
        """Let every chart run on for `margin` past its seams, so that they are no edge."""
        if not self.seamed:
            return self
        originals, copies = margins(self.points.coords, margin, progress)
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
            places = lift(places) if self.seamed else self.charts[0].lift(places)
        return self.points.space.to_shown(places)


def flatten(points: Points, progress: Progress, fixed: bool = False) -> FlatPoints:
    """`fixed` charts are the same for every file."""
    if fixed and points.space.chart and points.shown.shape[1] == 2:
        points = on_globe(points)
    if points.space.globe:
        return _flatten_globe(points, progress, fixed)
    coords, (low, high, far) = points.coords, points.bulk
    columns = np.flatnonzero((high > low) | (coords[far] != low).any(axis=0))
    if not 2 <= len(columns) < len(low):
        return FlatPoints(points, coords, points.weights, points.bulk, np.arange(len(low)))
    bulk = Bulk(low[columns], high[columns], far)
    return FlatPoints(points, coords.take(columns, axis=1), points.weights, bulk, columns)


def _flatten_globe(points: Points, progress: Progress, fixed: bool) -> FlatPoints:
    if points.shown.shape[1] > 2:
        raise GridLensError(
            "Boundaries across the globe need longitude and latitude alone. Use two columns."
        )
    if not fixed and (chart := _regional_chart(points.coords, points.bulk)):
        places = chart.project(points.coords)
        return FlatPoints(points, places, points.weights, find_bulk(places), np.arange(2), (chart,))
    places = np.empty((len(points), 2))

    def place_at_home(first: int, stop: int) -> None:
        for face in range(len(CHARTS)):
            rows, own = _on_chart(points.coords[first:stop], face, -1.0)
            places.view(np.complex128)[first + rows, 0] = own.view(np.complex128)[:, 0]

    WORKERS.blocks(place_at_home, len(points), progress)
    return FlatPoints(points, places, points.weights, FRAME, np.arange(2), CHARTS)
