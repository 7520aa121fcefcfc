"""The flat surface on which a cluster is outlined, and the way back to the shown axes."""

import numpy as np
import shapely

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.data.sphere import EARTH_RADIUS, from_globe, to_globe
from gridlens.engine.methods.method import Clustering
from gridlens.engine.results.members import Members
from gridlens.engine.results.moments import cluster_means
from gridlens.engine.results.outlines.earth import EQUATOR, to_degrees
from gridlens.engine.results.outlines.shapes import Shapes, grow, repair

HAIR = 1e-5  # of the data's extent: half the width of the outline of a point or a line


class Sheet:
    """Two shown axes, in about the proportions in which the methods measure them."""

    def __init__(self, points: Points, axes: tuple[int, int]) -> None:
        self._shown, self._axes = points.shown, list(axes)
        low, high = (corner[self._axes] for corner in points.shown_box)
        units = np.array(points.space.units)[self._axes]
        if points.space.geographic:  # degrees against something else
            units = np.where(high > low, high - low, 1.0)
        extent = float(((high - low) / units).max()) or 1.0
        # A power of two brings any magnitude near 1 and changes no digit.
        self._scale = 2.0 ** np.floor(np.log2(units * extent))
        self.unit_area = float(self._scale.prod())
        self.hair = max(HAIR, 1e-13 * float(np.abs([low, high] / self._scale).max()))

    def flatten(self, points: Int32Array, clusters: Int32Array) -> FloatArray:
        return np.asarray(self._shown.take(points, axis=0)[:, self._axes] / self._scale)

    def show(self, shapes: Shapes, first: int) -> Shapes:
        return repair(shapely.transform(shapes, lambda corners: corners * self._scale))


class Atlas:
    """An equal-area map around each cluster's centre, in metres."""

    unit_area = 1.0

    def __init__(
        self,
        points: Points,
        found: Clustering,
        members: Members,
        axes: tuple[int, int],
        progress: Progress,
    ) -> None:
        self._points, self._swapped = points, axes[0] == 1
        means = cluster_means(found, points.coords, None, progress)
        if points.space.globe:
            for cluster in np.flatnonzero(np.linalg.norm(means[:, :3], axis=1) < EARTH_RADIUS / 2):
                progress.check()
                own = members.points[members.starts[cluster] : members.starts[cluster + 1]]
                means[cluster, :3] = -_emptiest(points.coords[own[:: len(own) // 2000 + 1], :3])
        centres = points.space.to_shown(means)
        lon, lat = centres[:, 0], centres[:, 1]
        # Up, east and north: a turn by these brings the centre to longitude and latitude 0.
        ways = [(lon, lat), (lon + 90, 0 * lat), (lon, lat + 90)]
        self._turns = np.stack([to_globe(np.column_stack(way)) for way in ways], 1) / EARTH_RADIUS
        self.hair = max(HAIR * float((points.bulk.high - points.bulk.low)[:2].max()), 0.001)

    def flatten(self, points: Int32Array, clusters: Int32Array) -> FloatArray:
        globe = to_globe(self._points.shown.take(points, axis=0))
        return EQUATOR.project(np.einsum("nij,nj->ni", self._turns[clusters], globe))

    def show(self, shapes: Shapes, first: int) -> Shapes:
        def place(flat: FloatArray, owners: Int64Array) -> FloatArray:
            turns = self._turns[first + owners]
            return from_globe(np.einsum("nij,ni->nj", turns, EQUATOR.lift(flat)))

        # A point on a corner must stay inside despite the rounding on the way back.
        shapes = grow(shapes, 1e-7 * shapely.length(shapes))
        shown = to_degrees(shapes, place, self._points.space.meridian)
        if self._swapped:
            shown = shapely.transform(shown, lambda corners: corners[:, ::-1])
        return shown


def _emptiest(globe: FloatArray) -> FloatArray:
    """The place furthest from a cluster that spans the globe, where a map may be torn open."""
    places = to_globe(np.mgrid[-180:180:15.0, -90:91:15.0].reshape(2, -1).T)
    return np.asarray(places[np.einsum("pi,ni->pn", places, globe).max(axis=1).argmin()])


def choose_plane(
    points: Points, found: Clustering, members: Members, axes: tuple[int, int], progress: Progress
) -> Sheet | Atlas:
    if points.space.geographic and set(axes) == {0, 1}:
        return Atlas(points, found, members, axes, progress)
    return Sheet(points, axes)
