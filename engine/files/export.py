"""Write a table's rows back out, with new columns at their ends."""

import codecs
import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.atomic import atomic_file
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.cells import Cells, join, split
from gridlens.engine.files.names import unique
from gridlens.engine.files.options import WORKBOOK_SUFFIXES, WRITE_SUFFIXES
from gridlens.engine.files.source import Kind
from gridlens.engine.files.splice import (
    ALL_CELLS,
    EMPTY,
    NO_CELLS,
    QUOTED_CELLS,
    Texts,
    rewrite,
    splice,
)
from gridlens.engine.files.table import Block, Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

__all__ = ["EMPTY", "AddedColumn", "export_rows"]


@dataclass(frozen=True)
class AddedColumn:
    name: str
    codes: Int32Array  # one for each row of the table; EMPTY leaves the cell empty
    texts: Sequence[str] | None = None  # what each code stands for; None writes the code itself


def _written(texts: Sequence[str], separator: str, guard: int) -> list[bytes]:
    """Each text as a cell, in quotes only if it needs them."""
    cells = split("".join(join([text]) for text in texts).encode(errors="replace"), ",")
    cells = split(rewrite(cells, np.arange(len(texts)), 1, ",", guard), ",")
    awkward = re.compile(rf'[{separator}"\t\r\n]' + ("|^$" if separator == " " else ""))
    found = cells.texts(cells.spans)[: len(texts)]
    return [(join([t])[:-1] if awkward.search(t) else t).encode() for t in found]


