"""The timeline of a boundary: a method's tests of cells, the coarse points, then each fine one."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.messages import Notice
from gridlens.engine.methods.boundaries.projection import FlatPoints
from gridlens.engine.methods.boundaries.refine import (
    INNER,
    ISOLATED,
    LEVEL,
    BoundaryCells,
    Refined,
    refine,
)
from gridlens.engine.methods.marks import (
    GRID,
    UPCOMING,
    Boxes,
    CellMarks,
    GridMarks,
    Layer,
    LineMarks,
    Marks,
    PointMarks,
    point_tags,
)
from gridlens.engine.methods.method import Boundary
from gridlens.engine.methods.rule import (
    SOURCE_CELLS,
    SOURCE_LINES,
    SOURCE_POINTS,
    Calculation,
    Chapter,
    Line,
    Quantity,
    Working,
)
from gridlens.engine.methods.trace import Explanation, Frame, Stride, Trace
from gridlens.engine.settings import Settings
from gridlens.engine.spatial.binning import indices_outside

CELLS = Layer(
    "boundary_cells",
    "Boundary cells",
    "Cells with an open side that are not noise.",
    "outline",
    "muted",
)
SIDES = Layer(
    "boundary_sides",
    "Open sides",
    "The sides of a boundary cell beyond which the points stop or thin out.",
    "sides",
    "strong",
)
COARSE = Layer(
    "boundary_coarse", "Coarse points", "All the points of boundary cells.", "dot", "orange"
)
FINE = Layer(
    "boundary_fine",
    "Fine points",
    "Coarse points level with or beyond their cell's centroid, towards an open side.",
    "dot",
    "green",
)
NOISE_POINTS = Layer(
    "boundary_noise",
    "Boundary noise",
    "Points too isolated to lie in any shape or on its boundary.",
    "cross",
    "muted",
)
ACTIVE = Layer(
    "boundary_active",
    "Cell under test",
    "The cell that the caption describes.",
    "outline",
    "strong",
    letters="q",
)
COMPARED = Layer(
    "boundary_compared",
    "Counted for q",
    "The cells whose points are counted for the test.",
    "outline",
    "blue",
)
CENTROID = Layer(
    "boundary_centroid",
    "Centroid line",
    "Through the mean of the cell's points.",
    "line",
    "blue",
)
BEYOND = Layer(
    "boundary_beyond", "Fine zone", "From the centroid to an open side.", "fill", "green"
)
TESTED = Layer(
    "boundary_tested", "Point under test", "The point that the caption describes.", "ring", "strong"
)
FILLED_CELLS = replace(CELLS, shape="fill", ink="sky")  # while stepping
COARSE_ONLY = replace(
    COARSE, title=tr_noop("Coarse only"), meaning=tr_noop("Tested, and not fine.")
)
NEXT_POINT = replace(UPCOMING, shape="ring")

LAYERS = (
    GRID,
    CELLS,
    SIDES,
    COARSE,
    FINE,
    NOISE_POINTS,
    ACTIVE,
    COMPARED,
    CENTROID,
    BEYOND,
    TESTED,
    UPCOMING,
)
_NEAR = 0.6  # of a cell, kept in view around that of the tested point
_AXES = ("x", "y", "z", "x4", "x5", "x6")


class Finding(NamedTuple):
    """Why a point's cell got its verdict."""

    details: tuple[str, ...]
    marks: tuple[Marks, ...]
    step: int | None  # at which the cell is tested, if it has one


