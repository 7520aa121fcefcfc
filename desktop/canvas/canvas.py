"""The picture of a scene, with its legend and tools. All the work is done on other threads."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QFont, QFontMetrics
from PySide6.QtWidgets import QWidget

from gridlens.desktop.canvas.cards import Cards
from gridlens.desktop.canvas.gestures import Gestures, Tool
from gridlens.desktop.canvas.histogram import density_bars
from gridlens.desktop.canvas.overview import SIZE, Overview
from gridlens.desktop.canvas.plot import Picture, Plot
from gridlens.desktop.runner import Runner
from gridlens.engine.arrays import BoolArray, ByteArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.plane import NOWHERE
from gridlens.engine.language import tr
from gridlens.engine.methods.grpc.method import GrpcClustering
from gridlens.engine.render.composition import Composition, closed_in, compose, render
from gridlens.engine.render.labels import Box, Placed, place_labels
from gridlens.engine.render.overlays import positions_of
from gridlens.engine.render.overview import overview
from gridlens.engine.render.points import pick
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.three_d.cloud import pivot_in
from gridlens.engine.render.view import Size, View, around, following, screen_of

_RESHAPING = QEvent.Type.Resize, QEvent.Type.DevicePixelRatioChange, QEvent.Type.FontChange
_REACH = 6  # pixels around the pointer
_LEGEND_ROOM = 200, 150  # pixels
_MOST = 8  # points reported under it
_FARTHEST = 1e9  # zooming out stops at this many times the bulk


class Canvas(QWidget):
    hovered = Signal(object, int, QPoint)  # nearest points first (none on leaving), total, where
    clicked = Signal(int)  # a point, or -1
    region_drawn = Signal(object)  # (m, 2) corners on the picture's plane
    turned = Signal(object)  # the Camera that is asked for
    frame_shown = Signal(int, str)  # step and caption
    colours_changed = Signal()  # of the clusters
    failed = Signal(object)  # the exception

    _scene: Scene | None = None

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._wanted: View | None = None  # None frames the bulk
        self._linked: Canvas | None = None
        self._stale = self._follow = self._hovering = self._warm = False
        self._chasing = False  # the step has changed, and the view is yet to follow it
        self._led: View | None = None  # the view that following last chose
        self._pivot = np.zeros(3)  # of the turn under way
        self.plot = Plot(self)
        self.overview = Overview(self.plot, self)
        self.cards = Cards(self.plot, self)
        self._gestures = Gestures(self.plot)
        # Picking has runners of its own, so that it waits for no frame.
        self._runners = [Runner(self) for _ in range(4)]
        self._drawer, self._zoomer, self._hovers, self._clicks = self._runners
        for runner in self._runners:
            runner.failed.connect(self.failed)
        self._gestures.view_wanted.connect(self._want_within_limits)
        self.overview.view_wanted.connect(self.set_view)
        self.cards.docking_changed.connect(self._reshape)
        self._gestures.turn_started.connect(self._choose_pivot)
        self._gestures.turned.connect(self._turn)
        self._gestures.hovered.connect(self._hover)
        self._gestures.clicked.connect(self._click)
        self._gestures.region_drawn.connect(self.region_drawn)
        self.setFocusProxy(self.plot)
        self.setMinimumSize(240, 180)

    @property
    def busy(self) -> bool:
        return any(runner.busy for runner in self._runners)

    def show_scene(self, scene: Scene | None, redrawn: bool = False) -> None:
        """The view is kept while the points and the axes stay the same, or the drawing does."""
        earlier, self._scene = self._scene, scene
        self.plot.notice = tr("Drawing…") if scene else ""
        if scene and earlier and (redrawn or _same_plane(scene, earlier)):
            if scene.points is not earlier.points:  # picks would number the earlier ones
                self._hover(None)
                self._clicks.cancel()
            self._chasing |= self._follow and (scene.step, scene.asking) != (
                earlier.step,
                earlier.asking,
            )
        else:
            self._wanted, self.plot.live = None, False
            self._hover(None)
            for runner in self._runners:
                runner.cancel()
        if scene is None:
            self._set_picture(None)
        elif earlier is None or scene.result.clustering is not earlier.result.clustering:
            self.cards.set_thresholds(scene)
        self._draw()

    def set_stale(self, stale: bool) -> None:
        if stale != self._stale:
            self._stale = stale
            self.plot.set_stale(stale)
            if not stale:  # an edit may have been refused, or undone
                self.cards.set_thresholds(self._scene)

    def set_tool(self, tool: Tool) -> None:
        self._gestures.set_tool(tool)

    def set_follow(self, follow: bool) -> None:
        if follow != self._follow:
            self._follow = self._chasing = follow
            self._draw()

    def view(self) -> View:
        return self.plot.shown if self.plot.live else self._wanted or self.plot.shown

    def chosen_view(self) -> View | None:
        """None while the bulk is framed."""
        return None if self._wanted is None else self.view()

    def set_view(self, view: View | None) -> None:
        """None frames the bulk. Call it after `show_scene`, which does that for new points."""
        self._move_to(view)
        if self._linked:
            self._linked._move_to(view)

    def fit(self) -> None:
        self.set_view(None)

    def zoom_to_points(self, points: Sequence[int] | Int32Array | Int64Array) -> None:
        if self._scene:
            self._zoom(partial(view_of_points, self._scene, np.asarray(points, np.int64)))

    def zoom_to_cluster(self, label: int) -> None:
        if self._scene:
            self._zoom(partial(view_of_cluster, self._scene, label), self._clear)

    def link(self, other: Canvas | None) -> None:
        """Give `other` this view, and from then on move both together."""
        for canvas in (self, other):
            if canvas and canvas._linked:
                canvas._linked._linked = None
        self._linked = other
        if other:
            other._linked = self
            other._move_to(self._wanted)

    def cluster_colours(self) -> ByteArray:
        """(clusters, 3) RGB of the picture on show; `colours_changed` says when to ask again."""
        picture = self.plot.picture
        return picture.composition.cluster_colours if picture else np.empty((0, 3), np.uint8)

    def shut_down(self) -> None:
        self.link(None)
        self.plot.set_stale(False)
        for runner in self._runners:
            runner.close()

    def sizeHint(self) -> QSize:
        return QSize(700, 520)

    def event(self, event: QEvent) -> bool:
        if event.type() in _RESHAPING:
            self._reshape()
        return super().event(event)

    def _share(self) -> None:
        """Linked plots are equally high, so that one view gives both the same ranges."""
        both = [self, self._linked] if self._linked else [self]
        strip = max(one.cards.strip_height(one.width()) for one in both)
        for one in both:
            height = one.plot.height()
            one.cards.share(one.rect(), strip)
            if one is not self and one.plot.height() != height:
                one._show_view()
                one._draw()

    def _reshape(self) -> None:
        self._share()
        if self._scene:
            self._show_view()
            self._draw()

    def _want_within_limits(self, view: View | None) -> None:
        assert self.plot.picture
        limit = max(self.plot.picture.composition.home.spans) * _FARTHEST
        if view is None or max(view.spans) <= max(limit, *self.plot.shown.spans):
            self.set_view(view)

    def _choose_pivot(self) -> None:
        """The step's action if that is in view, or else what lies in the middle of a close-up."""
        assert self.plot.picture and self.plot.projection
        composition, projection = self.plot.picture.composition, self.plot.projection
        focus, view = composition.focus, self.plot.shown
        if self._wanted is None:
            self._pivot = np.zeros(3)
        elif focus and composition.pivot is not None and view.covers(focus.scaled(0)):
            self._pivot = projection.in_sphere(composition.pivot)
        else:
            self._pivot = pivot_in(view, self.plot.picture.scene.points, projection)

    def _turn(self, azimuth: float, elevation: float) -> None:
        if self._scene:
            self.turned.emit(self._scene.camera.turned(azimuth, elevation, self._pivot))

    @property
    def _pickable(self) -> bool:
        picture = self.plot.picture
        return bool(picture and self._scene and picture.scene.points is self._scene.points)

    def _hover(self, spot: QPointF | None) -> None:
        if spot is not None and self._pickable:
            self._hovering, where = True, self.plot.mapToGlobal(spot.toPoint())
            self._hovers.follow(self._pick(spot), lambda found: self.hovered.emit(*found, where))
        elif self._hovering:
            self._hovering = False
            self._hovers.cancel()
            self.hovered.emit(np.empty(0, np.int64), 0, QPoint())

    def _click(self, spot: QPointF) -> None:
        if not self._pickable:
            return
        self._clicks.append(
            self._pick(spot), lambda found: self.clicked.emit(int(next(iter(found[0]), -1)))
        )

    def _pick(self, spot: QPointF) -> Callable[[Progress], tuple[Int64Array, int]]:
        assert self.plot.picture
        composition, reach = self.plot.picture.composition, QPointF(_REACH, -_REACH)
        (x0, y0), (x1, y1) = self.plot.to_shown(spot - reach), self.plot.to_shown(spot + reach)
        near = View(x0, x1, y0, y1).ends(composition.reversed)
        return lambda _: pick(composition.index, composition.colours, near, _MOST)

    def _zoom(
        self,
        find: Callable[[Progress], View | None],
        adjust: Callable[[View], View] = lambda view: view,
    ) -> None:
        self._zoomer.replace(find, lambda view: self.set_view(adjust(view)) if view else None)

    def _clear(self, view: View) -> View:
        """Widened, so that the legend hides none of it."""
        picture, legend, area = self.plot.picture, self.cards.legend_card, self.plot.area()
        spare = area.width() - legend.width() - _REACH
        if picture is None or legend.isHidden() or spare < area.width() / 3:
            return view
        view = view.fitted((spare, area.height()), picture.composition.units)
        on_right = legend.geometry().center().x() > area.center().x()
        extra = view.spans[0] * (area.width() / spare - 1)
        if on_right != picture.composition.reversed[0]:
            return view._replace(x1=view.x1 + extra)
        return view._replace(x0=view.x0 - extra)

    def _move_to(self, view: View | None) -> None:
        self._wanted, self._chasing = view, False
        self._show_view(afresh=view is None)
        self._draw()

    def _show_view(self, afresh: bool = False) -> None:
        plot = self.plot
        if plot.picture and plot.live:
            composition, room = plot.picture.composition, self.cards.legend_floats
            plot.make_room(framed(composition, self._wanted, plot.area_size(), room), afresh)
            plot.show_view(framed(composition, self._wanted, plot.area_size(), room))
        self.cards.place()
        self.overview.place()

    def _draw(self) -> None:
        if self._scene:
            size, ratio = self.plot.area_size(), self.devicePixelRatioF()
            led = self._wanted is self._led
            work = partial(
                draw_picture,
                self._scene,
                self._wanted,
                size,
                ratio,
                self._chasing,
                led,
                self.cards.legend_floats,
                self.plot.label_font(),
                self.cards.covered(),
            )
            self._drawer.follow(work, partial(self._receive, self._chasing))

    def _receive(self, chased: bool, picture: Picture) -> None:
        earlier, afresh, size = self.plot.picture, not self.plot.live, self.plot.area_size()
        self.plot.live = True
        self._set_picture(picture)
        if chased and self._chasing:
            self._chasing = picture.scene is not self._scene
            if picture.composition.focus or self._wanted is self._led:
                self._wanted = self._led = None if picture.at_home else picture.view
                if self._linked and not self._linked._follow:
                    self._linked._move_to(self._wanted)
        self._show_view(afresh)
        outdated = picture.view != self.view() or (
            picture.composition.labels and picture.covered != self.cards.covered()
        )
        if self.plot.area_size() != size or (outdated and not self._drawer.busy):
            self._draw()
        if picture.scene.result.outcomes and not self._warm:  # compile before the pointer comes
            self._warm = True
            self._clicks.append(self._pick(QPointF()), lambda _: None)
        if earlier is None or earlier.scene is not picture.scene:
            self.frame_shown.emit(picture.composition.step, picture.composition.caption)

    def _set_picture(self, picture: Picture | None) -> None:
        colours = self.cluster_colours()
        self.plot.set_picture(picture)
        self.cards.set_picture(picture)
        self._share()
        self.overview.place()
        if not np.array_equal(colours, self.cluster_colours()):
            self.colours_changed.emit()


