import json

import numpy as np
import pytest
from PySide6.QtTest import QTest
from user import LEFT, read_rows

from gridlens.desktop.model import drawing
from gridlens.engine import analyse

LOWER, UPPER = [(10, 15), (40, 15), (90, 15)], [(10, 65), (60, 65)]


@pytest.fixture
def artist(newcomer):
    newcomer.window.canvas_area.drawing._random = np.random.default_rng(0)
    newcomer.press("Draw your own points")
    return newcomer


def places(user):
    return user.window.canvas_area.drawing.places


def radius(user):
    plot = user.canvas.plot
    return drawing.RADII[1] * plot.shown.spans[0] / plot.area().width()


def test_a_blank_canvas_has_the_brush_ready_and_nothing_to_lose(artist):
    assert artist.menus.tools["brush"].isChecked() and artist.canvas.plot.live
    assert not (artist.document.stale or artist.document.unsaved or artist.menus.save.isEnabled())


def test_strokes_become_clusters_and_the_view_keeps_still(artist):
    artist.drag(*LOWER)
    view = artist.canvas.view()
    assert np.allclose(np.ptp(places(artist), axis=0), (80, 2 * radius(artist)), atol=1.5)
    artist.drag(*UPPER)
    assert np.array_equal(artist.labels, places(artist)[:, 1] > 40)
    assert artist.shown.result is artist.document.result
    assert np.allclose(artist.canvas.view(), view)


def test_the_answer_follows_before_the_button_is_released(artist):
    artist.drag(*LOWER)
    plot = artist.canvas.plot.viewport()
    QTest.mousePress(plot, LEFT, pos=artist.pixel(*UPPER[0]))
    QTest.mouseMove(plot, artist.pixel(*UPPER[1]))
    assert artist.document.stale and artist.document.result is not None
    artist.until(lambda: len(artist.shown.result.clustering.sizes) == 2)
    QTest.mouseRelease(plot, LEFT, pos=artist.pixel(*UPPER[1]))


def test_a_click_puts_one_point_there(artist):
    artist.drag((30, 50))
    assert np.allclose(places(artist), [(30, 50)], atol=0.3)
    assert len(artist.labels) == 1 and not artist.window.messages.problem


def test_the_spray_goes_on_while_the_pointer_rests(artist):
    artist.press("Spray")
    plot, spot = artist.canvas.plot.viewport(), artist.pixel(50, 40)
    QTest.mousePress(plot, LEFT, pos=spot)
    artist.qtbot.waitUntil(lambda: len(places(artist)) > 100, timeout=60_000)
    QTest.mouseRelease(plot, LEFT, pos=spot)
    artist.settle()
    assert np.allclose(places(artist).mean(axis=0), (50, 40), atol=1)
    assert np.allclose(places(artist).std(axis=0), radius(artist) / 2, rtol=0.3)
    assert artist.document.history.count() == 1


def test_the_eraser_takes_all_that_a_quick_stroke_passes_over(artist):
    artist.drag(*LOWER)
    before = places(artist)
    artist.press("Eraser")
    artist.drag((50, 2), (50, 70))
    away = np.abs(before[:, 0] - 50) - radius(artist)
    assert (away > 0.3).sum() <= len(places(artist)) <= (away > -0.3).sum() < len(before)
    assert len(artist.document.clustering.sizes) == 2


def test_each_stroke_is_undone_whole_and_in_order_with_other_changes(artist):
    artist.drag(*LOWER)
    first = places(artist)
    artist.method("gecm")
    artist.drag(*UPPER)
    both = places(artist)
    artist.press("Erase all")
    assert artist.document.blank and not len(artist.shown.points)
    states = [(both, "Gecm"), (first, "Gecm"), (first, "Auto")]
    for points, method in states:
        artist.keys("Ctrl+Z")
        assert np.array_equal(artist.shown.points.shown, points)
        assert type(artist.document.clustering.settings).__name__.startswith(method)
    artist.keys("Ctrl+Z")
    assert artist.document.blank and not artist.menus.undo.isEnabled()
    for _ in range(3):
        artist.menus.redo.trigger()
    artist.settle()
    assert np.array_equal(artist.shown.points.shown, both)


def test_a_name_stays_with_its_points(artist):
    artist.drag(*UPPER)
    artist.document.tag(0, name="first")
    artist.drag(*LOWER)
    assert artist.document.names == {1: "first"}


def test_it_is_exported_saved_and_drawn_on_again(artist):
    artist.drag(*LOWER)
    artist.drag(*UPPER)
    points, labels = places(artist), artist.labels
    rows = read_rows(artist.export(artist.menus.export_rows, "drawn.csv"))
    assert np.array_equal([(float(row["x"]), float(row["y"])) for row in rows], points)
    path = artist.export(artist.menus.save, "drawn.gridlens")
    assert np.array_equal(analyse(path).labels, labels)
    artist.quit()
    artist.launch()
    artist.drop(path)
    artist.press("Brush")
    artist.drag((10, 40), (30, 40))
    assert np.array_equal(places(artist)[: len(points)], points)
    assert len(artist.document.clustering.sizes) == 3 and artist.document.unsaved
    artist.keys("Ctrl+Z")
    assert np.array_equal(artist.labels, labels) and not artist.document.unsaved


def test_an_unsaved_drawing_is_not_dropped_unasked(artist, blobs):
    artist.drag(*LOWER)
    artist.answers = ["Cancel", "Don't save"]
    artist.drop(blobs)
    assert artist.document.edits.drawn
    artist.drop(blobs)
    assert artist.menus.tools["pan"].isChecked() and not artist.window.drawing_bar.isVisible()
    assert artist.canvas.view().spans[1] < 30


def test_the_pens_wait_while_the_axes_are_not_the_drawing_s_own(artist):
    artist.drag((10, 10), (60, 60))
    artist.window.data.set_transform(0, "asinh")
    artist.settle()
    count = len(places(artist))
    artist.drag((3, 20), (4, 40))
    assert len(places(artist)) == count and not artist.menus.tools["brush"].isEnabled()
    artist.keys("Ctrl+Z")
    assert artist.menus.tools["brush"].isEnabled()


def test_a_full_drawing_says_so(artist, monkeypatch):
    monkeypatch.setattr(drawing, "MOST_POINTS", 50)
    news = []
    artist.document.news.connect(news.append)
    artist.drag(*LOWER)
    assert len(places(artist)) == 50 and "at most 50 points" in news[-1]


def test_a_file_s_rows_can_never_be_drawn_over(user):
    path = user.export(user.menus.save, "blobs.gridlens")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"drawn": True}))
    assert not analyse(path).project.drawn
