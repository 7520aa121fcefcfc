"""The robust rule for one cell: detect a drop in density, locate it, or else test for noise.

Side 2a is the low side of axis a, and 2a + 1 the high one. Masses are whole numbers of `PARTS`, so
that no sum depends on the order of its terms.

The rule is applied tile by tile, so that time and memory follow the points and not the frame. A
tile is a cube of cells, whose table has a margin for the deepest window.
"""

import math
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array, Records, record_type
from gridlens.engine.compute.kernel import inline, kernel, lean_kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.boundaries.projection import FlatPoints
from gridlens.engine.methods.boundaries.refine import INNER, ISOLATED
from gridlens.engine.spatial.binning import cell_position, frame_axes, look_up
from gridlens.engine.spatial.counting_sort import sort_members
from gridlens.engine.spatial.grid import NO_CELL, bin_places
from gridlens.engine.spatial.grid_frame import GridFrame, flat_frame
from gridlens.engine.spatial.neighbours import Finder, find_cell, make_finder

PARTS = 2**24  # in the mass of one ordinary point
TABLED = -1
DEPTHS = (4, 6, 8, 12, 16, 24)
DEEPEST = {2: 24, 3: 8}  # windows of about 600 cells in both
ENOUGH = 100  # with this mass in view, a drop that does not show is not there

SIDE = {2: 192, 3: 32}  # cells along a tile: its table then fits the processor's cache
_SPOT_BITS = 20
_SPOT = (1 << _SPOT_BITS) - 1
_UNTESTED = -2
_BLOCK = 20_000  # points
# A tile around another: its points, the bits of those in sight, and the shift of their spots.
NEARBY = record_type(start=np.int64, stop=np.int64, bits=np.int64, shift=np.int64)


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


class Tiles(NamedTuple):
    """The points in tile order.

    A code is a point's spot in its tile's table, and above that a bit for each side of the tile
    whose neighbour can see the point.
    """

    finder: Finder
    tile_of: Int32Array  # for each point, in their own order
    starts: Int64Array
    order: Int32Array
    codes: Int32Array
    masses: Int64Array  # empty if each point counts once
    moves: Int64Array  # to the tiles around one, itself included
    side: int
    margin: int
    span: int


def lay_tiles(flat: FlatPoints, cells: GridFrame, progress: Progress) -> Tiles:
    side, margin = SIDE[flat.axes], DEEPEST[flat.axes]
    span = side + 2 * margin + 1
    frame = flat_frame(flat.bulk._replace(low=cells.origin), side * cells.width)
    grid = bin_places(flat.places, None, frame, progress)
    axes, codes = frame_axes(cells), np.empty(len(flat.places), np.int32)

    def encode(start: int, stop: int) -> None:
        rows = slice(start, stop)
        places, tile_of = flat.places[rows], grid.cell_of[rows]
        _encode(places, tile_of, grid.indices, axes, side, margin, codes[rows])

    WORKERS.blocks(encode, len(codes), progress)
    starts, order = sort_members(grid.cell_of, grid.counts, progress)
    masses = np.empty(0, np.int64)
    if flat.weights is not None:
        masses, weights = np.empty(len(order), np.int64), flat.weights

        def weigh(start: int, stop: int) -> None:
            masses[start:stop] = np.rint(weights[order[start:stop]] * flat.weighted_share * PARTS)

        WORKERS.blocks(weigh, len(order), progress)
    moves = np.array(list(product((-1, 0, 1), repeat=flat.axes)))
    codes = look_up(codes, order)
    finder = make_finder(grid)
    return Tiles(finder, grid.cell_of, starts, order, codes, masses, moves, side, margin, span)


class Workspace(NamedTuple):
    numbers: Int64Array  # of a `Patch`
    listed: Int64Array  # where points are few: the cell and the mass of each that the tile sees
    known: Int32Array  # the verdict for each spot
    around: Records  # NEARBY
    wanted: Int64Array  # a tile's indices


def _workspace(tiles: Tiles) -> Workspace:
    moves, axes = tiles.moves.shape
    numbers, listed = np.empty((2, tiles.span**axes), np.int64)
    known = np.empty(len(numbers), np.int32)
    return Workspace(numbers, listed, known, np.empty(moves, NEARBY), np.empty(axes, np.int64))


def classify_points(tiles: Tiles, rule: DropTest, progress: Progress) -> Int32Array:
    """The verdict on each point's cell."""
    verdicts = np.zeros(len(tiles.order), np.int32)

    def work(start: int, stop: int) -> None:
        first, last = np.searchsorted(tiles.starts, (start, stop)).tolist()
        progress.fraction = start / len(verdicts)
        _test_tiles(tiles, rule, _workspace(tiles), first, last, verdicts)

    WORKERS.blocks(work, len(verdicts), progress, _BLOCK)
    return verdicts


