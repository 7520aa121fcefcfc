"""Finding cells by their indices, the cells that touch one, and connected components of cells."""

import math
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.compute.progress import Progress, stop_requested
from gridlens.engine.spatial.grid import NO_CELL, Grid
from gridlens.engine.spatial.grid_frame import touching_columns
from gridlens.engine.spatial.union_find import unite

_LOW, _HIGH, _NEXT = 0, 1, 2  # the rows of `Finder.box`


class Finder(NamedTuple):
    """What a search needs of a grid, and room to work in. Each thread needs its own."""

    indices: Int64Array
    table: Int32Array
    rows: Int32Array  # stands in for a missing table, if the frame has few enough rows
    shape: Int64Array
    columns: Int64Array
    outside: int
    steps: Int64Array  # from a cell's key to those of the cells around it, ascending
    box: Int64Array
    found: Int32Array  # the answer of `neighbours`


def make_finder(grid: Grid) -> Finder:
    shape, columns = grid.frame.shape, grid.frame.rings.columns
    steps = [0]
    for count in shape.tolist() if len(grid.table) else ():
        steps = [step * count + move for step in steps for move in (-1, 0, 1)]
    return Finder(
        grid.indices,
        grid.table,
        _row_starts(grid),
        shape,
        columns,
        grid.outside,
        np.array([step for step in steps if step], np.int64),
        np.empty((3, len(shape)), np.int64),
        np.empty(2 * 3 ** len(shape), np.int32),
    )


def _row_starts(grid: Grid) -> Int32Array:
    """(2, rows): where the cells of each row of the frame start and stop."""
    shape = grid.frame.shape[:-1]
    count = math.prod(shape.tolist())
    if len(grid.table) or count > max(8 * len(grid.counts), 2**15):
        return np.empty((2, 0), np.int32)
    rows = np.zeros((2, count), np.int32)
    _mark_rows(grid.indices, shape, rows)
    return rows


@lean_kernel
def _mark_rows(indices: Int64Array, shape: Int64Array, rows: Int32Array) -> None:
    """Note the first cell of each row, and the one after its last."""
    for cell in range(len(indices)):
        row, inside = 0, True
        for axis in range(len(shape)):
            inside &= 0 <= indices[cell, axis] < shape[axis]
            row = row * shape[axis] + indices[cell, axis]
        if inside:
            rows[0, row] = rows[0, row] if rows[1, row] else cell
            rows[1, row] = cell + 1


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


@inline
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


@inline
def _read_box(finder: Finder, count: int, skip: int) -> int:
    """The same from the table or the rows, for the part of the box that lies in the frame."""
    box, shape = finder.box, finder.shape
    for axis in range(len(shape)):
        box[_NEXT, axis] = max(box[_LOW, axis], 0)
    last = axis = len(shape) - 1
    while axis >= 0:
        row = 0
        for axis in range(last):
            row = row * shape[axis] + box[_NEXT, axis]
        low, high = box[_NEXT, last], min(box[_HIGH, last], shape[last] - 1)
        if len(finder.table):
            for key in range(row * shape[last] + low, row * shape[last] + high + 1):
                finder.found[count] = finder.table[key]
                count += (finder.table[key] != NO_CELL) & (finder.table[key] != skip)
        else:
            cell, stop = as_int64(finder.rows[0, row]), as_int64(finder.rows[1, row])
            span = stop - cell
            while span > 1:  # a binary search without branches
                cell += (span >> 1) * (finder.indices[cell + (span >> 1), last] < low)
                span -= span >> 1
            while cell < stop and finder.indices[cell, last] <= high:
                finder.found[count] = cell
                count += (finder.indices[cell, last] >= low) & (cell != skip)
                cell += 1
        axis = last - 1
        while axis >= 0 and box[_NEXT, axis] >= min(box[_HIGH, axis], shape[axis] - 1):
            box[_NEXT, axis] = max(box[_LOW, axis], 0)
            axis -= 1
        if axis >= 0:
            box[_NEXT, axis] += 1
    return count


