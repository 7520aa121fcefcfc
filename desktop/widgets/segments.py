"""A row of buttons of which one is on."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtWidgets import QFrame, QPushButton

from gridlens.desktop.widgets.basic import button, row, tip


class Segments(QFrame):
    def __init__(
        self, name: str, options: Iterable[tuple[Any, str, str]], choose: Callable[[Any], object]
    ) -> None:
        """Each option is a value, its title and its tooltip."""
        super().__init__()
        self.setProperty("role", "segments")
        self.setAccessibleName(name)
        self.buttons: dict[Any, QPushButton] = {}
        for value, title, hint in options:
            made = self.buttons[value] = button(title, partial(choose, value), "segment")
            made.setCheckable(True)
            made.setAutoExclusive(True)
            made.setMinimumWidth(made.fontMetrics().horizontalAdvance(title) + 16)
            made.setToolTip(tip(hint))
        self.setLayout(row(*self.buttons.values(), margin=2, gap=0))

    def show_value(self, value: Any) -> None:
        self.buttons[value].setChecked(True)
