"""Arrays and data frames, as users pass them."""

from dataclasses import replace
from typing import Any

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError


def column_names(X: Any) -> list[str]:
    names = list(getattr(X, "columns", ()))
    return names if all(isinstance(name, str) for name in names) else []


def recognise_places(
    names: list[str], values: FloatArray, asked: Geometry
) -> tuple[FloatArray, Geometry]:
    """Treat a frame of longitudes and latitudes as the window would, but never guess a scale."""
    from gridlens.engine.data.guess_geometry import resolve_geometry  # arrays need none of this

    order, geometry = resolve_geometry(names, values, asked)
    moved = order != sorted(order)
    return values.take(order, axis=1) if moved else values, replace(geometry, scale=asked.scale)


def as_numbers(X: Any) -> FloatArray:
    """An array of float64 passes through untouched."""
    if hasattr(X, "toarray"):
        raise GridLensError(tr("Sparse matrices are not supported. Pass X.toarray()."))
    if np.ma.is_masked(X):
        raise GridLensError(tr("The points contain masked values. Leave those rows out."))
    try:
        array = np.asarray(X)
        if array.dtype == object and hasattr(X, "iloc"):  # pandas' own NA is no float
            array = X.to_numpy(na_value=np.nan)
        if array.dtype.kind != "c":
            return array.astype(np.float64, copy=False)
    except ValueError as error:
        raise GridLensError(tr("Every column must hold numbers: {cause}", cause=error)) from None
    raise GridLensError(tr("Complex data not supported. Coordinates must be real numbers."))
