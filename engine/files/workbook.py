"""Read a workbook's sheet, through calamine. Each cell keeps its own type."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from gridlens.engine.compute.parallel import unless_cancelled
from gridlens.engine.files.columns import text_of
from gridlens.engine.files.numerals import is_number
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.sniffing import LONGEST_TITLE, FirstLines, review
from gridlens.engine.files.source import ReadRequest, Source
from gridlens.engine.files.table import ArrayTable, Table, block_rows
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError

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
        if not zipfile.is_zipfile(path):
            return [tr("its format")]
        with zipfile.ZipFile(path) as book:
            if "xl/workbook.xml" not in (names := book.namelist()):
                return [tr("its format")]
            several = len(re.findall(rb"<(?:\w+:)?sheet\s", book.read("xl/workbook.xml"))) > 1
            lost = [tr("its other sheets")] * several
            for what, (part, tag) in _EXTRAS.items():
                parts = (name for name in names if re.match(f"xl/(?:{part})(?!.*/$)", name))
                element = re.compile(rf"<(?:\w+:)?(?:{tag})[\s>/]".encode())
                if any(not tag or element.search(book.read(name)) for name in parts):
                    lost.append(tr(what))
        return lost


def read(source: Source, request: ReadRequest) -> Table:
    try:
        sheet = _choose(_open(source, request), request)
        cells = _cells(sheet, request)
    except (CalamineError, zipfile.BadZipFile, NotImplementedError) as error:
        raise request.damaged(error) from error
    options = request.options = replace(
        request.options, encoding=None, separator=None, sheet=sheet.name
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


def _open(source: Source, request: ReadRequest) -> CalamineWorkbook:
    if zipfile.is_zipfile(source.file):
        size = sum(entry.file_size for entry in zipfile.ZipFile(source.file).infolist())
        require_memory(3 * size, tr("Reading {name}", name=request.name))
    source.file.seek(0)
    book = CalamineWorkbook.from_filelike(source.file)
    sheets = [s for s in book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
    sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
    request.sheets = tuple(sheet.name for sheet in sheets)
    return book


def _choose(book: CalamineWorkbook, request: ReadRequest) -> CalamineSheet:
    """The sheet asked for, or else the first that is full of points, or the fullest."""
    wanted = request.options.sheet
    if wanted is not None and wanted not in request.sheets:
        raise Ambiguous(
            tr(
                "The workbook has no sheet {sheet}. Its sheets are: {sheets}.",
                sheet=repr(wanted),
                sheets=", ".join(request.sheets),
            )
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
        raise GridLensError(tr("The workbook has no sheet of cells."))
    return best


def _plain(value: object) -> object:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return int(value)
    return value.value if isinstance(value, CellError) else value


def _rows(sheet: CalamineSheet) -> Iterator[list[object]]:
    """The rows from cell A1 on, so that lines and columns are numbered as in the sheet."""
    if sheet.start and sheet.end:
        for row in sheet.iter_rows(preserve_errors=True):
            yield [""] * (sheet.end[1] + 1 - len(row)) + [_plain(value) for value in row]


def _points_in(sheet: CalamineSheet) -> int:
    rows = islice(_rows(sheet), _LOOKED_AT)
    return sum(sum(is_number(str(value)) for value in row[:_LOOKED_AT]) > 1 for row in rows)


def _cells(sheet: CalamineSheet, request: ReadRequest) -> Any:
    height, width = (last + 1 for last in sheet.end or (-1, -1))
    if request.brief:
        height = min(height, 2 * LONGEST_TITLE + (request.options.skip or 0))
    require_memory(_CELL_BYTES * height * width, tr("Reading {name}", name=request.name))
    cells, rows = np.full((height, width), "", object), _rows(sheet)
    for block in request.progress.blocks(
        height, tr("Reading the workbook"), block_rows(32 * width)
    ):
        cells[block] = list(islice(rows, block.stop - block.start))
    return cells
