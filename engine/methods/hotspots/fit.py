"""Fit one spot by EM: a Gaussian, over a flat background and the other spots, within a ball."""

from typing import Any

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.kernel import inline, lean_kernel, vector_kernel
from gridlens.engine.compute.progress import stop_requested
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.hotspots.ball import Ball, filled_volume, load, locate, paint
from gridlens.engine.methods.hotspots.evidence import weigh
from gridlens.engine.methods.hotspots.gaussian import (
    BALL_VOLUMES,
    bell,
    blur,
    longest_axis,
    longest_deviation,
    mahalanobis,
    moments,
    whiten,
)
from gridlens.engine.methods.hotspots.model import Pattern, Prior, Spots
from gridlens.engine.methods.hotspots.seeds import poisson_gain

# The solver's limits.
STEPS, TOLERANCE = 40, 0.01  # of EM
MOVES, SLACK = 6, 1.3  # of the ball, as a spot drifts or grows


@lean_kernel
def fit_each(
    pattern: Pattern,
    spots: Spots,
    which: Int64Array,
    ball: Ball,
    prior: Prior,
    c: Constants,
    flag: Int32Array,
) -> None:
    """Fit each in turn, given all the others. A seed that a spot explains already is passed by."""
    spare = len(which) - 1  # the weakest seed gives up its place to the second of a pair
    for at, spot in enumerate(which):
        fit = spots.fits[spot]
        if stop_requested(flag):
            return
        fit.waiting = fit.stop > ball.last
        if not fit.waiting and (fit.alive or _unexplained(pattern, fit, c)):
            born = not fit.alive
            fit.waiting = not _fit(pattern, spots, spot, ball, prior, c)
            while spare > at and spots.fits[which[spare]].alive:
                spare -= 1
            if born and fit.alive and prior.spread and spare > at:
                _split_pair(pattern, spots, spot, which[spare], ball, prior, c)


@inline
def _split_pair(
    pattern: Pattern, spots: Spots, spot: int, twin: int, ball: Ball, prior: Prior, c: Constants
) -> None:
    """One Gaussian over two spots has too little kurtosis along its longest axis. Halve it."""
    fit, other, axis = spots.fits[spot], spots.fits[twin], ball.wide_mean
    variance = longest_axis(ball.covariance, axis, ball.mean)
    if variance < (1 + 2 * c.minor) * fit.size**2:
        return
    held = load(pattern, locate(pattern, ball.centre, fit.ball, ball), fit.ball, ball)[0]
    whiten(ball.covariance, ball.up, ball.whitening)
    ball.mean[:] = 0.0
    mahalanobis(ball.offsets, held, ball.mean, ball.whitening, ball.shares, ball.own)
    total, second, fourth = 0.0, 0.0, 0.0
    for point in range(held):
        share = (
            fit.count / fit.volume * bell(ball.own[point]) / (ball.others[point] + fit.background)
        )
        along, weight = 0.0, share * ball.weights[point]
        for one in range(len(axis)):
            along += axis[one] * ball.offsets[one, point]
        total, second, fourth = (
            total + weight,
            second + weight * along**2,
            fourth + weight * along**4,
        )
    if fourth * total / second**2 > 3 - 2 * np.sqrt(24 * prior.clumping / fit.count):
        return
    _repaint(pattern, spots, spot, -1.0, ball, c)
    for one in range(len(axis)):
        step = np.sqrt((1 - c.minor) * variance) * axis[one]
        spots.centres[twin, one] = spots.centres[spot, one] + step
        spots.centres[spot, one] -= step
        for two in range(len(axis)):
            spots.covariances[spot, one, two] -= (1 - c.minor) * variance * axis[one] * axis[two]
            spots.covariances[twin, one, two] = spots.covariances[spot, one, two]
    fit.count, fit.volume = fit.count / 2, fit.volume * np.sqrt(c.minor)
    fit.size *= c.minor ** (0.5 / pattern.dimension)
    spots.fits[twin] = fit
    fit.alive = _repaint(pattern, spots, spot, 1.0, ball, c)
    other.alive = _repaint(pattern, spots, twin, 1.0, ball, c)
    fit.waiting = other.waiting = True  # both are fitted once this block is done


