"""The one way from a table to labelled rows: `prepare`, `run`, `export_labels`."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.parallel import unless_cancelled
from gridlens.engine.compute.progress import BLOCK, UNWATCHED, Progress
from gridlens.engine.data.conditions import Filter
from gridlens.engine.data.dataset import (
    CellChecks,
    Dataset,
    far_notice,
    guess_notice,
    placeholder_notice,
    skipped_notice,
)
from gridlens.engine.data.declared import declared_geometry
from gridlens.engine.data.filters import filter_rows, passing
from gridlens.engine.data.geometry import (
    MAX_WIDE,
    MIN_COLUMNS,
    Geometry,
    cofactors_of,
    transform_names,
)
from gridlens.engine.data.guess_geometry import DATE, geometry_notices, resolve_geometry
from gridlens.engine.data.length_unit import table_unit
from gridlens.engine.data.place import LayerOptions, place_of_rows
from gridlens.engine.data.placeholders import (
    at_the_origin,
    blank_codes,
    missing_codes,
    off_the_globe,
    unavailable,
)
from gridlens.engine.data.points import Points
from gridlens.engine.data.region import Region, checksum_of
from gridlens.engine.data.wide_columns import (
    MAP_COLUMNS,
    WideValues,
    codes_notice,
    fill_gaps,
    filled_notice,
    listed,
    telling_columns,
)
from gridlens.engine.files.formats import is_layer
from gridlens.engine.files.guess import Guess, guess_coordinates
from gridlens.engine.files.names import HOURS, words
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Context, Outcome
from gridlens.engine.methods.registry import method_of
from gridlens.engine.recipe import Recipe
from gridlens.engine.results.result import Result
from gridlens.engine.results.strength import EVERY_ROW, STRENGTHS, Membership, core_of, percents_of
from gridlens.engine.settings import Settings
from gridlens.engine.spatial.placing import is_wide, place_points
from gridlens.engine.spatial.space_time import with_time

if TYPE_CHECKING:
    from gridlens.engine.files.export import AddedColumn

BYTES_PER_POINT, BYTES_PER_COORDINATE = 40, 12  # what a method needs, with its trace
ROLES = ("fine", "coarse", "noise")


def prepare(
    table: Table,
    recipe: Recipe,
    progress: Progress = UNWATCHED,
    only: BoolArray | None = None,
    saved_map: FloatArray | None = None,
) -> Dataset:
    """Read the recipe's columns, drop the rows that cannot take part, and place the rest.

    `only` marks the rows of a saved result, and stands in for the recipe's regions.
    """
    guess = _choose_columns(table, recipe)
    columns, asked = guess.columns, declared_geometry(table, guess.columns, recipe.geometry)
    if (wide := is_wide(len(columns), asked)) and recipe.time is not None:
        raise GridLensError("Time goes with at most 5 other columns, and not with cosine.")
    if wide and asked.unit:
        raise GridLensError(
            "These columns are drawn on a map, which has no unit. Give lengths as bare numbers."
        )
    weight = None if recipe.weight is None else table.column(recipe.weight)
    where = tuple(one.map_columns(table.column) for one in recipe.filters)
    passed, mistyped = filter_rows(table, where, progress)
    values = table.numbers(columns, progress)
    if wide:
        telling = telling_columns(values)
        checksum = checksum_of(*values.T[list(telling[:2])])
        codes = [] if asked.keep_placeholders else blank_codes(values)
        filled = fill_gaps(values, progress)
    weights = None if weight is None else table.numbers([weight], progress)[:, 0]
    timing = None if recipe.time is None else table.column(recipe.time)
    times = None if timing is None else table.numbers([timing], progress)[:, 0]
    keep = _complete_rows(values, weights, progress)
    if times is not None:
        keep &= np.isfinite(times)
    skipped = np.flatnonzero(~keep)
    if len(skipped) == table.row_count:
        raise _no_rows(table, columns, (weight, timing), values)

    # Guessed before filters and regions apply, so that narrowing down keeps the distances.
    rows = np.flatnonzero(keep) if len(skipped) else None
    complete = _take(values, rows, progress)
    del values
    names = [_measured_name(table, column) for column in columns]
    order, geometry, unplaced = (
        _wide_geometry(complete, asked) if wide else _find_geometry(names, complete, asked)
    )
    if order != sorted(order):
        columns, names = tuple(columns[at] for at in order), [names[at] for at in order]
        complete = complete.take(order, axis=1)
    notices = (
        *guess_notice(table, guess),
        *(() if wide else geometry_notices(names, order, asked, geometry)),
    )
    wanted, placeholders = keep & passed, unplaced if rows is None else rows[unplaced]
    skipped, unplaced = skipped[passed[skipped]], unplaced[told := passed[placeholders]]
    if len(unplaced):
        notices += (placeholder_notice(table, placeholders[told], complete[unplaced[0]]),)
        wanted[placeholders] = False
    if where and not wanted.any():
        raise GridLensError("No row that passes the filters has a position.")
    within = tuple(region.map_columns(table.column) for region in recipe.within)
    if within or only is not None:
        wanted &= _inside(table, within, progress) if only is None else only
    if wide:
        notices += codes_notice(codes) + filled_notice(int(np.count_nonzero(wanted[filled])))
    if not np.array_equal(wanted, keep):
        rows = np.flatnonzero(wanted)
        if not len(rows):
            raise GridLensError("No row lies inside the chosen region.")
        complete = _take(complete, np.flatnonzero(wanted[keep]), progress)
    del wanted, keep, passed
    if weights is not None and rows is not None:
        weights = weights[rows]

    cells = CellChecks(table, rows)
    cells.check_coordinates(columns, complete, geometry)
    if weight is not None and weights is not None:
        cells.check_weights(weight, weights)
    if not wide and (
        geometry.geographic or geometry.scale or {*(geometry.transforms or ())} != {"none"}
    ):
        require_memory(3 * complete.nbytes, tr("Placing the points"))  # as shown, and as measured
    if saved_map is not None and len(saved_map) != len(complete):
        saved_map = None  # the caller finds that the rows differ
    progress.report(tr("Placing the points"))
    unit = None if wide else table_unit(table, columns, geometry, complete)
    place = partial(place_points, complete, geometry, weights, unit, progress, saved_map)
    start = time.perf_counter()
    points = unless_cancelled(place, progress, long=wide or len(complete) > BLOCK)
    seconds = time.perf_counter() - start if saved_map is None else 0.0
    if points.wide:
        geometry = _as_mapped(geometry, points.wide.features.scaled)
    if timing is not None and times is not None:
        times = times if rows is None else times[rows]
        stated = None if timing in table.dated else table.units[timing]
        add = partial(with_time, points, times, geometry.time_window, stated, progress)
        points, window = unless_cancelled(add, progress, long=len(complete) > BLOCK)
        columns, geometry = (*columns, timing), replace(geometry, time_window=window)
    dataset = Dataset(
        table=table,
        columns=columns,
        weight=weight,
        geometry=geometry,
        within=within,
        where=where,
        points=points,
        weights=weights,
        rows=rows,
        skipped=len(skipped) + len(unplaced),
        placeholders=placeholders,
        incomplete=skipped,
        wide=WideValues(complete, telling, checksum, seconds) if wide else None,
    )
    progress.check()
    skipped = skipped[skipped < table.row_count - table.footer]  # the table tells of its totals
    notices += mistyped + far_notice(dataset) + skipped_notice(dataset, skipped)
    return replace(dataset, notices=notices)


def _choose_columns(table: Table, recipe: Recipe) -> Guess:
    timing = () if recipe.time is None else (table.column(recipe.time),)
    if recipe.columns is None:
        guess, taken = guess_coordinates(table), [*timing]
        if guess.pairs and len(guess.columns) > MIN_COLUMNS and recipe.weight is not None:
            taken.append(table.column(recipe.weight))
        if len(rest := tuple(one for one in guess.columns if one not in taken)) < MIN_COLUMNS:
            raise GridLensError("Choose the columns of space, which time is not among.")
        guess = guess._replace(columns=rest)
    else:
        guess = Guess(tuple(table.column(column) for column in recipe.columns))
    if not MIN_COLUMNS <= (count := len(guess.columns)) <= MAX_WIDE:
        raise GridLensError(
            "Choose 2 to {most:,} columns, not {count:,}.", most=MAX_WIDE, count=count
        )
    [(column, times)] = Counter([*guess.columns, *timing]).most_common(1)
    if times > 1:
        raise GridLensError(
            "Column “{name}” is chosen twice. Choose another.", name=table.names[column]
        )
    return guess


def _no_rows(
    table: Table, columns: tuple[int, ...], others: tuple[int | None, ...], values: FloatArray
) -> GridLensError:
    empty = [
        table.names[at] for at, own in zip(columns, values.T, strict=True) if np.isnan(own).all()
    ]
    if empty:
        return GridLensError(
            "These coordinates are empty in every row: {names}.", names=listed(empty)
        )
    names = [table.names[column] for column in (*columns, *others) if column is not None]
    return GridLensError("No row has a number in each of {names}.", names=listed(names))


def _measured_name(table: Table, column: int) -> str:
    """Without the unit that is written, where its numbers are in another."""
    name = table.title(column)
    if column in table.dated:
        return DATE
    in_hours = table.factors.get(column, 1) > 1
    return " ".join(word for word in words(name) if word not in HOURS) if in_hours else name


def _find_geometry(
    names: list[str], values: FloatArray, asked: Geometry
) -> tuple[list[int], Geometry, Int64Array]:
    """The columns' order, the geometry, and the rows whose values are placeholders."""
    if asked.keep_placeholders:
        return *resolve_geometry(names, values, asked), np.empty(0, np.int64)
    skip = missing_codes(values)
    skip &= not skip.all()
    order, geometry = resolve_geometry(names, values[~skip] if skip.any() else values, asked)
    places = values if order[:2] == [0, 1] else values[:, order[:2]]
    if geometry.geographic:
        skip |= unavailable(places)
        skip &= not skip.all()
        off = off_the_globe(places) & ~skip
        if np.count_nonzero(off) < 0.75 * np.count_nonzero(~skip):  # or else they are no degrees
            skip |= off
    skip |= at_the_origin(places, ~skip, bool(geometry.geographic))
    return order, geometry, np.flatnonzero(skip)


