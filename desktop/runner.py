"""Background work for the window: one job runs, one waits, and the latest request wins."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QThread, Signal

from gridlens.engine.compute.progress import Cancelled, Progress

T = TypeVar("T")


@dataclass
class _Job:
    work: Callable[[Progress], Any]
    deliver: Callable[[Any], object]
    progress: Progress = field(default_factory=Progress)
    value: Any = None
    error: Exception | None = None


class _Worker(QThread):
    job: _Job | None = None

    def run(self) -> None:
        assert self.job is not None
        try:
            self.job.value = self.job.work(self.job.progress)
        except Exception as error:
            self.job.error = error


class Runner(QObject):
    """Runs `work` on a thread, and calls `deliver` with its value on the GUI thread."""

    busy_changed = Signal()
    failed = Signal(object)  # the exception

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._waiting: list[_Job] = []
        self._closed = False
        self._worker = _Worker(self)
        self._worker.finished.connect(self._finish)

    @property
    def busy(self) -> bool:
        return self._worker.job is not None

    @property
    def progress(self) -> Progress | None:
        return self._worker.job.progress if self._worker.job else None

    def replace(self, work: Callable[[Progress], T], deliver: Callable[[T], object]) -> None:
        """Cancel everything asked for earlier, whose value is then never delivered."""
        self.cancel()
        self.append(work, deliver)

    def follow(self, work: Callable[[Progress], T], deliver: Callable[[T], object]) -> None:
        """Let the running job finish and drop the waiting ones, so that a drag keeps drawing."""
        self._waiting.clear()
        self.append(work, deliver)

    def append(self, work: Callable[[Progress], T], deliver: Callable[[T], object]) -> None:
        """Run after everything asked for earlier."""
        if self._closed:
            return
        self._waiting.append(_Job(work, deliver))
        if not self.busy:
            self._start_next()
            self.busy_changed.emit()

    def cancel(self) -> None:
        self._waiting.clear()
        if self._worker.job:
            self._worker.job.progress.cancel()

    def close(self) -> None:
        """Cancel, and wait for the thread: Qt aborts if a running one is destroyed."""
        self._closed = True
        self.cancel()
        self._worker.wait()

    def _start_next(self) -> None:
        self._worker.job = self._waiting.pop(0) if self._waiting else None
        if self._worker.job:
            self._worker.start()

    def _finish(self) -> None:
        self._worker.wait()
        job = self._worker.job
        assert job is not None
        self._start_next()
        try:
            if job.progress.cancelled or isinstance(job.error, Cancelled):
                return
            if job.error:
                self.failed.emit(job.error)
            else:
                job.deliver(job.value)
        finally:
            self.busy_changed.emit()
