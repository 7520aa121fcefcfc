"""The rules of Hot spots, written slowly and plainly: every point against every spot."""

import itertools
from collections import namedtuple

import numpy as np
from scipy.linalg import null_space
from scipy.optimize import minimize_scalar
from scipy.spatial.distance import cdist
from scipy.special import gamma, kl_div

from gridlens.engine.methods.constants import CONSTANTS as C

NOISE = -1
Spot = namedtuple("Spot", "count centre shape background")  # its shape is a horizontal covariance


def ball_volume(radius, dimension):
    return np.pi ** (dimension / 2) / gamma(dimension / 2 + 1) * radius**dimension


def ground(pattern, place):
    """Columns that span the directions in which points vary: on the globe, the horizontal ones."""
    axes = len(place)
    if pattern.dimension == axes:
        return np.eye(axes)
    return null_space([np.r_[place[:3], np.zeros(axes - 3)]])


def size_of(covariance):
    """The geometric mean of the standard deviations."""
    return np.exp(np.log(np.linalg.eigvalsh(covariance)).mean() / 2)


def squared_deviations(offsets, covariance):
    return (offsets * np.linalg.solve(covariance, offsets.T).T).sum(axis=1)


def bell(squared):
    """Nearly exp(-squared / 2)."""
    return np.maximum(1 - squared / 2 / 1024, 0.5) ** 1024


def intensity(pattern, spots, spot, cutoff=np.inf):
    """A spot's Gaussian at every point, out to `cutoff` squared standard deviations."""
    centre, covariance = spots.centres[spot], spots.covariances[spot]
    level = ground(pattern, centre)
    upright = np.eye(len(centre)) - level @ level.T  # as wide as all the other directions together
    squared = squared_deviations(
        pattern.tree.places - centre, covariance + np.trace(covariance) * upright
    )
    volume = (np.sqrt(2 * np.pi) * spots.fits["size"][spot]) ** pattern.dimension
    return spots.fits["count"][spot] / volume * bell(squared) * (squared < cutoff)


def separation(mean, covariance, other_mean, other):
    distance = np.linalg.norm(other_mean - mean)
    way = (other_mean - mean) / distance
    return distance / (np.sqrt(way @ covariance @ way) + np.sqrt(way @ other @ way))


def seeds(pattern):
    """Boxes twice as dense as their surroundings and as any seed that they lie in.

    Each is its node, count, size, the radius of its surroundings, and its gain.
    """
    tree, dimension = pattern.tree, pattern.dimension
    bar = np.log(len(tree.places) / C.surroundings) / 2

    def visit(node, ancestors, floor):
        start, stop, child = tree.nodes[node]
        count, n = pattern.weights[start:stop].sum(), stop - start
        if count <= 2:
            return
        sides = (np.ptp(tree.places[start:stop], axis=0) + pattern.steps) * (n + 1) / max(n - 1, 1)
        size = np.sqrt((sides**2 / 12).sum() / dimension)
        line, wanted = [*ancestors, (count, size)], count + C.surroundings / 3
        many, wide = next((box for box in reversed(line) if box[0] >= count + wanted), line[0])
        expected = many * (size / wide) ** dimension
        gain = kl_div(count - 1, max(expected, C.rare))
        if count - 1 > 2 * max(expected, floor * size**dimension) and gain > bar:
            yield node, count, size, 2 * wide * (wanted / many) ** (1 / dimension), gain
            floor = count / size**dimension
        if child:
            yield from visit(child, line, floor)
            yield from visit(child + 1, line, floor)

    return list(visit(0, [], 0))


def in_ball(pattern, centre, radius, capacity):
    """The rows in a ball: every first, second, fourth... so that they are under `capacity`."""
    rows = np.flatnonzero(np.linalg.norm(pattern.tree.places - centre, axis=1) <= radius)
    stride = 1
    while (rows % stride == 0).sum() >= capacity:
        stride *= 2
    return rows[rows % stride == 0], stride


def shrink(covariance, votes, size, prior):
    """Draw the shape towards a circle, and the log of the size towards the typical one."""
    dimension = len(covariance)
    keep = votes / (votes + C.roundness * dimension / 2) if prior.spread else 0
    unbiased = np.trace(covariance) / dimension * votes / max(votes - 1, votes / 2)
    circle = ((1 - keep) * unbiased + keep * size_of(covariance) ** 2) * np.eye(dimension)
    shape = keep * covariance + (1 - keep) * circle
    size_after = prior.size
    if prior.spread:  # Student's t with 3 degrees of freedom, as a Gaussian of this precision
        precisions = (
            2 * dimension * votes,
            4 / (3 * prior.spread**2 + np.log(size / prior.size) ** 2),
        )
        size_after = np.exp(np.average(np.log([size_of(shape), prior.size]), weights=precisions))
    return shape * (size_after / size_of(shape)) ** 2


