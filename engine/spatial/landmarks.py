"""Neighbours among many columns: some rows are landmarks, and every row finds its nearest ones.

No tree helps in so many dimensions, so every distance to a landmark is measured.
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
    places, links = wide.rows[rows], min(LINKS, max(math.isqrt(len(rows)), CLOSEST - 1))
    near, distances = nearest_rows(places, places, links + 1, progress)
    near[:, 0] = np.arange(len(rows))  # distinct rows can have the same features
    own = wide.hashes[rows].searchsorted(wide.hashes).clip(max=len(rows) - 1)
    exact = wide.hashes[rows[own]] == wide.hashes
    closest, away = near[own, :CLOSEST], distances[own, :CLOSEST]
    closest[~exact], away[~exact] = nearest_rows(places, wide.rows[~exact], CLOSEST, progress)
    strays = remoteness(closest, away, distances) > 1
    return Landmarks(rows, near, distances, closest, exact, strays)


def remoteness(closest: Int32Array, away: Float32Array, distances: Float32Array) -> FloatArray:
    """Above 1 for a stray. A spacing is a longest link, and a row is not its own neighbour."""
    fourth = np.arange(len(away)), CLOSEST - 1 - (away[:, 0] > 0)
    return np.asarray(away[fourth] / (STRAY * distances[closest[fourth], -1].astype(float) + 1e-30))


def nearest_rows(
    places: Float32Array, queries: Float32Array, count: int, progress: Progress
) -> tuple[Int32Array, Float32Array]:
    """Exact, nearest first. With too few places, the farthest stands in for the missing ones."""
    tiles = np.full((-(-len(places) // TILE) * TILE, _padded(places).shape[1]), 1e18, np.float32)
    tiles[: len(places)] = _padded(places)
    tiles = np.ascontiguousarray(tiles.reshape(-1, TILE, tiles.shape[1]).transpose(0, 2, 1))
    held = min(count, len(places))
    near = np.zeros((len(queries), held), np.int32)
    squares = np.full((len(queries), held), 1e30, np.float32)

    def search(start: int, stop: int) -> None:
        progress.fraction = start / len(queries)
        _search(tiles, _padded(queries[start:stop]), near[start:stop], squares[start:stop])

    progress.report(tr("Finding neighbours"))
    WORKERS.blocks(search, len(queries), progress, BLOCK)
    ranks = np.arange(count).clip(max=held - 1)
    return near.take(ranks, axis=1), np.sqrt(squares.take(ranks, axis=1))


def _padded(rows: Float32Array) -> Float32Array:
    """With a multiple of 8 columns, which the kernel takes at a time."""
    return np.pad(rows, ((0, 0), (0, -rows.shape[1] % 8)))


@kernel
def _search(
    tiles: Float32Array, queries: Float32Array, near: Int32Array, squares: Float32Array
) -> None:
    """A tile is (columns, landmarks), so that the distances to all of it are one vector sum."""
    sums, last = np.empty(TILE, np.float32), near.shape[1] - 1
    for tile in range(len(tiles)):
        for query in range(len(queries)):
            worst, nearer = squares[query, last], 1
            sums[:] = 0
            # The first columns vary most, so a tile is often ruled out before the last.
            for first in range(0, queries.shape[1], 8):
                own, block, nearer = queries[query, first:], tiles[tile, first:], 0
                a, b, c, d, e, f, g, h = (
                    own[0],
                    own[1],
                    own[2],
                    own[3],
                    own[4],
                    own[5],
                    own[6],
                    own[7],
                )
                for at in range(TILE):
                    one = (a - block[0, at]) ** 2 + (b - block[1, at]) ** 2
                    two = (c - block[2, at]) ** 2 + (d - block[3, at]) ** 2
                    three = (e - block[4, at]) ** 2 + (f - block[5, at]) ** 2
                    four = (g - block[6, at]) ** 2 + (h - block[7, at]) ** 2
                    total = sums[at] + ((one + two) + (three + four))
                    sums[at], nearer = total, nearer | (total < worst)
                if not nearer:
                    break
            for at in range(TILE if nearer else 0):
                if sums[at] < squares[query, last]:
                    slot = last
                    while slot and squares[query, slot - 1] > sums[at]:
                        squares[query, slot] = squares[query, slot - 1]
                        near[query, slot] = near[query, slot - 1]
                        slot -= 1
                    squares[query, slot], near[query, slot] = sums[at], tile * TILE + at
