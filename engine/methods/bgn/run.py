"""From points and settings to BGN's boundary."""

import numpy as np

from gridlens.engine.arrays import Int32Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.methods.bgn.degree import judge_cells
from gridlens.engine.methods.bgn.reasons import BgnReasons
from gridlens.engine.methods.bgn.settings import BgnSettings
from gridlens.engine.methods.edges.outcome import conclude
from gridlens.engine.methods.edges.refine import INNER, Rim
from gridlens.engine.methods.edges.sheet import Sheet, flatten
from gridlens.engine.methods.edges.sites import find_sites
from gridlens.engine.methods.edges.spacing import fills_lattice, sheet_steps, side_for
from gridlens.engine.methods.method import Boundary, Context
from gridlens.engine.spatial.binning import look_up
from gridlens.engine.spatial.grid import Grid, bin_places
from gridlens.engine.spatial.layout import MERIDIAN, Layout, flat_layout, layout_by_cells
from gridlens.engine.spatial.spacing import square_cells

CROWD = 6  # sites in a suggested cell: by chance only one cell in 400 is then empty
REACH, THRESHOLD = 3, 0.16


def run_bgn(points: Points, settings: BgnSettings, context: Context) -> Boundary:
    progress = context.progress
    progress.report(tr("Measuring the spacing"))
    sheet = flatten(points, progress)
    cells = settings.cells or _suggest_cells(sheet, progress)
    reach, threshold = settings.reach or REACH, settings.threshold or THRESHOLD
    layout = _layout(sheet, cells)
    progress.report(tr("Testing the sides of cells"))
    sheet = sheet.with_margin((2 * reach + 1) * layout.width.max(), progress)
    grid = bin_places(sheet.places, sheet.weights, layout, progress)
    grid = grid._replace(table=np.empty(0, np.int32))  # which the trace would keep alive
    crosses, verdicts = judge_cells(grid, reach, threshold, progress)
    rim, roles = _rim(grid, verdicts)
    resolved = BgnSettings(cells=cells, reach=reach, threshold=threshold)
    reasons = BgnReasons(crosses, grid.cell_of, threshold)
    return conclude(sheet, rim, roles, resolved, reasons, progress)


def _rim(grid: Grid, verdicts: Int32Array) -> tuple[Rim, Int32Array]:
    """Also return each point's role, in which boundary cells are numbered from 1."""
    cells = np.flatnonzero(verdicts > INNER)
    numbered = verdicts.copy()
    numbered[cells] = np.arange(1, len(cells) + 1)
    roles = look_up(numbered, grid.cell_of)
    members = np.flatnonzero(roles > INNER)
    indices = grid.indices.take(cells, axis=0)
    return Rim(grid.layout, indices, verdicts[cells], members, roles[members] - 1), roles


def _suggest_cells(sheet: Sheet, progress: Progress) -> int | tuple[int, ...]:
    steps = np.zeros(sheet.points.shown.shape[1])
    steps[sheet.columns] = own_steps = sheet_steps(sheet, progress)
    sites = find_sites(sheet, progress)
    side = side_for(CROWD, sheet, sites, own_steps, progress)
    if side < CROWD * own_steps.max() and fills_lattice(sheet, sites, own_steps, progress):
        side = float(own_steps.min())  # no cell is empty by chance, so one site in each will do
    cells = square_cells(sheet.points, side, steps)
    if len(set(cells)) > 1:
        return cells
    return max(cells[0], 2)  # a single cell would be open on every side, and so all noise


def _layout(sheet: Sheet, cells: int | tuple[int, ...]) -> Layout:
    """On a globe, `cells` counts from pole to pole, as it does for the other methods."""
    whole = layout_by_cells(sheet.points, cells)
    width = MERIDIAN / whole.shape[0] if whole.globe else whole.width[sheet.columns]
    return flat_layout(sheet.bulk, width)
