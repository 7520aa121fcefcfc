"""Join groups across their borders, the best connected first, unless a test keeps them apart."""

import heapq
from typing import Any, NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, Int32Array, Int64Array, Records
from gridlens.engine.compute.kernel import as_int64, inline, kernel
from gridlens.engine.compute.progress import Progress, stop_requested
from gridlens.engine.methods.auto.basins import Basins, find_borders
from gridlens.engine.methods.auto.graph import Graph
from gridlens.engine.methods.auto.groups import Groups, absorb, mean_level, start_groups
from gridlens.engine.methods.auto.strips import Strips, make_strips
from gridlens.engine.methods.auto.verdicts import judge
from gridlens.engine.methods.constants import Constants


class Joining(NamedTuple):
    groups: Groups
    crossed: Records  # the borders, in the order of joining
    standing: Records  # those that are left


def join_groups(graph: Graph, basins: Basins, c: Constants, progress: Progress) -> Joining:
    groups, borders = start_groups(graph, basins, c), find_borders(graph, basins, c)
    left, strips = np.ones(len(borders), np.bool_), make_strips(graph, c)
    crossed = _join(graph, basins.of_cell, groups, borders, left, strips, c, progress.flag)
    progress.check()
    return Joining(groups, borders[crossed], borders[left])


@kernel
def _join(
    graph: Graph,
    basin_of: Int32Array,
    groups: Groups,
    borders: Records,
    left: BoolArray,
    strips: Strips,
    c: Constants,
    flag: Int32Array,
) -> Int64Array:
    """A border that stood is judged again once a group beside it has grown by a minor share."""
    count = len(groups.parents)
    # Each group's borders are a linked list, of entries 2 * border + side.
    heads, nexts, with_group = (
        np.full(count, -1),
        np.empty(2 * len(borders), np.int64),
        np.full(count, -1),
    )
    ranks, judged = np.empty(len(borders)), np.zeros((len(borders), 2))
    for at in range(len(borders)):
        for side, group in enumerate((borders[at].one, borders[at].two)):
            nexts[2 * at + side], heads[group] = heads[group], 2 * at + side
        ranks[at] = _rank(groups, borders[at], c)
    queue, crossed, joins = (
        [(-ranks[at], at) for at in range(len(borders))],
        np.empty(count, np.int64),
        0,
    )
    heapq.heapify(queue)
    while queue and not stop_requested(flag):
        rank, at = heapq.heappop(queue)
        border = borders[at]
        kept, gone = as_int64(min(border.one, border.two)), as_int64(max(border.one, border.two))
        cells = groups.sums[kept].cells, groups.sums[gone].cells
        smaller, larger = min(cells[0], cells[1]), max(cells[0], cells[1])
        same = smaller < (1 + c.minor) * judged[at, 0] and larger < (1 + c.minor) * judged[at, 1]
        if not left[at] or -rank != ranks[at] or same:
            continue
        judge(graph, basin_of, groups, border, strips, c)
        judged[at, 0], judged[at, 1] = smaller, larger
        if border.score > 0:
            continue
        crossed[joins], left[at], joins = at, False, joins + 1
        absorb(groups, kept, gone)
        head = -1  # give `kept` the borders of both groups, pooling those with one neighbour
        for group in (kept, gone):
            following = heads[group]
            while following >= 0:
                entry, following = following, nexts[following]
                border = borders[entry >> 1]
                other = border.one + border.two - group
                if left[entry >> 1] and with_group[other] < 0:
                    border.one, border.two, with_group[other] = kept, other, entry >> 1
                    nexts[entry], head = head, entry
                elif left[entry >> 1]:
                    left[entry >> 1] = False
                    if _pool(borders[with_group[other]], border):
                        judged[with_group[other], 0] = 0.0
        heads[kept] = head
        while head >= 0:
            at, head = head >> 1, nexts[head]
            with_group[borders[at].two], ranks[at] = -1, _rank(groups, borders[at], c)
            heapq.heappush(queue, (-ranks[at], at))
    return crossed[:joins]


@inline
def _rank(groups: Groups, border: Any, c: Constants) -> float:
    """Strong links near a peak's level come first, and small groups, and those of like density."""
    one, two = groups.sums[border.one], groups.sums[border.two]
    lower_peak = min(groups.peaks[border.one], groups.peaks[border.two])
    return float(
        np.log(border.strength)
        - c.level_power * (np.log(min(one.cells, two.cells)) + (1 - c.minor) * lower_peak)
        - 2 * abs(mean_level(one) - mean_level(two))
    )


@inline
def _pool(kept: Any, gone: Any) -> bool:
    """Add one border's links to another's. Return whether the strongest link changed."""
    kept.links, kept.gap = kept.links + gone.links, min(kept.gap, gone.gap)
    kept.strength, kept.level = kept.strength + gone.strength, kept.level + gone.level
    if gone.best <= kept.best:
        return False
    kept.best, kept.start, kept.end = gone.best, gone.start, gone.end
    return True
