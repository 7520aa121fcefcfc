"""Points as the methods measure them, and as the user sees them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.data.far import Bulk, find_bulk
from gridlens.engine.data.geometry import MAX_COLUMNS, MIN_COLUMNS, Geometry
from gridlens.engine.data.ranges import column_range
from gridlens.engine.data.space import Space, check_magnitude, choose_space
from gridlens.engine.messages import GridLensError

MAX_POINTS = 500_000_000  # so that sums of weights stay exact, and 32 bits number any step
WEIGHT_STEPS = 2.0**24


@dataclass(frozen=True, eq=False)
class Points:
    """All arrays are finite, C-contiguous float64 and never written to."""

    shown: FloatArray  # (n, columns): what the axes show
    coords: FloatArray  # (n, axes): where distance is Euclidean; the same array when it can be
    weights: FloatArray | None  # with a mean of 1, or about that in a subset
    space: Space
    bulk: Bulk  # of `coords`

    def __len__(self) -> int:
        return len(self.coords)

    def subset(self, rows: Int64Array) -> "Points":
        """Some rows, in the same space and with the same box, so that a grid has the same cells."""
        coords = self.coords.take(rows, axis=0)
        shown = coords if self.shown is self.coords else self.shown.take(rows, axis=0)
        bulk = self.bulk._replace(far=np.flatnonzero(np.isin(rows, self.bulk.far)))
        weights = None if self.weights is None else self.weights[rows]
        return Points(shown, coords, weights, self.space, bulk)

    @cached_property
    def shown_box(self) -> tuple[FloatArray, FloatArray]:
        """The bulk's corners on the axes that the user sees."""
        if self.shown is self.coords:
            return self.bulk.low, self.bulk.high
        return column_range(self.shown, self.bulk.far)


def make_points(
    values: ArrayLike, geometry: Geometry | None = None, weights: ArrayLike | None = None
) -> Points:
    """Check an (n, columns) array and place it in the space that `geometry` describes."""
    array = np.require(values, np.float64, ["C", "W", "A", "E"])  # one signature for every kernel
    if array.ndim != 2 or not MIN_COLUMNS <= array.shape[1] <= MAX_COLUMNS or not len(array):
        raise GridLensError(
            "Points need at least one row and 2 to 6 columns; these have the shape {shape}.",
            shape=array.shape,
        )
    if len(array) > MAX_POINTS:
        raise GridLensError("There can be at most {n:,} points.", n=MAX_POINTS)
    whole = column_range(array)
    if not np.isfinite(whole).all():
        raise GridLensError("The points contain NaN or infinity.")
    space, shown, coords = choose_space(array, geometry or Geometry(), whole)
    if coords is not array:
        whole = column_range(coords)
        check_magnitude(np.array(whole))
    bulk = find_bulk(coords, whole)
    check_magnitude(np.array(bulk[:2]))
    return Points(shown, coords, _relative(weights, len(array)), space, bulk)


def _relative(weights: ArrayLike | None, count: int) -> FloatArray | None:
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
