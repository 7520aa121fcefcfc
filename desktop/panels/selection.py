"""Keeps in plain sight that only some rows are selected or clustered, with the way back."""

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame

from gridlens.desktop.model.document import Document
from gridlens.desktop.widgets.basic import (
    STRETCH,
    button,
    column,
    follow_enabled,
    holder,
    label,
    row,
)
from gridlens.engine.language import tr


class SelectionBar(QFrame):
    def __init__(self, document: Document, export: QAction) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self._document = document
        self.narrowed, self.selected = label(role="strong"), label(role="strong")
        self.back = button(tr("Back to all rows"), document.use_all_rows, "link")
        self.narrow = button(tr("Cluster only these"), document.narrow_to_selection, "link")
        self.export = button(tr("Export…"), export.trigger, "link")
        follow_enabled(self.export, export)
        self.clear = button(tr("Clear"), lambda: document.select(None), "link")
        self._narrowed = holder(row(self.narrowed, STRETCH, self.back))
        self._selected = holder(row(self.selected, STRETCH, self.narrow, self.export, self.clear))
        layout = column(self._narrowed, self._selected, gap=0)
        layout.setContentsMargins(12, 2, 6, 2)
        self.setLayout(layout)
        for signal in (document.selection.changed, document.result_changed, document.edited):
            signal.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        dataset, points = self._document.dataset, self._document.selection.value
        narrowed = bool(self._document.recipe.within or (dataset and dataset.within))
        selected = self._document.edits.selection is not None
        self.setVisible(dataset is not None and (narrowed or selected))
        self._narrowed.setVisible(narrowed)
        self._selected.setVisible(selected)
        if dataset is None:
            return
        used, rows = len(dataset.points), dataset.table.row_count
        self.narrowed.setText(tr("Clustering {count:,} of {all:,} rows", count=used, all=rows))
        count = 0 if points is None else len(points)
        text = tr("{count:,} of {all:,} rows selected", count=count, all=used)
        self.selected.setText(tr("Selecting…") if points is None else text)
        self.narrow.setEnabled(count > 0)
