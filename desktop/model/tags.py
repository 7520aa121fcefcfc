"""Names and hiding that stay with a cluster when a rerun changes its number."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gridlens.engine.data.dataset import Dataset
from gridlens.engine.methods.method import Clustering

WITNESSES = 31
SIZE_FACTOR = 2  # a cluster that has grown or shrunk by more is another cluster


@dataclass(frozen=True)
class Tag:
    rows: tuple[int, ...]  # a few of the cluster's rows, by which it is found again
    size: int
    name: str = ""
    hidden: bool = False


def new_tag(dataset: Dataset, found: Clustering, label: int) -> Tag:
    size = int(found.sizes[label])
    stride = max(1, size // (100 * WITNESSES))  # a large cluster needs no pass over every point
    members = stride * np.flatnonzero(found.labels[::stride] == label)
    if not len(members):
        members = np.flatnonzero(found.labels == label)
    witnesses = members[np.linspace(0, len(members) - 1, WITNESSES).astype(int)]
    return Tag(tuple(dataset.rows_of(witnesses).tolist()), size)


def place_tags(tags: Iterable[Tag], dataset: Dataset, found: Clustering) -> dict[int, Tag]:
    """Each tag goes to the cluster that holds most of its rows. The latest wins a tie."""
    placed = {}
    for tag in tags:
        points = np.array(tag.rows)
        if dataset.rows is not None:
            places = np.searchsorted(dataset.rows, points).clip(max=len(dataset.rows) - 1)
            points = places[dataset.rows[places] == points]
        labels = found.labels[points[points < len(found.labels)]]
        candidates, votes = np.unique(labels[labels >= 0], return_counts=True)
        if 2 * votes.max(initial=0) > len(tag.rows):
            label = int(candidates[votes.argmax()])
            if tag.size / SIZE_FACTOR <= found.sizes[label] <= tag.size * SIZE_FACTOR:
                placed[label] = tag
    return placed
