"""The outcome of one run of the pipeline, and the arrays that a project stores of it.

A stored result comes back without its steps.
"""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice
from gridlens.engine.methods.applied import Applied
from gridlens.engine.methods.auto.method import AutoSettings
from gridlens.engine.methods.boundaries.trace import COARSE, FINE, NOISE_POINTS
from gridlens.engine.methods.marks import Marks, PointMarks
from gridlens.engine.methods.method import Boundary, Clustering, Excess, Outcome
from gridlens.engine.methods.registry import method_of
from gridlens.engine.methods.trace import Explanation, Frame, Trace
from gridlens.engine.results.corrections import Correction
from gridlens.engine.results.history import History
from gridlens.engine.results.strength import percents_of
from gridlens.engine.settings import Settings

Arrays = Mapping[str, NDArray[Any]]  # by the name of the outcome's field

EXCESS_FIELDS = tuple(one.name for one in fields(Excess))  # for each cluster; the rest, each point
BOUNDARY_FIELDS = ("coarse", "fine", "noise")


@dataclass(frozen=True, eq=False)
class Result:
    points: Points
    clustering: Clustering | None = None
    boundary: Boundary | None = None
    seconds: float = 0.0
    asked: tuple[Settings, ...] = ()  # the settings as they were given, before any was resolved
    history: History | None = None  # if the user has corrected the clustering
    set_aside: tuple[Correction, ...] = ()  # corrections that were made on other labels

    @property
    def unedited(self) -> Result:
        """As the methods found it."""
        found = self.history.base if self.history else self.clustering
        return replace(self, clustering=found, history=None, set_aside=())

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        return tuple(outcome for outcome in (self.clustering, self.boundary) if outcome)

    @property
    def notices(self) -> tuple[Notice, ...]:
        own = (notice for outcome in self.outcomes for notice in outcome.notices)
        return (*[set_aside_notice()] * bool(self.set_aside), *self._map_notices(), *own)

    def _map_notices(self) -> Iterator[Notice]:
        for outcome in self.outcomes if self.points.wide else ():
            if not isinstance(outcome.settings, AutoSettings | Applied):
                text = tr(
                    "{method} runs on the 2-D map, which distorts distances and densities. "
                    "Only Auto works on the columns themselves.",
                    method=tr(method_of(outcome.settings).title),
                )
                yield Notice(text)


def set_aside_notice() -> Notice:
    return Notice(
        tr("Edits that were made on other clusters are set aside. They return with those clusters.")
    )


class OneStep(Trace):
    """The last step alone, and a reason for each point."""

    def __init__(self, frame: Frame, reason: Callable[[int], str]) -> None:
        self._frame, self._reason = frame, reason

    @property
    def steps(self) -> int:
        return 1

    @property
    def chapters(self) -> Int64Array:
        return np.zeros(1, np.int64)

    def frame_at(self, step: int) -> Frame:
        return self._frame

    def explain(self, point: int) -> Explanation:
        return Explanation((self._reason(point),), 0)


class StoredTrace(OneStep):
    def __init__(self, marks: tuple[Marks, ...] = (), labels: Int32Array | None = None) -> None:
        caption = tr(
            "These labels were saved in the project. Steps and reasons are shown only "
            "if running the method now gives the same ones."
        )
        super().__init__(Frame(caption, marks, labels), lambda _: caption)


def is_stored(outcome: Outcome | None) -> bool:
    return outcome is not None and isinstance(outcome.trace, StoredTrace)


def labels_of(outcome: Outcome) -> Arrays:
    names = ("labels",) if isinstance(outcome, Clustering) else BOUNDARY_FIELDS
    return {name: getattr(outcome, name) for name in names}


def arrays_of(outcome: Outcome, progress: Progress) -> Arrays:
    arrays = dict(labels_of(outcome))
    if isinstance(outcome, Clustering):
        if outcome.parents is not None:
            arrays["parents"] = outcome.parents
        if outcome.strength:
            arrays["strength"] = percents_of(outcome, progress)
        if outcome.excess and len(outcome.sizes):
            arrays |= {name: one.astype(float) for name, one in asdict(outcome.excess).items()}
    return arrays


def stored_clustering(
    settings: Settings, arrays: Arrays, finding: str = "", names: tuple[str, ...] = ()
) -> Clustering:
    groups = arrays["labels"] + 1  # a group for noise, and one for each cluster
    sizes = np.bincount(groups, minlength=len(names) + 1)[1:]
    labels = np.arange(-1, len(sizes), dtype=np.int32)
    percents, excess = arrays.get("strength"), [arrays[k] for k in EXCESS_FIELDS if k in arrays]
    return Clustering(
        settings=settings,
        trace=StoredTrace(labels=labels),
        labels=arrays["labels"],
        sizes=sizes,
        groups=groups,
        group_labels=labels,
        parents=arrays.get("parents"),
        names=names,
        finding=finding,
        excess=Excess(*excess) if excess else None,
        strength=None if percents is None else lambda: np.divide(percents, 100, dtype=np.float32),
    )


def stored_boundary(settings: Settings, arrays: Arrays) -> Boundary:
    roles: dict[str, Any] = {name: arrays[name] for name in BOUNDARY_FIELDS}
    layers = ((NOISE_POINTS, "noise"), (COARSE, "coarse"), (FINE, "fine"))
    marks = tuple(PointMarks(layer, np.flatnonzero(arrays[name])) for layer, name in layers)
    return Boundary(settings=settings, trace=StoredTrace(marks), **roles)
