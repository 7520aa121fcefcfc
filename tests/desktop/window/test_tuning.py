import threading
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from user import LEFT, read_rows, write_blobs

from gridlens.engine import GECM, GRPC, AutoCluster
from gridlens.engine.project import edits


@pytest.fixture
def held_runs(monkeypatch):
    """Runs wait until the event is set, or they are cancelled."""
    release, run = threading.Event(), edits.run

    def held(points, clustering, boundary, progress, previous):
        while not release.wait(0.002):
            progress.check()
        return run(points, clustering, boundary, progress, previous)

    monkeypatch.setattr(edits, "run", held)
    return release


def test_the_window_and_the_api_give_the_same_labels(user):
    points = user.document.dataset.points.shown
    assert np.array_equal(user.labels, AutoCluster().fit_predict(points))
    user.method("grpc")
    assert np.array_equal(user.labels, GRPC().fit_predict(points))
    user.method("gecm")
    for name, text in {"cells": "60", "ddt": "0,9", "epsilon": "1.5"}.items():
        user.type(user.window.clustering.fields["gecm"][name].field, text)
    assert np.array_equal(user.labels, GECM(cells=60, ddt=0.9, epsilon=1.5).fit_predict(points))


def test_an_empty_field_shows_the_value_that_was_chosen(user):
    user.method("gecm")
    chosen = user.document.clustering.settings.min_cluster_size
    field = user.window.clustering.fields["gecm"]["min_cluster_size"].field
    assert (field.text(), field.placeholderText()) == ("", f"Auto {chosen}")


def test_a_long_choice_is_not_cut_short(user):
    user.tick_columns("mass")
    user.method("gecm")
    setting = user.window.clustering.fields["gecm"]["cells"]
    setting.show_value(None, (138, 125, 12))
    assert setting.field.placeholderText() == "138, 125, 12"
    setting.show_value((1380, 1250, 1200, 1100, 1000), None)
    assert setting.field.cursorPosition() == 0


def test_undo_and_redo_work_from_the_field_that_was_typed_in(user):
    fields = user.window.clustering.fields["auto"]
    user.type(fields["detail"].field, "0.4")
    user.type(fields["min_cluster_size"].field, "400")
    user.keys("Ctrl+Z")
    user.keys("Ctrl+Z")
    assert not user.document.unsaved
    user.keys("Ctrl+Y")
    assert user.document.clustering.settings.detail == 0.4


def test_a_refused_value_does_not_stay_for_the_next_file(user):
    setting = user.window.clustering.fields["auto"]["min_cluster_size"]
    user.type(setting.field, "many")
    user.drop(write_blobs(user.folder / "next.csv"))
    assert setting.field.text() == "" and not setting.problem.isVisible()


def test_a_bad_setting_is_explained_and_changes_nothing(user):
    user.method("gecm")
    before, setting = user.document.result, user.window.clustering.fields["gecm"]["ddt"]
    user.type(setting.field, "7")
    assert "from 0 to 1" in setting.problem.text() and setting.problem.isVisible()
    assert user.document.result is before and not user.document.stale


def test_the_detail_slider_changes_the_setting_and_is_undone_in_one_step(user):
    slider = user.window.clustering.fields["auto"]["detail"].slider
    for wanted in (0.4, 0.3):
        QTest.keyClick(slider, Qt.Key.Key_PageDown)
        user.until(lambda wanted=wanted: user.document.clustering.settings.detail == wanted)
    user.keys("Ctrl+Z")
    assert user.document.clustering.settings.detail == 0.5 and slider.value() == 50


