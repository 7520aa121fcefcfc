"""A k-d tree in each cell, split only where border extraction looks into it.

Points are known by their position in `Tree.order`. A search covers *sources*: each is a cell, of
which it sees the points taken from the group SINCE on, and the untaken ones if UNTAKEN_TOO.
"""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.spatial.counting_sort import sort_members
from gridlens.engine.spatial.grid import Grid

LEAF = 24  # points that are quicker scanned than split
NEVER = 2**31 - 1  # later than any group
NOBODY = -1
# Columns of `Tree.nodes`. The children are CHILD and CHILD + 1. Positions from DISTINCT to STOP
# are copies of START. LATEST is the last group to take a point.
START, DISTINCT, STOP, CHILD, UNTAKEN, LATEST = range(6)
ROOT, SINCE, UNTAKEN_TOO = range(3)  # columns of a table of sources
_MAX_DEPTH = 6 * 2200  # a split halves an axis, which floats allow only so often


class Tree(NamedTuple):
    coords: FloatArray  # for each point
    cell_of: Int32Array
    order: Int32Array  # the point at each position; a cell's points lie together
    starts: Int64Array  # each cell's first position
    places: FloatArray  # the coordinates at each position, once its cell is opened
    taken: Int32Array  # for each position, the group that took it from its cell, or 0
    nodes: Int32Array  # a cell's root has the cell's number
    boxes: FloatArray  # (nodes, 2, axes)
    used: Int64Array  # [the number of nodes]
    stack: Int32Array
    nearest: FloatArray  # a max-heap of squared distances


def make_tree(grid: Grid, coords: FloatArray, progress: Progress) -> Tree:
    capacity = len(grid.counts) + int(grid.counts[grid.counts > LEAF].sum()) // 6
    return Tree(
        coords,
        grid.cell_of,
        *sort_members(grid.cell_of, grid.counts, progress)[::-1],
        np.empty(coords.shape),
        np.zeros(len(coords), np.int32),
        np.zeros((capacity, 6), np.int32),
        np.empty((capacity, 2, coords.shape[1])),
        np.array([len(grid.counts)], np.int64),
        np.empty(_MAX_DEPTH, np.int32),
        np.empty(int(np.sqrt(grid.masses.max())) + 2),
    )


@lean_kernel
def _fit_node(tree: Tree, node: int, start: int, stop: int) -> None:
    """Make a leaf of the untaken points from start to stop."""
    spread = False
    for axis in range(tree.places.shape[1]):
        low = high = tree.places[start, axis]
        for at in range(start, stop):
            value = tree.places[np.uint64(at), axis]
            low, high = min(low, value), max(high, value)
        tree.boxes[node, 0, axis], tree.boxes[node, 1, axis] = low, high
        spread |= low < high
    tree.nodes[node, START], tree.nodes[node, STOP] = start, stop
    tree.nodes[node, DISTINCT] = stop if spread else start + 1
    tree.nodes[node, UNTAKEN] = stop - start


@inline
def open_cell(tree: Tree, cell: int) -> None:
    if not tree.nodes[cell, STOP]:
        for at in range(tree.starts[cell], tree.starts[cell + 1]):
            for axis in range(tree.places.shape[1]):
                tree.places[at, axis] = tree.coords[tree.order[at], axis]
        _fit_node(tree, cell, tree.starts[cell], tree.starts[cell + 1])


@lean_kernel
def _split(tree: Tree, node: int) -> None:
    """Cut a leaf across the middle of its longest side."""
    places, order, boxes = tree.places, tree.order, tree.boxes
    longest, length = 0, 0.0
    for axis in range(places.shape[1]):
        if boxes[node, 1, axis] - boxes[node, 0, axis] > length:
            longest, length = axis, boxes[node, 1, axis] - boxes[node, 0, axis]
    cut = boxes[node, 0, longest] + length / 2
    if cut >= boxes[node, 1, longest]:
        cut = boxes[node, 0, longest]
    start, stop = as_int64(tree.nodes[node, START]), as_int64(tree.nodes[node, STOP])
    middle = start
    for at in range(start, stop):  # always swapping is quicker than an unforeseeable branch
        below = places[at, longest] <= cut
        for axis in range(places.shape[1]):
            places[at, axis], places[middle, axis] = places[middle, axis], places[at, axis]
        order[at], order[middle] = order[middle], order[at]
        middle += below
    child = tree.nodes[node, CHILD] = tree.used[0]
    tree.used[0] += 2
    _fit_node(tree, child, start, middle)
    _fit_node(tree, child + 1, middle, stop)


