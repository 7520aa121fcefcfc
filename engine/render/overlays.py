"""What is drawn with the points: a method's marks, outlines and labels.

An overlay is ready for any view. It paints a mask of bytes, and returns the RGBA of each value.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import ByteArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.data.sphere import wrapped
from gridlens.engine.methods.marks import (
    Boxes,
    CellMarks,
    GridMarks,
    LineMarks,
    Marks,
    PointMarks,
    Shape,
    TagMarks,
)
from gridlens.engine.render import raster
from gridlens.engine.render.points import DRAWING
from gridlens.engine.render.raster import Pixels
from gridlens.engine.render.theme import Colour, Theme, blend
from gridlens.engine.render.view import Axes, Screen

FILL_OPACITY = 0.28
SHADE_OPACITY = 0.08, 0.6  # from the lowest shade to the highest
FEW = 3  # so few marks are the subject of a step, and must be seen at any zoom
_PLAIN = 20  # pixels: cells this large need no help to be seen
RAMP = np.linspace(0, 1, 256)
_BLOCK = 1 << 16  # cells converted at a time
_CONVERTED_ON_DEMAND = 4000  # cells; for more, all are converted and kept
_UPRIGHT = ((False, False), (True, True))  # whether a corner is at the high end of each axis
_SLANTED = ((False, False), (True, False), (True, True), (False, True))


class Surface(NamedTuple):
    """What overlays are painted for."""

    screen: Screen
    ratio: float  # pixels to one of the window's
    radius: float  # of the points, in the window's pixels
    theme: Theme
    reversed: tuple[bool, bool] = (False, False)  # the finished picture is mirrored on these axes

    def mirrored(self, pixels: NDArray[Any]) -> NDArray[Any]:
        """Letters are mirrored as they are painted, so that they come out right."""
        across, up = (-1 if one else 1 for one in self.reversed)
        return pixels[::up, ::across]


class Painter(Protocol):
    def paint(self, mask: ByteArray, surface: Surface) -> Pixels | None:
        """None if there is nothing to see in this view."""


class Overlay(Painter, Protocol):
    @property
    def shape(self) -> Shape: ...


def draw_overlays(pixels: Pixels, overlays: Sequence[Painter], surface: Surface) -> None:
    def paint(first: int, _: int) -> tuple[ByteArray, Pixels | None]:
        mask = np.zeros(pixels.shape, np.uint8)
        return mask.reshape(-1), overlays[first].paint(mask, surface)

    def mix_in(start: int, stop: int) -> None:
        for mask, inks in painted:
            if inks is not None:
                raster.blend_mask(pixels.reshape(-1)[start:stop], mask[start:stop], inks)

    if overlays:
        painted = DRAWING.blocks(paint, len(overlays), Progress(), size=1)
        DRAWING.slices(mix_in, pixels.size)


def rgba(colours: Colour | ByteArray, opacity: FloatArray) -> Pixels:
    return np.asarray(
        raster.packed(colours) & 0xFFFFFF | np.rint(opacity * 255).astype(np.uint32) << 24
    )


def two_inks(ground: Colour, ink: Colour, opacity: float) -> Pixels:
    """For a mask whose values below SOLID are a ground of that opacity, under the ink."""
    rising, none = np.linspace(0, 1, raster.SOLID), np.zeros(raster.SOLID)
    colours = blend((ground, ink), np.r_[none, rising])
    return rgba(colours, np.r_[opacity * rising, opacity + (1 - opacity) * rising])


@dataclass(frozen=True, eq=False)
class MarkerOverlay:
    places: FloatArray  # (n, 2)
    shape: Shape
    colour: Colour

    def _visible(self, screen: Screen) -> int:
        stride = len(self.places) // 2000 + 1
        return stride * screen.holds(*self.places[::stride].T)

    def style(self, surface: Surface) -> tuple[Shape, float, float, float]:
        """The shape, and its radius, stroke and halo in the window's pixels."""
        screen = surface.screen
        visible, area = self._visible(screen), screen.width * screen.height / surface.ratio**2
        spaced = raster.point_radius(visible * 8, area)
        radius = max(surface.radius, (surface.radius + spaced) / 2) + (0.3 if spaced > 1 else 0)
        if len(self.places) <= FEW:
            radius = 5.0
        shape, stroke = self.shape, min(max(radius / 2.5, 0.9), 2.0)
        if visible > area / 20:  # too dense to tell shapes apart
            shape, radius = "dot", 0.75 if shape == "dot" else 0.5
        radius += {"ring": 1.5 * stroke, "cross": 0.7 * stroke}.get(shape, 0)
        halo = 1.0 if spaced >= 1.8 else 0.0
        return shape, radius, stroke, halo

    def paint(self, mask: ByteArray, surface: Surface) -> Pixels:
        shape, radius, stroke, halo = self.style(surface)
        sprite = raster.marker(shape, *(size * surface.ratio for size in (radius, stroke, halo)))
        if (
            self._visible(surface.screen) > mask.size / 4
        ):  # they cover the picture even at a pixel each
            sprite = np.full((1, 1, 1, 1), 255 if self.shape == "dot" else 200, np.uint8)
        raster.paint_markers(
            mask, surface.screen, self.places, sprite, np.zeros(mask.shape, np.uint8)
        )
        return two_inks(surface.theme.background if halo else self.colour, self.colour, 0.8 * halo)


