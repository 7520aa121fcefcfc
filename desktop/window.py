"""The main window: it lays out the parts and connects them."""

from functools import partial

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeyEvent
from PySide6.QtWidgets import QMainWindow, QScrollArea, QSplitter, QStackedWidget

from gridlens.desktop.canvas_area import CanvasArea
from gridlens.desktop.commands.correcting import Corrector
from gridlens.desktop.commands.exporting import Exporter
from gridlens.desktop.commands.opening import Opener
from gridlens.desktop.commands.saving import Saver
from gridlens.desktop.commands.series import SeriesCommands
from gridlens.desktop.dialogs.help import MethodsDialog, ReportDialog
from gridlens.desktop.menus import Menus
from gridlens.desktop.model.assessment import Assessment
from gridlens.desktop.model.document import Document
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.model.series import SeriesModel
from gridlens.desktop.panels.bars import MessageBar, SelectionBar
from gridlens.desktop.panels.clusters import ClustersPanel
from gridlens.desktop.panels.compare import ComparePanel
from gridlens.desktop.panels.data import DataPanel
from gridlens.desktop.panels.differences import DifferencesPanel
from gridlens.desktop.panels.drawing import DrawingBar
from gridlens.desktop.panels.filters import FiltersPanel
from gridlens.desktop.panels.guess import GuessBar
from gridlens.desktop.panels.inspector import InspectorPanel
from gridlens.desktop.panels.method import MethodPanel
from gridlens.desktop.panels.parts import PartsBar
from gridlens.desktop.panels.rows import RowsPanel
from gridlens.desktop.panels.series import SeriesPanel
from gridlens.desktop.panels.settings_map import SettingsMapPanel
from gridlens.desktop.panels.status import StatusBar
from gridlens.desktop.panels.steps import StepsPanel
from gridlens.desktop.panels.timeline import Timeline
from gridlens.desktop.panels.tour import TourBar
from gridlens.desktop.panels.view import ViewPanel
from gridlens.desktop.panels.welcome import Welcome
from gridlens.desktop.preferences import Preferences
from gridlens.desktop.runner import Jobs
from gridlens.desktop.sidebar import Sidebar
from gridlens.desktop.theme import Theme
from gridlens.desktop.widgets.controls import finish_typing
from gridlens.desktop.widgets.layouts import MARGIN, STRETCH, column, holder
from gridlens.engine.files.dates import ORDERS
from gridlens.engine.files.options import CHOICE_LABELS, DayOrMonth
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS

USUAL_SIZE = QSize(1280, 800)
FRAME = QSize(4, 32)  # room for the title bar on a small screen
USUAL_WIDTHS = [290, 640, 350]


