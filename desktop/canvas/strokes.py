"""Drawing on the plot: the pointer's strokes, the ring of its tip, and points not yet shown."""

import time

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, Qt, QTimer
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QApplication, QWidget

from gridlens.desktop.canvas.plot import Plot
from gridlens.desktop.model.drawing import Drawing, Pen
from gridlens.engine.arrays import FloatArray
from gridlens.engine.language import tr

PUFF_MS = 30  # between the spray's, while the pointer rests
MOST_FRESH = 3000
_Type = QEvent.Type


class Strokes(QWidget):
    """It lies over the plot, and takes the left button from it while there is a pen."""

    def __init__(self, plot: Plot, drawing: Drawing) -> None:
        super().__init__(plot)
        self._plot, self._drawing = plot, drawing
        self._pen: Pen | None = None
        self._pointer: QPointF | None = None
        self._last: QPointF | None = None  # of the stroke under way
        self._moved, self._time = False, 0.0
        self._fresh: FloatArray = np.empty((0, 2))
        self._blank = False
        self._puffs = QTimer(self, interval=PUFF_MS)
        self._puffs.timeout.connect(self._go_on)
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        plot.viewport().installEventFilter(self)
        drawing.radius_changed.connect(self.update)
        self.hide()

    def set_pen(self, pen: Pen | None) -> None:
        if pen != self._pen:
            self.lift()
            self._pen = pen
            self.setVisible(pen is not None)

    def set_fresh(self, places: FloatArray, blank: bool) -> None:
        """The points that the picture has yet to catch up with."""
        self._fresh, self._blank = places[-MOST_FRESH:], blank
        self.update()

    def lift(self) -> None:
        self._puffs.stop()
        if self._last is not None:
            self._last = None
            self._drawing.end()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if kind == _Type.Resize:
            self.resize(self._plot.size())
        elif kind == _Type.Leave:
            self._pointer = None
            self.update()
        if not (self._pen and self._plot.live and isinstance(event, QMouseEvent)):
            return False
        self._pointer, left = event.position(), Qt.MouseButton.LeftButton
        self.update()
        if kind == _Type.MouseMove:
            if not event.buttons() & left:  # a dialog may have taken the release
                self.lift()
            self._go_on()
            return self._last is not None or not event.buttons()
        if event.button() != left:
            return False
        if kind == _Type.MouseButtonRelease:
            self._release()
        elif self._plot.area().contains(self._pointer.toPoint()):
            self._press()
        return True

    def _press(self) -> None:
        self._last, self._moved = self._pointer, False
        self._time = time.monotonic() - 4 * PUFF_MS / 1000  # a click gives a few points
        self._plot.setFocus()
        self._drawing.begin()
        self._go_on()
        if self._pen == "spray":
            self._puffs.start()

    def _release(self) -> None:
        if self._last is not None and self._pen == "brush" and not self._moved:
            self._drawing.dot(self._place(self._last), self._pixel())
        self.lift()

    def _go_on(self) -> None:
        if self._last is None or self._pointer is None or self._pen is None:
            return
        area, spot = self._plot.area(), self._pointer
        spot = QPointF(  # nothing is drawn or erased far out of sight
            min(max(spot.x(), area.left()), area.right()),
            min(max(spot.y(), area.top()), area.bottom()),
        )
        self._moved |= (spot - self._last).manhattanLength() >= QApplication.startDragDistance() / 2
        if self._moved or self._pen != "brush":
            start, now = self._place(self._last), time.monotonic()
            seconds, self._last, self._time = min(now - self._time, 0.2), spot, now
            self._drawing.move(self._pen, start, self._place(spot), self._pixel(), seconds)

    def _place(self, spot: QPointF) -> FloatArray:
        return np.array(self._plot.to_shown(spot))

    def _pixel(self) -> FloatArray:
        return np.divide(self._plot.shown.spans, self._plot.area_size())

    def paintEvent(self, event: QPaintEvent) -> None:
        area, ink = self._plot.area(), self.palette().placeholderText().color()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipRect(area)
            painter.setPen(ink)
            if self._blank:
                hint = tr("Drag to draw points, or click for one.\nThe clusters follow as you go.")
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, hint)
            if self._pointer is not None:
                painter.drawEllipse(self._pointer, self._drawing.radius, self._drawing.radius)
            painter.setPen(QPen(ink, 4, c=Qt.PenCapStyle.RoundCap))
            painter.drawPoints(
                QPolygonF([self._plot.to_pixel(*one) for one in self._fresh.tolist()])
            )
