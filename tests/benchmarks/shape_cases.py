"""Generated clusters of many kinds, with known labels. Label 0 is noise."""

import numpy as np
from scipy.spatial import KDTree

TURN = 2 * np.pi


def join(rng, *parts, noise=0.0):
    """Label the parts from 1, and scatter `noise` times as many points over their frame."""
    points = np.vstack(parts)
    labels = np.repeat(np.arange(1, len(parts) + 1), [len(part) for part in parts])
    low, high = points.min(axis=0), points.max(axis=0)
    margin = 0.08 * (high - low)
    strays = rng.uniform(low - margin, high + margin, (int(noise * len(points)), len(low)))
    return np.vstack([points, strays]), np.r_[labels, np.zeros(len(strays), int)]


def blob(rng, n, centre, width=1.0):
    return np.array(centre) + rng.normal(size=(n, len(centre))) * width


def arc(rng, n, radius, centre=(0, 0), angles=(0, TURN), blur=0.0, band=0.0):
    angle, radii = rng.uniform(*angles, n), radius + rng.uniform(-band, band, n)
    return np.c_[radii * np.cos(angle), radii * np.sin(angle)] + blob(rng, n, centre, blur)


def disc(rng, n, centre, radius):
    return arc(rng, n, radius) * np.sqrt(rng.random((n, 1))) + centre


def mixture(rng, k, n, apart, axes=2, widths=1.0, sizes=1.0, stretch=1.0, noise=0.0):
    """Gaussians, each `apart` to 1.3 times `apart` standard deviations from some other."""
    scales, centres = widths ** rng.random(k), [np.zeros(axes)]
    while (new := len(centres)) < k:
        beside, ray = rng.integers(new), rng.normal(size=axes)
        least = apart * (scales[new] + scales[:new]) / 2
        centre = centres[beside] + ray / np.linalg.norm(ray) * least[beside] * rng.uniform(1, 1.3)
        if (np.linalg.norm(np.array(centres) - centre, axis=1) >= least).all():
            centres.append(centre)
    parts = []
    for centre, scale in zip(centres, scales, strict=True):
        count, shape = int(n * sizes ** rng.uniform(-0.5, 0.5)), rng.uniform(-0.8, 0.2, axes)
        turn = np.linalg.qr(rng.normal(size=(axes, axes)))[0]
        parts.append(centre + blob(rng, count, np.zeros(axes), scale * stretch**shape) @ turn)
    return join(rng, *parts, noise=noise)


def moons(rng, upper, lower, blur, noise=0.0):
    first = arc(rng, upper, 1, angles=(0, np.pi), blur=blur)
    return join(rng, first, arc(rng, lower, 1, (1, 0.5), (np.pi, TURN), blur), noise=noise)


def spirals(rng, n, blur, noise=0.0):
    angles = np.sqrt(0.04 + rng.random((2, n))) * 2 * TURN
    arms = [
        side * np.c_[a * np.cos(a), a * np.sin(a)] for side, a in zip((1, -1), angles, strict=True)
    ]
    return join(rng, *(arm + blob(rng, n, (0, 0), blur) for arm in arms), noise=noise)


def worms(rng, k, n, background):
    """Winding bands of different widths and densities."""
    bands = []
    while len(bands) < k:
        bends = np.repeat(rng.normal(size=10) * 0.09, 13)[: rng.integers(20, 130)]
        angle, width = rng.uniform(0, TURN) + np.cumsum(bends), rng.uniform(0.02, 0.055)
        path = rng.random(2) + 0.008 * np.cumsum(np.c_[np.cos(angle), np.sin(angle)], axis=0)
        clear = all(tree.query(path)[0].min() > width + other + 0.03 for tree, other in bands)
        if clear and path.min() > 0 and path.max() < 1:
            bands.append((KDTree(path), width))
    points, labels = rng.uniform(-0.08, 1.08, (n, 2)), np.zeros(n, int)
    for label, (tree, width) in enumerate(bands, start=1):
        labels[tree.query(points, distance_upper_bound=width)[0] < width] = label
    kept = rng.random(n) < np.r_[background, rng.uniform(0.5, 1, k)][labels]
    return points[kept], labels[kept]


def diamonds(rng):
    turn = np.array([[1, 1], [-1, 1]]) / 2
    places = 2.02 * np.indices((3, 3)).reshape(2, -1).T
    return join(rng, *(rng.uniform(-1, 1, (330, 2)) @ turn + place for place in places))


def chain(rng):
    first, second = (np.c_[arc(rng, 400, 1, (x, 0)), np.zeros(400)] for x in (0, 1))
    rings = first, second[:, [0, 2, 1]]
    return join(rng, *(ring + blob(rng, 400, (0, 0, 0), 0.1) for ring in rings))


def cross(rng):
    return join(rng, blob(rng, 500, (0, 0), (1, 0.06)), blob(rng, 500, (0, 0), (0.06, 1)))


CASES = {
    "three tiny blobs": lambda rng: mixture(rng, 3, 25, 6),
    "forty blobs": lambda rng: mixture(rng, 40, 25, 7),
    "overlapping blobs": lambda rng: mixture(rng, 15, 330, 3.4, stretch=1.5),
    "ellipses": lambda rng: mixture(rng, 10, 250, 4.5, widths=2, sizes=4, stretch=4),
    "unequal blobs": lambda rng: mixture(rng, 5, 200, 6, widths=10, sizes=5),
    "blobs in noise": lambda rng: mixture(rng, 6, 200, 8, stretch=2, noise=0.2),
    "blobs in 4-D": lambda rng: mixture(rng, 3, 50, 5, axes=4, stretch=3),
    "blobs in 6-D": lambda rng: mixture(rng, 4, 400, 5, axes=6, widths=1.5),
    "streaks": lambda rng: join(rng, *(blob(rng, 150, (0, 0.6 * y), (1.2, 0.1)) for y in range(4))),
    "moons": lambda rng: moons(rng, 150, 150, 0.07),
    "unequal moons": lambda rng: moons(rng, 90, 270, 0.08),
    "moons in noise": lambda rng: moons(rng, 800, 800, 0.06, noise=0.15),
    "rings": lambda rng: join(rng, *(arc(rng, 300, radius, blur=0.06) for radius in (1, 2, 3))),
    "thin circles": lambda rng: join(rng, arc(rng, 1500, 1), arc(rng, 1500, 1.4)),
    "spirals": lambda rng: spirals(rng, 500, 0.15),
    "spirals in noise": lambda rng: spirals(rng, 2000, 0.35, noise=0.08),
    "worms": lambda rng: worms(rng, 7, 18_000, 0),
    "worms in noise": lambda rng: worms(rng, 7, 40_000, 0.05),
    "touching diamonds": diamonds,
    "disc in a halo": lambda rng: join(
        rng, disc(rng, 2000, (0, 0), 1), arc(rng, 1000, 1.6, band=0.6)
    ),
    "chain": chain,
    "cross": cross,
}
