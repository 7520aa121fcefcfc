"""A scene as a figure to publish. It may be called from any thread.

matplotlib lays out and draws the axes, legend, colour bar and text. The points are our own pixels.
Sizes of text are in pixels at 96 dpi.
"""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg, RendererAgg
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager, get_font
from matplotlib.legend import Legend
from matplotlib.offsetbox import DrawingArea, VPacker
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Polyline
from matplotlib.textpath import text_to_path
from PIL import Image

from gridlens.engine.arrays import ByteArray
from gridlens.engine.atomic import atomic_path
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError
from gridlens.engine.render.composition import OUTLINE_STROKE, Composition, compose, render
from gridlens.engine.render.legend import OUTLINES, POINTS, ColourKey, Entry, cluster_key
from gridlens.engine.render.overlays import place_labels
from gridlens.engine.render.raster import as_bytes
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import Colour, Theme
from gridlens.engine.render.view import Size, View, axis_ticks, screen_of

SMALLEST, LARGEST = 100, 16_000  # pixels along a side
NOMINAL = 800, 600  # the least size that a figure is laid out for, at DPI; it is then scaled
DPI = 96
TEXT, SMALL, LINE, MARGIN, LEGEND_TEXT = 13.0, 11.5, 18.0, 14.0, 150.0  # nominal pixels
CAPTION_LINES = 3
_STRIP = 4_000_000  # pixels drawn at a time
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}  # same scene, same file
_LOCK = threading.RLock()

FAMILY = "DejaVu Sans"  # it comes with matplotlib
POINT = 0.75  # typographic points to a pixel
_UNKNOWN = "\N{WHITE SQUARE}"


def save_figure(
    scene: Scene,
    path: Path | str,
    view: View | None = None,
    size: Size = (1600, 1200),
    progress: Progress = UNWATCHED,
) -> None:
    """Write PNG, SVG or PDF, by the suffix. The last two hold the points at `size`."""
    suffix = Path(path).suffix.lower()
    if suffix != ".png" and suffix not in _UNDATED:
        raise GridLensError("A figure's name must end in .png, .svg or .pdf.")
    with _figure_of(scene, view, size, progress) as figure, atomic_path(path) as temporary:
        progress.report(tr("Writing the figure"))
        if suffix == ".png":
            figure.to_image().save(temporary, "PNG", dpi=(figure.dpi, figure.dpi))
        else:
            figure.add_vectors()
            figure.savefig(temporary, format=suffix[1:], metadata=_UNDATED[suffix])
        progress.check()


def figure_pixels(scene: Scene, view: View | None = None, size: Size = (1600, 1200)) -> ByteArray:
    """The figure as (height, width, 4) RGBA."""
    with _figure_of(scene, view, size, Progress()) as figure:
        return np.array(figure.to_image().convert("RGBA"))


def check_size(size: Size, largest: int, bytes_per_pixel: int) -> None:
    if not all(SMALLEST <= side <= largest for side in size):
        raise GridLensError(
            "Width and height must be from {low} to {high:,} pixels, not {width} × {height}.",
            low=SMALLEST,
            high=largest,
            width=size[0],
            height=size[1],
        )
    require_memory(size[0] * size[1] * bytes_per_pixel, tr("A picture of this size"))


@contextmanager
def figure_style(theme: Theme) -> Iterator[None]:
    """matplotlib's settings are global, and the user's own must not change a figure."""
    style = {
        "text.parse_math": False,
        "svg.fonttype": "none",
        "svg.hashsalt": "0",
        "pdf.fonttype": 42,
        "font.size": SMALL * POINT,
        "legend.frameon": False,
        "legend.borderpad": 0,
        "legend.borderaxespad": 0,
        "legend.columnspacing": 1,
        "legend.handlelength": 1.2,
        "legend.handletextpad": 0.5,
        "legend.labelspacing": 0,
        "legend.handleheight": 1.9,  # it sets the rows' height, so columns stay level in any script
        "figure.facecolor": "none",
        "axes.facecolor": "none",
        "savefig.facecolor": _hex(theme.background),
    }
    for name in ("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"):
        style[name] = _hex(theme.inks["strong"])
    for name in ("axes.edgecolor", "xtick.color", "ytick.color"):
        style[name] = _hex(theme.inks["muted"])
    with _LOCK, matplotlib.style.context(["default", style]):
        yield


