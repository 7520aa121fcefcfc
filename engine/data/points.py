"""Points in their three forms: the file's values, the shown axes, and measured coordinates."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.data.bulk import Box, Bulk, column_quantiles, column_range, find_bulk
from gridlens.engine.data.features import Wide
from gridlens.engine.data.geometry import (
    MAX_COLUMNS,
    MIN_COLUMNS,
    Geometry,
    cofactors_of,
    transform_names,
)
from gridlens.engine.data.sphere import EARTH_RADIUS, Chart, from_globe, to_globe, wrapped
from gridlens.engine.messages import GridLensError
from gridlens.engine.units import Unit

LARGEST = 1e100
CHART_DEGREES = 15  # this far from its centre, a chart's distances are right within 1%

MAX_POINTS = 500_000_000  # so that sums of weights stay exact, and 32 bits number any step
WEIGHT_STEPS = 2.0**24


@dataclass(frozen=True)
class Space:
    """Converts (n, columns) arrays between the three forms."""

    transforms: tuple[str, ...]  # per column
    units: tuple[float, ...]  # per column: the shown length of one measured unit
    geographic: bool = False
    chart: Chart | None = None  # set when the places fit on one flat map
    meridian: float = 0.0  # shown longitudes lie within 180 degrees of it
    cofactors: tuple[float, ...] = (1.0,) * MAX_COLUMNS  # per column: c in asinh(x / c)
    unit: Unit | None = None  # of measured lengths, where it is known
    window: float = 0.0  # above 0, the last column is time, and so long a span of it is near
    time_unit: Unit | None = None

    def plane(self, x: int, y: int) -> Space:
        """The transforms of two of the columns."""
        cofactors = self.cofactors[x], self.cofactors[y]
        return Space((self.transforms[x], self.transforms[y]), (1.0, 1.0), cofactors=cofactors)

    @property
    def globe(self) -> bool:
        """Whether the first three coordinates lie on a sphere of the Earth's radius."""
        return self.geographic and self.chart is None

    def show(self, values: FloatArray) -> FloatArray:
        if set(self.transforms) == {"none"} and not self._needs_wrap(values):
            return values
        shown = values.copy()
        for column, name in enumerate(self.transforms):
            if name == "log":
                shown[:, column] = np.log10(values[:, column])
            elif name == "asinh":
                with np.errstate(over="ignore"):  # infinity is refused later, with a message
                    shown[:, column] = np.arcsinh(values[:, column] / self.cofactors[column])
        return self.wrap(shown)

    def to_values(self, shown: FloatArray) -> FloatArray:
        """Undo log and asinh. Longitudes stay as shown."""
        values = shown.copy()
        for column, name in enumerate(self.transforms):
            if name == "log":
                values[:, column] = 10.0 ** shown[:, column]
            elif name == "asinh":
                values[:, column] = np.sinh(shown[:, column]) * self.cofactors[column]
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
        return self.wrap(np.hstack([from_globe(globe), rest]) * self.units)

    def _needs_wrap(self, values: FloatArray) -> bool:
        if not self.geographic or not len(values):
            return False
        low, high = column_range(np.require(values, np.float64, ["C", "W"]))
        return not self.meridian - 180 <= low[0] <= high[0] <= self.meridian + 180

    def wrap(self, shown: FloatArray) -> FloatArray:
        """Bring longitudes near the meridian, in place."""
        if self.geographic:
            shown[:, 0] = wrapped(shown[:, 0], self.meridian)
        return shown


def choose_space(
    values: FloatArray, geometry: Geometry, whole: Box
) -> tuple[Space, FloatArray, FloatArray]:
    """Return the space, and the values in it as shown and as measured. `whole` is their range."""
    columns = values.shape[1]
    space = transformed(values, geometry, whole)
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


def transformed(values: FloatArray, geometry: Geometry, whole: Box) -> Space:
    """The space that only applies log and asinh."""
    transforms, given = _transforms(whole[0], geometry), iter(cofactors_of(geometry, values))
    cofactors = tuple(next(given) if name == "asinh" else 1.0 for name in transforms)
    space = Space(transforms, (1.0,) * len(transforms), cofactors=cofactors)
    check_magnitude(space.show(np.array(whole)))
    return space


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


