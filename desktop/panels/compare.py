"""Choose what the current clusters are compared with, and read how far they agree."""

from PySide6.QtWidgets import QWidget

from gridlens.desktop.model.comparison import Pin
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.widgets.controls import Chooser, button
from gridlens.desktop.widgets.layouts import STRETCH, column, row
from gridlens.desktop.widgets.text import label, tip
from gridlens.engine.language import tr


class ComparePanel(QWidget):
    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self._document = presentation.document
        comparing = self._comparing = presentation.comparing
        self.pin = button(tr("Pin this result"), comparing.pin, "primary")
        self.column = Chooser(tr("Column of labels"), comparing.compare_with)
        self.column.setPlaceholderText(tr("Choose a column"))
        self.stop = button(tr("Stop comparing"), lambda: comparing.compare_with(None))
        self.swap = button(tr("Swap sides"), comparing.swap)
        self.swap.setToolTip(tip(tr("Tune the pinned method, or go through its every step.")))
        self.score = label(role="title")
        self.details = label(role="muted", wrap=True)
        pinning = tr("Pin a result, then change the method or its settings to see what moves.")
        self.setLayout(
            column(
                label(pinning, wrap=True),
                row(self.pin, STRETCH),
                label(tr("Or compare with labels that the file already has."), wrap=True),
                self.column,
                self.score,
                self.details,
                row(self.swap, self.stop, STRETCH),
                STRETCH,
                gap=10,
            )
        )
        comparing.changed.connect(self._refresh)
        presentation.result_changed.connect(self._refresh)
        self._document.stale_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        table, other = self._document.table, self._comparing.value
        names = table.names if table else ()
        self.column.offer(zip(names, range(len(names)), strict=True), self._comparing.against)
        for control in (self.pin, self.column):
            control.setEnabled(self._document.clustering is not None)
        self.stop.setVisible(self._comparing.against is not None)
        self.swap.setVisible(isinstance(self._comparing.against, Pin))
        self.swap.setEnabled(self._comparing.swappable)
        self.score.setVisible(other is not None)
        self.details.setVisible(other is not None)
        if other:
            found = other.comparison
            self.score.setText(tr("ARI {score:.3f}", score=found.ari))
            text = tr(
                "{count:,} of {all:,} points differ. The adjusted Rand index is 1 for the same "
                "groups and about 0 for unrelated ones.",
                count=len(found.differing),
                all=found.compared,
            )
            field = found.other_background
            if found.own_background is not None:
                field = self._document.cluster_title(found.own_background)
            if field is not None:
                text += "\n\n" + tr(
                    "“{name}” counts as noise here: it holds most of the points, and the other "
                    "side calls them noise.",
                    name=field[:80],
                )
            self.details.setText(text)
