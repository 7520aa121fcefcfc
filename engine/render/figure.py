"""A scene as a figure to publish. It may be called from any thread.

matplotlib draws the axes, legend and text. In PNG the points are our own pixels. A figure is laid
out in nominal pixels, in which its text has the size that it has in the window.
"""

import math
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from PIL import Image

from gridlens.engine.arrays import ByteArray
from gridlens.engine.atomic import atomic_path
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError
from gridlens.engine.render.backdrop.placing import BORDERS, COASTS
from gridlens.engine.render.composition import Composition, Framing, closed_in, framing_of, render
from gridlens.engine.render.figure_legend import BAR, FigureLegend
from gridlens.engine.render.figure_options import (
    MM_PER_INCH,
    USUAL_DPI,
    USUAL_PIXELS,
    USUAL_TEXT,
    USUAL_WIDTH,
    FigureOptions,
)
from gridlens.engine.render.labels import place_labels
from gridlens.engine.render.legend import (
    NOISE_POINTS,
    NUMBERS,
    OUTLINES,
    POINTS,
    ColourKey,
    Entry,
    cluster_key,
)
from gridlens.engine.render.raster import Pixels, as_bytes
from gridlens.engine.render.scale_bar import latitude_text, longitude_text
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.three_d.box import lettering
from gridlens.engine.render.typography import (
    DPI,
    LINE,
    MARGIN,
    POINT,
    SMALL,
    TEXT,
    figure_style,
    fitted,
    font_for,
    hex_of,
    width_of,
)
from gridlens.engine.render.vectors import Vectors
from gridlens.engine.render.view import Size, View, axis_ticks, screen_of

SMALLEST, LARGEST = 100, 16_000  # pixels along a side
NOMINAL = 800, 600  # the least size that a figure in pixels is laid out for; it is then scaled
NARROW = 620  # a narrower figure has no room for a legend beside the plot
SHAPES = 0.3, 1.25  # the least and greatest height of a plot that follows its data, to its width
LEAST_PLOT = 50
CAPTION_LINES = 3
TICK = 7.5  # with the gap to its label
_STRIP = 4_000_000  # pixels drawn at a time
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}  # same scene, same file
_USUAL = FigureOptions()


class Page(NamedTuple):
    width: float  # in nominal pixels
    height: float | None  # None follows the data
    ratio: float  # pixels to a nominal one
    scale: float = 1.0  # the length of a nominal pixel, in 96ths of an inch

    @classmethod
    def of_pixels(cls, size: Size) -> Page:
        ratio = min(size[0] / NOMINAL[0], size[1] / NOMINAL[1])
        return cls(size[0] / ratio, size[1] / ratio, ratio)

    @classmethod
    def of_print(cls, options: FigureOptions) -> Page:
        scale = (options.text_size or USUAL_TEXT) / (SMALL * POINT)
        per_mm, ratio = DPI / MM_PER_INCH / scale, (options.dpi or USUAL_DPI) / DPI * scale
        height = options.height and options.height * per_mm
        return cls((options.width or USUAL_WIDTH) * per_mm, height, ratio, scale)


class Preview(NamedTuple):
    pixels: ByteArray  # (height, width, 4)
    millimetres: tuple[float, float]
    size: Size  # of the figure itself, in pixels
    points: float  # about how many are in view
    point_size: float
    titles: tuple[str, str]  # of the axes, where none is given


def save_figure(
    scene: Scene,
    path: Path | str,
    view: View | None = None,
    size: Size | None = None,
    progress: Progress = UNWATCHED,
    options: FigureOptions = _USUAL,
) -> None:
    """Write PNG, SVG or PDF, by the suffix. A `size` in pixels overrules one for print."""
    suffix = Path(path).suffix.lower()
    if suffix != ".png" and suffix not in _UNDATED:
        raise GridLensError("A figure's name must end in .png, .svg or .pdf.")
    page = _page(size, options)
    with _figure_of(scene, view, page, options, progress) as figure, atomic_path(path) as temporary:
        progress.report(tr("Writing the figure"))
        if suffix == ".png":
            figure.to_image().save(temporary, "PNG", dpi=(figure.dpi, figure.dpi))
        else:
            figure.add_vectors()
            figure.savefig(temporary, format=suffix[1:], metadata=_UNDATED[suffix])
        progress.check()


