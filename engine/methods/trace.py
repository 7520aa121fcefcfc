"""The record of a run, from which any step can be shown and any point explained."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.methods.marks import Marks
from gridlens.engine.methods.rule import Chapter, Line, Working

NOISE = -1
UNASSIGNED = -2  # not reached yet, at an earlier step

Stride = Literal["point", "cell", "ring", "refusal"]


@dataclass(frozen=True, eq=False)
class Frame:
    """One step. Marks are drawn in order."""

    caption: str  # what happened and why, in plain words
    marks: tuple[Marks, ...] = ()
    labels: Int32Array | None = None  # for each group of a clustering
    focus: tuple[FloatArray, FloatArray] | None = None  # corners of the active place, as shown
    working: Working | None = None


@dataclass(frozen=True, eq=False)
class Explanation:
    """Why one point ended where it did."""

    reasons: tuple[str, ...]  # the verdict first, then the rule with its numbers
    step: int  # at which that was decided
    marks: tuple[Marks, ...] = ()

    def after(self, *reasons: str) -> Explanation:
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

    def chapter(self, index: int) -> Chapter:
        """What begins at `chapters[index]`."""
        return Chapter()

    @property
    def rule(self) -> tuple[Line, ...]:
        """The method in a few lines, of which a frame's working names one."""
        return ()

    @property
    def strides(self) -> tuple[Stride, ...]:
        """The ways to move that `stops` knows, the finest first."""
        return ()

    def stops(self, stride: Stride, steps: Int64Array) -> BoolArray:
        """At which of these steps, none of them the first or the last, a stride ends."""
        return np.ones(len(steps), np.bool_)

    def jump(self, step: int, stride: Stride, direction: int) -> int:
        """The nearest stop before (-1) or after (1) a step, or else that end of the run."""
        last, window = self.steps - 1, 64
        while True:
            steps = step + direction * np.arange(1, window + 1)
            steps = steps[(steps > 0) & (steps < last)]
            if not len(steps):
                return last if direction > 0 else 0
            if len(found := steps[self.stops(stride, steps)]):
                return int(found[0])
            step, window = int(steps[-1]), min(4 * window, 1 << 20)

    @abstractmethod
    def frame_at(self, step: int) -> Frame: ...

    def asks_after(self, step: int) -> bool:
        """Whether the next step turns on numbers that cannot be read off this one's picture."""
        return False

    def question_after(self, step: int) -> Frame:
        """Where it `asks_after`: the next step's subject and numbers, without its verdict."""
        raise NotImplementedError

    @abstractmethod
    def explain(self, point: int) -> Explanation: ...
