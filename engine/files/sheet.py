"""Write rows as an xlsx workbook."""

import io
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time
from pathlib import Path
from typing import Any, BinaryIO

import xlsxwriter

from gridlens.engine.atomic import atomic_file, scratch_folder
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.cells import Cells
from gridlens.engine.files.numerals import exact_number
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

MAX_ROWS, MAX_COLUMNS, MAX_LETTERS = 1_048_576, 16_384, 32_767
_EXACT = {mark: re.compile(exact_number(mark)) for mark in ".,"}
_STAMPS: dict[type[date | time], tuple[str, str]] = {
    date: (r"(19|[2-9]\d)\d\d-\d\d-\d\d", "yyyy-mm-dd"),
    datetime: (r"(19|[2-9]\d)\d\d-\d\d-\d\d [\d:.]+", "yyyy-mm-dd hh:mm:ss"),
    time: (r"\d\d:\d\d:[\d.]+", "hh:mm:ss"),
}


class _Exact(float):
    """xlsxwriter prints 16 digits, and a float can need 17."""

    def __format__(self, _: str) -> str:
        return repr(float(self)).upper().removesuffix(".0")


class _Outlet:
    """The file as xlsxwriter sees it, through which its long last step can be cancelled."""

    def __init__(self, file: BinaryIO, progress: Progress) -> None:
        self._file, self._progress = file, progress

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def write(self, data: bytes) -> int:
        self._progress.check()
        return self._file.write(data)

    def detach(self) -> None:
        """Let an abandoned archive finish harmlessly when it is collected."""
        self._file, self._progress = io.BytesIO(), Progress()


class _Sheet:
    def __init__(self, book: Any) -> None:
        self._book, self._sheet = book, book.add_worksheet()
        self._formats: dict[str, Any] = {}

    def _format(self, pattern: str) -> Any:
        if pattern not in self._formats:
            self._formats[pattern] = self._book.add_format({"num_format": pattern})
        return self._formats[pattern]

    def write(self, row: int, column: int, text: str, mark: str, typed: bool) -> None:
        """Write a number if `mark` is given and nothing is lost. Text never becomes a formula."""
        if mark and _EXACT[mark].fullmatch(text):
            decimals = text.partition(mark)[2]
            padded = not typed and decimals.endswith("0") and decimals.isdigit()
            style = self._format("0." + "0" * len(decimals)) if padded else None
            self._sheet.write_number(row, column, _Exact(text.replace(mark, ".")), style)
            return
        if mark and typed:
            if text.lower() in ("true", "false"):
                self._sheet.write_boolean(row, column, text.lower() == "true")
                return
            for kind, (pattern, shown) in _STAMPS.items():
                if re.fullmatch(pattern, text):
                    with suppress(ValueError):
                        stamp = kind.fromisoformat(text)
                        self._sheet.write_datetime(row, column, stamp, self._format(shown))
                        return
        if len(text) > MAX_LETTERS:
            raise GridLensError(
                tr("A cell is too long for a workbook. Export as CSV or Parquet instead.")
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter takes this for markup
            self._sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            self._sheet.write_string(row, column, text)


def write_sheet(
    path: Path,
    top: Sequence[Sequence[str]],
    blocks: Iterable[Cells],
    shape: tuple[int, int],
    marks: Sequence[str],
    typed: bool,
    progress: Progress,
) -> None:
    """Write lines of text, then rows. `marks` has each column's decimal mark, or "" for text."""
    if shape[0] + len(top) > MAX_ROWS or shape[1] > MAX_COLUMNS:
        raise GridLensError(
            tr(
                "A workbook holds at most {rows:,} rows and {columns:,} columns. "
                "Export as CSV or Parquet instead.",
                rows=MAX_ROWS,
                columns=MAX_COLUMNS,
            )
        )

    def rows() -> Iterator[Iterable[tuple[str, str]]]:
        yield from ([(text, "") for text in line] for line in top)
        for cells in blocks:
            for record in range(len(cells.records.stops)):
                spans = cells.spans.pick(cells.cells_of(record))
                each = zip(cells.texts(spans), marks, spans.quoted.tolist(), strict=True)
                yield ((text, "" if typed and quoted else mark) for text, mark, quoted in each)

    with atomic_file(path) as file, scratch_folder() as folder:
        options = {"constant_memory": True, "tmpdir": str(folder), "use_zip64": True}
        outlet = _Outlet(file, progress)
        book = xlsxwriter.Workbook(outlet, options)
        sheet = _Sheet(book)
        try:
            for row, cells in enumerate(rows()):
                progress.report(tr("Writing the file"), row / (shape[0] + len(top)))
                for column, (text, mark) in enumerate(cells):
                    if text:
                        sheet.write(row, column, text, mark, typed)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            outlet.detach()
            with suppress(OSError):
                book.worksheets()[0].row_data_fh.close()
        progress.check()