class Window(QMainWindow):
    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self.preferences = preferences
        self.theme = Theme(self, preferences.get("theme", "system"))
        self.jobs = Jobs(self)
        self._reading, self._writing = self.jobs.runner(), self.jobs.runner()
        self.document = Document(self.jobs)
        self.presentation = presentation = Presentation(self.document, self.jobs)
        self.canvas_area = CanvasArea(presentation)
        view = self.canvas_area.canvas.view
        self.series = SeriesModel(self.document, self.jobs)
        self.saver = Saver(self, presentation, self.series, self._writing, preferences, view)
        self.opener = Opener(
            self, presentation, self._reading, preferences, self.saver.once_work_is_safe
        )
        self.exporter = Exporter(
            self, presentation, self._writing, view, self.canvas_area.canvas.chosen_view
        )
        self.series_commands = SeriesCommands(self, self.series, self._reading, self._writing)
        self.corrector = Corrector(self, presentation, self.jobs)
        self.timeline = Timeline(presentation)
        self.messages = MessageBar(presentation)
        self.assessment = Assessment(self.document, self.jobs)
        self.status = StatusBar(self.document, self.jobs, self.assessment)
        self.sidebar = Sidebar()
        self.menus = Menus(
            presentation,
            self.opener,
            self.saver,
            self.exporter,
            self.corrector,
            self.series_commands,
            self,
        )
        self.report: ReportDialog | None = None
        self._may_close = False
        self._lay_out()
        self.menus.install(
            self,
            self.canvas_area,
            self.timeline,
            self.sidebar,
            self.theme,
            preferences,
            self.jobs.cancel_foremost,
        )
        self.drawing_bar = DrawingBar(presentation, self.canvas_area.drawing, self.menus.pens)
        self._middle.insertWidget(0, self.drawing_bar)
        self._connect()
        self._restore_layout()
        self._show_title()
        self.setAcceptDrops(True)

    @property
    def busy(self) -> bool:
        return self.jobs.foremost is not None or any(one.busy for one in self.canvas_area.canvases)

    def show_error(self, error: BaseException) -> None:
        """A plain message for what the user can fix, and a report for anything else."""
        if isinstance(error, DayOrMonth):
            orders = [
                (tr(CHOICE_LABELS[one]), partial(self.opener.read_dates, one)) for one in ORDERS
            ]
            self.messages.show_problem(str(error), orders)
        elif isinstance(error, GridLensError):
            self.messages.show_problem(str(error))
        elif isinstance(error, MemoryError):
            self.messages.show_problem(tr("There is not enough memory for this."))
        else:
            self.report = self.report or ReportDialog(self)
            self.report.show_error(error)

    def explain(self, method: str) -> None:
        MethodsDialog(self, method).show()

    def _lay_out(self) -> None:
        document, presentation, jobs = self.document, self.presentation, self.jobs
        self.data = DataPanel(document)
        self.clustering = MethodPanel(document, "clustering", tr("Clusters"), CLUSTERERS)
        self.boundary = MethodPanel(document, "boundary", tr("Boundaries"), BOUNDARY_FINDERS)
        self.view = ViewPanel(presentation)
        panels = column(
            self.data, self.clustering, self.boundary, self.view, STRETCH, margin=MARGIN, gap=12
        )
        controls = QScrollArea(widgetResizable=True)
        controls.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        controls.setWidget(holder(panels))
        controls.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        methods = self.clustering.choice.minimumSizeHint().width() + 3 * MARGIN  # and a scroll bar
        controls.setMinimumWidth(max(self.fontMetrics().horizontalAdvance("0" * 35), methods))

        self.clusters = ClustersPanel(
            presentation, jobs, self.menus.cluster_exports, self.corrector.cluster_menu
        )
        self.inspector = InspectorPanel(presentation)
        self.rows = RowsPanel(presentation, jobs)
        self.settings_map = SettingsMapPanel(presentation, jobs)
        self.compare = ComparePanel(presentation)
        self.sidebar.add("clusters", tr("Cluster table"), self.clusters)
        self.sidebar.add("point", tr("Why?"), self.inspector)
        self.sidebar.add("rows", tr("Rows"), self.rows)
        self.sidebar.add("map", tr("Settings map"), self.settings_map)
        self.sidebar.add("compare", tr("Compare"), self.compare)
        self.filters = FiltersPanel(document, jobs)
        self.sidebar.add("filter", tr("Filter"), self.filters)
        self.pooled = SeriesPanel(self.series, self.menus.export_pooled, self.menus.series_exports)
        self.sidebar.add("series", tr("Series"), self.pooled)
        self.parts = PartsBar(self.series)
        self.steps, self.tour = StepsPanel(presentation), TourBar(presentation)
        self.sidebar.add("steps", tr("Steps"), self.steps)
        self.differences = DifferencesPanel(presentation, jobs, self.menus.difference_exports)
        self.sidebar.add("heat", tr("Heat map"), self.differences)

        self.selection = SelectionBar(
            document, self.menus.export_selection, self.corrector.selection_menu
        )
        self.guess = GuessBar(document)
        self._middle = column(
            self.tour,
            self.parts,
            self.guess,
            self.selection,
            self.canvas_area,
            self.timeline,
            gap=0,
        )
        self._middle.setStretchFactor(self.canvas_area, 1)
        self._work = QSplitter(childrenCollapsible=False, handleWidth=1)
        for part in (controls, holder(self._middle), self.sidebar):
            self._work.addWidget(part)
        self._work.setStretchFactor(1, 1)
        self.welcome = Welcome(self.menus.open, self.menus.paste, self.menus.draw)
        self._pages = QStackedWidget()
        self._pages.addWidget(holder(column(self.messages, self.welcome, gap=0)))
        self._pages.addWidget(self._work)
        self.setCentralWidget(self._pages)
        self.setStatusBar(self.status)

    def _connect(self) -> None:
        self.jobs.failed.connect(self.show_error)
        self.canvas_area.failed.connect(self.show_error)
        self.canvas_area.drawing.stroking.connect(self.messages.hold)
        self.opener.refused.connect(self.messages.show_problem)
        self.opener.guessed.connect(self.guess.offer)
        self.saver.failed.connect(self.show_error)
        self.messages.names_requested.connect(lambda: self.sidebar.open("clusters"))
        self.document.news.connect(self._show_title)  # it may have been saved under a new name
        self.document.news.connect(self.status.announce)
        self.status.reading_requested.connect(self.menus.change_reading.trigger)
        self.welcome.sample_chosen.connect(self.opener.open_sample)
        self.clustering.explain_requested.connect(self.explain)
        self.boundary.explain_requested.connect(self.explain)
        self.canvas_area.canvas.frame_shown.connect(self.timeline.show_caption)
        self.canvas_area.canvas.frame_shown.connect(self._show_working)
        self.canvas_area.canvas.frame_shown.connect(self._assess)
        self.presentation.playback.studied.connect(self._show_steps)
        self.steps.visibility_changed.connect(self._house_histogram)
        self.steps.tour_requested.connect(self.opener.open_tour)
        self.welcome.tour_chosen.connect(self.opener.open_tour)
        self.opener.toured.connect(self.tour.begin)
        self.document.stale_changed.connect(self._assess)
        self.assessment.changed.connect(lambda: self.clustering.mark_levels(self.assessment))
        self.timeline.follow_toggled.connect(self.canvas_area.set_follow)
        self.canvas_area.pinned_step_shown.connect(self.timeline.show_pinned_caption)
        self.timeline.whole_wanted.connect(self.canvas_area.canvas.fit)
        self.canvas_area.point_clicked.connect(self._show_point)
        self.canvas_area.region_selected.connect(lambda: self.sidebar.open("rows"))
        self.selection.filter_opened.connect(self.filters.show_column)
        self.selection.filter_opened.connect(lambda: self.sidebar.open("filter"))
        for shown in (self.opener.series_opened, self.filters.split_requested):
            shown.connect(lambda: self.sidebar.open("series"))
        for split in (self.filters.split_requested, self.pooled.split_requested):
            split.connect(self.series_commands.split_by)
        for chosen in (self.parts.chosen, self.pooled.chosen):
            chosen.connect(self.series_commands.show)
        self.parts.left.connect(self.series_commands.leave)
        self._reading.failed.connect(self.series.changed)  # the part on show is marked again
        self.document.opened.connect(self._show_work)
        self.document.history.cleanChanged.connect(self._show_title)
        self.theme.changed.connect(self._follow_theme)
        self._follow_theme()

    def _restore_layout(self) -> None:
        if not self.restoreGeometry(self.preferences.get("geometry", QByteArray())):
            room = self.screen().availableSize()
            self.resize(USUAL_SIZE.boundedTo(room - FRAME))
        self._work.setSizes(USUAL_WIDTHS)
        self._work.restoreState(self.preferences.get("widths", QByteArray()))
        self.sidebar.open(self.preferences.get("sidebar", ""))

    def _assess(self) -> None:
        picture = self.canvas_area.canvas.plot.picture
        if picture and picture.scene.result is self.document.result:
            self.assessment.start()

    def _show_working(self) -> None:
        if picture := self.canvas_area.canvas.plot.picture:
            self.steps.show_step(picture.scene.stepped, picture.composition.working)

    def _show_steps(self) -> None:
        if not self.sidebar.current or self.tour.isVisible():
            self.sidebar.open("steps")

    def _house_histogram(self, in_panel: bool) -> None:
        self.canvas_area.canvas.cards.lend(self.steps.chart if in_panel else None)

    def _follow_theme(self) -> None:
        self.presentation.set_dark(self.theme.dark)

    def _show_work(self) -> None:
        if self._pages.currentWidget() is not self._work:
            self._middle.insertWidget(0, self.messages)  # there it never moves the controls
            self._pages.setCurrentWidget(self._work)
        if not self.parts.cards.hasFocus():  # or the arrow keys would turn only once
            self.canvas_area.canvas.setFocus()
        self._show_title()

    def _show_point(self) -> None:
        if self.sidebar.current != "rows":
            self.sidebar.open("point")

    def _show_title(self) -> None:
        named = self.document.project_path or self.document.table
        name = named.name.replace("[*]", "[*][*]") if named else ""  # [*] is Qt's modified mark
        self.setWindowTitle(f"{name}[*] — GridLens" if name else "[*]GridLens")
        self.setWindowModified(self.document.unsaved)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Space:
            self.timeline.play.trigger()
        elif event.key() == Qt.Key.Key_Escape:
            self.menus.deselect.trigger()
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        data = event.mimeData()
        event.setAccepted(any(url.isLocalFile() for url in data.urls()) or "\n" in data.text())

    def dropEvent(self, event: QDropEvent) -> None:
        event.setDropAction(Qt.DropAction.CopyAction)  # a move would delete the user's file
        event.accept()
        self.opener.open_mime(event.mimeData())

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._writing.busy:  # a file that was asked for is finished first
            event.ignore()
            self.status.announce(tr("Closing as soon as the file is written"))
            QTimer.singleShot(100, self, self.close)
            return
        finish_typing()
        if not self._may_close and self.document.unsaved:
            event.ignore()
            self.saver.once_work_is_safe(self._close_for_good)
            return
        self.preferences.put("geometry", self.saveGeometry())
        self.preferences.put("widths", self._work.saveState())
        self.preferences.put("sidebar", self.sidebar.current)
        self.hide()  # a kernel that is compiling cannot be interrupted
        self.presentation.playback.seek(0)
        self.document.history.blockSignals(True)  # it would announce its own destruction
        self.jobs.close()
        for canvas in self.canvas_area.canvases:
            canvas.shut_down()
        event.accept()

    def _close_for_good(self) -> None:
        self._may_close = True
        QTimer.singleShot(0, self, self.close)