@inline
def first_child(tree: Tree, node: int) -> int:
    """0 for a leaf. Once the nodes run out, large leaves stay: slower, and still right."""
    crowded = tree.nodes[node, DISTINCT] - tree.nodes[node, START] > LEAF
    if crowded and not tree.nodes[node, CHILD] and tree.used[0] + 2 <= len(tree.nodes):
        _split(tree, node)
    return as_int64(tree.nodes[node, CHILD])


@inline
def take(tree: Tree, cell: int, position: int, group: int) -> int:
    """Take a point that a search found, with any stack that it heads. Return how many."""
    leaf = cell
    while tree.nodes[leaf, CHILD]:
        leaf = tree.nodes[leaf, CHILD]
        leaf += position >= tree.nodes[leaf, STOP]
    copies = 1 + tree.nodes[leaf, STOP] - tree.nodes[leaf, DISTINCT]
    for at in range(position, position + copies):
        tree.taken[at] = group
    while True:
        tree.nodes[cell, UNTAKEN] -= copies
        tree.nodes[cell, LATEST] = group
        if cell == leaf:
            return as_int64(copies)
        cell = tree.nodes[cell, CHILD]
        cell += position >= tree.nodes[cell, STOP]


@inline
def sees_node(tree: Tree, sources: Int64Array, source: int, node: int) -> bool:
    untaken = (sources[source, UNTAKEN_TOO] != 0) & (tree.nodes[node, UNTAKEN] > 0)
    return bool(untaken | (tree.nodes[node, LATEST] >= sources[source, SINCE]))


@inline
def sees_point(tree: Tree, sources: Int64Array, source: int, at: int) -> bool:
    untaken = (sources[source, UNTAKEN_TOO] != 0) & (tree.taken[at] == 0)
    return bool(untaken | (tree.taken[at] >= sources[source, SINCE]))


@inline
def squared_distance(tree: Tree, one: int, other: int) -> float:
    total = 0.0
    for axis in range(tree.places.shape[1]):
        step = tree.places[np.uint64(one), axis] - tree.places[np.uint64(other), axis]
        total += step * step
    return total


@inline
def squared_gap(tree: Tree, position: int, node: int) -> float:
    """From a point to a node's box."""
    total = 0.0
    for axis in range(tree.places.shape[1]):
        value = tree.places[position, axis]
        gap = max(tree.boxes[node, 0, axis] - value, value - tree.boxes[node, 1, axis], 0.0)
        total += gap * gap
    return total


@lean_kernel
def compare(tree: Tree, one: int, other: int) -> int:
    """The order that breaks ties, by cell and then by coordinates: below 0 if `one` is first."""
    cells = tree.cell_of[tree.order[one]] - tree.cell_of[tree.order[other]]
    for axis in range(tree.places.shape[1]):
        if not cells and tree.places[one, axis] != tree.places[other, axis]:
            return -1 if tree.places[one, axis] < tree.places[other, axis] else 1
    return as_int64(cells)


@inline
def keep_nearest(nearest: FloatArray, k: int, squared: float) -> None:
    """Put a smaller value in the place of the heap's largest."""
    at, child = 0, 1
    while child < k:
        child += (child + 1 < k) & (nearest[child + 1] > nearest[child])
        if nearest[child] <= squared:
            break
        nearest[at] = nearest[child]
        at, child = child, 2 * child + 1
    nearest[at] = squared


@lean_kernel
def search(tree: Tree, sources: Int64Array, position: int, k: int) -> int:
    """Return the nearest other point, and bring the k least squared distances into `nearest`.

    Only points within the values that are in `tree.nearest` at the start are seen.
    """
    best, least = as_int64(NOBODY), np.inf
    for turn in range(len(sources)):
        source = turn - 1 if turn else len(sources) - 1  # the newest is the likeliest
        tree.stack[0], depth = sources[source, ROOT], 1
        while depth:
            depth -= 1
            node = as_int64(tree.stack[depth])
            if not sees_node(tree, sources, source, node):
                continue
            if squared_gap(tree, position, node) > tree.nearest[0]:
                continue
            child = first_child(tree, node)
            if child:
                later = squared_gap(tree, position, child) <= squared_gap(tree, position, child + 1)
                tree.stack[depth], tree.stack[depth + 1] = child + later, child + 1 - later
                depth += 2
                continue
            copies = 1 + tree.nodes[node, STOP] - tree.nodes[node, DISTINCT]
            for at in range(as_int64(tree.nodes[node, START]), tree.nodes[node, DISTINCT]):
                squared = squared_distance(tree, position, at)
                others = copies - (at == position)
                if (
                    (squared <= tree.nearest[0])
                    & sees_point(tree, sources, source, at)
                    & (others > 0)
                ):
                    if squared < least or (squared == least and compare(tree, at, best) < 0):
                        best, least = at, squared
                    while others and squared < tree.nearest[0]:
                        keep_nearest(tree.nearest, k, squared)
                        others -= 1
    return best
