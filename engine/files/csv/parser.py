"""Cut UTF-8 text into records and cells, and turn a column of cells into numbers."""

from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple, cast

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import is_compiled, kernel
from gridlens.engine.files.columns import Column, Part

TAB, LF, CR, SPACE, QUOTE = b'\t\n\r "'
OPEN_QUOTE = -1
SMALL = 300_000  # Python gets through this many bytes sooner than a kernel compiles

PLUS, MINUS, ZERO, NINE, LOWER_E, UPPER_E = b"+-09eE"
_FEW = 20_000  # cells, which Python tells apart sooner than Arrow is imported
_FEW_BYTES = 1 << 20  # more than this is one block of many
_MOST_TABS = 1000  # within quotes: past so many separators, the quote was a lone one
_REACH = 250  # powers of ten within which nothing below overflows or goes subnormal
_FULL = 10**17  # one more digit still fits in 64 bits
_HALVER = 2.0**27 + 1  # Veltkamp's constant, which splits a float into two of 26 bits
_SLACK = 2.0**-95  # well above the relative error of a product of two pairs of floats


def sized[F: Callable[..., Any]](function: F, size: int) -> F:
    """The kernel, or for a small job that would have to compile it, the same code as Python."""
    return function if size > SMALL or is_compiled(function) else cast(Any, function).py_func


class Spans(NamedTuple):
    """Where cells lie in a text, without the quotes around them."""

    begins: Int32Array
    ends: Int32Array
    quoted: BoolArray

    def pick(self, cells: Int64Array | slice) -> Spans:
        return Spans(self.begins[cells], self.ends[cells], self.quoted[cells])


class Records(NamedTuple):
    """A record is a line, or several if a quoted cell holds line breaks."""

    starts: Int32Array  # with one more entry, for the end of the last record
    firsts: Int32Array  # its first cell, likewise; a blank line has no cells
    stops: Int32Array  # where its line end begins
    breaks: Int32Array  # inside its cells, or OPEN_QUOTE


class Cells(NamedTuple):
    data: bytes
    spans: Spans
    records: Records

    @property
    def widths(self) -> Int32Array:
        return np.diff(self.records.firsts)

    def column(self, records: Int64Array, column: int) -> Spans:
        """One cell of each record. A record that is too short gives an empty one."""
        cells = self.records.firsts.take(records) + np.int64(column)
        cells[cells >= self.records.firsts[1:].take(records)] = -1  # the spare, empty span
        return self.spans.pick(cells)

    def texts(self, spans: Spans) -> list[str]:
        found = []
        for begin, end, quoted in zip(*(part.tolist() for part in spans), strict=True):
            text = self.data[begin:end].decode(errors="replace")
            found.append(text.replace('""', '"') if quoted else text)
        return found

    def cells_of(self, record: int) -> slice:
        return slice(*self.records.firsts[record : record + 2].tolist())

    def record(self, record: int) -> list[str]:
        return self.texts(self.spans.pick(self.cells_of(record)))


@kernel
def _split(
    data: bytes, separator: int, final: bool, spans: Spans, records: Records
) -> tuple[int, int]:
    """Fill in the spans and records, and count them. Unless `final`, leave out a cut-off record.

    A cell is quoted only if quotes enclose all of it, so `5" pipe` and `"Big" oak` are plain text.
    """
    begins, ends, quoted = spans
    starts, firsts, stops, breaks = records
    size = len(data)
    runs = separator == SPACE
    other = TAB if runs else separator
    highest = max(separator, CR)
    at = cell = record = 0
    while at < size:
        starts[record], firsts[record] = at, cell
        first, inside, unclosed = cell, 0, False
        while True:
            begin = at
            while at < size and (data[at] == SPACE or (runs and data[at] == TAB)):
                at += 1
            if (runs or cell == first) and (at == size or data[at] == LF or data[at] == CR):
                break
            if runs:
                begin = at
            end = -1
            if at < size and data[at] == QUOTE:
                close, lines, tabs = at + 1, 0, 0
                while close < size and tabs < _MOST_TABS:
                    byte = data[close]
                    following = data[close + 1] if close + 1 < size else 0
                    if byte == QUOTE and following != QUOTE:
                        break
                    if byte == LF or (byte == CR and following != LF):
                        lines += 1
                    tabs += byte == TAB and separator == TAB
                    close += 2 if byte == QUOTE else 1
                if tabs == _MOST_TABS:
                    close = size
                elif close >= size and not final:
                    return first, record
                after = close + 1
                while not runs and after < size and data[after] == SPACE:
                    after += 1
                byte = data[after] if after < size else LF
                if close < size and byte in (separator, other, LF, CR):
                    begin, end, at = at + 1, close, after
                    inside += lines
                elif lines or close >= size:
                    unclosed = True
            quoted[cell] = end >= 0
            if end < 0:
                while at < size:
                    byte = data[np.uint64(at)]  # unsigned spares the check for a negative index
                    if byte <= highest and byte in (separator, other, LF, CR):
                        break
                    at += 1
                end = at
            begins[cell], ends[cell] = begin, end
            cell += 1
            if at == size or data[at] == LF or data[at] == CR:
                break
            at += 1
        if at + 1 >= size and not final:
            return first, record
        stops[record], breaks[record] = at, OPEN_QUOTE if unclosed else inside
        at += 2 if at + 1 < size and data[at] == CR and data[at + 1] == LF else 1
        record += 1
    starts[record] = size
    return cell, record


