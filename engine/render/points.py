"""Draw every point, and find those under the pointer.

A pixel takes the mean colour of the points on it, weighted by their cover, so the order of the rows
does not matter. Its opacity rises with the logarithm of the total cover.

Points are sorted along a Z-order curve, under two levels of bounding boxes. Drawing then touches
only what is in view, and reads memory in order. For many frames of one view, as in scrubbing,
the points are first tallied by pixel and group, which leaves far fewer to read.
"""

import math
from dataclasses import dataclass
from functools import partial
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
    Records,
    record_type,
)
from gridlens.engine.compute.kernel import as_int64, inline, kernel, lean_kernel
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.parallel import Pool
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.render.raster import PHASES, Pixels, discs, mix, packed
from gridlens.engine.render.theme import Colour
from gridlens.engine.render.view import Axes, Screen, View, home_view, screen_of
from gridlens.engine.spatial.morton import spread_bits, spread_table

DRAWING = Pool("gridlens-draw")  # its own threads, so that a long run cannot hold up a frame
BYTES_PER_POINT = 32
CHUNK = 256  # points that share a bounding box
BUNDLE = 16  # points that are added to a pixel together, when they lie well within its width
_SIDE = 1 << 15  # of the lattice that orders the points
_SPREAD = spread_table(2)

Codes = NDArray[np.uint16]
TALLY = record_type(pixel=np.int32, group=np.int32, code=np.uint16, count=np.uint16)

FULL = 16  # the weight of a point on a pixel that it covers
MOST_DISCS = 400_000  # more points than this are binned by pixel, and rounded afterwards
TIGHT = 0.6  # pixels: a narrower bundle is binned at its middle; wider ones would show a pattern
BAND = 56  # rows whose sums stay in the processor's cache
_SATURATED = 1 << 55  # a pixel's 32-bit sums are full at eight million points
_RECENT = 6  # entries of a tally that a point may join
_OCTAVE = 8  # a level is a pixel's cover on a log scale: this many to each doubling,
_SINGLE = 48  # and this for one point
_IN_FRONT = 0.04  # in picking, each depth nearer counts as so much less of the squared reach


class SortedPoints(NamedTuple):
    x: FloatArray
    y: FloatArray
    bounds: FloatArray  # (4, chunks), in the order of a View
    bundles: FloatArray  # (bundles, 4): the middle of each one's box, then its width and height


class DepthCues(NamedTuple):
    """How to read a colour table that has a copy for each depth."""

    sizes: tuple[float, ...] = (1.0,)  # of the discs at each
    single: int = 1  # the weight that counts as the cover of one point


