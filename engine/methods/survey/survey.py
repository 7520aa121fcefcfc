"""The sample, the grids to try on it, and the choice among the trials."""

import math
from collections.abc import Callable, Hashable, Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gridlens.engine.arrays import Int32Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.methods.survey.consensus import best_supported
from gridlens.engine.methods.survey.sample import draw_sample, typical_copies
from gridlens.engine.space.grid import Grid, bin_places, build_grid, places_of
from gridlens.engine.space.layout import extents, layout_by_cells
from gridlens.engine.space.points import Points
from gridlens.engine.space.spacing import square_cells, typical_spacing, value_steps

PROBES = 800  # points on which trials are compared
OCTAVES = 14  # of cell width, at most
SCATTERED = 0.8  # occupied cells per distinct point, past which finer grids show nothing new
HOLLOW = 0.88  # chance takes uniform points no further below 1
_PAIRS = 2000

Values = tuple[float, ...]  # a method's settings besides its cells
Tries = Callable[[Grid], Iterable[tuple[Values, Int32Array]]]


class Trial(NamedTuple):
    side: float
    values: Values
    labels: Int32Array  # of the probes


class Survey:
    """Holds no reference to the whole, so it is dropped with it."""

    def __init__(self, points: Points, progress: Progress) -> None:
        self.sample, rows, copies = draw_sample(points, progress)
        self.steps = value_steps(points)
        self.axes = max(np.count_nonzero(extents(points)), 1)
        self.probes = np.unique(np.linspace(0, len(rows) - 1, PROBES).astype(np.int64))
        self.probe_rows = rows[self.probes]
        self._copies, self._distinct = typical_copies(self.sample.coords)
        count = len(points) - len(points.bulk.far)
        self.scale = count / len(rows)  # points of the whole for each one of the sample
        self.distinct_scale = max(count / copies / self._distinct, 1.0)
        self.min_size = _smallest_cluster(count, copies)
        self.sample_min_size = _smallest_cluster(len(rows), self._copies)
        self._spacing = typical_spacing(self.sample, progress)
        self._chosen: dict[Hashable, Trial | None] = {}

    def cells(self, side: float) -> tuple[int, ...]:
        return square_cells(self.sample, side, self.steps)

    def undivided_side(self) -> float:
        """Of cells so full that chance leaves none empty in the midst of the points."""
        return self._side_for(2 * math.log(len(self.sample) + 1))

    def _side_for(self, crowd: float) -> float:
        return float(self._spacing * (crowd * self._copies) ** (1 / self.axes))

    def choose(
        self, key: Hashable, tries: Tries, per_octave: int, progress: Progress
    ) -> Trial | None:
        """The best trial, or None if the points are one cluster. It is remembered under `key`."""
        if key not in self._chosen:
            trials, grids = self._run_trials(tries, per_octave, progress)
            best = best_supported([trial.labels for trial in trials], grids) if trials else None
            divided = best is not None and (best[1] or self._hollow())
            self._chosen[key] = trials[best[0]] if best and divided else None
        return self._chosen[key]

    def _run_trials(
        self, tries: Tries, per_octave: int, progress: Progress
    ) -> tuple[list[Trial], list[int]]:
        trials, grids, last = [], [], None
        coarsest = (float(extents(self.sample).max()) or 1.0) / 3
        for step in range(OCTAVES * per_octave):
            side = coarsest / 2 ** (step / per_octave)
            if (cells := self.cells(side)) == last:
                continue
            grid, last = (
                build_grid(self.sample, layout_by_cells(self.sample, cells), progress),
                cells,
            )
            if len(grid.counts) > SCATTERED * self._distinct:
                break
            for values, labels in tries(grid):
                trials.append(Trial(side, values, labels))
                grids.append(step)
        return trials, grids

    def _hollow(self) -> bool:
        """Whether it is emptier midway between two points than at them.

        It never is in a single convex cluster, be that flat or peaked.
        """
        sample, count = self.sample, len(self.sample)
        layout = layout_by_cells(sample, self.cells(self._side_for(4)))
        ends = np.random.default_rng(0).integers(count, size=(2, _PAIRS))
        middles = sample.coords[ends].mean(axis=0)
        between = Points(sample.space.to_shown(middles), middles, None, sample.space, sample.bulk)
        places = np.concatenate([places_of(sample, layout), places_of(between, layout)])
        grid = bin_places(places, np.repeat([1.0, 0.0], [count, _PAIRS]), layout)
        others = grid.masses[grid.cell_of]
        others[:count] = np.maximum(others[:count] - self._copies, 0)
        return bool(np.sqrt(others[count:]).mean() < HOLLOW * np.sqrt(others[:count]).mean())


def _smallest_cluster(count: int, copies: int) -> int:
    """Chance clumps grow with the points, but more slowly. Copies make them that much larger."""
    return max(round(math.sqrt(count * copies) / 3), min(count // 5, 3), 1)


_SURVEYS: WeakKeyDictionary[Points, Survey] = WeakKeyDictionary()


def survey_of(points: Points, progress: Progress) -> Survey:
    progress.report(tr("Choosing settings"))
    if points not in _SURVEYS:
        _SURVEYS[points] = Survey(points, progress)
    return _SURVEYS[points]
