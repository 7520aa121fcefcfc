"""Open and save a project, which points at its source or holds pasted data itself."""

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.files.formats import HEAD_BYTES, TEXT, format_of, require_suffix
from gridlens.engine.files.guess import guess_coordinates, named_coordinates
from gridlens.engine.files.source import file_digest
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.applied import Applied
from gridlens.engine.methods.registry import method_of
from gridlens.engine.project.edits import Edits, Origin, Project, SavedResult, find_answer
from gridlens.engine.project.format import (
    FORMAT,
    read_project,
    result_from_json,
    result_to_json,
    write_project,
)
from gridlens.engine.project.parts import Packed
from gridlens.engine.recipe import Recipe, map_columns, name_or_index

PROJECT_SUFFIX = ".gridlens"
_CHANGED = tr_noop("{path} has changed since the project was saved.")

Seen = dict[Path, str]  # the digests of project files, as one piece of work read or wrote them


class SourceMoved(GridLensError):
    """The data is not where the project says. Open it again with `source=`."""


class SourceChanged(GridLensError):
    """The data differs from what was saved. Open it again with `accept_changed=True`."""


class ProjectChanged(GridLensError):
    """Saving would replace what was never read. To do so, take the path out of `seen`."""


def is_project(path: Path) -> bool:
    if path.suffix.lower() != ".json":
        return path.suffix.lower() == PROJECT_SUFFIX
    if not path.is_file():
        return True
    with suppress(OSError), path.open("rb") as file:
        head = file.read(HEAD_BYTES)
        return FORMAT.encode() in head or format_of(head) in (TEXT, "JSON")
    return True


def spare_source(table: Table, path: Path) -> None:
    """Refuse to write over the file that a table was read from."""
    spare_files([table.source] if table.source else [], path)


def spare_files(files: Iterable[Path], path: Path) -> None:
    if path.exists() and any(one.exists() and path.samefile(one) for one in files):
        raise GridLensError("{path} is the source. Choose another name.", path=path)


def save_project(
    path: Path,
    table: Table,
    project: Project,
    progress: Progress = UNWATCHED,
    seen: Seen | None = None,
) -> None:
    """A table with no source file, which was pasted or generated, is saved inside the project."""
    spare_source(table, path)
    require_suffix(path, (PROJECT_SUFFIX, ".json"))
    if table.source is None:
        source = Origin(name=table.name, text=table.to_text(progress))
    else:
        source = Origin(name=table.name, path=_relative(table.source, path), digest=table.digest)
    known = seen.get(path.resolve()) if seen else None
    if known and path.is_file() and file_digest(path, progress) != known:
        raise ProjectChanged("{name} was changed by another window or program.", name=path.name)
    recipe = project.recipe
    saved = project.saved or SavedResult(recipe, recipe, {}, {}, project.tags)
    saved = replace(saved, resolved=replace(saved.resolved, reading=table.reading))
    named = replace(project, saved=saved).map_columns(lambda column: name_or_index(table, column))
    if applied_project(recipe) == path.resolve():
        raise GridLensError("{path} holds the applied clusters. Choose another name.", path=path)
    named = _map_applied(named, lambda other: _relative(Path(other), path))
    named = _map_underlays(named, lambda file: _relative(Path(file), path))
    spare_files([*project.series.files, *(Path(one.path) for one in project.underlays)], path)
    shown = project.series.part_of(table, recipe).key
    named = named.with_parts(one for one in project.series.packed if one.key != shown)
    named = _map_files(named, lambda file: Path(_relative(file, path)))
    progress.report(tr("Saving the project"))
    write_project(path, source, named, progress)
    _remember(path, seen)


