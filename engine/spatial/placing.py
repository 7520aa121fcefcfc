"""From values to points. Up to six columns are coordinates, and more are drawn on a map."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from gridlens.engine.arrays import Float32Array, FloatArray
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.features import Features, Wide
from gridlens.engine.data.geometry import MAX_COLUMNS, MAX_WIDE, Geometry
from gridlens.engine.data.points import Points, checked, make_points, relative_weights, transformed
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError
from gridlens.engine.spatial.hashing import hash_places
from gridlens.engine.spatial.landmarks import choose_landmarks, landmarks_of
from gridlens.engine.spatial.layout import lay_out, principal_plane
from gridlens.engine.units import Unit

CELLS = 1 << 21  # of the table, that are worked on at a time
SAMPLED_CELLS = 1 << 24  # from which the columns' widths and components are learnt


def is_wide(columns: int, geometry: Geometry) -> bool:
    return columns > MAX_COLUMNS or bool(geometry.cosine)


def place_points(
    values: ArrayLike,
    geometry: Geometry,
    weights: ArrayLike | None = None,
    unit: Unit | None = None,
    progress: Progress = UNWATCHED,
    saved_map: FloatArray | None = None,
) -> Points:
    """As `make_points`, for any number of columns. `saved_map` has a place for each row."""
    shape = np.shape(values)
    if len(shape) != 2 or not is_wide(shape[1], geometry):
        return make_points(values, geometry, weights, unit)
    if geometry.geographic:
        raise GridLensError(
            "Longitude and latitude go with at most 6 columns, and not with cosine."
        )
    array, whole = checked(values, MAX_WIDE)
    require_memory(len(array) * (8 * min(shape[1], 64) + 150), tr("Placing the points"))
    # Wrapping sums of bits tell columns apart, whatever the order of the rows.
    order = np.argsort(array.view(np.int64).sum(axis=0), kind="stable")
    features = Features(transformed(array, geometry, whole), order, bool(geometry.cosine))
    blocks = progress.blocks(len(array), tr("Placing the points"), CELLS // shape[1] + 1)
    hashes = np.concatenate([hash_places(array[rows].take(order, axis=1)) for rows in blocks])
    if (relative := relative_weights(weights, len(array))) is not None:
        hashes[relative == 0] = -1
    sample = array[choose_landmarks(hashes)[: SAMPLED_CELLS // shape[1]]]
    features = features.fitted(sample, geometry.scale)
    wide = Wide(features, features_of(features, array, progress), hashes)
    if saved_map is None and geometry.map != "components":
        progress.preview = principal_plane(wide)[:: len(array) // len(sample)]
        saved_map = lay_out(wide, landmarks_of(wide, progress), progress)
    shown = principal_plane(wide) if saved_map is None else saved_map
    return replace(make_points(shown, None, weights), wide=wide)


def features_of(features: Features, values: FloatArray, progress: Progress) -> Float32Array:
    blocks = progress.blocks(len(values), size=CELLS // values.shape[1] + 1)
    return np.concatenate([features.of(values[rows]) for rows in blocks])
