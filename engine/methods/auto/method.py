"""Auto's settings, and one run of it."""

import math
from dataclasses import dataclass, replace

from gridlens.engine.data.points import Points
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.methods.auto.joining import join_groups
from gridlens.engine.methods.auto.layers import LAYERS
from gridlens.engine.methods.auto.rule import RULE
from gridlens.engine.methods.auto.terrain import settle, survey_terrain
from gridlens.engine.methods.auto.trace import AutoTrace
from gridlens.engine.methods.method import Clustering, Context, Method
from gridlens.engine.methods.numbering import MIN_CLUSTER_SIZE, number_clusters, spread_labels
from gridlens.engine.settings import Number, Settings, setting


@dataclass(frozen=True, kw_only=True)
class AutoSettings(Settings):
    detail: float = setting(
        0.5,
        Number(
            tr_noop("Detail"),
            tr_noop("Lower values give fewer clusters, and higher values more."),
            0,
            1,
            usual=(0, 1),
        ),
    )
    min_cluster_size: int | None = setting(None, MIN_CLUSTER_SIZE)


SMALLEST = 5  # points: only a wide gap keeps fewer apart, and they are strays


def run_auto(points: Points, settings: AutoSettings, context: Context) -> Clustering:
    progress, bar = context.progress, evidence_bar(settings.detail)
    before = context.previous.trace if context.previous else None
    if not isinstance(before, AutoTrace) or before.terrain.points is not points:
        before = None
    if before:
        terrain = before.terrain
    else:
        terrain, before = survey_terrain(points, progress), None
    progress.report(tr("Joining groups"))
    if before and before.bar == bar:
        joining, found = before.joining, before.found
    else:
        joining = join_groups(terrain.field, terrain.basins, terrain.borders, RULE, bar, progress)
        found = settle(terrain, joining)
    min_size = settings.min_cluster_size or min(SMALLEST, (len(points) + 1) // 2)
    numbering = number_clusters(found, terrain.cells.counts, min_size)
    return Clustering(
        settings=replace(settings, min_cluster_size=min_size),
        trace=AutoTrace(terrain, joining, bar, found, numbering, min_size),
        labels=spread_labels(numbering.group_labels, terrain.cells.of_point),
        sizes=numbering.sizes,
        groups=terrain.cells.of_point,
        group_labels=numbering.group_labels,
    )


def evidence_bar(detail: float) -> float:
    """The score that keeps two groups apart: 0 in the middle, 32 at one end and -1.6 at the other.

    Clear borders score anything up to dozens, while chance ones crowd just below 0.
    """
    return math.expm1(7 * (0.5 - detail)) if detail <= 0.5 else 3.2 * (0.5 - detail)


METHOD = Method(
    key="auto",
    title=tr_noop("Auto"),
    summary=tr_noop(
        "Finds clusters of any shape, size and density, with no settings. Groups grow from the "
        "densest places, and stay apart where a valley or a jump in density lies between them."
    ),
    citation="GridLens's own method.",
    settings=AutoSettings,
    layers=LAYERS,
    run=run_auto,
)
