"""The heat map, and the columns that set the chosen cluster apart. Computed only while it shows."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QAction, QColor, QLinearGradient, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QLineEdit, QMenu, QPushButton, QSizePolicy, QWidget

from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.runner import Derived, Jobs
from gridlens.desktop.widgets.controls import Segments, button, drop_down, named
from gridlens.desktop.widgets.distributions import Distributions, describe
from gridlens.desktop.widgets.heat_map import HeatMap
from gridlens.desktop.widgets.layouts import STRETCH, column, holder, row
from gridlens.desktop.widgets.tables import Index
from gridlens.desktop.widgets.text import LEFT, RIGHT, label, percent, small_painter
from gridlens.engine.language import tr
from gridlens.engine.render.heat_colours import Measure, heat_colours, heat_ends, heat_stops
from gridlens.engine.render.theme import theme_of
from gridlens.engine.results.differences import ColumnProfile, Differences, find_differences
from gridlens.engine.results.tags import NAME_CHARACTERS


class DifferencesPanel(QWidget):
    def __init__(self, presentation: Presentation, jobs: Jobs, exports: Sequence[QAction]) -> None:
        super().__init__()
        self._presentation, self._document = presentation, presentation.document
        self._found: Derived[Differences] = Derived(jobs)
        self.profiles: list[ColumnProfile] = []  # as the heat map has them
        self._drawn: object = None
        self._listed: tuple[Differences | None, int | None] = (None, None)
        measures = (
            ("median", tr("Median"), tr("Where the cluster's median lies in the column's range.")),
            (
                "separation",
                tr("Separation"),
                tr(
                    "From −1, where all its values are below the rest's, to 1, where all are above."
                ),
            ),
        )
        self.measure = Segments(tr("Heat map"), measures, presentation.set_heat_measure)
        self.export, menu = QPushButton(tr("Export")), QMenu(self)
        self.export.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        menu.addActions(exports)
        drop_down(self.export, menu)
        self.heat = HeatMap(self._describe)
        self.heat.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Maximum)
        self.heat.rows.title, self.heat.rows.colour = self._title, self._colour
        self.heat.columns.title = lambda at: self.profiles[at].name
        self.heat.columns.muted = lambda at: not self.profiles[at].clustered
        self._key = _Key(presentation)
        self.name = named(QLineEdit(maxLength=NAME_CHARACTERS), tr("The cluster's name"))
        self.share = label(role="muted")
        self.back = button(
            tr("Colour by cluster"), partial(presentation.set_colour_by, "cluster"), "link"
        )
        self.apart = Distributions()
        self._hint = label(role="muted", wrap=True)
        self._chosen = holder(
            column(row(label(tr("Name")), self.name, self.share, self.back), self.apart)
        )
        upper = row(self.measure, STRETCH, self.export)
        layout = column(
            upper,
            self.heat,
            self._key,
            self._hint,
            self._chosen,
            STRETCH,
        )
        layout.setStretchFactor(self.heat, 3)
        layout.setStretchFactor(self._chosen, 2)
        self.setLayout(layout)
        self.heat.selectionModel().currentRowChanged.connect(self._choose)
        self.heat.clicked.connect(self._choose)
        self.heat.rows.picked.connect(presentation.highlight)
        self.heat.rows.sectionDoubleClicked.connect(lambda: self.name.setFocus())
        self.heat.columns.picked.connect(self._toggle_colours)
        for view in (self.heat, self.apart):
            view.activated.connect(partial(self._activate, view))
        self.apart.clicked.connect(partial(self._activate, self.apart))
        self.name.editingFinished.connect(self._rename)
        presentation.result_changed.connect(self._restart)
        for signal in (self._found.changed, presentation.changed, presentation.colours_changed):
            signal.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._restart()

    def _restart(self) -> None:
        dataset, found = self._document.dataset, self._document.clustering
        if self.isVisible() and dataset and found and len(found.sizes):
            self._found.want(found, partial(find_differences, dataset, found))
        else:
            self._found.drop()
        self._refresh()

    def _title(self, cluster: int) -> str:
        return f"{cluster}  {self._document.names.get(cluster, '')}".strip()

    def _colour(self, cluster: int) -> QColor | None:
        colours = self._presentation.cluster_colours
        return QColor(*colours[cluster].tolist()) if cluster < len(colours) else None

    def _describe(self, cluster: int, at: int) -> str:
        return f"{self._document.cluster_title(cluster)}\n{describe(self.profiles[at], cluster)}"

    def _choose(self, index: Index) -> None:
        if index.isValid():
            self._presentation.highlight(index.row())

    def _activate(self, view: QWidget, index: Index) -> None:
        ranked = self.apart.ranked.profiles
        profile = self.profiles[index.column()] if view is self.heat else ranked[index.row()]
        self._presentation.set_colour_by(profile.column)

    def _toggle_colours(self, at: int) -> None:
        shown, own = self._presentation, self.profiles[at].column
        shown.set_colour_by("cluster" if shown.colour_by == own else own)

    def _rename(self) -> None:
        differences, cluster = self._listed
        if self.name.isModified() and cluster is not None and differences is self._found.value:
            self.name.setModified(False)
            self._document.tag(cluster, name=" ".join(self.name.text().split()))

    def _refresh(self) -> None:
        shown, differences, found = self._presentation, self._found.value, self._document.clustering
        if differences and not (found and differences.sizes is found.sizes):
            differences = None  # the result has just changed
        cluster = shown.highlighted if differences else None
        by = shown.colour_by if isinstance(shown.colour_by, int) else None
        self._show_heat_map(differences)
        self._show_cluster(differences, cluster)
        columns = [one.column for one in self.profiles]
        self.heat.mark(cluster, columns.index(by) if by in columns else None)
        self.apart.marked = by
        self.apart.viewport().update()
        self.back.setVisible(by is not None)
        self._hint.setVisible(cluster is None)
        if differences:
            text = tr(
                "Click a cluster to see what sets it apart, "
                "and a column's name to colour the picture by it."
            )
        elif found and len(found.sizes):
            text = tr("Working it out…")
        else:
            text = tr("There are no clusters to list.")
        self._hint.setText(text)

    def _show_heat_map(self, differences: Differences | None) -> None:
        measure, dark, names = (
            self._presentation.heat_measure,
            self._presentation.dark,
            self._document.names,
        )
        self.measure.show_value(measure)
        for part in (self.heat, self._key, self.measure, self.export):
            part.setVisible(differences is not None)
        if self._drawn == (drawn := (differences, measure, dark, names)):
            return
        if not (isinstance(self._drawn, tuple) and self._drawn[:3] == drawn[:3]):
            colours, self.profiles = np.empty((0, 0, 3), np.uint8), []
            if differences:
                order = differences.order()
                colours = heat_colours(differences, measure, theme_of(dark))[:, order]
                self.profiles = [differences.profiles[at] for at in order]
            self.heat.cells.fill(colours)
        self._drawn = drawn
        self.heat.fit([*map(self._title, (self.heat.cells.rowCount(), *names))])
        self._key.update()

    def _show_cluster(self, differences: Differences | None, cluster: int | None) -> None:
        if self._listed != (differences, cluster):
            self._listed = differences, cluster
            self.name.setModified(False)
            ranking = [] if differences is None or cluster is None else differences.ranking[cluster]
            self.apart.ranked.fill(
                [differences.profiles[at] for at in ranking if differences], cluster or 0
            )
            if cluster is not None:
                across = max(self.heat.columnAt(0), 0)
                self.heat.scrollTo(self.heat.cells.index(cluster, across))
        self._chosen.setVisible(cluster is not None)
        if cluster is not None:
            self.apart.colour = self._colour(cluster) or self.palette().highlight().color()
            assert differences and self._document.result
            size, count = int(differences.sizes[cluster]), len(self._document.result.points)
            self.share.setText(percent(size / count))
            self.share.setToolTip(tr("{size:,} of {count:,} points", size=size, count=count))
            self.name.setPlaceholderText(tr("Cluster {label}", label=cluster))
            if not self.name.isModified():
                self.name.setText(self._document.names.get(cluster, ""))


class _Key(QWidget):
    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self._presentation = presentation
        self.setFixedHeight(self.fontMetrics().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        measure: Measure = self._presentation.heat_measure
        stops, (low, high) = (
            heat_stops(measure, theme_of(self._presentation.dark)),
            heat_ends(measure),
        )
        with small_painter(self) as painter:
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(self.rect(), LEFT, low)
            painter.drawText(self.rect(), RIGHT, high)
            left, right = (painter.fontMetrics().horizontalAdvance(one) + 8 for one in (low, high))
            bar = QRectF(left, self.height() / 2 - 4, self.width() - left - right, 8)
            colours = QLinearGradient(bar.topLeft(), bar.topRight())
            for at, stop in enumerate(stops):
                colours.setColorAt(at / (len(stops) - 1), QColor(*stop))
            painter.fillRect(bar, colours)