def evidence_for(tiles: Tiles, rule: DropTest, point: int) -> Evidence:
    """Test one point's cell again, and keep the numbers."""
    tile, work = int(tiles.tile_of[point]), _workspace(tiles)
    start, stop = tiles.starts[tile : tile + 2].tolist()
    at = start + int(np.searchsorted(tiles.order[start:stop], np.int32(point)))
    return _test_spot(tiles, rule, work, _load(tiles, tile, work), int(tiles.codes[at]) & _SPOT)


@kernel
def _encode(
    places: FloatArray,
    tile_of: Int32Array,
    indices: Int64Array,
    axes: Records,
    side: int,
    margin: int,
    codes: Int32Array,
) -> None:
    """Give each point its code."""
    for point in range(len(places)):
        code, stride, tile = 0, 1, np.uint32(tile_of[point])
        for axis in range(places.shape[1]):
            value = places[point, axis]
            place = cell_position(axes[axis], value)
            if value <= axes[axis].top:
                place = min(place, axes[axis].cells - 1)
            local = int(max(0.0, min(side - 1.0, place - float(indices[tile, axis]) * side)))
            seen = (local < margin) + 2 * (local >= side - margin)
            code += (local + margin + 1) * stride + (seen << _SPOT_BITS + 2 * axis)
            stride *= side + 2 * margin + 1
        codes[point] = code


@inline
def _look_around(tiles: Tiles, tile: int, work: Workspace) -> int:
    """Describe the tiles around one, and return the number of their points."""
    total = 0
    for move in range(len(tiles.moves)):
        near, stride = work.around[move], tiles.side
        near.start = near.stop = near.bits = near.shift = 0
        for axis in range(len(work.wanted)):
            step = tiles.moves[move, axis]
            work.wanted[axis] = tiles.finder.indices[tile, axis] + step
            near.bits |= ((step > 0) + 2 * (step < 0)) << _SPOT_BITS + 2 * axis
            near.shift += step * stride
            stride *= tiles.span
        other = find_cell(tiles.finder, work.wanted)
        if other != NO_CELL:
            near.start, near.stop = tiles.starts[other], tiles.starts[other + 1]
        total += near.stop - near.start
    return total


@lean_kernel
def _load(tiles: Tiles, tile: int, work: Workspace) -> int:
    """Sum the points in sight of a tile into a table and return TABLED, or list and count them."""
    codes, masses, span, count = tiles.codes, tiles.masses, np.uint32(tiles.span), 0
    table, listed, own = work.numbers, work.listed, tiles.starts[tile + 1] - tiles.starts[tile]
    tabled = 4 * _look_around(tiles, tile, work) * (own + 1) >= len(table)
    for entry in range(np.uint64(len(table) * tabled)):
        table[entry] = 0
    for near in work.around:
        bits, shift = near.bits, near.shift
        for at in range(np.uint64(near.start), np.uint64(near.stop)):
            if codes[at] & bits != bits:
                continue
            spot = np.uint32((codes[at] & _SPOT) + shift)
            mass = masses[at] if len(masses) else PARTS
            if tabled:
                table[spot] += mass
            else:
                listed[count], listed[count + 1] = spot % span, spot // span % span
                listed[count + 2], listed[count + 3] = spot // span // span, mass
                count += 4
    if tabled:
        sum_areas(table, tiles.span, len(work.wanted))
    return TABLED if tabled else count // 4


@partial(lean_kernel, forceinline=True)
def _test_spot(tiles: Tiles, rule: DropTest, work: Workspace, count: int, spot: int) -> Evidence:
    """Test a cell of the loaded tile. Of `count` listed points, it needs those in its margin."""
    span, listed, near, found = tiles.span, work.listed, work.numbers, TABLED
    if count != TABLED:
        x, y, z, end = spot % span, spot // span % span, spot // span // span, 0
        for at in range(0, 4 * count, 4):
            dx, dy, dz = listed[at] - x, listed[at + 1] - y, listed[at + 2] - z
            near[end], near[end + 1], near[end + 2], near[end + 3] = dx, dy, dz, listed[at + 3]
            end += 4 * (max(abs(dx), abs(dy), abs(dz)) <= tiles.margin)
        found = end // 4
    return classify_cell(Patch(near, found, spot, span, len(work.wanted)), rule)


@lean_kernel
def _test_tiles(
    tiles: Tiles, rule: DropTest, work: Workspace, first: int, last: int, verdicts: Int32Array
) -> None:
    """Test each occupied cell of some tiles once, and give its points the verdict."""
    for tile in range(first, last):
        count, start, stop = _load(tiles, tile, work), tiles.starts[tile], tiles.starts[tile + 1]
        for at in range(start, stop):
            work.known[tiles.codes[at] & _SPOT] = _UNTESTED
        for at in range(start, stop):
            spot = tiles.codes[at] & _SPOT
            if work.known[spot] == _UNTESTED:
                work.known[spot] = _test_spot(tiles, rule, work, count, spot).verdict
            if work.known[spot] != INNER:
                verdicts[tiles.order[at]] = work.known[spot]
