"""The points around one spot: copy them out to fit it, and add its intensity back to them."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.methods.hotspots.gaussian import BALL_VOLUMES, bell, blur, moments, whiten
from gridlens.engine.methods.hotspots.model import Pattern, Spots
from gridlens.engine.spatial.kdtree import runs_near

CAPACITY = 2048  # points; a fuller ball is thinned evenly


class Ball(NamedTuple):
    """One thread's working space. It may touch only the tree's rows from `first` to `last`."""

    first: int
    last: int
    runs: Int32Array
    offsets: FloatArray  # (axes, points), from `centre`
    weights: FloatArray
    others: FloatArray  # the other spots' intensity at each point
    own: FloatArray  # this spot's
    shares: FloatArray  # the weight that it takes from each
    centre: FloatArray  # (1, axes)
    up: FloatArray  # on the globe the unit vertical, and otherwise zero
    mean: FloatArray  # the spot's, from `centre`
    covariance: FloatArray
    wide_mean: FloatArray  # the surroundings'
    wide_covariance: FloatArray
    whitening: FloatArray


def make_ball(axes: int, first: int, last: int) -> Ball:
    def row() -> FloatArray:
        return np.empty(CAPACITY)

    def vector() -> FloatArray:
        return np.zeros(axes)

    def matrix() -> FloatArray:
        return np.zeros((axes, axes))

    runs, offsets = np.empty((CAPACITY, 2), np.int32), np.empty((axes, CAPACITY))
    return Ball(
        first, last, runs, offsets, row(), row(), row(), row(), vector()[None], vector(),
        vector(), matrix(), vector(), matrix(), matrix(),
    )  # fmt: skip


@lean_kernel
def locate(pattern: Pattern, centre: FloatArray, radius: float, ball: Ball) -> int:
    """Find the runs of rows near centre[0]. Return their number, or -1 if any is out of bounds."""
    runs = runs_near(pattern.tree, centre, radius, ball.runs)
    if runs and (ball.runs[0, 0] < ball.first or ball.runs[runs - 1, 1] > ball.last):
        return -1
    return runs


@inline
def face_up(pattern: Pattern, place: FloatArray, up: FloatArray) -> None:
    if pattern.dimension < len(up):
        length = np.sqrt(place[0] ** 2 + place[1] ** 2 + place[2] ** 2) + 1e-300
        for axis in range(3):
            up[axis] = place[axis] / length


@lean_kernel
def load(pattern: Pattern, runs: int, radius: float, ball: Ball) -> tuple[int, int]:
    """Copy out the points of the ball. Return their number, and how many each stands for."""
    if len(ball.up) == 2:  # the usual case, for which the compiler then unrolls the loops
        return _load(pattern, runs, radius, ball, as_int64(2))
    return _load(pattern, runs, radius, ball, len(ball.up))


@inline
def _load(pattern: Pattern, runs: int, radius: float, ball: Ball, axes: int) -> tuple[int, int]:
    places, weights, explained = pattern.tree.places, pattern.weights, pattern.explained
    offsets, centre, stride = ball.offsets, ball.centre, 1
    face_up(pattern, centre[0], ball.up)
    while True:
        held = np.uint64(0)
        for run in range(runs):
            row, stop = np.uint64(-(-ball.runs[run, 0] // stride) * stride), ball.runs[run, 1]
            while row < stop and held < CAPACITY:
                squared = 0.0
                for axis in range(axes):
                    offset = offsets[axis, held] = places[row, axis] - centre[0, axis]
                    squared += offset**2
                ball.weights[held], ball.others[held] = weights[row] * stride, explained[row]
                held, row = held + np.uint64(squared <= radius**2), row + np.uint64(stride)
        if held < CAPACITY:
            return as_int64(held), stride
        stride *= 2


@inline
def filled_volume(pattern: Pattern, held: int, radius: float, ball: Ball) -> float:
    """The volume of the uniform ellipsoid with the covariance of the points, weighted by `shares`.

    It is less than the ball's at an edge, along a street or on a sheet.
    """
    dimension, covariance = pattern.dimension, ball.wide_covariance
    moments(ball.offsets, ball.shares, held, ball.wide_mean, covariance)
    blur(pattern.steps, covariance)
    filled = whiten(covariance, ball.up, ball.whitening) * (dimension + 2) ** (dimension / 2)
    return float(BALL_VOLUMES[dimension] * min(filled, radius**dimension))


@lean_kernel
def paint(
    pattern: Pattern,
    spots: Spots,
    spot: int,
    sign: float,
    cutoff: float,
    runs: int,
    ball: Ball,
    owners: Int32Array,
    best: FloatArray,
) -> None:
    """Add or take off a spot's intensity, out to `cutoff` squared standard deviations.

    Unless `owners` is empty, it learns each point's most intense spot, and `best` that intensity.
    """
    places, explained, whitening = pattern.tree.places, pattern.explained, ball.whitening
    centre, peak = spots.centres[spot], sign * spots.fits[spot].count / spots.fits[spot].volume
    face_up(pattern, centre, ball.up)
    whiten(spots.covariances[spot], ball.up, whitening)
    for run in range(runs):
        for row in range(np.uint64(ball.runs[run, 0]), np.uint64(ball.runs[run, 1])):
            if len(centre) == 2:
                squared = _deviations(places, row, centre, whitening, as_int64(2))
            else:
                squared = _deviations(places, row, centre, whitening, len(centre))
            if squared < cutoff:
                intensity = peak * bell(squared)
                explained[row] = max(explained[row] + intensity, 0.0)
                if len(owners) and intensity > best[row]:
                    owners[row], best[row] = spot, intensity


@inline
def _deviations(
    places: FloatArray, row: int, centre: FloatArray, whitening: FloatArray, axes: int
) -> float:
    """A place's squared distance from `centre`, in standard deviations."""
    squared = 0.0
    for one in range(axes):
        along = 0.0
        for two in range(one + 1):
            along += whitening[one, two] * (places[row, two] - centre[two])
        squared += along**2
    return squared
