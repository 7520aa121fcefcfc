import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLabel
from user import LEFT, read_rows

from gridlens.desktop.dialogs.inner_method import InnerMethodDialog
from gridlens.engine import analyse
from gridlens.engine.data.conditions import parse_filter
from gridlens.engine.results.corrections import parse_correction


def sizes(user):
    return user.document.clustering.sizes.tolist()


def choose(user, *rows):
    user.window.sidebar.open("clusters")
    user.settle()
    view = user.window.clusters.view
    for row in rows:
        spot = view.visualRect(view.model().index(row, 1)).center()
        QTest.mouseClick(view.viewport(), LEFT, Qt.KeyboardModifier.ControlModifier, spot)
    user.settle()


def trigger(user, action):
    assert action.isEnabled()
    action.trigger()
    user.settle()


def move(user, corners, text):
    user.menus.tools["rectangle"].trigger()
    user.drag(*corners)
    user.press("Move ▾")
    user.pick_from(user.window.corrector.selection_menu, text)


def why(user, point):
    user.window.sidebar.open("point")
    user.presentation.inspection.inspect(point)
    user.settle()
    return " ".join(one.text() for one in user.window.inspector.findChildren(QLabel))


def test_a_merger_keeps_the_name_is_explained_saved_and_undone(user, tmp_path):
    before = user.labels
    user.type(user.name_cluster(2), "North")
    choose(user, 0)
    assert user.shown.chosen == (0, 2)
    trigger(user, user.window.corrector.merge)
    assert sizes(user) == [1200, 600] and user.document.names == {0: "North"}
    assert "Edit 1: Merge clusters 0, 2" in why(user, int(np.argmax(before == 2)))
    user.presentation.playback.seek(user.presentation.playback.last - 1)
    user.settle()
    assert len(user.canvas.cluster_colours()) == 3, "the steps are the method's"
    saved = user.export(user.menus.save_as, "edited.gridlens")
    user.keys("Ctrl+Z")
    assert np.array_equal(user.labels, before) and user.document.names == {2: "North"}
    user.keys("Ctrl+Y")
    user.drop(saved)
    assert sizes(user) == [1200, 600] and user.document.names == {0: "North"}
    choose(user, 0)
    trigger(user, user.window.corrector.split)
    assert np.array_equal(user.labels, before) and user.document.names == {2: "North"}


@pytest.mark.parametrize(
    "text", ["To noise", "To a new cluster", "To Cluster 1", "Split off from Cluster 0"]
)
def test_selected_points_are_moved(user, text):
    before = user.labels
    move(user, [(1, -2.1), (2.2, 2.1)], text)
    x = user.document.dataset.points.shown[:, 0]
    [moved], [left], [other] = (
        set(user.labels[one]) for one in ((x > 1.1) & (before == 0), x < 0.9, before == 1)
    )
    assert moved == {"To noise": -1, "To Cluster 1": other}.get(text, 3) != left
    assert user.document.edits.selection is None
    trigger(user, user.menus.copy_python)
    exec(QApplication.clipboard().text(), variables := {})
    assert np.array_equal(variables["labels"], user.labels)


def test_other_settings_set_edits_aside_and_a_failed_edit_leaves_nothing(user):
    move(user, [(-2.1, -2.1), (12, 2.1)], "Merge clusters 0, 1")
    user.method("gecm")
    user.type(user.window.clustering.fields["gecm"]["min_cluster_size"].field, "400")
    assert (
        user.document.result.history is None and "set aside" in user.window.messages.notices[0].text
    )
    user.method("auto")
    assert sizes(user) == [1500, 300] and not user.window.messages.notices
    trigger(user, user.window.corrector.discard)
    steps = user.document.history.count()
    user.document.correct(parse_correction("inside 2 min_cluster_size=299"))
    user.settle()
    assert "No smaller cluster" in user.window.messages.problem
    assert user.document.history.count() == steps and not user.document.stale


