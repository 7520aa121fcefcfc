"""Compare clusterings of the same few points, and find the one that the others support best."""

from collections.abc import Sequence

import numpy as np

from gridlens.engine.arrays import Int32Array
from gridlens.engine.spatial.rand_index import agreements, shared_pairs

COVERED = 0.5  # a clustering that calls more of the points noise has no vote
DOMINANT = 0.9  # nor has one with more of the rest in one cluster
TIED = 0.995  # of the best score
CONFIRMED = 0.75  # the agreement at which another grid is said to show the same clusters


def best_supported(
    clusterings: Sequence[Int32Array], grids: Sequence[float]
) -> tuple[int, bool] | None:
    """The clustering that agrees best with the rest, and whether two other grids confirm it.

    None if no clustering divides the points.
    """
    if not clusterings:
        return None
    labels = np.array(clusterings)
    covered = (labels >= 0).sum(axis=1)
    largest = np.array([np.bincount(each + 1, minlength=2)[1:].max() for each in labels])
    voters = np.flatnonzero((covered > COVERED * labels.shape[1]) & (largest < DOMINANT * covered))
    if not len(voters):
        return None
    agreement, weight = np.maximum(agreements(labels[voters]), 0), covered[voters]
    # Clusters that merge by chance do so alike in many trials, so a large one counts against.
    rest = 1 - largest[voters] / labels.shape[1]
    scores = (agreement**2 * weight).sum(axis=1) * weight * np.sqrt(rest)
    tied = np.flatnonzero(scores >= TIED * scores.max())
    place = tied[len(tied) // 2]  # the middle of a range that works is the safest
    best, alike = int(voters[place]), voters[agreement[place] >= CONFIRMED]
    # One cluster with chance crumbs around it looks alike on every grid, but the crumbs do not.
    others = labels[best] != np.bincount(labels[best] + 1)[1:].argmax()
    shared, own = shared_pairs(labels[np.append(best, alike)][:, others])
    alike = alike[(2 * shared[0] > CONFIRMED * (own[0] + own))[1:]]
    return best, len({grids[voter] for voter in alike}) > 2