def _same_plane(one: Scene, other: Scene) -> bool:
    return one.points is other.points and (one.axes, one.z_axis) == (other.axes, other.z_axis)


def framed(composition: Composition, wanted: View | None, size: Size, legend: bool) -> View:
    """The view that fills a plot of `size` and shows `wanted`, or else the bulk of the points."""
    view = (wanted or composition.home).fitted(size, composition.units)
    if wanted or composition.midway or not legend:
        return view
    spare = (1 - np.divide(composition.home.spans, view.spans)) / 2
    # Make way for the legend where there is room to spare.
    shift = np.clip(np.divide(_LEGEND_ROOM, size) - spare, 0, spare)
    return view.moved(*np.where(composition.reversed, -shift, shift).tolist())


def draw_picture(
    scene: Scene,
    wanted: View | None,
    size: Size,
    ratio: float,
    follow: bool,
    led: bool,
    legend: bool,
    font: QFont,
    covered: Sequence[Box],
    progress: Progress,
) -> Picture:
    """`led` says that following chose `wanted`, and may give it up at a step with no focus."""
    composition, clustering = compose(scene, progress), scene.result.clustering
    home, view = (framed(composition, one, size, legend) for one in (None, wanted))
    if follow and composition.focus:
        view = following(view, composition.focus, home)
    elif follow and led:
        view = home
    close = composition.midway and not view.covers(composition.home.scaled(0.8))
    small = overview(composition, _scaled(SIZE, ratio), ratio) if close else None
    composition = closed_in(scene, view, progress)
    progress.check()
    inked = np.zeros(_scaled(size, ratio)[::-1], np.bool_) if composition.labels else None
    pixels = render(composition, view, _scaled(size, ratio), ratio, inked)
    labels = [] if inked is None else _placed(composition, view, size, inked, font, covered)
    bars = density_bars(clustering.densities) if isinstance(clustering, GrpcClustering) else None
    return Picture(scene, composition, pixels, view, bars, view == home, small, labels, covered)


