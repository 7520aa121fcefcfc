"""The canvas, driven with the mouse and the keys."""

import os
import subprocess
import sys
import threading
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication
from render.scenes import blobs, clustering_of, result_of

from gridlens.desktop.canvas.canvas import Canvas
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import DARK, LIGHT
from gridlens.engine.render.view import View

LEFT, Key = Qt.MouseButton.LeftButton, Qt.Key


def pixel(canvas, x, y):
    return canvas.plot.to_pixel(x, y).toPoint()


def colour_at(canvas, x, y):
    return canvas.plot.grab().toImage().pixelColor(pixel(canvas, x, y)).getRgb()[:3]


def drag(qtbot, canvas, *places, button=LEFT, release=True):
    surface, spots = canvas.plot.viewport(), [pixel(canvas, *place) for place in places]
    qtbot.mousePress(surface, button, pos=spots[0])
    for spot in spots[1:]:
        qtbot.mouseMove(surface, spot)
    if release:
        qtbot.mouseRelease(surface, button, pos=spots[-1])


def turn_wheel(canvas, spot, notches):
    nothing = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    turn = QPoint(0, 120 * notches)
    event = QWheelEvent(QPointF(spot), QPointF(spot), QPoint(), turn, *nothing, False)
    QApplication.sendEvent(canvas.plot.viewport(), event)


def heard(signal):
    calls = []
    signal.connect(lambda *values: calls.append(values))
    return calls


def test_the_first_view_frames_the_bulk_at_equal_aspect(canvas, settle):
    settle(canvas, Scene(result_of(np.vstack([blobs().points.shown, (1e7, 1e7)]))))
    view, (width, height) = canvas.view(), canvas.plot.area_size()
    assert (view.x0 < 12 < 88 < view.x1 < 200, view.y0 < 12 < 88 < view.y1 < 100) == (True, True)
    assert view.spans[0] / width == pytest.approx(view.spans[1] / height)
    assert colour_at(canvas, 20, 80) != LIGHT.background == colour_at(canvas, 80, 20)


def test_the_view_outlasts_a_rerun_but_not_new_axes(canvas, settle):
    result = blobs()
    settle(canvas, Scene(result))
    home = canvas.view()
    canvas.set_view(View(40, 60, 40, 60))
    chosen = canvas.view()
    settle(canvas, Scene(replace(result, clustering=clustering_of([0] * 3001)), dark=True))
    assert canvas.view() == chosen != home
    assert canvas.cluster_colours().tolist() == [list(DARK.clusters[0])]
    settle(canvas, Scene(result, axes=(1, 0)))
    assert canvas.view().spans == pytest.approx(home.spans, rel=0.01)


def test_a_view_set_before_the_first_picture_is_kept(canvas, settle):
    canvas.show_scene(Scene(blobs()))
    canvas.set_view(View(40, 60, 40, 60))
    settle(canvas)
    assert (*canvas.view().centre, canvas.view().spans[1]) == pytest.approx((50, 50, 20))


def test_dragging_and_the_wheel_keep_the_data_under_the_pointer(canvas, settle, qtbot):
    settle(canvas, Scene(blobs()))
    clicks, target = heard(canvas.clicked), pixel(canvas, 30, 40)
    drag(qtbot, canvas, (20, 80), (25, 60), (30, 40))
    width = canvas.view().spans[0]
    turn_wheel(canvas, target, 3)
    settle(canvas)
    assert (pixel(canvas, 20, 80) - target).manhattanLength() <= 3
    assert canvas.view().spans[0] == pytest.approx(width / 1.25**3)
    assert canvas.plot.picture.view == canvas.view()
    assert not clicks


def test_keys_move_zoom_and_fit(canvas, settle, qtbot):
    settle(canvas, Scene(blobs()))
    home = canvas.view()
    for key in (Key.Key_Right, Key.Key_Up, Key.Key_Plus, Key.Key_Plus, Key.Key_Minus):
        qtbot.keyClick(canvas.plot, key)
    assert canvas.view() == pytest.approx(home.moved(0.1, 0.1).scaled(0.8))
    qtbot.keyClick(canvas.plot, Key.Key_0)
    assert canvas.view() == home


@pytest.mark.parametrize("notches", [30, -30])
def test_endless_zooming_stops_before_numbers_give_out(canvas, settle, notches):
    settle(canvas, Scene(result_of(blobs().points.shown + 1e9)))
    for _ in range(150):
        turn_wheel(canvas, QPoint(300, 200), notches)
    settle(canvas)
    canvas.grab()
    assert 1e-4 < canvas.view().spans[0] < 1e12


def test_hover_and_click_find_the_point_under_the_pointer(canvas, settle, qtbot):
    settle(canvas, Scene(blobs()))
    surface, hovers, clicks = canvas.plot.viewport(), heard(canvas.hovered), heard(canvas.clicked)
    qtbot.mouseMove(surface, pixel(canvas, 20, 20))
    settle(canvas)
    points, total, where = hovers[-1]
    assert (len(points), total > 8, where) == (8, True, surface.mapToGlobal(pixel(canvas, 20, 20)))
    qtbot.mouseMove(surface, QPoint(2, 2))
    assert hovers[-1][1] == 0
    for place in [(20.5, 80), (80, 20)]:
        qtbot.mouseClick(surface, LEFT, pos=pixel(canvas, *place))
    settle(canvas)
    assert clicks == [(3000,), (-1,)]


