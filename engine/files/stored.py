"""A table kept as text in a private file."""

import math
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate

import numpy as np

from gridlens.engine.arrays import Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.axes import names_an_axis
from gridlens.engine.files.cells import Cells, split
from gridlens.engine.files.index import Indexer, line_numbers
from gridlens.engine.files.layout import Layout
from gridlens.engine.files.names import is_unit
from gridlens.engine.files.numerals import is_missing, is_number
from gridlens.engine.files.options import Ambiguous, ReadOptions
from gridlens.engine.files.source import Kind, Source
from gridlens.engine.files.table import Block, Table
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice

_TOTALS = re.compile(
    r"(grand )?totals?|sum|summe|gesamt|mean|average|totaal|totale|итого|[合总總][计計]",
    re.IGNORECASE,
)
_LONGEST_FOOTER = 20


class StoredTable(Table):
    def __init__(
        self,
        text: Source,
        name: str,
        kind: Kind,
        layout: Layout,
        given: ReadOptions,
        progress: Progress,
        whole: bool = True,
    ) -> None:
        indexer = Indexer(text, layout, kind.typed, whole, progress)
        self._extents = list(indexer.extents(name))
        bounds = [0, *accumulate(len(extent.starts) for extent in self._extents)]
        super().__init__(name, layout, given, bounds)
        self.kind, self._text, self._top = kind, text, indexer.top
        if not self.row_count:
            raise Ambiguous(tr("{name} has no rows of data.", name=name))
        if kind is not Kind.PARQUET:
            self.footer = self._count_footer()
            self.notices = tuple(map(Notice, self._remarks(indexer)))

    def _remarks(self, indexer: Indexer) -> Iterator[str]:
        layout = self.layout
        below = layout.top[layout.skip + 1 :]
        unitless = below and not any(is_unit(cell) for line in below for cell in line)
        numbered = any(map(is_number, layout.header_cells)) and not any(
            map(names_an_axis, self.names)
        )
        if self._given.header is None and (unitless or numbered):
            yield tr(
                "Line {line:,} was read as part of the header. If it is a row, "
                "change the number of header lines.",
                line=len(layout.top),
            )
        end = self.lines([self.row_count - self.footer])[0] if self.footer else math.inf
        if 0 < indexer.first_short < end:
            yield tr(
                "Rows with too few cells: {count:,}, the first on line {line:,}. "
                "Their last cells were taken to be empty.",
                count=indexer.short_rows,
                line=indexer.first_short,
            )
        if self.footer:
            yield tr("From line {line:,} on, rows hold totals or notes and are skipped.", line=end)

    def _count_footer(self) -> int:
        last = self.rows(range(max(self.row_count - _LONGEST_FOOTER, 1), self.row_count))
        footer = 0
        for count, row in enumerate(reversed(last), 1):
            label, *rest = [cell.strip(" :") for cell in row if not is_missing(cell)] or [""]
            if any(map(is_number, [label, *rest])) and not _TOTALS.fullmatch(label):
                break
            # A name whose coordinates are blank is a row like any other.
            if _TOTALS.fullmatch(label) or (label and self._is_note(row)):
                footer = count
        return footer

    def _is_note(self, row: list[str]) -> bool:
        """Whether its only cell stands in a column of numbers."""
        [first] = self.rows([0])
        filled = [at for at, cell in enumerate(row) if cell.strip()]
        return len(filled) == 1 and is_number(first[filled[0]])

    def _locate(self, row: int) -> tuple[int, int]:
        if not 0 <= row < self.row_count:
            raise IndexError(row)
        index = bisect_right(self._bounds, row) - 1
        return index, row - self._bounds[index]

    def block(self, index: int) -> Block:
        offset, size, _, starts = self._extents[index]
        cells = split(self._text.read(offset, size), self.separator)
        every = len(starts) == len(cells.records.stops)
        records = np.arange(len(starts)) if every else np.searchsorted(cells.records.starts, starts)
        return Block(cells, records, slice(*self._bounds[index : index + 2]))

    def top(self) -> Cells:
        return self._top

    def rows(self, indices: Sequence[int] | Int64Array) -> list[list[str]]:
        found, width = [], len(self.names)
        for index, at in map(self._locate, map(int, indices)):
            offset, size, _, starts = self._extents[index]
            start, stop = [*starts[at : at + 2].tolist(), size][:2]
            cells = split(self._text.read(offset + start, stop - start), self.separator).record(0)
            found.append((cells + [""] * width)[:width])
        return found

    def lines(self, rows: Sequence[int] | Int64Array) -> list[int]:
        places = [self._locate(int(row)) for row in rows]
        lines = {}
        for index in {index for index, _ in places}:
            cells, records, _ = self.block(index)
            lines[index] = line_numbers(cells, self._extents[index].line, self.kind.typed)[records]
        return [int(lines[index][at]) for index, at in places]

    def close(self) -> None:
        self._text.close()
        if self.original:
            self.original.close()
