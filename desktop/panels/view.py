"""Which columns are shown, what the colours stand for, and which members are core ones."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QCheckBox, QToolButton, QWidget

from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.widgets.controls import Chooser, button, named
from gridlens.desktop.widgets.layouts import STRETCH, column, holder, row
from gridlens.desktop.widgets.setting_field import SettingField
from gridlens.desktop.widgets.text import label, tip
from gridlens.engine.data.place import LayerOptions
from gridlens.engine.language import tr
from gridlens.engine.results.strength import EVERY_ROW, Membership


class ViewPanel(QWidget):
    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self._presentation = presentation
        self.colour = Chooser(tr("Colour by"), presentation.set_colour_by)
        self.axes = [
            Chooser(name, partial(self._set_axis, side))
            for side, name in enumerate((tr("Across"), tr("Up")))
        ]
        self.third = Chooser(tr("Third axis"), self._set_third)
        choosers = (self.colour, *self.axes, self.third)
        self._titles = titles = [label(chooser.accessibleName()) for chooser in choosers]
        for title in titles:
            title.setFixedWidth(max(one.sizeHint().width() for one in titles))
        colour, *axes = map(row, titles, choosers, strict=True)
        self.reverse = [self._reverser(side, text) for side, text in enumerate("⇄⇅⇅")]
        for line, reverse in zip(axes, self.reverse, strict=True):
            line.addWidget(reverse)
        self._third = holder(axes[2])
        self._axes, self._axes_offered = holder(column(*axes[:2], self._third)), False
        self.offer_axes = button(tr("Axes…"), self._offer_axes, "link")
        self.offer_axes.setToolTip(
            tip(tr("Show the clusters on other columns, or reverse an axis."))
        )
        self.to_map = button(tr("Back to the map"), presentation.show_map, "link")
        document, kinds = presentation.document, Membership.kinds()
        self.core = button(tr("Core members…"), self._unfold, "link")
        self.core.setToolTip(tip(tr("Show and export only the strongest members of each cluster.")))
        self.least = SettingField(kinds["min_strength"], blank=tr("Off"))
        self.least.edited.connect(partial(document.change_membership, "min_strength"))
        self.column = QCheckBox(tr(kinds["strength"].label))
        self.column.setToolTip(tip(tr(kinds["strength"].help)))
        self.column.clicked.connect(lambda on: document.change_membership("strength", on))
        self._members, self._unfolded = holder(column(self.least, self.column, gap=4)), False
        fill = LayerOptions.kinds()["fill_holes"]
        self.fill_holes = QCheckBox(tr(fill.label))
        self.fill_holes.setToolTip(tip(tr(fill.help)))
        self.fill_holes.clicked.connect(lambda on: document.change_layer_option("fill_holes", on))
        export = LayerOptions.kinds()["export_map"]
        self.export_map = QCheckBox(tr(export.label))
        self.export_map.setToolTip(tip(tr(export.help)))
        self.export_map.clicked.connect(lambda on: document.change_layer_option("export_map", on))
        heading = row(
            label(tr("View"), "heading"), STRETCH, self.offer_axes, self.to_map, self.core
        )
        self.setLayout(
            column(heading, colour, self._axes, self.fill_holes, self.export_map, self._members)
        )
        document.opened.connect(partial(self._unfold, False))
        document.started.connect(self._forget_axes)
        document.membership_changed.connect(self._refresh)
        presentation.options_changed.connect(self._refresh)
        presentation.result_changed.connect(self._refresh)

    def _reverser(self, side: int, text: str) -> QToolButton:
        names = (
            tr("Reverse the axis across"),
            tr("Reverse the axis up"),
            tr("Reverse the third axis"),
        )
        name = names[side]
        made = named(QToolButton(), name)
        made.setText(text)
        made.setToolTip(name)
        made.setCheckable(True)
        made.clicked.connect(lambda on: self._presentation.set_reversed(side, on))
        return made

    def _set_axis(self, side: int, chosen: int) -> None:
        columns = list(self._presentation.shown_columns)
        if columns[1 - side] == chosen:
            columns[1 - side] = columns[side]
        columns[side] = chosen
        self._presentation.show_columns((columns[0], columns[1]))

    def _set_third(self, chosen: int | None) -> None:
        shown = self._presentation
        if chosen in shown.shown_columns and shown.z_column is not None:
            self._set_axis(shown.shown_columns.index(chosen), shown.z_column)
        else:
            shown.show_third(chosen)

    def _forget_axes(self) -> None:
        self._axes_offered = False

    def _offer_axes(self) -> None:
        dataset = self._presentation.document.dataset
        if dataset and dataset.wide:
            self._presentation.show_columns(self._presentation.shown_columns)
        else:
            self._axes_offered = True
            self._show_axes()

    def _show_axes(self) -> None:
        """Two clustered columns as they stand need no controls."""
        shown, dataset = self._presentation, self._presentation.document.dataset
        if dataset is None:
            return
        turned = shown.z_column is not None
        self._axes_offered |= bool(shown.columns) or any(shown.reversed) or turned
        offered, table = self._axes_offered or len(dataset.columns) > 2, dataset.table
        offered = bool(shown.columns) if dataset.wide else offered
        self.to_map.setVisible(offered and bool(dataset.wide))
        self._axes.setVisible(offered)
        self.offer_axes.setVisible(not offered)
        columns = dict.fromkeys([*dataset.columns, *sorted(table.numeric + table.dated)])
        for side, chooser in enumerate(self.axes):
            chooser.offer([(table.names[one], one) for one in columns], shown.shown_columns[side])
            self.reverse[side].setChecked(shown.reversed[side])
        thirds = [(table.names[one], one) for one in (columns if turned else shown.spare_columns)]
        self.third.offer([(tr("None (flat)"), None), *thirds], shown.z_column)
        # With three clustered columns the toolbar has the switch.
        self._third.setVisible(turned or (bool(thirds) and len(dataset.columns) == 2))
        self.reverse[2].setEnabled(turned)
        self.reverse[2].setChecked(shown.camera.reversed)
        for title, chooser, letter in zip(
            self._titles[1:], (*self.axes, self.third), "XYZ", strict=True
        ):
            title.setText(letter if turned else chooser.accessibleName())

    def _unfold(self, unfolded: bool = True) -> None:
        self._unfolded = unfolded
        self._show_members()

    def _show_members(self) -> None:
        """They take no room until they are asked for, and never apply unseen."""
        document = self._presentation.document
        found, membership = document.clustering, document.edits.membership
        offered = bool(found and found.strength)
        self._unfolded |= membership != EVERY_ROW
        shown = self._unfolded or self._presentation.colour_by == "strength"
        self.core.setVisible(offered and not shown)
        self._members.setVisible(offered and shown)
        self.least.show_value(membership.min_strength, 0)
        self.column.setChecked(bool(membership.strength))

    def _refresh(self) -> None:
        dataset, result = self._presentation.document.dataset, self._presentation.document.result
        self.setVisible(dataset is not None)
        self._show_members()
        filled = bool(self._presentation.document.edits.layer_options.fill_holes)
        self.fill_holes.setChecked(filled)
        self.fill_holes.setVisible(filled or self._presentation.layers.get("outlines", False))
        self.export_map.setChecked(bool(self._presentation.document.edits.layer_options.export_map))
        self.export_map.setVisible(bool(dataset and dataset.wide))
        if dataset is None or result is None:
            return
        options: list[tuple[str, Any]] = [(tr("Cluster"), "cluster"), (tr("Density"), "density")]
        if result.clustering and result.clustering.strength:
            options.append((tr("Strength"), "strength"))
        if result.boundary:
            options.append((tr("Boundary role"), "boundary"))
        options += [(name, index) for index, name in enumerate(dataset.table.names)]
        self.colour.offer(options, self._presentation.colour_by)
        self._show_axes()
