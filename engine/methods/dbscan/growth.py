"""One cluster's cells in the order of a breadth-first search, which only the step-through needs."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import as_int64, lean_kernel
from gridlens.engine.methods.dbscan.cells import find_runs, new_runs
from gridlens.engine.methods.dbscan.contact import Scratch, find_pair, new_scratch
from gridlens.engine.methods.dbscan.passes import Cores


class Growth(NamedTuple):
    """An entry for each cell, as it joins. Points are numbered as they are sorted."""

    cells: Int32Array
    sources: Int32Array  # the core point that reached it
    reached: Int32Array  # its own that was reached
    rings: Int32Array  # how many links lie between it and the seed


def grow(cores: Cores, cluster: int) -> Growth:
    """From the cell with the most core points."""
    cells, free = cores.cells, cores.clusters == cluster
    sizes = (cells.stops - cells.starts) * free
    growth, seed = Growth(*np.zeros((4, np.count_nonzero(free)), np.int32)), sizes.argmax()
    growth.cells[0], free[seed] = seed, False
    growth.sources[0] = growth.reached[0] = cells.starts[seed]
    _spread(cores, free, new_runs(cells), new_scratch(cells, int(sizes[seed])), growth)
    return growth


@lean_kernel
def _spread(
    cores: Cores, free: BoolArray, runs: Int64Array, scratch: Scratch, growth: Growth
) -> None:
    """`growth.cells` is the queue."""
    joined = 1
    for at in range(len(growth.cells)):
        cell = as_int64(growth.cells[at])
        find_runs(cores.cells, cores.cells.keys[cell], runs)
        for row in range(len(runs)):
            for other in range(runs[row, 0], runs[row, 1]):
                if free[other]:
                    source, reached = find_pair(cores.cells, cell, other, scratch)
                    if source >= 0:
                        growth.cells[joined], growth.rings[joined] = other, growth.rings[at] + 1
                        growth.sources[joined], growth.reached[joined] = source, reached
                        free[other] = False
                        joined += 1
