"""Points together with the table that they came from."""

from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import Points
from gridlens.engine.data.region import Region
from gridlens.engine.data.space import Space
from gridlens.engine.files.table import Table
from gridlens.engine.messages import Notice

T = TypeVar("T", bound=np.generic)

_OVERFLOW = {"log": 300.0, "asinh": 700.0}  # a corner further out has no value in the file's units
_TITLES = {"none": "{}", "log": "log10({})", "asinh": "asinh({})"}


@dataclass(frozen=True, eq=False, kw_only=True)
class Dataset:
    """A point is a row that was neither skipped nor left outside the regions in `within`."""

    table: Table
    columns: tuple[int, ...]
    weight: int | None
    geometry: Geometry  # resolved
    within: tuple[Region, ...]
    points: Points
    weights: FloatArray | None  # as the file has them
    rows: Int64Array | None  # of each point, ascending; None when every row is a point
    skipped: int  # rows with a missing coordinate or weight
    notices: tuple[Notice, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """Of the coordinates' columns."""
        return tuple(self.table.names[column] for column in self.columns)

    @property
    def axis_titles(self) -> tuple[str, ...]:
        transforms = zip(self.points.space.transforms, self.names, strict=True)
        return tuple(_TITLES[transform].format(name) for transform, name in transforms)

    def rows_of(self, points: ArrayLike) -> Int64Array:
        indices = np.asarray(points, np.int64)
        return indices if self.rows is None else self.rows[indices]

    def per_point(self, per_row: NDArray[T]) -> NDArray[T]:
        return per_row if self.rows is None else per_row[self.rows]

    def per_row(self, per_point: NDArray[T], missing: Any) -> NDArray[T]:
        if self.rows is None:
            return per_point
        spread = np.full(self.table.row_count, missing, per_point.dtype)
        spread[self.rows] = per_point
        return spread

    def column_values(self, column: int | str, progress: Progress = UNWATCHED) -> FloatArray:
        """A number for each point; NaN where its cell holds none."""
        index = self.table.column(column)
        return self.per_point(self.table.numbers([index], progress, strict=False)[:, 0])

    def column_categories(
        self, column: int | str, progress: Progress = UNWATCHED
    ) -> tuple[Int32Array, tuple[str, ...]]:
        """A code for each point, -1 where its cell is empty, and the codes' names."""
        codes, names = self.table.categories(self.table.column(column), progress)
        return self.per_point(codes), names

    def region(self, axes: tuple[int, int], shown_corners: ArrayLike) -> Region:
        """The region inside corners that were drawn on two of the shown axes."""
        space, corners = self.points.space, np.array(shown_corners, np.float64)
        if space.geographic and axes[1] == 0:
            axes, corners = axes[::-1], corners[:, ::-1]
        transforms, meridian = self._drawn_on(axes)
        limits = np.array([_OVERFLOW.get(name, np.inf) for name in transforms])
        values = Space(transforms, (1.0, 1.0)).to_values(corners.clip(-limits, limits))
        columns = (self.columns[axes[0]], self.columns[axes[1]])
        return Region(columns, tuple(values.tolist()), transforms, meridian)

    def select(self, region: Region, progress: Progress = UNWATCHED) -> Int64Array:
        """The points inside a region, ascending. It may lie on any two columns."""
        x, y = (self.table.column(column) for column in region.columns)
        if x in self.columns and y in self.columns:
            axes = (self.columns.index(x), self.columns.index(y))
            wrapped = self.points.space.geographic and axes[1] == 0
            if not wrapped and self._drawn_on(axes) == (region.transforms, region.meridian):
                first, second = (self.points.shown[:, axis] for axis in axes)
                return np.flatnonzero(region.contains_shown(first, second, progress))
        values = self.column_values(x, progress), self.column_values(y, progress)
        return np.flatnonzero(region.contains(*values, progress))

    def _drawn_on(self, axes: tuple[int, int]) -> tuple[tuple[str, str], float | None]:
        space = self.points.space
        meridian = space.meridian if space.geographic and axes[0] == 0 else None
        return (space.transforms[axes[0]], space.transforms[axes[1]]), meridian
