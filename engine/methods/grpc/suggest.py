"""Choose the settings of GRPC that were left open."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.grid_view import CellsPerAxis, GridView, plainest
from gridlens.engine.methods.grpc.bands import cluster_cells
from gridlens.engine.methods.grpc.ladder import climb_ladder
from gridlens.engine.methods.grpc.plateaus import between_plateaus
from gridlens.engine.methods.numbering import number_clusters
from gridlens.engine.methods.survey.consensus import CONFIRMED, COVERED, agreements
from gridlens.engine.methods.survey.survey import Survey, Trial, Values
from gridlens.engine.spatial.grid import Grid, centroids
from gridlens.engine.spatial.grid_frame import extents, frame_by_cells
from gridlens.engine.spatial.spacing import even_side

CUTS = (0.5, 1.5, 2.5, 3.5, 4.5, 6.5, 9.5)  # where more is needed, a finer grid does better
PLATEAU_CROWDS = (12, 24, 48, 96)  # typical points in a cell
COARSE_CELLS, FILLED = 256, 0.9  # points in so much of the frame are a background, not a band
RISE = 1.4  # between the thresholds tried on the final grid
DENSE_SHARE = 0.25  # of the points: a threshold that leaves fewer in dense cells is not tried
NEW_SHARE = 0.01  # nor is one that drops fewer than this since the last


def suggest_cells(survey: Survey, progress: Progress) -> CellsPerAxis:
    """The grid never depends on the thresholds, so it stays while a line is moved."""
    best = _best_trial(survey, progress)
    return plainest(survey.cells(best.side if best else survey.undivided_side()))


def with_threshold(survey: Survey, view: GridView, progress: Progress) -> dict[str, Any]:
    """Add the threshold that best gives the survey's clusters on this grid: a rung, if one does."""
    best, grid = _best_trial(survey, progress), view.grid
    if best is None:
        return {"levels": (0,)}
    tried = frame_by_cells(survey.sample, survey.cells(best.side))
    factor = survey.scale * float(np.prod(grid.frame.units / tried.units))
    if len(best.values) > 1:
        between = {_between_counts(cut * factor) for cut in best.values}
        return {"thresholds": tuple(sorted(between))}
    guesses = (best.values[0] * factor * RISE**step for step in (0, -1, 1, -2, 2, -3, -5))
    cuts = list(dict.fromkeys(map(_between_counts, guesses)))
    size, probes = survey.min_size, survey.probe_rows
    labels = [_labels(grid, view.centroids, (cut,), size, probes, progress) for cut in cuts]
    cut = cuts[int(np.argmax(agreements([best.labels, *labels])[0, 1:]))]
    dense = np.count_nonzero(grid.masses >= cut)
    for level, rung in enumerate(climb_ladder(grid.masses)):
        if np.count_nonzero(grid.masses >= rung) == dense:
            return {"levels": (level,)}
    return {"thresholds": (cut,)}


def _between_counts(density: float) -> float:
    """A threshold that no whole count equals, so that rounding moves no cell across it."""
    return math.floor(density) + 0.5


def _best_trial(survey: Survey, progress: Progress) -> Trial | None:
    sample = survey.sample

    def tries(grid: Grid) -> Iterator[tuple[Values, Int32Array]]:
        middles = centroids(grid, sample.coords, sample.weights) / grid.frame.units
        total, before = grid.masses.sum(), np.inf
        for cut in np.multiply(CUTS, survey.copies).tolist():
            share = grid.masses[grid.masses >= cut].sum() / total
            if DENSE_SHARE < share < before - NEW_SHARE:
                min_size, before = survey.sample_min_size, share
                labels = _labels(grid, middles, (cut,), min_size, survey.probes, progress)
                yield (cut,), labels
                if np.count_nonzero(labels >= 0) <= COVERED * len(labels):
                    return

    return _banded(survey, progress) or survey.choose("grpc", tries, progress)


def _banded(survey: Survey, progress: Progress) -> Trial | None:
    """Thresholds between plateaus of density, if two grids agree that they part clusters."""
    sample, before = survey.sample, None
    coarse = survey.grid(even_side(extents(sample), COARSE_CELLS), progress)
    if len(coarse.counts) > FILLED * coarse.frame.size:
        return None
    for crowd in PLATEAU_CROWDS:
        side, trial = survey.side_for(crowd), None
        grid = survey.grid(side, progress)
        if valleys := between_plateaus(grid):
            cuts, size = (0.5, *valleys), survey.sample_min_size
            middles = centroids(grid, sample.coords, sample.weights) / grid.frame.units
            plain, banded = (
                _labels(grid, middles, each, size, survey.probes, progress)
                for each in (cuts[:1], cuts)
            )
            if agreements([plain, banded])[0, 1] < CONFIRMED:
                trial = Trial(side, cuts, banded)
        if trial and before and agreements([before.labels, trial.labels])[0, 1] >= CONFIRMED:
            return before
        before = trial
    return None


def _labels(
    grid: Grid,
    middles: FloatArray,
    cuts: Values,
    min_size: int,
    probes: Int64Array,
    progress: Progress,
) -> Int32Array:
    found = cluster_cells(grid, middles, cuts, min_size, progress).cluster
    return number_clusters(found, grid.counts, min_size).group_labels[grid.cell_of[probes]]
