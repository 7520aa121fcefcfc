"""Open a file, a paste, a sample or a project. The open work stays until the new one is ready."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from gridlens.desktop.dialogs import questions
from gridlens.desktop.dialogs.read_options import ReadingDialog
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.preferences import Preferences
from gridlens.desktop.runner import Runner
from gridlens.desktop.widgets.controls import finish_typing
from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.distribution import natural_order
from gridlens.engine.data.drawing import GEOMETRY, drawn_table
from gridlens.engine.files.formats import READ_SUFFIXES
from gridlens.engine.files.guess import guess_columns, guess_coordinates
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.read import read_table, table_from_columns, table_from_text
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS
from gridlens.engine.project.edits import Answer, Edits, ViewState, first_look
from gridlens.engine.project.parts import Series, files_among
from gridlens.engine.project.store import (
    PROJECT_SUFFIX,
    Seen,
    SourceChanged,
    SourceMoved,
    is_project,
    open_project,
)
from gridlens.engine.recipe import Recipe, map_columns, name_or_index
from gridlens.resources.samples import Sample
from gridlens.resources.tours import Tour

SKETCHED = 2000  # points in the picture of a pair of columns
Pairs = dict[tuple[int, ...], FloatArray]


@dataclass(frozen=True)
class Request:
    source: Path | str | Sample | Tour | None  # a string is pasted text, and None a new drawing
    recipe: Recipe = field(default_factory=Recipe)
    again: bool = False  # it is the open data, read once more
    moved_to: Path | None = None  # a project's data file
    accept_changed: bool = False
    files: tuple[Path, ...] = ()  # of the series that it belongs to


@dataclass(frozen=True)
class Loaded:
    """With a `problem` there are no points, and a table only if it could be read."""

    request: Request
    table: Table | None = None
    edits: Edits = field(default_factory=Edits)
    view: ViewState | None = None  # a project's
    seen: Seen = field(default_factory=dict)
    points: Answer | None = None
    problem: GridLensError | None = None
    pairs: Pairs = field(default_factory=dict)  # to pick from, where the columns are a guess


def load_series(paths: list[Path], progress: Progress) -> Loaded:
    """Show the first file that can be clustered. Projects are no parts."""
    found = files_among(paths)
    files = tuple(one for one in found if not is_project(one))
    if len(files) < 2:
        return load(Request((*files, *found)[0]), progress)
    attempts = (load(Request(file, files=files), progress) for file in files)
    first = next(attempts)
    return next((one for one in chain([first], attempts) if one.problem is None), first)


def load(request: Request, progress: Progress) -> Loaded:
    loaded, source = Loaded(request), request.source
    try:
        if isinstance(source, Path) and is_project(source):
            table, project = open_project(
                source, request.moved_to, request.accept_changed, progress, loaded.seen
            )
            saved = project.saved
            columns = (saved.resolved if saved else project.recipe).columns or guess_columns(table)
            recipe = replace(project.recipe, columns=columns)
            saved = replace(saved, recipe=recipe) if saved else None
            edits = Edits(
                recipe,
                project.tags,
                project.selection,
                saved,
                membership=project.membership,
                layer_options=project.layer_options,
                series=project.series,
                drawn=project.drawn,
                underlays=project.underlays,
            )
            loaded = replace(loaded, table=table, edits=edits, view=project.view)
        else:
            table, series = _read(request, progress), Series(request.files)
            if len(table.names) > 1:  # should the guess fail, the user chooses from here
                loaded = Loaded(
                    request, table, Edits(_afresh(request.recipe, (0, 1)), series=series)
                )
            recipe, pairs = _fitted(request.recipe, table)
            loaded = Loaded(request, table, Edits(recipe, series=series), pairs=pairs)
        first = first_look(table, loaded.edits, progress)
        if loaded.pairs and len(first.dataset.columns) > 2:
            shown = first.dataset.points.shown
            every = {first.dataset.columns: shown[:: len(shown) // SKETCHED + 1, :2]}
            loaded = replace(loaded, pairs=every | loaded.pairs)
        return replace(loaded, points=first)
    except GridLensError as problem:
        return replace(loaded, problem=problem)


def _read(request: Request, progress: Progress) -> Table:
    source, reading = request.source, request.recipe.reading
    if isinstance(source, Path):
        return read_table(source, reading, progress)
    if isinstance(source, str):
        return table_from_text(source, tr("Pasted table"), reading, progress)
    assert source
    x, y = source.points().T
    return table_from_columns(tr(source.title), {"x": x, "y": y})


def _fitted(recipe: Recipe, table: Table) -> tuple[Recipe, Pairs]:
    """Keep the columns that were chosen if the table still has them, and otherwise guess."""
    if recipe.columns:
        with suppress(GridLensError):
            return map_columns(recipe, table.column), {}
    columns, pairs = guess_coordinates(table)
    used = sorted({column for pair in pairs for column in pair})
    values = dict(zip(used, table.some_numbers(used, SKETCHED).T, strict=True)) if used else {}
    points = {pair: np.column_stack([values[column] for column in pair]) for pair in pairs}
    return _afresh(recipe, columns), points


def _afresh(recipe: Recipe, columns: tuple[int, ...]) -> Recipe:
    kept = Recipe(reading=recipe.reading, clustering=recipe.clustering, boundary=recipe.boundary)
    return replace(kept, columns=columns)


class Opener(QObject):
    refused = Signal(str, object)  # the cause, and remedies for the message bar
    guessed = Signal(object)  # pairs of columns to pick from
    series_opened = Signal()
    toured = Signal(object)  # the tour whose points were just opened, or None for any others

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
        self._document.opened.connect(self._follow_source)

    @property
    def can_read_again(self) -> bool:
        return self._source is not None

    def browse(self) -> None:
        folder = next((path.parent for path in self._preferences.recent()), Path.cwd())
        types = {tr("Tables and projects"): (*READ_SUFFIXES, PROJECT_SUFFIX)}
        if path := questions.file_to_open(self._window, tr("Open"), folder, types):
            self.open_path(path)

    def browse_folder(self) -> None:
        start = next((path.parent for path in self._preferences.recent()), Path.cwd())
        if folder := questions.folder_to_open(self._window, tr("Open a folder"), start):
            self.open_path(folder)

    def open_path(self, path: Path, *others: Path) -> None:
        """Several files, or a folder, make a series."""
        if others or path.is_dir():
            paths = sorted(
                (one.absolute() for one in (path, *others)), key=lambda one: natural_order(str(one))
            )
            self._runner.replace(partial(load_series, paths), self._loaded)
        elif path.absolute() == self._source:
            self.reload()
        else:
            self._load(Request(path.absolute()))

    def open_sample(self, sample: Sample) -> None:
        clustering = CLUSTERERS[sample.clustering].settings() if sample.clustering else None
        boundary = BOUNDARY_FINDERS[sample.boundary].settings() if sample.boundary else None
        self._load(Request(sample, Recipe(clustering=clustering, boundary=boundary)))

    def open_tour(self, tour: Tour) -> None:
        self._load(Request(tour, tour.recipe))

    def draw(self) -> None:
        edits = Edits(Recipe(columns=(0, 1), geometry=GEOMETRY), drawn=True)
        self._runner.cancel()
        self._adopt(Loaded(Request(None), drawn_table(tr("Drawing")), edits))

    def paste(self) -> None:
        self.open_mime(QApplication.clipboard().mimeData())

    def open_mime(self, data: QMimeData | None) -> None:
        if data and (files := [url for url in data.urls() if url.isLocalFile()]):
            self.open_path(*(Path(url.toLocalFile()) for url in files))
        elif data and data.text().strip():
            self._load(Request(data.text()))
        else:
            self.refused.emit(tr("There is no table to paste. Copy some cells first."), ())

    def reload(self) -> None:
        if self._source is not None:
            self._load(self._again(self._source))

    def read_dates(self, order: str) -> None:
        if self._source is not None:
            request = self._again(self._source)
            reading = replace(request.recipe.reading, dates=order)
            self._load(replace(request, recipe=replace(request.recipe, reading=reading)))

    def change_reading(self) -> None:
        if self._source is not None:
            self._preview(self._again(self._source), "")

    def _follow_source(self) -> None:
        """In a series, the open table changes from part to part."""
        if self._document.table and self._document.table.source:
            self._source = self._document.table.source

    def _again(self, source: Path | str) -> Request:
        assert self._document.table
        by_name = map_columns(self._document.recipe, partial(name_or_index, self._document.table))
        return Request(source, by_name, again=True)

    def _load(self, request: Request) -> None:
        self._runner.replace(partial(load, request), self._loaded)

    def _loaded(self, loaded: Loaded) -> None:
        request, problem = loaded.request, loaded.problem
        remedies = (
            [(tr("Choose other columns"), partial(self._adopt, loaded))] if loaded.table else []
        )
        if problem is None:
            self._adopt(loaded)
        elif isinstance(problem, SourceMoved):
            self._locate(request, problem)
        elif isinstance(problem, SourceChanged):
            detail = tr("Its rows will be clustered again, and the names will follow their points.")
            if questions.choose(self._window, str(problem), detail, [tr("Open anyway")]) == 0:
                self._load(replace(request, accept_changed=True))
        elif isinstance(problem, Ambiguous) and _has_preview(request):
            self.refused.emit(_cause(loaded), remedies)
            self._preview(request, str(problem))
        else:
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
        assert isinstance(request.source, Path | str)
        dialog = ReadingDialog(self._window, request.source, request.recipe.reading, cause)
        if dialog.exec():
            recipe: Recipe = replace(request.recipe, reading=dialog.reading)
            self._load(replace(request, recipe=recipe))
        dialog.deleteLater()

    def _adopt(self, loaded: Loaded) -> None:
        if loaded.request.again and loaded.request.source == self._source:
            self._reload(loaded)
        else:
            self._once_work_is_safe(partial(self._start, loaded))

    def _reload(self, loaded: Loaded) -> None:
        document, old, new = self._document, self._document.table, loaded.table
        assert old and new
        if (old.digest, old.reading) == (new.digest, new.reading):
            self._document.news.emit(tr("{name} has not changed", name=new.name))
            return
        finish_typing()
        edits = replace(document.edits, recipe=loaded.edits.recipe, selection=None, saved=None)
        if (region := document.edits.selection) and region.rows is None:
            with suppress(GridLensError):  # its columns are gone
                region = region.map_columns(lambda one: new.column(name_or_index(old, one)))
                edits = replace(edits, selection=region)
        untouched = not document.unsaved and document.project_path is None
        document.reload(new, edits, loaded.points)
        if loaded.pairs:
            self.guessed.emit(loaded.pairs)
        if untouched:
            document.history.setClean()

    def _start(self, loaded: Loaded) -> None:
        document, table, request = self._document, loaded.table, loaded.request
        assert table
        source = request.source
        document.project_path = source if isinstance(source, Path) and loaded.view else None
        document.seen = loaded.seen
        self._source = source if isinstance(source, str) else table.source
        if isinstance(source, Path):
            self._preferences.remember(source)
        document.start(table, loaded.edits, loaded.points)
        self.guessed.emit(loaded.pairs)
        if loaded.edits.series.files or loaded.edits.recipe.part:
            self.series_opened.emit()
        self.toured.emit(source if isinstance(source, Tour) else None)
        if isinstance(source, str) or request.accept_changed or request.moved_to:
            document.history.resetClean()
        if loaded.view and loaded.points:
            self._presentation.restore(loaded.view)
        if loaded.problem:
            self.refused.emit(str(loaded.problem), ())


def _cause(loaded: Loaded) -> str:
    """The earlier work is still on show, so say which file the problem is in."""
    source, cause = loaded.request.source, str(loaded.problem)
    if isinstance(source, Path) and source.name not in cause:
        return f"{source.name}: {cause}"
    return cause


def _has_preview(request: Request) -> bool:
    source = request.source
    if isinstance(source, Path):
        return not is_project(source) and source.is_file()
    return isinstance(source, str)
