"""The passes over all points that put each in its cell.

A cell's key is its number in the frame, with the first axis most significant.
"""

from typing import Any

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array, Records, record_type
from gridlens.engine.compute.kernel import inline, kernel
from gridlens.engine.compute.parallel import GRAIN, WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.spatial.grid_frame import GridFrame
from gridlens.engine.spatial.hashing import BLOCK

ROUNDING = 1e-9  # of a cell: a value this close below an edge is on it


AXIS = record_type(
    origin=np.float64,
    per_unit=np.float64,  # cells
    allowance=np.float64,  # for rounding, in cells
    cells=np.float64,
    top=np.float64,
)


def frame_axes(frame: GridFrame) -> Records:
    resolution = np.spacing(np.maximum(np.abs(frame.origin), np.abs(frame.top)))
    allowance = np.minimum(ROUNDING + 2 * resolution / frame.width, 1e-3)
    fields = frame.origin, 1 / frame.width, allowance, frame.shape, frame.top
    return np.column_stack(fields).view(AXIS).ravel()


@inline
def cell_position(axis: Any, value: float) -> float:
    """Where a value lies along an AXIS, in cells. The whole part is its cell's index."""
    return float((value - axis.origin) * axis.per_unit + axis.allowance)


@inline
def _fill_keys(
    values: FloatArray, axes: Records, keys: Int64Array, columns: int, narrow: bool
) -> None:
    size = 1
    for column in range(columns):
        size *= int(axes[column].cells)
    for point in range(len(keys)):
        key, inside = 0, True
        for column in range(columns):
            axis, value = axes[column], values[np.uint64(point * columns + column)]
            place = cell_position(axis, value)
            inside &= (place >= 0) & ((place < axis.cells) | (value <= axis.top))
            place = max(min(place, axis.cells - 1), 0.0)
            key = key * int(axis.cells) + (int(np.int32(place)) if narrow else int(place))
        keys[point] = key if inside else size


@kernel
def _find_keys(values: FloatArray, axes: Records, keys: Int64Array) -> None:
    """Give each point its cell's key, or the frame's size if it lies outside."""
    narrow = True  # few processors convert several floats at once to more than 32 bits
    for column in range(len(axes)):
        narrow &= axes[column].cells < 2**31
    if narrow and len(axes) == 2:  # a constant lets the compiler use vector instructions
        _fill_keys(values, axes, keys, 2, True)
    elif narrow and len(axes) == 3:
        _fill_keys(values, axes, keys, 3, True)
    else:
        _fill_keys(values, axes, keys, len(axes), False)


def cell_keys(places: FloatArray, axes: Records) -> Int64Array:
    keys = np.empty(len(places), np.int64)
    _find_keys(places.ravel(), axes, keys)
    return keys


@kernel
def _tally(keys: Int64Array, counts: Int32Array, slots: Int32Array) -> None:
    """Count the keys, and keep them in `slots`."""
    for point in range(len(keys)):
        counts[np.uint64(keys[point])] += 1
        slots[point] = keys[point]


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
    axes = frame_axes(frame)

    def count(start: int, stop: int) -> Int32Array:
        counts, unwanted = np.zeros(frame.size + 1, np.int32), np.empty(BLOCK, np.int32)
        for first in range(start, stop, BLOCK):
            progress.check()
            rows = slice(first, min(first + BLOCK, stop))
            _tally(
                cell_keys(places[rows], axes), counts, unwanted if slots is None else slots[rows]
            )
        return counts

    total, *others = WORKERS.slices(count, len(places), max(GRAIN, frame.size))
    for other in others:
        total += other
    return total


def indices_outside(places: FloatArray, frame: GridFrame) -> Int64Array:
    """The cell indices of points outside the frame, however far."""
    axes = frame_axes(frame)
    exact = np.floor((places - frame.origin) * axes["per_unit"] + axes["allowance"])
    exact = np.where(places <= frame.top, np.minimum(exact, frame.shape - 1), exact)
    # Past 2**52 cells a float's bits stand in for it: they keep its order, and fit an integer.
    size = np.abs(exact)
    near = np.minimum(size, 2.0**52)
    beyond = size.view(np.int64) - near.view(np.int64)
    return np.asarray(np.sign(exact).astype(np.int64) * (near.astype(np.int64) + 2 * beyond))
