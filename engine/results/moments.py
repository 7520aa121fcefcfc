"""The weight, mean, covariance and extent of every cluster."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.methods.method import Clustering


class Moments(NamedTuple):
    mass: FloatArray  # (clusters,): the total weight
    mean: FloatArray  # (clusters, columns); NaN where there is no mass
    covariance: FloatArray  # (clusters, columns, columns)
    low: FloatArray  # (clusters, columns)
    high: FloatArray


def cluster_moments(
    found: Clustering,
    values: FloatArray,
    weights: FloatArray | None,
    progress: Progress,
    order: int = 1,
) -> Moments:
    """Order 2 adds the covariance and extremes, in a second pass so that an offset costs no digits.

    A point whose first value is missing is left out.
    """
    count, columns = len(found.sizes), values.shape[1]
    low, high = (np.full((count, columns), end) for end in (np.inf, -np.inf))
    products = np.zeros((count * (order == 2), columns, columns))
    moments = Moments(np.zeros(count), np.zeros((count, columns)), products, low, high)
    for second, sums in enumerate([moments.mean, products][:order]):
        for block in progress.blocks(len(values), tr("Measuring the clusters")):
            own = np.empty(0) if weights is None else np.require(weights[block], None, ["C", "W"])
            part = np.require(values[block], None, ["C", "W"])
            _accumulate(found.labels[block], part, own, moments, bool(second))
        np.divide(sums.T, np.where(moments.mass > 0, moments.mass, np.nan), out=sums.T)
    empty = low > high
    low[empty] = high[empty] = np.nan
    return moments


@kernel
def _accumulate(
    labels: Int32Array, values: FloatArray, weights: FloatArray, sums: Moments, second: bool
) -> None:
    """Add the weighted values or, on the `second` pass, products of deviations from the mean."""
    mass, mean, products, low, high = sums
    for point in range(len(labels)):
        label, weight = labels[point], weights[point] if len(weights) else 1.0
        if label >= 0 and second:
            for a in range(values.shape[1]):
                value = values[point, a]
                low[label, a] = min(low[label, a], value)
                high[label, a] = max(high[label, a], value)
                deviation = weight * (value - mean[label, a])
                for b in range(values.shape[1]):
                    products[label, a, b] += deviation * (values[point, b] - mean[label, b])
        elif label >= 0 and abs(values[point, 0]) < np.inf:
            mass[label] += weight
            for a in range(values.shape[1]):
                mean[label, a] += weight * values[point, a]


def principal_extents(found: Clustering, values: FloatArray, progress: Progress) -> FloatArray:
    """(clusters, 2): from end to end along each cluster's first two principal axes."""
    moments = cluster_moments(found, values, None, progress, order=2)
    axes = np.linalg.eigh(np.nan_to_num(moments.covariance))[1][:, :, :-3:-1].copy()
    low, high = (np.full((len(axes), 2), end) for end in (np.inf, -np.inf))
    for block in progress.blocks(len(values), tr("Measuring the clusters")):
        part = np.require(values[block], None, ["C", "W"])
        _stretch(found.labels[block], part, moments.mean, axes, low, high)
    extents = np.sort(high - low)[:, ::-1]
    extents[extents[:, 1] < 1e-9 * extents[:, 0], 1] = 0  # a line, but for rounding
    return np.where(high >= low, extents, np.nan)


@kernel
def _stretch(
    labels: Int32Array,
    values: FloatArray,
    mean: FloatArray,
    axes: FloatArray,
    low: FloatArray,
    high: FloatArray,
) -> None:
    """Widen each cluster's range to hold its points' projections on its axes."""
    for point in range(len(labels)):
        label = labels[point]
        for axis in range(2 * (label >= 0)):
            along = 0.0
            for a in range(values.shape[1]):
                along += (values[point, a] - mean[label, a]) * axes[label, a, axis]
            low[label, axis] = min(low[label, axis], along)
            high[label, axis] = max(high[label, axis], along)
