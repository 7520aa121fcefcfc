"""Points together with the table that they came from, and its lines that are at fault."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.conditions import Filter
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import Points
from gridlens.engine.data.region import Region, pack_rows
from gridlens.engine.data.wide_columns import WideValues, listed
from gridlens.engine.files.guess import Guess
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.messages import GridLensError, Notice, Remedy

_OVERFLOW = {"log": 300.0, "asinh": 450.0}  # a corner further out has no value in the file's units
_TITLES = {"none": "{}", "log": "log10({})", "asinh": "asinh({})"}

LINES_NAMED = 5


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """A point is a row that was not skipped, filtered out, or outside a region of `within`."""

    table: Table
    columns: tuple[int, ...]  # with any column of time last
    weight: int | None
    geometry: Geometry  # resolved
    within: tuple[Region, ...]
    where: tuple[Filter, ...]
    points: Points
    weights: FloatArray | None  # as the file has them
    rows: Int64Array | None  # of each point, ascending; None when every row is a point
    skipped: int  # rows with a missing coordinate or weight, or with a placeholder
    placeholders: Int64Array  # the rows that hold one
    incomplete: Int64Array  # the rows that pass the filters, but lack a value
    wide: WideValues | None = None  # if it is set, the points lie on a map of the columns
    notices: tuple[Notice, ...] = ()

    @property
    def time(self) -> int | None:
        return self.columns[-1] if self.points.space.window else None

    @property
    def space_columns(self) -> tuple[int, ...]:
        return self.columns if self.time is None else self.columns[:-1]

    @property
    def names(self) -> tuple[str, ...]:
        """Of the coordinates' columns."""
        return tuple(self.table.names[column] for column in self.columns)

    @property
    def telling_names(self) -> tuple[str, ...]:
        """Of the columns by whose values a point is known again."""
        names = self.names
        return tuple(names[at] for at in self.wide.telling) if self.wide else names

    @property
    def description(self) -> str:
        """The clustered columns, for a line of text."""
        return listed(self.names if self.wide else self.axis_titles)

    @property
    def dated(self) -> tuple[int, ...]:
        """The axes that show dates."""
        if self.wide:
            return ()
        plain = (at for at, name in enumerate(self.points.space.transforms) if name == "none")
        return tuple(axis for axis in plain if self.columns[axis] in self.table.dated)

    @property
    def axis_titles(self) -> tuple[str, ...]:
        if self.wide and self.geometry.map == "components":
            return tr("Component 1"), tr("Component 2")
        if self.wide:
            return tr("Map 1 (no unit)"), tr("Map 2 (no unit)")
        space = self.points.space
        titles = map(self.table.title, self.columns)
        return tuple(
            map(transformed_title, titles, space.transforms, space.cofactors, strict=False)
        )

    def rows_of(self, points: ArrayLike) -> Int64Array:
        indices = np.asarray(points, np.int64)
        return indices if self.rows is None else self.rows[indices]

    def per_point[T: np.generic](self, per_row: NDArray[T]) -> NDArray[T]:
        return per_row if self.rows is None else per_row[self.rows]

    def per_row[T: np.generic](self, per_point: NDArray[T], missing: Any) -> NDArray[T]:
        if self.rows is None:
            return per_point
        spread = np.full(self.table.row_count, missing, per_point.dtype)
        spread[self.rows] = per_point
        return spread

    def file_values(self, points: Int64Array | slice) -> FloatArray:
        """Of the clustered columns."""
        if self.wide:
            return self.wide.values[points]
        return self.points.space.to_values(self.points.shown[points])

    def column_values(self, column: int | str, progress: Progress = UNWATCHED) -> FloatArray:
        """A number for each point; NaN where its cell holds none."""
        return self.per_point(self.table.numbers([column], progress, strict=False)[:, 0])

    def column_categories(
        self, column: int | str, progress: Progress = UNWATCHED
    ) -> tuple[Int32Array, tuple[str, ...]]:
        """A code for each point, -1 where its cell is empty, and the codes' names."""
        codes, names = self.table.categories(column, progress)
        return self.per_point(codes), names

    def region(self, axes: tuple[int, int], shown_corners: ArrayLike) -> Region:
        """The region inside corners that were drawn on two of the shown axes."""
        space, corners = self.points.space, np.array(shown_corners, np.float64)
        if self.wide:
            first, second = (self.columns[at] for at in self.wide.telling[:2])
            drawn = Region((first, second), tuple(corners.tolist()))
            inside = drawn.contains_shown([self.points.shown[:, axis] for axis in axes], UNWATCHED)
            rows = pack_rows(self.per_row(inside, False), self.wide.checksum)
            return replace(drawn, rows=rows)
        if space.geographic and axes[1] == 0:
            axes, corners = axes[::-1], corners[:, ::-1]
        x, y = axes
        limits = np.array([_OVERFLOW.get(space.transforms[axis], np.inf) for axis in axes])
        values = space.plane(x, y).to_values(corners.clip(-limits, limits))
        transforms = space.transforms[x], space.transforms[y]
        cofactors = space.cofactors[x], space.cofactors[y]
        columns = self.columns[x], self.columns[y]
        return Region(columns, tuple(values.tolist()), transforms, self._meridian(x), cofactors)

    def prism(self, axes: tuple[int, ...], sight: FloatArray, corners: FloatArray) -> Region:
        """The region behind corners that were drawn on a view of three of the shown axes."""
        space, order = self.points.space, np.argsort(axes)  # a longitude comes first
        axes = tuple(sorted(axes))
        return Region(
            tuple(self.columns[axis] for axis in axes),
            tuple(corners.tolist()),
            tuple(space.transforms[axis] for axis in axes),
            self._meridian(axes[0]),
            tuple(space.cofactors[axis] for axis in axes),
            tuple(sight[:, order].ravel().tolist()),
        )

    def select(self, region: Region, progress: Progress = UNWATCHED) -> Int64Array:
        """The points inside a region, ascending. It may lie on any columns."""
        columns, space = [*map(self.table.column, region.columns)], self.points.space
        if region.rows is not None:
            whole = self.table.numbers(columns, progress, strict=False)
            return np.flatnonzero(self.per_point(region.contains([*whole.T], progress)))
        if set(columns) <= set(self.columns) and not self.wide:
            axes = [*map(self.columns.index, columns)]
            wrapped = space.geographic and 0 in axes[1:]
            own = [(space.transforms[axis], space.cofactors[axis]) for axis in axes]
            same = own == [*zip(region.transforms, region.cofactors, strict=True)]
            if same and not wrapped and self._meridian(axes[0]) == region.meridian:
                shown = [self.points.shown[:, axis] for axis in axes]
                return np.flatnonzero(region.contains_shown(shown, progress))
        values = [self.column_values(column, progress) for column in columns]
        return np.flatnonzero(region.contains(values, progress))

    def _meridian(self, across: int) -> float | None:
        space = self.points.space
        return space.meridian if space.geographic and across == 0 else None


