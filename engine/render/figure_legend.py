"""A figure's legend and colour bar, beside the plot or below it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.offsetbox import DrawingArea, VPacker
from matplotlib.patches import PathPatch
from matplotlib.path import Path as Polyline

from gridlens.engine.render.legend import ColourKey, Entry
from gridlens.engine.render.typography import LINE, SMALL, fitted, font_for, hex_of, width_of

WIDEST = 150.0  # of an entry's title
BAR = 130.0, 9.0
BAR_ROOM = 3 * LINE
SWATCH = 2.9 * SMALL  # with the gaps on either side
BLANK = Entry("", "dot", ())

Box = tuple[float, float, float, float]  # left, bottom, width and height, as shares of the figure


@dataclass(frozen=True)
class FigureLegend:
    """Lengths are in nominal pixels, each of which is `scale` pixels at 96 dpi."""

    key: ColourKey | None
    below: bool
    room: float  # the width that it has below the plot, or the height beside it
    scale: float
    muted: str

    def size(self, entries: Sequence[Entry]) -> tuple[float, float]:
        bar = bool(self.key and self.key.bar)
        if self.below:
            return self.room, sum(map(self._lines, self._blocks(entries))) * LINE + bar * BAR_ROOM
        rows = self._rows(entries)
        size = self._text_size(rows)
        titles = max(width_of(fitted(row.title, size, WIDEST), size) for row in rows)
        counts = max(width_of(row.count_text, size) for row in rows)
        height = len(rows) * LINE * size / SMALL + bar * BAR_ROOM
        return max(titles + counts + SWATCH * size / SMALL, bar * BAR[0]), height

    def add(self, figure: Figure, entries: Sequence[Entry], box: Box) -> None:
        """Beside the plot it has two columns, of titles and of counts."""
        if self.below:
            x, top, step = box[0], box[1] + box[3], box[3] / self.size(entries)[1] * LINE
            for rows in self._blocks(entries):
                texts, columns = [*map(self._line, rows)], self._columns(rows)
                self._add(figure, rows, texts, SMALL, bbox_to_anchor=(x, top), ncols=columns)
                top -= self._lines(rows) * step
            return
        rows = self._rows(entries)
        size = self._text_size(rows)
        texts = [fitted(row.title, size, WIDEST) for row in rows] + [row.count_text for row in rows]
        rows += [BLANK] * len(rows)
        legend = self._add(figure, rows, texts, size, bbox_to_anchor=box, ncols=2, mode="expand")
        legend.findobj(VPacker)[1].align = "right"

    def _add(
        self, figure: Figure, rows: list[Any], texts: list[str], size: float, **options: Any
    ) -> Legend:
        options |= {
            "handler_map": {Entry: _Swatches()},
            "prop": font_for("".join(texts), size * self.scale),
        }
        legend = figure.legend(rows, texts, loc="upper left", **options)
        for row, text in zip(rows, legend.get_texts(), strict=True):
            if not row.colours:
                text.set_color(self.muted)
        return legend

    def add_bar(self, figure: Figure, box: Box, width: float) -> None:
        assert self.key
        colours = LinearSegmentedColormap.from_list("", [*map(hex_of, self.key.bar)])
        axes = figure.add_axes(box)
        figure.colorbar(ScalarMappable(cmap=colours), axes, orientation="horizontal")
        title, *ends = (fitted(text, SMALL, width) for text in (self.key.title, *self.key.ends))
        font = font_for("".join([title, *ends]), SMALL * self.scale)
        axes.set_title(title, font=font, color=self.muted, loc="left", pad=4 * self.scale)
        axes.set_xticks([0, 1], ends, font=font)
        axes.tick_params(length=0)
        axes.set_frame_on(False)
        for label, side in zip(axes.get_xticklabels(), ("left", "right"), strict=True):
            label.set(ha=side)

    def _blocks(self, entries: Sequence[Entry]) -> list[list[Entry]]:
        """The key, under any title, and then the other entries."""
        key = self.key or ColourKey("")
        heading = [Entry(key.title, "dot", ())] if key.title and not key.bar else []
        blocks = [heading, list(key.entries), list(entries)]
        return [block for block in blocks if block] or [[BLANK]]

    def _rows(self, entries: Sequence[Entry]) -> list[Entry]:
        rows = [row for block in self._blocks(entries) for row in block]
        if self.key and self.key.title and not self.key.bar and entries:
            rows.insert(-len(entries), BLANK)
        return rows

    def _lines(self, rows: Sequence[Entry]) -> int:
        return -(-len(rows) // self._columns(rows))

    def _text_size(self, rows: Sequence[Entry]) -> float:
        room = self.room - BAR_ROOM * bool(self.key and self.key.bar)
        return SMALL * min(max(room / (len(rows) * LINE), 0.1), 1)

    def _line(self, row: Entry) -> str:
        count = f" ({row.count_text})" if row.count_text else ""
        return fitted(row.title, SMALL, min(1.5 * WIDEST, self.room / 1.5)) + count

    def _columns(self, rows: Sequence[Entry]) -> int:
        """As many as fit. matplotlib fills them downwards, the first ones with any extra row."""
        widths = [width_of(self._line(row), SMALL) + SWATCH for row in rows]
        for count in range(len(rows), 1, -1):
            each, extra = divmod(len(rows), count)
            starts = [at * each + min(at, extra) for at in range(count + 1)]
            if sum(max(widths[a:b]) for a, b in pairwise(starts)) <= self.room:
                return -(-len(rows) // -(-len(rows) // count))  # no more than so many lines need
        return 1


class _Swatches:
    """matplotlib's legend handler for an `Entry`."""

    def legend_artist(self, legend: Legend, entry: Entry, size: float, box: DrawingArea) -> Any:
        middle = box.width / 2, size / 3
        for corners, colour, opacity, filled in entry.swatch:
            paint, stroke = hex_of(colour, opacity), 0 if filled else 1.5 * size / SMALL
            path = Polyline(corners * (1, -1) * size / SMALL + middle)
            box.add_artist(PathPatch(path, fill=filled, color=paint, lw=stroke))
        if not entry.colours:  # headings and counts are not indented
            box.width = -legend.handletextpad * size
        return box