@inline
def _unexplained(pattern: Pattern, seed: Any, c: Constants) -> bool:
    """Whether a seed holds clearly more points than the spots so far put there."""
    expected = 2 * seed.volume * pattern.explained[seed.start : seed.stop].mean()
    return bool(seed.count - 1 > expected + c.sure * np.sqrt(expected))


@inline
def _repaint(
    pattern: Pattern, spots: Spots, spot: int, sign: float, ball: Ball, c: Constants
) -> bool:
    cutoff = c.reach**2 * (pattern.dimension + 2)
    radius = np.sqrt(cutoff) * longest_deviation(spots.covariances[spot])
    runs = locate(pattern, spots.centres[spot : spot + 1], radius, ball)
    paint(pattern, spots, spot, sign, cutoff, runs, ball, ball.runs[0, :0], ball.own[:0])
    return runs >= 0


@inline
def _fit(pattern: Pattern, spots: Spots, spot: int, ball: Ball, prior: Prior, c: Constants) -> bool:
    """Take the spot out of the model, fit it, and put it back if it has evidence enough.

    Return False, with nothing changed, if that needs rows which the ball may not touch.
    """
    fit, axes, dimension = spots.fits[spot], len(ball.mean), pattern.dimension
    if fit.alive and not _repaint(pattern, spots, spot, -1.0, ball, c):
        return False
    whole = 0.0
    for one in range(axes):
        ball.centre[0, one], ball.mean[one] = spots.centres[spot, one], 0.0
        whole += (pattern.tree.boxes[0, 1, one] - pattern.tree.boxes[0, 0, one]) ** 2
        for two in range(axes):
            ball.covariance[one, two] = spots.covariances[spot, one, two]
    reach = c.reach * np.sqrt(dimension + 2)  # in standard deviations
    radius = max(fit.ball, reach * longest_deviation(ball.covariance))
    count, size, background, evidence, moves = fit.count, fit.size, 0.0, -np.inf, 0
    room, wanted = 0.0, c.surroundings * np.sqrt(prior.clumping)
    if not fit.alive and fit.gain > c.clump * prior.clumping:  # a rough background will do for now
        wanted /= 3
    while moves < MOVES:
        runs = locate(pattern, ball.centre, radius, ball)
        if runs < 0:
            if fit.alive:
                _repaint(pattern, spots, spot, 1.0, ball, c)
            return False
        held, stride = load(pattern, runs, radius, ball)
        total, can_grow = ball.weights[:held].sum(), radius**2 < whole
        if can_grow and total * SLACK < count + max(wanted, count):
            radius *= min(((count + max(wanted, count)) / (total + 1)) ** (1 / dimension), 2.0)
            continue
        moves += 1
        count, size, background, room = _maximise(
            pattern, ball, held, radius, total, count, size, prior, c
        )
        if not count:
            break
        needed, drift = reach * longest_deviation(ball.covariance), 0.0
        for axis in range(axes):
            drift += ball.mean[axis] ** 2
            ball.centre[0, axis] += ball.mean[axis]
            ball.mean[axis] = 0.0
        if BALL_VOLUMES[dimension] * (reach * size) ** dimension > room:  # it has no surroundings
            if not can_grow:
                break
            radius = SLACK * max(radius, needed)
        elif needed + np.sqrt(drift) > radius or (
            can_grow and total < count + max(wanted, count) / 2
        ):
            radius = max(radius, SLACK * needed)
        else:
            evidence = weigh(ball, held, stride, dimension, count, size, background, room, prior, c)
            break
    fit.alive, fit.evidence = evidence > c.kept_evidence, evidence
    if fit.alive:
        fit.count, fit.size, fit.background, fit.ball = count, size, background, radius
        fit.room, fit.volume = room, (np.sqrt(2 * np.pi) * size) ** dimension
        for one in range(axes):
            spots.centres[spot, one] = ball.centre[0, one]
            for two in range(axes):
                spots.covariances[spot, one, two] = ball.covariance[one, two]
        _repaint(pattern, spots, spot, 1.0, ball, c)
    return True


