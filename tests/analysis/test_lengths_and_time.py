"""Typed lengths, cells of a size and time, from a file to its labels."""

import shlex

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.metrics import adjusted_rand_score

from gridlens.engine import BGN, DBSCAN, GECM, GRPC, GridLensError, HotSpots, analyse
from gridlens.engine.batch.command import main
from gridlens.engine.data.sphere import METRES_PER_DEGREE
from gridlens.engine.methods.cell_size import size_in_use
from gridlens.engine.recipe import as_command, as_python
from gridlens.engine.results.settings_map import plan_settings_map
from gridlens.engine.spatial.grid import cell_corners

TRUTH = np.repeat(range(4), 300)
DAY = 86_400


def spots():
    """Four groups, 500 apart and 20 wide."""
    centres = np.array([[0, 0], [500, 0], [0, 500], [500, 500]])
    return centres[TRUTH] + np.random.default_rng(0).normal(0, 20, (len(TRUTH), 2))


def frame(names, factor=1.0, origin=(0, 0)):
    return pd.DataFrame(spots() * factor + origin, columns=names)


def in_degrees(origin=(13.4, 52.5)):
    factor = np.array([1 / np.cos(np.radians(origin[1])), 1]) / METRES_PER_DEGREE
    return frame(["lon", "lat"], factor, origin)


def bursts():
    """Two places, each with two bursts of a few days, a month apart."""
    table = in_degrees()
    table["lat"] -= (TRUTH // 2) * 500 / METRES_PER_DEGREE
    days = (TRUTH // 2) * 30 + np.random.default_rng(1).normal(0, 1, len(TRUTH))
    table["when"] = pd.to_datetime((1.7e9 + days * DAY).round(), unit="s")
    return table


def pair(apart):
    return [[0.0, 0.0], [apart, 0.0]]


@pytest.mark.parametrize(
    ("table", "choices"),
    [
        (frame(["x [m]", "y [m]"]), {}),
        (frame(["x_km", "y_km"], 1e-3), {}),
        (frame(["X (ft)", "Y (feet)"], 1 / 0.3048), {}),
        (frame(["x", "y"], 100), {"unit": "cm"}),
        (frame(["x [km]", "y [km]"]), {"unit": "metres"}),
    ],
)
def test_a_length_means_the_same_in_every_unit(table, choices):
    found = analyse(table, method="dbscan", eps="10 m", min_samples=8, **choices)
    assert np.array_equal(found.labels, DBSCAN(10, 8).fit_predict(spots()))
    assert np.array_equal(DBSCAN("10 m", 8, **choices).fit_predict(table), found.labels)


@pytest.mark.parametrize(
    ("names", "choices"),
    [
        (["x", "y"], {}),
        (["x [m]", "y"], {}),
        (["x [m]", "y [km]"], {}),
        (["x [px]", "y [px]"], {}),
        (["x [m]", "y [m]"], {"scale": True}),
        (["x [m]", "y [m]"], {"transforms": "asinh"}),
    ],
)
@pytest.mark.parametrize(
    "length", [{"method": "dbscan", "eps": "30 m"}, {"method": "grpc", "cell_size": "30 m"}]
)
def test_a_length_that_cannot_be_measured_is_refused(names, choices, length):
    with pytest.raises(GridLensError, match="30 m cannot be measured"):
        analyse(frame(names), **choices, **length)


def test_the_sky_is_measured_in_angles():
    stars = pd.DataFrame(pair(1 / 60), columns=["ra", "dec"])
    assert [DBSCAN(f"{one} arcsec", 2).fit(stars).n_clusters_ for one in (59, 61)] == [0, 1]
    with pytest.raises(GridLensError, match="30 deg"):
        DBSCAN("30 m").fit(stars)


@pytest.mark.parametrize(
    ("crs", "origin", "per_metre"),
    [
        ("EPSG:25833", (390e3, 5820e3), 1),
        ("EPSG:2263", (1e6, 2e5), 3.2808),
        ("EPSG:3857", (1.49e6, 8.4e6), 2),  # at 60° north
    ],
)
def test_a_layer_is_measured_on_the_ground(tmp_path, crs, origin, per_metre):
    layer = tmp_path / "pair.gpkg"
    table = pd.DataFrame(np.add(pair(100 * per_metre), origin), columns=["x", "y"])
    analyse(table, method="dbscan", crs=crs).export(layer)
    found = [analyse(layer, method="dbscan", eps=eps, min_samples=2) for eps in ("98 m", "102 m")]
    assert [one.labels.max() for one in found] == [-1, 0]


def test_a_spot_radius_is_a_length():
    table = frame(["x [nm]", "y [nm]"])
    typed = HotSpots("0.06 µm").fit_predict(table)
    assert typed.max() >= 3 and np.array_equal(typed, HotSpots(60).fit_predict(table))


@pytest.mark.parametrize("table", [frame(["x [m]", "y [m]"]), in_degrees(), in_degrees((180, 0))])
@pytest.mark.parametrize("method", ["gecm", "grpc"])
def test_cells_of_a_size_lie_at_the_same_places_in_every_file(table, method):
    found = [analyse(one, method=method, cell_size="25 m") for one in (table, table[TRUTH == 3])]
    grids = [one.result.clustering.trace.view.grid for one in found]
    whole, part = (cell_corners(grid)[0][grid.cell_of] for grid in grids)
    assert np.allclose(whole[TRUTH == 3], part, rtol=0, atol=1e-9)
    assert adjusted_rand_score(TRUTH, found[0].labels) > 0.9
    assert found[0].choices["cell_size"] == "25 m" and "cells" not in found[0].choices
    assert found[0].summary()["stability"].min() > 0.8
    view = found[0].result.clustering.trace.view
    boxes = view.boxes
    low, high = (boxes.to_shown(side[view.grid.cell_of]) for side in (boxes.low, boxes.high))
    assert ((low <= view.points.shown) & (view.points.shown <= high)).all()


@pytest.mark.parametrize("table", [frame(["x [m]", "y [m]"]), in_degrees()])
def test_boundaries_in_cells_of_a_size_ignore_the_rest_of_the_file(table):
    whole, part = (BGN(cell_size="15 m").fit(one).coarse_ for one in (table, table[TRUTH == 3]))
    assert 0 < part.mean() < 1 and np.array_equal(whole[TRUTH == 3], part)


@pytest.mark.parametrize("kind", [GECM, GRPC, BGN])
def test_a_count_and_a_size_exclude_each_other(kind):
    with pytest.raises(GridLensError, match="not both"):
        kind(cells=10, cell_size=3).fit(spots())


def test_the_size_in_use_is_told_for_a_count_too():
    table = pd.DataFrame([[0, 0], [3000, 1000]], columns=["x [m]", "y [m]"])
    for cells, size in (10, "300 m × 100 m"), ((3, 1), "1 km"):
        result = analyse(table, method="grpc", cells=cells).result
        assert size_in_use(result.points, result.clustering.settings) == size


def test_the_settings_map_varies_a_given_size():
    plan = plan_settings_map(analyse(in_degrees(), method="gecm", cell_size="20 m").result)
    assert plan.across.labels == ("57 m", "40 m", "28 m", "20 m", "14 m", "10 m", "7.1 m")
    assert plan.compute(1, 0).clusters == 4


@pytest.mark.parametrize(
    "choices",
    [
        {"method": "auto"},
        {"method": "hotspots"},
        {"method": "hotspots", "radius": "60 m"},
        {"method": "gecm"},
        {"method": "grpc", "cell_size": "40 m"},
        {"method": "dbscan"},
        {"method": "dbscan", "eps": "30 m", "min_samples": 5},
    ],
)
def test_time_parts_the_bursts_at_one_place(choices):
    found = analyse(bursts(), time="when", time_window="2 d", **choices)
    assert adjusted_rand_score(TRUTH, found.labels) > 0.8
    assert not found.unsteady


def test_clusters_have_a_start_an_end_and_a_duration():
    table = bursts()
    found = analyse(table, time="when", method="dbscan", eps="30 m")
    summary, own = found.summary(), table["when"][found.labels == 0]
    assert pd.to_datetime([summary["start"][0], summary["end"][0]]).tolist() == [
        own.min(),
        own.max(),
    ]
    assert summary["duration (s)"][0] == (own.max() - own.min()).total_seconds()
    assert found.choices["time_window"] == "16 h"  # a fiftieth of the span
    assert {"area (m²)", "density (per m²)", "length (m)", "spread (m)"} <= summary.keys()


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_an_estimator_takes_a_column_of_dates(convert):
    table = convert(bursts()[["when", "lat", "lon"]])
    choices = {"eps": "30 m", "min_samples": 5, "time": "when", "time_window": "1 d"}
    fitted = DBSCAN(**choices).fit(table)
    assert np.array_equal(fitted.labels_, analyse(bursts(), method="dbscan", **choices).labels)
    assert np.array_equal(fitted.predict(table), fitted.labels_)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"time": "when", "time_window": 2}, "as in 2 d"),
        ({"time": "frame", "time_window": "2 s"}, "numbers of no known unit"),
        ({"time_window": "2 d"}, "needs a column of time"),
        ({"time": "when", "columns": ["lon", "lat", "when"]}, "chosen twice"),
    ],
)
def test_a_doubtful_time_is_refused(choices, message):
    with pytest.raises(GridLensError, match=message):
        analyse(bursts().assign(frame=TRUTH), method="dbscan", **choices)


