"""Turn whatever a user opens into a private copy in UTF-8 text, and find the table in it."""

import codecs
import gzip
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from gridlens.engine.atomic import sweep
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.cells import SMALL
from gridlens.engine.files.layout import Layout, find_layout
from gridlens.engine.files.limits import MAX_ROW_BYTES, require_rows_about
from gridlens.engine.files.options import ReadOptions
from gridlens.engine.files.source import (
    Kind,
    Source,
    as_utf8,
    codec_name,
    copy_of,
    detect_encoding,
    unpacked,
    unreadable,
)
from gridlens.engine.files.stored import StoredTable
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

_GZIP, _PARQUET = b"\x1f\x8b", b"PAR1"
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_PREVIEWED_ROWS = 1000


class Opening:
    """The steps of opening one input. What they found stays at hand if a later one fails."""

    def __init__(self, name: str, reading: ReadOptions, progress: Progress, brief: bool) -> None:
        self.name, self.reading, self._progress = name, reading, progress
        self._brief = brief  # the first rows are enough
        self._whole = True
        self.kind = Kind.PASTED
        self.sheets: tuple[str, ...] = ()
        self.head = b""
        self.layout: Layout | None = None

    def paste(self, text: str) -> StoredTable:
        self.reading = replace(self.reading, encoding=None, sheet=None)
        text = text.removeprefix("\ufeff")
        parts = (text[at : at + SMALL] for at in range(0, len(text), SMALL))
        return self._table(self._keep(part.encode(errors="replace") for part in parts))

    def file(self, path: Path) -> StoredTable:
        sweep()
        try:
            source, digest = self._copy(path)
            start = source.read(0, 4)
            if start == _PARQUET and b"\0" in source.read(max(source.size - 8, 0), 8):
                table = self._parquet(source)
            else:
                table = self._workbook(source) if start in _WORKBOOKS else self._text(source)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise self._damaged(error) from error
        except OSError as error:
            raise unreadable(path, error) from error
        table.source, table.digest = path, digest
        return table

    def _damaged(self, error: BaseException) -> GridLensError:
        return GridLensError(
            tr(
                "{name} could not be opened ({cause}). Save it again as CSV, xlsx or Parquet.",
                cause=" ".join(str(error).split())[:200],
                name=self.name,
            )
        )

    def _keep(self, chunks: Iterable[bytes]) -> Source:
        def first() -> Iterator[bytes]:
            size = 0
            for chunk in chunks:
                if size >= MAX_ROW_BYTES // 4:
                    self._whole = False
                    return
                size += len(chunk)
                yield chunk

        return Source(first() if self._brief else chunks)

    def _copy(self, path: Path) -> tuple[Source, str]:
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                head = file.read(SMALL)
                if not head.startswith((_GZIP, _PARQUET, *_WORKBOOKS)):
                    if self._brief:
                        file.seek(0)
                        return self._keep(iter(lambda: file.read(SMALL), b"")), ""
                    size = path.stat().st_size
                    file.seek(size // 2)
                    fewest = min(head.count(b"\n"), file.read(SMALL).count(b"\n"))
                    require_rows_about(size * fewest // SMALL, self.name)
        source, digest = copy_of(path, self._progress)
        if source.read(0, 2) == _GZIP:
            source = self._keep(unpacked(source, self.name, self._progress))
        return source, digest

    def _text(self, source: Source) -> StoredTable:
        self.kind = Kind.TEXT
        encoding = codec_name(self.reading.encoding or detect_encoding(source))
        if encoding == "utf-8" and source.read(0, 3) == codecs.BOM_UTF8:  # few know it by this name
            encoding = "utf-8-sig"
        self.reading = replace(self.reading, encoding=encoding, sheet=None)
        if encoding == "utf-8" and source.ascii == source.size:
            return self._table(source)
        chunks = source.chunks(tr("Reading the file"), self._progress)
        return self._table(Source(as_utf8(chunks, encoding, self._whole)))

    def _workbook(self, source: Source) -> StoredTable:
        from gridlens.engine.files.workbook import UNREADABLE, Workbook, sheet_text

        self.kind = Kind.WORKBOOK
        try:
            book = Workbook(source, self.name)
            self.sheets = book.sheets
            sheet = book.choose(self.reading.sheet, self._progress)
            text = self._keep(sheet_text(sheet, self._progress))
        except UNREADABLE as error:
            raise self._damaged(error) from error
        self.reading = replace(self.reading, encoding=None, separator="comma", sheet=sheet.name)
        return self._table(text)

    def _parquet(self, source: Source) -> StoredTable:
        from gridlens.engine.files.parquet import parquet_text

        self.kind, self.reading = Kind.PARQUET, ReadOptions(decimal="point")
        most = _PREVIEWED_ROWS if self._brief else None
        text, self.layout = parquet_text(source, self.name, most, self._progress)
        table = self._table(text)
        table.original = source
        return table

    def _table(self, text: Source) -> StoredTable:
        self.head = text.read(0, MAX_ROW_BYTES)
        final = self._whole and len(self.head) == text.size
        self.layout = self.layout or find_layout(self.head, final, self.reading)
        return StoredTable(
            text, self.name, self.kind, self.layout, self.reading, self._progress, self._whole
        )
