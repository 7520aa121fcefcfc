"""What the points support: how fine a grid, and what chance alone would put in a window.

Copies add mass, but neither detail nor evidence.
"""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.boundaries.projection import HOMES, FlatPoints
from gridlens.engine.spatial.binning import count_in_table
from gridlens.engine.spatial.grid import fits_table
from gridlens.engine.spatial.grid_frame import GridFrame, flat_frame
from gridlens.engine.spatial.hashing import count_keys, hash_places
from gridlens.engine.spatial.spacing import (
    PROBE,
    finest_side,
    median_crowd,
    side_holding,
    value_steps,
)

MOSTLY_DISTINCT = 0.85  # with this many places for each point, the copies do not matter
_SAMPLE = 4096  # places, whose count is then right to 1.6%
_SURELY_DISTINCT = 0.93  # five such errors above MOSTLY_DISTINCT
_BLURRED = 0.05  # with this share of the places in one of the finest cells, no shape is left

BLOCK = {2: 8, 3: 4}  # cells along a block, which then has 64
FAINT = 0.2  # of the typical density: anything denser is a shape
TELLING = 8  # a block that expects this mass is hardly ever empty by chance
STRAYS = 0.001  # the share of points at either end of an axis that may not stretch the box
_HEAVY = 0.99  # the quantile at which masses are winsorised
_FEW_BLOCKS = 25
_BINS = 4096


class Distinct(NamedTuple):
    places: FloatArray
    masses: FloatArray | None  # None when each holds one point
    far: Int64Array  # the rows outside the bulk, which must not sway what is measured

    @property
    def in_bulk(self) -> int:
        return max(len(self.places) - len(self.far), 1)


def find_distinct(flat: FlatPoints, progress: Progress) -> Distinct:
    """Merge equal points, and leave out those without weight."""
    places, weights, far = flat.places, flat.weights, flat.bulk.far
    masses = weights
    if not _mostly_distinct(places, progress):  # each place's mass goes to its first point
        slots, masses = np.empty(len(places), np.int32), np.zeros(len(places))
        found = count_keys(lambda rows: hash_places(places[rows]), slots, progress)
        masses[found["first"]] = found["count"] if weights is None else np.bincount(slots, weights)
    if masses is None:
        return Distinct(places, None, far)
    kept = np.flatnonzero(masses > 0)
    progress.check()
    if len(kept) >= (MOSTLY_DISTINCT if weights is None else 1) * len(places):
        return Distinct(places, weights, far)
    far = np.searchsorted(kept, far[masses[far] > 0])
    return Distinct(places.take(kept, axis=0), masses[kept], far)


def _mostly_distinct(places: FloatArray, progress: Progress) -> bool:
    """Count the places whose hash is small. Unlike a sample of rows, that ignores their order."""
    if len(places) <= _SAMPLE:
        return False
    limit = 2**63 * _SAMPLE // len(places)

    def sample(start: int, stop: int) -> Int64Array:
        hashes = hash_places(places[start:stop])
        return hashes[hashes < limit]

    hashes = np.concatenate(WORKERS.blocks(sample, len(places), progress))
    return len(np.unique(hashes)) >= _SURELY_DISTINCT * _SAMPLE


def flat_steps(flat: FlatPoints, progress: Progress) -> FloatArray:
    """The usual gap between values along each axis, or 0."""
    steps = value_steps(flat.points, progress)[flat.columns]
    return np.full(2, steps.max()) if flat.charts else steps


def side_for(
    count: float, flat: FlatPoints, distinct: Distinct, steps: FloatArray, progress: Progress
) -> float:
    """The side of a cell with `count` places, if along no axis it is narrower than `steps`."""
    lengths = flat.bulk.high - flat.bulk.low

    def crowd_in(widths: FloatArray) -> int:
        crowd = median_crowd(
            distinct.places, flat_frame(flat.bulk, widths), distinct.in_bulk, progress
        )
        blurred = crowd > max(_BLURRED * distinct.in_bulk, 4 * PROBE)
        if blurred and widths.max() <= finest_side(lengths):
            raise GridLensError(
                "The groups are too small, for the distance between them, to find their "
                "boundaries on one grid. Take one group at a time."
            )
        return crowd

    return side_holding(count, crowd_in, distinct.in_bulk, lengths, steps)


def fills_lattice(
    flat: FlatPoints, distinct: Distinct, steps: FloatArray, progress: Progress
) -> bool:
    """Whether around a typical place every combination of the columns' values occurs."""
    if not steps.all():
        return False
    side = round(PROBE ** (1 / flat.axes))
    probe = flat_frame(flat.bulk, side * steps, shift=0.5 / side)
    return bool(median_crowd(distinct.places, probe, distinct.in_bulk, progress) >= side**flat.axes)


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
