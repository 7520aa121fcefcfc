import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference.grid import far_points

from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.data.sphere import EARTH_RADIUS, to_globe
from gridlens.engine.messages import GridLensError

GEOGRAPHIC = Geometry(geographic=True)


def cloud(count=1000, axes=2):
    return np.random.default_rng(0).normal(size=(count, axes))


@given(st.integers(0, 999), st.sampled_from([1, 9, 40, 3000, 210_000]), st.floats(0.5, 5))
def test_far_points_follow_the_plain_rule(seed, count, tail):
    rng = np.random.default_rng(seed)
    values = rng.standard_t(tail, (count, rng.integers(2, 4)))
    values[: seed % 3] *= 1e6
    values[: count // 10 * (seed % 5 == 0), 0] = -9999
    bulk = make_points(values).bulk
    assert bulk.far.tolist() == far_points(values)
    inside = np.delete(values, bulk.far, axis=0)
    assert np.array_equal([bulk.low, bulk.high], [inside.min(axis=0), inside.max(axis=0)])


def test_a_distant_cluster_is_not_far_but_a_bad_row_beyond_it_is():
    values = np.vstack([cloud(), cloud(100) + 500, [[1e7, 0]]])
    assert make_points(values).bulk.far.tolist() == [1100]


@pytest.mark.parametrize("columns", [[0], [0, 1]])
def test_a_placeholder_is_far_however_often_it_is_repeated(columns):
    values = cloud()
    values[:200, columns] = -9999
    values[200] = 1e7
    assert make_points(values).bulk.far.tolist() == list(range(201))


def test_the_first_view_leaves_out_far_points():
    values = cloud() / 20 + [13.4, 52.5]
    points = make_points(np.vstack([values, [[0, 0]]]), GEOGRAPHIC)
    assert np.array_equal(points.shown_box, [values.min(axis=0), values.max(axis=0)])


@pytest.mark.parametrize("geometry", [None, Geometry(scale=True)])
@pytest.mark.parametrize(
    ("value", "words"), [(np.nan, "NaN"), (-np.inf, "NaN"), (1.7e308, "too large")]
)
def test_values_that_cannot_be_measured_get_a_plain_message(geometry, value, words):
    values = cloud()
    values[500, 1] = value
    with pytest.raises(GridLensError, match=words):
        make_points(values, geometry)


def test_a_transform_makes_extreme_values_measurable():
    values = 10 ** np.random.default_rng(0).uniform(-300, 308, (100, 2))
    assert make_points(values, Geometry(transforms="log")).coords == pytest.approx(np.log10(values))
    with pytest.raises(GridLensError, match="too little"):
        make_points(cloud() * 1e-300)


def test_scaling_makes_units_irrelevant():
    plain, stretched = (make_points(cloud() * [1, by], Geometry(scale=True)) for by in (1, 1e6))
    assert stretched.coords == pytest.approx(plain.coords)


def test_weights_have_a_mean_of_one_at_any_magnitude():
    assert make_points(cloud(4), None, [0, 5e307, 1.5e308, 0]).weights.tolist() == [0, 1, 3, 0]
    for bad in [1, -1, 1, 1], [0, 0, 0, 0], [1, np.nan, 1, 1], [1]:
        with pytest.raises(GridLensError, match="eight"):
            make_points(cloud(4), None, bad)


def test_the_globe_agrees_with_the_c_library():
    degrees = np.random.default_rng(0).uniform([-360, -90], [360, 90], (1000, 2))
    lon, lat = np.radians(degrees).T
    unit = np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])
    assert to_globe(degrees) == pytest.approx(unit * EARTH_RADIUS, abs=1e-7)


@pytest.mark.parametrize("elsewhere", [[], [[-120, -40]] * 3])
def test_distances_are_true_at_latitude_60_on_the_date_line(elsewhere):
    points = make_points([[179.995, 60], [-179.995, 60], [179.995, 60.01], *elsewhere], GEOGRAPHIC)
    assert points.space.globe == bool(elsewhere)
    distances = np.linalg.norm(points.coords[1:3] - points.coords[0], axis=1)
    assert distances == pytest.approx([556, 1112], abs=0.5)
    assert points.space.to_shown(points.coords) == pytest.approx(points.shown)


def test_a_point_at_the_antipode_is_far_from_a_city():
    city = np.array([[10, 0.01], [10, -0.01], [9.99, 0], [10.01, 0]] * 10)
    assert make_points(np.vstack([city, [[-170, 0]]]), GEOGRAPHIC).bulk.far.tolist() == [40]
