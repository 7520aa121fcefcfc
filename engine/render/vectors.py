"""A composition as matplotlib's paths and markers, for SVG and PDF.

What has too many parts to be opened comfortably in an editor becomes an image in its place.
"""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Affine2D

from gridlens.engine.arrays import FloatArray
from gridlens.engine.render.backdrop.drawing import CROSS, Image, Shapes
from gridlens.engine.render.backdrop.paths import IndexedPaths
from gridlens.engine.render.colours import CODES, TABLE_ROWS
from gridlens.engine.render.composition import OUTLINE_STROKE, Composition, Framing, paint_points
from gridlens.engine.render.figure_options import MOST_VECTOR_POINTS
from gridlens.engine.render.overlays import LineOverlay, MarkerOverlay, Overlay, draw_overlays
from gridlens.engine.render.points import CHUNK, disc_radii, inks_of
from gridlens.engine.render.raster import Pixels, as_bytes, packed
from gridlens.engine.render.small_clusters import ring_stroke
from gridlens.engine.render.typography import POINT, hex_of
from gridlens.engine.render.view import View

OPACITY = 0.9, 0.7  # of a dot, and of one of noise


class Vectors:
    """Adds one thing over another. The plot's limits must be set already."""

    def __init__(
        self, plot: Axes, composition: Composition, view: View, framing: Framing, scale: float
    ) -> None:
        self._plot, self._composition, self._view, self._framing = plot, composition, view, framing
        self._point, self._depth = POINT * scale, 0.0

    def add_all(self) -> None:
        composition, framing = self._composition, self._framing
        surface = framing.surface
        for part in composition.backdrop:
            if isinstance(part, Image):
                self._add_pixels(partial(part.paint_over, screen=surface.screen))
            elif part.suits(surface.screen, surface.ratio):
                self._add_shapes(part)
        self._add_overlays(framing.under)
        if framing.visible <= MOST_VECTOR_POINTS:
            self._add_points()
        else:
            self._add_pixels(lambda pixels: paint_points(pixels, composition, framing))
        if composition.small:
            middles, inks, radius = composition.small.specks(surface)
            halo = hex_of(composition.theme.background, 0.5)
            self._mark(middles, "ring", halo, radius, ring_stroke(radius) + 1.4, "halos")
            for ink in np.unique(inks, axis=0):
                own = middles[(inks == ink).all(axis=1)]
                self._mark(own, "ring", hex_of(ink), radius, ring_stroke(radius), "small")
        self._add_outlines()
        self._add_overlays(framing.over)

    def _next(self, name: str) -> dict[str, Any]:
        """Under the frame and the labels, which matplotlib puts at 2.5 and 3."""
        self._depth += 1e-4
        return {"zorder": self._depth, "gid": f"{name}-{round(self._depth * 1e4)}"}

    def _add_pixels(self, paint: Any) -> None:
        """Painted over black and over white, whose difference is what shows through."""
        screen = self._framing.surface.screen
        grounds: list[Pixels] = [
            np.full((screen.height, screen.width), packed((grey,) * 3)) for grey in (0, 255)
        ]
        for ground in grounds:
            paint(ground)
        image, on_white = map(as_bytes, grounds)
        image[:, :, 3] = alpha = 255 - (on_white[:, :, 1] - image[:, :, 1])
        if alpha.any():
            for channel in range(3):
                plain = image[:, :, channel] * np.uint16(255) // alpha.clip(min=1)
                image[:, :, channel] = plain.clip(max=255)
            style = {"interpolation": "none", "aspect": "auto", **self._next("image")}
            self._plot.imshow(image, extent=self._view, **style)

    def _add_shapes(self, part: Shapes) -> None:
        screen, ratio, _, theme, _ = self._framing.surface
        ink = hex_of(theme.inks[part.layer.ink], part.opacity)
        name = part.layer.key.split()[0]  # without a file's name
        if not isinstance(part.paths, IndexedPaths):
            self._mark(part.paths, "cross", ink, CROSS, part.stroke, name)
            return
        corners, starts = part.paths.on(screen, min(ratio, max(ratio / 2, 1)))
        if len(corners):
            codes = np.full(len(corners), Path.LINETO)
            codes[starts[:-1]] = Path.MOVETO
            shown = Affine2D().scale(1 / screen.across, 1 / screen.down)
            path = Path(shown.translate(screen.left, screen.top).transform(corners), codes)
            style: dict[str, Any] = {"fill": not part.stroke, "joinstyle": "round", "snap": False}
            style |= {"lw": part.stroke * self._point, **self._next(name)}
            self._plot.add_artist(PathPatch(path, color=ink, **style))

    def _add_overlays(self, overlays: Sequence[Overlay]) -> None:
        surface, waiting = self._framing.surface, list[Overlay]()
        for one in (*overlays, None):
            few = (
                isinstance(one, MarkerOverlay) and len(self._seen(one.places)) <= MOST_VECTOR_POINTS
            )
            ruled = isinstance(one, LineOverlay) and len(one.segments) <= MOST_VECTOR_POINTS
            if waiting and (few or ruled or one is None):
                self._add_pixels(partial(draw_overlays, overlays=waiting, surface=surface))
                waiting = []
            if few and isinstance(one, MarkerOverlay):
                shape, radius, stroke, _ = one.style(surface)
                self._mark(one.places, shape, hex_of(one.colour), radius, stroke, "marks")
            elif ruled and isinstance(one, LineOverlay):
                style = {"lw": one.stroke * self._point, **self._next("lines")}
                lines = LineCollection(list(self._touching(one.segments)), **style)
                lines.set_color(hex_of(one.colour))
                self._plot.add_collection(lines, autolim=False)
            elif one:
                waiting.append(one)

    def _add_points(self) -> None:
        """A group for each colour: from the back, noise lowest, and the rarest on top."""
        index, surface = self._composition.index, self._framing.surface
        groups, labels, rows, codes, table, _ = self._composition.colours
        chosen = (self._framing.chunks[:, None] * CHUNK + np.arange(CHUNK)).ravel()
        chosen = chosen[chosen < len(groups)]
        own = rows[labels[groups[chosen]] + 2] + codes[chosen]
        places = np.column_stack([index.points.x[chosen], index.points.y[chosen]])
        used, counts = np.unique(own, return_counts=True)
        (inks, shown), discs = inks_of(table[used]), table[used, 2]
        radii = disc_radii(surface.radius, index.cues)
        faded = used % TABLE_ROWS >= CODES
        for at in np.lexsort((-counts, 1 - discs % 2, ~faded, discs // 2)):
            if shown[at]:
                ink, radius = hex_of(inks[at], OPACITY[discs[at] % 2]), radii[discs[at]]
                self._mark(places[own == used[at]], "dot", ink, radius, 0, "points")

    def _add_outlines(self) -> None:
        segments = self._touching(self._composition.outlines)
        if len(segments):
            breaks = np.flatnonzero((segments[1:, 0] != segments[:-1, 1]).any(axis=1)) + 1
            runs = [np.vstack([run[:1, 0], run[:, 1]]) for run in np.split(segments, breaks)]
            ink = hex_of(self._composition.theme.inks["strong"])
            style: Any = self._next("") | {"gid": "outlines", "lw": OUTLINE_STROKE * self._point}
            self._plot.add_collection(LineCollection(runs, colors=ink, **style), autolim=False)

    def _touching(self, segments: FloatArray) -> FloatArray:
        x0, x1, y0, y1 = self._view
        near = (segments.max(1) >= (x0, y0)) & (segments.min(1) <= (x1, y1))
        return np.asarray(segments[near.all(axis=1)])

    def _seen(self, places: FloatArray) -> FloatArray:
        """A file must not hold points that the picture does not show."""
        x0, x1, y0, y1 = self._view
        return places[((places >= (x0, y0)) & (places <= (x1, y1))).all(axis=1)]

    def _mark(
        self, places: FloatArray, shape: str, ink: str, radius: float, stroke: float, name: str
    ) -> None:
        if len(places := self._seen(places)):
            size = 2 * radius * self._point / (2**0.5 if shape == "cross" else 1)
            style = {"marker": "x" if shape == "cross" else "o", "ms": size, "snap": False}
            style |= {"mfc": ink if shape == "dot" else "none", "mec": ink, **self._next(name)}
            style["mew"] = 0 if shape == "dot" else stroke * self._point
            self._plot.add_artist(Line2D(*places.T, ls="none", **style))  # type: ignore[arg-type]
