"""How the result changes over two settings. Clicking a cell applies its settings."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QHideEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QTableWidget, QTableWidgetItem, QWidget

from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.runner import Derived, Jobs
from gridlens.desktop.widgets.controls import Segments, button, named
from gridlens.desktop.widgets.layouts import STRETCH, column, holder, row
from gridlens.desktop.widgets.text import label, tip
from gridlens.engine.language import tr
from gridlens.engine.render.theme import blend
from gridlens.engine.results.result import is_stored
from gridlens.engine.results.settings_map import MapCell, SettingsMap, plan_settings_map

LOW, HIGH = (238, 243, 251), (23, 63, 143)


class SettingsMapPanel(QWidget):
    """The map stays while the result is one of its cells, and is laid out afresh otherwise."""

    def __init__(self, presentation: Presentation, jobs: Jobs) -> None:
        super().__init__()
        self._document = presentation.document
        self.plan: SettingsMap | None = None
        self._cells: Derived[MapCell] = Derived(jobs)
        self._shading = "stability"
        self._across, self._down = label(role="muted"), label(role="muted")
        self.grid = named(QTableWidget(), tr("Settings map"))
        self.grid.setTabKeyNavigation(False)
        self.grid.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.grid.setSelectionMode(QTableWidget.SelectionMode.NoSelection)
        self.grid.setCornerButtonEnabled(False)
        self.grid.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.grid.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.grid.cellClicked.connect(self._apply)
        self.grid.cellActivated.connect(self._apply)
        shadings = [
            ("stability", tr("Stability"), tr("Darker cells come back better on subsamples.")),
            ("clusters", tr("Cluster count"), tr("Darker cells have more clusters.")),
        ]
        self.shading = Segments(tr("Shade by"), shadings, self._shade)
        self.shading.show_value(self._shading)
        self.centre = button(tr("Centre on the current settings"), self._lay_out, "link")
        key = tr(
            "Each cell gives the number of clusters, and below it their stability from 0 to 1. "
            "Trust a dark patch where the number hardly changes. Click a cell to use it."
        )
        self._map = holder(
            column(
                self.shading,
                row(self._down, STRETCH, self._across),
                self.grid,
                label(key, "muted", wrap=True),
                row(self.centre, STRETCH),
            )
        )
        self._absent = label(role="muted", wrap=True)
        self._absent.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.setLayout(column(self._absent, self._map))
        self._cells.changed.connect(self._paint)
        presentation.result_changed.connect(self._follow)

    def showEvent(self, event: QShowEvent) -> None:
        self._follow()

    def hideEvent(self, event: QHideEvent) -> None:
        if self.plan and len(self._cells.items) < len(self.plan.order):
            self._cells.drop()

    def _current(self) -> tuple[int, int] | None:
        plan, result = self.plan, self._document.result
        if plan and result and result.clustering and plan.points is result.points:
            for place in plan.order:
                if plan.settings_at(*place) in (result.clustering.settings, *result.asked):
                    return place
        return None

    def _follow(self) -> None:
        if self._current() is None:
            self.plan = None
            self._cells.drop()
        if not self.isVisible():
            return
        if self.plan is None:
            self._lay_out()
        else:
            self._fill(self.plan)

    def _lay_out(self) -> None:
        result = self._document.result
        stored = is_stored(self._document.clustering)
        plan = self.plan = plan_settings_map(result.unedited) if result and not stored else None
        self._absent.setText(
            tr("Saved labels have no map. Press F5 to run the method again.")
            if stored
            else tr("Choose GECM or GRPC to map their settings.")
        )
        self._absent.setVisible(plan is None)
        self._map.setVisible(plan is not None)
        if plan is None:
            return
        # The longer labels, the cell counts, go down the side.
        self.grid.setRowCount(len(plan.across.values))
        self.grid.setColumnCount(len(plan.down.values))
        self.grid.setVerticalHeaderLabels(plan.across.labels)
        self.grid.setHorizontalHeaderLabels(plan.down.labels)
        self.grid.horizontalHeader().setMinimumSectionSize(30)
        self.grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._down.setText(f"↓ {plan.across.title}")
        self._across.setText(f"{plan.down.title} →")
        self._fill(plan)

    def _fill(self, plan: SettingsMap) -> None:
        self._cells.want_each(plan, lambda task: (plan.compute(*at, task) for at in plan.order))
        self._paint()

    def _shade(self, by: str) -> None:
        self._shading = by
        self._paint()

    def _paint(self) -> None:
        self.grid.clearContents()
        cells, current = list(self._cells.items), self._current()
        most = max((cell.clusters for cell in cells), default=0) or 1
        for cell in cells:
            share = (
                cell.stability**2 if self._shading == "stability" else (cell.clusters / most) ** 0.5
            )
            chosen = (cell.column, cell.row) == current
            count = f"[{cell.clusters:,}]" if chosen else f"{cell.clusters:,}"
            item = QTableWidgetItem(f"{count}\n{cell.stability:.2f}")
            item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            item.setBackground(QColor(*blend((LOW, HIGH), np.array([share]))[0].tolist()))
            item.setForeground(QColor("white" if share > 0.55 else "black"))
            font = item.font()
            font.setBold(chosen)
            item.setFont(font)
            words = tr(
                "Clusters: {count:,}. Stability: {stability:.2f}. Noise: {noise:.0%}.",
                count=cell.clusters,
                stability=cell.stability,
                noise=cell.noise,
            )
            item.setToolTip(tip(words))
            self.grid.setItem(cell.column, cell.row, item)

    def _apply(self, line: int, place: int) -> None:
        if self.plan:
            self._document.change(tr("Settings map"), clustering=self.plan.settings_at(line, place))
