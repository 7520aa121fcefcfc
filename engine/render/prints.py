"""Marks made ready for any view. Each paints a mask, and says which ink each value takes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from gridlens.engine.arrays import ByteArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.methods.marks import CellMarks, Marks, PointMarks, Shape
from gridlens.engine.render.corners import cell_corners, unwrap
from gridlens.engine.render.layout import PAINTERS
from gridlens.engine.render.masks import paint_cells, paint_lines, paint_markers, print_mask
from gridlens.engine.render.memo import remembered
from gridlens.engine.render.pixels import Pixels, packed
from gridlens.engine.render.sprites import SOLID, marker, point_radius
from gridlens.engine.render.theme import Colour, Theme, blend
from gridlens.engine.render.view import Axes, Screen

FILL_OPACITY = 0.28
SHADE_OPACITY = 0.08, 0.6  # from the lowest shade to the highest
_FEW = 3  # so few marks are the subject of a step, and must be seen at any zoom
_RAMP = np.linspace(0, 1, 256)


class Press(NamedTuple):
    screen: Screen
    ratio: float  # pixels to one of the window's
    radius: float  # of the points, in the window's pixels
    theme: Theme


class Print(Protocol):
    def paint(self, mask: ByteArray, press: Press) -> Pixels: ...


def print_all(pixels: Pixels, prints: Sequence[Print], press: Press) -> None:
    def paint(first: int, _: int) -> tuple[ByteArray, Pixels]:
        mask = np.zeros(pixels.shape, np.uint8)
        return mask.reshape(-1), prints[first].paint(mask, press)

    def mix_in(start: int, stop: int) -> None:
        for mask, inks in painted:
            print_mask(pixels.reshape(-1)[start:stop], mask[start:stop], inks)

    if prints:
        painted = PAINTERS.blocks(paint, len(prints), Progress(), size=1)
        PAINTERS.slices(mix_in, pixels.size)


def _inks(colours: Colour | ByteArray, opacity: FloatArray) -> Pixels:
    return np.asarray(packed(colours) & 0xFFFFFF | np.rint(opacity * 255).astype(np.uint32) << 24)


@dataclass(frozen=True, eq=False)
class Markers:
    places: FloatArray  # (n, 2)
    shape: Shape
    colour: Colour

    def paint(self, mask: ByteArray, press: Press) -> Pixels:
        stride = len(self.places) // 2000 + 1
        visible = stride * press.screen.holds(*self.places[::stride].T)
        roomy = point_radius(visible * 8, mask.size / press.ratio**2)
        radius = max(press.radius, (press.radius + roomy) / 2) + (0.3 if roomy > 1 else 0)
        if len(self.places) <= _FEW:
            radius = 5.0
        shape, stroke = self.shape, min(max(radius / 2.5, 0.9), 2.0)
        if visible > mask.size / press.ratio**2 / 20:  # a throng, in which no shape could be told
            shape, radius = "dot", 0.75 if shape == "dot" else 0.5
        radius += {"ring": 1.5 * stroke, "cross": 0.7 * stroke}.get(shape, 0)
        halo = 1.0 if roomy >= 1.8 else 0.0
        sprite = marker(shape, *(size * press.ratio for size in (radius, stroke, halo)))
        if visible > mask.size / 4:  # they cover the picture even at a pixel each
            sprite = np.full((1, 1, 1, 1), 255 if self.shape == "dot" else 200, np.uint8)
        paint_markers(mask, press.screen, self.places, sprite, np.zeros(mask.shape, np.uint8))
        rising, none = np.linspace(0, 1, SOLID), np.zeros(SOLID)
        if not halo:
            return _inks(self.colour, np.r_[none, rising])
        colours = blend((press.theme.ground, self.colour), np.r_[none, rising])
        return _inks(colours, np.r_[0.8 * rising, 0.8 + 0.2 * rising])


@dataclass(frozen=True, eq=False)
class Lines:
    segments: FloatArray  # (n, 2, 2)
    colour: Colour
    stroke: float

    def paint(self, mask: ByteArray, press: Press) -> Pixels:
        paint_lines(mask, press.screen, self.segments, self.stroke * press.ratio)
        return _inks(self.colour, _RAMP * 0.9)


@dataclass(frozen=True, eq=False)
class Cells:
    corners: FloatArray
    rows: Int64Array
    values: ByteArray  # a shade, or the bits of the sides to draw
    shape: Shape
    colour: Colour

    def paint(self, mask: ByteArray, press: Press) -> Pixels:
        screen, corners, rows = press.screen, self.corners, self.rows
        probed = corners[rows[:: len(rows) // 32 + 1]]
        sizes = np.ptp(probed, axis=1) * (screen.across, screen.down) / press.ratio
        size = float(np.median(sizes.max(axis=1)))
        stroke, opacity = 0.0, FILL_OPACITY
        if self.shape == "outline":  # small cells fade, or their outlines would bury the points
            stroke, opacity = 1.0, float(np.interp(size, (1, 14), (0.2, 0.85)))
        elif self.shape == "sides":
            stroke, opacity = (
                2.0 if size >= 14 else 1.0,
                float(np.interp(size, (1, 4), (0.35, 0.9))),
            )
        if len(rows) <= _FEW and self.shape != "shade":
            stroke, opacity = (2.0, 1.0) if stroke else (0.0, 1.5 * FILL_OPACITY)
            middles = probed.mean(axis=1, keepdims=True)
            corners = middles + (probed - middles) * max(1.0, 9 / max(size, 1e-9))
            rows = np.arange(len(rows))
        stroke = float(stroke and max(round(stroke * press.ratio), 1))
        shrink = 0.0 if stroke or size < 9 else 1 / size  # a seam tells large cells apart
        paint_cells(mask, screen, corners, rows, self.values, stroke, shrink, np.empty((2, 4)))
        if self.shape == "shade":
            return _inks(self.colour, np.sign(_RAMP) * np.interp(_RAMP, (0, 1), SHADE_OPACITY))
        return _inks(self.colour, _RAMP * opacity)


def prepare(
    marks: Marks, points: Points, axes: Axes, theme: Theme, progress: Progress
) -> list[Print]:
    shape, colour = marks.layer.shape, theme.inks[marks.layer.ink]
    if isinstance(marks, PointMarks):
        return [Markers(places_of(points, marks.points, axes), shape, colour)]
    if not isinstance(marks, CellMarks):
        segments = np.array(marks.segments[:, :, axes], np.float64, order="C")
        if points.space.geographic and 0 in axes:
            unwrap(segments[:, :, axes.index(0)], marks.segments[:, 0, 0])
        return [Lines(segments, colour, 2.0 if len(segments) <= 300 else 1.0)]
    corners, rows = cell_corners(marks.boxes, marks.cells, axes, points.space.geographic, progress)
    values = np.full(len(rows), 255, np.uint8)
    if marks.shades is not None and shape == "shade":
        values = (np.clip(marks.shades, 0, 1) * 254 + 1).astype(np.uint8)
    if marks.sides is not None and shape == "sides":
        across, up = (marks.sides >> 2 * axis & 3 for axis in axes)
        values = (across | up << 2).astype(np.uint8)
    edged = shape == "fill" and len(rows) <= _FEW
    shapes: list[Shape] = [shape, "outline"] if edged else [shape]
    return [Cells(corners, rows, values, one, colour) for one in shapes]


@remembered(16)
def places_of(points: Points, chosen: Int32Array | Int64Array, axes: Axes) -> FloatArray:
    return np.ascontiguousarray(points.shown.take(chosen, axis=0).take(axes, axis=1))


def count_of(marks: Marks) -> int:
    if isinstance(marks, PointMarks):
        return len(marks.points)
    return len(marks.cells if isinstance(marks, CellMarks) else marks.segments)
