"""All the points in small, with a frame around the part that is in view."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from gridlens.desktop.canvas.plot import Picture, Plot
from gridlens.desktop.widgets.text import tip
from gridlens.engine.language import tr
from gridlens.engine.render.raster import as_bytes
from gridlens.engine.render.view import Screen, around, screen_of

SIZE = 112, 84
_LEAST = 7.0  # pixels: the frame must be seen at any zoom


class Overview(QWidget):
    view_wanted = Signal(object)

    def __init__(self, plot: Plot, parent: QWidget) -> None:
        super().__init__(parent)
        self._plot = plot
        self.setFixedSize(*SIZE)
        self.setAccessibleName(tr("Overview"))
        self.setToolTip(tip(tr("Where the view lies among all the points. Click to go elsewhere.")))
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.hide()

    def place(self) -> None:
        picture, area = self._plot.picture, self._plot.area()
        self.setVisible(bool(picture and picture.overview is not None))
        corners = [
            QRect(x, y, *SIZE)
            for y in (area.bottom() - SIZE[1], area.top())
            for x in (area.left() + 2, area.right() - SIZE[0])
        ]
        if picture and picture.overview is not None:
            corners.sort(key=partial(self._ink_under, picture))
        if picture and (focus := picture.composition.focus):  # keep clear of the action
            box = QRectF(
                self._plot.to_pixel(focus.x0, focus.y1), self._plot.to_pixel(focus.x1, focus.y0)
            )
            corners.sort(key=box.intersects)
        self.move(corners[0].topLeft())
        self.update()

    def _ink_under(self, picture: Picture, box: QRect) -> int:
        """How much it would hide. Points and counts weigh far more than tints and the grid."""
        area = self._plot.area()
        scale, inside = len(picture.pixels) / area.height(), box.translated(-area.topLeft())
        x0, y0, x1, y1 = (
            max(int(edge * scale), 0)
            for edge in (inside.left(), inside.top(), inside.right(), inside.bottom())
        )
        part = as_bytes(picture.pixels)[y0:y1, x0:x1, :3].astype(np.int16)
        ink = np.abs(part - picture.composition.theme.background).max(axis=2)
        return int(np.count_nonzero(ink > 10) + 20 * np.count_nonzero(ink > 90))

    def _screen(self) -> Screen:
        assert self._plot.picture
        composition = self._plot.picture.composition
        return screen_of(
            composition.home.fitted(SIZE, composition.units), SIZE, composition.reversed
        )

    def mousePressEvent(self, event: QMouseEvent) -> None:
        screen, spot = self._screen(), event.position()
        x, y = screen.left + spot.x() / screen.across, screen.top - spot.y() / screen.down
        self.view_wanted.emit(around(x, y, *self._plot.shown.spans))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._plot.picture is None or (pixels := self._plot.picture.overview) is None:
            return
        screen, view, (height, width) = self._screen(), self._plot.shown, pixels.shape
        across, up = view.spans
        frame = QRectF(
            0, 0, max(across * abs(screen.across), _LEAST), max(up * abs(screen.down), _LEAST)
        )
        frame.moveCenter(QPointF(*screen.to_pixel(*view.centre)))
        with QPainter(self) as painter:
            image = QImage(pixels.data, width, height, QImage.Format.Format_RGBX8888)
            painter.drawImage(self.rect(), image)
            painter.setPen(self.palette().dark().color())
            painter.drawRect(self.rect().adjusted(0, 0, -1, -1))
            painter.setPen(QPen(self.palette().text(), 2))
            painter.drawRect(frame.intersected(QRectF(self.rect())))
