"""Auto's settings, and one run of it."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gridlens.engine.arrays import Float32Array, Int32Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.messages import Notice
from gridlens.engine.methods.auto.communities import find_communities
from gridlens.engine.methods.auto.parts import split_parts
from gridlens.engine.methods.auto.structure import find_structure
from gridlens.engine.methods.auto.trace import LAYERS, AutoTrace
from gridlens.engine.methods.auto.tree import USUAL, Tree, View
from gridlens.engine.methods.constants import CONSTANTS
from gridlens.engine.methods.hotspots.detection import Detection
from gridlens.engine.methods.hotspots.method import SPOTS
from gridlens.engine.methods.method import Clustering, Context, Level, Method
from gridlens.engine.methods.numbering import (
    MIN_CLUSTER_SIZE,
    Numbering,
    number_clusters,
    spread_labels,
)
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.settings import Number, Settings, setting

GROUPS, NO_STRUCTURE = tr_noop("groups"), tr_noop("no structure")
TOO_FEW = tr_noop("too few points to tell")


@dataclass(frozen=True, kw_only=True)
class AutoSettings(Settings):
    detail: float = setting(
        USUAL,
        Number(
            "Detail",
            "Lower values merge clusters. Higher ones split them, or trim them to their cores.",
            0,
            1,
            usual=(0, 1),
        ),
    )
    min_cluster_size: int | None = setting(None, MIN_CLUSTER_SIZE)


def run_auto(points: Points, settings: AutoSettings, context: Context) -> Clustering:
    progress, before, c = context.progress, context.previous and context.previous.trace, CONSTANTS
    if isinstance(before, AutoTrace) and before.tree.points is points:
        parts = before.tree.parts
    elif points.wide:
        parts = (find_communities(points, points.wide, c, progress),)
    else:
        weighed = (
            p
            for p in split_parts(points, c, progress)
            if p[1].weights is None or p[1].weights.any()
        )
        parts = tuple(find_structure(rows, part, c, progress) for rows, part in weighed)
    least = settings.min_cluster_size or min(c.smallest, -(-len(points) // 3))
    tree = Tree(points, parts, least, c)
    views = tree.cut(settings.detail, progress)
    numbering, groups = _number(tree, views), _groups(len(points), views)
    labels = spread_labels(numbering.group_labels, groups)
    few = len(points) < c.neighbours
    found = Clustering(
        settings=replace(settings, min_cluster_size=least),
        trace=AutoTrace(tree, views, numbering, groups),
        labels=labels,
        sizes=numbering.sizes,
        groups=groups,
        group_labels=numbering.group_labels,
        notices=(Notice(tr("There are too few points to tell clusters from chance.")),) * few,
        strength=partial(_strength, views, labels),
        levels=partial(_levels, tree),
    )
    largest = max(views, key=lambda view: len(view.part.points), default=None)
    if few or not largest:
        return replace(found, finding=TOO_FEW)
    if isinstance(largest.found, Detection) and largest.found.background_share > c.minor:
        return replace(found, finding=SPOTS)
    usual = settings.detail >= USUAL
    return replace(found, finding=NO_STRUCTURE if usual and found.undivided else GROUPS)


def _number(tree: Tree, views: list[View]) -> Numbering:
    """The groups of points are those of each view in turn, and last the strays of no part."""
    strays = len(tree.points) - sum(len(view.part.points) for view in views)
    clusters = np.concatenate([*(view.group_clusters for view in views), [NOISE]])
    counts = np.concatenate([*(view.counts for view in views), [strays]])
    return number_clusters(clusters.astype(np.int32), counts, tree.least)


def _groups(count: int, views: list[View]) -> Int32Array:
    if len(views) == 1 and views[0].part.rows is None:
        return views[0].groups
    groups, first = np.full(count, sum(len(view.counts) for view in views), np.int32), 0
    for view in views:
        groups[view.part.rows], first = view.groups + first, first + len(view.counts)
    return groups


def _strength(views: list[View], labels: Int32Array) -> Float32Array:
    strength = np.zeros(len(labels), np.float32)
    for view in views:
        strength[slice(None) if view.part.rows is None else view.part.rows] = view.strengths()
    return np.asarray(strength * (labels != NOISE))


def _levels(tree: Tree, progress: Progress) -> tuple[Level, ...]:
    details = tree.levels(progress)
    return tuple(Level(one, len(_number(tree, tree.cut(one, progress)).sizes)) for one in details)


METHOD = Method(
    key="auto",
    title=tr_noop("Auto"),
    summary=tr_noop(
        "Finds what the data holds, with no settings: groups of any shape, size and density, spots "
        "on a background, or the districts of a map. Detail moves between coarse and fine."
    ),
    citation="GridLens's own method. Its districts follow ToMATo (Chazal et al., 2013).",
    settings=AutoSettings,
    layers=LAYERS,
    run=run_auto,
)
