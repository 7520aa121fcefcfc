"""The nearest pair of a point y in H and a free point x in one cell, as H grows.

A heap holds one entry for each part of H. It starts as a node, with a lower bound for its
distance, and is opened only when it comes to the top: into children, points, and then pairs.
"""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.methods.gecm.tree import (
    DISTINCT,
    NOBODY,
    ROOT,
    START,
    Tree,
    compare,
    first_child,
    search,
    sees_node,
    sees_point,
    squared_gap,
)


class Pairs(NamedTuple):
    """An x of NOBODY is yet to be found. Below that, y is a node of the source -2 - x."""

    squared: FloatArray
    xs: Int32Array
    ys: Int32Array
    size: Int64Array  # [the entries in use]


def make_pairs(capacity: int) -> Pairs:
    ends = np.empty((2, capacity), np.int32)
    return Pairs(np.empty(capacity), ends[0], ends[1], np.zeros(1, np.int64))


@inline
def _before(tree: Tree, pairs: Pairs, one: int, other: int) -> bool:
    if pairs.squared[one] != pairs.squared[other]:
        return bool(pairs.squared[one] < pairs.squared[other])
    x, rival = as_int64(pairs.xs[one]), as_int64(pairs.xs[other])
    if min(x, rival) < 0:
        return bool(x < rival)
    order = compare(tree, x, rival)
    return (order or compare(tree, as_int64(pairs.ys[one]), as_int64(pairs.ys[other]))) < 0


@inline
def _swap(pairs: Pairs, one: int, other: int) -> None:
    squared, xs, ys, _ = pairs
    squared[one], squared[other] = squared[other], squared[one]
    xs[one], xs[other] = xs[other], xs[one]
    ys[one], ys[other] = ys[other], ys[one]


@lean_kernel
def _push(tree: Tree, pairs: Pairs, squared: float, x: int, y: int) -> None:
    """Add an entry to the heap."""
    at = pairs.size[0]
    pairs.size[0] += 1
    pairs.squared[at], pairs.xs[at], pairs.ys[at] = squared, x, y
    while at and _before(tree, pairs, at, (at - 1) >> 1):
        _swap(pairs, at, (at - 1) >> 1)
        at = (at - 1) >> 1


@inline
def _pop(tree: Tree, pairs: Pairs) -> None:
    pairs.size[0] -= 1
    _swap(pairs, as_int64(0), pairs.size[0])
    at, child = as_int64(0), as_int64(1)
    while child < pairs.size[0]:
        child += child + 1 < pairs.size[0] and _before(tree, pairs, child + 1, child)
        if not _before(tree, pairs, child, at):
            break
        _swap(pairs, at, child)
        at, child = child, 2 * child + 1


@inline
def _push_node(tree: Tree, pairs: Pairs, source: int, node: int, cell: int) -> None:
    total = 0.0
    for axis in range(tree.boxes.shape[2]):
        ahead = tree.boxes[node, 0, axis] - tree.boxes[cell, 1, axis]
        gap = max(ahead, tree.boxes[cell, 0, axis] - tree.boxes[node, 1, axis], 0.0)
        total += gap * gap
    _push(tree, pairs, total, -2 - source, node)


@inline
def start_pairs(tree: Tree, pairs: Pairs, held: Int64Array, cell: int) -> None:
    """Begin with H, which is the sources `held`, and the cell whose free points are wanted."""
    pairs.size[0] = 0
    for source in range(len(held)):
        _push_node(tree, pairs, source, held[source, ROOT], cell)


@inline
def add_to_pairs(tree: Tree, pairs: Pairs, y: int, cell: int) -> None:
    _push(tree, pairs, squared_gap(tree, y, cell), as_int64(NOBODY), y)


@lean_kernel
def nearest_pair(tree: Tree, pairs: Pairs, held: Int64Array, free: Int64Array) -> tuple[int, int]:
    """Return x and y. `free` is one source, which must see a point."""
    cell = free[0, ROOT]
    while True:
        x, y = as_int64(pairs.xs[0]), as_int64(pairs.ys[0])
        if x >= 0 and not tree.taken[x]:
            return x, y
        _pop(tree, pairs)
        if x >= NOBODY:
            tree.nearest[0] = np.inf
            x = search(tree, free, y, len(free))
            _push(tree, pairs, tree.nearest[0], x, y)
        elif sees_node(tree, held, -2 - x, y):
            child = first_child(tree, y)
            if child:
                for node in range(child, child + 2):
                    _push_node(tree, pairs, -2 - x, node, cell)
                continue
            for at in range(as_int64(tree.nodes[y, START]), tree.nodes[y, DISTINCT]):
                if sees_point(tree, held, -2 - x, at):
                    add_to_pairs(tree, pairs, at, cell)
