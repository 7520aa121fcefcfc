"""A card that floats over the plot, and folds down to its title."""

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

PAD = 8
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def small_font(widget: QWidget) -> QFont:
    font = QFont(widget.font())
    font.setPixelSize(max(round(widget.fontInfo().pixelSize() * 0.88), 11))
    return font


def small_painter(widget: QWidget) -> QPainter:
    painter = QPainter(widget)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(small_font(widget))
    return painter


def elided(
    painter: QPainter, text: str, room: float, mode: Qt.TextElideMode = Qt.TextElideMode.ElideRight
) -> str:
    return painter.fontMetrics().elidedText(" ".join(text.split()), mode, int(room))


class _Title(QAbstractButton):
    def sizeHint(self) -> QSize:
        metrics = self.fontMetrics()
        return QSize(metrics.horizontalAdvance(self.text()) + 2 * PAD + 14, metrics.height() + 8)

    def paintEvent(self, event: QPaintEvent) -> None:
        with small_painter(self) as painter:
            font = painter.font()
            font.setWeight(QFont.Weight.DemiBold)
            painter.setFont(font)
            painter.setPen(QPen(self.palette().placeholderText(), 1.4))
            painter.drawText(self.rect().adjusted(PAD, 0, 0, 0), LEFT, self.text())
            x, y = self.width() - PAD - 4, self.height() / 2
            tip = -2 if self.isChecked() else 2
            ends = QPointF(x - 4, y - tip), QPointF(x + 4, y - tip)
            painter.drawPolyline([ends[0], QPointF(x, y + tip), ends[1]])
            if self.hasFocus():
                painter.setPen(self.palette().highlight().color())
                painter.drawRoundedRect(QRectF(self.rect()).adjusted(2.5, 0.5, -2.5, -0.5), 4, 4)


class Card(QWidget):
    reshaped = Signal()

    def __init__(self, title: str, body: QWidget, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.title = _Title(self)
        self.title.setText(title)
        self.title.setAccessibleName(title)
        self.title.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.title.setCheckable(True)
        self.title.setChecked(True)
        self.title.toggled.connect(self._fold)
        self._body = body
        body.setParent(self)
        self.hide()

    def sizeHint(self) -> QSize:
        title, body = self.title.sizeHint(), self._body.sizeHint()
        if not self.title.isChecked():
            return title
        return QSize(max(title.width(), body.width()), title.height() + body.height() + 5)

    def resizeEvent(self, event: QResizeEvent) -> None:
        top = self.title.sizeHint().height()
        self.title.setGeometry(0, 0, self.width(), top)
        self._body.setGeometry(0, top, self.width(), max(self.height() - top - 5, 0))

    def paintEvent(self, event: QPaintEvent) -> None:
        paper = self.palette().base().color()
        paper.setAlpha(232)
        with small_painter(self) as painter:
            painter.setPen(self.palette().mid().color())
            painter.setBrush(paper)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

    def _fold(self, open_: bool) -> None:
        self._body.setVisible(open_)
        self.reshaped.emit()