@contextmanager
def _figure_of(
    scene: Scene, view: View | None, size: Size, progress: Progress
) -> Iterator["SceneFigure"]:
    check_size(size, LARGEST, 20)
    progress.report(tr("Drawing the figure"))
    composition = compose(scene, progress)
    entries, key = [one for one in composition.entries if one.count != 0], composition.key
    if key is None and composition.settled and scene.shows(POINTS):
        key = cluster_key(scene, composition.cluster_colours)
    with figure_style(composition.theme):
        figure = SceneFigure(scene, composition, entries, key, view, size, composition.midway)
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
        size: Size,
        captioned: bool,
    ) -> None:
        self._size, self._composition, self._key = size, composition, key
        self._dated = scene.dated_axes
        self._muted = _hex(composition.theme.inks["muted"])
        self._ratio = ratio = min(size[0] / NOMINAL[0], size[1] / NOMINAL[1])
        self._nominal = width, height = np.divide(size, ratio)
        super().__init__((width / DPI, height / DPI), DPI * min(ratio, 1))
        FigureCanvasAgg(self)  # measures the text
        self._plot = self.add_subplot()
        self._caption = self.text(MARGIN / width, (MARGIN + CAPTION_LINES * LINE) / height, "")
        self._caption.set(visible=captioned, va="top", linespacing=1.4)
        bottom = MARGIN + captioned * (CAPTION_LINES + 0.5) * LINE

        # From here on, places are shares of the figure's width and height.
        right, top = 1 - MARGIN / width, 1 - MARGIN / height
        legend = self._add_legend(entries, bbox_to_anchor=(0, top)).get_window_extent()
        across = max(legend.width / self.bbox.width, 130 / width if key and key.bar else 0)
        self._column = right - across, 0, across, top
        under_legend = legend.y0 / self.bbox.height - 2 * LINE / height
        free = MARGIN / width, bottom / height, right - across - LINE / width, top
        self._lay_out(scene.axis_titles, view or composition.home, free)
        if key and key.bar:
            self._add_colour_bar(key, under_legend)

    def set_frame(self, composition: Composition, entries: Sequence[Entry]) -> None:
        """Put in what changes from step to step: the legend, the caption and clusters' names."""
        self._composition = composition
        self.legends.clear()
        self._add_legend(entries, bbox_to_anchor=self._column, mode="expand")
        caption = fitted(composition.caption, TEXT, self._nominal[0] - 2 * MARGIN, CAPTION_LINES)
        self._caption.set(text=caption, font=font_for(caption, TEXT))
        for earlier in list(self._plot.texts):
            earlier.remove()
        size = width, height = self._plot_size()
        paper = {"boxstyle": "round,pad=0.25", "fc": _hex(composition.theme.background, 0.85)}
        labels = [
            one._replace(text=fitted(one.text, SMALL, width / 3)) for one in composition.labels
        ]
        measure = partial(width_of, size=SMALL)
        screen = screen_of(self._view, size, composition.reversed)
        for text, x, y in place_labels(labels, screen, measure, LINE):
            label = self._plot.text(x / width, 1 - y / height, text, font=font_for(text, SMALL))
            label.set(transform=self._plot.transAxes, ha="center", va="center_baseline")
            label.set_bbox(paper | {"lw": 0})

    def to_image(self) -> Image.Image:
        """matplotlib draws over the points' own pixels, so that they are not resampled."""
        (width, height), rows = self._size, _STRIP // self._size[0]
        image = Image.new("RGB", self._size, self._composition.theme.background)
        pixels = render(self._composition, self._view, self._box[2:], self._ratio)
        image.paste(Image.fromarray(as_bytes(pixels)), self._box[:2])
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
        """For SVG and PDF: the outlines as lines, over the points and marks as an image."""
        plot, view, segments = self._plot, self._view, self._composition.outlines
        pixels = render(self._composition, view, self._box[2:], self._ratio, outlines=False)
        image = as_bytes(pixels)[:, :, :3]
        whole: dict[str, Any] = {"extent": (0, 1, 0, 1), "transform": plot.transAxes}
        plot.imshow(image, interpolation="none", aspect="auto", **whole)
        low, high = (view.x0, view.y0), (view.x1, view.y1)
        segments = segments[((segments.max(1) >= low) & (segments.min(1) <= high)).all(axis=1)]
        if len(segments):
            breaks = np.flatnonzero((segments[1:, 0] != segments[:-1, 1]).any(axis=1)) + 1
            runs = [np.vstack([run[:1, 0], run[:, 1]]) for run in np.split(segments, breaks)]
            ink, stroke = _hex(self._composition.theme.inks["strong"]), OUTLINE_STROKE * POINT
            plot.add_collection(LineCollection(runs, colors=ink, lw=stroke, gid="outlines"))

    def _lay_out(self, titles: tuple[str, str], view: View, free: tuple[float, ...]) -> None:
        """Fit the plot, with its ticks and titles, into `free`: left, bottom, right and top."""
        plot, (left, bottom, right, top) = self._plot, free
        rooms = self._nominal * (right - left, top - bottom) - 5 * LINE
        for axis, title, room in zip((plot.xaxis, plot.yaxis), titles, rooms, strict=True):
            title = fitted(title, TEXT, room)
            axis.set_label_text(title, font=font_for(title, TEXT))
        self.subplots_adjust(*free)
        digits = -1
        for _ in range(3):  # the view and the width of the tick labels depend on each other
            earlier, digits = digits, self._set_view(view)
            if digits == earlier:
                break
            self.tight_layout(pad=0, rect=(left, bottom, right, top))
        # The plot takes whole pixels.
        x, y, across, up = np.rint(np.multiply(plot.get_position().bounds, self._size * 2))
        self._box = int(x), int(self._size[1] - y - up), int(across), int(up)
        plot.set_position(tuple(np.divide((x, y, across, up), self._size * 2)))
        self._set_view(view, self._box[2:])
        self.set_dpi(DPI * self._ratio)

    def _plot_size(self) -> Size:
        width, height = np.rint(self._plot.get_position().size * self._nominal)
        return int(width), int(height)

    def _set_view(self, wanted: View, pixels: Size | None = None) -> int:
        """Set the limits and ticks. Return the length of the longest label on the left."""
        (width, height), (x_limit, y_limit) = self._plot_size(), self._composition.limits
        self._view = view = wanted.fitted(pixels or (width, height), self._composition.units)
        measure, longest = partial(width_of, size=SMALL), 4 * NOMINAL[0]  # each tick takes time
        self._plot.set_xticks(
            *axis_ticks(*view[:2], min(width, longest), x_limit, measure, self._dated[0])
        )
        places, texts = axis_ticks(*view[2:], min(height, longest), y_limit, dated=self._dated[1])
        self._plot.set_yticks(places, texts)
        ends = view.ends(self._composition.reversed)
        self._plot.set(xlim=ends[:2], ylim=ends[2:])
        return max(map(len, texts), default=0)

    def _add_legend(self, entries: Sequence[Entry], **options: Any) -> Legend:
        """Two columns, of titles and of counts. Switches that draw nothing are left out."""
        key, idle = self._key, "" if len(self._composition.outlines) else OUTLINES.key
        rows = [one for one in entries if one.on and not one.letters and one.key != idle]
        if key and key.entries:
            rows += [Entry(title, "dot", ()) for title in ([] if key.bar else ["", key.title])]
            rows += key.entries
        rows = rows or [Entry("", "dot", ())]
        size = SMALL * min(1, (self._nominal[1] - 8 * LINE) / (len(rows) * LINE))
        texts = [fitted(row.title, size, LEGEND_TEXT) for row in rows]
        texts += [row.count_text for row in rows]
        handles: list[Any] = [*rows, *[Entry("", "dot", ())] * len(rows)]
        options |= {"handler_map": {Entry: _Swatches()}, "prop": font_for("".join(texts), size)}
        legend = self.legend(handles, texts, loc="upper left", ncols=2, **options)
        legend.findobj(VPacker)[1].align = "right"
        for at, text in enumerate(legend.get_texts()):
            if at >= len(rows) or not rows[at].colours:
                text.set_color(self._muted)
        return legend

    def _add_colour_bar(self, key: ColourKey, bottom: float) -> None:
        (left, _, across, _), (width, height) = self._column, self._nominal
        colours = LinearSegmentedColormap.from_list("", [_hex(one) for one in key.bar])
        axes = self.add_axes((left, bottom, across, 10 / height))
        self.colorbar(ScalarMappable(cmap=colours), axes, orientation="horizontal")
        title, *ends = (fitted(text, SMALL, across * width) for text in (key.title, *key.ends))
        font = font_for("".join([title, *ends]), SMALL)
        axes.set_title(title, font=font, color=self._muted, loc="left", pad=4)
        axes.set_xticks([0, 1], ends, font=font)
        axes.tick_params(length=0)
        axes.set_frame_on(False)
        for label, side in zip(axes.get_xticklabels(), ("left", "right"), strict=True):
            label.set(ha=side)


