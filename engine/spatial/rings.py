"""The globe cut into rings of latitude, and each ring into near-square cells of equal area."""

import math
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.kernel import inline, kernel


class Rings(NamedTuple):
    columns: Int64Array  # the number of cells in each ring, from the south pole; empty off a globe
    edges: FloatArray  # the latitudes between rings, both poles included
    west: float  # the longitude at which every ring starts


NO_RINGS = Rings(np.empty(0, np.int64), np.empty(0), 0.0)


def cut_globe(count: int, west: float) -> Rings:
    middles = (np.arange(count) + 0.5) * np.pi / count
    columns = np.rint(2 * count * np.sin(middles)).astype(np.int64)
    # Area is proportional to the sine of latitude, so these edges make all cells equal.
    shares = np.concatenate([[0], np.cumsum(columns)]) / columns.sum()
    return Rings(columns, np.degrees(np.arcsin(2 * shares - 1)), west)


@kernel
def place_in_rings(rings: Rings, degrees: FloatArray, places: FloatArray) -> None:
    """Write each point's ring and column into the first two columns of `places`."""
    columns, edges, west = rings
    last = len(columns) - 1
    for point in range(len(degrees)):
        latitude = degrees[point, 1]
        ring = min(int((latitude + 90) * (len(columns) / 180)), last)
        while ring > 0 and latitude < edges[ring]:
            ring -= 1
        while ring < last and latitude >= edges[ring + 1]:
            ring += 1
        turns = 0.0 if abs(latitude) == 90 else (degrees[point, 0] - west) / 360
        places[point, 0] = ring
        places[point, 1] = min(int((turns - math.floor(turns)) * columns[ring]), columns[ring] - 1)


@inline
def touching_columns(column: int, own: int, other: int) -> tuple[int, int]:
    """The first and last cell, in a ring of `other`, that touch a cell in a ring of `own`.

    They may lie past either end of the ring, but never go round more than once.
    """
    first = (column * other - 1) // own
    return first, min((column + 1) * other // own, first + other - 1)
