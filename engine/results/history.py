"""A method's clusters, and what each of the user's corrections made of them.

Points that no correction has told apart form a piece. A stage labels pieces, so undoing a
correction, or keeping a hundred, costs no array as long as the points.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, Float32Array, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.methods.method import Clustering, Excess
from gridlens.engine.methods.numbering import spread_labels
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.results.corrections import Correction
from gridlens.engine.results.overlap import keep_best
from gridlens.engine.spatial.hashing import count_keys


class Stage(NamedTuple):
    labels: Int32Array  # for each piece
    parents: Int32Array  # for each cluster: the one that it was found inside, or NOISE
    heirs: Int32Array  # for each cluster of the stage before: the one that continues it, or NOISE
    touched: BoolArray  # for each piece: whether the correction bears on it

    def with_pieces(self, sources: Int32Array) -> Stage:
        """With further pieces, each of which was part of one of these."""
        labels, touched = (np.r_[own, own[sources]] for own in (self.labels, self.touched))
        return self._replace(labels=labels, touched=touched)


class Grouped(NamedTuple):
    """Point i has the label `group_labels[groups[i]]`."""

    groups: Int32Array
    group_labels: Int32Array
    sizes: Int64Array


@memoised(4)
def basis_of(found: Clustering) -> str:
    """Corrections name clusters by number, so they hold only for the very same labels."""
    return f"{zlib.crc32(np.ascontiguousarray(found.labels, '<i4').data):08x}"


def follow(numbers: Int32Array, labels: Int32Array) -> Int32Array:
    """`numbers[labels]`, with noise left as it is."""
    return np.append(numbers, NOISE).astype(np.int32)[labels]


@dataclass(frozen=True, eq=False)
class History:
    base: Clustering  # as the method found it
    corrections: tuple[Correction, ...]
    pieces: Int32Array  # for each point
    counts: Int64Array  # of each piece's points
    stages: tuple[Stage, ...]  # the method's, and then one for each correction

    @classmethod
    def start(cls, base: Clustering) -> History:
        labels = np.arange(-1, len(base.sizes), dtype=np.int32)
        parents = (
            np.full(len(base.sizes), NOISE, np.int32) if base.parents is None else base.parents
        )
        counts = np.r_[len(base.labels) - base.sizes.sum(), base.sizes]
        found = Stage(labels, parents, labels[1:], np.zeros(len(labels), np.bool_))
        return cls(base, (), base.labels + 1, counts, (found,))

    def first(self, count: int) -> History:
        """With only so many of the corrections."""
        return replace(self, corrections=self.corrections[:count], stages=self.stages[: count + 1])

    def grouped(self, stage: int = -1) -> Grouped:
        labels, parents, *_ = self.stages[stage]
        sizes = np.bincount(labels + 1, self.counts, len(parents) + 1)[1:]
        return Grouped(self.pieces, labels, sizes.astype(np.int64))

    def divided(
        self, points: Int64Array, parts: Int32Array, progress: Progress
    ) -> tuple[History, Int32Array]:
        """Give these points new pieces, which come last, and return the part of each of those."""
        slots, old = np.empty(len(points), np.int32), self.pieces.take(points)
        found = count_keys(lambda at: parts[at].astype(np.int64) << 32 | old[at], slots, progress)
        sources, pieces = old[found["first"]], self.pieces.copy()
        pieces[points] = slots + len(self.counts)
        counts = np.r_[self.counts, found["count"]]
        np.subtract.at(counts, sources, found["count"])
        stages = tuple(one.with_pieces(sources) for one in self.stages)
        return replace(self, pieces=pieces, counts=counts, stages=stages), parts[found["first"]]

    def then(self, correction: Correction, labels: Int32Array, parents: Int32Array) -> History:
        """Add a stage, given in the numbers of the last one and further numbers for new clusters.

        Clusters are numbered by falling size again, unless they were given with their numbers.
        """
        before, count = self.stages[-1], len(parents)
        sizes = np.bincount(labels + 1, self.counts, count + 1)[1:]
        heirs = np.arange(len(before.parents), dtype=np.int32)
        if correction.verb != "inside":
            most = self._most(labels)  # a parent needs no points of its own to go on
            heirs = np.where((most == NOISE) & np.isin(heirs, parents), heirs, most)
            parents = follow(heirs, parents)
            parents[parents == np.arange(count)] = NOISE
        order = np.arange(count)
        if not self.base.names:
            order = np.flatnonzero((sizes > 0) | np.isin(order, parents[sizes > 0]))
            order = order[np.argsort(-sizes[order], kind="stable")]
        numbers = np.full(count, NOISE, np.int32)
        numbers[order] = np.arange(len(order))
        touched = labels != before.labels
        if correction.verb in ("merge", "split"):
            touched |= np.isin(labels, correction.clusters)
        labels, parents, heirs = (follow(numbers, one) for one in (labels, parents[order], heirs))
        stage = Stage(labels, parents, heirs, touched)
        return replace(
            self, corrections=(*self.corrections, correction), stages=(*self.stages, stage)
        )

    def _most(self, labels: Int32Array) -> Int32Array:
        """For each cluster of the last stage, the new label of most of its points, noise apart."""
        before = self.stages[-1]
        pairs, which = np.unique(
            (before.labels.astype(np.int64) + 1) << 32 | (labels + 1), return_inverse=True
        )
        old, new = (pairs >> 32).astype(np.int32), pairs.astype(np.int32)
        best = np.zeros(len(before.parents) + 1, np.int32)
        shared = np.bincount(which, self.counts).astype(float)
        keep_best(old, new, shared * (new > 0), np.zeros(len(best)), best)
        return best[1:] - 1

    def earlier(self) -> Iterator[tuple[Grouped, Int32Array]]:
        """Each stage before the last, latest first, with what each of its clusters has become."""
        heirs = np.arange(len(self.stages[-1].parents), dtype=np.int32)
        for stage in reversed(range(len(self.corrections))):
            heirs = follow(heirs, self.stages[stage + 1].heirs)
            yield self.grouped(stage), heirs

    def carried(self, values: Any) -> FloatArray:
        """A figure for each of the method's clusters, for each of today's. NaN if it was edited."""
        held = self.counts > 0
        pairs = np.unique(np.c_[self.stages[0].labels, self.stages[-1].labels][held], axis=0) + 1
        alone = np.all([np.bincount(side)[side] == 1 for side in pairs.T], axis=0)
        old, new = (pairs[alone & pairs.all(axis=1)] - 1).T
        carried = np.full(len(self.stages[-1].parents), np.nan)
        carried[new] = values[old]
        return carried

    @cached_property
    def clustering(self) -> Clustering:
        """The steps, the settings and the levels remain the method's."""
        base, (groups, group_labels, sizes) = self.base, self.grouped()
        labels, parents = spread_labels(group_labels, groups), self.stages[-1].parents
        was_noise = self.stages[0].labels == NOISE

        def strength() -> Float32Array:
            assert base.strength
            return np.asarray(np.where(was_noise[groups], 1, base.strength()) * (labels != NOISE))

        return replace(
            base,
            labels=labels,
            sizes=sizes,
            groups=groups,
            group_labels=group_labels,
            parents=parents if (parents != NOISE).any() else None,
            excess=Excess(*map(self.carried, vars(base.excess).values())) if base.excess else None,
            strength=strength if base.strength else None,
        )

    def explain(self, point: int) -> tuple[str, ...]:
        """The corrections that bear on a point, and its label before them."""
        labels = [int(stage.labels[self.pieces[point]]) for stage in self.stages]
        reasons = []
        for number, (one, stage) in enumerate(zip(self.corrections, self.stages[1:], strict=True)):
            before, after = labels[number : number + 2]
            if stage.touched[self.pieces[point]]:
                text = tr(
                    "Edit {number}: {what}. It went from {before} to {after}.",
                    number=number + 1,
                    what=one.title,
                    before=_spoken(before),
                    after=_spoken(after),
                )
                reasons.append(text)
        if not reasons and labels[0] != labels[-1]:
            text = tr(
                "Edits elsewhere changed its cluster's number from {before} to {after}.",
                before=labels[0],
                after=labels[-1],
            )
            reasons.append(text)
        return tuple(reasons)


def _spoken(label: int) -> str:
    return tr("noise") if label == NOISE else tr("cluster {label}", label=label)