class _Swatches:
    """matplotlib's legend handler for an `Entry`."""

    def legend_artist(self, legend: Legend, entry: Entry, size: float, box: DrawingArea) -> Any:
        middle = box.width / 2, size / 3
        for corners, colour, opacity, filled in entry.swatch:
            paint, stroke = _hex(colour, opacity), 0 if filled else 1.5 * POINT
            path = Polyline(corners * (1, -1) * size / SMALL + middle)
            box.add_artist(PathPatch(path, fill=filled, color=paint, lw=stroke))
        if not entry.colours:  # headings and counts are not indented
            box.width = -legend.handletextpad * size
        return box


def _hex(colour: Colour, opacity: float = 1.0) -> str:
    return "#" + bytes([*colour, round(255 * opacity)]).hex()


@cache
def _add_new_fonts() -> None:
    """matplotlib lists the system's fonts once, and would never see those installed later."""
    for path in {*findSystemFonts()} - {font.fname for font in fontManager.ttflist}:
        with suppress(OSError, RuntimeError):  # not scalable
            fontManager.addfont(path)


@cache
def _family_of(character: str) -> str | None:
    if not character.isascii():
        _add_new_fonts()
    plain = (font for font in fontManager.ttflist if font.style == "normal" and font.weight == 400)
    for font in sorted(plain, key=lambda f: (f.name != FAMILY, "Sans" not in f.name, f.name)):
        try:
            held = get_font(font.fname).get_char_index(ord(character))
        except (OSError, RuntimeError):  # removed since matplotlib listed it, or not scalable
            continue
        if held and not font.name.startswith("Last Resort"):
            return font.name
    return None


