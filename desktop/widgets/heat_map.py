"""A table of coloured cells, with a cluster in each row and its columns' names on their side."""

from collections.abc import Callable
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from gridlens.desktop.widgets.distributions import faded
from gridlens.desktop.widgets.tables import ROOT, Index, Role
from gridlens.desktop.widgets.text import LEFT, elided, small_font, tip
from gridlens.engine.arrays import ByteArray
from gridlens.engine.language import tr

ACROSS, DOWN = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
NARROWEST, WIDEST, ROW = 15, 44, 20  # of a cell
LONGEST_NAME, SWATCH = 104, 16
MEASURED_NAMES = 200


class HeatCells(QAbstractTableModel):
    def __init__(self, describe: Callable[[int, int], str]) -> None:
        super().__init__()
        self._describe = describe
        self.colours: ByteArray = np.empty((0, 0, 3), np.uint8)

    def fill(self, colours: ByteArray) -> None:
        self.beginResetModel()
        self.colours = colours
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.colours)

    def columnCount(self, parent: Index = ROOT) -> int:
        return int(self.colours.shape[1])

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role == Role.BackgroundRole:
            return QColor(*self.colours[index.row(), index.column()].tolist())
        if role in (Role.ToolTipRole, Role.AccessibleTextRole):
            text = self._describe(index.row(), index.column())
            return tip(text) if role == Role.ToolTipRole else text
        return None


class _Cell(QStyledItemDelegate):
    """The chosen row keeps its colours, which the usual highlight would cover."""

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        box: QRect = option.rect
        painter.fillRect(box.adjusted(0, 0, -1, -1), index.data(Role.BackgroundRole))
        view = self.parent()
        assert isinstance(view, HeatMap)
        if index.row() == view.rows.marked:
            for top in (box.top(), box.bottom() - 1):
                painter.fillRect(box.left(), top, box.width(), 2, view.palette().text())


class Names(QHeaderView):
    """`title` and `colour` are asked only for the sections in view."""

    picked = Signal(int)

    def __init__(self, side: Qt.Orientation, parent: QTableView) -> None:
        super().__init__(side, parent)
        self.title: Callable[[int], str] = str
        self.colour: Callable[[int], QColor | None] = lambda _: None
        self.muted: Callable[[int], bool] = lambda _: False
        self.marked: int | None = None
        self._length = 0
        self.setFont(small_font(parent))
        self.setSectionsClickable(True)
        self.sectionPressed.connect(self._press)
        self.setMinimumSectionSize(NARROWEST)
        self.setDefaultSectionSize(ROW)
        self.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)

    def fit(self, titles: list[str]) -> None:
        widest = max(map(self.fontMetrics().horizontalAdvance, titles), default=0)
        self._length = min(widest, LONGEST_NAME) + 10 + SWATCH * (self.orientation() == DOWN)
        self.geometriesChanged.emit()
        self.viewport().update()

    def _press(self, section: int) -> None:
        if section >= 0:  # and not beyond the last
            self.picked.emit(section)

    def sizeHint(self) -> QSize:
        return QSize(self._length, self._length)

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        palette, box = self.palette(), QRectF(0, 0, rect.width(), rect.height())
        painter.save()
        marked = section == self.marked
        painter.fillRect(rect, palette.base())
        if marked:
            painter.fillRect(rect, faded(palette.highlight().color(), 60))
        painter.translate(rect.topLeft())
        if self.orientation() == ACROSS:
            painter.translate(0, rect.height())
            painter.rotate(-90)
            box = box.transposed()
        if colour := self.colour(section):
            painter.fillRect(QRectF(5, box.height() / 2 - 5, 10, 10), colour)
        box.adjust(4 + SWATCH * (self.orientation() == DOWN), 0, -2, 0)
        painter.setPen(
            (palette.placeholderText() if self.muted(section) else palette.text()).color()
        )
        painter.setFont(self.font())
        painter.drawText(box, LEFT, elided(painter, self.title(section), box.width()))
        painter.restore()


class HeatMap(QTableView):
    def __init__(self, describe: Callable[[int, int], str]) -> None:
        super().__init__()
        self.cells = HeatCells(describe)
        self.rows, self.columns = Names(DOWN, self), Names(ACROSS, self)
        self.setVerticalHeader(self.rows)
        self.setHorizontalHeader(self.columns)
        self.setModel(self.cells)
        self.cells.setParent(self)
        self.setItemDelegate(_Cell(self))
        self.setAccessibleName(tr("Heat map"))
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setCornerButtonEnabled(False)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)

    def mark(self, row: int | None, column: int | None) -> None:
        self.rows.marked, self.columns.marked = row, column
        for part in (self, self.rows, self.columns):
            part.viewport().update()

    def fit(self, row_titles: list[str]) -> None:
        count = min(self.cells.columnCount(), MEASURED_NAMES)
        self.columns.fit([*map(self.columns.title, range(count))])
        self.rows.fit(row_titles)
        self._spread()
        self.updateGeometry()

    def sizeHint(self) -> QSize:
        bar = self.horizontalScrollBar().sizeHint().height()
        return QSize(0, self.columns.sizeHint().height() + ROW * self.cells.rowCount() + bar + 4)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._spread()

    def _spread(self) -> None:
        room = self.viewport().width() // max(self.cells.columnCount(), 1)
        self.columns.setDefaultSectionSize(min(max(room, NARROWEST), WIDEST))