def _wide_geometry(values: FloatArray, asked: Geometry) -> tuple[list[int], Geometry, Int64Array]:
    """As `_find_geometry`. Whether to scale is left to the map, which sees only its own rows."""
    geometry = replace(
        asked,
        transforms=transform_names(asked, values.shape[1]),
        cofactor=cofactors_of(asked, values) or None,
    )
    return [*range(values.shape[1])], geometry, np.empty(0, np.int64)


def _as_mapped(geometry: Geometry, scaled: bool) -> Geometry:
    """Resolved, with what all the columns share said once."""
    shared: dict[str, Any] = {
        name: own[:1]
        for name in ("transforms", "cofactor")
        if (own := getattr(geometry, name)) and len(set(own)) == 1
    }
    return replace(geometry, scale=scaled, map=geometry.map or "neighbours", **shared)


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
        inside &= region.contains([*table.numbers(columns, progress, strict=False).T], progress)
    return inside


def run(
    points: Points,
    clustering: Settings | None,
    boundary: Settings | None,
    progress: Progress = UNWATCHED,
    previous: Result | None = None,
) -> Result:
    """Run the methods that the settings belong to, reusing what still holds of `previous`."""
    start = time.perf_counter()
    if previous is None or previous.points is not points:
        previous = Result(points)

    def find(settings: Settings | None, same: Outcome | None, other: Outcome | None) -> Any:
        if settings is None:
            return None
        if same and (settings == same.settings or settings in previous.asked):
            return same
        needed = BYTES_PER_POINT * len(points) + BYTES_PER_COORDINATE * points.coords.size
        require_memory(needed, tr("Running this method"))
        context = Context(progress=progress, previous=same or other)
        work = partial(method_of(settings).run, points, settings, context)
        return unless_cancelled(work, progress, long=len(points) > BLOCK)

    clusters = find(clustering, previous.clustering, previous.boundary)
    boundaries = find(boundary, previous.boundary, clusters)
    progress.check()
    asked = tuple(settings for settings in (clustering, boundary) if settings)
    return Result(points, clusters, boundaries, time.perf_counter() - start, asked)


