"""DBSCAN's rule in three sweeps over the cells: core points, their links, and border points."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress, stop_requested
from gridlens.engine.methods.dbscan.cells import (
    Cells,
    Columns,
    advance_runs,
    find_runs,
    new_runs,
    squared,
)
from gridlens.engine.methods.dbscan.contact import Scratch, find_pair, new_scratch
from gridlens.engine.spatial.union_find import root, unite

SWEPT = 8192  # cells between two looks at the cancel flag
ROUNDING = 1e-12  # of a sum of weights, so that ten tenths make one in any order
_CHUNK = 64  # neighbours counted between two looks at the total


class Cores(NamedTuple):
    cells: Cells  # of the core points alone
    clusters: Int32Array  # of each of those cells, from 0
    total: int  # of clusters


def find_core_points(
    cells: Cells, weights: FloatArray | None, min_samples: int, progress: Progress
) -> Int32Array:
    """Move each cell's core points to its front, and return how many it has."""
    count, least = len(cells.stops), min_samples * (1 - ROUNDING)
    masses = np.empty(0) if weights is None else weights[cells.order]
    core, held = np.zeros(len(cells.order), np.bool_), np.zeros(count, np.int32)

    def mark(start: int, stop: int) -> None:
        _mark_core(cells, masses, least, start, stop, new_runs(cells), core, held)

    WORKERS.blocks(mark, count, progress, SWEPT)
    WORKERS.slices(lambda start, stop: _core_first(cells, core, held, start, stop), count)
    return held


@inline
def _mass_within(cells: Cells, masses: FloatArray, point: int, start: int, stop: int) -> float:
    places, window, limit = cells.places, cells.window, cells.limit
    if len(masses):
        mass = 0.0
        for other in range(start, stop):
            near = squared(places, point, places, other, window) <= limit
            mass += near * masses[np.uint64(other)]
        return mass
    count = 0
    for other in range(start, stop):
        count += squared(places, point, places, other, window) <= limit
    return count


@lean_kernel
def _mark_core(
    cells: Cells,
    masses: FloatArray,
    least: float,
    start: int,
    stop: int,
    runs: Int64Array,
    core: BoolArray,
    held: Int32Array,
) -> None:
    """A point is core if its neighbours, itself included, weigh `least`. No masses count as 1."""
    starts, key, around = cells.starts, -1, 0
    find_runs(cells, cells.keys[start], runs)
    for cell in range(start, stop):
        first, end = as_int64(starts[cell]), as_int64(starts[cell + 1])
        if (
            _mass_within(cells, masses, first, first, end) if len(masses) else end - first
        ) >= least:
            held[cell] = end - first
            continue
        if cells.keys[cell] != key:
            key, around = cells.keys[cell], 0
            advance_runs(cells, key, runs)
            for row in range(len(runs)):
                around += starts[np.uint64(runs[row, 1])] - starts[np.uint64(runs[row, 0])]
        if around < least and not len(masses):
            continue
        for point in range(first, end):
            mass = 0.0
            for row in range(len(runs)):
                at, last = as_int64(starts[runs[row, 0]]), as_int64(starts[runs[row, 1]])
                while at < last and mass < least:
                    mass += _mass_within(cells, masses, point, at, min(at + _CHUNK, last))
                    at += _CHUNK
            core[point] = mass >= least
            held[cell] += mass >= least


@lean_kernel
def _core_first(cells: Cells, core: BoolArray, held: Int32Array, start: int, stop: int) -> None:
    order = cells.order
    for cell in range(start, stop):
        free = as_int64(cells.starts[cell])
        if 0 < held[cell] < cells.stops[cell] - free:
            for point in range(free, cells.stops[cell]):
                if core[point]:
                    order[point], order[free] = order[free], order[point]
                    for axis in range(len(cells.places)):
                        column = cells.places[axis]
                        column[point], column[free] = column[free], column[point]
                    free += 1


def link_cores(cells: Cells, held: Int32Array, progress: Progress) -> Cores:
    """Each thread links its own slice of the cells, and then one links across their seams."""
    which = np.flatnonzero(held > 0)
    cores, fullest = cells.pick(which, held[which]), int(held.max())
    earlier = cores._replace(rows=cores.rows[cores.rows <= 0])
    parents = np.arange(len(which), dtype=np.int32)

    def link(start: int, stop: int, low: int, high: int) -> int:
        runs, scratch = new_runs(earlier), new_scratch(cores, fullest)
        _link(earlier, start, stop, low, high, runs, scratch, parents, progress.flag)
        return start

    for seam in WORKERS.slices(lambda a, b: link(a, b, a, b), len(which), SWEPT)[1:]:
        reached = cores.keys.searchsorted(cores.keys[seam] + cores.rows.max() + 2)
        link(seam, int(reached), 0, seam)
    progress.check()
    return Cores(cores, parents, _number_sets(parents))


