"""Choose the settings of GECM that were left open."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import Int32Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.methods.gecm.replay import Replay
from gridlens.engine.methods.grid_view import CellsPerAxis, plainest
from gridlens.engine.methods.numbering import number_clusters
from gridlens.engine.methods.pieces import find_pieces
from gridlens.engine.methods.survey.consensus import agreements
from gridlens.engine.methods.survey.survey import Survey, Trial, Values, survey_of
from gridlens.engine.spatial.grid import Grid, build_grid, cell_centres, fits_table
from gridlens.engine.spatial.grid_frame import frame_by_cells
from gridlens.engine.spatial.neighbours import make_finder

# Pairs of DDT and ε. The first stops mainly at gaps, and only it carries over from a sample.
AT_GAPS, AT_SLOPES = (0.2, 1.5), (0.7, 3.0)
ON_A_GIVEN_GRID = (AT_GAPS, (0.35, 1.5), (0.5, 1.2), (0.5, 3.0), (0.7, 1.2), AT_SLOPES, (0.9, 4.0))
CONNECTED = (0.0, 1.5)  # for one cluster, and for stacks, from which no ratio leads down
ON_A_LATTICE = (AT_GAPS, (0.3, 1.5), (0.4, 1.5), (0.5, 1.5))
ON_A_FULL_LATTICE = (*ON_A_LATTICE, (0.6, 1.5), (0.7, 1.5))
LATTICE_WIDTHS = (1, 2)  # of a cell, in steps
ALIKE = 0.95  # an agreement with the sample that ends the search on a lattice
EVEN_STEPS = 4
COARSE = 100  # points in a cell, from which slopes hardly show and are slow to try
WIDENINGS = (1.8, 1.35, 1)  # of the cells that hold as many points as the sample's did
SAME, WORSE = 0.8, 0.05  # refining stops at this agreement with the sample, or after this fall
CROWD, CROWDED_SHARE = 2000, 0.1


class Chosen(NamedTuple):
    cells: CellsPerAxis | None = None
    ddt: float | None = None
    epsilon: float | None = None
    min_cluster_size: int | None = None


class Resolved(NamedTuple):
    cells: CellsPerAxis
    ddt: float
    epsilon: float
    min_size: int


def resolve(points: Points, given: Chosen, progress: Progress) -> Resolved:
    cells, ddt, epsilon, min_size = given
    if cells and ddt is not None and epsilon and min_size:
        return Resolved(cells, ddt, epsilon, min_size)
    survey = survey_of(points, progress)
    if cells is None:
        best = _best_trial(survey, given, progress)
        side, pair = (best.side, best.values) if best else (survey.undivided_side(), None)
        if best and survey.scale > 1 and survey.lattice:
            side, pair = _fit_to_lattice(points, survey, best, given, progress)
        elif best and survey.scale > 1:
            side, crowded = _refined_side(points, survey, best, progress)
            pair = None if crowded else pair
        cells = plainest(survey.cells(side))
        ddt, epsilon = pair or _completed(given, CONNECTED)[0]
    elif ddt is None or epsilon is None:
        ddt, epsilon = _fit_to_grid(survey, given, cells, progress)
    return Resolved(cells, ddt, epsilon, min_size or survey.min_size)


def _completed(given: Chosen, *pairs: Values) -> list[Values]:
    """The pairs, with the user's values in place of ours."""
    mixed = ((ddt if given.ddt is None else given.ddt, given.epsilon or eps) for ddt, eps in pairs)
    return list(dict.fromkeys(mixed))


def _labels(survey: Survey, grid: Grid, pair: Values, progress: Progress) -> Int32Array:
    replay = Replay(survey.sample, grid, pair[0], pair[1], survey.sample_min_size, progress)
    return replay.numbering.group_labels[replay.groups[survey.probes]]


