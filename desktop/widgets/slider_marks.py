"""Buttons under a slider, each of which points at a place on it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QPoint, QPointF
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QPushButton, QWidget

from gridlens.desktop.widgets.controls import HANDLE, Slider, button, named
from gridlens.desktop.widgets.text import tip

TICK = 5  # pixels from the slider to the buttons


class SliderMarks(QWidget):
    def __init__(self, slider: Slider, choose: Callable[[float], object]) -> None:
        super().__init__()
        self._slider, self._choose = slider, choose
        self._marks: Sequence[tuple[float, str, str]] = ()
        self.buttons: list[QPushButton] = []
        self.hide()

    def show_marks(self, marks: Sequence[tuple[float, str, str]], current: str) -> None:
        """Each is a place from 0 to 1, a short text and its meaning, from left to right."""
        if marks != self._marks:
            for old in self.buttons:
                old.hide()
                old.deleteLater()
            self._marks, self.buttons = marks, [self._button(*mark) for mark in marks]
            for before, after in zip([self._slider, *self.buttons], self.buttons, strict=False):
                self.setTabOrder(before, after)
            self._arrange()
        for one in self.buttons:
            one.setDown(one.text() == current)
        self.setVisible(bool(marks))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._arrange()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QPen(self.palette().placeholderText(), 1))
            for x, one in zip(self._places(), self.buttons, strict=True):
                below = min(max(x, one.x() + TICK), one.x() + one.width() - TICK)
                painter.drawLine(QPointF(x + 0.5, 0), QPointF(below + 0.5, TICK))

    def _button(self, place: float, text: str, meaning: str) -> QPushButton:
        made = named(button(text, partial(self._choose, place), "mark"), meaning)
        made.setToolTip(tip(meaning))
        made.clicked.connect(lambda: made.setDown(True))  # also if it was the current one
        made.setParent(self)
        made.show()
        made.adjustSize()
        self.setFixedHeight(TICK + made.height())
        return made

    def _places(self) -> list[int]:
        left = self.mapFromGlobal(self._slider.mapToGlobal(QPoint())).x() + HANDLE // 2
        return [left + round(place * (self._slider.width() - HANDLE)) for place, *_ in self._marks]

    def _arrange(self) -> None:
        """Under its place, or as near as its neighbours and the edges allow."""
        edge = 0
        for x, one in zip(self._places(), self.buttons, strict=True):
            one.move(max(x - one.width() // 2, edge), TICK)
            edge = one.x() + one.width()
        edge = self.width()
        for one in reversed(self.buttons):
            edge = min(one.x(), edge - one.width())
            one.move(edge, TICK)
        self.update()
