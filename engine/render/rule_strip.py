"""The strip under an animation: the method's rule with its line lit, and the step's numbers."""

from collections.abc import Sequence

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from PIL import Image

from gridlens.engine.methods.rule import Line, Working
from gridlens.engine.render.theme import Colour, Theme, as_colour
from gridlens.engine.render.typography import DPI, MARGIN, SMALL, TEXT, fitted, font_for, width_of
from gridlens.engine.render.view import Size

NOMINAL = 960, 720  # the least size of a whole animation that the strip is laid out for
ROW, GAP = 15.0, 5.0  # nominal pixels
MOST_ROWS = 2  # for a line of the rule, and for the numbers


class RuleStrip:
    """Make and draw it in `figure_style`."""

    def __init__(self, rule: Sequence[Line], theme: Theme, whole: Size) -> None:
        self._theme, self._ratio = theme, min(np.divide(whole, NOMINAL))
        self._width = whole[0] / self._ratio
        titles = [f"{at}  {line.title}" for at, line in enumerate(rule, 1)]
        self._indent = max((width_of(title, SMALL) for title in titles), default=0) + 2 * MARGIN
        room = self._width - self._indent - 2 * MARGIN
        texts = [fitted(line.text, SMALL, room, MOST_ROWS) for line in rule]
        self._lines = list(zip(titles, texts, strict=True))
        self._tops = np.cumsum([0, *((text.count("\n") + 1) * ROW + GAP for text in texts)])
        self._height = self._tops[-1] + MOST_ROWS * ROW + 4 * GAP
        self.size = whole[0], round(self._height * self._ratio) * bool(rule)

    def draw(self, working: Working | None) -> Image.Image:
        theme, dpi = self._theme, DPI * self._ratio
        paper, tint = theme.background, as_colour(theme.faded(theme.inks["blue"], 0.86))
        figure = Figure((self._width / DPI, self._height / DPI), dpi, facecolor=_hex(paper))
        plot = figure.add_axes((0, 0, 1, 1), xlim=(0, self._width), ylim=(self._height, 0))
        plot.set_axis_off()

        def write(text: str, x: float, y: float, size: float, ink: Colour) -> None:
            plot.text(x, y, text, font=font_for(text, size), color=_hex(ink), va="top")

        for at, (title, text) in enumerate(self._lines):
            top, bottom = self._tops[at : at + 2]
            lit = working is not None and working.line == at
            if lit:
                plot.add_patch(Rectangle((0, top), self._width, bottom - top, fc=_hex(tint)))
            write(title, MARGIN, top + GAP, SMALL, theme.inks["blue" if lit else "muted"])
            write(text, self._indent, top + GAP, SMALL, theme.inks["strong" if lit else "muted"])
        if working:
            rows = [f"{working.written(one)} {one.verdict}" for one in working.calculations]
            text = "  │  ".join(filter(None, [working.formula, *rows]))
            text = fitted(text, TEXT, self._width - 2 * MARGIN, MOST_ROWS)
            write(text, MARGIN, self._tops[-1] + 2 * GAP, TEXT, theme.inks["strong"])
        pixels, size = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
        return Image.frombytes("RGBA", size, pixels)


def _hex(colour: Colour) -> str:
    red, green, blue = colour
    return to_hex((red / 255, green / 255, blue / 255))
