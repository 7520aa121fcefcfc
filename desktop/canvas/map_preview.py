"""Covers the canvas with a map of many columns while that is still sharpening."""

from PySide6.QtCore import QSize, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QWidget

from gridlens.desktop.runner import Runner
from gridlens.desktop.widgets.thumbnail import thumbnail

POLL_MS = 100
MARGIN = 24


class MapPreview(QWidget):
    """It stays until the run ends, and takes the clicks that would reach the old picture."""

    def __init__(self, canvas: QWidget, runner: Runner) -> None:
        super().__init__(canvas)
        self._canvas, self._runner = canvas, runner
        self._places: object = None
        self._picture = QPixmap()
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self.follow)
        self._poll.start()
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.hide()

    def follow(self) -> None:
        progress = self._runner.progress
        places = None if progress is None or progress.cancelled else progress.preview
        self.setVisible(places is not None)
        if places is not None and (
            places is not self._places or self.size() != self._canvas.size()
        ):
            self.setGeometry(self._canvas.rect())
            size = self.rect().adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN).size()
            size = size.expandedTo(QSize(MARGIN, MARGIN))
            self._picture = thumbnail(places, size / 2).pixmap(size, 1.0)
            self.raise_()
            self.update()
        self._places = places

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.drawPixmap(MARGIN, MARGIN, self._picture)
