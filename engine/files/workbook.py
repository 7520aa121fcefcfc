"""Read a workbook's sheet as text."""

import zipfile
from collections.abc import Iterator
from functools import partial
from itertools import islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from gridlens.engine.compute.parallel import unless_cancelled
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.cells import join
from gridlens.engine.files.numerals import is_number
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.source import Source
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError

_LOOKED_AT = 200  # rows, to tell a sheet of points from one of notes
_BATCH_CELLS = 20_000


def _plain(value: object) -> object:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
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


class Workbook:
    def __init__(self, source: Source, name: str) -> None:
        if zipfile.is_zipfile(source.file):
            size = sum(entry.file_size for entry in zipfile.ZipFile(source.file).infolist())
            require_memory(3 * size, tr("Reading {name}", name=name))
        source.file.seek(0)
        self._book = CalamineWorkbook.from_filelike(source.file)
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != SheetVisibleEnum.Visible)
        self.sheets = tuple(sheet.name for sheet in sheets)

    def _load(self, name: str, progress: Progress) -> CalamineSheet:
        progress.report(tr("Reading the workbook"))
        load = partial(self._book.get_sheet_by_name, name, load_merged_cells=False)
        return unless_cancelled(load, progress)

    def choose(self, wanted: str | None, progress: Progress) -> CalamineSheet:
        """The sheet of that name, or else the first that is full of points, or the fullest."""
        if wanted is not None and wanted not in self.sheets:
            raise Ambiguous(
                tr(
                    "The workbook has no sheet {sheet}. Its sheets are: {sheets}.",
                    sheet=repr(wanted),
                    sheets=", ".join(self.sheets),
                )
            )
        best, most = None, -1
        for name in self.sheets if wanted is None else [wanted]:
            sheet = self._load(name, progress)
            if (points := _points_in(sheet)) > most:
                best, most = sheet, points
            if most > _LOOKED_AT // 10:
                break
        if best is None:
            raise GridLensError(tr("The workbook has no sheet of cells."))
        return best


def sheet_text(sheet: CalamineSheet, progress: Progress) -> Iterator[bytes]:
    rows, done = _rows(sheet), 0
    while batch := list(islice(rows, _BATCH_CELLS // (sheet.width + 1) + 1)):
        done += len(batch)
        progress.report(tr("Reading the workbook"), min(done / sheet.height, 1))
        yield "".join(map(join, batch)).encode()


UNREADABLE = (CalamineError, zipfile.BadZipFile, NotImplementedError)
