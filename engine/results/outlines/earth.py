"""From polygons on an equal-area map to longitude and latitude, across the date line and poles."""

from collections.abc import Callable
from typing import Any

import numpy as np
import shapely
from shapely.affinity import translate

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.data.sphere import EARTH_RADIUS, Chart
from gridlens.engine.results.outlines.shapes import Shapes, repair

Place = Callable[[FloatArray, Int64Array], FloatArray]  # corners and their shapes, to degrees

EQUATOR = Chart(0.0, 0.0)
RIM = 2 * EARTH_RADIUS  # the map's edge, all of which is the centre's antipode
STEP = 0.5  # degrees: a longer edge would not be straight in longitude and latitude
HALVINGS = 30  # of an edge; one that passes right through a pole never gets short


def to_degrees(shapes: Shapes, place: Place, meridian: float) -> Shapes:
    """The results lie within 180 degrees of the meridian."""
    flat, owners = shapely.get_coordinates(shapes, return_index=True)
    degrees = place(flat, owners)
    degrees[:, 0] -= 360 * np.round((degrees[:, 0] - meridian) / 360)
    shown = shapely.set_coordinates(shapes.copy(), degrees)
    # Most shapes have only short edges, and need no more than that.
    long = (np.abs(np.diff(degrees, axis=0)).max(axis=1) > STEP) & (np.diff(owners) == 0)
    beyond = np.hypot(*flat.T) > 0.99 * RIM
    for owner in np.union1d(owners[1:][long], owners[beyond]):
        shown[owner] = _bend(shapes[owner], place, owner, meridian)
    return repair(shown)


def wrap(shape: Any, meridian: float) -> Any:
    """Cut a shape where it leaves the map around `meridian`, and bring the pieces back in."""
    west, _, east, _ = shape.bounds
    first, last = np.floor((np.array([west, east]) - meridian + 180) / 360).astype(int)
    world = shapely.box(meridian - 180, -90, meridian + 180, 90)
    moved = repair(np.array([translate(shape, -360 * turn) for turn in range(first, last + 1)]))
    return _polygons(shapely.union_all(shapely.intersection(moved, world), grid_size=1e-10))


def _bend(shape: Any, place: Place, owner: int, meridian: float) -> Any:
    """Follow every edge closely, wherever it leads."""

    def degrees(flat: FloatArray) -> FloatArray:
        return place(flat, np.full(len(flat), owner))

    if np.hypot(*shapely.get_coordinates(shape).T).max() > 0.99 * RIM:
        shape = shape.intersection(shapely.Point(0, 0).buffer(RIM * (1 - 1e-7), 512))
    antipode = degrees(np.array([[RIM, 0.0]]))[0]
    antipode[0] -= 360 * np.round((antipode[0] - meridian) / 360)
    parts = []
    for part in shapely.get_parts(_polygons(shape)):
        outside, *holes = (
            _enclosed(_follow(shapely.get_coordinates(ring), degrees), antipode, meridian)
            for ring in shapely.get_rings(part)
        )
        parts.append(outside.difference(shapely.union_all(holes)))
    return _polygons(shapely.union_all(parts))


def _follow(ring: FloatArray, degrees: Callable[[FloatArray], FloatArray]) -> FloatArray:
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


def _polygons(shape: Any) -> Any:
    """Drop the lines and points that cutting leaves behind."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return shapely.multipolygons(parts[shapely.area(parts) > 0])
