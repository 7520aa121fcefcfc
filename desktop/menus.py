"""Every command, in the menus and on the toolbar, enabled when it can be carried out."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtCore import QObject, QSize
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from gridlens.desktop.canvas_area import CanvasArea
from gridlens.desktop.commands.correcting import Corrector
from gridlens.desktop.commands.exporting import Exporter
from gridlens.desktop.commands.opening import Opener
from gridlens.desktop.commands.saving import Saver
from gridlens.desktop.commands.series import SeriesCommands
from gridlens.desktop.dialogs.help import MethodsDialog, show_about
from gridlens.desktop.model.drawing import PENS
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.panels.timeline import Timeline
from gridlens.desktop.preferences import LANGUAGES, Preferences
from gridlens.desktop.sidebar import Sidebar
from gridlens.desktop.theme import Theme
from gridlens.desktop.widgets.controls import (
    action_button,
    command,
    drop_down,
    one_of,
    set_keys_and_icon,
)
from gridlens.desktop.widgets.text import menu_text
from gridlens.engine.language import tr
from gridlens.engine.methods.registry import method_of
from gridlens.resources.samples import SAMPLES
from gridlens.resources.tours import EXAMPLES, TOURS

Key = QKeySequence.StandardKey
SEPARATOR = None


class Menus(QObject):
    def __init__(
        self,
        presentation: Presentation,
        opener: Opener,
        saver: Saver,
        exporter: Exporter,
        corrector: Corrector,
        series: SeriesCommands,
        parent: QObject,
    ) -> None:
        super().__init__(parent)
        self._presentation, self._opener = presentation, opener
        document = self._document = presentation.document
        self._corrector = corrector
        new = partial(command, self)

        def export(text: str, act: Callable[[], object], keys: str = "") -> QAction:
            return new(text, partial(exporter.after_typing, act), keys)

        self.open = new(tr("&Open…"), opener.browse, Key.Open, "open")
        self.open_folder = new(tr("Open a fol&der as a series…"), opener.browse_folder)
        self.paste = new(tr("&Paste a table"), opener.paste, Key.Paste)
        self.draw = new(tr("Dra&w your own points"), opener.draw, Key.New)
        self.reload = new(tr("Re&load the file"), opener.reload, "Ctrl+R")
        self.change_reading = new(tr("&How the file is read…"), opener.change_reading)
        self.choose_crs = new(tr("Re&ference system…"), exporter.choose_crs)
        self.save = new(tr("&Save project"), saver.save, Key.Save)
        self.save_as = new(tr("Save project &as…"), saver.save_as, "Ctrl+Shift+S")
        self.export_rows = export(tr("&Rows with labels…"), exporter.rows, "Ctrl+E")
        self.export_selection = export(tr("&Selected rows…"), exporter.selection)
        self.export_members = export(tr("Rows of the c&hosen cluster…"), exporter.members)
        self.export_table = export(tr("&Cluster table…"), exporter.cluster_table)
        self.export_heat_map = export(tr("Hea&t map…"), exporter.heat_map)
        self.export_differences = export(tr("Table of &differences…"), exporter.differences)
        self.difference_exports = (self.export_heat_map, self.export_differences)
        self.export_outlines = export(tr("&Outlines…"), exporter.outlines)
        self.export_figure = export(tr("&Figure…"), exporter.figure, "Ctrl+Shift+E")
        self.export_animation = export(tr("&Animation of the steps…"), exporter.animation)
        self.copy_picture = export(tr("Copy the p&icture"), exporter.copy_picture, "Ctrl+Shift+C")
        self.copy_python = export(tr("Copy as P&ython"), exporter.copy_python)
        self.copy_command = export(tr("Copy as co&mmand"), exporter.copy_command)
        self.copy_methods = export(tr("Copy me&thods paragraph"), exporter.copy_methods)
        self.underlays = new(
            tr("Layers and images &beneath the points…"), exporter.choose_underlays
        )
        self.export_pooled = new(tr("&Pooled table…"), series.export_pooled)
        self.export_series_rows = new(
            tr("Rows of all the values, with labels…"), series.export_rows
        )
        self.copy_series_python = new(tr("Copy the series as Python"), series.copy_python)
        self.copy_series_command = new(tr("Copy the series as command"), series.copy_command)
        self.series_exports = (
            self.export_series_rows,
            self.copy_series_python,
            self.copy_series_command,
        )
        self.undo = new(tr("&Undo"), document.history.undo, Key.Undo, "undo")
        self.redo = new(tr("&Redo"), document.history.redo, Key.Redo, "redo")
        self.narrow = new(tr("Cluster &only the selection"), document.narrow_to_selection)
        self.widen = new(tr("Back to &all rows"), document.use_all_rows)
        self.deselect = new(tr("C&lear the selection") + "\tEsc", self._deselect)
        self.rerun = new(tr("&Run again"), document.rerun, "F5")
        self.cluster_exports = (self.export_members, self.export_table, self.export_outlines)
        self._with_data: list[QAction] = [self.save, self.save_as, self.choose_crs, self.underlays]

    def install(
        self,
        window: QMainWindow,
        canvas_area: CanvasArea,
        timeline: Timeline,
        sidebar: Sidebar,
        theme: Theme,
        preferences: Preferences,
        cancel: Callable[[], object],
    ) -> None:
        self._preferences = preferences
        new, bar = partial(command, self), window.menuBar()
        self.recent = QMenu(tr("Open &recent"), window)
        self.recent.aboutToShow.connect(self._list_recent)
        samples = _menu(
            QMenu(tr("Open a sa&mple"), window),
            (new(tr(one.title), partial(self._opener.open_sample, one)) for one in SAMPLES),
        )
        files: tuple[QAction, ...] = (
            self.export_rows,
            self.export_selection,
            *self.cluster_exports,
            self.export_differences,
        )
        files += (self.export_pooled, self.export_series_rows)
        pictures = (self.export_figure, self.export_heat_map, self.export_animation)
        copies = (self.copy_picture, self.copy_methods, self.copy_python, self.copy_command)
        export = _menu(QMenu(tr("&Export"), window), (*files, SEPARATOR, *pictures))
        leave = new(tr("&Quit"), window.close, "Ctrl+Q")
        leave.setMenuRole(QAction.MenuRole.QuitRole)
        _menu(
            bar.addMenu(tr("&File")),
            (self.open, self.open_folder, self.recent, samples, self.draw),
            (self.reload, self.change_reading),
            (self.choose_crs, self._corrector.apply, SEPARATOR),
            (self.save, self.save_as, export, SEPARATOR, leave),
        )
        _menu(
            bar.addMenu(tr("&Edit")),
            (self.undo, self.redo, SEPARATOR, *copies, self.paste, SEPARATOR),
            (self.narrow, self.widen, self.deselect, SEPARATOR),
            (self._corrector.cluster_menu, self._corrector.selection_menu),
        )

        tools = {"pan": tr("Pan and inspect"), "rectangle": tr("Rectangle"), "lasso": tr("Lasso")}
        tools |= {pen: tr(title) for pen, title in PENS.items()}
        self.tools = one_of(self, tools, "pan", canvas_area.set_tool)
        for key, (tool, action) in enumerate(self.tools.items(), start=1):
            set_keys_and_icon(action, f"Alt+{key}", tool)
        self.pens = [self.tools[pen] for pen in PENS]
        self._drawable = False
        self.three_d = new(tr("3-D"), self._switch_three_d, "Alt+0", "cube")
        self.three_d.setCheckable(True)
        canvas_area.region_selected.connect(self.tools["pan"].trigger)
        self.fit = new(tr("&Fit the data"), canvas_area.canvas.fit, "Ctrl+0", "fit")
        self.select_view = new(tr("Select what is in &view"), canvas_area.select_view, "Ctrl+A")
        looks = {"system": tr("As the system"), "light": tr("Light"), "dark": tr("Dark")}
        self.themes = one_of(self, looks, theme.choice, partial(self._choose_theme, theme))
        tongues = {"system": tr("As the system"), **LANGUAGES}
        chosen = preferences.get("language", "system")
        self.languages = one_of(self, tongues, chosen, self._choose_language)
        pages = tuple(sidebar.switches.values())
        _menu(
            bar.addMenu(tr("&View")),
            (*self.tools.values(), SEPARATOR, self.three_d, self.fit, self.select_view),
            (SEPARATOR, *pages, SEPARATOR, self.underlays, SEPARATOR),
            (_menu(QMenu(tr("&Theme"), window), self.themes.values()),),
            (_menu(QMenu(tr("&Language"), window), self.languages.values()),),
        )
        _menu(
            bar.addMenu(tr("&Run")),
            (self.rerun, new(tr("&Cancel"), cancel, "Ctrl+."), SEPARATOR),
            (*timeline.transport, timeline.refusal, SEPARATOR, timeline.follow),
        )
        about = new(tr("&About GridLens"), partial(show_about, window))
        about.setMenuRole(QAction.MenuRole.AboutRole)
        explain = new(tr("How the &methods work"), partial(self._explain, window), Key.HelpContents)
        tours, examples = (
            [new(tr(one.title), partial(self._opener.open_tour, one)) for one in group]
            for group in (TOURS, EXAMPLES)
        )
        _menu(
            bar.addMenu(tr("&Help")),
            (explain, SEPARATOR, *tours, SEPARATOR, *examples, SEPARATOR, about),
        )

        self._with_data += [self.fit, self.select_view]
        self._with_data += [one for one in self.tools.values() if one not in self.pens]
        self._with_data += [*pages, self.rerun]
        sharing = _menu(QMenu(window), (*files, SEPARATOR, *pictures, SEPARATOR, *copies))
        steps = sidebar.switches["steps"]
        timeline.add_switch(steps)
        shown = dict.fromkeys(["clusters", "heat", *sidebar.switches])
        self._toolbar = self._make_toolbar(
            sharing, {key: sidebar.switches[key] for key in shown if key != "steps"}
        )
        window.addToolBar(self._toolbar)
        document = self._document
        for signal in (document.edited, document.stale_changed, document.selection.changed):
            signal.connect(self._refresh)
        document.history.indexChanged.connect(self._refresh)
        self._presentation.highlight_changed.connect(self._refresh)
        self._presentation.options_changed.connect(self._refresh_view)
        self._presentation.result_changed.connect(self._refresh_view)
        document.started.connect(self._forget_drawing)
        self._refresh()
        self._refresh_view()

    def _make_toolbar(self, sharing: QMenu, pages: dict[str, QAction]) -> QToolBar:
        toolbar = QToolBar(tr("Tools"), movable=False, iconSize=QSize(18, 18))
        toolbar.toggleViewAction().setVisible(False)
        toolbar.addWidget(action_button(self.open, text=True))
        export = action_button(command(self, tr("Export"), None, icon="export"), text=True)
        drop_down(export, sharing)
        export.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        toolbar.addWidget(export)
        tools = (one for one in self.tools.values() if one not in self.pens)
        for group in ((self.undo, self.redo), (*tools, self.fit)):
            toolbar.addSeparator()
            for action in group:
                toolbar.addWidget(action_button(action))
        self._three_d_button = toolbar.addWidget(action_button(self.three_d, text=True))
        spring = QWidget()
        spring.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        toolbar.addWidget(spring)
        buttons = {key: toolbar.addWidget(action_button(pages[key], text=True)) for key in pages}
        self._series_button = buttons["series"]  # which shows only in a series
        return toolbar

    def _refresh(self) -> None:
        document, history = self._document, self._document.history
        current = document.result is not None and not document.stale
        found = current and bool(document.result and document.result.outcomes)
        repeatable = found and not document.stored
        clusters = current and bool(document.clustering and len(document.clustering.sizes))
        selected = document.selection.value is not None and len(document.selection.value) > 0
        rules = (
            (self._with_data, document.table is not None),
            ((self.save, self.save_as), document.table is not None and not document.blank),
            ((self.reload, self.change_reading), self._opener.can_read_again),
            ((self.export_figure, self.copy_picture), current),
            ((self.export_rows, self.copy_methods), found),
            ((self.export_animation, self.copy_python, self.copy_command), repeatable),
            ((self.export_table, self.export_outlines, *self.difference_exports), clusters),
            ((self.export_members,), clusters and self._presentation.highlighted is not None),
            ((self.export_selection,), current and selected),
            ((self.narrow,), selected),
            ((self.export_pooled,), document.recipe.clustering is not None),
            ((self.widen,), bool(document.recipe.within or document.recipe.where)),
            ((self.undo,), history.canUndo()),
            ((self.redo,), history.canRedo()),
        )
        for actions, enabled in rules:
            for action in actions:
                action.setEnabled(enabled)
        divided = document.recipe.part is not None
        in_series = divided or bool(document.edits.series.files)
        for action in (self._series_button, self.export_pooled, *self.series_exports):
            action.setVisible(divided if action is self.export_series_rows else in_series)
        self._toolbar.setVisible(document.table is not None)
        undone, redone = history.undoText(), history.redoText()
        self.undo.setText(tr("&Undo: {change}", change=undone) if undone else tr("&Undo"))
        self.redo.setText(tr("&Redo: {change}", change=redone) if redone else tr("&Redo"))

    def _refresh_view(self) -> None:
        shown, dataset = self._presentation, self._document.dataset
        turned = shown.z_column is not None
        self.three_d.setChecked(turned)
        self.three_d.setEnabled(bool(shown.spare_columns))
        self._three_d_button.setVisible(turned or bool(dataset and len(dataset.columns) > 2))
        earlier, self._drawable = self._drawable, shown.drawable
        if not self._drawable and any(pen.isChecked() for pen in self.pens):
            self.tools["pan"].trigger()
        for pen in self.pens:
            pen.setVisible(self._document.edits.drawn)
            pen.setEnabled(self._drawable)
        if self._drawable and not earlier and self._document.blank:
            self.pens[0].trigger()

    def _forget_drawing(self) -> None:
        self._drawable = False

    def _switch_three_d(self) -> None:
        self._presentation.set_three_d(self.three_d.isChecked())

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in self._preferences.recent():
            opening = partial(self._opener.open_path, path)
            self.recent.addAction(command(self.recent, menu_text(str(path)), opening))
        forget = command(
            self.recent, tr("Clear the list"), lambda: self._preferences.set_recent([])
        )
        forget.setEnabled(not self.recent.isEmpty())
        _menu(self.recent, (SEPARATOR, forget))

    def _deselect(self) -> None:
        self._document.select(None)
        self._presentation.highlight(None)
        self._presentation.point_out(None)
        self._presentation.inspection.inspect(None)

    def _explain(self, window: QWidget) -> None:
        settings = self._document.recipe.clustering or self._document.recipe.boundary
        MethodsDialog(window, method_of(settings).key if settings else "auto").show()

    def _choose_theme(self, theme: Theme, choice: str) -> None:
        self._preferences.put("theme", choice)
        theme.choose(choice)

    def _choose_language(self, choice: str) -> None:
        self._preferences.put("language", choice)
        self._document.news.emit(tr("The language changes when GridLens is next opened"))


def _menu(menu: QMenu, *groups: Iterable[QAction | QMenu | None]) -> QMenu:
    for entry in (entry for group in groups for entry in group):
        if entry is None:
            menu.addSeparator()
        elif isinstance(entry, QMenu):
            menu.addMenu(entry)
        else:
            menu.addAction(entry)
    return menu