def printable(text: str) -> str:
    """One line, with a box for each character that no font on the system can draw."""
    words = " ".join(text.split())
    return "".join(one if one.isprintable() and _family_of(one) else _UNKNOWN for one in words)


def font_for(text: str, size: float) -> FontProperties:
    """matplotlib takes each character from the first family that has it."""
    families = dict.fromkeys([FAMILY, *filter(None, map(_family_of, text)), "sans-serif"])
    return FontProperties(family=list(families), size=size * POINT)


@lru_cache(4096)
def width_of(text: str, size: float) -> float:
    width = text_to_path.get_text_width_height_descent(text, font_for(text, size), ismath=False)[0]
    return float(width) / POINT


def fitted(text: str, size: float, room: float, lines: int = 1) -> str:
    """Make text printable, and wrap it to `room`. What is over `lines` becomes an ellipsis.

    matplotlib wraps only at spaces, and Chinese has none.
    """
    text = printable(text[:2000])
    count = min(len(text), 400)
    while count > 1 and (width := width_of(text[:count], size)) > room:
        count = max(min(int(count * room / width) + 1, count - 1), 1)
    if count == len(text):
        return text
    if lines == 1:
        return text[: max(count - 2, 1)].rstrip() + "…"
    space = text.rfind(" ", count * 2 // 3, count + 1)
    count = count if space < 0 else space
    return f"{text[:count]}\n{fitted(text[count:], size, room, lines - 1)}"