def _placed(
    composition: Composition,
    view: View,
    size: Size,
    inked: BoolArray,
    font: QFont,
    covered: Sequence[Box],
) -> list[Placed]:
    metrics = QFontMetrics(font)

    def short(text: str) -> str:
        return metrics.elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, 200)

    labels = [one._replace(text=short(one.text)) for one in composition.labels]
    screen = screen_of(view, size, composition.reversed)
    return place_labels(labels, screen, inked, metrics.horizontalAdvance, metrics.height(), covered)


def _scaled(size: Size, ratio: float) -> Size:
    return round(size[0] * ratio), round(size[1] * ratio)


def view_of_points(scene: Scene, points: Int64Array, progress: Progress) -> View | None:
    places = positions_of(scene.points, points, scene.axes)
    known = places[:, 0] != NOWHERE
    x, y = (scene.projection.flat(scene.points.shown[points]) if scene.projection else places)[
        known
    ].T
    if not len(x):
        return None
    box = View(float(x.min()), float(x.max()), float(y.min()), float(y.max()))
    if any(box.spans):
        return box.scaled(1.25)
    return around(*box.centre, *compose(scene, progress).home.scaled(0.1).spans)


def view_of_cluster(scene: Scene, label: int, progress: Progress) -> View | None:
    clustering = scene.result.clustering
    if clustering is None:
        return None
    return view_of_points(scene, np.flatnonzero(clustering.labels == label), progress)
