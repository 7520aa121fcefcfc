"""Where a grid's cells lie, before any point is counted: in a box, or in rings on the globe."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.kernel import inline, kernel
from gridlens.engine.data.bulk import Bulk
from gridlens.engine.data.points import Points
from gridlens.engine.data.sphere import EARTH_RADIUS
from gridlens.engine.messages import GridLensError
from gridlens.engine.units import format_amount


class Rings(NamedTuple):
    columns: Int64Array  # the number of cells in each ring, from the south pole; empty off a globe
    edges: FloatArray  # the latitudes between rings, both poles included
    west: float  # the longitude at which every ring starts


NO_RINGS = Rings(np.empty(0, np.int64), np.empty(0), 0.0)


def cut_globe(count: int, west: float) -> Rings:
    middles = (np.arange(count) + 0.5) * np.pi / count
    columns = np.rint(2 * count * np.sin(middles)).astype(np.int64)
    # Area is proportional to the sine of latitude, so these edges make all cells equal.
    shares = np.concatenate([[0], np.cumsum(columns)]) / columns.sum()
    return Rings(columns, np.degrees(np.arcsin(2 * shares - 1)), west)


@kernel
def place_in_rings(rings: Rings, degrees: FloatArray, places: FloatArray) -> None:
    """Write each point's ring and column into the first two columns of `places`."""
    columns, edges, west = rings
    last = len(columns) - 1
    for point in range(len(degrees)):
        latitude = degrees[point, 1]
        ring = min(int((latitude + 90) * (len(columns) / 180)), last)
        while ring > 0 and latitude < edges[ring]:
            ring -= 1
        while ring < last and latitude >= edges[ring + 1]:
            ring += 1
        turns = 0.0 if abs(latitude) == 90 else (degrees[point, 0] - west) / 360
        places[point, 0] = ring
        places[point, 1] = min(int((turns - math.floor(turns)) * columns[ring]), columns[ring] - 1)


@inline
def touching_columns(column: int, own: int, other: int) -> tuple[int, int]:
    """The first and last cell, in a ring of `other`, that touch a cell in a ring of `own`.

    They may lie past either end of the ring, but never go round more than once.
    """
    first = (column * other - 1) // own
    return first, min((column + 1) * other // own, first + other - 1)


MAX_CELLS = 2**62  # in the whole frame, so that one integer can number them
MAX_PER_AXIS = 10**9
MAX_RINGS = 2_000_000  # 10 m each
MERIDIAN = math.pi * EARTH_RADIUS  # from pole to pole
_ON_AN_EDGE = 1e-3  # of a cell: the most that binning allows for rounding


class GridFrame(NamedTuple):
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


def frame_by_cells(points: Points, cells: int | Sequence[int]) -> GridFrame:
    """The papers' frame: equal intervals from the bulk's minimum to its maximum.

    On a globe, the number for latitude is that of the rings, and the one for longitude is unused.
    """
    lengths = extents(points)
    if not isinstance(cells, int) and len(cells) != len(lengths):
        raise GridLensError(
            "Give cells as one number, or one for each of the {n} axes.", n=len(lengths)
        )
    widths = lengths / cells
    # A constant column has one cell, which is as wide as the others for a far point's sake.
    return frame_by_width(points, np.where(widths > 0, widths, widths.max() or 1.0))


def frame_by_size(points: Points, size: float) -> GridFrame:
    """Cells that lie at the same places whatever the points. Along time, each is one window."""
    widths = sides_for(points, size)
    if not points.space.globe:
        return anchored_frame(points.bulk, widths)
    if round(MERIDIAN / size) > MAX_RINGS:
        least = format_amount(MERIDIAN / MAX_RINGS, points.space.unit)
        raise GridLensError(
            "For longitude and latitude, a cell must be larger than {size}.", size=least
        )
    low, high, far = points.bulk
    return _ringed(size, -180.0, anchored_frame(Bulk(low[3:], high[3:], far), widths[2:]))


def sides_for(points: Points, size: float) -> FloatArray:
    space, widths = points.space, np.full(points.shown.shape[1], size)
    if space.window:
        widths[-1] = space.window / space.units[-1]
    return widths


def anchored_frame(bulk: Bulk, widths: FloatArray) -> GridFrame:
    """Cover any box with cells whose edges lie at whole multiples of their widths."""
    origin = np.floor(bulk.low / widths) * widths
    shape = np.floor((bulk.high - origin) / widths + _ON_AN_EDGE) + 1
    if math.prod(shape.tolist()) > MAX_CELLS or (shape > MAX_PER_AXIS).any():
        raise GridLensError("Cells of that size would be too many to number. Make them larger.")
    return GridFrame(origin, widths, shape.astype(np.int64), bulk.high.copy())


def frame_by_width(points: Points, width: ArrayLike) -> GridFrame:
    """Cells of one width, or of one width per axis, from the bulk's minimum on."""
    widths = np.broadcast_to(width, points.shown.shape[1])
    if not points.space.globe:
        return flat_frame(points.bulk, widths)
    low, high, far = points.bulk
    rest = flat_frame(Bulk(low[3:], high[3:], far), widths[2:])
    return _ringed(widths[1], points.space.meridian - 180, rest)


def _ringed(width: float, west: float, rest: GridFrame) -> GridFrame:
    """The globe's rings, and then the axes of `rest`."""
    count = max(round(MERIDIAN / width), 1)
    if count > MAX_RINGS:
        raise GridLensError("The globe can be cut into at most {n:,} rings.", n=MAX_RINGS)
    rings = cut_globe(count, west)
    shape = np.array([count, rings.columns.max()])
    frame = GridFrame(
        np.concatenate([[0.0, 0.0], rest.origin]),
        np.concatenate([[1.0, 1.0], rest.width]),
        np.concatenate([shape, rest.shape]),
        np.concatenate([shape, rest.top]),
        rings,
    )
    _check_size(frame.size)
    return frame


def flat_frame(bulk: Bulk, width: ArrayLike, shift: float = 0.0) -> GridFrame:
    """Cover any box with cells, starting `shift` cells below its minimum."""
    widths = np.broadcast_to(width, len(bulk.low)).astype(np.float64)
    shape = np.maximum(np.ceil(((bulk.high - bulk.low) / widths + shift) * (1 - 1e-14)), 1)
    _check_size(math.prod(shape.tolist()))
    return GridFrame(bulk.low - shift * widths, widths, shape.astype(np.int64), bulk.high.copy())


def _check_size(size: float) -> None:
    if size > MAX_CELLS:
        raise GridLensError(
            "That grid would have {size:.1e} cells, and the limit is {limit:.1e}."
            " Use fewer cells per axis.",
            size=size,
            limit=MAX_CELLS,
        )
