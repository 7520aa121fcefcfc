"""Where clusters' names go: beside what they name, on as few other points as can be."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, Float32Array, FloatArray, Int32Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.memo import memoised
from gridlens.engine.data.plane import NOWHERE
from gridlens.engine.methods.method import Clustering
from gridlens.engine.render.colours import sorted_groups
from gridlens.engine.render.points import PointIndex
from gridlens.engine.render.view import Screen

MOST_PLACED = 80
CELL = 3  # of the window's pixels: the side of a cell of the map of ink
PAD = 4.0  # beside the text
CLEARANCE = 5.0  # around a label: the reach of a point, or of a small cluster's ring
LEADER = 9.5  # a label further than this from its cluster gets a line
_TURNS = np.exp(2j * np.pi * (np.arange(16) + 2) / 16)
_REACHES = np.array([6.5, 9, 13, 18, 25, 34, 46, 62, 82, 110, 150, 200, 270, 360, 480])
_PROBES = 48

type Box = tuple[float, float, float, float]  # left, top, right, bottom


class Label(NamedTuple):
    text: str
    members: FloatArray  # (n, 2): a sample of the cluster's points
    reach: FloatArray  # (2, 4): least and greatest x, y, x + slant y and x - slant y of them all
    slant: float  # makes those last two the diagonals of the picture


class Placed(NamedTuple):
    """In the window's pixels."""

    text: str
    middle: tuple[float, float]
    size: tuple[float, float]
    leader: tuple[tuple[float, float], tuple[float, float]] | None


