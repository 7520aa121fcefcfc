"""Background work for the window: one job runs, one waits, and the latest request wins."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from PySide6.QtCore import QObject, QThread, Signal

from gridlens.engine.compute.progress import Cancelled, Progress

STACK_BYTES = 16 << 20  # macOS would give 512 kB, which is too little for numba's compiler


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
        self._worker.setStackSize(STACK_BYTES)
        self._worker.finished.connect(self._finish)

    @property
    def busy(self) -> bool:
        return self._worker.job is not None

    @property
    def progress(self) -> Progress | None:
        return self._worker.job.progress if self._worker.job else None

    def replace[T](self, work: Callable[[Progress], T], deliver: Callable[[T], object]) -> None:
        """Cancel everything asked for earlier, whose value is then never delivered."""
        self.cancel()
        self.append(work, deliver)

    def follow[T](self, work: Callable[[Progress], T], deliver: Callable[[T], object]) -> None:
        """Let the running job finish and drop the waiting ones, so that a drag keeps drawing."""
        self._waiting.clear()
        self.append(work, deliver)

    def append[T](self, work: Callable[[Progress], T], deliver: Callable[[T], object]) -> None:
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


class Jobs(QObject):
    """Each kind of work has its own runner, so that an edit cannot cancel a save."""

    failed = Signal(object)  # the exception

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._runners: list[Runner] = []

    def runner(self) -> Runner:
        runner = Runner(self)
        runner.failed.connect(self.failed)
        self._runners.append(runner)
        return runner

    @property
    def busy(self) -> list[Runner]:
        return [runner for runner in self._runners if runner.busy]

    @property
    def foremost(self) -> Runner | None:
        """The busy runner that was made first. Its progress is the one on show."""
        return next(iter(self.busy), None)

    def cancel_foremost(self) -> None:
        if runner := self.foremost:
            runner.cancel()

    def close(self) -> None:
        for runner in self._runners:
            runner.cancel()
        for runner in self._runners:
            runner.close()


class Derived[T](QObject):
    """Values computed in the background, and dropped as soon as their inputs change."""

    changed = Signal()
    _grown = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.items: list[T] = []
        self._inputs: object = None
        self._progress = Progress()
        self._runner = jobs.runner()
        self._runner.busy_changed.connect(self._forget_if_cancelled)
        self._grown.connect(self._announce)

    @property
    def value(self) -> T | None:
        """The latest item."""
        return self.items[-1] if self.items else None

    @property
    def busy(self) -> bool:
        return self._runner.busy

    def want(self, inputs: object, work: Callable[[Progress], T]) -> None:
        self.want_each(inputs, lambda progress: [work(progress)])

    def want_each(self, inputs: object, work: Callable[[Progress], Iterable[T]]) -> None:
        """Fill `items` one at a time, unless that is already done for equal `inputs`."""
        if inputs == self._inputs:
            return
        self.drop()
        self._inputs, items = inputs, self.items

        def collect(progress: Progress) -> None:
            self._progress = progress
            for item in work(progress):
                progress.check()
                items.append(item)
                self._grown.emit()

        self._runner.replace(collect, lambda _: None)

    def drop(self) -> None:
        self._runner.cancel()
        self._inputs, self.items = None, []

    def _announce(self) -> None:
        self.changed.emit()

    def _forget_if_cancelled(self) -> None:
        if not self._runner.busy and self._progress.cancelled:
            self._inputs = None  # so that wanting it again starts again
