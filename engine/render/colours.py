"""The colour of each point: by cluster, density, strength, role or column; faded or hidden.

Clusters get theirs by greedy graph colouring.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import (
    BoolArray,
    ByteArray,
    Float32Array,
    FloatArray,
    Int32Array,
    Int64Array,
)
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.methods.boundaries.trace import COARSE, FINE
from gridlens.engine.methods.method import Boundary, Clustering
from gridlens.engine.render import legend
from gridlens.engine.render.legend import FADE, ColourKey, Entry, repeating
from gridlens.engine.render.points import (
    MOST_DISCS,
    Codes,
    PointColours,
    PointIndex,
    colour_table,
    index_points,
    morton_keys,
    with_bundles,
)
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import COLOURS, Theme, blend, theme_of
from gridlens.engine.render.three_d.camera import Camera, projection_of
from gridlens.engine.render.view import View, date_labels, home_view, range_labels, units_of
from gridlens.engine.results.strength import STRENGTHS, core_of, percents_of
from gridlens.engine.spatial.binning import count_in_table
from gridlens.engine.spatial.counting_sort import sample_members
from gridlens.engine.spatial.grid_frame import GridFrame

CODES = 256  # colours in a colour map; a point's code is its place among them
MISSING = CODES - 1
# The table has seven blocks of colours. Its label and its own code can each move a point one block
# on, to a faded one, or three, to a hidden one.
FADED, HIDDEN, TABLE_ROWS = CODES, 3 * CODES, 7 * CODES
SOFTEN = 0.42  # under a boundary's marks
_WAITING, _PLAIN = COLOURS, COLOURS + 1
_ONE_GROUP = np.zeros(1, np.int32)
_BLOCK = 1 << 20
RARE = 0.2  # of the points, at most, may share the colour for other categories
ENOUGH = 3.0  # points in a cell: with fewer, a coarser grid is the better guide

_SAMPLES = 20_000  # shared by size, and twice as many shared equally
_WINDOW = 6  # samples this close along a curve are neighbours; more for a cluster with few
_EFFORT = 2_000_000  # bounds the window times the samples


class ColourMap(NamedTuple):
    codes: Codes  # for each sorted point
    colours: ByteArray  # for each tone but MISSING
    key: ColourKey


def point_colours(
    scene: Scene,
    index: PointIndex,
    labels: Int32Array | None,
    colour_map: ColourMap | None,
    theme: Theme,
    soft: bool,
    weak: BoolArray | None,
) -> PointColours:
    """`labels` are those of the clustering's groups at the step shown."""
    clustering, count = scene.result.clustering, len(index.order)
    colours = np.zeros((CODES, 3), np.uint8)
    given = colour_map.colours if colour_map else [*theme.clusters, theme.waiting, theme.plain]
    colours[: len(given)], colours[MISSING] = given, theme.noise
    if soft:
        colours[:MISSING] = theme.faded(colours[:MISSING], SOFTEN)

    if clustering is None or labels is None:
        groups, labels = _zeros(index, "int32"), _ONE_GROUP
        slots = np.array([_PLAIN], np.int32)
    else:
        groups = sorted_groups(index, clustering.groups)
        slots = palette_indices(index, clustering)
        if labels is not clustering.group_labels:  # clusters that will not last to the end
            slots = np.r_[slots, np.arange(len(slots), labels.max() + 1) % COLOURS]
    rows = np.r_[_WAITING, MISSING, slots].astype(np.int32) * (colour_map is None)
    if clustering:
        # A column's colours are there to be compared, so only a label marks the chosen cluster.
        if scene.highlighted is not None and scene.colouring.kind != "numbers":
            rows[~np.isin(np.arange(-2, len(slots)), (scene.highlighted, *scene.chosen))] += FADED
        rows[[label + 2 for label in scene.hidden if -2 <= label < len(slots)]] = HIDDEN
    parts = (legend.WAITING, 0), (legend.NOISE_POINTS, 1), (legend.POINTS, slice(2, None))
    for layer, part in parts:
        if not scene.shows(layer):
            rows[part] = HIDDEN

    codes = colour_map.codes if colour_map else _zeros(index, "uint16")
    selection = scene.selection if scene.shows(legend.SELECTION) else None
    if selection is not None and len(selection) > 1:  # a single point is ringed instead
        codes = _fade_others(index, selection, colour_map.codes if colour_map else None)
    if weak is not None:
        codes = _move_on(index, weak, codes, FADED if scene.shows(legend.WEAK) else HIDDEN)
    faded, row = theme.faded(colours, FADE), np.arange(TABLE_ROWS)
    table = colour_table(np.vstack([colours, *[faded] * 6]), row % CODES == MISSING, row < HIDDEN)
    found = PointColours(groups, np.require(labels, np.int32, ["C", "W"]), rows, codes, table)
    transient = clustering is not None and labels is not clustering.group_labels
    return found if transient or count <= MOST_DISCS else with_bundles(found)