class _Export:
    def __init__(
        self,
        table: Table,
        added: Sequence[AddedColumn],
        rows: Int64Array | None,
        progress: Progress,
    ) -> None:
        for column in added:
            known = column.texts is None or column.codes.max(initial=-1) < len(column.texts)
            if len(column.codes) != table.row_count or not known:
                raise ValueError(f"the codes of {column.name!r} do not fit the table")
        self.table, self.added, self.progress = table, added, progress
        self.names = unique([column.name for column in added], table.names)
        self.width = len(table.names)
        guards = {Kind.TEXT: NO_CELLS, Kind.PASTED: ALL_CELLS}  # a CSV's own cells never change
        self._own_guard = guards.get(table.kind, QUOTED_CELLS)
        self.wanted = None
        if rows is not None:
            self.wanted = np.zeros(table.row_count, np.bool_)
            self.wanted[rows] = True

    def _texts(self, separator: str, guard: int) -> Texts:
        columns = (column.texts for column in self.added)
        return Texts.of([None if t is None else _written(t, separator, guard) for t in columns])

    def _codes(self, rows: slice) -> Int32Array:
        codes = np.empty((len(self.added), rows.stop - rows.start), np.int32)
        for own, column in zip(codes, self.added, strict=True):
            own[:] = column.codes[rows]
            if column.texts is not None:
                own[own < 0] = EMPTY
        return codes

    def _rows(self, separator: str, guarded: bool, verbatim: bool) -> Iterator[bytes]:
        texts = self._texts(separator, ALL_CELLS if guarded else NO_CELLS)
        guard = self._own_guard if guarded else NO_CELLS

        def write(block: Block) -> bytes:
            cells, records, codes = block.cells, block.records, self._codes(block.rows)
            if self.wanted is not None:
                chosen = self.wanted[block.rows]
                records, codes = records[chosen], np.ascontiguousarray(codes[:, chosen])
            if not verbatim:
                cells = split(rewrite(cells, records, self.width, separator, guard), separator)
                records = np.arange(len(records))
            return splice(cells, records, self.wanted is None, self.width, separator, codes, texts)

        return self.table.scan(write, tr("Writing the file"), self.progress)

    def _top_lines(self) -> list[list[str]]:
        """The titles and the header, with the new names beside the table's own."""
        layout = self.table.layout
        width = self.width + len(self.names)
        top = layout.top[: layout.skip]
        for at, line in enumerate(layout.top[layout.skip :], layout.skip):
            line = layout.header_cells + self.names if at == layout.named_line else line
            top.append(line + [""] * (width - len(line)))
        return top

    def _top_rewritten(self, separator: str) -> bytes:
        lines = (_written(line, separator, self._own_guard) for line in self._top_lines())
        return b"".join(separator.encode().join(line) + b"\n" for line in lines)

    def _top_verbatim(self) -> bytes:
        layout, cells, separator = self.table.layout, self.table.top(), self.table.separator
        header = layout.skip + np.flatnonzero(cells.widths[layout.skip :])
        codes = np.where(header == layout.named_line, 0, EMPTY).astype(np.int32)
        codes = np.tile(codes, (len(self.names), 1))
        texts = Texts.of([_written([name], separator, ALL_CELLS) for name in self.names])
        width = max([self.width - layout.unnamed, *cells.widths[header].tolist()])
        return splice(cells, header, True, width, separator, codes, texts)

    def as_text(self, path: Path) -> None:
        table, suffixes = self.table, [suffix.lower() for suffix in path.suffixes[-2:]]
        packed = suffixes[-1:] == [".gz"]
        suffix = "".join(suffixes[:-1] if packed else suffixes[-1:])
        separator = "\t" if suffix == ".tsv" else table.separator
        if suffix == ".csv" and table.kind is not Kind.TEXT:
            separator = "," if table.convention.mark == "." else ";"
        verbatim = table.kind is Kind.TEXT and separator == table.separator
        # Excel reads UTF-8 only after a byte-order mark.
        from_excel = table.kind in (Kind.WORKBOOK, Kind.PASTED)
        encoding = table.reading.encoding or ("utf-8-sig" if from_excel else "utf-8")
        top = self._top_verbatim() if verbatim else self._top_rewritten(separator)
        chunks = chain([top], self._rows(separator, True, verbatim))
        with (
            atomic_file(path) as file,
            gzip.GzipFile("", "wb", 1, file, 0) if packed else nullcontext(file) as out,
        ):
            for chunk in _encoded(chunks, encoding):
                out.write(chunk)
                self.progress.check()

    def as_sheet(self, path: Path) -> None:
        from gridlens.engine.files.sheet import write_sheet

        table, top = self.table, self._top_lines()
        blocks: Iterable[Cells] = (split(rows, ",") for rows in self._rows(",", False, False))
        marks = ["." if table.kind.typed else table.convention.mark] * self.width
        marks += ["." if column.texts is None else "" for column in self.added]
        count = table.row_count if self.wanted is None else int(self.wanted.sum())
        write_sheet(path, top, blocks, (count, len(marks)), marks, table.kind.typed, self.progress)

    def _added_alone(self) -> Iterator[bytes]:
        """The new cells of every row, after a cell that is empty if the row is left out."""
        texts = self._texts(",", NO_CELLS)
        for start in range(0, self.table.row_count, 100_000):
            self.progress.report(tr("Writing the file"), start / self.table.row_count)
            rows = slice(start, min(start + 100_000, self.table.row_count))
            every = np.arange(rows.stop - start)
            kept = every >= 0 if self.wanted is None else self.wanted[rows]
            cells = split(np.where(kept, b"11\n", b'""\n').tobytes(), ",")
            yield splice(cells, every, True, 1, ",", self._codes(rows), texts)

    def as_parquet(self, path: Path) -> None:
        from gridlens.engine.files.parquet import write_parquet

        table, names = self.table, self.names
        types: list[str | None] = ["INTEGER" if c.texts is None else "VARCHAR" for c in self.added]
        if table.original:
            chunks = self._added_alone()
        else:
            chunks = self._rows(",", False, False)
            first = table.block(0) if table.kind.typed and table.row_count else None
            texts = (first and first.column(at).quoted.any() for at in range(self.width))
            own = zip(table.layout.header_cells, table.names, strict=True)
            names = unique([*(cell or name for cell, name in own), *names])
            types = ["VARCHAR" if text else None for text in texts] + types
        mark = table.convention.mark
        write_parquet(path, names, types, chunks, mark, self.progress, table.original)


def _encoded(chunks: Iterable[bytes], encoding: str) -> Iterator[bytes]:
    encoder = codecs.getincrementalencoder(encoding)()
    try:
        for chunk in chunks:
            yield chunk if encoding == "utf-8" else encoder.encode(chunk.decode())
        yield encoder.encode("", True)
    except UnicodeEncodeError as error:
        raise GridLensError(
            tr(
                "{text} cannot be written in {encoding}, the table's encoding. "
                "Change that name, or export as xlsx or Parquet.",
                text=repr(error.object[error.start : error.end]),
                encoding=encoding,
            )
        ) from None


def export_rows(
    table: Table,
    path: Path | str,
    added: Sequence[AddedColumn],
    rows: Int64Array | None = None,
    progress: Progress | None = None,
) -> list[str]:
    """Write all rows, or these in the table's order, and return the new columns' names.

    The suffix sets the format. Any earlier file is replaced, the table's source included.
    """
    path, export = Path(path), _Export(table, added, rows, progress or Progress())
    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        export.as_sheet(path)
    elif suffix == ".parquet":
        export.as_parquet(path)
    elif suffix in WORKBOOK_SUFFIXES:
        raise GridLensError(
            tr(
                "{suffix} files cannot be written. Use one of {suffixes}.",
                suffix=suffix,
                suffixes=", ".join(WRITE_SUFFIXES),
            )
        )
    else:
        export.as_text(path)
    return export.names
