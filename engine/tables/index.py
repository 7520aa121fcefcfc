"""Walk through a text once: note where each row starts, and check that the rows line up."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice
from gridlens.engine.tables.cells import OPEN_QUOTE, SPACE, Cells, split
from gridlens.engine.tables.layout import Layout
from gridlens.engine.tables.limits import MAX_ROW_BYTES, require_rows
from gridlens.engine.tables.numerals import is_number
from gridlens.engine.tables.reading import SEPARATORS, Ambiguous
from gridlens.engine.tables.source import BLOCK_BYTES, Source

HASH = ord("#")


class Extent(NamedTuple):
    """Where a block lies in the text."""

    offset: int
    size: int
    line: int  # of its first record
    starts: Int32Array  # of its rows, from the offset


def line_numbers(cells: Cells, first: int, typed: bool) -> Int64Array:
    """The line of each record, and of the next. A sheet's row is one line whatever it holds."""
    heights = 1 + np.maximum(cells.records.breaks, 0) * (not typed)
    return np.concatenate(([first], first + np.cumsum(heights)))


class Indexer:
    def __init__(self, text: Source, name: str, layout: Layout, typed: bool, whole: bool) -> None:
        self._text, self._name, self._layout, self._typed = text, name, layout, typed
        self._whole = whole  # false for a preview, whose last line may be cut off
        self._separator = SEPARATORS[layout.separator]
        self._short_rows = self._first_short = 0
        self.notices: list[Notice] = []
        self.top = split(b"", self._separator)

    def _read(self, offset: int, records: int, line: int) -> Cells:
        """Split a block's worth of text, or more if that is needed to hold so many records."""
        size = BLOCK_BYTES
        while True:
            last = offset + size >= self._text.size
            cells = split(self._text.read(offset, size), self._separator, last and self._whole)
            if last or len(cells.widths) >= records:
                return cells
            if size >= MAX_ROW_BYTES:
                raise Ambiguous(
                    tr(
                        "Line {line:,} starts a row longer than {limit} MB, which is the limit. "
                        "Look for a quote that is never closed.",
                        line=line + len(cells.widths),
                        limit=MAX_ROW_BYTES >> 20,
                    )
                )
            size *= 2

    def extents(self, progress: Progress) -> Iterator[Extent]:
        above = len(self._layout.top)
        cells = self._read(0, above, 1)
        offset = int(cells.records.starts[min(above, len(cells.widths))])
        self.top = split(cells.data[:offset], self._separator)
        line, count = int(line_numbers(self.top, 1, self._typed)[-1]), 0
        while offset < self._text.size:
            progress.report(tr("Finding the rows"), offset / self._text.size)
            cells = self._read(offset, 1, line)
            size, records = int(cells.records.starts[-1]), self._rows(cells, line)
            if not size:
                break
            count += len(records)
            require_rows(count, self._name)
            yield Extent(offset, size, line, cells.records.starts[records])
            inside = 0 if self._typed else int(np.maximum(cells.records.breaks, 0).sum())
            offset, line = offset + size, line + len(cells.widths) + inside
        if self._short_rows:
            text = tr(
                "Rows with too few cells: {count:,}, the first on line {line:,}. "
                "Their last cells were taken to be empty.",
                count=self._short_rows,
                line=self._first_short,
            )
            self.notices.append(Notice(text))

    def _rows(self, cells: Cells, line: int) -> Int64Array:
        """The records that are rows. Only those that stand out are looked at one by one."""
        layout, widths, breaks = self._layout, cells.widths, cells.records.breaks
        data = np.frombuffer(cells.data, np.uint8)
        keep = widths > 0
        if b"#" in cells.data:
            starts = cells.records.starts[:-1]
            spaced = data.take(starts + 1, mode="clip") == SPACE
            for record in np.flatnonzero(
                (data[starts] == HASH) & (spaced | (widths != layout.width))
            ):
                keep[record] = not self._is_comment(cells.record(record))
        if not (keep & ((widths != layout.width) | (breaks != 0))).any():
            return np.flatnonzero(keep)
        lines = line_numbers(cells, line, self._typed)
        for record in np.flatnonzero(keep & (breaks != 0) & (not self._typed)):
            self._check_quotes(cells, int(record), int(lines[record]))
        for record in np.flatnonzero(keep & (widths > layout.width)):
            extra = cells.spans.pick(cells.cells_of(record)).pick(slice(layout.width, None))
            if extra.quoted.any() or "".join(cells.texts(extra)).strip():
                raise self._uneven(lines[record], widths[record])
        short = np.flatnonzero(keep & (widths < layout.width))
        # Without names or separators to go by, nothing shows which cell is missing.
        for record in short if layout.separator == "spaces" or not layout.header else ():
            if is_number(cells.record(record)[-1]):
                raise self._uneven(lines[record], widths[record])
        if len(short):
            self._short_rows += len(short)
            self._first_short = self._first_short or int(lines[short[0]])
        return np.flatnonzero(keep)

    def _is_comment(self, line: list[str]) -> bool:
        """Ids such as #8 start rows too."""
        fits = len(line) == self._layout.width or not line[0].startswith("# ")
        return line[0] == "#" or not (fits and any(map(is_number, line[1:])))

    def _check_quotes(self, cells: Cells, record: int, line: int) -> None:
        if cells.records.breaks[record] == OPEN_QUOTE:
            raise Ambiguous(
                tr("Line {line:,} opens a quote that is never closed. Correct the line.", line=line)
            )

    def _uneven(self, line: int, width: int) -> Ambiguous:
        return Ambiguous(
            tr(
                "Line {line:,} has {cells:,} cells where the table has {width:,}. "
                "Correct the line, or change the separator or the lines to skip.",
                line=line,
                cells=width,
                width=self._layout.width,
            )
        )
