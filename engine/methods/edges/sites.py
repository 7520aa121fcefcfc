"""The distinct places that points occupy. Copies add mass, but neither detail nor evidence."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import inline, kernel
from gridlens.engine.compute.parallel import GRAIN, WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.edges.sheet import Sheet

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
