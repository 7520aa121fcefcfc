"""The sample, the grids to try on it, and the choice among the trials."""

import math
from collections.abc import Callable, Hashable, Iterable
from itertools import chain
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.methods.grid_view import CellsPerAxis, GridView
from gridlens.engine.methods.suggest.consensus import DOMINANT, best_supported
from gridlens.engine.methods.suggest.islands import find_islands, with_exact_copies
from gridlens.engine.methods.suggest.sample import SAMPLE_SIZE, Sample, draw_sample, typical_repeats
from gridlens.engine.spatial.grid import bin_places, places_of
from gridlens.engine.spatial.grid_frame import extents, frame_by_cells
from gridlens.engine.spatial.spacing import square_cells, typical_spacing, value_steps, varying_axes

PROBES = 600  # points on which trials are compared
OCTAVES = 14  # of cell width, at most
SCATTERED = 0.8  # occupied cells per distinct point, past which finer grids show nothing new
APART = 0.93  # the same, when many points of the sample stand for one tight place
HOLLOW, HOLLOW_ERROR = 0.88, 2.0  # chance stays above the one, and above 1 - the other / √n
BACKGROUND, FOREGROUND = 0.02, 0.2  # the least shares of the points that deserve these names
# A background grows less than STEADY times while cells shrink DENSITY_SPAN times.
STEADY, DENSITY_SPAN = 1.3, 3
FILLED = 0.35  # of the spacing: where values step by more, the points fill a lattice
WIDEST = 6  # steps of a lattice in a cell
_PAIRS = 2000

Values = tuple[float, ...]  # a method's settings besides its cells
Tries = Callable[[GridView], Iterable[tuple[Values, Int32Array]]]


class Trial(NamedTuple):
    side: float
    values: Values
    labels: Int32Array  # of the probes


