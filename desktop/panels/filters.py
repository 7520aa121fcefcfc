"""Keep some of the rows: tick a column's values, drag a range, or type a condition."""

import math
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QShortcut, QShowEvent
from PySide6.QtWidgets import QHeaderView, QLayout, QLineEdit, QSizePolicy, QWidget

from gridlens.desktop.model.document import Document
from gridlens.desktop.runner import Derived, Jobs
from gridlens.desktop.widgets.controls import Chooser, Segments, button, named
from gridlens.desktop.widgets.layouts import STRETCH, column, holder, row
from gridlens.desktop.widgets.range_picker import RangePicker
from gridlens.desktop.widgets.tables import Index, Role, TextTable, table_view
from gridlens.desktop.widgets.text import RIGHT, label, tip
from gridlens.engine.data.conditions import MISSING, Filter, parse_filter
from gridlens.engine.data.distribution import FEW, Histogram, Values, distribution_of
from gridlens.engine.data.filters import require_span, span_of
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError


class FiltersPanel(QWidget):
    split_requested = Signal(int)  # into a series, by this column

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__()
        self._document, self._column, self._negated = document, -1, False
        self._found: Derived[Values | Histogram] = Derived(jobs)
        self.column = Chooser(tr("Column to filter by"), self.show_column)
        self.column.setPlaceholderText(tr("Choose a column"))

        self.model = _TickedValues()
        self.values = table_view(tr("Values"), self.model)
        self.values.setShowGrid(False)
        self.values.horizontalHeader().hide()
        self.values.clicked.connect(self._toggle)
        space = QShortcut(Qt.Key.Key_Space, self.values, context=Qt.ShortcutContext.WidgetShortcut)
        space.activated.connect(lambda: self._toggle(self.values.currentIndex()))
        modes = [(False, tr("Keep these"), ""), (True, tr("Leave these out"), "")]
        self.mode = Segments(tr("Ticked values"), modes, self._negate)
        self.search = named(QLineEdit(placeholderText=tr("Find a value")), tr("Find a value"))
        self.search.textChanged.connect(self._refresh)
        self.mode.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        split = button(
            tr("Cluster each value on its own"),
            lambda: self.split_requested.emit(self._column),
            "link",
        )
        listing = column(self.mode, self.search, self.values, row(split, STRETCH))
        listing.setSizeConstraint(QLayout.SizeConstraint.SetMaximumSize)  # no taller than its lines
        self._list = holder(listing)

        self.picker = RangePicker()
        self.picker.picked.connect(self._set_range)
        self.low, self.high = (
            named(QLineEdit(placeholderText=tr("No limit")), name)
            for name in (tr("From"), tr("To"))
        )
        for field in (self.low, self.high):
            field.editingFinished.connect(partial(self._limit_typed, field))
        self.drop_missing = button("", self._drop_missing, "link")
        self._range = holder(
            column(
                self.picker,
                row(*(column(label(one.accessibleName()), one) for one in (self.low, self.high))),
                row(self.drop_missing, STRETCH),
            )
        )

        self.note, self.problem = label(role="muted", wrap=True), label(role="problem", wrap=True)
        self.typed = named(QLineEdit(placeholderText="mag > 2"), tr("Or type a condition"))
        self.typed.setToolTip(
            tip("kind in (a, b)\nday between 2024-05-01 and 2024-05-31\ndepth is not missing")
        )
        self.typed.returnPressed.connect(self._add_typed)
        layout = column(
            self.column,
            self._list,
            self._range,
            self.note,
            label(self.typed.accessibleName(), "heading"),
            self.typed,
            self.problem,
            STRETCH,
            gap=8,
        )
        layout.setStretchFactor(self._list, 1)
        self.setLayout(layout)
        self._found.changed.connect(self._refresh)
        document.started.connect(self._forget)
        document.edited.connect(self._refresh)

    def show_column(self, chosen: int) -> None:
        self._column, self._negated = chosen, False
        self.search.clear()
        self._refresh()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():  # or what is typed next would go to the last control
            self.typed.setFocus()
        self._refresh()

    def _forget(self) -> None:
        self._column = -1
        self._found.drop()

    def _own(self, listed: bool) -> list[Filter]:
        """The filters on this column that the list, or else the histogram, stands for."""
        own = [one for one in self._document.recipe.where if one.column == self._column]
        if listed:
            return [one for one in own if one.test == "in"][-1:]
        return [one for one in own if one.test != "in" and not one.negated]

    def _refresh(self) -> None:
        table, at = self._document.table, self._column
        if table is None or not self.isVisible():
            return
        self.column.offer([(name, one) for one, name in enumerate(table.names)], at)
        if at >= 0:
            self._found.want((table, at), partial(distribution_of, table, at))
        found = self._found.value
        self.problem.hide()
        self._list.setVisible(isinstance(found, Values))
        self._range.setVisible(isinstance(found, Histogram))
        self.note.setText(tr("Only the rows that pass are clustered. Exports keep them all."))
        if isinstance(found, Values):
            self._show_values(found)
        elif found:
            self._show_histogram(found)

    def _show_values(self, found: Values) -> None:
        own, sought = self._own(listed=True), self.search.text().casefold()
        self._negated = own[0].negated if own else self._negated
        self.mode.show_value(self._negated)
        self.search.setVisible(len(found.counts) > FEW)
        ticked = own[0].values if own else ()
        counts = found.counts | {value: 0 for value in ticked if value not in found.counts}
        self.model.show_values({k: n or None for k, n in counts.items() if sought in k.casefold()})
        self.model.tick(ticked)
        header = self.values.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.resizeSection(1, self.fontMetrics().horizontalAdvance("000,000,000"))
        lines = max(self.model.rowCount(), 1) * self.values.verticalHeader().defaultSectionSize()
        self.values.setMaximumHeight(lines + 4)
        if found.unlisted:
            self.note.setText(tr("{count:,} rarer values are not listed.", count=found.unlisted))

    def _show_histogram(self, found: Histogram) -> None:
        table, low, high = self._document.table, "", ""
        assert table
        for one in self._own(listed=False):
            low = low if "<" in one.test else one.values[0]
            high = high if ">" in one.test else one.values[-1]
        ends, factor = [-math.inf, math.inf], table.factors.get(self._column, 1)
        for side, (field, text) in enumerate(((self.low, low), (self.high, high))):
            if not field.isModified():
                with QSignalBlocker(field):
                    field.setText(text)
            with suppress(GridLensError):
                if span := span_of(table, self._column, text):
                    ends[side] = span[side] / factor
        self.picker.show_range(found, *ends)
        self.note.setText(tr("Drag across the histogram. Exports keep the rows that are left out."))
        self.drop_missing.setText(tr("Leave out {count:,} rows with no value", count=found.missing))
        done = self._own(listed=False) or self._present() in self._document.recipe.where
        self.drop_missing.setVisible(found.missing > 0 and not done)

    def _toggle(self, index: Index) -> None:
        if not index.isValid():
            return
        value, ticked = self.model.values[index.row()], self.model.ticked
        others = tuple(one for one in ticked if one != value)
        self._set_values(others if value in ticked else (*ticked, value))

    def _negate(self, negated: bool) -> None:
        self._negated = negated
        self._set_values(self.model.ticked)

    def _set_values(self, values: tuple[str, ...]) -> None:
        new = [Filter(self._column, "in", values, self._negated)] if values else []
        self._replace(self._own(listed=True), new)

    def _limit_typed(self, field: QLineEdit) -> None:
        if field.isModified():
            field.setModified(False)
            self._set_range(self.low.text().strip(), self.high.text().strip())

    def _set_range(self, low: str, high: str) -> None:
        test, values = "between" if low and high else ">=" if low else "<=", (low, high)
        new = [Filter(self._column, test, tuple(filter(None, values)))] if low or high else []
        self._replace(self._own(listed=False), new)

    def _present(self) -> Filter:
        return Filter(self._column, "in", (MISSING,), negated=True)

    def _drop_missing(self) -> None:
        self._replace([], [self._present()])

    def _add_typed(self) -> None:
        table, text = self._document.table, self.typed.text()
        if table and text.strip():
            try:
                new = [one.map_columns(table.column) for one in parse_filter(text)]
            except GridLensError as error:
                self._refuse(error)
                return
            self.show_column(table.column(new[0].column))
            if self._replace([], new):
                self.typed.clear()

    def _replace(self, old: list[Filter], new: list[Filter]) -> bool:
        table = self._document.table
        assert table
        try:
            for one in new:
                for value in one.values if one.test != "in" else ():
                    require_span(table, self._column, value)
        except GridLensError as error:
            self._refuse(error)
            return False
        where = self._document.recipe.where
        replaced = (new if one in old else [one] for one in where)
        where = tuple(dict.fromkeys([*(one for some in replaced for one in some), *new]))
        self._document.change(tr("Filter"), where=where)
        self._refresh()
        return True

    def _refuse(self, error: GridLensError) -> None:
        self.problem.setText(str(error)[:400])
        self.problem.show()


class _TickedValues(TextTable):
    def __init__(self) -> None:
        super().__init__()
        self.values: list[str] = []
        self.ticked: tuple[str, ...] = ()

    def show_values(self, counts: dict[str, int | None]) -> None:
        rows = [(value or tr("(missing)"), f"{n:,}" if n else "") for value, n in counts.items()]
        if rows != self.rows or not self.headers:
            self.values = list(counts)
            self.fill((tr("Values"), tr("Rows")), rows)

    def tick(self, values: tuple[str, ...]) -> None:
        self.ticked = values
        if self.rows:
            self.dataChanged.emit(self.index(0, 0), self.index(len(self.rows) - 1, 0))

    def data(self, index: Index, role: int = Role.DisplayRole) -> object:
        if role == Role.CheckStateRole and not index.column():
            ticked = self.values[index.row()] in self.ticked
            return Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
        if role == Role.TextAlignmentRole and index.column():
            return RIGHT
        return super().data(index, role)
