"""DBSCAN's neighbour-distance curve, with eps as a line to drag."""

import math

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QFontMetrics, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gridlens.desktop.widgets.text import RIGHT, small_font, small_painter, tip
from gridlens.engine.arrays import FloatArray
from gridlens.engine.language import tr
from gridlens.engine.units import Unit, format_amount, rounded

LINES = 7  # of text: the widget's height
_ROOM = 1.5  # the scale runs on by this factor past the curve's ends
_SHIFT: dict[int, float] = {Qt.Key.Key_Down: 1 / 1.1, Qt.Key.Key_Up: 1.1}


class DistanceCurve(QWidget):
    """Points from the densest to the sparsest, against distance on a logarithmic scale."""

    edited = Signal(object)  # eps, as it would be typed

    def __init__(self) -> None:
        super().__init__()
        self.curve: FloatArray = np.empty(0)
        self.eps: float | None = None
        self._unit: Unit | None = None
        self._span = 0.0, 0.0  # of the scale
        self._ticks: list[tuple[float, str]] = []
        self._dragging = False
        self.setFixedHeight(LINES * self.fontMetrics().height())
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.SizeVerCursor)
        self.setAccessibleName(tr("Neighbour distances"))
        self.setToolTip(
            tip(
                tr(
                    "How far each point must look to find enough neighbours, in rising order. "
                    "Those under the line are core points. Drag the line to where the curve turns "
                    "up, or press Up and Down."
                )
            )
        )

    def show_curve(self, curve: FloatArray | None, eps: float | None, unit: Unit | None) -> None:
        self.curve, self._unit = np.empty(0) if curve is None else curve, unit
        if not self._dragging:  # the scale must not move from under the hand
            drawn = self.curve[np.isfinite(self.curve) & (self.curve > 0)]
            drawn = drawn[len(drawn) // 100 : len(drawn) - len(drawn) // 500]  # not the far points
            self.eps, ends = eps, [*drawn[:1], *drawn[-1:], eps or 0.0]
            self._span = min(filter(None, ends), default=0) / _ROOM, max(ends) * _ROOM
            self._ticks = self._find_ticks() if self._ready else []
        self.update()

    def y_of(self, distance: float, area: QRectF | None = None) -> float:
        (low, high), area = self._span, area or self._area()
        share = math.log(min(max(distance, low), high) / low) / math.log(high / low)
        return area.bottom() - share * area.height()

    @property
    def _ready(self) -> bool:
        return bool(len(self.curve) and self.eps and self._span[0])

    def _area(self) -> QRectF:
        metrics = QFontMetrics(small_font(self))
        left = max((metrics.horizontalAdvance(text) for _, text in self._ticks), default=0) + 6
        return QRectF(self.rect()).adjusted(left, 4, -1, -metrics.height() - 2)

    def _find_ticks(self) -> list[tuple[float, str]]:
        (low, high), size = self._span, self._unit.size if self._unit else 1.0
        powers = range(math.floor(math.log10(low * size)), math.ceil(math.log10(high * size)))
        digits = (1, 2, 5) if high / low < 30 else (1,)
        values = (digit * 10.0**power / size for power in powers for digit in digits)
        return [(one, format_amount(one, self._unit)) for one in values if low < one < high]

    def _edit(self, distance: float) -> None:
        self.eps = distance
        self.update()
        self.edited.emit(rounded(distance, self._unit))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragging = self._ready and event.button() == Qt.MouseButton.LeftButton
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragging:
            (low, high), area = self._span, self._area()
            share = min(max((area.bottom() - event.position().y()) / area.height(), 0), 1)
            self._edit(low * (high / low) ** share)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._dragging = False

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in _SHIFT and self.eps:
            if event.type() == QEvent.Type.KeyPress:
                self._edit(self.eps * _SHIFT[event.key()])
            event.accept()  # also against the window's shortcuts
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, palette = self._area(), self.palette()
        with small_painter(self) as painter:
            painter.setPen((palette.highlight() if self.hasFocus() else palette.mid()).color())
            painter.setBrush(palette.base())
            painter.drawRect(area)
            if self._ready and self.eps:
                self._draw_scale(painter)
                self._draw_curve(painter, self.eps)

    def _draw_scale(self, painter: QPainter) -> None:
        area, height, free = self._area(), painter.fontMetrics().height(), math.inf
        painter.setPen(self.palette().placeholderText().color())
        for value, text in self._ticks:
            if (y := self.y_of(value)) <= free:
                box = QRectF(0, max(y - height / 2, 0), area.left() - 5, height)
                painter.drawText(box, RIGHT, text)
                painter.drawLine(QLineF(area.left() - 3, y, area.left(), y))
                free = y - height

    def _draw_curve(self, painter: QPainter, eps: float) -> None:
        area, palette, curve = self._area(), self.palette(), self.curve
        xs = np.linspace(area.left(), area.right(), len(curve)).tolist()
        line = [QPointF(x, self.y_of(one, area)) for x, one in zip(xs, curve.tolist(), strict=True)]
        core = int(curve.searchsorted(eps, "right"))
        for part, ink in (line[:core], palette.text()), (line[core:], palette.placeholderText()):
            painter.setPen(QPen(ink, 1.5))
            painter.drawPolyline(part)
        y = self.y_of(eps)
        painter.setPen(QPen(palette.highlight(), 2))
        painter.setBrush(palette.highlight())
        painter.drawLine(QLineF(area.left(), y, area.right(), y))
        painter.drawEllipse(QPointF(area.left() + 12, y), 4, 4)
        painter.setPen(palette.placeholderText().color())
        below = QRectF(area.left(), area.bottom(), area.width(), self.height() - area.bottom())
        text = tr("About {share:.0%} are core points", share=core / len(curve))
        painter.drawText(below, Qt.AlignmentFlag.AlignCenter, text)
