"""How rarely chance makes a spot as good as this one."""

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.kernel import inline, lean_kernel
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.hotspots.ball import Ball
from gridlens.engine.methods.hotspots.model import Prior
from gridlens.engine.methods.hotspots.seeds import poisson_gain


@lean_kernel
def weigh(
    ball: Ball,
    held: int,
    stride: int,
    dimension: int,
    count: float,
    size: float,
    background: float,
    room: float,
    prior: Prior,
    c: Constants,
) -> float:
    """The log Bayes factor of a fitted spot against none, for one place of the search.

    It is the gain in log likelihood, discounted for clumping, less Laplace's Occam factors for
    the centre, the shape and the size. A thinned ball counts only the points that it holds.
    """
    flat, gain, beneath, heavy = background + count / room, 0.0, 0.0, 0.0
    plain = np.log(background / flat)  # for most points, where there is only background
    for point in range(held):
        others, both = ball.others[point], ball.own[point] + ball.others[point] + background
        ratio = plain if both < background * (1 + 1e-6) else np.log(both / (others + flat))
        gain += ball.weights[point] * ratio
        beneath += ball.shares[point] * others
        heavy += ball.shares[point] * ball.weights[point]
    # A few heavy points are no more a spot than a few clumps are.
    beneath, clumping = beneath / count, max(prior.clumping, heavy / count / stride)
    volume = (np.sqrt(2 * np.pi) * size) ** dimension
    if count <= max((background + beneath) * volume, (c.smallest + 1) / 2):  # no point would join
        return -np.inf
    expected, votes = (flat + beneath) * volume, count / clumping / stride
    gain = gain / stride + np.log(min(expected, 1.0))  # a tight spot's first point is free
    evidence = gain * discount(count + 2 * expected, 2 * expected, clumping)
    evidence += np.log(max(expected / stride, 1.0)) - dimension / 2 * np.log(1 + votes)
    if prior.spread:
        shapes = dimension * (dimension + 1) / 2 - 1
        evidence -= shapes / 2 * np.log(1 + 2 * votes / (c.roundness * dimension))
        evidence -= np.log(1 + 2 * dimension * votes * prior.spread**2) / 2
        evidence -= 2 * np.log(1 + (np.log(size / prior.size) / prior.spread) ** 2 / 3)
    if prior.points_spread < 1:  # Student's t for log count, in place of one of unit spread
        unusual = np.log(count / prior.points) / prior.points_spread
        evidence -= np.log(prior.points_spread) + 2 * np.log(1 + unusual**2 / 3)
    # The other spots are held fixed, which flatters one that lies on them: it gets no credit.
    return float(evidence + c.search_credit * background / (background + beneath))


@inline
def discount(count: float, expected: float, clumping: float) -> float:
    """The share of its Poisson gain that a count keeps when points come in clumps.

    Clumps of geometric size give Pólya-Aeppli counts, whose tail follows from Chernoff's bound.
    """
    ratio = (clumping - 1) / (clumping + 1)  # of clumps of k + 1 points to those of k
    if ratio < 1e-3 or count < 1.01 * expected:
        return 1 / clumping
    clumps = expected * (1 - ratio)
    half = ratio + clumps * (1 - ratio) / (2 * count)
    tilt = 1 / (half + np.sqrt(half**2 - ratio**2))
    exponent = count * np.log(tilt) - clumps * ((1 - ratio) * tilt / (1 - ratio * tilt) - 1)
    return float(exponent / poisson_gain(count, expected))


def p_values(evidence: FloatArray, points: float, clumping: float) -> FloatArray:
    """Correct for one search at every clump, by Benjamini and Hochberg's step-up rule."""
    order = np.argsort(-evidence, kind="stable")
    by_chance = points * 2 / (clumping + 1) * np.exp(-evidence[order])
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate((by_chance / np.arange(1, len(order) + 1))[::-1])[::-1]
    return adjusted.clip(np.finfo(float).tiny, 1)