def test_clicking_a_rung_and_dragging_a_line_set_the_thresholds(user):
    user.method("grpc")
    histogram, found = user.canvas.cards.histogram, user.document.clustering
    rung = next(float(one) for one in found.ladder[::-1] if one not in found.thresholds)
    spot = QPoint(round(histogram.x_of(rung)), histogram.height() // 2)
    user.click(histogram, spot)
    assert rung in user.document.clustering.thresholds
    QTest.mousePress(histogram, LEFT, pos=spot)
    QTest.mouseMove(histogram, spot - QPoint(15, 0))
    QTest.mouseRelease(histogram, LEFT, pos=spot - QPoint(15, 0))
    user.settle()
    assert set(user.document.clustering.thresholds) - set(found.ladder)
    user.type(user.window.clustering.fields["grpc"]["levels"].field, "0")
    assert user.document.clustering.thresholds == (found.ladder[0],)


def test_undo_and_redo_cover_settings_columns_and_selection(user):
    states = [user.document.edits]
    user.method("gecm")
    states.append(user.document.edits)
    user.pick(user.window.data.coordinates[0].chooser, "y")
    states.append(user.document.edits)
    user.keys("Ctrl+A")
    states.append(user.document.edits)
    assert len(set(states)) == 4
    for state in states[-2::-1]:
        user.keys("Ctrl+Z")
        assert user.document.edits == state and not user.document.stale
    assert user.document.dataset.names == ("x", "y") and not user.document.unsaved
    for state in states[1:]:
        user.press("Redo")
        assert user.document.edits == state
    assert user.document.dataset.names == ("y", "x")


def test_the_latest_request_wins_and_an_old_result_cannot_be_exported(user, held_runs):
    old = user.document.result
    for key in ("gecm", "grpc"):
        QTest.mouseClick(user.window.clustering.choice.buttons[key], LEFT)
    assert user.document.result is old and not user.menus.export_rows.isEnabled()
    held_runs.set()
    user.settle()
    assert hasattr(user.shown.result.clustering, "ladder") and user.menus.export_rows.isEnabled()


def test_a_cancelled_run_leaves_the_old_picture_and_can_be_run_again(user, held_runs, qtbot):
    old, status = user.document.result, user.window.status
    QTest.mouseClick(user.window.clustering.choice.buttons["gecm"], LEFT)
    qtbot.waitUntil(status.cancel.isVisible)
    user.click(status.cancel)
    user.until(status.again.isVisible)
    assert user.shown.result is old and user.document.stale
    held_runs.set()
    user.click(status.again)
    assert not user.document.stale and user.document.result is not old


def test_closing_in_mid_run_leaves_no_thread(user, held_runs):
    user.document.change("", clustering=replace(user.document.recipe.clustering, detail=0.1))
    assert user.document.runner.busy  # the fixture closes the window, and checks its threads


def test_keys_and_the_scrub_bar_move_through_the_steps(user):
    user.method("gecm")
    playback, timeline = user.presentation.playback, user.window.timeline
    trace = user.document.clustering.trace
    user.canvas.setFocus()
    for keys, step in (("Home", 0), (".", 1), (".", 2), (",", 1), ("End", trace.steps - 1)):
        user.keys(keys)
        assert timeline.caption.text() == trace.frame_at(step).caption
    user.keys("[")
    assert playback.step == trace.chapters[trace.chapters < trace.steps - 1][-1]
    user.keys("Home")
    user.keys("]")
    assert playback.step == trace.chapters[trace.chapters > 0][0]
    user.click(timeline.scrubber)
    assert user.shown.step == playback.step == timeline.scrubber.value()
    bar = timeline.scrubber
    assert bar.x_of(playback.step) <= bar.rect().center().x() <= bar.x_of(playback.step + 1)


def test_space_plays_to_the_end_and_pauses(user):
    playback = user.presentation.playback
    user.method("gecm")
    user.pick(user.window.timeline.speed, "8×")
    user.canvas.setFocus()
    QTest.keyClick(user.canvas.plot, Qt.Key.Key_Space)
    assert playback.playing and playback.step == 0
    user.qtbot.waitUntil(lambda: playback.step > 0)
    QTest.keyClick(user.canvas.plot, Qt.Key.Key_Space)
    assert not playback.playing
    playback.seek(playback.last - 2)
    user.press("Play or pause")
    user.until(lambda: not playback.playing)
    assert playback.step == playback.last and user.shown.step is None


def test_the_view_can_follow_the_active_cell(user):
    user.method("gecm")
    user.press("Follow the active cell")
    user.presentation.playback.seek(5)
    user.settle()
    low, high = user.document.clustering.trace.frame_at(5).focus
    view = user.canvas.view()
    assert view.x0 <= low[0] < high[0] <= view.x1 and view.y0 <= low[1] < high[1] <= view.y1


@pytest.mark.parametrize("method", ["auto", "gecm", "grpc"])
def test_the_last_frame_equals_the_export(user, method):
    user.method(method)
    user.method("bgn", user.window.boundary)
    rows = read_rows(user.export(user.menus.export_rows, "out.csv"))
    found, boundary = user.document.result.outcomes
    last = found.trace.frame_at(found.trace.steps - 1).labels[found.groups]
    assert [int(row["cluster"]) for row in rows] == last.tolist()
    assert [row["boundary"] == "fine" for row in rows] == boundary.fine.tolist()
    assert rows[7]["id"] == "00007"


def test_boundaries_show_alone_or_over_clusters_and_have_their_own_steps(user):
    user.method("robust", user.window.boundary)
    user.pick(user.window.timeline.which, "Robust")
    assert user.shown.stepped is user.document.result.boundary
    user.method(None)
    assert user.shown.result.outcomes == (user.document.result.boundary,)


def test_the_settings_map_fills_and_a_click_applies_its_cell(user):
    user.method("gecm")
    user.press("Settings map")
    panel = user.window.settings_map
    plan, grid = panel.plan, panel.grid
    assert all(grid.item(*place) for place in plan.order)
    promised = int(grid.item(1, 0).text().split()[0])
    user.click_cell(grid, 1, 0)
    assert user.document.recipe.clustering == plan.settings_at(1, 0) and panel.plan is plan
    assert len(user.document.clustering.sizes) == promised


def test_following_ends_with_the_whole_result_in_view(user):
    user.method("gecm")
    user.press("Follow the active cell")
    user.keys("Home")
    user.keys(".")
    user.canvas.zoom_to_cluster(0)
    user.settle()
    user.keys("End")
    view = user.canvas.view()
    assert view.x0 < -1.9 and view.x1 > 11.5 and view.y1 > 10