def export_labels(
    dataset: Dataset,
    result: Result,
    path: Path,
    points: Int64Array | None = None,
    names: Mapping[int, str] | None = None,
    progress: Progress = UNWATCHED,
    membership: Membership = EVERY_ROW,
    options: LayerOptions | None = None,
) -> list[str]:
    """Write all the table's rows, or those of `points`, with what the result says about each.

    Returns the names of the new columns. Their cells are empty for a row that took no part.
    """
    from gridlens.engine.files.export import export_rows  # slow to import

    options = options or LayerOptions()
    added, rows = label_columns(dataset, result, points, names, progress, membership)
    added += map_columns_of(dataset) if options.export_map else ()
    if dataset.where and rows is None:
        added.append(exclusions(dataset, dataset.where, progress))
    place = place_of_rows(dataset, options.crs) if is_layer(path) else None
    return export_rows(dataset.table, path, added, rows, progress, place)


def map_columns_of(dataset: Dataset) -> list[AddedColumn]:
    """Each point's place on the map, if there is one, to five digits of the map's size."""
    from gridlens.engine.files.export import EMPTY, AddedColumn  # slow to import

    added, shown = [], dataset.points.shown
    decimals = 4 - int(np.floor(np.log10(np.abs(shown).max() or 1)))
    for name, places in zip(MAP_COLUMNS, shown.T, strict=True) if dataset.wide else ():
        values, codes = np.unique(places.round(decimals) + 0.0, return_inverse=True)
        own = dataset.per_row(codes.astype(np.int32), EMPTY)
        added.append(AddedColumn(name, own, values.tolist()))
    return added


