"""Count the points in strips across a border, and find the emptiest against those beside it."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.kernel import inline, lean_kernel
from gridlens.engine.methods.auto.graph import Graph
from gridlens.engine.methods.constants import Constants
from gridlens.engine.spatial.kdtree import runs_near
from gridlens.engine.spatial.union_find import root

OTHER = 2  # the side of a cell that is in neither group
ANSCOMBE = 3 / 8  # added to a small count, so that its root varies as that of a large one does


class Strips(NamedTuple):
    """Working space for one test after another."""

    runs: Int32Array
    found: Int32Array  # the cells in the ball
    sides: Int32Array  # 0, 1 or OTHER for each of them
    centre: FloatArray  # (1, axes)
    axis: FloatArray
    counts: FloatArray  # (side, strip), summed from the first strip on
    moments: FloatArray  # likewise, the squared distances from the axis
    matrix: FloatArray
    best: FloatArray  # the score, and the points in that strip and in one beside it


def make_strips(graph: Graph, c: Constants) -> Strips:
    count, axes = graph.centres.shape
    return Strips(
        np.empty((count + 2, 2), np.int32),
        np.empty(count, np.int32),
        np.empty(count, np.int32),
        np.empty((1, axes)),
        np.empty(axes),
        np.empty((3, c.strips + 1)),
        np.empty((3, c.strips + 1)),
        np.empty((axes, axes)),
        np.empty(3),
    )


@lean_kernel
def search_strips(
    graph: Graph,
    basin_of: Int32Array,
    parents: Int32Array,
    pair: tuple[int, int],
    radius: float,
    mass: float,
    ratio: float,
    evenness: float,
    strips: Strips,
    c: Constants,
) -> None:
    """Search ever shorter tubes round `strips.centre`, and leave the finding in `strips.best`.

    The first reaches `radius` each way. `mass` is that of both groups. A strip counts if it holds
    less than `ratio` of the fullest on either side.
    """
    found, sides, centre, axis = strips.found, strips.sides, strips.centre, strips.axis
    strips.best[0], strips.best[1], strips.best[2] = -c.sure, 0.0, 0.0
    radius, count = radius / c.tube, 0
    for run in range(runs_near(graph.tree, centre, radius, strips.runs)):
        for cell in graph.tree.order[strips.runs[run, 0] : strips.runs[run, 1]]:
            group = root(parents, basin_of[cell])
            found[count], sides[count] = cell, 0 if group == pair[0] else 1 + (group != pair[1])
            count += 1
    while True:
        kept, firsts, seconds = 0, 0, 0
        first_mass, second_mass, total, variance = 0.0, 0.0, 0.0, 0.0
        for at in range(count):
            cell, side, squared = found[at], sides[at], 0.0
            for one in range(len(axis)):
                squared += (graph.centres[cell, one] - centre[0, one]) ** 2
            if squared < radius**2:
                found[kept], sides[kept] = cell, side
                kept, firsts, seconds = kept + 1, firsts + (side == 0), seconds + (side == 1)
                weight = graph.masses[cell]
                first_mass += weight * (side == 0)
                second_mass += weight * (side == 1)
                total += weight
                variance += weight**2 / graph.votes[cell]
        count = kept
        if min(firsts, seconds) < c.smallest - 1:
            return
        length = 0.0
        for one in range(len(axis)):  # from the first group's mean in the ball to the second's
            offset = 0.0
            for at in range(count):
                share = (sides[at] == 1) / second_mass - (sides[at] == 0) / first_mass
                place = graph.centres[found[at], one] - centre[0, one]
                offset += share * graph.masses[found[at]] * place
            axis[one] = offset
            length += offset**2
        for one in range(len(axis)):
            axis[one] /= np.sqrt(length) + 1e-30
        unit = variance / total  # the mass that varies as one random point does
        _fill(graph, count, radius, unit, strips, c)
        _compare(strips, ratio, mass / unit, evenness, unit, c)
        radius *= c.tube**2


@inline
def _fill(
    graph: Graph, count: int, radius: float, unit: float, strips: Strips, c: Constants
) -> None:
    """Share each cell among the strips that it covers, so that a lattice makes no stripes."""
    counts, moments, scale = strips.counts, strips.moments, c.strips / (2 * c.tube * radius)
    for side in range(3):
        for strip in range(c.strips + 1):
            counts[side, strip] = moments[side, strip] = 0.0
    for at in range(count):
        cell, side, along, across = strips.found[at], strips.sides[at], 0.0, 0.0
        for one in range(len(strips.axis)):
            offset = graph.centres[cell, one] - strips.centre[0, one]
            along += offset * strips.axis[one]
            across += offset**2
        across = max(across - along**2, 0.0) / radius**2
        if across <= 1 - c.tube**2:
            half = scale * max(graph.distances[cell, 2] / 2, np.sqrt(3 * graph.spreads[cell]))
            low, high = along * scale + c.strips / 2 - half, along * scale + c.strips / 2 + half
            rate = graph.masses[cell] / (2 * half * unit)
            for strip in range(int(max(low, 0.0)), int(min(high + 1, c.strips))):
                part = rate * max(min(high, strip + 1.0) - max(low, strip + 0.0), 0.0)
                counts[side, strip + 1] += part
                moments[side, strip + 1] += part * across
    for side in range(3):
        for strip in range(c.strips):
            counts[side, strip + 1] += counts[side, strip]
            moments[side, strip + 1] += moments[side, strip]


@inline
def _compare(
    strips: Strips, ratio: float, points: float, evenness: float, unit: float, c: Constants
) -> None:
    """Score each run of 2 or 4 strips at the border against the weaker of its two sides."""
    counts, moments, middle = strips.counts, strips.moments, c.strips // 2
    for width in (2, 4):
        for start in range(middle - width - 1, middle + 2):
            low, moment = 0.0, 0.0
            for side in range(3):
                low += counts[side, start + width] - counts[side, start]
                moment += moments[side, start + width] - moments[side, start]
            high = min(
                _fullest(strips, 0, 0, start - width, width, low, moment),
                _fullest(strips, 1, start + width, c.strips - width, width, low, moment),
            )
            score = np.sqrt(2) * (np.sqrt(high * ratio) - np.sqrt(low + ANSCOMBE))
            if score > 0:  # the more places were searched, the more chance explains
                score = score * evenness - np.sqrt(2 * np.log(1 + points / high))
                if score > strips.best[0]:
                    strips.best[0], strips.best[1], strips.best[2] = score, low * unit, high * unit


@inline
def _fullest(
    strips: Strips, side: int, first: int, last: int, width: int, low: float, moment: float
) -> float:
    """The count of one side's fullest run, which starts between `first` and `last`.

    A bend or a junction fills a run by being wide, not dense, so it is scaled to the width of
    the `low` run. That width is taken as if one more point lay there.
    """
    most, wide = 0.0, 0.0
    for strip in range(first, last + 1):
        held = strips.counts[side, strip + width] - strips.counts[side, strip]
        if held > most:
            most, wide = held, strips.moments[side, strip + width] - strips.moments[side, strip]
    if wide <= 0:
        return most
    return float(most * np.sqrt(min((moment * most / wide + 1) / (low + 1), 1.0)))
