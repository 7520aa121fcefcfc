"""The tests that keep two groups apart. Each scores in standard errors beyond what chance does."""

from typing import Any

import numpy as np

from gridlens.engine.arrays import Int32Array
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.methods.auto.graph import Graph
from gridlens.engine.methods.auto.groups import (
    Groups,
    bend,
    core_level,
    level_spread,
    mass_near,
    mean_level,
)
from gridlens.engine.methods.auto.strips import Strips, search_strips
from gridlens.engine.methods.constants import Constants

TOO_SMALL, GAP, JUMP, DIP, BLOBS, VALLEY, PEAK, TEXTURE, LINKS = range(9)


@lean_kernel
def judge(
    graph: Graph, basin_of: Int32Array, groups: Groups, border: Any, strips: Strips, c: Constants
) -> None:
    """Write the border's best score. Above 0, the border stands."""
    one, two = as_int64(border.one), as_int64(border.two)
    if core_level(groups.sums[one]) > core_level(groups.sums[two]):
        one, two = two, one
    low, high, axes = groups.sums[one], groups.sums[two], graph.centres.shape[1]
    cells, both = min(low.cells, high.cells, low.votes, high.votes), low.cells + high.cells
    border.test, border.score, border.first, border.second = TOO_SMALL, -np.inf, cells, 0.0
    if border.gap >= c.chasm:
        _offer(border, GAP, border.gap, border.gap, 0.0)
    if border.gap >= c.chasm or cells <= c.smallest:
        return

    # Levels are taken over all axes. Along a curve or a sheet their differences mean less.
    dimension = min(max(np.log(4) * both / (low.growth + high.growth), 1.0), axes)
    scale, evenness = dimension / axes, 1.0
    if low.votes + high.votes < (1 + c.minor) * both:  # chance explains less among even points
        scatter = dimension * (low.scatter + high.scatter) / both
        evenness = min(max(c.random_scatter / scatter, 1.0), 2.0)
    enough = low.votes >= 2 * c.neighbours and high.votes >= c.neighbours
    rise = scale * (mean_level(high) - mean_level(low))
    dip = scale * (core_level(low) - border.level / border.strength)
    # On a hillside each band of levels holds more points than the one below; a plateau piles up.
    above = mass_near(groups, one, two, mean_level(low) + c.jump / 2, c)
    plateau = mass_near(groups, one, two, mean_level(low), c) > (1 + c.minor) * above
    plateau &= scale * level_spread(low) < c.jump / 2
    knot = rise > c.sure * scale * (
        level_spread(low) + level_spread(high)
    )  # their levels do not meet
    if enough and rise > c.jump and (plateau or knot or dip > c.jump / 2):
        if dip > c.jump / 2:
            _offer(border, DIP, c.sure * (rise + dip), dip, 0.0)
        else:
            _offer(border, JUMP, c.sure * rise, rise, mean_level(low))
        return

    chance = np.sqrt(c.neighbours / border.links) + 1 / np.sqrt(cells)
    _offer(border, DIP, c.sure * (dip - c.minor - chance), dip, 0.0)
    bent = max(bend(groups, one, strips.matrix), bend(groups, two, strips.matrix), 0.0)
    if bent < c.bent:
        apart, gain = _two_blobs(groups, one, two)
        gain -= c.minor * bent  # the halves of a bar or an arc gain a little too
        _offer(border, BLOBS, gain * np.sqrt(low.votes + high.votes) - 1, apart, 0.0)
    # Random points on a line leave wide gaps. A line that winds has paid for those already.
    thin = max(2 - dimension, 0.0) * max(2 - bent, 0.0)
    border.score -= thin
    if border.score > 2 * c.sure:  # the search of strips is slow, and could add nothing
        return

    for axis in range(axes):
        ends = graph.centres[border.start, axis], graph.centres[border.end, axis]
        strips.centre[0, axis] = (ends[0] + ends[1]) / 2
    radius = _extent(groups, one if low.cells < high.cells else two, strips, c)
    ratio = min(c.valley * np.sqrt(evenness * np.exp(dip)), 1.0)
    pair, mass = (one, two), low.mass + high.mass
    search_strips(graph, basin_of, groups.parents, pair, radius, mass, ratio, evenness, strips, c)
    # Every link of a long border being stretched is evidence that no single strip shows.
    length = np.log(1 + min(border.links, 4 * cells) / c.neighbours)
    stretch = max(np.log(border.gap / c.usual_gap), 0.0) * length
    # So is a border of far fewer links than a cut through the smaller group would cross.
    sparse = min(dimension - 1, 1.0) * max(np.log(2 * np.sqrt(cells) / border.links), 0.0)
    score = strips.best[0] + stretch + sparse + c.winding * (1 - bent) - thin
    _offer(border, VALLEY, score, strips.best[1], strips.best[2])
    border.score += sparse / 2  # such a neck adds to any other evidence, as of a thread between two


@inline
def _offer(border: Any, test: int, score: float, first: float, second: float) -> None:
    if score > border.score:
        border.test, border.score, border.first, border.second = test, score, first, second


@inline
def _two_blobs(groups: Groups, one: int, two: int) -> tuple[float, float]:
    """Along the line between the means: their distance in standard deviations, and the log
    likelihood that each point gains from two Gaussians. Halving a uniform bar gains nothing."""
    means, mass = groups.means, groups.sums[one].mass + groups.sums[two].mass
    squared, scatter = 0.0, 0.0
    for row in range(means.shape[1]):
        offset = means[one, row] - means[two, row]
        squared += offset**2
        for column in range(means.shape[1]):
            both = groups.scatters[one, row, column] + groups.scatters[two, row, column]
            scatter += offset * both * (means[one, column] - means[two, column])
    apart = squared / np.sqrt(scatter / mass + 1e-30)
    share, rest = groups.sums[one].mass / mass, groups.sums[two].mass / mass
    gain = np.log(1 + share * rest * apart**2) / 2 + share * np.log(share) + rest * np.log(rest)
    return apart, gain


@inline
def _extent(groups: Groups, group: int, strips: Strips, c: Constants) -> float:
    """How far from the strips' centre the bulk of a group reaches."""
    squared, scatter = 0.0, 0.0
    for axis in range(strips.centre.shape[1]):
        squared += (groups.means[group, axis] - strips.centre[0, axis]) ** 2
        scatter += groups.scatters[group, axis, axis]
    return float(np.sqrt(squared) + (1 + c.minor) * np.sqrt(scatter / groups.sums[group].mass))
