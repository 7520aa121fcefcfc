"""The parts of a series side by side, and their clusters in one table."""

from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from gridlens.desktop.model.series import Entry, SeriesModel
from gridlens.desktop.widgets.controls import Chooser, Segments, button, drop_down, follow_enabled
from gridlens.desktop.widgets.layouts import STRETCH, column, holder, row
from gridlens.desktop.widgets.tables import ROOT, Index, Role, TextTable, fit_columns, table_view
from gridlens.desktop.widgets.text import LEFT, RIGHT, label, percent, tip
from gridlens.engine.files.columns import text_of
from gridlens.engine.language import tr
from gridlens.engine.series import summary_keys, with_settings_of


class SeriesPanel(QWidget):
    chosen = Signal(object)  # a part
    split_requested = Signal(object)  # a column, or None

    def __init__(self, series: SeriesModel, pooled: QAction, exports: Iterable[QAction]) -> None:
        super().__init__()
        self._series, self._document, self._by_cluster = series, series.document, False
        self.by = Chooser(tr("Split by"), self.split_requested.emit)
        self.by.setToolTip(tip(tr("The rows of each value are clustered on their own.")))
        self.note = label(role="muted", wrap=True)
        views = [(False, tr("Parts"), ""), (True, tr("Pooled clusters"), "")]
        self.rows = Segments(tr("Rows"), views, self._list)
        self.rows.show_value(False)
        self.model = _PooledTable()
        self.view = table_view(tr("Pooled table"), self.model)
        self.view.clicked.connect(self._choose)
        self.view.activated.connect(self._choose)
        self.settings = label(role="muted", wrap=True)
        self.share = button(tr("Use this part's settings for all"), self._share, "link")
        self.export = button(tr("Export the pooled table…"), pooled.trigger)
        follow_enabled(self.export, pooled)
        more, menu = QPushButton(tr("More") + "    "), QMenu(self)
        menu.addActions(list(exports))
        drop_down(more, menu)
        self._results = holder(
            column(
                self.rows,
                self.view,
                self.settings,
                row(self.share, STRETCH),
                row(self.export, more, STRETCH),
            )
        )
        layout = column(row(label(tr("Split by")), self.by), self.note, self._results, STRETCH)
        layout.setStretchFactor(self._results, 1)
        self.setLayout(layout)
        series.changed.connect(self._refresh)
        self._document.edited.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _list(self, by_cluster: bool) -> None:
        self._by_cluster = by_cluster
        self._refresh()

    def _choose(self, index: Index) -> None:
        self.chosen.emit(self.model.locate(index.row())[0].part)

    def _share(self) -> None:
        document = self._document
        if document.dataset and document.result and not document.stale:
            recipe = with_settings_of(document.recipe, document.dataset, document.result)
            document.change(tr("Same settings for all parts"), **vars(recipe))

    def _refresh(self) -> None:
        series, document, table = self._series, self._document, self._document.table
        if table is None or not self.isVisible():
            return
        part, done = document.recipe.part, series.done
        columns = [(tr("No column"), None), *((name, at) for at, name in enumerate(table.names))]
        self.by.offer(columns, table.column(part.column) if part else None)
        self._results.setVisible(series.active)
        if not series.active:
            self.note.setText(
                tr(
                    "Choose a column to cluster the rows of each value on their own. "
                    "Or drop several files, or a folder, on the window."
                )
            )
            return
        notes = [
            tr(
                "Parts: {count:,}. Clusters: {clusters:,}.",
                count=len(done),
                clusters=sum(one.result.clusters for one in done),
            )
            if series.complete
            else tr("Parts done so far: {count:,}.", count=len(done))
        ]
        if failed := sum(bool(one.result.problem) for one in done):
            notes.append(tr("Failed: {count:,}.", count=failed))
        self.note.setText(" ".join(notes))
        if self.model.show_parts(done, self._by_cluster):
            fit_columns(self.view)
        keys = [one.part.key for one in done]
        if not self._by_cluster and series.shown.key in keys:
            self.view.selectRow(keys.index(series.shown.key))
        dataset, result, recipe = document.dataset, document.result, document.recipe
        self.share.setEnabled(not document.stale)
        if dataset and result and not document.stale:
            same = with_settings_of(recipe, dataset, result) == recipe
            self.share.setVisible(not same)
            self.settings.setText(
                tr("Every part has the same settings.")
                if same
                else tr("Settings that are left open are chosen for each part.")
            )


class _PooledTable(TextTable):
    """Cells are put into words as they come into view: there may be a million clusters."""

    def __init__(self) -> None:
        super().__init__()
        self._entries: list[Entry] = []
        self._keys: list[str] | None = None  # of the clusters' columns; None lists parts
        self._starts = [0]

    def show_parts(self, entries: list[Entry], by_cluster: bool) -> bool:
        """Return whether anything changed."""
        keys = summary_keys(one.result for one in entries) if by_cluster else None
        if self.headers and (entries, keys) == (self._entries, self._keys):
            return False
        self.beginResetModel()
        self._entries, self._keys = entries, keys
        lengths = (one.result.clusters if by_cluster else 1 for one in entries)
        self._starts = [0, *accumulate(lengths)]
        counts = [tr("Points"), tr("Clusters"), tr("Clustered")]
        counts += [tr("Problem")] * any(one.result.problem for one in entries)
        self.headers = [tr("Part"), *(counts if keys is None else keys)]
        self.endResetModel()
        return True

    def locate(self, line: int) -> tuple[Entry, int]:
        place = bisect_right(self._starts, line) - 1
        return self._entries[place], line - self._starts[place]

    def rowCount(self, parent: Index = ROOT) -> int:
        return self._starts[-1]

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role == Role.TextAlignmentRole:
            return self.headerData(index.column(), Qt.Orientation.Horizontal, role)
        return super().data(index, role)

    def headerData(
        self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole
    ) -> object:
        if role == Role.TextAlignmentRole and side == Qt.Orientation.Horizontal:
            return LEFT if self.headers[section] in (tr("Part"), tr("Problem")) else RIGHT
        return super().headerData(section, side, role)

    def cell(self, line: int, place: int) -> str:
        entry, cluster = self.locate(line)
        result = entry.result
        if self._keys is None or not place:
            counts = f"{result.points:,}", f"{result.clusters:,}", percent(result.share_clustered)
            return (result.name, *(["—"] * 3 if result.problem else counts), result.problem)[place]
        values = result.summary.get(self._keys[place - 1])
        value = None if values is None else values[cluster]
        if isinstance(value, float) and value == value:
            return f"{value:,.0f}" if 1e4 <= abs(value) < 1e15 else f"{value:.5g}"
        return text_of(value)
