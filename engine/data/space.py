"""The three forms of a point: the file's values, the shown axes, and measured coordinates."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.data.far import find_bulk
from gridlens.engine.data.geometry import MAX_COLUMNS, Geometry, transform_names
from gridlens.engine.data.ranges import Box, column_quantiles, column_range
from gridlens.engine.data.sphere import EARTH_RADIUS, Chart, from_globe, to_globe
from gridlens.engine.messages import GridLensError

LARGEST = 1e100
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
        if not any(name in _FORWARD for name in self.transforms) and not self._needs_wrap(values):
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
        if self.geographic:
            return self.measure(to_globe(shown), shown)
        return _divide(shown, self.units) if any(unit != 1 for unit in self.units) else shown

    def measure(self, globe: FloatArray, shown: FloatArray) -> FloatArray:
        """`to_coords` for places that are on the globe already."""
        places = self.chart.project(globe) if self.chart else globe
        if len(self.units) == 2:
            return places
        return np.hstack([places, _divide(shown[:, 2:], self.units[2:])])

    def to_shown(self, coords: FloatArray) -> FloatArray:
        if not self.geographic:
            return np.asarray(coords * self.units)
        globe = self.chart.lift(coords[:, :2]) if self.chart else coords[:, :3]
        rest = coords[:, 2 if self.chart else 3 :]
        return self._wrap(np.hstack([from_globe(globe), rest]) * self.units)

    def _needs_wrap(self, values: FloatArray) -> bool:
        if not self.geographic or not len(values):
            return False
        low, high = column_range(np.require(values, np.float64, ["C", "W"]))
        return not self.meridian - 180 <= low[0] <= high[0] <= self.meridian + 180

    def _wrap(self, shown: FloatArray) -> FloatArray:
        if self.geographic:
            shown[:, 0] -= 360 * np.round((shown[:, 0] - self.meridian) / 360)
        return shown


def choose_space(
    values: FloatArray, geometry: Geometry, whole: Box
) -> tuple[Space, FloatArray, FloatArray]:
    """Return the space, and the values in it as shown and as measured. `whole` is their range."""
    columns = values.shape[1]
    space = Space(_transforms(whole[0], geometry), (1.0,) * columns)
    check_magnitude(space.show(np.array(whole)))
    if not geometry.geographic:
        shown = space.show(values)
        space = replace(space, units=_spreads(shown)) if geometry.scale else space
        return space, shown, space.to_coords(shown)
    if (np.abs(whole)[:, :2] > (360, 90)).any():
        raise GridLensError(
            "Longitude (first) must lie within ±360 degrees, and latitude (second) within ±90."
        )
    globe = to_globe(values)
    space = _on_earth(space, globe, eastward=whole[0][0] >= 0 and whole[1][0] > 180)
    shown = space.show(values)
    if columns > 2:
        # No unit relates a further column to metres, so it gets the spread of the places.
        places = max(_spreads(space.chart.project(globe) if space.chart else globe))
        units = (spread / places for spread in _spreads(shown[:, 2:]))
        space = replace(space, units=(1.0, 1.0, *units))
    return space, shown, space.measure(globe, shown)


def check_magnitude(corners: FloatArray) -> None:
    """Refuse a box, given as two rows, in which squared distances would overflow or vanish."""
    for column, (low, high) in enumerate(corners.T.tolist(), start=1):
        if max(-low, high) > LARGEST:
            raise GridLensError(
                "Coordinate {number} has values beyond ±1e100, too large to measure."
                " Remove those rows, or use asinh.",
                number=column,
            )
        if 0 < high - low < 1 / LARGEST:
            raise GridLensError(
                "Coordinate {number} varies by less than 1e-100, too little to measure."
                " Use other units, or log.",
                number=column,
            )


def _transforms(least: FloatArray, geometry: Geometry) -> tuple[str, ...]:
    names = transform_names(geometry, len(least))
    if geometry.geographic and names[:2] != ("none", "none"):
        raise GridLensError("Longitude and latitude cannot be transformed.")
    for column, name in enumerate(names):
        if name == "log" and least[column] <= 0:
            raise GridLensError(
                "Coordinate {number} has values of zero or less, which have no log. Use asinh.",
                number=column + 1,
            )
    return names


def _on_earth(space: Space, globe: FloatArray, eastward: bool) -> Space:
    """Choose between a chart and the globe. `eastward` longitudes are written as 0 to 360."""
    bulk = find_bulk(globe)
    middle = (bulk.low + bulk.high) / 2
    longitude, latitude = from_globe(middle[None])[0].tolist()
    if np.linalg.norm(bulk.high - middle) <= np.radians(CHART_DEGREES) * EARTH_RADIUS:
        meridian = longitude % 360 if eastward else longitude
        return replace(space, geographic=True, chart=Chart(longitude, latitude), meridian=meridian)
    if len(space.units) == MAX_COLUMNS:
        raise GridLensError("Places across the globe can take at most three further columns.")
    return replace(space, geographic=True, meridian=180.0 if eastward else 0.0)


def _spreads(columns: FloatArray) -> tuple[float, ...]:
    """The width of each column's middle 90%, which far points do not move."""
    low, high = column_quantiles(columns, 0.05)
    pairs = enumerate(high - low)
    return tuple(float(middle or np.ptp(columns[:, column]) or 1) for column, middle in pairs)


def _divide(columns: FloatArray, units: tuple[float, ...]) -> FloatArray:
    """`columns / units`, which numpy does slowly when rows are short."""
    scaled = np.empty(columns.shape)

    def divide(start: int, stop: int) -> None:
        with np.errstate(over="ignore"):  # infinity is refused later, with a message
            for column, unit in enumerate(units):
                np.divide(columns[start:stop, column], unit, out=scaled[start:stop, column])

    WORKERS.slices(divide, len(columns))
    return scaled
