"""Auto step by step, one part after another. Groups climb, join and shed their noise."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array, Records
from gridlens.engine.language import tr
from gridlens.engine.methods.auto.basins import Grouping
from gridlens.engine.methods.auto.tree import Tree, View
from gridlens.engine.methods.auto.verdicts import (
    BLOBS,
    DIP,
    GAP,
    JUMP,
    LINKS,
    PEAK,
    TEXTURE,
    TOO_SMALL,
)
from gridlens.engine.methods.captions import result_caption, times, verdict
from gridlens.engine.methods.hotspots import trace as spots
from gridlens.engine.methods.marks import Layer, LineMarks, focus_on, lines_between
from gridlens.engine.methods.numbering import Numbering
from gridlens.engine.methods.rule import SOURCE_LINES, Chapter, Line, Quantity, Working
from gridlens.engine.methods.trace import NOISE, UNASSIGNED, Explanation, Frame, Trace

CLIMB = Layer(
    "auto-climb",
    "Way to the peak",
    "Each line leads from a cell to the denser neighbour that it follows.",
    "line",
    "strong",
)
JOINED = Layer("auto-joined", "Joined here", "Where two groups were joined.", "line", "green")
APART = Layer(
    "auto-apart",
    "Kept apart here",
    "A valley, a gap or a jump in density between two groups.",
    "line",
    "red",
)
LAYERS = (CLIMB, JOINED, APART, *spots.LAYERS)
CLIMBS = 30  # steps, at least, so that playing shows the peaks grow
CELLS, CLIMBING, BORDERS, BACKGROUND, SPOTS = range(5)  # the lines of the rule


class AutoTrace(Trace):
    """Each part that holds a cluster has steps of its own, and one last step shows them all."""

    def __init__(
        self, tree: Tree, views: list[View], numbering: Numbering, groups: Int32Array
    ) -> None:
        self.tree, self._views, self._numbering, self._groups = tree, views, numbering, groups
        self._firsts = np.cumsum([0, *(len(view.counts) for view in views)])

    @cached_property
    def _traces(self) -> list[GroupSteps | spots.SpotTrace]:
        traces: list[GroupSteps | spots.SpotTrace] = []
        for view, first in zip(self._views, self._firsts, strict=False):
            labels = self._numbering.group_labels[first : first + len(view.counts)]
            if isinstance(view.found, Grouping):
                traces.append(GroupSteps(view, view.found, labels, len(self._numbering.sizes)))
            else:
                own = self._numbering._replace(group_labels=labels)
                traces.append(spots.SpotTrace(view.found, own, self.tree.least))
        return traces

    @cached_property
    def _starts(self) -> Int64Array:
        shown = (len(view.part.points) >= self.tree.least for view in self._views)
        return np.cumsum(
            [0, *((one.steps - 1) * x for one, x in zip(self._traces, shown, strict=True))]
        )

    @property
    def steps(self) -> int:
        return int(self._starts[-1]) + 1

    @cached_property
    def chapters(self) -> Int64Array:
        each = zip(self._traces, self._starts, self._starts[1:], strict=False)
        starts = [np.minimum(start + one.chapters, stop) for one, start, stop in each]
        return np.unique(np.concatenate([*starts, self._starts]))

    def chapter(self, index: int) -> Chapter:
        step = int(self.chapters[index])
        if step >= self.steps - 1:
            return Chapter(tr("Result"))
        part = int(self._starts.searchsorted(step, "right")) - 1
        own = self._traces[part]
        return own.chapter(int(own.chapters.searchsorted(step - self._starts[part], "right")) - 1)

    @property
    def rule(self) -> tuple[Line, ...]:
        lines = (
            Line(tr("Cells"), tr("Cut the points into cells, and measure each one's density.")),
            Line(tr("Climb"), tr("Each cell follows a denser neighbour, up to a peak.")),
            Line(
                tr("Borders"),
                tr("Two groups join, unless a valley, a gap or a jump in density parts them."),
            ),
            Line(tr("Noise"), tr("Points that a background explains better are noise.")),
        )
        spotted = any(isinstance(one, spots.SpotTrace) for one in self._traces)
        return lines + spots.spot_rule() * spotted

    def frame_at(self, step: int) -> Frame:
        labels = self._numbering.group_labels
        if step >= self.steps - 1:
            caption = result_caption(self._numbering.sizes, len(self._groups), self.tree.least)
            return Frame(caption, labels=labels)
        part = int(self._starts.searchsorted(step, "right")) - 1
        frame, labels = self._traces[part].frame_at(step - self._starts[part]), labels.copy()
        assert frame.labels is not None
        labels[self._firsts[part] :] = UNASSIGNED
        labels[self._firsts[part] : self._firsts[part + 1]] = frame.labels
        working = frame.working
        if working and isinstance(self._traces[part], spots.SpotTrace):
            working = replace(working, line=SPOTS + working.line)
        return replace(frame, labels=labels, working=working)

    def explain(self, point: int) -> Explanation:
        group, last = int(self._groups[point]), self.steps - 1
        part = int(self._firsts.searchsorted(group, "right")) - 1
        if part == len(self._views) or self._starts[part] == self._starts[part + 1]:
            return Explanation((tr("This point is noise."), tr("It lies far from the rest.")), last)
        view = self._views[part]
        own = point if view.part.rows is None else int(view.part.rows.searchsorted(point))
        cluster = int(view.group_clusters[group - self._firsts[part]])
        why = self._traces[part].reasons(own)
        step = self._starts[part] + why.step
        step = last if step >= self._starts[part + 1] else int(step)
        head = verdict(self._numbering, cluster, self.tree.least)
        return Explanation((head, *why.reasons), step, why.marks)


class GroupSteps:
    """The steps of one part that has groups. Like a trace, it counts a last step, the result."""

    def __init__(self, view: View, found: Grouping, labels: Int32Array, clusters: int) -> None:
        self._view, self._found, self._labels, self._clusters = view, found, labels, clusters
        borders = np.r_[found.crossed, found.standing]
        sides = view.clusters[found.basins.of_cell[np.c_[borders["start"], borders["end"]]]]
        joined = sides[:, 0] == sides[:, 1]  # at this detail
        self._joins, self._borders = int(joined.sum()), np.r_[borders[joined], borders[~joined]]
        self._stride = -(-len(labels) // max(self._joins, CLIMBS))
        self._first_join = 1 + -(-len(labels) // self._stride)
        self.steps = self._first_join + len(borders) + 2
        self.chapters = np.array(
            [0, 1, self._first_join, self._first_join + self._joins, self.steps - 2]
        )

    def chapter(self, index: int) -> Chapter:
        return (
            Chapter(tr("Cells")),
            Chapter(tr("Climb"), ink="blue"),
            Chapter(tr("Join"), ink="green"),
            Chapter(tr("Keep apart"), ink="red"),
            Chapter(tr("Noise")),
        )[index]

    def frame_at(self, step: int) -> Frame:
        found = self._found
        if not step:
            caption = tr(
                "The {points:,} points lie in {cells:,} cells, which are smaller where points are"
                " denser. A cell's density comes from its nearest neighbours.",
                points=len(self._view.part.points),
                cells=len(self._labels),
            )
            nobody = np.full(len(self._labels), UNASSIGNED, np.int32)
            return Frame(caption, labels=nobody, working=Working(CELLS))
        if step < self._first_join:
            return self._climb(step)
        if step < self.steps - 2:
            return self._border(step - self._first_join)
        caption = tr(
            "Points that a background explains better than any group does are noise: {points:,}.",
            points=int(found.cells.counts[found.leaves == NOISE].sum()),
        )
        return Frame(caption, labels=self._labels, working=Working(BACKGROUND))

    def reasons(self, point: int) -> Explanation:
        """In terms of the final clusters."""
        found, labels = self._found, self._labels
        way = [cell := int(found.cells.of_point[point])]
        while found.basins.uphill[way[-1]] != way[-1]:
            way.append(int(found.basins.uphill[way[-1]]))
        marks = [self._lines(CLIMB, way[:-1], way[1:])] if len(way) > 1 else []
        if labels[cell] == NOISE:
            if found.leaves[cell] != NOISE:
                return Explanation((), self.steps - 1)
            reason = tr(
                "Its surroundings are {times} times as dense as is usual in the clusters, so a"
                " background explains it better than the edge of any cluster does.",
                times=times(found.levels[cell] - np.median(found.levels[found.leaves != NOISE])),
            )
            return Explanation((reason,), self.steps - 2)
        reasons = [
            tr(
                "Its surroundings are {times} times as dense as is usual in that cluster, and no"
                " valley parts it from the rest.",
                times=times(found.levels[cell] - np.median(found.levels[labels == labels[cell]])),
            )
        ]
        apart = self._borders[self._joins :]
        sides = self._final[found.basins.of_cell[np.c_[apart["start"], apart["end"]]]]
        beside = np.flatnonzero((sides == labels[cell]).any(axis=1) & (sides != NOISE).all(axis=1))
        if len(beside):
            offsets = found.cells.centres[apart["start"][beside]] - found.cells.centres[cell]
            at = beside[np.argmin((offsets**2).sum(axis=1))]
            other = sides[at].sum() - labels[cell]
            head = tr("The nearest border is with cluster {other}.", other=other)
            reasons.append(f"{head} {self._because(apart[at], joined=False)}")
            marks.append(self._lines(APART, apart["start"][at : at + 1], apart["end"][at : at + 1]))
        return Explanation(tuple(reasons), self.steps - 2, tuple(marks))

    def _climb(self, step: int) -> Frame:
        basins, stop = self._found.basins, step * self._stride
        latest = basins.order[stop - self._stride : stop]
        labels = self._colours[basins.of_cell]
        labels[basins.order[stop:]] = UNASSIGNED
        caption = tr(
            "Each cell follows a denser neighbour, or starts a peak. Down to {times} times the"
            " highest density, the peaks number {peaks:,}.",
            times=times(self._found.levels[latest[-1]] - self._found.levels.max()),
            peaks=int(basins.of_cell[basins.order[:stop]].max()) + 1,
        )
        lines = self._lines(CLIMB, latest, basins.uphill[latest])
        return Frame(caption, (lines,), labels, working=Working(CLIMBING))

    def _border(self, at: int) -> Frame:
        found, border, joined = self._found, self._borders[at], at < self._joins
        groups = found.groups_after(self._borders[: min(at, self._joins)])[found.basins.of_cell]
        kept, other = sorted(groups[[border["start"], border["end"]]])
        small, large = sorted(int(found.cells.counts[groups == one].sum()) for one in (kept, other))
        if kept == other:
            head = tr("These two sides are joined already, by another way.")
        elif joined:
            head = tr("Groups of {a:,} and {b:,} points join.", a=large, b=small)
        else:
            head = tr("Groups of {a:,} and {b:,} points stay apart.", a=large, b=small)
        lines = self._lines(JOINED if joined else APART, [border["start"]], [border["end"]])
        smaller = groups == min((kept, other), key=lambda one: (groups == one).sum())
        corners = self._view.part.points.space.to_shown(
            found.cells.to_coords(np.flatnonzero(smaller))
        )
        labels = self._colours[np.where((groups == other) & joined, kept, groups)]
        low, high = focus_on(self._view.part.points.space, np.vstack([*lines.segments, corners]))
        focus = 2 * low - high, 2 * high - low  # with its surroundings
        source = (replace(lines, layer=SOURCE_LINES),)
        sizes = {
            "a": Quantity("A", tr("points in the larger group"), large, source),
            "b": Quantity("B", tr("points in the smaller group"), small, source),
        }
        caption = f"{head} {self._because(border, joined)}"
        return Frame(caption, (lines,), labels, focus, Working(BORDERS, quantities=sizes))

    def _because(self, border: Records, joined: bool) -> str:
        if joined != (border["score"] > 0):
            return describe_border(border)
        return f"{describe_border(border)} {tr('The level of detail decides otherwise.')}"

    def _lines(self, layer: Layer, starts: object, ends: object) -> LineMarks:
        places = (self._found.cells.to_coords(np.asarray(cells)) for cells in (starts, ends))
        return lines_between(layer, self._view.part.points.space, *places)

    @cached_property
    def _final(self) -> Int32Array:
        """Each basin's final label."""
        clusters, kept = self._view.clusters, self._labels != NOISE
        labels = np.full(clusters.max() + 2, NOISE, np.int32)
        labels[self._view.group_clusters[kept]] = self._labels[kept]
        return labels[clusters[:-1]]

    @cached_property
    def _colours(self) -> Int32Array:
        """A label for each basin's group. One that lasts has its cluster's all along."""
        colours = (self._clusters + np.arange(len(self._final))).astype(np.int32)
        labels, highest = np.unique(self._final, return_index=True)
        colours[highest[labels != NOISE]] = labels[labels != NOISE]
        return colours


