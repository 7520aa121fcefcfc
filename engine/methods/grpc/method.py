"""GRPC's settings, one run of it, and the choice of the settings that were left open."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.cell_size import CELL_SIZE, measured_size, refuse_both
from gridlens.engine.methods.grid_view import CellsPerAxis, GridView, cells_kind, frame_of, view_of
from gridlens.engine.methods.grpc.bands import (
    LEAST_SHARE,
    between_plateaus,
    climb_ladder,
    cluster_cells,
)
from gridlens.engine.methods.grpc.trace import LAYERS, GrpcTrace
from gridlens.engine.methods.method import Clustering, Context, Method
from gridlens.engine.methods.numbering import MIN_CLUSTER_SIZE, number_clusters, spread_labels
from gridlens.engine.methods.suggest.consensus import CONFIRMED, COVERED
from gridlens.engine.methods.suggest.search import GridSearch, Trial, Values, search_for
from gridlens.engine.settings import Number, Settings, setting
from gridlens.engine.spatial.grid import Grid
from gridlens.engine.spatial.grid_frame import extents, frame_by_cells
from gridlens.engine.spatial.neighbours import find_pieces
from gridlens.engine.spatial.rand_index import agreements
from gridlens.engine.spatial.spacing import even_side

CUTS = (0.5, 1.5, 2.5, 3.5, 4.5, 6.5, 9.5)  # where more is needed, a finer grid does better
PLATEAU_CROWDS = (12, 24, 48, 96)  # typical points in a cell
COARSE_CELLS, FILLED = 256, 0.9  # points in so much of the frame are a background, not a band
RISE = 1.4  # between the thresholds tried on the final grid
DENSE_SHARE = 0.25  # of the points: a threshold that leaves fewer in dense cells is not tried
NEW_SHARE = 0.01  # nor is one that drops fewer than this since the last


@dataclass(frozen=True, kw_only=True)
class GrpcSettings(Settings):
    cells: int | tuple[int, ...] | None = setting(None, cells_kind("H"))
    cell_size: float | str | None = setting(None, CELL_SIZE)
    levels: int | tuple[int, ...] | None = setting(
        None,
        Number(
            "Cut at rung",
            "The rungs of the ladder to cut at, from 0. Higher rungs keep denser cells.",
            many=True,
            low=0,
            high=10_000,
            whole=True,
        ),
    )
    thresholds: float | tuple[float, ...] | None = setting(
        None,
        Number(
            "Density thresholds",
            "Points per cell to cut at, in place of rungs. Higher values keep denser cells.",
            symbol="T",
            counts_points=True,
            many=True,
            low=0,
            exclusive=True,
        ),
    )
    min_cluster_size: int | None = setting(None, MIN_CLUSTER_SIZE)

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_both(self.cells, self.cell_size)
        if self.levels is not None and self.thresholds is not None:
            raise GridLensError("Give either levels or thresholds, not both.")


@dataclass(frozen=True, eq=False, kw_only=True)
class GrpcClustering(Clustering):
    ladder: FloatArray
    thresholds: tuple[float, ...]  # those in use, ascending
    densities: FloatArray  # of the occupied cells

    @property
    def portable_settings(self) -> Settings:
        """A subsample has another ladder, so the rungs go by their values."""
        assert isinstance(self.settings, GrpcSettings)
        return replace(self.settings, levels=None, thresholds=self.thresholds)


def run_grpc(points: Points, settings: GrpcSettings, context: Context) -> GrpcClustering:
    progress = context.progress
    size = measured_size(points, settings.cell_size)
    cells = size or settings.cells or _suggest_cells(search_for(points, progress), progress)
    counts = None if isinstance(cells, float) else cells
    min_size = settings.min_cluster_size or search_for(points, progress).min_size
    settings = replace(settings, cells=counts, min_cluster_size=min_size)
    view = view_of(points, cells, context)
    if settings.levels is None and settings.thresholds is None:
        settings = _with_threshold(settings, search_for(points, progress), view, progress)
    progress.report(tr("Connecting dense cells"))
    grid = view.grid
    ladder = climb_ladder(grid.masses)
    cuts = _cuts(settings, ladder)
    bands = cluster_cells(view, cuts, min_size, progress)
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


def _cuts(settings: GrpcSettings, ladder: FloatArray) -> tuple[float, ...]:
    if settings.thresholds is not None:
        return tuple(np.unique(settings.thresholds).tolist())
    levels = np.array(settings.levels, np.int64, ndmin=1)
    if levels.max() >= len(ladder):
        raise GridLensError(
            "On this grid the ladder has rungs 0 to {last}, and no rung {level}.",
            last=len(ladder) - 1,
            level=int(levels.max()),
        )
    return tuple(np.unique(ladder[levels]).tolist())


def _suggest_cells(search: GridSearch, progress: Progress) -> CellsPerAxis:
    """The grid never depends on the thresholds, so it stays while a line is moved."""
    best = _best_trial(search, progress)
    return search.cells(best.side if best else search.touching_side())


def _with_threshold(
    settings: GrpcSettings, search: GridSearch, view: GridView, progress: Progress
) -> GrpcSettings:
    """Add the threshold that best gives the sample's clusters on this grid: a rung, if one does."""
    best, grid = _best_trial(search, progress), view.grid
    if best is None:
        return replace(settings, levels=(0,))
    tried = frame_by_cells(search.sample, search.cells(best.side))
    factor = search.scale * float(np.prod(frame_of(search.sample, view.cells).units / tried.units))
    if len(best.values) > 1:
        between = {_between_counts(cut * factor) for cut in best.values}
        return replace(settings, thresholds=tuple(sorted(between)))
    guesses = (best.values[0] * factor * RISE**step for step in (0, -1, 1, -2, 2, -3, -5))
    cuts = list(dict.fromkeys(map(_between_counts, guesses)))
    size, probes = search.min_size, search.probe_rows
    labels = [_labels(view, (cut,), size, probes, progress) for cut in cuts]
    cut = cuts[int(np.argmax(agreements([best.labels, *labels])[0, 1:]))]
    dense = np.count_nonzero(grid.masses >= cut)
    for level, rung in enumerate(climb_ladder(grid.masses)):
        if np.count_nonzero(grid.masses >= rung) == dense:
            return replace(settings, levels=(level,))
    return replace(settings, thresholds=(cut,))


