"""The picture of a scene, with its legend and tools. All the work is done on other threads."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Signal
from PySide6.QtWidgets import QWidget

from gridlens.desktop.canvas.gestures import Gestures, Tool
from gridlens.desktop.canvas.histogram import Histogram
from gridlens.desktop.canvas.legend import Legend
from gridlens.desktop.canvas.overlay import Overlay
from gridlens.desktop.canvas.picture import (
    Picture,
    framed,
    take_picture,
    view_of_cluster,
    view_of_points,
)
from gridlens.desktop.canvas.plot import Plot
from gridlens.desktop.runner import Runner
from gridlens.engine.arrays import ByteArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.methods.grpc import GrpcClustering
from gridlens.engine.picture.picking import pick
from gridlens.engine.picture.scene import Scene
from gridlens.engine.picture.view import View, around

PICK_PIXELS = 6
MOST_HOVERED = 8
_GAP = 6  # around the cards
_RESHAPING = QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange, QEvent.Type.FontChange


class Canvas(QWidget):
    hovered = Signal(object, int, QPoint)  # nearest points first (none on leaving), total, where
    clicked = Signal(int)  # a point, or -1
    region_drawn = Signal(object)  # (m, 2) corners on the shown axes
    layer_toggled = Signal(str, bool)
    thresholds_edited = Signal(object)  # tuple[float, ...]
    frame_shown = Signal(int, str)  # step and caption
    colours_changed = Signal()  # of the clusters
    failed = Signal(object)  # the exception

    _scene: Scene | None = None

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._wanted: View | None = None  # None frames the bulk
        self._linked: Canvas | None = None
        self._stale = self._follow = self._hovering = False
        self._chasing = False  # the step has changed, and the view is yet to follow it
        self._drawer, self._hoverer, self._finder = Runner(self), Runner(self), Runner(self)
        self._runners = self._drawer, self._hoverer, self._finder
        for runner in self._runners:
            runner.failed.connect(self.failed)
        self.plot = Plot(self)
        self.legend = Legend(self)
        self.histogram = Histogram()
        self.densities = Overlay(tr("Cells by density"), self.histogram, self)
        self._gestures = Gestures(self.plot)
        self._gestures.view_wanted.connect(self._steer)
        self._gestures.hovered.connect(self._hover)
        self._gestures.clicked.connect(self._click)
        self._gestures.region_drawn.connect(self._pass_region)
        self.legend.toggled.connect(self.layer_toggled)
        self.histogram.edited.connect(self.thresholds_edited)
        for card in (self.legend, self.densities):
            card.reshaped.connect(self._place_cards)
        self.setFocusProxy(self.plot)
        self.setMinimumSize(240, 180)

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self._runners)

    def show_scene(self, scene: Scene | None) -> None:
        """The view is kept while the points and the axes stay the same."""
        earlier, self._scene = self._scene, scene
        if not (scene and earlier and _same_plane(scene, earlier)):
            self._wanted = None
            self._hover(None)
            for runner in self._runners:
                runner.cancel()
        self.plot.notice = tr("Drawing…") if scene else ""
        if scene is None:
            self._put_up(None)
            return
        if earlier is None or scene.result.clustering is not earlier.result.clustering:
            self._reset_thresholds()
        self._chasing |= self._follow and earlier is not None and scene.step != earlier.step
        self._draw()

    def set_stale(self, stale: bool) -> None:
        if stale != self._stale:
            self._stale = stale
            self.plot.set_stale(stale)
            if not stale:
                self._reset_thresholds()

    def set_tool(self, tool: Tool) -> None:
        self._gestures.set_tool(tool)

    def set_follow(self, follow: bool) -> None:
        if follow != self._follow:
            self._follow = self._chasing = follow
            self._draw()

    def view(self) -> View:
        return self.plot.shown if self._arrived else self._wanted or self.plot.shown

    def set_view(self, view: View) -> None:
        """Call it after `show_scene`, which frames new points afresh."""
        self._want(view)

    def fit(self) -> None:
        self._want(None)

    def zoom_to_points(self, points: Sequence[int] | Int32Array | Int64Array) -> None:
        if self._scene:
            self._zoom(partial(view_of_points, self._scene, np.asarray(points, np.int64)))

    def zoom_to_cluster(self, label: int) -> None:
        if self._scene:
            self._zoom(partial(view_of_cluster, self._scene, label))

    def link(self, other: "Canvas | None") -> None:
        """Give `other` this view, and from then on move both together."""
        for canvas in (self, other):
            if canvas and canvas._linked:
                canvas._linked._linked = None
        self._linked = other
        if other:
            other._linked = self
            self._want(self._wanted)

    def cluster_colours(self) -> ByteArray:
        """(clusters, 3) RGB of the picture on show; `colours_changed` says when to ask again."""
        picture = self.plot.picture
        return picture.composition.colours if picture else np.empty((0, 3), np.uint8)

    def shut_down(self) -> None:
        self.link(None)
        self.plot.set_stale(False)
        for runner in self._runners:
            runner.close()

    def sizeHint(self) -> QSize:
        return QSize(700, 520)

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self.plot.setGeometry(self.rect())
        if event.type() in _RESHAPING and self._scene:
            self._show_view()
            self._draw()
        return super().event(event)

    @property
    def _arrived(self) -> Picture | None:
        """The picture on show, if it is of the latest points and axes."""
        picture = self.plot.picture
        return (
            picture if picture and self._scene and _same_plane(picture.scene, self._scene) else None
        )

    def _steer(self, view: View | None) -> None:
        if self._arrived and (view is None or max(view.spans) < 1e300):
            self._want(view)

    def _zoom(self, find: Callable[[Progress], View | None]) -> None:
        self._finder.append(find, lambda view: view and self._want(view))

    def _want(self, view: View | None) -> None:
        for canvas in filter(None, (self, self._linked)):
            canvas._wanted, canvas._chasing = view, False
            canvas._show_view(afresh=view is None)
            canvas._draw()

    def _show_view(self, afresh: bool = False) -> None:
        if picture := self._arrived:
            plot = self.plot
            plot.make_room(framed(picture.composition, self._wanted, plot.area_size()), afresh)
            plot.show_view(framed(picture.composition, self._wanted, plot.area_size()))
        self._place_cards()

    def _draw(self) -> None:
        if self._scene:
            size, ratio = self.plot.area_size(), self.devicePixelRatioF()
            work = partial(take_picture, self._scene, self._wanted, size, ratio, self._chasing)
            self._drawer.follow(work, partial(self._receive, self._chasing))

    def _receive(self, chased: bool, picture: Picture) -> None:
        earlier, afresh, size = self.plot.picture, not self._arrived, self.plot.area_size()
        self._put_up(picture)
        if chased and self._chasing and picture.composition.focus:
            self._wanted = picture.view
            if self._linked:
                self._linked._wanted = picture.view
                self._linked._show_view()
                self._linked._draw()
        self._chasing &= not (chased and picture.scene is self._scene)
        self._show_view(afresh)
        if self.plot.area_size() != size:
            self._draw()
        if earlier is None or earlier.scene is not picture.scene:
            self.frame_shown.emit(picture.composition.step, picture.composition.caption)

    def _put_up(self, picture: Picture | None) -> None:
        earlier, colours = self.plot.picture, self.cluster_colours()
        self.plot.set_picture(picture)
        if picture and not (earlier and earlier.composition is picture.composition):
            self.legend.set_contents(picture.composition.entries, picture.composition.key)
            self.histogram.bars = picture.bars or self.histogram.bars
            self.histogram.update()
        self.legend.setVisible(picture is not None)
        self.densities.setVisible(bool(picture and picture.bars))
        if not np.array_equal(colours, self.cluster_colours()):
            self.colours_changed.emit()

    def _reset_thresholds(self) -> None:
        clustering = self._scene and self._scene.result.clustering
        if isinstance(clustering, GrpcClustering):
            self.histogram.set_lines(clustering.ladder, clustering.thresholds)

    def _place_cards(self) -> None:
        free = self.plot.area().adjusted(_GAP, 0, 0, -_GAP)
        if not self.densities.isHidden():
            size = self.densities.sizeHint().boundedTo(free.size())
            self.densities.resize(size)
            self.densities.move(free.right() + 1 - size.width(), free.bottom() + 1 - size.height())
            free.setBottom(self.densities.y() - _GAP)
        size = self.legend.sizeHint().boundedTo(free.size())
        self.legend.resize(size)
        self.legend.move(free.right() + 1 - size.width(), free.top())

    def _picker(
        self, picture: Picture, spot: QPointF
    ) -> Callable[[Progress], tuple[Int64Array, int]]:
        (width, height), (x_span, y_span) = self.plot.area_size(), self.plot.shown.spans
        reach = 2 * PICK_PIXELS * x_span / width, 2 * PICK_PIXELS * y_span / height
        near, composition = around(*self.plot.to_shown(spot), *reach), picture.composition
        return lambda _: pick(composition.layout, composition.dye, near, MOST_HOVERED)

    def _hover(self, spot: QPointF | None) -> None:
        if spot is not None and (picture := self._arrived):
            where = self.plot.mapToGlobal(spot.toPoint())
            self._hovering = True
            self._hoverer.follow(
                self._picker(picture, spot), lambda found: self.hovered.emit(*found, where)
            )
        elif self._hovering:
            self._hovering = False
            self._hoverer.cancel()
            self.hovered.emit(np.empty(0, np.int64), 0, QPoint())

    def _click(self, spot: QPointF) -> None:
        if picture := self._arrived:
            self._finder.append(
                self._picker(picture, spot),
                lambda found: self.clicked.emit(int(found[0][0]) if found[1] else -1),
            )

    def _pass_region(self, corners: object) -> None:
        if self._arrived:
            self.region_drawn.emit(corners)


def _same_plane(one: Scene, other: Scene) -> bool:
    return one.result.points is other.result.points and one.axes == other.axes
