"""Write rows as an xlsx workbook, through xlsxwriter."""

import io
import math
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import chain
from typing import Any, BinaryIO

import xlsxwriter

from gridlens.engine.arrays import Int32Array
from gridlens.engine.atomic import scratch_folder
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.columns import Column, text_of
from gridlens.engine.files.export import EMPTY, Export
from gridlens.engine.files.numerals import exact_number
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

MAX_ROWS, MAX_COLUMNS, MAX_LETTERS = 1_048_576, 16_384, 32_767
_EXACT = {mark: re.compile(exact_number(mark)) for mark in ".,"}
_SHOWN = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}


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
    def __init__(self, book: Any, name: str | None) -> None:
        valid = name and re.fullmatch(r"(?!')[^][:*?/\\]{1,31}(?<!')", name)
        self._book, self._sheet = book, book.add_worksheet(name if valid else None)
        self._formats: dict[str, Any] = {}

    def _format(self, pattern: str) -> Any:
        if pattern not in self._formats:
            self._formats[pattern] = self._book.add_format({"num_format": pattern})
        return self._formats[pattern]

    def write(self, row: int, column: int, value: Any, mark: str) -> None:
        """Write a value as its type where a sheet can hold it, and else as text, never a formula.

        Under a decimal `mark`, text becomes a number if nothing is lost.
        """
        sheet, kind = self._sheet, type(value)
        if (kind is float and math.isfinite(value)) or (kind is int and abs(value) < 1e15):
            sheet.write_number(row, column, _Exact(value))
        elif kind is bool:
            sheet.write_boolean(row, column, value)
        elif kind is timedelta:
            sheet.write_number(row, column, _Exact(value / timedelta(1)), self._format("[h]:mm:ss"))
        elif (
            kind in _SHOWN
            and getattr(value, "year", 1900) >= 1900
            and not getattr(value, "tzinfo", None)
        ):
            sheet.write_datetime(row, column, value, self._format(_SHOWN[kind]))
        elif text := text_of(value):
            self._write_text(row, column, text, "." if kind is Decimal else mark)

    def _write_text(self, row: int, column: int, text: str, mark: str) -> None:
        if mark and _EXACT[mark].fullmatch(text):
            decimals = text.partition(mark)[2]
            padded = decimals.endswith("0") and decimals.isdigit()
            style = self._format("0." + "0" * len(decimals)) if padded else None
            self._sheet.write_number(row, column, _Exact(text.replace(mark, ".")), style)
            return
        if len(text) > MAX_LETTERS:
            raise GridLensError(
                tr("A cell is too long for a workbook. Export as CSV or Parquet instead.")
            )
        if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter takes this for markup
            self._sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:])
        else:
            self._sheet.write_string(row, column, text)


def write(export: Export, file: BinaryIO) -> None:
    table, top, progress = export.table, export.top_lines(), export.progress
    marks = ["" if table.typed else table.convention.mark] * table.header.width
    marks += [""] * len(export.added)
    height = len(top) + export.row_count
    if height > MAX_ROWS or len(marks) > MAX_COLUMNS:
        raise GridLensError(
            tr(
                "A workbook holds at most {rows:,} rows and {columns:,} columns. "
                "Export as CSV or Parquet instead.",
                rows=MAX_ROWS,
                columns=MAX_COLUMNS,
            )
        )

    def rows(columns: list[Column], codes: Int32Array) -> Iterator[Sequence[Any]]:
        values = [column.values() for column in columns]
        for own, added in zip(codes.tolist(), export.added, strict=True):
            values.append(
                [None if c == EMPTY else added.texts[c] if added.texts else c for c in own]
            )
        yield from zip(*values, strict=True)

    with scratch_folder() as folder:
        options = {"constant_memory": True, "tmpdir": str(folder), "use_zip64": True}
        outlet = _Outlet(file, progress)
        book = xlsxwriter.Workbook(outlet, options)
        sheet = _Sheet(book, table.given.sheet)
        try:
            for row, cells in enumerate(chain(top, chain.from_iterable(export.scan(rows)))):
                progress.report(tr("Writing the file"), row / height)
                for column, value in enumerate(cells):
                    sheet.write(row, column, value, "" if row < len(top) else marks[column])
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None
        finally:
            outlet.detach()
            with suppress(OSError):
                book.worksheets()[0].row_data_fh.close()
        progress.check()
