import json

import numpy as np
import pandas as pd
import pytest
import shapely
from analysis.labelled import cap, result_of, ring, stacked, with_labels
from hypothesis import given
from hypothesis import strategies as st
from reference.results import thinned

from gridlens.engine import analyse
from gridlens.engine.compute.progress import Cancelled, Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.data.sphere import EARTH_RADIUS
from gridlens.engine.files.read import table_from_columns
from gridlens.engine.pipeline import prepare
from gridlens.engine.recipe import Recipe
from gridlens.engine.results.outlines import polygons as tracing
from gridlens.engine.results.outlines.export import export_outlines
from gridlens.engine.results.outlines.hulls import thin
from gridlens.engine.results.outlines.polygons import trace_outlines

LATTICE = np.mgrid[0:11, 0:11].reshape(2, -1).T


def rings_of(outlines, cluster):
    return shapely.get_rings(outlines.polygons()[cluster].geoms)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def exported(path, names, *clusters, cluster_names=None, **geometry):
    values, labels = stacked(*clusters)
    table = table_from_columns("made", dict(zip(names, values.T, strict=True)))
    dataset = prepare(table, Recipe(columns=names, geometry=Geometry(**geometry)))
    result = with_labels(dataset.points, labels)
    export_outlines(dataset, result, trace_outlines(result), path, cluster_names)
    return path


def test_a_lattice_square_has_exactly_its_area():
    outlines = trace_outlines(result_of(LATTICE))
    assert outlines.areas.tolist() == [100]
    assert outlines.polygons()[0].equals(shapely.box(0, 0, 10, 10))


@pytest.mark.parametrize("count", [1_000, 5_000, 100_000])
def test_a_square_and_a_ring_are_within_five_percent(count, rng):
    square, band = rng.uniform(5, 15, (count, 2)), ring(count, 0.6, rng)
    outlines = trace_outlines(result_of(square, band))
    assert outlines.areas == pytest.approx([100, np.pi * (1 - 0.6**2)], rel=0.05)
    assert outlines.areas == pytest.approx(shapely.area(outlines.polygons()))
    assert len(rings_of(outlines, 0)) == 1
    outside, hole = map(shapely.LinearRing, rings_of(outlines, 1))
    assert outside.is_ccw and not hole.is_ccw


def test_a_thinning_fringe_stays_inside_one_outline(rng):
    points = rng.normal(size=(3000, 2))
    [shape] = trace_outlines(result_of(points)).polygons()
    assert len(shape.geoms) == 1
    assert shapely.intersects_xy(shape, *points.T).all()


def test_strays_add_no_empty_land(rng):
    strays = [[4, 4], [4, -3], [-3, 4]]
    points = np.vstack([rng.random((500, 2)), strays])
    outlines = trace_outlines(result_of(points))
    assert outlines.areas == pytest.approx([1], abs=0.5)
    assert shapely.intersects_xy(outlines.polygons()[0], *points.T).all()


@pytest.mark.parametrize("geographic", [False, True])
def test_every_point_lies_in_its_own_outline_and_no_other(rng, geographic):
    points = rng.random((4000, 2)) + np.array([179.5, 50])
    seeds = rng.random((150, 2)) + np.array([179.5, 50])
    labels = np.linalg.norm(points[:, None] - seeds, axis=2).argmin(axis=1)
    labels[labels < 60] = 0  # one sprawls around the others
    labels = np.unique(labels, return_inverse=True)[1]
    result = with_labels(make_points(points, Geometry(geographic=geographic)), labels)
    outlines = trace_outlines(result)
    tree = shapely.STRtree(outlines.polygons())
    point, outline = tree.query(shapely.points(result.points.shown), "intersects")
    assert point.tolist() == list(range(len(points))) and np.array_equal(outline, labels)
    if not geographic:
        assert outlines.areas == pytest.approx(shapely.area(outlines.polygons()), abs=1e-8)


