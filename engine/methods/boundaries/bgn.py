"""BGN: its settings, its rule, and its verdicts in words.

Side 2a is the low side of axis a, and 2a + 1 the high one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import inline, lean_kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.methods.boundaries.projection import FlatPoints, flatten
from gridlens.engine.methods.boundaries.refine import INNER, ISOLATED, BoundaryCells
from gridlens.engine.methods.boundaries.resolution import (
    fills_lattice,
    find_distinct,
    flat_steps,
    side_for,
)
from gridlens.engine.methods.boundaries.trace import LAYERS, Finding, make_boundary, region
from gridlens.engine.methods.captions import amount
from gridlens.engine.methods.grid_view import cells_kind
from gridlens.engine.methods.method import Boundary, Context, Method
from gridlens.engine.settings import Number, Settings, setting
from gridlens.engine.spatial.binning import look_up
from gridlens.engine.spatial.grid import NO_CELL, Grid, bin_places
from gridlens.engine.spatial.grid_frame import MERIDIAN, GridFrame, flat_frame, frame_by_cells
from gridlens.engine.spatial.spacing import square_cells

_BLOCK = 60_000  # cells times reach, between two looks at the cancel flag

CROWD = 6  # places in a suggested cell: by chance only one cell in 400 is then empty
REACH, THRESHOLD = 3, 0.16
CELLS = replace(
    cells_kind("t"),
    help=tr_noop("More cells give a thinner boundary, and mark smaller gaps."),
    high=2**30,
    usual=(5, 1000),
)


class Crosses(NamedTuple):
    """Each cell's cross: itself and its neighbours along the axes."""

    indices: Int64Array
    masses: FloatArray
    nearest: Int32Array  # (cells, sides): the nearest neighbour, or NO_CELL
    totals: FloatArray  # N(K), the mass of the cross
    reach: int


def classify_cells(
    grid: Grid, reach: int, threshold: float, progress: Progress
) -> tuple[Crosses, Int32Array]:
    """Return the crosses, and each cell's verdict."""
    cells, axes = grid.indices.shape
    nearest = np.full((cells, 2 * axes), NO_CELL, np.int32)
    crosses = Crosses(grid.indices, grid.masses, nearest, np.empty(cells), reach)
    verdicts = np.empty(cells, np.int32)
    block = max(_BLOCK // reach, 1)
    WORKERS.blocks(lambda a, b: _link(crosses, a, b), cells, progress, block)
    WORKERS.blocks(lambda a, b: _add_arms(crosses, a, b), cells, progress, block)
    WORKERS.blocks(
        lambda a, b: _open_sides(crosses, threshold, a, b, verdicts), cells, progress, block
    )
    return crosses, verdicts


@inline
def _compare(
    indices: Int64Array, other: int, cell: int, axis: int, distance: int, axes: int
) -> int:
    """Negative, zero or positive as `other` comes before, at or after `cell` moved along."""
    order = 0
    for at in range(axes):
        own = indices[np.uint64(other), at]
        wanted = indices[np.uint64(cell), at] + distance * (at == axis)
        order = 2 * order + (own > wanted) - (own < wanted)
    return order


@inline
def _link_along(crosses: Crosses, axis: int, start: int, stop: int, axes: int) -> None:
    """Cells that are moved alike stay in order, so for each distance one cursor finds them all."""
    indices, masses, nearest = crosses.indices, crosses.masses, crosses.nearest
    last = len(indices) - 1
    for distance in range(1, crosses.reach + 1):
        other, high = start, last
        while other < high:
            middle = (other + high) >> 1
            if _compare(indices, middle, start, axis, distance, axes) < 0:
                other = middle + 1
            else:
                high = middle
        cell = start
        while cell < stop and other <= last:
            order = _compare(indices, other, cell, axis, distance, axes)
            wanted = order == 0 and nearest[cell, 2 * axis + 1] == NO_CELL
            if wanted and masses[cell] > 0 and masses[other] > 0:
                nearest[cell, 2 * axis + 1], nearest[other, 2 * axis] = other, cell
            cell += order >= 0
            other += order <= 0


@lean_kernel
def _link(crosses: Crosses, start: int, stop: int) -> None:
    """Find the cells' nearest neighbours on the high sides, and so be theirs on the low ones."""
    axes = crosses.indices.shape[1]
    for axis in range(axes):
        if axes == 2:  # a constant unrolls the comparisons
            _link_along(crosses, axis, start, stop, 2)
        else:
            _link_along(crosses, axis, start, stop, axes)


@inline
def _arm(crosses: Crosses, cell: int, side: int, length: int) -> float:
    """The mass of the cells up to `length` away on one side."""
    mass, other = 0.0, crosses.nearest[cell, side]
    while other != NO_CELL and _distance(crosses.indices, cell, other, side) <= length:
        mass += crosses.masses[other]
        other = crosses.nearest[other, side]
    return mass


@inline
def _distance(indices: Int64Array, cell: int, other: int, side: int) -> int:
    return int(abs(indices[other, side >> 1] - indices[cell, side >> 1]))


@lean_kernel
def _add_arms(crosses: Crosses, start: int, stop: int) -> None:
    """Total the mass of each cross."""
    for cell in range(start, stop):
        total = crosses.masses[cell]
        for side in range(crosses.nearest.shape[1]):
            total += _arm(crosses, cell, side, crosses.reach)
        crosses.totals[cell] = total


@lean_kernel
def degree_of(crosses: Crosses, cell: int, side: int) -> tuple[float, float]:
    """The boundary degree towards a side's nearest neighbour, and the mass of both crosses."""
    other = crosses.nearest[cell, side]
    distance = _distance(crosses.indices, cell, other, side)
    spare = crosses.reach - distance
    shared = crosses.masses[cell] + crosses.masses[other]
    shared += _arm(crosses, cell, side ^ 1, spare) + _arm(crosses, other, side, spare)
    own, theirs = crosses.totals[cell], crosses.totals[other]
    union = own + theirs - shared
    return abs(own - theirs) / union * distance / crosses.reach, union


@lean_kernel
def _open_sides(
    crosses: Crosses, threshold: float, start: int, stop: int, verdicts: Int32Array
) -> None:
    """Open each side that has no neighbour, or a degree above the threshold."""
    sides = crosses.nearest.shape[1]
    for cell in range(start, stop):
        verdict = 0
        for side in range(sides):
            other = crosses.nearest[cell, side]
            if other == NO_CELL:
                verdict |= 1 << side
                continue
            own, theirs = crosses.totals[cell], crosses.totals[other]
            distance = _distance(crosses.indices, cell, other, side)
            # The union is at least the larger cross, which settles most sides at once.
            if abs(own - theirs) / max(own, theirs) * distance / crosses.reach > threshold:
                verdict |= (degree_of(crosses, cell, side)[0] > threshold) << side
        verdicts[cell] = ISOLATED if verdict == (1 << sides) - 1 else verdict


@dataclass(frozen=True, kw_only=True)
class BgnSettings(Settings):
    cells: int | tuple[int, ...] | None = setting(None, CELLS)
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