def place_labels(
    labels: Sequence[Label],
    screen: Screen,
    inked: BoolArray,
    width_of: Callable[[str], float],
    height: float,
    taken: Sequence[Box] = (),
) -> list[Placed]:
    """Greedy, in order. `inked` says which pixels hold points, at any resolution.

    A label lies on no ink within its own cluster's bounding octagon, and on no earlier label or
    `taken` box. Where there is no such place it is left out.
    """
    if not labels:
        return []
    size = np.array([screen.width, screen.height])
    samples = [np.column_stack(screen.to_pixel(*label.members.T)) for label in labels]
    samples = [own[((own >= 0) & (own < size)).all(axis=1)] for own in samples]
    ink = _pooled(inked, size).astype(np.float32)
    # Another cluster is a worse place than noise.
    ink[tuple((np.concatenate(samples) // CELL).astype(int).T[::-1])] = 12
    sums = np.pad(ink.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))  # a summed-area table
    boxes, placed = np.reshape(taken, (-1, 4)), list[Placed]()
    seen = [(label, own) for label, own in zip(labels, samples, strict=True) if len(own)]
    for label, own in seen[:MOST_PLACED]:
        own, half = (
            own[:: len(own) // _PROBES + 1],
            np.array([width_of(label.text) / 2 + PAD, height / 2]),
        )
        middles = _candidates(own, half)
        middles = middles[((middles >= half) & (middles <= size - half)).all(axis=1)]
        low, high = middles - half, middles + half
        free = ~((low[:, None] < boxes[:, 2:]) & (high[:, None] > boxes[:, :2])).all(2).any(1)
        covered = _total(sums, low, high)
        free &= (covered == 0) | _clear_of(label, screen, low - CLEARANCE, high + CLEARANCE)
        if not free.any():
            continue
        low, high, middles = low[free], high[free], middles[free]
        offsets = own - own.clip(low[:, None], high[:, None])
        gaps = np.hypot(offsets[:, :, 0], offsets[:, :, 1])
        crowding = covered[free] + 0.3 * _total(sums, low - CLEARANCE, high + CLEARANCE)
        astray = np.hypot(*(middles - np.median(own, axis=0)).T)
        best = np.argmin(np.abs(gaps.min(axis=1) - 6) + 0.1 * astray + 1.2 * crowding)
        nearest, gap = own[gaps[best].argmin()], gaps[best].min()
        edge, leader = nearest.clip(low[best], high[best]), None
        others = np.concatenate([np.empty((0, 2)), *(o for one, o in seen if one is not label)])
        rival = np.hypot(*(others - others.clip(low[best], high[best])).T).min(initial=np.inf)
        if gap > LEADER or (gap > CLEARANCE and rival < 2 * gap):
            leader = _pair(edge), _pair(nearest + (edge - nearest) * 2.5 / gap)
        placed.append(Placed(label.text, _pair(middles[best]), _pair(2 * half), leader))
        boxes = np.vstack([boxes, np.r_[low[best] - 1, high[best] + 1]])
    return placed


def _pair(values: FloatArray) -> tuple[float, float]:
    return float(values[0]), float(values[1])


def _pooled(inked: BoolArray, size: FloatArray) -> BoolArray:
    """Whether each cell holds any ink."""
    for axis, side in enumerate(size[::-1]):
        starts = (np.arange(0, side, CELL) * inked.shape[axis] / side).astype(int)
        inked = np.logical_or.reduceat(inked, starts, axis)
    return inked


def _total(sums: Float32Array, low: FloatArray, high: FloatArray) -> FloatArray:
    most = np.array(sums.shape[::-1]) - 1
    x0, y0 = np.floor(low / CELL).clip(0, most).astype(int).T
    x1, y1 = np.ceil(high / CELL).clip(0, most).astype(int).T
    return np.asarray(sums[y1, x1] - sums[y0, x1] - sums[y1, x0] + sums[y0, x0])


def _candidates(own: FloatArray, half: FloatArray) -> FloatArray:
    """Middles in each direction: ever further from the cluster's own, and just past its rim."""
    ways = np.column_stack([_TURNS.real, -_TURNS.imag])
    beside = ways / np.abs(ways).max(axis=1, keepdims=True) * half
    rims = own[(own @ ways.T).argmax(axis=0)]
    near = rims + beside + ways * _REACHES[:5, None, None]
    far = np.median(own, axis=0) + beside + ways * _REACHES[:, None, None]
    return np.concatenate([near, far]).reshape(-1, 2)


def _clear_of(label: Label, screen: Screen, low: FloatArray, high: FloatArray) -> BoolArray:
    """The separating axis test, of boxes against the cluster's bounding octagon."""
    x = screen.left + np.stack([low[:, 0], high[:, 0]] * 2) / screen.across
    y = screen.top - np.stack([low[:, 1], high[:, 1]]).repeat(2, axis=0) / screen.down
    along = np.stack([x, y, x + label.slant * y, x - label.slant * y], axis=2)
    apart = (along.max(axis=0) < label.reach[0]) | (along.min(axis=0) > label.reach[1])
    return np.asarray(apart.any(axis=1))


@memoised(2)
def reaches_of(index: PointIndex, found: Clustering, slant: float) -> FloatArray:
    """Each cluster's bounding octagon, as a `Label` holds it."""
    reaches = np.empty((len(found.sizes), 2, 4))
    reaches[:, 0], reaches[:, 1] = np.inf, -np.inf
    labels = np.require(found.group_labels, np.int32, ["C", "W"])
    _bound(
        index.points.x, index.points.y, sorted_groups(index, found.groups), labels, slant, reaches
    )
    return reaches


@kernel
def _bound(
    xs: FloatArray,
    ys: FloatArray,
    groups: Int32Array,
    labels: Int32Array,
    slant: float,
    reaches: FloatArray,
) -> None:
    for at in range(len(xs)):
        label, x, y = labels[np.uint64(groups[at])], xs[at], ys[at]
        if label >= 0 and x != NOWHERE:
            own = np.uint64(label)
            for way, along in enumerate((x, y, x + slant * y, x - slant * y)):
                if along < reaches[own, 0, way]:
                    reaches[own, 0, way] = along
                if along > reaches[own, 1, way]:
                    reaches[own, 1, way] = along