@dataclass(frozen=True, eq=False)
class PointIndex:
    points: SortedPoints
    order: Int32Array  # each sorted point's own number
    cues: DepthCues = DepthCues()  # noqa: RUF009 (a tuple)

    def sort[A: NDArray[Any]](self, values: A) -> A:
        """Put a value for each point in the index's order."""
        ordered: A = np.empty_like(values)

        def take(start: int, stop: int) -> None:
            for first in range(start, stop, 1 << 18):  # numpy widens the indices that it is given
                part = slice(first, min(first + (1 << 18), stop))
                np.take(values, self.order[part], out=ordered[part], mode="clip")

        DRAWING.slices(take, len(values))
        return ordered

    def chunks_in(self, screen: Screen, margin: float) -> Int64Array:
        """The chunks that may hold a point within `margin` pixels of the screen."""
        x0, x1, y0, y1 = self.points.bounds
        return np.flatnonzero(
            (x1 >= screen.left - margin / screen.across)
            & (x0 <= screen.left + (screen.width + margin) / screen.across)
            & (y0 <= screen.top + margin / screen.down)
            & (y1 >= screen.top - (screen.height + margin) / screen.down)
        )

    def count_in(self, screen: Screen, chunks: Int64Array) -> float:
        """About how many of the points in `chunks` are on the screen."""
        stride = len(chunks) // 16 | 1
        probes = np.arange(0, len(chunks) * CHUNK, stride)
        places = chunks[probes // CHUNK] * CHUNK + probes % CHUNK
        places = places[places < len(self.order)]
        return stride * screen.holds(self.points.x[places], self.points.y[places])


@memoised(2)
def index_points(points: Points, axes: Axes, progress: Progress) -> PointIndex:
    count, axes = len(points), (int(axes[0]), int(axes[1]))  # one signature for the kernels
    require_memory(BYTES_PER_POINT * count, tr("Drawing these points"))
    keys = morton_keys(points.shown, axes, home_view(points, axes))
    progress.check()
    keys.sort()
    progress.check()
    chunks = -(-count // CHUNK)
    bundles = np.empty((-(-count // BUNDLE), 4))
    ordered = SortedPoints(np.empty(count), np.empty(count), np.empty((4, chunks)), bundles)
    DRAWING.slices(partial(_gather, points.shown, axes, keys, ordered), chunks, grain=400)
    return PointIndex(ordered, keys.astype(np.int32))


def morton_keys(shown: FloatArray, axes: Axes, box: View) -> Int64Array:
    """Each row's Morton key within `box`, with the row itself in the low 32 bits."""
    keys = np.empty(len(shown), np.int64)
    across, down = (_SIDE / span if span > 1e-300 else 0.0 for span in box.spans)
    lattice = Screen(box.x0, box.y1, across, down, _SIDE, _SIDE)
    DRAWING.slices(partial(_fill_keys, shown, axes, lattice, keys), len(shown))
    return keys


@kernel
def _fill_keys(
    shown: FloatArray, axes: Axes, lattice: Screen, keys: Int64Array, start: int, stop: int
) -> None:
    """Points outside the lattice come last, where they widen no box of the others."""
    for point in range(start, stop):
        column = (shown[point, axes[0]] - lattice.left) * lattice.across
        row = (lattice.top - shown[point, axes[1]]) * lattice.down
        key = _SIDE * _SIDE
        if 0 <= column < _SIDE and 0 <= row < _SIDE:
            key = spread_bits(int(column), _SPREAD, 2) | spread_bits(int(row), _SPREAD, 2) << 1
        keys[point] = key << 32 | point


@kernel
def _gather(
    shown: FloatArray, axes: Axes, keys: Int64Array, ordered: SortedPoints, start: int, stop: int
) -> None:
    """Copy the points of some chunks in the order of their keys, and bound chunks and bundles."""
    xs, ys, bounds, bundles = ordered
    for chunk in range(start, stop):
        left = bottom = np.inf
        right = top = -np.inf
        for first in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, len(keys)), BUNDLE):
            x0 = y0 = np.inf
            x1 = y1 = -np.inf
            for place in range(first, min(first + BUNDLE, len(keys))):
                point = keys[place] & 0xFFFFFFFF
                xs[place] = x = shown[point, axes[0]]
                ys[place] = y = shown[point, axes[1]]
                x0, x1, y0, y1 = min(x0, x), max(x1, x), min(y0, y), max(y1, y)
            bundle = first // BUNDLE
            bundles[bundle, 0], bundles[bundle, 1] = (x0 + x1) / 2, (y0 + y1) / 2
            bundles[bundle, 2], bundles[bundle, 3] = x1 - x0, y1 - y0
            left, right, bottom, top = min(left, x0), max(right, x1), min(bottom, y0), max(top, y1)
        bounds[0, chunk], bounds[1, chunk] = left, right
        bounds[2, chunk], bounds[3, chunk] = bottom, top


class PointColours(NamedTuple):
    """Sorted point i takes the row of `table` numbered rows[labels[groups[i]] + 2] + codes[i]."""

    groups: Int32Array
    labels: Int32Array
    rows: Int32Array
    codes: Codes
    table: Int64Array  # see `colour_table`
    bundled: Int64Array = np.empty((0, 2), np.int64)  # each bundle's two words, summed


class _Band(NamedTuple):
    """One thread's room to work."""

    sums: Int64Array  # for each pixel, red and green in one word, and blue and weight in the next
    halves: NDArray[np.uint32]  # the same memory
    spots: Int32Array  # for each point of a bundle
    column_sums: Float32Array  # for one row
    row_sums: Float32Array
    row_bits: Int32Array  # the same memory


def colour_table(
    colours: ByteArray, small: NDArray[np.bool_], shown: NDArray[np.bool_]
) -> Int64Array:
    """For each colour, the two words that a point adds to a pixel, and which disc it takes."""
    red, green, blue = colours.astype(np.int64).T
    return np.column_stack([red | green << 32, blue | 1 << 32, small, small]) * shown[:, None]


def inks_of(table: Int64Array) -> tuple[ByteArray, BoolArray]:
    """The colours of some rows of a colour table, and whether each is shown."""
    words = np.ascontiguousarray(table[:, :2]).view(np.uint32)
    return (words[:, :3] // words[:, 3:].clip(min=1)).astype(np.uint8), words[:, 3] > 0


def with_bundles(colours: PointColours) -> PointColours:
    """Sum each bundle's colours: one pass over the points, which every later view saves."""
    groups, labels, rows, codes, table, _ = colours
    return colours._replace(bundled=_bundled(groups, labels, codes, bytes(rows), bytes(table)))


@memoised(2)
def _bundled(
    groups: Int32Array, labels: Int32Array, codes: Codes, rows: bytes, table: bytes
) -> Int64Array:
    """The small arrays come as bytes, because each scene makes equal ones anew."""
    own_rows, own_table = np.frombuffer(rows, np.int32).copy(), np.frombuffer(table, np.int64)
    colours = PointColours(groups, labels, own_rows, codes, own_table.reshape(-1, 4).copy())
    sums = np.empty((-(-len(groups) // BUNDLE), 2), np.int64)
    DRAWING.slices(partial(_sum_bundles, colours, sums), len(sums), grain=10_000)
    return sums


def small_radius(radius: float) -> float:
    """Of noise."""
    return max(0.7 * radius, min(radius, 0.7))


def disc_radii(radius: float, cues: DepthCues) -> list[float]:
    """For each disc that a colour table can name: at each depth, a plain and a small one."""
    return [one * size for size in cues.sizes for one in (radius, small_radius(radius))]


def draw_points(
    pixels: Pixels,
    index: PointIndex,
    colours: PointColours,
    chunks: Int64Array,
    visible: float,
    screen: Screen,
    ratio: float,
    radius: float,
    crowded: Colour | None,
    inked: BoolArray | None = None,
) -> None:
    """Draw the `visible` points of `chunks` over `pixels`. Dense ones tend to `crowded`.

    `inked` is told which pixels they touch.
    """
    if visible <= MOST_DISCS:
        sprites = discs(tuple(one * ratio for one in disc_radii(radius, index.cues)), FULL)
        taps = np.array([FULL**-0.5], np.float32)
    else:  # bin by pixel, then blur with a Gaussian, which is round and separable
        sprites = np.ones((2, PHASES, PHASES, 1, 1), np.uint8)
        reach = math.ceil(radius * ratio - 0.1)
        gaussian = np.exp(-((np.arange(-reach, reach + 1) / (radius * ratio)) ** 2) * 1.15)
        taps = gaussian.astype(np.float32)
    taps /= math.sqrt(index.cues.single)
    averages = np.empty_like(pixels)
    pad = sprites.shape[-1] - 1 + len(taps) // 2
    points, lanes = index.points, DRAWING.threads
    low, high = points.bounds[2:].take(chunks, axis=1)
    binned = visible > MOST_DISCS
    tallies = _tallies(index, colours.groups, colours.codes, screen, pad) if binned else {}

    def draw(first: int, stop: int) -> None:
        sums = np.empty(2 * (BAND + 2 * pad) * (screen.width + 2 * pad), np.int64)
        columns, rows = np.empty((2, 4 * (screen.width + 2 * pad)), np.float32)
        spots = np.empty(BUNDLE, np.int32)
        band = _Band(sums, sums.view(np.uint32), spots, columns, rows, rows.view(np.int32))
        for top in range(first * BAND, screen.height, lanes * BAND):
            out = averages[top : top + BAND]
            box = _box_of(screen, top, len(out), pad, pad - sprites.shape[-1] // 2)
            own = chunks[(low <= box.top) & (high >= box.top - box.height / box.down)]
            if (tally := tallies.get(top)) is None and top in tallies:  # the view has come again
                tally = _tally_of(points, own, colours, box)
            tallies[top] = tally
            own, tally = (own, np.empty(0, TALLY)) if tally is None else (own[:0], tally)
            _average(out, points, own, tally, colours, box, sprites, taps, band)

    DRAWING.slices(draw, lanes, grain=1)
    if inked is not None:
        np.greater_equal(averages, 1 << 24, out=inked)
    shares = _transfer_function(averages, radius, crowded)
    flat, source = pixels.reshape(-1), averages.reshape(-1)
    DRAWING.slices(lambda a, b: _composite(flat[a:b], source[a:b], shares), flat.size)


def _box_of(screen: Screen, top: int, rows: int, pad: int, margin: int) -> Screen:
    """Some rows of the screen, with the margin in which a point's centre can still touch them."""
    left, upper = screen.left - margin / screen.across, screen.top - (top - margin) / screen.down
    return screen._replace(
        left=left, top=upper, width=screen.width + 2 * pad, height=rows + 2 * margin
    )


@memoised(2)
def _tallies(*view: object) -> dict[int, Records | None]:
    """By each band's top row: None once it has been drawn, and from the second time its tally."""
    return {}


def _tally_of(
    points: SortedPoints, chunks: Int64Array, colours: PointColours, box: Screen
) -> Records:
    tally, spots = np.empty(len(chunks) * CHUNK, TALLY), np.empty(BUNDLE, np.int32)
    return tally[: _fill_tally(points, chunks, colours, box, spots, tally)].copy()


def _transfer_function(averages: Pixels, radius: float, crowded: Colour | None) -> Pixels:
    """For each level: its opacity and the share of the crowded colour, of 256, and that colour.

    Both rise linearly in log cover, up to the 99.8th percentile of the covered pixels.
    """
    levels = np.bincount(averages.reshape(-1)[::13] >> 24, minlength=256)[_SINGLE:].cumsum()
    top = max(int(np.searchsorted(levels, 0.998 * levels[-1])), 4 * _OCTAVE)
    above = np.arange(256) - _SINGLE
    crowding = np.clip(above / top, 0, 1)
    faintest = np.interp(radius, (0.8, 1.5), (0.55, 0.8))
    lone = np.interp(top / _OCTAVE, (4, 8), (0.9, faintest))  # leave room to show the crowds
    opacity = np.minimum(2.0 ** (above / _OCTAVE), 1) * np.interp(crowding, (0, 0.55), (lone, 1))
    opacity[0] = 0
    depth = np.interp(crowding, (0.4, 1), (0, 0.35 if crowded else 0))
    deepest = np.full(256, packed(crowded or (0, 0, 0)))
    return np.stack([np.rint(opacity * 256), np.rint(depth * 256), deepest]).astype(np.uint32)


@inline
def _sum_bundle(colours: PointColours, first: int) -> tuple[int, int]:
    """The two words that the points from `first` on add to a pixel."""
    groups, labels, rows, codes, table, _ = colours
    uint, count = np.uint64, min(BUNDLE, len(groups) - first)
    unlike, low, high = int(count < BUNDLE), 0, 0
    if not unlike:
        for at in range(BUNDLE):
            place = uint(first + at)
            unlike |= (groups[place] ^ groups[uint(first)]) | (codes[place] ^ codes[uint(first)])
    if unlike and count == BUNDLE:  # small groups differ far more often than their labels do
        unlike, label = 0, labels[uint(groups[uint(first)])]
        for at in range(BUNDLE):
            unlike |= labels[uint(groups[uint(first + at)])] ^ label
        for at in range(BUNDLE):
            unlike |= codes[uint(first + at)] ^ codes[uint(first)]
    for at in range(count if unlike else 1):
        place = uint(first + at)
        row = uint(rows[uint(labels[uint(groups[place])] + 2)] + codes[place])
        low, high = low + table[row, 0], high + table[row, 1]
    return (low, high) if unlike else (low * BUNDLE, high * BUNDLE)


@lean_kernel
def _sum_bundles(colours: PointColours, sums: Int64Array, start: int, stop: int) -> None:
    for bundle in range(start, stop):
        sums[bundle, 0], sums[bundle, 1] = _sum_bundle(colours, bundle * BUNDLE)


@inline
def _locate(
    all_x: FloatArray, all_y: FloatArray, first: int, box: Screen, spots: Int32Array
) -> int:
    """Find a bundle's pixels in `box`, times 16 plus their phase, or -1. Return its size."""
    xs, ys = all_x[first : first + BUNDLE], all_y[first : first + BUNDLE]
    for at in range(len(xs)):
        x = (xs[at] - box.left) * box.across * PHASES
        y = (box.top - ys[at]) * box.down * PHASES
        inside = (x >= 0) & (x < box.width * PHASES) & (y >= 0) & (y < box.height * PHASES)
        column, row = np.int32(x if inside else 0.0), np.int32(y if inside else 0.0)
        spot = ((row >> 2) * box.width + (column >> 2)) << 4 | (row & 3) << 2 | column & 3
        spots[at] = spot if inside else -1
    return len(xs)


@inline
def _is_tight(bundles: FloatArray, bundle: int, box: Screen) -> bool:
    own = np.uint64(bundle)
    return bool(max(bundles[own, 2] * box.across, bundles[own, 3] * box.down) < TIGHT)


@inline
def _middle(bundles: FloatArray, bundle: int, box: Screen) -> int:
    """The pixel of `box` in the middle of a bundle, or -1."""
    column = (bundles[np.uint64(bundle), 0] - box.left) * box.across
    line = (box.top - bundles[np.uint64(bundle), 1]) * box.down
    inside = 0 <= column < box.width and 0 <= line < box.height
    return int(line) * box.width + int(column) if inside else -1


@inline
def _add(sums: Int64Array, pixel: int, low: int, high: int) -> None:
    if sums[np.uint64(2 * pixel + 1)] < _SATURATED:
        sums[np.uint64(2 * pixel)] += low
        sums[np.uint64(2 * pixel + 1)] += high


@lean_kernel
def _fill_tally(
    points: SortedPoints,
    chunks: Int64Array,
    colours: PointColours,
    box: Screen,
    spots: Int32Array,
    tally: Records,
) -> int:
    """Count each point in a recent entry that fits, or in a new one. Return how many there are."""
    xs, ys, _, bundles = points
    used = 0
    for chunk in chunks:
        for first in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, len(xs)), BUNDLE):
            if _is_tight(bundles, first // BUNDLE, box):
                spots[:] = _middle(bundles, first // BUNDLE, box) << 4
            else:
                _locate(xs, ys, first, box, spots)
            for place in range(first, min(first + BUNDLE, len(xs))):
                pixel = spots[place - first] >> 4
                if pixel < 0:
                    continue
                group, code = colours.groups[place], colours.codes[place]
                for at in range(used - 1, max(used - 1 - _RECENT, -1), -1):
                    entry = tally[at]
                    alike = (entry.pixel == pixel) & (entry.group == group) & (entry.code == code)
                    if alike & (entry.count < 0xFFFF):
                        entry.count += 1
                        break
                else:
                    entry = tally[used]
                    entry.pixel, entry.group, entry.code, entry.count = pixel, group, code, 1
                    used += 1
    return used


@lean_kernel
def _average(
    averages: Pixels,
    points: SortedPoints,
    chunks: Int64Array,
    tally: Records,
    colours: PointColours,
    box: Screen,
    sprites: ByteArray,
    taps: Float32Array,
    band: _Band,
) -> None:
    """Give the pixels of a band their mean colour, with their level on top."""
    groups, labels, rows, codes, table, bundled = colours
    xs, ys, _, bundles = points
    sums, halves, spots, column_sums, row_sums, row_bits = band
    side, uint = sprites.shape[-1], np.uint64  # an unsigned index spares a test for wrapping
    height, columns = averages.shape
    right = columns + box.height - height
    for at in range(len(sums)):
        sums[at] = 0
    for at in range(len(tally)):
        entry = tally[at]
        row = uint(rows[uint(labels[uint(entry.group)] + 2)] + entry.code)
        count = as_int64(entry.count)
        _add(sums, as_int64(entry.pixel), table[row, 0] * count, table[row, 1] * count)
    for chunk in chunks:
        for first in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, len(xs)), BUNDLE):
            bundle = first // BUNDLE
            if side == 1 and _is_tight(bundles, bundle, box):
                pixel = _middle(bundles, bundle, box)
                if pixel >= 0:
                    if len(bundled):
                        low, high = bundled[uint(bundle), 0], bundled[uint(bundle), 1]
                    else:
                        low, high = _sum_bundle(colours, first)
                    _add(sums, pixel, low, high)
                continue
            for at in range(_locate(xs, ys, first, box, spots)):
                spot, place = spots[at], uint(first + at)
                if spot < 0:
                    continue
                row = uint(rows[uint(labels[uint(groups[place])] + 2)] + codes[place])
                low, high = table[row, 0], table[row, 1]
                if side == 1:
                    _add(sums, spot >> 4, low, high)
                elif (spot >> 4) % box.width < right:
                    disc = uint(table[row, 2])
                    down, across = uint(spot >> 2 & 3), uint(spot & 3)
                    for y in range(side):
                        for x in range(side):
                            weight = sprites[disc, down, across, y, x]
                            _add(sums, (spot >> 4) + y * box.width + x, low * weight, high * weight)
    for y in range(height):  # convolve down, then across, and divide by the cover
        for at in range(len(row_sums)):
            column_sums[at] = row_sums[at] = 0
        for tap in range(len(taps)):
            source, share = halves[((y + side - 1 + tap) * box.width + side - 1) * 4 :], taps[tap]
            for at in range(4 * (columns + len(taps) - 1)):
                column_sums[at] += np.float32(source[at]) * share
        for tap in range(len(taps)):
            shifted, share = column_sums[4 * tap :], taps[tap]
            for at in range(4 * columns):
                row_sums[at] += shifted[at] * share
        for x in range(columns):
            scale = np.float32(1.001) / (row_sums[4 * x + 3] + np.float32(1e-9))
            # A float's exponent and first three bits are 8 log2 of it, near enough.
            level = min(max((row_bits[4 * x + 3] >> 20) - 127 * _OCTAVE + _SINGLE, 0), 255)
            averages[uint(y), x] = (
                np.int32(row_sums[4 * x] * scale)
                | np.int32(row_sums[4 * x + 1] * scale) << 8
                | np.int32(row_sums[4 * x + 2] * scale) << 16
                | level << 24
            )


@kernel
def _composite(pixels: Pixels, averages: Pixels, shares: Pixels) -> None:
    """Alpha-blend the mean colours over the picture, through the transfer function."""
    for at in range(len(pixels)):
        level = averages[at] >> 24
        if level:
            colour = mix(averages[at], shares[2, level], shares[1, level])
            pixels[at] = mix(pixels[at], colour, shares[0, level])


def pick(index: PointIndex, colours: PointColours, spot: View, most: int) -> tuple[Int64Array, int]:
    """The `most` points nearest the middle of the ellipse within `spot`, and how many it holds."""
    screen = screen_of(spot, (2, 2))
    found = np.zeros(most, np.int64)
    total = _nearest(index.points, index.chunks_in(screen, 0), colours, screen, found)
    return index.order[found[:total]].astype(np.int64), total


@kernel
def _nearest(
    points: SortedPoints, chunks: Int64Array, colours: PointColours, box: Screen, found: Int64Array
) -> int:
    """Count the shown points within a pixel of the box's middle; insertion-sort the nearest."""
    xs, ys, _, _ = points
    groups, labels, rows, codes, table, _ = colours
    total, distances = 0, np.full(len(found), np.inf)
    for chunk in chunks:
        for place in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, len(xs))):
            x, y = (xs[place] - box.left) * box.across - 1, (box.top - ys[place]) * box.down - 1
            distance = x * x + y * y
            row = rows[labels[groups[place]] + 2] + codes[place]
            if distance <= 1 and table[row, 1]:
                distance -= _IN_FRONT * (table[row, 2] // 2)
                total, at = total + 1, len(found) - 1
                if distance < distances[at]:
                    while at and distance < distances[at - 1]:
                        found[at], distances[at] = found[at - 1], distances[at - 1]
                        at -= 1
                    found[at], distances[at] = place, distance
    return total
