"""A k-d tree in each cell, split only where border extraction looks into it.

Points are known by their position in `CellTrees.order`.
"""

from typing import Any, NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array, Records, record_type
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.spatial.counting_sort import Members
from gridlens.engine.spatial.grid import Grid
from gridlens.engine.spatial.kdtree import fit_box, split_box, squared_to_box

LEAF = 24  # points that are quicker scanned than split
NEVER = 2**31 - 1  # later than any group
NOBODY = -1
_MAX_DEPTH = 6 * 2200  # a split halves an axis, which floats allow only so often

NODE = record_type(
    start=np.int32,
    distinct=np.int32,  # the positions from here to `stop` are copies of `start`
    stop=np.int32,
    child=np.int32,  # the first of two, or 0
    untaken=np.int32,
    latest=np.int32,  # the last group to take a point
)
# What a search sees of a cell: the points taken from a group on, and perhaps the untaken ones.
SUBSET = record_type(cell=np.int64, since=np.int64, untaken=np.bool_)


class CellTrees(NamedTuple):
    coords: FloatArray  # for each point
    cell_of: Int32Array
    starts: Int64Array  # each cell's first position
    order: Int32Array  # the point at each position
    places: FloatArray  # the coordinates at each position, once its cell is opened
    taken: Int32Array  # for each position, the group that took it from its cell, or 0
    nodes: Records  # a cell's root has the cell's number
    boxes: FloatArray  # (nodes, 2, axes)
    used: Int64Array  # [the number of nodes]
    stack: Int32Array
    nearest: FloatArray  # a max-heap of squared distances


def make_trees(grid: Grid, coords: FloatArray, by_cell: Members) -> CellTrees:
    capacity = len(grid.counts) + int(grid.counts[grid.counts > LEAF].sum()) // 6
    return CellTrees(
        coords,
        grid.cell_of,
        *by_cell,
        np.empty(coords.shape),
        np.zeros(len(coords), np.int32),
        np.zeros(capacity, NODE),
        np.empty((capacity, 2, coords.shape[1])),
        np.array([len(grid.counts)], np.int64),
        np.empty(_MAX_DEPTH, np.int32),
        np.empty(int(np.sqrt(grid.masses.max())) + 2),
    )


@lean_kernel
def _make_leaf(trees: CellTrees, node: int, start: int, stop: int) -> None:
    """Bound the untaken points from start to stop."""
    leaf = trees.nodes[node]
    leaf.start, leaf.stop, leaf.untaken = start, stop, stop - start
    leaf.distinct = stop if fit_box(trees.places, start, stop, trees.boxes, node) else start + 1


@inline
def open_cell(trees: CellTrees, cell: int) -> None:
    if not trees.nodes[cell].stop:
        for at in range(trees.starts[cell], trees.starts[cell + 1]):
            for axis in range(trees.places.shape[1]):
                trees.places[at, axis] = trees.coords[trees.order[at], axis]
        _make_leaf(trees, cell, trees.starts[cell], trees.starts[cell + 1])


@lean_kernel
def _split(trees: CellTrees, node: int) -> None:
    """Give a leaf two children."""
    start, stop = as_int64(trees.nodes[node].start), as_int64(trees.nodes[node].stop)
    cut = split_box(trees.places, trees.order, start, stop, trees.boxes, node)
    child = trees.nodes[node].child = trees.used[0]
    trees.used[0] += 2
    _make_leaf(trees, child, start, cut)
    _make_leaf(trees, child + 1, cut, stop)


@inline
def first_child(trees: CellTrees, node: int) -> int:
    """0 for a leaf. Once the nodes run out, large leaves stay: slower, and still right."""
    own = trees.nodes[node]
    if own.distinct - own.start > LEAF and not own.child and trees.used[0] + 2 <= len(trees.nodes):
        _split(trees, node)
    return as_int64(own.child)


@inline
def take(trees: CellTrees, cell: int, position: int, group: int) -> int:
    """Take a point that a search found, with the copies in its leaf. Return how many."""
    nodes, leaf = trees.nodes, cell
    while nodes[leaf].child:
        leaf = nodes[leaf].child + (position >= nodes[nodes[leaf].child].stop)
    copies = 1 + nodes[leaf].stop - nodes[leaf].distinct
    for at in range(position, position + copies):
        trees.taken[at] = group
    while True:
        nodes[cell].untaken -= copies
        nodes[cell].latest = group
        if cell == leaf:
            return as_int64(copies)
        cell = nodes[cell].child + (position >= nodes[nodes[cell].child].stop)


@inline
def sees_node(subset: Any, node: Any) -> bool:
    return bool(subset.untaken & (node.untaken > 0) | (node.latest >= subset.since))


@inline
def sees_point(subset: Any, taken: int) -> bool:
    return bool(subset.untaken & (taken == 0) | (taken >= subset.since))


@inline
def squared_distance(trees: CellTrees, one: int, other: int) -> float:
    total = 0.0
    for axis in range(trees.places.shape[1]):
        step = trees.places[np.uint64(one), axis] - trees.places[np.uint64(other), axis]
        total += step * step
    return total


@lean_kernel
def compare(trees: CellTrees, one: int, other: int) -> int:
    """The order that breaks ties, by cell and then by coordinates: below 0 if `one` is first."""
    cells = trees.cell_of[trees.order[one]] - trees.cell_of[trees.order[other]]
    for axis in range(trees.places.shape[1]):
        if not cells and trees.places[one, axis] != trees.places[other, axis]:
            return -1 if trees.places[one, axis] < trees.places[other, axis] else 1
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
def search(trees: CellTrees, subsets: Records, position: int, k: int) -> int:
    """Return the nearest other point, and bring the k least squared distances into `nearest`.

    Only points within the values that are in `trees.nearest` at the start are seen.
    """
    places, boxes, stack, nearest = trees.places, trees.boxes, trees.stack, trees.nearest
    best, least = as_int64(NOBODY), np.inf
    for turn in range(len(subsets)):
        subset = subsets[turn - 1]  # the newest first, as it is the likeliest
        stack[0], depth = subset.cell, 1
        while depth:
            depth -= 1
            node = as_int64(stack[depth])
            own = trees.nodes[node]
            if not sees_node(subset, own):
                continue
            if squared_to_box(boxes, node, places, position) > nearest[0]:
                continue
            child = first_child(trees, node)
            if child:
                left = squared_to_box(boxes, child, places, position)
                later = left <= squared_to_box(boxes, child + 1, places, position)
                stack[depth], stack[depth + 1] = child + later, child + 1 - later
                depth += 2
                continue
            copies = 1 + own.stop - own.distinct
            for at in range(as_int64(own.start), own.distinct):
                squared, others = squared_distance(trees, position, at), copies - (at == position)
                if (squared <= nearest[0]) & sees_point(subset, trees.taken[at]) & (others > 0):
                    if squared < least or (squared == least and compare(trees, at, best) < 0):
                        best, least = at, squared
                    while others and squared < nearest[0]:
                        keep_nearest(nearest, k, squared)
                        others -= 1
    return best
