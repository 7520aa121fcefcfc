"""From clusters as a method found them to the labels that the user sees."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.settings import Number
from gridlens.engine.spatial.binning import look_up

MIN_CLUSTER_SIZE = Number(
    "Smallest cluster",
    "Clusters of fewer points are shown as noise. 1 keeps every cluster.",
    low=1,
    high=2**53,
    whole=True,
    counts_points=True,
)


class Numbering(NamedTuple):
    group_labels: Int32Array
    sizes: Int64Array  # of the clusters that are kept, by label
    label_of: Int32Array  # for each cluster as found: its label, or NOISE
    found_sizes: Int64Array  # for each cluster as found


def number_clusters(found: Int32Array, counts: Int64Array, min_size: int) -> Numbering:
    """Call small clusters noise, and number the rest by falling size, then as they were found.

    For each group of points, `found` gives its cluster or NOISE, and `counts` its points.
    """
    sizes = np.bincount(found + 1, counts, minlength=1)[1:].astype(np.int64)
    kept = np.flatnonzero(sizes >= max(min_size, 1))
    kept = kept[np.argsort(-sizes[kept], kind="stable")]
    label_of = np.full(len(sizes) + 1, NOISE, np.int32)  # NOISE itself reads the spare last entry
    label_of[kept] = np.arange(len(kept))
    return Numbering(label_of[found], sizes[kept], label_of[:-1], sizes)


def spread_labels(group_labels: Int32Array, groups: Int32Array) -> Int32Array:
    """Give each point the label of its group."""
    return look_up(group_labels, groups)
