"""GECM's step-through, and its account of one point."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.methods.captions import cell_name, figure, result_caption, verdict
from gridlens.engine.methods.gecm import growth
from gridlens.engine.methods.grid_view import OCCUPIED, GridTrace, GridView
from gridlens.engine.methods.marks import (
    GRID,
    UPCOMING,
    GridMarks,
    Layer,
    LineMarks,
    Marks,
    PointMarks,
    TagMarks,
    arrows,
    focus_on,
    point_tags,
)
from gridlens.engine.methods.rule import (
    SOURCE_CELLS,
    SOURCE_LINES,
    SOURCE_POINTS,
    Calculation,
    Chapter,
    Line,
    Quantity,
    Working,
    number,
)
from gridlens.engine.methods.trace import NOISE, UNASSIGNED, Explanation, Frame, Stride

CORE_CELLS = Layer(
    "gecm-core",
    "Core: refused none",
    "Members that refused none of their free neighbours.",
    "fill",
    "sky",
)
BORDER_CELLS = Layer(
    "gecm-border",
    "Border: refused some",
    "Members beside a free cell that was too sparse to join.",
    "fill",
    "muted",
)
FRONTIER = Layer(
    "gecm-frontier",
    "Queue",
    "Members that have yet to look at their neighbours. The first few are numbered.",
    "fill",
    "green",
)
REFUSED_CELLS = Layer(
    "gecm-refused", "Refused cells", "Free cells that failed the density ratio.", "outline", "red"
)
SEED_CELL = Layer(
    "gecm-seed",
    "Seed",
    "The densest free cell, from which the cluster grows.",
    "tag",
    "blue",
    letters="★",
)
ACTIVE_CELLS = Layer(
    "gecm-active",
    "Member at work",
    "The member C, which judges its neighbour E.",
    "outline",
    "strong",
    letters="C",
)
JOINS = Layer("gecm-joins", "Joins", "From C to a neighbour E that joins.", "arrow", "green")
FAILS = Layer("gecm-fails", "Fails", "From C to a neighbour E that does not join.", "arrow", "red")
TAKEN_POINT = Layer(
    "gecm-taken",
    "Point that joins",
    "The tested point p, when its ratio is within the tolerance.",
    "ring",
    "green",
)
LEFT_POINT = Layer(
    "gecm-left",
    "Point that fails",
    "The tested point p, when its ratio is above the tolerance.",
    "ring",
    "red",
)
ASKED_POINT = Layer(
    "gecm-asked", "Point under test", "The point that the caption describes.", "ring", "strong"
)
COMPARED = Layer(
    "gecm-compared",
    "p to q to r",
    "From p to q, the nearest of C's points, and on to r, the nearest of them to q.",
    "line",
    "strong",
)
SUMMED = Layer(
    "gecm-summed", "Distances in S(p)", "From p to the k nearest of C's points.", "line", "sky"
)
HELD = Layer(
    "gecm-held",
    "C's points",
    "The cluster's points in C, and those that C has just taken. No others count in the test.",
    "ring",
    "blue",
)
CHAIN = Layer(
    "gecm-chain",
    "Chain to the seed",
    "The cells through which the cluster reached the chosen point.",
    "line",
    "purple",
)

NEXT_POINT, NEXT_MEMBER = replace(UPCOMING, shape="ring"), replace(UPCOMING, shape="arrow")

LAYERS = (
    GRID,
    OCCUPIED,
    CORE_CELLS,
    BORDER_CELLS,
    FRONTIER,
    REFUSED_CELLS,
    SEED_CELL,
    ACTIVE_CELLS,
    JOINS,
    FAILS,
    TAKEN_POINT,
    LEFT_POINT,
    ASKED_POINT,
    COMPARED,
    SUMMED,
    HELD,
    UPCOMING,
    NEXT_POINT,
    NEXT_MEMBER,
    CHAIN,
)
SEED, REACH, BORDER, EMPTIED, REPEAT = range(5)  # the lines of the rule
NEAR = 2  # cells around the member at work that are kept in view
NUMBERED = 4  # places in the queue

_TESTS = growth.TAKEN, growth.LEFT_OUT
_CAPTIONS = {
    growth.SEED: tr_noop(
        "No free cell holds more than the {density} of cell {cell}, so it is the seed of {cluster}."
    ),
    growth.REACHED: tr_noop(
        "Cell {cell} is dense enough to join {cluster}: it holds {density} beside the {beside} of"
        " member {source}, and {ratio} is above the density ratio {ddt}."
    ),
    growth.REFUSED: tr_noop(
        "Cell {cell} is too sparse to join {cluster}: it holds {density} beside the {beside} of"
        " member {source}, and {ratio} is not above the density ratio {ddt}. So {source} is a"
        " border cell."
    ),
    growth.TAKEN: tr_noop(
        "Point p joins {cluster}. The spacing jumps by ×{outer} from q to p, and by ×{inner}"
        " from r to q. The one over the other, {ratio}, is within the tolerance {epsilon}."
    ),
    growth.LEFT_OUT: tr_noop(
        "Point p lies too far out. The spacing jumps by ×{outer} from q to p, but by ×{inner}"
        " from r to q. The one over the other, {ratio}, is above the tolerance {epsilon}."
    ),
    growth.EMPTIED: tr_noop(
        "Cell {cell} has given its last point to {cluster}. It held only {density}, so the cluster"
        " does not grow on from it."
    ),
    growth.ADOPTED: tr_noop(
        "Cell {cell} has given its last point to {cluster}. It held {density}, enough to become a"
        " member and look at its own neighbours."
    ),
}


class BorderTest(NamedTuple):
    """For the paper's x, y and z in turn. They are shown as p, q and r: x and y name the axes."""

    sums: list[float]  # S
    nearest: list[Int64Array]  # the point itself, then its k nearest others
    held: Int64Array  # the points of H

    @property
    def ratio(self) -> float:
        x, y, z = self.sums
        return round(x / y * z / y, 11) if y else math.inf

    @property
    def jumps(self) -> tuple[float, float]:
        """Of the spacing, from y to x and from z to y."""
        x, y, z = self.sums
        return x / y if y else math.inf, y / z if z else math.inf


