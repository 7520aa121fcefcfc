"""All that is found before the detail setting matters, and the clusters that follow from it."""

from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.methods.auto.background import STANDS_OUT, background_level, noise_floor
from gridlens.engine.methods.auto.basins import Basins, Borders, find_basins, find_borders
from gridlens.engine.methods.auto.cells import Cells, bin_points
from gridlens.engine.methods.auto.evidence import JUMP, PLATEAU, TEST
from gridlens.engine.methods.auto.field import MEASURED, Field, measure_field
from gridlens.engine.methods.auto.groups import BIN, TOP, TOP_WEIGHT
from gridlens.engine.methods.auto.joining import Joining, join_groups
from gridlens.engine.methods.auto.rule import RULE, Rule
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.spacing import value_steps
from gridlens.engine.spatial.union_find import connect


@dataclass(frozen=True, eq=False)
class Terrain:
    points: Points
    cells: Cells
    field: Field
    background: float  # its level, or minus infinity
    floor: float  # the level below which a cell is noise
    basins: Basins
    borders: Borders

    def shown(self, cells: Int32Array | Int64Array) -> FloatArray:
        """The cells' centres, on the axes that the user sees."""
        cube = self.cells.cube
        return self.points.space.to_shown(self.cells.centres[cells] * cube.tick + cube.origin)


def survey_terrain(points: Points, progress: Progress, rule: Rule = RULE) -> Terrain:
    progress.report(tr("Sorting the points into cells"))
    cells = bin_points(points, progress)
    progress.report(tr("Measuring density"))
    steps = value_steps(points, progress)
    if points.space.globe:  # no axis of a sphere follows a column
        steps = np.zeros(points.coords.shape[1])
    field = measure_field(cells, steps / cells.cube.tick, rule, progress)

    def above(background: float) -> Terrain:
        floor = noise_floor(field, cells.bulk, background, rule.noise_rise)
        basins = find_basins(field, floor, rule)
        borders = find_borders(field, basins, rule)
        return Terrain(points, cells, field, background, floor, basins, borders)

    background, sure = background_level(field, cells.bulk, points.space.globe, progress)
    terrain = above(background)
    if sure:
        return terrain
    # A doubtful background around a single cluster is more likely that cluster's own tail.
    joining = join_groups(field, terrain.basins, terrain.borders, rule, 0.0, progress)
    found = settle(terrain, joining)[: cells.bulk]
    return terrain if len(np.unique(found[found != NOISE])) > 1 else above(-np.inf)


def groups_after(terrain: Terrain, joining: Joining, joins: int) -> Int32Array:
    """Each cell's group, or NOISE, once that many borders have been crossed."""
    ends = joining.borders.groups[joining.crossed[:joins]]
    parents = np.r_[np.arange(len(terrain.basins.peaks)), NOISE].astype(np.int32)
    parents[ends.max(axis=1)] = ends.min(axis=1)
    while ((above := parents[parents]) != parents).any():
        parents = above
    return np.asarray(parents[terrain.basins.of_cell])


def settle(terrain: Terrain, joining: Joining) -> Int32Array:
    """Each cell's cluster: plateaus take back their cells, and faint specks become noise.

    Cells at the foot of a jump climbed into the denser group, though their level is the plateau's.
    Two plateaus of one level that then meet were one all along.
    """
    field, sums = terrain.field, joining.groups.sums
    groups = groups_after(terrain, joining, len(joining.crossed))
    jumps = joining.standing[joining.verdicts[joining.standing, TEST] == JUMP]
    tops = sums[:, TOP] / sums[:, TOP_WEIGHT]
    order = np.argsort(groups, kind="stable") if len(jumps) else np.empty(0, np.int64)
    starts = np.searchsorted(groups[order], np.arange(len(sums) + 1))
    plateaus, climbed = np.full(len(sums) + 1, np.nan), groups.copy()
    for jump in jumps:
        ends, (_, _, rise, level) = joining.borders.groups[jump], joining.verdicts[jump]
        low, high = ends[np.argsort(tops[ends])]
        plateaus[low], ceiling = level, level + min(1, rise / 2)
        cells = order[starts[high] : starts[high + 1]]
        foot = cells[(field.rough[cells] < ceiling) & (groups[cells] == high)]
        while (beside := (groups[field.near[foot, 1 : MEASURED + 1]] == low).any(axis=1)).any():
            groups[foot[beside]], foot = low, foot[~beside]
        cells = cells[groups[cells] == high]
        if field.votes[cells].sum() <= PLATEAU / 2:  # too little is left to be more than chance
            groups[cells] = low
        cells = cells[field.levels[cells] < ceiling]
        for _ in range(3):  # what chance left stranded in the plateau goes too
            groups[cells[(groups[field.near[cells, 1:]] == low).mean(axis=1) > 0.6]] = low
    returned = np.flatnonzero(groups != climbed)
    around = groups[field.near[returned, : MEASURED + 1]]
    rows, ranks = np.nonzero(abs(plateaus[around] - plateaus[around[:, :1]]) < BIN)
    groups = connect(np.c_[around[rows, 0], around[rows, ranks]], len(sums) + 1)[groups]
    faint = np.r_[joining.groups.peaks < terrain.background + STANDS_OUT, True]
    groups[faint[groups]] = NOISE
    return groups
