"""Clusters' names and hidden flags, which belong to points and follow them to other results.

A tag keeps a sample of its points, as their values in the file. So it needs neither the rows'
order nor the file that it was given on.
"""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError, Notice
from gridlens.engine.methods.method import Clustering
from gridlens.engine.results.history import Grouped, History
from gridlens.engine.spatial.counting_sort import sample_members
from gridlens.engine.spatial.hashing import hash_places

SAMPLED, SAMPLED_IN_ALL = 256, 1 << 17  # points of one cluster, and roughly of all together
NEIGHBOURS = 16  # the nearest other clusters, of which a tag also keeps a few points
MISSING = -1
NAME_CHARACTERS = 200

# When a cluster is a tag's clear home:
RECOGNISED = 0.1  # at least this share of the tag's points is still there,
CLUSTERED = 0.25  # this share of those is in the cluster,
TOGETHER = 2 / 3  # and this share of those that are not noise;
IN_PLACE = 0.8  # this share of the cluster lies where the tag's points do;
ANNEXED, MERGED = 0.1, 0.05  # and it gained no more from other clusters, or by whole ones.


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """A sample of one cluster's points, and of its neighbours', which shows a later merger."""

    columns: tuple[str, ...]
    values: FloatArray  # (points, columns)
    owners: Int64Array  # for each point: 0 for the cluster itself, and its neighbours from 1
    sizes: Int64Array  # of each owner


@dataclass(frozen=True)
class Tag:
    fingerprint: Fingerprint | None = None  # None if only the cluster's number is known
    name: str = ""
    hidden: bool = False
    number: int | None = None

    @property
    def title(self) -> str:
        return self.name or tr("(hidden, no name)")


class Match(NamedTuple):
    likeliest: int | None
    clear: bool = False
    merged: bool = False  # it holds most of a cluster that was another one


@dataclass(frozen=True)
class Placement:
    placed: Mapping[int, Tag] = field(default_factory=dict)  # by cluster
    unplaced: Mapping[Tag, int | None] = field(default_factory=dict)  # with the likeliest cluster

    @property
    def names(self) -> dict[int, str]:
        return {label: tag.name for label, tag in sorted(self.placed.items()) if tag.name}

    @property
    def hidden(self) -> frozenset[int]:
        return frozenset(label for label, tag in self.placed.items() if tag.hidden)

    @property
    def notices(self) -> tuple[Notice, ...]:
        if not self.unplaced:
            return ()
        names = ", ".join(tag.title for tag in self.unplaced)
        text = tr("Not exported until they are placed on a cluster: {names}", names=names)
        if any(tag.fingerprint is None for tag in self.unplaced):
            text = tr(
                "GridLens 1.0 saved names by cluster number, and the clusters may differ now. "
                "Not exported until they are placed on a cluster: {names}",
                names=names,
            )
        return (Notice(text),)


