"""Neighbours among many columns: some rows are landmarks, and every row finds its nearest ones.

No tree helps in so many dimensions. Landmarks lie in compact tiles, and every row is measured
against each tile until the columns so far rule it out.
"""

import math
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, Float32Array, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.memo import once
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.features import Wide
from gridlens.engine.language import tr

LANDMARKS = 20_000  # up to here, every distinct row is one
LINKS = 24  # of a landmark to others, or the root of their number, lest links outrun small groups
CLOSEST = 5  # landmarks that place any other row
STRAY = 2.0  # a row is a stray if its fourth nearest is this many of that one's spacings away
TILE, BLOCK = 128, 1024  # landmarks and rows that stay in the processor's cache together


class Landmarks(NamedTuple):
    rows: Int64Array  # of the points
    near: Int32Array  # for each landmark: itself, then its nearest
    distances: Float32Array
    closest: Int32Array  # for each point, its nearest landmarks
    exact: BoolArray  # whether it is the first of those, or a copy of it
    strays: BoolArray


def choose_landmarks(hashes: Int64Array) -> Int64Array:
    """The distinct rows with the least hashes: a random choice that their order has no say in."""
    some = np.flatnonzero(hashes >= 0)
    for share in (1.2 * LANDMARKS / len(some), 1):  # sorting all is slow, and seldom needed
        least = some[hashes[some] <= share * 2.0**63]
        rows = least[np.unique(hashes[least], return_index=True)[1]]
        if len(rows) >= LANDMARKS:
            break
    return np.asarray(rows[:LANDMARKS])


def landmarks_of(wide: Wide, progress: Progress) -> Landmarks:
    return once(wide, "landmarks", lambda: _find(wide, progress), progress)


def _find(wide: Wide, progress: Progress) -> Landmarks:
    rows = choose_landmarks(wide.hashes)
    places = wide.rows[rows]
    near, distances = link_up(places, progress)
    own = wide.hashes[rows].searchsorted(wide.hashes).clip(max=len(rows) - 1)
    exact = wide.hashes[rows[own]] == wide.hashes
    closest, away = near[own, :CLOSEST], distances[own, :CLOSEST]
    closest[~exact], away[~exact] = nearest_rows(places, wide.rows[~exact], CLOSEST, progress)
    strays = remoteness(closest, away, distances) > 1
    return Landmarks(rows, near, distances, closest, exact, strays)


def link_up(places: Float32Array, progress: Progress) -> tuple[Int32Array, Float32Array]:
    links = min(LINKS, max(math.isqrt(len(places)), CLOSEST - 1))
    near, distances = nearest_rows(places, places, links + 1, progress)
    near[:, 0] = np.arange(len(places))  # distinct rows can have the same features
    return near, distances


def remoteness(closest: Int32Array, away: Float32Array, distances: Float32Array) -> FloatArray:
    """Above 1 for a stray. A spacing is a longest link, and a row is not its own neighbour."""
    fourth = np.arange(len(away)), CLOSEST - 1 - (away[:, 0] > 0)
    return np.asarray(away[fourth] / (STRAY * distances[closest[fourth], -1].astype(float) + 1e-30))


def nearest_rows(
    places: Float32Array, queries: Float32Array, count: int, progress: Progress
) -> tuple[Int32Array, Float32Array]:
    """Exact, nearest first. With too few places, the farthest stands in for the missing ones."""
    order = _in_tiles(places, np.arange(len(places), dtype=np.int32))
    spare = -len(places) % TILE
    tiles = np.pad(_padded(places[order]), ((0, spare), (0, 0)), constant_values=1e18)
    tiles = np.ascontiguousarray(tiles.reshape(-1, TILE, tiles.shape[1]).transpose(0, 2, 1))
    starts, names = np.arange(0, len(places), TILE), np.pad(order, (0, spare)).reshape(-1, TILE)
    boxes = np.array([end.reduceat(places[order], starts).T for end in (np.minimum, np.maximum)])
    held = min(count, len(places))
    near = np.zeros((len(queries), held), np.int32)
    squares = np.full((len(queries), held), 1e30, np.float32)

    def search(start: int, stop: int) -> None:
        progress.fraction = start / len(queries)
        own = _padded(queries[start:stop])
        _search(tiles, names, _bounds(boxes, own), own, near[start:stop], squares[start:stop])

    progress.report(tr("Finding neighbours"))
    WORKERS.blocks(search, len(queries), progress, BLOCK)
    ranks = np.arange(count).clip(max=held - 1)
    return near.take(ranks, axis=1), np.sqrt(squares.take(ranks, axis=1))


