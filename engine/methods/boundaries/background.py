"""What chance alone would put in a window: the background rate, and how much masses vary."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.boundaries.projection import HOMES, Sheet
from gridlens.engine.methods.boundaries.resolution import Sites
from gridlens.engine.spatial.binning import count_in_table
from gridlens.engine.spatial.grid import fits_table
from gridlens.engine.spatial.grid_frame import GridFrame

BLOCK = {2: 8, 3: 4}  # cells along a block, which then has 64
FAINT = 0.2  # of the typical density: anything denser is a shape
TELLING = 8  # a block that expects this mass is hardly ever empty by chance
STRAYS = 0.001  # the share of points at either end of an axis that may not stretch the field
_HEAVY = 0.99  # the quantile past which a site is an exception
_FEW_BLOCKS = 25
_BINS = 4096


class Chance(NamedTuple):
    background: float
    dispersion: float


def measure_chance(sheet: Sheet, sites: Sites, cells: GridFrame, progress: Progress) -> Chance:
    """Masses are in ordinary points: the mean of the weights that are not zero."""
    scale = sheet.weighted_share
    typical = dispersion = 1.0
    if sites.masses is not None:
        heavy = int(_HEAVY * (len(sites.masses) - 1))
        masses = np.partition(sites.masses, heavy)
        progress.check()
        masses[heavy:] = masses[heavy]
        typical = float(masses.mean()) * scale
        # Fewer digits drop the rounding errors, which depend on the order of the rows.
        dispersion = float(np.float32(np.einsum("n,n", masses, masses) / masses.sum() * scale))
    fields = HOMES if sheet.seamed else [_field(sheet, sites)]

    def rate_in(side: float) -> tuple[float, int]:
        """The mass per cell in the quiet blocks of `side` cells, and the number of all blocks."""
        width = side * cells.width
        parts = [_block_masses(sheet, low, high, width, progress) for low, high in fields]
        blocks = np.sort(np.concatenate(parts)) * scale
        return _quiet_mean(blocks, dispersion) / side**sheet.axes, len(blocks)

    rate, _ = rate_in(BLOCK[sheet.axes])
    if 0 < rate * BLOCK[sheet.axes] ** sheet.axes < TELLING * dispersion:
        # Blocks this small cannot tell a sparse shape in empty space from a background.
        again, blocks = rate_in(np.ceil((TELLING * dispersion / rate) ** (1 / sheet.axes)))
        rate = min(rate, again) if blocks >= _FEW_BLOCKS else rate
    return Chance(rate if rate < FAINT * typical else 0.0, dispersion)


def _field(sheet: Sheet, sites: Sites) -> tuple[FloatArray, FloatArray]:
    """The box that a background would fill: the bulk's, without its outermost few sites."""
    low, places = sheet.bulk.low, sites.places
    width = np.maximum((sheet.bulk.high - low) / _BINS, np.finfo(float).tiny)
    counts = sum(WORKERS.slices(lambda a, b: _histograms(places[a:b], low, 1 / width), len(places)))
    running = np.cumsum(counts - _histograms(places[sites.far], low, 1 / width), axis=1)
    few = max(STRAYS * sites.in_bulk, 3)
    first, last = (running <= few).sum(axis=1), (running < sites.in_bulk - few).sum(axis=1) + 1
    return low + first * width, low + last * width


def _histograms(places: FloatArray, low: FloatArray, per_unit: FloatArray) -> Int64Array:
    counts = np.zeros((len(low), _BINS), np.int64)
    _count_bins(places, low, per_unit, counts)
    return counts


@kernel
def _count_bins(
    places: FloatArray, low: FloatArray, per_unit: FloatArray, counts: Int64Array
) -> None:
    """Count the places in equal bins along each axis. The outer bins take all beyond them."""
    for point in range(len(places)):
        for axis in range(len(low)):
            place = (places[point, axis] - low[axis]) * per_unit[axis]
            counts[axis, np.uint32(max(0.0, min(_BINS - 1.0, place)))] += 1


def _block_masses(
    sheet: Sheet, low: FloatArray, high: FloatArray, width: FloatArray, progress: Progress
) -> FloatArray:
    """The mass of each whole block in a box, unless the blocks far outnumber the points."""
    shape = np.floor((high - low) / width).astype(np.int64)
    frame = GridFrame(low, width, shape, low + shape * width)
    if shape.min() < 1 or not fits_table(frame, len(sheet.places)):
        return np.empty(0)
    slots = None if sheet.weights is None else np.empty(len(sheet.places), np.int32)
    counts = count_in_table(sheet.places, frame, slots, progress)
    masses = counts if slots is None else np.bincount(slots, sheet.weights, len(counts))
    return masses[:-1].astype(np.float64)


def _quiet_mean(ascending: FloatArray, dispersion: float) -> float:
    """The mean of the blocks that hold no more than chance would add to the quietest ones."""
    if not len(ascending):
        return 0.0
    running, mean = np.cumsum(ascending), float(ascending[len(ascending) // 10])
    for _ in range(10):
        most = mean + 2 * np.sqrt(dispersion * mean) + dispersion
        quiet = int(np.searchsorted(ascending, most, side="right"))
        mean = float(running[quiet - 1] / quiet)
    return mean
