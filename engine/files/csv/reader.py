"""Read delimited text: sniff its dialect, and index its rows in a private copy as UTF-8."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.files.csv.declared import find_declared
from gridlens.engine.files.csv.parser import OPEN_QUOTE, SMALL, SPACE, Cells, CsvColumn, split
from gridlens.engine.files.numerals import is_number
from gridlens.engine.files.options import (
    CHOICE_LABELS,
    DETECTED_ENCODINGS,
    SEPARATORS,
    Ambiguous,
    ReadOptions,
)
from gridlens.engine.files.sniffing import (
    LONGEST_TITLE,
    SECOND_HEAD,
    FirstLines,
    is_comment,
    is_remark,
    review,
    second_table,
)
from gridlens.engine.files.source import (
    BLOCK_BYTES,
    MAX_ROW_BYTES,
    PREVIEW_ROWS,
    ReadRequest,
    Source,
    endless_row,
)
from gridlens.engine.files.table import Block, Header, Indices, Table
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice

_MARKS_COMMENT = np.isin(np.arange(256), list(b"#%/"))

_PREFERENCE = ("tab", "semicolon", "bar", "comma", "spaces")
_FIRST_LOOK = 1 << 13  # bytes; more are read only if these hold too few rows of numbers
_COMMENT_WEIGHT = 0.1  # comments run much longer than titles
_GAPS = 2000  # in a block, after which a second table is looked for
_MOST_LINES = 60_000  # that are looked at, below those that the options set aside


def read(source: Source, request: ReadRequest) -> Table:
    encoding = codec_name(request.options.encoding or detect_encoding(source))
    if encoding == "utf-8" and source.read(0, 3) == codecs.BOM_UTF8:  # few know it by this name
        encoding = "utf-8-sig"
    request.options = replace(request.options, encoding=encoding, sheet=None)
    if encoding != "utf-8" or source.ascii != source.size:
        chunks = source.chunks(tr("Reading the file"), request.progress)
        source = Source(as_utf8(chunks, encoding, request.whole))
    if request.options.skip is None and (declared := find_declared(source)):
        if request.brief:
            declared = declared._replace(rows=declared.rows and min(declared.rows, PREVIEW_ROWS))
        above = source.read(0, declared.size).count(b"\n") + declared.before - 1
        separator = "comma" if declared.separator == "," else "spaces"
        request.options = replace(
            request.options, separator=separator, decimal="point", skip=above, header=1
        )
        chunks = source.chunks(tr("Reading the file"), request.progress)
        return DeclaredTable(Source(declared.text(source, chunks)), request, declared.format)
    return CsvTable(source, request)


def read_pasted(text: str, request: ReadRequest) -> Table:
    request.options = replace(request.options, encoding=None, sheet=None)
    text = text.removeprefix("\ufeff")
    parts = (text[at : at + SMALL] for at in range(0, len(text), SMALL))
    return CsvTable(request.keep(part.encode(errors="replace") for part in parts), request)


class CsvTable(Table):
    typed = False

    def __init__(self, text: Source, request: ReadRequest) -> None:
        head = text.read(0, MAX_ROW_BYTES)
        final = request.whole and len(head) == text.size
        separator, first = sniff_separator(head, final, request.options)
        request.options = replace(request.options, separator=separator)
        request.header = header = first.header(final)
        request.first_rows = first.lines[len(header.top) :][:PREVIEW_ROWS]
        indexer = _Indexer(text, header, first.labelled, request)
        self._text, self._extents, self.top = text, list(indexer.extents()), indexer.top
        bounds = [0, *accumulate(len(extent.starts) for extent in self._extents)]
        request.require_size(bounds[-1], header.width)
        super().__init__(request.name, header, request.options, bounds)
        self.pasted, self.separator = not request.options.encoding, SEPARATORS[separator]
        self.encoding = request.options.encoding or "utf-8-sig"  # Excel needs the mark
        review(self, indexer.short_rows, indexer.first_short)
        self.notices += tuple(map(Notice, indexer.left_out()))
        self._cut = bool(indexer.second_line)

    def records(self, part: int) -> tuple[Cells, Int64Array]:
        """A part's cells, and the records that are rows, as against blank lines and comments."""
        offset, size, _, starts = self._extents[part]
        cells = split(self._text.read(offset, size), self.separator)
        every = len(starts) == len(cells.records.stops)
        return cells, np.arange(len(starts)) if every else cells.records.starts.searchsorted(starts)

    def blocks(self, part: int, columns: Sequence[int]) -> Iterator[Block]:
        cells, records = self.records(part)
        rows = slice(*self.bounds[part : part + 2])
        yield Block(rows, [CsvColumn(cells, cells.column(records, at)) for at in columns])

    def _locate(self, row: int) -> tuple[int, int]:
        part = bisect_right(self.bounds, row) - 1
        return part, row - self.bounds[part]

    def own_cells(self, rows: Int64Array) -> list[Sequence[Any]]:
        found: list[Sequence[Any]] = []
        for part, at in map(self._locate, rows.tolist()):
            offset, size, _, starts = self._extents[part]
            start, stop = [*starts[at : at + 2].tolist(), size][:2]
            cells = split(self._text.read(offset + start, stop - start), self.separator).record(0)
            found.append((cells + [""] * self.header.width)[: self.header.width])
        return found

    def lines(self, rows: Indices) -> list[int]:
        places, lines = [self._locate(int(row)) for row in rows], {}
        for part in {part for part, _ in places}:
            cells, records = self.records(part)
            lines[part] = line_numbers(cells, self._extents[part].line)[records]
        return [int(lines[part][at]) for part, at in places]

    def origin(self) -> list[str]:
        return [
            self.given.encoding or tr("Pasted"),
            tr("separator: {name}", name=tr(CHOICE_LABELS[str(self.given.separator)]).lower()),
            tr("decimal point") if self.convention.mark == "." else tr("decimal comma"),
        ]

    def lost_in_export(self, path: Path) -> list[str]:
        rewritten = ".tsv" in map(str.lower, path.suffixes[-2:]) and self.separator != "\t"
        return [tr("its separator and any comments")] * rewritten + [
            tr("its other tables")
        ] * self._cut

    def to_csv(self, progress: Progress = UNWATCHED) -> str:
        return b"".join(self._text.chunks(tr("Saving the rows"), progress)).decode()

    def close(self) -> None:
        self._text.close()


