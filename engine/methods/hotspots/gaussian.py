"""The algebra of one Gaussian in a few dimensions, for kernels. Points are columns of an array."""

import math

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.kernel import inline


@inline
def bell(squared: float) -> float:
    """exp(-squared / 2), as (1 - x / 1024)^1024: a loop of these is vectorised, unlike exp."""
    value = max(1 - squared / 2048, 0.5)
    for _ in range(10):
        value *= value
    return value


def ball_volume(dimension: int) -> float:
    return float(math.pi ** (dimension / 2) / math.gamma(dimension / 2 + 1))


BALL_VOLUMES = np.array([ball_volume(dimension) for dimension in range(8)])


@inline
def moments(
    offsets: FloatArray, weights: FloatArray, count: int, mean: FloatArray, covariance: FloatArray
) -> float:
    """Write the weighted mean and covariance of the first `count` points. Return their weight."""
    total = 1e-300
    for point in range(count):
        total += weights[point]
    for one in range(len(mean)):
        first = 0.0
        for point in range(count):
            first += weights[point] * offsets[one, point]
        mean[one] = first / total
        for two in range(one + 1):
            second, at_one, at_two = 0.0, mean[one], mean[two]
            for point in range(count):
                product = (offsets[one, point] - at_one) * (offsets[two, point] - at_two)
                second += weights[point] * product
            covariance[one, two] = covariance[two, one] = second / total
    return total


@inline
def whiten(covariance: FloatArray, up: FloatArray, out: FloatArray) -> float:
    """Write the inverse of the Cholesky factor, and return the root of the determinant.

    On the globe `up` is the unit vertical, and otherwise zero. No point strays that way, so it
    gets a wide variance, which is then divided out of the determinant.
    """
    axes, trace, on_globe = len(up), 0.0, False
    for axis in range(axes):
        trace += covariance[axis, axis]
        on_globe |= up[axis] != 0
    root = 1 / np.sqrt(trace) if on_globe else 1.0
    for row in range(axes):
        for column in range(row + 1):
            rest = covariance[row, column] + trace * up[row] * up[column]
            for earlier in range(column):
                rest -= out[row, earlier] * out[column, earlier]
            if column < row:
                out[row, column] = rest / out[column, column]
            else:
                out[row, row] = np.sqrt(max(rest, 1e-14 * trace))
                root *= out[row, row]
    for row in range(axes):
        out[row, row] = 1 / out[row, row]
        for column in range(row):
            total = 0.0
            for between in range(column, row):
                total += out[row, between] * out[between, column]
            out[row, column] = -total * out[row, row]
    return root


@inline
def mahalanobis(
    offsets: FloatArray,
    count: int,
    mean: FloatArray,
    whitening: FloatArray,
    work: FloatArray,
    out: FloatArray,
) -> None:
    """Write each point's squared distance from `mean`, in standard deviations."""
    for point in range(count):
        out[point] = 0.0
    for row in range(len(mean)):
        for point in range(count):
            work[point] = 0.0
        for column in range(row + 1):
            factor, at = whitening[row, column], mean[column]
            for point in range(count):
                work[point] += factor * (offsets[column, point] - at)
        for point in range(count):
            out[point] += work[point] ** 2


@inline
def longest_deviation(covariance: FloatArray) -> float:
    """At least the standard deviation in any direction, by Gershgorin's circle theorem."""
    most = 0.0
    for row in range(len(covariance)):
        total = 0.0
        for column in range(len(covariance)):
            total += abs(covariance[row, column])
        most = max(most, total)
    return float(np.sqrt(most))


@inline
def blur(steps: FloatArray, covariance: FloatArray) -> float:
    """No Gaussian is narrower than half a step of rounding. Return the trace."""
    trace = 0.0
    for axis in range(len(steps)):
        covariance[axis, axis] += steps[axis] ** 2 / 4
        trace += covariance[axis, axis]
    return trace


@inline
def longest_axis(covariance: FloatArray, axis: FloatArray, work: FloatArray) -> float:
    """Write the direction of most variance, by power iteration, and return that variance."""
    widest, variance = 0, 0.0
    for one in range(len(axis)):
        widest = one if covariance[one, one] > covariance[widest, widest] else widest
    for one in range(len(axis)):
        axis[one] = one == widest
    for _ in range(6):
        variance = 0.0
        for one in range(len(axis)):
            work[one] = 0.0
            for two in range(len(axis)):
                work[one] += covariance[one, two] * axis[two]
            variance += work[one] ** 2
        variance = np.sqrt(variance)
        for one in range(len(axis)):
            axis[one] = work[one] / variance
    return float(variance)


def separations(
    means: FloatArray, covariances: FloatArray, other_means: FloatArray, others: FloatArray
) -> FloatArray:
    """The distance between Gaussians over the sum of their deviations along it. Broadcasts."""
    ways = other_means - means
    own, other = (np.einsum("...a,...ab,...b", ways, one, ways) for one in (covariances, others))
    return np.asarray((ways**2).sum(axis=-1) / (np.sqrt(abs(own)) + np.sqrt(abs(other)) + 1e-300))
