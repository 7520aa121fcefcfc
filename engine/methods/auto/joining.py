"""Join groups across their borders, the best connected first, unless a test keeps them apart."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.compute.progress import Progress, stop_requested
from gridlens.engine.methods.auto.basins import BEST, LINKS, NARROWEST, STRENGTH, Basins, Borders
from gridlens.engine.methods.auto.doubt import hides_a_jump, second_rule
from gridlens.engine.methods.auto.evidence import SCORE, judge
from gridlens.engine.methods.auto.field import Field
from gridlens.engine.methods.auto.groups import CELLS, Groups, absorb, mean_level, start_groups
from gridlens.engine.methods.auto.rule import Rule
from gridlens.engine.methods.auto.strips import Bench, make_bench

RETEST = 1.2  # a border is judged again once a group beside it has grown by this factor


class Joining(NamedTuple):
    """The outcome, which is also the record of the run."""

    groups: Groups
    borders: Borders  # each as it was when it was crossed, or at the end
    verdicts: FloatArray  # the last one on each border
    crossed: Int64Array  # the borders, in the order of joining
    standing: Int64Array  # the borders that are left, weakest evidence first


class _Queue(NamedTuple):
    ranks: FloatArray  # minus infinity for a border that is not waiting
    winners: Int32Array  # a tournament over `ranks`; entry 1 is the best border
    heads: Int32Array  # for each group: its first border, as 2 * border + end
    nexts: Int32Array  # the next one of the same group, or -1
    with_group: Int32Array  # during a join: the joined group's border with each other one
    judged: FloatArray  # the smaller and the larger group's cells at the last verdict
    open: Int32Array  # 0 once a border is crossed or has become part of another


def join_groups(
    field: Field, basins: Basins, start: Borders, rule: Rule, bar: float, progress: Progress
) -> Joining:
    """A plateau that was swallowed piece by piece shows afterwards, and is then put first."""
    joining = _join_in_order(field, basins, start, rule, bar, progress)
    if not hides_a_jump(joining.groups):
        return joining
    return _join_in_order(field, basins, start, rule._replace(unlike=rule.terraced), bar, progress)


def _join_in_order(
    field: Field, basins: Basins, start: Borders, rule: Rule, bar: float, progress: Progress
) -> Joining:
    groups, count = start_groups(field, basins), len(start.groups)
    borders = Borders(start.groups.copy(), start.passes.copy(), start.sums.copy())
    slots = 1 << count.bit_length()
    queue = _Queue(
        np.full(slots + 1, -np.inf),
        np.r_[np.full(slots, slots), np.arange(slots)].astype(np.int32),
        np.full(len(basins.peaks), -1, np.int32),
        np.empty(2 * count, np.int32),
        np.full(len(basins.peaks), -1, np.int32),
        np.zeros((count, 2)),
        np.ones(count, np.int32),
    )
    verdicts, crossed = np.zeros((count, 4)), np.empty(len(basins.peaks), np.int64)
    joining = Joining(groups, borders, verdicts, crossed, crossed[:0])
    bench = make_bench(field)

    def look(rule: Rule, joins: int) -> int:
        queue.heads[:], queue.judged[:] = -1, 0
        joins = _join(field, basins.of_cell, joining, queue, rule, bar, bench, joins, progress.flag)
        progress.check()
        return joins

    joins = look(rule._replace(pile=0.0, doubt=0.0, lumpy=0.0), 0)
    standing = np.flatnonzero(queue.open)
    left = Borders(borders.groups[standing], borders.passes[standing], borders.sums[standing])
    joins = look(second_rule(rule, groups, left, verdicts[standing], bar), joins)
    standing = np.flatnonzero(queue.open)
    standing = standing[np.argsort(verdicts[standing, SCORE], kind="stable")]
    return joining._replace(crossed=crossed[:joins], standing=standing)


@lean_kernel
def _join(
    field: Field,
    basin_of: Int32Array,
    joining: Joining,
    queue: _Queue,
    rule: Rule,
    bar: float,
    bench: Bench,
    joins: int,
    flag: Int32Array,
) -> int:
    groups, borders, verdicts = joining.groups, joining.borders, joining.verdicts
    for border in range(len(borders.groups)):
        if not queue.open[border]:
            continue
        for end in range(2):
            group = borders.groups[border, end]
            queue.nexts[2 * border + end], queue.heads[group] = queue.heads[group], 2 * border + end
        _enter(queue, border, _rank(groups, borders, border, rule))
    while queue.ranks[queue.winners[1]] > -np.inf and not stop_requested(flag):
        border = as_int64(queue.winners[1])
        _enter(queue, border, -np.inf)
        one, two = as_int64(borders.groups[border, 0]), as_int64(borders.groups[border, 1])
        cells = groups.sums[one, CELLS], groups.sums[two, CELLS]
        smaller, larger = min(cells[0], cells[1]), max(cells[0], cells[1])
        if smaller < RETEST * queue.judged[border, 0] and larger < RETEST * queue.judged[border, 1]:
            continue
        judge(field, basin_of, groups, borders, border, rule, bar, bench, verdicts)
        queue.judged[border, 0], queue.judged[border, 1] = smaller, larger
        if verdicts[border, SCORE] <= bar:
            joining.crossed[joins], queue.open[border] = border, 0
            joins += 1
            absorb(groups, min(one, two), max(one, two))
            _rewire(groups, borders, queue, min(one, two), max(one, two), rule)
    return joins


@inline
def _rank(groups: Groups, borders: Borders, border: int, rule: Rule) -> float:
    """Strong links at a high level come first, and small groups, and groups of like density."""
    one, two = borders.groups[border, 0], borders.groups[border, 1]
    return float(
        np.log(borders.sums[border, STRENGTH])
        - rule.level_power * rule.peak_share * min(groups.peaks[one], groups.peaks[two])
        - rule.size_power * np.log(min(groups.sums[one, CELLS], groups.sums[two, CELLS]))
        - rule.unlike * abs(mean_level(groups, one) - mean_level(groups, two))
    )


@inline
def _enter(queue: _Queue, border: int, rank: float) -> None:
    ranks, winners = queue.ranks, queue.winners
    ranks[border] = rank
    slot = (len(winners) // 2 + border) // 2
    while slot:
        left, right = winners[2 * slot], winners[2 * slot + 1]
        winner = left if ranks[left] >= ranks[right] else right
        if winner == winners[slot] and winner != border:
            break
        winners[slot] = winner
        slot //= 2


@inline
def _rewire(
    groups: Groups, borders: Borders, queue: _Queue, kept: int, gone: int, rule: Rule
) -> None:
    """Give `kept` the borders of both groups, pool those with the same neighbour, and rank them."""
    ends, sums, head = borders.groups, borders.sums, -1
    for group in (kept, gone):
        following = queue.heads[group]
        while following >= 0:
            entry, following = following, queue.nexts[following]
            border, end = entry >> 1, entry & 1
            if not queue.open[border]:
                continue
            twin = queue.with_group[ends[border, 1 - end]]
            if twin < 0:
                ends[border, end], queue.with_group[ends[border, 1 - end]] = kept, border
                queue.nexts[entry], head = head, entry
                continue
            for column in range(LINKS + 1):
                sums[twin, column] += sums[border, column]
            sums[twin, NARROWEST] = min(sums[twin, NARROWEST], sums[border, NARROWEST])
            if sums[border, BEST] > sums[twin, BEST]:
                sums[twin, BEST] = sums[border, BEST]
                borders.passes[twin, 0] = borders.passes[border, 0]
                borders.passes[twin, 1] = borders.passes[border, 1]
                queue.judged[twin, 0] = 0.0
            queue.open[border] = 0
            _enter(queue, border, -np.inf)
    queue.heads[kept] = head
    while head >= 0:
        border = head >> 1
        queue.with_group[ends[border, 1 - (head & 1)]] = -1
        _enter(queue, border, _rank(groups, borders, border, rule))
        head = queue.nexts[head]
