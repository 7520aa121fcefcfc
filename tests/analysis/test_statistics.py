import numpy as np
import pandas as pd
import pytest
from analysis.labelled import cap, stacked, with_labels

from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.files.read import table_from_columns
from gridlens.engine.pipeline import prepare
from gridlens.engine.recipe import Recipe
from gridlens.engine.results.statistics import (
    cluster_columns,
    extent_columns,
    other_columns,
    place_columns,
    shape_columns,
    size_columns,
    write_columns,
)


def statistics(columns, labels, /, **recipe):
    dataset = prepare(table_from_columns("made", columns), Recipe(**recipe))
    result, progress = with_labels(dataset.points, labels), Progress()
    return [
        *size_columns(result),
        *place_columns(dataset, result, progress),
        *extent_columns(dataset, result, progress),
        *shape_columns(dataset, result, progress),
        *other_columns(dataset, result, progress),
    ]


def table_of(names, *clusters, **geometry):
    values, labels = stacked(*clusters)
    columns = dict(zip(names, values.T, strict=True))
    return cluster_columns(
        statistics(columns, labels, columns=names, geometry=Geometry(**geometry))
    )


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def test_weighted_columns_equal_plain_sums_despite_a_large_offset(rng):
    labels, weights = rng.integers(-1, 3, 400), rng.uniform(0, 5, 400)
    points, mass = rng.normal(size=(400, 2)) + 1e9, rng.normal(size=400)
    mass[::7] = np.nan
    columns = {"x": points[:, 0], "y": points[:, 1], "w": weights, "mass": mass}
    table = cluster_columns(statistics(columns, labels, weight="w"))
    assert list(table) == [
        *("cluster", "size", "share", "weight", "centre x", "centre y", "spread"),
        *("area", "density", "length", "width", "median mass", "mean mass"),
    ]
    for cluster in range(3):
        own = labels == cluster
        known = own & ~np.isnan(mass)
        centre = np.average(points[own], axis=0, weights=weights[own])
        squares = ((points[own] - centre) ** 2).sum(axis=1)
        expected = {
            "size": own.sum(),
            "share": own.mean(),
            "weight": weights[own].sum(),
            "spread": np.average(squares, weights=weights[own]) ** 0.5,
            "density": weights[own].sum() / table["area"][cluster],
            "mean mass": np.average(mass[known], weights=weights[known]),
        }
        assert {key: table[key][cluster] for key in expected} == pytest.approx(expected)
        assert table["centre y"][cluster] == pytest.approx(centre[1], abs=1e-4)


def test_sizes_at_latitude_sixty_are_in_metres():
    table = table_of(("lon", "lat"), [[10, 60], [10.01, 60]], [[10, 60], [10, 60.01]])
    assert 2 * table["spread (m)"] == pytest.approx([556, 1112], abs=1)


@pytest.mark.parametrize("others", [[], [[[0, -40]] * 900]])
def test_a_centre_on_the_date_line_stays_there(rng, others):
    table = table_of(("lon", "lat"), cap(2000, -179.8, 50, 1, rng), *others)
    assert (table["centre lon"][0], table["centre lat"][0]) == pytest.approx((-179.8, 50), abs=0.05)
    assert table["area (m²)"][0] == pytest.approx(np.pi * 111_195**2, rel=0.03)
    assert table["spread (m)"][0] == pytest.approx(111_195 / 2**0.5, rel=0.03)


def test_the_sky_is_measured_in_degrees(rng):
    table = table_of(("ra", "dec"), cap(2000, -110, 50, 1, rng) % 360)
    assert table["centre ra"] == pytest.approx([250], abs=0.05)
    assert table["area (deg²)"] == pytest.approx([np.pi], rel=0.03)


@pytest.mark.parametrize("longitude", [2.0, 150.0])
def test_places_with_no_weight_have_no_centre_and_noise_has_no_row(longitude):
    columns = {"lon": np.array([1, 1.5, longitude]), "lat": np.zeros(3), "w": np.array([1, 2, 0])}
    table = cluster_columns(statistics(columns, [0, 0, 1], weight="w"))
    assert np.isnan(table["centre lon"]).tolist() == [False, True]
    assert not len(cluster_columns(statistics(columns, [-1, -1, -1]))["area (m²)"])


def test_scaled_columns_keep_their_own_units(rng):
    table = table_of(("age", "income"), rng.random((5000, 2)) * [10, 9000], scale=True)
    assert table["spread age"] == pytest.approx([10 / 12**0.5], rel=0.03)
    assert table["spread income"] == pytest.approx([9000 / 12**0.5], rel=0.03)
    assert table["area"] == pytest.approx([90_000], rel=0.03)


