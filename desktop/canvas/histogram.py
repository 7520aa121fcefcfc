"""GRPC's cell densities, with its ladder of thresholds as lines to click and drag."""

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFontMetrics,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from gridlens.desktop.widgets.controls import icon_button
from gridlens.desktop.widgets.text import RIGHT, small_font, small_painter, tip
from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.memo import memoised
from gridlens.engine.language import tr
from gridlens.engine.methods.captions import amount
from gridlens.engine.methods.rule import number

BARS = 56
MOST_COUNTED = 20  # up to this, each whole count gets a bar of its own on a linear scale
PAD = 8
_REACH = 7  # pixels within which a line can be caught
_GAP = 0.3  # of a bar's slot: the part of the gap before it in which lines are drawn
_NUDGE = 1.05  # for a key
_CENTRED, _Key = Qt.AlignmentFlag.AlignCenter, Qt.Key
_CHOOSE: dict[int, int] = {_Key.Key_Left: -1, _Key.Key_Right: 1}
_SHIFT: dict[int, float] = {_Key.Key_Down: 1 / _NUDGE, _Key.Key_Up: _NUDGE}


class Bars(NamedTuple):
    edges: FloatArray
    counts: Int64Array
    linear: bool = False


@memoised(2)
def density_bars(densities: FloatArray) -> Bars:
    """Cells of no weight have no place on a log scale, and are left out."""
    if densities.max() <= MOST_COUNTED and (densities == np.rint(densities)).all():
        counts = np.bincount(densities.astype(np.int64))[1:]
        return Bars(np.linspace(0.5, len(counts) + 0.5, len(counts) + 1), counts, True)
    logs = np.log(densities[densities > 0])
    low, high = float(logs.min()), float(logs.max())
    margin = max((high - low) / 25, 0.1)
    counts, edges = np.histogram(logs, BARS, (low - margin, high + margin))
    return Bars(np.exp(edges), counts)


