"""Each cell climbs to a peak. The cells of one peak form a basin, and basins share borders."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array, Records, record_type
from gridlens.engine.compute.kernel import lean_kernel
from gridlens.engine.methods.auto.graph import Graph
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.adaptive_cells import Cells
from gridlens.engine.spatial.union_find import connect

BORDER = record_type(
    one=np.int32,  # the groups on its two sides
    two=np.int32,
    start=np.int32,  # the cells at the ends of its strongest link
    end=np.int32,
    best=np.float64,  # that link's strength
    links=np.float64,
    strength=np.float64,  # summed over the links, each weighted by a power of its density
    level=np.float64,  # the sum of their levels, weighted likewise
    gap=np.float64,  # the shortest link, in spacings
    test=np.int32,  # the last verdict: the test that scored best, and the figures that it quotes
    score=np.float64,
    first=np.float64,
    second=np.float64,
)


class Basins(NamedTuple):
    order: Int64Array  # the cells, densest first
    uphill: Int32Array  # for each cell: the one that it climbs to, or itself
    of_cell: Int32Array  # from 0 by falling peak
    peaks: Int64Array  # a cell for each basin


@dataclass(frozen=True, eq=False)
class Grouping:
    """Cells sorted into groups, and the record of how."""

    cells: Cells
    levels: FloatArray  # for each cell
    basins: Basins
    crossed: Records  # the borders that were joined, in order: a forest over the basins
    standing: Records
    leaves: Int32Array  # for each cell: the basin that it ends with, or NOISE

    def groups_after(self, borders: Records) -> Int32Array:
        """For each basin, then for NOISE, the highest basin that `borders` join it to."""
        links = np.c_[self.basins.of_cell[borders["start"]], self.basins.of_cell[borders["end"]]]
        return np.append(connect(links, len(self.basins.peaks)), np.int32(NOISE))

    @cached_property
    def sizes(self) -> FloatArray:
        """The points of each basin's group; 0 if it has joined a higher one."""
        groups = self.groups_after(self.crossed)[self.leaves]
        sizes = np.bincount(groups + 1, self.cells.counts, len(self.basins.peaks) + 1)
        return np.asarray(sizes[1:], float)


def find_basins(graph: Graph, c: Constants) -> Basins:
    order = np.argsort(-graph.levels, kind="stable")
    uphill = np.arange(len(order), dtype=np.int32)
    of_cell = np.full(len(order), NOISE, np.int32)
    _climb(graph, order, _bands(graph, c), c, uphill, of_cell)
    return Basins(order, uphill, of_cell, order[uphill[order] == order])


def _bands(graph: Graph, c: Constants) -> Int64Array:
    """Number the modes of the histogram of levels. A basin that spanned two would blur a jump."""
    bins = ((graph.levels.max() - graph.levels) * 4 / c.jump).astype(np.int64)
    roots = np.sqrt(np.bincount(bins, graph.votes))
    sides = np.minimum(np.maximum.accumulate(roots), np.maximum.accumulate(roots[::-1])[::-1])
    troughs = (sides - roots > c.sure) & (roots <= np.roll(roots, 1)) & (roots < np.roll(roots, -1))
    return np.asarray(np.flatnonzero(troughs).searchsorted(bins))


def find_borders(graph: Graph, basins: Basins, c: Constants) -> Records:
    borders = np.empty(graph.near.size, BORDER)
    latest, earlier = np.full(len(basins.peaks), -1, np.int32), np.empty(len(borders), np.int32)
    weights = np.exp((c.level_power * (graph.levels - graph.levels.max())).clip(-500))
    return borders[: _gather(graph, basins.of_cell, weights, borders, latest, earlier)].copy()


@lean_kernel
def _climb(
    graph: Graph,
    order: Int64Array,
    bands: Int64Array,
    c: Constants,
    uphill: Int32Array,
    of_cell: Int32Array,
) -> None:
    """Densest first, each cell follows its nearest denser neighbour, or else starts a basin."""
    count = 0
    for cell in order:
        for rank in range(1, c.measured // 2 + 1):
            other = graph.near[cell, rank]
            longest = (c.chasm / 2 if rank <= 2 else c.link) * graph.spacings[other]
            reached = of_cell[other] != NOISE and bands[other] == bands[cell]
            if reached and graph.distances[cell, rank] < longest:
                uphill[cell], of_cell[cell] = other, of_cell[other]
                break
        if of_cell[cell] == NOISE:
            of_cell[cell] = count
            count += 1


@lean_kernel
def _gather(
    graph: Graph,
    of_cell: Int32Array,
    weights: FloatArray,
    borders: Records,
    latest: Int32Array,
    earlier: Int32Array,
) -> int:
    """Sum the links between each two basins. A border is listed under its lower peak."""
    count = 0
    for cell in range(len(of_cell)):
        for rank in range(1, graph.near.shape[1]):
            other = graph.near[cell, rank]
            one, two = min(of_cell[cell], of_cell[other]), max(of_cell[cell], of_cell[other])
            if one == two:
                continue
            at = latest[two]
            while at >= 0 and borders[at].one != one:
                at = earlier[at]
            border = borders[at if at >= 0 else count]
            if at < 0:
                earlier[count], latest[two], count = latest[two], count, count + 1
                border.one, border.two, border.best, border.gap = one, two, -1.0, np.inf
                border.links = border.strength = border.level = 0.0
            strength = graph.strengths[cell, rank] * min(weights[cell], weights[other]) + 1e-300
            widths = np.sqrt(graph.spreads[cell]) + np.sqrt(graph.spreads[other])
            length = max(graph.distances[cell, rank] - widths / 2, 1.0) / min(
                graph.spacings[cell], graph.spacings[other]
            )
            border.links, border.gap = border.links + 1, min(border.gap, length)
            border.strength += strength
            border.level += strength * (graph.levels[cell] + graph.levels[other]) / 2
            if strength > border.best:
                border.best, border.start, border.end = strength, cell, other
    return count
