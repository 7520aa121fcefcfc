"""Rasterise markers, lines and cells, and blend them into a picture.

A picture is one word for each pixel, whose bytes are red, green, blue and alpha. Shapes are first
painted into a mask of bytes, where the greater value wins.
"""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import ByteArray, FloatArray, Int64Array
from gridlens.engine.compute.kernel import inline, kernel
from gridlens.engine.methods.marks import Shape
from gridlens.engine.render.theme import Colour
from gridlens.engine.render.view import Screen

Pixels = NDArray[np.uint32]
PHASES = 4  # along each axis of a pixel
SOLID = 128  # in a marker, values below this are its halo and those from here up its ink
LEFT, RIGHT, BOTTOM, TOP = 1, 2, 4, 8


def packed(colours: Colour | ByteArray) -> Pixels:
    red, green, blue = np.asarray(colours, np.uint32).T
    return np.asarray(red | green << 8 | blue << 16 | 0xFF000000, np.uint32)


def as_bytes(pixels: Pixels) -> ByteArray:
    """The same memory as (height, width, 4)."""
    return pixels.view(np.uint8).reshape(*pixels.shape, 4)


@inline
def mix(under: int, over: int, share: int) -> int:
    """An opaque colour that is `share` / 256 of `over`. Red and blue go in one multiplication."""
    ends = ((under & 0xFF00FF) * (256 - share) + (over & 0xFF00FF) * share) >> 8
    middle = ((under & 0xFF00) * (256 - share) + (over & 0xFF00) * share) >> 8
    return ends & 0xFF00FF | middle & 0xFF00 | 0xFF000000


def point_radius(visible: float, area: float) -> float:
    """Points grow as they get fewer. Both are in the window's pixels, to a tenth of one."""
    crowding = max(visible, 1) / area * 4000
    return round(min(max(4.0 * float(crowding**-0.2), 0.8), 4.0), 1)


def _signed_distance(shape: Shape, radius: float, stroke: float, reach: int) -> FloatArray:
    """Each pixel's signed distance into the shape: (phase down, phase across, row, column)."""
    offsets = np.arange(-reach, reach + 1) + 0.5 - (np.arange(PHASES)[:, None] + 0.5) / PHASES
    y, x = offsets[:, None, :, None], offsets[None, :, None, :]
    depth: FloatArray = radius - np.hypot(x, y)
    if shape == "ring":
        return stroke / 2 - np.abs(depth)
    if shape == "cross":
        depth = np.minimum(depth, stroke / 2 - np.abs(np.abs(x) - np.abs(y)) / math.sqrt(2))
    return depth


@lru_cache(64)
def discs(radii: tuple[float, ...], full: int) -> ByteArray:
    """One disc for each radius, with `full` where a pixel is wholly covered."""
    reach = math.ceil(max(radii) - 0.13)
    cover = [np.clip(_signed_distance("dot", radius, 0, reach) + 0.5, 0, 1) for radius in radii]
    return np.asarray(np.rint(np.stack(cover) * full), np.uint8)


@lru_cache(64)
def marker(shape: Shape, radius: float, stroke: float, halo: float) -> ByteArray:
    """A shape within a halo. Where two overlap, the greater value is the right one."""
    reach = math.ceil(radius + halo + (stroke / 2 if shape == "ring" else 0))
    depth = _signed_distance(shape, radius, stroke, reach)
    ink, rim = (np.clip(depth + extra + 0.5, 0, 1) * (SOLID - 1) for extra in (0, halo))
    return np.asarray(np.rint(np.where(ink > 0, SOLID + ink, rim)), np.uint8)


@inline
def _pixel(place: float, count: int) -> int:
    """The nearest boundary between pixels, from 0 to `count`."""
    return int(min(max(place + 0.5, 0.0), count))


@inline
def _block(mask: ByteArray, x0: float, x1: float, y0: float, y1: float, value: int) -> None:
    """An upright rectangle of whole pixels, at least one each way."""
    height, width = mask.shape
    start, stop = _pixel(min(x0, x1 - 0.5), width), _pixel(max(x1, x0 + 0.5), width)
    for row in range(_pixel(min(y0, y1 - 0.5), height), _pixel(max(y1, y0 + 0.5), height)):
        line = mask[row, start:stop]
        for at in range(len(line)):
            line[at] = max(line[at], value)


@kernel
def _line(mask: ByteArray, x0: float, y0: float, x1: float, y1: float, stroke: float) -> None:
    """Vertical and horizontal lines are crisp, and the others antialiased."""
    half = stroke / 2
    if x0 == x1 or y0 == y1:
        left, right, top, bottom = min(x0, x1), max(x0, x1), min(y0, y1), max(y0, y1)
        _block(mask, left - half, right + half, top - half, bottom + half, 255)
        return
    length, breadth = mask.shape
    steep = abs(y1 - y0) > abs(x1 - x0)
    if steep:
        x0, y0, x1, y1 = y0, x0, y1, x1
    else:
        length, breadth = breadth, length
    slope = (y1 - y0) / (x1 - x0)
    slant = math.sqrt(1 + slope * slope)
    reach, low, high = (half + 0.5) * slant, min(x0, x1), max(x0, x1)
    for x in range(_pixel(low - half - 0.5, length), _pixel(high + half + 0.5, length)):
        middle = y0 + (x + 0.5 - x0) * slope
        for y in range(_pixel(middle - reach, breadth), _pixel(middle + reach, breadth)):
            aside = (y + 0.5 - middle) / slant
            foot = x + 0.5 + aside * slope / slant
            beyond = max(low - foot, foot - high, 0.0) * slant  # the ends are round
            row, column = (x, y) if steep else (y, x)
            cover = int(255 * min(half + 0.5 - math.sqrt(aside * aside + beyond * beyond), 1.0))
            mask[row, column] = max(mask[row, column], cover)


