"""What the tests need to know of a group of cells, kept as sums so that joining two is quick."""

from typing import Any, NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Records, record_type
from gridlens.engine.compute.kernel import inline
from gridlens.engine.methods.auto.basins import Basins
from gridlens.engine.methods.auto.graph import Graph
from gridlens.engine.methods.constants import Constants

BINS = 32
SUMS = record_type(
    cells=np.float64,
    votes=np.float64,
    growth=np.float64,  # as in the graph
    scatter=np.float64,
    mass=np.float64,  # the sums below are weighted by it
    level=np.float64,
    squared_level=np.float64,
    log_spacing=np.float64,
    density=np.float64,  # relative to the highest of all
    core_level=np.float64,  # weighted by density too
    histogram=(np.float64, BINS),  # of levels; it wraps round, as only near bins are compared
)


class Groups(NamedTuple):
    """A group goes by the number of its highest basin."""

    parents: Int32Array  # the group that each has joined, or itself
    peaks: FloatArray  # the highest level
    sums: Records
    flat_sums: FloatArray  # the same memory, as rows of numbers
    means: FloatArray
    scatters: FloatArray  # (groups, axes, axes): covariance times mass


def start_groups(graph: Graph, basins: Basins, c: Constants) -> Groups:
    """One group for each basin."""
    count, axes, masses, levels = (
        len(basins.peaks),
        graph.centres.shape[1],
        graph.masses,
        graph.levels,
    )

    def total(values: FloatArray) -> FloatArray:
        return np.asarray(np.bincount(basins.of_cell, values, count), float)

    densities = masses * np.exp((levels - levels.max()).clip(-500))
    columns = (
        np.ones(len(masses)), graph.votes, graph.growths, graph.scatters, masses, masses * levels,
        masses * levels**2, masses * np.log(graph.spacings), densities, densities * levels,
    )  # fmt: skip
    flat_sums = np.column_stack([total(column) for column in columns])
    bins = basins.of_cell * BINS + np.floor(4 * levels / c.jump).astype(int) % BINS
    flat_sums = np.c_[flat_sums, np.bincount(bins, masses, count * BINS).reshape(count, BINS)]
    sums = flat_sums.view(SUMS)[:, 0]
    means = np.column_stack([total(masses * axis) / sums["mass"] for axis in graph.centres.T])
    offsets = (graph.centres - means[basins.of_cell]).T
    scatters = np.array(
        [[total(masses * one * two) for one in offsets] for two in offsets]
    ).T.copy()
    scatters += total(masses * (graph.spreads / axes + 1))[:, None, None] * np.eye(axes)
    parents = np.arange(count, dtype=np.int32)
    return Groups(
        parents, levels[basins.peaks], np.ascontiguousarray(sums), flat_sums, means, scatters
    )


@inline
def absorb(groups: Groups, kept: int, gone: int) -> None:
    """Pool the moments about the means, which keeps a tight and distant group exact."""
    means, mass = groups.means, groups.sums[kept].mass
    share = groups.sums[gone].mass / (mass + groups.sums[gone].mass)
    for one in range(means.shape[1]):
        pull = (means[gone, one] - means[kept, one]) * share * mass
        for two in range(means.shape[1]):
            apart = pull * (means[gone, two] - means[kept, two])
            groups.scatters[kept, one, two] += groups.scatters[gone, one, two] + apart
    for one in range(means.shape[1]):
        means[kept, one] += share * (means[gone, one] - means[kept, one])
    for column in range(groups.flat_sums.shape[1]):
        groups.flat_sums[kept, column] += groups.flat_sums[gone, column]
    groups.parents[gone] = kept


@inline
def mean_level(sums: Any) -> float:
    return float(sums.level / sums.mass)


@inline
def level_spread(sums: Any) -> float:
    return float(np.sqrt(max(sums.squared_level / sums.mass - mean_level(sums) ** 2, 0.0)))


@inline
def mass_near(groups: Groups, one: int, two: int, level: float, c: Constants) -> float:
    """The mass of two groups in a band of half a jump round a level."""
    first, mass = int(np.floor(4 * level / c.jump - 0.5)), 0.0
    for at in (first % BINS, (first + 1) % BINS):
        mass += groups.sums[one].histogram[at] + groups.sums[two].histogram[at]
    return mass


@inline
def core_level(sums: Any) -> float:
    """The density-weighted mean level: steadier than the peak, and not lowered by a long tail."""
    return float(sums.core_level / sums.density)


@inline
def bend(groups: Groups, group: int, work: FloatArray) -> float:
    """A Gaussian's entropy less the group's, at the same covariance: 0 for a blob, more if bent."""
    axes, sums = groups.means.shape[1], groups.sums[group]
    for one in range(axes):
        for two in range(axes):
            work[one, two] = groups.scatters[group, one, two] / sums.mass
    excess = mean_level(sums) - np.log(sums.mass)
    # Densities come from balls, which cannot see that a group is thinner than they are.
    thinnest = np.exp(2 * sums.log_spacing / sums.mass) / (2 * axes)
    for pivot in range(axes):  # the determinant, by elimination
        variance = max(work[pivot, pivot], thinnest)
        excess += np.log(2 * np.pi * np.e * variance) / 2
        for one in range(pivot + 1, axes):
            for two in range(pivot + 1, axes):
                work[one, two] -= work[one, pivot] * work[pivot, two] / variance
    return float(excess)
