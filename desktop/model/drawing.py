"""Strokes on a drawing. Each changes the document's table, and is undone as a whole."""

from typing import Literal

import numpy as np
from PySide6.QtCore import QObject, Signal

from gridlens.desktop.model.document import Document
from gridlens.engine.arrays import FloatArray
from gridlens.engine.data.drawing import MOST_POINTS, brushed, drawn_table, erased, sprayed
from gridlens.engine.language import tr, tr_noop

Pen = Literal["brush", "spray", "eraser"]

PENS: dict[Pen, str] = {
    "brush": tr_noop("Brush"),
    "spray": tr_noop("Spray"),
    "eraser": tr_noop("Eraser"),
}
RADII = 4, 22, 90  # pixels: the least, the usual and the greatest
BRUSH_AREA = 45  # square pixels for each point
SPRAY_RATE = 5.0  # points in a second, for each pixel of the radius


class Drawing(QObject):
    stroking = Signal(bool)
    radius_changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self._random = np.random.default_rng()
        self._strokes, self.under_way = 0, False
        self._owed = 0.0  # the part of a point that the last move left over
        self.radius = RADII[1]

    @property
    def places(self) -> FloatArray:
        table = self._document.table
        assert table
        return table.numbers([0, 1], strict=False) if table.row_count else np.empty((0, 2))

    def set_radius(self, radius: int) -> None:
        self.radius = radius
        self.radius_changed.emit()

    def begin(self) -> None:
        self._strokes, self._owed, self.under_way = self._strokes + 1, 0.0, True
        self.stroking.emit(True)

    def end(self) -> None:
        self.under_way = False
        self.stroking.emit(False)

    def move(
        self, pen: Pen, start: FloatArray, end: FloatArray, pixel: FloatArray, seconds: float
    ) -> None:
        """`pixel` is the width and the height of one, on the axes."""
        radii = pixel * self.radius
        if pen == "eraser":
            self._put(tr(PENS[pen]), erased(self.places, start, end, radii))
            return
        swept = 2 * self.radius * float(np.hypot(*((end - start) / pixel)))
        due = swept / BRUSH_AREA
        if pen == "spray":  # a quick hand leaves a thin trail, and a slow one a heap
            due = due / 6 + SPRAY_RATE * self.radius * seconds
        count, self._owed = divmod(self._owed + due, 1)
        scatter = brushed if pen == "brush" else sprayed
        self._add(pen, scatter(start, end, radii, int(count), self._random))

    def dot(self, place: FloatArray, pixel: FloatArray) -> None:
        """One point, exactly there."""
        self._add("brush", brushed(place, place, pixel * self.radius, 1, self._random))

    def clear(self) -> None:
        self._strokes += 1
        self._put(tr("Clear the drawing"), np.empty((0, 2)))

    def _add(self, pen: Pen, new: FloatArray) -> None:
        places = self.places
        room = max(MOST_POINTS - len(places), 0)
        self._put(tr(PENS[pen]), np.concatenate([places, new[:room]]))
        if len(new) > room:
            full = tr("A drawing holds at most {count:,} points.", count=MOST_POINTS)
            self._document.news.emit(full)

    def _put(self, text: str, places: FloatArray) -> None:
        table = self._document.table
        if table and len(places) != table.row_count:
            self._document.draw(text, drawn_table(table.name, places), self._strokes)