def transformed_title(name: str, transform: str, cofactor: float) -> str:
    return _TITLES[transform].format(name if cofactor == 1 else f"{name} / {cofactor:g}")


class CellChecks:
    """Names the first cell whose value cannot be used."""

    def __init__(self, table: Table, rows: Int64Array | None) -> None:
        self._table, self._rows = table, rows

    def check_coordinates(
        self, columns: tuple[int, ...], values: FloatArray, geometry: Geometry
    ) -> None:
        for column, own, name in zip(columns, values.T, geometry.transforms or (), strict=True):
            if name == "log":
                fault = tr_noop("Line {line:,}: “{name}” is {value}, which has no log. Use asinh.")
                self._refuse(column, own, own <= 0, fault)
        if geometry.geographic:
            fault = tr_noop("Line {line:,}: “{name}” is {value}, but a longitude lies within ±360.")
            self._refuse(columns[0], values[:, 0], np.abs(values[:, 0]) > 360, fault)
            fault = tr_noop(
                "Line {line:,}: “{name}” is {value}, but a latitude lies within ±90. "
                "Longitude comes first."
            )
            self._refuse(columns[1], values[:, 1], np.abs(values[:, 1]) > 90, fault)

    def check_weights(self, column: int, weights: FloatArray) -> None:
        fault = tr_noop("Line {line:,}: “{name}” is {value}, but a weight cannot be negative.")
        self._refuse(column, weights, weights < 0, fault)
        if not weights.any():
            raise GridLensError("Every weight in “{name}” is zero.", name=self._table.names[column])

    def _refuse(self, column: int, values: FloatArray, bad: BoolArray, fault: str) -> None:
        if bad.any():
            point = int(bad.argmax())
            [line] = self._table.lines([point if self._rows is None else int(self._rows[point])])
            name = self._table.names[column]
            raise GridLensError(fault, line=line, name=name, value=f"{values[point]:.12g}")


