"""Where a grid's cells lie, before any point is counted."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.data.far import Bulk
from gridlens.engine.data.points import Points
from gridlens.engine.data.sphere import EARTH_RADIUS
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.spatial.nudge import Nudge
from gridlens.engine.spatial.rings import NO_RINGS, Rings, cut_globe

MAX_CELLS = 2**62  # in the whole frame, so that one integer can number them
MAX_PER_AXIS = 10**9
MAX_RINGS = 2_000_000  # 10 m each
MERIDIAN = math.pi * EARTH_RADIUS  # from pole to pole
_STILL = Nudge()


class Layout(NamedTuple):
    """A frame of equal cells around the bulk. Far points get cells of that width outside it.

    Each array has one entry per axis. On a globe the first two axes are ring and column.
    """

    origin: FloatArray
    width: FloatArray
    shape: Int64Array
    top: FloatArray  # values up to here fall in the frame's last cell
    rings: Rings = NO_RINGS

    @property
    def globe(self) -> bool:
        return len(self.rings.columns) > 0

    @property
    def size(self) -> int:
        return math.prod(self.shape.tolist())

    @property
    def units(self) -> FloatArray:
        """A cell's width along each column of the points' `coords`."""
        if not self.globe:
            return self.width
        return np.concatenate([np.full(3, MERIDIAN / self.shape[0]), self.width[2:]])


def extents(points: Points) -> FloatArray:
    """The length that `cells` divides along each axis."""
    lengths = points.bulk.high - points.bulk.low
    return np.concatenate([[MERIDIAN] * 2, lengths[3:]]) if points.space.globe else lengths


def layout_by_cells(points: Points, cells: int | Sequence[int], nudge: Nudge = _STILL) -> Layout:
    """The papers' frame: equal intervals from the bulk's minimum to its maximum.

    On a globe, the number for latitude is that of the rings, and the one for longitude is unused.
    """
    lengths = extents(points)
    if not isinstance(cells, int) and len(cells) != len(lengths):
        raise GridLensError(
            tr("Give cells as one number, or one for each of the {n} axes.", n=len(lengths))
        )
    widths = lengths / cells
    # A constant column has one cell, which is as wide as the others for a far point's sake.
    return layout_by_width(points, np.where(widths > 0, widths, widths.max() or 1.0), nudge)


def layout_by_width(points: Points, width: ArrayLike, nudge: Nudge = _STILL) -> Layout:
    """Cells of one width, or of one width per axis, from the bulk's minimum on."""
    widths = np.broadcast_to(width, points.shown.shape[1]) * float(nudge.stretch)
    if not points.space.globe:
        return flat_layout(points.bulk, widths, nudge.shift)
    count = max(round(MERIDIAN / widths[1]), 1)
    if count > MAX_RINGS:
        raise GridLensError(tr("The globe can be cut into at most {n:,} rings.", n=MAX_RINGS))
    rings = cut_globe(count, points.space.meridian - 180 - nudge.shift * 180 / count)
    shape = np.array([count, rings.columns.max()])
    low, high, far = points.bulk
    rest = flat_layout(Bulk(low[3:], high[3:], far), widths[2:], nudge.shift)
    layout = Layout(
        np.concatenate([[0.0, 0.0], rest.origin]),
        np.concatenate([[1.0, 1.0], rest.width]),
        np.concatenate([shape, rest.shape]),
        np.concatenate([shape, rest.top]),
        rings,
    )
    _check_size(layout.size)
    return layout


def flat_layout(bulk: Bulk, width: ArrayLike, shift: float = 0.0) -> Layout:
    """Cover any box with cells, starting `shift` cells below its minimum."""
    widths = np.broadcast_to(width, len(bulk.low)).astype(np.float64)
    shape = np.maximum(np.ceil(((bulk.high - bulk.low) / widths + shift) * (1 - 1e-14)), 1)
    _check_size(math.prod(shape.tolist()))
    return Layout(bulk.low - shift * widths, widths, shape.astype(np.int64), bulk.high.copy())


def _check_size(size: float) -> None:
    if size > MAX_CELLS:
        raise GridLensError(
            tr(
                "That grid would have {size:.1e} cells, and the limit is {limit:.1e}."
                " Use fewer cells per axis.",
                size=size,
                limit=MAX_CELLS,
            )
        )
