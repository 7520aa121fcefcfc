"""The legend: what each mark means, how many there are, and a switch for each layer."""

from PySide6.QtCore import QPoint, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QLinearGradient,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
)
from PySide6.QtWidgets import QCheckBox, QVBoxLayout, QWidget

from gridlens.desktop.canvas import card
from gridlens.desktop.canvas.card import LEFT, PAD, RIGHT, Card, elided, small_font, small_painter
from gridlens.desktop.widgets.basic import tip
from gridlens.engine.language import tr
from gridlens.engine.render.legend import ColourKey, Entry

_SLOT = 19  # the width of a tick box, or of a swatch
_WIDEST = 240


def _line_size(widget: QWidget, entry: Entry, slots: int) -> QSize:
    metrics = QFontMetrics(small_font(widget))
    text = metrics.horizontalAdvance(entry.title) + metrics.horizontalAdvance(entry.count_text)
    return QSize(min(2 * PAD + slots * _SLOT + text + 12, _WIDEST), metrics.height() + 4)


def _draw_line(painter: QPainter, widget: QWidget, box: QRectF, entry: Entry) -> None:
    metrics, count = painter.fontMetrics(), entry.count_text
    _draw_swatch(painter, QPointF(box.left() + 6, box.center().y()), entry)
    painter.setPen(widget.palette().placeholderText().color())
    painter.drawText(box, RIGHT, count)
    room = int(box.width()) - _SLOT - metrics.horizontalAdvance(count) - 6
    if entry.on and entry.count != 0:
        painter.setPen(widget.palette().text().color())
    painter.drawText(box.adjusted(_SLOT, 0, 0, 0), LEFT, elided(painter, entry.title, room))


