"""Add, place and remove the layers and images beneath the points. The canvas is the preview."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QDialog, QListWidget, QWidget

from gridlens.desktop.dialogs import questions
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.widgets.controls import button, named
from gridlens.desktop.widgets.layouts import STRETCH, column, holder, row
from gridlens.desktop.widgets.settings_form import SettingControls
from gridlens.desktop.widgets.text import label, tip
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.render.backdrop.underlay import IMAGE_SUFFIXES, SHAPE_SUFFIXES, Underlay

_EDITED = ("opacity", "layer", "pixel_size", "extent")


class UnderlayDialog(QDialog):
    """It stays open beside the window. Each change can be undone there."""

    def __init__(self, parent: QWidget, presentation: Presentation) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("Beneath the points"))
        self.resize(400, 340)
        self.move(parent.geometry().topLeft() + QPoint(8, 110))  # clear of the picture
        self._presentation, self._document = presentation, presentation.document
        self.files = named(QListWidget(), tr("Layers and images, the lowest first"))
        self.files.currentRowChanged.connect(self._show_chosen)
        self.controls = own = SettingControls(
            {name: Underlay.kinds()[name] for name in _EDITED}, self
        )
        own.edited.connect(self._change)
        own["extent"].field.setFixedWidth(250)
        self._layer = holder(row(label(tr("Layer")), own["layer"]))
        self.problem = label(role="problem", wrap=True)
        self.add = button(tr("Add…"), self.browse)
        self.relink = button(tr("Change the file…"), lambda: self.browse(replacing=True))
        self.remove = button(tr("Remove"), self._remove)
        close = button(tr("Close"), self.accept)
        for one in (self.add, self.relink, self.remove, close):
            one.setAutoDefault(False)
        self._hint = label(
            tr(
                "A GeoTIFF or an image with a world file places itself. Give any other its "
                "pixel size, or its left, right, bottom and top."
            ),
            "muted",
            wrap=True,
        )
        fields = own["opacity"], self._layer, own["pixel_size"], own["extent"], self._hint
        buttons = row(self.add, self.relink, self.remove, STRETCH, close)
        self.setLayout(column(self.files, *fields, self.problem, buttons, margin=14, gap=8))
        self._document.edited.connect(self._refresh)
        presentation.backdrop.changed.connect(self._show_problems)
        self._refresh()

    def browse(self, replacing: bool = False) -> None:
        types = {tr("Layers and images"): (*SHAPE_SUFFIXES, *IMAGE_SUFFIXES)}
        folder = self._document.suggest_path("").parent
        if path := questions.file_to_open(self, tr("Choose a layer or an image"), folder, types):
            if replacing:
                self._change("path", str(Path(path).absolute()))
            else:
                self._put([*self._underlays, Underlay(path=str(Path(path).absolute()))])
                self.files.setCurrentRow(len(self._underlays) - 1)

    @property
    def _underlays(self) -> tuple[Underlay, ...]:
        return self._document.edits.underlays

    def _put(self, underlays: list[Underlay]) -> None:
        self._document.put(
            tr("Beneath the points"), replace(self._document.edits, underlays=tuple(underlays))
        )

    def _remove(self) -> None:
        self._put([one for at, one in enumerate(self._underlays) if at != self.files.currentRow()])

    def _change(self, name: str, value: Any) -> None:
        underlays, at = list(self._underlays), self.files.currentRow()
        if at < 0:
            return
        changes = (
            {"pixel_size": None, "extent": None}
            if name in ("pixel_size", "extent") and value
            else {}
        )
        try:
            underlays[at] = replace(underlays[at], **changes | {name: value})  # type: ignore[arg-type]
        except GridLensError as error:
            self.problem.setText(str(error))
            self.problem.show()
            return
        self._put(underlays)

    def _refresh(self) -> None:
        names, at = [one.name for one in self._underlays], self.files.currentRow()
        if names != [self.files.item(row).text() for row in range(self.files.count())]:
            self.files.clear()
            self.files.addItems(names)
            self.files.setCurrentRow(min(max(at, 0), len(names) - 1))
        for row_, one in enumerate(self._underlays):
            self.files.item(row_).setToolTip(tip(one.path))
        self._show_chosen()

    def _show_chosen(self) -> None:
        at = self.files.currentRow()
        chosen = self._underlays[at] if 0 <= at < len(self._underlays) else None
        for name in _EDITED if chosen else ():
            self.controls.show_value(
                name, getattr(chosen, name), tr("All") if name == "layer" else None
            )
        for one in (self.controls["opacity"], self.relink, self.remove):
            one.setVisible(chosen is not None)
        for one in (self.controls["pixel_size"], self.controls["extent"], self._hint):
            one.setVisible(bool(chosen and chosen.is_image))
        self._layer.setVisible(bool(chosen and not chosen.is_image))
        self._show_problems()

    def _show_problems(self) -> None:
        backdrop = self._presentation.backdrop.value
        texts = [str(one) for one in backdrop.problems] if backdrop else []
        if backdrop and self._underlays and not (texts or backdrop.parts):
            texts = [tr("They show only on the first two clustered columns, with no transform.")]
        self.problem.setText("\n".join(texts))
        self.problem.setVisible(bool(texts))