def test_clusters_found_inside_one_are_exported_with_it(user, monkeypatch):
    def answer(dialog):
        dialog.show()
        QTest.mouseClick(dialog.choice.buttons["dbscan"], LEFT)
        user.type(dialog.fields["eps"].field, "1")
        dialog.find_button.click()
        return dialog.result()

    monkeypatch.setattr(InnerMethodDialog, "exec", answer)
    move(user, [(-2.1, -2.1), (12, 2.1)], "Merge clusters 0, 1")
    user.type(user.name_cluster(0), "South")
    trigger(user, user.window.corrector.inside)
    rows = read_rows(user.export(user.menus.export_rows, "out.csv"))
    found = {(row["kind"], row["cluster"], row["parent_name"]) for row in rows}
    assert found == {("a", "0", "South"), ("b", "1", "South"), ("c", "2", "")}


def test_named_clusters_are_applied_to_other_rows_of_the_same_file(user):
    user.type(user.name_cluster(2), "North")
    saved = user.export(user.menus.save_as, "first.gridlens")
    user.document.change("", where=parse_filter("kind in (b, c)"))
    user.export(user.window.corrector.apply, saved.name)
    assert sizes(user) == [0, 600, 300] and user.document.names == {2: "North"}
    assert not any(one.isChecked() for one in user.window.clustering.choice.buttons.values())
    assert "first.gridlens" in why(user, 0) and not user.window.messages.notices
    choose(user, 0)
    user.press("Zoom to")
    user.presentation.set_layer("outlines", True)
    second = user.export(user.menus.save, "second.gridlens")
    assert (analyse(saved).labels >= 0).all() and analyse(second).names == {2: "North"}
    user.drop(second)
    user.press("Back to all rows")
    assert sizes(user) == [900, 600, 300]
    user.method("gecm")
    assert not user.document.names


def test_any_columns_are_shown_reversed_selected_and_saved(newcomer, tmp_path):
    user, rng = newcomer, np.random.default_rng(0)
    rows = [
        f"{x:.3f},{y:.3f},{at % 10},{at // 10 if at % 7 else ''}"
        for at, (x, y) in enumerate(rng.random((100, 2)))
    ]
    (tmp_path / "stars.csv").write_text("\n".join(["x,y,colour,mag", *rows]))
    user.drop(tmp_path / "stars.csv")
    found = user.document.clustering
    user.press("Axes…")
    user.pick(user.window.view.axes[0], "colour")
    user.pick(user.window.view.axes[1], "mag")
    user.press("Reverse the axis up")
    assert user.document.clustering is found and user.shown.axis_titles == ("colour", "mag")
    assert user.pixel(0, 1).y() < user.pixel(0, 8).y()
    assert ("Not shown", 15) in [
        (one.title, one.count) for one in user.canvas.plot.picture.composition.entries
    ]
    user.click(user.canvas.plot.viewport(), user.pixel(3, 2))
    assert user.presentation.inspection.point == 23
    user.settle()  # the panel that opened lays the canvas out again
    spot = user.pixel(3, 2)
    still = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    wheel = QWheelEvent(QPointF(spot), QPointF(spot), QPoint(), QPoint(0, 120), *still, False)
    QApplication.sendEvent(user.canvas.plot.viewport(), wheel)
    user.settle()
    assert (user.pixel(3, 2) - spot).manhattanLength() <= 2
    user.menus.tools["rectangle"].trigger()
    user.drag((1.5, 1.5), (3.5, 3.5))
    assert user.document.selection.value.tolist() == [22, 23, 32, 33]
    view, saved = user.canvas.view(), user.export(user.menus.save_as, "stars.gridlens")
    user.drop(saved)
    assert (user.shown.axis_titles, user.shown.reversed) == (("colour", "mag"), (False, True))
    assert user.canvas.view().centre == pytest.approx(view.centre)