def describe_border(border: Any) -> str:
    """The best evidence that the two sides are separate, and whether it is enough."""
    test, first, second = int(border["test"]), float(border["first"]), float(border["second"])
    if test == TOO_SMALL:
        return tr("One of them is too small to be told apart.")
    if test == GAP:
        return tr("The gap between them is {gap:,.3g} times the spacing of the points.", gap=first)
    if test == TEXTURE:
        return tr("The valley between them is gone once the density is smoothed.")
    if test == JUMP:
        return tr("One is {times} times as dense as the other.", times=times(first))
    if test == LINKS:
        finding = tr(
            "They lie {apart:.1f} standard deviations apart, and {share:.1%} of the smaller one's"
            " links to its neighbours lead to the other.",
            apart=second,
            share=first,
        )
    elif test == BLOBS:
        finding = tr("They are blobs, {apart:.1f} standard deviations apart.", apart=first)
    elif test in (DIP, PEAK):
        finding = tr(
            "The sparser one is {times} times as dense as the valley between them.",
            times=times(first),
        )
    elif second:
        finding = tr(
            "A strip between them holds {low:,.0f} points, and one on either side {high:,.0f} or"
            " more.",
            low=first,
            high=second,
        )
    elif border["score"] > 0:
        finding = tr("A thin gap runs all along their border.")
    else:
        return tr("Nowhere between them do the points thin out.")
    chance = tr("That is beyond chance.") if border["score"] > 0 else tr("Chance could do that.")
    return f"{finding} {chance}"
