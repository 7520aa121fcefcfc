"""A map of many columns that keeps neighbours together, by UMAP's stochastic gradient descent
(McInnes, Healy and Melville, 2018) with Cauchy's kernel. Landmarks move, and other rows follow.
"""

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.features import Wide
from gridlens.engine.language import tr
from gridlens.engine.spatial.landmarks import Landmarks

EPOCHS, SHOWN_EVERY = 300, 10
PULLING = 15  # of a landmark's links, the shortest
REPELLERS = 5  # random landmarks that push, for each link that pulls
SIDE = 10.0  # of the first picture, in the kernel's lengths


def principal_plane(wide: Wide) -> FloatArray:
    return np.ascontiguousarray(wide.rows[:, :2], np.float64)


def lay_out(wide: Wide, landmarks: Landmarks, progress: Progress) -> FloatArray:
    """It starts from the principal plane. `progress.preview` shows the landmarks as they move."""
    places = principal_plane(wide.subset(landmarks.rows))
    places *= SIDE / (np.ptp(places) or 1)
    places += np.random.default_rng(0).normal(0, 1e-3, places.shape)  # so that none coincide
    for first in range(0, EPOCHS, SHOWN_EVERY):
        progress.report(tr("Drawing the map"), first / EPOCHS)
        progress.preview = places.copy()
        _descend(landmarks.near, places, first, first + SHOWN_EVERY)
    shown = places[landmarks.closest[:, 0]]
    others = np.flatnonzero(~landmarks.exact)
    for block in progress.blocks(len(others), size=1 << 16):
        shown[others[block]] = among(places[landmarks.closest[others[block]]])
    return shown


def among(around: FloatArray) -> FloatArray:
    """A place for each row of landmarks' places: their mean, but never between two groups."""
    apart = ((around - around[:, :1]) ** 2).sum(axis=2)
    weights = 1 / (1 + apart) ** 2 / np.arange(2, around.shape[1] + 2)
    return np.asarray(np.einsum("ik,ika->ia", weights, around) / weights.sum(axis=1)[:, None])


@kernel
def _descend(near: Int32Array, places: FloatArray, first: int, last: int) -> None:
    """The three nearest links pull in every epoch, the next three in every second, and so on."""
    count, state = len(near), first + 1
    for epoch in range(first, last):
        rate = 1 - epoch / EPOCHS
        for one in range(count):
            x, y = places[one, 0], places[one, 1]
            for rank in range(1, min(near.shape[1], PULLING + 1)):
                if (epoch + one + rank) % ((rank + 2) // 3):
                    continue
                two = near[one, rank]
                across, up = places[two, 0] - x, places[two, 1] - y
                pull = rate * 2 / (1 + across**2 + up**2)
                places[two, 0] -= pull * across
                places[two, 1] -= pull * up
                x, y, right, above = x + pull * across, y + pull * up, 0.0, 0.0
                for _ in range(REPELLERS):
                    state = state * 6364136223846793005 + 1442695040888963407  # Knuth's generator
                    other = ((state >> 33) & 0x7FFF_FFFF) * count >> 31
                    across, up = x - places[other, 0], y - places[other, 1]
                    squared = across**2 + up**2
                    push = 2 * (other != one) / ((0.05 + squared) * (1 + squared))
                    right, above = right + push * across, above + push * up
                x, y = x + rate * right, y + rate * above
            places[one, 0], places[one, 1] = x, y
