"""The three forms of a point: the file's values, the shown axes, and measured coordinates."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.space.far import find_bulk
from gridlens.engine.space.geometry import MAX_COLUMNS, Geometry
from gridlens.engine.space.sphere import EARTH_RADIUS, Chart, from_globe, to_globe

CHART_DEGREES = 15  # this far from its centre, a chart's distances are right within 1%
_FORWARD = {"log": np.log10, "asinh": np.arcsinh}
_BACKWARD: dict[str, Callable[[FloatArray], FloatArray]] = {
    "log": lambda shown: 10.0**shown,
    "asinh": np.sinh,
}


@dataclass(frozen=True)
class Space:
    """Converts (n, columns) arrays between the three forms."""

    transforms: tuple[str, ...]  # per column
    units: tuple[float, ...]  # per column: the shown length of one measured unit
    geographic: bool = False
    chart: Chart | None = None  # set when the places fit on one flat map
    meridian: float = 0.0  # shown longitudes lie within 180 degrees of it

    @property
    def globe(self) -> bool:
        """Whether the first three coordinates lie on a sphere of the Earth's radius."""
        return self.geographic and self.chart is None

    def show(self, values: FloatArray) -> FloatArray:
        if not self.geographic and not any(name in _FORWARD for name in self.transforms):
            return values
        shown = values.copy()
        for column, name in enumerate(self.transforms):
            if name in _FORWARD:
                shown[:, column] = _FORWARD[name](values[:, column])
        return self._wrap(shown)

    def to_values(self, shown: FloatArray) -> FloatArray:
        """Undo log and asinh. Longitudes stay as shown."""
        values = shown.copy()
        for column, name in enumerate(self.transforms):
            if name in _BACKWARD:
                values[:, column] = _BACKWARD[name](shown[:, column])
        return values

    def to_coords(self, shown: FloatArray) -> FloatArray:
        scaled = shown / self.units if any(unit != 1 for unit in self.units) else shown
        if not self.geographic:
            return scaled
        globe = to_globe(shown)
        return np.hstack([self.chart.project(globe) if self.chart else globe, scaled[:, 2:]])

    def to_shown(self, coords: FloatArray) -> FloatArray:
        if not self.geographic:
            return np.asarray(coords * self.units)
        globe = self.chart.lift(coords[:, :2]) if self.chart else coords[:, :3]
        rest = coords[:, 2 if self.chart else 3 :]
        return self._wrap(np.hstack([from_globe(globe), rest]) * self.units)

    def _wrap(self, shown: FloatArray) -> FloatArray:
        if self.geographic:
            shown[:, 0] -= 360 * np.round((shown[:, 0] - self.meridian) / 360)
        return shown


def choose_space(values: FloatArray, geometry: Geometry) -> tuple[Space, FloatArray, FloatArray]:
    """Return the space, and the values in it as shown and as measured."""
    columns = values.shape[1]
    space = Space(_transforms(values, geometry), (1.0,) * columns)
    if geometry.geographic:
        space = _on_earth(space, values)
    shown = space.show(values)
    if geometry.geographic and columns > 2:
        # No unit relates a further column to metres, so it gets the spread of the places.
        places = max(_spreads(space.to_coords(shown)[:, : 2 - columns]))
        units = (spread / places for spread in _spreads(shown[:, 2:]))
        space = replace(space, units=(1.0, 1.0, *units))
    elif geometry.scale and not geometry.geographic:
        space = replace(space, units=_spreads(shown))
    return space, shown, space.to_coords(shown)


def _transforms(values: FloatArray, geometry: Geometry) -> tuple[str, ...]:
    columns = values.shape[1]
    names = geometry.transforms or "none"
    names = (names,) * columns if isinstance(names, str) else names
    if len(names) != columns:
        raise GridLensError(tr("Give one transform for each of the {n} columns.", n=columns))
    if geometry.geographic and names[:2] != ("none", "none"):
        raise GridLensError(tr("Longitude and latitude cannot be transformed."))
    for column, name in enumerate(names):
        if name == "log" and values[:, column].min() <= 0:
            raise GridLensError(
                tr(
                    "Coordinate {number} has values of zero or less, which have no log. Use asinh.",
                    number=column + 1,
                )
            )
    return names


def _on_earth(space: Space, values: FloatArray) -> Space:
    if np.abs(values[:, 1]).max() > 90 or np.abs(values[:, 0]).max() > 360:
        raise GridLensError(
            tr("Longitude (first) must lie within ±360 degrees, and latitude (second) within ±90.")
        )
    bulk = find_bulk(to_globe(values))
    middle = (bulk.low + bulk.high) / 2
    longitude, latitude = from_globe(middle[None])[0].tolist()
    eastward = values[:, 0].min() >= 0 and values[:, 0].max() > 180  # written as 0 to 360
    if np.linalg.norm(bulk.high - middle) <= np.radians(CHART_DEGREES) * EARTH_RADIUS:
        meridian = longitude % 360 if eastward else longitude
        return replace(space, geographic=True, chart=Chart(longitude, latitude), meridian=meridian)
    if values.shape[1] == MAX_COLUMNS:
        raise GridLensError(tr("Places across the globe can take at most three further columns."))
    return replace(space, geographic=True, meridian=180.0 if eastward else 0.0)


def _spreads(columns: FloatArray) -> tuple[float, ...]:
    """The width of each column's middle 90%, which far points do not move."""
    low, high = np.quantile(columns, [0.05, 0.95], axis=0, method="nearest")
    whole = np.ptp(columns, axis=0)
    return tuple(float(middle or full or 1) for middle, full in zip(high - low, whole, strict=True))
