"""Polygons around points on a plane."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from gridlens.engine.arrays import BoolArray, FloatArray, Int64Array

Shapes = NDArray[np.object_]  # of shapely geometries

# A point's spacing is the distance to its second nearest point. Random points leave gaps of
# up to about 4.5 times the upper quartile of that, so only a wider gap is a bay or a hole.
GAP = 4.8
SPARSE_GAP = 4.0  # times a point's own spacing, so that a thinning fringe stays in one piece
STRAIGHT = 0.02  # in spacings: a smaller bend is no corner
FLAT = 1e-10  # area over squared perimeter, below which a shape is a line


def convex_shapes(points: FloatArray, sizes: Int64Array, hair: float) -> tuple[Shapes, FloatArray]:
    """The hulls of consecutive runs of points, and their areas.

    A point or a line has an area of 0, and gets a polygon that reaches `hair` beyond it.
    """
    copies = np.repeat(np.where(sizes == 1, 2, 1), sizes)  # a line string needs two points
    owners = np.repeat(np.arange(len(sizes)), np.maximum(sizes, 2))
    hulls = shapely.convex_hull(shapely.linestrings(points.repeat(copies, axis=0), indices=owners))
    solid = shapely.area(hulls) > FLAT * shapely.length(hulls) ** 2
    margins = np.full(len(hulls), hair)
    margins[solid] = _margin(
        hulls[solid], shapely.get_num_coordinates(hulls[solid]) - 1, sizes[solid]
    )
    grown = margins > 0
    hulls[grown] = grow(hulls[grown], margins[grown])
    return hulls, np.where(solid, shapely.area(hulls), 0.0)


def concave_shape(points: FloatArray, count: int, hair: float) -> tuple[Shapes, FloatArray]:
    """The Delaunay triangles that span no gap, for `points` that stand for `count` in all."""
    line = shapely.linestrings(np.vstack([points, points[:1]]))
    hull = line.convex_hull
    if hull.area <= FLAT * hull.length**2:
        return convex_shapes(points, np.array([len(points)]), hair)
    triangles = shapely.get_parts(shapely.delaunay_triangles(line))
    if not len(triangles):  # a sliver too thin for the triangulation
        return convex_shapes(points, np.array([len(points)]), hair)
    corners = shapely.get_coordinates(triangles).view(np.complex128).reshape(-1, 4)[:, :3]
    places, numbers = np.unique(corners, return_inverse=True)
    sides = np.sort(np.stack([numbers, np.roll(numbers, -1, axis=1)], axis=2), axis=2)
    keys, link_of = np.unique(sides[..., 0] * len(places) + sides[..., 1], return_inverse=True)
    links = np.column_stack(np.divmod(keys, len(places)))
    lengths = np.abs(places[links[:, 0]] - places[links[:, 1]])

    spacings = _spacings(links, lengths)
    usual = float(np.quantile(spacings, 0.75))
    reach = np.maximum(GAP * usual, SPARSE_GAP * spacings)
    filled: BoolArray = lengths[link_of].max(axis=1) <= reach[numbers].max(axis=1)
    body = _plug(shapely.coverage_union_all(triangles[filled]), GAP * usual)
    # Points in a chain are in no filled triangle, and hang on by their short links.
    loose = np.ones(len(places), np.bool_)
    loose[numbers[filled]] = False
    hanging = (loose[links] & (lengths[:, None] <= np.maximum(spacings[links], GAP * usual))).any(
        axis=1
    )
    threads = shapely.linestrings(places[links[hanging]].view(np.float64).reshape(-1, 2, 2))

    solid, margin = body.area > FLAT * body.length**2, 0.0
    if solid:
        rings = shapely.get_rings(shapely.get_parts(body))
        rings = shapely.simplify(rings, STRAIGHT * usual, preserve_topology=False)
        bends = int((shapely.get_num_coordinates(rings) - 1).sum())
        margin = float(_margin(body, bends, len(places) if count == len(points) else count))
    if margin or len(threads) or not solid or not body.is_valid:
        body = grow(shapely.geometrycollections([body, *threads]), max(margin, usual / 1000))
    return np.array([body], object), np.array([body.area if solid else 0.0])


def _plug(body: Any, gap: float) -> Any:
    """Fill the holes that chance could have left: those no larger than the gaps around them."""
    small = []
    for ring in (ring for part in shapely.get_parts(body) for ring in part.interiors):
        longest = np.hypot(*np.diff(shapely.get_coordinates(ring), axis=0).T).max()
        if (hole := shapely.Polygon(ring)).area < max(gap, longest) ** 2:
            small.append(hole)
    return shapely.union_all(repair(np.array([body, *small], object))) if small else body


def _spacings(links: Int64Array, lengths: FloatArray) -> FloatArray:
    """How far along the links each point's second nearest point lies."""
    ends, others, both = links.ravel(), links[:, ::-1].ravel(), lengths.repeat(2)
    order, points = np.lexsort((both, ends)), np.arange(ends.max() + 1)
    own = np.searchsorted(ends[order], points)
    nearest, first, second = others[order[own]], both[order[own]], both[order[own + 1]]
    onward = np.where(nearest[nearest] == points, second[nearest], first[nearest])
    return np.asarray(np.minimum(second, first + onward))


def _margin(shapes: Any, corners: Any, count: Any) -> Any:
    """How far the region that the points were drawn from reaches beyond their polygon.

    A corner is a point that the polygon of the others would miss, so the corners' share of the
    points estimates the share of the area that is missed. A rectangle's four are not counted.
    """
    missed = shapely.area(shapes) * np.maximum(corners - 4, 0) / count
    return missed / shapely.length(shapes)


def grow(shapes: Any, distance: Any) -> Any:
    with np.errstate(all="ignore"):  # GEOS divides by zero, harmlessly, at a hairpin
        return shapely.buffer(
            shapes, distance, cap_style="square", join_style="mitre", mitre_limit=2
        )


def repair(shapes: Shapes) -> Shapes:
    """Mend, in place, the polygons that rounding or a change of axes has made invalid."""
    for index in np.flatnonzero(~shapely.is_valid(shapes)):
        broken = shapes[index]
        shapes[index] = shapely.make_valid(broken, method="structure", keep_collapsed=False)
        if shapes[index].is_empty:  # thinner than the numbers can express
            box = np.array(broken.bounds)
            shapes[index] = shapely.box(*(box + np.spacing(np.abs(box)) * [-4, -4, 4, 4]))
    return shapes
