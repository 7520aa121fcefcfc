"""What the mouse and the keys ask of the plot."""

from typing import Literal

import numpy as np
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QInputEvent, QKeyEvent, QMouseEvent, QNativeGestureEvent, QWheelEvent
from PySide6.QtWidgets import QApplication

from gridlens.desktop.canvas.plot import Plot

Tool = Literal["pan", "rectangle", "lasso"]
Drag = Tool | Literal["turn"]

ZOOM = 1.25  # for a key, or a notch of the wheel
TURN = 0.45  # degrees for each pixel
KEY_TURN = 75  # times a key's share of the view, in degrees
_Type, _Key, _Button, _Cursor = QEvent.Type, Qt.Key, Qt.MouseButton, Qt.CursorShape
_MOVES: dict[int, tuple[float, float]] = {
    _Key.Key_Left: (-0.1, 0),
    _Key.Key_Right: (0.1, 0),
    _Key.Key_Up: (0, 0.1),
    _Key.Key_Down: (0, -0.1),
}
_ZOOMS: dict[int, float] = {_Key.Key_Plus: 1 / ZOOM, _Key.Key_Equal: 1 / ZOOM, _Key.Key_Minus: ZOOM}


class Gestures(QObject):
    """The left button uses the tool, and the others always move the view.

    In three dimensions it turns the points in place of moving them, unless Shift is held.
    """

    view_wanted = Signal(object)  # a View, or None for the whole
    turn_started = Signal()
    turned = Signal(float, float)  # degrees of azimuth and of elevation
    hovered = Signal(object)  # a QPointF, or None on leaving
    clicked = Signal(QPointF)
    region_drawn = Signal(object)

    def __init__(self, plot: Plot) -> None:
        super().__init__(plot)
        self._plot = plot
        self._path: list[QPointF] = []  # of the pointer, while a button is down
        self._dragging = False
        self._held: Drag = "pan"
        self.set_tool("pan")
        plot.installEventFilter(self)
        plot.viewport().installEventFilter(self)
        plot.viewport().setMouseTracking(True)

    def set_tool(self, tool: Tool) -> None:
        self._tool = tool
        self._let_go()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        kind = event.type()
        if not self._plot.live and isinstance(event, QInputEvent):
            self._let_go()
            return False
        if isinstance(event, QKeyEvent):
            return self._key(event)
        if kind == _Type.Leave:
            self.hovered.emit(None)
        elif isinstance(event, QWheelEvent):
            self._zoom(ZOOM ** (-event.angleDelta().y() / 120), event.position())
            return True
        elif isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self._zoom(2 ** -event.value(), event.position())
        elif isinstance(event, QMouseEvent):
            if kind == _Type.MouseMove:
                self._move(event.position())
            elif kind == _Type.MouseButtonRelease:
                self._release(event)
            elif self._plot.area().contains(event.position().toPoint()):
                self._path = [event.position()]
                self._held = self._tool if event.button() == _Button.LeftButton else "pan"
                if (
                    self._held == "pan"
                    and event.button() == _Button.LeftButton
                    and self._turns(event)
                ):
                    self._held = "turn"
                    self.turn_started.emit()
            return True
        return False

    def _key(self, event: QKeyEvent) -> bool:
        key, view = event.key(), self._plot.shown
        if key == _Key.Key_Escape and self._dragging:  # it is ours, even if it is also a shortcut
            if event.type() == _Type.KeyPress:
                self._let_go()
            event.accept()
        elif event.type() != _Type.KeyPress:
            return False
        elif key in _MOVES and self._turns(event):
            self.turn_started.emit()
            self.turned.emit(*(-KEY_TURN * share for share in _MOVES[key]))
        elif key in _MOVES:
            self._shift(*_MOVES[key])
        elif key in _ZOOMS:
            self.view_wanted.emit(view.scaled(_ZOOMS[key]))
        elif key == _Key.Key_0:
            self.view_wanted.emit(None)
        else:
            return False
        return True

    def _turns(self, event: QInputEvent) -> bool:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        return self._plot.projection is not None and not shifted

    def _zoom(self, factor: float, spot: QPointF) -> None:
        area = QRectF(self._plot.area())
        across = (spot.x() - area.left()) / area.width()
        up = (area.bottom() - spot.y()) / area.height()
        self.hovered.emit(None)
        shares = np.where(self._plot.reversed, (1 - across, 1 - up), (across, up)).tolist()
        self.view_wanted.emit(self._plot.shown.scaled(factor, *shares))

    def _shift(self, across: float, up: float) -> None:
        """Look further to the right and further up, whichever way the axes run."""
        x, y = (-1 if one else 1 for one in self._plot.reversed)
        self.view_wanted.emit(self._plot.shown.moved(x * across, y * up))

    def _move(self, spot: QPointF) -> None:
        area = self._plot.area()
        if not self._path:
            self.hovered.emit(spot if area.contains(spot.toPoint()) else None)
            return
        shift = spot - self._path[-1]
        if not self._dragging:
            if shift.manhattanLength() < QApplication.startDragDistance() / 2:
                return
            self._dragging = True
            self.hovered.emit(None)
        if self._held in ("pan", "turn"):
            self._path = [spot]
            self._plot.viewport().setCursor(_Cursor.ClosedHandCursor)
            if self._held == "turn":
                self.turned.emit(-TURN * shift.x(), TURN * shift.y())
            else:
                self._shift(-shift.x() / area.width(), shift.y() / area.height())
        elif shift.manhattanLength() >= 3 or self._held == "rectangle":
            self._path.append(spot)
            self._plot.set_sketch(self._corners())

    def _release(self, event: QMouseEvent) -> None:
        pressed, dragged = bool(self._path), self._dragging
        corners = self._corners() if dragged and self._held in ("rectangle", "lasso") else []
        self._let_go()
        if len(corners) >= 3:
            self.region_drawn.emit(np.array([self._plot.to_shown(one) for one in corners]))
        elif pressed and not dragged and event.button() == _Button.LeftButton:
            self.clicked.emit(event.position())

    def _corners(self) -> list[QPointF]:
        if self._held == "lasso":
            return self._path
        box = QRectF(self._path[0], self._path[-1]).normalized()
        return [box.bottomLeft(), box.bottomRight(), box.topRight(), box.topLeft()]

    def _let_go(self) -> None:
        self._path, self._dragging = [], False
        self._plot.set_sketch(())
        cursor = _Cursor.ArrowCursor if self._tool == "pan" else _Cursor.CrossCursor
        self._plot.viewport().setCursor(cursor)
