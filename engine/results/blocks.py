"""Passes over all the points, cut into blocks so that they can be watched and cancelled."""

from collections.abc import Callable, Iterator

from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress

BLOCK = 1 << 19  # a few milliseconds of simple work


def blocks(count: int, progress: Progress, stage: str, size: int = BLOCK) -> Iterator[slice]:
    """Slices of range(count). They do not depend on the number of threads."""
    for start in range(0, count, size):
        progress.report(stage, start / count)
        yield slice(start, min(start + size, count))


def on_all_cores(
    work: Callable[[slice], object], count: int, progress: Progress, stage: str
) -> None:
    """Call `work` on blocks of range(count) from several threads, for independent items."""

    def share(first: int, last: int) -> None:
        for start in range(first, last, BLOCK):
            progress.report(stage, (start - first) / (last - first))
            work(slice(start, min(start + BLOCK, last)))

    WORKERS.slices(share, count)
