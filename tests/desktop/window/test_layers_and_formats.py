import numpy as np
import pyogrio
import pytest
from analysis.labelled import blobs, ring, write_csv
from files.made import fcs, write_layer
from PySide6.QtCore import QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gridlens.desktop.dialogs.read_options import ReadingDialog
from gridlens.desktop.dialogs.reference_system import SystemDialog


@pytest.fixture
def in_dialog(qtbot):
    """Answer the next dialog of this kind."""
    timer = QTimer(interval=10)

    def answer(kind, act):
        def look():
            if isinstance(dialog := QApplication.activeModalWidget(), kind):
                timer.stop()
                try:
                    act(dialog)
                finally:
                    if dialog.isVisible():
                        dialog.reject()

        timer.timeout.connect(look)
        timer.start()

    yield answer
    timer.stop()


def test_an_unknown_system_is_asked_for_once_and_then_copied(user, qtbot, tmp_path, in_dialog):
    user.drop(write_csv(tmp_path / "a.csv", "x,y", blobs() * 100 + (390_000, 5_818_000)))
    labels = user.labels

    def choose(dialog):
        QTest.keyClicks(dialog.search, "etrs89 / utm 33n germany")
        qtbot.waitUntil(lambda: not dialog.busy, timeout=60_000)
        assert "latitude 52.5" in dialog.place.text()
        dialog.confirm.click()

    in_dialog(SystemDialog, choose)
    for action in (user.menus.export_outlines, user.menus.export_rows):
        assert pyogrio.read_info(user.export(action, "a.gpkg"))["crs"] == "EPSG:25833"
    assert user.labels is labels
    user.menus.copy_command.trigger()
    user.settle()
    assert "EPSG:25833" in QApplication.clipboard().text()


def test_no_layer_is_written_if_the_question_is_cancelled(user, tmp_path, in_dialog):
    user.drop(write_csv(tmp_path / "a.csv", "x,y", blobs() * 100 + (390_000, 5_818_000)))
    in_dialog(SystemDialog, lambda dialog: dialog.reject())
    assert not user.export(user.menus.export_outlines, "a.geojson").exists()


def test_another_layer_is_chosen_in_the_preview(user, qtbot, tmp_path, in_dialog):
    write_layer(tmp_path / "a.gpkg", blobs(), layer="trees")
    user.drop(write_layer(tmp_path / "a.gpkg", blobs()[:400], layer="wells"))

    def choose(dialog):
        qtbot.waitUntil(lambda: not dialog.runner.busy, timeout=60_000)
        assert not dialog.controls["separator"].isVisible()
        QTest.keyClicks(dialog.controls["layer"], "w")
        dialog.confirm.click()

    in_dialog(ReadingDialog, choose)
    user.menus.change_reading.trigger()
    user.settle()
    assert len(user.labels) == 400


def test_filling_holes_shows_and_can_be_undone(user, tmp_path):
    user.drop(write_csv(tmp_path / "a.csv", "x,y", ring(4000, 0.7, np.random.default_rng(0))))
    user.window.presentation.set_layer("outlines", True)
    user.settle()
    hollow = user.shown.outlines.areas[0]
    user.press("Fill holes in outlines")
    assert user.shown.outlines.areas[0] == pytest.approx(2 * hollow, rel=0.1)
    user.menus.undo.trigger()
    user.settle()
    assert user.shown.outlines.areas[0] == hollow


def test_a_marker_comes_with_asinh(user, tmp_path):
    user.drop(fcs(tmp_path / "a.fcs", np.hstack([blobs()] * 3)[:, :5]))
    user.pick(user.window.data.coordinates[0].chooser, "CD3")
    assert user.document.dataset.geometry.transforms == ("asinh", "none")
