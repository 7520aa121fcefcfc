"""Each cell climbs to a peak. The cells of one peak form a basin, and basins share borders."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import lean_kernel
from gridlens.engine.methods.auto.field import Field
from gridlens.engine.methods.auto.rule import Rule
from gridlens.engine.methods.trace import NOISE

CHASM = 15.0  # spacings: nothing is joined across a wider gap, however few points it has

# The columns of a border's sums, over the links that cross it.
STRENGTH, LEVEL, LINKS, BEST, NARROWEST = range(5)


class Basins(NamedTuple):
    order: Int64Array  # the cells that are not background, densest first
    uphill: Int32Array  # for each cell: the one that it climbs to, or itself
    of_cell: Int32Array  # from 0 by falling peak, or NOISE
    peaks: Int64Array  # a cell for each basin


class Borders(NamedTuple):
    groups: Int32Array  # (borders, 2)
    passes: Int32Array  # (borders, 2): the cells at the ends of the strongest link
    sums: FloatArray  # BEST is that link's strength, and NARROWEST the shortest one in spacings


def find_basins(field: Field, floor: float, rule: Rule) -> Basins:
    """Cells whose rough level is below `floor` are background."""
    order = np.argsort(-field.levels, kind="stable")
    order = order[field.rough[order] >= floor]
    uphill = np.arange(len(field.levels), dtype=np.int32)
    of_cell = np.full(len(uphill), NOISE, np.int32)
    _climb(field, order, round(rule.climb), uphill, of_cell)
    return Basins(order, uphill, of_cell, order[uphill[order] == order])


def find_borders(field: Field, basins: Basins, rule: Rule) -> Borders:
    members = basins.order[np.argsort(basins.of_cell[basins.order], kind="stable")]
    most = len(members) * (field.near.shape[1] - 1)
    ends = np.empty((2, most, 2), np.int32)
    borders = Borders(ends[0], ends[1], np.empty((most, 5)))
    latest, earlier = np.full(len(basins.peaks), -1, np.int32), np.empty(most, np.int32)
    weights = np.exp(rule.level_power * field.levels)
    count = _gather(field, basins.of_cell, members, weights, borders, latest, earlier)
    return Borders(ends[0, :count].copy(), ends[1, :count].copy(), borders.sums[:count].copy())


@lean_kernel
def _climb(
    field: Field, order: Int64Array, reach: int, uphill: Int32Array, of_cell: Int32Array
) -> None:
    """Densest first, each cell joins the nearest that has a basin, or else starts one."""
    count = 0
    for cell in order:
        for rank in range(1, reach + 1):
            other = field.near[cell, rank]
            longest = (CHASM if rank <= 2 else 1.5) * field.spacings[other]
            if of_cell[other] != NOISE and field.distances[cell, rank] < longest:
                uphill[cell], of_cell[cell] = other, of_cell[other]
                break
        if of_cell[cell] == NOISE:
            of_cell[cell] = count
            count += 1


@lean_kernel
def _gather(
    field: Field,
    of_cell: Int32Array,
    members: Int64Array,
    weights: FloatArray,
    borders: Borders,
    latest: Int32Array,
    earlier: Int32Array,
) -> int:
    """Sum the links between each two basins. A border is listed under its lower peak."""
    groups, passes, sums = borders
    count = 0
    for cell in members:
        for rank in range(1, field.near.shape[1]):
            other = field.near[cell, rank]
            first, second = min(of_cell[cell], of_cell[other]), max(of_cell[cell], of_cell[other])
            if not NOISE < first < second:
                continue
            border = latest[second]
            while border >= 0 and groups[border, 0] != first:
                border = earlier[border]
            if border < 0:
                border, earlier[count], latest[second] = count, latest[second], count
                groups[border, 0], groups[border, 1] = first, second
                sums[border, STRENGTH] = sums[border, LEVEL] = sums[border, LINKS] = 0.0
                sums[border, BEST], sums[border, NARROWEST] = -1.0, np.inf
                count += 1
            length = field.distances[cell, rank] / min(field.spacings[cell], field.spacings[other])
            strength = field.strengths[cell, rank] * min(weights[cell], weights[other])
            sums[border, STRENGTH] += strength
            sums[border, LEVEL] += strength * (field.levels[cell] + field.levels[other]) / 2
            sums[border, LINKS] += 1
            sums[border, NARROWEST] = min(sums[border, NARROWEST], length)
            if strength > sums[border, BEST]:
                sums[border, BEST], passes[border, 0], passes[border, 1] = strength, cell, other
    return count
