"""Islands: pieces of touching cells that stay as they are while the cells shrink.

A sample misses them if they are many, and a vote if they are piles. So they are sought among
points at their full density, and then taken either for the clusters or for copies of single points.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.methods.suggest.sample import SAMPLE_SIZE, Sample
from gridlens.engine.spatial.grid import Grid, build_grid
from gridlens.engine.spatial.grid_frame import extents, frame_by_cells
from gridlens.engine.spatial.hashing import hash_places
from gridlens.engine.spatial.neighbours import find_pieces
from gridlens.engine.spatial.spacing import square_cells, varying_axes

PATCHES, PATCH_SHARE = 8, 0.006  # of the points, in each patch
SAME_SIZE = 1.35  # on a plateau, halving the cells shrinks the median piece by less than this
SMALLEST = 3  # points in a typical island
# Lengths of a plateau in half octaves of cell width: the least, for tiny islands, and for piles.
APART, TIGHT, PILED = 2, 5, 16
MANY = 200  # islands, which are too many for the vote whatever their size
FEW = 30  # piles, which are too few to form clusters among themselves
REPEATS = 8  # fewer points in a dot are repeated measurements
PATCHY = 2  # Lloyd's patchiness, which is 1 for places that are spread at random
AT_ONCE = 4  # half octaves of cell volume, within which regular islands part. Random ones take 8
_RUNGS = 80


class Islands(NamedTuple):
    side: float  # of the cells that show them best
    min_size: int
    copies: bool  # they are no clusters, but near copies of one point each


class _Rung(NamedTuple):
    side: float
    size: float  # of the median point's piece
    sizes: Int64Array  # of every piece
    pieces: Int32Array  # for each point
    dots: bool  # whether the median piece lies in a cell or so


def find_islands(
    points: Points, sample: Sample, steps: FloatArray, progress: Progress
) -> Islands | None:
    if not sample.grainy:
        return None
    seen, scale, reach = _patches(points, sample)
    share = scale * len(seen) / (len(points) - len(points.bulk.far))
    widest, axes = reach or float(extents(points).max()) / 3, varying_axes(points)
    for plateau, earlier in _plateaus(seen, widest, steps, progress):
        dots = [one for one in plateau if one.dots]
        middle, fine = plateau[len(plateau) // 2], (dots or plateau)[-3:][0]
        if reach and 2 * PATCHES * middle.size > len(seen):
            continue  # the patches themselves
        height, tight = middle.size * scale, len(plateau) > TIGHT
        piled = len(plateau) > PILED and 2 * len(dots) > PILED  # a street network is no dot
        least = max(round(math.sqrt(height)), SMALLEST)
        count = int(np.count_nonzero(middle.sizes * scale >= least)) / share
        exact = len(np.unique(hash_places(seen.coords))) < SAME_SIZE * len(fine.sizes)
        if count <= FEW:
            if not piled:
                continue
            rest = seen.shown[fine.sizes[fine.pieces] * scale < least]
            alone = len(rest) * scale <= FEW
            if not alone and _patchy(rest, len(rest) / 2):  # they lie among other clusters
                return None if exact else Islands(fine.side, least, True)
            if count > 1 or not alone:
                return Islands(fine.side, SMALLEST if alone else least, False)
            return None
        if (tight or height >= REPEATS) and _regular(earlier + plateau, middle, axes):
            copies = False
        elif _patchy(sample.points.shown, min(count / REPEATS, 256)):
            copies = True
        else:
            copies = (tight and height < REPEATS) or (piled and exact and count > height)
        if copies:
            return None if exact or not tight else Islands(fine.side, least, True)
        if piled or count > min(height, MANY):
            if scale == 1:
                return Islands(middle.side, least, False)
            finer = [one.side for one in plateau[len(plateau) // 2 :]]
            return _still_apart(points, finer, least, count, steps, progress)
    return None


def _still_apart(
    points: Points,
    sides: list[float],
    least: int,
    count: float,
    steps: FloatArray,
    progress: Progress,
) -> Islands | None:
    """More points fill the gaps, so narrow the cells for as long as that parts more islands."""
    best, most = None, count / 2
    for side in sides:
        _, pieces = _pieces(points, square_cells(points, side, steps), progress)
        found = int(np.count_nonzero(np.bincount(pieces) >= least))
        if found > 1.02 * most:
            best, most = Islands(side, least, False), found
        elif best:
            break
    return best


def with_exact_copies(points: Points, side: float, steps: FloatArray, progress: Progress) -> Points:
    """Move all the points of each island onto one of them."""
    _, pieces = _pieces(points, square_cells(points, side, steps), progress)
    keys, lowest = hash_places(points.coords), np.full(pieces.max() + 1, np.iinfo(np.int64).max)
    np.minimum.at(lowest, pieces, keys)
    chosen, rows = np.flatnonzero(keys == lowest[pieces]), np.empty_like(lowest)
    rows[pieces[chosen]] = chosen
    return replace(points.subset(rows[pieces]), weights=points.weights, bulk=points.bulk)


def _pieces(points: Points, cells: tuple[int, ...], progress: Progress) -> tuple[Grid, Int32Array]:
    """The grid, and each point's piece of touching cells."""
    grid = build_grid(points, frame_by_cells(points, cells), progress)
    return grid, find_pieces(grid, progress)[grid.cell_of]


