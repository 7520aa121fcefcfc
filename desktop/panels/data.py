"""Which columns are the coordinates, and how distance is measured between them."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtWidgets import QGridLayout, QMenu, QSizePolicy, QToolButton, QWidget

from gridlens.desktop.model.document import Document
from gridlens.desktop.widgets.column_list import ColumnList
from gridlens.desktop.widgets.controls import Chooser, button, one_of
from gridlens.desktop.widgets.layouts import GAP, STRETCH, column, holder, row
from gridlens.desktop.widgets.setting_field import SettingField
from gridlens.desktop.widgets.text import ElidedLabel, label, tip
from gridlens.engine.data.declared import usual_transform
from gridlens.engine.data.geometry import MAX_COLUMNS, MIN_COLUMNS, Geometry, transform_names
from gridlens.engine.data.wide_columns import listed
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.spatial.placing import is_wide
from gridlens.engine.units import LENGTH_SYMBOLS, Length

AXES = "XYZ456"
TRANSFORM_TITLES = {"none": tr_noop("linear"), "log": tr_noop("log"), "asinh": tr_noop("asinh")}
DISTANCES = {  # by the switch of the geometry that is on; of several, the last
    "": tr_noop("In the columns' own units"),
    "scale": tr_noop("Each column scaled"),
    "cosine": tr_noop("Cosine, for embeddings"),
    "geographic": tr_noop("Longitude and latitude"),
}
MAPS = {"neighbours": tr_noop("Neighbours together"), "components": tr_noop("Principal components")}


class DataPanel(QWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._name = ElidedLabel("strong")
        heading = row(label(tr("Data"), "heading"), self._name, gap=10)
        heading.setStretch(1, 1)
        self.coordinates = [_Coordinate(self, axis) for axis in range(MAX_COLUMNS)]
        self.add = button(tr("Add columns"), self._offer_columns, "link")
        self.column_list: ColumnList | None = None
        self.many = button("", self._offer_columns)
        self.many.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.transform = _Transforms(tr("Transform of all the columns"), self._transform_all)
        self._many = holder(row(self.many, self.transform))
        self.map = Chooser(tr("Map"), lambda one: self._set_geometry(tr("Map"), map=one))
        self.map.setToolTip(tip(tr(Geometry.kinds()["map"].help)))
        self._map_title = label(tr("Map"))
        self.add_weight = button(tr("Add weights"), self._offer_weight, "link")
        self.weight = Chooser(tr("Weight"), self._set_weight)
        self.weight.setToolTip(tip(tr("A row counts as often as this column says.")))
        self.add_time = button(tr("Add time"), self._offer_time, "link")
        self.time = Chooser(tr("Time"), self._set_time)
        self.time.setToolTip(tip(tr("Clusters are near in this column as well as in space.")))
        self.time_window = SettingField(Geometry.kinds()["time_window"])
        self.time_window.edited.connect(
            lambda one: self._set_geometry(tr("Time window"), time_window=one)
        )
        self._time_title = label(tr("Time"))
        self.distance = Chooser(tr("Distance"), self._set_distance)
        helps = (tr(Geometry.kinds()[name].help) for name in ("scale", "cosine", "geographic"))
        self.distance.setToolTip(tip("\n".join(helps)))
        self.cofactor = SettingField(Geometry.kinds()["cofactor"])
        self.cofactor.edited.connect(lambda one: self._set_geometry(tr("Cofactor"), cofactor=one))
        self.unit = Chooser(tr("Unit"), lambda one: self._set_geometry(tr("Unit"), unit=one))
        self.unit.setToolTip(tip(tr(Geometry.kinds()["unit"].help)))
        self._unit_title = label(tr("Unit"))
        self._weight_title = label(tr("Weight"))
        options = QGridLayout()
        options.setSpacing(GAP)
        options.addWidget(self._weight_title, 0, 0)
        options.addWidget(self.weight, 0, 1)
        options.addWidget(label(tr("Distance")), 1, 0)
        options.addWidget(self.distance, 1, 1)
        options.addWidget(self._unit_title, 2, 0)
        options.addWidget(self.unit, 2, 1)
        options.addWidget(self._time_title, 3, 0)
        options.addWidget(self.time, 3, 1)
        options.addWidget(self._map_title, 4, 0)
        options.addWidget(self.map, 4, 1)
        options.setColumnStretch(1, 1)
        self.setLayout(
            column(
                heading,
                *(coordinate.row for coordinate in self.coordinates),
                self._many,
                self.cofactor,
                options,
                self.time_window,
                row(self.add, self.add_weight, self.add_time, STRETCH),
            )
        )
        self._weight_offered = self._time_offered = False
        document.opened.connect(self._forget)
        document.edited.connect(self._refresh)
        document.result_changed.connect(self._refresh)

    def set_column(self, axis: int, chosen: int) -> None:
        columns, transforms = self._columns(), self._transforms()
        if chosen == columns[axis]:
            return
        if chosen in columns:
            self._swap(axis, columns.index(chosen))
        else:
            columns[axis], transforms[axis] = chosen, self._usual(chosen)
            self._set_columns(columns, transforms)

    def _swap(self, first: int, second: int) -> None:
        """The columns are the same, so the distance stays, and each keeps its transform."""
        columns, transforms = self._columns(), self._transforms()
        geometry = (self._document.current_dataset or self._document.recipe).geometry
        order = list(range(len(columns)))
        order[first], order[second] = second, first
        cofactor = self._document.recipe.geometry.cofactor
        if isinstance(cofactor, tuple):
            owners = [at for at, name in enumerate(transforms) if name == "asinh"]
            own = dict(zip(owners, cofactor, strict=False))
            cofactor = tuple(own[at] for at in order if at in own)
        moved = tuple(transforms[at] for at in order)
        self._document.change(
            tr("Columns"),
            columns=tuple(columns[at] for at in order),
            geometry=replace(geometry, transforms=moved, cofactor=cofactor),
        )

    def set_transform(self, axis: int, name: str) -> None:
        transforms = self._transforms()
        transforms[axis] = name
        self._set_geometry(
            tr("Transform"), transforms=tuple(transforms), cofactor=self._shared_cofactor()
        )

    def _transform_all(self, name: str) -> None:
        self._set_geometry(tr("Transform"), transforms=name, cofactor=self._shared_cofactor())

    def remove_column(self, axis: int) -> None:
        columns, transforms = self._columns(), self._transforms()
        del columns[axis], transforms[axis]
        self._set_columns(columns, transforms)

    def _offer_columns(self) -> None:
        table, recipe = self._document.table, self._document.recipe
        assert table
        taken = [None if one is None else table.column(one) for one in (recipe.weight, recipe.time)]
        self.column_list = dialog = ColumnList(self, table, self._columns(), taken)
        dialog.accepted.connect(lambda: self._use_columns(dialog.chosen))
        dialog.finished.connect(dialog.deleteLater)
        self._document.opened.connect(dialog.reject)
        dialog.open()

    def _use_columns(self, chosen: list[int]) -> None:
        if set(chosen) != set(self._columns()):
            known = dict(zip(self._columns(), self._transforms(), strict=True))
            self._set_columns(chosen, [known.get(one) or self._usual(one) for one in chosen])

    def _set_columns(self, columns: list[int], transforms: list[str]) -> None:
        """Other columns get a fresh guess at their distance."""
        before, wide = self._document.recipe.geometry, len(columns) > MAX_COLUMNS
        geometry = Geometry(
            transforms=tuple(transforms),
            cofactor=self._shared_cofactor(),
            cosine=before.cosine if wide else None,
            map=before.map,
            time_window=before.time_window,
        )
        self._document.change(tr("Columns"), columns=tuple(columns), geometry=geometry)

    def _shared_cofactor(self) -> float | None:
        """One typed for all asinh columns outlasts a change of which they are."""
        typed = self._document.recipe.geometry.cofactor
        return None if isinstance(typed, tuple) else typed

    def _set_weight(self, chosen: int | None) -> None:
        self._document.change(tr("Weight"), weight=chosen)

    def _set_time(self, chosen: int | None) -> None:
        """Another column may be in another unit, so its window is chosen afresh."""
        geometry = replace(self._document.recipe.geometry, time_window=None)
        self._document.change(tr("Time"), time=chosen, geometry=geometry)

    def _offer_time(self) -> None:
        """The first column of dates is the likeliest."""
        assert self._document.table
        self._time_offered = True
        if dated := [one for one in self._unused() if one in self._document.table.dated]:
            self._set_time(dated[0])
        self._refresh()
        (self.time_window.field if dated else self.time).setFocus()

    def _set_distance(self, choice: str) -> None:
        switches = {name: name == choice for name in ("geographic", "scale")}
        cosine = {"cosine": True, "unit": None} if choice == "cosine" else {"cosine": None}
        self._set_geometry(tr("Distance"), **switches, **cosine)

    def _set_geometry(self, text: str, **changes: Any) -> None:
        shown = replace(self._document.recipe.geometry, transforms=tuple(self._transforms()))
        geometry = replace(shown, **changes)
        self._document.change(text, columns=tuple(self._columns()), geometry=geometry)

    def _offer_weight(self) -> None:
        self._weight_offered = True
        self._refresh()
        self.weight.setFocus()

    def _forget(self) -> None:
        self._weight_offered = self._time_offered = False

    def _columns(self) -> list[int]:
        if dataset := self._document.current_dataset:  # it puts longitude and latitude first
            return list(dataset.space_columns)
        table, asked = self._document.table, self._document.recipe.columns
        assert table and asked
        return [table.column(one) for one in asked]

    def _usual(self, column: int) -> str:
        assert self._document.table
        return usual_transform(self._document.table, column)

    def _unused(self) -> list[int]:
        table = self._document.table
        assert table
        used = {*self._columns(), self._time()}
        return [one for one in table.numeric + table.dated if one not in used]

    def _time(self) -> int | None:
        table, asked = self._document.table, self._document.recipe.time
        return None if table is None or asked is None else table.column(asked)

    def _transforms(self) -> list[str]:
        geometry = (self._document.current_dataset or self._document.recipe).geometry
        return list(transform_names(geometry, len(self._columns())))

    def _refresh(self) -> None:
        table, recipe, dataset = self._document.table, self._document.recipe, self._document.dataset
        if table is None:
            return
        self._name.setText(table.name)
        columns, transforms = self._columns(), self._transforms()
        numeric = {*table.numeric, *table.dated, *columns}
        # Text columns come last, but are offered: one stray word makes a column look like text.
        order = sorted(range(len(table.names)), key=lambda one: one not in numeric)
        options: list[tuple[str, Any]] = [(table.names[one], one) for one in order]
        wide = is_wide(len(columns), recipe.geometry)
        self._show_many([table.names[one] for one in columns] if wide else [], transforms)
        for axis, coordinate in enumerate(self.coordinates):
            coordinate.row.setVisible(used := axis < len(columns) and not wide)
            if used:
                coordinate.chooser.offer(options, columns[axis])
                coordinate.show_transform(transforms[axis], len(columns) > MIN_COLUMNS)
        self.cofactor.setVisible("asinh" in transforms)
        self.cofactor.show_value(recipe.geometry.cofactor, dataset and dataset.geometry.cofactor)
        weight = None if recipe.weight is None else table.column(recipe.weight)
        self.weight.offer([(tr("None"), None), *options], weight)
        weighted = weight is not None or self._weight_offered
        self.weight.setVisible(weighted)
        self._weight_title.setVisible(weighted)
        time = self._time()
        timed, room = time is not None or self._time_offered, len(columns) + (time is not None)
        others = [one for one in options if one[1] not in columns[:MAX_COLUMNS]]
        self.time.offer([(tr("None"), None), *others], time)
        self.time.setVisible(timed)
        self._time_title.setVisible(timed)
        self.time_window.setVisible(time is not None)
        chosen = dataset and dataset.geometry.time_window
        self.time_window.show_value(recipe.geometry.time_window, chosen)
        self.add.setVisible(more := not wide and bool(self._unused()))
        self.add_time.setVisible(more and room < MAX_COLUMNS and not timed)
        self.add_weight.setVisible(not weighted and bool(self._unused()))
        shown = replace(dataset.geometry if dataset else Geometry(), **recipe.geometry.given())
        shown = replace(shown, cosine=recipe.geometry.cosine)
        current = [key for key in DISTANCES if not key or getattr(shown, key)][-1]
        apt = {
            "cosine": len(columns) > 2 and time is None,
            "geographic": len(columns) <= MAX_COLUMNS,
        }
        offered = [key for key in DISTANCES if apt.get(key, True) or key == current]
        self.distance.offer([(tr(DISTANCES[key]), key) for key in offered], current)
        self._offer_unit(plain=not (current or wide) and set(transforms) == {"none"})

    def _show_many(self, names: list[str], transforms: list[str]) -> None:
        """Columns that are drawn on a map take one line between them."""
        for control in (self._many, self._map_title, self.map):
            control.setVisible(bool(names))
        self.many.setText(tr("{count:,} columns…", count=len(names)))
        self.many.setToolTip(tip(listed(names)))
        self.transform.show_value(transforms[0] if len(set(transforms)) == 1 else None)
        chosen = self._document.recipe.geometry.map or next(iter(MAPS))
        self.map.offer([(tr(title), key) for key, title in MAPS.items()], chosen)

    def _offer_unit(self, plain: bool) -> None:
        """Only once a length was typed in a unit that the coordinates cannot be compared with."""
        recipe, dataset = self._document.recipe, self._document.dataset
        typed = any(
            isinstance(settings.kinds()[name], Length) and isinstance(value, str)
            for settings in filter(None, (recipe.clustering, recipe.boundary))
            for name, value in settings.given().items()
        )
        needed = typed and dataset is not None and dataset.points.space.unit is None
        options = [(tr("Not stated"), None), *((one, one) for one in LENGTH_SYMBOLS)]
        self.unit.offer(options, recipe.geometry.unit)
        for control in (self._unit_title, self.unit):
            control.setVisible(plain and (needed or recipe.geometry.unit is not None))


class _Transforms(QToolButton):
    def __init__(self, name: str, choose: Callable[[str], object]) -> None:
        super().__init__(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.setAccessibleName(name)
        self.setToolTip(tip(tr(Geometry.kinds()["transforms"].help)))
        self.setMinimumWidth(self.fontMetrics().horizontalAdvance("linear ▾") + 14)
        menu = QMenu(self)
        self.setMenu(menu)
        titles = {key: tr(title) for key, title in TRANSFORM_TITLES.items()}
        self.choices = one_of(menu, titles, "none", choose)
        menu.addActions(list(self.choices.values()))

    def show_value(self, name: str | None) -> None:
        for key, action in self.choices.items():
            action.setChecked(key == name)
        self.setText(f"{tr(TRANSFORM_TITLES[name]) if name else tr('mixed')} ▾")


class _Coordinate:
    """The controls for one axis."""

    def __init__(self, panel: DataPanel, axis: int) -> None:
        name = tr("Coordinate {axis}", axis=AXES[axis])
        self.chooser = Chooser(name, partial(panel.set_column, axis))
        title = tr("Transform of {name}", name=name)
        self.options = _Transforms(title, partial(panel.set_transform, axis))
        self.transforms = self.options.choices
        self.options.menu().addSeparator()
        self.remove = self.options.menu().addAction(tr("Remove this column"))
        self.remove.triggered.connect(lambda: panel.remove_column(axis))
        letter = label(AXES[axis])
        letter.setFixedWidth(letter.fontMetrics().horizontalAdvance("W"))
        self.row = holder(row(letter, self.chooser, self.options))

    def show_transform(self, name: str, removable: bool) -> None:
        self.options.show_value(name)
        self.remove.setEnabled(removable)
