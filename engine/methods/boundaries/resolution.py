"""How fine a grid the points support. Copies add mass, but neither detail nor evidence."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.boundaries.projection import FlatPoints
from gridlens.engine.spatial.grid_frame import flat_frame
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
