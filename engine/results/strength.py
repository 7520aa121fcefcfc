"""How firmly each point belongs to its cluster, and the core members that a threshold leaves."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import BoolArray
from gridlens.engine.compute.memo import memoised, once
from gridlens.engine.compute.parallel import GRAIN, unless_cancelled
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Clustering
from gridlens.engine.settings import Number, Settings, Switch, setting

Percents = NDArray[np.int8]

STRENGTHS = np.arange(101) / 100  # by percent; each equals the number as it is typed


@dataclass(frozen=True, kw_only=True)
class Membership(Settings):
    """What is shown and exported of the strengths. It never changes a label."""

    min_strength: float | None = setting(
        None,
        Number(
            "Least strength",
            "Only core members, which are at least this strong, are shown in full and exported.",
            0,
            1,
            usual=(0, 1),
        ),
    )
    strength: bool | None = setting(
        None, Switch("Export the strength", "Add each row's strength, from 0 to 1, as a column.")
    )

    def on(self, found: Clustering | None) -> Membership:
        """Without what has no effect on this clustering."""
        if found is None or found.strength is None:
            return EVERY_ROW
        return Membership(min_strength=self.min_strength or None, strength=self.strength or None)


EVERY_ROW = Membership()


def require_strength(found: Clustering | None) -> Clustering:
    if found is None or found.strength is None:
        raise GridLensError("Only Auto and Hot spots give each point a strength.")
    return found


def as_percents(strength: NDArray[np.floating]) -> Percents:
    """Rounded once, so that the picture, an export and a project agree. Only noise gets 0."""
    return np.asarray(np.maximum(np.rint(100 * strength), strength > 0), np.int8)


def percents_of(found: Clustering, progress: Progress) -> Percents:
    def work() -> Percents:
        progress.report(tr("Measuring strengths"))
        assert found.strength
        return as_percents(unless_cancelled(found.strength, progress, len(found.labels) > GRAIN))

    return once(found, "strength", work, progress)


@memoised(2)
def core_of(found: Clustering, least: float, progress: Progress) -> BoolArray:
    return np.asarray(percents_of(found, progress) >= int(STRENGTHS.searchsorted(least)))
