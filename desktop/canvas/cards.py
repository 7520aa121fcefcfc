"""The legend and the histogram, in the corners of the plot where they hide least."""

import weakref
from collections.abc import Callable

from PySide6.QtCore import QObject, QRect, QSize, Qt
from PySide6.QtWidgets import QStyle, QWidget

from gridlens.desktop.canvas.histogram import Histogram
from gridlens.desktop.canvas.legend import Legend
from gridlens.desktop.canvas.overlay import Overlay
from gridlens.desktop.canvas.picture import CORNERS, Corner, Picture
from gridlens.desktop.canvas.plot import Plot
from gridlens.engine.language import tr
from gridlens.engine.methods.grpc import GrpcClustering
from gridlens.engine.methods.method import Outcome
from gridlens.engine.picture.entries import steadied
from gridlens.engine.picture.legend import SELECTION, Entry
from gridlens.engine.picture.scene import Scene

_GAP = 6
_Align = Qt.AlignmentFlag


class Cards(QObject):
    def __init__(self, plot: Plot, parent: QWidget) -> None:
        super().__init__(parent)
        self._plot = plot
        self._corners = CORNERS
        self._entries: tuple[Entry, ...] = ()  # met so far while stepping
        self._stepped: Callable[[], Outcome | None] = lambda: None
        self.legend = Legend(parent)
        self.histogram = Histogram()
        self.densities = Overlay(tr("Cells by density"), self.histogram, parent)
        self.legend.reshaped.connect(self.place)
        self.densities.reshaped.connect(self.place)

    def set_picture(self, picture: Picture | None) -> None:
        if picture:
            self._corners = picture.corners or self._corners
            self._list(picture)
            if picture.bars:
                self.histogram.bars = picture.bars
                self.histogram.update()
        self.legend.setVisible(picture is not None)
        self.densities.setVisible(bool(picture and picture.bars))

    def _list(self, picture: Picture) -> None:
        scene, composition = picture.scene, picture.composition
        stepped = scene.stepped if composition.midway else None
        earlier = self._entries if stepped and stepped is self._stepped() else ()
        entries = steadied(composition.entries, earlier, scene)
        self.legend.set_contents(entries, composition.key)
        self._entries = tuple(
            one for one in entries if one.count is not None and one.key != SELECTION.key
        )
        self._stepped = weakref.ref(stepped) if stepped else lambda: None

    def set_thresholds(self, scene: Scene | None) -> None:
        clustering = scene.result.clustering if scene else None
        if isinstance(clustering, GrpcClustering):
            self.histogram.set_lines(clustering.ladder, clustering.thresholds)

    def place(self) -> None:
        """The legend gives way, and scrolls, where the two would overlap."""
        free = self._plot.area().adjusted(_GAP, 0, 0, -_GAP)
        (right, top), second = self._corners[:2]
        size = self.legend.sizeHint()
        if not self.densities.isHidden():
            taken = _in_corner(free, self.densities.sizeHint(), second)
            if taken.intersects(_in_corner(free, size, (right, top))):
                taken = _in_corner(free, taken.size(), (right, not top))
                size.setHeight(min(size.height(), free.height() - taken.height() - _GAP))
            self.densities.setGeometry(taken)
        self.legend.setGeometry(_in_corner(free, size, (right, top)))


def _in_corner(area: QRect, size: QSize, corner: Corner) -> QRect:
    right, top = corner
    side = _Align.AlignRight if right else _Align.AlignLeft
    end = _Align.AlignTop if top else _Align.AlignBottom
    size = size.boundedTo(area.size())
    return QStyle.alignedRect(Qt.LayoutDirection.LeftToRight, side | end, size, area)
