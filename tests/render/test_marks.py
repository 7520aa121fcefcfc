"""Each shape of mark lands where the method put it."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import render as reference
from render.scenes import SQUARE, Countdown, at, blobs, drawn, result_of

from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.boundaries.bgn import BgnSettings
from gridlens.engine.methods.marks import Boxes, CellMarks, Layer, LineMarks, PointMarks
from gridlens.engine.methods.method import Boundary
from gridlens.engine.render.composition import compose
from gridlens.engine.render.overlays import cell_corners
from gridlens.engine.render.raster import (
    blend_mask,
    marker,
    paint_cells,
    paint_lines,
    paint_markers,
)
from gridlens.engine.render.scene import Colouring, Scene
from gridlens.engine.render.theme import LIGHT
from gridlens.engine.render.view import screen_of

SCREEN = screen_of(SQUARE, (50, 40))
WHITE, RED = LIGHT.background, LIGHT.inks["red"]
randoms = st.integers(0, 2**32 - 1).map(np.random.default_rng)


def layer(shape, key="mark"):
    return Layer(key, "Mark", "A mark.", shape, "red")


def blank():
    return np.zeros((SCREEN.height, SCREEN.width), np.uint8)


def is_red(colour):
    return np.abs(np.subtract(colour, RED)).max() < 30


def boxes_at(*lows, side=20.0):
    low = np.array(lows, float)
    return Boxes(low, low + side, lambda places: places)


def with_marks(*marks, columns=2, **scene):
    return Scene(result_of([(90,) * columns, (10,) * columns]), extra=marks, **scene)


@given(randoms, st.floats(1, 6))
def test_a_line_covers_the_pixels_within_its_stroke(random, stroke):
    segment, mask = random.uniform(-50, 150, (2, 2)), blank()
    paint_lines(mask, SCREEN, segment[None], stroke)
    assert np.abs(mask - reference.line_cover(segment, SCREEN, stroke)).max() <= 1


@given(randoms)
def test_a_slanted_cell_fills_the_pixels_inside_it(random):
    across, up = random.uniform(-15, 15, (2, 2)) + np.diag([45, 45])
    corners, mask = (
        random.uniform(-30, 90, 2) + np.array([(0, 0), across, across + up, up]),
        blank(),
    )
    cell, value = np.zeros(1, np.int64), np.full(1, 9, np.uint8)
    paint_cells(mask, SCREEN, corners[None], cell, value, 0.0, 0.0, np.empty((2, 4)))
    depth = reference.depth_inside(corners, SCREEN)
    assert (mask[depth > 0.01] == 9).all()
    assert not mask[depth < -0.5].any()


@given(randoms, st.sampled_from(["dot", "ring", "cross"]))
def test_markers_are_stamped_once_for_each_pixel(random, shape):
    places, sprite, mask = random.uniform(-5, 105, (40, 2)), marker(shape, 2.5, 1, 1), blank()
    paint_markers(mask, SCREEN, places, sprite, blank())
    assert (mask == reference.markers(places, SCREEN, sprite)).all()


@given(randoms)
def test_a_mask_is_printed_with_the_opacity_of_its_inks(random):
    under, inks = random.integers(0, 256, (2, 256, 4), np.uint8)
    inks[0, 3], mask = 0, random.integers(0, 256, 256, np.uint8) * (np.arange(256) > 100)
    share = inks[mask, 3:] / 255
    expected = under * (1 - share) + inks[mask] * share
    blend_mask(under.view(np.uint32)[:, 0], mask, inks.view(np.uint32)[:, 0])
    assert np.abs(under - expected)[:, :3].max() < 2


def test_outlines_leave_the_inside_clear_and_fills_tint_it():
    boxes = boxes_at((20, 60), (60, 20))
    outline = CellMarks(layer("outline"), boxes, np.array([0]))
    image = drawn(with_marks(outline, CellMarks(layer("fill", "other"), boxes, np.array([1]))))
    assert all(is_red(at(image, *spot)) for spot in [(20, 70), (40, 70), (30, 60), (30, 80)])
    assert at(image, 30, 70) == WHITE
    assert WHITE > at(image, 70, 30) > RED


@pytest.mark.parametrize(
    ("bit", "axes", "spot"),
    [
        (0, (0, 1), (40, 50)),
        (1, (0, 1), (60, 50)),
        (2, (0, 1), (50, 40)),
        (3, (0, 1), (50, 60)),
        (5, (2, 0), (60, 50)),
        (0, (2, 0), (50, 40)),
        (4, (0, 1), None),
    ],
)
def test_only_the_open_sides_on_the_shown_axes_are_drawn(bit, axes, spot):
    sides = np.array([1 << bit], np.int32)
    marks = CellMarks(layer("sides"), boxes_at((40, 40, 40)), np.array([0]), sides=sides)
    image = drawn(with_marks(marks, columns=3, axes=axes))
    for middle in [(40, 50), (60, 50), (50, 40), (50, 60)]:
        assert is_red(at(image, *middle)) == (middle == spot)


def test_higher_shades_are_deeper():
    boxes, shades = boxes_at((20, 60), (40, 60), (60, 60)), np.array([0, 0.5, 1])
    image = drawn(with_marks(CellMarks(layer("shade"), boxes, np.arange(3), shades)))
    assert WHITE > at(image, 30, 70) > at(image, 50, 70) > at(image, 70, 70)


def test_a_million_cells_smaller_than_pixels_all_show():
    low = np.indices((1000, 1000)).reshape(2, -1).T / 20 + 25.0
    marks = CellMarks(layer("fill"), Boxes(low, low + 0.05, lambda x: x), np.arange(len(low)))
    image = drawn(with_marks(marks))
    assert (image[101:299, 101:299] == image[200, 200]).all()
    assert at(image, 50, 50) != WHITE == at(image, 20, 50)


def test_no_marked_point_is_lost_in_a_throng():
    places = np.vstack([np.random.default_rng(0).uniform(0, 40, (100_000, 2)), (75.1, 75.1)])
    marks = PointMarks(layer("dot"), np.arange(len(places)))
    image = drawn(Scene(result_of(places), extra=(marks,)))
    assert is_red(at(image, 75.1, 75.1))
    assert is_red(np.median(image[250:, :150], (0, 1)))


def test_a_lone_tiny_cell_is_enlarged_until_it_can_be_seen():
    marks = CellMarks(layer("outline"), boxes_at((50, 50), side=1e-4), np.array([0]))
    assert (drawn(with_marks(marks)) == RED).all(axis=2).sum() > 40


def test_a_cell_on_the_date_line_does_not_span_the_map():
    def wrapped(places):
        return np.column_stack([(places[:, 0] + 180) % 360 - 180, places[:, 1]])

    boxes = Boxes(np.array([[178.0, 0]]), np.array([[180.0, 2]]), wrapped)
    corners, _ = cell_corners(boxes, np.array([0]), (0, 1), True, Progress())
    assert corners[0].tolist() == [[178, 0], [180, 0], [180, 2], [178, 2]]


def test_layers_can_be_switched_off_and_stay_in_the_legend():
    line = LineMarks(layer("line"), np.array([[(20.0, 50), (80, 50)]]))
    assert is_red(at(drawn(with_marks(line)), 50, 50))
    off = with_marks(line, layers={"mark": False})
    assert at(drawn(off), 50, 50) == WHITE
    entry = compose(off, Progress()).entries[-1]
    assert (entry.key, entry.count, entry.on, entry.meaning) == ("mark", 1, False, "A mark.")


def both_outcomes():
    result = blobs(marks=(PointMarks(layer("ring", "of clusters"), np.array([0])),))
    fine = np.arange(len(result.points)) < 30
    marks = (PointMarks(layer("dot", "of boundary"), np.flatnonzero(fine)),)
    trace = Countdown(np.arange(2), marks)
    found = Boundary(settings=BgnSettings(), trace=trace, coarse=fine, fine=fine, noise=fine < 0)
    return replace(result, boundary=found)


def test_stepping_one_outcome_hides_the_marks_of_the_other():
    result = both_outcomes()

    def keys(**scene):
        entries = compose(Scene(result, **scene), Progress()).entries
        return {entry.key for entry in entries if entry.key.startswith("of ")}

    assert keys() == {"of clusters", "of boundary"}
    assert keys(stepping=result.clustering, step=1) == {"of clusters"}
    assert keys(stepping=result.boundary, step=1) == {"of boundary"}


def test_clusters_pale_under_a_boundary_unless_it_is_switched_off():
    result = both_outcomes()
    under, alone = (drawn(Scene(result, layers={"of boundary": on})) for on in (True, False))
    assert sum(at(under, 50, 50)) > sum(at(alone, 50, 50)) + 80


def test_colouring_by_boundary_role_counts_each_role():
    key = compose(Scene(both_outcomes(), colouring=Colouring("boundary")), Progress()).key
    assert [entry.count for entry in key.entries] == [2971, 0, 30, 0]
