"""The bars above the picture: problems, notices, and which rows are selected or clustered."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFrame, QMenu, QSizePolicy, QWidget

from gridlens.desktop.model.document import Document
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.widgets.chips import Chip, Chips
from gridlens.desktop.widgets.controls import button, follow_enabled, icon_button
from gridlens.desktop.widgets.layouts import STRETCH, clear, column, holder, row
from gridlens.desktop.widgets.text import label
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice
from gridlens.engine.results.result import set_aside_notice

Remedy = tuple[str, Callable[[], object]]  # a button's text, and what it does

NOTICES_SHOWN = 3
MESSAGE_CHARACTERS = 400
_UNLIMITED = (1 << 24) - 1  # Qt's QWIDGETSIZE_MAX


class MessageBar(QWidget):
    names_requested = Signal()

    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self._presentation, self._document = presentation, presentation.document
        self.problem = ""
        self.notices: list[Notice] = []
        self._dismissed: set[str] = set()
        self._problem_place, self._notice_place = column(gap=0), column(gap=0)
        self.setLayout(column(self._problem_place, self._notice_place, gap=0))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self._document.opened.connect(self._dismissed.clear)
        self._document.edited.connect(self.clear_problem)
        presentation.result_changed.connect(self._refresh_notices)
        self._document.tags_changed.connect(self._refresh_notices)

    def show_problem(self, text: str, remedies: Sequence[Remedy] = ()) -> None:
        self.clear_problem()
        self.problem = text
        self._problem_place.addWidget(_message("error", text, remedies, self.clear_problem))

    def clear_problem(self) -> None:
        self.problem = ""
        clear(self._problem_place)

    def hold(self, held: bool) -> None:
        """Keep its height, so that the picture below does not move."""
        self.setMinimumHeight(self.height() if held else 0)
        self.setMaximumHeight(self.height() if held else _UNLIMITED)

    def _dismiss(self, notice: Notice) -> None:
        self._dismissed.add(notice.text)
        self._presentation.point_out(None)
        self._refresh_notices()

    def _point_out(self, notice: Notice) -> None:
        self._presentation.point_out(np.array(notice.points))

    def _remedy(self, notice: Notice) -> None:
        assert notice.remedy
        title, setting, value = notice.remedy
        changes: dict[str, Any] = {setting: value}
        self._document.change(title, geometry=replace(self._document.recipe.geometry, **changes))

    def _refresh_notices(self) -> None:
        document = self._document
        remedies: dict[Notice, list[Remedy]] = {
            notice: [(tr("Place…"), self.names_requested.emit)]
            for notice in document.placement.notices
        }
        if document.stored and not document.retracing:
            text = tr(
                "These are the labels that were saved. This version of GridLens finds others, "
                "so it cannot show their steps or reasons."
            )
            remedies[Notice(text)] = [(tr("Run again"), document.rerun)]
        dataset = None if document.edits.drawn else document.dataset  # a stray dot is meant
        for source in (dataset, document.result, document.table):
            for notice in source.notices if source else ():
                show = (tr("Show"), partial(self._point_out, notice))
                remedies[notice] = [show] if notice.points else []
                if notice.remedy:
                    remedies[notice].append((notice.remedy.title, partial(self._remedy, notice)))
        if set_aside_notice() in remedies:
            remedies[set_aside_notice()] = [(tr("Discard them"), document.discard_set_aside)]
        notices = [notice for notice in remedies if notice.text not in self._dismissed]
        if notices[:NOTICES_SHOWN] == self.notices:
            return
        self.notices = notices[:NOTICES_SHOWN]
        clear(self._notice_place)
        for one in self.notices:
            message = _message("notice", one.text, remedies[one], partial(self._dismiss, one))
            self._notice_place.addWidget(message)


def _message(
    role: str, text: str, remedies: Sequence[Remedy], dismiss: Callable[[], object]
) -> QFrame:
    frame = QFrame()
    frame.setProperty("role", role)
    frame.setAccessibleName(tr("Problem") if role == "error" else tr("Notice"))
    frame.setAccessibleDescription(text)
    words = label(text[:MESSAGE_CHARACTERS], wrap=True)
    words.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    buttons = (button(title, act, "link") for title, act in remedies)
    layout = row(words, *buttons, icon_button("close", tr("Dismiss"), dismiss))
    layout.setStretch(0, 1)
    layout.setContentsMargins(12, 2, 6, 2)
    frame.setLayout(layout)
    return frame


class SelectionBar(QFrame):
    filter_opened = Signal(int)  # its column

    def __init__(self, document: Document, export: QAction, moves: QMenu) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self._document = document
        self.narrowed, self.selected = label(role="strong"), label(role="strong")
        self.back = button(tr("Back to all rows"), document.use_all_rows, "link")
        self.narrow = button(tr("Cluster only these"), document.narrow_to_selection, "link")
        self.export = button(tr("Export…"), export.trigger, "link")
        follow_enabled(self.export, export)
        self.moves = button(
            tr("Move ▾"),
            lambda: moves.popup(self.moves.mapToGlobal(self.moves.rect().bottomLeft())),
            "link",
        )
        follow_enabled(self.moves, moves.menuAction())
        self.clear = button(tr("Clear"), lambda: document.select(None), "link")
        self.chips = Chips()
        self._narrowed = holder(column(row(self.narrowed, STRETCH, self.back), self.chips, gap=0))
        self._selected = holder(
            row(self.selected, STRETCH, self.narrow, self.moves, self.export, self.clear)
        )
        layout = column(self._narrowed, self._selected, gap=0)
        layout.setContentsMargins(12, 2, 6, 2)
        self.setLayout(layout)
        for signal in (document.selection.changed, document.result_changed, document.edited):
            signal.connect(self._refresh)
        self.hide()

    def _refresh(self) -> None:
        dataset, points = self._document.dataset, self._document.selection.value
        table = self._document.table
        self.chips.show_chips([*self._chips(table)] if table else [])
        narrowed = bool(self.chips.chips)
        selected = self._document.edits.selection is not None
        self.setVisible(narrowed or (dataset is not None and selected))
        self._narrowed.setVisible(narrowed)
        self._selected.setVisible(selected)
        self.narrowed.clear()
        if dataset is None:
            return
        used, rows = len(dataset.points), dataset.table.row_count
        if self._document.current_dataset:
            self.narrowed.setText(tr("Clustering {count:,} of {all:,} rows", count=used, all=rows))
        count = 0 if points is None else len(points)
        text = tr("{count:,} of {all:,} rows selected", count=count, all=used)
        self.selected.setText(tr("Selecting…") if points is None else text)
        self.narrow.setEnabled(count > 0)

    def _chips(self, table: Table) -> Iterator[Chip]:
        document, recipe = self._document, self._document.recipe
        for one in recipe.where:
            text, others = one.text(table.names), tuple(f for f in recipe.where if f != one)
            show = partial(self.filter_opened.emit, table.column(one.column))
            yield Chip(text, text, show, partial(document.change, tr("Filter"), where=others))
        for region in recipe.within:
            names = [table.names[table.column(one)] for one in region.columns]
            x, y = names[:2]
            text = tr("Lasso on {x}, {y}", x=x, y=y)
            if all(len({*values}) <= 2 for values in zip(*region.corners, strict=True)):
                text = tr("Rectangle on {x}, {y}", x=x, y=y)
            extents = (
                f"{name}: {min(values):.7g} … {max(values):.7g}"
                for name, values in zip(names, zip(*region.corners, strict=True), strict=True)
            )
            if region.sight:  # its corners are in no column's units
                text = tr("Lasso on {x}, {y}, {z}", x=x, y=y, z=names[2])
            hint = text if region.sight else "\n".join(extents)
            if region.rows is not None:
                text = tr("Region of a map")
                hint = tr("The rows that lay inside it, on the map as it was then.")
            rest = tuple(one for one in recipe.within if one != region)
            remove = partial(document.change, tr("Remove a region"), within=rest)
            yield Chip(text, hint, partial(document.select, region), remove)
