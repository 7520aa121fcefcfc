"""Read-only tables in the app's style."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from gridlens.desktop.widgets.text import LEFT, tip

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
CELL_CHARACTERS = 500
FITTED_COLUMNS = 40
WIDEST_COLUMN = 190
HEADER_PADDING = 20


def table_view(name: str, model: QAbstractTableModel) -> QTableView:
    view = QTableView()
    view.setAccessibleName(name)
    view.setModel(model)
    model.setParent(view)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)  # Tab leaves the table
    view.setCornerButtonEnabled(False)
    view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    view.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
    view.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
    view.horizontalHeader().setHighlightSections(False)
    view.horizontalHeader().setResizeContentsPrecision(20)
    view.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
    view.verticalHeader().setHighlightSections(False)
    view.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 8)
    view.verticalHeader().hide()
    return view


def fit_columns(view: QTableView) -> None:
    """Size columns to their first rows, within reason."""
    for column in range(min(view.model().columnCount(), FITTED_COLUMNS)):
        title = view.model().headerData(column, Qt.Orientation.Horizontal)
        header = view.fontMetrics().size(0, title).width() + HEADER_PADDING
        wanted = max(view.sizeHintForColumn(column), header)
        view.setColumnWidth(column, min(wanted + 4, WIDEST_COLUMN))


class TextTable(QAbstractTableModel):
    """Headers and cells that may hold anything a user's file does."""

    def __init__(self) -> None:
        super().__init__()
        self.headers: Sequence[str] = ()
        self.rows: list[Sequence[str]] = []

    def fill(self, headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
        self.beginResetModel()
        self.headers, self.rows = headers, list(rows)
        self.endResetModel()

    def show_page(self, first: int, rows: Sequence[Sequence[str]]) -> None:
        """Fill in some rows of a table that is read a page at a time, and forget the others."""
        last, self.rows = first + len(rows) - 1, [()] * len(self.rows)
        self.rows[first : last + 1] = rows
        self.dataChanged.emit(self.index(first, 0), self.index(last, len(self.headers) - 1))

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headers)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.DisplayRole, Role.ToolTipRole):
            return _shown(self.cell(index.row(), index.column()), role)
        return None

    def cell(self, line: int, place: int) -> str:
        cells = self.rows[line]
        return cells[place] if place < len(cells) else ""

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if side == Qt.Orientation.Horizontal and role in (Role.DisplayRole, Role.ToolTipRole):
            return _shown(self.headers[section], role)
        if role == Role.TextAlignmentRole:
            return LEFT
        return None


def _shown(text: str, role: int) -> str:
    text = text[:CELL_CHARACTERS]
    return tip(text) if role == Role.ToolTipRole and text else text
