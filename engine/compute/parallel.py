"""Run GIL-free kernels on all cores. numba's `parallel=True` aborts when two threads use it."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from itertools import pairwise

import numba

from gridlens.engine.compute.progress import Progress

GRAIN = 100_000  # fewer simple items than this are done before another thread has woken


class Pool:
    """Threads that share one job. NUMBA_NUM_THREADS sets how many."""

    def __init__(self, name: str) -> None:
        self.threads: int = numba.config.NUMBA_NUM_THREADS
        self._name = name
        self._start()
        if hasattr(os, "register_at_fork"):  # a forked child inherits no threads
            os.register_at_fork(after_in_child=self._start)

    def _start(self) -> None:
        # Threads start only as needed. With a limit, work that shares out its own could deadlock.
        self._executor = ThreadPoolExecutor(sys.maxsize, self._name)

    def slices[T](self, work: Callable[[int, int], T], count: int, grain: int = GRAIN) -> list[T]:
        """Call `work(start, stop)` on slices of range(count), and return the results in order.

        The cuts depend on the number of threads, so what is made of the results must not.
        """
        parts = max(1, min(self.threads, count // grain))
        first, *rest = pairwise(count * part // parts for part in range(parts + 1))
        others = [self._executor.submit(work, *bounds) for bounds in rest]
        return [work(*first), *(other.result() for other in others)]

    def blocks[T](
        self, work: Callable[[int, int], T], count: int, progress: Progress, size: int = GRAIN
    ) -> list[T]:
        """Like `slices`, in blocks of `size` that any free thread takes. Stops at a cancel."""
        firsts = range(0, count, size)
        waiting, results = iter(firsts), {}

        def take(*_: int) -> None:
            for first in waiting:
                if not progress.cancelled:
                    results[first] = work(first, min(first + size, count))

        self.slices(take, len(firsts), grain=1)
        progress.check()
        return [results[first] for first in firsts]


def unless_cancelled[T](work: Callable[[], T], progress: Progress, long: bool = True) -> T:
    """Answer a cancel at once, even inside a library call. `long` work then winds up alone."""
    if not long:
        return work()
    thread = ThreadPoolExecutor(1, "gridlens-long")
    job = thread.submit(work)
    thread.shutdown(wait=False)
    while not wait([job], timeout=0.05).done:
        progress.check()
    return job.result()


WORKERS = Pool("gridlens-work")
