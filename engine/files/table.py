"""A table of text cells, read a block of rows at a time so that memory holds only numbers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.cells import Cells, Spans
from gridlens.engine.files.convert import distinct, plain_numbers
from gridlens.engine.files.layout import Layout
from gridlens.engine.files.names import unit_of
from gridlens.engine.files.numerals import (
    Convention,
    find_convention,
    is_number,
    is_numeric,
    to_number,
)
from gridlens.engine.files.options import DECIMALS, SEPARATORS, Ambiguous, ReadOptions
from gridlens.engine.files.source import Kind, Source
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError, Notice

T = TypeVar("T")

MAX_CATEGORIES = 1_000_000
_SAMPLE_ROWS, _SAMPLE_CELLS = 300, 6000


class Block(NamedTuple):
    cells: Cells
    records: Int64Array  # those that are rows, as against blank lines, titles and comments
    rows: slice  # of the table

    def column(self, column: int) -> Spans:
        return self.cells.column(self.records, column)


class Table(ABC):
    """Rows and columns count from 0. Any thread may read it."""

    source: Path | None = None
    original: Source | None = None
    kind = Kind.MADE
    digest = ""
    notices: tuple[Notice, ...] = ()
    footer = 0  # last rows that hold totals or notes, and so no points

    def __init__(
        self, name: str, layout: Layout, given: ReadOptions, bounds: Sequence[int]
    ) -> None:
        self.name, self.layout, self.names = name, layout, layout.names
        self.separator = SEPARATORS[layout.separator]
        self.row_count = bounds[-1]
        self._given = given
        self._bounds = bounds  # each block's first row, and the number of rows

    @abstractmethod
    def block(self, index: int) -> Block: ...

    @abstractmethod
    def rows(self, indices: Sequence[int] | Int64Array) -> list[list[str]]: ...

    @abstractmethod
    def lines(self, rows: Sequence[int] | Int64Array) -> list[int]:
        """Where rows stand in the source, from 1."""

    @abstractmethod
    def top(self) -> Cells:
        """The lines above the first row."""

    def close(self) -> None:  # noqa: B027
        """Release the private copy. Garbage collection does so too."""

    @cached_property
    def sample(self) -> list[Sequence[str]]:
        """Each column's cells in some rows from all over the table, in order."""
        points = self.row_count - self.footer
        count = min(points, _SAMPLE_ROWS, max(_SAMPLE_CELLS // len(self.names), 12))
        # The golden ratio spreads them evenly, and never in step with a pattern in the rows.
        places = np.arange(count) * 0.6180339887 % 1 * points
        spread = places.astype(np.int64) if points > count else np.arange(points)
        rows = self.rows(np.union1d(np.arange(min(points, count // 4 + 1)), spread))
        return list(zip(*rows, strict=True)) or [()] * len(self.names)

    @cached_property
    def numeric(self) -> tuple[int, ...]:
        columns = enumerate(zip(self.sample, self.names, strict=True))
        return tuple(at for at, (texts, name) in columns if is_numeric(texts, unit_of(name)))

    @cached_property
    def convention(self) -> Convention:
        if self._given.decimal:
            return Convention(DECIMALS[self._given.decimal], [""] * len(self.names))
        numeric = set(self.numeric)
        columns = [texts if at in numeric else () for at, texts in enumerate(self.sample)]
        return find_convention(columns, [unit_of(name) for name in self.names], self.separator)

    @property
    def reading(self) -> ReadOptions:
        return ReadOptions(
            encoding=self._given.encoding,
            separator=self.layout.separator,
            decimal="point" if self.convention.mark == "." else "comma",
            skip=self.layout.skip,
            header=self.layout.header,
            sheet=self._given.sheet,
        )

    @property
    def description(self) -> str:
        return self.kind.describe(self.reading)

    def came_from(self, path: Path) -> bool:
        """Whether `path` is the source file, by any name."""
        source = self.source
        return source is not None and source.exists() and path.exists() and path.samefile(source)

    def column(self, wanted: int | str) -> int:
        """Find a column by index or by name, forgiving letter case and spaces at the ends."""
        if isinstance(wanted, str):
            for form in (str, lambda name: " ".join(name.split()).casefold()):
                known = [form(name) for name in self.names]
                if form(wanted) in known:
                    return known.index(form(wanted))
        elif 0 <= wanted < len(self.names):
            return int(wanted)
        raise GridLensError(
            tr(
                "{name} has no column {column}. Its columns are: {columns}.",
                name=self.name,
                column=repr(wanted) if isinstance(wanted, str) else wanted + 1,
                columns=", ".join(self.names[:40]) + (", …" if len(self.names) > 40 else ""),
            )
        )

    def scan(
        self, work: Callable[[Block], T], stage: str, progress: Progress | None
    ) -> Iterator[T]:
        """Work on every block, on all cores, and give the results in order."""
        progress = progress or Progress()
        count = len(self._bounds) - 1
        step = min(2 * WORKERS.threads, 16)
        for first in range(0, count, step):
            progress.report(stage, first / count)

            def several(start: int, stop: int, first: int = first) -> list[T]:
                indices = range(first + start, first + stop)
                return [work(self.block(index)) for index in indices if not progress.cancelled]

            for results in WORKERS.slices(several, min(step, count - first), grain=1):
                progress.check()
                yield from results

    def numbers(
        self, columns: Sequence[int | str], progress: Progress | None = None, strict: bool = True
    ) -> FloatArray:
        """The columns' values, with NaN for missing ones. `strict` refuses any other text."""
        chosen = [self.column(column) for column in columns]
        require_memory(8 * self.row_count * len(chosen), tr("Reading {name}", name=self.name))
        values = np.empty((self.row_count, len(chosen)))

        watched = progress or Progress()

        def fill(block: Block) -> None:
            for at, column in enumerate(chosen):
                values[block.rows, at] = self._block_numbers(block, column, strict, watched)

        for _ in self.scan(fill, tr("Reading numbers"), progress):
            pass
        return values

    def _block_numbers(
        self, block: Block, column: int, strict: bool, progress: Progress
    ) -> FloatArray:
        spans, convention = block.column(column), self.convention
        mark, unit = convention.mark, unit_of(self.names[column])
        values = plain_numbers(block.cells, spans, mark.strip(convention.doubts[column]))
        values[max(self.row_count - self.footer - block.rows.start, 0) :] = np.nan
        odd = np.flatnonzero(np.isinf(values))
        codes, texts = distinct(block.cells, spans.pick(odd))
        found = []
        for code, text in enumerate(texts):
            progress.check()
            found.append(to_number(text, mark, unit))
            if strict and (found[code] is None or convention.in_doubt(text, column, unit)):
                row = block.rows.start + int(odd[np.argmax(codes == code)])
                raise self._bad_cell(row, column, text)
        values[odd] = np.array(found, np.float64)[codes]
        return values

    def _bad_cell(self, row: int, column: int, text: str) -> GridLensError:
        name = self.names[column]
        cell = {"line": self.lines([row])[0], "column": name, "text": repr(text.strip()[:40])}
        if is_number(text, unit_of(name)):
            return Ambiguous(
                tr(
                    "Line {line:,}, “{column}”: the decimal mark in {text} is in doubt. "
                    "Choose the decimal mark, or correct the cell.",
                    **cell,
                )
            )
        return GridLensError(
            tr(
                "Line {line:,}, “{column}”: {text} is not a number. "
                "Correct or empty the cell, or choose another column.",
                **cell,
            )
        )

    def categories(
        self, column: int | str, progress: Progress | None = None
    ) -> tuple[Int32Array, tuple[str, ...]]:
        """A code for each row, -1 if its cell is empty, and the text of each code."""
        at = self.column(column)
        require_memory(4 * self.row_count, tr("Reading {name}", name=self.name))
        codes, known = np.empty(self.row_count, np.int32), {"": -1}
        for rows, local, texts in self.scan(
            lambda block: (block.rows, *distinct(block.cells, block.column(at))),
            tr("Reading categories"),
            progress,
        ):
            shared = [known.setdefault(text.strip(), len(known) - 1) for text in texts]
            codes[rows] = np.array(shared, np.int32)[local]
            if len(known) > MAX_CATEGORIES + 1:
                raise GridLensError(
                    tr(
                        "Column {column} has over {limit:,} different values. Choose another.",
                        column=self.names[at],
                        limit=MAX_CATEGORIES,
                    )
                )
        return codes, tuple(known)[1:]

    def to_text(self, progress: Progress | None = None) -> str:
        """Text from which `table_from_text` makes this table again."""
        parts = self.scan(lambda block: block.cells.data, tr("Saving the rows"), progress)
        return "".join(part.decode() for part in (self.top().data, *parts))
