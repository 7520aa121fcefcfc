"""One recipe run on each part of a series, and the parts' clusters pooled in one table."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.analysis import Analysis, AnyPath, analyse_work, open_work
from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.filters import filter_rows, passing
from gridlens.engine.data.place import place_of_rows
from gridlens.engine.files.formats import is_layer
from gridlens.engine.files.names import unique
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.cell_size import by_size
from gridlens.engine.pipeline import exclusions, label_columns, map_columns_of
from gridlens.engine.project.edits import PARTS, Project, ViewState
from gridlens.engine.project.parts import (
    Part,
    by_column,
    file_names,
    files_among,
    parts_of,
    split_name,
)
from gridlens.engine.project.store import Seen, spare_files, with_saved_part
from gridlens.engine.recipe import (
    Recipe,
    choices_of,
    column_word,
    command_line,
    map_columns,
    name_or_index,
    python_call,
    resolved_recipe,
)
from gridlens.engine.results.result import Result

Columns = dict[str, NDArray[Any]]
FAILURES = (GridLensError, MemoryError, OSError)  # of one part, which do not stop the others
_OWN = ("reading", "within", "where", "part", "corrections")  # of a recipe: no settings


@dataclass(frozen=True, eq=False)
class Task:
    """A part that is ready to run, or the reason why its file cannot be."""

    part: Part
    table: Table | None = None
    project: Project = field(default_factory=Project)
    error: Exception | None = None
    last: bool = True  # of its table
    seen: Seen = field(default_factory=dict)
    choices: dict[str, Any] = field(default_factory=dict)  # that the project came from

    @property
    def name(self) -> str:
        """A lone file is named only if it is not divided."""
        source = self.part.source
        return self.part.name or (split_name(source)[0] if source else "data")

    def analyse(self, progress: Progress) -> Analysis:
        if self.error:
            raise self.error
        assert self.table
        project = with_saved_part(self.table, self.project.map_columns(self.table.column))
        return analyse_work(self.table, project, self.seen, self.choices, progress)


@dataclass(frozen=True, eq=False)
class PartResult:
    """A part's counts and its cluster table, or the `problem` that stopped it."""

    name: str
    problem: str = ""
    points: int = 0
    clusters: int = 0
    clustered: int = 0  # points
    summary: Columns = field(default_factory=dict)
    labels: Int32Array | None = None  # of its points
    rows: Int64Array | None = None  # of those in the file, from 0
    notices: tuple[str, ...] = ()
    columns: str = ""  # that were clustered

    @property
    def share_clustered(self) -> float:
        return self.clustered / self.points if self.points else np.nan


def tasks_of(
    table: Table,
    project: Project,
    progress: Progress,
    file: str = "",
    opened: Mapping[Path, Table] = {},
) -> Iterator[Task]:
    """Every part of a project, which is on `table`. One more file is open at a time."""
    from gridlens.engine.files.read import read_table  # slow to import

    named = project.map_columns(partial(name_or_index, table))
    shown, files = project.series.part_of(table, project.recipe), project.series.files
    for source, name in (project.series.names or {table.source: file}).items():
        own = read = None
        try:
            own = table if source is None or source == table.source else opened.get(source)
            if own is None:
                assert source
                own = read = read_table(source, project.recipe.reading, progress)
            own = own.remembering() if project.recipe.part else own
            parts = parts_of(own, named.recipe, name, progress)
        except FAILURES as error:
            yield Task(Part(name, source), error=error)
        else:
            for part in parts:
                turned = named.turned(shown, part if files else replace(part, file=""))
                if turned is not named:  # the view may name columns that another file lacks
                    view = replace(named.view, range=None, step=None)
                    turned = replace(turned, view=view if source == table.source else ViewState())
                yield Task(part, own, turned, last=part is parts[-1])
        if read:
            read.close()


def with_settings_of(recipe: Recipe, dataset: Dataset, result: Result) -> Recipe:
    """The recipe with the values that were chosen for one part, so that all parts get them."""
    asked = {name: getattr(recipe, name) for name in _OWN}
    used = resolved_recipe(dataset, result)
    for part in PARTS:  # a number of cells would give each part cells of another size
        settings, typed = getattr(used, part), getattr(getattr(recipe, part), "cells", None)
        if settings and not (typed or dataset.geometry.scale or dataset.wide):
            asked[part] = by_size(dataset.points, settings)
    return replace(used, **asked)


