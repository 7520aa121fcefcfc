"""A scrub bar made of named, coloured chapters."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QHelpEvent, QMouseEvent, QPaintEvent, QPen
from PySide6.QtWidgets import QToolTip

from gridlens.desktop.widgets.controls import Slider
from gridlens.desktop.widgets.text import elided, small_painter, tip
from gridlens.engine.arrays import FloatArray, Int64Array

FIRST, LAST = 8, 3  # so many chapters at each end are wide enough to see, however short they are
SHARED = 0.62  # of the width, among those by their names; the rest goes by the number of steps
_LONGEST = 16  # characters of a name that are given room
_EDGE = 4  # pixels, for the handle at either end

Describe = Callable[[int], tuple[str, QColor | None]]


class ChapterBar(Slider):
    """It draws only chapters that are a few pixels wide, so any number of them is quick."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._starts: FloatArray = np.array([0.0, 1.0])  # of the chapters, and the end, in steps
        self._shares = self._starts  # of the width, for the same places
        self._visible = np.empty(0, np.int64)
        self._describe: Describe = lambda _: ("", None)
        self.setStyleSheet(f"QSlider {{ min-height: {self.fontMetrics().height() + 11}px }}")

    def set_chapters(self, starts: Int64Array, steps: int, describe: Describe) -> None:
        """`describe` gives a chapter's name, and its colour if it has one."""
        self._starts, self._describe = np.append(starts, steps).astype(np.float64), describe
        featured = np.zeros(len(starts))
        for index in {*range(len(starts))[:FIRST], *range(len(starts))[-LAST:]}:
            featured[index] = self.fontMetrics().horizontalAdvance(_short(describe(index)[0])) + 14
        widths = SHARED * featured / featured.sum() + (1 - SHARED) * np.diff(self._starts) / steps
        self._shares = np.append(0, np.cumsum(widths))
        self._visible = np.flatnonzero(widths > 1 / 300)
        self.setRange(0, steps - 1)
        self.setPageStep(max(1, steps // 20))
        self.update()

    def x_of(self, step: float) -> float:
        """Step s takes the stretch from x_of(s) to x_of(s + 1)."""
        share = np.interp(step, self._starts, self._shares)
        return float(_EDGE + share * (self.width() - 2 * _EDGE))

    def _step_at(self, x: float) -> int:
        share = (x - _EDGE) / (self.width() - 2 * _EDGE)
        return min(int(np.interp(share, self._shares, self._starts)), self.maximum())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            self.setSliderPosition(self._step_at(event.position().x()))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.isEnabled():
            index = int(self._starts.searchsorted(self._step_at(event.x()), "right")) - 1
            QToolTip.showText(event.globalPos(), tip(self._describe(index)[0]), self)
            return True
        return super().event(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        palette, now = self.palette(), self.x_of(self.value() + 0.5)
        track = QRectF(self.rect()).adjusted(_EDGE, 3, -_EDGE, -3)
        with small_painter(self) as painter:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(palette.mid())
            painter.drawRoundedRect(track, 3, 3)
            if not self.isEnabled():
                return
            for index in self._visible.tolist():
                (name, colour), (start, stop) = (
                    self._describe(index),
                    self._starts[index : index + 2],
                )
                left, right = self.x_of(start), self.x_of(stop)
                box = QRectF(left, track.top(), right - left, track.height())
                painter.fillRect(box, palette.window())
                box.adjust(0.75, 0, -0.75, 0)
                ink = QColor(colour or palette.placeholderText().color())
                ink.setAlpha(
                    (95 if colour else 62) if start <= self.value() else (42 if colour else 28)
                )
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(ink)
                painter.drawRoundedRect(box, 3, 3)
                if painter.fontMetrics().horizontalAdvance(name) > box.width() - 4:
                    name = elided(painter, _short(name), box.width() - 2)
                if box.width() > painter.fontMetrics().horizontalAdvance(name) and len(
                    name.strip("…")
                ):
                    painter.setPen(palette.text().color())
                    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, name)
            # The handle is two ticks, which leave the name between them clear.
            painter.setPen(QPen(palette.highlight(), 1))
            painter.setBrush(palette.text() if self.hasFocus() else palette.highlight())
            for edge, tip_at in (0.5, 6), (self.height() - 0.5, self.height() - 6):
                corners = (now - 5, edge), (now + 5, edge), (now, tip_at)
                painter.drawPolygon([QPointF(*one) for one in corners])


def _short(name: str) -> str:
    """A cluster's number says more than "Clu…"."""
    last = name.rpartition(" ")[2]
    return last if last.isdigit() else name[:_LONGEST]
