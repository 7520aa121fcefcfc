"""A table of typed columns, read a block of rows at a time so that memory holds only numbers."""

import copy
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.files.columns import ArrayColumn, Column, ColumnType, Part, csv_record, text_of
from gridlens.engine.files.dates import are_dates, find_order, is_date, to_seconds
from gridlens.engine.files.formats import Format
from gridlens.engine.files.names import unique, unit_of
from gridlens.engine.files.numerals import Convention, is_number, is_numeric, to_number
from gridlens.engine.files.options import DECIMALS, Ambiguous, DayOrMonth, ReadOptions
from gridlens.engine.language import tr
from gridlens.engine.memory import available_memory, require_memory
from gridlens.engine.messages import GridLensError, Notice

Indices = Sequence[int] | Int64Array

MAX_CATEGORIES = 1_000_000
_SAMPLE_ROWS, _SAMPLE_CELLS, _SKETCH_CELLS = 300, 6000, 200_000
_BLOCK_CELLS, _FEWEST_ROWS = 1 << 19, 256
_PASS_BYTES = 1 << 30  # of numbers that `each_numbers` holds at a time


@dataclass(frozen=True)
class Header:
    """The lines above the first row: titles, then `count` lines of names and units."""

    top: list[list[Any]]
    count: int
    width: int
    named_line: int | None  # which line of `top` holds the names
    unnamed: int = 0  # leading columns that the header leaves out

    @classmethod
    def of(cls, names: Sequence[str]) -> Header:
        return cls([list(names)], 1, len(names), 0)

    @property
    def skip(self) -> int:
        return len(self.top) - self.count

    @cached_property
    def cells(self) -> list[str]:
        """The names exactly as the file has them."""
        line = [] if self.named_line is None else map(text_of, self.top[self.named_line])
        return [*[""] * self.unnamed, *line, *[""] * self.width][: self.width]

    @property
    def names(self) -> tuple[str, ...]:
        """As they are shown: none is empty or repeated."""
        cells = [" ".join(cell.split()) for cell in self.cells]
        cells[:1] = [cell.lstrip("#/ ") or cell for cell in cells[:1]]  # a header in a comment
        return tuple(unique([cell or f"column {at}" for at, cell in enumerate(cells, 1)]))


class Block(NamedTuple):
    rows: slice
    columns: list[Column]


