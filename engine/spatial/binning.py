"""The passes over all points that put each in its cell.

A cell's key is its number in the frame, with the first axis most significant.
"""

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import inline, kernel
from gridlens.engine.compute.parallel import GRAIN, WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.spatial.grid_frame import GridFrame

BLOCK = 65_536  # points whose keys stay in the processor's cache
ROUNDING = 1e-9  # of a cell: a value this close below an edge is on it


def index_scale(frame: GridFrame) -> FloatArray:
    """Rows of origin, cells per unit, allowance for rounding, cell count and top, per axis."""
    resolution = np.spacing(np.maximum(np.abs(frame.origin), np.abs(frame.top)))
    allowance = np.minimum(ROUNDING + 2 * resolution / frame.width, 1e-3)
    return np.array([frame.origin, 1 / frame.width, allowance, frame.shape, frame.top])


@inline
def _fill_keys(values: FloatArray, scale: FloatArray, keys: Int64Array, axes: int) -> None:
    size = 1
    for axis in range(axes):
        size *= int(scale[3 * axes + axis])
    for point in range(len(keys)):
        key, inside = 0, True
        for axis in range(axes):
            value, count = values[point * axes + axis], scale[3 * axes + axis]
            place = (value - scale[axis]) * scale[axes + axis] + scale[2 * axes + axis]
            inside &= (place >= 0) & ((place < count) | (value <= scale[4 * axes + axis]))
            key = key * int(count) + int(max(min(place, count - 1), 0.0))
        keys[point] = key if inside else size


@kernel
def _find_keys(values: FloatArray, scale: FloatArray, keys: Int64Array) -> None:
    """Give each point its cell's key, or the frame's size if it lies outside."""
    axes = len(scale) // 5
    if axes == 2:  # a constant lets the compiler use vector instructions
        _fill_keys(values, scale, keys, 2)
    elif axes == 3:
        _fill_keys(values, scale, keys, 3)
    else:
        _fill_keys(values, scale, keys, axes)


@kernel
def _tally(keys: Int64Array, counts: Int32Array, slots: Int32Array) -> None:
    """Count the keys, and keep them in `slots`."""
    for point in range(len(keys)):
        counts[np.uint64(keys[point])] += 1
        slots[point] = keys[point]


@kernel
def _tally_hashed(
    keys: Int64Array, table: Int32Array, found: Int64Array, slots: Int32Array, used: int
) -> int:
    """Give each new key the next row of `found`, which holds key and count. Return the rows used.

    `table` is a hash table of rows plus one, and its length is a power of two.
    """
    mask = len(table) - 1
    for point in range(len(keys)):
        key = keys[point]
        at = ((key ^ (key >> 29)) * 0x2545F4914F6CDD1D >> 30) & mask
        while table[at] and found[table[at] - 1, 0] != key:
            at = (at + 1) & mask
        if not table[at]:
            found[used, 0] = key
            used += 1
            table[at] = used
        slots[point] = table[at] - 1
        found[table[at] - 1, 1] += 1
    return used


@kernel
def _look_up(table: Int32Array, entries: Int32Array, out: Int32Array) -> None:
    """out = table[entries]"""
    for at in range(len(entries)):
        out[at] = table[np.uint32(entries[at])]


def look_up(table: Int32Array, entries: Int32Array, out: Int32Array | None = None) -> Int32Array:
    """`table[entries]` on all cores. No entry may be negative."""
    result = np.empty(len(entries), np.int32) if out is None else out
    WORKERS.slices(lambda a, b: _look_up(table, entries[a:b], result[a:b]), len(entries))
    return result


def count_in_table(
    places: FloatArray, frame: GridFrame, slots: Int32Array | None, progress: Progress
) -> Int32Array:
    """Count the points of every key, and last those outside. `slots` receives their keys."""
    scale = index_scale(frame).ravel()

    def count(start: int, stop: int) -> Int32Array:
        counts = np.zeros(frame.size + 1, np.int32)
        keys = np.empty(min(BLOCK, stop - start), np.int64)
        unwanted = np.empty(len(keys), np.int32)
        for first in range(start, stop, BLOCK):
            progress.check()
            rows = slice(first, min(first + BLOCK, stop))
            block = keys[: rows.stop - first]
            _find_keys(places[rows].ravel(), scale, block)
            _tally(block, counts, unwanted if slots is None else slots[rows])
        return counts

    total, *others = WORKERS.slices(count, len(places), max(GRAIN, frame.size))
    for other in others:
        total += other
    return total


def count_by_hashing(
    places: FloatArray, frame: GridFrame, slots: Int32Array, progress: Progress
) -> Int64Array:
    """Return a row of key and count for each key in use. `slots` receives each point's row."""
    scale = index_scale(frame).ravel()
    table = np.zeros(1 << (len(places) * 3 // 2).bit_length(), np.int32)
    found = np.zeros((len(places), 2), np.int64)
    used = 0
    for first in range(0, len(places), BLOCK):
        progress.check()
        rows = slice(first, first + BLOCK)
        keys = np.empty(len(slots[rows]), np.int64)
        _find_keys(places[rows].ravel(), scale, keys)
        used = _tally_hashed(keys, table, found, slots[rows], used)
    return found[:used]


def indices_outside(places: FloatArray, frame: GridFrame) -> Int64Array:
    """The cell indices of points outside the frame, however far."""
    origin, per_unit, allowance, shape, top = index_scale(frame)
    exact = np.floor((places - origin) * per_unit + allowance)
    exact = np.where(places <= top, np.minimum(exact, shape - 1), exact)
    # Past 2**52 cells a float's bits stand in for it: they keep its order, and fit an integer.
    size = np.abs(exact)
    near = np.minimum(size, 2.0**52)
    beyond = size.view(np.int64) - near.view(np.int64)
    return np.asarray(np.sign(exact).astype(np.int64) * (near.astype(np.int64) + 2 * beyond))
