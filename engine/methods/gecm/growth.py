"""GECM's rule: seed, reach, and border extraction."""

import math
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.compute.progress import Progress, stop_requested
from gridlens.engine.language import tr
from gridlens.engine.methods.gecm.border import neighbour_count, passes
from gridlens.engine.methods.gecm.pairs import (
    Pairs,
    add_to_pairs,
    make_pairs,
    nearest_pair,
    start_pairs,
)
from gridlens.engine.methods.gecm.record import (
    ADOPTED,
    BORDER,
    CLOSED,
    CLUSTER,
    EMPTIED,
    EXAMINED,
    FREE_POINTS,
    GROUP,
    GROUPS,
    HELD,
    LEFT_OUT,
    MEMBERS,
    NEXT_TO_EXTRACT,
    NEXT_TO_REACH,
    REACHED,
    REFUSED,
    REFUSER,
    SEED,
    SEEDS,
    STEPS,
    TAKEN,
    Record,
    X,
    Y,
    Z,
    add_member,
    add_points,
    make_record,
    write_step,
)
from gridlens.engine.methods.gecm.tree import (
    NEVER,
    ROOT,
    SINCE,
    UNTAKEN_TOO,
    Tree,
    make_tree,
    open_cell,
    squared_distance,
    take,
)
from gridlens.engine.spatial.binning import look_up
from gridlens.engine.spatial.grid import Grid
from gridlens.engine.spatial.neighbours import Finder, make_finder, neighbours

MEMBER_DENSITY = 2  # an emptied cell expands only from here up, or clusters leak through noise
_STEPS_PER_REPORT = 50_000


class Rule(NamedTuple):
    densities: FloatArray
    seeds: Int64Array  # all cells, densest first
    ddt: float
    epsilon: float
    flag: Int32Array


class Workspace(NamedTuple):
    tree: Tree
    pairs: Pairs
    held: Int64Array  # H as sources: the member, then the neighbours that gave points
    free: Int64Array  # one source: the free points of the neighbour at hand


class Growth(NamedTuple):
    record: Record
    groups: Int32Array  # for each point, from 0
    order: Int32Array  # as from `points_by_cell`
    starts: Int64Array


@inline
def _join_cell(record: Record, kind: int, cell: int, source: int) -> None:
    write_step(record, kind, cell, source)
    record.cells[cell, GROUP] = record.cursor[GROUPS]
    record.cursor[GROUPS] += 1
    add_points(record, cell, as_int64(record.cells[cell, FREE_POINTS]))
    add_member(record, cell)


@inline
def _reach(rule: Rule, record: Record, member: int, around: Int32Array) -> None:
    """Let each free neighbour join that is dense enough beside this member."""
    cells, cursor = record.cells, record.cursor
    for at in range(len(around)):
        cell = as_int64(around[at])
        if cells[cell, CLOSED]:
            continue
        if rule.densities[cell] / rule.densities[member] > rule.ddt:
            _join_cell(record, as_int64(REACHED), cell, member)
            continue
        cells[member, BORDER] = 1
        if cells[cell, REFUSER] != cursor[CLUSTER]:  # once per cluster tells the story
            cells[cell, REFUSER] = cursor[CLUSTER]
            write_step(record, as_int64(REFUSED), cell, member)
    cells[member, EXAMINED] = cursor[STEPS] - 1


@inline
def _set_source(sources: Int64Array, row: int, cell: int, since: int, untaken: bool) -> None:
    sources[row, ROOT], sources[row, SINCE], sources[row, UNTAKEN_TOO] = cell, since, untaken


@inline
def _extract_from(rule: Rule, record: Record, work: Workspace, held: Int64Array, size: int) -> int:
    """Take the free cell's points one by one, until one fails. Return the new size of H."""
    tree, pairs, _, free = work
    member, cell = held[0, ROOT], free[0, ROOT]
    start_pairs(tree, pairs, held[: len(held) - 1], cell)
    stride = 0.0
    while record.cells[cell, FREE_POINTS] and not stop_requested(rule.flag):
        x, y = nearest_pair(tree, pairs, held, free)
        distance = math.sqrt(squared_distance(tree, x, y))
        if distance > 0 or not stride:  # otherwise x is a copy of the point just taken
            stride = max(distance, 0.9 * stride)
            k = min(neighbour_count(rule.densities[member]), size)
            passed, z = passes(tree, held, x, y, k, rule.epsilon, stride)
            step = write_step(record, TAKEN if passed else LEFT_OUT, cell, member)
            record.steps[step, X], record.steps[step, Y] = tree.order[x], tree.order[y]
            record.steps[step, Z] = tree.order[z]
            if not passed:
                break
            record.cursor[GROUPS] += 1
        count = take(tree, cell, x, record.cursor[GROUPS])
        add_points(record, cell, count)
        add_to_pairs(tree, pairs, x, cell)
        size += count
    return size