def figure_pixels(
    scene: Scene,
    view: View | None = None,
    size: Size | None = None,
    options: FigureOptions = _USUAL,
) -> ByteArray:
    """The figure as (height, width, 4) RGBA."""
    with _figure_of(scene, view, _page(size, options), options, Progress()) as figure:
        return np.array(figure.to_image().convert("RGBA"))


def preview(
    scene: Scene,
    view: View | None,
    options: FigureOptions,
    vectors: bool,
    room: Size,
    progress: Progress,
) -> Preview:
    """The figure for print, laid out the same, in as many pixels as fit the `room`."""
    page = Page.of_print(options)
    with _figure_of(scene, view, page, options, progress) as figure:
        size, (width, height) = figure.pixel_size, figure.nominal
    # Twice as fine, because thin lines and small text would otherwise be made bolder.
    small = page._replace(height=height, ratio=2 * min(room[0] / width, room[1] / height))
    with _figure_of(scene, view, small, options, progress, fewest=1) as figure:
        progress.check()
        if vectors:
            figure.add_vectors()
        pixels = np.array(figure.to_image(points=not vectors).reduce(2).convert("RGBA"))
        inches, framing = page.scale / DPI, figure.framing
        millimetres = width * inches * MM_PER_INCH, height * inches * MM_PER_INCH
        diameter = 2 * framing.surface.radius * POINT * page.scale
        return Preview(pixels, millimetres, size, framing.visible, diameter, figure.names)


def check_size(size: Size, largest: int, bytes_per_pixel: int, fewest: int = SMALLEST) -> None:
    if not all(fewest <= side <= largest for side in size):
        raise GridLensError(
            "Width and height must be from {low} to {high:,} pixels, not {width} × {height}.",
            low=SMALLEST,
            high=largest,
            width=size[0],
            height=size[1],
        )
    require_memory(size[0] * size[1] * bytes_per_pixel, tr("A picture of this size"))


def _page(size: Size | None, options: FigureOptions) -> Page:
    if size is None and options.for_print:
        return Page.of_print(options)
    check_size(size or USUAL_PIXELS, LARGEST, 20)
    return Page.of_pixels(size or USUAL_PIXELS)


def _as_asked(scene: Scene, options: FigureOptions) -> Scene:
    switches = {COASTS: options.coastlines, BORDERS: options.borders, NUMBERS: options.numbers}
    changes: dict[str, Any] = {
        "layers": {
            **scene.layers,
            **{one.key: on for one, on in switches.items() if on is not None},
        },
        "dark": scene.dark if options.theme is None else options.theme == "dark",
    }
    return replace(scene if options.selection else scene.unfaded, **changes)


def _with_unit(title: str, symbol: str) -> str:
    stated = re.search(rf"[(\[]|[\W_]{symbol}$", title)
    return title if stated or not title else f"{title} ({symbol})"


@contextmanager
def _figure_of(
    scene: Scene,
    view: View | None,
    page: Page,
    options: FigureOptions,
    progress: Progress,
    fewest: int = SMALLEST,
) -> Iterator[SceneFigure]:
    progress.report(tr("Drawing the figure"))
    scene = _as_asked(scene, options)
    composition = closed_in(scene, view, progress)
    key = composition.key
    if key is None and composition.settled and scene.shows(POINTS):
        key = cluster_key(scene, composition.cluster_colours)
    with figure_style(composition.theme, page.scale):
        # What the legend lists depends on the plot's size, and that on the legend's.
        entries = composition.entries_in(view or composition.home, (int(page.width),) * 2)
        for _ in range(2):
            figure = SceneFigure(
                scene, composition, entries, key, view, page, composition.midway, options
            )
            earlier, entries = entries, composition.entries_in(figure.view, figure.plot_size)
            if entries == earlier:
                break
        check_size(figure.pixel_size, LARGEST, 20, fewest)
        figure.set_frame(composition, entries)
        yield figure