@lean_kernel
def _search_around(finder: Finder, cell: int) -> int:
    """Find the neighbours of any cell: on a globe, at the frame's edge, or with no table."""
    indices, columns, box = finder.indices, finder.columns, finder.box
    tabled = len(finder.table) + finder.rows.shape[1] > 0
    for axis in range(len(finder.shape)):
        index = indices[cell, axis]
        box[_LOW, axis], box[_HIGH, axis] = index - 1, index + 1
        tabled &= not finder.outside or 0 < index < finder.shape[axis] - 1
    own, count, first, last = indices[cell, 0], as_int64(0), 0, 0
    for part in range(9 if len(columns) else 1):  # three rings, which the date line may cut
        if len(columns):
            ring, turn = own + part // 3 - 1, part % 3 - 1
            if not 0 <= ring < len(columns):
                continue
            if turn < 0:
                first, last = touching_columns(indices[cell, 1], columns[own], columns[ring])
            box[_LOW, 0] = box[_HIGH, 0] = ring
            box[_LOW, 1] = max(first + turn * columns[ring], 0)
            box[_HIGH, 1] = min(last + turn * columns[ring], columns[ring] - 1)
            if box[_LOW, 1] > box[_HIGH, 1]:
                continue
        if tabled:
            count = _read_box(finder, count, cell)
        else:
            count = _scan_box(indices, box, finder.found, count, cell)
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
        return _search_around(finder, as_int64(cell))
    count = 0
    for at in range(len(finder.steps)):
        finder.found[count] = finder.table[key + finder.steps[at]]
        count += finder.found[count] != NO_CELL
    return count


@inline
def _unite_on_a_plane(indices: Int64Array, band: Int32Array, labels: Int32Array) -> None:
    """The cells are in order, so one cursor finds the neighbours in the row before."""
    above = 0
    for cell in range(1, len(band)):
        if not band[cell]:
            continue
        row, column = indices[cell, 0], indices[cell, 1]
        beside = (indices[cell - 1, 0] == row) & (indices[cell - 1, 1] == column - 1)
        if beside & (band[cell - 1] == band[cell]):
            labels[cell] = labels[cell - 1]
        while (indices[above, 0] < row - 1) | (
            (indices[above, 0] == row - 1) & (indices[above, 1] < column - 1)
        ):
            above += 1
        other = above
        while (indices[other, 0] < row) & (indices[other, 1] <= column + 1):
            if (band[other] == band[cell]) & (labels[other] != labels[cell]):
                unite(labels, cell, other)
            other += 1


@lean_kernel
def _label_components(
    finder: Finder, band: Int32Array, labels: Int32Array, flag: Int32Array
) -> int:
    """Unite each cell with its lower neighbours of the same band, and then number the sets."""
    if len(finder.shape) == 2 and not len(finder.columns):
        _unite_on_a_plane(finder.indices, band, labels)
    else:
        for cell in range(len(band)):
            if band[cell] and not stop_requested(flag):
                for at in range(neighbours(finder, cell)):
                    other = as_int64(finder.found[at])
                    if other < cell and band[other] == band[cell] and labels[other] != labels[cell]:
                        unite(labels, cell, other)
    count = 0
    for cell in range(len(band)):  # a parent is a lower cell, and so is numbered already
        is_root = labels[cell] == cell
        labels[cell] = -1 if not band[cell] else count if is_root else labels[labels[cell]]
        count += is_root and band[cell] > 0
    return count


def find_pieces(grid: Grid, progress: Progress) -> Int32Array:
    """Label the connected components of all occupied cells."""
    return find_components(make_finder(grid), np.ones(len(grid.counts), np.int32), progress)[0]


def find_components(finder: Finder, band: Int32Array, progress: Progress) -> tuple[Int32Array, int]:
    """Label and count the connected components of each band, by lowest cell. Band 0 gets -1."""
    labels = np.arange(len(band), dtype=np.int32)
    count = _label_components(finder, band, labels, progress.flag)
    progress.check()
    return labels, count