def _lines(table: Table, rows: Int64Array) -> str:
    named = "; ".join(f"{line:,}" for line in table.lines(rows[:LINES_NAMED].tolist()))
    return named if len(rows) <= LINES_NAMED else f"{named}; …"


def far_notice(dataset: Dataset) -> tuple[Notice, ...]:
    far = dataset.points.bulk.far
    if dataset.wide or not len(far):
        return ()
    text = (
        tr_noop("Line {lines} lies far from the rest.")
        if len(far) == 1
        else tr_noop("{count:,} rows lie far from the rest (lines {lines}).")
    )
    lines = _lines(dataset.table, dataset.rows_of(far))
    return (Notice(tr(text, count=len(far), lines=lines), tuple(far.tolist())),)


def skipped_notice(dataset: Dataset, rows: Int64Array) -> tuple[Notice, ...]:
    if not len(rows):
        return ()
    one = tr_noop("Line {lines} was skipped: a coordinate is missing.")
    several = tr_noop("{count:,} rows with a missing coordinate were skipped (lines {lines}).")
    if dataset.weight is not None:
        one = tr_noop("Line {lines} was skipped: a coordinate or the weight is missing.")
        several = tr_noop(
            "{count:,} rows with a missing coordinate or weight were skipped (lines {lines})."
        )
    lines = _lines(dataset.table, rows)
    return (Notice(tr(one if len(rows) == 1 else several, count=len(rows), lines=lines)),)


def placeholder_notice(table: Table, rows: Int64Array, first: FloatArray) -> Notice:
    one = tr_noop("Line {lines} was skipped: ({values}) is no position.")
    several = tr_noop(
        "{count:,} rows were skipped, because values such as ({values}) are no position "
        "(lines {lines})."
    )
    values = listed([f"{value:.8g}" for value in first])
    text = tr(
        one if len(rows) == 1 else several,
        count=len(rows),
        values=values,
        lines=_lines(table, rows),
    )
    return Notice(text, remedy=Remedy(tr("Take them back"), "keep_placeholders", True))


def guess_notice(table: Table, guess: Guess) -> tuple[Notice, ...]:
    if guess.pairs and len(guess.columns) > 2:
        text = tr(
            "Nothing looks like coordinates, so all {count:,} measurements are used.",
            count=len(guess.columns),
        )
        if rest := sorted({*table.numeric} - {*guess.columns}):
            text += " " + tr("Left out: {names}.", names=listed([table.names[at] for at in rest]))
        return (Notice(text),)
    text = tr(
        "Nothing looks like coordinates, so {names} are a guess. "
        "Choose the columns if they are wrong.",
        names=", ".join(table.names[column] for column in guess.columns),
    )
    return (Notice(text),) if guess.pairs else ()
