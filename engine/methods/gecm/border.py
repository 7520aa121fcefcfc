"""Border extraction: the nearest pair of a free point x and a point y in H, and the test of x.

The pair comes from a best-first search. A heap holds one entry for each part of H. It starts as a
node, with a lower bound for its distance, and is opened only when it comes to the top: into
children, points, and then pairs.

Each cell has a k-d tree, split only where the search looks into it. Points are known by their
position in `CellTrees.order`, where a cell is added when it is opened. Most never are.
"""

import math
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

ROUNDING = 1 + 1e-12  # a ratio that equals ε passes, in whatever order its sums were added

PAIR = record_type(
    squared=np.float64,
    x=np.int32,  # or NOBODY, while it is yet to be found
    y=np.int32,
    subset=np.int32,  # of H, in which y is a node; or NOBODY, once y is a point
)


class CellTrees(NamedTuple):
    coords: FloatArray  # for each point
    cell_of: Int32Array
    starts: Int64Array  # with `members`, the points of each cell
    members: Int32Array
    order: Int32Array  # the point at each position
    places: FloatArray  # the coordinates at each position
    taken: Int32Array  # for each position, the group that took it from its cell, or 0
    nodes: Records  # a cell's root has the cell's number
    boxes: FloatArray  # (nodes, 2, axes)
    used: Int64Array  # [the number of nodes, and of positions]
    stack: Int32Array
    nearest: FloatArray  # a max-heap of squared distances


def make_trees(grid: Grid, coords: FloatArray, by_cell: Members) -> CellTrees:
    capacity = len(grid.counts) + int(grid.counts[grid.counts > LEAF].sum()) // 6
    return CellTrees(
        coords,
        grid.cell_of,
        *by_cell,
        np.empty(len(coords), np.int32),
        np.empty(coords.shape),
        np.zeros(len(coords), np.int32),
        np.zeros(capacity, NODE),
        np.empty((capacity, 2, coords.shape[1])),
        np.array([len(grid.counts), 0], np.int64),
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
        start = stop = trees.used[1]
        for at in range(trees.starts[cell], trees.starts[cell + 1]):
            trees.order[stop] = point = trees.members[at]
            for axis in range(trees.places.shape[1]):
                trees.places[stop, axis] = trees.coords[point, axis]
            stop += 1
        trees.used[1] = stop
        _make_leaf(trees, cell, start, stop)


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


class Pairs(NamedTuple):
    heap: Records  # its last row is spare
    size: Int64Array  # [the rows in use]


@inline
def _before(trees: CellTrees, one: Any, other: Any) -> bool:
    if one.squared != other.squared:
        return bool(one.squared < other.squared)
    if min(one.x, other.x) == NOBODY:
        return bool(one.x < other.x)
    order = compare(trees, as_int64(one.x), as_int64(other.x))
    return (order or compare(trees, as_int64(one.y), as_int64(other.y))) < 0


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
        elif sees_node(held[subset], trees.nodes[y]):
            child = first_child(trees, y)
            if child:
                for node in range(child, child + 2):
                    push_node(trees, pairs, subset, node, cell)
                continue
            for at in range(as_int64(trees.nodes[y].start), trees.nodes[y].distinct):
                if sees_point(held[subset], trees.taken[at]):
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
        keep_nearest(trees.nearest, k, squared_distance(trees, position, x))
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