class GridSearch:
    """Holds no reference to the whole, so it is dropped with it."""

    def __init__(self, points: Points, progress: Progress) -> None:
        drawn = draw_sample(points, progress)
        self.steps = _rounding(points, drawn, progress)
        islands = find_islands(points, drawn, self.steps, progress)
        if islands and islands.copies:
            points = with_exact_copies(points, islands.side, self.steps, progress)
            drawn, islands = draw_sample(points, progress), None
        self.islands = islands  # the clusters, if no vote is needed
        self.sample, rows, self._repeats, copies, self.stacked, *_ = drawn
        self.axes = varying_axes(points)
        self.probes = np.unique(np.linspace(0, len(rows) - 1, PROBES).astype(np.int64))
        self.probe_rows = rows[self.probes]
        self.copies = typical_repeats(self._repeats) if copies > 1 else 1  # in the sample
        count = len(points) - len(points.bulk.far)
        self.scale = max(count / SAMPLE_SIZE, 1.0)  # points of the whole for one of the sample
        self.min_size = min(
            _smallest_cluster(count, copies), islands.min_size if islands else count
        )
        self.sample_min_size = _smallest_cluster(len(rows), self.copies)
        self._spacing = typical_spacing(self.sample.subset(np.cumsum(self._repeats) - 1), progress)
        filled = self.copies > 1 and bool(self.steps.min() > FILLED * self._spacing)
        self.lattice = filled and self._hollow()  # several groups, on coarsely rounded values
        self._chosen: dict[Hashable, Trial | None] = {}

    def cells(self, side: float) -> CellsPerAxis:
        cells = square_cells(self.sample, side, self.steps)
        return cells[0] if len(set(cells)) == 1 else cells

    def view(self, side: float, progress: Progress) -> GridView:
        return GridView(self.sample, self.cells(side), progress)

    def touching_side(self) -> float:
        """Of cells for when all that touches is a cluster: chance leaves none empty within one."""
        if self.islands:
            return self.islands.side
        return self.side_for(2 * math.log(len(self._repeats) + 1))

    def side_for(self, crowd: float) -> float:
        """Of cells that typically hold so many distinct points."""
        return float(self._spacing * crowd ** (1 / self.axes))

    def choose(self, key: Hashable, tries: Tries, progress: Progress) -> Trial | None:
        """The best trial, or None if all that touches is a cluster. It is kept under `key`."""
        if self.islands:
            return None
        if key not in self._chosen:
            trials = self._run_trials(tries, progress)
            self._chosen[key] = self._divided(trials) or self._on_a_background(trials)
        return self._chosen[key]

    def _run_trials(self, tries: Tries, progress: Progress) -> list[Trial]:
        grids = self._grids(progress)
        grids = grids[::2] + grids[1::2]  # fine grids cost most, so each half gets its share

        def run(start: int, stop: int) -> list[Trial]:
            return [
                Trial(side, *tried) for side, view in grids[start:stop] for tried in tries(view)
            ]

        parts = WORKERS.slices(run, len(grids), grain=max(len(grids) // 2, 1))
        return sorted(chain(*parts), key=lambda trial: -trial.side)

    def _grids(self, progress: Progress) -> list[tuple[float, GridView]]:
        grids, last = [], None
        scattered = min(SCATTERED * len(self.sample) / self.copies, APART * len(self._repeats))
        coarsest = (float(extents(self.sample).max()) or 1.0) / 3
        if self.lattice:  # so few grids fit on one that very coarse ones would carry the vote
            coarsest = min(coarsest, WIDEST * self.steps.min())
        # Among few points, clusters show only in a narrow range of cell widths.
        per_octave = 2 if self.scale > 1 else 3
        for step in range(OCTAVES * per_octave):
            side = coarsest / 2 ** (step / per_octave)
            if (cells := self.cells(side)) == last:
                continue
            view, last = self.view(side, progress), cells
            if len(view.grid.counts) > scattered and not self.lattice:
                break
            grids.append((side, view))
        return grids

    def _divided(self, trials: list[Trial]) -> Trial | None:
        best = best_supported([trial.labels for trial in trials], [trial.side for trial in trials])
        return trials[best[0]] if best and (best[1] or self._hollow()) else None

    def _on_a_background(self, trials: list[Trial]) -> Trial | None:
        """A trial with one cluster and noise, if finer cells leave the noise as it is.

        A cluster's own tail would give more and more of it.
        """
        series: dict[Values, list[tuple[Trial, float]]] = {}
        for trial in trials:
            noise, largest = np.bincount(trial.labels + 1, minlength=2)[:2] / len(trial.labels)
            if noise >= BACKGROUND and largest >= max(DOMINANT * (1 - noise), FOREGROUND):
                series.setdefault(trial.values, []).append((trial, noise))
        best, least = None, STEADY
        for run in series.values():
            for first, (coarse, noise) in enumerate(run):
                for last, (fine, more) in enumerate(run[first:], first):
                    if (coarse.side / fine.side) ** self.axes >= DENSITY_SPAN:
                        if more / noise < least:
                            best, least = run[(first + last) // 2][0], more / noise
                        break
        return best

    def _hollow(self) -> bool:
        """Whether it is emptier midway between two points than at them.

        It never is in a single convex cluster, be that flat or peaked.
        """
        sample, count = self.sample, len(self.sample)
        frame = frame_by_cells(sample, self.cells(self.side_for(2)))
        ends = np.random.default_rng(0).integers(count, size=(2, _PAIRS))
        middles = sample.coords[ends].mean(axis=0)
        between = Points(sample.space.to_shown(middles), middles, None, sample.space, sample.bulk)
        places = np.concatenate([places_of(sample, frame), places_of(between, frame)])
        grid = bin_places(places, np.repeat([1.0, 0.0], [count, _PAIRS]), frame)
        others = grid.masses[grid.cell_of]
        others[:count] -= self._repeats.repeat(self._repeats)
        limit = min(HOLLOW, 1 - HOLLOW_ERROR / math.sqrt(len(self._repeats)))
        return bool(np.sqrt(others[count:]).mean() < limit * np.sqrt(others[:count]).mean())


def _rounding(points: Points, sample: Sample, progress: Progress) -> FloatArray:
    """The steps of the columns whose values repeat at different places, and not just in copies."""
    steps = value_steps(points, progress)
    for axis in np.flatnonzero(steps):
        if 2 * len(np.unique(sample.points.shown[:, axis])) > len(sample.repeats):
            steps[axis] = 0
    return steps


def _smallest_cluster(count: int, copies: int) -> int:
    """Chance clumps grow with the points, but more slowly. Copies make them that much larger."""
    return max(round(math.sqrt(count * copies) / 3), min(count // 5, 3), 1)


_SEARCHES: WeakKeyDictionary[Points, GridSearch] = WeakKeyDictionary()


def search_for(points: Points, progress: Progress) -> GridSearch:
    progress.report(tr("Choosing settings"))
    if points not in _SEARCHES:
        _SEARCHES[points] = GridSearch(points, progress)
    return _SEARCHES[points]
