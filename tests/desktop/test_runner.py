import threading

import pytest

from gridlens.desktop.runner import Runner


@pytest.fixture
def runner(qtbot):
    runner = Runner()
    yield runner
    runner.close()


def test_work_runs_on_another_thread_and_is_delivered_on_this_one(qtbot, runner):
    threads = []
    runner.replace(
        lambda _: threading.get_ident(), lambda ran: threads.extend([ran, threading.get_ident()])
    )
    qtbot.waitUntil(lambda: not runner.busy)
    assert threads[0] != threads[1] == threading.get_ident()


def test_a_finished_run_is_dropped_when_a_newer_one_was_requested(qtbot, runner):
    finished, delivered = threading.Event(), []
    runner.replace(lambda _: finished.set(), delivered.append)
    finished.wait()
    runner.replace(lambda _: "skipped", delivered.append)
    runner.replace(lambda _: "latest", delivered.append)
    qtbot.waitUntil(lambda: not runner.busy)
    assert delivered == ["latest"]


def test_appended_work_is_all_delivered_in_order(qtbot, runner):
    delivered = []
    for number in range(4):
        runner.append(lambda _, number=number: number, delivered.append)
    qtbot.waitUntil(lambda: not runner.busy)
    assert delivered == [0, 1, 2, 3]


def test_closing_stops_work_that_checks_its_progress(qtbot, runner):
    delivered = []

    def endless(progress):
        while True:
            progress.check()

    runner.replace(endless, delivered.append)
    runner.close()
    qtbot.waitUntil(lambda: not runner.busy)
    assert delivered == []


def test_an_error_is_reported_and_later_work_still_runs(qtbot, runner):
    delivered = []
    with qtbot.waitSignal(runner.failed) as failure:
        runner.append(lambda _: 1 / 0, delivered.append)
        runner.append(lambda _: "after", delivered.append)
    qtbot.waitUntil(lambda: not runner.busy)
    assert isinstance(failure.args[0], ZeroDivisionError) and delivered == ["after"]