def _best_trial(survey: Survey, given: Chosen, progress: Progress) -> Trial | None:
    usual = ON_A_LATTICE if survey.lattice else (AT_GAPS, AT_SLOPES)
    pairs = _completed(given, *((CONNECTED,) if survey.stacked else usual))

    def tries(grid: Grid) -> Iterator[tuple[Values, Int32Array]]:
        # Cells that are only a few values wide differ in density by how many they hold.
        even = bool((grid.frame.units[-len(survey.steps) :] >= EVEN_STEPS * survey.steps).all())
        sloped = even and survey.scale == 1 and len(survey.sample) < COARSE * len(grid.counts)
        for pair in pairs if survey.lattice or sloped else pairs[:1]:
            yield pair, _labels(survey, grid, pair, progress)

    return survey.choose(tuple(pairs), tries, progress)


def _refined_side(
    points: Points, survey: Survey, best: Trial, progress: Progress
) -> tuple[float, bool]:
    """More points fill the gaps that a sample shows, so find a cell width that keeps them open.

    Also say whether many points then lie in cells so dense that they act as stacks.
    """
    chosen, highest = (best.side, False), -np.inf
    wanted, noise = len(np.unique(best.labels)), np.mean(best.labels < 0)
    finest = best.side / survey.scale ** (1 / survey.axes)
    sides = [best.side, math.sqrt(best.side * finest * WIDENINGS[0])]
    sides += [finest * factor for factor in WIDENINGS]
    for side in sorted({min(side, best.side) for side in sides}, reverse=True):
        frame = frame_by_cells(points, survey.cells(side))
        if not fits_table(frame, len(points)):  # a far slower grid, so spare it where we can
            if highest >= SAME:
                break
            if side == finest and highest < SAME / 2:
                return side, chosen[1]
        grid = build_grid(points, frame, progress)
        pieces, _ = find_pieces(make_finder(grid), np.ones(len(grid.counts), np.int32), progress)
        labels = number_clusters(pieces, grid.counts, survey.min_size).group_labels
        labels = labels[grid.cell_of[survey.probe_rows]]
        score = agreements([best.labels, labels])[0, 1]
        if score < highest - WORSE:
            break
        apart = len(np.unique(labels)) >= wanted and np.mean(labels < 0) >= noise - WORSE
        same = score >= SAME and apart
        if same or score > highest:
            crowded = grid.counts[grid.counts > CROWD].sum() > CROWDED_SHARE * len(points)
            chosen, highest = (side, bool(crowded)), score
        if same:
            break
    return chosen


def _fit_to_lattice(
    points: Points, survey: Survey, best: Trial, given: Chosen, progress: Progress
) -> tuple[float, Values]:
    """More points fill a lattice's gaps for good, so find the ratio that stops at them instead.

    A stack takes in no border points, so one point can stand for each cell.
    """
    scores: dict[tuple[float, Values], float] = {}
    for side in survey.steps.min() * np.array(LATTICE_WIDTHS):
        grid = build_grid(points, frame_by_cells(points, survey.cells(side)), progress)
        cells = np.arange(len(grid.counts), dtype=np.int32)
        single = grid._replace(counts=np.ones_like(grid.counts), cell_of=cells)
        centres = replace(points, coords=cell_centres(grid))
        for pair in _completed(given, *ON_A_FULL_LATTICE):
            replay = Replay(centres, single, pair[0], pair[1], 1, progress)
            found = replay.numbering.group_labels[replay.groups]
            kept = number_clusters(found, grid.counts, survey.min_size).group_labels
            labels = kept[grid.cell_of[survey.probe_rows]]
            scores[float(side), pair] = score = agreements([best.labels, labels])[0, 1]
            if score >= ALIKE:
                return float(side), pair
    return max(scores, key=scores.__getitem__)


def _fit_to_grid(survey: Survey, given: Chosen, cells: CellsPerAxis, progress: Progress) -> Values:
    """The pair that best gives the survey's clusters on the user's grid."""
    best = _best_trial(survey, Chosen(), progress)
    if best is None or survey.stacked:
        return _completed(given, CONNECTED)[0]
    grid = build_grid(survey.sample, frame_by_cells(survey.sample, cells), progress)
    pairs = _completed(given, *ON_A_GIVEN_GRID)
    labels = [_labels(survey, grid, pair, progress) for pair in pairs]
    return pairs[int(np.argmax(agreements([best.labels, *labels])[0, 1:]))]
