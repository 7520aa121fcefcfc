"""The size of an exported picture."""

from PySide6.QtWidgets import QDialog, QSpinBox, QWidget

from gridlens.desktop.widgets.basic import STRETCH, button, column, label, named, row
from gridlens.engine.language import tr

SIDES = (200, 16_000)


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
