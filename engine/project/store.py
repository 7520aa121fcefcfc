"""Saved work: a versioned JSON file that points at its source, or holds pasted data itself."""

import hashlib
import os
from dataclasses import replace
from pathlib import Path

from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.formats import require_suffix
from gridlens.engine.files.source import unreadable
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.project.contents import Project, Source
from gridlens.engine.project.format import read_project, write_project
from gridlens.engine.recipe import name_or_index

PROJECT_SUFFIX = ".gridlens"


class SourceMoved(GridLensError):
    """The data is not where the project says. Open it again with `source=`."""

    def __init__(self, path: Path) -> None:
        super().__init__(tr("The project's data file, {path}, was moved or deleted.", path=path))
        self.path = path


class SourceChanged(GridLensError):
    """The data differs from what was saved. Open it again with `accept_changed=True`."""

    def __init__(self, path: Path) -> None:
        super().__init__(tr("{path} has changed since the project was saved.", path=path))
        self.path = path


def is_project(path: Path) -> bool:
    return path.suffix.lower() in (PROJECT_SUFFIX, ".json")


def spare_source(table: Table, path: Path) -> None:
    """Refuse to write over the file that a table was read from."""
    if table.came_from(path):
        raise GridLensError(tr("{path} is the source. Choose another name.", path=path))


def save_project(
    path: Path, table: Table, project: Project, progress: Progress | None = None
) -> None:
    """A table with no source file, which was pasted or generated, is saved inside the project."""
    progress = progress or Progress()
    require_suffix(path, (PROJECT_SUFFIX, ".json"))
    if table.source is None:
        source = Source(name=table.name, text=table.to_text(progress))
    else:
        spare_source(table, path)
        source = Source(name=table.name, path=_relative(table.source, path), digest=table.digest)
    project = replace(project, resolved=replace(project.resolved, reading=table.reading))
    named = project.map_columns(lambda column: name_or_index(table, column))
    write_project(path, source, named, progress)


def open_project(
    path: Path,
    source: Path | None = None,
    accept_changed: bool = False,
    progress: Progress | None = None,
) -> tuple[Table, Project]:
    """Read a project and its table. `source` is where a moved data file is now.

    Columns come back as indices into the table.
    """
    from gridlens.engine.files.read import read_table, table_from_text  # slow to import

    progress = progress or Progress()
    saved, project = read_project(path, progress)
    if saved.text is not None:
        table = table_from_text(saved.text, saved.name, project.resolved.reading, progress)
    else:
        source = source or _absolute(saved, path)
        if not os.path.isfile(source):  # noqa: PTH113 (Path.is_file raises on an overlong name)
            raise SourceMoved(source)
        if _digest(source, progress) != saved.digest:
            if not accept_changed:
                raise SourceChanged(source)
            # What was found from the earlier data may not suit this.
            columns, weight = project.resolved.columns, project.resolved.weight
            transforms = project.resolved.geometry.transforms  # in the order of those columns
            geometry = replace(project.recipe.geometry, transforms=transforms)
            asked = replace(project.recipe, columns=columns, weight=weight, geometry=geometry)
            project = replace(project, recipe=asked, resolved=asked)
        table = read_table(source, project.resolved.reading, progress)
    try:
        return table, _without_lost_columns(project, table).map_columns(table.column)
    except GridLensError:
        table.close()
        raise


def _without_lost_columns(project: Project, table: Table) -> Project:
    """The labels depend on neither the selection nor the colouring, so those may be dropped."""
    known = {*table.names, *range(len(table.names)), None}
    if project.selection and not known.issuperset(project.selection.columns):
        project = replace(project, selection=None)
    if project.view.colour_column not in known:
        view = replace(project.view, colouring="cluster", colour_column=None)
        project = replace(project, view=view)
    return project


def source_of(path: Path) -> Path | None:
    """Where a project expects its data file; None if it holds the data itself."""
    saved, _ = read_project(path, Progress())
    return _absolute(saved, path) if saved.text is None else None


def _digest(source: Path, progress: Progress) -> str:
    """As `Table.digest`, for a file that may no longer be readable as a table."""
    digest = hashlib.sha256()
    try:
        with source.open("rb") as file:
            while chunk := file.read(1 << 22):
                progress.report(tr("Checking the data file"))
                digest.update(chunk)
    except OSError as error:
        raise unreadable(source, error) from error
    return digest.hexdigest()


def _absolute(saved: Source, project: Path) -> Path:
    return Path(os.path.normpath(project.resolve().parent / saved.path))


def _relative(source: Path, project: Path) -> str:
    source = source.parent.resolve() / source.name
    try:
        return Path(os.path.relpath(source, project.resolve().parent)).as_posix()
    except ValueError:  # on another drive
        return source.as_posix()
