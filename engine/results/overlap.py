"""How many points each class of one labelling shares with each class of another."""

from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.spatial.hashing import count_keys
from gridlens.engine.spatial.rand_index import adjusted_rand

ABSENT = -2  # the label of a row that took no part


@dataclass(frozen=True, eq=False)
class Overlap:
    """A sparse contingency table. Class 0 is noise, and class c + 1 is cluster c."""

    first: Int32Array  # for each pair of classes that share points
    second: Int32Array
    shared: Int64Array
    first_sizes: Int64Array  # for each class
    second_sizes: Int64Array

    def adjusted_rand_index(self) -> float:
        """With noise as one class."""
        every = max(_pairs(self.shared.sum(keepdims=True)), 1)
        sizes = self.shared, self.first_sizes, self.second_sizes
        return float(adjusted_rand(*(_pairs(each) / every for each in sizes)))

    def best_jaccard(self) -> FloatArray:
        """For each cluster of the first labelling, its likeness to the closest of the second.

        That is (J - E) / (1 - E), where J is their Jaccard index and E that of two unrelated sets
        of their sizes. It is 0 for a cluster of all points, which chance would match too.
        """
        ours, theirs = self.first_sizes[self.first], self.second_sizes[self.second]
        by_chance = ours * (theirs / max(int(self.shared.sum()), 1))
        found, expected = (both / (ours + theirs - both) for both in (self.shared, by_chance))
        told = (self.second > 0) & (expected < 1)
        likeness = np.divide(found - expected, 1 - expected, np.zeros(len(told)), where=told)
        best = np.zeros(len(self.first_sizes))
        keep_best(self.first, self.second, likeness, best, np.zeros(len(best), np.int32))
        return best[1:]

    def partners(self, marks_noise: bool = True) -> Int32Array:
        """For each first class, the second label, or ABSENT. Noise pairs with noise if so marked.

        Two classes are partners when each shares more points with the other than with any third.
        """
        scores = self.shared.astype(np.float64)
        if marks_noise:
            scores *= (self.first == 0) == (self.second == 0)

        def favourites(own: Int32Array, other: Int32Array, count: int) -> Int32Array:
            partner = np.full(count, -1, np.int32)
            keep_best(own, other, scores, np.zeros(count), partner)
            return partner

        ours = favourites(self.first, self.second, len(self.first_sizes))
        theirs = favourites(self.second, self.first, len(self.second_sizes))
        mutual = (ours >= 0) & (theirs[ours] == np.arange(len(ours)))
        return np.where(mutual, ours - 1, ABSENT).astype(np.int32)

    def share_moved(self) -> float:
        """Of the points in a cluster on either side, those whose two classes are not partners."""
        moved = self.shared[self.partners()[self.first] != self.second - 1].sum()
        return float(moved / max(self.shared[self.first + self.second > 0].sum(), 1))


def find_overlap(first: Int32Array, second: Int32Array, progress: Progress) -> Overlap:
    """A label below -1 on either side leaves that point out."""
    stage = tr("Comparing labels")
    require_memory(24 * len(first), stage)
    progress.report(stage)

    def keys_of(rows: slice) -> Int64Array:
        high = first[rows].astype(np.int64) + 1 << 32
        return np.asarray(high + np.maximum(second[rows] + 2, 0))

    pairs = count_keys(keys_of, np.empty(len(first), np.int32), progress)
    ours, theirs = (pairs["key"] >> 32).astype(np.int32), pairs["key"].astype(np.int32) - 1
    kept = (ours >= 0) & (theirs >= 0)
    ours, theirs, shared = ours[kept], theirs[kept], pairs["count"][kept].astype(np.int64)
    sizes = (
        np.bincount(classes, shared, max(int(labels.max()), 0) + 2).astype(np.int64)
        for classes, labels in ((ours, first), (theirs, second))
    )
    return Overlap(ours, theirs, shared, *sizes)


def _pairs(sizes: Int64Array) -> int:
    return int(np.dot(sizes, sizes) - sizes.sum()) // 2


@kernel
def keep_best(
    own: Int32Array, other: Int32Array, scores: FloatArray, best: FloatArray, partner: Int32Array
) -> None:
    """Find each class's highest score above 0, and its partner. Ties go to the lower class."""
    for pair in range(len(own)):
        one, score = own[pair], scores[pair]
        if score > best[one] or (score == best[one] > 0 and other[pair] < partner[one]):
            best[one], partner[one] = score, other[pair]