def _plateaus(
    points: Points, widest: float, steps: FloatArray, progress: Progress
) -> Iterator[tuple[list[_Rung], list[_Rung]]]:
    """Runs of ever finer grids on which the median piece keeps its size, and those before each."""
    rungs: list[_Rung] = []
    first, last = 0, None
    for step in range(_RUNGS):
        side = widest / 2 ** (step / 2)
        cells = square_cells(points, side, steps)
        if cells == last and side > steps.max():
            continue
        grid, pieces = _pieces(points, cells, progress)
        sizes = np.bincount(pieces)
        size = float(np.median(sizes[pieces]))
        dots = bool(4 * np.median(grid.counts[grid.cell_of]) >= size)
        piled = len(rungs) - first > PILED and all(one.dots for one in rungs[-PILED // 2 - 1 :])
        ended = size < SMALLEST or cells == last or piled
        fell = len(rungs) >= APART and size * SAME_SIZE < rungs[-APART].size
        if len(rungs) - first > APART and (ended or fell):
            yield rungs[first:], rungs[:first]
        if ended:
            return
        rungs.append(_Rung(side, size, sizes, pieces, dots))
        first = len(rungs) - APART if fell else first
        last = cells


def _regular(rungs: list[_Rung], middle: _Rung, axes: int) -> bool:
    """Whether the islands part all at once. Those at random places part one by one."""
    members = np.unique(middle.pieces, return_index=True)[1][2 * middle.sizes > middle.size]
    apart = (len(np.unique(one.pieces[members])) / len(members) for one in rungs)
    return sum(0.5 < share < 0.985 for share in apart) * axes <= AT_ONCE


def _patches(points: Points, sample: Sample) -> tuple[Points, float, float]:
    """The points around a few of the sample's, thinned to the size of a sample.

    Also return how many each stands for, and the patches' usual radius, or 0 if they cover all.
    """
    inside, reach = np.ones(len(points), np.bool_), 0.0
    places = sample.points.coords[np.cumsum(sample.repeats) - 1]
    near = round(SAMPLE_SIZE * max(PATCH_SHARE, SAMPLE_SIZE / PATCHES / len(points)))
    large = len(points) - len(points.bulk.far) > SAMPLE_SIZE
    if large and not sample.piled and len(places) > 2 * near:
        picked = (np.arange(PATCHES) + 0.5) * len(sample.points) / PATCHES
        centres = sample.points.coords[picked.astype(np.int64)]
        distances = np.max(
            [np.abs(a - b[:, None]) for a, b in zip(places.T, centres.T, strict=True)], 0
        )
        radii = np.partition(distances, near, axis=1)[:, near].copy()
        WORKERS.slices(
            lambda a, b: _mark_inside(points.coords[a:b].ravel(), centres, radii, inside[a:b]),
            len(points),
        )
        reach = float(np.median(radii))
    inside[points.bulk.far] = False
    rows = np.flatnonzero(inside)
    scale = max(len(rows) / SAMPLE_SIZE, 1.0)
    if scale > 1:  # evenly in the order of their hashes, which thins piles too
        order = np.argsort(hash_places(points.coords.take(rows, 0)))
        rows = rows[order[np.ceil((np.arange(SAMPLE_SIZE) + 0.5) * scale).astype(np.int64) - 1]]
    return replace(points.subset(rows), weights=None), scale, reach


@kernel
def _mark_inside(
    values: FloatArray, centres: FloatArray, radii: FloatArray, inside: BoolArray
) -> None:
    """Mark the points that lie in one of the cubes."""

    def mark(axes: int) -> None:
        for point in range(len(inside)):
            found = False
            for cube in range(PATCHES):
                within = True
                for axis in range(axes):
                    value = values[np.uint64(point * axes + axis)]
                    within &= abs(value - centres[cube, axis]) <= radii[cube]
                found |= within
            inside[point] = found

    if centres.shape[1] == 2:  # a constant lets the compiler use vector instructions
        mark(2)
    else:
        mark(centres.shape[1])


def _patchy(shown: FloatArray, cells: float) -> bool:
    """Whether the points crowd in some of so many cells of their box, and so have a structure."""
    shown = shown[:, np.ptp(shown, axis=0) > 0]
    if not shown.size:
        return True
    bins = max(round(cells ** (1 / shown.shape[1])), 2)
    counts = np.histogramdd(shown, bins)[0].ravel()
    return bool(counts @ (counts - 1) * len(counts) > PATCHY * len(shown) * (len(shown) - 1))
