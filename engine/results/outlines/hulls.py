"""Convex and concave hulls of points on a plane."""

from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from gridlens.engine.arrays import BoolArray, ByteArray, FloatArray, Int64Array
from gridlens.engine.compute.kernel import inline, kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.bulk import column_range

Shapes = NDArray[np.object_]  # of shapely geometries

# A point's spacing is the distance to its second nearest point. Random points leave gaps of
# up to about 4.5 times the upper quartile of that, so only a wider gap is a bay or a hole.
GAP = 4.8
SPARSE_GAP = 4.0  # times a point's own spacing, so that a thinning fringe stays in one piece
WIDEST = 10.0  # times the usual spacing: no triangle is longer, however sparse its corners
UNEVEN = 1.6  # random points' upper quartile is 1.27 times their median. More comes from strays
STRAIGHT = 0.02  # in spacings: a smaller bend is no corner
FLAT = 1e-10  # area over squared perimeter, below which a shape is a line
# The eight neighbours of a cell, as steps along x and y.
_STEPS = np.array([(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)])


def convex_hulls(
    points: FloatArray, sizes: Int64Array, min_margin: float
) -> tuple[Shapes, FloatArray]:
    """The hulls of consecutive runs of points, and their areas.

    A point or a line has an area of 0, and gets a polygon that reaches `min_margin` beyond it.
    """
    copies = np.repeat(np.where(sizes == 1, 2, 1), sizes)  # a line string needs two points
    owners = np.repeat(np.arange(len(sizes)), np.maximum(sizes, 2))
    hulls = shapely.convex_hull(shapely.linestrings(points.repeat(copies, axis=0), indices=owners))
    solid = shapely.area(hulls) > FLAT * shapely.length(hulls) ** 2
    margins = np.full(len(hulls), min_margin)
    margins[solid] = _margin(
        hulls[solid], shapely.get_num_coordinates(hulls[solid]) - 1, sizes[solid]
    )
    grown = margins > 0
    hulls[grown] = grow(hulls[grown], margins[grown])
    return hulls, np.where(solid, shapely.area(hulls), 0.0)


def concave_hull(points: FloatArray, count: int, min_margin: float) -> tuple[Shapes, FloatArray]:
    """An alpha shape with a local alpha: the union of the Delaunay triangles that span no gap.

    `points` stand for `count` in all.
    """
    line = shapely.linestrings(np.vstack([points, points[:1]]))
    hull = line.convex_hull
    if hull.area <= FLAT * hull.length**2:
        return convex_hulls(points, np.array([len(points)]), min_margin)
    triangles = shapely.get_parts(shapely.delaunay_triangles(line))
    if not len(triangles):  # a sliver too thin for the triangulation
        return convex_hulls(points, np.array([len(points)]), min_margin)
    corners = shapely.get_coordinates(triangles).view(np.complex128).reshape(-1, 4)[:, :3]
    places, numbers = np.unique(corners, return_inverse=True)
    sides = np.sort(np.stack([numbers, np.roll(numbers, -1, axis=1)], axis=2), axis=2)
    keys, link_of = np.unique(sides[..., 0] * len(places) + sides[..., 1], return_inverse=True)
    links = np.column_stack(np.divmod(keys, len(places)))
    lengths = np.abs(places[links[:, 0]] - places[links[:, 1]])

    spacings = _spacings(links, lengths)
    usual = float(min(np.quantile(spacings, 0.75), UNEVEN * np.median(spacings)))
    reach = np.clip(SPARSE_GAP * spacings, GAP * usual, WIDEST * usual)
    filled: BoolArray = lengths[link_of].max(axis=1) <= np.median(reach[numbers], axis=1)
    body = _fill_chance_holes(shapely.coverage_union_all(triangles[filled]), GAP * usual)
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


def _fill_chance_holes(body: Any, gap: float) -> Any:
    """Fill the holes that chance could have left: those no larger than the gaps around them."""
    small = []
    for ring in (ring for part in shapely.get_parts(body) for ring in part.interiors):
        longest = np.hypot(*np.diff(shapely.get_coordinates(ring), axis=0).T).max()
        if (hole := shapely.Polygon(ring)).area < max(gap, longest) ** 2:
            small.append(hole)
    return shapely.union_all(repair(np.array([body, *small], object))) if small else body


