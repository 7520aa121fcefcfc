"""The legend: what each mark means, how many there are, and a switch for each layer."""

from dataclasses import replace

from PySide6.QtCore import QModelIndex, QObject, QPointF, QSize, Qt, Signal
from PySide6.QtGui import (
    QBrush,
    QColor,
    QHideEvent,
    QLinearGradient,
    QPainter,
    QPainterPath,
    QPen,
    QPixmap,
    QPolygonF,
    QShortcut,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QListWidget,
    QListWidgetItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from gridlens.desktop.widgets.text import RIGHT, small_font, tip
from gridlens.engine.language import tr
from gridlens.engine.render.legend import ColourKey, Entry

_WIDEST = 250
_USUAL_ROWS, _MOST_ROWS = 2, 5  # of the strip, which scrolls beyond that
_STRIP_EDGES = 26  # pixels: its padding, and the room that Qt keeps for a scroll bar
_SWATCH = 16  # pixels
_Role, _State = Qt.ItemDataRole, Qt.CheckState
_STYLE = """
QTableView { background: transparent; border: none; margin: 0 5px }
QTableView::indicator { width: 11px; height: 11px }
QTableView::indicator:checked { background: palette(placeholder-text); border-color: transparent }
"""  # grey ticks leave colour to the swatches


class Legend(QTableWidget):
    """A row for each entry: its switch, swatch and title, and then its count."""

    toggled = Signal(str, bool)

    def __init__(self) -> None:
        super().__init__(0, 2)
        self.entries: list[Entry] = []  # one for each row
        self._width = 0
        self._look: object = None  # all else that the rows were filled for
        self.setAccessibleName(tr("Legend"))
        self.setStyleSheet(_STYLE)
        self.setShowGrid(False)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.verticalHeader().hide()
        self.verticalHeader().setMinimumSectionSize(1)
        self.horizontalHeader().hide()
        self.horizontalHeader().setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        _Switches(self)

    def set_contents(self, entries: tuple[Entry, ...], key: ColourKey | None) -> None:
        """Rows are reused from one picture to the next, and keep the keyboard's place."""
        rows = [*entries, *([Entry(key.title, "dot", ())] if key else [])]
        bar = len(rows)
        if key and key.bar:
            rows += [Entry("", "dot", ()), Entry(key.ends[0], "dot", ())]
        rows += key.entries if key else ()
        self.setFont(small_font(self.parentWidget() or self))
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 4)
        look = key, len(entries), self.palette(), self.devicePixelRatioF()
        restyled, self._look = look != self._look, look
        self.setRowCount(len(rows))
        self.clearSpans()
        for row, entry in enumerate(rows):
            if restyled or self.entries[row : row + 1] != [entry]:
                self._fill(row, entry)
        if key and key.bar:
            gradient = QLinearGradient(0, 0, 1, 0)
            gradient.setCoordinateMode(gradient.CoordinateMode.ObjectMode)
            last = len(key.bar) - 1
            gradient.setStops([(at / last, QColor(*one)) for at, one in enumerate(key.bar)])
            self.model().setData(self.model().index(bar, 0), QBrush(gradient), _Role.BackgroundRole)
            self.model().setData(self.model().index(bar + 1, 1), key.ends[1])
            self.setSpan(bar, 0, 1, 2)
        # Counts change at every step, and must not make the card tremble.
        steady = [one.title for one in rows] == [one.title for one in self.entries]
        self.setColumnWidth(1, max(self.sizeHintForColumn(1), steady * self.columnWidth(1)))
        self.entries, self._width = rows, self.sizeHintForColumn(0) + self.columnWidth(1) + 14

    def sizeHint(self) -> QSize:
        return QSize(min(self._width, _WIDEST), self.verticalHeader().length())

    def _fill(self, row: int, entry: Entry) -> None:
        title = QTableWidgetItem(" ".join(entry.title.split()))
        count = QTableWidgetItem(entry.count_text)
        count.setTextAlignment(RIGHT)
        if entry.key:
            title.setCheckState(_State.Checked if entry.on else _State.Unchecked)
        if entry.colours:
            title.setData(_Role.DecorationRole, _swatch(self, entry))
        for column, item in enumerate((title, count)):
            item.setFlags(Qt.ItemFlag.ItemIsEnabled)
            item.setToolTip(tip(entry.meaning if entry.key else entry.title))
            if column or not (entry.colours and entry.on and entry.count != 0):
                item.setForeground(self.palette().placeholderText())
            self.setItem(row, column, item)


