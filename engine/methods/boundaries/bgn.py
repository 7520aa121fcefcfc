"""BGN's settings, one run of it, and the choice of its grid."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gridlens.engine.arrays import Int32Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.methods.boundaries.bgn_trace import LAYERS, BgnTrace
from gridlens.engine.methods.boundaries.crosses import classify_cells
from gridlens.engine.methods.boundaries.projection import FlatPoints, flatten
from gridlens.engine.methods.boundaries.refine import INNER, BoundaryCells
from gridlens.engine.methods.boundaries.resolution import (
    fills_lattice,
    find_distinct,
    flat_steps,
    side_for,
)
from gridlens.engine.methods.boundaries.trace import make_boundary
from gridlens.engine.methods.cell_size import CELL_SIZE, measured_size, refuse_both
from gridlens.engine.methods.grid_view import cells_kind
from gridlens.engine.methods.method import Boundary, Context, Method
from gridlens.engine.settings import Number, Settings, setting
from gridlens.engine.spatial.binning import look_up
from gridlens.engine.spatial.grid import Grid, bin_places
from gridlens.engine.spatial.grid_frame import (
    MERIDIAN,
    GridFrame,
    anchored_frame,
    flat_frame,
    frame_by_cells,
    sides_for,
)
from gridlens.engine.spatial.spacing import square_cells

CROWD = 6  # places in a suggested cell: by chance only one cell in 400 is then empty
REACH, THRESHOLD = 3, 0.16
CELLS = replace(
    cells_kind("t"),
    help=tr_noop("More cells give a thinner boundary, and mark smaller gaps."),
    high=2**30,
    usual=(5, 1000),
)


@dataclass(frozen=True, kw_only=True)
class BgnSettings(Settings):
    cells: int | tuple[int, ...] | None = setting(None, CELLS)
    cell_size: float | str | None = setting(None, CELL_SIZE)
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

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_both(self.cells, self.cell_size)


def run_bgn(points: Points, settings: BgnSettings, context: Context) -> Boundary:
    progress = context.progress
    progress.report(tr("Measuring the spacing"))
    size = measured_size(points, settings.cell_size)
    flat = flatten(points, progress, fixed=bool(size))
    if size:
        cells, frame = None, anchored_frame(flat.bulk, sides_for(points, size)[flat.columns])
    else:
        cells = settings.cells or _suggest_cells(flat, progress)
        frame = _frame(flat, cells)
    reach, threshold = settings.reach or REACH, settings.threshold or THRESHOLD
    progress.report(tr("Testing the sides of cells"))
    flat = flat.with_margin((2 * reach + 1) * frame.width.max(), progress)
    grid = bin_places(flat.places, flat.weights, frame, progress)
    grid = grid._replace(table=np.empty(0, np.int32))  # which the trace would keep alive
    crosses, verdicts = classify_cells(grid, reach, threshold, progress)
    marked, roles = _marked_cells(grid, verdicts)
    resolved = replace(settings, cells=cells, reach=reach, threshold=threshold)
    trace = partial(BgnTrace, crosses, grid.cell_of, verdicts, threshold)
    return make_boundary(flat, marked, roles, resolved, trace, progress)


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
