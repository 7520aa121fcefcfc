"""From cell densities and thresholds to clusters of cells."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array
from gridlens.engine.compute.kernel import as_int64, lean_kernel
from gridlens.engine.compute.progress import Progress, stop_requested
from gridlens.engine.methods.pieces import find_pieces
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.grid import NO_CELL, Grid
from gridlens.engine.spatial.neighbours import Finder, make_finder, neighbours

NEAR = 1.5  # in cells: how far a sparse cell's centroid may lie from the dense one that it joins
_TIE = 1e-7  # centroids are rounded, so distances this close are equal


class Bands(NamedTuple):
    """For each cell."""

    band: Int32Array  # how many thresholds its density reaches; 0 is sparse
    piece: Int32Array  # touching cells of one band share one; NOISE if sparse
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
    grid: Grid, centroids: FloatArray, cuts: tuple[float, ...], min_size: int, progress: Progress
) -> Bands:
    """`centroids` are in cell units, and `cuts` ascend."""
    finder = make_finder(grid)
    band = np.zeros(len(grid.masses), np.int32)
    for cut in cuts:
        band += grid.masses >= cut
    piece, count = find_pieces(finder, band, progress)
    host = np.full(len(band), NO_CELL, np.int32)
    bands = Bands(band, piece, piece.copy(), host, np.full(len(band), np.inf))
    if len(cuts) > 1:
        thin = _thin_cells(grid, finder, bands, min_size, progress)
        bands.cluster[thin] = NOISE
        solid = np.flatnonzero(bands.cluster != NOISE)
        queue = np.empty_like(piece)
        queue[: len(solid)] = solid[np.argsort(-band[solid], kind="stable")]
        _absorb(finder, bands, queue, len(solid), progress.flag)
        left = thin & (bands.cluster == NOISE)
        bands.cluster[left] = count + find_pieces(finder, left.astype(np.int32), progress)[0][left]
    if not band.all():
        _attach(finder, bands, centroids, progress.flag)
    progress.check()
    return bands


def _thin_cells(
    grid: Grid, finder: Finder, bands: Bands, min_size: int, progress: Progress
) -> BoolArray:
    """The cells of rims and specks: pieces that are small, or mostly in touch with other bands."""
    contacts = np.zeros((2, len(bands.band)), np.int32)
    _count_contacts(finder, bands.band, contacts[0], contacts[1], progress.flag)
    own, foreign, size = (np.bincount(bands.piece + 1, each) for each in (*contacts, grid.counts))
    thin = (foreign > 0) & ((size < min_size) | (foreign > own))
    return np.asarray(thin[bands.piece + 1])
