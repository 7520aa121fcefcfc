"""Which points belong to which spot."""

import numpy as np

from gridlens.engine.arrays import BoolArray, Float32Array, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import lean_kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.hotspots.ball import Ball, locate, paint
from gridlens.engine.methods.hotspots.gaussian import longest_deviation
from gridlens.engine.methods.hotspots.model import Pattern, Spots
from gridlens.engine.methods.hotspots.search import Search, share_out
from gridlens.engine.methods.trace import NOISE


def assign_points(
    pattern: Pattern,
    search: Search,
    kept: BoolArray,
    cutoff: float,
    c: Constants,
    progress: Progress,
) -> tuple[Int32Array, Float32Array, FloatArray]:
    """A point belongs to its most intense spot, if the `kept` spots outweigh the background.

    Return each point's spot and that spot's share of the intensity there, in the original order,
    and the hills' mean intensity under each spot.
    """
    spots, points = search.spots._replace(fits=search.spots.fits.copy()), len(pattern.weights)
    owners, best = np.full(points, NOISE, np.int32), np.zeros(points)

    def intensity(which: BoolArray, owners: Int32Array) -> FloatArray:
        blank = pattern._replace(explained=np.zeros(points))

        def add(which: Int64Array, ball: Ball) -> None:
            _paint_each(blank, spots, which, ball, cutoff, owners, best)

        share_out(add, blank, spots, np.flatnonzero(which), progress)
        return blank.explained

    hills, total = intensity(search.hills, owners[:0]), intensity(kept, owners)
    # A spot that was fitted early took its neighbours for background, where there may be none.
    beyond = np.count_nonzero(owners == NOISE) / points
    backgrounds = spots.fits["background"] * (beyond if beyond < c.rare else 1.0)
    spot_of, shares = np.full(points, NOISE, np.int32), np.zeros(points, np.float32)

    def decide(start: int, stop: int) -> None:
        rows = slice(start, stop)
        order = pattern.tree.order[rows]
        _decide(
            owners[rows], best[rows], total[rows], hills[rows], backgrounds, order, spot_of, shares
        )

    WORKERS.blocks(decide, points, progress)
    rows = np.flatnonzero(hills) if search.hills.any() else np.empty(0, np.int64)
    sums = np.bincount(owners[rows] + 1, best[rows] * hills[rows], len(kept) + 1)
    beneath = (sums / np.bincount(owners[rows] + 1, best[rows], len(kept) + 1).clip(min=1e-300))[1:]
    return spot_of, shares, beneath


@lean_kernel
def _paint_each(
    pattern: Pattern,
    spots: Spots,
    which: Int64Array,
    ball: Ball,
    cutoff: float,
    owners: Int32Array,
    best: FloatArray,
) -> None:
    for spot in which:
        radius = np.sqrt(cutoff) * longest_deviation(spots.covariances[spot])
        runs = locate(pattern, spots.centres[spot : spot + 1], radius, ball)
        spots.fits[spot].waiting = runs < 0
        paint(pattern, spots, spot, 1.0, cutoff, runs, ball, owners, best)


@lean_kernel
def _decide(
    owners: Int32Array,
    best: FloatArray,
    total: FloatArray,
    hills: FloatArray,
    backgrounds: FloatArray,
    order: Int32Array,
    spot_of: Int32Array,
    shares: Float32Array,
) -> None:
    for row in range(len(owners)):
        if owners[row] != NOISE:
            background = backgrounds[owners[row]] + hills[row]
            if total[row] > background:
                spot_of[order[row]] = owners[row]
                shares[order[row]] = best[row] / (total[row] + background)
