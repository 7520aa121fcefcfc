"""Longitude and latitude in degrees, to metres and back."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.kernel import inline, kernel
from gridlens.engine.compute.parallel import WORKERS

EARTH_RADIUS = 6_371_008.8  # the mean radius, in metres
METRES_PER_DEGREE = EARTH_RADIUS * np.pi / 180
_SINE_SERIES = tuple((-1) ** term / math.factorial(2 * term + 1) for term in range(10, -1, -1))


@inline
def _sine(degrees: float) -> float:
    """Unlike the C library's, this runs on vector units, and is 0 at exactly 180 degrees."""
    angle = degrees - 360 * np.rint(degrees * (1 / 360))
    angle = max(min(angle, 180 - angle), -180 - angle) * (math.pi / 180)
    total = 0.0
    for factor in _SINE_SERIES:
        total = total * (angle * angle) + factor
    return float(total * angle)


@kernel
def _place_on_globe(degrees: FloatArray, globe: FloatArray) -> None:
    """From flat pairs of longitude and latitude to flat triples of metres."""
    for point in range(len(degrees) // 2):
        longitude, latitude = degrees[2 * point], degrees[2 * point + 1]
        ring = EARTH_RADIUS * _sine(90 - latitude)
        globe[3 * point] = ring * _sine(90 - longitude)
        globe[3 * point + 1] = ring * _sine(longitude)
        globe[3 * point + 2] = EARTH_RADIUS * _sine(latitude)


@kernel
def _place_on_chart(globe: FloatArray, axes: FloatArray, flat: FloatArray) -> None:
    """From flat triples on the globe to flat pairs. `axes` are the chart's east, north and up."""
    for point in range(len(globe) // 3):
        x, y, z = globe[3 * point], globe[3 * point + 1], globe[3 * point + 2]
        rise = 1 + (axes[6] * x + axes[7] * y + axes[8] * z) * (1 / EARTH_RADIUS)
        stretch = math.sqrt(2 / max(rise, 1e-12))
        east = (axes[0] * x + axes[1] * y + axes[2] * z) * stretch
        flat[2 * point] = east if rise > 1e-12 else 2 * EARTH_RADIUS  # the antipode is on the rim
        flat[2 * point + 1] = (axes[3] * x + axes[4] * y + axes[5] * z) * stretch


def _flat(rows: FloatArray) -> FloatArray:
    return np.require(rows, np.float64, ["C", "W"]).ravel()


def to_globe(degrees: FloatArray) -> FloatArray:
    """Place longitudes and latitudes in three dimensions, in metres from the Earth's centre."""
    globe = np.empty((len(degrees), 3))
    WORKERS.slices(
        lambda a, b: _place_on_globe(_flat(degrees[a:b, :2]), globe[a:b].ravel()), len(globe)
    )
    return globe


def from_globe(globe: FloatArray) -> FloatArray:
    x, y, z = globe.T
    angles: FloatArray = np.column_stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))])
    return np.degrees(angles)


@dataclass(frozen=True)
class Chart:
    """Lambert's equal-area map around one place, in metres east and north of it."""

    longitude: float
    latitude: float

    def _axes(self) -> FloatArray:
        """East, north and up at the centre."""
        lon, lat = self.longitude, self.latitude
        return to_globe(np.array([[lon + 90, 0.0], [lon, lat + 90], [lon, lat]])) / EARTH_RADIUS

    def project(self, globe: FloatArray) -> FloatArray:
        axes, flat = self._axes().ravel(), np.empty((len(globe), 2))
        WORKERS.slices(
            lambda a, b: _place_on_chart(_flat(globe[a:b]), axes, flat[a:b].ravel()), len(flat)
        )
        return flat

    def lift(self, flat: FloatArray) -> FloatArray:
        """The inverse of `project`."""
        squared = (flat**2).sum(axis=1) / EARTH_RADIUS**2
        shrink = np.sqrt(np.maximum(1 - squared / 4, 0))
        local = np.column_stack([flat * shrink[:, None], EARTH_RADIUS * (1 - squared / 2)])
        return np.asarray(np.einsum("ni,ij->nj", local, self._axes()))


def wrapped(longitudes: Any, meridian: Any) -> Any:
    """The same longitudes, within 180 degrees of a meridian."""
    return longitudes - 360 * np.round((longitudes - meridian) / 360)