class Switch(QCheckBox):
    entry = Entry("", "dot", ())

    def set_entry(self, entry: Entry) -> None:
        if entry != self.entry or entry.on != self.isChecked():
            self.entry = entry
            self.setChecked(entry.on)
            self.setAccessibleName(entry.title)
            self.setAccessibleDescription(f"{entry.meaning} {entry.count_text}")
            self.setToolTip(tip(entry.meaning))
            self.updateGeometry()
            self.update()

    def sizeHint(self) -> QSize:
        return _line_size(self, self.entry, 2)

    def minimumSizeHint(self) -> QSize:
        return QSize(0, self.sizeHint().height())

    def hitButton(self, spot: QPoint) -> bool:
        return self.rect().contains(spot)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, box = self.palette(), QRectF(PAD + 0.5, self.height() // 2 - 5.5, 11, 11)
        with small_painter(self) as painter:
            painter.setPen(palette.dark().color())
            painter.drawRoundedRect(box, 2.5, 2.5)
            if self.isChecked():
                painter.setPen(QPen(palette.text(), 1.4))
                tick = QPointF(2.5, 5.7), QPointF(4.7, 8), QPointF(8.6, 3.2)
                painter.drawPolyline([box.topLeft() + corner for corner in tick])
            line = QRectF(self.rect()).adjusted(PAD + _SLOT, 0, -PAD, 0)
            _draw_line(painter, self, line, self.entry)
            card.draw_focus(painter, self)


class _KeyView(QWidget):
    key = ColourKey("")

    def set_key(self, key: ColourKey | None) -> None:
        self.setVisible(key is not None)
        if key and key != self.key:
            self.key = key
            lines = [key.title, " – ".join(filter(None, key.ends))]
            lines += (f"{entry.title} {entry.count_text}" for entry in key.entries)
            self.setAccessibleName(key.title)
            self.setAccessibleDescription("; ".join(filter(None, lines)))
            self.setToolTip(tip(self.accessibleDescription()))
            self.setFixedHeight(self.sizeHint().height())
            self.update()

    def sizeHint(self) -> QSize:
        lines = Entry(self.key.title, "dot", ()), Entry("".join(self.key.ends), "dot", ())
        sizes = [_line_size(self, entry, 1) for entry in (*lines, *self.key.entries)]
        count = 1 + len(self.key.entries) + (1.5 if self.key.bar else 0)
        return QSize(max(size.width() for size in sizes), int(sizes[0].height() * count) + 5)

    def paintEvent(self, event: QPaintEvent) -> None:
        key, step = self.key, _line_size(self, Entry("", "dot", ()), 0).height()
        line = QRectF(PAD, 5, self.width() - 2 * PAD, step)
        with small_painter(self) as painter:
            painter.fillRect(QRectF(PAD, 2, line.width(), 1), self.palette().mid())
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(line, LEFT, elided(painter, key.title, line.width()))
            if key.bar:
                bar = QRectF(PAD, line.bottom(), line.width(), step / 2)
                gradient, last = QLinearGradient(bar.topLeft(), bar.topRight()), len(key.bar) - 1
                gradient.setStops([(at / last, QColor(*one)) for at, one in enumerate(key.bar)])
                painter.fillRect(bar, gradient)
                line.moveTop(bar.bottom())
                painter.drawText(line, LEFT, key.ends[0])
                painter.drawText(line, RIGHT, key.ends[1])
            for entry in key.entries:
                line.translate(0, step)
                _draw_line(painter, self, line, entry)


class Legend(Card):
    toggled = Signal(str, bool)

    def __init__(self, parent: QWidget) -> None:
        body = QWidget()
        super().__init__(tr("Legend"), body, parent)
        self.switches: dict[str, Switch] = {}
        self._widest = 0
        self._key = _KeyView()
        self._lines = QVBoxLayout(body)
        self._lines.setContentsMargins(0, 0, 0, 0)
        self._lines.setSpacing(0)
        self._lines.addWidget(self._key)

    def set_contents(self, entries: tuple[Entry, ...], key: ColourKey | None) -> None:
        """Switches are kept from one picture to the next, and the keyboard's focus with them."""
        wanted = {entry.key: entry for entry in entries}
        if list(wanted) != list(self.switches):
            self._arrange(list(wanted))
        for name, switch in self.switches.items():
            switch.set_entry(wanted[name])
        self._key.set_key(key)
        self._lines.invalidate()
        self._widest = self.sizeHint().width() if self.title.isChecked() else 0

    def sizeHint(self) -> QSize:
        """Counts change at every step, and must not make the card tremble."""
        return super().sizeHint().expandedTo(QSize(self._widest * self.title.isChecked(), 0))

    def _arrange(self, names: list[str]) -> None:
        earlier, self.switches, self._widest = self.switches, {}, 0
        before: QWidget = self.title
        for row, name in enumerate(names):
            self.switches[name] = switch = earlier.pop(name, None) or self._new_switch()
            self._lines.removeWidget(switch)
            self._lines.insertWidget(row, switch)
            switch.show()
            self.setTabOrder(before, switch)
            before = switch
        for switch in earlier.values():
            self._lines.removeWidget(switch)
            switch.hide()
            switch.deleteLater()

    def _new_switch(self) -> Switch:
        switch = Switch()
        switch.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        switch.clicked.connect(self._announce)
        return switch

    def _announce(self, on: bool) -> None:
        switch = self.sender()
        assert isinstance(switch, Switch)
        self.toggled.emit(switch.entry.key, on)


def _draw_swatch(painter: QPainter, middle: QPointF, entry: Entry) -> None:
    if entry.letters:
        painter.setPen(QColor(*entry.colours[0]))
        box = QRectF(-11, -11, 22, 22).translated(middle)
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, entry.letters)
        return
    for corners, colour, opacity, filled in entry.swatch:
        path, ink = QPainterPath(), QColor(*colour, round(255 * opacity))
        path.addPolygon(QPolygonF([QPointF(x, y) + middle for x, y in corners.tolist()]))
        if filled:
            painter.fillPath(path, ink)
        else:
            painter.strokePath(path, QPen(ink, 1.5))
