"""DBSCAN as its rule reads, over a full table of distances."""

import numpy as np


def flat_distances(places):
    return np.sqrt(((places[:, None] - places[None]) ** 2).sum(axis=2))


def dbscan(places, eps, min_samples, weights=None, times=None, window=None):
    """The labels, in no particular numbering, and the mask of core points."""
    distances = flat_distances(places)
    near = distances <= eps
    if times is not None:
        near &= np.abs(times[:, None] - times[None]) <= window
    core = near @ (np.ones(len(places)) if weights is None else weights) >= min_samples
    labels = np.full(len(places), -1)
    for seed in np.flatnonzero(core):
        if labels[seed] < 0:
            labels[seed], queue = seed, [seed]
            while queue:
                reached = np.flatnonzero(near[queue.pop()] & core & (labels < 0))
                labels[reached] = seed
                queue.extend(reached)
    whole = places if times is None else np.column_stack([places, times])
    for point in np.flatnonzero(~core):
        if len(cores := np.flatnonzero(near[point] & core)):
            nearest = min(cores, key=lambda one: (distances[point, one], *whole[one]))
            labels[point] = labels[nearest]
    return labels, core