def test_a_filled_outline_has_the_area_that_it_surrounds(rng):
    result = result_of(ring(3000, 0.7, rng), ring(300, 0, rng) / 4)
    hollow, filled = (trace_outlines(result, fill_holes=fill) for fill in (False, True))
    assert hollow.areas[0] == pytest.approx(np.pi * 0.51, rel=0.05)
    assert filled.areas == pytest.approx([np.pi, hollow.areas[1]], rel=0.03)
    assert len(rings_of(filled, 0)) == 1


@pytest.mark.parametrize("geographic", [False, True])
def test_points_and_lines_get_valid_outlines_with_no_area(geographic):
    line = np.column_stack([np.zeros(50), np.linspace(1, 2, 50)])
    clusters = [np.full((500, 2), 7.0), line, [[3, 0], [4, 1]], [[5, 5]]]
    outlines = trace_outlines(result_of(*clusters, geographic=geographic))
    assert outlines.areas.tolist() == [0, 0, 0, 0]
    for shape, points in zip(outlines.polygons(), clusters, strict=True):
        assert shape.is_valid and shapely.intersects_xy(shape, *np.transpose(points)).all()


@given(
    st.lists(st.tuples(*[st.integers(-6, 6)] * 2, st.integers(0, 2)), min_size=1, max_size=90),
    st.sampled_from([(1, 0), (1e-6, 0), (0.1, 1e9), (1e30, 0), (1e-7, 1e8)]),
)
def test_no_arrangement_gives_an_invalid_polygon(rows, placing):
    rows, (scale, offset) = np.array(rows), placing
    labels = np.unique(rows[:, 2], return_inverse=True)[1]
    shapes = trace_outlines(
        with_labels(make_points(rows[:, :2] * scale + offset), labels)
    ).polygons()
    assert len(shapes) == labels.max() + 1
    assert shapely.is_valid(shapes).all() and not shapely.is_empty(shapes).any()


@given(st.lists(st.tuples(st.integers(-12, 12), st.integers(-6, 6)), min_size=1, max_size=40))
def test_no_arrangement_on_the_globe_gives_an_invalid_polygon(places):
    [shape] = trace_outlines(result_of(np.array(places) * 15, geographic=True)).polygons()
    assert shape.is_valid and not shape.is_empty
    assert shape.bounds[1] >= -90 and shape.bounds[3] <= 90


def test_only_noise_gives_no_outlines():
    outlines = trace_outlines(with_labels(make_points(LATTICE), np.full(len(LATTICE), -1)))
    assert len(outlines.areas) == len(outlines.corners) == len(outlines.polygons()) == 0


def test_the_order_of_rows_changes_no_outline(rng):
    points = ring(30_000, 0.5, rng).round(2)
    first, second = (trace_outlines(result_of(rng.permutation(points))) for _ in range(2))
    assert np.array_equal(first.corners, second.corners)


def test_outlines_lie_on_the_chosen_axes_in_shown_units(rng):
    outlines = trace_outlines(result_of(rng.random((2000, 3)) * [1, 50, 3000], scale=True), (2, 1))
    assert outlines.areas == pytest.approx([150_000], rel=0.05)
    assert outlines.corners.max(axis=0) == pytest.approx([3000, 50], rel=0.03)


def test_clusters_past_the_budget_get_convex_outlines(rng, monkeypatch):
    monkeypatch.setattr(tracing, "IN_ALL", 1000)
    outlines = trace_outlines(result_of(*(ring(300, 0.7, rng) + 3 * i for i in range(4))))
    assert [len(rings_of(outlines, cluster)) for cluster in range(4)] == [2, 2, 1, 1]


def test_thinning_follows_the_plain_rule(rng):
    points = np.unique(ring(4000, 0.5, rng).round(2), axis=0)
    side = 128
    while (expected := thinned(points, side))[1] > 500:
        side //= 2
    assert set(map(tuple, thin(points, 500, Progress()))) == expected[0]


def test_tracing_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        trace_outlines(result_of(LATTICE), progress=progress)


