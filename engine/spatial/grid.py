"""The one sparse grid: the occupied cells, in index order, and the cell of each point.

    grid = build_grid(points, frame_by_cells(points, 100))

See grid_frame.py for frames, neighbours.py for looking cells up, and spacing.py for cell sizes.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.parallel import GRAIN, WORKERS
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.points import Points
from gridlens.engine.data.sphere import to_globe
from gridlens.engine.spatial import binning
from gridlens.engine.spatial.grid_frame import GridFrame, place_in_rings
from gridlens.engine.spatial.hashing import count_keys

NO_CELL = -1
_FIXED_POINT = 2.0**30  # steps per cell: whole numbers add up the same in any order


class Grid(NamedTuple):
    frame: GridFrame
    indices: Int64Array  # (cells, axes), ascending; a far point's lie outside the frame
    counts: Int64Array  # the points in each cell
    masses: FloatArray  # their weight, which is the cell's density
    cell_of: Int32Array  # for each point
    table: Int32Array  # the cell or NO_CELL for each key; empty if that would outgrow the points
    outside: int  # how many cells lie outside the frame


def build_grid(points: Points, frame: GridFrame, progress: Progress = UNWATCHED) -> Grid:
    return bin_places(places_of(points, frame), points.weights, frame, progress)


def places_of(points: Points, frame: GridFrame) -> FloatArray:
    """The points along the frame's axes."""
    if not frame.globe:
        return points.coords
    places = np.empty(points.shown.shape)
    places[:, 2:] = points.coords[:, 3:]
    WORKERS.slices(
        lambda a, b: place_in_rings(frame.rings, points.shown[a:b], places[a:b]), len(places)
    )
    return places


def fits_table(frame: GridFrame, points: int) -> bool:
    return frame.size <= min(max(4 * points, 2**17), 2**31 - 2)


def bin_places(
    places: FloatArray,
    weights: FloatArray | None,
    frame: GridFrame,
    progress: Progress = UNWATCHED,
) -> Grid:
    """Build the grid over any C-contiguous (n, axes) array."""
    slots = np.empty(len(places), np.int32)
    tabled = fits_table(frame, len(places))
    if tabled:
        tally = binning.count_in_table(places, frame, slots, progress)
        keys = used = np.flatnonzero(tally > 0)
        counts, cell_in = tally[used].astype(np.int64), tally  # fresh memory is slow to fill
    else:
        axes = binning.frame_axes(frame)
        found = count_keys(lambda rows: binning.cell_keys(places[rows], axes), slots, progress)
        used, cell_in = np.argsort(found["key"]), np.empty(len(found), np.int32)
        keys, counts = found["key"][used], found["count"][used].astype(np.int64)
    progress.check()
    inside = len(keys) - int(keys[-1] == frame.size)
    indices = np.empty((inside, len(frame.shape)), np.int64)
    _split_keys(keys, frame.shape, indices)
    cell_in.fill(NO_CELL)
    if inside == len(keys):
        cell_in[used] = np.arange(inside, dtype=np.int32)
        cell_of = binning.look_up(cell_in, slots, out=slots)
    else:
        far = np.flatnonzero(slots == int(used[-1]))
        extra, before, own = _cells_outside(frame, keys, places[far])
        indices = np.insert(indices, before, extra, axis=0)
        counts = np.insert(counts[:inside], before, np.bincount(own))
        numbers = before + np.arange(len(extra))
        cell_in[used[:inside]] = np.delete(np.arange(len(indices)), numbers)
        cell_of = binning.look_up(cell_in, slots, out=slots)
        cell_of[far] = numbers[own]
    progress.check()
    masses = counts.astype(np.float64) if weights is None else np.zeros(len(counts))
    if weights is not None:
        for block in progress.blocks(len(weights)):
            _add_weights(cell_of[block], weights[block], masses)
    table = cell_in[:-1] if tabled else np.empty(0, np.int32)
    return Grid(frame, indices, counts, masses, cell_of, table, len(indices) - inside)


