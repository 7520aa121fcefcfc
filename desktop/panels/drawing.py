"""The tools for a drawing, above the picture."""

from collections.abc import Iterable

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from gridlens.desktop.model.drawing import RADII, Drawing
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.widgets.controls import Slider, action_button, button
from gridlens.desktop.widgets.layouts import STRETCH, row
from gridlens.desktop.widgets.text import ElidedLabel, label
from gridlens.engine.language import tr


class DrawingBar(QFrame):
    def __init__(
        self, presentation: Presentation, drawing: Drawing, pens: Iterable[QAction]
    ) -> None:
        super().__init__()
        self._presentation = presentation
        self.radius = Slider(tr("Size"))
        self.radius.setRange(RADII[0], RADII[2])
        self.radius.setValue(drawing.radius)
        self.radius.setMaximumWidth(110)
        self.radius.valueChanged.connect(drawing.set_radius)
        self.clear = button(tr("Erase all"), drawing.clear, "link")
        self._size, self._why = label(tr("Size"), "muted"), ElidedLabel("muted")
        self._why.setText(tr("To draw, show x across and y up, as plain distances."))
        buttons = (action_button(pen, text=True) for pen in pens)
        layout = row(*buttons, self._size, self.radius, self._why, STRETCH, self.clear)
        layout.setStretchFactor(self._why, 100)
        layout.setContentsMargins(8, 3, 8, 3)
        self.setLayout(layout)
        presentation.changed.connect(self._refresh)
        presentation.document.edited.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        document, drawable = self._presentation.document, self._presentation.drawable
        self.setVisible(document.edits.drawn)
        self._why.setVisible(not drawable)
        self._size.setVisible(drawable)
        self.radius.setVisible(drawable)
        self.clear.setEnabled(bool(document.table and document.table.row_count))