class LegendStrip(QListWidget):
    """The same entries side by side under the plot, where they cover nothing."""

    toggled = Signal(str, bool)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.entries: list[Entry] = []
        self._rows = _USUAL_ROWS
        self.setAccessibleName(tr("Legend"))
        self.setStyleSheet(
            "QListView { border: none; background: palette(base); padding: 0 6px } QListView::item"
            " { padding-right: 2px }"
        )
        self.setFlow(self.Flow.LeftToRight)
        self.setWrapping(True)
        self.setResizeMode(self.ResizeMode.Adjust)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSelectionMode(self.SelectionMode.NoSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        _Switches(self)
        self.hide()

    def height_for(self, width: int) -> int:
        """It grows with the entries but does not shrink, so that the plot keeps still."""
        rows, used, hint = 1, 0, QSize(0, _SWATCH)
        for row in range(self.count()):
            hint = self.sizeHintForIndex(self.model().index(row, 0))
            if used and used + hint.width() > width - _STRIP_EDGES:
                rows, used = rows + 1, 0
            used += hint.width()
        least = self._rows if width == self.width() else _USUAL_ROWS
        self._rows = min(max(rows, least), _MOST_ROWS)
        return self._rows * hint.height() + 4

    def hideEvent(self, event: QHideEvent) -> None:
        self._rows = _USUAL_ROWS

    def set_contents(self, entries: tuple[Entry, ...], key: ColourKey | None) -> None:
        rows = [replace(one, count=None) for one in entries]
        if key and key.bar:
            rows.append(Entry(f"{key.title}: {key.ends[0]} … {key.ends[1]}", "shade", key.bar))
        rows += key.entries if key else ()
        if rows == self.entries:
            return
        self.entries, current = rows, self.currentRow()
        self.setFont(small_font(self.parentWidget() or self))
        self.clear()
        for entry in rows:
            item = QListWidgetItem(" ".join(entry.title.split()), self)
            item.setToolTip(
                tip(
                    tr("{meaning} Click to show or hide.", meaning=entry.meaning)
                    if entry.key
                    else entry.title
                )
            )
            if entry.colours:
                item.setData(_Role.DecorationRole, _swatch(self, entry))
            if not entry.on:
                item.setText(tr("{title} (hidden)", title=item.text()))
                item.setForeground(self.palette().placeholderText())
        self.setCurrentRow(current)


class _Switches(QObject):
    """A click on an entry, or Space, switches its layer."""

    def __init__(self, view: Legend | LegendStrip) -> None:
        super().__init__(view)
        self._view = view
        view.clicked.connect(self._switch)
        here = Qt.ShortcutContext.WidgetShortcut
        QShortcut(Qt.Key.Key_Space, view, context=here).activated.connect(self._switch_current)

    def _switch_current(self) -> None:
        self._switch(self._view.currentIndex())

    def _switch(self, index: QModelIndex) -> None:
        if index.isValid() and (entry := self._view.entries[index.row()]).key:
            self._view.toggled.emit(entry.key, not entry.on)


def _swatch(widget: QWidget, entry: Entry) -> QPixmap:
    swatch = QPixmap(QSize(_SWATCH, _SWATCH) * widget.devicePixelRatioF())
    swatch.setDevicePixelRatio(widget.devicePixelRatioF())
    swatch.fill(Qt.GlobalColor.transparent)
    with QPainter(swatch) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if entry.letters:
            painter.setFont(widget.font())
            painter.setPen(QColor(*entry.colours[0]))
            painter.drawText(0, 0, _SWATCH, _SWATCH, Qt.AlignmentFlag.AlignCenter, entry.letters)
            return swatch
        for corners, colour, opacity, filled in entry.swatch:
            path, ink = QPainterPath(), QColor(*colour, round(255 * opacity))
            path.addPolygon(QPolygonF([QPointF(*xy) for xy in (corners + _SWATCH / 2).tolist()]))
            if filled:
                painter.fillPath(path, ink)
            else:
                painter.strokePath(path, QPen(ink, 1.5))
    return swatch
