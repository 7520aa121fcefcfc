"""What the tests need to know of a group of cells, kept as sums so that joining two is quick."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.kernel import inline, lean_kernel
from gridlens.engine.methods.auto.basins import Basins
from gridlens.engine.methods.auto.field import Field

# The columns of the sums. Those from LEVELS on are weighted by mass, and TOP by density as well.
MASS, CELLS, VOTES, LEVELS, SQUARES, DENSITIES, SPACINGS, TOP_WEIGHT, TOP, HISTOGRAM = range(10)
BIN, BINS = 0.35, 32  # the histogram of levels wraps round, since only nearby bins are compared
GAUSSIAN_ENTROPY = 1.4189  # for each axis, at unit variance


class Groups(NamedTuple):
    """A group goes by the number of its highest basin."""

    parents: Int32Array  # the group that each has joined, or itself
    peaks: FloatArray  # the highest level
    sums: FloatArray
    means: FloatArray
    scatters: FloatArray  # (groups, axes, axes): covariance times mass


def start_groups(field: Field, basins: Basins) -> Groups:
    """One group for each basin."""
    count, axes = len(basins.peaks), field.centres.shape[1]
    groups = Groups(
        np.arange(count, dtype=np.int32),
        field.levels[basins.peaks],
        np.zeros((count, HISTOGRAM + BINS)),
        np.zeros((count, axes)),
        np.zeros((count, axes, axes)),
    )
    _add_cells(field, basins, groups)
    return groups


@lean_kernel
def _add_cells(field: Field, basins: Basins, groups: Groups) -> None:
    sums, axes = groups.sums, field.centres.shape[1]
    for cell in basins.order:
        group, mass, level = basins.of_cell[cell], field.masses[cell], field.levels[cell]
        _move_mean(groups, group, field.centres, cell, mass)
        for axis in range(axes):
            groups.scatters[group, axis, axis] += mass * (field.spreads[cell] / axes + 1)
        sums[group, MASS] += mass
        sums[group, CELLS] += 1
        sums[group, VOTES] += field.votes[cell]
        sums[group, LEVELS] += mass * level
        sums[group, SQUARES] += mass * level**2
        sums[group, DENSITIES] += mass * field.densities[cell]
        sums[group, SPACINGS] += mass * np.log(field.spacings[cell])
        sums[group, TOP_WEIGHT] += mass * np.exp(level)
        sums[group, TOP] += mass * np.exp(level) * level
        sums[group, HISTOGRAM + int(np.floor(level / BIN)) % BINS] += mass


@inline
def _move_mean(groups: Groups, group: int, places: FloatArray, row: int, mass: float) -> None:
    """Add a mass at one place. Working from the mean keeps a tight, distant group exact."""
    means, share = groups.means, mass / (groups.sums[group, MASS] + mass)
    for one in range(means.shape[1]):
        pull = (places[row, one] - means[group, one]) * share * groups.sums[group, MASS]
        for two in range(means.shape[1]):
            groups.scatters[group, one, two] += pull * (places[row, two] - means[group, two])
    for one in range(means.shape[1]):
        means[group, one] += share * (places[row, one] - means[group, one])


@inline
def absorb(groups: Groups, kept: int, gone: int) -> None:
    _move_mean(groups, kept, groups.means, gone, groups.sums[gone, MASS])
    for one in range(groups.means.shape[1]):
        for two in range(groups.means.shape[1]):
            groups.scatters[kept, one, two] += groups.scatters[gone, one, two]
    for column in range(groups.sums.shape[1]):
        groups.sums[kept, column] += groups.sums[gone, column]
    groups.parents[gone] = kept


@inline
def mean_level(groups: Groups, group: int) -> float:
    return float(groups.sums[group, LEVELS] / groups.sums[group, MASS])


@inline
def top_level(groups: Groups, group: int) -> float:
    """The level of the group's denser part: steadier than its peak, and deaf to its tail."""
    return float(groups.sums[group, TOP] / groups.sums[group, TOP_WEIGHT])


@lean_kernel
def bend(groups: Groups, group: int, work: FloatArray) -> float:
    """How much denser the group is, in levels, than a Gaussian of its covariance would be."""
    axes, mass = groups.means.shape[1], groups.sums[group, MASS]
    for one in range(axes):
        for two in range(axes):
            work[one, two] = groups.scatters[group, one, two] / mass
    excess = groups.sums[group, DENSITIES] / mass - np.log(mass)
    # Densities come from balls, which cannot see that a group is thinner than they are.
    thinnest = np.exp(2 * groups.sums[group, SPACINGS] / mass) / (2 * axes)
    for pivot in range(axes):  # the determinant, by elimination
        variance = max(work[pivot, pivot], thinnest)
        excess += np.log(variance) / 2 + GAUSSIAN_ENTROPY
        for one in range(pivot + 1, axes):
            for two in range(pivot + 1, axes):
                work[one, two] -= work[one, pivot] * work[pivot, two] / variance
    return float(excess)
