"""Views, ticks and the pace of playing."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridlens.desktop.canvas.histogram import density_bars
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.render.animation import pace
from gridlens.engine.render.view import View, around, axis_ticks, following, home_view, units_of

SPREAD = np.random.default_rng(0).uniform(-1, 1, (2000, 2))


def square_view(points):
    return home_view(points, (0, 1)).fitted((500, 500), units_of(points, (0, 1)))


def test_a_city_at_latitude_60_is_not_squashed():
    city = make_points(SPREAD * 0.1 + (10, 60), Geometry(geographic=True))
    width, height = square_view(city).spans
    assert width / height == pytest.approx(2, rel=1e-3)


def test_scaled_columns_fill_the_view_and_plain_ones_keep_their_aspect():
    scaled = square_view(make_points(SPREAD * (1, 1e4), Geometry(scale=True)))
    assert scaled.spans == pytest.approx((2.16, 2.16e4), rel=0.05)
    assert square_view(make_points(SPREAD * (1, 1e4))).spans == pytest.approx((2.16e4,) * 2, 0.01)


def test_following_zooms_in_once_and_then_moves_only_when_it_must():
    home = View(0, 1000, 0, 1000)
    near = following(home, around(300, 300, 12, 12), home)
    assert near == pytest.approx(around(300, 300, 20, 20))
    assert following(near, around(301, 302, 12, 12), home) == near
    assert following(near, around(320, 300, 12, 12), home) == pytest.approx(near.moved(1, 0))
    assert following(near, around(320, 300, 500, 500), home) == home
    assert following(home, around(10, 10, 500, 500), home) == home


@given(st.sampled_from([0, 1, -273.15, 1e9, 5e-6]), st.floats(-3, 12), st.booleans())
def test_tick_labels_read_back_as_their_places(offset, exponent, tiny):
    scale = 1e-9 if tiny else 1
    low, high = offset * scale, (offset + 10**exponent) * scale
    places, texts = axis_ticks(low, high, 500, width_of=lambda text: 7 * len(text))
    read = [float(text.replace("−", "-").replace(",", "")) for text in texts]
    assert places
    assert np.allclose(read, places, rtol=0, atol=(high - low) / 1000)


def test_latitude_has_no_ticks_beyond_the_poles():
    assert axis_ticks(-100, 180, 400, limit=90)[0] == [-50, 0, 50]


@given(st.integers(1, 5_000_000), st.sampled_from([0.25, 1, 8]))
def test_playing_takes_a_sensible_time_and_ends_on_the_result(steps, speed):
    pacing = pace(SimpleNamespace(steps=steps, chapters=np.arange(0, steps, 1000)), speed)
    assert len(pacing.steps) * pacing.seconds == pytest.approx(min(steps, 40) / speed)
    assert (pacing.steps[0], pacing.steps[-1]) == (0, steps - 1)
    assert (np.diff(pacing.steps) > 0).all()
    assert pacing.after(steps - 1) == steps - 1


def test_short_chapters_are_not_skipped():
    pacing = pace(SimpleNamespace(steps=10**6, chapters=np.array([0, 500, 600])))
    assert np.count_nonzero((pacing.steps >= 500) & (pacing.steps < 600)) > 20


@pytest.mark.parametrize("densities", [[1.0], [0, 2.5, 2.5], [1, 1, 2, 1e7]])
def test_bars_hold_every_cell_with_weight(densities):
    bars = density_bars(np.array(densities))
    assert bars.counts.sum() == np.count_nonzero(densities)
