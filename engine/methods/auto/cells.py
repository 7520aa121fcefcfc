"""Bin the points once, into cells that halve until each holds only a few."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.spatial import morton
from gridlens.engine.spatial.binning import look_up
from gridlens.engine.spatial.kdtree import build_tree, nearest
from gridlens.engine.spatial.morton import Cube, cube_around

SINGLES = 12_000  # up to this many points, each place is a cell of its own
GROWTH = 12  # beyond that, full cells number this many times the root of the points
INDEX_BITS = 16  # of a key, which narrow the search for its cell
SORT_GRAIN = 1 << 21  # keys that are sorted between two looks at Cancel
BLOCK = 1 << 17
FARTHEST = 1e30  # ticks: powers of a greater distance would overflow


class Cells(NamedTuple):
    """Lengths are in the cube's ticks. The bulk's cells come first, then those of far points."""

    cube: Cube
    of_point: Int32Array
    counts: Int64Array
    masses: FloatArray  # all above 0
    centres: FloatArray
    spreads: FloatArray  # mean squared distance from the centre: 0 if all points coincide
    bulk: int  # the number of the bulk's cells


def bin_points(points: Points, progress: Progress) -> Cells:
    far = points.bulk.far
    cube = cube_around(points.bulk.low, points.bulk.high)
    of_point, counts, centres, spreads = _bin(points.coords, cube, far, progress)
    bulk = len(counts)
    if len(far):  # in a cube of their own, so that they change no cell of the bulk
        coords = points.coords[far]
        outer = cube_around(coords.min(axis=0), coords.max(axis=0))
        own, more, places, widths = _bin(coords, outer, far[:0], progress)
        of_point[far] = bulk + own
        with np.errstate(over="ignore"):
            places = (places * outer.tick + outer.origin - cube.origin) / cube.tick
        widths *= min(outer.tick / cube.tick, FARTHEST) ** 2
        counts, spreads = np.r_[counts, more], np.r_[spreads, widths]
        centres = np.vstack([centres, places.clip(-FARTHEST, FARTHEST)])
    cells = Cells(cube, of_point, counts, counts.astype(float), centres, spreads, bulk)
    return cells if points.weights is None else _weigh(cells, points.weights, progress)


def _bin(
    coords: FloatArray, cube: Cube, left_out: Int64Array, progress: Progress
) -> tuple[Int32Array, Int64Array, FloatArray, FloatArray]:
    keys, ranked = np.empty(len(coords), np.int64), np.empty(len(coords), np.int64)

    def encode(start: int, stop: int) -> None:
        morton.encode(coords[start:stop], cube, keys[start:stop])
        ranked[start:stop] = keys[start:stop]

    WORKERS.blocks(encode, len(keys), progress, BLOCK)
    ranked[left_out] = np.iinfo(np.int64).max
    _sort(ranked, progress)
    count = len(keys) - len(left_out)
    capacity = int(np.ceil(count / max(SINGLES, GROWTH * count**0.5)))
    starts = np.empty(count + 1, np.int64)
    starts = starts[: morton.cut_cells(ranked[:count], capacity, starts) + 1]
    centres, widths = np.empty((2, len(starts) - 1, coords.shape[1]))

    def describe(start: int, stop: int) -> None:
        part = slice(start, stop)
        morton.describe_cells(ranked, starts[start:], cube.bits, centres[part], widths[part])

    WORKERS.slices(describe, len(centres), grain=5_000)
    firsts = np.r_[0, ranked[starts[1:-1]]]
    bits = min(INDEX_BITS, count.bit_length())
    shift = cube.bits * coords.shape[1] - bits
    index = np.searchsorted(firsts, np.arange(2**bits + 1) << shift, "right") - 1
    of_point = np.empty(len(keys), np.int32)

    def find(start: int, stop: int) -> None:
        morton.find_cells(keys[start:stop], firsts, index, shift, of_point[start:stop])

    WORKERS.blocks(find, len(keys), progress, BLOCK)
    return of_point, np.diff(starts), centres, (widths**2).sum(axis=1)


def _sort(keys: Int64Array, progress: Progress) -> None:
    """Split at medians, then sort the parts on all cores."""
    parts = [keys]
    while len(parts[0]) > (SORT_GRAIN if len(parts) >= WORKERS.threads else BLOCK):
        _split_each(parts, progress)
        parts = [half for part in parts for half in np.split(part, [len(part) // 2])]
    WORKERS.blocks(lambda part, _: parts[part].sort(), len(parts), progress, 1)


def _split_each(parts: list[Int64Array], progress: Progress) -> None:
    WORKERS.blocks(lambda at, _: parts[at].partition(len(parts[at]) // 2), len(parts), progress, 1)


def _weigh(cells: Cells, weights: FloatArray, progress: Progress) -> Cells:
    """Sum the weights. A cell without any adds no density, so its points join the nearest cell."""

    def total(start: int, stop: int) -> FloatArray:
        sums = np.bincount(cells.of_point[start:stop], weights[start:stop], len(cells.counts))
        return np.asarray(sums, float)

    masses = np.sum(WORKERS.blocks(total, len(weights), progress, 8 * BLOCK), axis=0)
    kept = masses > 0
    if kept.all():
        return cells._replace(masses=masses)
    centres = cells.centres[kept]
    home = nearest(build_tree(centres), cells.centres, 1, progress).cells.ravel()
    counts = np.bincount(home, cells.counts).astype(np.int64)
    bulk = int(kept[: cells.bulk].sum()) or len(centres)
    of_point = look_up(home, cells.of_point)
    return Cells(cells.cube, of_point, counts, masses[kept], centres, cells.spreads[kept], bulk)
