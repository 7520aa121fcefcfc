"""Outline every cluster, within a bounded amount of work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.methods.method import Clustering
from gridlens.engine.results.outlines.hulls import (
    Shapes,
    concave_hull,
    convex_hulls,
    thin,
    without_holes,
)
from gridlens.engine.results.outlines.overlaps import separate
from gridlens.engine.results.outlines.projection import choose_projection
from gridlens.engine.results.result import Result
from gridlens.engine.spatial.counting_sort import sort_members

# The work is bounded by these counts of points to triangulate.
IN_ALL = 300_000
MOST_EACH = 8_000
LEAST_EACH = 300
MOST_COMPARED = 20_000  # of a cluster's points, to settle its overlaps
OVERHEAD = 150  # what starting on one more cluster costs
SMALLEST_CONCAVE = 10  # fewer points cannot show a bay or a hole
CONVEX_BATCH = 50_000


@dataclass(frozen=True, eq=False)
class Outlines:
    """Each array of starts cuts up the one before: clusters have parts, which have rings."""

    axes: tuple[int, int]
    corners: FloatArray  # (m, 2) on the shown axes; a ring ends with its first corner
    ring_starts: Int64Array
    part_starts: Int64Array  # a part's first ring is its outside, and the rest are holes
    cluster_starts: Int64Array
    areas: FloatArray  # in the shown units, or square metres; 0 for a point or a line
    filled: bool = False

    def polygons(self, clusters: slice = slice(None)) -> Shapes:
        """One shapely MultiPolygon for each cluster: outsides anticlockwise, holes clockwise."""
        first, last, _ = clusters.indices(len(self.areas))
        offsets: list[Int64Array] = []
        for starts in (self.cluster_starts, self.part_starts, self.ring_starts):
            own = starts[first : last + 1]
            first, last = own[0], own[-1]
            offsets.insert(0, own - first)
        kind = shapely.GeometryType.MULTIPOLYGON
        return np.asarray(shapely.from_ragged_array(kind, self.corners[first:last], offsets))


def trace_outlines(
    result: Result,
    axes: tuple[int, int] = (0, 1),
    progress: Progress = UNWATCHED,
    fill_holes: bool | None = False,
) -> Outlines:
    """Outline the clusters as they look on two of the shown axes."""
    found, stage = result.clustering, tr("Tracing outlines")
    assert found is not None
    require_memory(20 * int(found.sizes.sum()) + 500 * len(found.sizes), stage)
    progress.report(stage)
    everyone = np.full(len(found.sizes), shapely.MultiPolygon(), object), np.zeros(len(found.sizes))
    order, found = _by_size(found)
    members = sort_members(found.labels, found.sizes, progress)
    projection = choose_projection(result.points, found, members, axes, progress)
    flat = np.empty((len(members.points), 2))
    for block in progress.blocks(len(flat), stage, 100_000):
        flat[block] = projection.flatten(members.points[block], found.labels[members.points[block]])

    traced, areas = np.empty(len(found.sizes), object), np.zeros(len(found.sizes))
    for first, shapes, area in _shapes(flat, members.starts, projection.min_margin, progress):
        progress.report(stage, first / len(areas))
        if fill_holes:
            shapes = without_holes(shapes)
            area = np.where(area > 0, shapely.area(shapes), 0.0)
        areas[first : first + len(shapes)] = area * projection.unit_area
        traced[first : first + len(shapes)] = projection.show(shapes, first)
    del flat

    def points_of(cluster: int) -> FloatArray:
        own = members.points[members.starts[cluster] : members.starts[cluster + 1]]
        places = result.points.shown.take(own, axis=0).take(axes, axis=1)
        return thin(places, MOST_COMPARED, progress) if len(own) > MOST_COMPARED else places

    if result.points.shown.shape[1] == 2:  # with more columns, one cluster can lie behind another
        before, traced = traced, separate(traced, points_of, bool(fill_holes), progress)
        cut = np.flatnonzero([one is not other for one, other in zip(before, traced, strict=True)])
        areas[cut] *= projection.measure(traced[cut]) / projection.measure(before[cut])

    everyone[0][order], everyone[1][order] = traced, areas
    traced, areas = everyone
    corners = [np.empty((0, 2))]
    counts: list[list[Int64Array]] = [[np.zeros(1, np.int64)] for _ in range(3)]
    for block in progress.blocks(len(traced), stage, 2_000):
        shown = shapely.orient_polygons(traced[block])
        parts, owners = shapely.get_parts(shown, return_index=True)
        rings, holders = shapely.get_rings(parts, return_index=True)
        corners.append(shapely.get_coordinates(rings))
        parted = np.bincount(owners, minlength=len(shown))
        sizes = (shapely.get_num_coordinates(rings), np.bincount(holders), parted)
        for level, size in zip(counts, sizes, strict=True):
            level.append(size)
    ring_starts, part_starts, cluster_starts = (np.concatenate(one).cumsum() for one in counts)
    return Outlines(
        axes,
        np.concatenate(corners),
        ring_starts,
        part_starts,
        cluster_starts,
        areas,
        bool(fill_holes),
    )


def _by_size(found: Clustering) -> tuple[Int64Array, Clustering]:
    """The clusters that have points, largest first, and the clustering with them so numbered."""
    order = np.argsort(-found.sizes, kind="stable")[: np.count_nonzero(found.sizes)]
    if np.array_equal(order, np.arange(len(found.sizes))):
        return order, found
    ranks = np.full(len(found.sizes) + 1, -1, np.int32)
    ranks[order] = np.arange(len(order))
    labels, group_labels = ranks[found.labels], ranks[found.group_labels]
    return order, replace(found, labels=labels, group_labels=group_labels, sizes=found.sizes[order])


def _shapes(
    flat: FloatArray, starts: Int64Array, min_margin: float, progress: Progress
) -> Iterator[tuple[int, Shapes, FloatArray]]:
    """Runs of clusters: the first one's number, their shapes and their areas."""
    sizes = np.diff(starts)
    each, concave = _budget(sizes)
    first = 0
    while first < len(sizes):
        if first < concave or sizes[first] > CONVEX_BATCH:
            own = flat[starts[first] : starts[first + 1]]
            kept = thin(own, each, progress) if len(own) > each else own
            shapes, areas = concave_hull(kept, len(own), min_margin)
        else:
            # A shape costs about as much as twenty points.
            costs = np.cumsum(sizes[first : first + CONVEX_BATCH // 20] + 20)
            last = first + max(1, int(np.searchsorted(costs, CONVEX_BATCH)))
            shapes, areas = convex_hulls(
                flat[starts[first] : starts[last]], sizes[first:last], min_margin
            )
        yield first, shapes, areas
        first += len(shapes)


def _budget(sizes: Int64Array) -> tuple[int, int]:
    """The points to keep of each cluster, and how many of the largest get a concave outline."""
    sizes = sizes[sizes >= SMALLEST_CONCAVE]
    each = MOST_EACH
    while each > LEAST_EACH and (np.minimum(sizes, each) + OVERHEAD).sum() > IN_ALL:
        each = max(each * 3 // 4, LEAST_EACH)
    spent = np.cumsum(np.minimum(sizes, each) + OVERHEAD)
    return each, int(np.searchsorted(spent, IN_ALL, "right"))
