"""A matplotlib figure that is drawn on in nominal pixels, from the top left, at any resolution."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.text import Text
from matplotlib.transforms import Affine2D
from PIL import Image

from gridlens.engine.render.lettering import POINT, font_for, printable
from gridlens.engine.render.theme import Colour, Theme
from gridlens.engine.render.view import Size

NOMINAL = 800, 600  # the least size that a page is laid out for; it is then scaled
TEXT, SMALL = 13.0, 11.5
_STYLE = {"text.parse_math": False, "svg.fonttype": "none", "pdf.fonttype": 42, "svg.hashsalt": "0"}
_STRIP = 4_000_000  # pixels
_LOCK = threading.RLock()


@contextmanager
def house_style() -> Iterator[None]:
    """matplotlib's settings are global, and the user's own must not change a figure."""
    with _LOCK, matplotlib.style.context(["default", _STYLE]):
        yield


def code_of(colour: Colour) -> str:
    return "#" + bytes(colour).hex()


def ratio_of(size: Size) -> float:
    return min(size[0] / NOMINAL[0], size[1] / NOMINAL[1])


class Page:
    def __init__(self, size: Size, theme: Theme) -> None:
        self.size, self.theme, self.ratio = size, theme, ratio_of(size)
        dpi = 72 / POINT * self.ratio
        # A hair more, or rounding down could lose a row.
        inches = (size[0] + 1e-6) / dpi, (size[1] + 1e-6) / dpi
        self.figure = Figure(inches, dpi, facecolor="none")
        self.width, self.height = size[0] / self.ratio, size[1] / self.ratio
        self._shift = Affine2D()
        flip = Affine2D().scale(1 / self.width, -1 / self.height).translate(0, 1)
        self.transform = flip + self.figure.transFigure + self._shift

    def print_on(self, image: Image.Image) -> None:
        """Go strip by strip, because matplotlib holds the GIL while it clears and draws."""
        (width, height), rows = self.size, _STRIP // self.size[0]
        for top in range(0, height, rows):
            count = min(rows, height - top)
            strip = RendererAgg(width, count, self.figure.dpi)  # type: ignore[no-untyped-call]
            self._shift.clear().translate(0, top + count - height)
            self.figure.draw(strip)
            ink = Image.fromarray(np.asarray(strip.buffer_rgba()))  # type: ignore[no-untyped-call]
            image.paste(ink, (0, top), ink)

    def add(self, artist: Artist) -> None:
        artist.set_transform(self.transform)
        self.figure.add_artist(artist)

    def write(
        self, x: float, y: float, text: str, size: float = SMALL, quiet: bool = False, **style: Any
    ) -> None:
        text, ink = printable(text), self.theme.inks["muted" if quiet else "strong"]
        style = {"va": "center_baseline", "color": code_of(ink), **style}
        self.add(Text(x, y, text, fontproperties=font_for(text, size), **style))

    def line(self, xs: list[float], ys: list[float], colour: Colour, **style: Any) -> None:
        self.add(Line2D(xs, ys, **{"color": code_of(colour), "linewidth": POINT, **style}))
