"""Finding cells by their indices, and the cells that touch one. These run inside kernels."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.kernel import inline, lean_kernel
from gridlens.engine.space.grid import NO_CELL, Grid
from gridlens.engine.space.rings import touching_columns

_LOW, _HIGH, _NEXT = 0, 1, 2  # the rows of `Finder.box`


class Finder(NamedTuple):
    """What a search needs of a grid, and room to work in. Each thread needs its own."""

    indices: Int64Array
    table: Int32Array
    shape: Int64Array
    columns: Int64Array
    outside: int
    steps: Int64Array  # from a cell's key to those of the cells around it, ascending
    box: Int64Array
    found: Int32Array  # the answer of `neighbours`


def make_finder(grid: Grid) -> Finder:
    shape, columns = grid.layout.shape, grid.layout.rings.columns
    steps = [0]
    for count in shape.tolist() if len(grid.table) else ():
        steps = [step * count + move for step in steps for move in (-1, 0, 1)]
    return Finder(
        grid.indices,
        grid.table,
        shape,
        columns,
        grid.outside,
        np.array([step for step in steps if step], np.int64),
        np.empty((3, len(shape)), np.int64),
        np.empty(2 * 3 ** len(shape), np.int32),
    )


@inline
def _precedes(indices: Int64Array, cell: int, wanted: Int64Array) -> bool:
    axis = 0
    while axis < len(wanted) - 1 and indices[cell, axis] == wanted[axis]:
        axis += 1
    return bool(indices[cell, axis] < wanted[axis])


@inline
def _first_from(indices: Int64Array, wanted: Int64Array, low: int, high: int) -> int:
    """The first cell in low..high that does not come before `wanted`."""
    while low < high:
        middle = (low + high) >> 1
        if _precedes(indices, middle, wanted):
            low = middle + 1
        else:
            high = middle
    return low


@inline
def find_cell(finder: Finder, wanted: Int64Array) -> int:
    """The cell with the indices `wanted`, or NO_CELL."""
    key, inside = 0, True
    for axis in range(len(wanted)):
        inside &= 0 <= wanted[axis] < finder.shape[axis]
        key = key * finder.shape[axis] + wanted[axis]
    if inside and len(finder.table):
        return int(finder.table[key])
    if not inside and not finder.outside:
        return NO_CELL
    cell = _first_from(finder.indices, wanted, 0, len(finder.indices) - 1)
    for axis in range(len(wanted)):
        if finder.indices[cell, axis] != wanted[axis]:
            return NO_CELL
    return cell


@lean_kernel
def _scan_box(
    indices: Int64Array, box: Int64Array, found: Int32Array, count: int, skip: int
) -> int:
    """Append the cells within the box to `found`, leaping over each run of cells outside it."""
    axes, wanted = indices.shape[1], box[_NEXT]
    cell = _first_from(indices, box[_LOW], 0, len(indices))
    while cell < len(indices):
        axis = 0
        while axis < axes and box[_LOW, axis] <= indices[cell, axis] <= box[_HIGH, axis]:
            axis += 1
        if axis == axes:
            found[count] = cell
            count += cell != skip
            cell += 1
            continue
        carry = indices[cell, axis] > box[_HIGH, axis]
        while carry and axis > 0 and indices[cell, axis - 1] == box[_HIGH, axis - 1]:
            axis -= 1
        if carry and axis == 0:
            break
        for other in range(axes):
            wanted[other] = indices[cell, other] if other < axis else box[_LOW, other]
        if carry:
            wanted[axis - 1] += 1
        leap = 1
        while cell + leap < len(indices) and _precedes(indices, cell + leap, wanted):
            leap *= 2
        cell = _first_from(indices, wanted, cell + leap // 2, min(cell + leap, len(indices)))
    return count


@lean_kernel
def _search_around(
    indices: Int64Array, columns: Int64Array, box: Int64Array, found: Int32Array, cell: int
) -> int:
    """Find a cell's neighbours by searching the sorted indices."""
    for axis in range(indices.shape[1]):
        box[_LOW, axis], box[_HIGH, axis] = indices[cell, axis] - 1, indices[cell, axis] + 1
    count = len(columns) * 0  # not a literal, which would compile `_scan_box` twice
    if not len(columns):
        return _scan_box(indices, box, found, count, cell)
    own, column = indices[cell, 0], indices[cell, 1]
    for ring in range(max(own - 1, 0), min(own + 2, len(columns))):
        box[_LOW, 0] = box[_HIGH, 0] = ring
        first, last = touching_columns(column, columns[own], columns[ring])
        for turn in range(-1, 2):  # the date line may cut the run of columns in two
            box[_LOW, 1] = max(first + turn * columns[ring], 0)
            box[_HIGH, 1] = min(last + turn * columns[ring], columns[ring] - 1)
            if box[_LOW, 1] <= box[_HIGH, 1]:
                count = _scan_box(indices, box, found, count, cell)
    return count


@inline
def neighbours(finder: Finder, cell: int) -> int:
    """Put the cells that touch `cell` in `finder.found`, ascending, and return how many."""
    key, direct = 0, len(finder.table) > 0 and len(finder.columns) == 0
    for axis in range(len(finder.shape)):
        index = finder.indices[cell, axis]
        direct &= (index > 0) & (index < finder.shape[axis] - 1)
        key = key * finder.shape[axis] + index
    if not direct:
        return _search_around(finder.indices, finder.columns, finder.box, finder.found, cell)
    count = 0
    for at in range(len(finder.steps)):
        finder.found[count] = finder.table[key + finder.steps[at]]
        count += finder.found[count] != NO_CELL
    return count


def neighbours_of(grid: Grid, cell: int) -> Int32Array:
    """`neighbours`, for use outside kernels."""
    finder = make_finder(grid)
    count = _search_around(finder.indices, finder.columns, finder.box, finder.found, int(cell))
    return finder.found[:count]