def test_a_project_a_script_and_a_command_give_the_same_labels(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    table = bursts()
    table.loc[5, "when"] = None
    table.to_csv("bursts.csv", index=False)
    found = analyse("bursts.csv", method="dbscan", eps="20 m", time="when")
    assert found.labels[5] == -2
    found.save_project("bursts.gridlens")
    for rerun in False, True:
        again = analyse("bursts.gridlens", rerun=rerun)
        assert np.array_equal(again.labels, found.labels) and again.choices == found.choices
    exec(as_python(found.dataset, found.result), script := {})
    assert np.array_equal(script["labels"], found.labels)
    monkeypatch.setattr("gridlens.engine.recipe.POWERSHELL", False)
    assert main(shlex.split(as_command(found.dataset, found.result))[1:]) == 0
    assert np.array_equal(pd.read_csv("bursts-clustered.csv")["cluster"].fillna(-2), found.labels)


def test_a_new_choice_takes_the_place_of_its_counterpart_in_a_project(tmp_path):
    project = tmp_path / "bursts.gridlens"
    analyse(bursts(), method="grpc", cells=30, time="when", time_window="2 d").save_project(project)
    choices = analyse(project, cell_size="40 m", time=None).choices
    assert choices["cell_size"] == "40 m" and not choices.keys() & {"cells", "time", "time_window"}


def test_the_command_says_how_to_state_a_unit_and_tells_the_cell_size(tmp_path, capsys):
    frame(["x", "y"]).to_csv(path := tmp_path / "plain.csv", index=False)
    words = [str(path), "--method", "gecm", "--cell-size", "25 m", "--out", str(tmp_path / "o.csv")]
    assert main(words) == 1 and "--unit m" in capsys.readouterr().err
    assert main([*words, "--unit", "m"]) == 0 and "Cell size: 25 m" in capsys.readouterr().out
