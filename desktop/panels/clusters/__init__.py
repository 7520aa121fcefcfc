"""The cluster table. Its statistics are computed only while it is on show."""

from collections.abc import Sequence
from itertools import islice

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QAbstractItemView, QMenu, QPushButton, QWidget

from gridlens.desktop.model.jobs import Derived, Jobs
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.panels.clusters.table import ClusterTable, NameField, spell
from gridlens.desktop.widgets.basic import STRETCH, button, column, drop_down, label, row
from gridlens.desktop.widgets.commands import command
from gridlens.desktop.widgets.tables import WIDEST_COLUMN, Index, TextTable, fit_columns, table_view
from gridlens.engine.language import tr
from gridlens.engine.results.statistics import Statistic, cluster_table, size_columns

NAME_MARGIN = 80  # for the switch, the colour and the number


class ClustersPanel(QWidget):
    def __init__(self, presentation: Presentation, jobs: Jobs, exports: Sequence[QAction]) -> None:
        super().__init__()
        self._presentation, self._document = presentation, presentation.document
        self._slow: Derived[Statistic] = Derived(jobs)
        self._quick_count = 0
        self.model = ClusterTable(presentation)
        self.view = table_view(tr("Clusters"), self.model)
        self.view.setItemDelegateForColumn(0, NameField(self))
        self.view.setIconSize(QSize(11, 11))
        self.view.horizontalHeader().setSortIndicatorClearable(True)
        self.view.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
        self.view.setSortingEnabled(True)
        triggers = QAbstractItemView.EditTrigger
        self.view.setEditTriggers(triggers.DoubleClicked | triggers.EditKeyPressed)
        self._empty = label(tr("There are no clusters to list."), "muted", wrap=True)
        self.zoom = button(tr("Zoom to"), self._zoom)
        self.rename = button(tr("Name"), self._rename)
        self.export, menu = QPushButton(tr("Export")), QMenu(tr("Export"), self)
        self.export.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        menu.addActions(exports)
        drop_down(self.export, menu)
        self.view.addAction(command(self, tr("Zoom to"), self._zoom))
        self.view.addAction(command(self, tr("Name"), self._rename))
        self.view.addAction(menu.menuAction())
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        buttons = row(self.zoom, self.rename, STRETCH, self.export)
        # The table is wider than the panel, so the chosen cluster's figures are also listed.
        self.figures = TextTable()
        self._figures_view = table_view(tr("The chosen cluster"), self.figures)
        self._figures_view.horizontalHeader().setStretchLastSection(True)
        self.setLayout(column(self._empty, self.view, self._figures_view, buttons))
        self.view.selectionModel().selectionChanged.connect(self._highlight)
        self.view.activated.connect(self._activated)
        self.model.modelReset.connect(self._show_highlight)
        self._slow.changed.connect(self._add_columns)
        presentation.result_changed.connect(self._restart)
        presentation.changed.connect(self._show_highlight)
        self._document.tags_changed.connect(self._fit)
        self._restart()

    def showEvent(self, event: QShowEvent) -> None:
        self._compute()

    def _restart(self) -> None:
        result = self._document.result
        quick = size_columns(result) if result and result.clustering else []
        self._quick_count = len(quick)
        self._slow.drop()
        self.model.start(quick)
        self._empty.setVisible(not self.model.rowCount())
        self.export.setEnabled(self.model.rowCount() > 0)
        if self.isVisible():
            self._compute()

    def _compute(self) -> None:
        dataset, result, skip = self._document.dataset, self._document.result, self._quick_count
        if dataset and result and self.model.rowCount():
            self._fit()
            self._slow.want_each(
                result,
                lambda progress: islice(cluster_table(dataset, result, progress), skip, None),
            )

    def _add_columns(self) -> None:
        self.model.extend(self._slow.items[len(self.model.statistics) - self._quick_count :])
        self._fit()
        self._show_highlight()

    def _fit(self) -> None:
        """Fit the columns, and keep the arrow on the sorted one as others come and go."""
        fit_columns(self.view)
        if names := self._document.names.values():
            widest = max(map(self.fontMetrics().horizontalAdvance, names))
            self.view.setColumnWidth(0, min(widest + NAME_MARGIN, WIDEST_COLUMN))
        header = self.view.horizontalHeader()
        header.blockSignals(True)
        header.setSortIndicator(self.model.sorted_column, header.sortIndicatorOrder())
        header.blockSignals(False)

    def _chosen(self) -> int | None:
        ranges = self.view.selectionModel().selection()
        return None if ranges.isEmpty() else int(self.model.labels[ranges.first().top()])

    def _highlight(self) -> None:
        self._presentation.highlight(self._chosen())

    def _show_highlight(self) -> None:
        label = self._presentation.highlighted
        self.zoom.setEnabled(label is not None)
        self.rename.setEnabled(label is not None)
        self._figures_view.setVisible(label is not None)
        if label is None:
            self.view.clearSelection()
            return
        titles = (self._document.cluster_title(label), "")
        figures = [(one.title, spell(one, label)) for one in self.model.statistics]
        if (titles, figures) != (self.figures.headers, self.figures.rows):
            self.figures.fill(titles, figures)
            fit_columns(self._figures_view)
        if label != self._chosen():
            self.view.selectRow(int(np.argmax(self.model.labels == label)))

    def _activated(self, index: Index) -> None:
        if index.column():
            self._zoom()

    def _zoom(self) -> None:
        if self._presentation.highlighted is not None:
            self._presentation.zoom_to_cluster.emit(self._presentation.highlighted)

    def _rename(self) -> None:
        if self._chosen() is not None:
            name = self.view.currentIndex().siblingAtColumn(0)
            self.view.setCurrentIndex(name)
            self.view.edit(name)
