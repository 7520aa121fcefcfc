import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference.results import inside_polygon

from gridlens.engine import GridLensError, Region
from gridlens.engine.compute.progress import Cancelled, Progress
from gridlens.engine.data.region import parse_region, region_words

GRID = np.mgrid[-6:7, -6:7].reshape(2, -1).astype(float)


@given(st.lists(st.tuples(st.integers(-5, 5), st.integers(-5, 5)), min_size=3, max_size=12))
def test_any_lasso_follows_the_even_odd_rule(corners):
    inside = Region((0, 1), corners).contains(GRID, Progress())
    assert inside.tolist() == [inside_polygon(x, y, corners) for x, y in GRID.T]


@given(st.integers(0, 2**32 - 1), st.sampled_from([(0, 1), (1e9, 1e-5), (0, 1e-30), (-1e18, 1e9)]))
def test_a_tangled_lasso_holds_at_any_offset_and_scale(seed, placing):
    random, (offset, scale) = np.random.default_rng(seed), placing
    corners = random.normal(size=(12, 2)) * (scale, 1) + (offset, 0)
    places = np.vstack([random.normal(size=(60, 2)) * (scale, 1) + (offset, 0), corners])
    inside = Region((0, 1), corners).contains(places.T, Progress())
    assert inside.tolist() == [inside_polygon(x, y, corners) for x, y in places]


def test_four_corners_that_double_back_are_no_rectangle():
    assert Region((0, 1), [(0, 0), (3, 0), (0, 0), (0, 3)]).contains(GRID, Progress()).sum() == 7


def test_selecting_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        Region((0, 1), [(2, 3), (0, 0)]).contains(GRID, progress)


def test_two_corners_are_a_rectangle_with_its_edges():
    assert Region((0, 1), [(2, 3), (0, 0)]).contains(GRID, Progress()).sum() == 12


def test_missing_values_and_values_with_no_log_are_outside():
    region = Region((0, 1), [(1, 0), (100, 1)], ("log", "none"))
    x, y = np.array([[10, np.nan, -1, 0, 10], [0.5, 0.5, 0.5, 0.5, np.nan]])
    assert region.contains([x, y], Progress()).tolist() == [True, False, False, False, False]


def test_a_region_can_cross_the_date_line():
    region = Region((0, 1), [(170, -5), (190, 5)], meridian=180)
    inside = region.contains([np.array([175.0, -175, -160]), np.zeros(3)], Progress())
    assert inside.tolist() == [True, True, False]


def test_regions_made_of_lists_are_equal_and_hashable():
    assert len({Region([0, 1], [[0, 0], [1, 1]]), Region((0, 1), ((0.0, 0.0), (1.0, 1.0)))}) == 1


@pytest.mark.parametrize("corners", [[], [(0, 0)], [(0, 0), (1, np.nan)], [(0, 0), "ab"], 5])
def test_bad_corners_are_refused(corners):
    with pytest.raises(GridLensError, match="two corners"):
        Region((0, 1), corners)


def test_on_three_columns_it_is_a_prism_along_the_line_of_sight():
    x, y, z = np.random.default_rng(0).uniform(1, 10, (3, 5000))
    sight = (1, -1, 0, 0, 0, 2)
    region = Region((0, 1, 2), [(0, 0), (3, 1)], ("none", "none", "log"), sight=sight)
    expected = (x - y >= 0) & (x - y <= 3) & (2 * np.log10(z) <= 1)
    assert np.array_equal(region.contains([x, y, z], Progress()), expected)
    assert not region.contains([x, y, z * np.nan], Progress()).any()


def test_a_prism_is_written_as_words_and_read_back():
    region = Region(("a b", "y", "z = 5 µm%"), [(0, 0), (3, 1)], sight=(1, -1, 0, 0, 0.1, 2))
    assert parse_region(*region_words(region)) == region


@pytest.mark.parametrize("words", ["z=c", "sight=1,0,0,0,1,0", "z=c sight=1,0,0,0,1,nan"])
def test_a_third_column_and_a_line_of_sight_come_together(words):
    with pytest.raises(GridLensError, match="three columns"):
        parse_region("a", "b", "0,0 1,1 " + words)
