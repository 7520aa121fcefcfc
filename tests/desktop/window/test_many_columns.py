import threading

import numpy as np
import pytest
from marker_panel import SIZES, marker_panel
from PySide6.QtTest import QTest
from user import read_rows

from gridlens.engine.analysis import analyse, saved_scene
from gridlens.engine.spatial import placing


@pytest.fixture
def panel(tmp_path):
    marker_panel().to_csv(path := tmp_path / "panel.csv", index=False)
    return path


@pytest.fixture
def user(newcomer, panel):
    newcomer.drop(panel)
    return newcomer


def select_cluster(user, label):
    places = user.document.dataset.points.shown[user.labels == label]
    user.menus.tools["rectangle"].trigger()
    user.drag(places.min(axis=0) - 0.3, places.max(axis=0) + 0.3)


def test_it_opens_on_a_map_of_all_measurements_with_pairs_on_offer(user):
    data = user.window.data
    assert data.many.text() == "12 columns…" and not data.coordinates[0].row.isVisible()
    assert data.distance.currentText() == "In the columns' own units"
    assert user.document.clustering.sizes.tolist() == [*SIZES] and not user.document.unsaved
    assert user.shown.axis_titles == ("Map 1 (no unit)", "Map 2 (no unit)")
    user.press("m0, m1")
    assert user.shown.axis_titles == ("m0", "m1") and not data.map.isVisible()
    user.press("All 12")
    user.pick(data.map, "Principal components")
    user.pick(data.distance, "Cosine, for embeddings")
    assert user.shown.axis_titles == ("Component 1", "Component 2")
    assert user.document.dataset.points.wide.features.cosine


def test_the_map_is_timed_and_numbered_once_its_colours_repeat(user, tmp_path):
    assert "map " in user.window.status.summary.text() and not user.canvas.plot.picture.labels
    values = np.random.default_rng(0).normal(12 * np.eye(12).repeat(60, axis=0))
    np.savetxt(path := tmp_path / "twelve.csv", values, delimiter=",")
    user.drop(path)
    assert {one.text for one in user.canvas.plot.picture.labels} == {*map(str, range(12))}


def test_columns_are_found_ticked_and_undone_in_one_step(user):
    user.press("12 columns…")
    dialog = user.window.data.column_list
    user.press("None")
    assert not dialog.use.isEnabled()
    user.press("All measurements")
    QTest.keyClicks(dialog.search, "M1")
    user.press("Untick these")
    user.press("Use these")
    assert user.document.dataset.names == tuple(f"m{at}" for at in (0, *range(2, 10)))
    user.menus.undo.trigger()
    user.settle()
    assert len(user.document.dataset.columns) == 12


def test_the_map_shows_while_it_sharpens_and_cancel_leaves_the_components(
    newcomer, panel, monkeypatch
):
    user, go_on, lay_out = newcomer, threading.Event(), placing.lay_out
    monkeypatch.setattr(placing, "lay_out", lambda *given: go_on.wait() and lay_out(*given))
    user.window.opener.open_path(panel)
    try:
        user.qtbot.waitUntil(user.window.canvas_area.preview.isVisible, timeout=300_000)
        user.qtbot.waitUntil(user.window.status.cancel.isVisible)
        user.press("Cancel")
    finally:
        go_on.set()
    user.until(user.window.canvas_area.preview.isHidden)
    assert user.document.stale and user.shown.axis_titles == ("Component 1", "Component 2")
    user.until(user.window.status.again.isVisible)
    user.press("Out of date. Run again")
    assert len(user.document.clustering.sizes) == 3


def test_a_selection_keeps_its_rows_on_any_map_and_is_clustered_alone(user):
    rows = np.flatnonzero(user.labels == 1)
    select_cluster(user, 1)
    user.pick(user.window.data.map, "Principal components")
    assert np.array_equal(user.document.selection.value, rows)
    user.press("Cluster only these")
    assert np.array_equal(user.document.dataset.rows, rows)
    assert [chip.text for chip in user.window.selection._chips(user.document.table)] == [
        "Region of a map"
    ]


def test_two_columns_can_be_shown_and_the_map_exported_and_saved(user):
    user.press("Axes…")
    user.pick(user.window.view.axes[1], "m2")
    assert user.shown.axis_titles == ("m0", "m2")
    user.press("Back to the map")
    user.method("gecm")
    assert "runs on the 2-D map" in user.window.messages.notices[0].text
    user.window.view.export_map.click()
    shown, rows = user.shown.points.shown, read_rows(user.export(user.menus.export_rows, "o.csv"))
    assert [float(row["map_2"]) for row in rows] == pytest.approx(shown[:, 1], abs=1e-3)
    project = user.export(user.menus.save_as, "work.gridlens")
    user.quit()
    user.launch()
    user.drop(project)
    assert (
        np.array_equal(user.shown.points.shown, shown) and user.window.view.export_map.isChecked()
    )


def test_three_of_the_columns_can_be_turned_and_left_for_the_map(user):
    user.press("3-D")
    assert user.presentation.z_column is not None and user.shown.axis_titles[0] == "m0"
    project = user.export(user.menus.save_as, "turned.gridlens")
    with analyse(project) as saved:
        scene, _ = saved_scene(saved.answer, saved.project)
    assert np.array_equal(scene.points.shown, user.shown.points.shown)
    assert scene.points.shown.shape[1] == 3
    user.press("Back to the map")
    assert user.presentation.z_column is None and user.shown.points is user.document.result.points
