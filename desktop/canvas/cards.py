"""The cards of the legend and the histogram, in the corners of the plot where they hide least."""

from itertools import permutations

import numpy as np
from PySide6.QtCore import QObject, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QPaintEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QStyle, QWidget

from gridlens.desktop.canvas.histogram import Histogram
from gridlens.desktop.canvas.legend import Legend, LegendStrip
from gridlens.desktop.canvas.plot import Picture, Plot
from gridlens.desktop.widgets.controls import button
from gridlens.desktop.widgets.layouts import column
from gridlens.desktop.widgets.text import small_font, small_painter
from gridlens.engine.language import tr
from gridlens.engine.methods.grpc.method import GrpcClustering
from gridlens.engine.methods.grpc.trace import GrpcTrace
from gridlens.engine.methods.marks import GridMarks
from gridlens.engine.render.labels import Box
from gridlens.engine.render.legend import OUTLINES
from gridlens.engine.render.raster import as_bytes
from gridlens.engine.render.scene import Scene

_GAP = 6
_ENLARGED = 0.46  # of the canvas's height
_WORTH_MOVING = 0.01  # of the picture's ink, for each step away from the usual corners
_Align = Qt.AlignmentFlag
_CORNERS = [
    side | end
    for side in (_Align.AlignRight, _Align.AlignLeft)
    for end in (_Align.AlignTop, _Align.AlignBottom)
]


