"""Split a table into a series, turn to another part, and export what all the parts give."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import cast

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication, QWidget

from gridlens.desktop.dialogs import questions
from gridlens.desktop.model.series import SeriesModel
from gridlens.desktop.runner import Runner
from gridlens.desktop.widgets.controls import finish_typing
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.formats import TABLE_SUFFIXES, WRITE_SUFFIXES
from gridlens.engine.files.read import read_table
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.project.edits import Edits, SavedResult
from gridlens.engine.project.parts import Part, Series, by_column, parts_of
from gridlens.engine.project.store import spare_files, with_saved_part
from gridlens.engine.recipe import map_columns, name_or_index
from gridlens.engine.series import (
    export_pooled,
    export_rows_of_parts,
    series_as_command,
    series_as_python,
)


class SeriesCommands(QObject):
    def __init__(
        self, window: QWidget, series: SeriesModel, reading: Runner, writing: Runner
    ) -> None:
        super().__init__(window)
        self._window, self._reading, self._writing = window, reading, writing
        self._series, self._document = series, series.document

    def split_by(self, column: int | None) -> None:
        table, shown, document = self._document.table, self._series.shown, self._document
        assert table
        recipe = replace(document.recipe, part=None if column is None else by_column(column))

        def first(progress: Progress) -> Part:
            return parts_of(table, recipe, shown.file, progress)[0]

        def split(part: Part) -> None:
            if document.table is table:
                document.put(tr("Split into a series"), self._turned(table, part))

        self._reading.replace(first, split)

    def leave(self) -> None:
        """The file on show stays open."""
        document = self._document
        if document.recipe.part:
            self.split_by(None)
        else:
            document.put(tr("Leave the series"), replace(document.edits, series=Series()))

    def show(self, part: Part) -> None:
        finish_typing()
        document, series = self._document, self._series
        table, files = document.table, document.edits.series.files
        reading = document.recipe.reading
        assert table
        recipe = map_columns(
            replace(document.recipe, corrections=()), partial(name_or_index, table)
        )
        named = Edits(recipe, series=document.edits.series, drawn=document.edits.drawn)
        table = series.opened.get(part.source) if files and part.source else table

        def read(progress: Progress) -> tuple[Table, SavedResult | None]:
            try:
                own = table or read_table(cast(Path, part.source), reading, progress)
                if not named.series.packed:
                    return own, None
                recipe = map_columns(replace(named.recipe, part=part.filter), own.column)
                return own, with_saved_part(own, replace(named, recipe=recipe)).saved
            except GridLensError as error:
                raise GridLensError("{name}: {cause}", name=part.name, cause=error) from error

        def turn(table: Table, saved: SavedResult | None = None) -> None:
            if document.edits.series.files == files and part.key != series.shown.key:
                try:
                    document.turn(table, replace(self._turned(table, part), saved=saved))
                except GridLensError as error:  # it lacks one of the columns
                    self._reading.failed.emit(error)

        if table and not named.series.packed:
            self._reading.cancel()
            turn(table)
        else:
            self._reading.replace(read, lambda found: turn(*found))

    def export_pooled(self) -> None:
        finish_typing()
        run = self._series.runs()

        def write(path: Path, progress: Progress) -> None:
            export_pooled([one.result for one in run(progress)], path, progress)

        self._export(tr("Export the pooled table"), "-pooled.csv", TABLE_SUFFIXES, write)

    def export_rows(self) -> None:
        finish_typing()
        assert self._document.table
        write = partial(export_rows_of_parts, self._document.table, self._series.project)
        self._export(tr("Export the rows"), "-clustered.csv", WRITE_SUFFIXES, write)

    def copy_command(self) -> None:
        self._copy(series_as_command, tr("Copied a command that gives this pooled table"))

    def copy_python(self) -> None:
        self._copy(series_as_python, tr("Copied a Python script that gives this pooled table"))

    def _turned(self, table: Table, part: Part) -> Edits:
        assert self._document.table
        edits = self._document.edits
        recipe = map_columns(edits.recipe, partial(name_or_index, self._document.table))
        if part.key == self._series.shown.key:
            return edits
        edits = replace(edits, recipe=recipe).turned(self._series.shown, part)
        return replace(edits, recipe=map_columns(edits.recipe, table.column))

    def _copy(self, spell: Callable[..., str], news: str) -> None:
        finish_typing()
        try:
            QApplication.clipboard().setText(spell(self._document.table, self._series.project))
            self._document.news.emit(news)
        except GridLensError as error:
            self._writing.failed.emit(error)

    def _export(
        self,
        title: str,
        ending: str,
        suffixes: dict[str, str],
        write: Callable[[Path, Progress], None],
    ) -> None:
        document, table = self._document, self._document.table
        assert table
        files, suggestion = document.edits.series.files, document.suggest_path(ending)
        if files:  # in their folder, it would be taken for a part the next time
            folder = files[0].parent
            suggestion = (document.export_folder or folder.parent) / (folder.name + ending)
        types = {tr(name): (suffix,) for suffix, name in suffixes.items()}
        if path := questions.file_to_save(self._window, title, suggestion, types):
            document.export_folder, news = path.parent, tr("Exported {name}", name=path.name)

            def work(progress: Progress) -> None:
                spare_files(filter(None, (table.source, *files)), path)
                write(path, progress)

            self._writing.append(work, lambda _: document.news.emit(news))
