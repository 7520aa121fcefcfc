"""Small antialiased shapes, prepared for each place that a point can take within a pixel."""

import math
from functools import lru_cache

import numpy as np

from gridlens.engine.arrays import ByteArray, FloatArray
from gridlens.engine.methods.marks import Shape

PHASES = 4  # along each axis of a pixel
SOLID = 128  # in a marker, values below this are its halo and those from here up its ink


def point_radius(visible: float, area: float) -> float:
    """Points grow as they get fewer. Both are in the window's pixels, to a tenth of one."""
    crowding = max(visible, 1) / area * 4000
    return round(min(max(4.0 * float(crowding**-0.2), 0.8), 4.0), 1)


def _depth(shape: Shape, radius: float, stroke: float, reach: int) -> FloatArray:
    """How far each pixel lies inside the shape: (phase down, phase across, row, column)."""
    offsets = np.arange(-reach, reach + 1) + 0.5 - (np.arange(PHASES)[:, None] + 0.5) / PHASES
    y, x = offsets[:, None, :, None], offsets[None, :, None, :]
    depth: FloatArray = radius - np.hypot(x, y)
    if shape == "ring":
        return stroke / 2 - np.abs(depth)
    if shape == "cross":
        depth = np.minimum(depth, stroke / 2 - np.abs(np.abs(x) - np.abs(y)) / math.sqrt(2))
    return depth


@lru_cache(64)
def discs(radii: tuple[float, ...], full: int) -> ByteArray:
    """One disc for each radius, with `full` where a pixel is wholly covered."""
    reach = math.ceil(max(radii) - 0.13)
    cover = [np.clip(_depth("dot", radius, 0, reach) + 0.5, 0, 1) for radius in radii]
    return np.asarray(np.rint(np.stack(cover) * full), np.uint8)


@lru_cache(64)
def marker(shape: Shape, radius: float, stroke: float, halo: float) -> ByteArray:
    """A shape within a halo. Where two overlap, the greater value is the right one."""
    reach = math.ceil(radius + halo + (stroke / 2 if shape == "ring" else 0))
    depth = _depth(shape, radius, stroke, reach)
    ink, rim = (np.clip(depth + extra + 0.5, 0, 1) * (SOLID - 1) for extra in (0, halo))
    return np.asarray(np.rint(np.where(ink > 0, SOLID + ink, rim)), np.uint8)
