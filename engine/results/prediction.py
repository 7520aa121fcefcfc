"""Labels for new points, from labelled ones. Only DBSCAN has a rule of its own.

A new point takes the label of the nearest known place, noise included, if it is within that place's
reach, and is noise otherwise. The reach follows the spacing of the place's own cluster around it.
"""

from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.memo import once
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.features import Wide
from gridlens.engine.data.points import LARGEST, Points, Space
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.methods.dbscan.method import DbscanSettings, run_dbscan
from gridlens.engine.methods.dbscan.nearest import CoreIndex
from gridlens.engine.methods.method import Clustering, Context
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.hashing import count_keys, hash_places
from gridlens.engine.spatial.kdtree import build_tree, nearest
from gridlens.engine.spatial.landmarks import (
    CLOSEST,
    Landmarks,
    landmarks_of,
    nearest_rows,
    remoteness,
)
from gridlens.engine.spatial.placing import features_of

NEIGHBOURS = 4  # a place's spacing is the distance to the farthest of these in its own cluster
ROOM = 4  # the reach encloses this many times the volume of the spacing,
LEAST_WIDENING = 1.4  # and is this much longer even where many columns make distances alike
STRAY = 3  # a place's spacing is at most this many times that of the neighbour that sets it
ROUNDING = 1e-12  # of a coordinate: so much a log and its inverse may change it
BLOCK, NEARBY = 1 << 21, 32  # points: labelled at a time, and in any order among themselves


class Index:
    """The distinct places with their labels. A reach is measured once a new point needs it."""

    def __init__(self, coords: FloatArray, labels: Int32Array, progress: Progress) -> None:
        stage = tr("Learning the clusters' places")
        require_memory(6 * coords.nbytes + 80 * len(coords), stage)
        progress.report(stage)
        places, labels = _distinct(coords, labels, progress)
        tree = build_tree(places, progress)
        self.labels = labels.take(tree.order)
        self.tree = tree._replace(order=np.arange(len(places), dtype=np.int32))
        self._spacings = np.full(len(places), np.nan)
        self._setters = np.empty(len(places), np.int32)  # the neighbour that sets each spacing

    def reaches(self, places: Int32Array, progress: Progress) -> FloatArray:
        own = self._spacings_of(places, progress)
        theirs = self._spacings_of(self._setters.take(places), progress)
        at = self.tree.places.take(places, axis=0)
        widening = max(ROOM ** (1 / at.shape[1]), LEAST_WIDENING)
        rounding = ROUNDING * np.maximum.reduce(list(np.abs(at).T)) + 1e-300
        return np.asarray(widening * np.minimum(own, STRAY * theirs) + rounding)

    def _spacings_of(self, places: Int32Array, progress: Progress) -> FloatArray:
        new = places[np.isnan(self._spacings.take(places))]
        new.sort()  # into the tree's order
        new = new[np.diff(new, prepend=-1) > 0]
        k = min(NEIGHBOURS + 1, len(self.labels))
        near, distances = nearest(self.tree, self.tree.places.take(new, axis=0), k, progress)
        distances *= self.labels.take(near) == self.labels.take(new)[:, None]
        farthest = k * np.arange(len(new)) + distances.argmax(axis=1)
        self._setters[new] = near.take(farthest)  # first, as another thread may be reading
        self._spacings[new] = distances.take(farthest)
        return self._spacings.take(places)


