"""Turn a file, pasted text, a sample or a project into work that the document can start on."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.files.guess import guess_columns
from gridlens.engine.files.read import read_table, table_from_columns, table_from_text
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS
from gridlens.engine.pipeline import prepare
from gridlens.engine.project.contents import Project
from gridlens.engine.project.store import is_project, open_project
from gridlens.engine.recipe import Recipe, map_columns
from gridlens.resources.samples import Sample


@dataclass(frozen=True)
class Request:
    source: Path | str | Sample  # a string is pasted text
    recipe: Recipe = field(default_factory=Recipe)
    again: bool = False  # it is the open data, read once more
    moved_to: Path | None = None  # a project's data file
    accept_changed: bool = False


@dataclass(frozen=True)
class Loaded:
    """With a `problem` there is no dataset, and a table only if it could be read."""

    request: Request
    table: Table | None = None
    recipe: Recipe = field(default_factory=Recipe)
    dataset: Dataset | None = None
    project: Project | None = None
    problem: GridLensError | None = None


def sample_request(sample: Sample) -> Request:
    clustering = CLUSTERERS[sample.clustering].settings() if sample.clustering else None
    boundary = BOUNDARY_FINDERS[sample.boundary].settings() if sample.boundary else None
    return Request(sample, Recipe(clustering=clustering, boundary=boundary))


def load(request: Request, progress: Progress) -> Loaded:
    loaded, source = Loaded(request), request.source
    try:
        if isinstance(source, Path) and is_project(source):
            table, project = open_project(
                source, request.moved_to, request.accept_changed, progress
            )
            columns = project.resolved.columns or guess_columns(table)
            project = replace(project, recipe=replace(project.recipe, columns=columns))
            loaded = Loaded(request, table, project.recipe, project=project)
            return replace(loaded, dataset=prepare(table, project.resolved, progress))
        table = _read(request, progress)
        loaded = Loaded(request, table, _fitted(request.recipe, table))
        return replace(loaded, dataset=prepare(table, loaded.recipe, progress))
    except GridLensError as problem:
        return replace(loaded, problem=problem)


def _read(request: Request, progress: Progress) -> Table:
    source, reading = request.source, request.recipe.reading
    if isinstance(source, Path):
        return read_table(source, reading, progress)
    if isinstance(source, str):
        return table_from_text(source, tr("Pasted table"), reading, progress)
    x, y = source.points().T
    return table_from_columns(tr(source.title), {"x": x, "y": y})


def _fitted(recipe: Recipe, table: Table) -> Recipe:
    """Keep the columns that were chosen if the table still has them, and otherwise guess."""
    if recipe.columns:
        with suppress(GridLensError):
            return map_columns(recipe, table.column)
    return replace(
        recipe, columns=guess_columns(table), weight=None, geometry=Geometry(), within=()
    )
