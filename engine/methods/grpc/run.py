"""One run of GRPC, from settings to labels."""

from dataclasses import dataclass, replace

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.cells import GridView, view_of
from gridlens.engine.methods.grpc.bands import cluster_cells
from gridlens.engine.methods.grpc.ladder import climb_ladder
from gridlens.engine.methods.grpc.settings import GrpcSettings
from gridlens.engine.methods.grpc.suggest import suggest_cells, with_threshold
from gridlens.engine.methods.grpc.trace import GrpcTrace
from gridlens.engine.methods.method import Clustering, Context
from gridlens.engine.methods.numbering import number_clusters, spread_labels
from gridlens.engine.methods.survey.survey import survey_of
from gridlens.engine.spatial.nudge import Nudge
from gridlens.engine.spatial.spacing import varying_axes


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
        settings = with_threshold(settings, survey_of(points, progress), still, progress)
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
