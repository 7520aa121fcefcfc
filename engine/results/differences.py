"""What makes each cluster different: in every column of numbers, its values against the rest's.

The separation is Cliff's delta, 2 AUC - 1: the chance that a member's value is above that of
another point, less the chance that it is below. It uses ranks, so no unit or tail bears on it.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import Float32Array, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.column_scale import ColumnScale, scale_of
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.files.measurements import meanings
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.methods.method import Clustering
from gridlens.engine.results.typical import cluster_medians
from gridlens.engine.spatial.counting_sort import Members, sort_members

BINS = 36
TAIL = 0.01  # of a column, at each end of its range
STRETCH = 2  # of the range: so much it grows at either end to hold the clusters' medians
IN_FILE_ORDER = 30  # with more columns, those that mark a cluster come first
_SAMPLED = 100_000


class ColumnProfile(NamedTuple):
    """One column. Arrays have an entry for each cluster, which is NaN if it has no value there."""

    column: int
    name: str
    clustered: bool
    scale: ColumnScale
    ends: tuple[float, float]  # of the range, on that scale
    medians: FloatArray  # as the file has them
    separations: FloatArray
    counts: Float32Array  # (clusters + 1, BINS), noise last; the end bins hold the tails

    @property
    def levels(self) -> FloatArray:
        """Where each median lies in the range, from 0 to 1."""
        low, high = self.ends
        return np.asarray((self.scale.show(self.medians).clip(low, high) - low) / (high - low or 1))

    @property
    def end_values(self) -> list[float]:
        return [*map(float, self.scale.to_values(np.array(self.ends)))]

    def distributions(self, label: int) -> FloatArray:
        """The cluster's histogram and the rest's, each with a peak of 1."""
        own = self.counts[label].astype(np.float64)
        both = np.array([own, (self.counts.sum(axis=0, dtype=np.float64) - own).clip(0)])
        return np.asarray(both / both.max(axis=1, keepdims=True).clip(1e-300))


@dataclass(frozen=True, eq=False)
class Differences:
    profiles: tuple[ColumnProfile, ...]  # the clustered columns first
    sizes: Int64Array

    @cached_property
    def levels(self) -> FloatArray:
        """(clusters, profiles), as is `separations`."""
        return self._matrix([one.levels for one in self.profiles])

    @cached_property
    def separations(self) -> FloatArray:
        return self._matrix([one.separations for one in self.profiles])

    @cached_property
    def ranking(self) -> Int64Array:
        """For each cluster, the profiles from the one that sets it apart most."""
        return np.argsort(-np.abs(self.separations), axis=1, kind="stable")

    def order(self, most: int | None = None) -> Int64Array:
        """The profiles of a heat map. Of many, it has each cluster's best, then its second best."""
        if len(self.profiles) <= IN_FILE_ORDER:
            return np.arange(len(self.profiles))
        turns = self.ranking.T.ravel()
        return np.asarray(turns[np.sort(np.unique(turns, return_index=True)[1])][:most])

    def table(self, names: Mapping[int, str]) -> dict[str, NDArray[Any]]:
        """A row for each cluster and column, in the order of `ranking`."""
        labels, ranks = np.indices(self.ranking.shape).reshape(2, -1)
        at, medians = self.ranking.ravel(), self._matrix([one.medians for one in self.profiles])
        titles = np.array([names.get(label, "") for label in range(len(self.sizes))], object)
        return {
            "cluster": labels,
            **({"name": titles[labels]} if any(titles) else {}),
            "rank": ranks + 1,
            "column": np.array([one.name for one in self.profiles], object)[at],
            "clustered": np.array([one.clustered for one in self.profiles], bool)[at],
            "separation": self.separations[labels, at],
            "median": medians[labels, at],
            "level": self.levels[labels, at],
        }

    def _matrix(self, columns: list[FloatArray]) -> FloatArray:
        return np.reshape(columns, (len(columns), len(self.sizes))).T


