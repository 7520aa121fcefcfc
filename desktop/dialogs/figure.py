"""Choose how a figure looks, beside a preview of it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QRectF, QSize, QSizeF, Qt, QTimer
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QDialog, QFormLayout, QSizePolicy, QWidget

from gridlens.desktop.runner import Runner
from gridlens.desktop.widgets.controls import Segments, button, finish_typing
from gridlens.desktop.widgets.layouts import STRETCH, column, holder, row
from gridlens.desktop.widgets.settings_form import SettingControls
from gridlens.desktop.widgets.text import label
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.render.backdrop.placing import BORDERS, COASTS
from gridlens.engine.render.figure_options import (
    MOST_VECTOR_POINTS,
    USUAL_DPI,
    USUAL_TEXT,
    USUAL_WIDTH,
    FigureOptions,
)
from gridlens.engine.render.legend import NUMBERS
from gridlens.engine.render.scale_bar import ruler_of
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.view import View
from gridlens.engine.settings import Choice

if TYPE_CHECKING:
    from gridlens.engine.render.figure import Preview

PAUSE_MS = 80
PANEL = 300  # pixels
_EDGE = 14  # around the page


class FigureDialog(QDialog):
    """Once it is accepted, `options`, `suffix` and `view` describe the figure."""

    def __init__(
        self,
        parent: QWidget,
        scene: Callable[[Progress], Scene],
        shown: Scene,
        view: View | None,
        options: FigureOptions,
        suffix: str,
    ) -> None:
        """`scene` completes the one that is `shown`, on another thread."""
        super().__init__(parent)
        self.setWindowTitle(tr("Export a figure"))
        self.resize(1040, 660)
        self._scene, self._shown = scene, shown
        self.options, self.suffix, self.view = options, suffix, view
        self.latest: Preview | None = None
        self._runner = Runner(self)
        self._runner.failed.connect(self._refuse)
        self._pause = QTimer(self, singleShot=True, interval=PAUSE_MS)
        self._pause.timeout.connect(self._draw)

        kinds = FigureOptions.kinds()
        self.controls = own = SettingControls(
            {name: kind for name, kind in kinds.items() if not isinstance(kind, Choice)}, self
        )
        own.edited.connect(self._change)

        def segments(
            name: str, choose: Callable[[Any], object], titles: dict[Any, str]
        ) -> Segments:
            return Segments(name, [(value, title, "") for value, title in titles.items()], choose)

        formats = {".png": "PNG", ".svg": "SVG", ".pdf": "PDF"}
        places = {
            "auto": tr("Auto"),
            "right": tr("Right"),
            "below": tr("Below"),
            "none": tr("None"),
        }
        self.formats = segments(tr("Format"), partial(self._set, "suffix"), formats)
        self.legends = segments(tr("Legend"), partial(self._change, "legend"), places)
        self.themes = segments(
            tr("Theme"), partial(self._change, "theme"), {"light": tr("Light"), "dark": tr("Dark")}
        )
        self.frames = segments(
            tr("Show"), partial(self._set, "view"), {view: tr("This view"), None: tr("All points")}
        )
        form = QFormLayout(verticalSpacing=5)
        for control in (
            own["title"],
            own["x_title"],
            own["y_title"],
            self.legends,
            self.themes,
            *([self.frames] if view else []),
        ):
            form.addRow(label(control.accessibleName()), control)
        sizes = [own[name] for name in ("width", "height", "dpi", "text_size", "point_size")]
        mapped = any(part.layer is COASTS for part in shown.backdrop)
        offered = {
            "ticks": True,
            "scale_bar": ruler_of(shown.points, shown.axes) is not None,
            "coastlines": mapped,
            "borders": mapped,
            "numbers": shown.result.clustering is not None,
            "selection": shown.selection is not None or shown.highlighted is not None,
        }
        switches = [own[name] for name, wanted in offered.items() if wanted]
        panel = holder(
            column(
                self.formats, column(*sizes, gap=4), form, column(*switches, gap=4), STRETCH, gap=12
            )
        )
        panel.setFixedWidth(max(PANEL, panel.minimumSizeHint().width()))

        self.page = _Page(self._pause.start)
        self.note, self.problem = label(role="muted", wrap=True), label(role="problem", wrap=True)
        self.problem.hide()
        self.confirm = button(tr("Export…"), self._confirm, "primary")
        cancel = button(tr("Cancel"), self.reject)
        for one in self.findChildren(type(cancel)):
            one.setAutoDefault(False)  # Enter ends the typing in a field, and no more
        buttons = row(self.note, self.problem, cancel, self.confirm)
        buttons.setStretch(0, 1)
        buttons.setStretch(1, 1)
        self.setLayout(column(row(self.page, panel, gap=14), buttons, margin=14, gap=10))
        self._change("width", options.width)

    @property
    def busy(self) -> bool:
        return self._runner.busy or self._pause.isActive()

    def done(self, result: int) -> None:
        self._pause.stop()
        self._runner.close()
        super().done(result)

    def _confirm(self) -> None:
        finish_typing()
        if self.controls.valid:
            self.accept()

    def _set(self, name: str, value: Any) -> None:
        setattr(self, name, value)
        self._pause.start()

    def _change(self, name: str, value: Any) -> None:
        """A figure from here is always for print, and on white unless asked otherwise."""
        options = replace(self.options, **{name: value})
        self.options = replace(
            options, width=options.width or USUAL_WIDTH, theme=options.theme or "light"
        )
        self._show_options()
        self._pause.start()

    def _show_options(self) -> None:
        shown, latest = self._shown, self.latest
        usual: dict[str, Any] = {"dpi": USUAL_DPI, "text_size": USUAL_TEXT}
        usual |= {
            "coastlines": shown.shows(COASTS),
            "borders": shown.shows(BORDERS),
            "numbers": shown.shows(NUMBERS),
        }
        if latest:
            usual |= {
                "height": round(latest.millimetres[1]),
                "point_size": round(latest.point_size, 1),
            }
            usual |= dict(zip(("x_title", "y_title"), latest.titles, strict=True))
        for name, kind in FigureOptions.kinds().items():
            if not isinstance(kind, Choice):
                self.controls.show_value(name, getattr(self.options, name), usual.get(name))
        self.formats.show_value(self.suffix)
        self.legends.show_value(self.options.legend)
        self.themes.show_value(self.options.theme)
        self.frames.show_value(self.view)

    def _draw(self) -> None:
        scene, view, options, vectors = self._scene, self.view, self.options, self.suffix != ".png"
        room = self.page.room()

        def draw(progress: Progress) -> Preview:
            from gridlens.engine.render.figure import preview  # slow to import

            return preview(scene(progress), view, options, vectors, room, progress)

        self._runner.replace(draw, self._receive)

    def _receive(self, preview: Preview) -> None:
        self.latest = preview
        height, width, _ = preview.pixels.shape
        self.page.show_image(
            QImage(preview.pixels.data, width, height, QImage.Format.Format_RGBA8888).copy()
        )
        across, up = preview.millimetres
        size = tr("{across:.0f} × {up:.0f} mm.", across=across, up=up)
        if self.suffix == ".png":
            kind = tr("{across:,} × {up:,} pixels.", across=preview.size[0], up=preview.size[1])
        elif preview.points <= MOST_VECTOR_POINTS:
            kind = tr("Points, lines and text are vectors.")
        else:
            kind = tr(
                "Lines and text are vectors. Over {count:,} points become an image.",
                count=MOST_VECTOR_POINTS,
            )
        self.note.setText(f"{size} {kind}")
        self._refuse(None)
        self._show_options()

    def _refuse(self, error: Exception | None) -> None:
        self.problem.setText(str(error or ""))
        self.problem.setVisible(error is not None)
        self.note.setVisible(error is None)
        self.confirm.setEnabled(error is None)
        self.page.setEnabled(error is None)


class _Page(QWidget):
    """The preview, as large as fits."""

    def __init__(self, resized: Callable[[], object]) -> None:
        super().__init__()
        self._image, self._resized = QImage(), resized
        self.setAccessibleName(tr("Preview"))
        self.setMinimumSize(360, 300)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def room(self) -> tuple[int, int]:
        size = (self.size() - QSize(_EDGE, _EDGE) * 2) * self.devicePixelRatioF()
        return size.width(), size.height()

    def show_image(self, image: QImage) -> None:
        self._image = image
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._resized()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().mid())
            if self._image.isNull():
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, tr("Drawing…"))
                return
            free = QRectF(self.rect().adjusted(_EDGE, _EDGE, -_EDGE, -_EDGE))
            page = QRectF()
            page.setSize(
                QSizeF(self._image.size()).scaled(free.size(), Qt.AspectRatioMode.KeepAspectRatio)
            )
            page.moveCenter(free.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setOpacity(1 if self.isEnabled() else 0.3)
            painter.drawImage(page.toRect(), self._image)
