"""Walk through a text once: note where each row starts, and check that the rows line up."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.cells import OPEN_QUOTE, SPACE, Cells, split
from gridlens.engine.files.layout import Layout
from gridlens.engine.files.limits import MAX_ROW_BYTES, require_rows
from gridlens.engine.files.numerals import is_number
from gridlens.engine.files.options import SEPARATORS, Ambiguous
from gridlens.engine.files.source import BLOCK_BYTES, Source
from gridlens.engine.files.trial import is_remark
from gridlens.engine.language import tr

_MARKS_COMMENT = np.isin(np.arange(256), list(b"#%/"))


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
    def __init__(
        self, text: Source, layout: Layout, typed: bool, whole: bool, progress: Progress
    ) -> None:
        self._text, self._layout, self._typed, self._progress = text, layout, typed, progress
        self._whole = whole  # false for a preview, whose last line may be cut off
        self._separator = SEPARATORS[layout.separator]
        named = [at for at, name in enumerate(layout.header_cells, 1) if name.strip()]
        self._named_width = max(named, default=layout.width)
        self.short_rows = self.first_short = 0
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

    def extents(self, name: str) -> Iterator[Extent]:
        above = len(self._layout.top)
        cells = self._read(0, above, 1)
        offset = int(cells.records.starts[min(above, len(cells.widths))])
        self.top = split(cells.data[:offset], self._separator)
        line, count = int(line_numbers(self.top, 1, self._typed)[-1]), 0
        while offset < self._text.size:
            self._progress.report(tr("Finding the rows"), offset / self._text.size)
            cells = self._read(offset, 1, line)
            size, records = int(cells.records.starts[-1]), self._rows(cells, line)
            if not size:
                break
            count += len(records)
            require_rows(count, name)
            yield Extent(offset, size, line, cells.records.starts[records])
            inside = 0 if self._typed else int(np.maximum(cells.records.breaks, 0).sum())
            offset, line = offset + size, line + len(cells.widths) + inside

    def _rows(self, cells: Cells, line: int) -> Int64Array:
        """The records that are rows. Only those that stand out are looked at one by one."""
        width, widths = self._layout.width, cells.widths
        data, starts = np.frombuffer(cells.data, np.uint8), cells.records.starts[:-1]
        keep = widths > 0
        marked = np.flatnonzero(_MARKS_COMMENT.take(data.take(starts)))
        second, third = (data.take(starts[marked] + at, mode="clip") for at in (1, 2))
        unlike = (widths[marked] != width) | (second == SPACE) | (third == SPACE)
        for record in self._each(marked[unlike]):
            keep[record] = not is_remark(cells.record(record), width)
        if (keep & ((widths != width) | (cells.records.breaks != 0))).any():
            self._check(cells, keep, line_numbers(cells, line, self._typed))
        return np.flatnonzero(keep)

    def _each(self, records: Int64Array) -> Iterator[int]:
        for record in records.tolist():
            self._progress.check()
            yield record

    def _check(self, cells: Cells, rows: BoolArray, lines: Int64Array) -> None:
        layout, widths = self._layout, cells.widths
        for record in self._each(np.flatnonzero(rows & (cells.records.breaks != 0))):
            if not self._typed and self._has_stray_quote(cells, record):
                raise Ambiguous(
                    tr(
                        "Line {line:,} opens a quote that it does not close. Correct the line.",
                        line=lines[record],
                    )
                )
        for record in self._each(np.flatnonzero(rows & (widths > layout.width))):
            extra = cells.spans.pick(cells.cells_of(record)).pick(slice(layout.width, None))
            if extra.quoted.any() or "".join(cells.texts(extra)).strip():
                raise self._uneven(lines[record], widths[record])
        short = np.flatnonzero(rows & (widths < self._named_width))
        if layout.separator == "spaces" or not layout.header:  # any cell may be the missing one
            for record in self._each(short):
                if any(map(is_number, cells.record(record)[-2:])):
                    raise self._uneven(lines[record], widths[record])
        if len(short):
            self.short_rows += len(short)
            self.first_short = self.first_short or int(lines[short[0]])

    def _has_stray_quote(self, cells: Cells, record: int) -> bool:
        """Whether a quote is left open, or two of them, such as ditto marks, swallow rows."""
        starts, _, stops, breaks = cells.records
        text = cells.data[starts[record] : stops[record]].decode(errors="replace")
        parts = [line.split(self._separator.strip(" ") or None) for line in text.splitlines()]
        return bool(breaks[record] == OPEN_QUOTE) or all(
            len(part) == self._layout.width and sum(map(is_number, part)) > 1 for part in parts
        )

    def _uneven(self, line: int, width: int) -> Ambiguous:
        return Ambiguous(
            tr(
                "Line {line:,} does not fit a table of {width:,} columns: it has {cells:,}. "
                "Correct the line, or change the separator or the lines to skip.",
                line=line,
                cells=width,
                width=self._layout.width,
            )
        )
