"""The cluster table, in which clusters are named. Statistics are computed only while it shows."""

import math
from bisect import bisect
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QItemSelection, QItemSelectionModel, QSize, Qt
from PySide6.QtGui import QAction, QColor, QShowEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QMenu,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QWidget,
)

from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.runner import Derived, Jobs
from gridlens.desktop.widgets.controls import button, command, drop_down, icon_button, named
from gridlens.desktop.widgets.layouts import STRETCH, clear, column, holder, row
from gridlens.desktop.widgets.tables import (
    ROOT,
    WIDEST_COLUMN,
    Index,
    Role,
    TextTable,
    fit_columns,
    table_view,
)
from gridlens.desktop.widgets.text import RIGHT, ElidedLabel, label, percent, tip
from gridlens.engine.files.dates import date_text
from gridlens.engine.language import tr
from gridlens.engine.results.statistics import Statistic, size_columns, slow_columns
from gridlens.engine.results.tags import NAME_CHARACTERS
from gridlens.engine.units import format_amount

UNPLACED_SHOWN = 4  # more of them scroll
FOREMOST = (  # few columns fit in the panel
    *("size", "parent", "children", "total", "ratio", "p-value", "weight"),
    *("duration", "start", "end"),
    *("centre", "length", "width", "commonest", "median", "stability", "area", "volume"),
    *("density", "expected", "observed", "share", "spread"),
)
TITLE_LETTERS = 22  # on a line of a header, which Qt would shorten as if it were one
NAME_MARGIN = 80  # for the switch, the colour and the number


class ClusterTable(QAbstractTableModel):
    """The first column is the cluster itself: its switch, colour and name."""

    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self._presentation, self._document = presentation, presentation.document
        self.statistics: list[Statistic] = []
        self.labels = np.empty(0, np.int64)  # row by row
        self._sorting = ("", Qt.SortOrder.AscendingOrder)  # a statistic's key
        self._document.tags_changed.connect(self._repaint_names)
        presentation.colours_changed.connect(self._repaint_names)

    def start(self, statistics: Sequence[Statistic]) -> None:
        self.beginResetModel()
        self.statistics = sorted(statistics, key=_rank)
        self._order()
        self.endResetModel()

    def extend(self, statistics: Sequence[Statistic]) -> None:
        for new in statistics:
            place = bisect(self.statistics, _rank(new), key=_rank)
            self.beginInsertColumns(ROOT, place + 1, place + 1)
            self.statistics.insert(place, new)
            self.endInsertColumns()
            if new.key == self._sorting[0]:
                self.start(self.statistics)

    @property
    def sorted_column(self) -> int:
        keys = self._keys()
        return keys.index(self._sorting[0]) if self._sorting[0] in keys else -1

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        keys = dict(enumerate(self._keys()))
        self._sorting = (keys.get(column, ""), order)
        self.start(self.statistics)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.labels)

    def columnCount(self, parent: Index = ROOT) -> int:
        return 1 + len(self.statistics)

    def flags(self, index: Index) -> Qt.ItemFlag:
        own = Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemIsUserCheckable
        return super().flags(index) | own if index.column() == 0 else super().flags(index)

    def headerData(self, section: int, side: Qt.Orientation, role: int = Role.DisplayRole) -> Any:
        if side != Qt.Orientation.Horizontal:
            return str(self.labels[section]) if role == Role.DisplayRole else None
        statistic = self.statistics[section - 1] if section else None
        if role == Role.DisplayRole:
            return _on_two_lines(statistic.title) if statistic else tr("Cluster")
        if role == Role.ToolTipRole:
            naming = tr("Double-click a name to change it. Untick a cluster to hide it.")
            return tip(f"{statistic.title}: {statistic.meaning}" if statistic else naming)
        return None

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if index.column() == 0:
            return self._cluster_data(int(self.labels[index.row()]), role)
        if role == Role.DisplayRole:
            return spell(self.statistics[index.column() - 1], self.labels[index.row()])
        is_number = self.statistics[index.column() - 1].values.dtype != object
        return RIGHT if role == Role.TextAlignmentRole and is_number else None

    def setData(self, index: Index, value: Any, role: int = Role.EditRole) -> bool:
        label = int(self.labels[index.row()])
        if role == Role.CheckStateRole:
            self._document.tag(label, hidden=Qt.CheckState(value) == Qt.CheckState.Unchecked)
        elif role == Role.EditRole:
            name = " ".join(str(value).split())[:NAME_CHARACTERS]
            if name != self._document.names.get(label, ""):
                self._document.tag(label, name=name)
        return True

    def _cluster_data(self, label: int, role: int) -> Any:
        tag = self._document.placement.placed.get(label)
        colours = self._presentation.cluster_colours
        if role == Role.DisplayRole:
            return f"{label}  {tag.name}" if tag and tag.name else str(label)
        if role == Role.EditRole:
            return tag.name if tag else ""
        if role == Role.CheckStateRole:
            return Qt.CheckState.Unchecked if tag and tag.hidden else Qt.CheckState.Checked
        if role == Role.DecorationRole and label < len(colours):
            return QColor(*colours[label].tolist())
        return None

    def _keys(self) -> list[str]:
        return ["cluster", *(one.key for one in self.statistics)]

    def _order(self) -> None:
        key, order = self._sorting
        count = len(self.statistics[0].values) if self.statistics else 0
        values = next((one.values for one in self.statistics if one.key == key), None)
        descending = order == Qt.SortOrder.DescendingOrder and (
            values is not None or key == "cluster"
        )
        values = np.arange(count) if values is None else values
        if values.dtype == object:
            values = np.unique(values, return_inverse=True)[1]
        self.labels = np.argsort(-values if descending else values, kind="stable")

    def _repaint_names(self) -> None:
        if len(self.labels):
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.labels) - 1, 0))


