"""The axes, and the latest pixels placed between them."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyqtgraph as pg
from PySide6.QtCore import QEasingCurve, QEvent, QPointF, QRect, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QFont, QFontMetrics, QImage, QPainter, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from gridlens.desktop.canvas.histogram import Bars
from gridlens.desktop.widgets.text import RIGHT, elided, small_font
from gridlens.engine.language import tr
from gridlens.engine.render.composition import Composition
from gridlens.engine.render.labels import Box, Placed
from gridlens.engine.render.raster import Pixels
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import LIGHT
from gridlens.engine.render.three_d.box import lettering
from gridlens.engine.render.three_d.camera import Camera, Projection
from gridlens.engine.render.view import Screen, Size, View, axis_ticks, screen_of

_EDGE = 10  # above and to the right of the plot
_UNTURNED = Camera().azimuth, Camera().elevation
_CENTRED = Qt.AlignmentFlag.AlignCenter


@dataclass(frozen=True, eq=False)
class Picture:
    scene: Scene
    composition: Composition
    pixels: Pixels
    view: View
    bars: Bars | None
    at_home: bool  # the view frames the bulk
    overview: Pixels | None = None  # while a step is shown close up
    labels: Sequence[Placed] = ()
    covered: Sequence[Box] = ()  # which the labels keep out of


class Plot(pg.GraphicsView):  # type: ignore[misc]
    """Until new pixels come, the old ones move and stretch with the view."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.picture: Picture | None = None
        self.live = False  # the picture is of the latest points and axes
        self.shown = View(0, 1, 0, 1)
        self.notice = ""  # in place of a picture
        self._sketch: Sequence[QPointF] = ()
        self._label_width = 0
        self._ticked: object = None  # what the axes were last laid out for
        self._axes = pg.AxisItem("bottom", maxTickLength=4), pg.AxisItem("left", maxTickLength=4)
        for axis in self._axes:
            self.addItem(axis)
            axis.setStyle(tickTextOffset=3, tickAlpha=255, hideOverlappingLabels=False)
            axis.hide()
        self._fade = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=450)
        self._fade.setEasingCurve(QEasingCurve.Type.InCubic)  # a quick rerun does not flicker
        self._fade.valueChanged.connect(self._refresh)
        self.setViewportUpdateMode(self.ViewportUpdateMode.FullViewportUpdate)
        self.setCacheMode(self.CacheModeFlag.CacheNone)
        self.setInteractive(False)
        self.setAcceptDrops(False)  # a dropped file is the window's business
        self.viewport().setAcceptDrops(False)
        self.setAccessibleName(tr("Plot"))
        self._describe()

    def _describe(self) -> None:
        self.setAccessibleDescription(
            tr("Arrow keys turn the points, or move them with Shift. Plus and minus zoom.")
            if self.projection
            else tr("Arrow keys move the view, plus and minus zoom, and 0 shows all the points.")
        )

    @property
    def projection(self) -> Projection | None:
        return self.picture.composition.projection if self.picture else None

    def area(self) -> QRect:
        """Where the points are drawn."""
        if self.projection:  # its axes lie within
            return QRect(0, _EDGE, max(self.width() - _EDGE, 16), max(self.height() - _EDGE, 16))
        line = self.fontMetrics().height()
        left, bottom = line + self._label_width + 18, 2 * line + 12
        width, height = self.width() - left - _EDGE, self.height() - bottom - _EDGE
        return QRect(left, _EDGE, max(width, 16), max(height, 16))

    def area_size(self) -> Size:
        return self.area().width(), self.area().height()

    @property
    def reversed(self) -> tuple[bool, bool]:
        return self.picture.composition.reversed if self.picture else (False, False)

    def _screen(self) -> Screen:
        return screen_of(self.shown, self.area_size(), self.reversed)

    def to_pixel(self, x: float, y: float) -> QPointF:
        inside = QPointF(*self._screen().to_pixel(x, y))
        return inside + QPointF(self.area().topLeft())

    def to_shown(self, pixel: QPointF) -> tuple[float, float]:
        screen = self._screen()
        inside = pixel - QPointF(self.area().topLeft())
        return screen.left + inside.x() / screen.across, screen.top - inside.y() / screen.down

    def set_picture(self, picture: Picture | None) -> None:
        self.picture = picture
        self._describe()
        ink = QColor(*(picture.composition.theme if picture else LIGHT).inks["muted"])
        for axis in self._axes:
            axis.setVisible(picture is not None and self.projection is None)
            if axis.pen().color() != ink:
                axis.setPen(ink)
                axis.setTextPen(ink)
        self._refresh()

    def make_room(self, view: View, afresh: bool) -> None:
        """Widen the margin for the labels of `view`. It narrows only `afresh`, to keep still."""
        dated = bool(self.picture and self.picture.scene.dated_axes[1])
        texts = axis_ticks(view.y0, view.y1, self.area().height(), dated=dated)[1]
        widest = max(map(QFontMetrics(small_font(self)).horizontalAdvance, [*texts, "−000"]))
        self._label_width = max(widest, 0 if afresh else self._label_width)

    def show_view(self, view: View) -> None:
        self.shown, area, font = view, QRectF(self.area()), small_font(self)
        measure = QFontMetrics(font).horizontalAdvance
        assert self.picture
        (bottom, left), (x_limit, y_limit) = self._axes, self.picture.composition.limits
        x_dated, y_dated = dated = self.picture.scene.dated_axes
        if self._ticked == (ticked := (view, area, font, x_limit, y_limit, dated, self.reversed)):
            return
        self._ticked = ticked
        bottom.setHeight(self.height() - area.bottom())
        left.setWidth(area.left())
        bottom.setGeometry(QRectF(area.left(), area.bottom(), area.width(), bottom.height()))
        left.setGeometry(QRectF(0, area.top(), area.left(), area.height()))
        across = zip(
            *axis_ticks(view.x0, view.x1, area.width(), x_limit, measure, x_dated), strict=True
        )
        up = zip(*axis_ticks(view.y0, view.y1, area.height(), y_limit, None, y_dated), strict=True)
        whole = [
            (x, text if self.to_pixel(x, 0).x() + measure(text) / 2 < self.width() else "")
            for x, text in across
        ]
        box = view.ends(self.reversed)
        for axis, ticks, ends in ((bottom, whole, box[:2]), (left, list(up), box[2:])):
            axis.setTickFont(font)
            axis.setRange(*ends)
            axis.setTicks([ticks])
        self._refresh()

    def set_stale(self, stale: bool) -> None:
        self._fade.stop()
        self._fade.setCurrentTime(0)
        if stale:
            self._fade.start()
        self._refresh()

    def set_sketch(self, corners: Sequence[QPointF]) -> None:
        """The region being drawn."""
        self._sketch = corners
        self._refresh()

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.FocusIn, QEvent.Type.FocusOut):
            self._refresh()
        return bool(super().event(event))

    def _refresh(self) -> None:
        self.viewport().update()

    def drawBackground(self, painter: QPainter, exposed: QRectF) -> None:
        if self.picture is None:
            painter.fillRect(exposed, self.palette().base())
            painter.setPen(self.palette().placeholderText().color())
            painter.drawText(self.rect(), _CENTRED, self.notice)
            return
        pixels, view, theme = self.picture.pixels, self.picture.view, self.picture.composition.theme
        background, ink = QColor(*theme.background), QColor(*theme.inks["strong"])
        area = self.area()
        painter.fillRect(exposed, background)
        painter.setFont(self.font())
        painter.setPen(ink)
        if self.projection is None:
            self._draw_titles(painter, *self.picture.scene.axis_titles)
        painter.save()
        painter.setClipRect(area)
        height, width = pixels.shape
        image = QImage(pixels.data, width, height, QImage.Format.Format_RGBX8888)
        target = QRectF(self.to_pixel(view.x0, view.y1), self.to_pixel(view.x1, view.y0))
        target = target.normalized()
        if view == self.shown:
            painter.drawImage(area, image)
        elif target.width() < 50 * area.width() and target.intersects(area):
            painter.drawImage(target, image)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if self.projection:
            self._draw_lettering(painter, self.projection, ink, QColor(*theme.inks["muted"]))
        if 0.5 < target.width() / area.width() < 2:  # beyond that, they would mislead
            self._draw_labels(painter, self.picture, background, ink)
        if fade := self._fade.currentValue():
            painter.setOpacity(0.55 * fade)
            painter.fillRect(area, background)
            painter.setOpacity(fade)
            middle = QPointF(area.center().x(), area.top() + self.fontMetrics().height() + 8)
            painter.setFont(self.font())
            _tag(painter, middle, tr("Out of date"), ink, background, 4)
            painter.setOpacity(1)
        accent = self.palette().highlight().color()
        painter.setPen(QPen(accent, 1.5))
        accent.setAlpha(36)
        painter.setBrush(accent)
        painter.drawPolygon(QPolygonF(self._sketch))
        painter.restore()
        if self.hasFocus() and self.window().testAttribute(
            Qt.WidgetAttribute.WA_KeyboardFocusChange
        ):
            painter.setPen(self.palette().highlight().color())
            painter.drawRect(area.adjusted(0, 0, -1, -1))

    def _draw_titles(self, painter: QPainter, across: str, up: str) -> None:
        area, line = self.area(), self.fontMetrics().height()
        below = QRect(area.left(), self.height() - line - 4, area.width(), line)
        taken = self._draw_scale_bar(painter, below)
        fits = self.fontMetrics().horizontalAdvance(across) + 2 * taken < below.width()
        below.adjust(0, 0, 0 if fits else -taken, 0)
        beside = QRect(-area.bottom(), 4, area.height(), line)
        for title, box, angle in ((across, below, 0), (up, beside, -90)):
            text = elided(painter, title, box.width(), Qt.TextElideMode.ElideMiddle)
            painter.rotate(angle)
            painter.drawText(box, _CENTRED, text)
            painter.rotate(-angle)

    def _draw_lettering(
        self, painter: QPainter, projection: Projection, ink: QColor, muted: QColor
    ) -> None:
        font, line, area = small_font(self), self.fontMetrics().height(), self.area()
        made = lettering(projection, self._screen(), QFontMetrics(font).horizontalAdvance, line)
        painter.setPen(muted)
        for start, end in made.strokes:
            painter.drawLine(QPointF(*start) + area.topLeft(), QPointF(*end) + area.topLeft())
        if (projection.camera.azimuth, projection.camera.elevation) == _UNTURNED:
            painter.setFont(font)
            corner = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignBottom
            painter.drawText(
                area.adjusted(0, 0, -8, -4), corner, tr("Drag to turn. Right-drag to move.")
            )
        room = round(0.6 * min(self.area_size()))
        for text, middle, angle, title in made.texts:
            painter.save()
            painter.setFont(self.font() if title else font)
            painter.setPen(ink if title else muted)
            painter.translate(QPointF(*middle) + area.topLeft())
            painter.rotate(-angle)
            text = elided(painter, text, room, Qt.TextElideMode.ElideMiddle)
            painter.drawText(QRect(-room, -line, 2 * room, 2 * line), _CENTRED, text)
            painter.restore()

    def _draw_scale_bar(self, painter: QPainter, line: QRect) -> int:
        """At the end of the title's line, where it covers nothing. Return its whole width."""
        ruler = self.picture.composition.ruler if self.picture else None
        if not (bar := ruler.bar(self.shown) if ruler else None):
            return 0
        length = round(bar.share * line.width())
        painter.fillRect(
            line.right() + 1 - length, line.center().y(), length, 3, painter.pen().color()
        )
        painter.setFont(small_font(self))
        painter.drawText(line.adjusted(0, 0, -length - 6, 0), RIGHT, bar.text)
        taken = length + painter.fontMetrics().horizontalAdvance(bar.text) + 16
        painter.setFont(self.font())
        return taken

    def label_font(self) -> QFont:
        font = small_font(self)
        font.setWeight(QFont.Weight.DemiBold)
        return font

    def _draw_labels(
        self, painter: QPainter, picture: Picture, background: QColor, ink: QColor
    ) -> None:
        """They were placed on the picture, and move with it."""
        paper, own = QColor(background), screen_of(picture.view, self.area_size(), self.reversed)
        paper.setAlpha(205)
        painter.setFont(self.label_font())

        def moved(x: float, y: float) -> QPointF:
            return self.to_pixel(own.left + x / own.across, own.top - y / own.down)

        for text, middle, _, leader in picture.labels:
            if leader:
                painter.setPen(QPen(ink, 0.8))
                painter.drawLine(moved(*leader[0]), moved(*leader[1]))
            _tag(painter, moved(*middle), text, paper, ink, 0)


def _tag(
    painter: QPainter, middle: QPointF, text: str, paper: QColor, ink: QColor, pad: int = 1
) -> None:
    metrics = painter.fontMetrics()
    box = QRectF(0, 0, metrics.horizontalAdvance(text) + 8 + 2 * pad, metrics.height() + 2 * pad)
    box.moveCenter(middle)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(paper)
    painter.drawRoundedRect(box, 5, 5)
    painter.setPen(ink)
    painter.drawText(box, _CENTRED, text)