@pytest.mark.parametrize(
    ("longitude", "latitude", "outer", "inner", "parts"),
    [
        (10, 60, 0.1, 0, 1),
        (180, 10, 5, 2, 2),
        (0, 90, 10, 0, 1),
        (30, -88, 10, 5, 1),
        (170, 0, 60, 30, 2),
        (0, 0, 120, 0, 1),
        (0, 90, 100, 80, 1),
        (0, 0, 180, 0, None),  # its map is torn open at one place, which may be anywhere
    ],
)
def test_geojson_is_right_anywhere_on_earth(
    tmp_path, rng, longitude, latitude, outer, inner, parts
):
    places = cap(2500, longitude, latitude, outer, rng, inner)
    path = exported(tmp_path / "zones.geojson", ("lon", "lat"), places)
    [feature] = json.loads(path.read_text("utf-8"))["features"]
    shape = shapely.geometry.shape(feature["geometry"])
    assert shape.is_valid and shapely.box(-180, -90, 180, 90).covers(shape)
    assert parts in (len(shapely.get_parts(shape)), None)
    for part in shapely.get_parts(shape):
        assert part.exterior.is_ccw and not any(hole.is_ccw for hole in part.interiors)
    assert shapely.intersects_xy(shape, *places.T).mean() > 0.99

    true = 2 * np.pi * EARTH_RADIUS**2 * -np.diff(np.cos(np.radians([inner, outer])))[0]
    equal_area = shapely.transform(
        shape, lambda c: np.column_stack([np.radians(c[:, 0]), np.sin(np.radians(c[:, 1]))])
    )
    assert feature["properties"]["area (m²)"] == pytest.approx(true, rel=0.05)
    assert equal_area.area * EARTH_RADIUS**2 == pytest.approx(true, rel=0.05)


def test_geojson_holds_names_as_text_and_no_nan(tmp_path):
    name = '"Süd" </b>\n'
    path = exported(tmp_path / "a.json", ("x", "y"), LATTICE, [[20, 20]], cluster_names={0: name})
    square, dot = json.loads(path.read_text("utf-8"), parse_constant=pytest.fail)["features"]
    assert (square["properties"]["name"], square["properties"]["area"]) == (name, 100)
    assert dot["properties"]["density"] is None


def test_a_layer_says_what_the_cluster_table_says(tmp_path, rng):
    x, y = rng.normal(size=(2, 200))
    columns = {"x": x, "y": y, "t": rng.random(200), "speed": x + 9, "road": ["Elm"] * 200}
    done = analyse(columns, columns=["x", "y"], time="t", time_window=1, method="dbscan", eps=9)
    done.export_outlines(tmp_path / "a.geojson")
    [feature] = json.loads((tmp_path / "a.geojson").read_text("utf-8"))["features"]
    table = {key: values[0] for key, values in done.summary().items() if key != "stability"}
    assert feature["properties"] == pytest.approx(table)


def test_the_table_of_corners_rebuilds_the_polygons(tmp_path, rng):
    path = exported(
        tmp_path / "a.csv", ("x", "ring"), ring(2000, 0.5, rng), LATTICE + 5, scale=False
    )
    corners = pd.read_csv(path)
    assert list(corners)[:4] == ["cluster", "part", "ring", "x"] and len(set(corners)) == 5
    areas = {
        key: shapely.Polygon(rows.iloc[:, 3:]).area
        for key, rows in corners.groupby(["cluster", "part", "ring"])
    }
    expected = {(0, 0, 0): np.pi, (0, 0, 1): np.pi / 4, (1, 0, 0): 100}
    assert areas == pytest.approx(expected, rel=0.06)


def test_outlines_on_log_axes_are_exported_in_the_files_values(tmp_path):
    path = exported(tmp_path / "a.geojson", ("x", "y"), 10 ** (LATTICE / 5), transforms="log")
    assert shapely.from_geojson(path.read_text()).bounds == pytest.approx((1, 1, 100, 100))
