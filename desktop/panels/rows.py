"""The selected rows, or all of them, as the file has them."""

import numpy as np
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.runner import Derived, Jobs
from gridlens.desktop.widgets.layouts import column
from gridlens.desktop.widgets.tables import Index, TextTable, fit_columns, table_view
from gridlens.desktop.widgets.text import label
from gridlens.engine.arrays import Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr

LISTED = 100_000  # a table view slows down beyond this, and nobody scrolls that far
PAGE = 100


class RowsPanel(QWidget):
    def __init__(self, presentation: Presentation, jobs: Jobs) -> None:
        super().__init__()
        self._presentation, self._document = presentation, presentation.document
        self._page: Derived[tuple[int, list[list[str]]]] = Derived(jobs)
        self._points: Int64Array = np.empty(0, np.int64)
        self._fitted = False
        self.note = label(role="muted", wrap=True)
        self.model = TextTable()
        self.view = table_view(tr("Rows"), self.model)
        self.setLayout(column(self.note, self.view))
        self.view.verticalScrollBar().valueChanged.connect(self._fetch)
        self.view.selectionModel().currentRowChanged.connect(self._inspect)
        self._page.changed.connect(self._show_page)
        self._document.selection.changed.connect(self._restart)
        presentation.result_changed.connect(self._restart)
        presentation.inspection.changed.connect(self._show_inspected)

    def showEvent(self, event: QShowEvent) -> None:
        self._restart()

    def _restart(self) -> None:
        dataset, selected = self._document.dataset, self._document.selection.value
        self._page.drop()
        if dataset is None or not self.isVisible():
            self.model.fill((), ())
            return
        count = len(dataset.points if selected is None else selected)
        self._points = np.arange(min(count, LISTED)) if selected is None else selected[:LISTED]
        notes = [tr("The first {count:,} rows are listed.", count=LISTED)] if count > LISTED else []
        if selected is None:
            notes.append(tr("Draw a rectangle or a lasso to list only its rows."))
        self.note.setText(" ".join(notes) or tr("The selected rows."))
        self.model.fill((tr("Line"), tr("Cluster"), *dataset.table.names), [()] * len(self._points))
        self.view.setColumnHidden(1, self._document.clustering is None)
        self._fitted = False
        self._fetch()

    def _fetch(self) -> None:
        """Read the rows around those in view, off the GUI thread."""
        dataset, found = self._document.dataset, self._document.clustering
        if dataset is None or not self.model.rowCount():
            return
        first = max(0, self.view.verticalScrollBar().value() // PAGE - 1) * PAGE
        points = self._points[first : first + 3 * PAGE]
        labels = found.labels[points] if found else np.zeros(len(points), np.int32)

        def read(progress: Progress) -> tuple[int, list[list[str]]]:
            rows = dataset.rows_of(points)
            parts = zip(dataset.table.lines(rows), labels, dataset.table.rows(rows), strict=True)
            return first, [[f"{line:,}", str(label), *cells] for line, label, cells in parts]

        self._page.want(first, read)

    def _show_page(self) -> None:
        if self._page.value:
            self.model.show_page(*self._page.value)
            if not self._fitted:
                self._fitted = True
                fit_columns(self.view)

    def _inspect(self, current: Index) -> None:
        point = int(self._points[current.row()]) if current.isValid() else None
        if point is not None and point != self._presentation.inspection.point:
            self._presentation.inspection.inspect(point)

    def _show_inspected(self) -> None:
        point = self._presentation.inspection.point
        if point is not None and self.model.rowCount():
            place = int(np.searchsorted(self._points, point))
            if place < len(self._points) and self._points[place] == point:
                self.view.selectRow(place)
