"""What chance alone would put in a window: the background rate, and how much masses vary."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.boundaries.projection import HOMES, FlatPoints
from gridlens.engine.methods.boundaries.resolution import Distinct
from gridlens.engine.spatial.binning import count_in_table
from gridlens.engine.spatial.grid import fits_table
from gridlens.engine.spatial.grid_frame import GridFrame

BLOCK = {2: 8, 3: 4}  # cells along a block, which then has 64
FAINT = 0.2  # of the typical density: anything denser is a shape
TELLING = 8  # a block that expects this mass is hardly ever empty by chance
STRAYS = 0.001  # the share of points at either end of an axis that may not stretch the box
_HEAVY = 0.99  # the quantile at which masses are winsorised
_FEW_BLOCKS = 25
_BINS = 4096


class Chance(NamedTuple):
    background: float
    dispersion: float


def measure_chance(
    flat: FlatPoints, distinct: Distinct, cells: GridFrame, progress: Progress
) -> Chance:
    """Masses are in ordinary points: the mean of the weights that are not zero."""
    scale = flat.weighted_share
    typical = dispersion = 1.0
    if distinct.masses is not None:
        heavy = int(_HEAVY * (len(distinct.masses) - 1))
        masses = np.partition(distinct.masses, heavy)
        progress.check()
        masses[heavy:] = masses[heavy]
        typical = float(masses.mean()) * scale
        # Fewer digits drop the rounding errors, which depend on the order of the rows.
        dispersion = float(np.float32(np.einsum("n,n", masses, masses) / masses.sum() * scale))
    boxes = HOMES if flat.seamed else [_trimmed_box(flat, distinct, progress)]

    def rate_in(side: float) -> tuple[float, int]:
        """The mass per cell in the quiet blocks of `side` cells, and the number of all blocks."""
        width = side * cells.width
        parts = [_block_masses(flat, low, high, width, progress) for low, high in boxes]
        blocks = np.sort(np.concatenate(parts)) * scale
        return _quiet_mean(blocks, dispersion) / side**flat.axes, len(blocks)

    rate, _ = rate_in(BLOCK[flat.axes])
    if 0 < rate * BLOCK[flat.axes] ** flat.axes < TELLING * dispersion:
        # Blocks this small cannot tell a sparse shape in empty space from a background.
        again, blocks = rate_in(np.ceil((TELLING * dispersion / rate) ** (1 / flat.axes)))
        rate = min(rate, again) if blocks >= _FEW_BLOCKS else rate
    return Chance(rate if rate < FAINT * typical else 0.0, dispersion)


def _trimmed_box(
    flat: FlatPoints, distinct: Distinct, progress: Progress
) -> tuple[FloatArray, FloatArray]:
    """The box that a background would fill: the bulk's, without its outermost few places."""
    low, high, _ = flat.bulk
    width = np.maximum((high - low) / _BINS, 1e-300)
    shapes = np.where(np.eye(flat.axes), _BINS, 1)  # for a histogram along each axis
    frames = (GridFrame(low, width * _BINS / shape, shape, high) for shape in shapes)
    counts = [count_in_table(distinct.places, frame, None, progress)[:-1] for frame in frames]
    running, few = np.cumsum(counts, axis=1), max(STRAYS * distinct.in_bulk, 3)
    first, last = (running <= few).sum(axis=1), (running < distinct.in_bulk - few).sum(axis=1) + 1
    return low + first * width, low + last * width


def _block_masses(
    flat: FlatPoints, low: FloatArray, high: FloatArray, width: FloatArray, progress: Progress
) -> FloatArray:
    """The mass of each whole block in a box, unless the blocks far outnumber the points."""
    shape = np.floor((high - low) / width).astype(np.int64)
    frame = GridFrame(low, width, shape, low + shape * width)
    if shape.min() < 1 or not fits_table(frame, len(flat.places)):
        return np.empty(0)
    slots = None if flat.weights is None else np.empty(len(flat.places), np.int32)
    counts = count_in_table(flat.places, frame, slots, progress)
    masses = counts if slots is None else np.bincount(slots, flat.weights, len(counts))
    return masses[:-1].astype(np.float64)


def _quiet_mean(ascending: FloatArray, dispersion: float) -> float:
    """A sigma-clipped mean: from the 10th percentile, drop blocks over 2 Poisson errors above."""
    if not len(ascending):
        return 0.0
    running, mean = np.cumsum(ascending), float(ascending[len(ascending) // 10])
    for _ in range(10):
        most = mean + 2 * np.sqrt(dispersion * mean) + dispersion
        quiet = int(np.searchsorted(ascending, most, side="right"))
        mean = float(running[quiet - 1] / quiet)
    return mean
