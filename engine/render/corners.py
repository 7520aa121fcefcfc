"""Where cells lie on the two shown axes."""

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.marks import Boxes
from gridlens.engine.render.memo import remembered
from gridlens.engine.render.view import Axes

_BLOCK = 1 << 16  # cells converted at a time
_FEW = 4000  # fewer are converted as they are needed
_UPRIGHT = ((False, False), (True, True))  # whether a corner is at the high end of each axis
_SLANTED = ((False, False), (True, False), (True, True), (False, True))


def cell_corners(
    boxes: Boxes, cells: Int32Array | Int64Array, axes: Axes, geographic: bool, progress: Progress
) -> tuple[FloatArray, Int64Array]:
    """Return corners as `paint_cells` takes them, and the row of each of `cells` among them."""
    if len(cells) <= _FEW:
        return _corners(boxes, cells, axes, geographic), np.arange(len(cells))
    return _all_corners(boxes, axes, geographic, progress), np.require(cells, np.int64, ["C", "W"])


@remembered(4)
def _all_corners(boxes: Boxes, axes: Axes, geographic: bool, progress: Progress) -> FloatArray:
    corners = np.empty((len(boxes.low), 4 if geographic else 2, 2))
    for first in range(0, len(corners), _BLOCK):
        progress.check()
        block = slice(first, first + _BLOCK)
        corners[block] = _corners(boxes, block, axes, geographic)
    return corners


def _corners(
    boxes: Boxes, cells: slice | Int32Array | Int64Array, axes: Axes, geographic: bool
) -> FloatArray:
    low, high = boxes.low[cells], boxes.high[cells]
    ends = _SLANTED if geographic else _UPRIGHT
    corners = np.empty((len(low), len(ends), 2))
    for corner, at_high in enumerate(ends):
        spot = low / 2 + high / 2
        for axis, up in zip(axes, at_high, strict=True):
            spot[:, axis] = (high if up else low)[:, axis]
        corners[:, corner] = boxes.to_shown(spot)[:, axes]
    if geographic and 0 in axes:
        unwrap(corners[:, :, axes.index(0)], boxes.to_shown(low / 2 + high / 2)[:, 0])
    return corners


def unwrap(longitudes: FloatArray, homes: FloatArray) -> None:
    """Bring each row to its home's side of the map's seam, or its shape would span the world."""
    longitudes -= 360 * np.round((longitudes - homes[:, None]) / 360)