class NameField(QStyledItemDelegate):
    """Gives room to type, although the column is narrow until it holds a name."""

    def updateEditorGeometry(
        self, editor: QWidget, option: QStyleOptionViewItem, index: Index
    ) -> None:
        super().updateEditorGeometry(editor, option, index)
        editor.resize(WIDEST_COLUMN, editor.height())


def _on_two_lines(title: str) -> str:
    """Such as "Median" over a column's name, so that more columns fit."""
    lines = title.split(" ", 1)
    return "\n".join(one[:TITLE_LETTERS] + "…" * (len(one) > TITLE_LETTERS) for one in lines)


def _rank(statistic: Statistic) -> int:
    kind = statistic.key.partition(" ")[0]
    values = statistic.values
    if kind in ("commonest", "median") and len(values) > 1 and (values == values[0]).all():
        kind = ""  # it tells no cluster from another
    return FOREMOST.index(kind) if kind in FOREMOST else len(FOREMOST)


def spell(statistic: Statistic, label: int) -> str:
    key, value = statistic.key, statistic.values.item(label)
    if isinstance(value, str):
        return value[:NAME_CHARACTERS]
    if not math.isfinite(value):
        return "–"
    if key == "parent" and value < 0:
        return "–"
    if statistic.dated:
        return date_text(value)
    if statistic.unit:
        return format_amount(value, statistic.unit, statistic.power)
    if key == "share":
        return percent(value)
    if key == "stability":
        return f"{value:.2f}"
    if key == "p-value":
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    digits = 6 if key.startswith("centre") else 3 if key in ("ratio", "expected") else 4
    if isinstance(value, int) or 10 ** (digits - 1) <= abs(value) < 1e10:
        return f"{value:,.0f}"
    return f"{value:,.{digits}g}"


class UnplacedNames(QWidget):
    """Each has a button for its likeliest cluster, and one for the cluster that is chosen."""

    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self._presentation, self._document = presentation, presentation.document
        self._rows = column(gap=0)
        self._list = named(QScrollArea(widgetResizable=True), tr("Unplaced names"))
        self._list.setWidget(holder(self._rows))
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        heading = label(tr("Unplaced names"), "strong")
        hint = label(tr("For another cluster, choose it in the table."), "muted", wrap=True)
        self.setLayout(column(heading, self._list, hint, gap=2))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        presentation.result_changed.connect(self._refresh)
        presentation.highlight_changed.connect(self._refresh)
        self._document.tags_changed.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        document, unplaced = self._document, self._document.placement.unplaced
        self.setVisible(bool(unplaced))
        clear(self._rows)
        for tag, likeliest in unplaced.items():
            name = ElidedLabel()
            name.setText(
                tr("{name} (hidden)", name=tag.name) if tag.name and tag.hidden else tag.title
            )
            line = row(name, gap=2)
            line.setStretch(0, 1)
            for home in dict.fromkeys((self._presentation.highlighted, likeliest)):
                if home is not None:
                    text = tr("Place on {label}", label=home)
                    place = button(text, partial(document.place, tag, home), "link")
                    words = tr("Place {name} on cluster {label}", name=tag.title, label=home)
                    place.setToolTip(tip(words))
                    line.addWidget(named(place, words))
            words = tr("Discard {name}", name=tag.title)
            discard = icon_button("close", words, partial(document.discard, tag))
            discard.setToolTip(tip(words))
            line.addWidget(discard)
            self._rows.addWidget(entry := holder(line))
            self._list.setFixedHeight(
                entry.sizeHint().height() * min(len(unplaced), UNPLACED_SHOWN)
            )


