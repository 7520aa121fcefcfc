import threading

import pytest

from gridlens.engine.compute.parallel import Pool, unless_cancelled
from gridlens.engine.compute.progress import Cancelled, Progress


def test_long_work_gives_its_value_or_its_error():
    assert unless_cancelled(lambda: 7, Progress()) == 7
    with pytest.raises(ZeroDivisionError):
        unless_cancelled(lambda: 1 / 0, Progress())


def test_a_cancel_does_not_wait_for_work_that_cannot_be_interrupted():
    progress, release = Progress(), threading.Event()
    progress.cancel()
    with pytest.raises(Cancelled):
        unless_cancelled(lambda: release.wait(30), progress)
    release.set()


def test_work_may_share_out_its_own_on_any_number_of_cores():
    pool, together = Pool("trial"), threading.Barrier(40, timeout=30)
    pool.threads = together.parties

    def outer(*_):
        together.wait()
        return sum(pool.slices(lambda start, stop: stop - start, 2, grain=1))

    assert pool.slices(outer, pool.threads, grain=1) == [2] * pool.threads
