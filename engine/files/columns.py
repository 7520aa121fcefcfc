"""Typed cells: what every format hands over, some rows of one column at a time."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.files.numerals import to_number


class ColumnType(Enum):
    """Each lists the Python types of its cells. Anything else, such as a list, counts as text."""

    NUMBER = (int, float, Decimal)
    TEXT = (str,)
    TRUTH = (bool,)
    TIME = (date, datetime, time)
    DURATION = (timedelta,)

    @classmethod
    def of(cls, cell: object) -> ColumnType:
        return _OF_CELL.get(type(cell), cls.TEXT)

    @classmethod
    def of_array(cls, array: NDArray[Any]) -> ColumnType | None:
        """None where only the cells can tell."""
        kinds = dict.fromkeys("iuf", cls.NUMBER) | {
            "b": cls.TRUTH,
            "M": cls.TIME,
            "m": cls.DURATION,
        }
        return kinds.get(array.dtype.kind)


_OF_CELL: dict[type, ColumnType] = {one: kind for kind in ColumnType for one in kind.value}


def text_of(value: object) -> str:
    """A cell as it is shown. A duration counts hours, as spreadsheets do: 36:00:00."""
    if isinstance(value, timedelta):
        hours, rest = divmod(abs(value), timedelta(hours=1))
        return f"{'-' * (value.days < 0)}{hours}{str(rest)[1:]}"
    return "" if value is None or value != value else str(value)


def csv_record(values: Iterable[object]) -> str:
    """Comma-separated cells, with quotes around text."""
    cells = []
    for value in values:
        text = text_of(value)
        quoted = text and ColumnType.of(value) is ColumnType.TEXT
        cells.append('"' + text.replace('"', '""') + '"' if quoted else text)
    return (",".join(cells) or '""') + "\n"


class Part(NamedTuple):
    """A number within each of a column's cells, such as the x of POINT (x y)."""

    column: int
    pattern: str  # matches any cell, in Python and in RE2
    group: int
    mark: str

    def text(self, cell: object) -> str:
        found = re.match(self.pattern, text_of(cell))
        return (found and found[self.group]) or ""

    def number(self, cell: object) -> float:
        value = to_number(self.text(cell), self.mark)
        return np.nan if value is None else value


class Column(ABC):
    @abstractmethod
    def values(self) -> list[Any]:
        """The cells as Python objects. An empty one is None, NaN or ""."""

    @abstractmethod
    def take(self, rows: Int64Array) -> Column: ...

    def numbers(self, mark: str) -> FloatArray:
        """A new array, with infinity where a cell needs a closer look. `mark` may be empty."""
        kinds = ColumnType.NUMBER.value
        return np.array([v if type(v) in kinds else np.inf for v in self.values()], np.float64)

    def seconds(self) -> FloatArray:
        """As `numbers`, for dates and times."""
        return np.full(len(self.values()), np.inf)

    def part(self, part: Part) -> Column:
        return ArrayColumn(np.array([*map(part.text, self.values())], object))

    def distinct(self) -> tuple[Int32Array, list[str]]:
        """A code for each cell, and the text of each code, in order of first appearance."""
        known: dict[str, int] = {}
        codes = [known.setdefault(text_of(value), len(known)) for value in self.values()]
        return np.array(codes, np.int32), list(known)


class ArrayColumn(Column):
    """In a numpy array. One of objects can mix types, as a sheet's column does."""

    def __init__(self, array: NDArray[Any]) -> None:
        self.array = array

    def values(self) -> list[Any]:
        array = self.array
        if array.dtype.kind in "Mm" and np.datetime_data(array.dtype)[0] == "ns":
            array = array.astype(f"{array.dtype.kind}8[us]")  # Python has no nanoseconds
        return list(array.tolist())

    def take(self, rows: Int64Array) -> Column:
        return ArrayColumn(self.array[rows])

    def numbers(self, mark: str) -> FloatArray:
        plain = self.array.dtype.kind in "iuf"
        return self.array.astype(np.float64) if plain else super().numbers(mark)

    def seconds(self) -> FloatArray:
        if self.array.dtype.kind != "M":
            return super().seconds()
        return np.asarray(
            (self.array.astype("M8[us]") - np.datetime64(0, "us")) / np.timedelta64(1, "s")
        )
