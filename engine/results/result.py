"""The outcome of one run of the pipeline."""

from dataclasses import dataclass

from gridlens.engine.data.points import Points
from gridlens.engine.messages import Notice
from gridlens.engine.methods.method import Boundary, Clustering, Outcome
from gridlens.engine.settings import Settings


@dataclass(frozen=True, eq=False)
class Result:
    points: Points
    clustering: Clustering | None = None
    boundary: Boundary | None = None
    seconds: float = 0.0
    asked: tuple[Settings, ...] = ()  # the settings as they were given, before any was resolved

    @property
    def outcomes(self) -> tuple[Outcome, ...]:
        return tuple(outcome for outcome in (self.clustering, self.boundary) if outcome)

    @property
    def notices(self) -> tuple[Notice, ...]:
        return tuple(notice for outcome in self.outcomes for notice in outcome.notices)
