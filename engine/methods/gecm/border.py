"""Border extraction: the nearest pair of a free point x and a point y in H, and the test of x.

The pair comes from a best-first search. A heap holds one entry for each part of H. It starts as a
node, with a lower bound for its distance, and is opened only when it comes to the top: into
children, points, and then pairs.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gridlens.engine.arrays import Int64Array, Records, record_type
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.methods.gecm import cell_trees
from gridlens.engine.methods.gecm.cell_trees import NOBODY, CellTrees, search, squared_distance
from gridlens.engine.spatial.kdtree import squared_to_box

ROUNDING = 1 + 1e-12  # a ratio that equals ε passes, in whatever order its sums were added

PAIR = record_type(
    squared=np.float64,
    x=np.int32,  # or NOBODY, while it is yet to be found
    y=np.int32,
    subset=np.int32,  # of H, in which y is a node; or NOBODY, once y is a point
)


class Pairs(NamedTuple):
    heap: Records  # its last row is spare
    size: Int64Array  # [the rows in use]


@inline
def _before(trees: CellTrees, one: Any, other: Any) -> bool:
    if one.squared != other.squared:
        return bool(one.squared < other.squared)
    if min(one.x, other.x) == NOBODY:
        return bool(one.x < other.x)
    order = cell_trees.compare(trees, as_int64(one.x), as_int64(other.x))
    return (order or cell_trees.compare(trees, as_int64(one.y), as_int64(other.y))) < 0


@lean_kernel
def _push(trees: CellTrees, pairs: Pairs, squared: float, x: int, y: int, subset: int) -> None:
    """Add an entry to the heap."""
    heap, new, at = pairs.heap, pairs.heap[-1], pairs.size[0]
    new.squared, new.x, new.y, new.subset = squared, x, y, subset
    pairs.size[0] += 1
    while at and _before(trees, new, heap[(at - 1) >> 1]):
        heap[at] = heap[(at - 1) >> 1]
        at = (at - 1) >> 1
    heap[at] = new


@inline
def _pop(trees: CellTrees, pairs: Pairs) -> None:
    pairs.size[0] -= 1
    heap, last, at, child = pairs.heap, pairs.size[0], 0, 1
    while child < last:
        child += child + 1 < last and _before(trees, heap[child + 1], heap[child])
        if not _before(trees, heap[child], heap[last]):
            break
        heap[at] = heap[child]
        at, child = child, 2 * child + 1
    heap[at] = heap[last]


@inline
def push_node(trees: CellTrees, pairs: Pairs, subset: int, node: int, cell: int) -> None:
    """Enter a node of H at the distance between its box and the free cell's."""
    total = 0.0
    for axis in range(trees.boxes.shape[2]):
        ahead = trees.boxes[node, 0, axis] - trees.boxes[cell, 1, axis]
        gap = max(ahead, trees.boxes[cell, 0, axis] - trees.boxes[node, 1, axis], 0.0)
        total += gap * gap
    _push(trees, pairs, total, as_int64(NOBODY), node, subset)


@inline
def push_point(trees: CellTrees, pairs: Pairs, y: int, cell: int) -> None:
    bound = squared_to_box(trees.boxes, cell, trees.places, y)
    _push(trees, pairs, bound, as_int64(NOBODY), y, as_int64(NOBODY))


@lean_kernel
def nearest_pair(trees: CellTrees, pairs: Pairs, held: Records, free: Records) -> tuple[int, int]:
    """Return x and y. H is the subsets `held`, and `free` is one subset that has a point."""
    top, cell = pairs.heap[0], free[0].cell
    while True:
        x, y, subset = as_int64(top.x), as_int64(top.y), as_int64(top.subset)
        if x != NOBODY and not trees.taken[x]:
            return x, y
        _pop(trees, pairs)
        if subset == NOBODY:
            trees.nearest[0] = np.inf
            x = search(trees, free, y, len(free))
            _push(trees, pairs, trees.nearest[0], x, y, subset)
        elif cell_trees.sees_node(held[subset], trees.nodes[y]):
            child = cell_trees.first_child(trees, y)
            if child:
                for node in range(child, child + 2):
                    push_node(trees, pairs, subset, node, cell)
                continue
            for at in range(as_int64(trees.nodes[y].start), trees.nodes[y].distinct):
                if cell_trees.sees_point(held[subset], trees.taken[at]):
                    push_point(trees, pairs, at, cell)


@lean_kernel
def _distance_sum(
    trees: CellTrees, held: Records, x: int, position: int, k: int, radius: float
) -> tuple[float, int]:
    """S, with no distance counted as more than `radius`, and the nearest point of H within it."""
    for at in range(k):
        trees.nearest[at] = radius * radius
    nearest = search(trees, held, position, k)
    if position != x and squared_distance(trees, position, x) < trees.nearest[0]:
        cell_trees.keep_nearest(trees.nearest, k, squared_distance(trees, position, x))
    total = 0.0
    for at in range(k):
        total += math.sqrt(trees.nearest[at]) if trees.nearest[at] < radius * radius else radius
    return total, nearest


@inline
def passes(
    trees: CellTrees, held: Records, x: int, y: int, k: int, epsilon: float, stride: float
) -> tuple[bool, int]:
    """Return whether (S(x) / S(y)) / (S(y) / S(z)) <= ε, and z. `stride` is a usual |x - y|.

    S is k-Lipschitz, so a lower bound for S(y) often settles the test. A search close around y
    gives one, at a fraction of the cost of three whole searches.
    """
    to_x = math.sqrt(squared_distance(trees, x, y))
    radius = 2 * stride / math.log(min(epsilon, 4.0))
    if radius > 0.5 * math.sqrt(k) * stride:  # nearly as far as the k-th neighbour
        radius = np.inf
    while True:
        at_y, z = _distance_sum(trees, held, x, y, k, radius)
        if z != NOBODY and at_y > 0:
            to_z = math.sqrt(squared_distance(trees, y, z))
            if (1 + k * to_x / at_y) * (1 + k * to_z / at_y) <= epsilon:
                return True, z
        if radius == np.inf:
            break
        radius = np.inf
    if at_y == 0:
        return False, z
    at_x = _distance_sum(trees, held, x, x, k, radius)[0]
    at_z = _distance_sum(trees, held, x, z, k, radius)[0]
    return (at_x / at_y) / (at_y / at_z) <= epsilon * ROUNDING, z