@lean_kernel
def _link(
    cores: Cells,
    start: int,
    stop: int,
    low: int,
    high: int,
    runs: Int64Array,
    scratch: Scratch,
    parents: Int32Array,
    flag: Int32Array,
) -> None:
    """Unite each cell with the earlier ones, from `low` to `high`, that hold a neighbour.

    Trying one pair of each first unites most, and so spares most of the full searches.
    """
    places, starts, key = cores.places, cores.starts, -1
    find_runs(cores, cores.keys[start], runs)
    for cell in range(start, stop):
        if stop_requested(flag):
            return
        if cores.keys[cell] != key:
            key = cores.keys[cell]
            advance_runs(cores, key, runs)
        own, unsure = as_int64(root(parents, cell)), False
        for thorough in range(2):
            for row in range(len(runs)):
                for other in range(max(runs[row, 0], low), min(runs[row, 1], high, cell)):
                    if parents[np.uint64(other)] == own or root(parents, other) == own:
                        continue
                    if thorough:
                        near = find_pair(cores, cell, other, scratch)[0] >= 0
                    else:
                        apart = squared(places, starts[cell], places, starts[other], cores.window)
                        near = apart <= cores.limit
                    if near:
                        own = unite(parents, own, other)
                    unsure |= not near
            if not unsure:
                break


@lean_kernel
def _number_sets(parents: Int32Array) -> int:
    """Replace each parent by its set's number. A parent is lower, and so is numbered already."""
    count = 0
    for cell in range(len(parents)):
        is_root = parents[cell] == cell
        parents[cell] = count if is_root else parents[parents[cell]]
        count += is_root
    return count


def group_points(
    cells: Cells, held: Int32Array, cores: Cores, progress: Progress
) -> tuple[Int32Array, Int64Array]:
    """Each row's group, and each group's size.

    The groups are the noise, the core points of each cell, and the border of each cluster.
    """
    groups = np.zeros(len(cells.order), np.int32)

    def join(start: int, stop: int) -> Int32Array:
        joined = np.empty(cells.starts[stop] - cells.starts[start], np.int32)
        count = _join_border(cells, held, cores, start, stop, new_runs(cells), groups, joined)
        return joined[:count].copy()

    joined = np.concatenate(WORKERS.blocks(join, len(cells.stops), progress, SWEPT))
    sizes = cores.cells.stops - cores.cells.starts
    if len(sizes):
        WORKERS.blocks(
            lambda a, b: _group_cores(cores.cells, a, b, groups), len(sizes), progress, SWEPT
        )
    noise = len(groups) - sizes.sum() - len(joined)
    return groups, np.concatenate([[noise], sizes, np.bincount(joined, minlength=cores.total)])


@lean_kernel
def _group_cores(cores: Cells, start: int, stop: int, groups: Int32Array) -> None:
    for cell in range(start, stop):
        for point in range(cores.starts[cell], cores.stops[cell]):
            groups[np.uint32(cores.order[np.uint32(point)])] = 1 + cell


@inline
def _precedes(places: Columns, one: int, other: int) -> bool:
    axis = 0
    while axis < len(places) - 1 and places[axis][one] == places[axis][other]:
        axis += 1
    return bool(places[axis][one] < places[axis][other])


@inline
def _nearest_core(cores: Cells, runs: Int64Array, places: Columns, point: int) -> int:
    """The cell of the nearest core point within eps, or -1. A tie goes to the lower coordinates."""
    least, nearest, home = cores.limit, -1, -1
    for row in range(len(runs)):
        for cell in range(runs[row, 0], runs[row, 1]):
            for other in range(as_int64(cores.starts[cell]), cores.stops[cell]):
                apart = squared(places, point, cores.places, other, cores.window)
                if apart <= least and (
                    apart < least or nearest < 0 or _precedes(cores.places, other, nearest)
                ):
                    least, nearest, home = apart, other, cell
    return home


@inline
def _only_cluster(cores: Cores, runs: Int64Array) -> int:
    """The cluster of all the core cells in the runs; -1 if there are none, and -2 for several."""
    only = -1
    for row in range(len(runs)):
        for cell in range(runs[row, 0], runs[row, 1]):
            if only >= 0 and cores.clusters[cell] != only:
                return -2
            only = cores.clusters[cell]
    return only


@lean_kernel
def _join_border(
    cells: Cells,
    held: Int32Array,
    cores: Cores,
    start: int,
    stop: int,
    runs: Int64Array,
    groups: Int32Array,
    joined: Int32Array,
) -> int:
    """Give each other point the cluster of its nearest core point, and list those clusters."""
    key, only, count = -1, -1, 0
    find_runs(cores.cells, cells.keys[start], runs)
    for cell in range(start, stop):
        first, end = as_int64(cells.starts[cell] + held[cell]), as_int64(cells.stops[cell])
        if first < end and cells.keys[cell] != key:
            key = cells.keys[cell]
            advance_runs(cores.cells, key, runs)
            only = _only_cluster(cores, runs)
        for point in range(first, end if only != -1 else first):
            cluster = only
            if only < 0 or not held[cell]:  # or else its own cell has a core point of that one
                home = _nearest_core(cores.cells, runs, cells.places, point)
                cluster = cores.clusters[home] if home >= 0 else -1
            if cluster >= 0:
                groups[cells.order[point]] = 1 + len(cores.clusters) + cluster
                joined[count] = cluster
                count += 1
    return count