@vector_kernel
def _maximise(
    pattern: Pattern,
    ball: Ball,
    held: int,
    radius: float,
    total: float,
    count: float,
    size: float,
    prior: Prior,
    c: Constants,
) -> tuple[float, float, float, float]:
    """Run EM. Return the count (0 if the spot fades), its size, the background and its volume."""
    dimension, weights, own, shares = pattern.dimension, ball.weights, ball.own, ball.shares
    room = BALL_VOLUMES[dimension] * radius**dimension
    background, settled, others = max(total - count, 1.0) / room, False, ball.others
    for step in range(STEPS):
        volume = (2 * np.pi) ** (dimension / 2) * whiten(ball.covariance, ball.up, ball.whitening)
        mahalanobis(ball.offsets, held, ball.mean, ball.whitening, shares, own)
        peak, rest = count / volume, 0.0
        for point in range(held):
            own[point] = peak * bell(own[point])
            scale = weights[point] / (own[point] + others[point] + background)
            shares[point] = scale * own[point]
            rest += scale * background
        if settled or step == STEPS - 1 or c.reach * np.sqrt(dimension + 2) * size > radius:
            break
        counted, sized = count, size
        count = moments(ball.offsets, shares, held, ball.mean, ball.covariance)
        if step % 4 == 0:
            for point in range(held):  # the spot counts a little, so that its place is inside
                shares[point] = weights[point] - (1 - c.minor) * shares[point]
            room = filled_volume(pattern, held, radius, ball)
        background = max(rest, 1.0) / room
        if count < 2 or (step > 2 and _hopeless(count, background * volume, prior)):
            return 0.0, size, background, room
        size = _shrink(pattern, ball, count / prior.clumping, size, prior, c)
        settled = abs(size / sized - 1) + abs(count / counted - 1) < TOLERANCE
    return count, size, background, room


@inline
def _hopeless(count: float, expected: float, prior: Prior) -> bool:
    """Whether the count gains under one unit of log likelihood, which ends a fit early."""
    return poisson_gain(count + 2 * expected, 2 * expected) < prior.clumping


@inline
def _shrink(
    pattern: Pattern, ball: Ball, votes: float, size: float, prior: Prior, c: Constants
) -> float:
    """Draw the covariance towards a circle of the typical size, and return its new size.

    Few `votes`, which are independent points, leave the prior to decide. That on log size is
    Student's t with 3 degrees of freedom, so a spot that is clearly unusual stays so.
    """
    covariance, up, dimension = ball.covariance, ball.up, pattern.dimension
    trace = blur(pattern.steps, covariance) * votes / max(votes - 1, votes / 2)
    keep = votes / (votes + c.roundness * dimension / 2) if prior.spread else 0.0
    own = whiten(covariance, up, ball.whitening) ** (2 / dimension)
    circle = (1 - keep) * ((1 - keep) * trace / dimension + keep * own)
    for one in range(len(up)):
        for two in range(len(up)):
            level = (one == two) - up[one] * up[two]
            covariance[one, two] = keep * covariance[one, two] + circle * level
    seen = whiten(covariance, up, ball.whitening) ** (1 / dimension)
    variance = (3 * prior.spread**2 + np.log(size / prior.size) ** 2) / 4 if prior.spread else 0.0
    size = seen * (prior.size / seen) ** (1 / (1 + 2 * dimension * votes * variance))
    for one in range(len(up)):
        for two in range(len(up)):
            covariance[one, two] *= (size / seen) ** 2
    return float(size)
