"""Groups for data with texture at every scale, such as maps: the peaks of a very smooth density.

Fine detail there is real but endless, and a cut through it moves whenever a few points do.
"""

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.auto.basins import Grouping
from gridlens.engine.methods.auto.graph import neighbours
from gridlens.engine.methods.auto.peaks import find_peaks, subdivide
from gridlens.engine.methods.auto.verdicts import PEAK
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.adaptive_cells import Cells
from gridlens.engine.spatial.kdtree import Neighbours, build_tree, nearest
from gridlens.engine.spatial.union_find import connect


def find_districts(cells: Cells, order: Int64Array, c: Constants, progress: Progress) -> Grouping:
    """`order` ranks the cells in a way that does not depend on the axes."""
    places = min(len(order), c.cells)
    if (step := len(order) * c.measured // c.cells) > 1:  # so smooth a density needs fewer cells
        marks = build_tree(cells.centres[order[::step]])
        cells = cells.merged(nearest(marks, cells.centres, 1, progress).cells.ravel())
    share = min(c.district / np.sqrt(places), c.minor)  # of the cells, that each one looks at
    count = max(int(share * len(cells.counts)), c.neighbours)
    around = neighbours(cells.centres, count, progress)[1]
    levels = _smooth_levels(cells, around, count)
    basins, saddles = find_peaks(around.cells[:, : count // 2 + 1], levels)
    # A level from k points has a standard error of 1 / sqrt(k).
    saddles["test"], saddles["score"] = PEAK, saddles["first"] * np.sqrt(share * places) - 1
    links = basins.of_cell[np.c_[saddles["start"], saddles["end"]][saddles["score"] <= 0]]
    districts = connect(links, len(basins.peaks))[basins.of_cell]
    # A swarm too small to be a peak may have climbed to one across the world.
    remote = levels < cells.means(districts, levels) + np.log(c.rare)

    levels = _smooth_levels(cells, around, c.neighbours)
    fine, crossed = subdivide(districts, around.cells[:, : c.measured + 1], levels)

    # A cell is noise if it is far sparser than is usual in its district, or in the data as a whole.
    usual = cells.means(districts, levels)
    overall = np.quantile(levels, 0.5, weights=cells.masses, method="inverted_cdf")
    noise = levels < np.maximum(usual, overall) + np.log(c.rare)
    leaves = np.where(noise | remote, np.int32(NOISE), fine.of_cell)
    return Grouping(cells, levels, fine, crossed, saddles[saddles["score"] > 0], leaves)


def _smooth_levels(cells: Cells, around: Neighbours, count: int) -> FloatArray:
    """The level of each cell's `count` nearest, averaged over the nearer half of them."""
    near, distances = around.cells[:, : count + 1], around.distances[:, : count + 1]
    masses, half = cells.masses[near], slice(count // 2 + 1)
    squares = np.average(distances**2 + cells.spreads[near], axis=1, weights=masses)
    rough = np.log(masses.sum(axis=1)) - cells.centres.shape[1] / 2 * np.log(squares)
    return np.asarray(np.average(rough[near[:, half]], axis=1, weights=masses[:, half]))
