"""A k-d tree with midpoint splits, and the search for nearest neighbours in it."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.kernel import as_int64, inline, kernel, lean_kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import UNWATCHED, Progress, stop_requested

BUCKET = 12  # fewer places than this are quicker to scan than to split
BRANCH = 1 << 16  # places that stay in the processor's cache


class Tree(NamedTuple):
    places: FloatArray  # in the tree's order
    order: Int32Array  # their original rows
    nodes: Int32Array  # start, stop and first child (0 for none); the second child follows it
    boxes: FloatArray  # (nodes, 2, axes)


class Neighbours(NamedTuple):
    """Nearest first. A place is its own first neighbour."""

    cells: Int32Array  # (places, k)
    distances: FloatArray


def build_tree(places: FloatArray, progress: Progress = UNWATCHED, bucket: int = BUCKET) -> Tree:
    """Large nodes are split level by level, and then each branch whole, on all cores."""
    count, axes = places.shape
    nodes, boxes = np.zeros((2 * count, 3), np.int32), np.empty((2 * count, 2, axes))
    tree = Tree(places.copy(), np.arange(count, dtype=np.int32), nodes, boxes)
    nodes[0, 1], waiting = count, [0]

    def split(at: int, _: int) -> int:
        return _split(tree, waiting[at], bucket)

    while waiting:
        children = WORKERS.blocks(split, len(waiting), progress, 1)
        waiting = [child + side for child in children if child for side in (0, 1)]
    return tree


def nearest(tree: Tree, queries: FloatArray, k: int, progress: Progress) -> Neighbours:
    found = Neighbours(np.empty((len(queries), k), np.int32), np.empty((len(queries), k)))

    def search(start: int, stop: int) -> None:
        part = slice(start, stop)
        _search(tree, queries[part], found.cells[part], found.distances[part], progress.flag)

    WORKERS.slices(search, len(queries), grain=1_000)
    progress.check()
    return found


@inline
def fit_box(places: FloatArray, start: int, stop: int, boxes: FloatArray, node: int) -> bool:
    """Bound the places from start to stop in a node's box. Return whether any two differ."""
    differ = False
    if places.shape[1] == 2:  # both axes in one pass
        left = right = places[start, 0]
        low = high = places[start, 1]
        for row in range(np.uint64(start), np.uint64(stop)):
            left, right = min(left, places[row, 0]), max(right, places[row, 0])
            low, high = min(low, places[row, 1]), max(high, places[row, 1])
        boxes[node, 0, 0], boxes[node, 1, 0] = left, right
        boxes[node, 0, 1], boxes[node, 1, 1] = low, high
        return bool((left < right) | (low < high))
    for axis in range(places.shape[1]):
        low = high = places[start, axis]
        for row in range(start, stop):
            value = places[np.uint64(row), axis]
            low, high = min(low, value), max(high, value)
        boxes[node, 0, axis], boxes[node, 1, axis] = low, high
        differ |= low < high
    return differ


@inline
def _longest_side(boxes: FloatArray, node: int) -> tuple[int, float]:
    longest, length = 0, 0.0
    for axis in range(boxes.shape[2]):
        if boxes[node, 1, axis] - boxes[node, 0, axis] > length:
            longest, length = axis, boxes[node, 1, axis] - boxes[node, 0, axis]
    return longest, length


@inline
def _swap(places: FloatArray, order: Int32Array, one: np.uint64, other: np.uint64) -> None:
    places[one, 0], places[other, 0] = places[other, 0], places[one, 0]
    if places.shape[1] > 1:
        places[one, 1], places[other, 1] = places[other, 1], places[one, 1]
    for axis in range(2, places.shape[1]):
        places[one, axis], places[other, axis] = places[other, axis], places[one, axis]
    order[one], order[other] = order[other], order[one]


@inline
def split_box(
    places: FloatArray, order: Int32Array, start: int, stop: int, boxes: FloatArray, node: int
) -> int:
    """Partition differing places at the middle of their box's longest side. Return the cut."""
    longest, length = _longest_side(boxes, node)
    middle = boxes[node, 0, longest] + length / 2
    if middle >= boxes[node, 1, longest]:  # the ends are neighbouring floats
        middle = boxes[node, 0, longest]
    cut = start
    for row in range(start, stop):  # always swapping is quicker than an unforeseeable branch
        below = places[row, longest] <= middle
        _swap(places, order, np.uint64(row), np.uint64(cut))
        cut += below
    return cut