def split(data: bytes, separator: str, final: bool = True) -> Cells:
    """Cut up a text. A space as the separator stands for any run of spaces and tabs."""
    codes = np.frombuffer(data, np.uint8)
    controls = np.count_nonzero(codes <= CR) + 2  # every line end and tab, with room to spare
    room = controls + np.count_nonzero(codes == ord(separator))
    begins, ends = np.empty((2, room), np.int32)
    starts, firsts, stops, breaks = np.empty((4, controls), np.int32)
    quoted = np.empty(room, np.bool_)
    cells, count = sized(_split, len(data))(
        data,
        ord(separator),
        final,
        Spans(begins, ends, quoted),
        Records(starts, firsts, stops, breaks),
    )
    firsts[count] = cells
    begins[cells] = ends[cells] = quoted[cells] = 0
    return Cells(
        data,
        Spans(begins[: cells + 1], ends[: cells + 1], quoted[: cells + 1]),
        Records(starts[: count + 1], firsts[: count + 1], stops[:count], breaks[:count]),
    )


@cache
def _powers_of_ten() -> FloatArray:
    """Each power as the nearest float, that float's two halves, and what it leaves over."""
    rows = []
    for power in range(-_REACH, _REACH + 1):
        above, below = 10 ** max(power, 0), 10 ** max(-power, 0)
        near = above / below
        top, bottom = near.as_integer_ratio()
        high = near * _HALVER - (near * _HALVER - near)
        rows.append((near, high, near - high, (above * bottom - top * below) / (below * bottom)))
    return np.array(rows)


@kernel
def _parse(data: bytes, spans: Spans, mark: int, powers: FloatArray, values: FloatArray) -> None:
    """Read plain numbers, correctly rounded. Empty cells become NaN, and all others infinity.

    Digits times power of ten is worked out in twice a float's precision (Dekker's product). If
    both ends of its error bound round to the same float, that float is the right one.
    """
    begins, ends, _ = spans
    for cell in range(len(values)):
        at, end = int(begins[cell]), int(ends[cell])
        while at < end and data[at] == SPACE:
            at += 1
        while at < end and data[end - 1] == SPACE:
            end -= 1
        values[cell] = np.nan if at == end else np.inf
        if at == end:
            continue
        sign = -1.0 if data[at] == MINUS else 1.0
        at += data[at] == MINUS or data[at] == PLUS
        digits = power = count = dropped = fraction = 0
        while at < end:
            byte = data[at]
            if ZERO <= byte <= NINE:
                count += 1
                if digits < _FULL:
                    digits = digits * 10 + (byte - ZERO)
                    power -= fraction
                else:
                    dropped = 1
                    power += 1 - fraction
            elif byte == mark and not fraction:
                fraction = 1
            else:
                break
            at += 1
        if at + 1 < end and (data[at] == LOWER_E or data[at] == UPPER_E):
            direction = -1 if data[at + 1] == MINUS else 1
            at += 2 if at + 2 < end and (direction < 0 or data[at + 1] == PLUS) else 1
            exponent = 0
            while at < end and ZERO <= data[at] <= NINE and exponent < _FULL:
                exponent = exponent * 10 + (data[at] - ZERO)
                at += 1
            power += direction * exponent
        if at < end or not count or not -_REACH <= power <= _REACH:
            continue
        row = power + _REACH
        ten, ten_high, ten_low = powers[row, 0], powers[row, 1], powers[row, 2]
        near = float(digits)
        high = near * _HALVER - (near * _HALVER - near)
        low = near - high
        product = near * ten
        rest = high * ten_high - product + high * ten_low + low * ten_high + low * ten_low
        rest += near * powers[row, 3] + (digits - int(near)) * ten
        least = product + (rest - product * _SLACK)
        if least == product + (rest + product * _SLACK + dropped * ten):
            values[cell] = sign * least


def plain_numbers(data: bytes, spans: Spans, mark: str) -> FloatArray:
    """The cells' values, with infinity where a cell needs a closer look. `mark` may be empty."""
    values = np.empty(len(spans.begins))
    code = ord(mark) if mark else -1
    sized(_parse, len(data))(data, spans, code, _powers_of_ten(), values)
    return values


class CsvColumn(Column):
    def __init__(self, cells: Cells, spans: Spans) -> None:
        self.cells, self.spans = cells, spans

    def values(self) -> list[str]:
        return self.cells.texts(self.spans)

    def take(self, rows: Int64Array) -> Column:
        return CsvColumn(self.cells, self.spans.pick(rows))

    def numbers(self, mark: str) -> FloatArray:
        return plain_numbers(self.cells.data, self.spans, mark)

    def seconds(self) -> FloatArray:
        return arrow.seconds() if (arrow := self._in_arrow()) else super().seconds()

    def part(self, part: Part) -> Column:
        return arrow.part(part) if (arrow := self._in_arrow()) else super().part(part)

    def distinct(self) -> tuple[Int32Array, list[str]]:
        return arrow.distinct() if (arrow := self._in_arrow()) else super().distinct()

    def _in_arrow(self) -> Column | None:
        if len(self.spans.begins) < _FEW and len(self.cells.data) < _FEW_BYTES:
            return None
        from gridlens.engine.files.arrow import ArrowColumn, from_text  # slow to import

        return ArrowColumn(from_text(self))
