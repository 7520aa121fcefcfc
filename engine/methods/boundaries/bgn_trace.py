"""BGN's steps: each occupied cell's cross, and then each one's sides."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, Int32Array, Int64Array
from gridlens.engine.language import tr
from gridlens.engine.methods.boundaries import trace
from gridlens.engine.methods.boundaries.crosses import Crosses, degree_of
from gridlens.engine.methods.boundaries.refine import INNER, ISOLATED, LEVEL, Refined
from gridlens.engine.methods.boundaries.trace import (
    ACTIVE,
    COMPARED,
    BoundaryTrace,
    Finding,
    name_of,
)
from gridlens.engine.methods.captions import amount
from gridlens.engine.methods.marks import (
    GRID,
    Boxes,
    CellMarks,
    GridMarks,
    Layer,
    Marks,
)
from gridlens.engine.methods.rule import (
    SOURCE_CELLS,
    Calculation,
    Chapter,
    Line,
    Quantity,
    Working,
    number,
)
from gridlens.engine.methods.trace import Frame
from gridlens.engine.spatial.grid import NO_CELL

TOTALS = Layer(
    "bgn-totals", "Cross totals", "The points in each cell's cross.", "number", "blue", letters="N"
)
NEIGHBOURS = Layer(
    "bgn-theirs",
    "Nearest neighbours",
    "On each side, the cell that q is compared with.",
    "tag",
    "blue",
    letters="p",
)
OPEN = Layer(
    "bgn-open", "Found open", "Towards no neighbour, or one with a degree above h.", "sides", "red"
)
CLOSED = Layer(
    "bgn-closed",
    "Found closed",
    "Towards a neighbour with a degree of at most h.",
    "sides",
    "green",
)
INNER_CELLS = Layer("bgn-inner", "Inner cells", "Cells with no open side.", "fill", "yellow")
NOISE_CELLS = Layer("bgn-noise", "Noise cells", "Cells with every side open.", "fill", "muted")

LAYERS = (*trace.LAYERS, TOTALS, NEIGHBOURS, OPEN, CLOSED, INNER_CELLS, NOISE_CELLS)
CROSS, SIDES = range(2)  # the first lines of the rule


class Side(NamedTuple):
    """The test of one side of a cell."""

    other: int  # the nearest neighbour, or NO_CELL
    distance: int
    union: float
    degree: float
    open: bool


class BgnTrace(BoundaryTrace):
    def __init__(
        self,
        crosses: Crosses,
        cell_of: Int32Array,
        verdicts: Int32Array,
        threshold: float,
        refined: Refined,
    ) -> None:
        super().__init__(refined)
        self._crosses, self._cell_of = crosses, cell_of
        self._verdicts, self._threshold = verdicts, threshold

    @cached_property
    def _walked(self) -> Int64Array:
        """The occupied cells, without those that hold only a chart's copies."""
        if not self._flat.seamed:
            return np.arange(len(self._verdicts))
        return np.flatnonzero(np.bincount(self._cell_of[: len(self._flat.points)]))

    @cached_property
    def _every_box(self) -> Boxes:
        return self._boxes(self._crosses.indices, self._crosses.indices)

    @cached_property
    def _kinds(self) -> tuple[BoolArray, BoolArray, Int64Array]:
        """Which cells are inner and which are noise, and the numbers of the boundary cells."""
        verdicts = self._verdicts
        return (
            verdicts == INNER,
            verdicts == ISOLATED,
            np.flatnonzero(verdicts > INNER)[self._cells],
        )

    def _stages(self) -> list[tuple[Chapter, int]]:
        return [
            (one, len(self._walked))
            for one in (Chapter(tr("Crosses"), ink="blue"), Chapter(tr("Sides"), ink="sky"))
        ]

    def _test_rule(self) -> tuple[Line, ...]:
        return (
            Line(
                tr("Cross"),
                tr(
                    "N(q) counts the points in cell q and in the cells up to k away along each"
                    " axis."
                ),
            ),
            Line(
                tr("Sides"),
                tr(
                    "A side is open if it has no neighbour within k, or if N differs too much from"
                    " that of p, the nearest on that side: D > h. All open: noise. Some: a boundary"
                    " cell."
                ),
            ),
        )

    def _grid(self, point: int) -> tuple[Marks, ...]:
        return (GridMarks(GRID, self._every_box, self._crosses.masses, int(self._cell_of[point])),)

    def _test_frame(self, step: int) -> Frame:
        crosses, boxes, count = self._crosses, self._every_box, len(self._walked)
        if not step:
            caption = self._opening(
                tr(
                    "Each is compared with its neighbours, to find where the points stop or thin"
                    " out."
                )
            )
            question, asked = self._next_cell(0)
            marks = GridMarks(GRID, boxes, crosses.masses), *asked
            return Frame(caption, marks, working=Working(CROSS, upcoming=question))
        stage, at = divmod(step - 1, count)
        cell = int(self._walked[at])
        frame = self._sides_frame(cell) if stage == SIDES else self._cross_frame(cell)
        return self._around(frame, cell, *self._next_cell(step))

    def asks_after(self, step: int) -> bool:
        return step // (len(self._walked) or 1) == SIDES or super().asks_after(step)

    def question_after(self, step: int) -> Frame:
        stage, at = divmod(step, len(self._walked) or 1)
        if stage != SIDES:
            return super().question_after(step)
        cell = int(self._walked[at])
        frame = Frame(
            tr(
                "Cell {cell} is about to check its sides.",
                cell=name_of(self._crosses.indices[cell]),
            ),
            (*self._judged(cell, cell), self._neighbours(cell)),
            working=self._sides_working(cell, asking=True),
        )
        return self._around(frame, cell, tr("Which sides of q are open?"), ())

    def _around(self, frame: Frame, cell: int, question: str, asked: tuple[Marks, ...]) -> Frame:
        """Add the grid, the totals that are known, and the question."""
        assert frame.working
        crosses, boxes = self._crosses, self._every_box
        known = cell + 1 if frame.working.line == CROSS else None
        return Frame(
            frame.caption,
            (
                GridMarks(GRID, boxes, crosses.masses, cell),
                GridMarks(TOTALS, boxes, crosses.totals, cell, known, "N="),
                boxes.tags(ACTIVE, [cell]),
                *frame.marks,
                *asked,
            ),
            focus=boxes.around(self._flat.points.space, cell, crosses.reach),
            working=replace(frame.working, upcoming=question),
        )

    def _next_cell(self, step: int) -> tuple[str, tuple[Marks, ...]]:
        stage, at = divmod(step, len(self._walked))
        if stage > SIDES:
            return tr("Which points make the coarse boundary?"), ()
        tag = self._every_box.question(self._walked[at])
        if stage == CROSS:
            return tr("What is N of the cell marked “?”?"), (tag,)
        nearest = self._crosses.nearest[self._walked[at - 1]].tolist() if at else []
        if self._walked[at] in nearest:  # it has a tag already
            side = self._names[nearest.index(self._walked[at])]
            return tr(
                "The neighbour towards {side} becomes q. Which of its sides are open?", side=side
            ), ()
        return tr("Which sides of the cell marked “?” are open?"), (tag,)

    def _arm(self, cell: int, side: int) -> list[int]:
        """A cell's neighbours on one side."""
        indices, _, nearest, _, reach = self._crosses
        found = [cell]
        while (other := int(nearest[found[-1], side])) != NO_CELL:
            if abs(indices[other, side // 2] - indices[cell, side // 2]) > reach:
                break
            found.append(other)
        return found[1:]

    def _cross(self, cell: int) -> list[int]:
        return [cell, *(one for side in range(len(self._names)) for one in self._arm(cell, side))]

    def _outline(self, layer: Layer, cell: int) -> Marks:
        """A cross as its arms, cut off at the frame."""
        index, reach, count = self._crosses.indices[cell], self._crosses.reach, len(self._names)
        first = np.maximum(index - reach, np.minimum(index, 0))
        last = np.minimum(index + reach, np.maximum(index, self._marked.frame.shape - 1))
        starts, stops = np.tile(index, (count, 1)), np.tile(index, (count, 1))
        drawn = np.empty(count, np.int32)
        for axis, column in enumerate(self._flat.columns.tolist()):
            low, high = (2 * axis, axis), (2 * axis + 1, axis)
            starts[low], stops[low] = first[axis], index[axis] - 1
            starts[high], stops[high] = index[axis] + 1, last[axis]
            drawn[2 * axis : 2 * axis + 2] = ~(2 << 2 * column), ~(1 << 2 * column)
        return CellMarks(layer, self._boxes(starts, stops), np.arange(count), sides=drawn)

    def _mass(
        self, symbol: str, meaning: str, cells: list[int], value: float | None = None
    ) -> Quantity:
        value = float(self._crosses.masses[cells].sum()) if value is None else value
        return Quantity(symbol, meaning, value, (self._every_box.marks(SOURCE_CELLS, cells),))

    def _reach(self, cell: int) -> Quantity:
        source = (self._outline(SOURCE_CELLS, cell),)
        return Quantity("k", tr("reach in cells, a setting"), self._crosses.reach, source)

    def _cross_frame(self, cell: int) -> Frame:
        total = float(self._crosses.totals[cell])
        quantities = {"own": self._mass("q", tr("points in the cell itself"), [cell])}
        for side, name in enumerate(self._names):
            meaning = tr("in its neighbours towards {side}", side=name)
            quantities[f"arm{side}"] = self._mass(name, meaning, self._arm(cell, side))
        formula = " + ".join(["q", *(f"({name})" for name in self._names)])
        template = " + ".join(f"{{{key}}}" for key in quantities) + " = {total}"
        quantities |= {
            "total": self._mass("", "", self._cross(cell), total),
            "k": self._reach(cell),
        }
        caption = tr(
            "Cell {cell} and its neighbours make a cross that holds {total} points. The deeper a"
            " cell lies inside a shape, the fuller its cross.",
            cell=name_of(self._crosses.indices[cell]),
            total=amount(total),
        )
        working = Working(CROSS, f"N(q) = {formula}", quantities, (Calculation(template),))
        return Frame(caption, (self._outline(COMPARED, cell),), working=working)

    def _side(self, cell: int, side: int) -> Side:
        crosses, other = self._crosses, int(self._crosses.nearest[cell, side])
        if other == NO_CELL:
            return Side(other, 0, 0.0, 0.0, True)
        degree, union = degree_of(crosses, cell, side)
        distance = int(abs(crosses.indices[other] - crosses.indices[cell]).max())
        return Side(other, distance, union, degree, bool(degree > self._threshold))

    def _sides(self, cell: int) -> tuple[list[Side], Side | None]:
        """Also return the one with the highest degree, which is explained in full."""
        sides = [self._side(cell, side) for side in range(len(self._names))]
        met = (one for one in sides if one.other != NO_CELL)
        return sides, max(met, key=lambda one: one.degree, default=None)

    def _neighbours(self, cell: int) -> Marks:
        nearest = self._crosses.nearest[cell]
        return self._every_box.tags(NEIGHBOURS, nearest[nearest != NO_CELL])

    def _side_marks(self, cell: int) -> list[Marks]:
        """Each side of the cell in the colour of its verdict, and the neighbours that decided."""
        bits = {CLOSED: 0, OPEN: 0}
        for at, side in enumerate(self._sides(cell)[0]):
            bits[OPEN if side.open else CLOSED] |= 1 << 2 * self._flat.columns[at // 2] + at % 2
        edges = (
            CellMarks(layer, self._every_box, np.array([cell]), sides=np.array([own], np.int32))
            for layer, own in bits.items()
            if own
        )
        return [*edges, self._neighbours(cell)]

    def _judged(self, cell: int, stop: int) -> tuple[Marks, ...]:
        """The verdicts on the cells before `stop`, in the slice through one."""
        (inner, noise, boundary), boxes = self._kinds, self._every_box
        return (
            GridMarks(INNER_CELLS, boxes, inner, cell, stop * bool(inner[:stop].any())),
            GridMarks(NOISE_CELLS, boxes, noise, cell, stop * bool(noise[:stop].any())),
            *self._cell_marks(int(boundary.searchsorted(stop))),
        )

    def _sides_frame(self, cell: int) -> Frame:
        marks = *self._judged(cell, cell + 1), *self._side_marks(cell)
        caption = self._verdict(cell, self._sides(cell)[0])
        return Frame(caption, marks, working=self._sides_working(cell))

    def _sides_working(self, cell: int, asking: bool = False) -> Working:
        crosses, boxes, (sides, steepest) = self._crosses, self._every_box, self._sides(cell)
        own, calculations = self._cross(cell), []
        quantities = {
            "own": self._mass("N(q)", tr("points in q's cross"), own, crosses.totals[cell])
        }
        for at, (name, side) in enumerate(zip(self._names, sides, strict=True)):
            template = f"{name}:  " + tr("no neighbour")
            if side.other != NO_CELL:
                theirs, pair = (
                    self._cross(side.other),
                    (boxes.marks(SOURCE_CELLS, [cell, side.other]),),
                )
                meanings = (
                    tr("in the cross of the p towards {side}", side=name),
                    tr("in either cross or both: their union"),
                    tr("cells from q to that p"),
                )
                first, second, third = meanings if side is steepest else ("", "", "")
                quantities |= {
                    f"theirs{at}": self._mass("N(p)", first, theirs, crosses.totals[side.other]),
                    f"union{at}": self._mass("U", second, sorted({*own, *theirs}), side.union),
                    f"r{at}": Quantity("r", third, side.distance, pair),
                    f"degree{at}": Quantity("", "", side.degree, pair, self._threshold),
                }
                result = "?" if asking else f"{{degree{at}}} {'>' if side.open else '≤'} h"
                template = (
                    f"{name}:  |{{own}} − {{theirs{at}}}| / {{union{at}}} × {{r{at}}}/{{k}}"
                    f" = {result}"
                )
            row = Calculation(template, tr("open") if side.open else tr("closed"), not side.open)
            calculations.append(Calculation(template) if asking else row)
        h = Quantity(
            "h",
            tr("threshold, a setting"),
            self._threshold,
            limit=steepest.degree if steepest else None,
        )
        quantities |= {"k": self._reach(cell), "h": h}
        return Working(SIDES, "D = |N(q) − N(p)| / U × r/k > h", quantities, tuple(calculations))

    def _verdict(self, cell: int, sides: list[Side]) -> str:
        name, named = (
            name_of(self._crosses.indices[cell]),
            list(zip(self._names, sides, strict=True)),
        )
        if self._crosses.masses[cell] == 0:
            return tr("Its points have no weight, so the cell counts as empty.")
        if self._verdicts[cell] == INNER:
            return tr(
                "Cell {cell} is inside: on every side it has a neighbour whose cross is much like"
                " its own.",
                cell=name,
            )
        parts = [tr("Cell {cell} is a boundary cell.", cell=name)]
        if self._verdicts[cell] == ISOLATED:
            parts = [tr("Cell {cell} is noise, because all its sides are open.", cell=name)]
        if alone := ", ".join(side for side, one in named if one.other == NO_CELL):
            parts.append(tr("Towards {sides} it has no neighbour within reach.", sides=alone))
        if steep := ", ".join(side for side, one in named if one.open and one.other != NO_CELL):
            parts.append(
                tr(
                    "Towards {sides} the neighbour's cross differs too much from its own.",
                    sides=steep,
                )
            )
        return " ".join(parts)

    def _cell_verdict(self, name: str, noise: bool) -> str:
        if noise:
            return tr("Noise: its cell {cell} is isolated.", cell=name)
        return tr("Not on a boundary: its cell {cell} has no open side.", cell=name)

    def _point_verdict(self, cell: int, lead: float) -> tuple[str, ...]:
        facts = {**self._facts(cell), "lead": abs(lead)}
        if lead < -LEVEL:
            return tr("Coarse boundary point: its cell {cell} is open on {sides}.", **facts), tr(
                "It is not fine: it lies at least {lead:.2g} of a cell behind the centroid on "
                "every open side.",
                **facts,
            )
        rule = tr("It lies {lead:.2g} of a cell beyond the centroid on an open side.", **facts)
        if lead <= LEVEL:
            rule = tr("It lies level with its cell's centroid on an open side.")
        return tr("Fine boundary point: its cell {cell} is open on {sides}.", **facts), rule

    def _finding(self, point: int) -> Finding:
        crosses, cell = self._crosses, int(self._cell_of[point])
        step = 1 + len(self._walked) + int(self._walked.searchsorted(cell))
        totals = GridMarks(TOTALS, self._every_box, crosses.totals, cell, prefix="N=")
        cross = self._outline(COMPARED, cell)
        marks = totals, cross, self._every_box.tags(ACTIVE, [cell]), *self._side_marks(cell)
        if crosses.masses[cell] == 0:
            return Finding((self._verdict(cell, self._sides(cell)[0]),), marks, step)
        details = [
            tr(
                "The cell has a mass of {mass}, and its cross of neighbours {total}.",
                mass=amount(crosses.masses[cell]),
                total=amount(crosses.totals[cell]),
            )
        ]
        for name, side in zip(self._names, self._sides(cell)[0], strict=True):
            if side.other == NO_CELL:
                details.append(
                    tr("{side}: no neighbour within k = {k}.", side=name, k=crosses.reach)
                )
                continue
            own, theirs = map(amount, crosses.totals[[cell, side.other]])
            degree, sign = number(side.degree, self._threshold), "≤>"[side.open]
            details.append(
                f"{name}: D = |{own} − {theirs}| / {amount(side.union)}"
                f" × {side.distance}/{crosses.reach} = {degree} {sign} {self._threshold:g}"
            )
        return Finding(tuple(details), marks, step)