class Card(QWidget):
    """It floats over the plot, and folds down to its title."""

    reshaped = Signal()

    def __init__(self, title: str, body: QWidget, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAccessibleName(title)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.title = button(title, self._fold, "fold")
        self.title.setCheckable(True)
        self.title.setChecked(True)
        self.title.setFont(small_font(self))
        self._body = body
        self.setLayout(column(self.title, body, gap=0))
        self.hide()

    def sizeHint(self) -> QSize:
        """The layout's own would lag behind the body, which changes with every picture."""
        title, body = self.title.sizeHint(), self._body.sizeHint()
        if not self.title.isChecked():
            return title
        return QSize(max(title.width(), body.width()), title.height() + body.height() + 5)

    def paintEvent(self, event: QPaintEvent) -> None:
        paper = self.palette().base().color()
        paper.setAlpha(232)
        with small_painter(self) as painter:
            painter.setPen(self.palette().mid().color())
            painter.setBrush(paper)
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

    def _fold(self) -> None:
        self._body.setVisible(self.title.isChecked())
        self.reshaped.emit()


class Cards(QObject):
    docking_changed = Signal()

    def __init__(self, plot: Plot, parent: QWidget) -> None:
        super().__init__(parent)
        self._plot = plot
        self._corners = 0, 1  # of the legend and of the histogram
        self._occasion: object = None  # on which they were chosen
        self._canvas = parent
        self._comparing = False
        self.docked = False  # whether the legend keeps off the plot in any case
        self._slot: QBoxLayout | None = None  # elsewhere, for the histogram
        self.strip = LegendStrip(parent)
        self.legend, self.histogram = Legend(), Histogram()
        self.legend_card = Card(tr("Legend"), self.legend, parent)
        self.histogram_card = Card(tr("Cells by density"), self.histogram, parent)
        self.legend_card.reshaped.connect(self.docking_changed)
        self.histogram_card.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        self.histogram_card.reshaped.connect(self.docking_changed)
        self.histogram.enlarge.toggled.connect(self._rehouse)
        self.strip.toggled.connect(self.legend.toggled)

    def set_comparing(self, comparing: bool) -> None:
        """Two plots side by side have no room to spare for cards."""
        if comparing != self._comparing:
            self._comparing = comparing
            if self.histogram_card.title.isChecked() == comparing:
                self.histogram_card.title.click()
            self._rehouse()

    def lend(self, slot: QBoxLayout | None) -> None:
        """Move the histogram into a panel that teaches the steps, or take it back."""
        self._slot = slot
        self._rehouse()

    def strip_height(self, width: int) -> int:
        return 0 if self.strip.isHidden() else self.strip.height_for(width)

    def share(self, whole: QRect, height: int) -> None:
        """Divide the canvas among the plot, a strip of `height` and the enlarged histogram."""
        if self._enlarged:
            whole = whole.adjusted(0, 0, 0, -round(_ENLARGED * whole.height()))
            below = QRect(0, whole.height(), whole.width(), self._canvas.height() - whole.height())
            self.histogram_card.setGeometry(below.adjusted(_GAP, 0, -_GAP, -_GAP))
        self._plot.setGeometry(whole.adjusted(0, 0, 0, -height))
        self.strip.setGeometry(0, whole.height() - height, whole.width(), height)

    @property
    def legend_floats(self) -> bool:
        """Over the finished picture, which then makes way for it."""
        return not (self._comparing or self.docked) and self._slot is None

    @property
    def _enlarged(self) -> bool:
        card = self.histogram_card
        return self.histogram.enlarge.isChecked() and card.title.isChecked() and not card.isHidden()

    def _rehouse(self) -> None:
        if self._slot is not None and not self.histogram.enlarge.isChecked():
            self._slot.addWidget(self.histogram_card)
        elif self.histogram_card.parentWidget() is not self._canvas:
            self.histogram_card.setParent(self._canvas)
        self.set_picture(self._plot.picture)
        self.docking_changed.emit()

    def set_picture(self, picture: Picture | None) -> None:
        midway = picture is not None and picture.composition.midway
        explained = picture and any(isinstance(one, GridMarks) for one in picture.scene.extra)
        docked = midway or not self.legend_floats or bool(explained)
        self.legend_card.setVisible(picture is not None and not docked)
        self.strip.setVisible(picture is not None and docked)
        self.histogram_card.setVisible(bool(picture and picture.bars))
        if picture:
            entries = picture.composition.entries_in(picture.view, self._plot.area_size())
            if docked:  # a switch that the user never touched is not worth its room
                touched = picture.scene.layers
                entries = tuple(
                    one
                    for one in entries
                    if one.on or (one.key in touched and one.key != OUTLINES.key)
                )
            (self.strip if docked else self.legend).set_contents(entries, picture.composition.key)
            self._show_rung(picture)
            self.histogram.bars = picture.bars or self.histogram.bars
            self.histogram.update()
            # Cards must not move from under the hand that is using them.
            methods = [type(one.settings) for one in picture.scene.result.outcomes]
            occasion = picture.view, methods, picture.scene.colouring.kind
            if picture.at_home and occasion != self._occasion:
                self._occasion = occasion
                self._choose_corners(picture)

    def set_thresholds(self, scene: Scene | None) -> None:
        clustering = scene.result.clustering if scene else None
        if isinstance(clustering, GrpcClustering):
            self.histogram.set_lines(clustering.ladder, clustering.thresholds)

    def place(self) -> None:
        cards = self.legend_card, self.histogram_card
        for card, box in zip(cards, self._boxes(self._corners), strict=False):
            card.setGeometry(box)

    def covered(self) -> tuple[Box, ...]:
        """The parts of the plot's area that lie under a card."""
        area, canvas = self._plot.area(), self._canvas
        boxes = (
            card.geometry().translated(-area.topLeft())
            for card in (self.legend_card, self.histogram_card)
            if card.parentWidget() is canvas and card.isVisibleTo(canvas)
        )
        return tuple((box.left(), box.top(), box.right() + 1, box.bottom() + 1) for box in boxes)

    def _show_rung(self, picture: Picture) -> None:
        stepped, composition = picture.scene.stepped, picture.composition
        rung, averaged = None, 0
        if stepped and isinstance(stepped.trace, GrpcTrace):
            rung = stepped.trace.rung_at(composition.step)
            if rung is not None and rung >= 0 and composition.working:
                averaged = int(composition.working.quantities["cells"].value)
        self.histogram.set_rung(rung, averaged, QColor(*composition.theme.inks["orange"]))

    def _choose_corners(self, picture: Picture) -> None:
        area, stride = self._plot.area(), len(picture.pixels) // 200 + 1
        greens = as_bytes(picture.pixels)[::stride, ::stride, 1].astype(np.float32)
        ink = (greens - picture.composition.theme.background[1]) ** 2  # noise hardly counts
        scale, whole = len(ink) / area.height(), ink.sum()

        def cost(corners: tuple[int, int]) -> float:
            hidden = _WORTH_MOVING * whole * (corners[0] + corners[1] / 4)
            for box in self._boxes(corners):
                inside = box.translated(-area.topLeft())
                edges = inside.left(), inside.top(), inside.right(), inside.bottom()
                x0, y0, x1, y1 = (int(edge * scale) for edge in edges)
                hidden += ink[y0:y1, x0:x1].sum()
            return float(hidden)

        self._corners = min(permutations(range(len(_CORNERS)), 2), key=cost)

    def _boxes(self, corners: tuple[int, int]) -> list[QRect]:
        """The legend gives way, and scrolls, where the two would overlap."""
        free, size = self._plot.area().adjusted(_GAP, 0, 0, -_GAP), self.legend_card.sizeHint()
        legend = _in_corner(free, size, corners[0])
        elsewhere = self._enlarged or self.histogram_card.parentWidget() is not self._canvas
        if elsewhere or self.histogram_card.isHidden():
            return [legend]
        histogram = _in_corner(free, self.histogram_card.sizeHint(), corners[1])
        if histogram.intersects(legend) and not self.legend_card.isHidden():
            histogram = _in_corner(free, histogram.size(), corners[0] ^ 1)
            room = QSize(size.width(), free.height() - histogram.height() - _GAP)
            legend = _in_corner(free, size.boundedTo(room), corners[0])
        return [legend, histogram]


def _in_corner(area: QRect, size: QSize, corner: int) -> QRect:
    direction = Qt.LayoutDirection.LeftToRight
    return QStyle.alignedRect(direction, _CORNERS[corner], size.boundedTo(area.size()), area)
