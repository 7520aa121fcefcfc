"""From the open sides of cells to coarse and fine points."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.boundaries.projection import FlatPoints
from gridlens.engine.spatial.grid_frame import GridFrame

INNER, ISOLATED = 0, -1  # a cell's verdict; any other has a bit for each open side
LEVEL = 1e-9  # of a cell: this close to the centroid is level with it


class BoundaryCells(NamedTuple):
    """The boundary cells and their points."""

    frame: GridFrame
    indices: Int64Array  # of each cell, ascending
    verdicts: Int32Array  # for each cell
    members: Int64Array  # rows of the flat places, ascending
    cells: Int32Array  # for each member


class Refined(NamedTuple):
    flat: FlatPoints
    marked: BoundaryCells  # without a chart's copies
    leads: FloatArray  # for each member
    centroids: FloatArray  # for each cell, among the flat places
    noise: BoolArray  # for each point


def refine(
    flat: FlatPoints, marked: BoundaryCells, noise: BoolArray, progress: Progress
) -> tuple[Refined, BoolArray]:
    """Also return which points are fine."""
    weights = np.empty(0) if flat.weights is None else flat.weights
    leads, centroids = _find_leads(flat.places, weights, marked)
    progress.check()
    own = slice(np.searchsorted(marked.members, len(flat.points)))
    marked = marked._replace(members=marked.members[own], cells=marked.cells[own])
    leads = leads[own]
    fine = np.zeros(len(flat.points), np.bool_)
    fine[marked.members] = leads >= -LEVEL
    return Refined(flat, marked, leads, centroids, noise), fine


@kernel
def _find_leads(
    places: FloatArray, weights: FloatArray, marked: BoundaryCells
) -> tuple[FloatArray, FloatArray]:
    """How far each member lies beyond its cell's centroid, in cells, on its best open side.

    Also return the centroids.
    Offsets are taken from one of the cell's own points, so that a large origin costs no digits.
    Empty `weights` count as ones.
    """
    anchors, masses = np.zeros(marked.indices.shape), np.zeros(len(marked.indices))
    sums, leads = np.zeros(marked.indices.shape), np.empty(len(marked.members))
    for at in range(len(marked.members)):
        point, cell = marked.members[at], marked.cells[at]
        weight = weights[point] if len(weights) else 1.0
        first = masses[cell] == 0
        masses[cell] += weight
        for axis in range(places.shape[1]):
            anchors[cell, axis] = places[point, axis] if first else anchors[cell, axis]
            sums[cell, axis] += weight * (places[point, axis] - anchors[cell, axis])
    for at in range(len(marked.members)):
        point, cell, best = marked.members[at], marked.cells[at], -np.inf
        for axis in range(places.shape[1]):
            offset = places[point, axis] - anchors[cell, axis]
            lead = (offset - sums[cell, axis] / masses[cell]) / marked.frame.width[axis]
            sides = marked.verdicts[cell] >> 2 * axis
            best = max(best, -lead if sides & 1 else best, lead if sides & 2 else best)
        leads[at] = best
    for cell in range(len(sums)):
        for axis in range(places.shape[1]):
            if masses[cell] > 0:
                sums[cell, axis] = anchors[cell, axis] + sums[cell, axis] / masses[cell]
    return leads, sums
