"""The plane on which a cluster is outlined, and the way back, across the date line and poles."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from shapely.affinity import translate

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.data.sphere import EARTH_RADIUS, Chart, from_globe, to_globe, wrapped
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Clustering
from gridlens.engine.results.moments import cluster_moments
from gridlens.engine.results.outlines.hulls import Shapes, grow, only_polygons, repair
from gridlens.engine.spatial.counting_sort import Members

MIN_MARGIN = 1e-5  # of the data's extent: half the width of the outline of a point or a line
Place = Callable[[FloatArray, Int64Array], FloatArray]  # corners and their shapes, to degrees

EQUATOR = Chart(0.0, 0.0)
RIM = 2 * EARTH_RADIUS  # the map's edge, all of which is the centre's antipode
STEP = 0.5  # degrees: a longer edge would not be straight in longitude and latitude
HALVINGS = 30  # of an edge; one that passes right through a pole never gets short


class Plane:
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
        self.min_margin = max(MIN_MARGIN, 1e-13 * float(np.abs([low, high] / self._scale).max()))

    def flatten(self, points: Int32Array, clusters: Int32Array) -> FloatArray:
        return np.asarray(self._shown.take(points, axis=0)[:, self._axes] / self._scale)

    def show(self, shapes: Shapes, first: int) -> Shapes:
        return repair(shapely.transform(shapes, lambda corners: corners * self._scale))

    def measure(self, shown: Shapes) -> FloatArray:
        """In proportion to their areas."""
        return np.asarray(shapely.area(shown))


class EqualArea:
    """Lambert's azimuthal equal-area map around each cluster's centre, in metres."""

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
        means = cluster_moments(found, points.coords, None, progress).mean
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
        self.min_margin = max(
            MIN_MARGIN * float((points.bulk.high - points.bulk.low)[:2].max()), 0.001
        )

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

    def measure(self, shown: Shapes) -> FloatArray:
        def cylindrical(corners: FloatArray) -> FloatArray:  # Lambert's, which keeps areas
            lon, lat = corners.T[::-1] if self._swapped else corners.T
            return np.column_stack([lon, np.sin(np.radians(lat))])

        return np.asarray(shapely.area(shapely.transform(shown, cylindrical)))


def _emptiest(globe: FloatArray) -> FloatArray:
    """The place furthest from a cluster that spans the globe, where a map may be torn open."""
    places = to_globe(np.mgrid[-180:180:15.0, -90:91:15.0].reshape(2, -1).T)
    return np.asarray(places[np.einsum("pi,ni->pn", places, globe).max(axis=1).argmin()])


def choose_projection(
    points: Points, found: Clustering, members: Members, axes: tuple[int, int], progress: Progress
) -> Plane | EqualArea:
    if points.space.geographic and set(axes) == {0, 1}:
        return EqualArea(points, found, members, axes, progress)
    return Plane(points, axes)


def to_degrees(shapes: Shapes, place: Place, meridian: float) -> Shapes:
    """The results lie within 180 degrees of the meridian."""
    flat, owners = shapely.get_coordinates(shapes, return_index=True)
    degrees = place(flat, owners)
    degrees[:, 0] = wrapped(degrees[:, 0], meridian)
    shown = shapely.set_coordinates(shapes.copy(), degrees)
    # Most shapes have only short edges, and need no more than that.
    long = (np.abs(np.diff(degrees, axis=0)).max(axis=1) > STEP) & (np.diff(owners) == 0)
    beyond = np.hypot(*flat.T) > 0.99 * RIM
    for owner in np.union1d(owners[1:][long], owners[beyond]):
        shown[owner] = _unproject(shapes[owner], place, owner, meridian)
    return repair(shown)


def reproject(shapes: Shapes, convert: Callable[[FloatArray], FloatArray], flat: bool) -> Shapes:
    """From a reference system, which is `flat` if it is projected, to longitude and latitude."""
    shown = shapely.transform(shapes, convert)
    if not np.isfinite(shapely.get_coordinates(shown)).all():
        raise GridLensError("Some outlines lie outside the map of this reference system.")
    west, south, east, north = shapely.bounds(shown).T
    for index in np.flatnonzero(flat & (np.maximum(east - west, north - south) > STEP)):
        [[lon, lat]] = convert(shapely.get_coordinates(shapes[index].centroid))
        shown[index] = _follow(shapes[index], convert, np.array([lon + 180, -lat]), 0.0)
    return repair(within_world(shown))


def within_world(shapes: Shapes) -> Shapes:
    """Bring longitudes within ±180, in place."""
    for index in np.flatnonzero(np.abs(shapely.bounds(shapes)[:, ::2]).max(axis=1) > 180):
        shapes[index] = wrap(shapes[index], 0.0)
    return shapes


def wrap(shape: Any, meridian: float) -> Any:
    """Cut a shape where it leaves the map around `meridian`, and bring the pieces back in."""
    west, _, east, _ = shape.bounds
    first, last = np.floor((np.array([west, east]) - meridian + 180) / 360).astype(int)
    world = shapely.box(meridian - 180, -90, meridian + 180, 90)
    moved = repair(np.array([translate(shape, -360 * turn) for turn in range(first, last + 1)]))
    return only_polygons(shapely.union_all(shapely.intersection(moved, world), grid_size=1e-10))


def _unproject(shape: Any, place: Place, owner: int, meridian: float) -> Any:
    def degrees(flat: FloatArray) -> FloatArray:
        return place(flat, np.full(len(flat), owner))

    if np.hypot(*shapely.get_coordinates(shape).T).max() > 0.99 * RIM:
        shape = shape.intersection(shapely.Point(0, 0).buffer(RIM * (1 - 1e-7), 512))
    return _follow(shape, degrees, degrees(np.array([[RIM, 0.0]]))[0], meridian)


def _follow(
    shape: Any, degrees: Callable[[FloatArray], FloatArray], antipode: FloatArray, meridian: float
) -> Any:
    """Follow every edge closely, wherever it leads."""
    antipode[0] = wrapped(antipode[0], meridian)
    parts = []
    for part in shapely.get_parts(only_polygons(shape)):
        outside, *holes = (
            _enclosed(_densify(shapely.get_coordinates(ring), degrees), antipode, meridian)
            for ring in shapely.get_rings(part)
        )
        parts.append(outside.difference(shapely.union_all(holes)))
    return only_polygons(shapely.union_all(parts))


def _densify(ring: FloatArray, degrees: Callable[[FloatArray], FloatArray]) -> FloatArray:
    """The ring in short steps, with longitudes that run on past ±180."""
    for _ in range(HALVINGS):
        path = degrees(ring)
        path[:, 0] = np.unwrap(path[:, 0], period=360)
        long = np.flatnonzero(np.abs(np.diff(path, axis=0)).max(axis=1) > STEP)
        if not len(long):
            break
        ring = np.insert(ring, long + 1, (ring[long] + ring[long + 1]) / 2, axis=0)
    return path


def _enclosed(path: FloatArray, antipode: FloatArray, meridian: float) -> Any:
    """A ring cuts the globe in two. Its inside on the map is the side without the antipode."""
    if abs(path[-1, 0] - path[0, 0]) > 180:  # it goes round a pole
        top, turn = int(path[:-1, 1].argmax()), [np.round(path[-1, 0] - path[0, 0]), 0]
        # From its highest corner, the way to the pole crosses nothing.
        path = np.vstack([path[top:-1], path[: top + 1] + turn])
        path = np.vstack([path, [path[-1, 0], 90], [path[0, 0], 90]])
    side = wrap(repair(np.array([shapely.polygons(path)]))[0], meridian)
    if side.intersects(shapely.Point(antipode)):
        return shapely.box(meridian - 180, -90, meridian + 180, 90).difference(side)
    return side