def region(axes: int, side: int, first: int, last: int, half: int = 0) -> Int64Array:
    """The layers `first` to `last` on a side of a cell, and `half` cells either way across."""
    corners = np.array([[-half] * axes, [half] * axes])
    corners[:, side // 2] = (first, last) if side % 2 else (-last, -first)
    return corners


class _Ordered(NamedTuple):
    """The boundary cells in index order, and their points in that order."""

    boxes: Boxes
    rows: Int64Array  # 0, 1, 2...
    sides: Int32Array  # by shown column
    coarse: Int64Array
    coarse_ends: Int64Array  # from 0: the first c cells hold coarse[: coarse_ends[c]]
    fine: Int64Array
    fine_ends: Int64Array  # from 0: the first c coarse points hold fine[: fine_ends[c]]
    noise: Int64Array


class BoundaryTrace(Trace):
    """A method adds the steps that test cells, which come after the first."""

    def __init__(self, refined: Refined) -> None:
        self._flat, self._marked, self._leads, self._centroids, self._noise = refined
        used = np.zeros(len(self._marked.indices), np.bool_)
        used[self._marked.cells] = True
        self._cells = np.flatnonzero(used)  # the boundary cells, as rows of `marked`
        self._names = [sign + _AXES[column] for column in self._flat.columns for sign in "−+"]

    @abstractmethod
    def _stages(self) -> list[tuple[Chapter, int]]:
        """The chapter and the number of steps of each stage of tests."""

    @abstractmethod
    def _test_rule(self) -> tuple[Line, ...]: ...

    @abstractmethod
    def _test_frame(self, step: int) -> Frame:
        """Step 0 is the opening."""

    @abstractmethod
    def _finding(self, point: int) -> Finding: ...

    @abstractmethod
    def _cell_verdict(self, name: str, noise: bool) -> str:
        """On a point outside the boundary cells."""

    @abstractmethod
    def _point_verdict(self, cell: int, lead: float) -> tuple[str, ...]:
        """On a point `lead` cells beyond the centroid. The rest closes the account."""

    def _grid(self, point: int) -> tuple[Marks, ...]:
        """The grid, through a point's cell."""
        return (GridMarks(GRID, self._ordered.boxes),) if len(self._cells) else ()

    @cached_property
    def _ordered(self) -> _Ordered:
        marked, cells = self._marked, self._cells
        keys = np.sort(marked.cells.astype(np.int64) << 32 | np.arange(len(marked.cells)))
        ends, order = np.append(np.searchsorted(keys, cells << 32), len(keys)), keys & 2**32 - 1
        coarse, kept = marked.members[order], self._leads[order] >= -LEVEL
        sides = np.zeros(len(cells), np.int32)
        for axis, column in enumerate(self._flat.columns.tolist()):
            sides |= (marked.verdicts[cells] >> 2 * axis & 3) << 2 * column
        indices = marked.indices.take(cells, axis=0)
        boxes, rows = self._boxes(indices, indices), np.arange(len(cells))
        fine_ends, noise = np.append(0, np.cumsum(kept)), np.flatnonzero(self._noise)
        return _Ordered(boxes, rows, sides, coarse, ends, coarse[kept], fine_ends, noise)

    @cached_property
    def _coarse_step(self) -> int:
        return 1 + sum(count for _, count in self._stages())

    @property
    def steps(self) -> int:
        return self._coarse_step + len(self._marked.members) + 2

    def _chapters(self) -> dict[int, Chapter]:
        points = len(self._marked.members)
        stages = [
            (Chapter(tr("Grid")), 1),
            *self._stages(),
            (Chapter(tr("Coarse"), ink="orange"), 1),
            (Chapter(tr("Fine"), ink="green"), points),
            (Chapter(tr("Result")), 1),
        ]
        starts = np.cumsum([0, *(count for _, count in stages)]).tolist()
        return {start: one for start, (one, _) in zip(starts, stages, strict=False)}

    @property
    def chapters(self) -> Int64Array:
        return np.array(list(self._chapters()))

    def chapter(self, index: int) -> Chapter:
        return list(self._chapters().values())[index]

    @property
    def rule(self) -> tuple[Line, ...]:
        return (
            *self._test_rule(),
            Line(tr("Coarse"), tr("All the points of boundary cells are coarse.")),
            Line(
                tr("Fine"),
                tr(
                    "A coarse point is fine if it lies level with or beyond its cell's centroid,"
                    " towards an open side."
                ),
            ),
        )

    @property
    def strides(self) -> tuple[Stride, ...]:
        return "point", "cell", "refusal"

    def stops(self, stride: Stride, steps: Int64Array) -> BoolArray:
        """A refusal is a coarse point that is not fine."""
        ordered, done = self._ordered, (steps - self._coarse_step).clip(0)
        if stride == "refusal":
            return np.asarray((done > 0) & (ordered.fine_ends[done] == ordered.fine_ends[done - 1]))
        ends = ordered.coarse_ends
        return np.asarray((ends[ends.searchsorted(done)] == done) | (stride == "point"))

    def frame_at(self, step: int) -> Frame:
        ordered, total = self._ordered, len(self._cells)
        if step < self._coarse_step:
            return self._test_frame(max(step, 0))
        counts = {"cells": total, "coarse": len(ordered.coarse), "noise": len(ordered.noise)}
        if step >= self.steps - 1:
            caption = tr(
                "Boundary cells: {cells:,}. Coarse points: {coarse:,}. Fine points: {fine:,}. "
                "Noise points: {noise:,}.",
                fine=len(ordered.fine),
                **counts,
            )
            return Frame(
                caption,
                (
                    *self._cell_marks(total, CELLS),
                    *self._point_marks(len(ordered.coarse), len(ordered.coarse)),
                ),
            )
        if step > self._coarse_step:
            return self._point_frame(step - self._coarse_step - 1)
        caption = tr(
            "The {cells:,} boundary cells hold {coarse:,} points, which are the coarse boundary."
            " Points too isolated to be part of a shape are noise: {noise:,}.",
            **counts,
        )
        quantities = {
            "cells": Quantity(
                "n", tr("boundary cells"), total, (ordered.boxes.marks(SOURCE_CELLS, ordered.rows),)
            ),
            "coarse": Quantity(
                "Σ",
                tr("points in them"),
                len(ordered.coarse),
                (PointMarks(SOURCE_POINTS, ordered.coarse),),
            ),
        }
        question, asked = self._upcoming(0)
        marks = (
            *self._grid(0),
            *self._cell_marks(total),
            *self._point_marks(len(ordered.coarse), 0),
            *asked,
        )
        return Frame(
            caption,
            marks,
            working=Working(len(self.rule) - 2, quantities=quantities, upcoming=question),
        )

    def asks_after(self, step: int) -> bool:
        return self._coarse_step <= step < self.steps - 2

    def question_after(self, step: int) -> Frame:
        at, ordered = step - self._coarse_step, self._ordered
        point, cell = int(ordered.coarse[at]), self._cell_holding(at)
        (working, marks), (question, asked) = self._refinement(point, cell), self._upcoming(at)
        cells, points = self._cell_marks(len(self._cells)), self._point_marks(at, at, COARSE_ONLY)
        return Frame(
            tr("The next point's cell {cell} is open on {sides}.", **self._facts(cell)),
            (*self._grid(point), *cells, *marks, *points, *asked),
            focus=ordered.boxes.around(self._flat.points.space, cell, _NEAR),
            working=replace(working, calculations=(), upcoming=question),
        )

    def _point_frame(self, at: int) -> Frame:
        ordered = self._ordered
        point, cell = int(ordered.coarse[at]), self._cell_holding(at)
        fine = ordered.fine_ends[at + 1] > ordered.fine_ends[at]
        question, asked = self._upcoming(at + 1)
        working, marks = self._refinement(point, cell)
        caption = tr(
            "This point stays coarse only. Its cell {cell} is open on {sides}, and the point lies"
            " behind the centroid, on the side of the interior.",
            **self._facts(cell),
        )
        if fine:
            caption = tr(
                "This point is fine. Its cell {cell} is open on {sides}, and the point lies level"
                " with or beyond the centroid, towards the outside.",
                **self._facts(cell),
            )
        tested = PointMarks(TESTED, ordered.coarse[at : at + 1])
        cells = self._cell_marks(len(self._cells))
        return Frame(
            caption,
            (
                *self._grid(point),
                *cells,
                *marks,
                *self._point_marks(at + 1, at + 1, COARSE_ONLY),
                tested,
                *asked,
            ),
            focus=ordered.boxes.around(self._flat.points.space, cell, _NEAR),
            working=replace(working, upcoming=question),
        )

    def _cell_holding(self, at: int) -> int:
        """The boundary cell of a coarse point, both by their places in order."""
        return int(self._ordered.coarse_ends.searchsorted(at, "right")) - 1

    def _upcoming(self, at: int) -> tuple[str, tuple[Marks, ...]]:
        ordered = self._ordered
        if at == len(ordered.coarse):
            return "", ()
        point = ordered.coarse[at : at + 1]
        place, middle = self._flat.points.shown[point], ordered.boxes.at([self._cell_holding(at)])
        marks = PointMarks(NEXT_POINT, point), point_tags(UPCOMING, place, 2 * place - middle)
        return tr("Is the point marked “?” fine, or coarse only?"), marks

    def _refinement(self, point: int, cell: int) -> tuple[Working, tuple[Marks, ...]]:
        """The point against its cell's centroid, on each open side."""
        row, frame, flat = self._cells[cell], self._marked.frame, self._flat
        low, centroid = frame.origin + self._marked.indices[row] * frame.width, self._centroids[row]
        own, mean = ((place - low) / frame.width for place in (flat.places[point], centroid))
        quantities: dict[str, Quantity] = {}
        calculations, levels, zones = [], {}, []
        for side in self._open(cell):
            axis, high = divmod(side, 2)
            name, lead = self._names[side][1:], (own[axis] - mean[axis]) * (2 * high - 1)
            ends, across = np.array([centroid, centroid]), np.arange(len(low)) != axis
            ends[:, across] = np.array([low, low + frame.width])[:, across]
            levels[axis] = flat.to_shown(flat.on_all_columns(ends))
            zones.append(np.array([low, low + frame.width]))
            zones[-1][1 - high, axis] = centroid[axis]
            value = mean[axis] if abs(lead) <= LEVEL else own[axis]
            line, dot = (
                LineMarks(SOURCE_LINES, levels[axis][None]),
                PointMarks(SOURCE_POINTS, np.array([point])),
            )
            quantities |= {
                f"p{axis}": Quantity(
                    name, tr("the point's place in its cell, 0 to 1"), value, (dot,), mean[axis]
                ),
                f"c{axis}": Quantity(
                    f"c{name}", tr("the centroid's place"), mean[axis], (line,), value
                ),
            }
            passed = bool(lead >= -LEVEL)
            sign = (">≤", "<≥")[high][passed]
            template = f"{self._names[side]}:  {{p{axis}}} {sign} {{c{axis}}}"
            calculations.append(
                Calculation(template, tr("beyond") if passed else tr("behind"), passed)
            )
        formula = ",  ".join(
            f"{self._names[side][1:]} {'≤≥'[side % 2]} c{self._names[side][1:]}"
            for side in self._open(cell)
        )
        lows, highs = map(flat.on_all_columns, np.swapaxes(zones, 0, 1))
        beyond = Boxes(lows, highs, flat.to_shown).marks(BEYOND, range(len(zones)))
        marks = beyond, LineMarks(CENTROID, np.array(list(levels.values())))
        return Working(len(self.rule) - 1, formula, quantities, tuple(calculations)), marks

    def explain(self, point: int) -> Explanation:
        marked, finding = self._marked, self._finding(int(point))
        index = self._index_of(point)
        active = CellMarks(ACTIVE, self._boxes(index[None], index[None]), np.arange(1))
        marks = (active, *self._grid(point), *finding.marks)
        at = int(np.searchsorted(marked.members, point))
        if at == len(marked.members) or marked.members[at] != point:
            verdict = self._cell_verdict(name_of(index), bool(self._noise[point]))
            return Explanation(
                (verdict, *finding.details), finding.step or self._coarse_step, marks
            )
        cell = int(np.searchsorted(self._cells, marked.cells[at]))
        verdict, *rule = self._point_verdict(cell, float(self._leads[at]))
        start, stop = self._ordered.coarse_ends[cell : cell + 2]
        step = self._coarse_step + 1 + start + self._ordered.coarse[start:stop].searchsorted(point)
        marks += self._refinement(point, cell)[1]
        return Explanation((verdict, *finding.details, *rule), int(step), marks)

    def _opening(self, rule: str) -> str:
        width = " × ".join(f"{width:.3g}" for width in self._marked.frame.width.tolist())
        if self._flat.points.space.geographic:
            return tr("Cells measure {width} m. {rule}", width=width, rule=rule)
        return tr("Cells measure {width}. {rule}", width=width, rule=rule)

    def _cell_marks(self, cells: int, layer: Layer = FILLED_CELLS) -> tuple[Marks, ...]:
        """The first so many boundary cells, with their open sides."""
        boxes, rows, sides, *_ = self._ordered
        return CellMarks(layer, boxes, rows[:cells]), CellMarks(
            SIDES, boxes, rows[:cells], sides=sides[:cells]
        )

    def _point_marks(self, coarse: int, refined: int, layer: Layer = COARSE) -> tuple[Marks, ...]:
        """Noise, the first `coarse` points, and the fine ones among the first `refined`."""
        ordered = self._ordered
        return (
            PointMarks(NOISE_POINTS, ordered.noise),
            PointMarks(
                layer, ordered.coarse if coarse == len(ordered.coarse) else ordered.coarse[:coarse]
            ),
            PointMarks(FINE, ordered.fine[: ordered.fine_ends[refined]]),
        )

    def _index_of(self, point: int) -> Int64Array:
        return np.asarray(indices_outside(self._flat.places[point][None], self._marked.frame)[0])

    def _boxes(self, first: Int64Array | FloatArray, last: Int64Array | FloatArray) -> Boxes:
        frame, flat = self._marked.frame, self._flat
        low, high = (frame.origin + index * frame.width for index in (first, last + 1))
        return Boxes(flat.on_all_columns(low), flat.on_all_columns(high), flat.to_shown)

    def _regions(self, layer: Layer, index: Int64Array, regions: Sequence[Int64Array]) -> CellMarks:
        corners = index + np.array(regions)
        return self._boxes(corners[:, 0], corners[:, 1]).marks(layer, range(len(corners)))

    def _open(self, cell: int) -> list[int]:
        verdict = int(self._marked.verdicts[self._cells[cell]])
        return [side for side in range(len(self._names)) if verdict >> side & 1]

    def _facts(self, cell: int) -> dict[str, str]:
        sides = ", ".join(self._names[side] for side in self._open(cell))
        return {"cell": name_of(self._marked.indices[self._cells[cell]]), "sides": sides}


def name_of(index: Int64Array) -> str:
    return str(tuple(index.tolist()))


def make_boundary(
    flat: FlatPoints,
    marked: BoundaryCells,
    roles: Int32Array,
    settings: Settings,
    trace: Callable[[Refined], Trace],
    progress: Progress,
) -> Boundary:
    """Each place's role is INNER, ISOLATED, or above INNER in a boundary cell."""
    progress.report(tr("Refining the boundary"))
    own = roles[: len(flat.points)]
    coarse, noise = own > INNER, own == ISOLATED
    refined, fine = refine(flat, marked, noise, progress)
    line = tr("Only one column varies. A line has no inside to put a boundary around.")
    notices = (Notice(line),) if (flat.bulk.high > flat.bulk.low).sum() == 1 else ()
    return Boundary(
        settings=settings,
        trace=trace(refined),
        notices=notices,
        coarse=coarse,
        fine=fine,
        noise=noise,
    )
