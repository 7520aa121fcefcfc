"""A small histogram, across which a range is dragged."""

import math

from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPaintEvent, QPalette
from PySide6.QtWidgets import QWidget

from gridlens.desktop.widgets.text import LEFT, RIGHT, small_painter
from gridlens.engine.data.distribution import Histogram
from gridlens.engine.language import tr

Role = QPalette.ColorRole
HEIGHT, FOOT = 130, 20


class RangePicker(QWidget):
    picked = Signal(str, str)  # the limits; an empty one is open

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName(tr("Histogram"))
        self.setFixedHeight(HEIGHT)
        self.setCursor(Qt.CursorShape.IBeamCursor)
        self._histogram: Histogram | None = None
        self._kept = (-math.inf, math.inf)
        self._dragged: tuple[int, int] | None = None

    def show_range(self, histogram: Histogram, low: float, high: float) -> None:
        self._histogram, self._kept = histogram, (low, high)
        self.update()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._dragged = self._bin(event), self._bin(event)
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._dragged:
            self._dragged = self._dragged[0], self._bin(event)
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, self._dragged = self._dragged, None
        if dragged and self._histogram:
            self.picked.emit(*self._histogram.limits(*sorted(dragged)))
        self.update()

    def _bin(self, event: QMouseEvent) -> int:
        count = len(self._histogram.counts) if self._histogram else 1
        return min(max(int(event.position().x() / self.width() * count), 0), count - 1)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (histogram := self._histogram) is None:
            return
        counts, colour, floor = histogram.counts, self.palette().color, HEIGHT - FOOT
        width, start, step = self.width() / len(counts), histogram.start, histogram.step
        first, last = ((end - start) / step for end in self._kept)
        last += (histogram.grain == 1) / step
        if self._dragged:
            first, last = min(self._dragged), max(self._dragged) + 1
        with small_painter(self) as painter:
            painter.fillRect(QRectF(0, 0, self.width(), floor), colour(Role.Base))
            for at, count in enumerate(counts):
                height = max(count / counts.max() * (floor - 6), 2 * bool(count))
                kept = first < at + 0.999 and last > at + 0.001
                bar = QRectF(at * width + 0.5, floor - height, width - 1, height)
                painter.fillRect(bar, colour(Role.Highlight if kept else Role.Dark))
            ends = histogram.text(start), histogram.text(start + len(counts) * step)
            if self._dragged:
                low, high = histogram.limits(int(first), int(last) - 1)
                ends = low or "…", high or "…"
            painter.setPen(colour(Role.Link if self._dragged else Role.PlaceholderText))
            for side, text in zip((LEFT, RIGHT), ends, strict=True):
                painter.drawText(QRectF(0, floor, self.width(), FOOT), side, text)
