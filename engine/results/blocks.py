"""Passes over all the points, cut into blocks so that they can be watched and cancelled."""

from collections.abc import Iterator

from gridlens.engine.compute.progress import Progress

BLOCK = 1 << 19  # a few milliseconds of simple work


def blocks(count: int, progress: Progress, stage: str, size: int = BLOCK) -> Iterator[slice]:
    """Slices of range(count). They do not depend on the number of threads."""
    for start in range(0, count, size):
        progress.report(stage, start / count)
        yield slice(start, min(start + size, count))
