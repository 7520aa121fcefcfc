"""Whether a kernel is being compiled just now, so that a first run can say why it is slow."""

from typing import Any

from numba.core.event import Listener, register


class _Compilations(Listener):  # type: ignore[misc]
    running = 0
    started = 0

    def on_start(self, event: Any) -> None:
        self.running += 1
        self.started += 1

    def on_end(self, event: Any) -> None:
        self.running -= 1


COMPILATIONS = _Compilations()
register("numba:compile", COMPILATIONS)
