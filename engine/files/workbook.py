"""Workbooks: a sheet is read by calamine, and written by xlsxwriter. Each cell keeps its type."""

import io
import math
import re
import zipfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache, partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import python_calamine as calamine
import xlsxwriter

from gridlens.engine.arrays import Int32Array
from gridlens.engine.atomic import scratch_folder
from gridlens.engine.compute.parallel import unless_cancelled
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.columns import Column, text_of
from gridlens.engine.files.export import EMPTY, Export
from gridlens.engine.files.numerals import exact_number, is_number
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.sniffing import LONGEST_TITLE, FirstLines, review
from gridlens.engine.files.source import ReadRequest, Source
from gridlens.engine.files.table import ArrayTable, Table, block_rows
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.messages import GridLensError

MAX_ROWS, MAX_COLUMNS, MAX_LETTERS = 1_048_576, 16_384, 32_767
_EXACT = {mark: re.compile(exact_number(mark)) for mark in ".,"}
_SHOWN = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss", time: "hh:mm:ss"}
_LOOKED_AT = 200  # rows, to tell a sheet of points from one of notes
_CELL_BYTES = 40  # a pointer and a float object
# What an xlsx export cannot carry over: a pattern for the names of parts, and one for their XML.
_EXTRAS = {
    tr_noop("its formulas"): ("worksheets/", "f"),
    tr_noop("its charts or pictures"): ("charts/|media/|drawings/drawing", ""),
    tr_noop("its comments"): ("(threaded)?[cC]omments", ""),
    tr_noop("its links"): ("worksheets/", "hyperlink"),
    tr_noop("its merged cells"): ("worksheets/", "mergeCell"),
    tr_noop("its coloured cells"): ("styles", 'patternFill patternType="solid"'),
    tr_noop("its rules for cells"): ("worksheets/", "dataValidation|conditionalFormatting"),
    tr_noop("its named ranges"): ("workbook", "definedName(?![^>]*_xlnm)"),
    tr_noop("its tables, queries or macros"): ("tables/|pivot|connections|external|vba", ""),
}


class SheetTable(ArrayTable):
    encoding = "utf-8-sig"  # Excel reads UTF-8 only after a byte-order mark

    def origin(self) -> list[str]:
        return [tr("Sheet {sheet}", sheet=self.given.sheet)]

    def lost_in_export(self, path: Path) -> list[str]:
        with suppress(zipfile.BadZipFile, KeyError), zipfile.ZipFile(path) as book:
            several = len(re.findall(rb"<(?:\w+:)?sheet\s", book.read("xl/workbook.xml"))) > 1
            lost = [tr("its other sheets")] * several
            for what, (part, tag) in _EXTRAS.items():
                parts = (
                    name for name in book.namelist() if re.match(f"xl/(?:{part})(?!.*/$)", name)
                )
                element = re.compile(rf"<(?:\w+:)?(?:{tag})[\s>/]".encode())
                if any(not tag or element.search(book.read(name)) for name in parts):
                    lost.append(tr(what))
            return lost
        return [tr("its format")]  # another kind of workbook under this suffix


def read(source: Source, request: ReadRequest) -> Table:
    try:
        sheet = _choose(_open(source, request), request)
        cells = _cells(sheet, request)
    except (calamine.CalamineError, zipfile.BadZipFile, NotImplementedError) as error:
        raise request.damaged(error) from error
    options = request.options = replace(
        request.options, encoding=None, separator=None, layer=None, sheet=sheet.name
    )
    request.require_size(*cells.shape)
    for count in (_LOOKED_AT, 2 * LONGEST_TITLE):
        lines = [[*map(text_of, row)] for row in cells[: count + (options.skip or 0)].tolist()]
        if (first := FirstLines(lines, options)).enough:
            break
    header = first.header(final=len(lines) == len(cells))
    request.header = header = replace(header, top=cells[: len(header.top)].tolist())
    request.require_size(len(cells) - len(header.top), header.width)
    table = SheetTable(request.name, header, options, list(cells[len(header.top) :].T))
    review(table)
    return table


