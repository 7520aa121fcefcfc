"""Outline every cluster, within a bounded amount of work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import shapely

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.points import Points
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
    assert result.clustering is not None
    return _trace(result.points, result.clustering, (axes[0], axes[1]), bool(fill_holes), progress)


@memoised(2)  # the cluster table, the export and the picture all want the same
def _trace(
    points: Points, found: Clustering, axes: tuple[int, int], fill_holes: bool, progress: Progress
) -> Outlines:
    stage = tr("Tracing outlines")
    require_memory(20 * int(found.sizes.sum()) + 500 * len(found.sizes), stage)
    progress.report(stage)
    everyone = np.full(len(found.sizes), shapely.MultiPolygon(), object), np.zeros(len(found.sizes))
    order, found = _by_size(found)
    members = sort_members(found.labels, found.sizes, progress)
    projection = choose_projection(points, found, members, axes, progress)
    flat = np.empty((len(members.points), 2))
    for block in progress.blocks(len(flat), stage, 100_000):
        flat[block] = projection.flatten(members.points[block], found.labels[members.points[block]])

    traced, areas = np.empty(len(found.sizes), object), np.zeros(len(found.sizes))
    sizes, starts = found.sizes, members.starts
    each, concave = _budget(sizes)
    runs = list(_runs(sizes, concave))

    def trace(run: int, _: int) -> None:
        first, last = runs[run]
        progress.report(stage, first / len(areas))
        own = flat[starts[first] : starts[last]]
        if first < concave or sizes[first] > CONVEX_BATCH:
            kept = thin(own, each, progress) if len(own) > each else own
            shapes, area = concave_hull(kept, len(own), projection.min_margin)
        else:
            shapes, area = convex_hulls(own, sizes[first:last], projection.min_margin)
        if fill_holes:
            shapes = without_holes(shapes)
            area = np.where(area > 0, shapely.area(shapes), 0.0)
        areas[first:last] = area * projection.unit_area
        traced[first:last] = projection.show(shapes, first)

    WORKERS.blocks(trace, len(runs), progress, size=1)

    def points_of(cluster: int) -> FloatArray:
        own = members.points[members.starts[cluster] : members.starts[cluster + 1]]
        places = points.shown.take(own, axis=0).take(axes, axis=1)
        return thin(places, MOST_COMPARED, progress) if len(own) > MOST_COMPARED else places

    if points.shown.shape[1] == 2:  # with more columns, one cluster can lie behind another
        before, traced = traced, separate(traced, points_of, fill_holes, progress)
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
        lengths = (shapely.get_num_coordinates(rings), np.bincount(holders), parted)
        for level, length in zip(counts, lengths, strict=True):
            level.append(length)
    ring_starts, part_starts, cluster_starts = (np.concatenate(one).cumsum() for one in counts)
    return Outlines(
        axes,
        np.concatenate(corners),
        ring_starts,
        part_starts,
        cluster_starts,
        areas,
        fill_holes,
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


def _runs(sizes: Int64Array, concave: int) -> Iterator[tuple[int, int]]:
    """The clusters that are outlined together: large ones alone, and small ones in batches."""
    first = 0
    while first < len(sizes):
        # A shape costs about as much as twenty points.
        costs = np.cumsum(sizes[first : first + CONVEX_BATCH // 20] + 20)
        last = first + max(1, (first >= concave) * int(np.searchsorted(costs, CONVEX_BATCH)))
        yield first, last
        first = last


def _budget(sizes: Int64Array) -> tuple[int, int]:
    """The points to keep of each cluster, and how many of the largest get a concave outline."""
    sizes = sizes[sizes >= SMALLEST_CONCAVE]
    each = MOST_EACH
    while each > LEAST_EACH and (np.minimum(sizes, each) + OVERHEAD).sum() > IN_ALL:
        each = max(each * 3 // 4, LEAST_EACH)
    spent = np.cumsum(np.minimum(sizes, each) + OVERHEAD)
    return each, int(np.searchsorted(spent, IN_ALL, "right"))