def _in_tiles(places: Float32Array, rows: Int32Array) -> Int32Array:
    """Halve the rows by a few rounds of 2-means, and so on until each part fits in a tile."""
    if len(rows) <= TILE:
        return rows
    own = places[rows]
    own -= own.mean(axis=0)
    along = own @ own[0]
    for _ in range(4):
        along = own @ (np.sign(along) @ own)
    halves = np.split(rows[np.argsort(along, kind="stable")], [-(-len(rows) // TILE) // 2 * TILE])
    return np.concatenate([_in_tiles(places, half) for half in halves])


def _padded(rows: Float32Array) -> Float32Array:
    """With a multiple of 8 columns, which the kernel takes at a time."""
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % 8)))


@kernel
def _bounds(boxes: Float32Array, queries: Float32Array) -> Float32Array:
    """A little under the squared distance from each query to the box around each tile."""
    bounds = np.zeros((len(queries), boxes.shape[2]), np.float32)
    for query in range(len(queries)):
        own = bounds[query]
        for column in range(boxes.shape[1]):
            value, low, high = queries[query, column], boxes[0, column], boxes[1, column]
            for tile in range(len(own)):
                gap = max(low[tile] - value, value - high[tile], np.float32(0))
                own[tile] += np.float32(0.999) * gap * gap
    return bounds


@kernel
def _search(
    tiles: Float32Array,
    names: Int32Array,
    bounds: Float32Array,
    queries: Float32Array,
    near: Int32Array,
    squares: Float32Array,
) -> None:
    """A tile is (columns, landmarks), so that the distances to all of it are one vector sum.

    Each query begins with its nearest tile. Of equally near landmarks, the first by name wins.
    """
    sums, last = np.empty(TILE, np.float32), near.shape[1] - 1
    homes = [own.argmin() for own in bounds]
    for turn in range(-1, len(tiles)):
        for query in range(len(queries)):
            tile, worst, nearer = homes[query] if turn < 0 else turn, squares[query, last], 1
            if turn == homes[query] or bounds[query, tile] > worst:
                continue
            sums[:] = 0
            # The first columns vary most, so a tile is often ruled out before the last.
            for first in range(0, queries.shape[1], 8):
                own, block, nearer = queries[query, first:], tiles[tile, first:], 0
                a, b, c, d = own[0], own[1], own[2], own[3]
                e, f, g, h = own[4], own[5], own[6], own[7]
                for at in range(TILE):
                    one = (a - block[0, at]) ** 2 + (b - block[1, at]) ** 2
                    two = (c - block[2, at]) ** 2 + (d - block[3, at]) ** 2
                    three = (e - block[4, at]) ** 2 + (f - block[5, at]) ** 2
                    four = (g - block[6, at]) ** 2 + (h - block[7, at]) ** 2
                    total = sums[at] + ((one + two) + (three + four))
                    sums[at], nearer = total, nearer | (total <= worst)
                if not nearer:
                    break
            for at in range(TILE if nearer else 0):
                if sums[at] > worst:
                    continue
                found, slot = (sums[at], names[tile, at]), last + 1
                while slot and (squares[query, slot - 1], near[query, slot - 1]) > found:
                    slot -= 1
                    if slot < last:
                        squares[query, slot + 1] = squares[query, slot]
                        near[query, slot + 1] = near[query, slot]
                if slot <= last:
                    squares[query, slot], near[query, slot] = found
                    worst = squares[query, last]
