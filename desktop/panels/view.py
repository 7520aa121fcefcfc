"""Which two columns are shown, and what the colours stand for."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.widgets.basic import Chooser, column, holder, label, row
from gridlens.engine.language import tr


class ViewPanel(QWidget):
    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self._presentation = presentation
        self.colour = Chooser(tr("Colour by"), presentation.set_colour_by)
        self.axes = [
            Chooser(name, partial(self._set_axis, side))
            for side, name in enumerate((tr("Across"), tr("Up")))
        ]
        choosers = (self.colour, *self.axes)
        titles = [label(chooser.accessibleName()) for chooser in choosers]
        for title in titles:
            title.setFixedWidth(max(one.sizeHint().width() for one in titles))
        colour, *axes = map(row, titles, choosers)
        self._axes = holder(column(*axes))
        heading = label(tr("View"), "heading")
        self.setLayout(column(heading, colour, self._axes))
        presentation.options_changed.connect(self._refresh)
        presentation.result_changed.connect(self._refresh)

    def _set_axis(self, side: int, chosen: int) -> None:
        axes = list(self._presentation.axes)
        if axes[1 - side] == chosen:
            axes[1 - side] = axes[side]
        axes[side] = chosen
        self._presentation.set_axes((axes[0], axes[1]))

    def _refresh(self) -> None:
        dataset, result = self._presentation.document.dataset, self._presentation.document.result
        self.setEnabled(dataset is not None)
        if dataset is None or result is None:
            return
        options: list[tuple[str, Any]] = [(tr("Cluster"), "cluster"), (tr("Density"), "density")]
        if result.boundary:
            options.append((tr("Boundary role"), "boundary"))
        options += [(name, index) for index, name in enumerate(dataset.table.names)]
        self.colour.offer(options, self._presentation.colour_by)
        self._axes.setVisible(len(dataset.columns) > 2)
        for chooser, axis in zip(self.axes, self._presentation.axes, strict=True):
            chooser.offer([(name, index) for index, name in enumerate(dataset.names)], axis)