@dataclass(eq=False)
class SeriesRun:
    """Choices as `analyse` takes them, on file after file."""

    choices: dict[str, Any]
    by: int | str | None = None
    same_settings: bool = False
    rerun: bool = False
    find: Callable[[Table, int | str], int | str] = lambda table, column: column
    _shared: Recipe | None = None  # as resolved on the first part that ran

    def tasks(
        self, source: Any, file: str, progress: Progress, opened: ExitStack
    ) -> Iterator[Task]:
        """The source's table stays open with `opened`, so that its project can be saved last."""
        try:
            table, project, seen = open_work(source, self.choices, self.rerun, progress, self.find)
            opened.callback(table.close)
            if self.by is not None:
                if "edits" in self.choices:
                    raise GridLensError(
                        "Edits name one part's clusters, so they cannot be given for all."
                    )
                project = project.map_columns(partial(name_or_index, table))
                part = by_column(table.names[table.column(self.find(table, self.by))])
                whole = project.series.part_of(table, project.recipe)
                project = project.turned(whole, replace(whole, filter=part))
            for task in tasks_of(table, project, progress, file):
                yield replace(task, seen=seen, choices=self.choices)
        except FAILURES as error:
            yield Task(Part(file, source if isinstance(source, Path) else None), error=error)

    def analyse(self, task: Task, progress: Progress) -> Analysis:
        own = task.project.recipe
        if shared := self._shared:
            recipe = replace(shared, **{name: getattr(own, name) for name in _OWN})
            task = replace(task, project=replace(task.project, recipe=recipe))
        done = task.analyse(progress)
        if self.same_settings and not shared:
            recipe = with_settings_of(own, done.dataset, done.result)
            self._shared = map_columns(recipe, partial(name_or_index, done.dataset.table))
            return self.analyse(task, progress)  # so that its project holds the shared recipe
        return done


def result_of(name: str, done: Analysis, progress: Progress) -> PartResult:
    found, count = done.result.clustering, len(done.dataset.points)
    if found is None:
        return PartResult(name, points=count, notices=done.notices)
    return PartResult(
        name,
        points=count,
        clusters=len(found.sizes),
        clustered=int(found.sizes.sum()),
        summary=done.summary(progress) if len(found.sizes) else {},
        notices=done.notices,
        columns=done.dataset.description,
    )


def failure(name: str, error: Exception) -> PartResult:
    if isinstance(error, MemoryError):
        return PartResult(name, tr("There is not enough memory for this."))
    return PartResult(name, str(error) or repr(error))


def summary_keys(parts: Iterable[PartResult]) -> list[str]:
    """The headers of all the parts' cluster tables."""
    keys = dict.fromkeys(key for part in parts for key in part.summary)
    return sorted(keys, key=lambda key: (key != "cluster", key != "name"))


def pooled_columns(parts: Sequence[PartResult]) -> Columns:
    """A row for each cluster of each part, and one for a part that has none."""
    lengths = [max(part.clusters, 1) for part in parts]

    def of_parts(values: Iterable[Any]) -> NDArray[Any]:
        return np.repeat(np.array([*values], object), lengths)

    def of_clusters(key: str) -> NDArray[Any]:
        sized = zip(parts, lengths, strict=True)
        return np.concatenate([part.summary.get(key, [None] * length) for part, length in sized])

    counts = {
        "part points": "points",
        "part clusters": "clusters",
        "part points clustered": "clustered",
        "part share clustered": "share_clustered",
    }
    pairs = [("part", of_parts(part.name for part in parts))]
    for key, name in counts.items():
        pairs.append((key, of_parts(None if one.problem else getattr(one, name) for one in parts)))
    if len({part.columns for part in parts} - {""}) > 1:  # their units may differ too
        pairs.append(("part columns", of_parts(part.columns for part in parts)))
    if any(part.problem for part in parts):
        pairs.append(("part problem", of_parts(part.problem for part in parts)))
    pairs += [(key, of_clusters(key)) for key in summary_keys(parts)]
    return dict(zip(unique([key for key, _ in pairs]), (one for _, one in pairs), strict=True))


def export_pooled(parts: Sequence[PartResult], path: Path, progress: Progress) -> None:
    from gridlens.engine.results.statistics import write_columns

    write_columns(path, pooled_columns(parts), progress)


class LabelledRows:
    """The labels of all the parts of one table, for one export. Each part numbers from 0."""

    def __init__(self) -> None:
        self._columns: dict[str, tuple[Int32Array, dict[Any, int] | None]] = {}
        self._first: Analysis | None = None
        self._rows: list[Int64Array] = []

    @property
    def started(self) -> bool:
        return self._first is not None

    def add(self, done: Analysis, progress: Progress) -> None:
        from gridlens.engine.files.export import EMPTY, AddedColumn  # slow to import

        dataset, table, recipe = done.dataset, done.dataset.table, done.project.recipe
        assert recipe.part
        added, rows = label_columns(
            dataset, done.result, None, done.names, progress, done.membership
        )
        added += map_columns_of(dataset) if done.project.layer_options.export_map else ()
        reasons = exclusions(dataset, recipe.where, progress)
        self._rows += [] if rows is None else [rows]

        def put(column: AddedColumn, chosen: Any) -> None:
            if column.name not in self._columns:
                known = None if column.values is None else dict[Any, int]()
                self._columns[column.name] = np.full(table.row_count, EMPTY, np.int32), known
            (codes, known), own = self._columns[column.name], column.codes[chosen]
            if known is not None:
                shared = [known.setdefault(one, len(known)) for one in column.values or ()]
                own = np.array([*shared, EMPTY], np.int32)[np.maximum(own, -1)]
            codes[chosen] = own

        if self._first is None:  # a row keeps this reason unless its own part comes to run
            self._first, passed = done, filter_rows(table, recipe.where, progress)[0]
            passed[table.row_count - table.footer :] = False
            put(reasons, slice(None))
            put(AddedColumn(reasons.name, np.zeros(len(passed), np.int32), ["failed part"]), passed)
        inside = np.flatnonzero(passing(table, recipe.part, progress).rows)
        for column in (*added, reasons):
            put(column, inside)

    def export(self, path: Path, progress: Progress) -> None:
        from gridlens.engine.files.export import AddedColumn, export_rows  # slow to import

        if (first := self._first) is None:
            raise GridLensError("No part could be run, so there are no labels to write.")
        reasons, *added = (
            AddedColumn(name, codes, None if known is None else [*known])
            for name, (codes, known) in self._columns.items()
        )
        rows = np.concatenate(self._rows) if self._rows else None
        if rows is None and (first.project.recipe.where or reasons.codes.max() >= 0):
            added.append(reasons)
        crs = first.project.layer_options.crs
        place = place_of_rows(first.dataset, crs) if is_layer(path) else None
        export_rows(first.dataset.table, path, added, rows, progress, place)


