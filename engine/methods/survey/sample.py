"""A sample of the bulk that depends on neither the order of the rows nor their units."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.space.grid import Grid, build_grid
from gridlens.engine.space.layout import extents, layout_by_cells
from gridlens.engine.space.points import Points
from gridlens.engine.space.spacing import even_side, square_cells

SAMPLE_SIZE = 12_000
_FINE_CELLS = 2**18
_CROWDED = 8  # sample points in one fine cell, which hide its structure
_ZOOMS = (1, 16, 256)


class Sample(NamedTuple):
    points: Points  # in the frame of the whole
    rows: Int64Array  # where they are in the whole
    copies: int  # how often a typical point of the whole is repeated


def draw_sample(points: Points, progress: Progress) -> Sample:
    """All of the bulk if it is small. Otherwise draw fine cells by mass, and a point of each."""
    count = len(points) - len(points.bulk.far)
    if count <= SAMPLE_SIZE:
        rows = np.delete(np.arange(len(points)), points.bulk.far)
        rows = rows[np.lexsort(points.shown[rows].T[::-1])]
        weights = None if points.weights is None else points.weights[rows]
        sample = _subset(points, rows, weights)
        return Sample(sample, rows, typical_copies(sample.coords)[0])
    ranks = np.sort(np.random.default_rng(0).choice(count, SAMPLE_SIZE, replace=False))
    side, known = even_side(extents(points), _FINE_CELLS), 0
    for zoom in _ZOOMS:
        cells = square_cells(points, side / zoom, np.zeros(points.shown.shape[1]))
        grid = build_grid(points, layout_by_cells(points, cells), progress)
        masses = grid.masses.copy()
        masses[grid.cell_of[points.bulk.far]] = 0
        running = np.cumsum(masses if masses.any() else grid.counts)
        drawn = running.searchsorted((ranks + 0.5) * (running[-1] / count))
        chosen, times = np.unique(drawn, return_counts=True)
        if len(chosen) * _CROWDED > SAMPLE_SIZE or len(chosen) <= known:
            break
        known = len(chosen)
    rows, copies = _one_point_of(points, grid, chosen)
    rows = rows.repeat(times)
    return Sample(_subset(points, rows, None), rows, int(np.median(copies)))


def typical_copies(ordered: FloatArray) -> tuple[int, int]:
    """The median length of the runs of equal rows, and how many runs there are."""
    changes = np.flatnonzero((ordered[1:] != ordered[:-1]).any(axis=1))
    runs = np.diff(changes, prepend=-1, append=len(ordered) - 1)
    return int(np.partition(runs, (len(runs) - 1) // 2)[(len(runs) - 1) // 2]), len(runs)


def _subset(points: Points, rows: Int64Array, weights: FloatArray | None) -> Points:
    bulk = points.bulk._replace(far=points.bulk.far[:0])
    shown, coords = points.shown.take(rows, axis=0), points.coords.take(rows, axis=0)
    return replace(points, shown=shown, coords=coords, weights=weights, bulk=bulk)


@kernel
def _draw_lots(
    coords: FloatArray,
    cell_of: Int32Array,
    slot_of: Int32Array,
    mix: FloatArray,
    lots: FloatArray,
    winners: Int64Array,
) -> None:
    """Keep the row and the number of copies of the point with the lowest lot in each slot.

    A point's lot is the fractional part of (point - mix[0]) · mix[1].
    """
    for point in range(len(coords)):
        slot = slot_of[np.uint32(cell_of[point])]
        if slot < 0:
            continue
        lot = 0.0
        for axis in range(coords.shape[1]):
            lot += (coords[point, axis] - mix[0, axis]) * mix[1, axis]
        lot -= math.floor(lot)
        if lot < lots[slot]:
            lots[slot], winners[slot, 0], winners[slot, 1] = lot, point, 0
        winners[slot, 1] += lot == lots[slot]


def _one_point_of(points: Points, grid: Grid, cells: Int64Array) -> tuple[Int64Array, Int64Array]:
    slot_of = np.full(len(grid.counts), -1, np.int32)
    slot_of[cells] = np.arange(len(cells))
    primes = np.array([101, 211, 307, 401, 503, 601])[: points.coords.shape[1]]
    mix = np.array([points.bulk.low, np.sqrt(primes) / grid.layout.units])
    winners = np.zeros((len(cells), 2), np.int64)
    _draw_lots(points.coords, grid.cell_of, slot_of, mix, np.full(len(cells), 2.0), winners)
    return winners[:, 0], winners[:, 1]
