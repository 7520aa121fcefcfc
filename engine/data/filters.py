"""Which of a table's rows pass a filter."""

import math
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.conditions import MISSING, Filter
from gridlens.engine.files.dates import is_date, to_seconds
from gridlens.engine.files.numerals import is_missing, to_number
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError, Notice

DAY = 86_400
_LONG_ID = re.compile(r"\d{16,}")  # more digits than a float holds
_PERIOD = re.compile(r"\d{4}(-\d\d)?")
_COMPARISONS = {"<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal}
_CLOCK = re.compile(r"\d\d?:\d\d")


class Span(NamedTuple):
    """The numbers that a value stands for, with both ends: one, or all of a day, month or year."""

    first: float
    last: float
    daily: bool = False  # a time of day, on whichever date


class Passed(NamedTuple):
    rows: BoolArray
    unseen: tuple[str, ...] = ()  # listed values that no cell holds


def filter_rows(
    table: Table, filters: Sequence[Filter], progress: Progress
) -> tuple[BoolArray, tuple[Notice, ...]]:
    """The rows that pass every filter. There must be some."""
    rows, notices = np.ones(table.row_count, np.bool_), []
    for count, one in enumerate(filters, 1):
        own, unseen = passing(table, one, progress)
        rows &= own
        if not rows.any():
            texts = (each.text(table.names) for each in (filters[:count] if own.any() else [one]))
            raise GridLensError("No row passes the filter: {text}.", text="; ".join(texts))
        if unseen:  # most likely mistyped
            name, values = table.names[table.column(one.column)], ", ".join(map(repr, unseen[:5]))
            notices.append(Notice(tr("No row has {values} in “{name}”.", values=values, name=name)))
    return rows, tuple(notices)


def passing(table: Table, one: Filter, progress: Progress) -> Passed:
    passed = _tested(table, table.column(one.column), one.test, one.values, progress)
    return passed._replace(rows=~passed.rows) if one.negated else passed


@memoised(6)  # so that changing one filter reads only its own column again
def _tested(
    table: Table, column: int, test: str, values: tuple[str, ...], progress: Progress
) -> Passed:
    if test == "in":
        return _among(table, column, values, progress)
    spans = [require_span(table, column, value) for value in values]
    numbers = table.numbers([column], progress)[:, 0]
    start, end = _as_stored(spans[0], numbers), _as_stored(spans[-1], numbers)
    if start.daily:
        numbers %= DAY
    if test != "between":
        limit = start.first if test in ("<", ">=") else start.last
        return Passed(_COMPARISONS[test](numbers, limit))
    backwards = start.first > end.last
    if start.daily != end.daily or (backwards and not start.daily):
        raise GridLensError("Nothing lies between {low} and {high}.", low=values[0], high=values[1])
    after, before = numbers >= start.first, numbers <= end.last
    return Passed(after | before if backwards else after & before)  # a night runs through midnight


def _among(table: Table, column: int, values: tuple[str, ...], progress: Progress) -> Passed:
    """Numbers and dates match by value. Text matches exactly or, failing that, in any case."""
    measured = column in table.numeric + table.dated
    spans = {
        value: span
        for value in values
        if measured and not _LONG_ID.fullmatch(value) and (span := span_of(table, column, value))
    }
    rows, seen = np.zeros(table.row_count, np.bool_), {MISSING}
    if spans:
        numbers = table.numbers([column], progress, strict=False)[:, 0]
        for value, span in spans.items():
            progress.check()
            first, last, daily = _as_stored(span, numbers)
            cells = numbers % DAY if daily else numbers
            own = (cells >= first) & (cells <= last)
            rows |= own
            seen |= {value} if own.any() else set()

    def exact(text: str) -> str:
        return MISSING if measured and is_missing(text) else text.strip()

    texts = [value for value in values if value not in spans]
    for key in (exact, lambda text: text.strip().casefold()):
        if texts:
            found = _mark(table, column, key, set(map(key, texts)), rows, progress)
            seen |= {text for text in texts if key(text) in found}
            texts = [text for text in texts if text not in seen]
    return Passed(rows, tuple(value for value in values if value not in seen))


def _mark(
    table: Table,
    column: int,
    key: Callable[[str], str],
    wanted: set[str],
    rows: BoolArray,
    progress: Progress,
) -> set[str]:
    """Mark the rows whose text has a wanted key, and return the keys that were met."""
    met: set[str] = set()
    for block, codes, texts in table.distinct(column, progress):
        keys = [*map(key, texts)]
        rows[block] |= np.array([one in wanted for one in keys], np.bool_)[codes]
        met |= wanted.intersection(keys)
    return met


def span_of(table: Table, column: int, value: str) -> Span | None:
    """None if the value is no date, for a column of dates, or no number, for any other."""
    value = value.strip()
    if column not in table.dated:
        mark = table.convention.mark if "," in value else "."
        number = to_number(value, mark, table.units[column])
        if number is None or math.isnan(number):
            return None
        number *= table.factors.get(column, 1)
        return Span(number, number)
    if _PERIOD.fullmatch(value) and 1 <= int(value[5:] or 1) <= 12:
        ends = (np.datetime64(value) + np.arange(2)).astype("M8[s]").astype(float)
        return Span(ends[0], np.nextafter(ends[1], -np.inf))
    if not is_date(value):
        return None
    if (seconds := to_seconds(value, table.date_order)) is None:
        raise GridLensError(
            "Day and month are in doubt in {value}. Write it as year-month-day.", value=repr(value)
        )
    if re.search(r"\d:\d\d|\dT\d", value):
        daily = bool(_CLOCK.match(value))
        seconds = seconds % DAY if daily else seconds
        return Span(seconds, seconds, daily)
    return Span(seconds, np.nextafter(seconds + DAY, -np.inf))


def require_span(table: Table, column: int, value: str) -> Span:
    if span := span_of(table, column, value):
        return span
    words = {"name": table.names[column], "value": repr(value[:40])}
    if column in table.dated:
        raise GridLensError("“{name}” holds dates, and {value} is not one.", **words)
    raise GridLensError("“{name}” cannot be compared with {value}, which is not a number.", **words)


def _as_stored(span: Span, numbers: FloatArray) -> Span:
    """In a column of single precision, 2.1 is held as 2.0999999, and must still equal 2.1."""
    with np.errstate(over="ignore"):
        single = np.float32(span.first)
        rounded = float(single) != span.first == span.last == float(str(single))
        if rounded and all(
            np.array_equal(some.astype(np.float32), some, equal_nan=True)
            for some in (numbers[:1000], numbers)
        ):
            return Span(float(single), float(single), span.daily)
    return span
