"""From a table and a recipe to points, with every skipped or odd row accounted for."""

from dataclasses import replace

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import later, tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError, Notice
from gridlens.engine.recipe import Recipe
from gridlens.engine.results.blocks import blocks
from gridlens.engine.results.dataset import Dataset
from gridlens.engine.results.places import latitude_first, may_be_geographic
from gridlens.engine.results.region import Region
from gridlens.engine.space.geometry import MAX_COLUMNS, MIN_COLUMNS, Geometry
from gridlens.engine.space.points import make_points
from gridlens.engine.tables.guess import guess_columns, guess_geometry
from gridlens.engine.tables.table import Table

LINES_NAMED = 5


def prepare(table: Table, recipe: Recipe, progress: Progress | None = None) -> Dataset:
    """Read the recipe's columns, drop the rows that cannot take part, and place the rest."""
    progress = progress or Progress()
    columns = _choose_columns(table, recipe)
    weight = None if recipe.weight is None else table.column(recipe.weight)
    values = table.numbers(columns, progress)
    weights = None if weight is None else table.numbers([weight], progress)[:, 0]
    keep = _complete_rows(values, weights, progress)
    skipped = np.flatnonzero(~keep)
    if len(skipped) == table.row_count:
        names = [table.names[column] for column in (*columns, weight) if column is not None]
        raise GridLensError(tr("No row has a number in each of {names}.", names=", ".join(names)))

    # Guessed before the regions apply, so that narrowing down does not change the distances.
    rows = np.flatnonzero(keep) if len(skipped) else None
    complete = _take(values, rows, progress)
    notices: tuple[Notice, ...] = ()
    names = [table.names[column] for column in columns]
    if may_be_geographic(recipe.geometry) and latitude_first(names, complete):
        columns, names = columns[::-1], names[::-1]
        values = values[:, ::-1]
        complete = np.ascontiguousarray(complete[:, ::-1])
        notices = (Notice(tr("The columns were swapped, because longitude comes first.")),)
    geometry = _resolve(recipe.geometry, names, complete)
    within = tuple(region.map_columns(table.column) for region in recipe.within)
    if within:
        rows = np.flatnonzero(keep & _inside(table, within, progress))
        if not len(rows):
            raise GridLensError(tr("No row lies inside the chosen region."))
        complete = _take(values, rows, progress)
    del values, keep
    if weights is not None and rows is not None:
        weights = weights[rows]

    cells = _Cells(table, rows)
    cells.check_coordinates(columns, complete, geometry)
    if weight is not None and weights is not None:
        cells.check_weights(weight, weights)
    if geometry.geographic or geometry.scale or set(geometry.transforms or ()) != {"none"}:
        require_memory(3 * complete.nbytes, tr("Placing the points"))  # as shown, and as measured
    progress.report(tr("Placing the points"))
    dataset = Dataset(
        table=table,
        columns=columns,
        weight=weight,
        geometry=geometry,
        within=within,
        points=make_points(complete, geometry, weights),
        weights=weights,
        rows=rows,
        skipped=len(skipped),
    )
    progress.check()
    skipped = skipped[skipped < table.row_count - table.footer]  # the table tells of its totals
    notices += _far_notice(dataset) + _skipped_notice(dataset, skipped)
    return replace(dataset, notices=notices)


def _choose_columns(table: Table, recipe: Recipe) -> tuple[int, ...]:
    if recipe.columns is None:
        return guess_columns(table)
    columns = tuple(table.column(column) for column in recipe.columns)
    if not MIN_COLUMNS <= len(columns) <= MAX_COLUMNS:
        raise GridLensError(tr("Choose 2 to 6 columns, not {count}.", count=len(columns)))
    for column in columns:
        if columns.count(column) > 1:
            raise GridLensError(
                tr("Column “{name}” is chosen twice. Choose another.", name=table.names[column])
            )
    return columns


def _complete_rows(values: FloatArray, weights: FloatArray | None, progress: Progress) -> BoolArray:
    keep = np.ones(len(values), np.bool_) if weights is None else np.isfinite(weights)
    for block in blocks(len(values), progress, tr("Looking for missing values")):
        for column in values[block].T:
            keep[block] &= np.isfinite(column)
    return keep