def without_holes(shapes: Shapes) -> Shapes:
    parts, owners = shapely.get_parts(shapes, return_index=True)
    for owner in np.unique(owners[shapely.get_num_interior_rings(parts) > 0]):
        outsides = shapely.get_exterior_ring(shapely.get_parts(shapes[owner]))
        shapes[owner] = shapely.union_all(shapely.polygons(outsides))
    return shapes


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

    Efron's identity: a corner is a point that the polygon of the others would miss, so the corners'
    share of the points estimates the share of the area missed. A rectangle's four do not count.
    """
    missed = shapely.area(shapes) * np.maximum(corners - 4, 0) / count
    return missed / shapely.length(shapes)


def grow(shapes: Any, distance: Any) -> Any:
    with np.errstate(all="ignore"):  # GEOS divides by zero, harmlessly, at a hairpin
        return shapely.buffer(
            shapes, distance, cap_style="square", join_style="mitre", mitre_limit=2
        )


def only_polygons(shape: Any) -> Any:
    """Drop the lines and points that cutting leaves behind."""
    parts = shapely.get_parts(shapely.get_parts(shape))
    return shapely.multipolygons(parts[shapely.area(parts) > 0])


def repair(shapes: Shapes) -> Shapes:
    """Mend, in place, the polygons that rounding or a change of axes has made invalid."""
    for index in np.flatnonzero(~shapely.is_valid(shapes)):
        broken = shapes[index]
        shapes[index] = shapely.make_valid(broken, method="structure", keep_collapsed=False)
        if shapes[index].is_empty:  # thinner than the numbers can express
            box = np.array(broken.bounds)
            shapes[index] = shapely.box(*(box + np.spacing(np.abs(box)) * [-4, -4, 4, 4]))
    return shapes


def thin(points: FloatArray, most: int, progress: Progress) -> FloatArray:
    """Keep at most `most` points, on the finest grid that allows it.

    A cell keeps its outermost point towards each empty neighbour, or one point if it has none.
    """
    box = np.concatenate(column_range(points))
    width = float(max(box[2:] - box[:2])) or 1.0
    side = 2 ** int(np.log2(6 * most**0.5))  # a thin shape occupies few cells of a fine grid
    counts = np.zeros((side, side), np.int64)
    progress.check()
    _count(points, box, width, counts)
    while True:
        wanted = _directions(counts)
        if np.minimum(counts, np.bitwise_count(wanted)).sum() <= most:
            break
        side //= 2
        counts = counts.reshape(side, 2, side, 2).sum(axis=(1, 3))
    progress.check()
    chosen = np.full((side, side, len(_STEPS)), -1, np.int64)
    _choose(points, box, width, wanted, chosen, np.full(chosen.shape, -np.inf))
    return points.take(np.unique(chosen[chosen >= 0]), axis=0)


def _directions(counts: Int64Array) -> ByteArray:
    """For each cell, a bit for each direction in which it keeps a point."""
    side, empty = len(counts), np.pad(counts, 1) == 0
    wanted = np.zeros(counts.shape, np.uint8)
    for bit, (x, y) in enumerate(_STEPS + 1):
        wanted |= empty[x : x + side, y : y + side].view(np.uint8) << bit
    return np.maximum(wanted, 1)


@inline
def _cell(offset: float, width: float, side: int) -> int:
    return min(int(offset / width * side), side - 1)


@kernel
def _count(points: FloatArray, box: FloatArray, width: float, counts: Int64Array) -> None:
    """Count the points in each cell."""
    for point in range(len(points)):
        x, y = points[point, 0] - box[0], points[point, 1] - box[1]
        counts[_cell(x, width, len(counts)), _cell(y, width, len(counts))] += 1


@kernel
def _choose(
    points: FloatArray,
    box: FloatArray,
    width: float,
    wanted: ByteArray,
    chosen: Int64Array,
    furthest: FloatArray,
) -> None:
    """Find each cell's outermost point in each wanted direction. Ties go to lower coordinates."""
    for point in range(len(points)):
        x, y = points[point, 0] - box[0], points[point, 1] - box[1]
        i, j = _cell(x, width, len(wanted)), _cell(y, width, len(wanted))
        bits, way = int(wanted[i, j]), 0
        while bits >> way:
            if bits >> way & 1:
                reach, held = x * _STEPS[way, 0] + y * _STEPS[way, 1], chosen[i, j, way]
                if reach > furthest[i, j, way] or (
                    reach == furthest[i, j, way]
                    and (points[point, 0], points[point, 1]) < (points[held, 0], points[held, 1])
                ):
                    furthest[i, j, way], chosen[i, j, way] = reach, point
            way += 1
