"""A result as the arrays that a project stores, and back. It comes back without its steps."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.language import tr
from gridlens.engine.methods.boundaries.trace import COARSE, FINE, NOISE_POINTS
from gridlens.engine.methods.marks import Marks, PointMarks
from gridlens.engine.methods.method import Boundary, Clustering, Outcome
from gridlens.engine.methods.trace import Explanation, Frame, Trace
from gridlens.engine.settings import Settings

Arrays = Mapping[str, NDArray[Any]]  # by the name of the outcome's field; an entry for each point

# To store another field, list it here. It may be None, and is absent from older projects.
CLUSTERING_FIELDS = ("labels",)
BOUNDARY_FIELDS = ("coarse", "fine", "noise")


class StoredTrace(Trace):
    """The last step alone."""

    def __init__(self, marks: tuple[Marks, ...] = (), labels: Int32Array | None = None) -> None:
        caption = tr(
            "These labels were saved in the project. Steps and reasons are shown only "
            "if running the method now gives the same ones."
        )
        self._frame = Frame(caption, marks, labels)

    @property
    def steps(self) -> int:
        return 1

    @property
    def chapters(self) -> Int64Array:
        return np.zeros(1, np.int64)

    def frame_at(self, step: int) -> Frame:
        return self._frame

    def explain(self, point: int) -> Explanation:
        return Explanation((self._frame.caption,), 0)


def is_stored(outcome: Outcome | None) -> bool:
    return outcome is not None and isinstance(outcome.trace, StoredTrace)


def arrays_of(outcome: Outcome) -> Arrays:
    names = CLUSTERING_FIELDS if isinstance(outcome, Clustering) else BOUNDARY_FIELDS
    return {name: array for name in names if (array := getattr(outcome, name)) is not None}


def stored_clustering(settings: Settings, arrays: Arrays) -> Clustering:
    fields: dict[str, Any] = {name: arrays[name] for name in CLUSTERING_FIELDS if name in arrays}
    groups = fields["labels"] + 1  # a group for noise, and one for each cluster
    sizes = np.bincount(groups)[1:]
    labels = np.arange(-1, len(sizes), dtype=np.int32)
    trace = StoredTrace(labels=labels)
    return Clustering(
        settings=settings, trace=trace, sizes=sizes, groups=groups, group_labels=labels, **fields
    )


def stored_boundary(settings: Settings, arrays: Arrays) -> Boundary:
    fields: dict[str, Any] = {name: arrays[name] for name in BOUNDARY_FIELDS if name in arrays}
    layers = ((NOISE_POINTS, "noise"), (COARSE, "coarse"), (FINE, "fine"))
    marks = tuple(PointMarks(layer, np.flatnonzero(arrays[name])) for layer, name in layers)
    return Boundary(settings=settings, trace=StoredTrace(marks), **fields)
