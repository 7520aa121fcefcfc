"""From the open sides of cells to coarse and fine points."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.parallel import GRAIN
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.boundaries.projection import Sheet
from gridlens.engine.spatial.grid_frame import GridFrame

INNER, ISOLATED = 0, -1  # a cell's verdict; any other has a bit for each open side
LEVEL = 1e-9  # of a cell: this close to the centroid is level with it


class Rim(NamedTuple):
    """The boundary cells and their points."""

    frame: GridFrame
    indices: Int64Array  # of each cell, ascending
    verdicts: Int32Array  # for each cell
    members: Int64Array  # places of the sheet, ascending
    cells: Int32Array  # for each member


def refine(sheet: Sheet, rim: Rim, progress: Progress) -> tuple[Rim, FloatArray, BoolArray]:
    """Return the rim without a chart's copies, its members' leads, and which points are fine."""
    leads = _leads(sheet, rim, progress)
    own = slice(np.searchsorted(rim.members, len(sheet.points)))
    rim, leads = rim._replace(members=rim.members[own], cells=rim.cells[own]), leads[own]
    fine = np.zeros(len(sheet.points), np.bool_)
    fine[rim.members] = leads >= -LEVEL
    return rim, leads, fine


def _leads(sheet: Sheet, rim: Rim, progress: Progress) -> FloatArray:
    """How far each member lies beyond its cell's centroid, in cells, on its best open side."""
    anchors = np.zeros(len(rim.indices), np.int64)
    sums = np.zeros((len(rim.indices), sheet.axes + 1))
    weights = np.empty(0) if sheet.weights is None else sheet.weights
    leads, width = np.empty(len(rim.members)), rim.frame.width
    parts = [slice(first, first + GRAIN) for first in range(0, len(leads), GRAIN)]
    for part in parts:
        progress.check()
        _add_moments(sheet.places, weights, rim.members[part], rim.cells[part], anchors, sums)
    for part in parts:
        progress.check()
        members, cells = rim.members[part], rim.cells[part]
        _find_leads(sheet.places, width, rim.verdicts, members, cells, anchors, sums, leads[part])
    return leads


@kernel
def _add_moments(
    places: FloatArray,
    weights: FloatArray,
    members: Int64Array,
    cells: Int32Array,
    anchors: Int64Array,
    sums: FloatArray,
) -> None:
    """Add up each cell's weighted offsets, and last its mass. Empty `weights` count as ones.

    Offsets are taken from one of the cell's own points, so that a large origin costs no digits.
    """
    for at in range(len(members)):
        point, cell = members[at], cells[at]
        weight = weights[point] if len(weights) else 1.0
        if sums[cell, -1] == 0:
            anchors[cell] = point
        sums[cell, -1] += weight
        for axis in range(places.shape[1]):
            sums[cell, axis] += weight * (places[point, axis] - places[anchors[cell], axis])


@kernel
def _find_leads(
    places: FloatArray,
    width: FloatArray,
    verdicts: Int32Array,
    members: Int64Array,
    cells: Int32Array,
    anchors: Int64Array,
    sums: FloatArray,
    leads: FloatArray,
) -> None:
    """Measure each member against its cell's centroid on every open side, and keep the best."""
    for at in range(len(members)):
        point, cell = members[at], cells[at]
        best = -np.inf
        for axis in range(places.shape[1]):
            offset = places[point, axis] - places[anchors[cell], axis]
            lead = (offset - sums[cell, axis] / sums[cell, -1]) / width[axis]
            sides = verdicts[cell] >> 2 * axis
            best = max(best, -lead if sides & 1 else best, lead if sides & 2 else best)
        leads[at] = best
