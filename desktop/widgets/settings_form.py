"""A control for each of some declared settings, by its kind."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from gridlens.desktop.widgets.controls import named
from gridlens.desktop.widgets.setting_field import SettingField
from gridlens.desktop.widgets.text import tip
from gridlens.engine.language import tr
from gridlens.engine.settings import Kind, Switch, Text


class SettingControls(QObject):
    """The owner lays them out."""

    edited = Signal(str, object)

    def __init__(self, kinds: Mapping[str, Kind], parent: QWidget) -> None:
        super().__init__(parent)
        self._controls: dict[str, Any] = {}
        for name, kind in kinds.items():
            tell = partial(self.edited.emit, name)
            control: QWidget
            if isinstance(kind, Switch):
                control = QCheckBox(tr(kind.label))
                control.clicked.connect(lambda on, tell=tell: tell(on))
            elif isinstance(kind, Text):
                control = named(QLineEdit(), tr(kind.label))
                control.textEdited.connect(lambda text, tell=tell: tell(text or None))
            else:
                control = SettingField(kind)
                control.edited.connect(tell)
            control.setToolTip(tip(tr(kind.help)))
            self._controls[name] = control

    def __getitem__(self, name: str) -> Any:
        return self._controls[name]

    def show_value(self, name: str, value: Any, usual: Any = None) -> None:
        """`usual` is what holds while there is no value."""
        control = self._controls[name]
        if isinstance(control, QCheckBox):
            control.setChecked(bool(usual if value is None else value))
        elif isinstance(control, QLineEdit):
            control.setPlaceholderText(usual or "")
            if control.text() != (value or ""):
                control.setText(value or "")
        else:
            control.show_value(value, usual)

    @property
    def valid(self) -> bool:
        fields = (one for one in self._controls.values() if isinstance(one, SettingField))
        return not any(one.problem.text() for one in fields)
