"""From points to a robust boundary."""

from dataclasses import replace

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice
from gridlens.engine.methods.bgn.run import run_bgn
from gridlens.engine.methods.bgn.settings import BgnSettings
from gridlens.engine.methods.edges.outcome import conclude
from gridlens.engine.methods.edges.refine import INNER, Rim
from gridlens.engine.methods.edges.sheet import Sheet, flatten
from gridlens.engine.methods.edges.sites import find_sites
from gridlens.engine.methods.edges.spacing import sheet_steps, side_for
from gridlens.engine.methods.method import Boundary, Context
from gridlens.engine.methods.robust.background import measure_chance
from gridlens.engine.methods.robust.reasons import RobustReasons
from gridlens.engine.methods.robust.rule import DEEPEST, make_rule
from gridlens.engine.methods.robust.settings import RobustSettings
from gridlens.engine.methods.robust.tiles import judge_points, lay_tiles
from gridlens.engine.spatial.grid import bin_places
from gridlens.engine.spatial.layout import Layout, flat_layout


def run_robust(points: Points, settings: RobustSettings, context: Context) -> Boundary:
    progress = context.progress
    progress.report(tr("Measuring the spacing"))
    sheet = flatten(points, progress)
    if sheet.axes not in DEEPEST:
        found = run_bgn(points, BgnSettings(), context)
        text = tr("The robust rule works on two or three columns, so BGN found this boundary.")
        return replace(found, settings=settings, notices=(Notice(text), *found.notices))
    sites, steps = find_sites(sheet, progress), sheet_steps(sheet, progress)
    cells = _cells(sheet, side_for(1, sheet, sites, steps, progress), steps)
    progress.report(tr("Measuring the background"))
    chance = measure_chance(sheet, sites, cells, progress)
    del sites
    rule = make_rule(settings.contrast, settings.significance, *chance, sheet.axes)
    progress.report(tr("Testing the sides of cells"), 0.0)
    sheet = sheet.with_margin((rule.deepest + 1) * cells.width.max(), progress)
    tiling = lay_tiles(sheet, cells, progress)
    verdicts = judge_points(tiling.tiles, rule, progress)
    rim = find_rim(sheet, cells, verdicts, progress)
    return conclude(sheet, rim, verdicts, settings, RobustReasons(tiling, rule), progress)


def _cells(sheet: Sheet, side: float, steps: FloatArray) -> Layout:
    """Cubes of `side`, but with whole steps along an axis of few values, centred on those."""
    stepped = steps > side / 8
    widths = np.full(sheet.axes, side)
    widths[stepped] = steps[stepped] * np.maximum(np.rint(side / steps[stepped]), 1)
    return flat_layout(sheet.bulk._replace(low=sheet.bulk.low - stepped * steps / 2), widths)


def find_rim(sheet: Sheet, cells: Layout, verdicts: Int32Array, progress: Progress) -> Rim:
    """Only the boundary points are ever put in a grid of single cells."""
    members = np.flatnonzero(verdicts > INNER)
    if not len(members):
        none = np.empty(0, np.int32)
        return Rim(cells, np.empty((0, sheet.axes), np.int64), none, members, none)
    grid = bin_places(sheet.places.take(members, axis=0), None, cells, progress)
    sides = np.zeros(len(grid.indices), np.int32)
    np.maximum.at(sides, grid.cell_of, verdicts[members])
    return Rim(cells, grid.indices, sides, members, grid.cell_of)