def test_volumes_of_a_box_a_ball_and_a_flat_sheet(rng):
    cube = rng.uniform(-1, 1, (8000, 3))
    ball = cube[(cube**2).sum(axis=1) < 1]
    sheet = np.column_stack([cube[:, :2], cube[:, 0] + cube[:, 1]])
    table = table_of(("x", "y", "z"), cube * [1, 2, 3], ball, sheet)
    assert table["volume"] == pytest.approx([48, 4 / 3 * np.pi, 0], rel=0.05)
    assert np.isnan(table["density"][2])


@pytest.mark.parametrize(("suffix", "read"), [(".csv", pd.read_csv), (".tsv", pd.read_table)])
def test_the_export_has_a_row_per_cluster_and_keeps_names_as_text(tmp_path, suffix, read):
    columns = {"x": np.array([0.0, 1, 0, 9]), "y": np.array([0.0, 0, 1, 9])}
    path = tmp_path / f"clusters{suffix}"
    table = cluster_columns(statistics(columns, [0, 0, 0, 1]), {1: "=1+1", 7: "gone"})
    write_columns(path, table, Progress())
    table = read(path)
    assert table["size"].tolist() == [3, 1] and table["area"].tolist() == [0.5, 0]
    assert table["name"][1].endswith("=1+1") and not table["name"][1].startswith("=")
    assert table["density"].isna().tolist() == [False, True]


@pytest.mark.parametrize("weighted", [False, True])
def test_medians_are_those_of_the_rows_repeated_by_their_weights(rng, weighted):
    labels, values = rng.integers(-1, 60, 900), rng.normal(size=900).round(1)
    values[::5], values[labels == 7] = np.nan, np.nan
    repeats = rng.integers(0, 4, 900) if weighted else np.ones(900, int)
    columns = {"x": rng.random(900), "y": rng.random(900), "w": repeats, "mass": values}
    table = cluster_columns(statistics(columns, labels, weight="w" if weighted else None))
    expected = pd.Series(values.repeat(repeats)).groupby(labels.repeat(repeats)).median()
    assert table["median mass"] == pytest.approx(expected[expected.index >= 0], nan_ok=True)


def test_length_and_width_follow_the_cluster_however_it_is_turned(rng):
    bar = rng.random((5000, 2)) * [40, 3] @ np.array([[0.6, 0.8], [-0.8, 0.6]]) + 1e6
    table = table_of(("x", "y"), bar, [[0, 0], [3, 4]], [[9, 9]])
    assert table["length"] == pytest.approx([40, 5, 0], rel=0.02)
    assert table["width"] == pytest.approx([3, 0, 0], rel=0.03)
    assert table_of(("lon", "lat"), [[10, 60], [10.01, 60]])["length (m)"] == pytest.approx(
        556, 0.01
    )
    assert "length" not in table_of(("age", "income"), bar, scale=True)


def test_codes_are_told_from_amounts_by_their_values(rng):
    def some(values, weights=None):
        return rng.choice(values, 3000, p=weights)

    codes = {
        "AGS": some(rng.integers(1_000_000, 13_000_000, 300)),
        "cause": some(range(6), [0.3, 0.02, 0.3, 0.05, 0.03, 0.3]),
        "kind": some(range(3)),
    }
    amounts = {
        "deaths": rng.poisson(2, 3000),
        "flag": some([0, 1], [0.9, 0.1]),
        "die": some(range(1, 7)),
        "photons": rng.poisson(50_000, 3000),
        "price": some(rng.integers(100, 9000, 300) * 100 - rng.integers(2, size=300)),
        "built": rng.integers(1900, 2020, 3000),
        "frame": rng.integers(500, size=3000),
    }
    columns = {"x": rng.random(3000), "y": rng.random(3000)} | codes | amounts
    keys = [one.key for one in statistics(columns, np.arange(3000) % 2, columns=("x", "y"))]
    assert [key[5:] for key in keys if key.startswith("mean ")] == list(amounts)
    assert [key[10:] for key in keys if key.startswith("commonest ")] == list(codes)


def test_texts_and_codes_get_their_commonest_value_and_ids_nothing(rng):
    columns = {
        "x": rng.random(40),
        "y": rng.random(40),
        "OBJECTID": rng.permutation(40),
        "row": np.arange(40) + 7,
        "serial": np.array([f"n{at}" for at in range(40)], object),
        "zip code": np.repeat([10115, 10117, 10119, 10119], 10),
        "street": np.array(["Elm"] * 8 + [""] * 10 + ["Oak"] * 2 + [""] * 20, object),
        "when": np.array(["2024-05-01", "2024-05-02", "2024-05-09", "2024-05-02"] * 10, object),
    }
    labels = np.repeat([0, 0, 1, 1], 10)
    table = cluster_columns(statistics(columns, labels, columns=("x", "y")))
    assert {key: list(table[key]) for key in list(table)[list(table).index("width") + 1 :]} == {
        "median when": ["2024-05-02 00:00:00"] * 2,
        "commonest zip code": ["10115", "10119"],
        "commonest street": ["Elm", ""],
    }
