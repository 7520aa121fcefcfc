"""A polygon over two of a table's columns: a selection, or the rows to cluster."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.geometry import TRANSFORMS
from gridlens.engine.data.space import Space
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

BANDS = 512  # a point is tested only against the edges in its own horizontal band


@dataclass(frozen=True)
class Region:
    """Points on an edge are inside. Two corners stand for the rectangle between them."""

    columns: tuple[int | str, int | str]  # of the table: indices from 0, or names
    corners: tuple[tuple[float, float], ...]  # in the file's own values
    transforms: tuple[str, str] = ("none", "none")  # the axes on which its edges are straight
    meridian: float | None = None  # if the first column is a longitude: the middle of the map

    def __post_init__(self) -> None:
        try:
            corners = tuple((float(x), float(y)) for x, y in self.corners)
            meridian = None if self.meridian is None else float(self.meridian)
            tidy = (tuple(self.columns), corners, tuple(self.transforms), meridian)
            for name, value in zip(self.__dataclass_fields__, tidy, strict=True):
                object.__setattr__(self, name, value)
            valid = (
                len(self.columns) == len(self.transforms) == 2 <= len(corners)
                and all(name in TRANSFORMS for name in self.transforms)
                and np.isfinite(self.polygon()).all()
                and np.isfinite(meridian or 0.0)
            )
        except (TypeError, ValueError, OverflowError):
            valid = False
        if not valid:
            raise GridLensError(
                tr("A region needs two columns and at least two corners, each a pair of numbers.")
            )

    def map_columns(self, convert: Callable[[int | str], int | str]) -> "Region":
        return replace(self, columns=(convert(self.columns[0]), convert(self.columns[1])))

    def polygon(self) -> FloatArray:
        """The corners on the axes where the region was drawn."""
        with np.errstate(all="ignore"):
            corners = Space(self.transforms, (1.0, 1.0)).show(np.array(self.corners))
        if len(corners) > 2:
            return corners
        (x0, y0), (x1, y1) = corners
        return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])

    def contains(self, x: FloatArray, y: FloatArray, progress: Progress) -> BoolArray:
        """Test values as the file has them. Missing ones are outside."""
        space = Space(
            self.transforms, (1.0, 1.0), self.meridian is not None, meridian=self.meridian or 0.0
        )
        return self._test(x, y, space, progress)

    def contains_shown(self, x: FloatArray, y: FloatArray, progress: Progress) -> BoolArray:
        """Test values that are already on the axes where the region was drawn."""
        return self._test(x, y, Space(("none", "none"), (1.0, 1.0)), progress)

    def _test(self, x: FloatArray, y: FloatArray, space: Space, progress: Progress) -> BoolArray:
        polygon = self.polygon()
        edges = np.hstack([polygon, np.roll(polygon, -1, axis=0)])
        levels = np.linspace(polygon[:, 1].min(), polygon[:, 1].max(), BANDS + 1)
        low, high = np.sort(edges[:, 1::2], axis=1).T
        # One band more on each side allows for rounding in a point's band.
        below, above = np.r_[levels[0], levels[:-2]], np.r_[levels[2:], levels[-1]]
        band, edge = np.nonzero((low <= above[:, None]) & (high >= below[:, None]))
        starts, banded = np.searchsorted(band, np.arange(BANDS + 1)), edges[edge]
        inside = np.empty(len(x), np.bool_)

        def test(start: int, stop: int) -> None:
            block = slice(start, stop)
            with np.errstate(all="ignore"):
                shown = space.show(np.column_stack([x[block], y[block]]))
            _mark_inside(shown, banded, starts, levels[0], levels[-1], inside[block])

        progress.report(tr("Selecting points"))
        WORKERS.blocks(test, len(x), progress)
        return inside


@kernel
def _mark_inside(
    points: FloatArray,
    edges: FloatArray,
    starts: Int64Array,
    bottom: float,
    top: float,
    inside: BoolArray,
) -> None:
    """The even-odd rule. `edges[starts[b]:starts[b + 1]]` are those that reach into band b."""
    height = top - bottom if top > bottom else 1.0
    for point in range(len(points)):
        x, y = points[point, 0], points[point, 1]
        odd = False
        if bottom <= y <= top and abs(x) < np.inf:
            band = max(0, min(int((y - bottom) / height * BANDS), BANDS - 1))
            for edge in range(starts[band], starts[band + 1]):
                x0, y0, x1, y1 = edges[edge, 0], edges[edge, 1], edges[edge, 2], edges[edge, 3]
                side = (x1 - x0) * (y - y0) - (y1 - y0) * (x - x0)
                if (
                    side == 0
                    and min(x0, x1) <= x <= max(x0, x1)
                    and min(y0, y1) <= y <= max(y0, y1)
                ):
                    odd = True
                    break
                if (y0 <= y) != (y1 <= y) and (side > 0) == (y1 > y0):
                    odd = not odd
        inside[point] = odd