@dataclass(frozen=True, eq=False)
class Predictor:
    """Its index is built on first use, and is not pickled."""

    space: Space
    coords: FloatArray
    labels: Int32Array

    @classmethod
    def of(cls, points: Points, found: Clustering) -> Predictor:
        if points.wide:
            return WidePredictor(points.space, points.coords, found.labels, points.wide)
        if isinstance(found.settings, DbscanSettings):
            return CorePredictor(points.space, points.coords, found.labels, points, found.settings)
        return cls(points.space, points.coords, found.labels)

    def predict(self, values: FloatArray, progress: Progress = UNWATCHED) -> Int32Array:
        """`values` are in the file's own units, with the columns in the known order."""
        labels = np.full(len(values), NOISE, np.int32)
        for block in progress.blocks(len(values), tr("Labelling the new points"), BLOCK):
            labels[block] = self.match(values[block], progress)[0]
        return labels

    def match(
        self, values: FloatArray, progress: Progress = UNWATCHED
    ) -> tuple[Int32Array, Int32Array, FloatArray]:
        """Each point's label, that of its nearest place, and its distance in a member's reaches."""
        index = once(self, "index", lambda: Index(self.coords, self.labels, progress), progress)
        with np.errstate(all="ignore"):  # such as the log of 0, which lies in no cluster
            coords = self.space.to_coords(self.space.show(np.require(values, float, ["C", "W"])))
        coords = np.nan_to_num(coords, nan=np.inf).clip(-2 * LARGEST, 2 * LARGEST)
        queries = build_tree(coords, progress, NEARBY)  # near ones in a row share the cache
        near = nearest(index.tree, queries.places, 1, progress)
        places, away = near.cells[:, 0], near.distances[:, 0]
        labels = index.labels.take(places)
        open_ = np.flatnonzero((labels != NOISE) & (away > 0))
        with np.errstate(over="ignore"):
            away[open_] /= index.reaches(places[open_], progress)
        theirs, ratios = np.empty_like(labels), np.empty(len(coords))
        theirs[queries.order], ratios[queries.order] = labels, away
        return np.where(ratios <= 1, theirs, np.int32(NOISE)), theirs, ratios


@dataclass(frozen=True, eq=False)
class CorePredictor(Predictor):
    """DBSCAN's own rule: the label of the nearest core point within eps and the time window."""

    points: Points
    settings: DbscanSettings

    def match(
        self, values: FloatArray, progress: Progress = UNWATCHED
    ) -> tuple[Int32Array, Int32Array, FloatArray]:
        index = once(self, "cores", lambda: self._cores(progress), progress)
        with np.errstate(all="ignore"):
            rows, ratios = index.find(
                self.space.show(np.require(values, float, ["C", "W"])), progress
            )
        labels = np.where(rows >= 0, self.labels[rows], np.int32(NOISE))
        return labels, labels, ratios

    def _cores(self, progress: Progress) -> CoreIndex:
        """Saved labels do not say which points are core, so they are found again."""
        found = run_dbscan(self.points, self.settings, Context(progress=progress))
        return CoreIndex(self.points, found.core_points(), found.eps, progress)


@dataclass(frozen=True, eq=False)
class WidePredictor(Predictor):
    """For many columns: the commonest label of the nearest landmark's rows, unless a stray."""

    wide: Wide

    def match(
        self, values: FloatArray, progress: Progress = UNWATCHED
    ) -> tuple[Int32Array, Int32Array, FloatArray]:
        marks = landmarks_of(self.wide, progress)
        labels = once(self, "labels", lambda: self._commonest(marks), progress)
        with np.errstate(all="ignore"):
            rows = features_of(self.wide.features, np.require(values, float, ["C", "W"]), progress)
        closest, away = nearest_rows(self.wide.rows[marks.rows], rows, CLOSEST, progress)
        ratios = np.where(away[:, 0] > 0, remoteness(closest, away, marks.distances), 0.0)
        theirs = labels[closest[:, 0]]
        return np.where(ratios <= 1, theirs, np.int32(NOISE)), theirs, ratios

    def _commonest(self, marks: Landmarks) -> Int32Array:
        rows = marks.exact | ~marks.strays
        keys = marks.closest[rows, 0].astype(np.int64) << 32 | (self.labels[rows] - NOISE)
        keys, votes = np.unique(keys, return_counts=True)
        keys, labels = keys[np.argsort(votes, kind="stable")], self.labels[marks.rows]
        labels[keys >> 32] = (keys & 0xFFFF_FFFF) + NOISE  # the last write stands
        return labels


def _distinct(
    coords: FloatArray, labels: Int32Array, progress: Progress
) -> tuple[FloatArray, Int32Array]:
    """Copies of a point count once. Where their labels differ, the commonest stands."""
    slots = np.empty(len(coords), np.int32)
    firsts = count_keys(lambda rows: hash_places(coords[rows]), slots, progress)["first"]
    own = labels[firsts]
    if len(disputed := slots[own[slots] != labels]):
        rows = np.isin(slots, disputed)
        pairs, votes = np.unique(np.c_[slots[rows], labels[rows]], axis=0, return_counts=True)
        places, winners = pairs[np.argsort(votes, kind="stable")].T
        own[places] = winners  # the last write stands
    return coords.take(firsts, axis=0), own
