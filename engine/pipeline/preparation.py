"""From a table and a recipe to points, with every skipped or odd row accounted for."""

from dataclasses import replace
from functools import partial

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int64Array
from gridlens.engine.compute.parallel import unless_cancelled
from gridlens.engine.compute.progress import BLOCK, Progress
from gridlens.engine.data.checks import CellChecks, far_notice, skipped_notice
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.geometry import MAX_COLUMNS, MIN_COLUMNS
from gridlens.engine.data.guess_geometry import resolve_geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.data.region import Region
from gridlens.engine.files.guess import guess_columns
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError, Notice
from gridlens.engine.recipe import Recipe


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
    order, geometry = resolve_geometry(names, complete, recipe.geometry)
    if order != sorted(order):
        columns = tuple(columns[at] for at in order)
        values = values.take(order, axis=1)
        complete = _take(values, rows, progress)
        notices = (Notice(tr("The columns were swapped, because longitude comes first.")),)
    within = tuple(region.map_columns(table.column) for region in recipe.within)
    if within:
        rows = np.flatnonzero(keep & _inside(table, within, progress))
        if not len(rows):
            raise GridLensError(tr("No row lies inside the chosen region."))
        complete = _take(values, rows, progress)
    del values, keep
    if weights is not None and rows is not None:
        weights = weights[rows]

    cells = CellChecks(table, rows)
    cells.check_coordinates(columns, complete, geometry)
    if weight is not None and weights is not None:
        cells.check_weights(weight, weights)
    if geometry.geographic or geometry.scale or set(geometry.transforms or ()) != {"none"}:
        require_memory(3 * complete.nbytes, tr("Placing the points"))  # as shown, and as measured
    progress.report(tr("Placing the points"))
    place = partial(make_points, complete, geometry, weights)
    dataset = Dataset(
        table=table,
        columns=columns,
        weight=weight,
        geometry=geometry,
        within=within,
        points=unless_cancelled(place, progress, long=len(complete) > BLOCK),
        weights=weights,
        rows=rows,
        skipped=len(skipped),
    )
    progress.check()
    skipped = skipped[skipped < table.row_count - table.footer]  # the table tells of its totals
    notices += far_notice(dataset) + skipped_notice(dataset, skipped)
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
    for block in progress.blocks(len(values), tr("Looking for missing values")):
        for column in values[block].T:
            keep[block] &= np.isfinite(column)
    return keep


def _take(values: FloatArray, rows: Int64Array | None, progress: Progress) -> FloatArray:
    if rows is None:
        return values
    require_memory(values[0].nbytes * len(rows), tr("Placing the points"))
    taken = np.empty((len(rows), values.shape[1]))
    for block in progress.blocks(len(rows), tr("Placing the points")):
        taken[block] = values.take(rows[block], axis=0)
    return taken


def _inside(table: Table, regions: tuple[Region, ...], progress: Progress) -> BoolArray:
    inside = np.ones(table.row_count, np.bool_)
    for region in regions:
        columns = [table.column(column) for column in region.columns]
        x, y = table.numbers(columns, progress, strict=False).T
        inside &= region.contains(x, y, progress)
    return inside