def exclusions(dataset: Dataset, filters: Sequence[Filter], progress: Progress) -> AddedColumn:
    """The first reason why each row took no part. It is empty for a point."""
    from gridlens.engine.files.export import EMPTY, AddedColumn  # slow to import

    table, reasons = dataset.table, ["region", "missing value", "placeholder"]
    codes = dataset.per_row(np.full(len(dataset.points), EMPTY, np.int32), 0)
    codes[dataset.incomplete], codes[dataset.placeholders] = 1, 2
    for one in reversed(filters):
        np.putmask(codes, ~passing(table, one, progress).rows, len(reasons))
        reasons.append(f"filter: {one.text(table.names)}")
    return AddedColumn("excluded_by", codes, reasons)


def label_columns(
    dataset: Dataset,
    result: Result,
    points: Int64Array | None,
    names: Mapping[int, str] | None,
    progress: Progress,
    membership: Membership,
) -> tuple[list[AddedColumn], Int64Array | None]:
    """What the result says about each row, and the rows to write. None stands for all."""
    from gridlens.engine.files.export import EMPTY, AddedColumn  # slow to import

    assert result.points is dataset.points, "the result belongs to other points"
    added = []

    def add(name: str, codes: Int32Array, values: Sequence[Any] | None = None) -> None:
        added.append(AddedColumn(name, dataset.per_row(codes, EMPTY), values))

    if found := result.clustering:
        add("cluster", found.labels)
        count = len(found.sizes)
        named = {
            label: name for label, name in (names or {}).items() if name and 0 <= label < count
        }
        codes = np.full(count + 1, EMPTY, np.int32)  # noise, -1, reads the last one
        codes[list(named)] = range(len(named))
        if named:
            add("cluster_name", codes[found.labels], tuple(named.values()))
        if found.parents is not None:
            parents = np.append(found.parents, np.int32(-1))[found.labels]
            add("parent", np.where(parents < 0, np.int32(EMPTY), parents))
            if named:
                add("parent_name", codes[parents], tuple(named.values()))
        if membership.on(found).strength:
            add("strength", percents_of(found, progress).astype(np.int32), STRENGTHS.tolist())
        if least := membership.on(found).min_strength:
            core = core_of(found, least, progress)
            points = np.flatnonzero(core) if points is None else points[core[points]]
    if result.boundary:
        roles = np.full(len(dataset.points), EMPTY, np.int32)
        for role in reversed(ROLES):  # a fine point is also coarse
            np.putmask(roles, getattr(result.boundary, role), ROLES.index(role))
        add("boundary", roles, ROLES)
    return added, None if points is None else dataset.rows_of(points)
