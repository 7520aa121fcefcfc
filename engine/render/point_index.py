"""Points in spatial order, so that drawing touches only what is in view, and does so in order."""

from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import inline, kernel
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.parallel import Pool
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.render.view import Axes, Screen, View, home_view

A = TypeVar("A", bound=NDArray[Any])

DRAWING = Pool("gridlens-draw")  # its own threads, so that a long run cannot hold up a frame
BYTES_PER_POINT = 32
CHUNK = 256  # points that share a bounding box
BUNDLE = 16  # points that are added to a pixel together, when they lie well within its width
_SIDE = 1 << 15  # of the lattice that orders the points


class SortedPoints(NamedTuple):
    x: FloatArray
    y: FloatArray
    bounds: FloatArray  # (4, chunks), in the order of a View
    bundles: FloatArray  # (bundles, 4): the middle of each one's box, then its width and height


@dataclass(frozen=True, eq=False)
class PointIndex:
    places: SortedPoints
    order: Int32Array  # the point at each place

    def sort(self, values: A) -> A:
        """Put a value for each point in the order of the places."""
        sort: A = np.empty_like(values)

        def take(start: int, stop: int) -> None:
            for first in range(start, stop, 1 << 18):  # numpy widens the indices that it is given
                part = slice(first, min(first + (1 << 18), stop))
                np.take(values, self.order[part], out=sort[part], mode="clip")

        DRAWING.slices(take, len(values))
        return sort

    def chunks_in(self, screen: Screen, margin: float) -> Int64Array:
        """The chunks that may hold a point within `margin` pixels of the screen."""
        x0, x1, y0, y1 = self.places.bounds
        return np.flatnonzero(
            (x1 >= screen.left - margin / screen.across)
            & (x0 <= screen.left + (screen.width + margin) / screen.across)
            & (y0 <= screen.top + margin / screen.down)
            & (y1 >= screen.top - (screen.height + margin) / screen.down)
        )

    def count_in(self, screen: Screen, chunks: Int64Array) -> float:
        """About how many of the points in `chunks` are on the screen."""
        stride = len(chunks) // 16 | 1
        probes = np.arange(0, len(chunks) * CHUNK, stride)
        places = chunks[probes // CHUNK] * CHUNK + probes % CHUNK
        places = places[places < len(self.order)]
        return stride * screen.holds(self.places.x[places], self.places.y[places])


@memoised(2)
def index_points(points: Points, axes: Axes, progress: Progress) -> PointIndex:
    count, (across, up) = len(points), axes
    require_memory(BYTES_PER_POINT * count, tr("Drawing these points"))
    keys = curve_keys(points.shown, axes, home_view(points, axes))
    progress.check()
    keys.sort()
    progress.check()
    chunks = -(-count // CHUNK)
    bundles = np.empty((-(-count // BUNDLE), 4))
    places = SortedPoints(np.empty(count), np.empty(count), np.empty((4, chunks)), bundles)
    order = np.empty(count, np.int32)
    DRAWING.slices(
        lambda start, stop: _gather(points.shown, across, up, keys, order, places, start, stop),
        chunks,
        grain=400,
    )
    return PointIndex(places, order)


def curve_keys(shown: FloatArray, axes: Axes, box: View) -> Int64Array:
    """Each row's place along a Z-curve through `box`, with the row itself in the low 32 bits."""
    keys = np.empty(len(shown), np.int64)
    across, down = (_SIDE / span if span > 1e-300 else 0.0 for span in box.spans)
    lattice = Screen(box.x0, box.y1, across, down, _SIDE, _SIDE)
    DRAWING.slices(
        lambda start, stop: _fill_keys(shown, *axes, lattice, keys, start, stop), len(shown)
    )
    return keys


@inline
def _spread(bits: int) -> int:
    bits = (bits | bits << 8) & 0x00FF00FF
    bits = (bits | bits << 4) & 0x0F0F0F0F
    bits = (bits | bits << 2) & 0x33333333
    return (bits | bits << 1) & 0x55555555


@kernel
def _fill_keys(
    shown: FloatArray,
    across: int,
    up: int,
    lattice: Screen,
    keys: Int64Array,
    start: int,
    stop: int,
) -> None:
    """Points outside the lattice come last, where they widen no box of the others."""
    for point in range(start, stop):
        column = (shown[point, across] - lattice.left) * lattice.across
        row = (lattice.top - shown[point, up]) * lattice.down
        key = _SIDE * _SIDE
        if 0 <= column < _SIDE and 0 <= row < _SIDE:
            key = _spread(int(column)) | _spread(int(row)) << 1
        keys[point] = key << 32 | point


@kernel
def _gather(
    shown: FloatArray,
    across: int,
    up: int,
    keys: Int64Array,
    order: Int32Array,
    places: SortedPoints,
    start: int,
    stop: int,
) -> None:
    """Copy the points of some chunks in the order of their keys, and bound chunks and bundles."""
    xs, ys, bounds, bundles = places
    for chunk in range(start, stop):
        left = bottom = np.inf
        right = top = -np.inf
        for first in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, len(keys)), BUNDLE):
            x0 = y0 = np.inf
            x1 = y1 = -np.inf
            for place in range(first, min(first + BUNDLE, len(keys))):
                order[place] = point = keys[place] & 0xFFFFFFFF
                xs[place] = x = shown[point, across]
                ys[place] = y = shown[point, up]
                x0, x1, y0, y1 = min(x0, x), max(x1, x), min(y0, y), max(y1, y)
            bundle = first // BUNDLE
            bundles[bundle, 0], bundles[bundle, 1] = (x0 + x1) / 2, (y0 + y1) / 2
            bundles[bundle, 2], bundles[bundle, 3] = x1 - x0, y1 - y0
            left, right, bottom, top = min(left, x0), max(right, x1), min(bottom, y0), max(top, y1)
        bounds[0, chunk], bounds[1, chunk] = left, right
        bounds[2, chunk], bounds[3, chunk] = bottom, top