def em_round(pattern, rows, others, level, spot, radius, room, prior):
    """The spot after one round, and the volume that its surroundings fill, unless that is given."""
    places, weights, size = pattern.tree.places[rows], pattern.weights[rows], size_of(spot.shape)
    upright = np.eye(len(level)) - level @ level.T
    covariance = level @ spot.shape @ level.T + np.trace(spot.shape) * upright
    own = spot.count * bell(squared_deviations(places - spot.centre, covariance))
    own /= (np.sqrt(2 * np.pi) * size) ** pattern.dimension
    total = own + others + spot.background
    shares = weights * own / total

    def spread(weights):
        seen = np.cov(places.T, aweights=weights, bias=True) + np.diag(pattern.steps**2 / 4)
        return level.T @ seen @ level

    filled = size_of(spread(weights - (1 - C.minor) * shares)) * np.sqrt(pattern.dimension + 2)
    room = room or ball_volume(min(filled, radius), pattern.dimension)
    after = Spot(
        shares.sum(),
        np.average(places, axis=0, weights=shares),
        shrink(spread(shares), shares.sum() / prior.clumping, size, prior),
        (weights * spot.background / total).sum() / room,
    )
    return after, room


def em(pattern, others, spot, radius, prior, tolerance):
    """Start with all the rest of the ball as background. Measure its room at every fourth round."""
    rows, level = in_ball(pattern, spot.centre, radius, np.inf)[0], ground(pattern, spot.centre)
    room = ball_volume(radius, pattern.dimension)
    spot = spot._replace(background=(pattern.weights[rows].sum() - spot.count) / room)
    for step in itertools.count():
        before, room = spot, room if step % 4 else None
        spot, room = em_round(pattern, rows, others[rows], level, spot, radius, room, prior)
        ratios = np.array([spot.count / before.count, size_of(spot.shape) / size_of(before.shape)])
        if abs(ratios - 1).sum() < tolerance:
            break
    return spot


def discount(count, expected, clumping):
    """Chernoff's exponent for a Poisson number of geometric clumps, over that for single points."""
    ratio = (clumping - 1) / (clumping + 1)

    def log_bound(t):
        clump = (1 - ratio) * np.exp(t) / (1 - ratio * np.exp(t))  # E exp(t * its size)
        return expected * (1 - ratio) * (clump - 1) - t * count

    limits = 0, -np.log(ratio) if ratio else 20
    best = minimize_scalar(log_bound, bounds=limits, options={"xatol": 1e-12})
    return -best.fun / kl_div(count, expected)


def evidence(weights, own, others, stride, dimension, count, size, background, room, prior):
    """The log Bayes factor of a spot against its points being spread over the surroundings."""
    shares = weights * own / (own + others + background)
    beneath, flat = shares @ others / count, background + count / room
    volume = (np.sqrt(2 * np.pi) * size) ** dimension
    if count / volume <= background + beneath or count <= (C.smallest + 1) / 2:
        return -np.inf
    clumps = max(prior.clumping, shares @ weights / count / stride)  # a heavy point is a clump
    expected, votes = (flat + beneath) * volume, count / clumps / stride
    gain = weights @ np.log((own + others + background) / (others + flat)) / stride
    gain += min(np.log(expected), 0)
    gain *= discount(count + 2 * expected, 2 * expected, clumps)
    occam = dimension / 2 * np.log(1 + votes) - max(np.log(expected / stride), 0)  # the centre
    if prior.spread:
        shapes = dimension * (dimension + 1) / 2 - 1
        occam += shapes / 2 * np.log(1 + votes / (C.roundness * dimension / 2))
        occam += np.log(1 + 2 * dimension * votes * prior.spread**2) / 2
        occam += 2 * np.log(1 + (np.log(size / prior.size) / prior.spread) ** 2 / 3)
    if prior.points_spread < 1:
        occam += np.log(prior.points_spread)
        occam += 2 * np.log(1 + (np.log(count / prior.points) / prior.points_spread) ** 2 / 3)
    return gain - occam + C.search_credit * background / (background + beneath)


def clumping(places, dimension, radii):
    """Variance over mean, from the excess of a ball's neighbours over the next shell's."""
    distances = np.sort(cdist(places, places))[:, 1 : C.clump]
    widest, found = np.median(distances[:, -1]), [(0, C.minor)]  # ratios, and what each counts
    radii = np.geomspace(max(np.quantile(distances[:, 0], C.minor), widest / 1000), widest, radii)
    for radius in radii:
        outer = radius * 2 ** (1 / dimension)
        crowding = max(np.quantile((distances <= outer).sum(axis=1), C.minor) / C.smallest, 1)
        tilt = np.exp(-2 * C.minor / crowding)
        counted = distances[distances[:, -1] > outer]
        ball = (counted <= radius).sum(axis=1)
        shell = (counted <= outer).sum(axis=1) - ball
        weights = tilt ** (ball + shell)
        weights /= weights.sum() + C.rare * (tilt ** (2 * shell)).sum() + 1e-9
        excess = weights @ (ball - shell)
        variances = np.maximum((ball - shell - excess) ** 2, ball + shell)
        error = np.sqrt((1 + ball) @ (weights**2 * variances))
        edges = C.minor * (1 - 2 / dimension) * (weights @ ball)
        if excess - edges > (C.sure + 1) * error:
            whole = (1 + C.minor * np.sqrt(crowding)) * excess
            found.append((whole / (2 + whole) / tilt, ((excess - edges) / error - C.sure - 1) ** 2))
    ratios, weights = zip(*found, strict=True)
    ratio = min(np.average(ratios, weights=weights), 1 - C.smallest / C.clump)
    return (1 + ratio) / (1 - ratio)


