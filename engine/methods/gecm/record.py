"""What a run of GECM writes down as it goes. The trace replays it."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.kernel import as_int64, inline

# What happens at a step. In the first three, a group of points joins the cluster.
SEED, REACHED, TAKEN, REFUSED, LEFT_OUT, EMPTIED, ADOPTED, BEGIN = range(8)
# Columns of `Record.steps`: CELL is acted on from the member SOURCE, and X, Y, Z are tested points.
KIND, CELL, SOURCE, JOINED, X, Y, Z = range(7)
# Columns of `Record.cells`. HELD points of the cell belong to the cluster HOLDER. A cell stops
# being free at the step CLOSED, and a member's neighbours are looked at by the step EXAMINED.
FREE_POINTS, HELD, HOLDER, REFUSER, CLOSED, EXAMINED, BORDER, GROUP = range(8)
# Entries of `Record.cursor`. CLUSTER is the current cluster's first group, which names it.
STEPS, GROUPS, CLUSTER, SEEDS, MEMBERS, NEXT_TO_REACH, NEXT_TO_EXTRACT = range(7)


class Record(NamedTuple):
    """Groups are counted from 1 in the order in which they join."""

    steps: Int32Array
    cells: Int32Array
    members: Int32Array  # the member cells of all clusters, in joining order
    cursor: Int64Array


def make_record(counts: Int64Array, capacity: int) -> Record:
    cells = np.zeros((len(counts), 8), np.int32)
    cells[:, FREE_POINTS] = counts
    steps, cursor = np.empty((capacity, 7), np.int32), np.zeros(7, np.int64)
    steps[0], cursor[STEPS] = (BEGIN, 0, 0, 0, 0, 0, 0), 1
    return Record(steps, cells, np.empty(len(counts), np.int32), cursor)


@inline
def write_step(record: Record, kind: int, cell: int, source: int) -> int:
    step = as_int64(record.cursor[STEPS])
    record.cursor[STEPS] += 1
    record.steps[step, KIND], record.steps[step, CELL] = kind, cell
    record.steps[step, SOURCE], record.steps[step, JOINED] = source, 0
    return step


@inline
def add_points(record: Record, cell: int, count: int) -> None:
    """Move free points of a cell into the current cluster, at the last step."""
    cells, cursor = record.cells, record.cursor
    if cells[cell, HOLDER] != cursor[CLUSTER]:
        cells[cell, HOLDER], cells[cell, HELD] = cursor[CLUSTER], 0
    cells[cell, HELD] += count
    cells[cell, FREE_POINTS] -= count
    record.steps[cursor[STEPS] - 1, JOINED] += count
    if not cells[cell, FREE_POINTS]:
        cells[cell, CLOSED] = cursor[STEPS] - 1


@inline
def add_member(record: Record, cell: int) -> None:
    record.members[record.cursor[MEMBERS]] = cell
    record.cursor[MEMBERS] += 1