def export_rows_of_parts(table: Table, project: Project, path: Path, progress: Progress) -> None:
    """Every row of one table, with the label that it has in its own part."""
    rows, source = LabelledRows(), table.source
    for task in tasks_of(table, project, progress):
        if task.part.source == source:
            with suppress(*FAILURES):  # its rows say so
                rows.add(task.analyse(progress), progress)
    rows.export(path, progress)


def series_as_command(table: Table, project: Project) -> str:
    """A line for the shell that writes pooled.csv."""
    paths, choices = _job(table, project, partial(column_word, names=table.names))
    return command_line(paths, choices | {"pooled": "pooled.csv"})


def series_as_python(table: Table, project: Project) -> str:
    paths, choices = _job(table, project, lambda column: column)
    lines = python_call("series", "analyse_series", [*map(str, paths)], choices)
    return "\n".join([*lines, "pooled = series.pooled()"]) + "\n"


def _job(
    table: Table, project: Project, word: Callable[[int | str], int | str]
) -> tuple[Sequence[Path], dict[str, Any]]:
    """What is left open stays so, because each part settles it for itself."""
    if table.source is None:
        raise GridLensError("This data is in no file yet. Save it, so that it can be read again.")
    if project.recipe.corrections or any(one.corrections for one in project.series.aside):
        raise GridLensError("Some parts have edits. Save the project, and run that instead.")
    recipe = map_columns(project.recipe, lambda column: word(name_or_index(table, column)))
    choices = choices_of(replace(recipe, part=None)) | project.layer_options.given()
    by = {"by": recipe.part.column} if recipe.part else {}
    return project.series.files or [table.source.absolute()], choices | by


@dataclass(frozen=True, eq=False, repr=False)
class SeriesAnalysis:
    parts: tuple[PartResult, ...]
    sources: tuple[Path, ...]

    def pooled(self) -> Columns:
        """The pooled table, as a column for each header."""
        return pooled_columns(self.parts)

    def export_pooled(self, path: AnyPath, progress: Progress = UNWATCHED) -> None:
        spare_files(self.sources, Path(path))
        export_pooled(self.parts, Path(path), progress)


def analyse_series(
    paths: Any,
    *,
    by: int | str | None = None,
    same_settings: bool = False,
    rerun: bool = False,
    progress: Progress = UNWATCHED,
    **choices: Any,
) -> SeriesAnalysis:
    """Run the choices of `analyse` on each part. A part that fails has a `problem`.

    paths
        Several files, a folder, or whatever `analyse` takes, such as the project of a series.
    by
        A column, each of whose values makes a part.
    same_settings
        Choose what is left open on the first part, and give all the others the same.
    """
    listed = [paths] if isinstance(paths, str | PathLike) else paths
    on_disk = isinstance(listed, list | tuple) and all(
        isinstance(p, str | PathLike) for p in listed
    )
    files = files_among(map(Path, listed)) if on_disk else []
    run, results, sources = SeriesRun(choices, by, same_settings, rerun), [], [*files]
    errors: list[Exception] = []
    names = file_names(files) if len(files) > 1 else [""]
    for source, file in zip(files or [paths], names, strict=True):
        with ExitStack() as opened:
            for task in run.tasks(source, file, progress, opened):
                name = task.name
                sources += [task.part.source] if task.part.source else []
                try:
                    done = run.analyse(task, progress)
                    found, rows = done.result.clustering, np.arange(len(done.dataset.points))
                    labels, rows = found.labels if found else None, done.dataset.rows_of(rows)
                    results.append(
                        replace(result_of(name, done, progress), labels=labels, rows=rows)
                    )
                except FAILURES as error:
                    errors += [] if errors else [error]
                    results.append(failure(name, error))
    if errors and all(part.problem for part in results):  # such as a mistyped choice
        raise errors[0]
    return SeriesAnalysis(tuple(results), tuple(sources))
