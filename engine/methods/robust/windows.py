"""The mass in a window beside a cell. Side 2a is the low side of axis a, and 2a + 1 the high one.

Masses are whole numbers of `PARTS`, so that no sum depends on the order of its terms.
"""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import Int64Array
from gridlens.engine.compute.kernel import inline, kernel

PARTS = 2**24  # in the mass of one ordinary point
TABLED = -1


class Patch(NamedTuple):
    """The surroundings of one cell: a summed-area table, or where points are few, a list."""

    numbers: Int64Array  # the table, or for each point three offsets from the cell and a mass
    listed: int  # how many points, or TABLED
    at: int  # the cell's place in the table
    span: int  # of the table along each axis
    axes: int


@inline
def sum_areas(table: Int64Array, span: int, axes: int) -> None:
    """Turn a cube of masses into a summed-area table.

    Sums run on from one row to the next and may overflow. Both cancel out in every window.
    """
    row, running = np.uint64(span), 0
    for at in range(row, np.uint64(span**axes)):
        running += table[at]
        table[at] = running + table[at - row]
    for plane in range(1, span if axes == 3 else 0):
        own, below = table[plane * span * span :], table[(plane - 1) * span * span :]
        for at in range(np.uint64(span * span)):
            own[at] += below[at]


@inline
def _behind(patch: Patch, side: int, layer: int, half: int) -> int:
    """The mass up to `layer` on a side and within `half` across it, plus a constant."""
    numbers, span, axis = patch.numbers, patch.span, side >> 1
    sign = 2 * (side & 1) - 1
    if patch.listed != TABLED:
        mass = 0
        for point in range(patch.listed):
            across = max(
                abs(numbers[4 * point + (axis + 1) % 3]), abs(numbers[4 * point + (axis + 2) % 3])
            )
            inside = (sign * numbers[4 * point + axis] <= layer) & (across <= half)
            mass += numbers[4 * point + 3] * inside
        return mass
    along = 1 if axis == 0 else span if axis == 1 else span * span
    first = span if axis == 0 else 1
    at = patch.at + along * (layer if sign > 0 else -layer - 1)
    high, low = at + first * half, at - first * (half + 1)
    if patch.axes == 2:
        return int(sign * (numbers[np.uint64(high)] - numbers[np.uint64(low)]))
    second = span if axis == 2 else span * span
    up, down = second * half, second * (half + 1)
    mass = numbers[np.uint64(high + up)] - numbers[np.uint64(low + up)]
    return int(sign * (mass - numbers[np.uint64(high - down)] + numbers[np.uint64(low - down)]))


@inline
def window(patch: Patch, side: int, first: int, last: int, half: int) -> float:
    """The mass in the layers `first` to `last` on a side (0 is the cell's), `half` either way."""
    return (_behind(patch, side, last, half) - _behind(patch, side, first - 1, half)) / PARTS


@kernel
def volume(depth: int, axes: int) -> int:
    """The cells in a window of that depth."""
    across = 2 * (depth // 2) + 1
    return depth * across * (across if axes == 3 else 1)
