"""Which step of which trace is on show."""

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from gridlens.desktop.model.document import Document
from gridlens.engine.arrays import Int64Array
from gridlens.engine.methods.method import Outcome
from gridlens.engine.methods.trace import Stride
from gridlens.engine.render.animation import pace

STRIDE_SECONDS = 0.5


class Playback(QObject):
    changed = Signal()
    studied = Signal()  # the user has begun to go through the steps one by one
    hurried = Signal()  # the steps are about to pass too fast to follow

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.outcome: Outcome | None = None
        self.step = 0
        self.asking = False  # the next step is posed as a question
        self.speed = 1.0
        self.stride: Stride = "point"
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)

    @property
    def last(self) -> int:
        return self.outcome.trace.steps - 1 if self.outcome else 0

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    @property
    def can_ask(self) -> bool:
        return bool(self.outcome and not self.asking and self.outcome.trace.asks_after(self.step))

    def ask(self) -> None:
        if self.can_ask:
            self.study(self.step, asking=True)

    def reset(self, outcome: Outcome | None = None, step: int | None = None) -> None:
        """Follow a new result, by default at its end. The caller announces it."""
        outcomes = self._document.result.outcomes if self._document.result else ()
        self._timer.stop()
        self.outcome = outcome or next(iter(outcomes), None)
        self.asking = False
        self.step = self.last if step is None else min(step, self.last)

    def seek(self, step: int, outcome: Outcome | None = None, asking: bool = False) -> None:
        self._timer.stop()
        self.outcome, self.asking = outcome or self.outcome, asking
        self.step = max(0, min(step, self.last))
        self.changed.emit()

    def study(self, step: int, outcome: Outcome | None = None, asking: bool = False) -> None:
        self.seek(step, outcome, asking)
        self.studied.emit()

    def move(self, direction: int, stride: Stride | None = None) -> None:
        """One stride back (-1) or on (1)."""
        go = self.study if self.step == 0 and direction > 0 else self.seek
        go(
            self.step
            if self.asking and direction < 0
            else self._after(direction, stride or self.stride)
        )

    def set_stride(self, stride: Stride) -> None:
        self.stride = stride
        self.set_speed(self.speed)

    def next_chapter(self) -> None:
        later = self._chapters()[self._chapters() > self.step]
        self.seek(int(later[0]) if len(later) else self.last)

    def previous_chapter(self) -> None:
        earlier = self._chapters()[self._chapters() < self.step]
        self.seek(int(earlier[-1]) if len(earlier) else 0)

    def toggle(self) -> None:
        if self.playing:
            self._timer.stop()
        elif self.last:
            self.step %= self.last  # from the end, start again
            self._start()
        self.changed.emit()

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        if self.playing:
            self._start()

    def _chapters(self) -> Int64Array:
        return self.outcome.trace.chapters if self.outcome else np.empty(0, np.int64)

    def _start(self) -> None:
        assert self.outcome
        self._pacing = pace(self.outcome.trace, self.speed)
        seconds = STRIDE_SECONDS / self.speed if self._striding else self._pacing.seconds
        self._timer.start(round(1000 * seconds))
        if seconds < STRIDE_SECONDS / 2:
            self.hurried.emit()

    @property
    def _striding(self) -> bool:
        return self.outcome is not None and self.stride in self.outcome.trace.strides[1:]

    def _after(self, direction: int, stride: Stride) -> int:
        if self.outcome and stride in self.outcome.trace.strides:
            return self.outcome.trace.jump(self.step, stride, direction)
        return self.step + direction

    def _advance(self) -> None:
        self.asking = False
        self.step = self._after(1, self.stride) if self._striding else self._pacing.after(self.step)
        if self.step == self.last:
            self._timer.stop()
        self.changed.emit()
