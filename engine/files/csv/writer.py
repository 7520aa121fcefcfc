"""Write delimited text. A text file's rows are copied byte for byte, then new cells added."""

import codecs
import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from itertools import chain
from typing import BinaryIO, NamedTuple

import numpy as np

from gridlens.engine.arrays import ByteArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.files.columns import Column, csv_record, text_of
from gridlens.engine.files.csv.parser import Cells, Records, Spans, sized, split
from gridlens.engine.files.csv.reader import CsvTable
from gridlens.engine.files.export import EMPTY, Export
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

TAB, LF, CR, SPACE, QUOTE, APOSTROPHE, EQUALS, AT_SIGN = b"\t\n\r \"'=@"
PLUS, MINUS, ZERO, NINE, POINT, COMMA, LOWER_E, UPPER_E = b"+-09.,eE"
NO_CELLS, QUOTED_CELLS, ALL_CELLS = range(3)  # which are guarded against running as formulas
_LONGEST_CODE = len(str(EMPTY))


def write(export: Export, file: BinaryIO) -> None:
    table, suffixes = export.table, [suffix.lower() for suffix in export.path.suffixes[-2:]]
    packed = suffixes[-1:] == [".gz"]
    suffix = "".join(suffixes[:-1] if packed else suffixes[-1:])
    from_file = isinstance(table, CsvTable) and not table.pasted
    separator = "\t" if suffix == ".tsv" else table.separator
    if suffix == ".csv" and not from_file:
        separator = "," if table.convention.mark == "." else ";"
    verbatim = from_file and separator == table.separator
    # A text file's own cells never change.
    guard = QUOTED_CELLS if table.typed else NO_CELLS if from_file else ALL_CELLS
    if verbatim:
        top = _top_verbatim(export)
    else:
        lines = (_written([*map(text_of, line)], separator, guard) for line in export.top_lines())
        top = b"".join(separator.encode().join(line) + b"\n" for line in lines)
    chunks = chain([top], _rows(export, separator, guard, verbatim))
    with gzip.GzipFile("", "wb", 1, file, 0) if packed else nullcontext(file) as out:
        for chunk in _encoded(chunks, table.encoding):
            out.write(chunk)
            export.progress.check()


def _top_verbatim(export: Export) -> bytes:
    table = export.table
    assert isinstance(table, CsvTable)
    header, cells, separator = table.header, table.top, table.separator
    lines = header.skip + np.flatnonzero(cells.widths[header.skip :])
    codes = np.where(lines == header.named_line, 0, EMPTY).astype(np.int32)
    codes = np.tile(codes, (len(export.names), 1))
    texts = Texts.of([_written([name], separator, ALL_CELLS) for name in export.names])
    width = max([header.width - header.unnamed, *cells.widths[lines].tolist()])
    return append_cells(cells, lines, True, width, separator, codes, texts)


def _rows(export: Export, separator: str, guard: int, verbatim: bool) -> Iterator[bytes]:
    table, width, every = export.table, export.table.header.width, export.wanted is None
    added = (None if c.values is None else c.texts(table.convention.mark) for c in export.added)
    texts = Texts.of([None if t is None else _written(t, separator, ALL_CELLS) for t in added])

    def finish(cells: Cells, records: Int64Array, codes: Int32Array) -> bytes:
        if not verbatim:
            cells = split(rewrite(cells, records, width, separator, guard), separator)
            records = np.arange(len(records))
        return append_cells(cells, records, every, width, separator, codes, texts)

    def from_values(columns: list[Column], codes: Int32Array) -> bytes:
        return finish(split(table.csv_records(columns), ","), np.arange(codes.shape[1]), codes)

    def from_text(part: int) -> bytes:
        assert isinstance(table, CsvTable)
        (cells, records), rows = table.records(part), slice(*table.bounds[part : part + 2])
        return finish(cells, records if every else records[export.chosen(rows)], export.codes(rows))

    if table.typed:
        return export.scan(from_values)
    return table.map_parts(from_text, tr("Writing the file"), export.progress)


def _written(texts: Sequence[str], separator: str, guard: int) -> list[bytes]:
    """Each text as a cell, in quotes only if it needs them."""
    cells = split("".join(csv_record([text]) for text in texts).encode(errors="replace"), ",")
    cells = split(rewrite(cells, np.arange(len(texts)), 1, ",", guard), ",")
    awkward = re.compile(rf'[{separator}"\t\r\n]' + ("|^$" if separator == " " else ""))
    found = cells.texts(cells.spans)[: len(texts)]
    return [(csv_record([t])[:-1] if awkward.search(t) else t).encode() for t in found]