class Matcher:
    """Finds tags' homes in one clustering. Only `match` passes over the points."""

    def __init__(
        self,
        dataset: Dataset,
        found: Clustering | Grouped,
        previous: Matcher | None,
        history: History | None = None,
    ) -> None:
        self.matches: dict[Fingerprint, Match] = {}
        self._dataset, self._sizes, self._history = dataset, found.sizes, history
        self._groups = found.groups, found.group_labels
        names = found.names if isinstance(found, Clustering) else ()
        self._given = {label: Tag(name=name) for label, name in enumerate(names) if name}
        same = previous if previous and previous._dataset is dataset else None
        self._points: dict[Fingerprint, Int64Array] = same._points if same else {}
        self._columns: dict[tuple[str, ...], FloatArray] = same._columns if same else {}

    @cached_property
    def sample(self) -> tuple[Int64Array, Int64Array]:
        """Some points of every cluster in turn, and where each cluster's begin."""
        sizes = self._sizes
        share = np.maximum(1 / max(len(sizes), 1), sizes / len(self._dataset.points))
        counts = np.minimum((SAMPLED_IN_ALL * share).astype(np.int64).clip(8, SAMPLED), sizes)
        starts = np.r_[0, np.cumsum(counts)]
        return sample_members(*self._groups, sizes, starts), starts

    def fingerprint(self, label: int) -> Fingerprint:
        (points, starts), columns = self.sample, self._dataset.telling_names
        own = points[starts[label] : starts[label + 1]]
        if not len(own):
            raise GridLensError("A name belongs to points, and this cluster has none here.")
        firsts = points.take(starts[:-1], mode="clip")
        values, others = self._values(columns, own), self._values(columns, firsts)
        distances = (_standardised(others, values) ** 2).sum(axis=1)
        distances[label] = distances[self._sizes == 0] = np.inf
        count = min(NEIGHBOURS, int(np.count_nonzero(self._sizes)) - 1)
        nearest = np.argpartition(distances, count)[:count]
        parts = [own]
        for other in nearest:
            theirs = points[starts[other] : starts[other + 1]]
            parts.append(theirs[:: -(-len(theirs) * count // SAMPLED)])
        made = Fingerprint(
            columns,
            self._values(columns, np.concatenate(parts)),
            np.repeat(np.arange(len(parts)), [len(part) for part in parts]),
            self._sizes[np.r_[label, nearest]],
        )
        self.matches[made] = Match(label, clear=True)
        return made

    def unmatched(self, tags: Iterable[Tag]) -> list[Fingerprint]:
        return [one for tag in tags if (one := tag.fingerprint) and one not in self.matches]

    def match(self, tags: Sequence[Tag], progress: Progress) -> None:
        waiting = self.unmatched(tags)
        for columns in {one.columns for one in waiting}:
            own = [one for one in waiting if one.columns == columns]
            if not self._sizes.any() or not self._read(columns, progress):
                self.matches |= dict.fromkeys(own, Match(None))
                continue
            if new := [one for one in own if one not in self._points]:
                points = self._recognise(columns, np.vstack([one.values for one in new]), progress)
                ends = np.cumsum([len(one.values) for one in new])
                self._points.update(zip(new, np.split(points, ends[:-1]), strict=True))
            for one in own:
                progress.check()
                self.matches[one] = self._judge(one)
        if self._history:
            self._inherit(waiting, self._history, progress)

    def _inherit(self, waiting: list[Fingerprint], history: History, progress: Progress) -> None:
        """A tag from before a correction goes to its cluster's heir. The closest in size counts."""
        errors = {one: self._error(one) for one in waiting}
        for stage, heirs in history.earlier():
            if not (tags := [Tag(one) for one in waiting if errors[one]]):
                break
            earlier = Matcher(self._dataset, stage, self)
            earlier.match(tags, progress)
            for one, (label, *_) in earlier.matches.items():
                if label is not None and heirs[label] >= 0 and earlier._error(one) < errors[one]:
                    errors[one], self.matches[one] = (
                        earlier._error(one),
                        Match(int(heirs[label]), True),
                    )

    def _error(self, one: Fingerprint) -> float:
        """How many points its home has gained or lost."""
        label, clear, _ = self.matches[one]
        return float(abs(self._sizes[label] - one.sizes[0])) if clear else np.inf

    def place(self, tags: Sequence[Tag]) -> Placement:
        """Of two tags with one home the later wins, unless it would cover the other's points."""
        matches = {tag: self._match_of(tag) for tag in tags}
        wanted = [match.likeliest for match in matches.values()]
        placed = {
            label: tag
            for tag, (label, clear, merged) in matches.items()
            if label is not None and clear and not (merged and wanted.count(label) > 1)
        }
        homeless = matches.keys() - placed.values()
        unplaced = {tag: matches[tag].likeliest for tag in tags if tag in homeless}
        return Placement(self._given | placed, unplaced)

    def _match_of(self, tag: Tag) -> Match:
        if tag.fingerprint:
            return self.matches.get(tag.fingerprint, Match(None))
        if tag.number is None or not len(self._sizes):
            return Match(None)
        return Match(min(tag.number, len(self._sizes) - 1))  # the same rank by size

    def _judge(self, old: Fingerprint) -> Match:
        points, own = self._points[old], old.owners == 0
        labels = np.where(points == MISSING, -2, self._labels_of(points))
        recognised, clustered = labels[own & (points != MISSING)], labels[own & (labels >= 0)]
        if not len(clustered) or len(recognised) < RECOGNISED * own.sum():
            return Match(self._cluster_at(old))
        label = int(np.bincount(clustered).argmax())
        kept = np.count_nonzero(clustered == label)
        shares = np.bincount(old.owners, labels == label) / np.bincount(old.owners)
        gains = shares * old.sizes / (shares @ old.sizes)  # the cluster, by where it came from
        whole = gains[1:][shares[1:] > 0.5]
        sample, starts = self.sample
        members = self._values(old.columns, sample[starts[label] : starts[label + 1]])
        clear = (
            kept >= max(CLUSTERED * len(recognised), TOGETHER * len(clustered))
            and gains[1:].sum() <= ANNEXED
            and whole.sum() <= MERGED
            and _covered(members, old.values[own]).mean() >= IN_PLACE
        )
        return Match(label, bool(clear), len(whole) > 0)

    def _cluster_at(self, old: Fingerprint) -> int | None:
        """The cluster with the most points where the tag's were."""
        (sample, starts), own = self.sample, old.values[old.owners == 0]
        values = self._values(old.columns, sample)
        nearest = np.argsort((_standardised(values, own) ** 2).sum(axis=1))[: 8 * SAMPLED]
        labels = self._labels_of(sample[nearest[_covered(values[nearest], own)]])
        weights = self._sizes[labels] / np.diff(starts)[labels]
        return int(np.bincount(labels, weights).argmax()) if len(labels) else None

    def _labels_of(self, points: Int64Array) -> Int32Array:
        groups, labels = self._groups
        return labels[groups[points]]

    def _read(self, columns: tuple[str, ...], progress: Progress) -> bool:
        """If the table has lost these columns, the coordinates may be them under new names."""
        dataset = self._dataset
        if columns != dataset.telling_names and columns not in self._columns:
            with suppress(GridLensError):
                chosen = [dataset.table.column(name) for name in columns]
                values = dataset.table.numbers(chosen, progress, strict=False)
                self._columns[columns] = dataset.per_point(values)
        return columns in self._columns or len(columns) == len(dataset.telling_names)

    def _values(self, columns: tuple[str, ...], which: Int64Array | slice) -> FloatArray:
        if columns in self._columns:
            return self._columns[columns][which]
        values, wide = self._dataset.file_values(which), self._dataset.wide
        return values.take(wide.telling, axis=1) if wide else values

    def _recognise(
        self, columns: tuple[str, ...], values: FloatArray, progress: Progress
    ) -> Int64Array:
        """A point with each of these values, perhaps saved with fewer decimals, or MISSING."""
        present = self._values(columns, self.sample[0][:: len(self.sample[0]) // 4096 + 1])
        rounded = np.column_stack(list(map(_rounded_like, values.T, present.T, strict=True)))
        keys, places = np.unique(_keys(np.vstack([values, rounded])), return_inverse=True)
        likely = np.zeros(1 << 19, np.bool_)  # a filter on the top bits spares most searches
        likely[keys >> 44] = True
        points = np.full(len(keys), MISSING)
        for block in progress.blocks(len(self._groups[0]), tr("Finding the named points"), 1 << 16):
            theirs = _keys(self._values(columns, block))
            tried = np.flatnonzero(likely.take(theirs >> 44))
            at = np.searchsorted(keys, theirs[tried]).clip(max=len(keys) - 1)
            equal = keys[at] == theirs[tried]
            points[at[equal]] = block.start + tried[equal]
        exact, shorter = points[places].reshape(2, -1)
        return np.asarray(np.where(exact == MISSING, shorter, exact), np.int64)


def _keys(values: FloatArray) -> Int64Array:
    """A hash of each row to 11 digits, which outlasts a log and its inverse."""
    bits = np.add(values, 0.0, order="C").view(np.int64)  # -0.0 + 0.0 is 0.0
    return hash_places(((bits + (1 << 15)) >> 16).view(np.float64))


def _rounded_like(values: FloatArray, present: FloatArray) -> FloatArray:
    present = present[np.isfinite(present)]
    for decimals in range(10):
        if np.allclose(present.round(decimals), present, rtol=1e-12, atol=0):
            return values.round(decimals)
    return values


def _standardised(values: FloatArray, sample: FloatArray) -> FloatArray:
    """In the sample's standard deviations from its mean. A missing value is far from it."""
    centre = sample.mean(axis=0)
    spread = np.maximum(sample.std(axis=0), 1e-9 * np.abs(centre) + 1e-100)
    with np.errstate(over="ignore"):
        return np.asarray(np.nan_to_num((values - centre) / spread, nan=1e9).clip(-1e9, 1e9))


def _covered(values: FloatArray, sample: FloatArray) -> BoolArray:
    """Whether each lies within twice the 5-nearest-neighbour distance of a point of the sample."""
    own = np.unique(_standardised(sample, sample), axis=0)

    def squares(places: FloatArray) -> FloatArray:
        columns = zip(places.T, own.T, strict=True)
        return np.asarray(sum((theirs[:, None] - ours) ** 2 for theirs, ours in columns))

    reach = 4 * np.sort(squares(own), axis=1)[:, min(5, len(own) - 1)] + 1e-4
    reach = np.minimum(reach, np.quantile(reach, 0.9))  # an outlier would cover too much
    return np.asarray((squares(_standardised(values, sample)) <= reach).any(axis=1))
