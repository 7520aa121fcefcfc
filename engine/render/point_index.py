"""Points sorted along a Z-order curve, under two levels of bounding boxes.

Drawing then touches only what is in view, and reads memory in order.
"""

from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.parallel import Pool
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.render.view import Axes, Screen, View, home_view
from gridlens.engine.spatial.morton import spread_bits, spread_table

A = TypeVar("A", bound=NDArray[Any])

DRAWING = Pool("gridlens-draw")  # its own threads, so that a long run cannot hold up a frame
BYTES_PER_POINT = 32
CHUNK = 256  # points that share a bounding box
BUNDLE = 16  # points that are added to a pixel together, when they lie well within its width
_SIDE = 1 << 15  # of the lattice that orders the points
_SPREAD = spread_table(2)


class SortedPoints(NamedTuple):
    x: FloatArray
    y: FloatArray
    bounds: FloatArray  # (4, chunks), in the order of a View
    bundles: FloatArray  # (bundles, 4): the middle of each one's box, then its width and height


@dataclass(frozen=True, eq=False)
class PointIndex:
    points: SortedPoints
    order: Int32Array  # each sorted point's own number

    def sort(self, values: A) -> A:
        """Put a value for each point in the index's order."""
        ordered: A = np.empty_like(values)

        def take(start: int, stop: int) -> None:
            for first in range(start, stop, 1 << 18):  # numpy widens the indices that it is given
                part = slice(first, min(first + (1 << 18), stop))
                np.take(values, self.order[part], out=ordered[part], mode="clip")

        DRAWING.slices(take, len(values))
        return ordered

    def chunks_in(self, screen: Screen, margin: float) -> Int64Array:
        """The chunks that may hold a point within `margin` pixels of the screen."""
        x0, x1, y0, y1 = self.points.bounds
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
        return stride * screen.holds(self.points.x[places], self.points.y[places])


@memoised(2)
def index_points(points: Points, axes: Axes, progress: Progress) -> PointIndex:
    count, axes = len(points), (int(axes[0]), int(axes[1]))  # one signature for the kernels
    require_memory(BYTES_PER_POINT * count, tr("Drawing these points"))
    keys = morton_keys(points.shown, axes, home_view(points, axes))
    progress.check()
    keys.sort()
    progress.check()
    chunks = -(-count // CHUNK)
    bundles = np.empty((-(-count // BUNDLE), 4))
    ordered = SortedPoints(np.empty(count), np.empty(count), np.empty((4, chunks)), bundles)
    DRAWING.slices(partial(_gather, points.shown, axes, keys, ordered), chunks, grain=400)
    return PointIndex(ordered, keys.astype(np.int32))


def morton_keys(shown: FloatArray, axes: Axes, box: View) -> Int64Array:
    """Each row's Morton key within `box`, with the row itself in the low 32 bits."""
    keys = np.empty(len(shown), np.int64)
    across, down = (_SIDE / span if span > 1e-300 else 0.0 for span in box.spans)
    lattice = Screen(box.x0, box.y1, across, down, _SIDE, _SIDE)
    DRAWING.slices(partial(_fill_keys, shown, axes, lattice, keys), len(shown))
    return keys


@kernel
def _fill_keys(
    shown: FloatArray, axes: Axes, lattice: Screen, keys: Int64Array, start: int, stop: int
) -> None:
    """Points outside the lattice come last, where they widen no box of the others."""
    for point in range(start, stop):
        column = (shown[point, axes[0]] - lattice.left) * lattice.across
        row = (lattice.top - shown[point, axes[1]]) * lattice.down
        key = _SIDE * _SIDE
        if 0 <= column < _SIDE and 0 <= row < _SIDE:
            key = spread_bits(int(column), _SPREAD, 2) | spread_bits(int(row), _SPREAD, 2) << 1
        keys[point] = key << 32 | point


@kernel
def _gather(
    shown: FloatArray, axes: Axes, keys: Int64Array, ordered: SortedPoints, start: int, stop: int
) -> None:
    """Copy the points of some chunks in the order of their keys, and bound chunks and bundles."""
    xs, ys, bounds, bundles = ordered
    for chunk in range(start, stop):
        left = bottom = np.inf
        right = top = -np.inf
        for first in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, len(keys)), BUNDLE):
            x0 = y0 = np.inf
            x1 = y1 = -np.inf
            for place in range(first, min(first + BUNDLE, len(keys))):
                point = keys[place] & 0xFFFFFFFF
                xs[place] = x = shown[point, axes[0]]
                ys[place] = y = shown[point, axes[1]]
                x0, x1, y0, y1 = min(x0, x), max(x1, x), min(y0, y), max(y1, y)
            bundle = first // BUNDLE
            bundles[bundle, 0], bundles[bundle, 1] = (x0 + x1) / 2, (y0 + y1) / 2
            bundles[bundle, 2], bundles[bundle, 3] = x1 - x0, y1 - y0
            left, right, bottom, top = min(left, x0), max(right, x1), min(bottom, y0), max(top, y1)
        bounds[0, chunk], bounds[1, chunk] = left, right
        bounds[2, chunk], bounds[3, chunk] = bottom, top
