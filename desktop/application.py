"""The application object."""

from pathlib import Path

from PySide6.QtCore import QEvent, Signal
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from gridlens.resources import icon_path


class Application(QApplication):
    file_opened = Signal(object)  # a path: macOS passes a double-clicked file this way

    def __init__(self) -> None:
        super().__init__(["gridlens"])
        self.setStyle("Fusion")
        self.setWindowIcon(QIcon(str(icon_path("gridlens"))))
        self.setDesktopFileName("gridlens")

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent) and event.file():
            self.file_opened.emit(Path(event.file()))
            return True
        return super().event(event)
