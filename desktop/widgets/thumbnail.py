"""A small picture of some points."""

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QImage, QPixmap

from gridlens.engine.arrays import ByteArray, FloatArray

INK = (53, 116, 232)  # reads on both themes


def thumbnail(
    points: FloatArray, size: QSize, to_scale: bool = True, inks: ByteArray | None = None
) -> QIcon:
    """Plain dots: the rasteriser may still have to be compiled. Not `to_scale`, strays are cut."""
    width, height = 2 * size.width(), 2 * size.height()
    pixels = np.zeros((height, width, 4), np.uint8)
    finite = np.isfinite(points).all(axis=1)
    points = points[finite] / 2  # halved against overflow
    if len(points):
        low, high = np.quantile(points, (0, 1) if to_scale else (0.005, 0.995), axis=0)
        inside = ((low <= points) & (points <= high)).all(axis=1)
        points = points[inside] - (low + high) / 2
        steps = np.maximum((high - low) / (width, height), 1e-300) / 0.96
        points = points / (steps.max() if to_scale else steps)
        across, down = (points * (1, -1) + (width / 2, height / 2)).astype(int).T
        for right, below in np.ndindex(2, 2):
            pixels[down + below, across + right] = (
                (*INK, 220) if inks is None else inks[finite][inside]
            )
    image = QImage(pixels.data, width, height, QImage.Format.Format_RGBA8888)
    icon = QIcon(pixmap := QPixmap.fromImage(image.copy()))
    icon.addPixmap(pixmap, QIcon.Mode.Selected)  # which Qt would tint
    return icon
