"""The points sorted into cells, so that all within eps of one lie in a few runs of them.

A block is eps wide, so neighbours lie in touching blocks. It is cut into cells so small that all
the points of one are neighbours. Time, if there is any, is the last axis, in blocks of one window.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import inline, lean_kernel
from gridlens.engine.compute.parallel import GRAIN, WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.bulk import Bulk, column_range

Columns = tuple[FloatArray, ...]  # a tuple's length is compiled in, which unrolls loops over axes

SLACK = 1 + 1e-5  # on a block's width: more than rounding can move a point among MOST_BLOCKS
MOST_BLOCKS = 2**30  # along an axis
KEY_BITS = 62
_LEAP = 4  # keys compared at once
_END = np.full(_LEAP, 2**63 - 1)


class Frame(NamedTuple):
    """Points outside it count as in its outermost cells."""

    origin: tuple[float, ...]
    per_unit: tuple[float, ...]  # cells
    blocks: tuple[int, ...]
    bits: int  # a block is 2**bits cells wide


class Cells(NamedTuple):
    """Cell c holds the sorted points from `starts[c]` to `stops[c]`."""

    places: Columns
    order: Int32Array  # the row of each sorted point
    starts: Int32Array
    stops: Int32Array
    keys: Int64Array  # of each cell's block, ascending, and then _END
    rows: Int64Array  # from a block's key to the middle of each row of three around it
    limit: float  # eps squared
    window: float  # 0 without time

    def pick(self, which: Int64Array, sizes: Int32Array) -> Cells:
        """The first `sizes` points of some cells."""
        starts, keys = self.starts[which], np.append(self.keys[which], _END)
        return self._replace(starts=starts, stops=starts + sizes, keys=keys)


def sort_into_cells(
    places: FloatArray, bulk: Bulk, eps: float, window: float, progress: Progress
) -> Cells:
    axes = places.shape[1]
    widths = np.array([eps] * (axes - 1) + [window or eps]) * SLACK
    bits = 1 if axes - bool(window) <= 3 else 2  # so that a cell's diagonal is under eps
    whole = column_range(places) if len(bulk.far) else bulk[:2]
    if frame := _frame(*whole, widths, bits):
        return _sort_in_frame(places, frame, eps, window, progress)
    # Too many cells to number. Wider blocks still hold all neighbours, and a slower sort cuts them.
    steps = (places - bulk.low) * (2**bits / widths)
    exact = np.where(np.abs(steps) < 2**40, 0, places)  # further out, only copies share a cell
    while not (frame := _frame(bulk.low, bulk.high, widths, 0)):
        widths[np.argmax((bulk.high - bulk.low) / widths)] *= 2
    parts = np.column_stack([np.floor(steps), exact[:, exact.any(axis=0)]])
    return _sort_in_frame(places, frame, eps, window, progress, parts)


def _frame(low: FloatArray, high: FloatArray, widths: FloatArray, bits: int) -> Frame | None:
    blocks = np.floor((high - low) / widths) + 1
    if blocks.max() > MOST_BLOCKS or np.log2(blocks + 2).sum() + bits * len(low) > KEY_BITS:
        return None
    per_unit = 2**bits / widths
    return Frame((*low.tolist(),), (*per_unit.tolist(),), (*map(int, blocks),), bits)


def _sort_in_frame(
    places: FloatArray,
    frame: Frame,
    eps: float,
    window: float,
    progress: Progress,
    parts: FloatArray | None = None,
) -> Cells:
    """Points share a cell if they share a key, and a row of any `parts`."""
    count, axes = places.shape
    flat, keys, order = places.ravel(), np.empty(count, np.int64), np.empty(count, np.int32)
    cell_bits, row_bits = frame.bits * axes, count.bit_length()
    size = math.prod(blocks + 2 for blocks in frame.blocks)
    if parts is not None or size << (cell_bits + row_bits) >= 2**63:
        row_bits = 0
    WORKERS.blocks(lambda a, b: _find_keys(flat, frame, row_bits, a, b, keys), count, progress)
    if row_bits:  # keys that carry their rows sort several times faster than argsort finds them
        _sort(keys, progress)
    else:
        order[:] = np.argsort(keys) if parts is None else np.lexsort((*parts.T, keys))
        keys = keys[order]
    columns, new = tuple(np.empty((axes, count))), np.empty(count + 1, np.bool_)

    def gather(start: int, stop: int) -> None:
        _gather(flat, keys, row_bits, start, stop, order, columns, new)

    WORKERS.blocks(gather, count, progress)
    new[0] = new[-1] = True
    if parts is not None:
        new[1:-1] |= np.diff(parts[order], axis=0).any(axis=1)
    bounds = np.flatnonzero(new)
    keys = np.append(keys[bounds[:-1]] >> (cell_bits + row_bits), _END)
    cuts = bounds.astype(np.int32)
    return Cells(columns, order, cuts, cuts[1:], keys, _rows(frame), eps * eps, float(window))


def _sort(keys: Int64Array, progress: Progress) -> None:
    """In place, on all cores."""
    parts = [keys]

    def halve(at: int, _: int) -> list[Int64Array]:
        middle = len(parts[at]) // 2
        parts[at].partition(middle)
        return np.split(parts[at], [middle])

    while len(parts) < min(WORKERS.threads, len(keys) // GRAIN):
        parts = [half for two in WORKERS.blocks(halve, len(parts), progress, 1) for half in two]
    WORKERS.blocks(lambda at, _: parts[at].sort(), len(parts), progress, 1)


def _rows(frame: Frame) -> Int64Array:
    """A block's own row comes first, because it most often settles a count."""
    rows = [0]
    for blocks, after in pairwise(frame.blocks):
        moves = (0, -1, 1) if blocks > 1 else (0,)
        rows = [(row + move) * (after + 2) for row in rows for move in moves]
    return np.array(rows, np.int64)


