"""Once groups are whole: plateaus take back their cells, and the background becomes noise."""

import numpy as np

from gridlens.engine.arrays import BoolArray, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.methods.auto.basins import Basins, Grouping
from gridlens.engine.methods.auto.graph import Graph
from gridlens.engine.methods.auto.joining import Joining
from gridlens.engine.methods.auto.verdicts import JUMP
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.adaptive_cells import Cells
from gridlens.engine.spatial.union_find import connect


def settle(cells: Cells, graph: Graph, basins: Basins, joining: Joining, c: Constants) -> Grouping:
    crossed, standing, sums = joining.crossed, joining.standing, joining.groups.sums
    leaves = basins.of_cell.copy()
    groups = connect(np.c_[crossed["one"], crossed["two"]], len(sums))
    cores, means = sums["core_level"] / sums["density"], sums["level"] / sums["mass"]
    sides = np.c_[standing["one"], standing["two"]]
    lows, highs = np.take_along_axis(sides, np.argsort(cores[sides], axis=1), axis=1).T

    # Cells at the foot of a jump climbed into the denser group, though their level is the lower's.
    near, plateaus = graph.near[:, 1 : c.measured + 1], np.full(len(sums), np.nan)
    order = np.argsort(groups[leaves], kind="stable")
    starts = groups[leaves[order]].searchsorted(np.arange(len(sums) + 1))
    for jump in np.flatnonzero(standing["test"] == JUMP):
        low, high, border = lows[jump], highs[jump], standing[jump]
        plateaus[low], foot = border["second"], order[starts[high] : starts[high + 1]]
        # Two densities part best at their logarithmic mean. A higher group may have a long tail.
        rise = min(border["first"], 2 * c.jump)
        foot = foot[graph.rough[foot] < border["second"] + np.log(np.expm1(rise) / rise)]
        while (beside := (groups[leaves[near[foot]]] == low).any(axis=1)).any():
            leaves[foot[beside]], foot = low, foot[~beside]

    # Two plateaus of one level that then meet were one all along.
    moved = np.flatnonzero(leaves != basins.of_cell)
    around = groups[leaves[graph.near[moved, : c.measured + 1]]]
    rows, ranks = np.nonzero(abs(plateaus[around] - plateaus[around[:, :1]]) < c.minor)
    same = connect(np.c_[around[rows, 0], around[rows, ranks]], len(sums))
    own = groups[leaves]
    leaves, own = np.where(same[own] == own, leaves, same[own]), same[own]

    # A group is background if denser ones rise straight out of it: several, or far larger ones.
    masses = np.bincount(own, graph.masses, len(sums))
    rising = cores[highs] - cores[lows] > 2 * c.jump
    rising &= standing["level"] / standing["strength"] > means[lows]
    under, above = np.unique(same[np.c_[lows, highs][rising]], axis=0).T
    carried = np.bincount(under, masses[above], len(sums))
    background = (np.bincount(under, minlength=len(sums)) > 2) | (masses < c.minor * carried)

    order = np.lexsort((-graph.levels, own))
    tails = np.zeros(len(own), np.bool_)
    _mark_tails(graph, order, own[order].searchsorted(np.arange(len(sums) + 1)), c, tails)
    leaves[background[own] | tails] = NOISE
    return Grouping(cells, graph.levels, basins, crossed, standing, leaves)


@kernel
def _mark_tails(
    graph: Graph, order: Int64Array, starts: Int64Array, c: Constants, noise: BoolArray
) -> None:
    """Mark each group's sparsest cells, as far as they are clearly more than its tail explains.

    A Gaussian's share below a level falls exponentially with that level. The rate comes from the
    group's upper quartile and median, which no background reaches.
    """
    above = np.empty(len(order))  # the share of a group's mass, down to each of its cells
    for group in range(len(starts) - 1):
        cells = order[starts[group] : starts[group + 1]]
        if len(cells) < c.neighbours:
            continue
        mass, votes, upper, middle = 0.0, 0.0, 0.0, 0.0
        for at, cell in enumerate(cells):  # numpy's functions take a second to compile
            mass, votes = mass + graph.masses[cell], votes + graph.votes[cell]
            above[at] = mass
        for at in range(len(cells) - 1, -1, -1):
            above[at] /= mass
            upper = graph.levels[cells[at]] if above[at] >= 0.25 else upper
            middle = graph.levels[cells[at]] if above[at] >= 0.5 else middle
        scale = (upper - middle) / np.log(1.5)
        scale = max(scale, min(2 * scale, graph.centres.shape[1] / 2))  # it is a rough estimate
        best, first = 0.0, len(cells)
        for at in range(len(cells) - 1, 0, -1):
            drop = middle - graph.levels[cells[at]]
            if drop < 2 * c.jump:  # an edge or a thin stretch may be this sparse
                break
            tail = (1 - c.minor) * np.exp(-drop / scale)
            excess = 1 - above[at - 1] - tail - np.sqrt((tail + 1 / votes) / votes)
            if excess > best:
                best, first = excess, at
        noise[cells[first:]] = True