@lean_kernel
def _extract(rule: Rule, record: Record, work: Workspace, member: int, around: Int32Array) -> None:
    """Extract border points from each of a member's free neighbours."""
    cursor, size = record.cursor, as_int64(record.cells[member, HELD])
    since, sources = cursor[GROUPS] + 1, as_int64(1)
    _set_source(work.held, sources - 1, member, cursor[CLUSTER], size > 0)
    for at in range(len(around)):
        cell = as_int64(around[at])
        if record.cells[cell, CLOSED]:
            continue
        open_cell(work.tree, member)
        open_cell(work.tree, cell)
        _set_source(work.held, sources, cell, since, size < 0)
        _set_source(work.free, as_int64(0), cell, as_int64(NEVER), size > 0)
        before, size = size, _extract_from(rule, record, work, work.held[: sources + 1], size)
        sources += size > before
        if record.cells[cell, CLOSED]:
            adopted = rule.densities[cell] >= MEMBER_DENSITY
            step = write_step(record, ADOPTED if adopted else EMPTIED, cell, member)
            record.cells[cell, CLOSED] = step
            if adopted:
                add_member(record, cell)


@lean_kernel
def _grow(rule: Rule, finder: Finder, record: Record, work: Workspace, until: int) -> bool:
    """Go on from the record's end, to about the step `until`. Return whether all is done."""
    cursor = record.cursor
    while cursor[STEPS] < until and not stop_requested(rule.flag):
        reaching = cursor[NEXT_TO_REACH] < cursor[MEMBERS]
        turn = NEXT_TO_REACH if reaching else NEXT_TO_EXTRACT
        if cursor[turn] < cursor[MEMBERS]:
            member = as_int64(record.members[cursor[turn]])
            cursor[turn] += 1
            if reaching or (record.cells[member, BORDER] and record.cells[member, HELD] > 1):
                around = finder.found[: neighbours(finder, member)]
                if reaching:
                    _reach(rule, record, member, around)
                else:
                    _extract(rule, record, work, member, around)
        elif cursor[SEEDS] == len(rule.seeds):
            return True
        else:
            seed = rule.seeds[cursor[SEEDS]]
            cursor[SEEDS] += 1
            if not record.cells[seed, CLOSED]:
                cursor[CLUSTER] = cursor[GROUPS] + 1
                _join_cell(record, as_int64(SEED), seed, seed)
    return False


@lean_kernel
def _regroup(order: Int32Array, taken: Int32Array, groups: Int32Array) -> None:
    """Move each taken point from its cell's group to its own."""
    for at in range(len(order)):
        if taken[at]:
            groups[order[at]] = taken[at] - 1


def densest_first(densities: FloatArray) -> Int64Array:
    with np.errstate(invalid="ignore"):
        small = densities.astype(np.uint16)  # numpy sorts these in linear time
    return np.argsort(~small if (small == densities).all() else -densities, kind="stable")


def grow_clusters(
    grid: Grid, coords: FloatArray, ddt: float, epsilon: float, progress: Progress
) -> Growth:
    rule = Rule(grid.masses, densest_first(grid.masses), float(ddt), float(epsilon), progress.flag)
    finder, tree = make_finder(grid), make_tree(grid, coords, progress)
    reach = min(len(finder.found), len(grid.counts))
    crowd = int(np.partition(grid.counts, -reach)[-reach:].sum()) + reach  # around any one member
    sources = np.empty((reach + 2, 3), np.int64)
    work = Workspace(tree, make_pairs(crowd), sources[1:], sources[:1])
    record = make_record(grid.counts, len(grid.counts) * 5 // 4 + crowd + 2)
    done = False
    while not done:
        cursor = record.cursor
        progress.report(tr("Growing clusters"), cursor[NEXT_TO_EXTRACT] / len(grid.counts))
        if cursor[STEPS] + crowd >= len(record.steps):
            longer = np.empty((len(record.steps) * 3 // 2 + crowd, 7), np.int32)
            longer[: cursor[STEPS]] = record.steps[: cursor[STEPS]]
            record = record._replace(steps=longer)
        until = min(int(cursor[STEPS]) + _STEPS_PER_REPORT, len(record.steps) - crowd)
        done = _grow(rule, finder, record, work, until)
    progress.check()
    order, starts, taken = tree.order, tree.starts, tree.taken
    del tree, work  # the largest arrays go before the next are made
    groups = look_up(record.cells[:, GROUP].copy(), grid.cell_of)
    _regroup(order, taken, groups)
    record = record._replace(
        steps=record.steps[: cursor[STEPS]], members=record.members[: cursor[MEMBERS]]
    )
    return Growth(record, groups, order, starts)