@memoised(4)
def _zeros(index: PointIndex, dtype: str) -> NDArray[Any]:
    """Memory that is never written to takes no room."""
    return np.zeros(len(index.order), dtype)


@memoised(2)
def _fade_others(index: PointIndex, selection: Int64Array, codes: Codes | None) -> Codes:
    others = np.ones(len(index.order), np.bool_)
    others[selection] = False
    fades = index.sort(others) * np.uint16(FADED)
    return fades if codes is None else fades + codes


@memoised(2)
def _move_on(index: PointIndex, chosen: BoolArray, codes: Codes, block: int) -> Codes:
    return np.where(index.sort(chosen), codes % CODES + block, codes)


def weak_members(scene: Scene, progress: Progress) -> BoolArray | None:
    found, least = scene.result.clustering, scene.min_strength
    return _weak(found, least, progress) if least and found and found.strength else None


@memoised(2)
def _weak(found: Clustering, least: float, progress: Progress) -> BoolArray:
    return ~core_of(found, least, progress) & (found.labels >= 0)


@memoised(2)
def _strengths(index: PointIndex, found: Clustering, progress: Progress) -> Codes:
    codes = np.rint(STRENGTHS * (MISSING - 1)).astype(np.uint16)
    codes[0] = MISSING
    return codes[index.sort(percents_of(found, progress))]


def colour_map_of(scene: Scene, index: PointIndex, progress: Progress) -> ColourMap | None:
    """None when the points take their clusters' colours."""
    colouring, title, boundary = scene.colouring, scene.colouring.title, scene.result.boundary
    theme = scene.theme
    ramp = blend(theme.scale, np.linspace(0, 1, MISSING))
    if colouring.kind == "density":
        axes = scene.projection.axes if scene.projection else scene.axes
        codes, ratio = _densities(index, scene.points, axes, progress)
        ends = tr("sparse"), tr("{ratio:,.0f} × as dense", ratio=ratio)
        return ColourMap(codes, ramp, ColourKey(title or tr("Density"), theme.scale, ends))
    if colouring.kind == "strength" and (found := scene.result.clustering) and found.strength:
        key = ColourKey(tr("Strength"), theme.scale, ("0", "1"))
        return ColourMap(_strengths(index, found, progress), ramp, key)
    if colouring.kind == "boundary" and boundary:
        codes, counts = _roles(index, boundary)
        titles = tr("Inside"), tr("Coarse only"), tr("Fine"), tr("Boundary noise")
        colours = theme.waiting, theme.inks[COARSE.ink], theme.inks[FINE.ink], theme.noise
        rows = zip(titles, colours, counts.tolist(), strict=True)
        entries = tuple(Entry(title, "dot", (colour,), count) for title, colour, count in rows)
        key = ColourKey(title or tr("Boundary role"), entries=entries)
        return ColourMap(codes, np.array(colours, np.uint8), key)
    if colouring.values is None or colouring.kind not in ("numbers", "categories"):
        return None
    if colouring.kind == "numbers":
        codes, low, high, missing = _numbers(index, np.asarray(colouring.values, np.float64))
        ends = (date_labels if colouring.dated else range_labels)(low, high)
        key = ColourKey(title, theme.scale, ends, _missing(missing, theme))
        return ColourMap(codes, ramp, key)
    codes, common, sizes = _categories(index, np.asarray(colouring.values, np.int32))
    listed = zip(common.tolist(), theme.clusters, sizes[:COLOURS].tolist(), strict=False)
    entries = tuple(Entry(colouring.names[code], "dot", (ink,), size) for code, ink, size in listed)
    if _repeat(sizes):
        count = tr("{count:,} values", count=len(sizes))
        entries = Entry(count, "dot", theme.clusters[:3], int(sizes.sum())), repeating()
    elif len(sizes) > COLOURS:
        others = tr("{count:,} others", count=len(sizes) - COLOURS)
        entries += (Entry(others, "dot", (theme.waiting,), int(sizes[COLOURS:].sum())),)
    entries += _missing(len(codes) - int(sizes.sum()), theme)
    inks = np.array([*theme.clusters, theme.waiting], np.uint8)
    return ColourMap(codes, inks, ColourKey(title, entries=entries))


