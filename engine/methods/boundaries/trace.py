"""The timeline of a boundary: the cells one by one, then their coarse and their fine points."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple, Protocol

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.sphere import wrapped
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice
from gridlens.engine.methods.boundaries.projection import FlatPoints
from gridlens.engine.methods.boundaries.refine import INNER, ISOLATED, LEVEL, BoundaryCells, refine
from gridlens.engine.methods.marks import Boxes, CellMarks, Layer, Marks, PointMarks
from gridlens.engine.methods.method import Boundary
from gridlens.engine.methods.trace import Explanation, Frame, Trace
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
    "red",
)
NOISE_POINTS = Layer(
    "boundary_noise",
    "Boundary noise",
    "Points too isolated to lie in any shape or on its boundary.",
    "cross",
    "muted",
)
ACTIVE = Layer(
    "boundary_active", "Cell under test", "The cell that the caption describes.", "fill", "yellow"
)
COMPARED = Layer(
    "boundary_compared",
    "Compared region",
    "The cells whose points are counted for the test.",
    "outline",
    "blue",
)

LAYERS = (CELLS, SIDES, COARSE, FINE, NOISE_POINTS, ACTIVE, COMPARED)
_AXES = ("x", "y", "z", "x4", "x5", "x6")
_CELLS, _COARSE, _FINE = range(3)  # the stages, each with a step for every boundary cell


class Finding(NamedTuple):
    """Why a cell got its verdict."""

    brief: str  # the deciding numbers, for a caption
    details: tuple[str, ...]
    regions: Sequence[Int64Array]  # that were counted: each the first and last cell's offsets


class Reasons(Protocol):
    def opening(self) -> str:
        """The rule in a sentence, with its settings."""

    def finding(self, point: int, names: Sequence[str]) -> Finding:
        """For a point's cell. `names` has one for each side."""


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
    fine_ends: Int64Array
    noise: Int64Array


