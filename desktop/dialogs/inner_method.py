"""Choose the method, and its settings, that is to run inside clusters."""

from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QDialog, QLayout, QWidget

from gridlens.desktop.widgets.controls import Segments, button, finish_typing
from gridlens.desktop.widgets.layouts import STRETCH, clear, column, row
from gridlens.desktop.widgets.setting_field import SettingField
from gridlens.desktop.widgets.text import label
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.registry import CLUSTERERS, method_of
from gridlens.engine.settings import Settings


class InnerMethodDialog(QDialog):
    def __init__(self, parent: QWidget, settings: Settings, chosen: bool) -> None:
        """`chosen` says that some clusters are chosen. Otherwise it runs inside all."""
        super().__init__(parent)
        self.setWindowTitle(tr("Find clusters inside"))
        self.settings = settings
        options = [(key, tr(one.title), tr(one.summary)) for key, one in CLUSTERERS.items()]
        self.choice = Segments(
            tr("Method"), options, lambda key: self._use(CLUSTERERS[key].settings())
        )
        self.every = QCheckBox(tr("Inside every cluster"))
        self.every.setChecked(not chosen)
        self.every.setEnabled(chosen)
        self._form, self._problem = column(gap=4), label(role="problem", wrap=True)
        self.fields: dict[str, SettingField] = {}
        note = tr("Each cluster that is found keeps the one around it as its parent.")
        self.find_button = button(tr("Find"), self._finish, "primary")
        self.find_button.setDefault(True)
        buttons = row(self.every, STRETCH, button(tr("Cancel"), self.reject), self.find_button)
        parts = label(note, "muted"), self.choice, self._form, self._problem, buttons
        self.setLayout(layout := column(*parts, margin=16, gap=12))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetFixedSize)
        self._use(settings)

    def _use(self, settings: Settings) -> None:
        self.settings = settings
        self.choice.show_value(method_of(settings).key)
        self._problem.hide()
        clear(self._form)
        self.fields = {name: SettingField(kind) for name, kind in settings.kinds().items()}
        for name, field in self.fields.items():
            field.show_value(getattr(settings, name), None)
            field.edited.connect(partial(self._set, name))
            self._form.addWidget(field)

    def _set(self, name: str, value: Any) -> None:
        self._problem.hide()
        try:
            self.settings = replace(self.settings, **{name: value})
        except GridLensError as error:  # two settings exclude each other
            self._problem.setText(str(error))
            self._problem.show()
        self.fields[name].show_value(value, None)

    def _finish(self) -> None:
        finish_typing()
        problems = self._problem, *(field.problem for field in self.fields.values())
        if all(one.isHidden() for one in problems):
            self.accept()
