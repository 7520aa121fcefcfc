"""The legend and the histogram."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QAction, QTextDocumentFragment
from PySide6.QtWidgets import QApplication
from render.scenes import blobs, result_of

from gridlens.engine.methods.grpc.method import METHOD, GrpcSettings
from gridlens.engine.methods.marks import Layer, PointMarks
from gridlens.engine.methods.method import Context
from gridlens.engine.render.scene import Colouring, Scene
from gridlens.engine.render.view import View

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


@pytest.fixture(scope="module")
def banded():
    result = result_of(np.random.default_rng(0).normal(size=(5000, 2)))
    found = METHOD.run(result.points, GrpcSettings(cells=40, levels=(1,)), Context())
    return replace(result, clustering=found)


@pytest.fixture
def histogram(canvas, settle, banded):
    settle(canvas, Scene(banded))
    histogram = canvas.cards.histogram
    histogram.edits = []
    canvas.cards.histogram.edited.connect(histogram.edits.append)
    return histogram


def on_line(histogram, density):
    return QPoint(round(histogram.x_of(density)), histogram.height() - 30)


def test_no_name_lies_under_the_legend(canvas, settle):
    places = np.indices((6, 6)).reshape(2, -1).T.repeat(30, axis=0)
    spread = np.random.default_rng(0).normal(0, 0.03, places.shape)
    result = result_of(places + spread, np.arange(36).repeat(30))
    settle(canvas, Scene(result, names={label: f"Cluster {label}" for label in range(36)}))
    canvas.set_view(View(0.5, 4.5, 0.5, 4.5))
    settle(canvas, canvas.plot.picture.scene)
    card = canvas.cards.legend_card.geometry().translated(-canvas.plot.area().topLeft())
    assert len(canvas.plot.picture.labels) > 10
    for one in canvas.plot.picture.labels:
        corner = np.subtract(one.middle, np.divide(one.size, 2))
        assert not QRectF(*corner, *one.size).intersects(QRectF(card).adjusted(1, 1, -1, -1))


def test_a_layer_is_switched_by_mouse_or_by_keys(canvas, settle, qtbot):
    result, toggles = blobs(), []
    canvas.cards.legend.toggled.connect(lambda key, on: toggles.append((key, on)))
    settle(canvas, Scene(result))
    legend = canvas.cards.legend
    assert [legend.item(row, 0).text() for row in range(3)] == ["In clusters", "Noise", "Outlines"]
    qtbot.mouseClick(legend.viewport(), LEFT, pos=legend.visualItemRect(legend.item(2, 0)).center())
    canvas.setFocus()
    for key in (Key.Key_Tab, Key.Key_Tab, Key.Key_Up, Key.Key_Space):
        qtbot.keyClick(QApplication.focusWidget(), key)
    assert toggles == [("outlines", True), ("noise", False)]
    settle(canvas, Scene(result, layers=dict(toggles)))
    assert (QApplication.focusWidget(), legend.currentRow()) == (legend, 1)
    ticked = [legend.item(row, 0).checkState() == Qt.CheckState.Checked for row in range(3)]
    assert ticked == [True, False, True]


def test_the_legend_folds_and_keeps_clear_of_the_data(canvas, settle, qtbot):
    settle(canvas, Scene(blobs()))
    legend = canvas.cards.legend_card
    assert not any(
        legend.geometry().contains(canvas.plot.to_pixel(x, x).toPoint()) for x in (20, 80)
    )
    qtbot.mouseClick(legend.title, LEFT)
    assert legend.height() == legend.title.height()
    assert not canvas.cards.legend.isVisible()


def test_every_kind_of_line_fits_a_small_canvas_and_text_stays_text(canvas, settle):
    shapes = ["fill", "outline", "shade", "sides", "dot", "ring", "cross", "line"]
    layers = [Layer(shape, shape * 30, "<b>bold</b>", shape, "red") for shape in shapes]
    extra = tuple(PointMarks(layer, np.zeros(1, np.int64)) for layer in layers)
    colouring = Colouring("numbers", "<img src=x>", np.arange(3001.0))
    canvas.resize(260, 200)
    settle(canvas, Scene(blobs(), extra=extra, colouring=colouring))
    canvas.grab()
    legend = canvas.cards.legend
    assert canvas.plot.area().contains(canvas.cards.legend_card.geometry())
    tips = " ".join(legend.item(row, 0).toolTip() for row in range(legend.rowCount()))
    read = QTextDocumentFragment.fromHtml(tips).toPlainText()
    assert "<b>bold</b>" in read
    assert "<img src=x>" in read


def test_the_histogram_shows_only_for_grpc_and_never_under_the_legend(canvas, settle, histogram):
    cards = canvas.cards
    for size in [(700, 520), (360, 300)]:
        canvas.resize(*size)
        settle(canvas)
        canvas.grab()
        assert histogram.isVisible()
        assert not cards.histogram_card.geometry().intersects(cards.legend_card.geometry())
    settle(canvas, Scene(blobs()))
    assert not histogram.isVisible()


def test_a_click_switches_a_rung_but_one_stays_on(histogram, qtbot):
    first, second = histogram.ladder[:2]
    for rung in (first, second, first):
        qtbot.mouseClick(histogram, LEFT, pos=on_line(histogram, rung))
    assert histogram.edits == [(first, second), (first,)]


def test_a_line_is_dragged_to_any_density_while_results_come_in(histogram, qtbot, canvas, banded):
    qtbot.mousePress(histogram, LEFT, pos=on_line(histogram, histogram.ladder[1]))
    qtbot.mouseMove(histogram, on_line(histogram, 4))
    canvas.show_scene(Scene(replace(banded, clustering=replace(banded.clustering))))
    qtbot.mouseMove(histogram, on_line(histogram, 2.5))
    qtbot.mouseRelease(histogram, LEFT, pos=on_line(histogram, 2.5))
    assert np.allclose(histogram.edits, [[4], [2.5]], rtol=0.02)


def test_keys_choose_switch_and_move_lines_ahead_of_shortcuts(histogram, qtbot, canvas):
    play = QAction(canvas, shortcut="Space")
    canvas.addAction(play)
    histogram.setFocus()
    with qtbot.assertNotEmitted(play.triggered):
        for key in (Key.Key_Right, Key.Key_Space, Key.Key_Up):
            qtbot.keyClick(histogram, key)
    second, third = histogram.ladder[1:3]
    assert np.allclose(histogram.edits, [(second, third), (second, third * 1.05)], rtol=0.01)
    assert "in use" in histogram.accessibleDescription()


def test_an_edit_that_came_to_nothing_is_taken_back(histogram, qtbot, canvas):
    qtbot.mouseClick(histogram, LEFT, pos=on_line(histogram, histogram.ladder[0]))
    canvas.set_stale(True)
    canvas.set_stale(False)
    assert histogram.thresholds == (histogram.ladder[1],)