def test_rectangle_and_lasso_give_their_corners_and_leave_the_view(canvas, settle, qtbot):
    settle(canvas, Scene(blobs()))
    home, regions = canvas.view(), heard(canvas.region_drawn)
    canvas.set_tool("rectangle")
    drag(qtbot, canvas, (60, 60), (50, 50), (40, 30))
    canvas.set_tool("lasso")
    drag(qtbot, canvas, (20, 20), (60, 25), (40, 70))
    assert np.allclose(regions[0][0], [(40, 30), (60, 30), (60, 60), (40, 60)], atol=0.2)
    assert np.allclose(regions[1][0], [(20, 20), (60, 25), (40, 70)], atol=0.2)
    assert canvas.view() == home
    drag(qtbot, canvas, (20, 20), (40, 40), button=Qt.MouseButton.MiddleButton)
    assert (canvas.view() != home, len(regions)) == (True, 2)


def test_escape_abandons_a_region(canvas, settle, qtbot):
    settle(canvas, Scene(blobs()))
    regions, clicks = heard(canvas.region_drawn), heard(canvas.clicked)
    canvas.set_tool("rectangle")
    drag(qtbot, canvas, (20, 20), (60, 60), release=False)
    qtbot.keyClick(canvas.plot, Key.Key_Escape)
    qtbot.mouseRelease(canvas.plot.viewport(), LEFT)
    settle(canvas)
    assert not regions + clicks


def test_frames_are_made_off_the_gui_thread_and_the_latest_wins(canvas, settle):
    threads, gate, frames = set(), threading.Event(), heard(canvas.frame_shown)

    def focus(step):
        threads.add(threading.current_thread())
        gate.wait(10)

    result = blobs(focus=focus)
    for step in (0, 1, 3, 2):
        canvas.show_scene(Scene(result, step=step))
    canvas.resize(600, 400)
    gate.set()
    settle(canvas)
    assert frames == [(0, "Step 0"), (2, "Step 2")]
    assert threading.main_thread() not in threads
    assert canvas.plot.picture.pixels.shape[::-1] == canvas.plot.area_size()


def test_clearing_drops_the_picture_that_was_on_its_way(canvas, settle):
    canvas.show_scene(Scene(blobs()))
    canvas.show_scene(None)
    settle(canvas)
    assert canvas.plot.picture is None
    assert not canvas.cards.legend.isVisible()


def test_an_error_while_drawing_is_reported(qtbot):
    canvas = Canvas()
    qtbot.addWidget(canvas, before_close_func=Canvas.shut_down)
    with qtbot.waitSignal(canvas.failed, timeout=120_000) as failure:
        canvas.show_scene(Scene(blobs(focus=lambda step: 1 / 0)))
    assert isinstance(failure.args[0], ZeroDivisionError)


def test_the_view_follows_the_active_cell_only_when_asked(canvas, settle):
    result = blobs(focus=lambda step: (np.full(2, 30.0 * step), np.full(2, 30.0 * step + 0.5)))
    settle(canvas, Scene(result, step=0))
    canvas.set_follow(True)
    settle(canvas, Scene(result, step=1))
    assert canvas.view().centre == pytest.approx((30.25, 30.25))
    assert 0.4 < 0.5 / min(canvas.view().spans) < 0.7
    canvas.set_follow(False)
    settle(canvas, Scene(result, step=2))
    assert canvas.view().centre == pytest.approx((30.25, 30.25))


def test_zooming_to_a_cluster_or_to_a_point(canvas, settle):
    settle(canvas, Scene(blobs()))
    canvas.zoom_to_cluster(2)
    settle(canvas)
    assert View(68, 102, 68, 92).covers(canvas.view())  # with room for the legend
    assert canvas.view().covers(View(70.3, 89.7, 70.3, 89.7))
    canvas.zoom_to_points([3000])
    settle(canvas)
    assert canvas.view().centre == pytest.approx((20, 80))


def test_linked_canvases_move_together_until_parted(new_canvas, settle, qtbot):
    one, other, scene = new_canvas(), new_canvas(), Scene(blobs())
    settle(one, scene)
    one.set_view(View(40, 60, 40, 60))
    other.show_scene(scene)
    one.link(other)
    settle(other)
    qtbot.keyClick(other.plot, Key.Key_Left)
    assert one.view() == other.view()
    one.link(None)
    qtbot.keyClick(other.plot, Key.Key_Left)
    assert one.view() != other.view()


def test_an_out_of_date_picture_pales(canvas, settle, qtbot):
    settle(canvas, Scene(blobs()))
    fresh = colour_at(canvas, 20, 20)
    canvas.set_stale(True)
    qtbot.waitUntil(lambda: sum(colour_at(canvas, 20, 20)) > sum(fresh) + 150)
    canvas.set_stale(False)
    assert colour_at(canvas, 20, 20) == fresh


def test_titles_are_drawn_as_text(canvas, settle):
    def ink(title):
        settle(canvas, Scene(result, titles=(title, "")))
        strip = canvas.plot.grab().toImage().copy(0, 500, 700, 20)
        return np.count_nonzero(np.array(strip.constBits()) < 128)

    result = blobs()
    assert ink("<span>x</span>") > 5 * ink("x") > 0


def test_a_dense_screen_gets_all_its_pixels():
    script = """
from PySide6.QtWidgets import QApplication
from gridlens.desktop.canvas.canvas import Canvas, Scene
from render.scenes import blobs
app, canvas = QApplication(), Canvas()
canvas.show()
canvas.show_scene(Scene(blobs()))
while canvas.busy:
    app.processEvents()
print(canvas.plot.picture.pixels.shape[1] / canvas.plot.area().width())
canvas.shut_down()
"""
    environment = os.environ | {"QT_SCALE_FACTOR": "2"}
    folder = Path(__file__).parents[2]
    output = subprocess.check_output([sys.executable, "-c", script], env=environment, cwd=folder)
    assert float(output) == 2