def open_project(
    path: Path,
    source: Path | None = None,
    accept_changed: bool = False,
    progress: Progress = UNWATCHED,
    seen: Seen | None = None,
) -> tuple[Table, Project]:
    """Read a project and its table. `source` is where a moved data file is now.

    Columns come back as indices into the table.
    """
    from gridlens.engine.data.drawing import NAMES
    from gridlens.engine.files.read import read_table, table_from_text  # slow to import

    _remember(path, seen)
    version, origin, project = read_project(path, progress)
    project = _map_applied(project, lambda other: str(_absolute(other, path)))
    project = _map_underlays(project, lambda file: str(_absolute(file, path)))
    assert project.saved
    resolved, rows, changed = project.saved.resolved, project.saved.arrays.get("rows"), False
    if origin.text is not None:
        table = table_from_text(origin.text, origin.name, resolved.reading, progress)
    else:
        expected = _absolute(origin.path, path)
        source = source or expected
        project = _map_files(project, partial(_relocated, path, expected, source))
        if not source.is_file():
            raise SourceMoved("The project's data file, {path}, was moved or deleted.", path=source)
        changed = file_digest(source, progress) != origin.digest
        if changed and not accept_changed:
            raise SourceChanged(_CHANGED, path=source)
        table = read_table(source, (project.recipe if changed else resolved).reading, progress)
    if table.source or table.names != NAMES:  # strokes would drop whatever else it holds
        project = replace(project, drawn=False)
    try:
        project = replace(project, series=replace(project.series, packed_recipe=project.recipe))
        if rows is not None and len(rows) != table.row_count:
            changed = True
            if not accept_changed:
                raise SourceChanged(_CHANGED, path=source or path)
        if changed or (rows is None and version > 1):
            project = _without_labels(project)
        project = _without_lost_columns(project, table).map_columns(table.column)
        project = _with_guessed_columns(project, table) if version == 1 else project
        project = _completed(project, table, progress)
        if project.saved and (project.series.files or project.recipe.part):  # to turn back to
            project = project.with_parts([*project.series.packed, pack(table, project, progress)])
        return table, project
    except BaseException:
        table.close()
        raise


def pack(table: Table, project: Project, progress: Progress) -> Packed:
    """The saved result of the part of a series that a project shows."""
    assert project.saved
    resolved = map_columns(project.saved.resolved, partial(name_or_index, table))
    if isinstance(resolved.clustering, Applied):  # the recipe says where it is
        resolved = replace(resolved, clustering=Applied(apply=Path(resolved.clustering.apply).name))
    held = result_to_json(replace(project.saved, resolved=resolved), progress)
    key = project.series.part_of(table, project.recipe).key
    return Packed(key, _digest_of(table), held)


def with_saved_part[T: Edits](table: Table, edits: T) -> T:
    """With the labels that a project saved for the part on show, unless its file has changed."""
    series, now = edits.series, edits.recipe
    wanted = series.part_of(table, now).key, _digest_of(table)
    packed = next((one for one in series.packed if (one.key, one.digest) == wanted), None)
    if edits.saved or edits.drawn or packed is None or series.packed_recipe is None:
        return edits
    try:
        saved = result_from_json(packed.held, series.packed_recipe)
        if len(saved.arrays.get("rows", ())) != table.row_count:
            raise GridLensError("“{name}” is missing or not valid.", name="rows")
    except GridLensError as error:
        raise GridLensError("The saved labels are damaged: {cause}", cause=error) from None
    resolved = map_columns(saved.resolved, table.column)
    recipe = map_columns(replace(saved.recipe, corrections=()), table.column)
    recipe = replace(recipe, part=now.part, corrections=resolved.corrections)
    if now.columns == resolved.columns:  # the window names those that were guessed
        recipe = replace(recipe, columns=now.columns)
    if isinstance(recipe.clustering, Applied):
        resolved = replace(resolved, clustering=recipe.clustering)
    return replace(edits, saved=replace(saved, recipe=recipe, resolved=resolved))


def _digest_of(table: Table) -> str:
    return table.digest if table.source else ""


def applied_project(recipe: Recipe) -> Path | None:
    given = recipe.clustering
    return Path(os.path.realpath(given.apply)) if isinstance(given, Applied) else None


def _map_files(project: Project, convert: Callable[[Path], Path]) -> Project:
    files = tuple(map(convert, project.series.files))
    return replace(project, series=replace(project.series, files=files))


def _map_underlays(project: Project, convert: Callable[[str], str]) -> Project:
    moved = tuple(replace(one, path=convert(one.path)) for one in project.underlays)
    return replace(project, underlays=moved)


def _relocated(project: Path, expected: Path, source: Path, relative: Path) -> Path:
    """The files of a series are taken to have moved along with the one on show."""
    file = _absolute(str(relative), project)
    if file == expected:
        return source
    beside = file.parent == expected.parent and not file.is_file()
    return source.with_name(file.name) if beside else file


