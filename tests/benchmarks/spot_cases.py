"""Generated measurements: spots on a background, and maps. Label -1 is the background."""

import numpy as np


def field(rng, spots=20, each=30, background=1500, width=0.008, axes=2, slope=False):
    centres = rng.uniform(0.05, 0.95, (spots, axes))
    labels = np.r_[np.arange(spots).repeat(each), np.full(background, -1)]
    rest = rng.random((background, axes))
    if slope:
        rest[:, 0] = (np.sqrt(1 + 15 * rest[:, 0]) - 1) / 3
    members = centres.repeat(each, axis=0) + rng.normal(0, width, (spots * each, axes))
    return np.vstack([members, rest]), labels


def blinking(rng, points, labels, repeats=4.0, error=0.003):
    """Each molecule is detected a geometric number of times, with a small error."""
    counts = rng.geometric(1 / repeats, len(points))
    points = points.repeat(counts, axis=0)
    return points + rng.normal(0, error, points.shape), labels.repeat(counts)


def city(rng, n):
    """Events along streets and at their junctions, round a few centres."""
    centres = np.array([[0, 0], [7, 1], [-2, 7], [5, 8]])
    points = centres[rng.choice(4, n, p=[0.4, 0.25, 0.2, 0.15])] + rng.normal(0, 1.2, (n, 2))
    streets = np.sort(rng.uniform(-8, 14, 90))
    snapped = streets[streets.searchsorted(points).clip(max=len(streets) - 1)]
    return np.where(rng.random((n, 2)) < 0.65, snapped, points) + rng.normal(0, 0.004, (n, 2))


def star_field(rng, members=200, others=14_000):
    """Position, proper motion and parallax: the field is even in the first two only."""
    motions = rng.normal(size=(others, 3)) * rng.lognormal(-2.3, 0.4, (others, 1))
    motions[::200] *= 100  # near stars
    rest = np.c_[rng.uniform(-0.5, 0.5, (others, 2)), motions]
    waves = np.cos(rest[:, :2] @ rng.normal(0, 6, (2, 6)) + rng.uniform(0, 7, 6)).sum(axis=1)
    rest = rest[rng.random(others) < 0.6 + 0.2 * waves]  # dust hides stars in patches
    centre = np.r_[0, 0, rng.normal(0, 0.1, 3)]
    cluster = rng.normal(centre, (0.07, 0.07, 0.015, 0.015, 0.04), (members, 5))
    return np.vstack([cluster, rest]), np.r_[np.zeros(members, int), np.full(len(rest), -1)]