@dataclass(eq=False)
class GecmTrace(GridTrace):
    """The grid, then each step of the run, then the result. Clusters count as they were found."""

    view: GridView
    run: growth.Growth
    ddt: float
    epsilon: float
    min_size: int

    @property
    def steps(self) -> int:
        return len(self.run.steps) + 1

    @cached_property
    def chapters(self) -> Int64Array:
        """Each cluster that is kept, and each series of small groups."""
        kept = self.run.numbering.label_of != NOISE
        starts = self.run.seed_steps[kept | np.append(True, kept[:-1])]
        return np.concatenate([[0], starts, [self.steps - 1]])

    def chapter(self, index: int) -> Chapter:
        step = int(self.chapters[index])
        if step in (0, self.steps - 1):
            return Chapter(tr("Result") if step else tr("Grid"))
        label = int(self.run.numbering.label_of[self._cluster_at(step)])
        return Chapter(tr("Small groups")) if label == NOISE else Chapter(cluster=label)

    @property
    def rule(self) -> tuple[Line, ...]:
        return (
            Line(tr("Seed"), tr("The free cell with the highest count, den, starts a cluster.")),
            Line(
                tr("Grow"),
                tr(
                    "Each member C in the queue looks at the free cells E that touch it, left to"
                    " right and bottom to top. E joins the queue if den(E) / den(C) > DDT. If C"
                    " refuses any, it is a border cell; if none, core."
                ),
            ),
            Line(
                tr("Border"),
                tr(
                    "Once the queue is empty, each border cell C tests each free neighbour's"
                    " points p, nearest first, until one fails. p joins if the spacing S of C's"
                    " points jumps at p by at most ε times the jump before it."
                ),
            ),
            Line(
                tr("Emptied"), tr("A cell that loses its last point joins the queue if den(E) ≥ 2.")
            ),
            Line(tr("Repeat"), tr("When nothing more can join, go to 1.")),
        )

    @property
    def strides(self) -> tuple[Stride, ...]:
        return "point", "cell", "ring", "refusal"

    def stops(self, stride: Stride, steps: Int64Array) -> BoolArray:
        now, then = self.run.steps[steps], self.run.steps[np.minimum(steps + 1, self.steps - 2)]
        if stride == "refusal":
            return np.isin(now["kind"], (growth.REFUSED, growth.LEFT_OUT))
        ends: BoolArray = (steps == self.steps - 2) | (stride == "point")
        ends |= (now["kind"] == growth.SEED) | (then["kind"] == growth.SEED)
        reaching = [np.isin(one["kind"], (growth.REACHED, growth.REFUSED)) for one in (now, then)]
        ends |= reaching[0] != reaching[1]
        if stride == "cell":
            ends |= (now["cell"] != then["cell"]) | (now["source"] != then["source"])
        rings = self.run.cells["ring"]
        ends |= rings[now["source"]] != rings[then["source"]]
        return ends

    def frame_at(self, step: int) -> Frame:
        run, view = self.run, self.view
        if step >= len(run.steps):
            text = result_caption(run.numbering.sizes, len(view.points), self.min_size)
            return Frame(text, labels=run.numbering.group_labels, working=Working(REPEAT))
        labels = run.numbering.group_labels.copy()
        labels[run.group_steps.searchsorted(step, "right") :] = UNASSIGNED
        question, asked = self._upcoming(step + 1)
        if step <= 0:
            grid = GridMarks(GRID, view.boxes, view.grid.masses)
            marks: tuple[Marks, ...] = grid, view.marks(OCCUPIED, view.every_cell)
            return Frame(view.caption(), marks, labels, working=Working(SEED, upcoming=question))
        kind, _, source, *_ = run.steps.item(step)
        start = int(run.seed_steps[self._cluster_at(step)])
        marks = (
            GridMarks(GRID, view.boxes, view.grid.masses, source),
            *self._cell_marks(start, step),
            self._seed_tag(run.steps["cell"][start]),
            *self._judging_marks(step),
            *asked,
        )
        if kind in _TESTS:
            test = self._border_test(step)
            focus = self._test_focus(test, *(m.points for m in asked if isinstance(m, PointMarks)))
            working = replace(self._test_working(step, test), upcoming=question)
            caption = self._caption(step, test)
            return Frame(caption, (*marks, *self._test_marks(step, test)), labels, focus, working)
        low, high = focus = view.boxes.around(view.points.space, source, NEAR)
        for arrow in (one for one in asked if isinstance(one, LineMarks)):  # to be seen whole
            ends = focus_on(view.points.space, np.vstack([low / 2 + high / 2, *arrow.segments]))
            focus = np.minimum(low, ends[0]), np.maximum(high, ends[1])
        return Frame(self._caption(step), marks, labels, focus, self._working(step, question))

    def asks_after(self, step: int) -> bool:
        return step + 1 < len(self.run.steps) and self.run.steps["kind"][step + 1] in _TESTS

    def question_after(self, step: int) -> Frame:
        frame, steps, boxes = self.frame_at(step), self.run.steps, self.view.boxes
        _, cell, source, *_ = steps.item(step + 1)
        test, start = self._border_test(step + 1), int(self.run.seed_steps[self._cluster_at(step)])
        marks = (
            GridMarks(GRID, boxes, self.view.grid.masses, source),
            *self._cell_marks(start, step + 1),
            boxes.marks(ACTIVE_CELLS, [source]),
            boxes.tags(ACTIVE_CELLS, [source]),
            *self._test_marks(step + 1, test, ASKED_POINT),
        )
        caption = tr(
            "Border cell {source} is about to test point p of cell {cell}.",
            source=cell_name(self.view.grid, source),
            cell=cell_name(self.view.grid, cell),
        )
        working = self._test_working(step + 1, test)
        rows = *working.calculations[:-1], Calculation("{outer} / {inner} = ?")
        working = replace(
            working, calculations=rows, upcoming=tr("Is that at most ε, so that p joins?")
        )
        return Frame(caption, marks, frame.labels, self._test_focus(test), working)

    def _test_focus(
        self, test: BorderTest, *more: Int32Array | Int64Array
    ) -> tuple[FloatArray, FloatArray]:
        points = self.view.points
        low, high = focus_on(points.space, points.shown[np.concatenate([*test.nearest, *more])])
        return low - 0.2 * (high - low), high + 0.2 * (high - low)

    def explain(self, point: int) -> Explanation:
        run, view = self.run, self.view
        step = int(run.group_steps[run.groups[point]])
        kind, cell, source, *_ = run.steps.item(step)
        cluster = self._cluster_at(step)
        chain = [source if kind == growth.TAKEN else cell]  # of members, back to the seed
        joined, sources = run.cells["closed"], run.steps["source"]
        while (parent := sources.item(joined.item(chain[-1]))) != chain[-1]:
            chain.append(parent)
        reasons = [verdict(run.numbering, cluster, self.min_size), self._caption(step)]
        if not run.numbering.found_sizes[cluster]:
            reasons[0] = tr("This point is noise: its group has no weight.")
        if kind != growth.SEED:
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
        steps, cells, _ = self._refusals
        stop = steps.searchsorted(step if kind == growth.TAKEN else run.seed_steps[cluster])
        for refusal in steps[:stop][cells[:stop] == cell][-1:].tolist():
            reasons.append(tr("Earlier: {reason}", reason=self._caption(refusal)))
        stops = np.concatenate([view.points.shown[[point]], view.boxes.at(chain)])
        marks = (
            GridMarks(GRID, view.boxes, view.grid.masses, cell),
            self._seed_tag(chain[-1]),
            LineMarks(CHAIN, view.path(stops)),
            *self._judging_marks(step),
            *(self._test_marks(step, self._border_test(step)) if kind in _TESTS else ()),
        )
        return Explanation(tuple(reasons), step, marks)

    def _cluster_at(self, step: int) -> int:
        return int(self.run.seed_steps.searchsorted(step, "right")) - 1

    @cached_property
    def _member_steps(self) -> list[Int64Array]:
        """When each member joined and was examined, both ascending, and if it is a border cell."""
        fields = "closed", "examined", "border"
        return [self.run.cells[name][self.run.members].astype(np.int64) for name in fields]

    @cached_property
    def _refusals(self) -> tuple[Int64Array, Int32Array, Int32Array]:
        """The step and the cell of each refusal, and the step at which that cell was closed."""
        steps = np.flatnonzero(self.run.steps["kind"] == growth.REFUSED)
        cells = self.run.steps["cell"][steps]
        return steps, cells, self.run.cells["closed"][cells]

    def _cell_marks(self, start: int, step: int) -> tuple[Marks, ...]:
        """The members of the cluster that was seeded at `start`, and the free cells it refused."""
        joined, examined, border = self._member_steps
        first, last = joined.searchsorted([start, step + 1])
        done = max(examined.searchsorted(step), first)
        members, on_border = self.run.members[first:done], border[first:done] > 0
        steps, cells, closed = self._refusals
        refused = slice(*steps.searchsorted([start, step + 1]))
        waiting = self.run.members[done:last]
        _, cell, source, *_ = self.run.steps.item(step)
        named = [
            (at, one)
            for at, one in enumerate(waiting[waiting != source][:NUMBERED], 1)
            if one != cell
        ]
        return (
            self.view.marks(CORE_CELLS, members[~on_border]),
            self.view.marks(BORDER_CELLS, members[on_border]),
            self.view.marks(FRONTIER, waiting),
            self.view.boxes.tags(
                FRONTIER, [one for _, one in named], *(f"#{at}" for at, _ in named)
            ),
            self.view.marks(REFUSED_CELLS, cells[refused][closed[refused] > step]),
        )

    def _seed_tag(self, cell: int) -> TagMarks:
        """In the cell's bottom left corner."""
        boxes = self.view.boxes
        return TagMarks(SEED_CELL, boxes.at([cell], 0), boxes.at([cell]), (SEED_CELL.letters,))

    def _judging_marks(self, step: int) -> tuple[Marks, ...]:
        """C, E, and the arrow from the one to the other."""
        kind, cell, source, *_ = self.run.steps.item(step)
        boxes, space = self.view.boxes, self.view.points.space
        member = boxes.marks(ACTIVE_CELLS, [source]), boxes.tags(ACTIVE_CELLS, [source])
        if kind == growth.SEED:
            return member
        if kind in _TESTS:
            return *member, boxes.tags(
                TAKEN_POINT if kind == growth.TAKEN else LEFT_POINT, [cell], "E"
            )
        layer = JOINS if kind in (growth.REACHED, growth.ADOPTED) else FAILS
        arrow = arrows(layer, space, boxes.at([source]), boxes.at([cell]))
        return *member, arrow, boxes.tags(layer, [cell], "E")

    def _test_marks(
        self, step: int, test: BorderTest, layer: Layer | None = None
    ) -> tuple[Marks, ...]:
        """The tested point has the colour of its verdict, unless a layer is given."""
        kind, *_, x, y, z = self.run.steps.item(step)
        places = self.view.points.shown[[x, y, z]]
        layer = layer or (TAKEN_POINT if kind == growth.TAKEN else LEFT_POINT)
        return (
            self._spokes(SUMMED, test.nearest[0]),
            LineMarks(COMPARED, self.view.path(places)),
            PointMarks(HELD, test.held),
            PointMarks(layer, np.array([x])),
            point_tags(layer, places[:1], places[1], "p"),
            point_tags(
                COMPARED, places[1:], np.array([places[[0, 2]].mean(axis=0), places[1]]), "q", "r"
            ),
        )

    def _spokes(self, layer: Layer, points: Int64Array) -> LineMarks:
        """From the first point to each of the others."""
        places = self.view.points.shown[points]
        return LineMarks(layer, np.stack(np.broadcast_arrays(places[:1], places[1:]), axis=1))

    def _upcoming(self, step: int) -> tuple[str, tuple[Marks, ...]]:
        """The question that a step answers, and where it is asked."""
        if step >= len(self.run.steps):
            return "", ()
        question, marks = self._question(step)
        if idle := self._passed_over(step):
            text = tr("#1 has no free neighbour, so it is passed over.")
            if idle > 1:
                text = tr(
                    "#1 to #{last:,} have no free neighbour, so they are passed over.", last=idle
                )
            question = f"{text} {question}"
        return question, marks

    def _passed_over(self, step: int) -> int:
        """How many members leave the queue just before a step, without a step of their own."""
        first, last = self._member_steps[1].searchsorted([step - 1, step])
        return int(
            np.count_nonzero(self.run.members[first:last] != self.run.steps["source"][step - 1])
        )

    def _question(self, step: int) -> tuple[str, tuple[Marks, ...]]:
        kind, cell, source, _, x, y, _ = self.run.steps.item(step)
        if kind == growth.SEED:
            ended = tr("Nothing more can join this cluster. Which cell is the next seed?")
            return tr("Which cell is the first seed?") if step == 1 else ended, ()
        was, before, judge, *_ = self.run.steps.item(step - 1)
        indices = self.view.grid.indices
        if cell != before if was in _TESTS else np.abs(indices[cell] - indices[judge]).max() > NEAR:
            return tr("The turn passes to another cell."), ()  # which may be out of view
        if kind in _TESTS:
            places = self.view.points.shown[[x, y]]
            asked = (
                point_tags(UPCOMING, places[:1], places[1]),
                PointMarks(NEXT_POINT, np.array([x])),
            )
            return tr("A border cell tests the point marked “?”. Does it join?"), asked
        if kind in (growth.EMPTIED, growth.ADOPTED):
            return tr("E has no free point left. Does it become a member?"), ()
        boxes, space = self.view.boxes, self.view.points.space
        tag = boxes.question(cell)
        if source == judge:
            return tr("C looks at the cell marked “?”. Does it join?"), (tag,)
        start, end = boxes.at([source]), boxes.at([cell])
        arrow = arrows(NEXT_MEMBER, space, start, end)
        return tr(
            "Another member, at the grey arrow, looks at the cell marked “?”. Does it join?"
        ), (arrow, tag)

    def _count(self, symbol: str, meaning: str, cell: int, limit: float | None = None) -> Quantity:
        source = self.view.marks(SOURCE_CELLS, [cell])
        return Quantity(symbol, meaning, float(self.view.grid.masses[cell]), (source,), limit)

    def _working(self, step: int, question: str) -> Working:
        kind, cell, source, *_ = self.run.steps.item(step)
        if kind == growth.SEED:
            highest = self._count("den(C)", tr("the highest count of any free cell"), cell)
            return Working(SEED, quantities={"c": highest}, upcoming=question)
        if kind in (growth.EMPTIED, growth.ADOPTED):
            held = self._count("den(E)", tr("count that E began with"), cell, 2)
            outcome = Calculation("{e} < 2", tr("no member"), False)
            if kind == growth.ADOPTED:
                outcome = Calculation("{e} ≥ 2", tr("a member"), True)
            return Working(EMPTIED, "den(E) ≥ 2", {"e": held}, (outcome,), question)
        own, beside = (
            self._count("den(E)", tr("count of the neighbour E"), cell),
            self._count("den(C)", tr("count of the member C"), source),
        )
        ratio = own.value / beside.value if beside.value else 0
        quantities = {
            "e": own,
            "c": beside,
            "ratio": Quantity("", "", ratio, own.source + beside.source, self.ddt),
            "ddt": Quantity("DDT", tr("density ratio, a setting"), self.ddt, limit=ratio),
        }
        outcome = Calculation("{e} / {c} = {ratio} ≤ {ddt}", tr("refused"), False)
        if kind == growth.REACHED:
            outcome = Calculation("{e} / {c} = {ratio} > {ddt}", tr("joins"), True)
        return Working(REACH, "den(E) / den(C) > DDT", quantities, (outcome,), question)

    def _test_working(self, step: int, test: BorderTest) -> Working:
        meanings = {
            "x": tr("spacing: sum of k least distances"),
            "y": tr("q is the nearest to p of C's points"),
            "z": tr("r is the nearest to q of C's points"),
        }
        quantities = {
            key: Quantity(
                f"S({letter})",
                meaning,
                total,
                (self._spokes(SOURCE_LINES, near), PointMarks(SOURCE_POINTS, near[:1])),
            )
            for (key, meaning), letter, total, near in zip(
                meanings.items(), "pqr", test.sums, test.nearest, strict=True
            )
        }
        tested = np.array([near[0] for near in test.nearest])
        quantities |= {
            "k": Quantity(
                "k",
                tr("⌊√den(C)⌋ + 1, or all there are"),
                len(test.nearest[0]) - 1,
                (PointMarks(SOURCE_POINTS, test.held),),
            ),
            "outer": Quantity("", "", test.jumps[0], (PointMarks(SOURCE_POINTS, tested[:2]),)),
            "inner": Quantity("", "", test.jumps[1], (PointMarks(SOURCE_POINTS, tested[1:]),)),
            "ratio": Quantity(
                "", "", test.ratio, (PointMarks(SOURCE_POINTS, tested),), self.epsilon
            ),
            "epsilon": Quantity(
                "ε", tr("border tolerance, a setting"), self.epsilon, limit=test.ratio
            ),
        }
        outcome = Calculation("{outer} / {inner} = {ratio} > {epsilon}", tr("fails"), False)
        if self.run.steps["kind"][step] == growth.TAKEN:
            outcome = Calculation("{outer} / {inner} = {ratio} ≤ {epsilon}", tr("joins"), True)
        rows: tuple[Calculation, ...] = (
            Calculation("S(p) / S(q) = {x} / {y} = {outer}"),
            Calculation("S(q) / S(r) = {y} / {z} = {inner}"),
            outcome,
        )
        if not test.sums[1]:
            rows = (Calculation("S(q) = {y}", tr("fails"), False),)
        return Working(BORDER, "(S(p) / S(q)) / (S(q) / S(r)) ≤ ε", quantities, rows)

    def _caption(self, step: int, test: BorderTest | None = None) -> str:
        grid, (kind, cell, source, joined, *_) = self.view.grid, self.run.steps.item(step)
        density, beside = grid.masses[[cell, source]].tolist()
        label = int(self.run.numbering.label_of[self._cluster_at(step)])
        cluster = tr("a small group") if label == NOISE else tr("cluster {label}", label=label)
        values: dict[str, object] = {
            "cell": cell_name(grid, cell),
            "source": cell_name(grid, source),
            "cluster": cluster,
            "density": figure(density, 2),
            "beside": figure(beside),
            "ratio": number(density / beside if beside else 0, self.ddt),
            "ddt": f"{self.ddt:.12g}",
            "epsilon": f"{self.epsilon:.12g}",
        }
        if kind in _TESTS:
            test = test or self._border_test(step)
            if not test.sums[1]:
                return tr(
                    "A point of cell {cell} stays out of {cluster}. Its nearest member q has"
                    " k = {k} or more copies, so S(q) = 0 and the test fails.",
                    k=len(test.nearest[0]) - 1,
                    **values,
                )
            values["ratio"] = number(test.ratio, self.epsilon)
            values["outer"], values["inner"] = map(number, test.jumps)
        text = tr(_CAPTIONS[kind], **values)
        if kind == growth.TAKEN and joined > 1:
            text += " " + tr("Copies that join with it: {copies:,}.", copies=joined - 1)
        return text

    @cached_property
    def _turns(self) -> Int64Array:
        """The steps at which another member becomes the source."""
        return np.flatnonzero(np.diff(self.run.steps["source"], prepend=-1))

    def _border_test(self, step: int) -> BorderTest:
        """The run itself seldom has to work out the sums."""
        run, coords = self.run, self.view.points.coords
        _, _, member, _, *tested = run.steps.item(step)
        own = run.by_cell.points[slice(*run.by_cell.starts[member : member + 2])]
        first_group = run.group_steps.searchsorted(run.seed_steps[self._cluster_at(step)])
        turn = run.steps[self._turns[self._turns.searchsorted(step, "right") - 1] : step]
        taken = turn[turn["kind"] == growth.TAKEN]
        held = np.concatenate(
            [own[run.groups[own] >= first_group], taken["x"].repeat(taken["joined"])]
        )
        rows = np.append(held, tested[0])
        places = coords.take(rows, axis=0)
        k = min(math.isqrt(int(self.view.grid.masses[member])) + 1, len(held))
        sums, nearest = [], []
        for point in tested:
            offsets = places - coords[point]
            squared = np.einsum("na,na->n", offsets, offsets)
            near = np.argpartition(squared, k)[: k + 1]
            near = near[np.argsort(squared[near])]
            sums.append(float(np.sqrt(squared[near]).sum()))
            nearest.append(np.append(point, rows[near[1:]]))
        return BorderTest(sums, nearest, held)
