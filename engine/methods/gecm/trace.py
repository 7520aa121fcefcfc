"""GECM's step-through, and its account of one point."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.methods.captions import amount, cell_name, figure, result_caption, verdict
from gridlens.engine.methods.gecm import growth
from gridlens.engine.methods.grid_view import OCCUPIED, GridTrace, GridView
from gridlens.engine.methods.marks import Layer, LineMarks, Marks, PointMarks
from gridlens.engine.methods.trace import NOISE, UNASSIGNED, Explanation, Frame

CORE_CELLS = Layer(
    "gecm-core", "Core cells", "Members that refused none of their free neighbours.", "fill", "blue"
)
BORDER_CELLS = Layer(
    "gecm-border",
    "Border cells",
    "Members beside a free cell that was too sparse to join.",
    "fill",
    "orange",
)
FRONTIER = Layer(
    "gecm-frontier",
    "Frontier",
    "Members whose neighbours have yet to be looked at.",
    "fill",
    "yellow",
)
REFUSED_CELLS = Layer(
    "gecm-refused",
    "Refused neighbours",
    "Free cells that failed the density ratio.",
    "outline",
    "red",
)
SEED_CELL = Layer(
    "gecm-seed",
    "Seed cell",
    "The densest free cell, from which the cluster grows.",
    "outline",
    "purple",
)
ACTIVE_CELLS = Layer(
    "gecm-active",
    "Active cells",
    "The member at work in this step, and the neighbour that it looks at.",
    "outline",
    "strong",
)
TAKEN_POINT = Layer(
    "gecm-taken",
    "Border point that joins",
    "The tested point x, when its ratio is within the tolerance.",
    "ring",
    "green",
)
LEFT_POINT = Layer(
    "gecm-left",
    "Border point that fails",
    "The tested point x, when its ratio is above the tolerance.",
    "cross",
    "red",
)
COMPARED = Layer(
    "gecm-compared",
    "Compared points",
    "From x to its nearest member y, and on to y's nearest member z.",
    "line",
    "strong",
)
CHAIN = Layer(
    "gecm-chain",
    "Chain to the seed",
    "The cells through which the cluster reached the chosen point.",
    "line",
    "purple",
)

LAYERS = (
    OCCUPIED,
    CORE_CELLS,
    BORDER_CELLS,
    FRONTIER,
    REFUSED_CELLS,
    SEED_CELL,
    ACTIVE_CELLS,
    TAKEN_POINT,
    LEFT_POINT,
    COMPARED,
    CHAIN,
)

_CAPTIONS = {
    growth.SEED: tr_noop(
        "Cell {cell} is the densest free cell, with a density of {density}. It is the seed of"
        " {cluster}."
    ),
    growth.REACHED: tr_noop(
        "Cell {cell} joins {cluster} from {source}: {density}/{beside} = {ratio} > {ddt}."
    ),
    growth.REFUSED: tr_noop(
        "Cell {cell} is refused by {cluster}: {density}/{beside} = {ratio} ≤ {ddt}. That makes"
        " {source} a border cell."
    ),
    growth.TAKEN: tr_noop(
        "A point of cell {cell} joins {cluster} from {source}: ({x}/{y}) / ({y}/{z}) = {ratio}"
        " ≤ {epsilon}, with k = {k}."
    ),
    growth.LEFT_OUT: tr_noop(
        "A point of cell {cell} stays out of {cluster}: ({x}/{y}) / ({y}/{z}) = {ratio} >"
        " {epsilon}, with k = {k}. Cell {source} takes no more from it."
    ),
    growth.EMPTIED: tr_noop(
        "Cell {cell} has given its last point to {cluster}. Its density is {density} < 2, so"
        " the cluster does not grow from it."
    ),
    growth.ADOPTED: tr_noop(
        "Cell {cell} has given its last point to {cluster}. Its density is {density} ≥ 2, so it"
        " becomes a member."
    ),
}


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
        kept = self.run.seed_steps[self.run.numbering.label_of != NOISE]
        return np.concatenate([[0], kept, [self.steps - 1]])

    def frame_at(self, step: int) -> Frame:
        run, view = self.run, self.view
        if step >= len(run.steps):
            text = result_caption(run.numbering.sizes, len(view.points), self.min_size)
            return Frame(text, labels=run.numbering.group_labels)
        labels = run.numbering.group_labels.copy()
        labels[run.group_steps.searchsorted(step, "right") :] = UNASSIGNED
        if step <= 0:
            return Frame(view.caption(), (view.marks(OCCUPIED, view.every_cell),), labels)
        kind, cell, source, *_ = run.steps.item(step)
        start = int(run.seed_steps[self._cluster_at(step)])
        marks = (
            *self._cell_marks(start, step),
            view.marks(ACTIVE_CELLS, [source] if kind == growth.SEED else [source, cell]),
            view.marks(SEED_CELL, [run.steps["cell"][start]]),
            *self._test_marks(step),
        )
        return Frame(self._caption(step), marks, labels, view.focus(cell))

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
        stops = np.concatenate([view.points.shown[[point]], view.corners(chain).mean(axis=0)])
        marks = (
            view.marks(ACTIVE_CELLS, [cell]),
            view.marks(SEED_CELL, chain[-1:]),
            LineMarks(CHAIN, view.path(stops)),
            *self._test_marks(step),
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
        return (
            self.view.marks(CORE_CELLS, members[~on_border]),
            self.view.marks(BORDER_CELLS, members[on_border]),
            self.view.marks(FRONTIER, self.run.members[done:last]),
            self.view.marks(REFUSED_CELLS, cells[refused][closed[refused] > step]),
        )

    def _test_marks(self, step: int) -> tuple[Marks, ...]:
        kind, *_, x, y, z = self.run.steps.item(step)
        if kind not in (growth.TAKEN, growth.LEFT_OUT):
            return ()
        return (
            LineMarks(COMPARED, self.view.path(self.view.points.shown[[x, y, z]])),
            PointMarks(TAKEN_POINT if kind == growth.TAKEN else LEFT_POINT, np.array([x])),
        )

    def _caption(self, step: int) -> str:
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
            "ratio": figure(density / beside if beside else 0, self.ddt),
            "ddt": f"{self.ddt:.12g}",
            "epsilon": f"{self.epsilon:.12g}",
        }
        if kind in (growth.TAKEN, growth.LEFT_OUT):
            values["k"], (x, y, z) = self._distance_sums(step)
            if not y:
                return tr(
                    "A point of cell {cell} stays out of {cluster}. Its nearest member y has"
                    " k = {k} or more copies, so S(y) = 0 and the test fails.",
                    **values,
                )
            values |= {"x": amount(x), "y": amount(y), "z": amount(z)}
            values["ratio"] = figure(round(x / y * z / y, 11), self.epsilon)
        text = tr(_CAPTIONS[kind], **values)
        if kind == growth.TAKEN and joined > 1:
            text += " " + tr("Copies that join with it: {copies:,}.", copies=joined - 1)
        return text

    @cached_property
    def _turns(self) -> Int64Array:
        """The steps at which another member becomes the source."""
        return np.flatnonzero(np.diff(self.run.steps["source"], prepend=-1))

    def _distance_sums(self, step: int) -> tuple[int, list[float]]:
        """k, and S of x, y and z, at a test. The run itself seldom has to work them out."""
        run, coords = self.run, self.view.points.coords
        _, _, member, _, *tested = run.steps.item(step)
        own = run.by_cell.points[slice(*run.by_cell.starts[member : member + 2])]
        first_group = run.group_steps.searchsorted(run.seed_steps[self._cluster_at(step)])
        turn = run.steps[self._turns[self._turns.searchsorted(step, "right") - 1] : step]
        taken = turn[turn["kind"] == growth.TAKEN]
        rows = own[run.groups[own] >= first_group], taken["x"].repeat(taken["joined"]), tested[:1]
        places = coords.take(np.concatenate(rows), axis=0)
        k = min(math.isqrt(int(self.view.grid.masses[member])) + 1, len(places) - 1)
        sums = []
        for point in coords[tested]:
            squared = sum((places[:, axis] - value) ** 2 for axis, value in enumerate(point))
            sums.append(float(np.sqrt(np.partition(squared, k)[: k + 1]).sum()))
        return k, sums
