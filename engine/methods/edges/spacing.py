"""The typical spacing of a sheet's sites."""

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.edges.sheet import Sheet
from gridlens.engine.methods.edges.sites import Sites
from gridlens.engine.spatial.binning import count_in_table
from gridlens.engine.spatial.grid import bin_places, fits_table
from gridlens.engine.spatial.layout import Layout, flat_layout
from gridlens.engine.spatial.spacing import (
    PROBE,
    finest_side,
    median_crowd,
    side_holding,
    value_steps,
)

_BLURRED = 0.05  # with this share of the sites in one of the finest cells, no shape is left


def sheet_steps(sheet: Sheet, progress: Progress) -> FloatArray:
    """The usual gap between values along each axis, or 0."""
    steps = value_steps(sheet.points, progress)[sheet.columns]
    return np.full(2, steps.max()) if sheet.charts else steps


def side_for(
    count: float, sheet: Sheet, sites: Sites, steps: FloatArray, progress: Progress
) -> float:
    """The side of a cell with `count` sites, if along no axis it is narrower than `steps`."""
    lengths = sheet.bulk.high - sheet.bulk.low

    def crowd_in(widths: FloatArray) -> int:
        crowd = _crowd(sites, flat_layout(sheet.bulk, widths), progress)
        blurred = crowd > max(_BLURRED * sites.in_bulk, 4 * PROBE)
        if blurred and widths.max() <= finest_side(lengths):
            raise GridLensError(
                tr(
                    "The groups are too small, for the distance between them, to find their "
                    "boundaries on one grid. Take one group at a time."
                )
            )
        return crowd

    return side_holding(count, crowd_in, sites.in_bulk, lengths, steps)


def fills_lattice(sheet: Sheet, sites: Sites, steps: FloatArray, progress: Progress) -> bool:
    """Whether around a typical site every combination of the columns' values occurs."""
    if not steps.all():
        return False
    side = round(PROBE ** (1 / sheet.axes))
    probe = flat_layout(sheet.bulk, side * steps, shift=0.5 / side)
    return bool(_crowd(sites, probe, progress) >= side**sheet.axes)


def _crowd(sites: Sites, layout: Layout, progress: Progress) -> int:
    """The median, over the sites, of the count in their own cell."""
    if fits_table(layout, len(sites.places)):
        counts = count_in_table(sites.places, layout, None, progress)[:-1]
    else:
        counts = bin_places(sites.places, None, layout, progress).counts.astype(np.int32)
    return median_crowd(counts, sites.in_bulk)