@memoised(1)
def find_differences(dataset: Dataset, found: Clustering, progress: Progress) -> Differences:
    """The rest is every other point, noise included. A weight counts as repeats."""
    table, own = dataset.table, {*dataset.columns}
    others = (one for one in table.numeric if one not in own and one != dataset.weight)
    columns = [one for one in dataset.columns if one not in table.dated]
    columns += [one for one in others if meanings(table)[one] != "code"]
    stage = tr("Comparing the clusters")
    require_memory(
        len(columns) * len(found.sizes) * 4 * (BINS + 12) + 40 * len(found.labels), stage
    )
    members, profiles = sort_members(found.labels, found.sizes, progress), list[ColumnProfile]()
    for column, numbers in zip(columns, table.each_numbers(columns, progress), strict=True):
        progress.report(stage, len(profiles) / len(columns))
        profiles.append(_profile(dataset, column, dataset.per_point(numbers), found, members))
    return Differences(tuple(profiles), found.sizes)


def _profile(
    dataset: Dataset, column: int, values: FloatArray, found: Clustering, members: Members
) -> ColumnProfile:
    scale, weights = scale_of(dataset, column, values), dataset.weights
    shown = scale.show(values).clip(-1e300, 1e300)
    order = np.flatnonzero(np.isfinite(values))
    order = order[np.argsort(values[order])]
    ascending = shown[order]
    medians = cluster_medians(members, values, weights)
    ends = _range(ascending, scale.show(medians))
    counts = np.zeros((len(found.sizes) + 1, BINS))
    own = np.ones(len(order)) if weights is None else weights[order] / weights.mean()
    ranks = _tally(ascending, found.labels[order], own, *_bins(ascending, *ends), counts)[:-1]
    inside = counts.sum(axis=1)[:-1]
    outside = counts.sum() - inside
    pairs = np.where(np.minimum(inside, outside) > 1e-9, inside * outside, np.nan)
    wins = ranks - inside**2 / 2  # the U of Mann and Whitney
    separations = (2 * wins / pairs - 1).clip(-1, 1).round(9) + 0.0
    name = dataset.table.names[column]
    clustered, kept = column in dataset.columns, counts.astype(np.float32)
    return ColumnProfile(column, name, clustered, scale, ends, medians, separations, kept)


def _range(ascending: FloatArray, medians: FloatArray) -> tuple[float, float]:
    """Without the tails, but stretched towards a rare cluster that lies in one."""
    if not len(ascending):
        return 0.0, 0.0
    cut = round(TAIL * (len(ascending) - 1))
    cut *= ascending[cut] < ascending[-1 - cut]
    low, high = ascending[cut], ascending[-1 - cut]
    room = STRETCH * (high - low)
    ends = np.r_[low, high, medians[np.isfinite(medians)].clip(low - room, high + room)]
    return float(ends.min()), float(ends.max())


def _bins(ascending: FloatArray, low: float, high: float) -> tuple[float, float, float]:
    """The range, and the width of a value: each whole number covers its share of the bins."""
    some = ascending[:: len(ascending) // _SAMPLED + 1]
    steps = np.diff(np.unique(some[(low <= some) & (some <= high)]))
    grain = float(np.median(steps)) if len(steps) else 1.0
    return low, high, grain if grain > (high - low) / (4 * BINS) else 0.0


@kernel
def _tally(
    ascending: FloatArray,
    labels: Int32Array,
    weights: FloatArray,
    low: float,
    high: float,
    grain: float,
    counts: FloatArray,
) -> FloatArray:
    """Fill each label's histogram, and return its sum of mid-ranks. Noise, -1, is the last."""
    ranks, below, start = np.zeros(len(counts)), 0.0, 0
    per_unit = BINS / (high - low + grain)
    while start < len(ascending):
        stop, tied = start, 0.0
        while stop < len(ascending) and ascending[stop] == ascending[start]:
            stop, tied = stop + 1, tied + weights[stop]
        left = (min(max(ascending[start], low), high) - low) * per_unit
        right = left + grain * per_unit
        first, last = int(min(left, BINS - 1)), int(min(right, BINS - 1))
        for at in range(start, stop):
            ranks[labels[at]] += weights[at] * (below + tied / 2)
            remaining = 1.0
            for place in range(first, last):
                share = (place + 1 - max(left, place)) / (right - left)
                counts[labels[at], place] += weights[at] * share
                remaining -= share
            counts[labels[at], last] += weights[at] * remaining
        below, start = below + tied, stop
    return ranks