@dataclass(frozen=True, eq=False)
class Points:
    """All arrays are finite, C-contiguous float64 and never written to."""

    shown: FloatArray  # (n, columns): what the axes show
    coords: FloatArray  # (n, axes): where distance is Euclidean; the same array when it can be
    weights: FloatArray | None  # with a mean of 1, or about that in a subset
    space: Space
    bulk: Bulk  # of `coords`
    masses: FloatArray | None = None  # the weights as they were given
    wide: Wide | None = None  # if it is set, `shown` and `coords` are only a map of these

    def __len__(self) -> int:
        return len(self.coords)

    def subset(self, rows: Int64Array) -> Points:
        """Some rows, in the same space and with the same box, so that a grid has the same cells."""
        coords = self.coords.take(rows, axis=0)
        shown = coords if self.shown is self.coords else self.shown.take(rows, axis=0)
        bulk = self.bulk._replace(far=np.flatnonzero(np.isin(rows, self.bulk.far)))
        weights, masses = (w if w is None else w[rows] for w in (self.weights, self.masses))
        wide = self.wide and self.wide.subset(rows)
        return Points(shown, coords, weights, self.space, bulk, masses, wide)

    @cached_property
    def shown_box(self) -> tuple[FloatArray, FloatArray]:
        """The bulk's corners on the axes that the user sees."""
        if self.shown is self.coords:
            return self.bulk.low, self.bulk.high
        return column_range(self.shown, self.bulk.far)


def checked(values: ArrayLike, most: int) -> tuple[FloatArray, Box]:
    """Finite values in at most so many columns, and their range."""
    array = np.require(values, np.float64, ["C", "W", "A", "E"])  # one signature for every kernel
    if array.ndim != 2 or not MIN_COLUMNS <= array.shape[1] <= most or not len(array):
        raise GridLensError(
            "Points need at least one row and 2 to {most:,} columns; these have the shape {shape}.",
            most=most,
            shape=array.shape,
        )
    if len(array) > MAX_POINTS:
        raise GridLensError("There can be at most {n:,} points.", n=MAX_POINTS)
    whole = column_range(array)
    if not np.isfinite(whole).all():
        raise GridLensError("The points contain NaN or infinity.")
    return array, whole


def make_points(
    values: ArrayLike,
    geometry: Geometry | None = None,
    weights: ArrayLike | None = None,
    unit: Unit | None = None,
) -> Points:
    """Check an (n, columns) array and place it in the space that `geometry` describes."""
    array, whole = checked(values, MAX_COLUMNS)
    space, shown, coords = choose_space(array, geometry or Geometry(), whole)
    if coords is not array:
        whole = column_range(coords)
        check_magnitude(np.array(whole))
    bulk = find_bulk(coords, whole)
    check_magnitude(np.array(bulk[:2]))
    masses = None if weights is None else np.require(weights, np.float64, ["C", "W"])
    relative = relative_weights(masses, len(array))
    return Points(shown, coords, relative, replace(space, unit=unit), bulk, masses)


@memoised(1)
def on_globe(points: Points) -> Points:
    """Places that were measured on a chart, whose centre depends on the file, without it."""
    if points.coords.shape[1] == MAX_COLUMNS:
        raise GridLensError("Places across the globe can take at most three further columns.")
    space = replace(points.space, chart=None)
    coords = space.to_coords(points.shown)
    return replace(points, coords=coords, space=space, bulk=find_bulk(coords))


def relative_weights(weights: ArrayLike | None, count: int) -> FloatArray | None:
    if weights is None:
        return None
    array = np.asarray(weights, np.float64)
    if array.shape != (count,):
        raise GridLensError("There must be one weight for each point.")
    least, most = array.min(), array.max()
    if not 0 <= least <= most < np.inf:
        raise GridLensError("Weights must be finite and not negative.")
    if not most:
        raise GridLensError("All weights are zero.")
    if least == most:
        return None
    relative: FloatArray = array / most
    # On a binary lattice every sum is exact, so no density depends on the order of the rows.
    relative *= WEIGHT_STEPS / relative.mean()
    np.rint(relative, out=relative)
    relative /= WEIGHT_STEPS
    return relative
