"""The panel on the right, which is closed until one of its pages is asked for."""

from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QStackedWidget, QWidget

from gridlens.desktop.widgets.controls import command, icon_button
from gridlens.desktop.widgets.layouts import MARGIN, STRETCH, column, row
from gridlens.desktop.widgets.text import label
from gridlens.engine.language import tr


class Sidebar(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.switches: dict[str, QAction] = {}
        self._pages: dict[str, QWidget] = {}
        self._group = QActionGroup(self)
        self._group.setExclusionPolicy(QActionGroup.ExclusionPolicy.ExclusiveOptional)
        self._title = label(role="heading")
        self._stack = QStackedWidget()
        close = icon_button("close", tr("Close this panel"), lambda: self.open(""))
        self.setLayout(column(row(self._title, STRETCH, close), self._stack, margin=MARGIN))
        self.setMinimumWidth(300)
        self.hide()

    @property
    def current(self) -> str:
        """The open page's key, if any."""
        return next((key for key, switch in self.switches.items() if switch.isChecked()), "")

    def add(self, key: str, title: str, page: QWidget) -> None:
        """The key also names the page's icon."""
        switch = command(self, title, None, f"Ctrl+{len(self.switches) + 1}", key)
        switch.setCheckable(True)
        switch.toggled.connect(self._refresh)
        self.switches[key], self._pages[key] = self._group.addAction(switch), page
        self._stack.addWidget(page)

    def open(self, key: str) -> None:
        if key in self.switches:
            self.switches[key].setChecked(True)
        elif self.current:
            self.switches[self.current].setChecked(False)

    def _refresh(self) -> None:
        if key := self.current:
            self._title.setText(self.switches[key].text())
            self._stack.setCurrentWidget(self._pages[key])
        self.setVisible(bool(key))
