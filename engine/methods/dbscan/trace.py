"""DBSCAN step by step: the core points, each cluster cell by cell with its border, then noise."""

from functools import cached_property, lru_cache, partial
from itertools import combinations
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.data.points import Points
from gridlens.engine.data.sphere import EARTH_RADIUS, Chart, from_globe
from gridlens.engine.language import tr
from gridlens.engine.methods.captions import amount
from gridlens.engine.methods.dbscan.cells import Cells
from gridlens.engine.methods.dbscan.distances import arc
from gridlens.engine.methods.dbscan.growth import grow
from gridlens.engine.methods.dbscan.passes import Cores
from gridlens.engine.methods.marks import Layer, LineMarks, Marks, PointMarks, lines_between
from gridlens.engine.methods.numbering import Numbering
from gridlens.engine.methods.rule import (
    SOURCE_LINES,
    SOURCE_POINTS,
    Calculation,
    Chapter,
    Line,
    Quantity,
    Working,
)
from gridlens.engine.methods.trace import NOISE, UNASSIGNED, Explanation, Frame, Stride, Trace
from gridlens.engine.units import fitting_unit, format_amount

CORE = Layer("dbscan-core", "Core points", "They have enough neighbours within eps.", "dot", "blue")
BORDER = Layer(
    "dbscan-border",
    "Border points",
    "Too few neighbours of their own, but within eps of a core point.",
    "ring",
    "orange",
)
CIRCLE = Layer("dbscan-circle", "Within eps", "The neighbours lie inside it.", "line", "purple")
LINK = Layer("dbscan-link", "Link", "From a core point to one that it reaches.", "line", "red")
ACTIVE = Layer("dbscan-active", "Active point", "The subject of this step.", "ring", "red")
LAYERS = (CORE, BORDER, CIRCLE, LINK, ACTIVE)
COUNT, SEED, REACH, JOIN, REST = range(5)  # the lines of the rule
CORNERS = 64  # of a drawn circle
FIRST = 2  # the step at which the first cluster begins


class Run(NamedTuple):
    points: Points
    cells: Cells
    cores: Cores
    groups: Int32Array  # see `group_points`
    numbering: Numbering
    eps: float  # over the globe, where the cells' limit is a chord
    min_samples: int


class Around(NamedTuple):
    """A point's neighbours, itself included."""

    rows: Int32Array
    distances: FloatArray
    mass: float


