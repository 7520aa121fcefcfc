"""BGN's steps: each occupied cell's cross, and then each one's sides."""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, Int32Array, Int64Array
from gridlens.engine.language import tr
from gridlens.engine.methods.boundaries import trace
from gridlens.engine.methods.boundaries.crosses import Crosses, degree_of
from gridlens.engine.methods.boundaries.refine import INNER, ISOLATED, Refined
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
    arrows,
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
THEIRS = Layer(
    "bgn-theirs",
    "Counted for p",
    "The cross of the neighbour p that differs most.",
    "outline",
    "orange",
)
OPEN = Layer(
    "bgn-open", "Found open", "Towards no neighbour, or one with a degree above h.", "arrow", "red"
)
CLOSED = Layer(
    "bgn-closed",
    "Found closed",
    "Towards a neighbour with a degree of at most h.",
    "arrow",
    "green",
)
INNER_CELLS = Layer("bgn-inner", "Inner cells", "Cells with no open side.", "fill", "green")
NOISE_CELLS = Layer("bgn-noise", "Noise cells", "Cells with every side open.", "fill", "muted")

LAYERS = (*trace.LAYERS, TOTALS, THEIRS, OPEN, CLOSED, INNER_CELLS, NOISE_CELLS)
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
            for one in (Chapter(tr("Crosses"), ink="blue"), Chapter(tr("Sides"), ink="yellow"))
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
                    "A side is open if it has no neighbour within k, or if D > h towards the"
                    " nearest, p."
                    " All open: noise. Some: a boundary cell."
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
        assert frame.working
        question, asked = self._next_cell(step)
        return Frame(
            frame.caption,
            (
                GridMarks(GRID, boxes, crosses.masses, cell),
                GridMarks(TOTALS, boxes, crosses.totals, cell, None if stage else cell + 1, "N="),
                *frame.marks,
                boxes.tags(ACTIVE, [cell]),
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

    def _outline(self, layer: Layer, cell: int, inset: float = 0.0) -> Marks:
        """A cross as its arms, cut off at the frame. An inset, in cells, keeps two apart."""
        index, reach, count = self._crosses.indices[cell], self._crosses.reach, len(self._names)
        first = np.maximum(index - reach, np.minimum(index, 0)) + inset
        last = np.minimum(index + reach, np.maximum(index, self._marked.frame.shape - 1)) - inset
        starts, stops = np.tile(index + inset, (count, 1)), np.tile(index - inset, (count, 1))
        drawn = np.empty(count, np.int32)
        for axis, column in enumerate(self._flat.columns.tolist()):
            low, high = (2 * axis, axis), (2 * axis + 1, axis)
            starts[low], stops[low] = first[axis], index[axis] + inset - 1
            starts[high], stops[high] = index[axis] - inset + 1, last[axis]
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
        """Also return the one with the highest degree, which is drawn and explained in full."""
        sides = [self._side(cell, side) for side in range(len(self._names))]
        met = (one for one in sides if one.other != NO_CELL)
        return sides, max(met, key=lambda one: one.degree, default=None)

    def _side_marks(self, cell: int) -> list[Marks]:
        """Both crosses, and an arrow for each side: to its neighbour, or out into the void."""
        (sides, steepest), boxes = self._sides(cell), self._every_box
        marks = [self._outline(COMPARED, cell)]
        if steepest:
            marks += (
                self._outline(THEIRS, steepest.other, inset=0.07),
                boxes.tags(THEIRS, [steepest.other], "p"),
            )
        moves = np.kron(np.eye(len(sides) // 2), [[-1], [1]]) * [
            [one.distance or 0.9] for one in sides
        ]
        indices = self._crosses.indices[cell] + moves
        ends, opened = (
            self._boxes(indices, indices).at(range(len(sides))),
            np.array([one.open for one in sides]),
        )
        for layer, chosen in (CLOSED, ends[~opened]), (OPEN, ends[opened]):
            marks.append(
                arrows(layer, self._flat.points.space, boxes.at([cell] * len(chosen)), chosen)
            )
        return marks

    def _sides_frame(self, cell: int) -> Frame:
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
                    tr("points in p's cross"),
                    tr("in both, each cell once"),
                    tr("cells from q to p"),
                )
                first, second, third = meanings if side is steepest else ("", "", "")
                quantities |= {
                    f"theirs{at}": self._mass("N(p)", first, theirs, crosses.totals[side.other]),
                    f"union{at}": self._mass("U", second, sorted({*own, *theirs}), side.union),
                    f"r{at}": Quantity("r", third, side.distance, pair),
                    f"degree{at}": Quantity("", "", side.degree, pair, self._threshold),
                }
                template = (
                    f"{name}:  |{{own}} − {{theirs{at}}}| / {{union{at}}} × {{r{at}}}/{{k}}"
                    f" = {{degree{at}}} {'>' if side.open else '≤'} h"
                )
            calculations.append(
                Calculation(template, tr("open") if side.open else tr("closed"), not side.open)
            )
        h = Quantity(
            "h",
            tr("threshold, a setting"),
            self._threshold,
            limit=steepest.degree if steepest else None,
        )
        quantities |= {"k": self._reach(cell), "h": h}
        working = Working(SIDES, "D = |N(q) − N(p)| / U × r/k > h", quantities, tuple(calculations))
        inner, noise, boundary = self._kinds
        marks = (
            GridMarks(INNER_CELLS, boxes, inner, cell, (cell + 1) * bool(inner[: cell + 1].any())),
            GridMarks(NOISE_CELLS, boxes, noise, cell, (cell + 1) * bool(noise[: cell + 1].any())),
            *self._side_marks(cell),
            *self._cell_marks(int(boundary.searchsorted(cell, "right"))),
        )
        return Frame(self._verdict(cell, sides), marks, working=working)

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

    def _finding(self, point: int) -> Finding:
        crosses, cell = self._crosses, int(self._cell_of[point])
        step = 1 + len(self._walked) + int(self._walked.searchsorted(cell))
        totals = GridMarks(TOTALS, self._every_box, crosses.totals, cell, prefix="N=")
        marks = totals, *self._side_marks(cell), self._every_box.tags(ACTIVE, [cell])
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
