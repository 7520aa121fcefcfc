"""A menu that stays open, so that several entries can be ticked in a row."""

from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QMenu


class TickMenu(QMenu):
    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        action = self.actionAt(event.position().toPoint())
        if action and action.isCheckable() and action.isEnabled():
            action.trigger()
        else:
            super().mouseReleaseEvent(event)