class DbscanTrace(Trace):
    """A cell's core points are all neighbours, so they join in one step."""

    def __init__(self, run: Run) -> None:
        self._run, self._labels = run, run.numbering.group_labels
        self._found = np.argsort(run.numbering.label_of)  # the cluster of each label
        self._growth = lru_cache(2)(partial(grow, run.cores))
        self._first_border = 1 + len(run.cores.clusters)  # among the groups

    @cached_property
    def _starts(self) -> Int64Array:
        """The first step of each cluster, and then that of the noise."""
        cells = np.bincount(self._run.cores.clusters, minlength=len(self._found))[self._found]
        return np.cumsum(np.append(FIRST, cells + 1))

    @property
    def steps(self) -> int:
        return int(self._starts[-1]) + 2

    @cached_property
    def chapters(self) -> Int64Array:
        return np.concatenate([[0], self._starts, [self.steps - 1]])

    def chapter(self, index: int) -> Chapter:
        if 0 < index <= len(self._found):
            return Chapter(cluster=index - 1)
        titles = {0: tr("Core"), len(self._found) + 1: tr("Noise")}
        return Chapter(titles.get(index) or tr("Result"))

    @property
    def rule(self) -> tuple[Line, ...]:
        return (
            Line(tr("Core"), tr("A point with at least MinPts points within eps is a core point.")),
            Line(tr("Seed"), tr("Start a cluster at a core point that has none.")),
            Line(tr("Expand"), tr("Take in every core point within eps of one of its own.")),
            Line(tr("Border"), tr("Any other point joins the nearest core point within eps.")),
            Line(tr("Noise"), tr("The points that are left are noise.")),
        )

    @property
    def strides(self) -> tuple[Stride, ...]:
        return "point", "ring"

    def stops(self, stride: Stride, steps: Int64Array) -> BoolArray:
        stops = np.ones(len(steps), np.bool_)
        labels = self._starts.searchsorted(steps, "right") - 1
        for label in np.unique(labels) if stride == "ring" else ():
            if 0 <= label < len(self._found):
                rings, own = self._growth(int(self._found[label])).rings, labels == label
                ends = np.append(np.diff(rings) > 0, [True, True])
                stops[own] = ends[steps[own] - self._starts[label]]
        return stops

    def frame_at(self, step: int) -> Frame:
        run, sizes = self._run, self._run.numbering.sizes
        noise = len(run.groups) - int(sizes.sum())
        if step >= self.steps - 1:
            caption = tr(
                "Done. Clusters: {clusters:,}. Noise: {noise:,} of {points:,} points.",
                clusters=len(sizes),
                noise=noise,
                points=len(run.groups),
            )
            return Frame(caption, labels=self._labels)
        if step == self.steps - 2:
            caption = tr("Points with no core point within eps are noise: {count:,}.", count=noise)
            return Frame(caption, labels=self._labels, working=Working(REST))
        label = int(self._starts.searchsorted(step, "right")) - 1
        labels = np.where((self._labels >= 0) & (self._labels < label), self._labels, UNASSIGNED)
        if step < FIRST:
            return self._counting(step, labels)
        cluster, at = int(self._found[label]), step - int(self._starts[label])
        growth = self._growth(cluster)
        labels[1 + growth.cells[: at + 1]] = label
        if at == len(growth.cells):
            labels[self._first_border + cluster] = label
            return self._border(cluster, labels)
        source, reached = int(growth.sources[at]), int(growth.reached[at])
        cell, cores = growth.cells[at], run.cores.cells
        mates = int(cores.stops[cell] - cores.starts[cell]) - 1
        circle, around = self._circle(source), self._around(source)
        quantities, tests = self._count(around)
        if not at:
            line, formula, marks = SEED, "N ≥ MinPts", list[Marks]()
            caption = tr("Cluster {label} starts at a core point.", label=label)
            caption += " " + self._counted(around)
        else:
            row = int(run.cells.order[reached])
            apart, link = float(around.distances[around.rows == row][0]), self._link(source, row)
            line, formula, marks = REACH, "d ≤ eps", [link]
            quantities |= self._distance(apart, link, circle)
            tests = (Calculation("{d} ≤ {eps}", tr("joins"), True),)
            caption = tr(
                "A core point joins, because it lies {distance} from one of the cluster's.",
                distance=self._length(apart),
            )
        if mates:
            caption += " " + tr("Core points beside it, which join too: {count:,}.", count=mates)
        marks += [circle, PointMarks(ACTIVE, run.cells.order[[reached]])]
        focus = circle.segments.min(axis=(0, 1)), circle.segments.max(axis=(0, 1))
        return Frame(caption, (*marks,), labels, focus, Working(line, formula, quantities, tests))

    def explain(self, point: int) -> Explanation:
        run, group = self._run, int(self._run.groups[point])
        at, label = int(np.argmax(run.cells.order == point)), int(self._labels[group])
        around, marks = self._around(at), list[Marks]([self._circle(at)])
        counted = self._counted(around)
        if label == NOISE:
            reasons = tr("This point is noise."), counted, tr("None of them is a core point.")
            return Explanation(reasons, self.steps - 2, (*marks,))
        size = int(run.numbering.sizes[label])
        head = tr("This point is in cluster {label}, of size {size:,}.", label=label, size=size)
        if group < self._first_border:
            place = np.argmax(self._growth(int(self._found[label])).cells == group - 1)
            reasons = head, counted, tr("So it is a core point.")
            return Explanation(reasons, int(self._starts[label] + place), (*marks,))
        theirs = run.groups[around.rows]
        own = (theirs < self._first_border) & (self._labels[theirs] == label)
        nearest = np.where(own, around.distances, np.inf).argmin()
        reason = tr(
            "So it is a border point, and joins its nearest core point, {distance} away.",
            distance=self._length(around.distances[nearest]),
        )
        marks.append(self._link(at, int(around.rows[nearest])))
        return Explanation((head, counted, reason), int(self._starts[label + 1]) - 1, (*marks,))

    def _counting(self, step: int, labels: Int32Array) -> Frame:
        run = self._run
        if not step:
            caption = tr(
                "Each point counts the points within {reach}, itself included.", reach=self._reach()
            )
            return Frame(caption, labels=labels, working=Working(COUNT, "N ≥ MinPts"))
        core = np.flatnonzero((run.groups > 0) & (run.groups < self._first_border))
        caption = tr(
            "Core points, which count at least {least:,}: {count:,} of {points:,}.",
            least=run.min_samples,
            count=len(core),
            points=len(run.groups),
        )
        marks = (PointMarks(CORE, core),) if len(core) else ()
        return Frame(caption, marks, labels, working=Working(COUNT, "N ≥ MinPts"))

    def _border(self, cluster: int, labels: Int32Array) -> Frame:
        border = np.flatnonzero(self._run.groups == self._first_border + cluster)
        caption = tr(
            "No other core point is in reach. Border points, whose nearest core point is in this"
            " cluster: {count:,}.",
            count=len(border),
        )
        marks = (PointMarks(BORDER, border),) if len(border) else ()
        return Frame(caption, marks, labels, working=Working(JOIN))

    def _around(self, at: int) -> Around:
        cells, points = self._run.cells, self._run.points
        middles = cells.keys[cells.starts.searchsorted(np.int32(at), "right") - 1] + cells.rows
        runs = cells.starts[cells.keys.searchsorted(np.column_stack([middles - 1, middles + 2]))]
        others = np.concatenate([np.arange(*one) for one in runs])
        offsets = [column[others] - column[at] for column in cells.places]
        near = np.abs(offsets.pop()) <= cells.window if cells.window else True
        squares = np.sum([one * one for one in offsets], axis=0)
        near &= squares <= cells.limit
        rows = cells.order[others[near]]
        mass = len(rows) if points.masses is None else points.masses[rows].sum()
        return Around(rows, arc(points.space, np.sqrt(squares[near])), float(mass))

    def _counted(self, around: Around) -> str:
        values = {"count": amount(around.mass), "least": self._run.min_samples}
        if self._run.points.masses is not None:
            text = tr("The points within {reach} weigh {count}, and a core point needs {least:,}.")
        else:
            text = tr("Points within {reach}: {count}. A core point needs {least:,}.")
        return text.format(reach=self._reach(), **values)

    def _count(self, around: Around) -> tuple[dict[str, Quantity], tuple[Calculation, ...]]:
        least, lit = self._run.min_samples, (PointMarks(SOURCE_POINTS, around.rows),)
        quantities = {
            "n": Quantity("N", tr("points within eps"), around.mass, lit, least),
            "least": Quantity("MinPts", tr("that a core point needs"), least),
        }
        return quantities, (Calculation("{n} ≥ {least}", tr("a core point"), True),)

    def _distance(self, apart: float, link: LineMarks, circle: LineMarks) -> dict[str, Quantity]:
        eps, unit, note = self._run.eps, self._run.points.space.unit, ""
        if unit:
            shown = fitting_unit(eps, unit)
            apart, eps = (one * unit.size / shown.size for one in (apart, eps))
            note = f" ({shown.symbol})"
        line, rim = ((LineMarks(SOURCE_LINES, one.segments),) for one in (link, circle))
        return {
            "d": Quantity("d", tr("distance between them") + note, apart, line, eps),
            "eps": Quantity("eps", tr("search radius") + note, eps, rim),
        }

    def _length(self, value: float) -> str:
        return format_amount(value, self._run.points.space.unit)

    def _reach(self) -> str:
        space, length = self._run.points.space, self._length(self._run.eps)
        if not space.window:
            return length
        duration = format_amount(space.window, space.time_unit)
        return tr("{length} and {duration}", length=length, duration=duration)

    def _link(self, at: int, row: int) -> LineMarks:
        points = self._run.points
        start, end = points.coords[[self._run.cells.order[at], row], None]
        return lines_between(LINK, points.space, start, end)

    def _circle(self, at: int) -> LineMarks:
        """One in each plane of the first three axes of space, or one on the globe."""
        points, row = self._run.points, self._run.cells.order[at]
        space, angles = points.space, np.linspace(0, 2 * np.pi, CORNERS + 1)
        ring = np.sqrt(self._run.cells.limit) * np.column_stack([np.cos(angles), np.sin(angles)])
        axes = 2 if space.geographic else min(points.shown.shape[1] - bool(space.window), 3)
        planes = list(combinations(range(axes), 2))
        rings = np.tile(points.coords[row], (len(planes), len(ring), 1))
        if space.geographic:  # on an equal-area map, the distance from the centre is the chord
            ring /= max(np.sqrt(self._run.cells.limit) / (2 * EARTH_RADIUS), 1)
            shown = np.tile(points.shown[row], (len(ring), 1))
            shown[:, :2] = from_globe(Chart(*points.shown[row, :2]).lift(ring))
            rings[0] = space.to_coords(shown)
        else:
            for own, plane in zip(rings, planes, strict=True):
                own[:, plane] += ring
        starts, ends = np.concatenate(rings[:, :-1]), np.concatenate(rings[:, 1:])
        return lines_between(CIRCLE, space, starts, ends)
