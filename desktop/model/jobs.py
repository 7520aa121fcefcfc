"""All of a window's background work, and values that follow the document."""

from collections.abc import Callable, Iterable
from typing import Any, Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from gridlens.desktop.runner import Runner
from gridlens.engine.compute.progress import Progress

T = TypeVar("T")


class Jobs(QObject):
    """Each kind of work has its own runner, so that an edit cannot cancel a save."""

    busy_changed = Signal()
    failed = Signal(object)  # the exception

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._runners: list[Runner] = []

    def runner(self) -> Runner:
        runner = Runner(self)
        runner.busy_changed.connect(self.busy_changed)
        runner.failed.connect(self.failed)
        self._runners.append(runner)
        return runner

    @property
    def foremost(self) -> Runner | None:
        """The busy runner that was made first. Its progress is the one on show."""
        return next((runner for runner in self._runners if runner.busy), None)

    def cancel_foremost(self) -> None:
        if runner := self.foremost:
            runner.cancel()

    def close(self) -> None:
        for runner in self._runners:
            runner.cancel()
        for runner in self._runners:
            runner.close()


class Derived(QObject, Generic[T]):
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
        return self.items[0] if self.items else None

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

        self._runner.replace(collect, _ignore)

    def drop(self) -> None:
        self._runner.cancel()
        self._inputs, self.items = None, []

    def _announce(self) -> None:
        self.changed.emit()

    def _forget_if_cancelled(self) -> None:
        if not self._runner.busy and self._progress.cancelled:
            self._inputs = None  # so that wanting it again starts again


def _ignore(value: Any) -> None:
    pass