def _take(values: FloatArray, rows: Int64Array | None, progress: Progress) -> FloatArray:
    if rows is None:
        return values
    require_memory(values[0].nbytes * len(rows), tr("Placing the points"))
    taken = np.empty((len(rows), values.shape[1]))
    for block in blocks(len(rows), progress, tr("Placing the points")):
        taken[block] = values.take(rows[block], axis=0)
    return taken


def _resolve(asked: Geometry, names: list[str], values: FloatArray) -> Geometry:
    """Guess what was left open, and give every column its transform."""
    geometry = replace(guess_geometry(names, values), **asked.given())
    transforms = geometry.transforms or "none"
    if isinstance(transforms, str) or len(transforms) == 1:
        transforms = (transforms if isinstance(transforms, str) else transforms[0],) * len(names)
    if len(transforms) != len(names):
        raise GridLensError(tr("Give one transform for each of the {n} columns.", n=len(names)))
    if not may_be_geographic(asked):
        geometry = replace(geometry, geographic=False)
    return replace(geometry, transforms=transforms)


def _inside(table: Table, regions: tuple[Region, ...], progress: Progress) -> BoolArray:
    inside = np.ones(table.row_count, np.bool_)
    for region in regions:
        columns = [table.column(column) for column in region.columns]
        x, y = table.numbers(columns, progress, strict=False).T
        inside &= region.contains(x, y, progress)
    return inside


class _Cells:
    """Names the first cell whose value cannot be used."""

    def __init__(self, table: Table, rows: Int64Array | None) -> None:
        self._table, self._rows = table, rows

    def check_coordinates(
        self, columns: tuple[int, ...], values: FloatArray, geometry: Geometry
    ) -> None:
        for column, own, name in zip(columns, values.T, geometry.transforms or (), strict=True):
            if name == "log":
                fault = later("Line {line:,}: “{name}” is {value}, which has no log. Use asinh.")
                self._refuse(column, own, own <= 0, fault)
        if geometry.geographic:
            fault = later("Line {line:,}: “{name}” is {value}, but a longitude lies within ±360.")
            self._refuse(columns[0], values[:, 0], np.abs(values[:, 0]) > 360, fault)
            fault = later(
                "Line {line:,}: “{name}” is {value}, but a latitude lies within ±90. "
                "Longitude comes first."
            )
            self._refuse(columns[1], values[:, 1], np.abs(values[:, 1]) > 90, fault)

    def check_weights(self, column: int, weights: FloatArray) -> None:
        fault = later("Line {line:,}: “{name}” is {value}, but a weight cannot be negative.")
        self._refuse(column, weights, weights < 0, fault)
        if not weights.any():
            raise GridLensError(
                tr("Every weight in “{name}” is zero.", name=self._table.names[column])
            )

    def _refuse(self, column: int, values: FloatArray, bad: BoolArray, fault: str) -> None:
        if bad.any():
            point = int(bad.argmax())
            [line] = self._table.lines([point if self._rows is None else int(self._rows[point])])
            name = self._table.names[column]
            raise GridLensError(tr(fault, line=line, name=name, value=f"{values[point]:.12g}"))


def _lines(table: Table, rows: Int64Array) -> str:
    named = "; ".join(f"{line:,}" for line in table.lines(rows[:LINES_NAMED].tolist()))
    return named if len(rows) <= LINES_NAMED else f"{named}; …"


def _far_notice(dataset: Dataset) -> tuple[Notice, ...]:
    far = dataset.points.bulk.far
    if not len(far):
        return ()
    text = (
        later("Line {lines} lies far from the rest.")
        if len(far) == 1
        else later("{count:,} rows lie far from the rest (lines {lines}).")
    )
    lines = _lines(dataset.table, dataset.rows_of(far))
    return (Notice(tr(text, count=len(far), lines=lines), tuple(far.tolist())),)


def _skipped_notice(dataset: Dataset, rows: Int64Array) -> tuple[Notice, ...]:
    if not len(rows):
        return ()
    one, several = (
        (
            later("Line {lines} was skipped: a coordinate is missing."),
            later("{count:,} rows with a missing coordinate were skipped (lines {lines})."),
        )
        if dataset.weight is None
        else (
            later("Line {lines} was skipped: a coordinate or the weight is missing."),
            later(
                "{count:,} rows with a missing coordinate or weight were skipped (lines {lines})."
            ),
        )
    )
    lines = _lines(dataset.table, rows)
    return (Notice(tr(one if len(rows) == 1 else several, count=len(rows), lines=lines)),)
