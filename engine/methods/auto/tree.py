"""The one tree of all the parts, and its cut at a given detail.

At 0.5 the cut is what the evidence says. Below, clusters merge across their weakest borders.
Above, the borders that came nearest to standing are cut, and at the end only spots are left.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gridlens.engine.arrays import Float32Array, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.memo import once
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.methods.auto.basins import Grouping
from gridlens.engine.methods.auto.graph import neighbours
from gridlens.engine.methods.auto.structure import Structure, find_spots
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.hotspots.background import decisive
from gridlens.engine.methods.hotspots.detection import Detection
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.union_find import connect, kruskal

# Places on the slider.
USUAL, PIECES, SPOTS = 0.5, 0.7, 0.9


@dataclass(frozen=True, eq=False)
class View:
    """One part at one detail."""

    part: Structure
    found: Grouping | Detection
    clusters: Int32Array  # for each basin or spot, then for NOISE: its cluster's number in the tree

    # Its groups are its cells, or else its background and then its spots.

    @cached_property
    def groups(self) -> Int32Array:
        found = self.found
        return found.cells.of_point if isinstance(found, Grouping) else found.spot_of + 1

    @property
    def counts(self) -> Int64Array:
        return self.found.cells.counts if isinstance(self.found, Grouping) else self.found.counts

    @cached_property
    def group_clusters(self) -> Int32Array:
        if isinstance(self.found, Grouping):
            return self.clusters[self.found.leaves]
        return np.roll(self.clusters, 1)

    def strengths(self) -> Float32Array:
        """A spot's share of the intensity, or else density over its cluster's mean, up to 1."""
        if isinstance(self.found, Detection):
            return self.found.shares
        levels = self.found.levels
        means = self.found.cells.means(self.group_clusters + 1, levels)
        return np.asarray(np.exp((levels - means).clip(-80, 0)), np.float32)[self.groups]


@dataclass(frozen=True, eq=False)
class Tree:
    """Its leaves are the basins or spots of each part in turn."""

    points: Points
    parts: tuple[Structure, ...]
    least: int  # points in a cluster
    c: Constants

    def cut(self, detail: float, progress: Progress) -> list[View]:
        usual = int((np.bincount(self._usual, self._sizes) >= self.least).sum())
        links, clusters = self._joins[0], self._usual
        if detail < USUAL:
            merges = usual - round(usual ** (detail / USUAL)) if usual else 0
            clusters = connect(np.vstack([links, self._merges[:merges]]), len(clusters))
        elif detail > USUAL and usual:
            if detail > SPOTS and any(self._finer_spots(part, progress) for part in self.parts):
                cuts = self._cuts[: self._count_at(SPOTS, usual) - usual]
            else:
                cuts = self._cuts[: self._count_at(detail, usual) - usual]
            clusters = connect(np.delete(links, cuts, axis=0), len(clusters))
        views: list[View] = []
        for part, first, last in zip(self.parts, self._firsts, self._firsts[1:], strict=False):
            view = View(part, part.found, np.append(clusters[first:last], np.int32(NOISE)))
            if isinstance(part.found, Detection):
                view = self._trimmed(view, detail - USUAL)
            elif detail >= SPOTS and (spots := self._finer_spots(part, progress)):
                view = self._trimmed(self._spots_inside(view, spots, len(views)), detail - SPOTS)
            views.append(view)
        return views

    def levels(self, progress: Progress) -> list[float]:
        """The details at which there is structure of its own."""
        finer = [self._finer_spots(part, progress) for part in self.parts]
        return [USUAL] + [PIECES] * any(part.pieces for part in self.parts) + [SPOTS] * any(finer)

    def leaves(self) -> Int32Array:
        """For each point, its leaf or NOISE."""
        leaves = np.full(len(self.points), NOISE, np.int32)
        for part, first, last in zip(self.parts, self._firsts, self._firsts[1:], strict=False):
            view = View(part, part.found, np.r_[first:last, NOISE].astype(np.int32))
            leaves[slice(None) if part.rows is None else part.rows] = view.group_clusters[
                view.groups
            ]
        return leaves

    def links(self) -> Int32Array:
        """Pairs of leaves, in the order in which they join as the detail falls."""
        return np.vstack([self._joins[0], self._merges]).astype(np.int32)

    def _count_at(self, detail: float, usual: int) -> int:
        """Counts grow geometrically, by at least one for each twentieth of the slider."""
        marked = int((self._joins[1][self._cuts] > 0).sum())
        middle = usual + marked if marked else 2 * usual
        count = np.exp(np.interp(detail, (USUAL, PIECES, 1), np.log((usual, middle, 3 * middle))))
        return max(round(count), usual + int(20 * (detail - USUAL) + 1e-9) * (not marked))

    @cached_property
    def _firsts(self) -> Int64Array:
        counts = [len(_leaf_sizes(part.found)) for part in self.parts]
        return np.cumsum([0, *counts])

    @cached_property
    def _sizes(self) -> FloatArray:
        return np.concatenate([np.empty(0), *(_leaf_sizes(part.found) for part in self.parts)])

    def _borders(self, name: str) -> tuple[Int32Array, FloatArray]:
        """The leaves on either side of the crossed or standing borders, by rising score."""
        links, scores = [np.empty((0, 2), np.int32)], [np.empty(0)]
        for part, first in zip(self.parts, self._firsts, strict=False):
            if isinstance(part.found, Grouping):
                borders = getattr(part.found, name)
                links.append(
                    part.found.basins.of_cell[np.c_[borders["start"], borders["end"]]] + int(first)
                )
                scores.append(borders["score"])
        order = np.argsort(np.concatenate(scores), kind="stable")
        return np.vstack(links)[order], np.concatenate(scores)[order]

    @cached_property
    def _joins(self) -> tuple[Int32Array, FloatArray]:
        return self._borders("crossed")

    @cached_property
    def _usual(self) -> Int32Array:
        return connect(self._joins[0], len(self._sizes))

    @cached_property
    def _cuts(self) -> Int64Array:
        """The joins whose undoing leaves two clusters, the best first."""
        links, sizes = self._joins[0], self._sizes.copy()
        parents, both = np.arange(len(sizes), dtype=np.int32), np.empty(len(links), np.bool_)
        kruskal(links, parents, sizes, self.least, True, both)
        return np.flatnonzero(both)[::-1]

    @cached_property
    def _merges(self) -> Int32Array:
        """Links that each merge two clusters: the weakest borders, then the nearest centres."""
        sizes = np.asarray(np.bincount(self._usual, self._sizes, len(self._usual)), float)
        kept = np.flatnonzero(sizes >= self.least).astype(np.int32)
        links = self._borders("standing")[0]
        if len(kept) > 1:
            centres = np.vstack([_leaf_centres(part.found) for part in self.parts])[kept]
            centres = centres / np.ptp(centres, axis=0).max() * 2.0**40
            near, distances = neighbours(centres, self.c.neighbours, Progress())[1]
            pairs = np.c_[np.repeat(kept, self.c.neighbours), kept[near[:, 1:].ravel()]]
            links = np.vstack([links, pairs[np.argsort(distances[:, 1:].ravel(), kind="stable")]])
        both = np.empty(len(links), np.bool_)
        kruskal(links, self._usual.copy(), sizes, self.least, False, both)
        return links[both]

    def _finer_spots(self, part: Structure, progress: Progress) -> Detection | None:
        """Spots inside the groups, if they are clearly there and are more than the groups again."""

        def search() -> Detection | None:
            few = len(part.points) < self.c.clump
            if not isinstance(part.found, Grouping) or few or self.points.wide:
                return None
            spots, groups = find_spots(part.points, part.steps, self.c, progress), part.found.sizes
            more = spots.kept.sum() > (1 + self.c.minor) * (groups >= self.least).sum()
            apart = spots.background_share > self.c.minor
            return spots if more and apart and decisive(spots, self.c) else None

        return once(part, "spots", search, progress)

    def _spots_inside(self, view: View, spots: Detection, index: int) -> View:
        """Each spot keeps the members that are in the same cluster as its strongest one."""
        members = np.flatnonzero(spots.spot_of != NOISE)
        own = view.group_clusters[view.groups[members]]
        home = np.full(len(spots.kept), NOISE, np.int32)
        order = np.argsort(spots.shares[members], kind="stable")
        home[spots.spot_of[members[order]]] = own[order]  # the strongest member's, written last
        spot_of = spots.spot_of.copy()
        spot_of[members[(own != home[spot_of[members]]) | (own == NOISE)]] = NOISE
        first = len(self._sizes) + sum(len(part.points) for part in self.parts[:index])
        numbers = np.append(first + np.arange(len(home)), NOISE).astype(np.int32)
        return View(view.part, replace(spots, spot_of=spot_of), numbers)

    def _trimmed(self, view: View, share: float) -> View:
        """Spots do not split, so more detail takes off a share of their weakest members."""
        spots = view.found
        if share <= 0 or not isinstance(spots, Detection):
            return view
        members = np.flatnonzero(spots.spot_of != NOISE)
        members = members[np.lexsort((-spots.shares[members], spots.spot_of[members]))]
        counts, spot_of = spots.counts[1:], spots.spot_of.copy()
        ranks = np.arange(len(members)) - np.repeat(counts.cumsum() - counts, counts)
        kept = np.maximum(counts * (1 - share), self.least)
        spot_of[members[ranks >= np.repeat(kept, counts)]] = NOISE
        return replace(view, found=replace(spots, spot_of=spot_of))


def _leaf_sizes(found: Grouping | Detection) -> FloatArray:
    if isinstance(found, Detection):
        return found.counts[1:].astype(float)
    sizes = np.bincount(found.leaves + 1, found.cells.counts, len(found.basins.peaks) + 1)
    return np.asarray(sizes[1:], float)


def _leaf_centres(found: Grouping | Detection) -> FloatArray:
    if isinstance(found, Detection):
        return found.survey.to_coords(found.survey.search.spots.centres)
    return found.cells.to_coords(found.basins.peaks)
