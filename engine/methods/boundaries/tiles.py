"""Apply the rule tile by tile, so that time and memory follow the points and not the frame.

A tile is a cube of cells. Its table has a margin for the deepest window.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import inline, kernel, lean_kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.boundaries.drop_test import (
    DEEPEST,
    PARTS,
    TABLED,
    Drop,
    Evidence,
    Patch,
    Rule,
    judge,
    sum_areas,
)
from gridlens.engine.methods.boundaries.projection import Sheet
from gridlens.engine.methods.boundaries.refine import INNER
from gridlens.engine.spatial.binning import index_scale, look_up
from gridlens.engine.spatial.counting_sort import sort_members
from gridlens.engine.spatial.grid import NO_CELL, bin_places
from gridlens.engine.spatial.grid_frame import GridFrame, flat_frame
from gridlens.engine.spatial.neighbours import Finder, find_cell, make_finder

SIDE = {2: 192, 3: 32}  # cells along a tile: its table then fits the processor's cache
_SPOT_BITS = 20
_SPOT = (1 << _SPOT_BITS) - 1
_UNJUDGED = -2
_BLOCK = 20_000  # points


class Tiles(NamedTuple):
    """The points in tile order.

    A code is a point's spot in its tile's table, and above that a bit for each side of the tile
    whose neighbour can see the point.
    """

    finder: Finder
    starts: Int64Array
    order: Int32Array
    codes: Int32Array
    masses: Int64Array  # empty if each point counts once
    moves: Int64Array  # to the tiles around one, itself included
    side: int
    margin: int
    span: int


class Tiling(NamedTuple):
    tiles: Tiles
    tile_of: Int32Array  # for each point


def lay_tiles(sheet: Sheet, cells: GridFrame, progress: Progress) -> Tiling:
    side, margin = SIDE[sheet.axes], DEEPEST[sheet.axes]
    span = side + 2 * margin + 1
    frame = flat_frame(sheet.bulk._replace(low=cells.origin), side * cells.width)
    grid = bin_places(sheet.places, None, frame, progress)
    scale, codes = index_scale(cells), np.empty(len(sheet.places), np.int32)

    def encode(start: int, stop: int) -> None:
        rows = slice(start, stop)
        _encode(
            sheet.places[rows], grid.cell_of[rows], grid.indices, scale, side, margin, codes[rows]
        )

    WORKERS.blocks(encode, len(codes), progress)
    starts, order = sort_members(grid.cell_of, grid.counts, progress)
    masses = np.empty(0, np.int64)
    if sheet.weights is not None:
        masses, weights = np.empty(len(order), np.int64), sheet.weights

        def weigh(start: int, stop: int) -> None:
            masses[start:stop] = np.rint(weights[order[start:stop]] * sheet.weighted_share * PARTS)

        WORKERS.blocks(weigh, len(order), progress)
    moves = np.array(list(product((-1, 0, 1), repeat=sheet.axes)))
    codes = look_up(codes, order)
    tiles = Tiles(make_finder(grid), starts, order, codes, masses, moves, side, margin, span)
    return Tiling(tiles, grid.cell_of)


def judge_points(tiles: Tiles, rule: Rule, progress: Progress) -> Int32Array:
    """The verdict on each point's cell."""
    verdicts = np.zeros(len(tiles.order), np.int32)

    def work(start: int, stop: int) -> None:
        first, last = np.searchsorted(tiles.starts, (start, stop)).tolist()
        progress.fraction = start / len(verdicts)
        _judge_tiles(tiles, rule, first, last, -1, verdicts, *_room(tiles))

    WORKERS.blocks(work, len(verdicts), progress, _BLOCK)
    return verdicts


def evidence_for(tiling: Tiling, rule: Rule, point: int) -> Evidence:
    """Judge one point's cell again, and keep the numbers."""
    tiles, tile = tiling.tiles, int(tiling.tile_of[point])
    start, stop = tiles.starts[tile : tile + 2].tolist()
    at = start + int(np.searchsorted(tiles.order[start:stop], np.int32(point)))
    return _judge_tiles(tiles, rule, tile, tile + 1, at, np.empty(0, np.int32), *_room(tiles))


def _room(tiles: Tiles) -> tuple[Int64Array, Int64Array, Int32Array, Int64Array]:
    axes = tiles.moves.shape[1]
    size = tiles.span**axes
    around = np.empty((len(tiles.moves) + 1, 4), np.int64)
    return np.empty(size, np.int64), np.empty(size, np.int64), np.empty(size, np.int32), around


