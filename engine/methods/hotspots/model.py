"""What the search for spots works on, and what it finds. Points are in a k-d tree's order."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Records, record_type
from gridlens.engine.compute.progress import Progress
from gridlens.engine.spatial.kdtree import Tree, build_tree

LEAF = 4  # points: the smallest seed

FIT = record_type(
    count=np.float64,  # the points that the Gaussian accounts for
    size=np.float64,  # the geometric mean of its standard deviations
    volume=np.float64,  # its count over its peak intensity
    background=np.float64,  # points per volume around it
    ball=np.float64,  # the radius of those surroundings
    room=np.float64,  # the volume that they fill
    gain=np.float64,  # of its seed
    evidence=np.float64,  # chance gives this much at one place in exp(evidence)
    start=np.int32,  # the rows of its seed
    stop=np.int32,
    alive=np.bool_,  # it is part of the model
    waiting=np.bool_,  # it reaches beyond one thread's rows
)


class Pattern(NamedTuple):
    """A point pattern, and the intensity that the spots found so far give each point."""

    tree: Tree
    weights: FloatArray
    explained: FloatArray
    steps: FloatArray  # to which each axis is rounded; never quite 0
    dimension: int  # on the globe, one less than the axes


class Spots(NamedTuple):
    centres: FloatArray
    covariances: FloatArray
    fits: Records  # of FIT

    def take(self, which: np.ndarray | slice) -> Spots:
        return Spots(self.centres[which], self.covariances[which], self.fits[which])


class Prior(NamedTuple):
    """What is known before one spot is fitted."""

    clumping: float  # variance over mean of the background's counts: 1 for random points
    size: float  # of the typical spot
    spread: float  # the standard deviation of log size; at 0 all spots are round and alike
    points: float = 1.0  # in the typical spot
    points_spread: float = 1.0  # of the logarithm of that; at 1 nothing is known


def make_pattern(
    coords: FloatArray,
    weights: FloatArray | None,
    steps: FloatArray,
    unit: float,
    globe: bool,
    progress: Progress,
) -> Pattern:
    """Lengths are divided by `unit`, a power of 2, which keeps volumes in range."""
    tree = build_tree(coords if unit == 1 else coords / unit, progress, LEAF)
    weights = np.ones(len(coords)) if weights is None else weights[tree.order]
    return Pattern(tree, weights, np.zeros(len(coords)), steps / unit, coords.shape[1] - globe)
