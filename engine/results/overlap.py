"""How many points each class of one labelling shares with each class of another."""

from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress, stop_requested
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.spatial.counting_sort import find_members


@dataclass(frozen=True, eq=False)
class Overlap:
    """A sparse contingency table. Class 0 is noise, and class c + 1 is cluster c."""

    first: Int32Array  # for each pair of classes that share points
    second: Int32Array
    shared: Int64Array
    first_sizes: Int64Array  # for each class
    second_sizes: Int64Array

    def adjusted_rand_index(self) -> float:
        """Hubert and Arabie's index, with noise as one class."""
        both, first, second = map(_pairs, (self.shared, self.first_sizes, self.second_sizes))
        count = int(self.first_sizes.sum())
        every = count * (count - 1) // 2
        room = every * (first + second) - 2 * first * second
        return 2 * (every * both - first * second) / room if room else 1.0

    def best_jaccard(self) -> FloatArray:
        """For each cluster of the first labelling, its likeness to the closest of the second."""
        union = self.first_sizes[self.first] + self.second_sizes[self.second] - self.shared
        likeness = np.where(self.second > 0, self.shared / union, 0.0)
        best = np.zeros(len(self.first_sizes))
        keep_best(self.first, self.second, likeness, best, np.zeros(len(best), np.int32))
        return best[1:]


def find_overlap(first: Int32Array, second: Int32Array, progress: Progress) -> Overlap:
    """A label below -1 on either side leaves that point out."""
    stage = tr("Comparing labels")
    require_memory(24 * len(first), stage)
    classes = np.empty(len(first), np.int32)
    for block in progress.blocks(len(first), stage):
        classes[block] = np.where(second[block] < -1, -1, first[block] + 1)
    members = find_members(classes, max(int(first.max()), 0) + 2, progress)
    second_sizes = np.zeros(max(int(second.max()), 0) + 2, np.int64)
    room = min(len(members.points), len(members.starts) * len(second_sizes))
    ours, theirs, shared = (
        np.empty(room, np.int32),
        np.empty(room, np.int32),
        np.empty(room, np.int64),
    )
    place = np.full(len(second_sizes), -1, np.int64)
    used = _tally(*members, second, place, ours, theirs, shared, second_sizes, progress.flag)
    progress.check()
    return Overlap(ours[:used], theirs[:used], shared[:used], np.diff(members.starts), second_sizes)


def _pairs(sizes: Int64Array) -> int:
    return int(np.dot(sizes, sizes) - sizes.sum()) // 2


@kernel
def _tally(
    starts: Int64Array,
    points: Int32Array,
    second: Int32Array,
    place: Int64Array,
    ours: Int32Array,
    theirs: Int32Array,
    shared: Int64Array,
    second_sizes: Int64Array,
    flag: Int32Array,
) -> int:
    """List the pairs class by class. `place` is where each second class was last listed."""
    used = 0
    for own in range(len(starts) - 1):
        begun = used
        for index in range(starts[own], starts[own + 1]):
            if stop_requested(flag):
                return used
            other = second[points[index]] + 1
            if place[other] < begun:
                place[other] = used
                ours[used], theirs[used], shared[used] = own, other, 0
                used += 1
            shared[place[other]] += 1
            second_sizes[other] += 1
    return used


@kernel
def keep_best(
    own: Int32Array, other: Int32Array, scores: FloatArray, best: FloatArray, partner: Int32Array
) -> None:
    """Find each class's highest score above 0, and its partner. Ties go to the lower class."""
    for pair in range(len(own)):
        one, score = own[pair], scores[pair]
        if score > best[one] or (score == best[one] > 0 and other[pair] < partner[one]):
            best[one], partner[one] = score, other[pair]