def _cells_outside(
    frame: GridFrame, keys: Int64Array, places: FloatArray
) -> tuple[Int64Array, Int64Array, Int64Array]:
    """Return the far points' cells, the cell of the frame that each goes before, and their own."""
    far = binning.indices_outside(places, frame)
    order = np.lexsort(far.T[::-1])
    new = np.append(True, np.diff(far[order], axis=0).any(axis=1))
    cells, cell_of = far[order[new]], np.empty(len(far), np.int64)
    cell_of[order] = np.cumsum(new) - 1
    key, inside = np.zeros(len(cells), np.int64), np.ones(len(cells), np.bool_)
    for index, count in zip(cells.T, frame.shape, strict=True):
        key = key * count + inside * index.clip(0, count)
        inside &= (index >= 0) & (index < count)
    return cells, keys.searchsorted(key), cell_of


@kernel
def _split_keys(keys: Int64Array, shape: Int64Array, indices: Int64Array) -> None:
    """Turn keys into one index per axis."""
    for cell in range(len(indices)):
        key = keys[cell]
        for axis in range(len(shape) - 1, 0, -1):
            indices[cell, axis] = key % shape[axis]
            key //= shape[axis]
        indices[cell, 0] = key


@kernel
def _add_weights(cell_of: Int32Array, weights: FloatArray, totals: FloatArray) -> None:
    """Add each point's weight to its cell."""
    for point in range(len(cell_of)):
        totals[cell_of[point]] += weights[point]


def cell_corners(grid: Grid) -> tuple[FloatArray, FloatArray]:
    """The low and high corner of each cell: in `coords`, but in degrees on a globe."""
    frame = grid.frame
    size = np.abs(grid.indices)
    near = np.minimum(size, 2**52)
    steps = (near.astype(np.float64).view(np.int64) + (size - near) // 2).view(np.float64)
    low = frame.origin + np.sign(grid.indices) * steps * frame.width
    high = low + frame.width
    if frame.globe:
        columns, edges, west = frame.rings
        ring, column = grid.indices[:, 0], grid.indices[:, 1]
        for corner, step in (low, 0), (high, 1):
            corner[:, 0] = west + 360 * (column + step) / columns[ring]
            corner[:, 1] = edges[ring + step]
    return low, high


def corners_to_shown(points: Points) -> Callable[[FloatArray], FloatArray]:
    """The conversion of `cell_corners` to the shown axes."""
    if points.space.globe:
        return lambda corners: points.space.wrap(np.asarray(corners * points.space.units))
    return points.space.to_shown


@kernel
def _add_offsets(
    coords: FloatArray,
    weights: FloatArray,
    cell_of: Int32Array,
    anchors: FloatArray,
    steps: FloatArray,
    sums: Int64Array,
) -> None:
    """Add up each cell's offsets from its anchor, in steps. Empty `weights` count as ones."""

    def add(axes: int) -> None:
        for point in range(len(coords)):
            cell = np.uint32(cell_of[point])
            weight = weights[point] if len(weights) else 1.0
            for axis in range(axes):
                offset = (coords[point, axis] - anchors[cell, axis]) * steps[axis]
                sums[cell, axis] += int(np.rint(offset * weight))

    if len(steps) == 2:  # a constant unrolls the loop
        add(2)
    else:
        add(len(steps))


def centroids(grid: Grid, coords: FloatArray, weights: FloatArray | None = None) -> FloatArray:
    """The weighted mean of `coords` in each cell, right to 1e-9 of a cell in any row order.

    A cell without weight gets its centre.
    """
    anchors = cell_centres(grid)
    steps = _FIXED_POINT / grid.frame.units

    def add(start: int, stop: int) -> Int64Array:
        sums = np.zeros(anchors.shape, np.int64)
        part = np.empty(0) if weights is None else weights[start:stop]
        _add_offsets(coords[start:stop], part, grid.cell_of[start:stop], anchors, steps, sums)
        return sums

    sums = sum(WORKERS.slices(add, len(coords), max(GRAIN, 2 * len(anchors))))
    totals = grid.counts if weights is None else np.where(grid.masses > 0, grid.masses, 1)
    return np.asarray(anchors + sums / totals[:, None] / steps)


def cell_centres(grid: Grid) -> FloatArray:
    """The middle of each cell, in the points' `coords`."""
    low, high = cell_corners(grid)
    middle = (low + high) / 2
    return np.hstack([to_globe(middle), middle[:, 2:]]) if grid.frame.globe else middle
