"""GECM's rule: seed, reach, and border extraction. It records each step for the trace.

A *group* is the points that join at one step. Kernels count groups from 1, and name a cluster by
its first group.
"""

import math
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array, Records, record_type
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.compute.progress import Progress, stop_requested
from gridlens.engine.language import tr
from gridlens.engine.methods.gecm import border
from gridlens.engine.methods.numbering import Numbering, number_clusters
from gridlens.engine.spatial.binning import look_up
from gridlens.engine.spatial.counting_sort import Members, sort_members
from gridlens.engine.spatial.grid import Grid
from gridlens.engine.spatial.neighbours import Finder, make_finder, neighbours

MEMBER_DENSITY = 2  # an emptied cell expands only from here up, or clusters leak through noise
_STEPS_PER_REPORT = 50_000

# The kinds of step. In the first three, a group joins the cluster.
SEED, REACHED, TAKEN, REFUSED, LEFT_OUT, EMPTIED, ADOPTED, BEGIN = range(8)
STEP = record_type(
    kind=np.int32,
    cell=np.int32,
    source=np.int32,  # the member that acts on the cell
    joined=np.int32,  # the number of points
    x=np.int32,  # the points of a border test
    y=np.int32,
    z=np.int32,
)
CELL = record_type(
    free=np.int32,  # points that are in no cluster yet
    held=np.int32,  # points that are in the cluster `holder`
    holder=np.int32,
    refuser=np.int32,  # the last cluster that it was too sparse for
    closed=np.int32,  # the step at which it stopped being free, or 0
    examined=np.int32,  # the step by which this member had looked at its neighbours
    border=np.int32,  # whether it refused one
    group=np.int32,  # of the points that joined with the cell, from 0
    ring=np.int32,  # of growth: how many members lie between this one and its seed, plus 1
)
_COUNTERS = ("steps", "groups", "cluster", "seeds", "members", "reached", "extracted")


class State(NamedTuple):
    """A run under way."""

    densities: FloatArray
    ddt: float
    epsilon: float
    every_refusal: bool  # is a step; with many axes they would outnumber the cells by hundreds
    flag: Int32Array
    steps: Records
    cells: Records
    members: Int32Array  # the member cells of all clusters, in joining order: the queue
    counters: Records  # one row: how far the run has come


class Workspace(NamedTuple):
    trees: border.CellTrees
    pairs: border.Pairs
    held: Records  # H as subsets: of the member, then of the neighbours that gave points
    free: Records  # one subset: the free points of the neighbour at hand


class Growth(NamedTuple):
    """A finished run."""

    steps: Records
    cells: Records
    members: Int32Array
    by_cell: Members
    groups: Int32Array  # for each point, from 0
    group_steps: Int64Array
    seed_steps: Int64Array
    numbering: Numbering


@inline
def _write_step(state: State, kind: int, cell: int, source: int) -> int:
    done = state.counters[0]
    step = state.steps[done.steps]
    step.kind, step.cell, step.source, step.joined = kind, cell, source, 0
    done.steps += 1
    return as_int64(done.steps - 1)


@inline
def _add_points(state: State, cell: int, count: int) -> None:
    """Move free points of a cell into the current cluster, at the last step."""
    own, done = state.cells[cell], state.counters[0]
    if own.holder != done.cluster:
        own.holder, own.held = done.cluster, 0
    own.held += count
    own.free -= count
    state.steps[done.steps - 1].joined += count
    if not own.free:
        own.closed = done.steps - 1


@inline
def _add_member(state: State, cell: int, source: int) -> None:
    state.cells[cell].ring = state.cells[source].ring + (cell != source)
    state.members[state.counters[0].members] = cell
    state.counters[0].members += 1


@inline
def _join_cell(state: State, kind: int, cell: int, source: int) -> None:
    _write_step(state, kind, cell, source)
    state.cells[cell].group = state.counters[0].groups
    state.counters[0].groups += 1
    _add_points(state, cell, as_int64(state.cells[cell].free))
    _add_member(state, cell, source)


@inline
def _reach(state: State, member: int, around: Int32Array) -> None:
    """Let each free neighbour join that is dense enough beside this member."""
    cells, done = state.cells, state.counters[0]
    for at in range(len(around)):
        cell = as_int64(around[at])
        if cells[cell].closed:
            continue
        if state.densities[cell] / state.densities[member] > state.ddt:
            _join_cell(state, as_int64(REACHED), cell, member)
            continue
        cells[member].border = 1
        if state.every_refusal or cells[cell].refuser != done.cluster:
            cells[cell].refuser = done.cluster
            _write_step(state, as_int64(REFUSED), cell, member)
    cells[member].examined = done.steps - 1


@inline
def _extract_from(state: State, work: Workspace, held: Records, size: int) -> int:
    """Take the free cell's points one by one, until one fails. Return the new size of H."""
    trees, pairs, _, free = work
    member, cell, done = held[0].cell, free[0].cell, state.counters[0]
    pairs.size[0], stride = 0, 0.0
    for subset in range(len(held) - 1):
        border.push_node(trees, pairs, subset, held[subset].cell, cell)
    while state.cells[cell].free and not stop_requested(state.flag):
        x, y = border.nearest_pair(trees, pairs, held, free)
        distance = math.sqrt(border.squared_distance(trees, x, y))
        if distance > 0 or not stride:  # otherwise x is a copy of the point just taken
            stride = max(distance, 0.9 * stride)
            k = min(int(math.sqrt(state.densities[member])) + 1, size)
            passed, z = border.passes(trees, held, x, y, k, state.epsilon, stride)
            step = state.steps[_write_step(state, TAKEN if passed else LEFT_OUT, cell, member)]
            step.x, step.y, step.z = trees.order[x], trees.order[y], trees.order[z]
            if not passed:
                break
            done.groups += 1
        count = border.take(trees, cell, x, done.groups)
        _add_points(state, cell, count)
        border.push_point(trees, pairs, x, cell)
        size += count
    return size


