"""Small labels that can each be opened or removed, wrapped like words."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy, QWidget

from gridlens.desktop.widgets.controls import button, icon_button
from gridlens.desktop.widgets.layouts import row
from gridlens.desktop.widgets.text import menu_text, tip
from gridlens.engine.language import tr

WIDEST_TEXT, GAP = 280, 4


class Chip(NamedTuple):
    text: str
    hint: str
    open: Callable[[], object]
    remove: Callable[[], object]


class Chips(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.chips: Sequence[Chip] = ()
        self._frames: list[QFrame] = []

    def show_chips(self, chips: Sequence[Chip]) -> None:
        same = [one[:2] for one in chips] == [one[:2] for one in self.chips]
        self.chips = chips
        if not same:
            for frame in self._frames:
                frame.hide()
                frame.deleteLater()
            self._frames = [self._frame(at) for at in range(len(chips))]
            self._wrap()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._wrap()

    def _frame(self, at: int) -> QFrame:
        text, hint = " ".join(self.chips[at].text.split()), self.chips[at].hint
        short = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, WIDEST_TEXT)
        title = button(menu_text(short), lambda: self.chips[at].open(), "link")
        title.setToolTip(tip(hint))
        close = icon_button("close", "", lambda: self.chips[at].remove())
        close.setAccessibleName(tr("Remove {condition}", condition=text))
        close.setToolTip(tip(close.accessibleName()))
        close.setIconSize(QSize(11, 11))
        frame = QFrame(self)
        frame.setProperty("role", "chip")
        layout = row(title, close, gap=0)
        layout.setContentsMargins(4, 0, 2, 0)
        frame.setLayout(layout)
        frame.show()
        return frame

    def _wrap(self) -> None:
        x = y = bottom = 0
        for frame in self._frames:
            size = frame.sizeHint()
            if x and x + size.width() > self.width():
                x, y = 0, bottom
            frame.setGeometry(x, y, min(size.width(), self.width()), size.height())
            x, bottom = x + size.width() + GAP, y + size.height() + GAP
        self.setFixedHeight(bottom)
