"""The questions that must be answered before work can go on."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QSpinBox, QWidget

from gridlens.desktop.widgets.controls import button, named
from gridlens.desktop.widgets.layouts import STRETCH, column, row
from gridlens.desktop.widgets.text import label
from gridlens.engine.files.formats import names_a_format
from gridlens.engine.language import tr

FileTypes = Mapping[str, Sequence[str]]  # a title, and its suffixes with the usual one first
SIDES = (200, 16_000)


def choose(parent: QWidget, question: str, detail: str, answers: Sequence[str]) -> int | None:
    """The place of the answer given, or None for Cancel. The first is the default."""
    box = QMessageBox(QMessageBox.Icon.NoIcon, "GridLens", "", parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setText(f"{question}\n\n{detail}")
    buttons = [box.addButton(text, QMessageBox.ButtonRole.AcceptRole) for text in answers]
    box.addButton(tr("Cancel"), QMessageBox.ButtonRole.RejectRole)
    box.setDefaultButton(buttons[0])
    box.exec()
    pressed = box.clickedButton()
    box.deleteLater()
    return next((place for place, one in enumerate(buttons) if one is pressed), None)


def file_to_open(parent: QWidget, title: str, folder: Path, types: FileTypes) -> Path | None:
    filters = [*_filters(types), tr("All files") + " (*)"]
    name, _ = QFileDialog.getOpenFileName(parent, title, str(folder), ";;".join(filters))
    return Path(name) if name else None


def folder_to_open(parent: QWidget, title: str, folder: Path) -> Path | None:
    name = QFileDialog.getExistingDirectory(parent, title, str(folder))
    return Path(name) if name else None


def file_to_save(parent: QWidget, title: str, suggestion: Path, types: FileTypes) -> Path | None:
    """A suffix is added unless text is on offer or the name has one, which its writer judges."""
    suffixes = dict(zip(_filters(types), types.values(), strict=True))
    dialog = QFileDialog(parent, title, str(suggestion.parent))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setNameFilters(list(suffixes))
    dialog.setDefaultSuffix(suggestion.suffix)
    for name, own in suffixes.items():
        if suggestion.suffix in own:
            dialog.selectNameFilter(name)
    dialog.selectFile(suggestion.name)
    dialog.filterSelected.connect(lambda name: dialog.setDefaultSuffix(suffixes[name][0]))
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    chosen = suffixes[dialog.selectedNameFilter()][0]
    dialog.deleteLater()
    known = {suffix for own in types.values() for suffix in own}
    if path is None or names_a_format(path.suffix) or ".txt" in known:
        return path
    path = path.with_name(path.name + chosen)  # Qt takes the end of "detail 0.5" for a suffix
    if not path.exists():
        return path
    question = tr("{name} already exists.", name=path.name)
    return path if choose(parent, question, tr("Replace it?"), [tr("Replace")]) == 0 else None


def _filters(types: FileTypes) -> list[str]:
    return [f"{title} (*{' *'.join(suffixes)})" for title, suffixes in types.items()]


def ask_size(parent: QWidget, title: str, usual: tuple[int, int]) -> tuple[int, int] | None:
    dialog = QDialog(parent)
    dialog.setWindowTitle(title)
    sides, fields = [], []
    for name, pixels in zip((tr("Width"), tr("Height")), usual, strict=True):
        side = named(QSpinBox(minimum=SIDES[0], maximum=SIDES[1], singleStep=100), name)
        side.setValue(pixels)
        sides.append(side)
        fields += [label(name), side]
    save = button(tr("Export"), dialog.accept, "primary")
    save.setDefault(True)
    note = label(tr("In pixels. Axes, text and the legend scale with the picture."), "muted")
    buttons = row(STRETCH, button(tr("Cancel"), dialog.reject), save)
    dialog.setLayout(column(row(*fields, STRETCH, gap=10), note, buttons, margin=16, gap=12))
    accepted = dialog.exec()
    dialog.deleteLater()
    return (sides[0].value(), sides[1].value()) if accepted else None
