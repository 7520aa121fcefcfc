"""A searchable list of a table's columns, of which many are ticked before anything runs."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QShortcut
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QListWidgetItem, QWidget

from gridlens.desktop.widgets.controls import button, named
from gridlens.desktop.widgets.layouts import MARGIN, STRETCH, column, row
from gridlens.desktop.widgets.text import label
from gridlens.engine.data.geometry import MAX_COLUMNS, MAX_WIDE, MIN_COLUMNS
from gridlens.engine.files.measurements import markers, measurements
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr

TICKED, UNTICKED = Qt.CheckState.Checked, Qt.CheckState.Unchecked


class ColumnList(QDialog):
    """`chosen` keeps the order in which a few columns were ticked, because they become axes."""

    def __init__(
        self, parent: QWidget, table: Table, chosen: Sequence[int], taken: Sequence[int | None]
    ) -> None:
        """The columns that are `taken` are the weight and the time."""
        super().__init__(parent)
        self.setWindowTitle(tr("Choose columns"))
        self._chosen = dict.fromkeys(chosen)
        offered = sorted({*table.numeric, *table.dated} - {*taken} | {*chosen})
        self.search = named(QLineEdit(placeholderText=tr("Find a column")), tr("Find a column"))
        self.search.setClearButtonEnabled(True)
        self.list = named(QListWidget(), tr("Columns"))
        self.list.setUniformItemSizes(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.items = {one: QListWidgetItem(table.names[one], self.list) for one in offered}
        self._columns = offered
        for item in self.items.values():  # a click anywhere on the line ticks it, not Qt
            item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsUserCheckable)
        self._sets = [
            button(tr("All measurements"), lambda: self._choose(measurements(table)), "link")
        ]
        if table.long_tailed:
            self._sets.append(button(tr("Markers"), lambda: self._choose(markers(table)), "link"))
        self._sets.append(button(tr("None"), partial(self._choose, ()), "link"))
        self._found = [
            button(title, partial(self._tick_found, on), "link")
            for title, on in ((tr("Tick these"), True), (tr("Untick these"), False))
        ]
        self.count = label(role="muted", wrap=True)
        self.use = button(tr("Use these"), self.accept, "primary")
        cancel = button(tr("Cancel"), self.reject)
        for one in (*self._sets, *self._found, cancel):
            one.setAutoDefault(False)
        self.use.setDefault(True)
        links, ends = row(*self._sets, *self._found, STRETCH), row(STRETCH, cancel, self.use)
        self.setLayout(column(self.search, links, self.list, self.count, ends, margin=MARGIN))
        self.resize(360, 520)
        self.search.textChanged.connect(self._filter)
        self.list.itemClicked.connect(self._toggle)
        self.list.itemDoubleClicked.connect(self._toggle)
        space = QShortcut(Qt.Key.Key_Space, self.list, context=Qt.ShortcutContext.WidgetShortcut)
        space.activated.connect(lambda: self._toggle(self.list.currentItem()))
        self._filter("")
        self._refresh()

    @property
    def chosen(self) -> list[int]:
        return [*self._chosen] if len(self._chosen) <= MAX_COLUMNS else sorted(self._chosen)

    def _filter(self, text: str) -> None:
        sought = text.casefold().split()
        for item in self.items.values():
            item.setHidden(not all(word in item.text().casefold() for word in sought))
        for one in (*self._sets, *self._found):
            one.setVisible((one in self._found) == bool(sought))

    def _choose(self, columns: Sequence[int]) -> None:
        self._chosen = dict.fromkeys(one for one in columns if one in self.items)
        self._refresh()

    def _tick_found(self, on: bool) -> None:
        found = {one: None for one, item in self.items.items() if not item.isHidden()}
        self._choose([one for one in self._chosen | found if on or one not in found])

    def _toggle(self, item: QListWidgetItem | None) -> None:
        if item:
            own = self._columns[self.list.row(item)]
            others = [one for one in self._chosen if one != own]
            self._choose(others if own in self._chosen else [*others, own])

    def _refresh(self) -> None:
        for one, item in self.items.items():
            item.setCheckState(TICKED if one in self._chosen else UNTICKED)
        count = len(self._chosen)
        self.use.setEnabled(valid := MIN_COLUMNS <= count <= MAX_WIDE)
        if not valid:
            text = tr("Choose 2 to {most:,} columns, not {count:,}.", most=MAX_WIDE, count=count)
        elif count > MAX_COLUMNS:
            text = tr("{count:,} columns. The picture will be a map of them.", count=count)
        else:
            text = tr("{count:,} columns", count=count)
        self.count.setText(text)
