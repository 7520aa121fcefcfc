"""How fine a grid the points support."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import inline, kernel
from gridlens.engine.compute.parallel import GRAIN, WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.boundaries.projection import Sheet
from gridlens.engine.spatial.binning import count_in_table
from gridlens.engine.spatial.grid import bin_places, fits_table
from gridlens.engine.spatial.grid_frame import GridFrame, flat_frame
from gridlens.engine.spatial.spacing import (
    PROBE,
    finest_side,
    median_crowd,
    side_holding,
    value_steps,
)

MOSTLY_DISTINCT = 0.85  # with this many sites for each point, the copies do not matter
_SAMPLE = 4096  # sites, whose count is then right to 1.6%
_SURELY_DISTINCT = 0.93  # five such errors above MOSTLY_DISTINCT


class Sites(NamedTuple):
    places: FloatArray
    masses: FloatArray | None  # None when each holds one point
    far: Int64Array  # the rows outside the bulk, which must not sway what is measured

    @property
    def in_bulk(self) -> int:
        return max(len(self.places) - len(self.far), 1)


def find_sites(sheet: Sheet, progress: Progress) -> Sites:
    """Merge equal points, and leave out those without weight."""
    places, weights, far = sheet.places, sheet.weights, sheet.bulk.far
    masses = weights if _mostly_distinct(places, progress) else _merge(places, weights, progress)
    if masses is None:
        return Sites(places, None, far)
    kept = np.flatnonzero(masses > 0)
    progress.check()
    if len(kept) >= (MOSTLY_DISTINCT if weights is None else 1) * len(places):
        return Sites(places, weights, far)
    return Sites(
        places.take(kept, axis=0), masses[kept], np.searchsorted(kept, far[masses[far] > 0])
    )


def _mostly_distinct(places: FloatArray, progress: Progress) -> bool:
    """Count the sites whose hash is small. Unlike a sample of rows, that ignores their order."""
    if len(places) <= _SAMPLE:
        return False
    limit = 2**63 * _SAMPLE // len(places)

    def sample(start: int, stop: int) -> Int64Array:
        found = np.empty(stop - start, np.int64)
        return found[: _small_hashes(places[start:stop].view(np.int64), limit, found)].copy()

    hashes = np.concatenate(WORKERS.blocks(sample, len(places), progress))
    return len(np.unique(hashes)) >= _SURELY_DISTINCT * _SAMPLE


def _merge(places: FloatArray, weights: FloatArray | None, progress: Progress) -> FloatArray:
    """Each site's mass at its first point, and zero at the others."""
    table = np.zeros(1 << (len(places) * 3 // 2).bit_length(), np.int32)
    masses = np.zeros(len(places))
    for first in range(0, len(places), GRAIN):
        progress.check()
        stop = min(first + GRAIN, len(places))
        part = np.ones(stop - first) if weights is None else weights[first:stop]
        _add_to_first(places.view(np.int64), part, first, table, masses)
    return masses


@inline
def _hash(bits: Int64Array, point: int) -> int:
    mixed = 0
    for axis in range(bits.shape[1]):
        value = bits[point, axis] if bits[point, axis] << 1 else 0  # -0.0 is 0.0
        mixed = (mixed ^ value ^ (value >> 32)) * 0x2545F4914F6CDD1D + 1
        mixed = (mixed ^ (mixed >> 29)) * 0x5851F42D4C957F2D
    return mixed & (2**63 - 1)


@kernel
def _small_hashes(bits: Int64Array, limit: int, found: Int64Array) -> int:
    """List the points' hashes that are under `limit`, and return how many."""
    count = 0
    for point in range(len(bits)):
        value = _hash(bits, point)
        if value < limit:
            found[count] = value
            count += 1
    return count


@kernel
def _add_to_first(
    bits: Int64Array, weights: FloatArray, first: int, table: Int32Array, masses: FloatArray
) -> None:
    """Add the weights of the points from `first` on. `table` hashes sites to a point plus one."""
    mask = len(table) - 1
    for point in range(first, first + len(weights)):
        value = _hash(bits, point)
        at = (value >> 30) & mask
        while table[at] and _hash(bits, table[at] - 1) != value:
            at = (at + 1) & mask
        if not table[at]:
            table[at] = point + 1
        masses[table[at] - 1] += weights[point - first]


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
        crowd = _crowd(sites, flat_frame(sheet.bulk, widths), progress)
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
    probe = flat_frame(sheet.bulk, side * steps, shift=0.5 / side)
    return bool(_crowd(sites, probe, progress) >= side**sheet.axes)


def _crowd(sites: Sites, frame: GridFrame, progress: Progress) -> int:
    """The median, over the sites, of the count in their own cell."""
    if fits_table(frame, len(sites.places)):
        counts = count_in_table(sites.places, frame, None, progress)[:-1]
    else:
        counts = bin_places(sites.places, None, frame, progress).counts.astype(np.int32)
    return median_crowd(counts, sites.in_bulk)