class DeclaredTable(CsvTable):
    """Of ARFF, PLY or PCD. It is exported as a plain table, without that header."""

    def __init__(self, text: Source, request: ReadRequest, kind: str) -> None:
        super().__init__(text, request)
        self._kind, self.pasted = kind, True
        self.header = replace(self.header, top=self.header.top[-1:], named_line=0)

    @property
    def reading(self) -> ReadOptions:
        return replace(super().reading, separator=None, skip=None, header=None)

    def origin(self) -> list[str]:
        return [self._kind]

    def lost_in_export(self, path: Path) -> list[str]:
        return [tr("its format")]


class Extent(NamedTuple):
    """Where a block lies in the text."""

    offset: int
    size: int
    line: int  # of its first record
    starts: Int32Array  # of its rows, from the offset


def line_numbers(cells: Cells, first: int) -> Int64Array:
    """The line of each record, and of the next."""
    heights = 1 + np.maximum(cells.records.breaks, 0)
    return np.concatenate(([first], first + np.cumsum(heights)))


class _Indexer:
    """Walks through a text once: notes where each row starts, and checks that the rows line up."""

    def __init__(self, text: Source, header: Header, labelled: bool, request: ReadRequest) -> None:
        self._text, self._header, self._labelled, self._request = text, header, labelled, request
        self._progress = request.progress
        self._separator = SEPARATORS[str(request.options.separator)]
        named = [at for at, name in enumerate(header.cells, 1) if name.strip()]
        self._named_width = max(named, default=header.width)
        self.short_rows = self.first_short = 0
        self.second_line = 0  # where another table starts
        self._remarks: list[int] = []  # the lines of comments that have the width of a row
        self.top = split(b"", self._separator)

    def left_out(self) -> Iterator[str]:
        if self._remarks:
            yield tr(
                "Lines among the rows that start with # or % were taken for comments: {count:,}, "
                "the first on line {line:,}.",
                count=len(self._remarks),
                line=self._remarks[0],
            )
        if self.second_line:
            yield tr(
                "Another table starts on line {line:,}, and is neither read nor exported. "
                "To read it, skip {count:,} lines.",
                line=self.second_line,
                count=self.second_line - 1,
            )

    def _read(self, offset: int, records: int, line: int) -> Cells:
        """Split a block's worth of text, or more if that is needed to hold so many records."""
        size = BLOCK_BYTES
        while True:
            last = offset + size >= self._text.size
            cells = split(
                self._text.read(offset, size), self._separator, last and self._request.whole
            )
            if last or len(cells.widths) >= records:
                return cells
            if size >= MAX_ROW_BYTES:
                raise endless_row(line + len(cells.widths))
            size *= 2

    def extents(self) -> Iterator[Extent]:
        above = len(self._header.top)
        cells = self._read(0, above, 1)
        offset = int(cells.records.starts[min(above, len(cells.widths))])
        self.top = split(cells.data[:offset], self._separator)
        line, count = int(line_numbers(self.top, 1)[-1]), 0
        while offset < self._text.size and not self.second_line:
            self._progress.report(tr("Finding the rows"), offset / self._text.size)
            cells = self._read(offset, 1, line)
            if (second := self._second_table(cells, offset, bool(count))) is not None:
                self.second_line = int(line_numbers(cells, line)[second])
                cells = split(cells.data[: cells.records.starts[second]], self._separator)
            size, records = int(cells.records.starts[-1]), self._rows(cells, line)
            if not size:
                break
            count += len(records)
            self._request.require_rows(count)
            yield Extent(offset, size, line, cells.records.starts[records])
            inside = int(np.maximum(cells.records.breaks, 0).sum())
            offset, line = offset + size, line + len(cells.widths) + inside

    def _second_table(self, cells: Cells, offset: int, begun: bool) -> int | None:
        """The record at which one starts, after blank lines or comments."""
        starts = cells.records.starts[:-1]
        gaps = (cells.widths == 0) | _MARKS_COMMENT.take(
            np.frombuffer(cells.data, np.uint8).take(starts)
        )
        firsts = np.flatnonzero(gaps & ~np.append(not begun, gaps[:-1]))
        for record in self._each(firsts if len(firsts) <= _GAPS else firsts[:0]):
            following = record + int(gaps[record : record + SECOND_HEAD].argmin())
            if not gaps[following] and any(map(is_number, cells.record(following)[1:])):
                continue
            ahead = split(
                self._text.read(offset + int(starts[record]), _FIRST_LOOK), self._separator
            )
            lines = map(ahead.record, range(min(len(ahead.widths), SECOND_HEAD)))
            kept = (
                one
                for one in lines
                if one and not is_remark(one, self._header.width, self._labelled)
            )
            if second_table(list(kept)):
                return record + int(np.argmax(cells.widths[record:] > 0))
        return None

    def _rows(self, cells: Cells, line: int) -> Int64Array:
        """The records that are rows. Only those that stand out are looked at one by one."""
        width, widths = self._header.width, cells.widths
        data, starts = np.frombuffer(cells.data, np.uint8), cells.records.starts[:-1]
        keep = widths > 0
        marked = np.flatnonzero(_MARKS_COMMENT.take(data.take(starts)))
        second, third = (data.take(starts[marked] + at, mode="clip") for at in (1, 2))
        unlike = (widths[marked] != width) | (second == SPACE) | (third == SPACE)
        for record in self._each(marked[unlike]):
            keep[record] = not is_remark(cells.record(record), width, self._labelled)
        # Where rows start with a number, no row can start with a mark.
        if self._labelled and len(remarks := marked[~keep[marked] & (widths[marked] == width)]):
            self._remarks += line_numbers(cells, line)[remarks].tolist()
        if (keep & ((widths != width) | (cells.records.breaks != 0))).any():
            self._check(cells, keep, line_numbers(cells, line))
        return np.flatnonzero(keep)

    def _each(self, records: Int64Array) -> Iterator[int]:
        for record in records.tolist():
            self._progress.check()
            yield record

    def _check(self, cells: Cells, rows: BoolArray, lines: Int64Array) -> None:
        header, widths = self._header, cells.widths
        for record in self._each(np.flatnonzero(rows & (cells.records.breaks != 0))):
            if self._has_stray_quote(cells, record):
                raise Ambiguous(
                    "Line {line:,} opens a quote that it does not close. Correct the line.",
                    line=lines[record],
                )
        for record in self._each(np.flatnonzero(rows & (widths > header.width))):
            extra = cells.spans.pick(cells.cells_of(record)).pick(slice(header.width, None))
            if extra.quoted.any() or "".join(cells.texts(extra)).strip():
                raise self._uneven(lines[record], widths[record])
        short = np.flatnonzero(rows & (widths < self._named_width))
        if self._separator == " " or not header.count:  # any cell may be the missing one
            for record in self._each(short):
                if any(map(is_number, cells.record(record)[-2:])):
                    raise self._uneven(lines[record], widths[record])
        if len(short):
            self.short_rows += len(short)
            self.first_short = self.first_short or int(lines[short[0]])

    def _has_stray_quote(self, cells: Cells, record: int) -> bool:
        """Whether a quote is left open, or two of them, such as ditto marks, swallow rows."""
        starts, _, stops, breaks = cells.records
        if breaks[record] == OPEN_QUOTE and self._separator == "\t":  # which seldom quotes at all
            return bool(cells.widths[record] != self._header.width)
        text = cells.data[starts[record] : stops[record]].decode(errors="replace")
        parts = [line.split(self._separator.strip(" ") or None) for line in text.splitlines()]
        return bool(breaks[record] == OPEN_QUOTE) or all(
            len(part) == self._header.width and sum(map(is_number, part)) > 1 for part in parts
        )

    def _uneven(self, line: int, width: int) -> Ambiguous:
        return Ambiguous(
            "Line {line:,} does not fit a table of {width:,} columns: it has {cells:,}. "
            "Correct the line, or change the separator or the lines to skip.",
            line=line,
            cells=width,
            width=self._header.width,
        )