@lean_kernel
def _find_keys(
    values: FloatArray, frame: Frame, row_bits: int, start: int, stop: int, keys: Int64Array
) -> None:
    """From the highest bits down: the block, in a frame with an empty rim; the cell; the row."""
    axes, bits = len(frame.origin), frame.bits
    for point in range(start, stop):
        block = cell = 0
        for axis in range(axes):
            at = (values[np.uint64(point * axes + axis)] - frame.origin[axis]) * frame.per_unit[
                axis
            ]
            index = int(min(max(at, 0.0), (frame.blocks[axis] << bits) - 1.0))
            block = block * (frame.blocks[axis] + 2) + (index >> bits) + 1
            cell = cell << bits | index & ((1 << bits) - 1)
        row = point if row_bits else 0
        keys[np.uint64(point)] = (block << (bits * axes) | cell) << row_bits | row


@lean_kernel
def _gather(
    values: FloatArray,
    keys: Int64Array,
    row_bits: int,
    start: int,
    stop: int,
    order: Int32Array,
    places: Columns,
    new: BoolArray,
) -> None:
    """Copy the points in sorted order, and mark the first of each cell."""
    for point in range(start, stop):
        at = np.uint64(point)
        new[at] = keys[at] >> row_bits != keys[np.uint64(max(point - 1, 0))] >> row_bits
        if row_bits:
            order[at] = keys[at] & ((1 << row_bits) - 1)
    for point in range(start, stop):
        first = order[np.uint64(point)] * len(places)
        for axis in range(len(places)):
            places[axis][np.uint64(point)] = values[np.uint64(first + axis)]


@inline
def add_last_axis(total: float, apart: float, window: float) -> float:
    """Time adds nothing to a squared distance within the window, and infinity beyond it."""
    if window:
        return total if abs(apart) <= window else np.inf
    return total + apart * apart


@inline
def squared(places: Columns, point: int, others: Columns, other: int, window: float) -> float:
    one, two, total, last = np.uint64(point), np.uint64(other), 0.0, len(places) - 1
    for axis in range(last):
        apart = places[axis][one] - others[axis][two]
        total += apart * apart
    return add_last_axis(total, places[last][one] - others[last][two], window)


def new_runs(cells: Cells) -> Int64Array:
    """Room for the first cell of each row around a block, and the one after its last."""
    return np.empty((len(cells.rows), 2), np.int64)


@inline
def find_runs(cells: Cells, key: int, runs: Int64Array) -> None:
    """The cells around any block, by binary search."""
    for row in range(len(runs)):
        for end in range(2):
            low, high, wanted = 0, len(cells.stops), key + cells.rows[row] - 1 + 3 * end
            while low < high:
                middle = (low + high) >> 1
                low, high = (middle + 1, high) if cells.keys[middle] < wanted else (low, middle)
            runs[row, end] = low


@inline
def advance_runs(cells: Cells, key: int, runs: Int64Array) -> None:
    """The cells around a later block. Runs only move forward, so a sweep takes linear time."""
    for row in range(len(runs)):
        for end in range(2):
            at, wanted, passed = runs[row, end], key + cells.rows[row] - 1 + 3 * end, _LEAP
            while passed == _LEAP:
                passed = 0
                for ahead in range(_LEAP):  # counting is quicker than an unforeseeable branch
                    passed += cells.keys[np.uint64(at + ahead)] < wanted
                at += passed
            runs[row, end] = at
