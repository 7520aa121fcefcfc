"""Apply the rule tile by tile, so that time and memory follow the points and not the frame.

A tile is a cube of cells. Its table has a margin for the deepest window.
"""

from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array, Records, record_type
from gridlens.engine.compute.kernel import inline, kernel, lean_kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.boundaries.drop_test import (
    DEEPEST,
    PARTS,
    TABLED,
    DropTest,
    Evidence,
    Patch,
    classify_cell,
    sum_areas,
)
from gridlens.engine.methods.boundaries.projection import FlatPoints
from gridlens.engine.methods.boundaries.refine import INNER
from gridlens.engine.spatial.binning import cell_position, frame_axes, look_up
from gridlens.engine.spatial.counting_sort import sort_members
from gridlens.engine.spatial.grid import NO_CELL, bin_places
from gridlens.engine.spatial.grid_frame import GridFrame, flat_frame
from gridlens.engine.spatial.neighbours import Finder, find_cell, make_finder

SIDE = {2: 192, 3: 32}  # cells along a tile: its table then fits the processor's cache
_SPOT_BITS = 20
_SPOT = (1 << _SPOT_BITS) - 1
_UNTESTED = -2
_BLOCK = 20_000  # points
# A tile around another: its points, the bits of those in sight, and the shift of their spots.
NEARBY = record_type(start=np.int64, stop=np.int64, bits=np.int64, shift=np.int64)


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
