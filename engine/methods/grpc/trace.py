"""GRPC's step-through, and its account of one point."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.language import tr
from gridlens.engine.methods.captions import cell_name, figure, result_caption, verdict
from gridlens.engine.methods.grid_view import OCCUPIED, GridTrace, GridView
from gridlens.engine.methods.grpc.bands import NEAR, Bands
from gridlens.engine.methods.marks import (
    GRID,
    UPCOMING,
    CellMarks,
    GridMarks,
    Ink,
    Layer,
    LineMarks,
    Marks,
)
from gridlens.engine.methods.numbering import Numbering
from gridlens.engine.methods.rule import (
    SOURCE_CELLS,
    Calculation,
    Chapter,
    Line,
    Quantity,
    Working,
    number,
)
from gridlens.engine.methods.trace import NOISE, UNASSIGNED, Explanation, Frame, Stride
from gridlens.engine.spatial.grid import NO_CELL

DENSITY = Layer(
    "grpc-density",
    "Cell density",
    "Each cell's density, in one shade for each band between the thresholds.",
    "shade",
    "blue",
    on=False,
)
ON_RUNG = Layer(
    "grpc-rung",
    "Cells that are averaged",
    "Cells at or above this rung. Their mean density is the next rung.",
    "fill",
    "orange",
)
DENSE = Layer(
    "grpc-dense",
    "Dense cells",
    "Cells at or above the lowest threshold, in one shade for each band.",
    "shade",
    "green",
)
DENSE_CLOSE_UP = replace(DENSE, shape="fill")
THIN = Layer(
    "grpc-thin",
    "Rims and specks",
    "Thin or small components of a band, which join the cluster beside them.",
    "outline",
    "purple",
)
ATTACHED = Layer(
    "grpc-attached",
    "Joins",
    "From a sparse cell's centroid to a dense neighbour's that is within 1.5 cells.",
    "arrow",
    "green",
)
TOO_FAR = Layer(
    "grpc-far",
    "Too far",
    "From a sparse cell's centroid to the nearest of a dense neighbour.",
    "arrow",
    "red",
)
CONNECTED = Layer(
    "grpc-connected", "Connected now", "The touching dense cells of this step.", "outline", "strong"
)
OWN_CELL = Layer(
    "grpc-own", "Cell under test", "The cell that the caption describes.", "outline", "strong"
)
HOST = Layer(
    "grpc-host",
    "Deciding neighbour",
    "The cell beside it that settled the chosen point's cluster.",
    "outline",
    "green",
)

LAYERS = (
    DENSITY,
    GRID,
    OCCUPIED,
    ON_RUNG,
    DENSE,
    DENSE_CLOSE_UP,
    CONNECTED,
    THIN,
    ATTACHED,
    TOO_FAR,
    UPCOMING,
    OWN_CELL,
    HOST,
)
COUNT, LADDER, CUT, CONNECT, ABSORB, ATTACH, DONE = range(7)  # the stages
OWN_CHAPTERS = 12  # clusters; the rest share one


@dataclass(eq=False)
class GrpcTrace(GridTrace):
    """The grid, each rung, the cut, each cluster, the rims, and each sparse cell beside them."""

    view: GridView
    ladder: FloatArray
    cuts: tuple[float, ...]
    bands: Bands
    numbering: Numbering
    min_size: int

    @cached_property
    def _fringe(self) -> Int64Array:
        """The sparse cells that touch a dense one."""
        return np.flatnonzero((self.bands.band == 0) & (self.bands.host != NO_CELL))

    @cached_property
    def _solid(self) -> BoolArray:
        """The dense cells that are neither rim nor speck."""
        return np.asarray((self.bands.band > 0) & (self.bands.cluster == self.bands.component))

    @cached_property
    def _connected(self) -> Int32Array:
        """The labels in the order of their steps. Groups that are too small share a last one."""
        present = np.bincount(self.numbering.group_labels[self._solid] + 1, minlength=1) > 0
        labels: Int32Array = (np.flatnonzero(present) - 1).astype(np.int32)
        return np.roll(labels, -int(present[0]))

    @cached_property
    def _starts(self) -> Int64Array:
        """The first step of each stage, and the number of steps."""
        banded = len(self.cuts) > 1
        return np.cumsum(
            [0, 1, len(self.ladder), 1, len(self._connected), banded, len(self._fringe), 1]
        )

    @cached_property
    def _decided(self) -> Int32Array:
        """For each cell, the step at which it gets its label."""
        starts, labels = self._starts, self.numbering.group_labels
        step_of = np.zeros(len(self.numbering.sizes) + 1, np.int32)  # NOISE reads the last
        step_of[self._connected] = starts[CONNECT] + np.arange(len(self._connected))
        steps = np.where(self.bands.band > 0, starts[ABSORB], starts[DONE]).astype(np.int32)
        steps[self._solid] = step_of[labels[self._solid]]
        steps[self._fringe] = starts[ATTACH] + np.arange(len(self._fringe))
        return np.asarray(steps)

    @property
    def steps(self) -> int:
        return int(self._starts[-1])

    @cached_property
    def chapters(self) -> Int64Array:
        clusters = self._starts[CONNECT] + np.arange(min(len(self._connected), OWN_CHAPTERS + 1))
        return np.unique(np.concatenate([self._starts[:-1], clusters]))

    def chapter(self, index: int) -> Chapter:
        stage, at = self._stage_at(int(self.chapters[index]))
        if stage == CONNECT and self._connected[at] == NOISE:
            return Chapter(tr("Small groups"))
        if stage == CONNECT and at < OWN_CHAPTERS:
            return Chapter(cluster=int(self._connected[at]))
        titles = (
            tr("Grid"),
            tr("Ladder"),
            tr("Cut"),
            tr("More clusters"),
            tr("Rims"),
            tr("Attach"),
            tr("Result"),
        )
        inks: dict[int, Ink] = {LADDER: "orange", CUT: "green", ABSORB: "purple", ATTACH: "sky"}
        return Chapter(titles[stage], ink=inks.get(stage))

    @property
    def rule(self) -> tuple[Line, ...]:
        rims = Line(
            tr("Rims"), tr("A thin rim or a speck of one band joins the cluster beside it.")
        )
        cut = tr("Choose a rung. Cells that reach it are dense.")
        connect = tr("Dense cells that touch form a cluster.")
        if len(self.cuts) > 1:
            cut = tr(
                "Cells that reach a chosen rung are dense. Those from one cut up to the next are"
                " a band."
            )
            connect = tr("Cells of one band that touch form a cluster.")
        return (
            Line(tr("Grid"), tr("Count the points in each cell.")),
            Line(
                tr("Ladder"),
                tr(
                    "T0 = 1. The next rung is the mean count of the cells at or above this one."
                    " Stop if they are fewer than two, or all exactly on it."
                ),
            ),
            Line(tr("Cut"), cut),
            Line(tr("Connect"), connect),
            *[rims] * (len(self.cuts) > 1),
            Line(
                tr("Attach"),
                tr(
                    "A sparse cell joins the dense neighbour whose centroid is nearest, if within"
                    " 1.5 cells. The rest is noise."
                ),
            ),
        )

    @property
    def strides(self) -> tuple[Stride, ...]:
        return ("refusal",)

    def stops(self, stride: Stride, steps: Int64Array) -> BoolArray:
        found = steps >= self._starts[ATTACH]
        found[found] = (
            self.bands.cluster[self._fringe[steps[found] - self._starts[ATTACH]]] == NOISE
        )
        return np.asarray(found)

    def rung_at(self, step: int) -> int | None:
        """The rung that a step averages from: -1 before the ladder, and None after it."""
        return step - 1 if step < self._starts[CUT] else None

    def _stage_at(self, step: int) -> tuple[int, int]:
        """The stage, and the step within it."""
        stage = int(self._starts.searchsorted(step, "right")) - 1
        return stage, step - int(self._starts[stage])

    @cached_property
    def _density(self) -> CellMarks:
        return CellMarks(
            DENSITY, self.view.boxes, self.view.every_cell, self.bands.band / len(self.cuts)
        )

    @cached_property
    def _dense(self) -> BoolArray:
        return np.asarray(self.bands.band > 0)

    def frame_at(self, step: int) -> Frame:
        view, step = self.view, min(max(step, 0), self.steps - 1)
        stage, at = self._stage_at(step)
        if stage == DONE:
            caption = result_caption(self.numbering.sizes, len(view.points), self.min_size)
            return Frame(caption, (self._density,), self.numbering.group_labels)
        stages = self._count, self._rung, self._cut, self._connect, self._absorb, self._attach
        frame = stages[stage](at)
        assert frame.working
        through = int(self._fringe[at]) if stage == ATTACH else None
        marks: list[Marks] = [self._density, GridMarks(GRID, view.boxes, view.grid.masses, through)]
        if stage > CUT:
            marks.append(GridMarks(DENSE_CLOSE_UP, view.boxes, self._dense, through))
        question, asked = self._upcoming(step + 1)
        line = stage - (stage == ATTACH and len(self.cuts) == 1)
        return replace(
            frame,
            marks=(*marks, *frame.marks, *asked),
            labels=np.where(
                self._decided <= step, self.numbering.group_labels, np.int32(UNASSIGNED)
            ),
            working=replace(frame.working, line=line, upcoming=question),
        )

    def _upcoming(self, step: int) -> tuple[str, tuple[Marks, ...]]:
        stage, at = self._stage_at(step)
        if stage == LADDER:
            level = number(self.ladder[at])
            return tr(
                "Which cells reach T{rung} = {level}, and what is the next rung, if any?",
                rung=at,
                level=level,
            ), ()
        if stage == ATTACH:
            tag = self.view.boxes.question(self._fringe[at])
            return tr("Does the sparse cell marked “?” join a cluster?"), (tag,)
        if stage == CUT:
            return tr(
                "Which cells are dense, if we cut at {cuts}?",
                cuts=", ".join(map(figure, self.cuts)),
            ), ()
        return tr(
            "Which dense cells touch? Corners count."
        ) if stage == CONNECT and not at else "", ()

    def _count(self, _: int) -> Frame:
        occupied = self.view.marks(OCCUPIED, self.view.every_cell)
        return Frame(self.view.caption(), (occupied,), working=Working(COUNT))

    def _rung(self, rung: int) -> Frame:
        masses, level = self.view.grid.masses, float(self.ladder[rung])
        cells = np.flatnonzero(masses >= level)
        source, total = (self.view.marks(SOURCE_CELLS, cells),), float(masses[cells].sum())
        quantities = {
            "level": Quantity(f"T{rung}", tr("this rung"), level, source),
            "total": Quantity("Σ", tr("points in the cells that reach it"), total, source),
            "cells": Quantity("n", tr("number of those cells"), len(cells), source),
        }
        values = {"rung": rung, "level": number(level), "count": len(cells), "next": rung + 1}
        formula = f"T{rung + 1} = Σ / n"
        if rung + 1 < len(self.ladder):
            quantities["mean"] = Quantity("", "", self.ladder[rung + 1], source, level)
            outcome = Calculation(f"T{rung + 1} = {{total}} / {{cells}} = {{mean}}")
            caption = tr(
                "The {count:,} cells that reach T{rung} = {level} hold {total} points between them."
                " Their mean count, {mean}, is the next rung T{next}.",
                total=figure(total),
                mean=quantities["mean"].text,
                **values,
            )
        elif len(cells) > 1:
            outcome = Calculation("{total} / {cells} = {level}", tr("the ladder ends"), False)
            caption = tr(
                "The {count:,} cells that reach T{rung} = {level} are equally dense, so the mean no"
                " longer rises and the ladder ends.",
                **values,
            )
        else:
            formula = "n ≥ 2"
            outcome = Calculation("{cells} < 2", tr("the ladder ends"), False)
            caption = tr(
                "Fewer than two cells reach T{rung} = {level}, so the ladder ends.", **values
            )
        working = Working(LADDER, formula, quantities, (outcome,))
        return Frame(caption, (self.view.marks(ON_RUNG, cells),), working=working)

    def _cut(self, _: int) -> Frame:
        view, band = self.view, self.bands.band
        cells = np.flatnonzero(band)
        source = (view.marks(SOURCE_CELLS, cells),)
        quantities = {
            f"cut{at}": Quantity(
                "T",
                tr("chosen threshold, a setting"),
                cut,
                source if not at else (view.marks(SOURCE_CELLS, cells[band[cells] > at]),),
            )
            for at, cut in enumerate(self.cuts)
        }
        quantities["cells"] = Quantity("n", tr("dense cells"), len(cells), source)
        caption = tr(
            "Cut at {cuts}: {count:,} of the {occupied:,} occupied cells hold at least that many"
            " points, and are dense. The others are sparse.",
            cuts=", ".join(map(figure, self.cuts)),
            count=len(cells),
            occupied=len(band),
        )
        dense = CellMarks(DENSE, view.boxes, cells, band[cells] / (len(self.cuts) + 1))
        return Frame(caption, (dense,), working=Working(CUT, "den ≥ T", quantities))

    def _cells_at(self, stage: int, at: int) -> tuple[Int64Array, Working]:
        """The cells that get their label at a step, and how many they and their points are."""
        cells = np.flatnonzero(self._decided == self._starts[stage] + at)
        source, points = (
            (self.view.marks(SOURCE_CELLS, cells),),
            int(self.view.grid.counts[cells].sum()),
        )
        quantities = {
            "cells": Quantity("n", tr("cells in this step"), len(cells), source),
            "points": Quantity("Σ", tr("points in them"), points, source),
        }
        return cells, Working(stage, quantities=quantities)

    def _connect(self, at: int) -> Frame:
        (cells, working), label = self._cells_at(CONNECT, at), int(self._connected[at])
        caption = tr(
            "These dense cells touch one another, at a side or a corner, and no other dense cell"
            " of their band. They form cluster {label}.",
            label=label,
        )
        if len(self.cuts) == 1:
            caption = tr(
                "These dense cells touch one another, at a side or a corner, and no other dense"
                " cell. They form cluster {label}.",
                label=label,
            )
        if label == NOISE:
            caption = tr(
                "The other dense cells form groups that stay under {size:,} points, and so are"
                " noise.",
                size=self.min_size,
            )
        return Frame(caption, (self.view.marks(CONNECTED, cells),), working=working)

    def _absorb(self, _: int) -> Frame:
        cells, working = self._cells_at(ABSORB, 0)
        caption = tr(
            "Rims and specks join the cluster beside them. Their cells: {count:,}.",
            count=len(cells),
        )
        return Frame(caption, (self.view.marks(THIN, cells),), working=working)

    def _attach(self, at: int) -> Frame:
        view, cell = self.view, int(self._fringe[at])
        host, distance = int(self.bands.host[cell]), round(float(self.bands.distance[cell]), 6)
        joins = self.bands.cluster[cell] != NOISE
        quantities = {
            "d": Quantity(
                "d",
                tr("between the centroids, in cells"),
                distance,
                (view.marks(SOURCE_CELLS, [cell, host]),),
                NEAR,
            )
        }
        outcome = Calculation(f"{{d}} > {NEAR}", tr("noise"), False)
        if joins:
            outcome = Calculation(f"{{d}} ≤ {NEAR}", tr("joins"), True)
        caption = f"{self._band_of(cell)} {self._reason(cell)}"
        focus = view.boxes.around(view.points.space, cell, 2)
        working = Working(ATTACH, f"d ≤ {NEAR}", quantities, (outcome,))
        return Frame(caption, self._reaching(cell, host), None, focus, working)

    def _reaching(self, cell: int, host: int) -> tuple[Marks, ...]:
        """From a sparse cell's centroid to its host's."""
        view, layer = self.view, TOO_FAR if self.bands.cluster[cell] == NOISE else ATTACHED
        space = view.points.space
        ends = space.to_shown(view.centroids[[cell, host]] * view.grid.frame.units)
        return view.marks(OWN_CELL, [cell]), LineMarks(layer, view.path(ends))

    def explain(self, point: int) -> Explanation:
        view = self.view
        cell = int(view.grid.cell_of[point])
        cluster, host = int(self.bands.cluster[cell]), int(self.bands.host[cell])
        reasons = (
            verdict(self.numbering, cluster, self.min_size),
            self._band_of(cell),
            self._reason(cell),
        )
        marks: list[Marks] = [GridMarks(GRID, view.boxes, view.grid.masses, cell)]
        if host != NO_CELL and not self.bands.band[cell]:
            marks += self._reaching(cell, host)
        else:
            marks += view.marks(OWN_CELL, [cell]), view.marks(HOST, [host] * (host != NO_CELL))
        return Explanation(reasons, int(self._decided[cell]), tuple(marks))

    def _band_of(self, cell: int) -> str:
        band, density = int(self.bands.band[cell]), float(self.view.grid.masses[cell])
        cut = self.cuts[max(band - 1, 0)]
        values = {
            "cell": cell_name(self.view.grid, cell),
            "density": figure(density, cut),
            "cut": figure(cut, density),
        }
        if not band:
            return tr("Cell {cell} is sparse: {density} < {cut}.", **values)
        if band == len(self.cuts):
            return tr("Cell {cell} is dense: {density} ≥ {cut}.", **values)
        above = figure(self.cuts[band], density)
        return tr("Cell {cell} is in the band {cut} ≤ {density} < {above}.", above=above, **values)

    def _reason(self, cell: int) -> str:
        """How the cell came by its cluster."""
        band, component, cluster, hosts, distance = self.bands
        host = int(hosts[cell])
        values = {"host": cell_name(self.view.grid, host), "near": NEAR}
        if band[cell]:
            count = int(np.count_nonzero(component == component[cell]))
            if len(self.cuts) == 1:
                return tr(
                    "Dense cells that touch make one group. Cells in it: {count:,}.", count=count
                )
            if cluster[cell] == component[cell]:
                return tr(
                    "Touching cells of its band make one component. Cells in it: {count:,}.",
                    count=count,
                )
            if host == NO_CELL:
                return tr(
                    "Its component is a rim or speck with only others like it around, so together"
                    " they make a cluster. Cells in the component: {count:,}.",
                    count=count,
                )
            return tr(
                "Its component is a rim or speck, so the cell joins the cluster of its neighbour"
                " {host}. Cells in the component: {count:,}.",
                count=count,
                **values,
            )
        if host == NO_CELL:
            return tr("It touches no dense cell.")
        values["distance"] = figure(round(distance[cell], 6), NEAR)
        if cluster[cell] == NOISE:
            return tr(
                "The nearest centroid of a dense neighbour, {host}, is too far: {distance} >"
                " {near} cells.",
                **values,
            )
        return tr(
            "It joins {host}, the dense neighbour with the nearest centroid: {distance} ≤ {near}"
            " cells.",
            **values,
        )
