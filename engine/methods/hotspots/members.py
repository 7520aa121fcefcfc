"""Which points belong to which spot."""

import numpy as np

from gridlens.engine.arrays import BoolArray, Float32Array, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import lean_kernel, vector_kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.hotspots.ball import Ball, filled_volume, load, locate, paint
from gridlens.engine.methods.hotspots.gaussian import longest_deviation
from gridlens.engine.methods.hotspots.model import Pattern, Spots
from gridlens.engine.methods.hotspots.search import Search, share_out
from gridlens.engine.methods.trace import NOISE

ROUNDS = 3


def assign_points(
    pattern: Pattern,
    search: Search,
    kept: BoolArray,
    cutoff: float,
    progress: Progress,
) -> tuple[Int32Array, Float32Array, FloatArray]:
    """A point belongs to its most intense spot, if the `kept` spots outweigh the background.

    Return each point's spot and that spot's share of the intensity there, in the original order,
    and the background under each spot, of which any hill is a part.
    """
    spots, points = search.spots._replace(fits=search.spots.fits.copy()), len(pattern.weights)
    owners, best = np.full(points, NOISE, np.int32), np.zeros(points)

    modelled = pattern._replace(explained=np.zeros(points))

    def add(which: Int64Array, ball: Ball) -> None:
        _paint_each(modelled, spots, which, ball, cutoff, owners, best)

    def measure(which: Int64Array, ball: Ball) -> None:
        _measure_backgrounds(modelled, spots, which, ball)

    chosen = np.flatnonzero(kept)
    chosen = chosen[np.argsort(spots.fits["start"][chosen], kind="stable")]  # for the cache's sake
    share_out(add, modelled, spots, chosen, progress)
    share_out(measure, modelled, spots, chosen, progress)
    backgrounds = np.ascontiguousarray(spots.fits["background"])
    spot_of, shares = np.full(points, NOISE, np.int32), np.zeros(points, np.float32)

    def decide(start: int, stop: int) -> None:
        rows = slice(start, stop)
        order, total = pattern.tree.order[rows], modelled.explained[rows]
        _decide(owners[rows], best[rows], total, backgrounds, order, spot_of, shares)

    WORKERS.blocks(decide, points, progress)
    return spot_of, shares, backgrounds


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


@vector_kernel
def _measure_backgrounds(pattern: Pattern, spots: Spots, which: Int64Array, ball: Ball) -> None:
    """A spot that was fitted early took its neighbours for background, so run EM on that alone."""
    for spot in which:
        fit = spots.fits[spot]
        for axis in range(len(ball.mean)):
            ball.centre[0, axis] = spots.centres[spot, axis]
        runs = locate(pattern, ball.centre, fit.ball, ball)
        fit.waiting, held = runs < 0, load(pattern, runs, fit.ball, ball)[0]
        for round_ in range(0 if fit.waiting else ROUNDS):
            rest, background = 0.0, fit.background
            for point in range(held):
                ball.shares[point] = (
                    ball.weights[point] * background / (ball.others[point] + background)
                )
                rest += ball.shares[point]
            if not round_:
                fit.room = max(fit.room, filled_volume(pattern, held, fit.ball, ball))
            fit.background = max(rest, 1.0) / fit.room


@lean_kernel
def _decide(
    owners: Int32Array,
    best: FloatArray,
    total: FloatArray,
    backgrounds: FloatArray,
    order: Int32Array,
    spot_of: Int32Array,
    shares: Float32Array,
) -> None:
    for row in range(len(owners)):
        if owners[row] != NOISE:
            background = backgrounds[owners[row]]
            if total[row] > background:
                spot_of[order[row]] = owners[row]
                shares[order[row]] = best[row] / (total[row] + background)
