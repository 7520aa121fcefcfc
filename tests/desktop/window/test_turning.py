import shlex

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication
from user import read_rows

from gridlens.engine.batch.command import main
from gridlens.engine.methods.gecm.method import GecmSettings
from gridlens.engine.results.corrections import Correction, parse_correction

CENTRES = np.array([(0, 0, 0), (0, 0, 14), (14, 8, 0)])  # from above, the first two are one


@pytest.fixture
def turner(newcomer, tmp_path):
    places = np.random.default_rng(0).normal(0, 1, (900, 3)) + np.repeat(
        CENTRES, (400, 300, 200), 0
    )
    np.savetxt(tmp_path / "cells.csv", places, delimiter=",", header="x,y,z", comments="")
    newcomer.drop(tmp_path / "cells.csv")
    newcomer.press("3-D")
    return newcomer


def seen(user, place):
    return user.shown.projection.flat(np.asarray(place, float))


def lasso(user, place):
    user.menus.tools["lasso"].trigger()
    user.drag(*(seen(user, place) + 0.3 * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])))


def test_two_columns_keep_the_switch_off_the_toolbar_but_can_take_a_third(user):
    assert not user.menus._three_d_button.isVisible()
    user.press("Axes…")
    user.pick(user.window.view.third, "mass")
    assert user.shown.projection.titles == ("x", "y", "mass") and user.menus.three_d.isChecked()
    user.pick(user.window.view.third, "x")
    assert user.shown.projection.titles == ("mass", "y", "x")
    user.pick(user.window.view.third, "None (flat)")
    assert user.shown.projection is None


def test_a_drag_turns_the_front_along_and_other_buttons_move(turner):
    user, front = turner, (7, -10, 7)
    before, view, colours = seen(user, front), user.canvas.view(), user.canvas.cluster_colours()
    user.drag((0, 0), (0.1, 0), (0.2, -0.1))
    assert (np.sign(seen(user, front) - before) == (1, -1)).all()
    assert user.canvas.view() == view and not user.document.unsaved
    assert np.array_equal(user.canvas.cluster_colours(), colours)
    camera, plot = user.shown.camera, user.canvas.plot.viewport()
    QTest.mousePress(plot, Qt.MouseButton.RightButton, pos=QPoint(200, 200))
    QTest.mouseMove(plot, QPoint(260, 200))
    QTest.mouseRelease(plot, Qt.MouseButton.RightButton, pos=QPoint(260, 200))
    user.settle()
    assert user.shown.camera == camera and user.canvas.view().x0 < view.x0
    user.canvas.setFocus()
    user.keys("Left")
    assert user.shown.camera.azimuth > camera.azimuth


def test_a_close_up_turns_about_what_it_shows(turner):
    turner.presentation.zoom_to_cluster.emit(2)
    turner.settle()
    x, y = (view := turner.canvas.view()).centre
    turner.drag((x, y), (x + view.spans[0] / 3, y))
    assert abs(turner.shown.camera.azimuth - 30) > 60
    assert np.allclose(seen(turner, CENTRES[2]), (x, y), atol=view.spans[1] / 5)


def test_a_click_inspects_the_point_that_is_seen_there(turner):
    places = seen(turner, turner.document.dataset.points.shown)
    point = int(places[:, 1].argmax())
    turner.click(turner.canvas.plot.viewport(), turner.pixel(*places[point]))
    assert turner.presentation.inspection.point == point


def test_a_lasso_outlives_turning_undo_a_project_and_a_copied_command(turner, tmp_path):
    user, upper = turner, np.arange(400, 700)
    lasso(user, CENTRES[1])
    assert np.array_equal(user.document.selection.value, upper)
    user.drag((0, 0), (0.4, 0.1))
    user.keys("Ctrl+Z")
    assert user.document.selection.value is None
    user.menus.redo.trigger()
    user.settle()
    user.press("Cluster only these")
    assert np.array_equal(user.document.dataset.rows, upper)
    assert [chip.text for chip in user.window.selection.chips.chips] == ["Lasso on x, y, z"]

    user.menus.copy_command.trigger()
    user.settle()
    words = shlex.split(QApplication.clipboard().text().replace("\\\n", " "))[1:]
    assert main([*words, "--out", str(tmp_path / "again.csv")]) == 0
    kept = [at for at, row in enumerate(read_rows(tmp_path / "again.csv")) if row["cluster"]]
    assert kept == upper.tolist()

    camera, path = user.shown.camera, user.export(user.menus.save, "cells.gridlens")
    user.quit()
    user.launch()
    user.drop(path)
    assert (user.shown.z_axis, user.shown.camera) == (2, camera)
    assert user.document.recipe.within[0].sight


def test_points_lassoed_in_three_dimensions_can_be_moved(turner):
    lasso(turner, CENTRES[1])
    move = Correction("move", (), -1, turner.document.edits.selection)
    assert parse_correction(move.text) == move
    turner.document.correct(move)
    turner.settle()
    assert (turner.labels[400:700] == -1).all() and (turner.labels[:400] >= 0).mean() > 0.9


def test_steps_are_followed_and_turn_about_their_action(turner):
    user = turner
    user.document.change("", clustering=GecmSettings(cells=30))
    user.settle()
    user.canvas.setFocus()
    for key in ("Home", ".", ".", "."):
        user.keys(key)
    made, view = user.canvas.plot.picture.composition, user.canvas.view()
    assert view.covers(made.focus) and view.spans[1] < made.home.spans[1]
    user.drag(view.centre, (view.x1 - view.spans[0] / 4, view.centre[1]))
    assert np.allclose(user.canvas.plot.picture.composition.focus, made.focus)
    assert user.shown.camera.azimuth != 30


def test_removing_the_third_coordinate_keeps_it_on_show(turner):
    turner.window.data.remove_column(2)
    turner.settle()
    assert len(turner.document.dataset.columns) == 2
    assert turner.shown.projection.titles == ("x", "y", "z")


def test_labels_wait_until_the_points_are_at_rest(turner):
    turner.presentation.set_layer("numbers", True)
    turner.settle()
    counts, plot = [], turner.canvas.plot
    turner.canvas.frame_shown.connect(lambda: counts.append(len(plot.picture.labels)))
    turner.canvas.turned.emit(turner.shown.camera.turned(10, 0, np.zeros(3)))
    turner.until(lambda: len(counts) == 2)
    assert counts == [0, 3]