def _open(source: Source, request: ReadRequest) -> calamine.CalamineWorkbook:
    source.file.seek(0)
    book = calamine.CalamineWorkbook.from_filelike(source.file)
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != calamine.SheetVisibleEnum.Visible)
    request.sheets = tuple(sheet.name for sheet in sheets)
    return book


def _choose(book: calamine.CalamineWorkbook, request: ReadRequest) -> calamine.CalamineSheet:
    """The sheet asked for, or else the first that is full of points, or the fullest."""
    wanted = request.options.sheet
    if wanted is not None and wanted not in request.sheets:
        raise Ambiguous(
            "The workbook has no sheet {sheet}. Its sheets are: {sheets}.",
            sheet=repr(wanted),
            sheets=", ".join(request.sheets),
        )
    best, most = None, -1
    for name in request.sheets if wanted is None else [wanted]:
        request.progress.report(tr("Reading the workbook"))
        load = partial(book.get_sheet_by_name, name, load_merged_cells=False)
        sheet = unless_cancelled(load, request.progress)
        if (points := _points_in(sheet)) > most:
            best, most = sheet, points
        if most > _LOOKED_AT // 10:
            break
    if best is None:
        raise GridLensError("The workbook has no sheet of cells.")
    return best


def _plain(value: object) -> object:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return value.value if isinstance(value, calamine.CellError) else value


def _rows(sheet: calamine.CalamineSheet) -> Iterator[list[object]]:
    """The rows from cell A1 on, so that lines and columns are numbered as in the sheet."""
    if sheet.start and sheet.end:
        for row in sheet.iter_rows(preserve_errors=True):
            yield [""] * (sheet.end[1] + 1 - len(row)) + [_plain(value) for value in row]


def _points_in(sheet: calamine.CalamineSheet) -> int:
    rows = islice(_rows(sheet), _LOOKED_AT)
    return sum(sum(is_number(str(value)) for value in row[:_LOOKED_AT]) > 1 for row in rows)


def _cells(sheet: calamine.CalamineSheet, request: ReadRequest) -> Any:
    height, width = (last + 1 for last in sheet.end or (-1, -1))
    if request.brief:
        height = min(height, 2 * LONGEST_TITLE + (request.options.skip or 0))
    request.require_memory(_CELL_BYTES * height * width)
    cells, rows = np.full((height, width), "", object), _rows(sheet)
    for block in request.progress.blocks(
        height, tr("Reading the workbook"), block_rows(32 * width)
    ):
        cells[block] = list(islice(rows, block.stop - block.start))
    return cells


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


def _fits_a_sheet(moment: Any) -> bool:
    return getattr(moment, "year", 1900) >= 1900 and not getattr(moment, "tzinfo", None)


class _Sheet:
    def __init__(self, book: Any, name: str | None) -> None:
        valid = name and re.fullmatch(r"(?!')[^][:*?/\\]{1,31}(?<!')", name)
        self._sheet = book.add_worksheet(name if valid else None)
        self._format = cache(lambda pattern: book.add_format({"num_format": pattern}))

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
        elif kind in _SHOWN and _fits_a_sheet(value):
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
                "A cell is too long for a workbook. Export as CSV or Parquet instead."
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
            "A workbook holds at most {rows:,} rows and {columns:,} columns. "
            "Export as CSV or Parquet instead.",
            rows=MAX_ROWS,
            columns=MAX_COLUMNS,
        )

    def rows(columns: list[Column], codes: Int32Array) -> Iterator[Sequence[Any]]:
        values = [column.values() for column in columns]
        for own, added in zip(codes.tolist(), export.added, strict=True):
            values.append(
                [None if c == EMPTY else added.values[c] if added.values else c for c in own]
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
