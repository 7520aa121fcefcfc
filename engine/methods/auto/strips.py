"""Count the points in strips across a border, and find the emptiest against its neighbours."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.kernel import inline, lean_kernel
from gridlens.engine.methods.auto.field import Field
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.kdtree import within
from gridlens.engine.spatial.union_find import root

STRIPS = 16
LENGTH, WIDE, NARROW = 0.8, 0.56, 0.32  # half a tube's length, and two radii, in the ball's radius
SHRINK = 0.65  # of the ball, from one scale to the next
FEWEST = 4  # cells on each side
OTHER = 2  # the side of a cell that is in neither group
MOMENT = 3  # from a side's row of masses to its row of squared distances from the axis
UNSEEN = -2.0  # the score where no strip is emptier than its neighbours


class Bench(NamedTuple):
    """Working space for one test after another."""

    found: Int32Array  # the cells in the ball
    sides: Int32Array  # 0, 1 or OTHER for each of them
    centre: FloatArray  # (1, axes)
    axis: FloatArray
    totals: FloatArray  # (tube, row, strip), summed from the first strip on
    matrix: FloatArray
    best: FloatArray  # the score, and the points in that strip and in one beside it


def make_bench(field: Field) -> Bench:
    count, axes = field.centres.shape
    return Bench(
        np.empty(2 * count + 2, np.int32),
        np.empty(count, np.int32),
        np.empty((1, axes)),
        np.empty(axes),
        np.empty((2, 2 * MOMENT, STRIPS + 1)),
        np.empty((axes, axes)),
        np.empty(3),
    )


@lean_kernel
def search_strips(
    field: Field,
    basin_of: Int32Array,
    parents: Int32Array,
    pair: tuple[int, int],
    radius: float,
    mass: float,
    ratio: float,
    search: float,
    bench: Bench,
) -> None:
    """Search ever smaller balls around `bench.centre`, and leave the finding in `bench.best`.

    `mass` is that of both groups. A strip counts if it holds less than `ratio` of its neighbours.
    """
    found, sides, centre, axis = bench.found, bench.sides, bench.centre, bench.axis
    bench.best[0], bench.best[1], bench.best[2] = UNSEEN, 0.0, 0.0
    count = within(field.tree, centre, radius, found)
    for at in range(count):
        basin = basin_of[found[at]]
        group = NOISE if basin == NOISE else root(parents, basin)
        sides[at] = 0 if group == pair[0] else 1 if group == pair[1] else OTHER
    while True:
        kept, firsts, seconds = 0, 0, 0
        first_mass, second_mass, total, variance = 0.0, 0.0, 0.0, 0.0
        for at in range(count):
            cell, side, squared = found[at], sides[at], 0.0
            for one in range(len(axis)):
                squared += (field.centres[cell, one] - centre[0, one]) ** 2
            if squared < radius**2:
                found[kept], sides[kept] = cell, side
                kept, firsts, seconds = kept + 1, firsts + (side == 0), seconds + (side == 1)
                weight = field.masses[cell]
                first_mass += weight * (side == 0)
                second_mass += weight * (side == 1)
                total += weight
                variance += weight**2 / field.votes[cell]
        count = kept
        if min(firsts, seconds) < FEWEST or count < 10:
            return
        length = 0.0
        for one in range(len(axis)):  # from the first group's mean in the ball to the second's
            offset = 0.0
            for at in range(count):
                share = (sides[at] == 1) / second_mass - (sides[at] == 0) / first_mass
                place = field.centres[found[at], one] - centre[0, one]
                offset += share * field.masses[found[at]] * place
            axis[one] = offset
            length += offset**2
        for one in range(len(axis)):
            axis[one] /= np.sqrt(length) + 1e-30
        unit = variance / total  # the mass that varies as one random point does
        _fill(field, count, radius, unit, bench)
        _compare(bench, ratio, mass / unit, field.evenness, search, unit)
        radius *= SHRINK


@inline
def _fill(field: Field, count: int, radius: float, unit: float, bench: Bench) -> None:
    """Share each cell among the strips that it covers, so that a lattice makes no stripes."""
    totals, scale = bench.totals, STRIPS / (2 * LENGTH * radius)
    for row in range(2 * MOMENT):
        for strip in range(STRIPS + 1):
            totals[0, row, strip] = totals[1, row, strip] = 0.0
    for at in range(count):
        cell, side, along, across = bench.found[at], bench.sides[at], 0.0, 0.0
        for one in range(len(bench.axis)):
            offset = field.centres[cell, one] - bench.centre[0, one]
            along += offset * bench.axis[one]
            across += offset**2
        across = max(across - along**2, 0.0) / radius**2
        if across <= WIDE**2:
            tube, half = int(across < NARROW**2), max(field.widths[cell] * scale, 1e-3)
            low, high = along * scale + STRIPS / 2 - half, along * scale + STRIPS / 2 + half
            rate = field.masses[cell] / (2 * half * unit)
            for strip in range(int(max(low, 0.0)), int(min(high + 1, STRIPS))):
                part = rate * max(min(high, strip + 1.0) - max(low, strip + 0.0), 0.0)
                totals[tube, side, strip + 1] += part
                totals[tube, side + MOMENT, strip + 1] += part * across
    for row in range(2 * MOMENT):
        for strip in range(1, STRIPS + 1):
            totals[0, row, strip] += totals[1, row, strip] + totals[0, row, strip - 1]
            totals[1, row, strip] += totals[1, row, strip - 1]


@inline
def _compare(
    bench: Bench, ratio: float, points: float, evenness: float, search: float, unit: float
) -> None:
    """Score each run of 1, 2 or 4 strips at the border against the weaker of its two sides."""
    totals = bench.totals
    for tube in range(2):
        for power in range(3):
            width = 1 << power
            for start in range(STRIPS // 2 - width - 1, STRIPS // 2 + 2):
                low, moment = 0.0, 0.0
                for row in range(MOMENT):
                    low += totals[tube, row, start + width] - totals[tube, row, start]
                    moment += totals[tube, row + MOMENT, start + width]
                    moment -= totals[tube, row + MOMENT, start]
                score, high = np.inf, 0.0
                for side in range(2):
                    one, beside = _against(totals, tube, side, start, width, low, moment, ratio)
                    if one < score:
                        score, high = one, beside
                    if score <= 0:
                        break
                if score > 0:  # the more places were searched, the more chance explains
                    score = score * evenness - search * np.sqrt(2 * np.log(1 + points / high))
                    if score > bench.best[0]:
                        bench.best[0], bench.best[1], bench.best[2] = score, low * unit, high * unit


@inline
def _against(
    totals: FloatArray,
    tube: int,
    side: int,
    start: int,
    width: int,
    low: float,
    moment: float,
    ratio: float,
) -> tuple[float, float]:
    """The standard errors by which one side's fullest run exceeds `low`, and that run's count."""
    best, beside = 0.0, 0.0
    for times in range(1, 3):
        span, most, where = times * width, 0.0, 0
        first, last = (0, start - span) if side == 0 else (start + width, STRIPS - span)
        for strip in range(first, last + 1):
            held = totals[tube, side, strip + span] - totals[tube, side, strip]
            if held > most:
                most, where = held, strip
        if most * ratio <= (low + 0.4) * times:
            continue
        # A bend or a junction fills a strip by being wide, not dense: discount the extra width.
        wide = totals[tube, side + MOMENT, where + span] - totals[tube, side + MOMENT, where]
        wide = wide / most + 1e-12
        high = most / times * np.sqrt(min((moment + 1.25 * wide) / ((low + 1.25) * wide), 1.0))
        score = 2 * (np.sqrt(high * ratio) - np.sqrt(low + 0.4)) / np.sqrt(1 + 1 / times)
        if score > best:
            best, beside = score, high
    return best, beside
