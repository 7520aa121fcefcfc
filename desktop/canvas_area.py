"""Puts the presentation on the canvas, beside a second one while comparing."""

from dataclasses import replace
from html import escape
from typing import cast

import numpy as np
from PySide6.QtCore import QPoint, QTimer, Signal
from PySide6.QtWidgets import QToolTip, QWidget

from gridlens.desktop.canvas.canvas import Canvas
from gridlens.desktop.canvas.gestures import Tool
from gridlens.desktop.canvas.map_preview import MapPreview
from gridlens.desktop.canvas.strokes import Strokes
from gridlens.desktop.model.comparison import describe
from gridlens.desktop.model.drawing import PENS, Drawing, Pen
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.widgets.layouts import column, holder, row
from gridlens.desktop.widgets.text import ElidedLabel
from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.data.drawing import MOST_POINTS
from gridlens.engine.files.dates import date_text
from gridlens.engine.language import tr
from gridlens.engine.methods.grpc.method import GrpcSettings
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.three_d.camera import Camera

STALE_AFTER_MS = 200  # a quicker rerun would only flicker
AT_REST_MS = 200  # after the last turn
TOOLTIP_POINTS = 4


class CanvasArea(QWidget):
    point_clicked = Signal()
    region_selected = Signal()
    failed = Signal(object)
    pinned_step_shown = Signal(str)  # its caption, or nothing if there is no pinned run

    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self._presentation, self._document = presentation, presentation.document
        self.canvas, self._title, own_side = self._side()
        self.preview = MapPreview(self.canvas, self._document.runner)
        self.drawing = Drawing(self._document)
        self._strokes = Strokes(self.canvas.plot, self.drawing)
        self._follow = False
        self._drawable = False  # as the last scene was
        self._rows_shown = 0  # of the drawing that the picture is of
        self.other: Canvas | None = None
        self._sides = row(own_side, gap=1)
        self.setLayout(self._sides)
        self._title.hide()
        self._stale = QTimer(self, singleShot=True, interval=STALE_AFTER_MS)
        self._stale.timeout.connect(self._mark_stale)
        self._turning = QTimer(self, singleShot=True, interval=AT_REST_MS)
        self._turning.timeout.connect(self._show)
        self.canvas.cards.histogram.edited.connect(self._set_thresholds)
        self.canvas.frame_shown.connect(self.preview.follow)
        self.canvas.colours_changed.connect(self._share_colours)
        self._document.stale_changed.connect(self._show_staleness)
        self._document.started.connect(self._forget_drawing)
        self._document.edited.connect(self._show_fresh)
        self.canvas.frame_shown.connect(self._catch_up)
        self.drawing.stroking.connect(self._hold_view)
        presentation.changed.connect(self._show)
        presentation.zoom_to_points.connect(self.canvas.zoom_to_points)
        presentation.zoom_to_cluster.connect(self.canvas.zoom_to_cluster)
        presentation.zoom_to_view.connect(self.canvas.set_view)

    @property
    def canvases(self) -> list[Canvas]:
        return [self.canvas, self.other] if self.other else [self.canvas]

    def set_tool(self, tool: Tool | Pen) -> None:
        pen = tool if tool in PENS else None
        self._strokes.set_pen(pen)
        for canvas in self.canvases:
            canvas.set_tool("pan" if pen else cast(Tool, tool))

    def set_follow(self, follow: bool) -> None:
        """Each of two runs closes in on its own action."""
        self._follow = follow
        self.canvas.set_follow(follow)
        if self.other:
            self.other.set_follow(follow and self._presentation.pinned_step is not None)

    def select_view(self) -> None:
        """Selecting without a mouse."""
        x0, x1, y0, y1 = self.canvas.view()
        self._select(np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]]))

    def _side(self) -> tuple[Canvas, ElidedLabel, QWidget]:
        canvas, title = Canvas(), ElidedLabel("heading")
        title.setContentsMargins(12, 4, 12, 4)
        canvas.hovered.connect(self._hover)
        canvas.clicked.connect(self._click)
        canvas.region_drawn.connect(self._select)
        canvas.turned.connect(self._turn)
        canvas.cards.legend.toggled.connect(self._presentation.set_layer)
        canvas.failed.connect(self.failed)
        return canvas, title, holder(column(title, canvas, gap=0))

    def _show(self) -> None:
        earlier, self._drawable = self._drawable, self._presentation.drawable
        self.canvas.cards.docked = self._document.edits.drawn
        self.canvas.show_scene(self._paced(self._presentation.scene()), earlier and self._drawable)
        comparing, found = self._presentation.comparing, self._document.clustering
        both = comparing.against is not None and found is not None
        if both and self.other is None:
            self.other, self._other_title, self._other_side = self._side()
            self.other.frame_shown.connect(lambda _, text: self.pinned_step_shown.emit(text))
            self._sides.addWidget(self._other_side)
            self._sides.setStretch(0, 1)
            self._sides.setStretch(1, 1)
        if self.other is None:
            return
        self.other.show_scene(self._paced(self._presentation.other_scene()))
        self.set_follow(self._follow)
        if not both:
            self.pinned_step_shown.emit("")
        if both != self._title.isVisibleTo(self):
            self._title.setVisible(both)
            self._other_side.setVisible(both)
            self.canvas.link(self.other if both else None)
            for canvas in self.canvases:
                canvas.cards.set_comparing(both)
        self._title.setText(tr("Current: {method}", method=describe(found)) if found else "")
        self._other_title.setText(comparing.title)

    def _turn(self, camera: Camera) -> None:
        self._turning.start()
        self._presentation.set_camera(camera)

    def _paced(self, scene: Scene | None) -> Scene | None:
        return replace(scene, turning=True) if scene and self._turning.isActive() else scene

    def _forget_drawing(self) -> None:
        self._strokes.lift()
        self._drawable, self._rows_shown = False, MOST_POINTS

    def _hold_view(self) -> None:
        """Or it would follow the bulk of the points, from under the pen."""
        self.canvas.set_view(self.canvas.view())

    def _catch_up(self) -> None:
        picture, dataset = self.canvas.plot.picture, self._document.dataset
        if dataset is None or (picture and picture.scene.points is dataset.points):
            self._rows_shown = dataset.table.row_count if dataset else 0
        self._show_fresh()

    def _show_fresh(self) -> None:
        if self._document.edits.drawn:
            places = self.drawing.places
            self._rows_shown = min(self._rows_shown, len(places))
            self._strokes.set_fresh(places[self._rows_shown :], self._document.blank)

    def _show_staleness(self) -> None:
        if not self._document.stale:
            self._stale.stop()
            self.canvas.set_stale(False)
        elif not self._stale.isActive():
            self._stale.start()

    def _mark_stale(self) -> None:
        result = self._document.result  # bare points, before the first run, are not out of date
        if self.drawing.under_way:  # the answer is always a little behind the pen
            self._stale.start()
        else:
            self.canvas.set_stale(self._document.stale and bool(result and result.outcomes))

    def _share_colours(self) -> None:
        self._presentation.set_cluster_colours(self.canvas.cluster_colours())

    def _set_thresholds(self, thresholds: tuple[float, ...]) -> None:
        settings = self._document.recipe.clustering
        if isinstance(settings, GrpcSettings):
            edited = replace(settings, levels=None, thresholds=thresholds or None)
            self._document.change(tr("Density thresholds"), "thresholds", clustering=edited)

    def _click(self, point: int) -> None:
        self._presentation.highlight(None)
        self._presentation.inspection.inspect(point if point >= 0 else None)
        if point >= 0:
            self.point_clicked.emit()

    def _select(self, corners: FloatArray) -> None:
        if self._document.dataset:
            shown, axes = self._presentation.plane()
            self._presentation.highlight(None)  # it would fade some of the selected points
            if (scene := self._presentation.scene()) and (projection := scene.projection):
                self._document.select(shown.prism(projection.axes, *projection.sight(corners)))
            else:
                self._document.select(shown.region(axes, corners))
            self.region_selected.emit()

    def _hover(self, points: Int64Array, total: int, where: QPoint) -> None:
        dataset, found = self._document.dataset, self._document.clustering
        if dataset is None or not len(points):
            QToolTip.hideText()
            return
        dataset, points = self._presentation.plane()[0], np.asarray(points[:TOOLTIP_POINTS])
        values = dataset.points.space.to_values(dataset.points.shown[points])
        table = [["", *dataset.names]]
        if dataset.wide:  # a place on the map says nothing, but a line leads to the row
            values = np.array(dataset.table.lines(dataset.rows_of(points)))[:, None]
            table = [["", tr("Line")]]
        for point, own in zip(points, values, strict=True):
            title = self._document.cluster_title(int(found.labels[point])) if found else ""
            texts = (
                date_text(v) if at in dataset.dated else f"{v:.8g}" for at, v in enumerate(own)
            )
            table.append([title, *texts])
        lines = (
            "".join(f"<td>{escape(cell[:40])}&nbsp;&nbsp;</td>" for cell in line) for line in table
        )
        more = tr("and {count:,} more", count=total - len(points)) if total > len(points) else ""
        body = "".join(f"<tr>{line}</tr>" for line in lines)
        QToolTip.showText(where, f'<table style="white-space: pre">{body}</table>{more}', self)
