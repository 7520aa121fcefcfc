"""Peaks of density and their prominence, as in ToMATo (Chazal, Guibas, Oudot and Skraba, 2013)."""

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array, Records
from gridlens.engine.compute.kernel import as_int64, kernel
from gridlens.engine.methods.auto.basins import BORDER, Basins
from gridlens.engine.methods.auto.verdicts import TEXTURE
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.union_find import root


def subdivide(groups: Int32Array, near: Int32Array, levels: FloatArray) -> tuple[Basins, Records]:
    """The basins inside the cells' given groups, and the borders that join each group's into one.

    More detail cuts those borders, the most prominent peak's first.
    """
    itself = np.arange(len(levels), dtype=np.int32)[:, None]
    basins, crossed = find_peaks(np.where(groups[near] == groups[:, None], near, itself), levels)
    tops = np.delete(basins.peaks, crossed["two"])  # of the sets that links hold together
    _, first, inverse = np.unique(groups[tops], return_index=True, return_inverse=True)
    apart = np.zeros(len(tops), BORDER)
    apart["start"], apart["end"], apart["first"] = tops, tops[first][inverse], 1.0
    crossed = np.r_[crossed, np.delete(apart, first)]
    crossed["test"], crossed["score"] = TEXTURE, -np.exp(-crossed["first"])
    return basins, crossed


def find_peaks(near: Int32Array, levels: FloatArray) -> tuple[Basins, Records]:
    """The basins, and the saddles at which they merge. `first` is the lower peak's prominence."""
    order, saddles = np.argsort(-levels, kind="stable"), np.zeros(len(levels), BORDER)
    uphill, of_cell = np.arange(len(order), dtype=np.int32), np.full(len(order), NOISE, np.int32)
    count = _descend(np.ascontiguousarray(near), levels, order, uphill, of_cell, saddles)
    return Basins(order, uphill, of_cell, order[uphill[order] == order]), saddles[:count]


@kernel
def _descend(
    near: Int32Array,
    levels: FloatArray,
    order: Int64Array,
    uphill: Int32Array,
    of_cell: Int32Array,
    saddles: Records,
) -> int:
    """Densest first, each cell follows its densest neighbour. Return the number of saddles."""
    parents, peaks = np.arange(len(order), dtype=np.int32), np.empty(len(order))
    basins, count = 0, 0
    for cell in order:
        for other in near[cell]:
            higher = uphill[cell] == cell or levels[other] > levels[uphill[cell]]
            if of_cell[other] != NOISE and higher:
                uphill[cell] = other
        if uphill[cell] == cell:
            of_cell[cell], peaks[basins], basins = basins, levels[cell], basins + 1
        of_cell[cell] = of_cell[uphill[cell]]
        for other in near[cell]:
            if of_cell[other] == NOISE:
                continue
            one = root(parents, as_int64(of_cell[cell]))
            two = root(parents, as_int64(of_cell[other]))
            if one != two:
                saddle, count = saddles[count], count + 1
                saddle.one, saddle.two = min(one, two), max(one, two)
                saddle.start, saddle.end = cell, other
                saddle.first, parents[saddle.two] = peaks[saddle.two] - levels[cell], saddle.one
    return count
