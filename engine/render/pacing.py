"""Which steps to show, so that playing takes a sensible time however many there are."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import Int64Array
from gridlens.engine.methods.trace import Trace

READING_SECONDS = 1.0  # for a step, when there are few
LONGEST_SECONDS = 40.0
FEATURED_CHAPTERS = 12  # the first chapters get a fair share of the time, however short they are


class Pacing(NamedTuple):
    steps: Int64Array  # ascending, from the first step to the last
    seconds: float  # for which each is shown

    def after(self, step: int) -> int:
        """The next step to show; the last one once playing is over."""
        place = int(np.searchsorted(self.steps, step, side="right"))
        return int(self.steps[min(place, len(self.steps) - 1)])


def pace(trace: Trace, speed: float = 1.0, frames_per_second: float = 25.0) -> Pacing:
    """At speed 1, playing takes a second a step, and 40 seconds at most."""
    seconds = min(trace.steps * READING_SECONDS, LONGEST_SECONDS) / speed
    frames = max(2, round(seconds * frames_per_second))
    if trace.steps <= frames:
        return Pacing(np.arange(trace.steps), seconds / trace.steps)
    last = trace.steps - 1
    starts = np.unique([0, *trace.chapters[:FEATURED_CHAPTERS], last])
    times = 0.7 * starts / last + 0.3 * np.linspace(0, 1, len(starts))
    steps = np.unique(np.rint(np.interp(np.linspace(0, 1, frames), times, starts)).astype(np.int64))
    return Pacing(steps, seconds / len(steps))