def hills(centres, sizes, p_values, dimension):
    """A hill has a far smaller spot inside it, among the significant ones nearest its centre."""
    sure, between = np.flatnonzero(p_values < C.significance), cdist(centres, centres)
    return [
        any(
            away[other] < size * np.sqrt(dimension + 2)
            and size > C.hill ** (1 / dimension) * sizes[other]
            for other in sorted(sure, key=away.__getitem__)[: C.smallest]
        )
        for size, away in zip(sizes, between, strict=True)
    ]


def members(pattern, spots, kept, cutoff):
    """Each point's spot and that spot's share there, and each spot's expected count."""
    fits, dimension = spots.fits, pattern.dimension
    each = np.array([intensity(pattern, spots, spot, cutoff) for spot in range(len(fits))])
    each = each * kept[:, None]
    owner, total = each.argmax(axis=0), each.sum(axis=0)
    flat = fits["background"].copy()
    for spot in np.flatnonzero(kept):  # three rounds of EM on the background alone
        offsets = pattern.tree.places - spots.centres[spot]
        inside, room = np.linalg.norm(offsets, axis=1) <= fits["ball"][spot], None
        for _ in range(3):
            rest = (pattern.weights * flat[spot] / (total + flat[spot]))[inside]
            if room is None:
                level = offsets[inside] @ ground(pattern, spots.centres[spot])
                variances = np.linalg.eigvalsh(np.cov(level.T, aweights=rest, ddof=0))
                radius = np.prod(variances * (dimension + 2)) ** (0.5 / dimension)
                room = max(
                    fits["room"][spot], ball_volume(min(radius, fits["ball"][spot]), dimension)
                )
            flat[spot] = max(rest.sum(), 1) / room
    background = flat[owner]
    member, expected = total > background, []
    for spot in np.flatnonzero(kept):
        fit, beneath = fits[spot], flat[spot]
        peak = fit["count"] / (np.sqrt(2 * np.pi) * fit["size"]) ** dimension
        rim = np.sqrt(np.clip(2 * np.log(peak / beneath), 1, cutoff))  # where it falls to that
        expected.append(beneath * ball_volume(rim * fit["size"], dimension))
    shares = member * each.max(axis=0) / (total + background)
    return np.where(member, owner, NOISE), shares, expected


def typical(fits, p_values):
    """The median size and count of the significant spots, each with the spread of its logarithm."""
    sure, found = fits[(p_values < C.significance) & (fits["count"] > C.smallest - 1)], []
    for logs, least in ((np.log(sure["size"]), C.minor / 2), (np.log(sure["count"]), C.minor)):
        variance = np.median((logs - np.median(logs)) ** 2)
        found += np.exp(np.median(logs)), np.sqrt(variance + least**2 + 1 / len(logs) ** 2)
    return found


def surrounded(pattern, spots, spot):
    """Whether a spot's ball reaches past its tail, and holds enough points beside its own."""
    fit, longest = spots.fits[spot], np.sqrt(np.linalg.eigvalsh(spots.covariances[spot])[-1])
    rows = in_ball(pattern, spots.centres[spot], fit["ball"], np.inf)[0]
    others = pattern.weights[rows].sum() - fit["count"]
    reaches = fit["ball"] >= C.reach * np.sqrt(pattern.dimension + 2) * longest
    return reaches and others >= max(C.surroundings / 3, fit["count"]) / 2


def halves(pattern, spots, spot):
    """The centres and the covariance of two spots, if one is long and has too little kurtosis."""
    fit, centre, covariance = spots.fits[spot], spots.centres[spot], spots.covariances[spot]
    variances, ways = np.linalg.eigh(covariance)
    rows = in_ball(pattern, centre, fit["ball"], np.inf)[0]
    odds = (intensity(pattern, spots, spot) / (pattern.explained + fit["background"]))[rows]
    along = (pattern.tree.places[rows] - centre) @ ways[:, -1]
    kurtosis = np.average(along**4, weights=odds) / np.average(along**2, weights=odds) ** 2
    long = variances[-1] >= (1 + 2 * C.minor) * fit["size"] ** 2
    if not long or kurtosis > 3 - 2 * np.sqrt(24 / fit["count"]):
        return None
    step = np.sqrt((1 - C.minor) * variances[-1]) * ways[:, -1] * np.sign(ways[0, -1])
    return [centre - step, centre + step], covariance - np.outer(step, step)