@lean_kernel
def _split(tree: Tree, node: int, bucket: int) -> int:
    """Split a large node once and return its first child, or a branch down to its leaves.

    A branch's nodes take the slots from 2 * start + 2 to 2 * stop, which leaves those at
    2 * cut for a large node's children. So no two threads want the same slot.
    """
    places, order, nodes, boxes = tree
    following = free = 2 * as_int64(nodes[node, 0]) + 2
    while True:
        start, stop = as_int64(nodes[node, 0]), as_int64(nodes[node, 1])
        if fit_box(places, start, stop, boxes, node) and stop - start > bucket:
            cut = split_box(places, order, start, stop, boxes, node)
            child = nodes[node, 2] = 2 * cut if stop - start > BRANCH else free
            nodes[child, 0], nodes[child, 1] = start, cut
            nodes[child + 1, 0], nodes[child + 1, 1] = cut, stop
            if stop - start > BRANCH:
                return child
            free += 2
        else:  # an insertion sort, so that the order of the rows leaves no trace
            axis = _longest_side(boxes, node)[0]
            for row in range(start + 1, stop):
                while row > start and places[row - 1, axis] > places[row, axis]:
                    _swap(places, order, np.uint64(row - 1), np.uint64(row))
                    row -= 1
        if following == free:
            return 0
        node, following = following, following + 1


@inline
def squared_to_box(boxes: FloatArray, node: int, queries: FloatArray, query: int) -> float:
    squared = 0.0
    for axis in range(queries.shape[1]):
        at = queries[query, axis]
        squared += max(boxes[node, 0, axis] - at, at - boxes[node, 1, axis], 0.0) ** 2
    return squared


@inline
def _room_in_box(boxes: FloatArray, node: int, queries: FloatArray, query: int) -> float:
    """From a query to the nearest wall of a node's box, or negative if it lies outside."""
    room = np.inf
    for axis in range(queries.shape[1]):
        at = queries[query, axis]
        room = min(room, at - boxes[node, 0, axis], boxes[node, 1, axis] - at)
    return room


@kernel
def _search(
    tree: Tree, queries: FloatArray, cells: Int32Array, distances: FloatArray, flag: Int32Array
) -> None:
    """Visit the nearer child first, and skip nodes beyond the k-th nearest place so far.

    A search starts in the smallest box around the query, found from that of the query before, and
    climbs only while a nearer place could lie outside. So queries in a tree's order are quickest.
    """
    places, order, nodes, boxes = tree
    k = cells.shape[1]
    waiting, bounds = np.empty(len(places) + 1, np.int32), np.empty(len(places) + 1)
    path, last = np.empty(len(places) + 1, np.int32), 0  # from the root to that box
    path[0] = 0
    for query in range(len(queries)):
        if stop_requested(flag):
            return
        while last:
            if _room_in_box(boxes, path[last], queries, query) >= 0:
                break
            last -= 1
        while nodes[path[last], 2]:
            room = _room_in_box(boxes, nodes[path[last], 2], queries, query)
            child = nodes[path[last], 2] + (room < 0)
            if _room_in_box(boxes, child, queries, query) < 0:
                break
            last += 1
            path[last] = child
        waiting[0], bounds[0], depth, held, worst, level = path[last], 0.0, 1, 0, np.inf, last
        while depth or level:
            if depth:
                depth -= 1
            elif _room_in_box(boxes, path[level], queries, query) ** 2 >= worst:
                break
            else:
                level -= 1
                waiting[0] = 2 * nodes[path[level], 2] + 1 - path[level + 1]  # the sibling
                bounds[0] = squared_to_box(boxes, waiting[0], queries, query)
            node = waiting[depth]
            if bounds[depth] >= worst:
                continue
            child = nodes[node, 2]
            if child:
                left = squared_to_box(boxes, child, queries, query)
                right = squared_to_box(boxes, child + 1, queries, query)
                waiting[depth], bounds[depth] = child + (left <= right), max(left, right)
                waiting[depth + 1], bounds[depth + 1] = child + (left > right), min(left, right)
                depth += 2
                continue
            for row in range(nodes[node, 0], nodes[node, 1]):
                squared = 0.0
                for axis in range(queries.shape[1]):
                    squared += (places[row, axis] - queries[query, axis]) ** 2
                if squared < worst:
                    slot = min(held, k - 1)
                    while slot and distances[query, slot - 1] > squared:
                        distances[query, slot] = distances[query, slot - 1]
                        cells[query, slot] = cells[query, slot - 1]
                        slot -= 1
                    distances[query, slot], cells[query, slot] = squared, order[row]
                    held += 1
                    if held >= k:
                        worst = distances[query, k - 1]
        for slot in range(k):
            distances[query, slot] = np.sqrt(distances[query, slot])


@inline
def runs_near(tree: Tree, centre: FloatArray, radius: float, runs: Int32Array) -> int:
    """Write runs of the tree's rows, ascending, that hold every place within `radius` of
    centre[0], and some others. Return their number. The end of `runs` is working space."""
    nodes, boxes, count, top = tree.nodes, tree.boxes, 0, len(runs) - 1
    runs[top, 0] = 0
    while top < len(runs):
        node = runs[top, 0]
        top += 1
        if squared_to_box(boxes, node, centre, 0) > radius**2:
            continue
        start, stop, child = nodes[node, 0], nodes[node, 1], nodes[node, 2]
        if child and stop - start > 2 * BUCKET and top - count > 2:
            top -= 2
            runs[top, 0], runs[top + 1, 0] = child, child + 1
        elif count and (runs[count - 1, 1] == start or top - count <= 1):
            runs[count - 1, 1] = stop
        else:
            runs[count, 0], runs[count, 1] = start, stop
            count += 1
    return count
