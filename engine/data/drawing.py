"""Points drawn by hand: what each tool adds or removes, and the table that holds them.

A tool's tip is an ellipse, given by its two radii, that moves along a segment.
"""

import numpy as np
from numpy.random import Generator

from gridlens.engine.arrays import FloatArray
from gridlens.engine.data.bulk import Bulk
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import Points, Space
from gridlens.engine.files.read import table_from_columns
from gridlens.engine.files.table import Table

MOST_POINTS = 50_000  # each stroke keeps a copy, to be undone
NAMES = "x", "y"
# Nothing is left to guess, or a long thin stroke would change how distance is measured.
GEOMETRY = Geometry(geographic=False, scale=False, keep_placeholders=True)

_NONE = np.empty((0, 2))
BLANK = Points(
    _NONE,
    _NONE,
    None,
    Space(("none", "none"), (1.0, 1.0)),
    Bulk(np.zeros(2), np.array([100.0, 80.0]), np.empty(0, np.int64)),
)


def drawn_table(name: str, places: FloatArray = _NONE) -> Table:
    return table_from_columns(name, dict(zip(NAMES, places.T.copy(), strict=True)))


def brushed(
    start: FloatArray, end: FloatArray, radii: FloatArray, count: int, random: Generator
) -> FloatArray:
    """Uniform across the stroke, so that it has sharp edges and no ridge along its middle."""
    way = (end - start) / radii
    across = np.array([-way[1], way[0]]) / (np.hypot(*way) or 1) * radii
    along, aside = random.random((2, count, 1))
    return _rounded(start + along * (end - start) + (2 * aside - 1) * across, radii)


def sprayed(
    start: FloatArray, end: FloatArray, radii: FloatArray, count: int, random: Generator
) -> FloatArray:
    """Gaussian, with the tip's rim at two standard deviations."""
    middles = start + random.random((count, 1)) * (end - start)
    return _rounded(middles + random.normal(size=(count, 2)) * radii / 2, radii)


def erased(places: FloatArray, start: FloatArray, end: FloatArray, radii: FloatArray) -> FloatArray:
    """The places that the tip never touches."""
    way, offsets = (end - start) / radii, (places - start) / radii
    along = np.clip((offsets * way).sum(axis=1) / (way @ way or 1), 0, 1)
    return places.compress(~(np.hypot(*(offsets - along[:, None] * way).T) <= 1), axis=0)


def _rounded(places: FloatArray, radii: FloatArray) -> FloatArray:
    """To a thousandth of the tip or finer: short in a file, and too fine to show as a lattice."""
    return np.round(places, min(3 - int(np.floor(np.log10(radii.min()))), 15))
