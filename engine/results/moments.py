"""Weighted means, covariances and ranges of every cluster, in one pass or two."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.methods.method import Clustering

_UNWEIGHTED = np.empty(0)


class Scatter(NamedTuple):
    covariance: FloatArray  # (clusters, columns, columns)
    extent: FloatArray  # (clusters, columns): from the lowest value to the highest


def cluster_totals(found: Clustering, values: FloatArray, progress: Progress) -> FloatArray:
    """The sum of one value per point."""
    return _sums(found, values[:, None], None, progress)[0][:, 0]


def cluster_means(
    found: Clustering, values: FloatArray, weights: FloatArray | None, progress: Progress
) -> FloatArray:
    """(clusters, columns). Missing values are left out, and a mean of none is NaN."""
    sums, masses = _sums(found, values, weights, progress)
    return np.divide(sums, masses, out=np.full_like(sums, np.nan), where=masses > 0)


def cluster_scatter(
    found: Clustering,
    values: FloatArray,
    weights: FloatArray | None,
    means: FloatArray,
    progress: Progress,
) -> Scatter:
    """Taken about the means, so that a large offset costs no precision."""
    products, masses = np.zeros((*means.shape, means.shape[1])), np.zeros(len(means))
    low, high = np.full(means.shape, np.inf), np.full(means.shape, -np.inf)
    for block in progress.blocks(len(values), tr("Measuring the clusters")):
        own = _UNWEIGHTED if weights is None else weights[block]
        _add_products(found.labels[block], values[block], own, means, products, masses, low, high)
    return Scatter(products / np.where(masses > 0, masses, np.nan)[:, None, None], high - low)


def _sums(
    found: Clustering, values: FloatArray, weights: FloatArray | None, progress: Progress
) -> tuple[FloatArray, FloatArray]:
    sums, masses = np.zeros((2, len(found.sizes), values.shape[1]))
    for block in progress.blocks(len(values), tr("Measuring the clusters")):
        own = _UNWEIGHTED if weights is None else np.require(weights[block], None, ["C", "W"])
        part = np.require(values[block], None, ["C", "W"])
        _add_values(found.labels[block], part, own, sums, masses)
    return sums, masses


@kernel
def _add_values(
    labels: Int32Array,
    values: FloatArray,
    weights: FloatArray,
    sums: FloatArray,
    masses: FloatArray,
) -> None:
    """Add each finite value to its cluster. No weights means a weight of 1."""
    for point in range(len(labels)):
        label, weight = labels[point], weights[point] if len(weights) else 1.0
        if label >= 0:
            for column in range(values.shape[1]):
                if abs(values[point, column]) < np.inf:
                    sums[label, column] += weight * values[point, column]
                    masses[label, column] += weight


@kernel
def _add_products(
    labels: Int32Array,
    values: FloatArray,
    weights: FloatArray,
    means: FloatArray,
    products: FloatArray,
    masses: FloatArray,
    low: FloatArray,
    high: FloatArray,
) -> None:
    """Add each point's products of deviations to its cluster, and widen the cluster's box."""
    for point in range(len(labels)):
        label, weight = labels[point], weights[point] if len(weights) else 1.0
        if label >= 0:
            masses[label] += weight
            for a in range(values.shape[1]):
                value = values[point, a]
                low[label, a], high[label, a] = (
                    min(low[label, a], value),
                    max(high[label, a], value),
                )
                pull = weight * (value - means[label, a])
                for b in range(values.shape[1]):
                    products[label, a, b] += pull * (values[point, b] - means[label, b])
