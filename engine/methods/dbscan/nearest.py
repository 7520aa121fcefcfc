"""The nearest core point of new points, in a k-d tree, which is quick where cells are crowded."""

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import as_int64, kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.methods.dbscan.distances import chord, exact_places
from gridlens.engine.spatial.core_distance import squared_gap
from gridlens.engine.spatial.kdtree import BUCKET, Tree, build_tree

_BLOCK = 16_384


class CoreIndex:
    def __init__(self, points: Points, rows: Int64Array, eps: float, progress: Progress) -> None:
        """`rows` are those of the core points."""
        self._space, self._rows, self._eps = points.space, rows, chord(points.space, eps)
        window = points.space.window
        # Time in the proportion that suits a tree. A power of two rounds nothing.
        self._pace = 2.0 ** round(np.log2(eps / window)) if window else 1.0
        places = self._places(points.shown[rows], points.coords[rows])
        self._tree = build_tree(places, progress) if len(rows) else None

    def find(self, shown: FloatArray, progress: Progress) -> tuple[Int32Array, FloatArray]:
        """Each point's nearest core point within eps, or -1, and its distance over eps."""
        found, squares = np.full(len(shown), -1, np.int32), np.full(len(shown), np.inf)
        if tree := self._tree:
            places = self._places(shown, self._space.to_coords(shown))
            limit, window = self._eps * self._eps, self._space.window * self._pace

            def search(start: int, stop: int) -> None:
                part = slice(start, stop)
                _search(tree, places[part], limit, window, found[part], squares[part])

            WORKERS.blocks(search, len(shown), progress, _BLOCK)
            found[found >= 0] = self._rows[tree.order[found[found >= 0]]]
        return found, np.sqrt(squares) / self._eps

    def _places(self, shown: FloatArray, coords: FloatArray) -> FloatArray:
        places = exact_places(self._space, shown, coords)
        if self._space.window:
            places[:, -1] *= self._pace
        return np.nan_to_num(places, nan=np.inf)


@kernel
def _search(
    tree: Tree,
    queries: FloatArray,
    limit: float,
    window: float,
    found: Int32Array,
    squares: FloatArray,
) -> None:
    """Depth first, the nearer child first. A tie goes to the lower coordinates, as in the run."""
    places, _, nodes, boxes = tree
    for at in range(len(queries)):
        query, least, waiting = queries[at], limit, [(0.0, as_int64(0))]
        while waiting:
            apart, node = waiting.pop()
            start, stop, child = nodes[node, 0], nodes[node, 1], as_int64(nodes[node, 2])
            if apart > least:
                continue
            if child:
                for one in range(child, child + 2):
                    waiting.append((squared_gap(boxes[one, 0], boxes[one, 1], query, window), one))
                if waiting[-1][0] > waiting[-2][0]:
                    waiting[-1], waiting[-2] = waiting[-2], waiting[-1]
                continue
            for row in range(start, stop if stop - start <= BUCKET else start + 1):  # or copies
                apart = squared_gap(places[row], places[row], query, window)
                if apart == least and found[at] >= 0:
                    axis = np.argmax(places[row] != places[found[at]])
                    if places[row, axis] > places[found[at], axis]:
                        continue
                if apart <= least:
                    found[at], squares[at], least = row, apart, apart
