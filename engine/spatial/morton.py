"""Morton keys: interleaved coordinate bits, so that every cell of a tree is a run of keys."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import inline, kernel

KEY_BITS = 62
TABLE_BITS = 11  # of a coordinate, interleaved by one look-up
BATCH = 512
SAMPLE = 12  # this many of a cell's points, evenly ranked, place its centre well enough


class Cube(NamedTuple):
    """A cube of 2^bits ticks along each axis."""

    origin: FloatArray
    tick: float
    bits: int
    spread: Int64Array  # the `spread_table`
    axes: Int64Array  # from the longest, which is the most significant: column order has no say


def cube_around(low: FloatArray, high: FloatArray) -> Cube:
    """The odd margins keep round numbers off the cells' walls, where rounding would decide."""
    bits = KEY_BITS // len(low)
    extent = float((high - low).max()) or 1.0
    margin = extent * np.pi / 300
    side = extent * (1 + np.e / 300) + margin
    axes = np.argsort(low - high, kind="stable")
    return Cube(low - margin, side / 2**bits, bits, spread_table(len(low)), axes)


def spread_table(axes: int) -> Int64Array:
    """Every number of TABLE_BITS bits, with room between its bits for the other axes."""
    places = np.arange(min(KEY_BITS // axes, TABLE_BITS))
    bits = (np.arange(1 << TABLE_BITS)[:, None] >> places) & 1
    return np.asarray((bits << places * axes).sum(axis=1))


@inline
def spread_bits(value: int, table: Int64Array, axes: int) -> int:
    """Move bit b of `value` to bit b * axes. A key is these for all axes, each shifted by one."""
    mask = (1 << TABLE_BITS) - 1
    return int(
        table[value & mask]
        | table[value >> TABLE_BITS & mask] << TABLE_BITS * axes % 64
        | table[value >> 2 * TABLE_BITS & mask] << 2 * TABLE_BITS * axes % 64
    )


@kernel
def encode(coords: FloatArray, cube: Cube, keys: Int64Array) -> None:
    """Write each point's key."""
    axes, scale = coords.shape[1], 1 / cube.tick
    origin, table, last = cube.origin, cube.spread, float((1 << cube.bits) - 1)
    for point in range(len(coords)):
        key = 0
        for axis in cube.axes:
            ticks = int(min(max((coords[point, axis] - origin[axis]) * scale, 0.0), last))
            key = key << 1 | spread_bits(ticks, table, axes)
        keys[point] = key


@inline
def _last_at_most(values: Int64Array, start: int, stop: int, value: int) -> int:
    """Bisect. values[start] must not exceed `value`."""
    length = stop - start
    while length > 1:
        half = length >> 1
        start += half if values[start + half] <= value else 0
        length -= half
    return start


@kernel
def cut_cells(keys: Int64Array, capacity: int, starts: Int64Array) -> int:
    """Halve cells until each holds at most `capacity` of the sorted keys, or one place.

    Write where each cell starts, then the end, and return the number of cells.
    """
    stops = np.empty(KEY_BITS + 2, np.int64)
    stops[0], depth, start, cells = len(keys), 0, 0, 0
    while depth >= 0:
        stop = stops[depth]
        differing = keys[start] ^ keys[stop - 1]
        if stop - start <= capacity or differing == 0:
            starts[cells] = start
            cells, start, depth = cells + 1, stop, depth - 1
        else:
            for shift in (1, 2, 4, 8, 16, 32):
                differing |= differing >> shift
            depth += 1
            stops[depth] = _last_at_most(keys, start, stop, keys[start] | differing >> 1) + 1
    starts[cells] = len(keys)
    return cells


@kernel
def describe_cells(
    keys: Int64Array, starts: Int64Array, cube: Cube, centres: FloatArray, widths: FloatArray
) -> None:
    """Write the mean and the standard deviation, in ticks, of a sample of each cell's points."""
    axes = centres.shape[1]
    for cell in range(len(centres)):
        start, count = starts[cell], starts[cell + 1] - starts[cell]
        taken = min(count, SAMPLE)
        for place, axis in enumerate(cube.axes):
            first, total, squares = 0, 0.0, 0.0
            for rank in range(taken):
                key = keys[start + (2 * rank + 1) * count // (2 * taken)] >> axes - 1 - place
                ticks = 0
                for bit in range(cube.bits):
                    ticks |= (key >> bit * axes & 1) << bit
                first = ticks if rank == 0 else first
                total += ticks - first
                squares += float(ticks - first) ** 2
            centres[cell, axis] = first + total / taken
            widths[cell, axis] = np.sqrt(max(squares / taken - (total / taken) ** 2, 0.0))


@kernel
def find_cells(
    keys: Int64Array, firsts: Int64Array, index: Int64Array, shift: int, cells: Int32Array
) -> None:
    """Write each key's cell, given each cell's first key and the first cell of each key prefix.

    A batch is bisected in step, and by masks, so that no look-up waits for another and no branch
    is mispredicted. `firsts` must go on as far again, with values above every key.
    """
    for first in range(0, len(keys), BATCH):
        own, found, span = keys[first : first + BATCH], cells[first : first + BATCH], 0
        for at in range(len(own)):
            prefix = own[at] >> shift
            found[at], span = index[prefix], max(span, index[prefix + 1] - index[prefix])
        while span:
            step = (span + 1) >> 1
            span -= step
            for at in range(len(own)):
                found[at] += step & (firsts[np.uint64(found[at] + step)] - own[at] - 1 >> 63)
