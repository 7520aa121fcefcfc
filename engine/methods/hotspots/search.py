"""Find and test all the spots of a pattern."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int64Array, Records
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.hotspots.ball import Ball, make_ball
from gridlens.engine.methods.hotspots.evidence import p_values
from gridlens.engine.methods.hotspots.fit import fit_each
from gridlens.engine.methods.hotspots.model import Pattern, Prior, Spots
from gridlens.engine.methods.hotspots.seeds import as_spots, find_seeds, least_gain
from gridlens.engine.spatial.kdtree import build_tree, nearest

BLOCK = 1 << 18  # rows that one thread searches at a time
WINDOW, WINDOWS = 2048, 12  # runs of rows from which the typical spot is learnt
ANY_SIZE = 2.0  # a spread of log size that says nothing


class Search(NamedTuple):
    """Every spot worth a test, the strongest evidence first."""

    spots: Spots
    p_values: FloatArray
    hills: BoolArray  # broad rises that carry far smaller spots, and so count as background
    prior: Prior
    seeds: int  # the places that were tried


def search_spots(
    pattern: Pattern, clumping: float, radius: float | None, c: Constants, progress: Progress
) -> Search:
    """Learn the typical size from a first search, unless `radius` fixes it, and search again."""
    progress.report(tr("Looking for dense places"))
    seeds = find_seeds(pattern, c, progress)
    points = len(pattern.weights)
    if radius:
        prior = Prior(clumping, radius / np.sqrt(pattern.dimension + 2), 0.0)
        seeds = seeds[seeds["size"] < c.reach * prior.size]
    else:
        prior = Prior(clumping, float(np.median(seeds["size"])) if len(seeds) else 1.0, ANY_SIZE)
        period = max(points // WINDOWS, WINDOW)
        starts, stops = pattern.tree.nodes.take(seeds["node"], axis=0).T[:2]
        in_window = (starts % period < WINDOW) & (stops - starts < WINDOW)
        sample = seeds[in_window] if period > WINDOW else seeds
        for _ in range(2):
            fits = _fit_all(pattern, sample, prior, c, progress).fits
            p = p_values(fits["evidence"], points * WINDOW / period, clumping)
            sure = fits[(p < c.significance) & (fits["count"] > c.smallest - 1)]
            if not len(sure):
                break
            size, count = _typical(sure["size"], c.minor / 2), _typical(sure["count"], c.minor)
            prior = Prior(clumping, *size, *count)
    progress.report(tr("Fitting spots"))
    for last in (False, True):
        spots = _fit_all(pattern, seeds, prior, c, progress)
        p = p_values(spots.fits["evidence"], points, clumping)
        hills = _hills(spots, p, pattern.dimension, c, progress)
        if spots.fits["count"][hills].sum() < c.minor * points:
            break
        if last:  # the field is no Gaussian, and what its hills leave over is broad too
            sizes = spots.fits["size"]
            hills |= sizes > c.hill ** (1 / pattern.dimension) * sizes[~hills][0]
            break
        # Great hills take a share of the spots on them, so search again among the small seeds.
        size = spots.fits["size"][~hills & (p < c.significance)].min()
        prior, seeds = prior._replace(size=float(size)), seeds[seeds["size"] < c.reach * size]
    return Search(spots, p, hills, prior, len(seeds))


def _refit(
    pattern: Pattern,
    spots: Spots,
    order: Int64Array,
    prior: Prior,
    c: Constants,
    progress: Progress,
) -> None:
    def fit(which: Int64Array, ball: Ball) -> None:
        fit_each(pattern, spots, which, ball, prior, c, progress.flag)

    share_out(fit, pattern, spots, order, progress)


def _fit_all(
    pattern: Pattern, seeds: Records, prior: Prior, c: Constants, progress: Progress
) -> Spots:
    """Grow spots from the best seeds first, then refit each, the widest first, given the rest."""
    unusual = np.log(seeds["size"] / prior.size) ** 2 if prior.spread < ANY_SIZE else 0
    promise = seeds["gain"] / (1 + unusual)
    tried = promise > least_gain(len(pattern.weights), c)
    spots, pattern.explained[:] = as_spots(pattern, seeds[tried]), 0
    _refit(pattern, spots, _descending(promise[tried]), prior, c, progress)
    spots = spots.take(spots.fits["alive"])
    fits = spots.fits
    # A usual spot that dwarfs the background would keep its shape.
    faint = fits["background"] * fits["volume"] > c.rare * fits["count"]
    again = np.flatnonzero(faint | (fits["size"] > prior.size * np.exp(c.minor)))
    _refit(pattern, spots, again[_descending(fits["size"][again])], prior, c, progress)
    alive = np.flatnonzero(spots.fits["alive"])
    return spots.take(alive[np.argsort(-spots.fits["evidence"][alive], kind="stable")])


def _descending(values: FloatArray) -> Int64Array:
    """A stable order in single precision. Sorting values packed with their rows is quickest."""
    packed = (~values.astype(np.float32).view(np.int32)).astype(np.int64) << 32
    return np.sort(packed | np.arange(len(values))) & 0xFFFF_FFFF


def share_out(
    work: Callable[[Int64Array, Ball], None],
    pattern: Pattern,
    spots: Spots,
    order: Int64Array,
    progress: Progress,
) -> None:
    """Work on the spots in `order`, a block of rows to each thread, then on those that cross."""
    points, axes = pattern.tree.places.shape
    blocks = spots.fits["start"][order] // BLOCK

    def in_block(first: int, last: int) -> None:
        work(order[blocks == first // BLOCK], make_ball(axes, first, last))

    WORKERS.blocks(in_block, points, progress, BLOCK)
    work(order[spots.fits["waiting"][order]], make_ball(axes, 0, points))
    progress.check()


def _hills(
    spots: Spots, p: FloatArray, dimension: int, c: Constants, progress: Progress
) -> BoolArray:
    sure, sizes = spots.take(p < c.significance), spots.fits["size"]
    wider = c.hill ** (1 / dimension)
    hills = sizes > wider * sure.fits["size"].min(initial=np.inf)
    if hills.any():
        count = min(c.smallest, len(sure.centres))
        near, distances = nearest(build_tree(sure.centres), spots.centres[hills], count, progress)
        own = sizes[hills, None]
        inside = distances < own * np.sqrt(dimension + 2)
        hills[hills] = (inside & (own > wider * sure.fits["size"][near])).any(axis=1)
    return np.asarray(hills)


def _typical(values: FloatArray, least: float) -> tuple[float, float]:
    """The median, and the spread of the logarithm round it, which few values leave wide."""
    middle = np.median(logs := np.log(values))
    spread = np.sqrt(least**2 + np.median((logs - middle) ** 2) + len(logs) ** -2)
    return float(np.exp(middle)), float(spread)
