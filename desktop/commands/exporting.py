"""Write rows, tables, outlines and pictures, and copy the result for use elsewhere."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from gridlens.desktop.dialogs import questions
from gridlens.desktop.dialogs.figure import FigureDialog
from gridlens.desktop.dialogs.questions import FileTypes
from gridlens.desktop.dialogs.reference_system import SystemDialog
from gridlens.desktop.dialogs.underlays import UnderlayDialog
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.runner import Runner
from gridlens.desktop.widgets.controls import finish_typing
from gridlens.engine.analysis import Analysis
from gridlens.engine.arrays import Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.place import UnknownSystem, place_of_axes, place_of_rows
from gridlens.engine.files.formats import LAYER_SUFFIXES, TABLE_SUFFIXES, WRITE_SUFFIXES, is_layer
from gridlens.engine.language import tr
from gridlens.engine.pipeline import export_labels
from gridlens.engine.recipe import as_command, as_python, save_source
from gridlens.engine.render.animation import save_animation
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.view import View

ANIMATION_SIZE = (880, 660)


class Exporter(QObject):
    """Each command takes the result as it stands when the command is given."""

    def __init__(
        self,
        window: QWidget,
        presentation: Presentation,
        runner: Runner,
        view: Callable[[], View],
        chosen_view: Callable[[], View | None],
    ) -> None:
        super().__init__(window)
        self._window, self._runner, self._view = window, runner, view
        self._presentation, self._document = presentation, presentation.document
        self._chosen_view = chosen_view
        self._animation_size, self._suffix = ANIMATION_SIZE, ".png"  # as last chosen
        self.underlays: UnderlayDialog | None = None
        self._waiting: Callable[[], object] | None = None
        self._document.runner.busy_changed.connect(self._resume)

    def after_typing(self, export: Callable[[], object]) -> None:
        """A value that was typed a moment ago gets its run first."""
        finish_typing()
        self._waiting = export
        self._resume()

    def rows(self) -> None:
        self._rows(tr("Export the rows"), "-clustered", lambda: None)

    def selection(self) -> None:
        points = self._document.selection.value
        self._rows(tr("Export the selection"), "-selection", lambda: points)

    def members(self) -> None:
        label, found = self._presentation.highlighted, self._document.clustering
        if label is not None and found:
            ending = f"-cluster-{label}"
            self._rows(tr("Export the rows"), ending, lambda: np.flatnonzero(found.labels == label))

    def cluster_table(self) -> None:
        write = self._current().export_summary
        self._write(
            self._ask(tr("Export the cluster table"), "-clusters.csv", _types(TABLE_SUFFIXES)),
            write,
        )

    def differences(self) -> None:
        write, title = self._current().export_differences, tr("Export the differences")
        self._write(self._ask(title, "-differences.csv", _types(TABLE_SUFFIXES)), write)

    def heat_map(self) -> None:
        shown, save = self._presentation, self._current().save_heat_map
        write = partial(save, cluster=shown.highlighted, measure=shown.heat_measure)
        types = {"PNG": (".png",), "SVG": (".svg",), "PDF": (".pdf",)}
        self._write(self._ask(tr("Export the heat map"), "-heat-map.png", types), write)

    def outlines(self) -> None:
        done, types = self._current(), _types(LAYER_SUFFIXES | {".csv": "CSV"})
        path = self._ask(tr("Export the outlines"), "-outlines.geojson", types)
        place = partial(place_of_axes, done.dataset, done.project.view.axes)
        self._write_placed(path, place, done, Analysis.export_outlines)

    def choose_crs(self, reason: str = "") -> bool:
        document = self._document
        if document.dataset is None:
            return False
        dialog = SystemDialog(
            self._window, document.dataset, document.edits.layer_options.crs, reason
        )
        if accepted := bool(dialog.exec()):
            document.change_layer_option("crs", dialog.chosen)
        dialog.deleteLater()
        return accepted

    def figure(self) -> None:
        shown, whole = self._presentation, self._whole_scene()
        dialog = FigureDialog(
            self._window, whole, self._scene(), self._chosen_view(), shown.figure, self._suffix
        )
        accepted = dialog.exec()
        options, view, self._suffix = dialog.options, dialog.view, dialog.suffix
        dialog.deleteLater()
        if not accepted:
            return
        shown.figure = options

        def save(path: Path, progress: Progress) -> None:
            from gridlens.engine.render.figure import save_figure  # slow to import

            save_figure(whole(progress), path, view, None, progress, options)

        types = {"PNG": (".png",), "SVG": (".svg",), "PDF": (".pdf",)}
        self._write(self._ask(tr("Export a figure"), self._suffix, types), save)

    def animation(self) -> None:
        title, types = tr("Export the step-through"), {"GIF": (".gif",), "WebP": (".webp",)}
        self._presentation.playback.hurried.emit()  # the action would leave a step's close-up
        scene, view = self._whole_scene(), self._view()
        path = self._ask(title, "-steps.gif", types)
        if path and (size := questions.ask_size(self._window, title, self._animation_size)):
            self._animation_size = size
            self._write(path, lambda to, task: save_animation(scene(task), to, view, size, task))

    def copy_picture(self) -> None:
        scene, view, options = self._whole_scene(), self._chosen_view(), self._presentation.figure

        def draw(progress: Progress) -> QImage:
            from gridlens.engine.render.figure import figure_pixels  # slow to import

            pixels = figure_pixels(scene(progress), view, None, options)
            height, width, _ = pixels.shape
            return QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888).copy()

        self._finish(draw, QApplication.clipboard().setImage, tr("Copied the picture"))

    def copy_methods(self) -> None:
        write, news = self._current().methods_paragraph, tr("Copied a paragraph on the methods")
        self._finish(write, QApplication.clipboard().setText, news)

    def choose_underlays(self) -> None:
        self.underlays = self.underlays or UnderlayDialog(self._window, self._presentation)
        self.underlays.show()
        self.underlays.raise_()
        if not self._document.edits.underlays:
            self.underlays.browse()

    def copy_python(self) -> None:
        self._copy_text(as_python, tr("Copied a Python script that gives these labels"))

    def copy_command(self) -> None:
        self._copy_text(as_command, tr("Copied a command that gives these labels"))

    def _resume(self) -> None:
        document = self._document
        if self._waiting and not (document.stale and document.runner.busy):
            export, self._waiting = self._waiting, None
            if not document.stale:  # otherwise the run failed or was cancelled, and says so
                export()

    def _rows(self, title: str, ending: str, points: Callable[[], Int64Array | None]) -> None:
        done = self._current()
        source, write = done.dataset.table.source, partial(export_labels, done.dataset, done.result)
        own = source.suffix.lower() if source else ""
        suffix = own if own in WRITE_SUFFIXES and own != ".gz" else ".csv"
        if done.membership.min_strength:
            title, ending = tr("Export the core members"), ending + "-core"
        path = self._ask(title, ending + suffix, _types(WRITE_SUFFIXES), rows=True)

        def export(done: Analysis, to: Path, task: Progress) -> None:
            write(to, points(), done.names, task, done.membership, done.project.layer_options)

        self._write_placed(path, partial(place_of_rows, done.dataset), done, export)

    def _write_placed(
        self,
        path: Path | None,
        place: Callable[[str | None], object],
        done: Analysis,
        write: Callable[[Analysis, Path, Progress], object],
    ) -> None:
        """Before a layer is written, ask for its reference system if that is not known."""
        options = self._document.edits.layer_options

        def is_known(_: Progress) -> bool:
            with suppress(UnknownSystem):
                return bool(place(options.crs))
            return False

        def go_on(known: bool) -> None:
            if known:
                placed = replace(done, project=replace(done.project, layer_options=options))
                self._write(path, partial(write, placed))
            elif self.choose_crs(
                tr("The layer needs its reference system to land in the right place.")
            ):
                self._write_placed(path, place, done, write)

        if path and is_layer(path):
            self._runner.append(is_known, go_on)
        else:
            go_on(True)

    def _copy_text(self, spell: Callable[..., str], news: str) -> None:
        done, path = self._current(), None
        if done.dataset.table.source is None:
            title = tr("Save the data, for the copy to read")
            if not (path := self._ask(title, ".csv", {"CSV": (".csv",)})):
                return

        def write(progress: Progress) -> str:
            if path:
                save_source(done.dataset.table, path, progress)
            project = done.project
            return spell(done.dataset, done.result, path, project.membership, project.layer_options)

        self._finish(write, QApplication.clipboard().setText, news)

    def _finish[T](
        self, work: Callable[[Progress], T], use: Callable[[T], object], news: str
    ) -> None:
        def done(made: T) -> None:
            use(made)
            self._document.news.emit(news)

        self._runner.append(work, done)

    def _current(self) -> Analysis:
        return self._document.analysis(self._presentation.view_state())

    def _scene(self) -> Scene:
        self._current()
        scene = self._presentation.scene()
        assert scene
        return scene

    def _whole_scene(self) -> Callable[[Progress], Scene]:
        """With its backdrop, which may not have been read yet."""
        scene, backdrop = self._scene(), self._presentation.backdrop_maker()
        return lambda progress: replace(scene, backdrop=backdrop(progress).parts)

    def _ask(self, title: str, ending: str, types: FileTypes, rows: bool = False) -> Path | None:
        """Only the table's own `rows` may replace its source."""
        table = self._document.table
        assert table
        suggestion = self._document.suggest_path(ending)
        path = questions.file_to_save(self._window, title, suggestion, types)
        if path and not table.came_from(path):
            underlays = [Path(one.path) for one in self._document.edits.underlays]
            if any(path.exists() and one.exists() and path.samefile(one) for one in underlays):
                question = tr("{name} lies beneath the points.", name=path.name)
                answer = questions.choose(self._window, question, "", [tr("Choose another name")])
                return None if answer is None else self._ask(title, ending, types, rows)
        elif path:
            question = tr("{name} is the file that you opened.", name=path.name)
            answers, detail = [tr("Choose another name")], tr("This would lose its rows.")
            if rows:
                answers.append(tr("Replace the original"))
                plain = tr("Replace it? Its fonts, borders and number formats are not kept.")
                detail = plain if table.given.sheet else tr("Replace it?")
            answer = questions.choose(self._window, question, detail, answers)
            if answer != 1:
                return None if answer is None else self._ask(title, ending, types, rows)
        return path

    def _write(self, path: Path | None, write: Callable[[Path, Progress], object]) -> None:
        if path:
            self._document.export_folder = path.parent
            news = tr("Exported {name}", name=path.name)
            self._finish(partial(write, path), lambda _: None, news)


def _types(titles: Mapping[str, str]) -> FileTypes:
    return {tr(title): (suffix,) for suffix, title in titles.items()}
