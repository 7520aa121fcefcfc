"""Save the project, and make sure that unsaved work is never dropped unasked."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from gridlens.desktop.dialogs import questions
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.model.series import SeriesModel
from gridlens.desktop.preferences import Preferences
from gridlens.desktop.runner import Runner
from gridlens.desktop.widgets.controls import finish_typing
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.project.store import PROJECT_SUFFIX, ProjectChanged, save_project
from gridlens.engine.render.view import View


class Saver(QObject):
    failed = Signal(object)

    def __init__(
        self,
        window: QWidget,
        presentation: Presentation,
        series: SeriesModel,
        runner: Runner,
        preferences: Preferences,
        view: Callable[[], View],
    ) -> None:
        super().__init__(window)
        self._window, self._runner, self._preferences = window, runner, preferences
        self._presentation, self._document, self._view = presentation, presentation.document, view
        self._series = series

    def once_work_is_safe(self, go_on: Callable[[], object]) -> None:
        """Go on when there is nothing unsaved, or the user has saved it or given it up."""
        finish_typing()
        table = self._document.table
        if table is None or not self._document.unsaved:
            go_on()
            return
        question = tr("Save your work on {name} as a project?", name=table.name)
        detail = tr("Otherwise its settings and cluster names are lost.")
        if self._document.edits.drawn:
            detail = tr("Otherwise the drawing is lost.")
        answer = questions.choose(self._window, question, detail, [tr("Save"), tr("Don't save")])
        if answer == 0:
            self.save(then=go_on)
        elif answer == 1:
            go_on()

    def save(self, then: Callable[[], object] | None = None) -> None:
        finish_typing()
        if path := self._document.project_path or self._ask_path():
            self._write(path, then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        finish_typing()
        if path := self._ask_path():
            self._write(path, then)

    def _ask_path(self) -> Path | None:
        suggestion = self._document.project_path or self._document.suggest_path(PROJECT_SUFFIX)
        types = {tr("GridLens project"): (PROJECT_SUFFIX,)}
        return questions.file_to_save(self._window, tr("Save the project"), suggestion, types)

    def _write(self, path: Path, then: Callable[[], object] | None) -> None:
        document, table, edits = self._document, self._document.table, self._document.edits
        assert table
        make = self._series.project_maker(self._presentation.view_state(self._view()))
        seen = document.seen

        def write(progress: Progress) -> ProjectChanged | None:
            try:
                save_project(path, table, make(progress), progress, seen)
            except ProjectChanged as conflict:
                return conflict
            return None

        def done(conflict: ProjectChanged | None) -> None:
            if conflict:
                self._resolve(conflict, path, table, then)
                return
            self._preferences.remember(path)
            if document.seen is seen:  # it is still the open work
                document.project_path = path
                if (document.table, document.edits) == (table, edits):
                    document.history.setClean()
            self._document.news.emit(tr("Saved {name}", name=path.name))
            if then:
                self.once_work_is_safe(then)

        self._runner.append(write, done)

    def _resolve(
        self, conflict: ProjectChanged, path: Path, table: Table, then: Callable[[], object] | None
    ) -> None:
        if table is not self._document.table:
            self.failed.emit(conflict)
            return
        answers = [tr("Save under another name…"), tr("Replace it")]
        detail = tr("Replacing it loses the changes that were made there.")
        answer = questions.choose(self._window, str(conflict), detail, answers)
        if answer == 0:
            self.save_as(then)
        elif answer == 1:
            self._document.seen.pop(path.resolve(), None)
            self._write(path, then)
