"""How far two labellings of the same points agree, and where they do not."""

from dataclasses import dataclass, replace

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.results.overlap import ABSENT, find_overlap

NOISE_NAMES = ("-1", "-1.0", "-1,0", "noise")


@dataclass(frozen=True, eq=False)
class Labelling:
    """The other side of a comparison."""

    labels: Int32Array  # for each point: from 0, NOISE or ABSENT
    marks_noise: bool = True  # if not, any one of its classes may stand for noise
    names: tuple[str, ...] = ()  # of a column's classes

    @classmethod
    def of_column(
        cls, dataset: Dataset, column: int | str, progress: Progress = UNWATCHED
    ) -> Labelling:
        """Each distinct text is a class, and an empty cell is left out."""
        codes, names = dataset.column_categories(column, progress)
        label_of = np.r_[np.arange(len(names)), ABSENT].astype(np.int32)  # -1 reads the last one
        for block in progress.blocks(len(names), tr("Comparing labels"), 50_000):
            noise = np.array([name.strip().lower() in NOISE_NAMES for name in names[block]])
            label_of[block][noise] = NOISE
        return cls(label_of[codes], bool((label_of == NOISE).any()), names)

    @classmethod
    def of_result(cls, dataset: Dataset, other: Dataset, labels: Int32Array) -> Labelling:
        """Carry the labels of `other`, perhaps of other rows of the same table, to `dataset`."""
        tables = (dataset.table, other.table)
        if len({(one.digest or one.name, one.reading.sheet, one.row_count) for one in tables}) > 1:
            raise GridLensError("Only results on the same table can be compared.")
        return cls(dataset.per_point(other.per_row(labels, ABSENT)))


@dataclass(frozen=True, eq=False)
class Comparison:
    ari: float  # 1 for the same groups, about 0 for unrelated ones
    compared: int  # the points that both sides label
    differing: Int64Array  # those whose two clusters are not partners, ascending
    own_background: int | None = None  # the cluster that counts as noise
    other_background: str | None = None  # and the column's class that does


def compare(labels: Int32Array, other: Labelling, progress: Progress = UNWATCHED) -> Comparison:
    overlap = find_overlap(labels, other.labels, progress)
    compared = int(overlap.first_sizes.sum())
    if not compared:
        raise GridLensError("No row has a label on both sides, so nothing can be compared.")
    if other.names and not other.marks_noise:
        field = _background(overlap.second, overlap.first, overlap.shared)
        if field is not None:
            calmed = Labelling(_as_noise(other.labels, field), True, other.names)
            return replace(compare(labels, calmed, progress), other_background=other.names[field])
    elif other.names:
        field = _background(overlap.first, overlap.second, overlap.shared)
        if field is not None:
            found = compare(_as_noise(labels, field), other, progress)
            return replace(found, own_background=field)
    partners = overlap.partners(other.marks_noise)
    differs = np.empty(len(labels), np.bool_)
    for block in progress.blocks(len(labels), tr("Comparing labels")):
        theirs = other.labels[block]
        differs[block] = (theirs != ABSENT) & (theirs != partners[labels[block] + 1])
    return Comparison(overlap.adjusted_rand_index(), compared, np.flatnonzero(differs))


def _background(own: Int32Array, other: Int32Array, shared: Int64Array) -> int | None:
    """The label that holds most of the points, if the other side calls most of those noise."""
    sizes = np.bincount(own, shared)
    largest = int(sizes.argmax())
    as_noise = shared[(own == largest) & (other == 0)].sum()
    return largest - 1 if largest and 4 * as_noise > 2 * sizes[largest] > sizes.sum() else None


def _as_noise(labels: Int32Array, label: int) -> Int32Array:
    return np.where(labels == label, np.int32(NOISE), labels)