def _map_applied(project: Project, convert: Callable[[str], str]) -> Project:
    def mapped(recipe: Recipe) -> Recipe:
        if not isinstance(recipe.clustering, Applied):
            return recipe
        return replace(recipe, clustering=Applied(apply=convert(recipe.clustering.apply)))

    return project.map_recipes(mapped)


def _without_labels(project: Project) -> Project:
    """The same columns are used, but what was found from the earlier data may not suit this."""
    assert project.saved
    used = project.saved.resolved
    geometry = replace(project.recipe.geometry, transforms=used.geometry.transforms)
    recipe = replace(project.recipe, columns=used.columns, weight=used.weight, geometry=geometry)
    if project.selection and project.selection.rows:  # on the map of the earlier rows
        project = replace(project, selection=None)
    return replace(project, recipe=recipe, saved=None)


def _with_guessed_columns(project: Project, table: Table) -> Project:
    """Release 1.0 guessed two columns of a table whose measurements would all be used today."""
    named = named_coordinates(table) and not guess_coordinates(table).pairs
    if project.saved is None or project.recipe.columns or named:
        return project
    recipe = replace(project.recipe, columns=project.saved.resolved.columns)
    return replace(project, recipe=recipe, saved=replace(project.saved, recipe=recipe))


def _completed(project: Project, table: Table, progress: Progress) -> Project:
    """Find what version 1 left out: the labels, and the points that its numbered names were on.

    Its GECM and GRPC give the same labels today. Its Auto does not, so those names stay unplaced.
    """
    saved = project.saved
    if saved is None or (saved.arrays and all(tag.fingerprint for tag in saved.placed.values())):
        return project
    used, asked, placed = saved.resolved, project.recipe, dict(saved.placed)
    if not saved.arrays and used.clustering and method_of(used.clustering).key == "auto":
        recipe = replace(used, reading=asked.reading, clustering=asked.clustering)
        return replace(project, recipe=recipe, saved=None)
    edits = Edits(asked, saved=saved) if saved.arrays else Edits(used)
    try:
        answer = find_answer(table, edits, progress)
    except GridLensError:  # it opens all the same, and the run that follows gives the message
        return _without_labels(project)
    found = answer.result.clustering
    for label, tag in list(placed.items()):
        if answer.matcher and found and found.sizes[label : label + 1].any():
            placed[label] = replace(tag, fingerprint=answer.matcher.fingerprint(label))
        else:
            del placed[label]
    unplaced = (*saved.unplaced, *(tag for at, tag in saved.placed.items() if at not in placed))
    edits = replace(project, tags=(*unplaced, *placed.values()))
    return answer.as_project(edits, project.view, progress)


def _without_lost_columns(project: Project, table: Table) -> Project:
    """The labels depend on neither the selection nor the colouring, so those may be dropped."""
    known = {*table.names, *range(len(table.names)), None}
    if project.selection and not known.issuperset(project.selection.columns):
        project = replace(project, selection=None)
    if not known.issuperset(project.view.columns or ()):
        project = replace(project, view=replace(project.view, columns=None, range=None))
    if project.view.z_column not in known:
        project = replace(project, view=replace(project.view, z_column=None, range=None))
    if project.view.colour_column not in known:
        view = replace(project.view, colouring="cluster", colour_column=None)
        project = replace(project, view=view)
    return project


def sources_of(path: Path) -> list[Path]:
    """Where a project expects its data files. It has none if it holds the data itself."""
    _, saved, project = read_project(path, Progress())
    files = [saved.path, *map(str, project.series.files)] if saved.text is None else []
    return [_absolute(file, path) for file in (*files, *(one.path for one in project.underlays))]


def _remember(path: Path, seen: Seen | None) -> None:
    if seen is not None and path.is_file():
        seen[path.resolve()] = file_digest(path)


def _absolute(relative: str, project: Path) -> Path:
    return Path(os.path.normpath(project.resolve().parent / relative))


def _relative(source: Path, project: Path) -> str:
    source = source.parent.resolve() / source.name
    try:
        return Path(os.path.relpath(source, project.resolve().parent)).as_posix()
    except ValueError:  # on another drive
        return source.as_posix()
