"""The choice of a method, and its settings. One panel for clusters and one for boundaries."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gridlens.desktop.model.assessment import Assessment
from gridlens.desktop.model.document import Document
from gridlens.desktop.widgets.controls import Segments, button, icon_button
from gridlens.desktop.widgets.distance_curve import DistanceCurve
from gridlens.desktop.widgets.layouts import STRETCH, column, holder, row
from gridlens.desktop.widgets.setting_field import SettingField
from gridlens.desktop.widgets.text import label
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.methods.applied import Applied
from gridlens.engine.methods.cell_size import size_in_use
from gridlens.engine.methods.method import Method
from gridlens.engine.methods.registry import method_of
from gridlens.engine.settings import Settings
from gridlens.engine.units import Length, format_amount, in_unit

SLIDER_ENDS = {"detail": (tr_noop("Fewer"), tr_noop("More"))}
REPLACES = {"levels": "thresholds", "cells": "cell_size"}  # only one of a pair can be given
REPLACES |= {second: first for first, second in REPLACES.items()}


class MethodPanel(QWidget):
    explain_requested = Signal(str)  # a method's key

    def __init__(
        self,
        document: Document,
        part: Literal["clustering", "boundary"],
        title: str,
        methods: Mapping[str, Method[Any]],
    ) -> None:
        super().__init__()
        self._document, self._part, self._title, self._methods = document, part, title, methods
        self._remembered: dict[str, Settings] = {}
        options = [(key, tr(method.title), tr(method.summary)) for key, method in methods.items()]
        self.choice = Segments(
            title, [*options, (None, tr("Off"), tr("Leave this out."))], self.use
        )
        self.reset = button(tr("Reset"), self._reset, "link")
        self.reset.setToolTip(tr("Choose every setting from the data again."))
        about = icon_button("info", tr("How this method works"), self._explain)
        heading = row(label(title, "heading"), STRETCH, self.reset, about, gap=2)
        self.applied = label(role="muted", wrap=True)
        self.applied.hide()
        self.setLayout(column(heading, self.choice, self.applied))
        self.fields: dict[str, dict[str, SettingField]] = {}
        self.curve: DistanceCurve | None = None
        self._forms: dict[str, QWidget] = {}
        document.opened.connect(self._forget)
        document.edited.connect(self._refresh)
        document.result_changed.connect(self._refresh)

    def use(self, key: str | None) -> None:
        self._apply(key and (self._remembered.get(key) or self._methods[key].settings()))

    def mark_levels(self, assessment: Assessment) -> None:
        """A lone level is no choice, and is not marked."""
        levels, found = assessment.levels, self._document.clustering
        meaning = tr_noop("The data has structure at this level. Clusters: {count:,}")
        marks = [
            (one.detail, f"{one.clusters:,}", tr(meaning, count=one.clusters)) for one in levels
        ]
        current = f"{len(found.sizes):,}" if found else ""
        for fields in self.fields.values():
            if "detail" in fields:
                fields["detail"].marks.show_marks(marks if len(marks) > 1 else [], current)
        if self.curve and found and (result := self._document.result):
            unit, eps = result.points.space.unit, getattr(found.settings, "eps", None)
            self.curve.show_curve(assessment.curve, eps and in_unit(eps, unit), unit)

    @property
    def _settings(self) -> Settings | None:
        settings: Settings | None = getattr(self._document.recipe, self._part)
        return settings

    def _apply(self, settings: object, name: str = "") -> None:
        gesture = name and f"{self._part} {name}"
        self._document.change(self._title, gesture, **{self._part: settings})

    def _set(self, key: str, name: str, value: Any) -> None:
        if isinstance(self._settings, self._methods[key].settings):
            displaced = {REPLACES[name]: None} if name in REPLACES and value is not None else {}
            self._apply(replace(self._settings, **{name: value}, **displaced), name)

    def _forget(self) -> None:
        self._remembered.clear()
        self._drop_typing()

    def _drop_typing(self) -> None:
        for fields in self.fields.values():
            for field in fields.values():
                field.drop_typing()

    def _reset(self) -> None:
        self._drop_typing()
        self._apply(self._settings and type(self._settings)())

    def _explain(self) -> None:
        first = next(iter(self._methods))
        self.explain_requested.emit(method_of(self._settings).key if self._settings else first)

    def _add_form(self, method: Method[Any]) -> None:
        fields = self.fields[method.key] = {}
        for name, kind in method.settings.kinds().items():
            ends = SLIDER_ENDS.get(name)
            fields[name] = SettingField(kind, ends and (tr(ends[0]), tr(ends[1])))
            fields[name].edited.connect(partial(self._set, method.key, name))
        parts: list[QWidget] = [*fields.values()]
        if "eps" in fields:
            self.curve = DistanceCurve()
            self.curve.edited.connect(partial(self._set, method.key, "eps"))
            parts.append(self.curve)
        form = self._forms[method.key] = holder(column(*parts, gap=4))
        layout = self.layout()
        assert layout
        layout.addWidget(form)
        before: QWidget = self.choice.buttons[None]
        for field in fields.values():
            for control in filter(None, (field.field, field.slider)):
                self.setTabOrder(before, control)
                before = control
        if parts[-1] is self.curve:
            self.setTabOrder(before, parts[-1])

    def _refresh(self) -> None:
        settings = self._settings
        key = method_of(settings).key if settings else None
        self.choice.show_value(key)
        self.applied.setVisible(isinstance(settings, Applied))
        if isinstance(settings, Applied):
            text = tr(
                "Those of {name}. Choose a method to find new ones.", name=Path(settings.apply).name
            )
            self.applied.setText(text)
            settings = key = None
        self.reset.setVisible(settings is not None and settings != type(settings)())
        if key and key not in self._forms:
            self._add_form(self._methods[key])
        for other, form in self._forms.items():
            form.setVisible(other == key)
        if settings and key:
            self._remembered[key] = settings
            outcome = getattr(result := self._document.result, self._part, None)
            resolved = outcome.settings if outcome else None
            for name, field in self.fields[key].items():
                chosen = getattr(resolved, name) if type(resolved) is type(settings) else None
                if name == "cell_size" and result and type(resolved) is type(settings):
                    chosen = resolved and size_in_use(result.points, resolved)
                field.show_value(getattr(settings, name), chosen)
                if isinstance(kind := settings.kinds()[name], Length):
                    field.symbol.setText(self._spelled(getattr(settings, name)) or kind.symbol)

    def _spelled(self, length: object) -> str:
        """What a bare number comes to."""
        dataset = self._document.dataset
        unit = dataset.points.space.unit if dataset else None
        return f"= {format_amount(length, unit)}" if unit and isinstance(length, float) else ""
