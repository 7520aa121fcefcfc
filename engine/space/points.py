"""Points as the methods measure them, and as the user sees them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gridlens.engine.arrays import FloatArray
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.space.far import Bulk, find_bulk
from gridlens.engine.space.geometry import MAX_COLUMNS, MIN_COLUMNS, Geometry
from gridlens.engine.space.space import Space, choose_space


@dataclass(frozen=True, eq=False)
class Points:
    """All arrays are finite, C-contiguous float64 and never written to."""

    shown: FloatArray  # (n, columns): what the axes show
    coords: FloatArray  # (n, axes): where distance is Euclidean; the same array when it can be
    weights: FloatArray | None  # with a mean of 1
    space: Space
    bulk: Bulk  # of `coords`

    def __len__(self) -> int:
        return len(self.coords)

    @cached_property
    def shown_box(self) -> tuple[FloatArray, FloatArray]:
        """The bulk's corners on the axes that the user sees."""
        if self.shown is self.coords:
            return self.bulk.low, self.bulk.high
        inside = np.delete(self.shown, self.bulk.far, axis=0)
        return inside.min(axis=0), inside.max(axis=0)


def make_points(
    values: ArrayLike, geometry: Geometry | None = None, weights: ArrayLike | None = None
) -> Points:
    """Check an (n, columns) array and place it in the space that `geometry` describes."""
    array = np.require(values, np.float64, ["C", "W", "A", "E"])  # one signature for every kernel
    if array.ndim != 2 or not MIN_COLUMNS <= array.shape[1] <= MAX_COLUMNS or not len(array):
        raise GridLensError(
            tr(
                "Points need at least one row and 2 to 6 columns; these have the shape {shape}.",
                shape=array.shape,
            )
        )
    if not np.isfinite(array).all():
        raise GridLensError(tr("The points contain NaN or infinity."))
    space, shown, coords = choose_space(array, geometry or Geometry())
    return Points(shown, coords, _relative(weights, len(array)), space, find_bulk(coords))


def _relative(weights: ArrayLike | None, count: int) -> FloatArray | None:
    if weights is None:
        return None
    array = np.asarray(weights, np.float64)
    if array.shape != (count,):
        raise GridLensError(tr("There must be one weight for each point."))
    if not np.isfinite(array).all() or array.min() < 0:
        raise GridLensError(tr("Weights must be finite and not negative."))
    if not array.any():
        raise GridLensError(tr("All weights are zero."))
    if array.min() == array.max():
        return None
    # On a binary lattice every sum is exact, so no density depends on the order of the rows.
    steps = 2.0**24
    return np.asarray(np.rint(array / array.mean() * steps) / steps)