def _encoded(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    encoder = codecs.getincrementalencoder(encoding)()
    try:
        for chunk in chunks:
            yield chunk if encoding == "utf-8" else encoder.encode(chunk.decode())
        yield encoder.encode("", True)
    except UnicodeEncodeError as error:
        raise GridLensError(
            "{text} cannot be written in {encoding}, the table's encoding. "
            "Change that name, or export as xlsx or Parquet.",
            text=repr(error.object[error.start : error.end]),
            encoding=encoding,
        ) from None


class Texts(NamedTuple):
    """The written forms of the added columns' texts, end to end."""

    data: bytes
    starts: Int64Array
    firsts: Int64Array  # each column's first text, or -1 if its codes are written as numbers

    @classmethod
    def of(cls, columns: Sequence[Sequence[bytes] | None]) -> Texts:
        texts: list[bytes] = []
        firsts = []
        for column in columns:
            firsts.append(-1 if column is None else len(texts))
            texts.extend(column or ())
        starts = np.cumsum([0, *map(len, texts)], dtype=np.int64)
        return cls(b"".join(texts), starts, np.array(firsts, np.int64))


@kernel
def _append_cells(
    data: bytes,
    begins: Int32Array,
    records: Records,
    chosen: Int64Array,
    between: bool,
    width: int,
    separator: int,
    codes: Int32Array,
    texts: Texts,
    out: ByteArray,
) -> int:
    """Copy the chosen records, and if wanted the lines between, adding cells after `width`."""
    starts, firsts, stops, _ = records
    words, word_starts, word_firsts = texts
    size = at = 0
    for row in range(len(chosen)):
        record = chosen[row]
        cells = firsts[record + 1] - firsts[record]
        cut = stops[record] if cells <= width else begins[firsts[record] + width] - 1
        if not between:
            at = int(starts[record])
        for step in range(cut - at):
            out[np.uint64(size + step)] = data[np.uint64(at + step)]
        size += int(cut - at)
        for column in range(min(cells - width, 0), len(word_firsts)):
            out[size] = separator
            size += 1
            code = int(codes[column, row]) if column >= 0 else EMPTY
            if code == EMPTY:
                if separator == SPACE:
                    out[size] = out[size + 1] = QUOTE
                    size += 2
            elif word_firsts[column] >= 0:
                word = word_firsts[column] + code
                for at in range(word_starts[word], word_starts[word + 1]):
                    out[size] = words[at]
                    size += 1
            else:
                out[size] = MINUS
                size += code < 0
                code, digits = abs(code), 1
                while code >= 10**digits:
                    digits += 1
                for place in range(digits):
                    out[size + digits - 1 - place] = ZERO + code % 10
                    code //= 10
                size += digits
        at = int(cut)
        while not between and at < starts[record + 1]:
            out[size] = data[at]
            size, at = size + 1, at + 1
    while between and at < len(data):
        out[size] = data[at]
        size, at = size + 1, at + 1
    return size


def append_cells(
    cells: Cells,
    chosen: Int64Array,
    between: bool,
    width: int,
    separator: str,
    codes: Int32Array,
    texts: Texts,
) -> bytes:
    """Rows byte for byte as they were, padded to `width`, with a cell for each row of `codes`."""
    lengths = np.diff(texts.starts)
    room = len(cells.data) + 3 * int(np.maximum(width - cells.widths[chosen], 0).sum())
    for column, first in zip(codes, texts.firsts, strict=True):
        room += (_LONGEST_CODE + 1) * len(column)
        room += int(lengths[first + column[column != EMPTY]].sum()) if first >= 0 else 0
    out = np.empty(room, np.uint8)
    data, spans, records = cells
    size = sized(_append_cells, len(data))(
        data, spans.begins, records, chosen, between, width, ord(separator), codes, texts, out
    )
    return out[:size].tobytes()


@kernel
def _rewrite(
    data: bytes,
    spans: Spans,
    firsts: Int32Array,
    chosen: Int64Array,
    width: int,
    separator: int,
    guard: int,
    out: ByteArray,
) -> int:
    """Write the chosen records anew, with at most `width` cells, quoted where they must be."""
    begins, ends, quoted = spans
    size = 0
    for record in chosen:
        first = int(firsts[record])
        for cell in range(first, min(firsts[record + 1], first + width)):
            if cell > first:
                out[size] = separator
                size += 1
            begin, end = int(begins[cell]), int(ends[cell])
            lead = begin
            while lead < end and data[lead] == SPACE:
                lead += 1
            opener = data[lead] if lead < end else ZERO
            signed = opener in (PLUS, MINUS)
            formula = opener in (EQUALS, AT_SIGN, TAB, CR)
            quote = quoted[cell] or (cell == first and lead == end and width == 1)
            for at in range(lead, end):
                byte = data[at]
                quote = quote or byte in (separator, QUOTE)
                if signed and at > lead and not ZERO <= byte <= NINE:
                    exponent = data[at - 1] == LOWER_E or data[at - 1] == UPPER_E
                    harmless = byte in (POINT, COMMA, SPACE, LOWER_E, UPPER_E)
                    formula = formula or not (harmless or (exponent and byte in (PLUS, MINUS)))
            out[size] = QUOTE
            size += int(quote)
            out[size] = APOSTROPHE
            size += int(formula and guard >= (QUOTED_CELLS if quoted[cell] else ALL_CELLS))
            for at in range(begin, end):
                out[size] = data[at]
                out[size + 1] = QUOTE
                size += 2 if data[at] == QUOTE and not quoted[cell] else 1
            out[size] = QUOTE
            size += int(quote)
        out[size] = LF
        size += 1
    return size


def rewrite(cells: Cells, chosen: Int64Array, width: int, separator: str, guard: int) -> bytes:
    """Records under another separator. A guarded formula gets an apostrophe before it."""
    data, spans, records = cells
    out = np.empty(2 * len(data) + 4 * len(spans.begins) + len(chosen), np.uint8)
    size = sized(_rewrite, len(data))(
        data, spans, records.firsts, chosen, width, ord(separator), guard, out
    )
    return out[:size].tobytes()
