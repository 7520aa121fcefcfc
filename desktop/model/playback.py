"""Which step of which trace is on show."""

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal

from gridlens.desktop.model.document import Document
from gridlens.engine.arrays import Int64Array
from gridlens.engine.methods.method import Outcome
from gridlens.engine.render.animation import pace


class Playback(QObject):
    changed = Signal()

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self._document = document
        self.outcome: Outcome | None = None
        self.step = 0
        self.speed = 1.0
        self._timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._advance)

    @property
    def last(self) -> int:
        return self.outcome.trace.steps - 1 if self.outcome else 0

    @property
    def playing(self) -> bool:
        return self._timer.isActive()

    def reset(self, outcome: Outcome | None = None, step: int | None = None) -> None:
        """Follow a new result, by default at its end. The caller announces it."""
        outcomes = self._document.result.outcomes if self._document.result else ()
        self._timer.stop()
        self.outcome = outcome or next(iter(outcomes), None)
        self.step = self.last if step is None else min(step, self.last)

    def seek(self, step: int, outcome: Outcome | None = None) -> None:
        self._timer.stop()
        self.outcome = outcome or self.outcome
        self.step = max(0, min(step, self.last))
        self.changed.emit()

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
        self._timer.start(round(1000 * self._pacing.seconds))

    def _advance(self) -> None:
        self.step = self._pacing.after(self.step)
        if self.step == self.last:
            self._timer.stop()
        self.changed.emit()
