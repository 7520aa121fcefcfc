"""The Steps panel, the chapters, the close-up and the tours."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtGui import QTextDocumentFragment
from PySide6.QtTest import QTest

from gridlens.engine.methods.marks import CellMarks
from gridlens.resources.tours import EXAMPLES, GECM, GRPC, TOURS


def plain(label):
    return " ".join(QTextDocumentFragment.fromHtml(label.text()).toPlainText().split())


def lit(user):
    return [at for at, line in enumerate(user.window.steps.lines) if line.property("lit")]


def listed(user):
    return [entry.title for entry in user.canvas.cards.strip.entries]


def begin(user, tour, step=0):
    user.window.opener.open_tour(tour)
    user.settle()
    user.presentation.playback.seek(step)
    user.settle()


@pytest.mark.parametrize("tour", [*TOURS, *EXAMPLES], ids=lambda tour: tour.key)
def test_a_tour_goes_through_its_stops_with_nothing_cut_off(newcomer, tour):
    window = newcomer.window
    if tour in TOURS:
        newcomer.press(tour.title)
    else:
        begin(newcomer, tour)
    for step, text in tour.stops.items():
        assert newcomer.presentation.playback.step + newcomer.shown.asking / 2 == step
        assert window.tour.words.text() == text
        assert window.steps.isVisible() and not window.steps.verticalScrollBar().maximum()
        assert not newcomer.canvas.cards.strip.verticalScrollBar().maximum()
        for words in (window.tour.words, window.timeline.caption):
            assert words.heightForWidth(words.width()) <= words.height()
        if window.tour.next.isEnabled():
            newcomer.press("Next")
    assert not window.tour.next.isEnabled()


def test_a_tour_makes_way_for_other_settings_and_other_data(newcomer, blobs):
    begin(newcomer, GECM, 3)
    newcomer.method("grpc")
    assert "your own" in newcomer.window.tour.words.text()
    newcomer.press("Restart")
    assert newcomer.document.recipe.clustering == GECM.recipe.clustering
    assert newcomer.window.tour.words.text() == GECM.stops[0]
    newcomer.document.history.setClean()
    newcomer.drop(blobs)
    assert not newcomer.window.tour.isVisible()
    assert not newcomer.window.timeline.follow.isChecked()


def test_the_panel_lights_the_line_and_a_number_lights_its_cell(newcomer):
    begin(newcomer, GECM, 3)
    steps = newcomer.window.steps
    assert lit(newcomer) == [1]
    assert plain(steps.calculations) == "den(E) / den(C) > DDT 7 / 9 = 0.778 > 0.5 joins"
    assert plain(steps.quantities).startswith("den(E) 7 count of the neighbour E")
    before = newcomer.canvas.plot.picture.pixels
    spot = steps.quantities.mapTo(newcomer.window, QPoint(12, 8))
    QTest.mouseMove(newcomer.window.windowHandle(), spot)
    newcomer.settle()
    [source] = newcomer.shown.extra
    assert isinstance(source, CellMarks) and source.boxes.low[source.cells].tolist() == [[1, 2]]
    assert (newcomer.canvas.plot.picture.pixels != before).any()
    newcomer.press("Step forward")
    assert not newcomer.shown.extra
    newcomer.presentation.playback.seek(13)
    newcomer.settle()
    assert lit(newcomer) == [2]


def test_stepping_from_the_start_frames_the_action_and_playing_lets_go(user):
    user.method("gecm")
    canvas, home = user.canvas, user.canvas.view()
    assert canvas.cards.legend.isVisible() and not canvas.overview.isVisible()
    user.press("First step")
    user.press("Step forward")
    assert user.window.steps.isVisible() and canvas.overview.isVisible()
    assert canvas.view().covers(canvas.plot.picture.composition.focus)
    assert "Grid and counts" in listed(user)
    centre = canvas.view().centre
    user.click(canvas.overview, QPoint(100, 70))
    assert canvas.view().centre[0] > centre[0]
    user.presentation.playback.set_speed(8)
    user.presentation.playback.toggle()
    user.presentation.playback.toggle()
    user.settle()
    assert canvas.view().covers(home.scaled(0.5)) and not canvas.overview.isVisible()


def test_steps_go_by_ring_to_a_refusal_or_to_a_chapter(newcomer):
    begin(newcomer, GECM, 1)
    playback, timeline = newcomer.presentation.playback, newcomer.window.timeline
    newcomer.pick(timeline.stride, "By ring")
    newcomer.press("Step forward")
    assert playback.step == 6
    newcomer.press("Next refusal")
    assert playback.step == 7
    newcomer.click(timeline.scrubber, QPoint(round(timeline.scrubber.x_of(31.5)), 10))
    assert playback.step == 31 and "seed of cluster 1" in timeline.caption.text()


def test_the_legend_lists_what_is_drawn_and_switches_it(newcomer):
    begin(newcomer, GECM, 2)
    assert "Fails" in listed(newcomer) and "Joins" not in listed(newcomer)
    newcomer.press("Step forward")
    assert "Joins" in listed(newcomer) and "Fails" not in listed(newcomer)
    strip = newcomer.canvas.cards.strip
    for on in (False, True):
        newcomer.click_cell(strip, listed(newcomer).index("Queue"), 0)
        assert newcomer.shown.layers["gecm-frontier"] == on


def test_no_legend_covers_the_data_in_a_comparison(user):
    user.presentation.comparing.pin()
    user.method("grpc")
    assert len(user.window.canvas_area.canvases) == 2
    for canvas in user.window.canvas_area.canvases:
        assert canvas.cards.strip.isVisible() and not canvas.cards.legend.isVisible()
        assert not canvas.cards.strip.geometry().intersects(canvas.plot.geometry())
        assert not canvas.cards.histogram.isVisible()
    user.presentation.comparing.compare_with(None)
    user.settle()
    assert user.canvas.cards.legend.isVisible() and user.canvas.cards.histogram.isVisible()


def test_compared_plots_keep_the_same_ranges_while_stepping(newcomer):
    begin(newcomer, GECM, 41)
    newcomer.presentation.comparing.pin()
    for step in 3, 13, 25, 41:
        newcomer.presentation.playback.study(step)
        newcomer.settle()
        one, other = newcomer.window.canvas_area.canvases
        assert one.plot.height() == other.plot.height()
        assert one.view() == pytest.approx(other.view(), abs=0.05)


def test_a_step_leaves_a_tours_question_for_either_side_of_it(newcomer):
    begin(newcomer, GECM, 13)
    for action, step in ("Step forward", 15), ("Step back", 14):
        newcomer.presentation.playback.seek(13)
        newcomer.press("Next")
        assert "3.37 / 0.93 = ?" in plain(newcomer.window.steps.calculations)
        newcomer.press(action)
        assert (newcomer.shown.step, newcomer.shown.asking) == (step, False)


def test_outside_a_tour_a_border_test_shows_its_numbers_before_its_verdict(newcomer):
    begin(newcomer, GECM, 2)
    steps = newcomer.window.steps
    assert not steps.ask.isVisible()  # the counts are on the picture
    newcomer.presentation.playback.seek(14)
    newcomer.settle()
    newcomer.press("Show me the numbers first")
    assert "3.37 / 0.93 = ?" in plain(steps.calculations) and not steps.ask.isVisible()
    newcomer.press("Step forward")
    assert "3.37 / 0.93 = 3.63 > 2" in plain(steps.calculations)


def test_no_rung_runs_through_a_bar_and_each_can_be_dragged_back_to_its_value(newcomer):
    begin(newcomer, GRPC, 6)
    histogram = newcomer.canvas.cards.histogram
    middles = np.array([histogram._on_axis(count) for count in range(1, 10)])
    for rung in histogram.ladder:
        x = histogram.x_of(rung)
        assert np.abs(middles - x).min() > 0.3 * np.diff(middles)[0]
        assert (middles > x).tolist() == [count >= rung for count in range(1, 10)]
        assert histogram._density_at(x) == pytest.approx(rung)


def test_a_rung_shows_the_same_cells_on_the_histogram_and_the_canvas(newcomer):
    begin(newcomer, GRPC, 2)
    histogram = newcomer.canvas.cards.histogram
    assert newcomer.window.steps.isAncestorOf(histogram)
    assert histogram.lit_counts().tolist() == [0, 0, 0, 2, 1, 2, 1, 1, 1]
    entries = newcomer.canvas.plot.picture.composition.entries
    assert next(one.count for one in entries if one.key == "grpc-rung") == 8
    small = histogram.size()
    newcomer.press("Enlarge the histogram")
    assert newcomer.canvas.isAncestorOf(histogram) and histogram.isVisible()
    assert histogram.width() > 1.5 * small.width() and histogram.height() > 1.3 * small.height()
    card = newcomer.canvas.cards.histogram_card
    assert not card.geometry().intersects(newcomer.canvas.plot.geometry())
    newcomer.press("Enlarge the histogram")
    newcomer.press("Close this panel")
    assert newcomer.canvas.isAncestorOf(histogram) and histogram.isVisible()


def test_an_animation_lights_the_rules_line_under_the_picture(newcomer):
    begin(newcomer, EXAMPLES[0])
    trace, tops = newcomer.document.clustering.trace, {}
    with Image.open(newcomer.export(newcomer.menus.export_animation, "steps.webp")) as film:
        assert film.n_frames == trace.steps
        for step in range(trace.steps):
            film.seek(step)
            tinted = np.flatnonzero(np.asarray(film.convert("L"))[:, 0] < 250)
            tops.setdefault(trace.frame_at(step).working.line, set()).add(tinted[0])
    ordered = [top for line in sorted(tops) for top in tops[line]]
    assert len(ordered) == len(trace.rule) and ordered == sorted(set(ordered))
