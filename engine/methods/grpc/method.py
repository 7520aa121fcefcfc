"""GRPC's settings, and one run of it."""

from dataclasses import dataclass, replace

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.grid_view import GridView, cells_kind, view_of
from gridlens.engine.methods.grpc.bands import cluster_cells
from gridlens.engine.methods.grpc.ladder import climb_ladder
from gridlens.engine.methods.grpc.layers import LAYERS
from gridlens.engine.methods.grpc.suggest import suggest_cells, with_threshold
from gridlens.engine.methods.grpc.trace import GrpcTrace
from gridlens.engine.methods.method import Clustering, Context, Method
from gridlens.engine.methods.numbering import MIN_CLUSTER_SIZE, number_clusters, spread_labels
from gridlens.engine.methods.survey.survey import survey_of
from gridlens.engine.settings import Number, Settings, setting
from gridlens.engine.spatial.nudge import Nudge
from gridlens.engine.spatial.spacing import varying_axes


@dataclass(frozen=True, kw_only=True)
class GrpcSettings(Settings):
    cells: int | tuple[int, ...] | None = setting(None, cells_kind("H"))
    levels: int | tuple[int, ...] | None = setting(
        None,
        Number(
            tr_noop("Rungs"),
            tr_noop("The rungs of the ladder to cut at, from 0. Higher rungs keep denser cells."),
            many=True,
            low=0,
            high=10_000,
            whole=True,
        ),
    )
    thresholds: float | tuple[float, ...] | None = setting(
        None,
        Number(
            tr_noop("Density thresholds"),
            tr_noop(
                "Points per cell to cut at, in place of rungs. Higher values keep denser cells."
            ),
            symbol="T",
            many=True,
            low=0,
            exclusive=True,
        ),
    )
    min_cluster_size: int | None = setting(None, MIN_CLUSTER_SIZE)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.levels is not None and self.thresholds is not None:
            raise GridLensError(tr("Give either levels or thresholds, not both."))


@dataclass(frozen=True, eq=False, kw_only=True)
class GrpcClustering(Clustering):
    ladder: FloatArray
    thresholds: tuple[float, ...]  # those in use, ascending
    densities: FloatArray  # of the occupied cells


def run_grpc(points: Points, settings: GrpcSettings, context: Context) -> GrpcClustering:
    progress = context.progress
    cells = settings.cells or suggest_cells(survey_of(points, progress), progress)
    min_size = settings.min_cluster_size or survey_of(points, progress).min_size
    settings = replace(settings, cells=cells, min_cluster_size=min_size)
    view = view_of(points, cells, context)
    if settings.levels is None and settings.thresholds is None:
        still = view if view.nudge == Nudge() else GridView(points, cells, Nudge(), progress)
        settings = replace(settings, **with_threshold(survey_of(points, progress), still, progress))
    progress.report(tr("Connecting dense cells"))
    grid = view.grid
    ladder = climb_ladder(grid.masses)
    cuts = _cuts(settings, ladder, view)
    bands = cluster_cells(grid, view.centroids, cuts, min_size, progress)
    numbering = number_clusters(bands.cluster, grid.counts, min_size)
    return GrpcClustering(
        settings=settings,
        trace=GrpcTrace(view, ladder, cuts, bands, numbering, min_size),
        labels=spread_labels(numbering.group_labels, grid.cell_of),
        sizes=numbering.sizes,
        groups=grid.cell_of,
        group_labels=numbering.group_labels,
        ladder=ladder,
        thresholds=cuts,
        densities=grid.masses,
    )


def _cuts(settings: GrpcSettings, ladder: FloatArray, view: GridView) -> tuple[float, ...]:
    if settings.thresholds is not None:
        volume = view.nudge.stretch ** varying_axes(view.points)
        return tuple((np.unique(settings.thresholds) * volume).tolist())
    levels = np.array(settings.levels, np.int64, ndmin=1)
    if levels.max() >= len(ladder) and view.nudge == Nudge():
        raise GridLensError(
            tr(
                "On this grid the ladder has rungs 0 to {last}, and no rung {level}.",
                last=len(ladder) - 1,
                level=int(levels.max()),
            )
        )
    return tuple(np.unique(ladder.take(levels, mode="clip")).tolist())


METHOD = Method(
    key="grpc",
    title="GRPC",
    summary=tr_noop(
        "Points are counted in cells, and the counts give a ladder of density thresholds. Touching"
        " cells above the chosen threshold form a cluster. Several thresholds cut the cells into"
        " bands, which separates a dense cluster from a sparse one around it. It is the fastest"
        " method."
    ),
    citation="Zhou, Yi and Wu, Computer Engineering 34(9), 2008",
    settings=GrpcSettings,
    layers=LAYERS,
    run=run_grpc,
)