def sniff_separator(head: bytes, final: bool, options: ReadOptions) -> tuple[str, FirstLines]:
    """The separator's name, and the lines under it. `final` says that `head` is the whole text."""
    names, size = [options.separator] if options.separator else _PREFERENCE, _FIRST_LOOK
    if not options.separator and re.search(rb"(?m)^POINT [Z (]", head[:size]):
        names = list(_PREFERENCE[:-1])  # the spaces are within cells
    most = _MOST_LINES + (options.skip or 0)
    while True:
        part, whole = head[:size], size >= len(head)
        present = [name for name in names if SEPARATORS[name].encode() in part]
        found, inside_a_record = {}, False
        for name in dict.fromkeys([*present, names[-1]]):
            cells = split(part, SEPARATORS[name], final and whole)
            lines = [cells.record(record) for record in range(min(len(cells.widths), most))]
            found[name] = FirstLines(lines, options, name == "spaces")
            # A long quoted cell must not pass for lines of a table under another separator.
            inside_a_record |= not found[name].enough and cells.records.starts[-1] < size / 2
        name = max(found, key=lambda name: found[name].score())
        best = found[name]
        seen = sum(_COMMENT_WEIGHT if is_comment(line) else 1 for line in best.lines[best.skip :])
        if whole or (not inside_a_record and (best.enough or seen > LONGEST_TITLE)):
            return name, best
        size *= 4