def _between_counts(density: float) -> float:
    """A threshold that no whole count equals, so that rounding moves no cell across it."""
    return math.floor(density) + 0.5


def _best_trial(search: GridSearch, progress: Progress) -> Trial | None:
    def tries(view: GridView) -> Iterator[tuple[Values, Int32Array]]:
        masses, before = view.grid.masses, np.inf
        for cut in np.multiply(CUTS, search.copies).tolist():
            share = masses[masses >= cut].sum() / masses.sum()
            if DENSE_SHARE < share < before - NEW_SHARE:
                min_size, before = search.sample_min_size, share
                labels = _labels(view, (cut,), min_size, search.probes, progress)
                yield (cut,), labels
                if np.count_nonzero(labels >= 0) <= COVERED * len(labels):
                    return

    return _banded(search, progress) or search.choose(GrpcSettings, tries, progress)


def _banded(search: GridSearch, progress: Progress) -> Trial | None:
    """Thresholds between plateaus of density, if two grids agree that they part clusters."""
    if search.islands:
        return None
    before = None
    coarse = search.view(even_side(extents(search.sample), COARSE_CELLS), progress).grid
    if len(coarse.counts) > FILLED * coarse.frame.size:
        return None
    for crowd in PLATEAU_CROWDS:
        side, trial = search.side_for(crowd), None
        view = search.view(side, progress)
        valleys = between_plateaus(view.grid.masses)
        if valleys and _within_a_piece(view.grid, progress):
            cuts, size = (0.5, *valleys), search.sample_min_size
            plain, banded = (
                _labels(view, each, size, search.probes, progress) for each in (cuts[:1], cuts)
            )
            if agreements([plain, banded])[0, 1] < CONFIRMED:
                trial = Trial(side, cuts, banded)
        if trial and before and agreements([before.labels, trial.labels])[0, 1] >= CONFIRMED:
            return before
        before = trial
    return None


def _within_a_piece(grid: Grid, progress: Progress) -> bool:
    """Whether touching cells hold two plateaus. A sparse cluster elsewhere only imitates one."""
    pieces = find_pieces(grid, progress)
    masses = np.bincount(pieces, grid.masses)
    large = np.flatnonzero(masses > LEAST_SHARE * masses.sum())
    return any(between_plateaus(grid.masses[pieces == one]) for one in large)


def _labels(
    view: GridView, cuts: Values, min_size: int, probes: Int64Array, progress: Progress
) -> Int32Array:
    grid, found = view.grid, cluster_cells(view, cuts, min_size, progress).cluster
    return number_clusters(found, grid.counts, min_size).group_labels[grid.cell_of[probes]]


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