@dataclass(frozen=True, eq=False)
class LineOverlay:
    segments: FloatArray  # (n, 2, 2)
    colour: Colour
    stroke: float
    shape: Shape = "line"

    def paint(self, mask: ByteArray, surface: Surface) -> Pixels:
        raster.paint_lines(mask, surface.screen, self.segments, self.stroke * surface.ratio)
        return rgba(self.colour, RAMP * 0.9)


@dataclass(frozen=True, eq=False)
class CellOverlay:
    corners: FloatArray
    rows: Int64Array
    values: ByteArray  # a shade, or the bits of the sides to draw
    shape: Shape
    colour: Colour
    largest: float = np.inf  # size of a cell at which it is drawn

    def paint(self, mask: ByteArray, surface: Surface) -> Pixels | None:
        screen, corners, rows = surface.screen, self.corners, self.rows
        probed = corners[rows[:: len(rows) // 32 + 1]]
        sizes = np.ptp(probed, axis=1) * (screen.across, screen.down) / surface.ratio
        size = float(np.median(sizes.max(axis=1)))
        if size > self.largest:
            return None
        stroke, opacity = 0.0, FILL_OPACITY * (0.7 if size > _PLAIN else 1)
        if self.shape == "outline":  # small cells fade, or their outlines would bury the points
            stroke, opacity = (
                1.0 + (size > 2 * _PLAIN),
                float(np.interp(size, (1, 14), (0.2, 0.85))),
            )
        elif self.shape == "sides":
            stroke = 1.0 + (size >= 14) + (size > 2 * _PLAIN)
            opacity = float(np.interp(size, (1, 4), (0.35, 0.9)))
        if (
            len(rows) <= FEW
            and self.shape != "shade"
            and (size < _PLAIN or self.shape == "outline")
        ):
            stroke, opacity = (2.0, 1.0) if stroke else (0.0, 1.5 * FILL_OPACITY)
            middles = probed.mean(axis=1, keepdims=True)
            corners = middles + (probed - middles) * max(1.0, 9 / max(size, 1e-9))
            rows = np.arange(len(rows))
        stroke = float(stroke and max(round(stroke * surface.ratio), 1))
        shrink = 0.0 if stroke or size < 9 else 1 / size  # a seam tells large cells apart
        raster.paint_cells(
            mask, screen, corners, rows, self.values, stroke, shrink, np.empty((2, 4))
        )
        if self.shape == "shade":
            return rgba(self.colour, np.sign(RAMP) * np.interp(RAMP, (0, 1), SHADE_OPACITY))
        return rgba(self.colour, RAMP * opacity)


def overlays_of(
    marks: CellMarks | PointMarks | LineMarks,
    points: Points,
    axes: Axes,
    theme: Theme,
    progress: Progress,
) -> list[Overlay]:
    shape, colour = marks.layer.shape, theme.inks[marks.layer.ink]
    if isinstance(marks, PointMarks):
        return [MarkerOverlay(positions_of(points, marks.points, axes), shape, colour)]
    if not isinstance(marks, CellMarks):
        segments = np.array(marks.segments[:, :, axes], np.float64, order="C")
        if points.space.geographic and 0 in axes:
            longitudes = segments[:, :, axes.index(0)]
            longitudes[:] = wrapped(longitudes, marks.segments[:, :1, 0])
        return [LineOverlay(segments, colour, 2.0 if len(segments) <= 300 else 1.0)]
    corners, rows = cell_corners(marks.boxes, marks.cells, axes, points.space.geographic, progress)
    values = np.full(len(rows), 255, np.uint8)
    if marks.shades is not None and shape == "shade":
        values = (np.clip(marks.shades, 0, 1) * 254 + 1).astype(np.uint8)
    if marks.sides is not None and shape in ("sides", "outline"):
        across, up = (marks.sides >> 2 * axis & 3 for axis in axes)
        values = (across | up << 2).astype(np.uint8)
    own = CellOverlay(corners, rows, values, shape, colour)
    if shape == "fill" and (len(rows) <= FEW or not marks.layer.title):
        return [own, replace(own, shape="outline", largest=_PLAIN if marks.layer.title else np.inf)]
    return [own]


@memoised(16)
def positions_of(points: Points, chosen: Int32Array | Int64Array, axes: Axes) -> FloatArray:
    return np.ascontiguousarray(points.shown.take(chosen, axis=0).take(axes, axis=1))


def count_of(marks: Marks) -> int:
    if isinstance(marks, PointMarks):
        return len(marks.points)
    if isinstance(marks, GridMarks):
        return len(marks.boxes.low) if marks.stop is None else marks.stop
    if isinstance(marks, TagMarks):
        return len(marks.texts)
    return len(marks.cells if isinstance(marks, CellMarks) else marks.segments)


def cell_corners(
    boxes: Boxes, cells: Int32Array | Int64Array, axes: Axes, geographic: bool, progress: Progress
) -> tuple[FloatArray, Int64Array]:
    """Return corners as `paint_cells` takes them, and the row of each of `cells` among them."""
    if len(cells) <= _CONVERTED_ON_DEMAND:
        return _corners(boxes, cells, axes, geographic), np.arange(len(cells))
    return all_corners(boxes, axes, geographic, progress), np.require(cells, np.int64, ["C", "W"])


@memoised(4)
def all_corners(boxes: Boxes, axes: Axes, geographic: bool, progress: Progress) -> FloatArray:
    corners = np.empty((len(boxes.low), 4 if geographic else 2, 2))
    for block in progress.blocks(len(corners), size=_BLOCK):
        corners[block] = _corners(boxes, block, axes, geographic)
    return corners


def _corners(
    boxes: Boxes, cells: slice | Int32Array | Int64Array, axes: Axes, geographic: bool
) -> FloatArray:
    low, high = boxes.low[cells], boxes.high[cells]
    ends = _SLANTED if geographic else _UPRIGHT
    corners = np.empty((len(low), len(ends), 2))
    for corner, at_high in enumerate(ends):
        spot = low / 2 + high / 2
        for axis, up in zip(axes, at_high, strict=True):
            spot[:, axis] = (high if up else low)[:, axis]
        corners[:, corner] = boxes.to_shown(spot)[:, axes]
    if geographic and 0 in axes:  # a cell across the antimeridian would span the world
        longitudes = corners[:, :, axes.index(0)]
        longitudes[:] = wrapped(longitudes, boxes.to_shown(low / 2 + high / 2)[:, :1])
    return corners
