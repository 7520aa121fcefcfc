"""What makes a step readable close up: the grid, the numbers in its cells, tags and arrows.

Their text is digits and symbols, drawn into the pixels, so the window and figures need not know it.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Literal

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from gridlens.engine.arrays import BoolArray, ByteArray, FloatArray, Int64Array
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.methods.marks import GridMarks, Marks, Shape, TagMarks
from gridlens.engine.methods.rule import number
from gridlens.engine.render import raster
from gridlens.engine.render.overlays import (
    FILL_OPACITY,
    RAMP,
    LineOverlay,
    Overlay,
    Surface,
    all_corners,
    overlays_of,
    rgba,
    two_inks,
)
from gridlens.engine.render.raster import SOLID, Pixels
from gridlens.engine.render.theme import Colour, Theme
from gridlens.engine.render.view import Axes, Screen

LEAST_CELL = {"grid": 5, "fill": 5, "number": 17}  # pixels, for each shape to be drawn
_RUN = 256  # cells that share a bounding box; being in index order, they lie close together
_MOST_CELLS = 50_000  # in view: with more than two axes, any number can lie behind each other
_TAG_TEXT, _TAG_SHIFT = 11, 11  # pixels
_TAG_RINGS = 17, 21  # pixels from a point to its tag's middle
_EDGE = 70  # a difference between neighbouring pixels that counts in full as detail


def overlays_for(
    marks: Marks, points: Points, axes: Axes, theme: Theme, progress: Progress
) -> list[Overlay]:
    """For marks of any kind."""
    shape, colour = marks.layer.shape, theme.inks[marks.layer.ink]
    if isinstance(marks, TagMarks):
        places, towards = marks.places[:, axes], marks.towards[:, axes]
        if marks.below:
            places[:, 1] = 2 * towards[:, 1] - places[:, 1]
        return [TagOverlay(places, towards, marks.texts, colour, marks.in_cells)]
    if isinstance(marks, GridMarks):
        corners = all_corners(marks.boxes, axes, points.space.geographic, progress)
        parts = [GridOverlay(marks, corners, axes, shape, colour)]
        if shape == "grid" and marks.values is not None:
            parts.append(GridOverlay(marks, corners, axes, "number", theme.inks["strong"]))
        return [*parts]
    return [
        ArrowOverlay(one.segments, colour)
        if isinstance(one, LineOverlay) and shape == "arrow"
        else one
        for one in overlays_of(marks, points, axes, theme, progress)
    ]


@dataclass(frozen=True, eq=False)
class GridOverlay:
    """Its cost follows the cells in view, and it draws nothing while they are too small."""

    marks: GridMarks
    corners: FloatArray  # of all the cells
    axes: Axes
    shape: Shape
    colour: Colour

    def cell_size(self, screen: Screen, ratio: float = 1.0) -> float:
        """In the window's pixels, along the shorter side; 0 while too small to be drawn."""
        usual = len(self.corners) // 2 if self.marks.through is None else self.marks.through
        size = float(min(np.ptp(self.corners[usual], axis=0) * (screen.across, screen.down)))
        return size / ratio if size / ratio >= LEAST_CELL[self.shape] else 0.0

    def paint(self, mask: ByteArray, surface: Surface) -> Pixels | None:
        screen, marks = surface.screen, self.marks
        if not (size := self.cell_size(screen, surface.ratio)):
            return None
        if self.shape == "grid":
            self._paint_lines(mask, surface)
            return rgba(self.colour, RAMP * np.interp(size, (5, 30), (0.1, 0.4)))
        assert marks.values is not None
        cells = self._in_view(screen)
        if self.shape == "fill":
            cells = cells[marks.values[cells] > 0]
            self._paint_cells(mask, screen, cells, 0.0, 1 / size if size >= 9 else 0.0)
            return rgba(self.colour, RAMP * FILL_OPACITY * 0.7)
        self._paint_numbers(mask, surface, cells, size)
        return two_inks(surface.theme.background, self.colour, 0.85)

    def _in_view(self, screen: Screen) -> Int64Array:
        """With further axes, only the slice through the active cell."""
        marks, (low, high) = self.marks, _run_bounds(self.corners)
        runs = np.flatnonzero(_meet(low, high, screen))
        cells = (runs[:, None] * _RUN + np.arange(_RUN)).ravel()
        cells = cells[cells < (len(self.corners) if marks.stop is None else marks.stop)]
        for axis in set(range(marks.boxes.low.shape[1])) - set(self.axes):
            column = marks.boxes.low[:, axis]
            cells = cells[
                column[cells] == (np.nan if marks.through is None else column[marks.through])
            ]
        corners = self.corners[cells]
        return cells[_meet(corners.min(axis=1), corners.max(axis=1), screen)][:_MOST_CELLS]

    def _paint_cells(
        self, mask: ByteArray, screen: Screen, cells: Int64Array, stroke: float, shrink: float
    ) -> None:
        whole = np.full(len(cells), 255, np.uint8)
        raster.paint_cells(
            mask, screen, self.corners, cells, whole, stroke, shrink, np.empty((2, 4))
        )

    def _paint_lines(self, mask: ByteArray, surface: Surface) -> None:
        screen, stroke = surface.screen, float(max(round(surface.ratio), 1))
        if self.corners.shape[1] > 2:  # on a globe there are no straight lines to continue
            self._paint_cells(mask, screen, self._in_view(screen), stroke, 0.0)
            return
        low, high = _run_bounds(self.corners)
        start, end = self.corners[len(self.corners) // 2]
        box = np.clip([low.min(axis=0), high.max(axis=0)], *_ends(screen))
        for axis, width in enumerate(end - start):
            first, last = (box[:, axis] - start[axis]) / width
            places = start[axis] + width * np.arange(np.ceil(first - 1e-6), last + 1e-6)
            segments = np.tile(box, (len(places), 1, 1))
            segments[:, :, axis] = places[:, None]
            raster.paint_lines(mask, screen, segments, stroke)

    def _paint_numbers(
        self, mask: ByteArray, surface: Surface, cells: Int64Array, size: float
    ) -> None:
        """A count goes in the top left corner, and any other number in the bottom left.

        That is of the part of the cell in view. A number that does not fit there is left out.
        """
        marks, ratio, corners = self.marks, surface.ratio, self.corners[cells]
        assert marks.values is not None
        counts = marks.layer.shape == "grid"
        if not counts and size < 2 * LEAST_CELL["number"] - 6:  # no room for both
            return
        height = round(np.interp(size, (17, 70), (9, 15 if counts else 12)) * ratio)
        xs, ys = surface.screen.to_pixel(corners[:, :, 0], corners[:, :, 1])
        xs, ys = xs.clip(0, mask.shape[1]), ys.clip(0, mask.shape[0])
        boxes = np.column_stack([xs.min(axis=1), xs.max(axis=1), ys.min(axis=1), ys.max(axis=1)])
        inset, prefix = ratio * (1 + 2 * (size > 30)), marks.prefix * (size > 45)
        for box, value in zip(boxes.tolist(), marks.values[cells].tolist(), strict=True):
            left, right, top, bottom = box
            sprite = sprite_of(prefix + number(value), height, "halo")
            rows = len(sprite) * (1 if counts else 2)
            if sprite.shape[1] + inset <= right - left and rows + inset <= bottom - top:
                y = top + inset if counts else bottom - inset - len(sprite)
                stamp(mask, surface.mirrored(sprite), left + inset, y)


@dataclass(frozen=True, eq=False)
class TagOverlay:
    places: FloatArray  # (n, 2)
    towards: FloatArray
    texts: tuple[str, ...]
    colour: Colour
    in_cells: bool = False
    under: Pixels | None = None  # what is drawn already, of which each tag then hides least
    shape: Shape = "tag"

    def paint(self, mask: ByteArray, surface: Surface) -> Pixels:
        screen, ratio = surface.screen, surface.ratio
        for place, towards, text in zip(self.places, self.towards, self.texts, strict=True):
            spot = np.array(screen.to_pixel(*place))
            if np.abs(spot).max() < 1e6:
                sprite = sprite_of(text, round(_TAG_TEXT * ratio), "badge")
                size, way = np.array(sprite.shape[::-1]), screen.to_pixel(*towards) - spot
                starts = np.rint(spot + self._offsets(way, size, ratio) - size / 2).astype(int)
                starts = starts[((starts >= 0) & (starts + size <= mask.shape[::-1])).all(axis=1)]
                if len(starts):
                    stamp(mask, surface.mirrored(sprite), *self._clearest(starts, size, mask))
        return two_inks(self.colour, surface.theme.background, 1.0)

    def _offsets(self, way: FloatArray, size: Int64Array, ratio: float) -> FloatArray:
        """Where a tag's middle may lie, from its place. The best liked comes first."""
        if not self.in_cells:
            turns = np.angle(complex(*way)) + np.pi / 8 * np.array(sorted(range(-7, 9), key=abs))
            spots = np.outer(np.exp(1j * turns), _TAG_RINGS).ravel() * ratio
            return np.column_stack([spots.real, spots.imag])
        spare = np.abs(way) - size / 2 - 2 * ratio
        if spare.min() < 0:  # it would cover a small cell, so it goes outside
            return np.asarray(-np.sign(way)[None] * _TAG_SHIFT * ratio)
        shares = np.array(sorted(np.ndindex(13, 13), key=lambda one: math.hypot(*one))) / 6 - 1
        return np.asarray(way + np.sign(way) * spare * shares)

    def _clearest(self, starts: Int64Array, size: Int64Array, mask: ByteArray) -> list[int]:
        """The top left corner under which the picture has the least detail."""
        if self.under is None:
            return list(starts[0])
        (x0, y0), (x1, y1) = starts.min(axis=0), starts.max(axis=0) + size
        part = raster.as_bytes(self.under)[y0:y1, x0:x1].astype(np.int16)
        detail = mask[y0:y1, x0:x1].astype(np.int64)
        for axis in 0, 1:
            steps = np.diff(part, axis=axis, append=part.take([-1], axis))
            detail += np.abs(steps).max(axis=2).clip(0, _EDGE)
        hidden = np.linspace(0, 3 * _EDGE, len(starts))  # a speck is not worth moving far for
        hidden += [detail[y : y + size[1], x : x + size[0]].sum() for x, y in starts - (x0, y0)]
        return list(starts[hidden.argmin()])


@dataclass(frozen=True, eq=False)
class ArrowOverlay:
    segments: FloatArray  # (n, 2, 2)
    colour: Colour
    shape: Shape = "arrow"

    def paint(self, mask: ByteArray, surface: Surface) -> Pixels:
        screen, ratio = surface.screen, surface.ratio
        x, y = screen.to_pixel(self.segments[:, :, 0], self.segments[:, :, 1])
        tails, tips = (x - 1j * y).T  # complex pixels, y up
        lengths = np.maximum(np.abs(tips - tails), 1e-9)
        barbs = (tails - tips) / lengths * np.minimum(9 * ratio, 0.45 * lengths)
        ends = np.concatenate([tails, tips + barbs * np.exp(0.5j), tips + barbs * np.exp(-0.5j)])
        strokes = np.column_stack([np.tile(tips, 3), ends]).view(np.float64).reshape(-1, 2, 2)
        pixels = Screen(0.0, 0.0, 1.0, 1.0, screen.width, screen.height)
        raster.paint_lines(
            mask, pixels, strokes, (2.5 if lengths.max() > 16 * ratio else 1.5) * ratio
        )
        return rgba(self.colour, RAMP)


@memoised(4)
def _run_bounds(corners: FloatArray) -> tuple[FloatArray, FloatArray]:
    places = corners.reshape(-1, 2)
    starts = np.arange(0, len(places), _RUN * corners.shape[1])
    return np.minimum.reduceat(places, starts), np.maximum.reduceat(places, starts)


def _ends(screen: Screen) -> tuple[tuple[float, float], tuple[float, float]]:
    """The low and the high corner of what is in view."""
    bottom, right = (
        screen.top - screen.height / screen.down,
        screen.left + screen.width / screen.across,
    )
    return (screen.left, bottom), (right, screen.top)


def _meet(low: FloatArray, high: FloatArray, screen: Screen) -> BoolArray:
    start, end = _ends(screen)
    return np.asarray(((high >= start) & (low <= end)).all(axis=1))


@lru_cache(16)
def _font(size: int) -> ImageFont.FreeTypeFont:
    import matplotlib  # slow, and only its font is needed

    return ImageFont.truetype(
        Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSans-Bold.ttf"), size
    )


@lru_cache(4096)
def sprite_of(text: str, size: int, ground: Literal["halo", "badge"]) -> ByteArray:
    """As for a marker, values below SOLID are the ground and those from there up the letters."""
    font, rim = _font(max(size, 1)), max(round(size / 9), 1)
    width, height = round(font.getlength(text)) + 2 * rim, round(0.8 * size) + 2 * rim
    if ground == "badge":
        height = round(1.45 * size)
        width = max(width + 4 * rim, height)
    back, letters = Image.new("L", (width, height)), Image.new("L", (width, height))
    base = width / 2, round(height / 2 + (0.28 if text.islower() else 0.37) * size)
    ImageDraw.Draw(letters).text(base, text, 255, font, "ms")
    if ground == "badge":
        large = Image.new("L", (4 * width, 4 * height))  # for smooth corners
        ImageDraw.Draw(large).rounded_rectangle((0, 0, *large.size), 1.3 * height, 255)
        back = large.reduce(4)
    else:
        ImageDraw.Draw(back).text(base, text, 255, font, "ms", stroke_width=rim)
    ink = np.asarray(letters) // 2
    return np.asarray(np.where(ink > 0, SOLID + ink, np.asarray(back) // 2), np.uint8)


def stamp(mask: ByteArray, sprite: ByteArray, x: float, y: float) -> None:
    left, top = round(x), round(y)
    rows, columns = sprite.shape
    target = mask[max(top, 0) : max(top + rows, 0), max(left, 0) : max(left + columns, 0)]
    part = sprite[max(-top, 0) :, max(-left, 0) :][: target.shape[0], : target.shape[1]]
    np.maximum(target, part, out=target)
