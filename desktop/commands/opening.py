"""Open a file, a paste, a sample or a project. The open work stays until the new one is ready."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from gridlens.desktop.dialogs import questions
from gridlens.desktop.dialogs.reading import ReadingDialog
from gridlens.desktop.model.edits import Edits
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.preferences import Preferences
from gridlens.desktop.runner import Runner
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.files.formats import READ_SUFFIXES
from gridlens.engine.files.guess import guess_columns
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.read import read_table, table_from_columns, table_from_text
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS
from gridlens.engine.pipeline import prepare
from gridlens.engine.project.contents import Project
from gridlens.engine.project.store import (
    PROJECT_SUFFIX,
    SourceChanged,
    SourceMoved,
    is_project,
    open_project,
)
from gridlens.engine.recipe import Recipe, map_columns, name_or_index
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


class Opener(QObject):
    refused = Signal(str, object)  # the cause, and remedies for the message bar

    def __init__(
        self,
        window: QWidget,
        presentation: Presentation,
        runner: Runner,
        preferences: Preferences,
        once_work_is_safe: Callable[[Callable[[], object]], None],
    ) -> None:
        super().__init__(window)
        self._window, self._runner, self._preferences = window, runner, preferences
        self._presentation, self._document = presentation, presentation.document
        self._once_work_is_safe = once_work_is_safe
        self._source: Path | str | None = None  # of the open table, if it can be read again

    @property
    def can_read_again(self) -> bool:
        return self._source is not None

    def browse(self) -> None:
        folder = next((path.parent for path in self._preferences.recent()), Path.cwd())
        types = {tr("Tables and projects"): (*READ_SUFFIXES, PROJECT_SUFFIX)}
        if path := questions.file_to_open(self._window, tr("Open"), folder, types):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        if path.absolute() == self._source:
            self.reload()
        else:
            self._load(Request(path.absolute()))

    def open_sample(self, sample: Sample) -> None:
        self._load(sample_request(sample))

    def paste(self) -> None:
        self.open_mime(QApplication.clipboard().mimeData())

    def open_mime(self, data: QMimeData | None) -> None:
        if data and (files := [url for url in data.urls() if url.isLocalFile()]):
            self.open_path(Path(files[0].toLocalFile()))
        elif data and data.text().strip():
            self._load(Request(data.text()))
        else:
            self.refused.emit(tr("There is no table to paste. Copy some cells first."), ())

    def reload(self) -> None:
        if self._source is not None:
            self._load(self._again(self._source))

    def change_reading(self) -> None:
        if self._source is not None:
            self._preview(self._again(self._source), "")

    def _again(self, source: Path | str) -> Request:
        assert self._document.table
        by_name = map_columns(self._document.recipe, partial(name_or_index, self._document.table))
        return Request(source, by_name, again=True)

    def _load(self, request: Request) -> None:
        self._runner.replace(partial(load, request), self._loaded)

    def _loaded(self, loaded: Loaded) -> None:
        request, problem = loaded.request, loaded.problem
        if problem is None:
            self._adopt(loaded)
        elif isinstance(problem, SourceMoved):
            self._locate(request, problem)
        elif isinstance(problem, SourceChanged):
            detail = tr(
                "The settings can be used on it, but the clusters may no longer be the same."
            )
            if questions.choose(self._window, str(problem), detail, [tr("Open anyway")]) == 0:
                self._load(replace(request, accept_changed=True))
        elif isinstance(problem, Ambiguous) and _has_preview(request):
            self.refused.emit(_cause(loaded), ())
            self._preview(request, str(problem))
        else:
            remedies = []
            if loaded.table:
                remedies.append((tr("Choose other columns"), partial(self._adopt, loaded)))
            if _has_preview(request):
                remedies.append((tr("Preview"), partial(self._preview, request, str(problem))))
            self.refused.emit(_cause(loaded), remedies)

    def _locate(self, request: Request, problem: SourceMoved) -> None:
        assert isinstance(request.source, Path)
        detail, title = tr("Show GridLens where it is now."), tr("Locate the file…")
        if questions.choose(self._window, str(problem), detail, [title]) == 0:
            types = {tr("Tables"): READ_SUFFIXES}
            if path := questions.file_to_open(self._window, title, request.source.parent, types):
                self._load(replace(request, moved_to=path))

    def _preview(self, request: Request, cause: str) -> None:
        assert not isinstance(request.source, Sample)
        dialog = ReadingDialog(self._window, request.source, request.recipe.reading, cause)
        if dialog.exec():
            recipe: Recipe = replace(request.recipe, reading=dialog.reading)
            self._load(replace(request, recipe=recipe))
        dialog.deleteLater()

    def _adopt(self, loaded: Loaded) -> None:
        if loaded.request.again and (self._same_rows(loaded) or not self._document.edits.tags):
            self._start(loaded)  # nothing of the user's is lost
        else:
            self._once_work_is_safe(partial(self._start, loaded))

    def _same_rows(self, loaded: Loaded) -> bool:
        old, new = self._document.table, loaded.table
        return bool(old and new and (old.digest, old.reading) == (new.digest, new.reading))

    def _start(self, loaded: Loaded) -> None:
        document, table = self._document, loaded.table
        request, project = loaded.request, loaded.project
        assert table
        edits = Edits(loaded.recipe, project.selection if project else None)
        if request.again and self._same_rows(loaded):
            edits = replace(document.edits, recipe=loaded.recipe)
        relinked = request.accept_changed or request.moved_to is not None
        unsaved = isinstance(request.source, str) or relinked
        project_path, view = None, project.view if project else None
        if request.again and document.table:
            project_path = document.project_path
            unsaved |= document.unsaved or bool(project_path and not self._same_rows(loaded))
            if table.names == document.table.names and not document.stale:
                view = replace(self._presentation.view_state(), step=None)
        if project and isinstance(request.source, Path):
            project_path = request.source
        self._source = request.source if isinstance(request.source, str) else table.source
        if isinstance(request.source, Path):
            self._preferences.remember(request.source)
        document.start(table, loaded.dataset, edits, project, project_path)
        if unsaved:
            document.history.resetClean()
        if view and loaded.dataset:
            self._presentation.restore(view)
        if loaded.problem:
            self.refused.emit(str(loaded.problem), ())


def _cause(loaded: Loaded) -> str:
    """The earlier work is still on show, so say which file the problem is in."""
    source, cause = loaded.request.source, str(loaded.problem)
    return (
        f"{source.name}: {cause}"
        if isinstance(source, Path) and source.name not in cause
        else cause
    )


def _has_preview(request: Request) -> bool:
    source = request.source
    if isinstance(source, Path):
        return not is_project(source) and source.is_file()
    return isinstance(source, str)