def block_rows(width: int) -> int:
    return max(_BLOCK_CELLS // max(width, 1), _FEWEST_ROWS)


class Table(ABC):
    """Rows and columns count from 0. Any thread may read it.

    A subclass stores the rows in parts, which `bounds` delimits, and hands them over in blocks.
    """

    source: Path | None = None
    format: Format | None = None  # of the source
    digest = ""  # SHA-256 of the source as it was read
    written_digest = ""  # and of our own export, once that has replaced it
    notices: tuple[Notice, ...] = ()
    position: tuple[int, ...] = ()  # the coordinates, where the format says which they are
    crs, crs_name = "", ""  # the reference system of those
    long_tailed: frozenset[int] = frozenset()  # columns that their field always shows through asinh
    footer = 0  # last rows that hold totals or notes, and so no points
    typed = True  # false where every cell is text, whatever it stands for
    separator, encoding = ",", "utf-8"  # of a text export
    _kept: dict[object, Any] | None = None  # columns that were read, if it remembers them

    def __init__(
        self,
        name: str,
        header: Header,
        given: ReadOptions,
        bounds: Sequence[int],
        declared: Sequence[ColumnType | None] = (),
    ) -> None:
        self.name, self.header, self.names, self.given = name, header, header.names, given
        self.units = tuple(map(unit_of, self.names))
        self.bounds, self.row_count = bounds, bounds[-1]  # each part's first row, then the count
        self._declared = tuple(declared) or (None,) * header.width
        self._derived: tuple[NDArray[Any] | Part, ...] = ()
        self.factors: dict[int, float] = {}  # by column: what turns its numbers into degrees

    @abstractmethod
    def blocks(self, part: int, columns: Sequence[int]) -> Iterator[Block]:
        """These of the file's own columns, for all the rows of a part."""

    @abstractmethod
    def own_cells(self, rows: Int64Array) -> list[Sequence[Any]]:
        """The values in each of these rows."""

    def origin(self) -> list[str]:
        """How the table was read, in phrases."""
        return [tr(self.format.title) if self.format else tr("Generated data")]

    def lost_in_export(self, path: Path) -> list[str]:
        """What the source, at `path`, holds that an export in its place would not."""
        return []

    def lines(self, rows: Indices) -> list[int]:
        """Where rows stand in the source, from 1."""
        return [int(row) + len(self.header.top) + 1 for row in rows]

    def close(self) -> None:  # noqa: B027
        """Release the private copy. Garbage collection does so too."""

    def derive(self, columns: Mapping[str, NDArray[Any] | Part]) -> Self:
        """The table with computed columns after the file's own. Exports leave them out."""
        if any(not isinstance(v, Part) and len(v) != self.row_count for v in columns.values()):
            raise ValueError("a derived column needs a value for each row")
        table = copy.copy(self)
        for cached in ("_sampled", "sample", "types", "numeric", "dated", "convention"):
            vars(table).pop(cached, None)
        table.names += tuple(unique(list(columns), self.names))
        table.units += tuple(map(unit_of, columns))
        table._derived += tuple(columns.values())
        table._declared += tuple(
            ColumnType.NUMBER if isinstance(one, Part) else ColumnType.of_array(one)
            for one in columns.values()
        )
        return table

    def remembering(self) -> Self:
        """The table for many runs in a row, which reads each column once while memory allows."""
        table = copy.copy(self)
        table._kept = {}
        return table

    def cells(self, rows: Indices) -> list[list[Any]]:
        chosen = np.asarray(rows, np.int64)
        if ((chosen < 0) | (chosen >= self.row_count)).any():
            raise IndexError(rows)
        cells = self.own_cells(chosen)
        derived = (
            [one.number(row[one.column]) for row in cells]
            if isinstance(one, Part)
            else ArrayColumn(one[chosen]).values()
            for one in self._derived
        )
        return [[*own, *more] for own, *more in zip(cells, *derived, strict=True)]

    def rows(self, rows: Indices) -> list[list[str]]:
        return [list(map(text_of, row)) for row in self.cells(rows)]

    def sample_rows(self, points: int, count: int) -> Int64Array:
        # The golden ratio spreads them evenly, and never in step with a pattern in the rows.
        places = np.arange(count) * 0.6180339887 % 1 * points
        spread = places.astype(np.int64) if points > count else np.arange(points)
        return np.union1d(np.arange(min(points, count // 4 + 1)), spread)

    @cached_property
    def _sampled(self) -> list[Sequence[Any]]:
        points = self.row_count - self.footer
        count = min(points, _SAMPLE_ROWS, max(_SAMPLE_CELLS // len(self.names), 12))
        rows = self.cells(self.sample_rows(points, count))
        return list(zip(*rows, strict=True)) or [()] * len(self.names)

    @cached_property
    def sample(self) -> list[Sequence[str]]:
        """Each column's cells in some rows from all over the table, in order."""
        return [list(map(text_of, values)) for values in self._sampled]

    def sample_numbers(self, column: int) -> FloatArray:
        """The numbers among a column's sampled cells."""
        values = self._values(self._sampled[column], column)
        return values[np.isfinite(values)]

    def some_numbers(self, columns: Sequence[int], count: int) -> FloatArray:
        """The columns' values in about so many rows from all over the table."""
        count = min(count, _SKETCH_CELLS // len(self.names) + _SAMPLE_ROWS // 10)
        rows = self.cells(self.sample_rows(self.row_count - self.footer, count))
        return np.column_stack([self._values([row[at] for row in rows], at) for at in columns])

    def _values(self, cells: Sequence[Any], column: int) -> FloatArray:
        if column in self.dated:
            return np.array(
                [to_seconds(text_of(one), self.date_order) for one in cells], np.float64
            )
        mark, unit = self.convention.mark, self.units[column]
        found = [
            to_number(text_of(one), mark if isinstance(one, str) else ".", unit) for one in cells
        ]
        return np.array(found, np.float64) * self.factors.get(column, 1)

    def written_numbers(self, column: int) -> list[str]:
        """The sampled cells that are stored as text, if the column is one of numbers."""
        numeric = self.types[column] is ColumnType.NUMBER
        return [cell for cell in self._sampled[column] if numeric and isinstance(cell, str)]

    @cached_property
    def types(self) -> tuple[ColumnType, ...]:
        """As the file declares them, or else as most of the sampled cells have them."""

        def judged(column: int) -> ColumnType:
            if is_numeric(self.sample[column], self.units[column]):
                return ColumnType.NUMBER
            if are_dates(self.sample[column]):
                return ColumnType.TIME
            kinds = Counter(ColumnType.of(cell) for cell in self._sampled[column] if text_of(cell))
            return max(kinds, key=kinds.__getitem__, default=ColumnType.TEXT)

        return tuple(kind or judged(at) for at, kind in enumerate(self._declared))

    @cached_property
    def numeric(self) -> tuple[int, ...]:
        return tuple(at for at, kind in enumerate(self.types) if kind is ColumnType.NUMBER)

    @cached_property
    def dated(self) -> tuple[int, ...]:
        """The columns of dates or times, whose numbers are seconds since 1970 in UTC."""
        return tuple(at for at, kind in enumerate(self.types) if kind is ColumnType.TIME)

    @cached_property
    def date_order(self) -> str | None:
        return self.given.dates or find_order(t for at in self.dated for t in self.sample[at])

    @cached_property
    def convention(self) -> Convention:
        if self.given.decimal:
            return Convention(DECIMALS[self.given.decimal], [""] * len(self.names))
        columns = [self.written_numbers(at) for at in range(len(self.names))]
        return Convention.find(columns, self.units, self.separator)

    @property
    def reading(self) -> ReadOptions:
        """Every option, resolved."""
        decimal = "point" if self.convention.mark == "." else "comma"
        angles = self.given.angles or ("degrees" if self.factors else None)
        found = replace(self.given, decimal=decimal, dates=self.date_order, angles=angles)
        return replace(found, skip=self.header.skip, header=self.header.count)

    @property
    def description(self) -> str:
        parts, header = self.origin(), self.header
        if header.skip:
            parts.append(tr("lines set aside: {count:,}", count=header.skip))
        if header.count != 1:
            several = tr("{count} header lines", count=header.count)
            parts.append(several if header.count else tr("no header"))
        return " · ".join(parts)

    def title(self, column: int) -> str:
        """A column's name, with any unit that the file states apart from it."""
        name, unit = self.names[column], self.units[column]
        return name if unit in ("", "deg", unit_of(name)) else f"{name} [{unit}]"

    def came_from(self, path: Path) -> bool:
        """Whether `path` is the source file, by any name."""
        source = self.source
        return source is not None and source.exists() and path.exists() and path.samefile(source)

    def column(self, wanted: int | str) -> int:
        """Find a column by index or by name, forgiving letter case and spaces at the ends."""
        if isinstance(wanted, str):
            for known in (self.names, self.header.cells):
                if wanted in known:
                    return known.index(wanted)
            folded = [name.casefold() for name in self.names]
            if (loose := " ".join(wanted.split()).casefold()) in folded:
                return folded.index(loose)
        elif 0 <= wanted < len(self.names):
            return int(wanted)
        raise GridLensError(
            "{name} has no column {column}. Its columns are: {columns}.",
            name=self.name,
            column=repr(wanted) if isinstance(wanted, str) else wanted + 1,
            columns=", ".join(self.names[:40]) + (", …" if len(self.names) > 40 else ""),
        )

    def map_parts[T](self, work: Callable[[int], T], stage: str, progress: Progress) -> Iterator[T]:
        """Work on every part, on all cores, and give the results in order."""
        count, step = len(self.bounds) - 1, min(2 * WORKERS.threads, 16)
        for first in range(0, count, step):
            progress.report(stage, first / count)

            def one(part: int, _: int, first: int = first) -> T:
                return work(first + part)

            yield from WORKERS.blocks(one, min(step, count - first), progress, size=1)

    def scan[T](
        self, columns: Sequence[int], work: Callable[[Block], T], stage: str, progress: Progress
    ) -> Iterator[T]:
        """Work on these columns in one pass over the rows."""
        width = self.header.width
        wanted = [at if at < width else self._derived[at - width] for at in columns]
        sources = (one.column if isinstance(one, Part) else one for one in wanted)
        own = list(dict.fromkeys(one for one in sources if not isinstance(one, np.ndarray)))

        def cells(one: int | Part | NDArray[Any], rows: slice, stored: dict[int, Column]) -> Column:
            if isinstance(one, Part):
                return stored[one.column].part(one)
            return ArrayColumn(one[rows]) if isinstance(one, np.ndarray) else stored[one]

        def each(part: int) -> list[T]:
            results = []
            for rows, stored in self.blocks(part, own):
                progress.check()
                taken = dict(zip(own, stored, strict=True))
                results.append(work(Block(rows, [cells(one, rows, taken) for one in wanted])))
            return results

        return chain.from_iterable(self.map_parts(each, stage, progress))

    def numbers(
        self, columns: Sequence[int | str], progress: Progress = UNWATCHED, strict: bool = True
    ) -> FloatArray:
        """The columns' values, with NaN for missing ones. `strict` refuses any other cell."""
        chosen = [self.column(column) for column in columns]
        require_memory(8 * self.row_count * len(chosen), tr("Reading {name}", name=self.name))
        if self._kept and (key := (*chosen, strict)) in self._kept:
            return np.array(self._kept[key])
        values = np.empty((self.row_count, len(chosen)))

        def fill(block: Block) -> None:
            for at, (column, cells) in enumerate(zip(chosen, block.columns, strict=True)):
                values[block.rows, at] = self._numbers(column, cells, block.rows, strict, progress)

        list(self.scan(chosen, fill, tr("Reading numbers"), progress))
        if self._kept is not None and values.nbytes < available_memory() // 8:
            self._kept[*chosen, strict] = values.copy()
        return values

    def each_numbers(
        self, columns: Sequence[int], progress: Progress = UNWATCHED
    ) -> Iterator[FloatArray]:
        """Many columns one by one, with NaN where a cell is no number, in few passes."""
        step = max(min(_PASS_BYTES, available_memory() // 4) // (8 * self.row_count or 1), 1)
        for first in range(0, len(columns), step):
            values = self.numbers(columns[first : first + step], progress, strict=False)
            yield from map(np.ascontiguousarray, values.T)

    def _numbers(
        self, column: int, cells: Column, rows: slice, strict: bool, progress: Progress
    ) -> FloatArray:
        convention, unit = self.convention, self.units[column]
        dated, factor = column in self.dated, self.factors.get(column, 1)
        derived = self._derived[column - self.header.width] if column >= self.header.width else None
        if isinstance(derived, Part):
            convention = Convention(derived.mark, [""] * len(self.names))
        mark = convention.mark
        values = cells.seconds() if dated else cells.numbers(mark.strip(convention.doubts[column]))
        values[max(self.row_count - self.footer - rows.start, 0) :] = np.nan
        if not len(odd := np.flatnonzero(np.isinf(values))):
            return values if factor == 1 else values * factor
        codes, texts = cells.take(odd).distinct()
        found = []
        for code, text in enumerate(texts):
            progress.check()
            value = to_seconds(text, self.date_order) if dated else to_number(text, mark, unit)
            found.append(value)
            bad = value is None or convention.in_doubt(text, column, unit)
            if bad and (strict or (dated and not self.date_order and is_date(text))):
                raise self._bad_cell(rows.start + int(odd[np.argmax(codes == code)]), column, text)
        values[odd] = np.array(found, np.float64)[codes]
        return values * factor

    def _bad_cell(self, row: int, column: int, text: str) -> GridLensError:
        name = self.names[column]
        cell = {"line": self.lines([row])[0], "column": name, "text": repr(text.strip()[:40])}
        if column in self.dated and is_date(text):
            return DayOrMonth(
                "Line {line:,}, “{column}”: day and month are in doubt in {text}. "
                "Choose which comes first in dates.",
                **cell,
            )
        if column in self.dated:
            return GridLensError(
                "Line {line:,}, “{column}”: {text} is not a date. "
                "Correct or empty the cell, or choose another column.",
                **cell,
            )
        if is_number(text, self.units[column]):
            return Ambiguous(
                "Line {line:,}, “{column}”: the decimal mark in {text} is in doubt. "
                "Choose the decimal mark, or correct the cell.",
                **cell,
            )
        return GridLensError(
            "Line {line:,}, “{column}”: {text} is not a number. "
            "Correct or empty the cell, or choose another column.",
            **cell,
        )

    def distinct(
        self, column: int, progress: Progress
    ) -> Iterable[tuple[slice, Int32Array, list[str]]]:
        """Block by block: the rows, a code for each, and the text of each code."""
        if self._kept and column in self._kept:
            return list(self._kept[column])
        stage = tr("Reading categories")
        blocks = self.scan([column], lambda b: (b.rows, *b.columns[0].distinct()), stage, progress)
        return blocks if self._kept is None else list(self._kept.setdefault(column, [*blocks]))

    def categories(
        self, column: int | str, progress: Progress = UNWATCHED
    ) -> tuple[Int32Array, tuple[str, ...]]:
        """A code for each row, -1 if its cell is empty, and the text of each code."""
        at = self.column(column)
        require_memory(4 * self.row_count, tr("Reading {name}", name=self.name))
        codes, known = np.empty(self.row_count, np.int32), {"": -1}
        for rows, local, texts in self.distinct(at, progress):
            shared = [known.setdefault(text.strip(), len(known) - 1) for text in texts]
            codes[rows] = np.array(shared, np.int32)[local]
            if len(known) > MAX_CATEGORIES + 1:
                raise GridLensError(
                    "Column {column} has over {limit:,} different values. Choose another.",
                    column=self.names[at],
                    limit=MAX_CATEGORIES,
                )
        return codes, tuple(known)[1:]

    def csv_records(self, columns: Sequence[Column]) -> bytes:
        rows = zip(*(column.values() for column in columns), strict=True)
        return "".join(map(csv_record, rows)).encode(errors="replace")

    def to_csv(self, progress: Progress = UNWATCHED) -> str:
        """Text that gives the same numbers when it is read under `reading`."""
        own, stage = range(self.header.width), tr("Saving the rows")
        parts = self.scan(own, lambda b: self.csv_records(b.columns), stage, progress)
        return csv_record(self.header.cells) + "".join(part.decode() for part in parts)

    def to_text(self, progress: Progress = UNWATCHED) -> str:
        """Text from which `table_from_text` makes this table again."""
        return self.to_csv(progress)


class ArrayTable(Table):
    """Columns in numpy arrays. A reader whose library gives those needs no more than this."""

    def __init__(
        self, name: str, header: Header, given: ReadOptions, arrays: Sequence[NDArray[Any]]
    ) -> None:
        [count] = {len(array) for array in arrays}
        bounds = [*range(0, count, block_rows(8 * len(arrays))), count]
        super().__init__(name, header, given, bounds, [*map(ColumnType.of_array, arrays)])
        self.arrays = arrays

    def blocks(self, part: int, columns: Sequence[int]) -> Iterator[Block]:
        rows = slice(*self.bounds[part : part + 2])
        yield Block(rows, [ArrayColumn(self.arrays[column][rows]) for column in columns])

    def own_cells(self, rows: Int64Array) -> list[Sequence[Any]]:
        return list(zip(*(ArrayColumn(array[rows]).values() for array in self.arrays), strict=True))
