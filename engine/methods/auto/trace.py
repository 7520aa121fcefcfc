"""Auto step by step: the background, the climb to the peaks, then each border's verdict."""

from functools import cached_property

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.language import tr
from gridlens.engine.methods.auto.background import STANDS_OUT
from gridlens.engine.methods.auto.captions import border_caption, times
from gridlens.engine.methods.auto.joining import Joining
from gridlens.engine.methods.auto.layers import APART, CLIMB, JOINED
from gridlens.engine.methods.auto.terrain import Terrain, groups_after
from gridlens.engine.methods.captions import result_caption, verdict
from gridlens.engine.methods.marks import Layer, LineMarks
from gridlens.engine.methods.numbering import Numbering
from gridlens.engine.methods.trace import NOISE, UNASSIGNED, Explanation, Frame, Trace

BACKGROUND_STEP, FIRST_CLIMB = 1, 2
DRAWN_LINKS = 6  # of each cell's nearest, to show a border


class AutoTrace(Trace):
    def __init__(
        self,
        terrain: Terrain,
        joining: Joining,
        bar: float,
        found: Int32Array,
        numbering: Numbering,
        min_size: int,
    ) -> None:
        self.terrain, self.joining, self.bar, self.found = terrain, joining, bar, found
        self._numbering, self._min_size = numbering, min_size
        cells = len(terrain.basins.order)
        # The climb takes as many steps as the joining, so that playing gives each its share.
        self._stride = -(-cells // max(len(joining.crossed), 30))
        self._first_join = FIRST_CLIMB + -(-cells // self._stride)
        self._first_apart = self._first_join + len(joining.crossed)

    @property
    def steps(self) -> int:
        return self._first_apart + len(self.joining.standing) + 1

    @property
    def chapters(self) -> Int64Array:
        starts = [0, BACKGROUND_STEP, FIRST_CLIMB, self._first_join, self._first_apart]
        return np.unique([*starts, self.steps - 1])

    def frame_at(self, step: int) -> Frame:
        if step >= self.steps - 1:
            caption = result_caption(
                self._numbering.sizes, len(self.terrain.points), self._min_size
            )
            return Frame(caption, labels=self._numbering.group_labels)
        if step >= self._first_join:
            return self._border_frame(step)
        if step >= FIRST_CLIMB:
            return self._climb_frame(step)
        labels = np.full(len(self.found), UNASSIGNED, np.int32)
        if step == BACKGROUND_STEP:
            labels[self.terrain.basins.of_cell == NOISE] = NOISE
            return Frame(self._background_caption(), labels=labels)
        caption = tr(
            "The {points:,} points lie in {cells:,} cells, which are smaller where points are"
            " denser. A cell's density comes from its nearest neighbours.",
            points=len(self.terrain.points),
            cells=len(labels),
        )
        return Frame(caption, labels=labels)

    def explain(self, point: int) -> Explanation:
        terrain, joining = self.terrain, self.joining
        cell = int(terrain.cells.of_point[point])
        if self.found[cell] == NOISE:
            return self._explain_noise(cell)
        way = [cell]
        while terrain.basins.uphill[way[-1]] != way[-1]:
            way.append(int(terrain.basins.uphill[way[-1]]))
        reasons = [
            verdict(self._numbering, int(self.found[cell]), self._min_size),
            tr(
                "Its cell climbs to a peak that is {times} times as dense. Steps taken: {steps:,}.",
                times=times(terrain.field.levels[way[-1]] - terrain.field.levels[cell]),
                steps=len(way) - 1,
            ),
        ]
        marks = [self._lines(CLIMB, np.array(way[:-1], int), np.array(way[1:], int))]
        place = int(np.flatnonzero(terrain.basins.order == cell)[0])
        step, group = FIRST_CLIMB + place // self._stride, terrain.basins.of_cell[cell]
        while self._gone_at[group] >= 0:  # the last join is the one that decided
            step = self._first_join + int(self._gone_at[group])
            group = joining.borders.groups[self._border_at(step)].min()
        shown = [step] if step >= self._first_join else []
        beside = (joining.borders.groups[joining.standing] == self.found[cell]).any(axis=1)
        shown += (self._first_apart + np.flatnonzero(beside)[:1]).tolist()
        for frame in map(self._border_frame, shown):
            reasons.append(frame.caption)
            marks += [mark for mark in frame.marks if isinstance(mark, LineMarks)]
        if group != self.found[cell]:
            reasons.append(
                tr("At the foot of a jump in density, it ends with the plateau of its own level.")
            )
            step = self.steps - 1
        return Explanation(tuple(reasons), step, tuple(marks))

    def _explain_noise(self, cell: int) -> Explanation:
        terrain = self.terrain
        if terrain.basins.of_cell[cell] == NOISE:
            ratio = times(terrain.field.rough[cell] - terrain.background)
            reason = tr("Its cell is {times} times as dense as the background.", times=ratio)
            reasons = (tr("This point is noise."), reason, self._background_caption())
            return Explanation(reasons, BACKGROUND_STEP)
        reason = tr(
            "No part of its group is {times} times as dense as the background.",
            times=times(STANDS_OUT),
        )
        return Explanation((tr("This point is noise."), reason), self.steps - 1)

    def _background_caption(self) -> str:
        if self.terrain.background == -np.inf:
            return tr("No flat background fills the frame, so no cell is set aside as noise.")
        return tr(
            "A flat background fills the frame. Cells under {times} times its density are noise,"
            " and hold {points:,} points.",
            times=times(self.terrain.floor - self.terrain.background),
            points=int(self.terrain.cells.counts[self.terrain.basins.of_cell == NOISE].sum()),
        )

    def _climb_frame(self, step: int) -> Frame:
        basins = self.terrain.basins
        stop = (step - FIRST_CLIMB + 1) * self._stride
        latest = basins.order[stop - self._stride : stop]
        labels = self._colours[basins.of_cell]
        labels[basins.order[stop:]] = UNASSIGNED
        caption = tr(
            "Each cell follows a denser neighbour, or starts a peak. Down to {times} times the"
            " highest density, the peaks number {peaks:,}.",
            times=times(self.terrain.field.levels[latest[-1]]),
            peaks=int(basins.of_cell[basins.order[:stop]].max()) + 1,
        )
        return Frame(caption, (self._lines(CLIMB, latest, basins.uphill[latest]),), labels)

    def _border_frame(self, step: int) -> Frame:
        terrain, joining, border = self.terrain, self.joining, self._border_at(step)
        groups = groups_after(terrain, joining, step - self._first_join)
        kept, other = np.sort(joining.borders.groups[border])
        first, second = groups == kept, groups == other
        sizes = int(terrain.cells.counts[first].sum()), int(terrain.cells.counts[second].sum())
        near = terrain.field.near[second, 1 : DRAWN_LINKS + 1]
        rows, ranks = np.nonzero(first[near])
        start, end = joining.borders.passes[border]
        starts, ends = np.r_[np.flatnonzero(second)[rows], start], np.r_[near[rows, ranks], end]
        joins = step < self._first_apart
        lines = self._lines(JOINED if joins else APART, starts, ends)
        labels = self._colours[np.where(second & joins, kept, groups)]
        focus = lines.segments.min(axis=(0, 1)), lines.segments.max(axis=(0, 1))
        caption = border_caption(joining.verdicts[border], self.bar, sizes)
        return Frame(caption, (lines,), labels, focus)

    def _border_at(self, step: int) -> int:
        if step < self._first_apart:
            return int(self.joining.crossed[step - self._first_join])
        return int(self.joining.standing[step - self._first_apart])

    def _lines(self, layer: Layer, starts: Int64Array, ends: Int32Array | Int64Array) -> LineMarks:
        segments: FloatArray = np.stack([self.terrain.shown(starts), self.terrain.shown(ends)], 1)
        if self.terrain.points.space.geographic:  # across the date line, not round the globe
            segments[:, 1, 0] -= 360 * np.round((segments[:, 1, 0] - segments[:, 0, 0]) / 360)
        return LineMarks(layer, segments)

    @cached_property
    def _gone_at(self) -> Int64Array:
        """For each basin, the join at which its group went into a higher one, or -1."""
        joins = np.full(len(self.terrain.basins.peaks), -1)
        gone = self.joining.borders.groups[self.joining.crossed].max(axis=1)
        joins[gone] = np.arange(len(gone))
        return joins

    @cached_property
    def _colours(self) -> Int32Array:
        """A label for each group, then for noise. One that lasts has its cluster's all along."""
        lasting = self._numbering.label_of
        labels = np.full(len(self.terrain.basins.peaks) + 1, NOISE, np.int32)
        labels[: len(lasting)] = lasting
        passing = np.flatnonzero(labels[:-1] == NOISE)
        labels[passing] = len(self._numbering.sizes) + np.arange(len(passing))
        return labels