def _repeat(sizes: Int64Array) -> bool:
    """Whether too many points have a rare value for those to share one colour. Sizes fall."""
    return bool(sizes[COLOURS:].sum() > RARE * sizes.sum())


def _missing(count: int, theme: Theme) -> tuple[Entry, ...]:
    return (Entry(tr("No value"), "dot", (theme.noise,), count),) if count else ()


def _scaled(values: FloatArray | Float32Array) -> tuple[Codes, float, float]:
    """Codes from the 1st percentile to the 99th, so that outliers do not flatten the rest."""
    known = values[np.isfinite(values)]
    low = high = 0.0
    if len(known):
        probes = known[:: len(known) // 100_000 + 1]
        low, high = np.quantile(probes, (0.01, 0.99), method="nearest").tolist()
        low, high = (low, high) if low < high else (float(known.min()), float(known.max()))
    low, high = np.clip((low, high), -1e300, 1e300).tolist()  # so that their difference is finite
    codes = np.empty(len(values), np.uint16)
    for first in range(0, len(values), _BLOCK):
        shares = (values[first : first + _BLOCK].clip(low, high) - low) / (high - low or 1)
        codes[first : first + _BLOCK] = np.nan_to_num(shares * (MISSING - 1) + 0.5, nan=MISSING)
    return codes, low, high


@memoised(2)
def _numbers(index: PointIndex, values: FloatArray) -> tuple[Codes, float, float, int]:
    codes, low, high = _scaled(values)
    return index.sort(codes), low, high, int(np.count_nonzero(codes == MISSING))


@memoised(2)
def _densities(
    index: PointIndex, points: Points, axes: tuple[int, ...], progress: Progress
) -> tuple[Codes, float]:
    """Bin the points on a fine grid. Those outside it count as the sparsest."""
    axes = tuple(sorted(axes))
    side = 2 ** np.ceil(
        np.log2(8 * np.sqrt(len(points)) if len(axes) == 2 else 2 * np.cbrt(len(points)))
    )
    side = int(np.clip(side, 64, 2048) if len(axes) == 2 else np.clip(side, 32, 128))
    low, top = _cube_around(points, axes)
    shape = np.full(len(axes), side)
    frame = GridFrame(origin=low, top=top, width=(top - low) / side, shape=shape)
    shown = points.shown if points.shown.shape[1] == len(axes) else points.shown.take(axes, axis=1)
    cells = np.empty(len(points), np.int32)
    counts = count_in_table(shown, frame, cells, progress).astype(np.float32)
    if points.weights is not None:
        counts[:] = np.bincount(cells, points.weights, len(counts))
    logs = _log_density(counts[:-1].reshape(shape))
    codes, least, most = _scaled(np.append(logs, logs.min())[index.sort(cells)])
    return codes, 10 ** (most - least)


def _cube_around(points: Points, axes: tuple[int, ...]) -> tuple[FloatArray, FloatArray]:
    """Its lowest and highest corner. It is a cube, or a square, as the picture shows it."""
    if len(axes) == 2:
        box = home_view(points, axes).fitted((1, 1), units_of(points, axes))
        return np.array(box[::2]), np.array(box[1::2])
    seen = projection_of(points, (axes[0], axes[1], axes[2]), Camera())
    half = (seen.half * seen.scale).max() / seen.scale
    return seen.middle - half, seen.middle + half


@memoised(2)
def _roles(index: PointIndex, boundary: Boundary) -> tuple[Codes, Int64Array]:
    roles = boundary.coarse.astype(np.uint16) + boundary.fine
    roles[boundary.noise] = 3
    return index.sort(roles), np.array([np.count_nonzero(roles == role) for role in range(4)])


@memoised(2)
def _categories(index: PointIndex, values: Int32Array) -> tuple[Codes, Int64Array, Int64Array]:
    """Colour them like clusters. Return the codes, the commonest codes, and all sizes, falling."""
    groups = index.sort(values + 1)
    counts = np.bincount(groups)[1:]
    common = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    ranks = np.full(len(counts) + 1, -1, np.int32)
    ranks[common + 1] = slots = np.arange(len(common), dtype=np.int32)
    slots = slots.clip(max=COLOURS)
    if _repeat(counts[common]):
        slots = assign_colours(sample(index, groups, ranks, counts[common]))
    codes = np.append(slots, MISSING).astype(np.uint16)[ranks]
    return codes[groups], common[:COLOURS], counts[common]


def _log_density(counts: Float32Array) -> Float32Array:
    """Adaptive smoothing on a Gaussian pyramid: where points are few, the coarser level counts."""
    smooth = _blur(counts)
    own: Float32Array = np.log10(smooth + np.float32(1e-6))
    if len(counts) <= 4:
        return own
    coarse = counts
    for _ in range(counts.ndim):  # each turn brings the next axis to the front
        coarse = np.moveaxis(coarse[::2] + coarse[1::2], 0, -1)
    coarse = _log_density(coarse) - np.float32(np.log10(2**counts.ndim))
    for axis in range(counts.ndim):
        coarse = coarse.repeat(2, axis=axis)
    coarse = _blur(coarse)
    weight = np.clip(smooth / ENOUGH - 0.5, 0, 1)
    return np.asarray(coarse + weight * (own - coarse), np.float32)


def _blur(field: Float32Array) -> Float32Array:
    """The binomial filter (1, 2, 1) / 4, along every axis."""
    padded = np.pad(field, 1, "edge")
    for _ in range(field.ndim):
        padded = np.moveaxis(padded[:-2] + 2 * padded[1:-1] + padded[2:], 0, -1)
    return np.asarray(padded / 4**field.ndim, np.float32)


@dataclass(frozen=True, eq=False)
class Samples:
    """A few points of each cluster, spread over all of it."""

    places: FloatArray  # (n, 2), cluster by cluster
    starts: Int64Array  # of each cluster's, and the end

    def of(self, label: int) -> FloatArray:
        return self.places[self.starts[label] : self.starts[label + 1]]


def cluster_colours(scene: Scene) -> ByteArray:
    """(clusters, 3) RGB. The first call on many points sorts them, so make it on a worker."""
    colours = np.array(theme_of(scene.dark).clusters, np.uint8)
    if scene.result.clustering is None:
        return colours[:0]
    index = index_points(scene.points, scene.axes, Progress())
    return colours.take(palette_indices(index, scene.result.clustering), axis=0)


@memoised(4)
def sorted_groups(index: PointIndex, groups: Int32Array) -> Int32Array:
    return index.sort(groups)


@memoised(4)
def cluster_samples(index: PointIndex, clustering: Clustering) -> Samples:
    groups = sorted_groups(index, clustering.groups)
    return sample(index, groups, clustering.group_labels, clustering.sizes)


@memoised(4)
def palette_indices(index: PointIndex, clustering: Clustering) -> Int32Array:
    """Each cluster's place among the theme's colours."""
    if len(clustering.sizes) <= COLOURS:
        return np.arange(len(clustering.sizes), dtype=np.int32)
    return assign_colours(cluster_samples(index, clustering))


def sample(index: PointIndex, groups: Int32Array, labels: Int32Array, sizes: Int64Array) -> Samples:
    """Points of each cluster, spread along the Z-order. `groups` are in the index's order."""
    wanted = min(2 * _SAMPLES // len(sizes), 64) + 1 + sizes * _SAMPLES // len(groups)
    starts = np.r_[0, np.cumsum(np.minimum(wanted, sizes))]
    taken = sample_members(groups, np.require(labels, np.int32, ["C", "W"]), sizes, starts)
    return Samples(np.column_stack([index.points.x[taken], index.points.y[taken]]), starts)


def assign_colours(samples: Samples) -> Int32Array:
    """The largest clusters each get their own colour, and the rest the one least seen nearby."""
    places, count = samples.places, len(samples.starts) - 1
    owners = np.repeat(np.arange(count), np.diff(samples.starts))
    low, high = np.quantile(places[:: len(places) // 5000 + 1], (0.005, 0.995), axis=0)
    spans = np.maximum(high - low, 1e-300)
    box = View(low[0], high[0], low[1], high[1]).scaled(3)
    # Approximate nearest neighbours: a Z-order curve parts some close pairs, but shifted copies
    # of it hardly part the same ones.
    boxes = [box.moved(shift, shift) for shift in (-1 / 7, 0.02, 1 / 9, 1 / 5)]
    orders = np.stack([np.sort(morton_keys(places, (0, 1), one)) & 0xFFFFFFFF for one in boxes])
    ranks = np.empty_like(orders)
    np.put_along_axis(ranks, orders, np.arange(len(places)), axis=1)
    slots = (np.arange(count) % COLOURS).astype(np.int32)
    _colour_greedily((places - low) / spans, samples.starts, owners, orders, ranks, slots)
    return slots


@kernel
def _colour_greedily(
    places: FloatArray,
    starts: Int64Array,
    owners: Int64Array,
    orders: Int64Array,
    ranks: Int64Array,
    slots: Int32Array,
) -> None:
    """Give each cluster in turn the colour whose nearest use by a larger cluster is farthest."""
    for label in range(COLOURS, len(slots)):
        nearness = np.zeros(COLOURS)  # the greatest inverse square distance
        window = _WINDOW * (1 + 16 // (starts[label + 1] - starts[label]))
        window = min(window, max(_EFFORT // len(places), _WINDOW))
        for own in range(starts[label], starts[label + 1]):
            for curve in range(len(orders)):
                for way in (-1, 1):
                    rank, seen = ranks[curve, own] + way, 0
                    while 0 <= rank < len(places) and seen < window:
                        other = orders[curve, rank]
                        rank, seen = rank + way, seen + 1
                        if owners[other] < label:
                            x = places[own, 0] - places[other, 0]
                            y = places[own, 1] - places[other, 1]
                            slot = slots[owners[other]]
                            nearness[slot] = max(nearness[slot], 1 / (x * x + y * y + 1e-30))
        for turn in range(COLOURS):
            if nearness[(label + turn) % COLOURS] < nearness[slots[label]]:
                slots[label] = (label + turn) % COLOURS