def detect_encoding(source: Source) -> str:
    # ASCII reads alike in most encodings, so the sample starts at the block where it ends.
    plain = source.ascii == source.size
    sample = source.read(0, 4096) if plain else source.read(source.ascii, 2 * BLOCK_BYTES)
    if plain and re.fullmatch(rb"[ -~\t\r\n]+", sample):  # spares a tenth of a small job's time
        return "utf-8"
    import chardet

    if not plain and b"\0" not in sample:  # numbers and repeats would drown the words that tell
        cells = re.split(rb"[\r\n\t,;]", sample)[: -1 if len(sample) == 2 * BLOCK_BYTES else None]
        sample = (
            b"".join(cell + b" " for cell in dict.fromkeys(cells) if not cell.isascii()) or sample
        )
    choices = ("ascii", *DETECTED_ENCODINGS)
    found = chardet.detect(sample, max_bytes=2 * BLOCK_BYTES, include_encodings=choices)["encoding"]
    if found is None:
        raise Ambiguous("The file is not text. Save it as CSV, xlsx or Parquet.")
    return "utf-8" if found == "ascii" else found


def codec_name(encoding: str) -> str:
    try:
        "1..2".encode(encoding)  # refuses codecs that are not for plain text, such as zip and idna
        return codecs.lookup(encoding).name
    except LookupError, ValueError:
        raise Ambiguous(
            "{name} is not an encoding. Try utf-8 or cp1252.", name=repr(encoding)
        ) from None


def as_utf8(chunks: Iterable[bytes], encoding: str, final: bool = True) -> Iterator[bytes]:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        for chunk in chunks:
            text = decoder.decode(chunk)
            line += text.count("\n")
            yield text.encode()
        yield decoder.decode(b"", final).encode()
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        raise Ambiguous(
            "Line {line:,} is not {encoding} text. Choose another encoding.",
            line=line,
            encoding=encoding,
        ) from None
