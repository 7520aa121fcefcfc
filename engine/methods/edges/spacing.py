"""The typical spacing of a sheet's sites, however much empty space lies between their groups."""

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.edges.sheet import Sheet
from gridlens.engine.methods.edges.sites import Sites
from gridlens.engine.space.binning import count_in_table
from gridlens.engine.space.grid import bin_places, fits_table
from gridlens.engine.space.layout import Layout, flat_layout
from gridlens.engine.space.spacing import even_side, value_steps

_PROBE = 16  # sites in a cell that measures the spacing
_CLOSE = 4  # a probe within this factor of that is near enough to scale from
_ROUNDS = 8
_MOST_CELLS = 2.0**54


def sheet_steps(sheet: Sheet) -> FloatArray:
    """The usual gap between values along each axis, or 0."""
    steps = value_steps(sheet.points)[sheet.columns]
    return np.full(2, steps.max()) if sheet.charts else steps


def side_holding(
    count: float, sheet: Sheet, sites: Sites, steps: FloatArray, progress: Progress
) -> float:
    """The side of a cell with `count` sites, if along no axis it is narrower than `steps`."""
    lengths = sheet.bulk.high - sheet.bulk.low
    total = sites.in_bulk
    finest = even_side(lengths, _MOST_CELLS)
    side = even_side(lengths, total / _PROBE)
    tabled = even_side(lengths, 3 * total)  # a finer probe is slower, so it is tried last
    for turn in range(_ROUNDS):
        widths = np.maximum(side, steps)
        crowd = max(_crowd(sites, flat_layout(sheet.bulk, widths), progress) - 1, 1)
        if turn and (crowd <= _CLOSE * _PROBE or side <= max(finest, steps.min())):
            break
        side = _rescaled(widths, _PROBE / crowd, lengths, steps)
        side = max(side, finest if turn else tabled)
    return max(_rescaled(widths, count / crowd, lengths, steps), finest)


def fills_lattice(sheet: Sheet, sites: Sites, steps: FloatArray, progress: Progress) -> bool:
    """Whether around a typical site every combination of the columns' values occurs."""
    if not steps.all():
        return False
    side = round(_PROBE ** (1 / sheet.axes))
    probe = flat_layout(sheet.bulk, side * steps, shift=0.5 / side)
    return bool(_crowd(sites, probe, progress) >= side**sheet.axes)


def _rescaled(widths: FloatArray, factor: float, lengths: FloatArray, steps: FloatArray) -> float:
    """The side of a cell with `factor` times the volume. Axes held at their step do not shrink."""
    live = lengths > 0
    volume = np.log(widths[live]).sum() + np.log(factor)
    side = float(widths.max())
    for held, step in enumerate(np.sort(steps[live])[::-1]):
        side = float(np.exp(volume / (live.sum() - held)))
        if side >= step:
            break
        volume -= np.log(step)
    return side


def _crowd(sites: Sites, layout: Layout, progress: Progress) -> int:
    """The median, over the sites, of the count in their own cell."""
    places = sites.places
    if fits_table(layout, len(places)):
        counts = count_in_table(places, layout, None, progress)[:-1]
        counts = counts[counts > 1]
    else:
        counts = bin_places(places, None, layout, progress).counts.astype(np.int32)
    falling = np.sort(counts)[::-1]
    middle = np.searchsorted(np.cumsum(falling), sites.in_bulk / 2, side="right")
    return int(falling[middle]) if middle < len(falling) else 1
