"""Share out what two outlines both cover, so that no point lies in two."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
import shapely

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.results.outlines.hulls import Shapes, grow, only_polygons

SEAM = 1e-6  # of the smaller outline's perimeter: the gap left between two, against rounding


def separate(
    shapes: Shapes, points_of: Callable[[int], FloatArray], nested: bool, progress: Progress
) -> Shapes:
    """An overlap goes to the cluster that has points in it, and to the nearest if both have.

    Clusters come by falling size. `nested` lets an outline keep those that it wholly surrounds.
    """
    stage, points_of = tr("Tracing outlines"), cache(points_of)
    tree, losses = shapely.STRtree(shapes), defaultdict[int, list[Any]](list)
    for block in progress.blocks(len(shapes), stage, 200):
        first, second = tree.query(shapes[block], "intersects")
        first += block.start
        for pair in np.column_stack([first, second])[first < second].tolist():
            progress.check()
            a, b = shapes[pair]
            if nested and (a.covers(b) or b.covers(a)):
                continue
            seam = SEAM * min(a.length, b.length)
            overlap = a.intersection(b)
            own, other = (_within(overlap, points_of(cluster), seam) for cluster in pair)
            for cluster, loss in zip(pair, _losses(overlap, own, other, seam), strict=True):
                losses[cluster] += [loss] if loss else []
    shapes = shapes.copy()
    for cluster, lost in losses.items():
        progress.check()
        if lost and (left := only_polygons(shapes[cluster].difference(shapely.union_all(lost)))):
            parts = shapely.get_parts(left)
            held = [
                len(parts) == 1 or len(_within(one, points_of(cluster), 0)) > 0 for one in parts
            ]
            shapes[cluster] = shapely.multipolygons(parts[held]) if any(held) else left
    return shapes


def _within(shape: Any, points: FloatArray, seam: float) -> FloatArray:
    box = np.array(shape.bounds)
    near: FloatArray = points[
        ((points >= box[:2] - 2 * seam) & (points <= box[2:] + 2 * seam)).all(axis=1)
    ]
    if len(near):
        shapely.prepare(shape)
        near = near[shapely.dwithin(shape, shapely.points(near), 2 * seam)]
    return near


def _losses(overlap: Any, first: FloatArray, second: FloatArray, seam: float) -> tuple[Any, Any]:
    """What each cluster gives up. Where neither has points, the larger does."""
    whole = grow(overlap, seam)
    if len(first) and len(second):
        points, index = np.unique(np.vstack([first, second]), axis=0, return_index=True)
        with suppress(shapely.errors.GEOSException):  # points closer than the numbers can tell
            cells = shapely.voronoi_polygons(
                shapely.multipoints(points), extend_to=whole, ordered=True
            )
            theirs = shapely.union_all(shapely.get_parts(cells)[index >= len(first)])
            return grow(whole.intersection(theirs), seam), whole.difference(theirs)
    return (None, whole) if len(first) else (whole, None)
