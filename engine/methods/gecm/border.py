"""The test of a border point: (S(x) / S(y)) / (S(y) / S(z)) <= ε."""

import math

import numpy as np

from gridlens.engine.arrays import Int64Array
from gridlens.engine.compute.kernel import inline, lean_kernel
from gridlens.engine.methods.gecm.tree import NOBODY, Tree, keep_nearest, search, squared_distance

ROUNDING = 1 + 1e-12  # a ratio that equals ε passes, in whatever order its sums were added


@inline
def neighbour_count(density: float) -> int:
    """The paper's k."""
    return int(math.sqrt(density)) + 1


@lean_kernel
def _spread(
    tree: Tree, held: Int64Array, x: int, position: int, k: int, radius: float
) -> tuple[float, int]:
    """S, with no distance counted as more than `radius`, and the nearest point of H within it."""
    for at in range(k):
        tree.nearest[at] = radius * radius
    nearest = search(tree, held, position, k)
    if position != x and squared_distance(tree, position, x) < tree.nearest[0]:
        keep_nearest(tree.nearest, k, squared_distance(tree, position, x))
    total = 0.0
    for at in range(k):
        total += math.sqrt(tree.nearest[at]) if tree.nearest[at] < radius * radius else radius
    return total, nearest


@inline
def passes(
    tree: Tree, held: Int64Array, x: int, y: int, k: int, epsilon: float, stride: float
) -> tuple[bool, int]:
    """Return whether x may join H, and z. `stride` is a usual distance from x to y.

    S changes by at most k times the distance moved, so a lower bound for S(y) often settles the
    test. A search close around y gives one, at a fraction of the cost of three whole searches.
    """
    to_x = math.sqrt(squared_distance(tree, x, y))
    radius = 2 * stride / math.log(min(epsilon, 4.0))
    if radius > 0.5 * math.sqrt(k) * stride:  # nearly as far as the k-th neighbour
        radius = np.inf
    while True:
        at_y, z = _spread(tree, held, x, y, k, radius)
        if z != NOBODY and at_y > 0:
            to_z = math.sqrt(squared_distance(tree, y, z))
            if (1 + k * to_x / at_y) * (1 + k * to_z / at_y) <= epsilon:
                return True, z
        if radius == np.inf:
            break
        radius = np.inf
    if at_y == 0:
        return False, z
    at_x, at_z = _spread(tree, held, x, x, k, radius)[0], _spread(tree, held, x, z, k, radius)[0]
    return (at_x / at_y) / (at_y / at_z) <= epsilon * ROUNDING, z
