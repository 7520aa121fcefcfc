"""The robust rule for one cell: detect a drop in density, locate it, or else test for noise.

Side 2a is the low side of axis a, and 2a + 1 the high one. Masses are whole numbers of `PARTS`, so
that no sum depends on the order of its terms.
"""

import math
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import Int64Array
from gridlens.engine.compute.kernel import inline, kernel, lean_kernel
from gridlens.engine.methods.boundaries.refine import INNER, ISOLATED

PARTS = 2**24  # in the mass of one ordinary point
TABLED = -1
DEPTHS = (4, 6, 8, 12, 16, 24)
DEEPEST = {2: 24, 3: 8}  # windows of about 600 cells in both
ENOUGH = 100  # with this mass in view, a drop that does not show is not there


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


class DropTest(NamedTuple):
    contrast: float
    significance: float
    background: float  # mass per cell
    dispersion: float  # the variance of a mass over its mean: 1 for single points
    deepest: int
    noise_depth: int
    noise_block: float  # the most other mass that the background puts in and around a cell
    noise_window: float  # and in a window of `noise_depth`


class Drop(NamedTuple):
    """The strongest side at the last depth tried."""

    depth: int
    side: int
    inside: float
    expected: float
    level: float  # the mass per layer that divides the two densities; 0 if no drop was detected
    misfit: int  # a depth that puts the drop at another cell, or 0


class Evidence(NamedTuple):
    """A verdict, and the numbers behind it."""

    verdict: int
    drop: Drop
    block: float  # the other mass in and around the cell
    sparsest: float  # the other mass in the emptiest window, if `block` is small


def make_test(
    contrast: float, significance: float, background: float, dispersion: float, axes: int
) -> DropTest:
    def most(mean: float) -> float:
        return mean + 2 * math.sqrt(dispersion * mean)

    deepest = DEEPEST[axes]
    depths = range(2, min(deepest, 16) + 1)
    expected = {depth: background * volume(depth, axes) for depth in depths}
    depth = next((depth for depth in depths if expected[depth] >= 2 * dispersion), depths[-1])
    limits = most(3**axes * background) + 1, most(expected[depth])
    return DropTest(contrast, significance, background, dispersion, deepest, depth, *limits)


@inline
def _steep(rule: DropTest, inside: float, outside: float) -> bool:
    return inside - outside > rule.contrast * (inside + outside)


@inline
def _search(patch: Patch, rule: DropTest) -> Drop:
    """Try deeper windows until one puts a drop at this cell, or holds enough to rule that out."""
    drop = Drop(0, 0, 0.0, 0.0, 0.0, 0)
    for depth in DEPTHS:
        floor = rule.background * volume(depth, patch.axes)
        top, seen = -math.inf, 0.0  # the greatest Z = (I - E) / √(I + E), as a signed square
        for side in range(2 * patch.axes):
            inside = window(patch, side, 1 - depth, 0, depth // 2)
            outside = window(patch, side, 1, depth, depth // 2)
            expected = max(outside, floor)
            seen = max(seen, inside + outside)
            square = (inside - expected) * abs(inside - expected) / max(inside + expected, 1e-300)
            if square > top:
                top, drop = square, Drop(depth, side, inside, expected, 0.0, 0)
        sure = top > rule.significance * rule.significance * rule.dispersion
        if sure and _steep(rule, drop.inside, drop.expected):
            drop = _locate(patch, rule, drop)
            if not drop.misfit:
                break
        if seen >= ENOUGH * rule.dispersion or depth == rule.deepest:
            break
    return drop


@lean_kernel
def _locate(patch: Patch, rule: DropTest, drop: Drop) -> Drop:
    """Add the dividing level, and a depth at which the density does not cross it at this cell.

    The level is the logarithmic mean of the two densities, at which both are equally likely.
    """
    depth, side, inside, expected, _, _ = drop
    half, narrow, cells = depth // 2, depth // 4, volume(depth, patch.axes)
    near = window(patch, side, 1, half, half)
    far = window(patch, side, half + 1, depth, half)
    beyond = max(rule.background * cells, min(expected, 2 * far))
    half_point = rule.dispersion / 2
    level = (inside - beyond) / math.log((inside + half_point) / (beyond + half_point))
    level *= (2 * narrow + 1) * (2 * narrow + 1 if patch.axes == 3 else 1) / cells
    for layers in range(1, depth + 1):
        outside = window(patch, side, 1, layers, narrow)
        if not outside < layers * level <= window(patch, side, 1 - layers, 0, narrow):
            return Drop(depth, side, inside, expected, level, layers)
    # The drop must begin at once, and not be owed to a stack of points in the cell itself.
    own = window(patch, side, 0, 0, 0)
    sharp = _steep(rule, inside, 2 * near) and _steep(
        rule, inside - own + rule.dispersion, expected
    )
    return Drop(depth, side, inside, expected, level, 0 if sharp else half)


@inline
def classify_cell(patch: Patch, rule: DropTest) -> Evidence:
    """A cell with a drop is on a boundary. Any other is noise if little else lies around it."""
    numbers, listed, at, span, axes = patch
    if listed != TABLED:
        drop = _search(patch, rule)
    elif axes == 2:  # constants let the compiler unroll the windows
        drop = _search(Patch(numbers, TABLED, at, span, 2), rule)
    else:
        drop = _search(Patch(numbers, TABLED, at, span, 3), rule)
    if drop.level > 0 and not drop.misfit and window(patch, 0, 0, 0, 0) > 0:
        return Evidence(1 << drop.side, drop, 0.0, 0.0)
    block, sparsest = window(patch, 0, -1, 1, 1) - 1, math.inf
    for side in range(2 * axes if block <= rule.noise_block else 0):
        mass = window(patch, side, 0, rule.noise_depth - 1, rule.noise_depth // 2)
        sparsest = min(sparsest, mass - 1)
    return Evidence(ISOLATED if sparsest <= rule.noise_window else INNER, drop, block, sparsest)
