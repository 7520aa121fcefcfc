"""Where the points are seen from, and the orthographic projection that follows."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.data.points import Points
from gridlens.engine.render.view import View, around, units_of
from gridlens.engine.settings import Number

AZIMUTH = Number("Azimuth", "", -360, 360)
ELEVATION = Number("Elevation", "", -90, 90)
THINNEST = 0.12  # of the box's longest side; a thinner one is stretched to this
PADDING = 0.03  # of each side, at both ends
HOME = 2.4, 2.05  # the box lies within the unit sphere, and its ticks need room
CORNERS = np.array(list(product((-1.0, 1.0), repeat=3)))


@dataclass(frozen=True)
class Camera:
    """At azimuth 0 and elevation 90, it sees the flat picture. Angles are in degrees."""

    azimuth: float = 30.0
    elevation: float = 25.0
    shift: tuple[float, float] = (0.0, 0.0)  # where the middle of the box is seen
    reversed: bool = False  # the third axis falls

    @property
    def rotation(self) -> FloatArray:
        """Its rows point across, up, and towards the viewer."""
        angles = np.radians((self.azimuth, self.elevation))
        (cos_a, cos_e), (sin_a, sin_e) = np.cos(angles), np.sin(angles)
        return np.array(
            [
                (cos_a, sin_a, 0),
                (-sin_a * sin_e, cos_a * sin_e, cos_e),
                (sin_a * cos_e, -cos_a * cos_e, sin_e),
            ]
        )

    def turned(self, azimuth: float, elevation: float, pivot: FloatArray) -> Camera:
        """By so many degrees. The pivot, a place in the unit sphere, keeps still in the picture."""
        new = replace(
            self,
            azimuth=(self.azimuth + azimuth + 180) % 360 - 180,
            elevation=min(max(self.elevation + elevation, -90.0), 90.0),
        )
        x, y = (self.shift + (self.rotation - new.rotation)[:2] @ pivot).tolist()
        return replace(new, shift=(x, y))


@dataclass(frozen=True, eq=False)
class Projection:
    """From three of the shown axes to the picture's plane, and to a depth that rises forwards."""

    camera: Camera
    axes: tuple[int, int, int]
    middle: FloatArray  # of the box around the bulk
    half: FloatArray  # of its sides
    scale: FloatArray  # takes the box into the unit sphere; negative on an axis that falls
    titles: tuple[str, ...]
    dated: tuple[bool, ...]

    @property
    def matrix(self) -> FloatArray:
        return self.camera.rotation * self.scale

    @property
    def affine(self) -> FloatArray:
        """For kernels: `matrix`, and beside it what to add. It applies to offsets from `middle`."""
        return np.column_stack([self.matrix, (*self.camera.shift, 0)])

    @property
    def home(self) -> View:
        return around(*self.camera.shift, *HOME)

    @property
    def reach(self) -> float:
        """The depth of the box's nearest corner."""
        return float(np.abs(self.matrix[2]) @ self.half)

    def __call__(self, places: FloatArray) -> FloatArray:
        """(..., 3) places on `axes`, as across, up and depth."""
        # einsum keeps clear of BLAS, whose threads would compete with the rasteriser's.
        turned = np.einsum("ij,...j", self.matrix, places - self.middle)
        return np.asarray(turned + np.append(self.camera.shift, 0))

    def flat(self, shown: FloatArray) -> FloatArray:
        """(..., columns) places on all the shown axes, as across and up."""
        return np.ascontiguousarray(self(shown.take(self.axes, axis=-1))[..., :2])

    def in_sphere(self, seen: FloatArray) -> FloatArray:
        """The place, for `Camera.turned`, that is seen so far across, up and deep."""
        return np.asarray((seen - np.append(self.camera.shift, 0)) @ self.camera.rotation)

    def view_of(self, low: FloatArray, high: FloatArray, cell: FloatArray | None) -> View:
        """Around a box on all the shown axes, and the same from every side.

        Given the sides of a `cell`, the box's corners may be cut off so that cells stay readable.
        """
        x, y = self.flat(low / 2 + high / 2).tolist()
        whole = float(np.linalg.norm((high - low).take(self.axes) * self.scale))
        most = np.inf if cell is None else 3 * np.linalg.norm(cell.take(self.axes) * self.scale)
        side = float(np.clip(most, 0.45 * whole, 1.25 * whole))
        return around(x, y, side, side)

    def sight(self, corners: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The two rows that alone project, and corners in the picture on its plane."""
        rows = self.matrix[:2]
        return rows, corners - self.camera.shift + rows @ self.middle


def projection_of(
    points: Points,
    axes: tuple[int, int, int],
    camera: Camera,
    reverse: tuple[bool, bool] = (False, False),
    titles: tuple[str, ...] = (),
    dated: tuple[int, ...] = (),
) -> Projection:
    """True to scale, as distances are measured, unless the box would be a sheet or a needle."""
    low, high = (corner.take(axes) for corner in points.shown_box)
    units = np.array([*units_of(points, axes[:2]), units_of(points, axes[1:])[1]])
    middle, half = low / 2 + high / 2, (high / 2 - low / 2) * (1 + 2 * PADDING)
    sides = np.maximum(half / units, THINNEST * ((half / units).max() or 1))
    half = np.where(half > 0, half, np.maximum(np.abs(middle) / 100, 0.5))
    signs = np.where((*reverse, camera.reversed), -1, 1)
    return Projection(
        camera,
        axes,
        middle,
        half,
        signs * sides / np.linalg.norm(sides) / half,
        tuple(titles[axis] if axis < len(titles) else "" for axis in axes),
        tuple(axis in dated for axis in axes),
    )
