"""From cell densities to thresholds, and from thresholds to clusters of cells."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array
from gridlens.engine.compute.kernel import as_int64, lean_kernel
from gridlens.engine.compute.progress import Progress, stop_requested
from gridlens.engine.methods.grid_view import GridView
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.grid import NO_CELL, Grid
from gridlens.engine.spatial.neighbours import Finder, find_components, make_finder, neighbours

NEAR = 1.5  # in cells: how far a sparse cell's centroid may lie from the dense one that it joins
_TIE = 1e-7  # centroids are rounded, so distances this close are equal
WINDOW = 1.3  # densities within this factor of a level count as near it
VALLEY = 0.4  # of the points near the lesser of the plateaus on either side
LEAST_CELLS, LEAST_SHARE = 10, 0.08  # near a plateau


class Bands(NamedTuple):
    """For each cell."""

    band: Int32Array  # how many thresholds its density reaches; 0 is sparse
    component: Int32Array  # touching cells of one band share one; NOISE if sparse
    cluster: Int32Array  # or NOISE
    host: Int32Array  # for a sparse or thin cell, the neighbour that it was compared with or joined
    distance: FloatArray  # for a sparse cell, from its centroid to its host's


@lean_kernel
def _count_contacts(
    finder: Finder, band: Int32Array, own: Int32Array, foreign: Int32Array, flag: Int32Array
) -> None:
    """Count each dense cell's dense neighbours in its own band and in others.

    A denser one counts twice: a rim lies against one, and a small dense cluster does not.
    """
    for cell in range(len(band)):
        if band[cell] and not stop_requested(flag):
            for at in range(neighbours(finder, cell)):
                other = band[finder.found[at]]
                own[cell] += other == band[cell]
                foreign[cell] += (0 < other < band[cell]) + 2 * (other > band[cell])


@lean_kernel
def _absorb(finder: Finder, bands: Bands, queue: Int32Array, tail: int, flag: Int32Array) -> None:
    """Spread the queued cells' clusters, breadth first, over the dense cells that have none."""
    head = 0
    while head < tail and not stop_requested(flag):
        cell = as_int64(queue[head])
        for at in range(neighbours(finder, cell)):
            other = finder.found[at]
            if bands.band[other] and bands.cluster[other] == NOISE:
                bands.cluster[other], bands.host[other] = bands.cluster[cell], cell
                queue[tail] = other
                tail += 1
        head += 1


@lean_kernel
def _attach(finder: Finder, bands: Bands, centroids: FloatArray, flag: Int32Array) -> None:
    """Join each sparse cell to the touching dense cell with the nearest centroid, if it is near."""
    band, _, cluster, host, distance = bands
    for dense in range(len(band)):
        if not band[dense] or stop_requested(flag):
            continue
        for at in range(neighbours(finder, dense)):
            cell = finder.found[at]
            if not band[cell]:
                squared = 0.0
                for axis in range(centroids.shape[1]):
                    step = centroids[cell, axis] - centroids[dense, axis]
                    squared += step * step
                if np.sqrt(squared) < distance[cell] - _TIE:
                    host[cell], distance[cell] = dense, np.sqrt(squared)
                    cluster[cell] = cluster[dense] if distance[cell] <= NEAR + _TIE else NOISE


def cluster_cells(
    view: GridView, cuts: tuple[float, ...], min_size: int, progress: Progress
) -> Bands:
    """`cuts` ascend."""
    grid, finder = view.grid, make_finder(view.grid)
    band = np.zeros(len(grid.masses), np.int32)
    for cut in cuts:
        band += grid.masses >= cut
    component, count = find_components(finder, band, progress)
    host = np.full(len(band), NO_CELL, np.int32)
    bands = Bands(band, component, component.copy(), host, np.full(len(band), np.inf))
    if len(cuts) > 1:
        thin = _thin_cells(grid, finder, bands, min_size, progress)
        bands.cluster[thin] = NOISE
        solid = np.flatnonzero(bands.cluster != NOISE)
        queue = np.empty_like(component)
        queue[: len(solid)] = solid[np.argsort(-band[solid], kind="stable")]
        _absorb(finder, bands, queue, len(solid), progress.flag)
        left = thin & (bands.cluster == NOISE)
        bands.cluster[left] = (
            count + find_components(finder, left.astype(np.int32), progress)[0][left]
        )
    if not band.all():
        _attach(finder, bands, view.centroids, progress.flag)
    progress.check()
    return bands


def _thin_cells(
    grid: Grid, finder: Finder, bands: Bands, min_size: int, progress: Progress
) -> BoolArray:
    """The cells of rims and specks: components that are small, or mostly touch other bands."""
    contacts = np.zeros((2, len(bands.band)), np.int32)
    _count_contacts(finder, bands.band, contacts[0], contacts[1], progress.flag)
    own, foreign, size = (
        np.bincount(bands.component + 1, each) for each in (*contacts, grid.counts)
    )
    thin = (foreign > 0) & ((size < min_size) | (foreign > own))
    return np.asarray(thin[bands.component + 1])


def climb_ladder(densities: FloatArray) -> FloatArray:
    """Start at 1. Each next rung is the mean density of the cells at or above the last."""
    rungs = [1.0]
    while len(densities := densities[densities >= rungs[-1]]) > 1:
        if (mean := float(densities.mean())) <= rungs[-1]:
            break
        rungs.append(mean)
    return np.array(rungs)


def between_plateaus(densities: FloatArray) -> tuple[float, ...]:
    """The densities that few points' cells are near, with a plateau below and above."""
    if densities.max() < 4:
        return ()
    masses = np.sort(densities)
    levels: FloatArray = np.geomspace(2, masses[-1], 64)
    starts, stops = masses.searchsorted([levels / WINDOW, levels * WINDOW])
    running = np.append(0, np.cumsum(masses)) / masses.sum()
    near = running[stops] - running[starts]
    plateau = np.where((stops - starts >= LEAST_CELLS) & (near >= LEAST_SHARE), near, 0)
    rims = np.minimum(np.maximum.accumulate(plateau), np.maximum.accumulate(plateau[::-1])[::-1])
    low = np.flatnonzero(near < VALLEY * rims)
    valleys = np.split(low, np.flatnonzero(np.diff(np.cumsum(plateau >= rims)[low])) + 1)
    return tuple(float(levels[each[near[each].argmin()]]) for each in valleys if len(each))
