"""Bin the points once, into cells that halve until each holds only a few."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.spatial import morton
from gridlens.engine.spatial.binning import look_up
from gridlens.engine.spatial.kdtree import build_tree, nearest
from gridlens.engine.spatial.morton import Cube

INDEX_BITS = 16  # of a key, which narrow the search for its cell
SORTED = 24  # points of a cell: where it holds more, a sample is enough to find its box
BLOCK = 1 << 17


class Cells(NamedTuple):
    """Lengths are in the cube's ticks."""

    cube: Cube
    of_point: Int32Array
    counts: Int64Array
    masses: FloatArray  # all above 0
    centres: FloatArray
    spreads: FloatArray  # mean squared distance from the centre: 0 if all points coincide

    def to_coords(self, cells: Int64Array) -> FloatArray:
        return np.asarray(self.centres[cells] * self.cube.tick + self.cube.origin)

    def means(self, groups: Int32Array, values: FloatArray) -> FloatArray:
        """For each cell, the mean value over the mass of its group."""
        sums, masses = np.bincount(groups, self.masses * values), np.bincount(groups, self.masses)
        return np.asarray(sums[groups] / masses[groups])

    def merged(self, home: Int32Array) -> Cells:
        """Pour each cell into the new cell `home`."""
        masses = np.asarray(np.bincount(home, self.masses), float)
        sums = [np.bincount(home, self.masses * axis) for axis in self.centres.T]
        centres = np.column_stack(sums) / masses[:, None]
        squares = self.spreads + ((self.centres - centres[home]) ** 2).sum(axis=1)
        return Cells(
            self.cube,
            look_up(home, self.of_point),
            np.bincount(home, self.counts).astype(np.int64),
            masses,
            centres,
            np.bincount(home, self.masses * squares) / masses,
        )


def bin_points(
    coords: FloatArray, weights: FloatArray | None, cube: Cube, budget: float, progress: Progress
) -> Cells:
    """A cell of several places holds at most about one in `budget` of the points."""
    keys, capacity = np.empty(len(coords), np.int64), int(np.ceil(len(coords) / budget))

    def encode(start: int, stop: int) -> None:
        morton.encode(coords[start:stop], cube, keys[start:stop])

    WORKERS.blocks(encode, len(keys), progress, BLOCK)
    bits = min(INDEX_BITS, len(keys).bit_length())
    shift, step = cube.bits * coords.shape[1] - bits, max(capacity // SORTED, 1)
    ranked = np.sort(_thin(keys, shift, step, np.zeros(1 << bits, np.int32)))
    starts = np.empty(len(ranked) + 1, np.int64)
    starts = starts[: morton.cut_cells(ranked, capacity // step, starts) + 1]
    centres, widths = np.empty((2, len(starts) - 1, coords.shape[1]))

    def describe(start: int, stop: int) -> None:
        part = slice(start, stop)
        morton.describe_cells(ranked, starts[start:], cube, centres[part], widths[part])

    WORKERS.slices(describe, len(centres), grain=5_000)
    differing = ranked[starts[1:-1]] ^ ranked[starts[1:-1] - 1]
    for by in (1, 2, 4, 8, 16, 32):
        differing |= differing >> by
    firsts = np.r_[0, ranked[starts[1:-1]] & ~(differing >> 1)]  # the lowest key of each cell's box
    index = np.searchsorted(firsts, np.arange(2**bits + 1) << shift, "right") - 1
    of_point = np.empty(len(keys), np.int32)
    padded = np.pad(firsts, (0, len(firsts)), constant_values=1 << morton.KEY_BITS)

    def find(start: int, stop: int) -> Int64Array:
        morton.find_cells(keys[start:stop], padded, index, shift, of_point[start:stop])
        return np.bincount(of_point[start:stop], minlength=len(firsts))

    counts = np.sum(WORKERS.blocks(find, len(keys), progress, 2 * BLOCK), axis=0)
    # Cells that are longer one way would lie in sheets, so each is moved at random along it.
    thinnest = widths.min(axis=1, keepdims=True)
    if capacity > len(cube.axes) > 2:
        moves = np.random.default_rng(0).uniform(-1, 1, widths.shape)[:, cube.axes.argsort()]
        centres += moves * np.sqrt(3 * (widths**2 - thinnest**2))
    cells = Cells(cube, of_point, counts, counts.astype(float), centres, (widths**2).sum(axis=1))
    return cells if weights is None else _weigh(cells, weights, progress)


@kernel
def _thin(keys: Int64Array, shift: int, step: int, waits: Int32Array) -> Int64Array:
    """Every `step`-th key of each prefix, from its first on, so that no lone point is missed."""
    kept, count = np.empty(len(keys) + 1, np.int64), 0
    for key in keys:
        due = waits[key >> shift] == 0
        kept[count], count = key, count + due
        waits[key >> shift] += due * step - 1
    return kept[:count]


def _weigh(cells: Cells, weights: FloatArray, progress: Progress) -> Cells:
    """Sum the weights. A cell without any adds no density, so its points join the nearest cell."""

    def total(start: int, stop: int) -> FloatArray:
        sums = np.bincount(cells.of_point[start:stop], weights[start:stop], len(cells.counts))
        return np.asarray(sums, float)

    masses = np.sum(WORKERS.blocks(total, len(weights), progress, 8 * BLOCK), axis=0)
    kept = masses > 0
    if kept.all():
        return cells._replace(masses=masses)
    home = nearest(build_tree(cells.centres[kept]), cells.centres, 1, progress).cells.ravel()
    return cells._replace(masses=masses).merged(home)
