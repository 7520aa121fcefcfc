"""The parts of a backdrop, already on the axes that are shown, and how each becomes pixels."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from gridlens.engine.arrays import ByteArray, FloatArray
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.methods.marks import Layer
from gridlens.engine.render import raster
from gridlens.engine.render.backdrop.paths import IndexedPaths, fill_rings
from gridlens.engine.render.overlays import RAMP, Surface, draw_overlays, rgba
from gridlens.engine.render.points import DRAWING
from gridlens.engine.render.raster import Pixels, mix
from gridlens.engine.render.view import Screen, View

CROSS = 3.0  # pixels: the reach of the mark on a layer's point


@dataclass(frozen=True, eq=False)
class Shapes:
    """Areas to fill, lines to draw, or places to mark, in the layer's ink."""

    layer: Layer
    paths: IndexedPaths | FloatArray
    opacity: float
    stroke: float = 0.0  # in the window's pixels; areas have none
    scales: tuple[float, float] = (0.0, math.inf)  # the heights of a pixel at which it is drawn

    def suits(self, screen: Screen, ratio: float) -> bool:
        return self.scales[0] <= ratio / screen.down < self.scales[1]

    def paint(self, mask: ByteArray, surface: Surface) -> Pixels | None:
        screen, ratio = surface.screen, surface.ratio
        if not isinstance(self.paths, IndexedPaths):
            sprite = raster.marker("cross", CROSS * ratio, self.stroke * ratio, 0.0)
            raster.paint_markers(mask, screen, self.paths, sprite, np.zeros_like(mask))
            return rgba(surface.theme.inks[self.layer.ink], (2 * RAMP - 1).clip(0) * self.opacity)
        seen = self.paths.on(screen, ratio)
        if not len(seen.corners):
            return None
        if self.stroke:
            pixels = Screen(0.0, 0.0, 1.0, 1.0, screen.width, screen.height)
            raster.paint_lines(mask, pixels, seen.segments(), max(self.stroke * ratio, 1.0))
        else:
            fill_rings(mask, seen)
        thinness = min(self.stroke * ratio or 1, 1)  # less than a pixel is drawn as a paler one
        return rgba(surface.theme.inks[self.layer.ink], RAMP * self.opacity * thinness)


@dataclass(frozen=True, eq=False)
class Image:
    layer: Layer
    pyramid: tuple[Pixels, ...]  # each half the size of the one before, with the top row first
    box: View
    opacity: float

    def suits(self, screen: Screen, ratio: float) -> bool:
        return True

    def paint_over(self, pixels: Pixels, screen: Screen) -> None:
        width, height = self.box.spans
        fine = self.pyramid[0].shape[1] / (width * screen.across)
        source = self.pyramid[int(min(math.log2(max(fine, 1)) + 0.3, len(self.pyramid) - 1))]
        x = screen.left + (np.arange(screen.width) + 0.5) / screen.across
        y = screen.top - (np.arange(screen.height) + 0.5) / screen.down
        columns = (x - self.box.x0) / width * source.shape[1]
        rows = (self.box.y1 - y) / height * source.shape[0]
        sample = partial(_sample, pixels, source, columns, rows, round(self.opacity * 256))
        DRAWING.slices(sample, screen.height, grain=100)


Part = Shapes | Image


def draw_backdrop(pixels: Pixels, parts: tuple[Part, ...], surface: Surface) -> None:
    waiting: list[Shapes] = []  # painted side by side
    for part in parts:
        if isinstance(part, Image):
            draw_overlays(pixels, waiting, surface)
            waiting = []
            part.paint_over(pixels, surface.screen)
        elif part.suits(surface.screen, surface.ratio):
            waiting.append(part)
    draw_overlays(pixels, waiting, surface)


@kernel
def _sample(
    pixels: Pixels,
    source: Pixels,
    columns: FloatArray,
    rows: FloatArray,
    opacity: int,
    start: int,
    stop: int,
) -> None:
    """Bilinear interpolation, blended over the picture."""
    height, width = source.shape
    for row in range(start, stop):
        if not 0 <= rows[row] < height:
            continue
        y = int(max(rows[row] - 0.5, 0.0) * 256)
        upper, lower = source[y >> 8], source[min((y >> 8) + 1, height - 1)]
        nearest, line = source[int(rows[row])], pixels[row]
        for column in range(len(columns)):
            if 0 <= columns[column] < width:
                x = int(max(columns[column] - 0.5, 0.0) * 256)
                left, right = np.uint64(x >> 8), np.uint64(min((x >> 8) + 1, width - 1))
                above = mix(upper[left], upper[right], x & 255)
                colour = mix(above, mix(lower[left], lower[right], x & 255), y & 255)
                alpha = int(nearest[np.uint64(columns[column])] >> 24)
                line[column] = mix(line[column], colour, (alpha + (alpha >> 7)) * opacity >> 8)
