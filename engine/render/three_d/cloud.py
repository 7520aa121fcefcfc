"""Turn the points into an index and colours that the flat rasteriser takes.

They are sorted once along a Z-order curve in three dimensions, so that a chunk is compact from any
side, and a frame costs one pass with no sorting. Depth picks one of several copies of the colour
table: nearer points are larger, stronger in colour, and weigh more in a pixel's mean.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel, vector_kernel
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.plane import NOWHERE
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.render.points import (
    BUNDLE,
    CHUNK,
    DRAWING,
    Codes,
    DepthCues,
    PointColours,
    PointIndex,
    SortedPoints,
    colour_table,
    inks_of,
)
from gridlens.engine.render.theme import Theme
from gridlens.engine.render.three_d.camera import Projection
from gridlens.engine.render.view import View
from gridlens.engine.spatial.morton import spread_bits, spread_table

WEIGHTS = (3, 3, 4, 4, 5, 6, 7, 8, 10, 12, 14, 17)  # at each depth, from the back
CUES = DepthCues(tuple(np.linspace(0.72, 1.18, len(WEIGHTS)).round(2).tolist()), single=5)
FOG = 0.5  # the share of the background in the colour of the farthest points
FILLED = 0.7  # of the box's depth: few points lie in its corners
BYTES_PER_POINT = 100  # with the frames that are on their way
_SIDE = 1 << 10  # of the lattice that orders the points
_SPREAD = spread_table(3)
_PROBES = 4000


@dataclass(frozen=True, eq=False)
class Cloud:
    places: FloatArray  # (3, n)
    ranks: Int32Array  # each point's place in the flat index
    order: Int32Array  # and its own number


@memoised(1)
def cloud_of(index: PointIndex, points: Points, axes: tuple[int, ...], progress: Progress) -> Cloud:
    count = len(points)
    require_memory(BYTES_PER_POINT * count, tr("Drawing these points"))
    columns = index.points.x, index.points.y, index.sort(points.shown[:, axes[2]].copy())
    low, high = (corner.take(axes) for corner in points.shown_box)
    keys, ticks = np.empty(count, np.int64), (_SIDE - 1) / np.maximum(high - low, 1e-200)
    DRAWING.slices(partial(_fill_keys, columns, low, ticks, keys), count)
    progress.check()
    keys.sort()
    progress.check()
    ranks, places = keys.astype(np.int32), np.empty((3, count))
    for own, column in zip(places, columns, strict=True):
        np.take(column, ranks, out=own, mode="clip")
    return Cloud(places, ranks, index.order[ranks])


@kernel
def _fill_keys(
    columns: tuple[FloatArray, FloatArray, FloatArray],
    low: FloatArray,
    ticks: FloatArray,
    keys: Int64Array,
    start: int,
    stop: int,
) -> None:
    """Points outside the lattice come last, where they widen no box of the others."""
    for point in range(start, stop):
        key = 0
        for axis, column in enumerate(columns):
            tick = (column[point] - low[axis]) * ticks[axis]
            key |= spread_bits(int(tick), _SPREAD, 3) << axis if 0 <= tick < _SIDE else _SIDE**3
        keys[point] = key << 32 | point


@memoised(4)
def _reordered(cloud: Cloud, values: NDArray[Any]) -> NDArray[Any]:
    return values[cloud.ranks]


def turned(
    cloud: Cloud,
    colours: PointColours,
    projection: Projection,
    theme: Theme,
    fog: bool,
    slab: tuple[float, float] | None = None,
) -> tuple[PointIndex, PointColours]:
    """`colours` are in the order of the flat index. Without `fog`, no colour changes.

    Given a `slab`, only the points between its two depths are shown, and they span all the cues.
    """
    count, depths = len(cloud.order), len(WEIGHTS)
    chunks, codes = -(-count // CHUNK), np.empty(count, np.uint16)
    bundles = np.empty((-(-count // BUNDLE), 4))
    seen = SortedPoints(np.empty(count), np.empty(count), np.empty((4, chunks)), bundles)
    back, front = slab or (-FILLED * projection.reach, FILLED * projection.reach)
    affine = projection.affine
    affine[2, 3] = -back
    affine[2] *= depths / (front - back)
    own, rows = _reordered(cloud, colours.codes), len(colours.table)
    project = partial(
        _project, cloud.places, projection.middle, affine, own, rows, bool(slab), seen, codes
    )
    DRAWING.slices(project, chunks, grain=400)
    table = _at_depths(bytes(colours.table), theme.background if fog else None)
    groups = _reordered(cloud, colours.groups)
    return PointIndex(seen, cloud.order, CUES), PointColours(
        groups, colours.labels, colours.rows, codes, table
    )


@memoised(2)
def _at_depths(table: bytes, background: tuple[int, int, int] | None) -> Int64Array:
    flat = np.frombuffer(table, np.int64).reshape(-1, 4)
    (inks, shown), copies = inks_of(flat), []
    for depth, weight in enumerate(WEIGHTS):
        share = FOG * (1 - depth / (len(WEIGHTS) - 1)) ** 1.5 if background else 0
        foggy = np.rint(inks * (1 - share) + np.multiply(background or 0, share))
        copy = colour_table(foggy.astype(np.uint8), flat[:, 2] > 0, shown)
        copy[:, :2] *= weight
        copy[:, 2] += 2 * depth
        copies.append(copy)
    return np.concatenate([*copies, np.zeros_like(flat)])  # the last is for outside a slab


@vector_kernel
def _project(
    places: FloatArray,
    middle: FloatArray,
    affine: FloatArray,
    codes: Codes,
    rows: int,
    clipped: bool,
    seen: SortedPoints,
    deep_codes: Codes,
    start: int,
    stop: int,
) -> None:
    """Project some chunks, move each code on by `rows` for each depth, and bound the result."""
    (xs, ys, bounds, bundles), nearest = seen, len(WEIGHTS) - 1.0
    (a, b, c, d), (e, f, g, h), (i, j, k, m) = affine[0], affine[1], affine[2]
    x_mid, y_mid, z_mid = middle
    for chunk in range(start, stop):
        first, last = chunk * CHUNK, min(chunk * CHUNK + CHUNK, len(xs))
        us, vs, ws = places[0, first:last], places[1, first:last], places[2, first:last]
        across, up = xs[first:last], ys[first:last]
        flat, deep = codes[first:last], deep_codes[first:last]
        for at in range(len(us)):
            u, v, w, lost = us[at] - x_mid, vs[at] - y_mid, ws[at] - z_mid, us[at] == NOWHERE
            across[at] = NOWHERE if lost else a * u + b * v + c * w + d
            up[at] = NOWHERE if lost else e * u + f * v + g * w + h
            exact = i * u + j * v + k * w + m
            outside = clipped & ((exact < 0) | (exact > nearest + 1))
            depth = nearest + 1 if outside else min(max(exact, 0.0), nearest)
            deep[at] = flat[at] + np.int32(depth) * rows
        left = right = across[0]
        bottom = top = up[0]
        for one in range(0, len(us), BUNDLE):
            x0 = x1 = across[one]
            y0 = y1 = up[one]
            for at in range(one + 1, min(one + BUNDLE, len(us))):
                x, y = across[np.uint64(at)], up[np.uint64(at)]
                x0, x1, y0, y1 = min(x0, x), max(x1, x), min(y0, y), max(y1, y)
            bundle = (first + one) // BUNDLE
            bundles[bundle, 0], bundles[bundle, 1] = (x0 + x1) / 2, (y0 + y1) / 2
            bundles[bundle, 2], bundles[bundle, 3] = x1 - x0, y1 - y0
            left, right, bottom, top = min(left, x0), max(right, x1), min(bottom, y0), max(top, y1)
        bounds[0, chunk], bounds[1, chunk] = left, right
        bounds[2, chunk], bounds[3, chunk] = bottom, top


def pivot_in(view: View, points: Points, projection: Projection) -> FloatArray:
    """What to turn about: the middle of the view, as deep as the points seen nearest it."""
    seen = projection(points.shown[:: len(points) // _PROBES + 1].take(projection.axes, axis=1))
    away = np.abs((seen[:, :2] - view.centre) / view.spans).max(axis=1)
    central = seen[away <= max(away.min(), 0.25), 2]
    depth = np.clip(np.quantile(central, 0.5, method="higher"), -1, 1)
    return projection.in_sphere(np.array([*view.centre, depth]))
