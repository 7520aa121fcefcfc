"""From points and settings to BGN's boundary."""

import numpy as np

from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.methods.bgn.degree import judge_cells
from gridlens.engine.methods.bgn.reasons import BgnReasons
from gridlens.engine.methods.bgn.settings import BgnSettings
from gridlens.engine.methods.edges.outcome import conclude
from gridlens.engine.methods.edges.refine import INNER, Rim
from gridlens.engine.methods.edges.sheet import Sheet, flatten
from gridlens.engine.methods.edges.sites import find_sites
from gridlens.engine.methods.edges.spacing import sheet_steps, side_holding
from gridlens.engine.methods.method import Boundary, Context
from gridlens.engine.space.binning import look_up
from gridlens.engine.space.grid import bin_places
from gridlens.engine.space.layout import MERIDIAN, Layout, flat_layout, layout_by_cells
from gridlens.engine.space.points import Points
from gridlens.engine.space.spacing import square_cells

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
    crosses, cell_verdicts = judge_cells(grid, reach, threshold, progress)
    verdicts = look_up(cell_verdicts, grid.cell_of)
    members = np.flatnonzero(verdicts > INNER)
    rim = Rim(layout, grid.indices, cell_verdicts, members, grid.cell_of[members])
    resolved = BgnSettings(cells=cells, reach=reach, threshold=threshold)
    reasons = BgnReasons(crosses, grid.cell_of, threshold)
    return conclude(sheet, rim, verdicts, resolved, reasons, progress)


def _suggest_cells(sheet: Sheet, progress: Progress) -> int | tuple[int, ...]:
    steps = np.zeros(sheet.points.shown.shape[1])
    steps[sheet.columns] = own_steps = sheet_steps(sheet)
    side = side_holding(CROWD, sheet, find_sites(sheet, progress), own_steps, progress)
    # With one cell in all, every side would be open and every point noise.
    side = min(side, float((sheet.bulk.high - sheet.bulk.low).max()) / 2 or side)
    cells = square_cells(sheet.points, side, steps)
    return cells[0] if len(set(cells)) == 1 else cells


def _layout(sheet: Sheet, cells: int | tuple[int, ...]) -> Layout:
    """On a globe, `cells` counts from pole to pole, as it does for the other methods."""
    whole = layout_by_cells(sheet.points, cells)
    width = MERIDIAN / whole.shape[0] if whole.globe else whole.width[sheet.columns]
    return flat_layout(sheet.bulk, width)
