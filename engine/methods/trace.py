"""The record of a run, from which any step can be shown and any point explained."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.methods.marks import Marks

NOISE = -1
UNASSIGNED = -2  # not reached yet, at an earlier step


@dataclass(frozen=True, eq=False)
class Frame:
    """One step. Marks are drawn in order."""

    caption: str  # the step's reason, with its numbers
    marks: tuple[Marks, ...] = ()
    labels: Int32Array | None = None  # for each group of a clustering
    focus: tuple[FloatArray, FloatArray] | None = None  # corners of the active place, as shown


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why one point ended where it did."""

    reasons: tuple[str, ...]  # the verdict first, then the rule with its numbers
    step: int  # at which that was decided
    marks: tuple[Marks, ...] = ()

    def after(self, *reasons: str) -> "Explanation":
        return Explanation((*reasons, *self.reasons), self.step, self.marks)


class Trace(ABC):
    """A frame is a pure function of its step, and the last frame is the result."""

    @property
    @abstractmethod
    def steps(self) -> int:
        """The number of frames, at least 1."""

    @property
    @abstractmethod
    def chapters(self) -> Int64Array:
        """The steps, ascending, at which a cluster or a stage begins."""

    @abstractmethod
    def frame_at(self, step: int) -> Frame: ...

    @abstractmethod
    def explain(self, point: int) -> Explanation: ...
