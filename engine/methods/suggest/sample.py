"""A sample of the bulk that depends on neither the order of the rows nor their units."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.parallel import GRAIN, WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import WEIGHT_STEPS, Points
from gridlens.engine.spatial.grid import Grid, build_grid
from gridlens.engine.spatial.grid_frame import extents, frame_by_cells
from gridlens.engine.spatial.spacing import even_side, square_cells

SAMPLE_SIZE = 10_000
_FINE_CELLS = 2**18
_CROWDED = 8  # sample points in one fine cell, which hide its structure
_USUAL = 0.98  # the share of the distinct points that say what is usual
_GRAINY = 3  # times as dense in the fine cells as in blocks of about 256 of them
_ZOOMS = (1, 16, 256)


class Sample(NamedTuple):
    points: Points  # in the frame of the whole, with the copies of a point next to each other
    rows: Int64Array  # where they are in the whole
    repeats: Int64Array  # for each distinct point, how often it is in the sample
    copies: int  # the whole's points for each distinct one
    stacked: bool  # whether the whole has tall stacks of copies, which the sample leaves out
    grainy: bool  # whether the whole may be clumped on a scale that the sample cannot show
    piled: bool  # whether most of the whole lies at places that were drawn many times


def draw_sample(points: Points, progress: Progress) -> Sample:
    """All of the bulk, if that is small."""
    whole = len(points) - len(points.bulk.far) <= SAMPLE_SIZE
    rows, repeats, copies, grainy = (
        (*_every_place(points), True) if whole else _some_places(points, progress)
    )
    tall = copies > _CROWDED * _capped(copies)
    kept, weights = np.where(tall, _capped(repeats), repeats), None
    if whole:
        firsts = np.cumsum(repeats) - repeats
        if points.weights is not None:  # copies share theirs, or the order of rows would show
            steps = np.add.reduceat(points.weights[rows], firsts) / repeats * WEIGHT_STEPS
            weights = (np.rint(steps) / WEIGHT_STEPS).repeat(kept)
        rows = rows[firsts]
    usual_copies = round(1 / np.average(1 / _capped(copies), weights=kept))
    rows = rows.repeat(kept)
    sample = replace(points.subset(rows), weights=weights)
    return Sample(sample, rows, kept, usual_copies, bool(tall.any()), grainy, _piled(repeats))


def typical_repeats(repeats: Int64Array) -> int:
    """How often a typical point is repeated, the extremes apart."""
    return int(np.average(_capped(repeats), weights=_capped(repeats)))


def _capped(counts: Int64Array) -> Int64Array:
    rank = int(_USUAL * (len(counts) - 1))
    return np.asarray(np.minimum(counts, np.partition(counts, rank)[rank]))


def _every_place(points: Points) -> tuple[Int64Array, Int64Array, Int64Array]:
    """The bulk's rows by value, and the lengths of the equal runs as both repeats and copies."""
    rows = np.delete(np.arange(len(points)), points.bulk.far)
    rows = rows[np.lexsort(points.shown[rows].T[::-1])]
    ordered = points.shown[rows]
    changes = np.flatnonzero((ordered[1:] != ordered[:-1]).any(axis=1))
    runs = np.diff(changes, prepend=-1, append=len(rows) - 1)
    return rows, runs, runs


def _some_places(
    points: Points, progress: Progress
) -> tuple[Int64Array, Int64Array, Int64Array, bool]:
    """Draw fine cells by their mass. Return a row of each, how often it came up, and its copies."""
    count = len(points) - len(points.bulk.far)
    ranks = np.sort(np.random.default_rng(0).choice(count, SAMPLE_SIZE, replace=False))
    side, known, grainy = even_side(extents(points), _FINE_CELLS), 0, False
    for zoom in _ZOOMS:
        cells = square_cells(points, side / zoom, np.zeros(points.shown.shape[1]))
        grid = build_grid(points, frame_by_cells(points, cells), progress)
        masses = grid.masses.copy()
        masses[grid.cell_of[points.bulk.far]] = 0
        running = np.cumsum(masses if masses.any() else grid.counts)
        drawn = running.searchsorted((ranks + 0.5) * (running[-1] / count))
        chosen, times = np.unique(drawn, return_counts=True)
        grainy = grainy or _grainy(grid, chosen, times)
        if not _piled(times) or len(chosen) < 1.2 * known:
            break
        known = len(chosen)
    rows, copies = _one_point_of(points, grid, chosen)
    return rows, times, copies, grainy or _piled(times)


def _piled(times: Int64Array) -> bool:
    return bool(2 * times[times > _CROWDED].sum() >= times.sum())


def _grainy(grid: Grid, cells: Int64Array, times: Int64Array) -> bool:
    """Whether the other draws in a draw's block of cells crowd into its own cell."""
    shape = grid.frame.shape
    width = round(256 ** (1 / max(int(np.sum(shape > 1)), 1)))
    blocks = -(-shape // width)
    keys = np.ravel_multi_index(tuple((grid.indices[cells] // width).T), blocks, "clip")
    block = np.unique(keys, return_inverse=True)[1]
    shares = (times - 1) / np.maximum(np.bincount(block, times)[block] - 1, 1)
    return bool(np.average(shares, weights=times) * np.prod(shape / blocks) > _GRAINY)


@kernel
def _draw_lots(
    coords: FloatArray, cell_of: Int32Array, mix: FloatArray, lots: FloatArray, winners: Int32Array
) -> None:
    """Keep each cell's lowest lot, and the row and the number of copies of the point that has it.

    A point's lot is the fractional part of (point - mix[0]) · mix[1].
    """

    def draw(axes: int) -> None:
        for point in range(len(coords)):
            cell, lot = np.uint32(cell_of[point]), 0.0
            for axis in range(axes):
                lot += (coords[point, axis] - mix[0, axis]) * mix[1, axis]
            lot -= np.floor(lot)
            if lot <= lots[cell]:
                winners[cell, 1] = 1 + (winners[cell, 1] if lot == lots[cell] else 0)
                winners[cell, 0], lots[cell] = point, lot

    if coords.shape[1] == 2:  # a constant unrolls the loop
        draw(2)
    else:
        draw(coords.shape[1])


def _one_point_of(points: Points, grid: Grid, cells: Int64Array) -> tuple[Int64Array, Int64Array]:
    """A row in each of the cells, and how many copies it has."""
    primes = np.array([101, 211, 307, 401, 503, 601])[: points.coords.shape[1]]
    mix = np.array([points.bulk.low, np.sqrt(primes) / grid.frame.units])

    def draw(start: int, stop: int) -> FloatArray:
        lots, winners = np.full(len(grid.counts), -1.0), np.zeros((len(grid.counts), 2), np.int32)
        lots[cells] = 2
        _draw_lots(points.coords[start:stop], grid.cell_of[start:stop], mix, lots, winners)
        return np.array([lots[cells], winners[cells, 0] + start, winners[cells, 1]])

    parts = WORKERS.slices(draw, len(points), max(GRAIN, len(grid.counts)))
    lots, rows, copies = np.stack(parts, axis=1)
    won = lots == lots.min(axis=0)
    return (rows * won).max(axis=0).astype(np.int64), (copies * won).sum(axis=0).astype(np.int64)