@lean_kernel
def _extract(state: State, work: Workspace, member: int, around: Int32Array) -> None:
    """Extract border points from each of a member's free neighbours."""
    held, free, done = work.held, work.free[0], state.counters[0]
    size, since, subsets = as_int64(state.cells[member].held), done.groups + 1, 1
    held[0].cell, held[0].since = member, done.cluster
    for at in range(len(around)):
        cell = as_int64(around[at])
        if state.cells[cell].closed:
            continue
        border.open_cell(work.trees, member)
        border.open_cell(work.trees, cell)
        held[subsets].cell, held[subsets].since, free.cell = cell, since, cell
        before, size = size, _extract_from(state, work, held[: subsets + 1], size)
        subsets += size > before
        if state.cells[cell].closed:
            kind = ADOPTED if state.densities[cell] >= MEMBER_DENSITY else EMPTIED
            state.cells[cell].closed = _write_step(state, kind, cell, member)
            if kind == ADOPTED:
                _add_member(state, cell, member)


@lean_kernel
def _grow(state: State, finder: Finder, work: Workspace, seeds: Int64Array, until: int) -> bool:
    """Go on to about the step `until`. Return whether all is done."""
    done = state.counters[0]
    while done.steps < until and not stop_requested(state.flag):
        if done.reached < done.members:
            member = as_int64(state.members[done.reached])
            done.reached += 1
            _reach(state, member, finder.found[: neighbours(finder, member)])
        elif done.extracted < done.members:
            member = as_int64(state.members[done.extracted])
            done.extracted += 1
            if state.cells[member].border and state.cells[member].held > 1:
                _extract(state, work, member, finder.found[: neighbours(finder, member)])
        elif done.seeds < len(seeds):
            seed = seeds[done.seeds]
            done.seeds += 1
            if not state.cells[seed].closed:
                done.cluster = done.groups + 1
                _join_cell(state, as_int64(SEED), seed, seed)
        else:
            return True
    return False


@lean_kernel
def _regroup(order: Int32Array, taken: Int32Array, groups: Int32Array) -> None:
    """Move each taken point from its cell's group to its own."""
    for at in range(len(order)):
        if taken[at]:
            groups[order[at]] = taken[at] - 1


def _densest_first(densities: FloatArray) -> Int64Array:
    with np.errstate(invalid="ignore"):
        small = densities.astype(np.uint16)  # numpy sorts these in linear time
    return np.argsort(~small if (small == densities).all() else -densities, kind="stable")


def _run(
    grid: Grid, trees: border.CellTrees, ddt: float, epsilon: float, progress: Progress
) -> tuple[Records, Records, Int32Array]:
    """Return the steps, the cells and the members."""
    finder, seeds, count = make_finder(grid), _densest_first(grid.masses), len(grid.counts)
    around = min(len(finder.found), count)
    most = int(np.partition(grid.counts, -around)[-around:].sum()) + around  # steps of one member
    subsets = np.zeros(around + 2, border.SUBSET)
    subsets[:2] = 0, border.NEVER, True
    pairs = border.Pairs(np.empty(most + 1, border.PAIR), np.zeros(1, np.int64))
    work = Workspace(trees, pairs, subsets[1:], subsets[:1])
    steps, cells = np.empty(count * 5 // 4 + most + 2, STEP), np.zeros(count, CELL)
    members = np.empty(count, np.int32)
    counters = np.zeros(1, record_type(**dict.fromkeys(_COUNTERS, np.int64)))
    steps[0], cells["free"], counters["steps"] = (BEGIN, 0, 0, 0, 0, 0, 0), grid.counts, 1
    finished, done, flat = False, counters[0], grid.indices.shape[1] <= 2
    while not finished:
        progress.report(tr("Growing clusters"), done["extracted"] / count)
        if done["steps"] + most >= len(steps):
            written, steps = steps[: done["steps"]], np.empty(len(steps) * 3 // 2 + most, STEP)
            steps.view(np.int32)[: written.nbytes // 4] = written.view(np.int32)
        state = State(
            grid.masses, ddt, epsilon, flat, progress.flag, steps, cells, members, counters
        )
        until = min(int(done["steps"]) + _STEPS_PER_REPORT, len(steps) - most)
        finished = _grow(state, finder, work, seeds, until)
    progress.check()
    return steps[: done["steps"]], cells, members[: done["members"]]


def grow_clusters(
    grid: Grid, coords: FloatArray, ddt: float, epsilon: float, min_size: int, progress: Progress
) -> Growth:
    by_cell = sort_members(grid.cell_of, grid.counts, progress)
    trees = border.make_trees(grid, coords, by_cell)
    steps, cells, members = _run(grid, trees, float(ddt), float(epsilon), progress)
    groups = look_up(cells["group"].copy(), grid.cell_of)
    _regroup(trees.order[: trees.used[1]], trees.taken, groups)
    group_steps = np.flatnonzero(steps["kind"] <= TAKEN)
    is_seed = steps["kind"][group_steps] == SEED
    seed_steps, found = group_steps[is_seed], np.cumsum(is_seed, dtype=np.int32) - 1
    counts = steps["joined"][group_steps].astype(np.int64)
    if min_size > 1:  # a cluster whose seed has no weight has none at all, and is noise
        counts[grid.masses[steps["cell"][seed_steps]][found] == 0] = 0
    numbering = number_clusters(found, counts, min_size)
    return Growth(steps, cells, members, by_cell, groups, group_steps, seed_steps, numbering)