class SceneFigure(Figure):
    """Laid out once, so that the frames of an animation keep still. Use it in `figure_style`."""

    def __init__(
        self,
        scene: Scene,
        composition: Composition,
        entries: Sequence[Entry],
        key: ColourKey | None,
        view: View | None,
        page: Page,
        captioned: bool,
        options: FigureOptions = _USUAL,
    ) -> None:
        super().__init__(dpi=DPI * page.ratio / page.scale)
        FigureCanvasAgg(self)
        self._lettered = options.ticks and composition.projection is not None
        if composition.projection:  # its axes lie within the plot
            options = replace(options, ticks=False)
        self._composition, self._page, self._options = composition, page, options
        self._dated, self._key = scene.dated_axes, key
        self._on_earth = composition.meridian is not None
        self._ruler = composition.ruler if options.scale_bar else None
        self._margin = MARGIN if page.scale == 1 else 4.0  # a journal adds its own
        self._plot, self._labels = self.add_subplot(), list[Any]()
        self._plot.set_autoscale_on(False)
        # Degrees on the ticks say all that the columns' names would.
        names = ("", "") if self._on_earth else scene.axis_titles
        if (ruler := composition.ruler) and ruler.unit.symbol and not ruler.degrees:
            names = _with_unit(names[0], ruler.unit.symbol), _with_unit(names[1], ruler.unit.symbol)
        titles = [
            "" if not options.ticks else name if own is None else own
            for name, own in zip(names, (options.x_title, options.y_title), strict=True)
        ]
        self.names = names
        self._lay_out(view or composition.home, titles, entries, captioned)
        self._add_texts(titles)
        self._plot.set_frame_on(composition.projection is None)
        if self._lettered:
            self._add_lettering()
        self._caption = self._write("", TEXT, self._margin, self._margin + CAPTION_LINES * LINE)
        self._caption.set(visible=captioned, va="top", linespacing=1.4)

    def set_frame(self, composition: Composition, entries: Sequence[Entry]) -> None:
        """Put in what changes from step to step: the legend and the caption."""
        self._composition = composition
        self.legends.clear()
        if self._legend:
            self._legend.add(self, self._listed(entries), self._shares(*self._legend_box))
        room = self.nominal[0] - 2 * self._margin
        caption = fitted(composition.caption, TEXT, room, CAPTION_LINES)
        self._caption.set(text=caption, font=font_for(caption, TEXT * self._page.scale))

    @property
    def framing(self) -> Framing:
        diameter, page = self._options.point_size, self._page
        radius = diameter and diameter / 2 / POINT / page.scale
        return framing_of(self._composition, self.view, self._box[2:], page.ratio, radius)

    def to_image(self, points: bool = True) -> Image.Image:
        """matplotlib draws over the points' own pixels, so that they are not resampled."""
        (width, height), rows = self.pixel_size, _STRIP // self.pixel_size[0]
        image = Image.new("RGB", self.pixel_size, self._composition.theme.background)
        if points:
            image.paste(Image.fromarray(as_bytes(self._render())), self._box[:2])
        for top in range(0, height, rows):  # in strips, because matplotlib holds the GIL
            count = min(rows, height - top)
            strip = RendererAgg(width, count, self.dpi)  # type: ignore[no-untyped-call]
            corners = np.array([(0, top + count - height), (width, top + count)])
            self.bbox_inches.set_points(corners / self.dpi)
            self.draw(strip)
            drawn = Image.fromarray(np.asarray(strip.buffer_rgba()))  # type: ignore[no-untyped-call]
            image.paste(drawn, (0, top), drawn)
        return image

    def add_vectors(self) -> None:
        """For SVG and PDF."""
        if self._composition.labels:
            self._render()
        Vectors(self._plot, self._composition, self.view, self.framing, self._page.scale).add_all()

    def _render(self) -> Pixels:
        """The plot's pixels. The labels go where those leave room."""
        composition, (width, height) = self._composition, self.plot_size
        inked = np.zeros(self._box[:1:-1], np.bool_)
        radius = self.framing.surface.radius
        pixels = render(composition, self.view, self._box[2:], self._page.ratio, inked, radius)
        while self._labels:
            self._labels.pop().remove()
        labels = [
            one._replace(text=fitted(one.text, SMALL, width / 3)) for one in composition.labels
        ]
        screen = screen_of(self.view, self.plot_size, composition.reversed)
        paper = {"boxstyle": "round,pad=0.15", "fc": hex_of(composition.theme.background, 0.8)}
        left, top = self._area[0], self._area[1] + height
        measure = partial(width_of, size=SMALL)
        for text, (x, y), _, leader in place_labels(labels, screen, inked, measure, LINE - 3):
            label = self._write(text, SMALL, left + x, top - y, ha="center", va="center_baseline")
            label.set_bbox(paper | {"lw": 0})
            self._labels.append(label)
            if leader:
                self._labels.append(self._line([(left + x, top - y) for x, y in leader], 0.6))
        return pixels

    def _listed(self, entries: Sequence[Entry]) -> list[Entry]:
        """Not switches that draw nothing, nor what needs no explaining."""
        idle = {COASTS.key, BORDERS.key} | (
            set() if len(self._composition.outlines) else {OUTLINES.key}
        )
        if self._key:  # which says all that the points' own entry would
            idle.add(POINTS.key)
            idle |= {one.key for one in entries if one.key == NOISE_POINTS.key and one.colours[1:]}
        return [one for one in entries if one.on and not one.letters and one.key not in idle]

    def _lay_out(
        self, wanted: View, titles: Sequence[str], entries: Sequence[Entry], captioned: bool
    ) -> None:
        """From the edges inwards. Places count from the bottom left."""
        page, options, margin = self._page, self._options, self._margin
        wanted, units = self._within_limits(wanted), self._composition.units
        if self._on_earth:  # true to scale at this view's own latitude
            wide = wanted.spans[1] >= 90
            units = 1 / (1 if wide else max(math.cos(math.radians(wanted.centre[1])), 0.05)), 1
        spans = np.divide(wanted.fitted((1, 1), units).spans, 1e9).clip(min=wanted.spans) / units
        shape = float(spans[1] / spans[0])
        below = options.legend == "below" or (
            options.legend == "auto" and (page.width < NARROW or (shape < 0.55 and not captioned))
        )
        top = margin + 3 + bool(options.title) * (LINE + 6)
        foot = margin + captioned * (CAPTION_LINES + 0.5) * LINE
        under = options.ticks * (TICK + LINE - 5) + (LINE + 2) * bool(titles[0] or self._ruler)
        muted, rows = hex_of(self._composition.theme.inks["muted"]), self._listed(entries)
        digits = 0.0
        for turn in range(3):  # the view and the width of the tick labels depend on each other
            left = margin + digits + options.ticks * TICK + bool(titles[1]) * LINE
            room = page.width - left - margin if below else (page.height or 1e9) - top - foot
            legend = FigureLegend(self._key, below, room, page.scale, muted)
            self._legend = None if options.legend == "none" else legend
            key_width, key_height = legend.size(rows) if self._legend else (0, 0)
            beside = key_width + LINE if self._legend and not below else 0
            beneath = key_height + 4 if self._legend and below else 0
            width = (
                page.width
                - left
                - margin
                - beside
                - (not beside) * options.ticks * (12 if self._on_earth else 6)
            )
            around = top + under + beneath + foot
            height = page.height or max(
                around + width * float(np.clip(shape, *SHAPES)),
                bool(beside) * key_height + top + foot,
            )
            if min(width, height - around) < LEAST_PLOT:
                raise GridLensError(
                    "The text leaves no room for the plot. Make the figure larger, the text "
                    "smaller, or leave the legend out."
                )
            self.view = self._within_limits(wanted.fitted((width, height - around), units))  # type: ignore[arg-type]
            whole = wanted.fitted((width, height - around), units).spans  # type: ignore[arg-type]
            across, up = np.divide(self.view.spans, whole) * (width, height - around)
            self.plot_size = round(across), round(up)
            needed = max((width_of(text, SMALL) for text in self._ticks(1)[1]), default=0)
            if needed <= digits or turn == 2:
                break
            digits = needed
        # A map that ends at the poles or the antimeridian leaves some room, on either side.
        x, y = left + (width - across) / 2, (height - around - up) / 2 + foot + beneath + under
        self.nominal = page.width, height
        self.pixel_size = round(page.width * page.ratio), round(height * page.ratio)
        self.set_size_inches(page.width * page.scale / DPI, height * page.scale / DPI)
        # The plot takes whole pixels.
        edges = np.rint(np.multiply((x, y, x + across, y + up), page.ratio)).astype(int).tolist()
        pixels = edges[0], edges[1], max(edges[2] - edges[0], 1), max(edges[3] - edges[1], 1)
        self._box = pixels[0], self.pixel_size[1] - edges[3], *pixels[2:]
        self._plot.set_position(tuple(np.divide(pixels, self.pixel_size * 2)))
        self._area, self._digits = (x, y, across, up), digits
        key_left, key_top = (x, y - under - 4) if below else (x + across + LINE, y + up)
        self._legend_box = key_left, key_top - key_height, key_width, key_height
        if self._legend and self._key and self._key.bar:
            length = min(1.4 * BAR[0], key_width)
            box = self._shares(key_left, key_top - key_height + LINE, length, BAR[1])
            self._legend.add_bar(self, box, length)

    def _within_limits(self, view: View) -> View:
        """A map ends at the poles, and goes round the Earth once."""
        if (meridian := self._composition.meridian) is None:
            return view
        x0, x1 = max(view.x0, meridian - 180), min(view.x1, meridian + 180)
        y0, y1 = max(view.y0, -90), min(view.y1, 90)
        return View(x0, x1, y0, y1) if x0 < x1 and y0 < y1 else view

    def _ticks(self, axis: int) -> tuple[list[float], list[str]]:
        if not self._options.ticks:
            return [], []
        low, high = self.view[2 * axis : 2 * axis + 2]
        pixels = min(self.plot_size[axis], 4 * NOMINAL[0])  # each tick takes time
        measure = None if axis else partial(width_of, size=SMALL)
        limit = self._composition.limits[axis]
        if not self._on_earth:
            return axis_ticks(
                low, high, pixels * (1.3 if axis else 1), limit, measure, self._dated[axis]
            )
        places, texts = axis_ticks(low, high, pixels * (1.2 if axis else 0.75), limit, measure)
        decimals = max((len(text.partition(".")[2]) for text in texts), default=0)
        if len(places) > 1 and places[1] - places[0] > 10:  # steps that divide a right angle
            step = next(
                one for one in (15, 30, 60, 90, 180) if one >= min((high - low) * 55 / pixels, 180)
            )
            places = [step * at for at in range(math.ceil(low / step), math.floor(high / step) + 1)]
        return places, [
            (latitude_text if axis else longitude_text)(one, decimals) for one in places
        ]

    def _add_texts(self, titles: Sequence[str]) -> None:
        """The ticks, the titles and the scale bar."""
        (x, y, across, up), plot, options = self._area, self._plot, self._options
        places, texts = self._ticks(0)
        screen = screen_of(self.view, self.plot_size, self._composition.reversed)
        for at, (place, text) in enumerate(zip(places, texts, strict=True)):
            middle, half = x + screen.to_pixel(place, 0)[0], width_of(text, SMALL) / 2 + 2
            texts[at] = text if half <= middle <= self.nominal[0] - half else ""
        plot.set_xticks(places, texts)
        plot.set_yticks(*self._ticks(1))
        ends = self.view.ends(self._composition.reversed)
        plot.set(xlim=ends[:2], ylim=ends[2:])
        line, middle, room = (
            y - options.ticks * (TICK + LINE - 5) - LINE / 2 - 3,
            x + across / 2,
            across,
        )
        if self._ruler and (bar := self._ruler.bar(self.view)):
            start = x + across * (1 - bar.share)
            self._line([(start, line), (x + across, line)], 2.4).set_gid("scale-bar")
            self._write(bar.text, SMALL, start - 5, line, ha="right", va="center_baseline")
            room = start - x - width_of(bar.text, SMALL) - LINE
            half = min(width_of(fitted(titles[0], TEXT, room), TEXT), room) / 2
            middle = min(middle, x + room - half)
        self._write(
            fitted(titles[0], TEXT, room), TEXT, middle, line, ha="center", va="center_baseline"
        )
        side = x - TICK - self._digits - LINE / 2 - 2
        self._write(
            fitted(titles[1], TEXT, up),
            TEXT,
            side,
            y + up / 2,
            ha="center",
            va="center",
            rotation=90,
        )
        title = fitted(options.title or "", 1.15 * TEXT, self.nominal[0] - x - self._margin)
        self._write(title, 1.15 * TEXT, x, y + up + 9)

    def _add_lettering(self) -> None:
        projection, options = self._composition.projection, self._options
        assert projection
        own = options.x_title, options.y_title, None
        pairs = zip(projection.titles, own, strict=True)
        titles = tuple(name if title is None else title for name, title in pairs)
        titled, measure = replace(projection, titles=titles), partial(width_of, size=SMALL)
        # In a small figure the whole box must shrink, or its titles would fall off the edge.
        whole = self.view.covers(projection.home.scaled(0.95))
        views = [self.view.scaled(1.04**turn) for turn in range(10 if whole else 1)]
        tried = {v: lettering(titled, screen_of(v, self.plot_size), measure, LINE) for v in views}
        self.view = max(tried, key=lambda view: sum(one.title for one in tried[view].texts))
        made, ends = tried[self.view], self.view
        self._plot.set(xlim=ends[:2], ylim=ends[2:])
        left, top = self._area[0], self._area[1] + self._area[3]
        for stroke in made.strokes:
            self._line([(left + x, top - y) for x, y in stroke], 0.7)
        for text, (x, y), angle, title in made.texts:
            size = TEXT if title else SMALL
            text = fitted(text, size, 0.6 * min(self.plot_size)) if title else text
            self._write(text, size, left + x, top - y, ha="center", va="center", rotation=angle)

    def _shares(self, x: float, y: float, across: float, up: float) -> Any:
        return tuple(np.divide((x, y, across, up), self.nominal * 2).tolist())

    def _write(self, text: str, size: float, x: float, y: float, **style: Any) -> Any:
        font = font_for(text, size * self._page.scale)
        return self.text(x / self.nominal[0], y / self.nominal[1], text, font=font, **style)

    def _line(self, corners: Sequence[tuple[float, float]], stroke: float) -> Any:
        ink, (x, y) = (
            hex_of(self._composition.theme.inks["strong"]),
            np.divide(corners, self.nominal).T,
        )
        width = stroke * POINT * self._page.scale
        return self.add_artist(Line2D(x, y, lw=width, color=ink, solid_capstyle="butt"))