@kernel
def _encode(
    places: FloatArray,
    tile_of: Int32Array,
    indices: Int64Array,
    scale: FloatArray,
    side: int,
    margin: int,
    codes: Int32Array,
) -> None:
    """Give each point its code."""
    for point in range(len(places)):
        code, stride, tile = 0, 1, np.uint32(tile_of[point])
        for axis in range(places.shape[1]):
            value = places[point, axis]
            place = (value - scale[0, axis]) * scale[1, axis] + scale[2, axis]
            if value <= scale[4, axis]:
                place = min(place, scale[3, axis] - 1)
            local = int(max(0.0, min(side - 1.0, place - float(indices[tile, axis]) * side)))
            seen = (local < margin) + 2 * (local >= side - margin)
            code += (local + margin + 1) * stride + (seen << _SPOT_BITS + 2 * axis)
            stride *= side + 2 * margin + 1
        codes[point] = code


@inline
def _look_around(tiles: Tiles, tile: int, around: Int64Array) -> int:
    """For each tile around, note its points, the bits that show them, and the shift of spots.

    Return the number of those points.
    """
    total, wanted = 0, around[-1, : tiles.moves.shape[1]]
    for move in range(len(tiles.moves)):
        bits, shift, stride = 0, 0, tiles.side
        for axis in range(len(wanted)):
            step = tiles.moves[move, axis]
            wanted[axis] = tiles.finder.indices[tile, axis] + step
            bits |= ((step > 0) + 2 * (step < 0)) << _SPOT_BITS + 2 * axis
            shift += step * stride
            stride *= tiles.span
        other = find_cell(tiles.finder, wanted)
        start, stop = (0, 0) if other == NO_CELL else (tiles.starts[other], tiles.starts[other + 1])
        around[move, 0], around[move, 1], around[move, 2], around[move, 3] = (
            start,
            stop,
            bits,
            shift,
        )
        total += stop - start
    return total


@inline
def _gather(tiles: Tiles, around: Int64Array, numbers: Int64Array, tabled: bool) -> int:
    """Add the points in sight of a tile to its table, or list their cells and masses."""
    codes, masses, span, count = tiles.codes, tiles.masses, np.uint32(tiles.span), 0
    for move in range(len(tiles.moves)):
        bits, shift = around[move, 2], around[move, 3]
        for at in range(np.uint64(around[move, 0]), np.uint64(around[move, 1])):
            if codes[at] & bits != bits:
                continue
            spot = np.uint32((codes[at] & _SPOT) + shift)
            mass = masses[at] if len(masses) else PARTS
            if tabled:
                numbers[spot] += mass
            else:
                numbers[count], numbers[count + 1] = spot % span, spot // span % span
                numbers[count + 2], numbers[count + 3] = spot // span // span, mass
                count += 4
    return count


@inline
def _list_near(tiles: Tiles, listed: Int64Array, count: int, spot: int, near: Int64Array) -> int:
    """Copy the listed points within the margin of a spot, as offsets from it."""
    span, found = tiles.span, 0
    x, y, z = spot % span, spot // span % span, spot // span // span
    for at in range(0, count, 4):
        dx, dy, dz = listed[at] - x, listed[at + 1] - y, listed[at + 2] - z
        near[found], near[found + 1], near[found + 2], near[found + 3] = dx, dy, dz, listed[at + 3]
        found += 4 * (max(abs(dx), abs(dy), abs(dz)) <= tiles.margin)
    return found // 4


@lean_kernel
def _judge_tiles(
    tiles: Tiles,
    rule: Rule,
    first: int,
    last: int,
    only: int,
    verdicts: Int32Array,
    numbers: Int64Array,
    listed: Int64Array,
    known: Int32Array,
    around: Int64Array,
) -> Evidence:
    """Judge each occupied cell of some tiles, or return the evidence for the point at `only`."""
    axes, codes = tiles.moves.shape[1], tiles.codes
    for tile in range(first, last):
        start, stop = tiles.starts[tile], tiles.starts[tile + 1]
        total = _look_around(tiles, tile, around)
        tabled = 4 * total * (stop - start + 1) >= len(numbers)
        for spot in range(np.uint64(len(numbers) * tabled)):
            numbers[spot] = 0
        count = _gather(tiles, around, numbers if tabled else listed, tabled)
        if tabled:
            sum_areas(numbers, tiles.span, axes)
        if only >= 0:
            start, stop = only, only + 1
        for at in range(start, stop):
            known[codes[at] & _SPOT] = _UNJUDGED
        for at in range(start, stop):
            spot = codes[at] & _SPOT
            if known[spot] == _UNJUDGED:
                near = TABLED if tabled else _list_near(tiles, listed, count, spot, numbers)
                evidence = judge(Patch(numbers, near, spot, tiles.span, axes), rule)
                if only >= 0:
                    return evidence
                known[spot] = evidence.verdict
            if known[spot] != INNER:
                verdicts[tiles.order[at]] = known[spot]
    return Evidence(INNER, Drop(0, 0, 0.0, 0.0, 0.0, 0), 0.0, 0.0)