class Histogram(QWidget):
    """Its scales are logarithmic unless counts are small. One threshold is always in use."""

    edited = Signal(object)  # the thresholds, ascending

    def __init__(self) -> None:
        super().__init__()
        self.bars: Bars | None = None
        self.ladder: tuple[float, ...] = ()
        self.thresholds: tuple[float, ...] = ()
        self._current: float | None = None  # the line under the pointer, or chosen by keys
        self._pressed: float | None = None  # where, while the button is down
        self._dragging = False
        self._tags: dict[float, QRectF] = {}
        self.rung: int | None = None  # while stepping up the ladder
        self._averaged, self._ink = 0, QColor()
        self.enlarge = icon_button("enlarge", tr("Enlarge the histogram"), self.update)
        self.enlarge.setCheckable(True)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.MinimumExpanding)
        self.enlarge.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.enlarge.setParent(self)
        self.enlarge.setFixedSize(20, 20)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        self.setAccessibleName(tr("Density thresholds"))
        self.setToolTip(
            tip(
                tr(
                    "How many cells have each density. Click a line to switch it on or off, or "
                    "drag it to any density. Keys: Left and Right choose a line, Space switches "
                    "it, Up and Down move it."
                )
            )
        )

    def set_lines(self, ladder: Iterable[float], thresholds: tuple[float, ...]) -> None:
        self.ladder = tuple(map(float, ladder))
        if not self._dragging:
            self.thresholds = tuple(map(float, thresholds))
        self._choose(self._current if self._current in self._lines() else None)

    def set_rung(self, rung: int | None, averaged: int, ink: QColor) -> None:
        """Show the ladder only as far as it is climbed, and the `averaged` fullest cells in ink."""
        self.rung, self._averaged, self._ink = rung, averaged, ink

    def lit_counts(self) -> Int64Array:
        """How many of each bar's cells the next rung is the mean of."""
        assert self.bars
        fuller = self.bars.counts.sum() - np.cumsum(self.bars.counts)
        return np.asarray(np.clip(self._averaged - fuller, 0, self.bars.counts))

    def sizeHint(self) -> QSize:
        return QSize(264, 4 * self._line_height() + 70)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.enlarge.move(
            self.width() - self.enlarge.width() - 3, self.height() - self.enlarge.height() + 3
        )

    def x_of(self, density: float) -> float:
        """Among whole counts, a line stands in the gap before the first bar that reaches it."""
        assert self.bars
        if self.bars.linear:
            gap = math.ceil(density) - 0.5
            density = gap + _GAP * (density - gap)
        return self._on_axis(density)

    def _on_axis(self, density: float) -> float:
        assert self.bars
        low, high = self.bars.edges[[0, -1]].tolist()
        density = min(max(density, low), high)
        share = math.log(density / low) / math.log(high / low)
        if self.bars.linear:
            share = (density - low) / (high - low)
        return self._area().left() + share * self._area().width()

    def _density_at(self, x: float) -> float:
        assert self.bars
        low, high = self.bars.edges[[0, -1]].tolist()
        share = min(max((x - self._area().left()) / self._area().width(), 0), 1)
        if not self.bars.linear:
            return float(low * (high / low) ** share)
        place = low + share * (high - low)
        gap = math.floor(place) + 0.5
        return float(np.clip(gap + np.clip((place - gap) / _GAP, -0.5, 0.5), low, high))

    def _line_height(self) -> int:
        return QFontMetrics(small_font(self)).height()

    def _area(self) -> QRectF:
        line = self._line_height()
        return QRectF(self.rect()).adjusted(line + 30, 2 * line + 4, -PAD, -2 * line - 2)

    def _lines(self) -> list[float]:
        if self.rung is not None:
            return list(self.ladder[: self.rung + 2 if self.rung >= 0 else 0])
        return sorted({*self.ladder, *self.thresholds})

    def _marked(self) -> tuple[float, ...]:
        """The thresholds in use, or this step's rung and the next."""
        return (
            self.thresholds
            if self.rung is None
            else tuple(self._lines()[-2:][self.rung == len(self.ladder) - 1 :])
        )

    def _name(self, line: float, in_full: bool) -> str:
        if line not in self.ladder:
            return amount(line)
        rung = f"T{self.ladder.index(line)}"
        return f"{rung} = {number(line)}" if in_full else rung

    def _choose(self, line: float | None) -> None:
        self._current = line
        if line is not None:
            on = line in self.thresholds
            state = tr("{line}, in use", line=self._name(line, True)) if on else ""
            self.setAccessibleDescription(state or self._name(line, True))
        self.update()

    def _edit(self, thresholds: set[float], current: float) -> None:
        if thresholds and thresholds != set(self.thresholds):
            self.thresholds = tuple(sorted(thresholds))
            self._choose(current)
            self.edited.emit(self.thresholds)

    def _shift(self, line: float, density: float) -> None:
        density = float(f"{self._density_at(self.x_of(density)):.3g}")
        self._edit(set(self.thresholds) - {line} | {density}, density)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        spot = event.position()
        if self._pressed is None:
            lines = sorted(self._lines(), key=lambda line: abs(self.x_of(line) - spot.x()))
            near = [
                line for line in lines if line in self._tags and self._tags[line].contains(spot)
            ]
            near += [line for line in lines if abs(self.x_of(line) - spot.x()) <= _REACH]
            self._choose(next(iter(near), None))
            self.setCursor(Qt.CursorShape.SizeHorCursor if near else Qt.CursorShape.ArrowCursor)
        elif self._current is not None and (self._dragging or abs(spot.x() - self._pressed) > 3):
            self._dragging = True
            self._shift(self._current, self._density_at(spot.x()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            self._pressed = event.position().x()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        clicked = self._pressed is not None and not self._dragging
        self._pressed, self._dragging = None, False
        if clicked and self._current is not None:
            self._edit(set(self.thresholds) ^ {self._current}, self._current)

    def leaveEvent(self, event: QEvent) -> None:
        if not self.hasFocus():
            self._choose(None)

    def event(self, event: QEvent) -> bool:
        kind = event.type()
        if kind == QEvent.Type.FocusIn:
            self._choose(next(iter(self.thresholds), None))
        elif kind == QEvent.Type.FocusOut:
            self._choose(None)
        elif isinstance(event, QKeyEvent) and event.key() in (*_CHOOSE, *_SHIFT, _Key.Key_Space):
            if kind == QEvent.Type.KeyPress:
                self._press(event.key())
            event.accept()  # also against the window's shortcuts
            return True
        return super().event(event)

    def _press(self, key: int) -> None:
        if not (lines := self._lines()):
            return
        line = lines[0] if self._current is None else self._current
        if key in _CHOOSE:
            beyond = [one for one in lines if (one - line) * _CHOOSE[key] > 0]
            self._choose(min(beyond, key=lambda one: abs(one - line), default=line))
        elif key in _SHIFT:
            self._shift(line, line * _SHIFT[key])
        else:
            self._edit(set(self.thresholds) ^ {line}, line)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.bars:
            with small_painter(self) as painter:
                self._draw_bars(painter, self.bars)
                self._draw_lines(painter)
                self._draw_axes(painter, self.bars)

    def _height_of(self, count: int, bars: Bars) -> float:
        most, room = int(bars.counts.max()), self._area().height()
        if bars.linear:  # with room for the number on top
            return (room - self._line_height()) * count / most
        return room * math.log(2 * count) / math.log(2 * most) if count else 0.0

    def _draw_bars(self, painter: QPainter, bars: Bars) -> None:
        area, palette = self._area(), self.palette()
        width = area.width() / len(bars.counts)
        gap, lowest = 0.22 * width if bars.linear else 0.35, min(self.thresholds, default=0)
        for at, (count, lit) in enumerate(
            zip(bars.counts.tolist(), self.lit_counts().tolist(), strict=True)
        ):
            dense = at + 1 >= lowest if bars.linear else bars.edges[at + 1] > lowest
            plain = palette.placeholderText() if dense and self.rung is None else palette.dark()
            for cells, ink in (count, plain.color()), (lit, self._ink):
                height = self._height_of(cells, bars)
                painter.fillRect(
                    QRectF(
                        area.left() + at * width + gap,
                        area.bottom() - height,
                        width - 2 * gap,
                        height,
                    ),
                    ink,
                )
        painter.fillRect(QRectF(area.left(), area.bottom(), area.width(), 1), palette.dark())

    def _draw_axes(self, painter: QPainter, bars: Bars) -> None:
        area, line, most = self._area(), self._line_height(), int(bars.counts.max())
        painter.setPen(self.palette().placeholderText().color())
        figures = len(str(most))
        marked = [10**power for power in range(figures - 1, -1, -math.ceil(figures / 3))]
        for count in {0, most} if bars.linear else marked if most >= 10 else {1, most}:
            y = area.bottom() - self._height_of(count, bars)
            painter.drawText(QRectF(0, y - line / 2, area.left() - 4, line), RIGHT, _short(count))
        low, high = bars.edges[[0, -1]].tolist()
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
        digits, free = (
            (1, 2, 5) if high / low < (3000 if self.enlarge.isChecked() else 300) else (1,),
            0.0,
        )
        ticks = [digit * 10.0**power for power in powers for digit in digits]
        for value in range(1, len(bars.counts) + 1) if bars.linear else ticks:
            box = self._box(painter, self._on_axis(value), amount(value), area.bottom() + 2)
            if low <= value <= high and box.left() >= free:
                painter.drawText(box, _CENTRED, amount(value))
                free = box.right() - 4
        below = QRectF(area.left(), area.bottom() + line + 1, area.width(), line)
        painter.drawText(below, _CENTRED, tr("Points in a cell"))
        painter.rotate(-90)
        painter.drawText(QRectF(-area.bottom(), 4, area.height(), line), _CENTRED, tr("Cells"))
        painter.rotate(90)
        painter.setPen(self.palette().text().color())
        for at, count in enumerate(bars.counts.tolist() if bars.linear else (), 1):
            box = self._box(
                painter,
                self._on_axis(at),
                _short(count),
                area.bottom() - self._height_of(count, bars) - line,
            )
            if count and box.width() - 8 < area.width() / len(bars.counts):
                painter.drawText(box, _CENTRED, _short(count))

    def _draw_lines(self, painter: QPainter) -> None:
        area, palette, height = self._area(), self.palette(), self._line_height()
        lines = sorted(self._lines(), key=lambda one: one not in self._marked())
        self._tags = {}
        for line in lines:  # the ladder crowds towards its top, where some names must give way
            name = self._name(line, line in self._marked())
            for top in (height + 1.0, 0.0):
                box = self._box(painter, self.x_of(line), name, top)
                if not any(map(box.adjusted(-4, 0, 4, 0).intersects, self._tags.values())):
                    self._tags[line] = box
                    break
        for line in lines:
            on, x = line in self._marked(), self.x_of(line)
            pen = QPen(palette.highlight() if on else palette.placeholderText(), 2 if on else 1)
            pen.setStyle(
                Qt.PenStyle.SolidLine if on or line == self._current else Qt.PenStyle.DotLine
            )
            painter.setPen(pen)
            top = self._tags[line].bottom() if line in self._tags else area.top()
            painter.drawLine(QLineF(x, top, x, area.bottom()))
        for line, box in self._tags.items():
            self._draw_tag(painter, line, box, self._name(line, line in self._marked()))
        if self._current is not None:
            name, tag = self._name(self._current, True), self._tags.get(self._current, QRectF())
            box = self._box(painter, self.x_of(self._current), name, tag.top())
            self._draw_tag(painter, self._current, box, name)

    def _draw_tag(self, painter: QPainter, line: float, box: QRectF, text: str) -> None:
        palette, on = self.palette(), line in self._marked()
        paper = palette.highlight() if on else palette.base()
        painter.setBrush(paper)
        painter.setPen(
            QPen(palette.text() if line == self._current else paper if on else palette.dark(), 1)
        )
        painter.drawRoundedRect(box.adjusted(0.5, 0.5, -0.5, -0.5), 3, 3)
        painter.setPen((palette.highlightedText() if on else palette.text()).color())
        painter.drawText(box, _CENTRED, text)

    def _box(self, painter: QPainter, x: float, text: str, top: float) -> QRectF:
        width = painter.fontMetrics().horizontalAdvance(text) + 8
        left = min(max(x - width / 2, 2), self.width() - width - 2)
        return QRectF(round(left), top, width, self._line_height())


def _short(count: int) -> str:
    thousands = (len(str(count)) - 1) // 3
    return f"{count // 1000**thousands}{('', 'k', 'M')[thousands]}"
