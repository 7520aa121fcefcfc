"""A colour for each cluster, by greedy graph colouring, and a spot for its name."""

from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import ByteArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.method import Clustering
from gridlens.engine.render.point_index import PointIndex, SortedPoints, index_points, morton_keys
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import LIGHT, theme_of
from gridlens.engine.render.view import View

COLOURS = len(LIGHT.clusters)
_SAMPLES = 20_000  # shared by size, and twice as many shared equally
_WINDOW = 6  # samples this close along a curve are neighbours; more for a cluster with few
_EFFORT = 2_000_000  # bounds the window times the samples


@dataclass(frozen=True, eq=False)
class Samples:
    """A few points of each cluster, spread over all of it."""

    places: FloatArray  # (n, 2), cluster by cluster
    starts: Int64Array  # of each cluster's, and the end

    def anchor(self, label: int) -> tuple[float, float]:
        """A point near the middle that belongs to the cluster, even if that is a ring."""
        own = self.places[self.starts[label] : self.starts[label + 1]]
        offsets = (own - np.median(own, axis=0)) / np.maximum(np.ptp(own, axis=0), 1e-300)
        x, y = own[np.argmin(np.hypot(*offsets.T))].tolist()
        return x, y


def cluster_colours(scene: Scene) -> ByteArray:
    """(clusters, 3) RGB. The first call on many points sorts them, so make it on a worker."""
    colours = np.array(theme_of(scene.dark).clusters, np.uint8)
    if scene.result.clustering is None:
        return colours[:0]
    index = index_points(scene.result.points, scene.axes, Progress())
    return colours.take(palette_indices(index, scene.result.clustering), axis=0)


@memoised(4)
def sorted_groups(index: PointIndex, groups: Int32Array) -> Int32Array:
    return index.sort(groups)


@memoised(4)
def cluster_samples(index: PointIndex, clustering: Clustering) -> Samples:
    groups = sorted_groups(index, clustering.groups)
    return sample(index, groups, clustering.group_labels, clustering.sizes)


@memoised(4)
def palette_indices(index: PointIndex, clustering: Clustering) -> Int32Array:
    """Each cluster's place among the theme's colours."""
    if len(clustering.sizes) <= COLOURS:
        return np.arange(len(clustering.sizes), dtype=np.int32)
    return assign_colours(cluster_samples(index, clustering))


def sample(index: PointIndex, groups: Int32Array, labels: Int32Array, sizes: Int64Array) -> Samples:
    """Every k-th point of each cluster, in Z-order. `groups` are in the index's order."""
    wanted = min(2 * _SAMPLES // len(sizes), 64) + 1 + sizes * _SAMPLES // len(groups)
    strides = np.maximum(sizes // wanted, 1)
    starts = np.r_[0, np.cumsum(-(-sizes // strides))]
    places = np.empty((starts[-1], 2))
    labels, waits = np.require(labels, np.int32, ["C", "W"]), np.ones_like(strides)
    _subsample(index.points, groups, labels, strides, waits, starts[:-1].copy(), places)
    return Samples(places, starts)


def assign_colours(samples: Samples) -> Int32Array:
    """The largest clusters each get their own colour, and the rest the one least seen nearby."""
    places, count = samples.places, len(samples.starts) - 1
    owners = np.repeat(np.arange(count), np.diff(samples.starts))
    low, high = np.quantile(places[:: len(places) // 5000 + 1], (0.005, 0.995), axis=0)
    spans = np.maximum(high - low, 1e-300)
    box = View(low[0], high[0], low[1], high[1]).scaled(3)
    # Approximate nearest neighbours: a Z-order curve parts some close pairs, but shifted copies
    # of it hardly part the same ones.
    boxes = [box.moved(shift, shift) for shift in (-1 / 7, 0.02, 1 / 9, 1 / 5)]
    orders = np.stack([np.sort(morton_keys(places, (0, 1), one)) & 0xFFFFFFFF for one in boxes])
    ranks = np.empty_like(orders)
    np.put_along_axis(ranks, orders, np.arange(len(places)), axis=1)
    slots = (np.arange(count) % COLOURS).astype(np.int32)
    _colour_greedily((places - low) / spans, samples.starts, owners, orders, ranks, slots)
    return slots


@kernel
def _subsample(
    points: SortedPoints,
    groups: Int32Array,
    labels: Int32Array,
    strides: Int64Array,
    waits: Int64Array,
    ends: Int64Array,
    taken: FloatArray,
) -> None:
    """Take every strides[label]-th point of each cluster. Sorting by label takes twice as long."""
    for place in range(len(groups)):
        label = labels[groups[place]]
        if label >= 0:
            waits[label] -= 1
            if not waits[label]:
                waits[label] = strides[label]
                taken[ends[label], 0], taken[ends[label], 1] = points.x[place], points.y[place]
                ends[label] += 1


@kernel
def _colour_greedily(
    places: FloatArray,
    starts: Int64Array,
    owners: Int64Array,
    orders: Int64Array,
    ranks: Int64Array,
    slots: Int32Array,
) -> None:
    """Give each cluster in turn the colour whose nearest use by a larger cluster is farthest."""
    for label in range(COLOURS, len(slots)):
        nearness = np.zeros(COLOURS)  # the greatest inverse square distance
        window = _WINDOW * (1 + 16 // (starts[label + 1] - starts[label]))
        window = min(window, max(_EFFORT // len(places), _WINDOW))
        for own in range(starts[label], starts[label + 1]):
            for curve in range(len(orders)):
                for way in (-1, 1):
                    rank, seen = ranks[curve, own] + way, 0
                    while 0 <= rank < len(places) and seen < window:
                        other = orders[curve, rank]
                        rank, seen = rank + way, seen + 1
                        if owners[other] < label:
                            x = places[own, 0] - places[other, 0]
                            y = places[own, 1] - places[other, 1]
                            slot = slots[owners[other]]
                            nearness[slot] = max(nearness[slot], 1 / (x * x + y * y + 1e-30))
        for turn in range(COLOURS):
            if nearness[(label + turn) % COLOURS] < nearness[slots[label]]:
                slots[label] = (label + turn) % COLOURS
