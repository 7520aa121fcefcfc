"""Every point is drawn, in the right place and colour."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import render as reference
from render.scenes import SQUARE, at, blobs, drawn, result_of

from gridlens.engine.compute.progress import Progress
from gridlens.engine.render import points as drawing
from gridlens.engine.render.composition import compose, render
from gridlens.engine.render.points import DRAWING, index_points, pick
from gridlens.engine.render.raster import as_bytes, discs, point_radius
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import DARK, LIGHT
from gridlens.engine.render.view import View, around, screen_of

seeds = st.integers(0, 2**32 - 1)


def inked(image):
    return (image != LIGHT.background).any(axis=2)


@pytest.fixture(params=["discs", "binned"])
def either_way(request, monkeypatch):
    if request.param == "binned":
        monkeypatch.setattr(drawing, "MOST_DISCS", 0)


@given(seeds)
def test_overlapping_points_are_averaged_by_their_cover(seed):
    random = np.random.default_rng(seed)
    places = random.uniform(-10, 110, (60, 2))
    labels = np.arange(60) % 3
    scene, size = Scene(result_of(places, labels)), (40, 130)
    screen = screen_of(SQUARE, size)
    radius = point_radius(screen.holds(*places.T), 40 * 130)
    sprite = discs((radius,), drawing.FULL)[0]
    means, cover = reference.mean_colours(places, np.array(LIGHT.clusters)[labels], screen, sprite)
    image = drawn(scene, size=size)
    assert (inked(image) == (cover > 0)).all()
    once_or_twice = (cover >= drawing.FULL) & (cover <= 2 * drawing.FULL)
    assert np.abs(image - means)[once_or_twice].max() < 0.12 * 255  # all but opaque


def test_no_lone_point_is_lost_beside_half_a_million():
    random = np.random.default_rng(0)
    lone = np.array([(x, y) for x in range(3, 100, 4) for y in (70.1, 80.1, 90.1)]) + 0.1
    places = random.permutation(np.vstack([random.normal(25, 4, (500_000, 2)), lone]))
    image = drawn(Scene(result_of(places)))
    assert all(sum(at(image, x, y)) < 620 for x, y in lone)
    # The crowd darkens all the way to its middle.
    brightness = [sum(at(image, 25 + offset, 25)) for offset in (0, 6, 10, 13)]
    assert brightness == sorted(set(brightness))


def test_bundles_of_crowded_points_look_like_the_points_themselves():
    random = np.random.default_rng(0)
    places = random.normal(50, 2, (500_001, 2))
    scene = Scene(result_of(places, (places[:, 0] > 50).astype(int)))
    whole = compose(scene, Progress())
    places_apart = whole.index.points._replace(
        bundles=np.full_like(whole.index.points.bundles, 1e9)
    )
    singly = replace(whole, index=replace(whole.index, points=places_apart))
    unprepared = replace(whole, colours=whole.colours._replace(bundled=whole.colours.bundled[:0]))
    assert (render(unprepared, SQUARE, (200, 200)) == render(whole, SQUARE, (200, 200))).all()
    assert (whole.colours.bundled[:, 1] >> 32).sum() == len(places)
    first, second = (
        as_bytes(render(one, SQUARE, (200, 200))).astype(int) for one in (whole, singly)
    )
    assert 0 < np.abs(first - second).mean() < 0.05


def test_a_view_that_is_drawn_again_from_its_tally_shows_the_same_in_any_colours():
    random = np.random.default_rng(0)
    places = np.vstack([random.normal(50, 12, (400_000, 2)), np.full((100_001, 2), 30.0)])
    labels = np.r_[random.integers(-1, 9, 400_000), np.zeros(100_001, int)]
    whole = compose(Scene(result_of(places, labels)), Progress())
    codes = (np.arange(len(places)) % 3 == 0) * (whole.index.points.x > 50) * np.uint16(256)
    plain = whole.colours._replace(bundled=whole.colours.bundled[:0], codes=codes)
    for turn in range(3):
        colours = plain._replace(rows=np.roll(plain.rows, turn))
        again, afresh = (
            render(replace(whole, colours=one), SQUARE, (200, 200))
            for one in (colours, colours._replace(codes=codes.copy()))
        )
        assert (again == afresh).all()


def test_neither_row_order_nor_threads_change_a_picture(either_way, monkeypatch):
    result = blobs()
    order = np.random.default_rng(1).permutation(len(result.points))
    shuffled = result_of(result.points.shown[order], result.clustering.labels[order])
    expected = drawn(Scene(result))
    monkeypatch.setattr(DRAWING, "threads", 3)
    assert (drawn(Scene(shuffled)) == expected).all()


def test_points_leave_no_seams_or_gaps_at_the_edges(either_way):
    steps = np.arange(-10.5, 111) + 0.1
    lattice = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    image = drawn(Scene(result_of(lattice)))
    assert (image == np.tile(image[:4, :4], (100, 100, 1))).all()


@pytest.mark.parametrize(("offset", "scale"), [(1e9, 1), (0, 1e-6), (-1e9, 1e-2), (0, 1e30)])
def test_offsets_and_magnitudes_give_the_same_picture(offset, scale):
    places = np.random.default_rng(0).integers(0, 100, (300, 2)) + 0.03
    view = View(*(np.array(SQUARE) * scale + offset))
    moved = drawn(Scene(result_of(places * scale + offset)), view)
    assert (moved == drawn(Scene(result_of(places)))).all()


def test_a_far_point_changes_nothing_and_can_be_visited():
    places = blobs().points.shown
    scene = Scene(result_of(np.vstack([places, (1e12, -1e12)])))
    assert (drawn(scene) == drawn(Scene(result_of(places)))).all()
    assert max(compose(scene, Progress()).home) < 100
    assert inked(drawn(scene, around(1e12, -1e12, 10, 10)))[200, 200]


def test_points_are_round_and_grow_as_they_get_fewer(either_way):
    places = np.vstack([np.random.default_rng(0).uniform(0, 40, (30_000, 2)), (75.1, 75.1)])
    scene = Scene(result_of(places))
    among_many = inked(drawn(scene, ratio=2.0))[80:120, 280:320].sum()
    alone = 765 - drawn(scene, View(50, 100, 50, 100), ratio=2.0).sum(axis=2)
    rows, columns = np.nonzero(alone > alone.max() / 2)
    assert 0 < among_many < len(rows)
    assert 0.65 < len(rows) / ((np.ptp(rows) + 1) * (np.ptp(columns) + 1)) < 0.9
    assert len(np.unique(alone)) > 4  # antialiased


@pytest.mark.parametrize("places", [[(3, 4)], [(0, 0)] * 5, [(1, 0), (2, 0)], [(5, 1), (5, 9)]])
def test_data_without_width_or_height_is_framed(places):
    scene = Scene(result_of(places), dark=True)
    composition = compose(scene, Progress())
    image = drawn(scene, composition.home.fitted((400, 400), composition.units))
    assert tuple(image[0, 0]) == DARK.background
    assert (image != DARK.background).any()


@given(seeds, st.integers(1, 900))
def test_an_index_holds_each_point_once_within_its_bounds(seed, count):
    points = result_of(np.random.default_rng(seed).standard_cauchy((count, 3))).points
    index = index_points(points, (2, 0), Progress())
    x, y, bounds, _ = index.points
    assert sorted(index.order) == list(range(count))
    assert (np.column_stack([x, y]) == points.shown[index.order][:, [2, 0]]).all()
    for chunk, box in enumerate(bounds.T):
        own = slice(256 * chunk, 256 * chunk + 256)
        assert tuple(box) == (x[own].min(), x[own].max(), y[own].min(), y[own].max())


@given(st.floats(10, 90), st.floats(0.1, 60))
def test_picking_finds_the_nearest_of_the_points_on_show(place, radius):
    result = blobs()
    composition = compose(Scene(result, hidden=frozenset({1})), Progress())
    expected = reference.nearest(result.points.shown, (place, place), radius)
    expected = expected[result.clustering.labels[expected] != 1]
    spot = around(place, place, 2 * radius, 2 * radius)
    points, total = pick(composition.index, composition.colours, spot, 5)
    assert (points.tolist(), total) == (expected[:5].tolist(), len(expected))
