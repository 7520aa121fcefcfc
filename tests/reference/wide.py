"""The rules for many columns, written plainly, with every distance and every link in a matrix."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_t

from gridlens.engine.methods.constants import WIDE


def tamed(values, scale):
    """Tails moved in to a quarter of a width beyond the middle 98%, and then scaled or not."""
    low, high = np.quantile(values, (0.01, 0.99), axis=0)
    widths = high - low
    return values.clip(low - widths / 4, high + widths / 4) / (widths if scale else widths.max())


def nearest(places, queries, count):
    distances = cdist(queries, places)
    near = np.argsort(distances, axis=1, kind="stable")[:, :count]
    return near, np.take_along_axis(distances, near, axis=1)


def descend(near, places, first, last, epochs):
    """Links pull their ends together, and after each five random others push the first away."""
    places, state = places.copy(), first + 1
    for epoch in range(first, last):
        rate = 1 - epoch / epochs
        for one, own in enumerate(near):
            place = places[one].copy()
            for rank, two in enumerate(own[1:16], start=1):
                if (epoch + one + rank) % np.ceil(rank / 3):
                    continue
                way = places[two] - place
                pull = rate * 2 * way / (1 + way @ way)
                place, places[two], pushes = place + pull, places[two] - pull, []
                for _ in range(5):
                    state = (state * 6364136223846793005 + 1442695040888963407) % 2**64
                    if (other := (state >> 33) * len(near) // 2**31) != one:
                        way = place - places[other]
                        pushes.append(2 * way / (0.05 + way @ way) / (1 + way @ way))
                place = place + rate * np.sum(pushes, axis=0)
            places[one] = place
    return places


def shared_neighbours(near, masses):
    sets, weights = [set(own) for own in near], np.zeros((len(near), len(near)))
    for one, own in enumerate(near):
        for two in own[1:]:
            jaccard = len(sets[one] & sets[two]) / len(sets[one] | sets[two])
            weights[one, two] = jaccard * masses[one] * masses[two] / masses[own].mean()
    return weights + weights.T


def modularity(weights, groups):
    degrees = weights.sum(axis=1)
    beyond_chance = weights - np.outer(degrees, degrees) / degrees.sum()
    return beyond_chance[groups[:, None] == groups].sum() / degrees.sum()


def moments(values, masses):
    mean = np.average(values, axis=0, weights=masses)
    return mean, (values - mean).T * masses @ (values - mean) / masses.sum()


def score(weights, places, masses, one, two):
    """Of the border between two masks. Above 0 it stands."""
    both, sides = one | two, [moments(places[side], masses[side]) for side in (one, two)]
    apart, within = sides[1][0] - sides[0][0], (sides[0][1] + sides[1][1]) / 2
    fewer = min(masses[side].sum() ** 2 / (masses[side] ** 2).sum() for side in (one, two))
    ridge = apart @ within @ apart / (apart @ apart) * (0.1 + WIDE.ridge * len(apart) / fewer)
    along = places @ np.linalg.solve(within + ridge * np.eye(len(apart)), apart)
    along /= np.sqrt(moments(along[both], masses[both])[1])
    shares = [masses[side].sum() / masses[both].sum() for side in (one, two)]
    gain = sum(
        share * np.log(share / np.sqrt(moments(along[side], masses[side])[1] + 0.002))
        for share, side in zip(shares, (one, two), strict=True)
    )
    stride = np.sqrt(np.average((along[both, None] - along) ** 2, weights=weights[both]))
    leak = (
        sum(weights[one][:, two].sum() / weights[side][:, both].sum() for side in (one, two))
        / stride
    )
    return WIDE.valley * min(gain, 0.5) - WIDE.chance / np.sqrt(fewer) - np.log(leak / WIDE.leak)


def join(weights, places, masses, groups):
    """Join the best linked two whose border does not stand, while there are any."""
    groups, scores = groups.copy(), []
    while True:
        masks = [groups == name for name in np.unique(groups)]
        pairs = [
            (cut / weights[one].sum() / weights[two].sum(), one, two)
            for at, one in enumerate(masks)
            for two in masks[:at]
            if (cut := weights[one][:, two].sum()) and score(weights, places, masses, one, two) <= 0
        ]
        if not pairs:
            return groups, scores
        _, one, two = max(pairs, key=lambda pair: pair[0])
        scores.append(score(weights, places, masses, one, two))
        groups[two] = groups[one][0]


def settle(weights, places, masses, groups):
    """Once: each row goes to the group with most links to it, times that group's density there."""
    masks, columns = [groups == name for name in np.unique(groups)], places.shape[1]
    fits = [moments(places[own], masses[own]) for own in masks]
    usual = sum(masses[own].sum() * fit[1] for own, fit in zip(masks, fits, strict=True))
    usual = (usual + 0.05 * np.trace(usual) / columns * np.eye(columns)) / masses.sum()
    odds = []
    for own, (mean, covariance) in zip(masks, fits, strict=True):
        shape = np.average([covariance, usual], axis=0, weights=[own.sum(), WIDE.ridge * columns])
        odds.append(weights[:, own].sum(axis=1) * multivariate_t(mean, shape, 8).pdf(places))
    return np.unique(groups)[np.argmax(odds, axis=0)]
