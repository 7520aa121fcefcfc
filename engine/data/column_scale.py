"""How any one column is shown: as it was clustered, or else as its format has it."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.data.dataset import Dataset, transformed_title
from gridlens.engine.data.declared import usual_transform
from gridlens.engine.data.geometry import Geometry, cofactors_of, transform_names
from gridlens.engine.data.points import Space


class ColumnScale(NamedTuple):
    transform: str
    cofactor: float = 1.0

    def title(self, name: str) -> str:
        return transformed_title(name, *self)

    def show(self, values: FloatArray) -> FloatArray:
        """A value that has no log is NaN or infinite."""
        with np.errstate(all="ignore"):
            return self._space.show(values[:, None])[:, 0]

    def to_values(self, shown: FloatArray) -> FloatArray:
        return self._space.to_values(shown[:, None])[:, 0]

    @property
    def _space(self) -> Space:
        return Space((self.transform,), (1.0,), cofactors=(self.cofactor,))


def scale_of(dataset: Dataset, column: int, values: FloatArray) -> ColumnScale:
    """`values` are the column's own, from which a cofactor may have to be chosen."""
    columns, geometry = dataset.space_columns, dataset.geometry
    if column not in columns:
        if usual_transform(dataset.table, column) == "none":
            return ColumnScale("none")
        known = values[np.isfinite(values), None]
        return ColumnScale("asinh", *cofactors_of(Geometry(transforms="asinh"), known))
    names, at = transform_names(geometry, len(columns)), columns.index(column)
    if names[at] != "asinh":
        return ColumnScale(names[at])
    given = np.ravel(geometry.cofactor or 1.0)
    return ColumnScale("asinh", float(given[names[:at].count("asinh") % len(given)]))