@kernel
def paint_lines(mask: ByteArray, screen: Screen, segments: FloatArray, stroke: float) -> None:
    """Paint (lines, 2, 2) segments."""
    for at in range(len(segments)):
        x0 = (segments[at, 0, 0] - screen.left) * screen.across
        x1 = (segments[at, 1, 0] - screen.left) * screen.across
        y0 = (screen.top - segments[at, 0, 1]) * screen.down
        y1 = (screen.top - segments[at, 1, 1]) * screen.down
        _line(mask, x0, y0, x1, y1, stroke)


@inline
def _fill(
    mask: ByteArray, xs: FloatArray, ys: FloatArray, y0: float, y1: float, value: int
) -> None:
    """A convex shape with four corners, row by row."""
    for row in range(_pixel(y0, len(mask)), _pixel(y1, len(mask))):
        left, right = np.inf, -np.inf
        for one in range(4):
            other = (one + 1) & 3
            if (ys[one] <= row + 0.5) != (ys[other] <= row + 0.5):
                x = xs[one] + (row + 0.5 - ys[one]) / (ys[other] - ys[one]) * (xs[other] - xs[one])
                left, right = min(left, x), max(right, x)
        if left <= right:
            _block(mask, left, right, row + 0.25, row + 0.75, value)


@kernel
def paint_cells(
    mask: ByteArray,
    screen: Screen,
    corners: FloatArray,
    cells: Int64Array,
    values: ByteArray,
    stroke: float,
    shrink: float,
    scratch: FloatArray,
) -> None:
    """Fill cells with their values or, given a stroke, draw the sides whose bits they set.

    A cell has two corners if it is upright, or else four, anticlockwise from the lowest.
    """
    xs, ys = scratch[0], scratch[1]
    count = corners.shape[1]
    for at in range(len(cells)):
        cell, value = np.uint64(cells[at]), int(values[at])
        x0 = y0 = np.inf
        x1 = y1 = -np.inf
        for corner in range(count):
            xs[corner] = x = (corners[cell, corner, 0] - screen.left) * screen.across
            ys[corner] = y = (screen.top - corners[cell, corner, 1]) * screen.down
            x0, x1, y0, y1 = min(x0, x), max(x1, x), min(y0, y), max(y1, y)
        if not value or x1 < 0 or y1 < 0 or x0 >= screen.width or y0 >= screen.height:
            continue
        if x1 - x0 <= 1 and y1 - y0 <= 1:
            spot = np.uint64(max(y0, 0.0)), np.uint64(max(x0, 0.0))
            mask[spot] = max(mask[spot], 255 if stroke else value)
            continue
        if shrink:
            x, y = (x0 + x1) / 2, (y0 + y1) / 2
            for corner in range(count):
                xs[corner] += (x - xs[corner]) * shrink
                ys[corner] += (y - ys[corner]) * shrink
            x0, x1 = x0 + (x - x0) * shrink, x1 + (x - x1) * shrink
            y0, y1 = y0 + (y - y0) * shrink, y1 + (y - y1) * shrink
        if (x1 - x0 < 2 and y1 - y0 < 2) or (count == 2 and not stroke):
            _block(mask, x0, x1, y0, y1, 255 if stroke else value)
        elif not stroke:
            _fill(mask, xs, ys, y0, y1, value)
        else:
            if count == 2:
                xs[2], ys[2], xs[3], ys[3], ys[1] = xs[1], ys[1], xs[0], ys[1], ys[0]
            for one in range(4):
                if value & (BOTTOM, RIGHT, TOP, LEFT)[one]:
                    other = (one + 1) & 3
                    _line(mask, xs[one], ys[one], xs[other], ys[other], stroke)


@kernel
def paint_markers(
    mask: ByteArray, screen: Screen, places: FloatArray, sprite: ByteArray, taken: ByteArray
) -> None:
    """Stamp `sprite` on (n, 2) places, once for each pixel, so that crowds cost no more."""
    side = sprite.shape[-1]
    for at in range(len(places)):
        x = (places[at, 0] - screen.left) * screen.across
        y = (screen.top - places[at, 1]) * screen.down
        if not (0 <= x < screen.width and 0 <= y < screen.height):
            continue
        if side == 1:  # quicker to do again than to ask
            mask[np.uint64(y), np.uint64(x)] = sprite[0, 0, 0, 0]
            continue
        if taken[int(y), int(x)]:
            continue
        taken[int(y), int(x)] = 1
        across, down = np.uint64(int(x * PHASES) % PHASES), np.uint64(int(y * PHASES) % PHASES)
        left, top = int(x) - side // 2, int(y) - side // 2
        for row in range(side):
            for column in range(side):
                spot = np.uint64(top + row), np.uint64(left + column)
                if spot[0] < np.uint64(screen.height) and spot[1] < np.uint64(screen.width):
                    mask[spot] = max(mask[spot], sprite[down, across, row, column])


@kernel
def blend_mask(pixels: Pixels, mask: ByteArray, inks: Pixels) -> None:
    """Mix into each of a run of pixels the ink for its value; an ink's top byte is its opacity."""
    for first in range(0, len(pixels), 64):
        values, run = mask[first : first + 64], pixels[first : first + 64]
        marked = 0
        for at in range(len(values)):
            marked |= values[at]
        for at in range(len(values) if marked else 0):
            ink = int(inks[values[at]])
            run[at] = mix(run[at], ink, (ink >> 24) + (ink >> 31))
