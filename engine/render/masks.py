"""Kernels that paint shapes into a mask of bytes, where the greater value wins, and print masks."""

import math

import numpy as np

from gridlens.engine.arrays import ByteArray, FloatArray, Int64Array
from gridlens.engine.compute.kernel import inline, kernel
from gridlens.engine.render.pixels import Pixels, mix
from gridlens.engine.render.sprites import PHASES
from gridlens.engine.render.view import Screen

LEFT, RIGHT, BOTTOM, TOP = 1, 2, 4, 8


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
    """Upright and level lines are crisp, and the others antialiased."""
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
def print_mask(pixels: Pixels, mask: ByteArray, inks: Pixels) -> None:
    """Mix into each of a run of pixels the ink for its value; an ink's top byte is its opacity."""
    for first in range(0, len(pixels), 64):
        values, run = mask[first : first + 64], pixels[first : first + 64]
        marked = 0
        for at in range(len(values)):
            marked |= values[at]
        for at in range(len(values) if marked else 0):
            ink = int(inks[values[at]])
            run[at] = mix(run[at], ink, (ink >> 24) + (ink >> 31))
