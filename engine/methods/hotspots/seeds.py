"""Where to look for spots: at nodes of the k-d tree that are much denser than an ancestor."""

import numpy as np

from gridlens.engine.arrays import FloatArray, Records, record_type
from gridlens.engine.compute.kernel import inline, kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.hotspots.model import FIT, Pattern, Spots

CACHED = 8192  # seeds that stay in the processor's cache
DEEPEST = 4096  # more than the halvings that a float allows
SEED = record_type(
    node=np.int64, count=np.float64, size=np.float64, ball=np.float64, gain=np.float64
)


def find_seeds(pattern: Pattern, c: Constants, progress: Progress) -> Records:
    before = np.zeros(len(pattern.weights) + 1)
    np.cumsum(pattern.weights, out=before[1:])

    def scan(first: int, last: int) -> Records:
        return _scan(pattern, before, first, last, least_gain(len(pattern.weights), c), c)

    return np.concatenate(WORKERS.blocks(scan, len(pattern.weights), progress))


def least_gain(points: int, c: Constants) -> float:
    """Of a seed that is worth a fit. More places demand more evidence."""
    return float(np.log(points / c.surroundings) / 2)


def as_spots(pattern: Pattern, seeds: Records) -> Spots:
    """A round Gaussian for each seed, from which the fit starts."""
    tree, fits, axes = pattern.tree, np.zeros(len(seeds), FIT), len(pattern.steps)
    spots = Spots(np.empty((len(seeds), axes)), np.zeros((len(seeds), axes, axes)), fits)

    def fill(start: int, stop: int) -> None:
        own, (centres, covariances, fits) = seeds[start:stop], spots.take(slice(start, stop))
        for name in ("count", "size", "ball", "gain"):
            fits[name] = own[name]
        fits["volume"] = (np.sqrt(2 * np.pi) * own["size"]) ** pattern.dimension
        fits["start"], fits["stop"] = tree.nodes.take(own["node"], axis=0).T[:2]
        boxes = tree.boxes.take(own["node"], axis=0)
        centres[:] = (boxes[:, 0] + boxes[:, 1]) / 2
        covariances[:, range(axes), range(axes)] = own["size"][:, None] ** 2

    WORKERS.blocks(fill, len(seeds), UNWATCHED, CACHED)
    return spots


@inline
def poisson_gain(count: float, expected: float) -> float:
    """The log likelihood ratio of a count against its expectation."""
    return float(count * np.log(count / expected) - count + expected)


@kernel
def _scan(
    pattern: Pattern, before: FloatArray, first: int, last: int, least: float, c: Constants
) -> Records:
    """Walk the tree depth first, for the seeds that start from row `first` to `last`.

    `before` is the weight of all the rows before each.
    """
    nodes, boxes, dimension = pattern.tree.nodes, pattern.tree.boxes, pattern.dimension
    seeds, found = np.empty(2 * (last - first) + DEEPEST, SEED), 0
    waiting, counts, sizes = np.zeros((DEEPEST, 2), np.int64), np.empty(DEEPEST), np.empty(DEEPEST)
    floors, top = np.zeros(DEEPEST), 1  # the density of the nearest seed above each depth
    while top:
        top -= 1
        node, depth = waiting[top, 0], waiting[top, 1]
        start, stop, child = nodes[node, 0], nodes[node, 1], nodes[node, 2]
        count = before[stop] - before[start]
        if count <= 2 or stop <= first or start >= last:
            continue
        squares = 0.0
        for axis in range(boxes.shape[2]):
            squares += (boxes[node, 1, axis] - boxes[node, 0, axis] + pattern.steps[axis]) ** 2
        # The standard deviation of a uniform box, which n points span (n - 1) / (n + 1) of.
        size = np.sqrt(squares / (12 * dimension)) * (stop - start + 1) / max(stop - start - 1, 1)
        counts[depth], sizes[depth], above = count, size, depth
        while above and counts[above] < 2 * count + c.surroundings / 3:
            above -= 1
        volume = size**dimension
        expected = volume * counts[above] / sizes[above] ** dimension
        floors[depth + 1] = floors[depth]
        # One point only marks the place.
        if count - 1 > 2 * max(expected, volume * floors[depth]):
            seed = seeds[found]
            seed.node, seed.count, seed.size = node, count, size
            seed.gain = poisson_gain(count - 1, max(expected, c.rare))
            seed.ball = (
                2 * sizes[above] * ((count + c.surroundings / 3) / counts[above]) ** (1 / dimension)
            )
            if seed.gain > least:
                found, floors[depth + 1] = found + (start >= first), count / volume
        if child and depth + 2 < DEEPEST:
            waiting[top, 0], waiting[top + 1, 0] = child + 1, child
            waiting[top, 1] = waiting[top + 1, 1] = depth + 1
            top += 2
    return seeds[:found].copy()
