"""BGN's settings, one run of it, and its verdicts in words."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import Int32Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.methods.boundaries.crosses import Crosses, classify_cells, degree_of
from gridlens.engine.methods.boundaries.projection import FlatPoints, flatten
from gridlens.engine.methods.boundaries.refine import INNER, BoundaryCells
from gridlens.engine.methods.boundaries.resolution import (
    fills_lattice,
    find_distinct,
    flat_steps,
    side_for,
)
from gridlens.engine.methods.boundaries.trace import LAYERS, Finding, make_boundary, region
from gridlens.engine.methods.captions import amount
from gridlens.engine.methods.method import Boundary, Context, Method
from gridlens.engine.settings import Number, Settings, setting
from gridlens.engine.spatial.binning import look_up
from gridlens.engine.spatial.grid import NO_CELL, Grid, bin_places
from gridlens.engine.spatial.grid_frame import MERIDIAN, GridFrame, flat_frame, frame_by_cells
from gridlens.engine.spatial.spacing import square_cells

CROWD = 6  # places in a suggested cell: by chance only one cell in 400 is then empty
REACH, THRESHOLD = 3, 0.16


@dataclass(frozen=True, kw_only=True)
class BgnSettings(Settings):
    cells: int | tuple[int, ...] | None = setting(
        None,
        Number(
            "Cells per axis",
            "More cells give a thinner boundary, and mark smaller gaps.",
            1,
            2**30,
            whole=True,
            usual=(5, 1000),
            symbol="t",
            many=True,
        ),
    )
    reach: int | None = setting(
        None,
        Number(
            "Reach",
            "How many cells away a neighbour may lie. Higher values bridge wider gaps.",
            1,
            1000,
            whole=True,
            usual=(1, 10),
            symbol="k",
        ),
    )
    threshold: float | None = setting(
        None,
        Number(
            "Threshold",
            "Higher values need a sharper change in density to open a cell's side.",
            0,
            1,
            exclusive=True,
            usual=(0.02, 0.6),
            symbol="h",
        ),
    )


def run_bgn(points: Points, settings: BgnSettings, context: Context) -> Boundary:
    progress = context.progress
    progress.report(tr("Measuring the spacing"))
    flat = flatten(points, progress)
    cells = settings.cells or _suggest_cells(flat, progress)
    reach, threshold = settings.reach or REACH, settings.threshold or THRESHOLD
    frame = _frame(flat, cells)
    progress.report(tr("Testing the sides of cells"))
    flat = flat.with_margin((2 * reach + 1) * frame.width.max(), progress)
    grid = bin_places(flat.places, flat.weights, frame, progress)
    grid = grid._replace(table=np.empty(0, np.int32))  # which the trace would keep alive
    crosses, verdicts = classify_cells(grid, reach, threshold, progress)
    marked, roles = _marked_cells(grid, verdicts)
    resolved = BgnSettings(cells=cells, reach=reach, threshold=threshold)
    reasons = BgnReasons(crosses, grid.cell_of, threshold)
    return make_boundary(flat, marked, roles, resolved, reasons, progress)


def _marked_cells(grid: Grid, verdicts: Int32Array) -> tuple[BoundaryCells, Int32Array]:
    """Also return each point's role, in which boundary cells are numbered from 1."""
    cells = np.flatnonzero(verdicts > INNER)
    numbered = verdicts.copy()
    numbered[cells] = np.arange(1, len(cells) + 1)
    roles = look_up(numbered, grid.cell_of)
    members = np.flatnonzero(roles > INNER)
    indices = grid.indices.take(cells, axis=0)
    return BoundaryCells(grid.frame, indices, verdicts[cells], members, roles[members] - 1), roles


def _suggest_cells(flat: FlatPoints, progress: Progress) -> int | tuple[int, ...]:
    steps = np.zeros(flat.points.shown.shape[1])
    steps[flat.columns] = own_steps = flat_steps(flat, progress)
    distinct = find_distinct(flat, progress)
    side = side_for(CROWD, flat, distinct, own_steps, progress)
    if side < CROWD * own_steps.max() and fills_lattice(flat, distinct, own_steps, progress):
        side = float(own_steps.min())  # no cell is empty by chance, so one place in each will do
    cells = square_cells(flat.points, side, steps)
    if len(set(cells)) > 1:
        return cells
    return max(cells[0], 2)  # a single cell would be open on every side, and so all noise


def _frame(flat: FlatPoints, cells: int | tuple[int, ...]) -> GridFrame:
    """On a globe, `cells` counts from pole to pole, as it does for the other methods."""
    whole = frame_by_cells(flat.points, cells)
    width = MERIDIAN / whole.shape[0] if whole.globe else whole.width[flat.columns]
    return flat_frame(flat.bulk, width)


@dataclass(frozen=True, eq=False)
class BgnReasons:
    crosses: Crosses
    cell_of: Int32Array
    threshold: float

    def opening(self) -> str:
        return tr(
            "A cell's side is open if no cell within k = {reach} holds points, or if the boundary "
            "degree D towards the nearest one is above h = {threshold:g}.",
            reach=self.crosses.reach,
            threshold=self.threshold,
        )

    def finding(self, point: int, names: Sequence[str]) -> Finding:
        crosses, cell, axes = self.crosses, int(self.cell_of[point]), len(names) // 2
        arms = [region(axes, 2 * axis, -crosses.reach, crosses.reach) for axis in range(axes)]
        if crosses.masses[cell] == 0:
            empty = tr("Its points have no weight, so the cell counts as empty.")
            return Finding(empty, (empty,), arms)
        masses = tr(
            "The cell has a mass of {mass}, and its cross of neighbours {total}.",
            mass=amount(crosses.masses[cell]),
            total=amount(crosses.totals[cell]),
        )
        sides = [self._side(cell, side, name) for side, name in enumerate(names)]
        brief = " ".join([text for text, is_open in sides if is_open][:2])
        return Finding(brief, (masses, *(text for text, _ in sides)), arms)

    def _side(self, cell: int, side: int, name: str) -> tuple[str, bool]:
        """One side's test, and whether it is open."""
        crosses, other = self.crosses, self.crosses.nearest[cell, side]
        if other == NO_CELL:
            return tr("{side}: no neighbour within k = {k}.", side=name, k=crosses.reach), True
        degree, union = degree_of(crosses, cell, side)
        is_open = degree > self.threshold
        text = tr(
            "{side}: D = |{own} − {theirs}| / {union} × {r}/{k} = {degree:.3f} {sign} {h:g}.",
            side=name,
            own=amount(crosses.totals[cell]),
            theirs=amount(crosses.totals[other]),
            union=amount(union),
            r=abs(crosses.indices[other] - crosses.indices[cell]).max(),
            k=crosses.reach,
            degree=degree,
            sign=">" if is_open else "≤",
            h=self.threshold,
        )
        return text, is_open


METHOD = Method(
    key="bgn",
    title=tr_noop("BGN"),
    summary=tr_noop(
        "Marks the cells that have no neighbour on some side, or a very different one, and keeps "
        "their outermost points. It sees gaps well, but takes background noise for boundary."
    ),
    citation="Li Guangxing, 2015. doi:10.3969/j.issn1672-9730.2015.07.035",
    settings=BgnSettings,
    layers=LAYERS,
    run=run_bgn,
)