class ClustersPanel(QWidget):
    def __init__(
        self, presentation: Presentation, jobs: Jobs, exports: Sequence[QAction], edits: QMenu
    ) -> None:
        super().__init__()
        self._presentation, self._document = presentation, presentation.document
        self._slow: Derived[Statistic] = Derived(jobs)
        self._quick_count = 0
        self.model = ClusterTable(presentation)
        self.view = table_view(tr("Clusters"), self.model)
        self.view.setItemDelegateForColumn(0, NameField(self))
        self.view.setIconSize(QSize(11, 11))
        self.view.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideNone)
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
        self.edit = QPushButton(tr("Edit"))
        self.edit.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        drop_down(self.edit, edits)
        self.view.addActions([*edits.actions(), menu.menuAction()])
        self.view.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        buttons = row(self.zoom, self.rename, self.edit, STRETCH, self.export)
        # The table is wider than the panel, so the chosen cluster's figures are also listed.
        self.figures = TextTable()
        self._figures_view = table_view(tr("The chosen cluster"), self.figures)
        self._figures_view.horizontalHeader().setStretchLastSection(True)
        self.unplaced = UnplacedNames(presentation)
        self.setLayout(column(self.unplaced, self._empty, self.view, self._figures_view, buttons))
        self.view.selectionModel().selectionChanged.connect(self._highlight)
        self.view.horizontalScrollBar().valueChanged.connect(self._number_rows)
        self.view.activated.connect(self._activated)
        self.model.modelReset.connect(self._show_highlight)
        self._slow.changed.connect(self._add_columns)
        presentation.result_changed.connect(self._restart)
        self._document.layer_options_changed.connect(self._restart)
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
        dataset, result = self._document.dataset, self._document.result
        if dataset and result and self.model.rowCount():
            self._fit()
            fill = self._document.edits.layer_options.fill_holes
            work = partial(slow_columns, dataset, result, fill_holes=fill)
            self._slow.want_each((result, fill), work)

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

    def _number_rows(self, scrolled: int) -> None:
        """Once the first column is out of sight, the margin says which cluster is which."""
        self.view.verticalHeader().setVisible(scrolled > self.view.columnWidth(0) / 2)

    def _chosen(self) -> tuple[int, ...]:
        spans = (
            slice(one.top(), one.bottom() + 1)
            for one in self.view.selectionModel().selection().toList()
        )
        return tuple(
            sorted({label for span in spans for label in self.model.labels[span].tolist()})
        )

    def _highlight(self) -> None:
        self._presentation.choose(self._chosen())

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
        if self._presentation.chosen != self._chosen():
            wanted, model = QItemSelection(), self.model
            for at in np.flatnonzero(np.isin(model.labels, self._presentation.chosen)).tolist():
                wanted.select(model.index(at, 0), model.index(at, 0))
            flags, chooser = QItemSelectionModel.SelectionFlag, self.view.selectionModel()
            chooser.setCurrentIndex(wanted.first().topLeft(), flags.NoUpdate)
            chooser.select(wanted, flags.ClearAndSelect | flags.Rows)

    def _activated(self, index: Index) -> None:
        if index.column():
            self._zoom()

    def _zoom(self) -> None:
        if self._presentation.highlighted is not None:
            self._presentation.zoom_to_cluster.emit(self._presentation.highlighted)

    def _rename(self) -> None:
        if self._chosen():
            name = self.view.currentIndex().siblingAtColumn(0)
            self.view.setCurrentIndex(name)
            self.view.edit(name)
