"""Carry out the user's corrections on a method's clusters."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.bulk import find_bulk
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.auto.method import AutoSettings
from gridlens.engine.methods.auto.splitting import smaller_branch
from gridlens.engine.methods.auto.trace import AutoTrace
from gridlens.engine.methods.method import Clustering
from gridlens.engine.methods.numbering import spread_labels
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.pipeline import run
from gridlens.engine.results.corrections import NEW, Correction
from gridlens.engine.results.history import History, basis_of
from gridlens.engine.results.result import Result
from gridlens.engine.settings import Settings
from gridlens.engine.spatial.counting_sort import sort_members

Parts = tuple[Int64Array, Int32Array, Int32Array]  # points, their labels, new clusters' parents


def correct(
    dataset: Dataset,
    result: Result,
    corrections: tuple[Correction, ...],
    known: Iterable[History | None],
    progress: Progress,
) -> Result:
    """Go on from the longest of the `known` histories that agrees with the corrections.

    Those that were made on other labels are set aside.
    """
    base = result.clustering
    if base is None or not corrections:
        return replace(result, set_aside=corrections)
    basis = basis_of(base)
    due = tuple(replace(one, basis=basis) for one in corrections if one.basis in ("", basis))
    result = replace(result, set_aside=tuple(c for c in corrections if c.basis not in ("", basis)))
    if not due:
        return result
    reusable = (_agreeing(one, due) for one in known if one and basis_of(one.base) == basis)
    history = max(reusable, key=lambda one: len(one.stages), default=None) or History.start(base)
    history = history if history.base is base else replace(history, base=base)
    for one in due[len(history.corrections) :]:
        progress.report(tr("Editing the clusters"))
        history = _carry_out(one, history, dataset, progress)
    return replace(result, clustering=history.clustering, history=history)


def _agreeing(history: History, due: tuple[Correction, ...]) -> History:
    same = [one == other for one, other in zip(history.corrections, due, strict=False)]
    count = [*same, False].index(False)
    return history if count == len(history.corrections) else history.first(count)


def _carry_out(one: Correction, history: History, dataset: Dataset, progress: Progress) -> History:
    labels, parents, *_ = history.stages[-1]
    for label in (*one.clusters, one.to if one.to is not None else NOISE):
        if label >= len(parents):
            raise GridLensError(
                "“{edit}” names cluster {label}, but there are {count:,}, numbered from 0.",
                edit=one.text[:80],
                label=label,
                count=len(parents),
            )
    if one.verb == "merge":
        sizes = history.grouped().sizes
        whole = max(one.clusters, key=lambda label: (label in parents, sizes[label]))
        return history.then(one, np.where(np.isin(labels, one.clusters), whole, labels), parents)
    find = {"split": _split, "move": _move, "inside": _inside}[one.verb]
    points, parts, further = find(one, history, dataset, progress)
    history, parts = history.divided(points, parts, progress)
    return history.then(one, np.r_[labels, parts], np.r_[parents, further].astype(np.int32))


def _members(history: History, clusters: tuple[int, ...]) -> Int64Array:
    chosen = np.isin(history.stages[-1].labels, clusters).astype(np.int32)
    return np.flatnonzero(spread_labels(chosen, history.pieces))


def _to_new(points: Int64Array, history: History, clusters: tuple[int, ...]) -> Parts:
    """A part of a cluster has the same parent."""
    parents = history.stages[-1].parents
    parent = parents[clusters[0]] if len(clusters) == 1 else NOISE
    return points, np.full(len(points), len(parents), np.int32), np.array([parent], np.int32)


def _move(one: Correction, history: History, dataset: Dataset, progress: Progress) -> Parts:
    points = dataset.select(one.region, progress) if one.region else _members(history, one.clusters)
    if one.region and one.clusters:
        points = points[np.isin(history.stages[-1].labels, one.clusters)[history.pieces[points]]]
    if not len(points):
        raise GridLensError("There is no point to move in “{edit}”.", edit=one.text[:80])
    if one.to == NEW:
        return _to_new(points, history, one.clusters)
    return points, np.full(len(points), one.to, np.int32), np.empty(0, np.int32)


def _split(one: Correction, history: History, dataset: Dataset, progress: Progress) -> Parts:
    """Along the tree of the whole result, or else along one of the cluster's own points."""
    points, trace, side = _members(history, one.clusters), history.base.trace, None
    if isinstance(trace, AutoTrace) and len(points):
        side = smaller_branch(trace.tree, points)
    if side is None and (found := _run_on(points, AutoSettings(), dataset, progress)):
        assert isinstance(found.trace, AutoTrace)
        side = smaller_branch(found.trace.tree, np.arange(len(points)))
    if side is None:
        raise GridLensError(
            "Auto's tree has no branch in cluster {label}. Select a part of it, and move that.",
            label=one.clusters[0],
        )
    return _to_new(points[side], history, one.clusters)


def _inside(one: Correction, history: History, dataset: Dataset, progress: Progress) -> Parts:
    """What the method calls noise stays in the parent."""
    assert one.settings
    pieces, labels, sizes = history.grouped()
    members = sort_members(spread_labels(labels, pieces), sizes, progress)
    points, parts, parents = [], [], list[int]()
    for label in one.clusters or range(len(sizes)):
        own = members.points[members.starts[label] : members.starts[label + 1]].astype(np.int64)
        found = _run_on(own, one.settings, dataset, progress)
        if found and len(found.sizes) and not found.undivided:
            inner = found.labels != NOISE
            points.append(own[inner])
            parts.append(found.labels[inner] + len(sizes) + len(parents))
            parents += [label] * len(found.sizes)
    if not parents:
        raise GridLensError("No smaller cluster was found inside. Try another method or settings.")
    return np.concatenate(points), np.concatenate(parts), np.array(parents, np.int32)


def _run_on(
    rows: Int64Array, settings: Settings, dataset: Dataset, progress: Progress
) -> Clustering | None:
    """On these points alone, in a box of their own."""
    points = dataset.points.subset(rows)
    if not len(rows) or (points.weights is not None and not points.weights.any()):
        return None
    return run(replace(points, bulk=find_bulk(points.coords)), settings, None, progress).clustering
