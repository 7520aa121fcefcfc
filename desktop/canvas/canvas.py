"""The picture of a scene, with its legend and tools."""

import numpy as np
from PySide6.QtCore import QPoint, Signal
from PySide6.QtWidgets import QWidget

from gridlens.engine.arrays import ByteArray, Int64Array
from gridlens.engine.picture.scene import Scene, View


class Canvas(QWidget):
    hovered = Signal(object, int, QPoint)  # nearest points first (none on leaving), total, where
    clicked = Signal(int)  # a point, or -1
    region_drawn = Signal(object)  # (m, 2) corners on the shown axes
    layer_toggled = Signal(str, bool)
    thresholds_edited = Signal(object)  # tuple[float, ...]
    frame_shown = Signal(int, str)  # step and caption
    colours_changed = Signal()  # of the clusters
    failed = Signal(object)  # the exception

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._view = View(0, 1, 0, 1)

    @property
    def busy(self) -> bool:
        return False

    def show_scene(self, scene: Scene | None) -> None: ...
    def set_stale(self, stale: bool) -> None: ...
    def set_tool(self, tool: str) -> None: ...
    def set_follow(self, follow: bool) -> None: ...
    def fit(self) -> None: ...
    def zoom_to_points(self, points: Int64Array) -> None: ...
    def zoom_to_cluster(self, label: int) -> None: ...
    def link(self, other: "Canvas | None") -> None: ...
    def shut_down(self) -> None: ...

    def view(self) -> View:
        return self._view

    def set_view(self, view: View) -> None:
        """Call it after `show_scene`, which frames new points afresh."""
        self._view = view

    def cluster_colours(self) -> ByteArray:
        """(clusters, 3) RGB of the picture on show; `colours_changed` says when to ask again."""
        return np.empty((0, 3), np.uint8)
