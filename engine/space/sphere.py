"""Longitude and latitude in degrees, to metres and back."""

from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import FloatArray

EARTH_RADIUS = 6_371_008.8  # the mean radius, in metres
METRES_PER_DEGREE = EARTH_RADIUS * np.pi / 180


def to_globe(degrees: FloatArray) -> FloatArray:
    """Place longitudes and latitudes in three dimensions, in metres from the Earth's centre."""
    longitude, latitude = np.radians(degrees[:, 0]), np.radians(degrees[:, 1])
    ring = np.cos(latitude)
    unit = np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
    return np.asarray(EARTH_RADIUS * unit)


def from_globe(globe: FloatArray) -> FloatArray:
    x, y, z = globe.T
    return np.column_stack(np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))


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
        east, north, up = np.einsum("ij,nj->in", self._axes(), globe)
        stretch = np.sqrt(2 / np.maximum(1 + up / EARTH_RADIUS, 1e-12))
        return np.column_stack([east * stretch, north * stretch])

    def lift(self, flat: FloatArray) -> FloatArray:
        """The inverse of `project`."""
        squared = (flat**2).sum(axis=1) / EARTH_RADIUS**2
        shrink = np.sqrt(np.maximum(1 - squared / 4, 0))
        local = np.column_stack([flat * shrink[:, None], EARTH_RADIUS * (1 - squared / 2)])
        return np.asarray(np.einsum("ni,ij->nj", local, self._axes()))
