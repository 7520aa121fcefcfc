"""A preview of how a file is read, in which every guess can be overruled."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QDialog, QGridLayout, QSpinBox, QWidget

from gridlens.desktop.runner import Runner
from gridlens.desktop.widgets.controls import Chooser, button, named
from gridlens.desktop.widgets.layouts import STRETCH, column, row
from gridlens.desktop.widgets.tables import TextTable, fit_columns, table_view
from gridlens.desktop.widgets.text import label, tip
from gridlens.engine.files.dates import has_an_order
from gridlens.engine.files.formats import SHAPEFILE, TEXT, WORKBOOK
from gridlens.engine.files.options import CHOICE_LABELS, ENCODINGS, ReadOptions
from gridlens.engine.files.read import Preview, preview
from gridlens.engine.language import tr
from gridlens.engine.settings import Choice, Number

PER_ROW = 3
TABLES = ("sheet", "layer")
EXAMPLES = {("decimal", "point"): "  (1.5)", ("decimal", "comma"): "  (1,5)"}


def _applies(option: str, found: Preview) -> bool:
    if option == "dates":
        return any(has_an_order(cell) for row in found.rows[:20] for cell in row[:200])
    if option == "angles":
        return bool(found.reading.angles)
    if found.format is TEXT:
        return option not in TABLES
    if found.format is WORKBOOK:
        return option in ("decimal", "skip", "header", "sheet")
    if option == "layer":
        return len(found.sheets) > 1 or bool(found.reading.layer)
    return option == "decimal" or (option == "encoding" and found.format is SHAPEFILE)


class ReadingDialog(QDialog):
    def __init__(
        self, parent: QWidget, source: Path | str, reading: ReadOptions, cause: str
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(tr("How the file is read"))
        self.resize(760, 520)
        self.reading, self._source, self._cause = reading, source, cause
        self.runner = Runner(self)
        self.runner.failed.connect(self._show_problem)
        self.problem = label(role="problem", wrap=True)
        self.controls: dict[str, Chooser | QSpinBox] = {}
        self._titles: dict[str, QWidget] = {}
        self._grid = grid = QGridLayout()
        for name, kind in ReadOptions.kinds().items():
            control: Chooser | QSpinBox
            if isinstance(kind, Number):
                control = named(QSpinBox(maximum=int(kind.high)), tr(kind.label))
                control.valueChanged.connect(partial(self._set, name))
            else:
                control = Chooser(tr(kind.label), partial(self._set, name))
            control.setToolTip(tip(tr(kind.help)))
            self.controls[name], self._titles[name] = control, label(tr(kind.label))
        self.cells = TextTable()
        self._view = table_view(tr("Preview"), self.cells)
        self.confirm = button(tr("Open"), self.accept, "primary")
        self.confirm.setDefault(True)
        guess = button(
            tr("Guess again"),
            lambda: self._read(ReadOptions(sheet=self.reading.sheet, layer=self.reading.layer)),
        )
        buttons = row(guess, STRETCH, button(tr("Cancel"), self.reject), self.confirm)
        self.setLayout(column(self.problem, grid, self._view, buttons, margin=14, gap=10))
        self._arrange([name for name in self.controls if name not in TABLES])
        self._read(reading)

    def done(self, result: int) -> None:
        self.runner.close()
        super().done(result)

    def _set(self, name: str, value: Any) -> None:
        self._cause = ""  # it was found further down than the preview reads, under other choices
        self._read(replace(ReadOptions() if name in TABLES else self.reading, **{name: value}))

    def _read(self, reading: ReadOptions) -> None:
        self.reading = reading
        self.runner.replace(lambda _: preview(self._source, reading), self._show)

    def _show(self, found: Preview) -> None:
        self._show_problem(found.problem or self._cause)
        self.cells.fill(found.names, found.rows)
        fit_columns(self._view)
        shown = found.reading.given() | self.reading.given()
        if found.problem and not getattr(self.reading, found.doubted):
            shown.pop(found.doubted, None)  # it may be the very thing in doubt
            if self._cause:
                self.controls[found.doubted].setFocus()
        for name, kind in ReadOptions.kinds().items():
            control, value = self.controls[name], shown.get(name)
            if isinstance(control, QSpinBox):
                control.blockSignals(True)
                control.setValue(value or 0)
                control.blockSignals(False)
            elif isinstance(kind, Choice):
                titles = (
                    tr(CHOICE_LABELS[one]) + EXAMPLES.get((name, one), "") for one in kind.options
                )
                control.offer(zip(titles, kind.options, strict=True), value)
            else:
                known = found.sheets if name in TABLES else ENCODINGS
                options = dict.fromkeys([*known, value] if value else known)
                control.offer([(one, one) for one in options], value)
        self._arrange([name for name in self.controls if _applies(name, found)])

    def _arrange(self, shown: list[str]) -> None:
        for place, name in enumerate(sorted(self.controls, key=lambda name: name not in shown)):
            line, pair = divmod(place, PER_ROW)
            for side, widget in enumerate((self._titles[name], self.controls[name])):
                self._grid.addWidget(widget, line, 2 * pair + side)
                widget.setHidden(name not in shown)
            self._grid.setColumnStretch(2 * pair + 1, 1)

    def _show_problem(self, cause: Exception | str) -> None:
        self.problem.setText(str(cause))
        self.problem.setVisible(bool(cause))
