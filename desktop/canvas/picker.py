"""Find the points under the pointer, on threads of its own so that no frame is waited for."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QPoint, QPointF, Signal

from gridlens.desktop.canvas.plot import Plot
from gridlens.desktop.runner import Runner
from gridlens.engine.arrays import Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.render.points import pick
from gridlens.engine.render.view import around

REACH = 6  # pixels
MOST = 8  # points reported under the pointer

Found = tuple[Int64Array, int]


class Picker(QObject):
    hovered = Signal(object, int, QPoint)
    clicked = Signal(int)

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot)
        self._plot = plot
        self._hovering = False
        self._hovers, self._clicks = Runner(self), Runner(self)
        self.runners = self._hovers, self._clicks

    def hover(self, spot: QPointF | None) -> None:
        if spot is not None and self._plot.live:
            self._hovering, where = True, self._plot.mapToGlobal(spot.toPoint())
            self._hovers.follow(self._search(spot), lambda found: self.hovered.emit(*found, where))
        elif self._hovering:
            self._hovering = False
            self._hovers.cancel()
            self.hovered.emit(np.empty(0, np.int64), 0, QPoint())

    def click(self, spot: QPointF) -> None:
        if self._plot.live:
            self._clicks.append(self._search(spot), self._announce)

    def _announce(self, found: Found) -> None:
        points, total = found
        self.clicked.emit(int(points[0]) if total else -1)

    def _search(self, spot: QPointF) -> Callable[[Progress], Found]:
        plot = self._plot
        assert plot.picture
        (width, height), (x_span, y_span) = plot.area_size(), plot.shown.spans
        near = around(*plot.to_shown(spot), 2 * REACH * x_span / width, 2 * REACH * y_span / height)
        composition = plot.picture.composition
        return partial(pick, composition.index, composition.colours, near, MOST)
