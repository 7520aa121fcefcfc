"""Which structure Auto sees, written plainly: the rows of the table in its manual, in order.

`spots` is what Hot spots finds in the points, and `uneven(places, frame, count)` is in levels.
"""

from itertools import combinations

import numpy as np
from reference import auto, hotspots
from scipy.spatial.distance import cdist

from gridlens.engine.methods.constants import CONSTANTS as C

NOISE = -1


def remote_islands(places, island_of, sizes, mostly_blobs):
    """`sizes` are those of the groups, and an island is what links reach without a chasm."""
    islands = [places[island_of == name] for name in set(island_of)]
    islands = [island for island in islands if len(island) > C.rare * len(places)]
    shares = [len(island) / len(places) for island in islands]
    broken = (sizes >= 2 * C.neighbours).sum() * C.minor >= len(islands) >= 3
    return (
        broken
        and not mostly_blobs
        and sum(shares) >= 1 - C.rare
        and max(shares) <= 0.5
        and all(
            np.linalg.norm(one.mean(axis=0) - two.mean(axis=0))
            >= 2 * np.sqrt(max(one.var(axis=0).sum(), two.var(axis=0).sum()))
            for one, two in combinations(islands, 2)
        )
    )


def tiled(spots, margin):
    """Whether most spots touch one of their three nearest."""
    centres, shapes, _ = spots.survey.search.spots.take(spots.kept)
    touching = [
        any(
            hotspots.separation(centres[one], shapes[one], centres[two], shapes[two])
            < margin * np.sqrt(3)
            for two in np.argsort(away)[1:4]
        )
        for one, away in enumerate(cdist(centres, centres))
    ]
    return 2 * sum(touching) > len(touching)


def cover(spots):
    rest, clumping = (spots.spot_of == NOISE).sum(), spots.survey.search.prior.clumping
    return spots.expected[spots.kept].sum() > C.minor * rest and clumping == 1


def on_a_background(places, spots, groups, textured, uneven):
    p_values, clumping = (
        spots.survey.search.p_values[spots.kept],
        spots.survey.search.prior.clumping,
    )
    rest = places[spots.spot_of == NOISE]
    share = len(rest) / len(places)
    if np.prod(p_values) >= C.significance**3 or share < C.minor or tiled(spots, 1):
        return False
    if cover(spots) and len(p_values) < (1 + C.minor) * groups:  # only the groups' tails are left
        return False
    ratios = spots.expected[spots.kept] / spots.observed[spots.kept].clip(1)
    high = np.median(ratios) < np.exp(-C.jump)
    levels = uneven(rest, places, int(min(2 * C.neighbours * clumping, len(rest) / C.measured)))
    knots = groups == 1 and min(p_values) < C.significance**4 and share > 1 - C.minor
    repeats = clumping if textured else 1
    many = len(p_values) * repeats >= C.smallest
    field = high and many and levels - np.log(repeats) / 2 < C.uneven
    return field or (knots and (high or levels < C.jump))


def many_small(spots, groups, uneven):
    centres, _, fits = spots.survey.search.spots.take(spots.kept)
    if len(centres) <= 2 * groups or (spots.spot_of == NOISE).mean() >= C.minor or tiled(spots, 2):
        return False
    count = min(2 * C.neighbours, len(centres) // C.measured)
    copies = np.median(fits["size"] / fits["ball"]) < C.rare**2
    even = count < 3 or (not copies and uneven(centres, centres, count) < (1 - C.minor) * C.uneven)
    return even and np.median(spots.counts[1:][spots.kept]) >= C.measured


def blobs(graph, inside, starts, spots, groups, rounds):
    """Each cell's blob, if round Gaussians that start from the spots fit as the levels do."""

    def round_(covariances):
        ratios = [min(one) / max(one) for one in map(np.linalg.eigvalsh, covariances)]
        return np.median(ratios) > C.bent

    if spots.kept.sum() <= groups or not round_(spots.survey.search.spots.covariances[spots.kept]):
        return None
    places, masses = graph.centres[inside], graph.masses[inside]
    shares = np.array([masses * (starts[inside] == spot) for spot in np.flatnonzero(spots.kept)]).T
    pairs = True
    while pairs:
        for _ in range(rounds):
            shares = shares[:, shares.sum(axis=0) > C.smallest]
            if shares.shape[1] <= groups:
                return None
            means, shapes, shares, levels = auto.blob_round(places, masses, shares)
        apart = np.full((len(means), len(means)), np.inf)
        for one, two in combinations(range(len(means)), 2):
            between = hotspots.separation(means[one], shapes[one], means[two], shapes[two])
            apart[one, two] = apart[two, one] = between
        pairs = [
            (one, two)
            for one, two in combinations(range(len(means)), 2)
            if apart[one].min() == apart[one, two] == apart[two].min() < np.sqrt(2)
        ]
        for one, two in pairs:
            shares[:, one] += shares[:, two]
        shares = np.delete(shares, [two for _, two in pairs], axis=1)
    fits = abs(np.average(graph.levels[inside] - levels, weights=masses)) <= C.minor
    return shares.argmax(axis=1) if fits and round_(shapes) else None


def trimmed(spot_of, shares, share, least):
    """Each spot without that share of its weakest members, but with `least` of them."""
    after = spot_of.copy()
    for spot in set(spot_of) - {NOISE}:
        members = sorted(np.flatnonzero(spot_of == spot), key=lambda row: -shares[row])
        after[members[int(np.ceil(max(len(members) * (1 - share), least))) :]] = NOISE
    return after


def spots_inside(spot_of, shares, clusters):
    """Each spot's members that lie in the cluster of its strongest."""
    after = np.where(clusters == NOISE, NOISE, spot_of)
    for spot in set(spot_of) - {NOISE}:
        strongest = np.argmax(shares * (spot_of == spot))
        after[(spot_of == spot) & (clusters != clusters[strongest])] = NOISE
    return after
