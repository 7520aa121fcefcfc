"""Cut UTF-8 text into records and cells."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar, cast

import numpy as np

from gridlens.engine.arrays import BoolArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel

F = TypeVar("F", bound=Callable[..., Any])

TAB, LF, CR, SPACE, QUOTE = b'\t\n\r "'
OPEN_QUOTE = -1
SMALL = 300_000  # Python gets through this many bytes sooner than a kernel loads or compiles


def sized(function: F, size: int) -> F:
    """The kernel, or for a small job the same code as plain Python."""
    dispatcher = cast(Any, function)
    return function if size > SMALL or dispatcher.signatures else cast(F, dispatcher.py_func)


class Spans(NamedTuple):
    """Where cells lie in a text, without the quotes around them."""

    begins: Int32Array
    ends: Int32Array
    quoted: BoolArray

    def pick(self, cells: Int64Array | slice) -> "Spans":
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
                close, lines = at + 1, 0
                while close < size:
                    byte = data[close]
                    following = data[close + 1] if close + 1 < size else 0
                    if byte == QUOTE and following != QUOTE:
                        break
                    if byte == LF or (byte == CR and following != LF):
                        lines += 1
                    close += 2 if byte == QUOTE else 1
                if close >= size and not final:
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