class BoundaryTrace(Trace):
    def __init__(
        self,
        flat: FlatPoints,
        marked: BoundaryCells,
        leads: FloatArray,
        noise: BoolArray,
        reasons: Reasons,
    ) -> None:
        self._flat, self._marked, self._leads = flat, marked, leads
        self._noise, self._reasons = noise, reasons
        used = np.zeros(len(marked.indices), np.bool_)
        used[marked.cells] = True
        self._cells = np.flatnonzero(used)  # the boundary cells, as rows of `marked`
        self._names = [sign + _AXES[column] for column in flat.columns for sign in "−+"]

    @cached_property
    def _ordered(self) -> _Ordered:
        marked, cells = self._marked, self._cells
        keys = np.sort(marked.cells.astype(np.int64) << 32 | np.arange(len(marked.cells)))
        ends, order = np.append(np.searchsorted(keys, cells << 32), len(keys)), keys & 2**32 - 1
        coarse, kept = marked.members[order], self._leads[order] >= -LEVEL
        fine_ends = np.concatenate([[0], np.cumsum(kept)])[ends]
        sides = np.zeros(len(cells), np.int32)
        for axis, column in enumerate(self._flat.columns.tolist()):
            sides |= (marked.verdicts[cells] >> 2 * axis & 3) << 2 * column
        indices = marked.indices.take(cells, axis=0)
        boxes, rows = self._boxes(indices, indices), np.arange(len(cells))
        noise = np.flatnonzero(self._noise)
        return _Ordered(boxes, rows, sides, coarse, ends, coarse[kept], fine_ends, noise)

    @property
    def steps(self) -> int:
        return self._step(_FINE, len(self._cells)) + 1

    @property
    def chapters(self) -> Int64Array:
        starts = [self._step(stage, 0) for stage in (_CELLS, _COARSE, _FINE)]
        return np.unique([0, *starts, self._noise_step, self.steps - 1])

    def _step(self, stage: int, cell: int) -> int:
        """The start comes before the cells, and the noise between them and the coarse points."""
        return 1 + stage * len(self._cells) + cell + (stage > _CELLS)

    @property
    def _noise_step(self) -> int:
        return self._step(_COARSE, 0) - 1

    def frame_at(self, step: int) -> Frame:
        ordered, total = self._ordered, len(self._cells)
        if step <= 0:
            return Frame(self._opening())
        if step == self._noise_step:
            caption = tr(
                "Boundary cells: {cells:,}. Points too isolated to be part of a shape: {noise:,}.",
                cells=total,
                noise=len(ordered.noise),
            )
            return Frame(caption, self._marks(total, 0, 0))
        if step >= self.steps - 1:
            caption = tr(
                "Boundary cells: {cells:,}. Coarse points: {coarse:,}. Fine points: {fine:,}. "
                "Noise points: {noise:,}.",
                cells=total,
                coarse=len(ordered.coarse),
                fine=len(ordered.fine),
                noise=len(ordered.noise),
            )
            return Frame(caption, self._marks(total, total, total))
        return self._cell_frame(*divmod(step - 1 - (step > self._noise_step), total))

    def _cell_frame(self, stage: int, cell: int) -> Frame:
        ordered, total = self._ordered, len(self._cells)
        index = self._marked.indices[self._cells[cell]]
        start, end = ordered.coarse_ends[cell : cell + 2].tolist()
        facts = {"cell": _name(index), "sides": self._open_sides(cell), "count": end - start}
        active: tuple[Marks, ...] = (CellMarks(ACTIVE, ordered.boxes, ordered.rows[cell:][:1]),)
        if stage == _CELLS:
            finding = self._reasons.finding(int(ordered.coarse[start]), self._names)
            caption = tr("Cell {cell} is open on {sides}. {why}", why=finding.brief, **facts)
            marks = self._marks(cell + 1, 0, 0, noise=False)
            active += self._compared(index, finding)
        elif stage == _COARSE:
            caption = tr(
                "The points of cell {cell} are coarse: {count:,} more, {total:,} so far.",
                total=end,
                **facts,
            )
            marks = self._marks(total, cell + 1, 0)
        else:
            caption = tr(
                "Cell {cell} keeps {kept:,} of {count:,} as fine: those level with or beyond its "
                "centroid on {sides}.",
                kept=int(ordered.fine_ends[cell + 1] - ordered.fine_ends[cell]),
                **facts,
            )
            marks = self._marks(total, total, cell + 1)
        return Frame(caption, (*active, *marks), focus=self._focus(cell))

    def explain(self, point: int) -> Explanation:
        marked = self._marked
        finding = self._reasons.finding(int(point), self._names)
        index = indices_outside(self._flat.places[point][None], marked.frame)[0]
        active = CellMarks(ACTIVE, self._boxes(index[None], index[None]), np.arange(1))
        marks = (active, *self._compared(index, finding))
        at = int(np.searchsorted(marked.members, point))
        if at == len(marked.members) or marked.members[at] != point:
            if self._noise[point]:
                verdict = tr("Noise: its cell {cell} is isolated.", cell=_name(index))
            else:
                verdict = tr(
                    "Not on a boundary: its cell {cell} has no open side.", cell=_name(index)
                )
            return Explanation((verdict, *finding.details), self._noise_step, marks)
        cell, lead = int(np.searchsorted(self._cells, marked.cells[at])), float(self._leads[at])
        facts = {"cell": _name(index), "sides": self._open_sides(cell), "lead": abs(lead)}
        if lead >= -LEVEL:
            verdict = tr("Fine boundary point: its cell {cell} is open on {sides}.", **facts)
            rule = tr("It lies {lead:.2g} of a cell beyond the centroid on an open side.", **facts)
            if lead <= LEVEL:
                rule = tr("It lies level with its cell's centroid on an open side.")
        else:
            verdict = tr("Coarse boundary point: its cell {cell} is open on {sides}.", **facts)
            rule = tr(
                "It is not fine: it lies at least {lead:.2g} of a cell behind the centroid on "
                "every open side.",
                **facts,
            )
        step = self._step(_FINE if lead >= -LEVEL else _COARSE, cell)
        return Explanation((verdict, *finding.details, rule), step, marks)

    def _opening(self) -> str:
        width = " × ".join(f"{width:.3g}" for width in self._marked.frame.width.tolist())
        rule = self._reasons.opening()
        if self._flat.points.space.geographic:
            return tr("Cells measure {width} m. {rule}", width=width, rule=rule)
        return tr("Cells measure {width}. {rule}", width=width, rule=rule)

    def _marks(self, cells: int, coarse: int, fine: int, noise: bool = True) -> tuple[Marks, ...]:
        """The layers, each as far as a number of cells."""
        ordered = self._ordered
        return (
            CellMarks(CELLS, ordered.boxes, ordered.rows[:cells]),
            CellMarks(SIDES, ordered.boxes, ordered.rows[:cells], sides=ordered.sides[:cells]),
            PointMarks(NOISE_POINTS, ordered.noise if noise else ordered.noise[:0]),
            PointMarks(COARSE, ordered.coarse[: ordered.coarse_ends[coarse]]),
            PointMarks(FINE, ordered.fine[: ordered.fine_ends[fine]]),
        )

    def _boxes(self, first: Int64Array, last: Int64Array) -> Boxes:
        frame, flat = self._marked.frame, self._flat
        low, high = (frame.origin + index * frame.width for index in (first, last + 1))
        return Boxes(flat.on_all_columns(low), flat.on_all_columns(high), flat.to_shown)

    def _compared(self, index: Int64Array, finding: Finding) -> tuple[Marks, ...]:
        corners = index + np.array(finding.regions)
        boxes = self._boxes(corners[:, 0], corners[:, 1])
        return (CellMarks(COMPARED, boxes, np.arange(len(corners))),)

    def _focus(self, cell: int) -> tuple[FloatArray, FloatArray]:
        boxes = self._ordered.boxes
        corners = boxes.to_shown(np.array([boxes.low[cell], boxes.high[cell]]))
        if self._flat.points.space.geographic:
            corners[1, 0] = wrapped(corners[1, 0], corners[0, 0])
        return corners.min(axis=0), corners.max(axis=0)

    def _open_sides(self, cell: int) -> str:
        verdict = int(self._marked.verdicts[self._cells[cell]])
        return ", ".join(name for side, name in enumerate(self._names) if verdict >> side & 1)


def _name(index: Int64Array) -> str:
    return str(tuple(index.tolist()))


def make_boundary(
    flat: FlatPoints,
    marked: BoundaryCells,
    roles: Int32Array,
    settings: Settings,
    reasons: Reasons,
    progress: Progress,
) -> Boundary:
    """Each place's role is INNER, ISOLATED, or above INNER in a boundary cell."""
    progress.report(tr("Refining the boundary"))
    own = roles[: len(flat.points)]
    coarse, noise = own > INNER, own == ISOLATED
    marked, leads, fine = refine(flat, marked, progress)
    line = tr("Only one column varies. A line has no inside to put a boundary around.")
    notices = (Notice(line),) if (flat.bulk.high > flat.bulk.low).sum() == 1 else ()
    trace = BoundaryTrace(flat, marked, leads, noise, reasons)
    return Boundary(
        settings=settings, trace=trace, notices=notices, coarse=coarse, fine=fine, noise=noise
    )
