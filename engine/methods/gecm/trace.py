"""GECM's step-through, and its account of one point."""

from functools import cached_property

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.language import tr
from gridlens.engine.methods.captions import cell_name, figure, result_caption, verdict
from gridlens.engine.methods.gecm.captions import caption
from gridlens.engine.methods.gecm.layers import (
    ACTIVE_CELLS,
    BORDER_CELLS,
    CHAIN,
    COMPARED,
    CORE_CELLS,
    FRONTIER,
    LEFT_POINT,
    REFUSED_CELLS,
    SEED_CELL,
    TAKEN_POINT,
)
from gridlens.engine.methods.gecm.record import CELL, KIND, LEFT_OUT, SEED, SOURCE, TAKEN, X, Z
from gridlens.engine.methods.gecm.replay import Replay
from gridlens.engine.methods.grid_view import OCCUPIED, GridTrace, GridView
from gridlens.engine.methods.marks import LineMarks, Marks, PointMarks
from gridlens.engine.methods.trace import NOISE, UNASSIGNED, Explanation, Frame


class GecmTrace(GridTrace):
    """The grid, then one step for each row of the record, then the result."""

    def __init__(self, replay: Replay, view: GridView) -> None:
        self.replay, self.view = replay, view

    @property
    def steps(self) -> int:
        return len(self.replay.steps) + 1

    @cached_property
    def chapters(self) -> Int64Array:
        kept = self.replay.seed_steps[self.replay.numbering.label_of != NOISE]
        return np.concatenate([[0], kept, [self.steps - 1]])

    def frame_at(self, step: int) -> Frame:
        replay, view = self.replay, self.view
        if step >= len(replay.steps):
            text = result_caption(replay.numbering.sizes, len(view.points), replay.min_size)
            return Frame(text, labels=replay.numbering.group_labels)
        if step <= 0:
            return Frame(
                view.caption(), (view.marks(OCCUPIED, view.every_cell),), self._labels_at(0)
            )
        kind, cell, source = replay.steps[step, [KIND, CELL, SOURCE]].tolist()
        core, border, frontier = replay.members_at(step)
        seed = replay.steps[replay.seed_steps[replay.cluster_at(step)], CELL]
        marks = (
            view.marks(CORE_CELLS, core),
            view.marks(BORDER_CELLS, border),
            view.marks(FRONTIER, frontier),
            view.marks(REFUSED_CELLS, replay.refused_at(step)),
            view.marks(ACTIVE_CELLS, [source] if kind == SEED else [source, cell]),
            view.marks(SEED_CELL, [seed]),
            *self._test_marks(step),
        )
        return Frame(caption(replay, step), marks, self._labels_at(step), view.focus(cell))

    def _labels_at(self, step: int) -> Int32Array:
        labels = self.replay.numbering.group_labels.copy()
        labels[self.replay.group_steps.searchsorted(step, "right") :] = UNASSIGNED
        return labels

    def _test_marks(self, step: int) -> tuple[Marks, ...]:
        kind, tested = self.replay.steps[step, KIND], self.replay.steps[step, X : Z + 1]
        if kind not in (TAKEN, LEFT_OUT):
            return ()
        return (
            LineMarks(COMPARED, self.view.path(self.view.points.shown[tested])),
            PointMarks(TAKEN_POINT if kind == TAKEN else LEFT_POINT, tested[:1]),
        )

    def explain(self, point: int) -> Explanation:
        replay, view = self.replay, self.view
        step = int(replay.group_steps[replay.groups[point]])
        kind, cell, source = replay.steps[step, [KIND, CELL, SOURCE]].tolist()
        cluster = replay.cluster_at(step)
        chain = replay.chain(source if kind == TAKEN else cell)
        reasons = [verdict(replay.numbering, cluster, replay.min_size), caption(replay, step)]
        if not replay.numbering.found_sizes[cluster]:
            reasons[0] = tr("This point is noise: its group has no weight.")
        if kind != SEED:
            reasons.append(
                tr(
                    "The cluster grew from the seed {seed}, of density {density}."
                    " Cells in the chain from there: {count:,}.",
                    seed=cell_name(view.grid, chain[-1]),
                    density=figure(view.grid.masses[chain[-1]]),
                    count=len(chain),
                )
            )
        # Why an earlier cluster did not get it; for a border point, why its own cell did not join.
        before = step if kind == TAKEN else int(replay.seed_steps[cluster])
        for refusal in replay.refusals_of(cell, before)[-1:].tolist():
            reasons.append(tr("Earlier: {reason}", reason=caption(replay, refusal)))
        stops = np.concatenate([view.points.shown[[point]], view.corners(chain).mean(axis=0)])
        marks = (
            view.marks(ACTIVE_CELLS, [cell]),
            view.marks(SEED_CELL, chain[-1:]),
            LineMarks(CHAIN, view.path(stops)),
            *self._test_marks(step),
        )
        return Explanation(tuple(reasons), step, marks)
