"""Find levels of density that the cells keep to, so that thresholds can go between them."""

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.spatial.grid import Grid

WINDOW = 1.3  # densities within this factor of a level count as near it
VALLEY = 0.4  # of the points near the lesser of the plateaus on either side
LEAST_CELLS, LEAST_SHARE = 10, 0.08  # near a plateau


def between_plateaus(grid: Grid) -> tuple[float, ...]:
    """The densities that few points' cells are near, with a plateau below and above."""
    if grid.masses.max() < 4:
        return ()
    masses = np.sort(grid.masses)
    levels: FloatArray = np.geomspace(2, masses[-1], 64)
    starts, stops = masses.searchsorted([levels / WINDOW, levels * WINDOW])
    running = np.append(0, np.cumsum(masses)) / masses.sum()
    near = running[stops] - running[starts]
    plateau = np.where((stops - starts >= LEAST_CELLS) & (near >= LEAST_SHARE), near, 0)
    rims = np.minimum(np.maximum.accumulate(plateau), np.maximum.accumulate(plateau[::-1])[::-1])
    low = np.flatnonzero(near < VALLEY * rims)
    valleys = np.split(low, np.flatnonzero(np.diff(np.cumsum(plateau >= rims)[low])) + 1)
    return tuple(float(levels[each[near[each].argmin()]]) for each in valleys if len(each))
