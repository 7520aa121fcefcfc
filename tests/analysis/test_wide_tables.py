import json
import shlex
import sys
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from marker_panel import SIZES, marker_panel

from gridlens.engine import GridLensError, analyse
from gridlens.engine.batch.command import main
from gridlens.engine.files.measurements import measurements
from gridlens.engine.files.read import table_from_columns
from gridlens.engine.project.edits import Project
from gridlens.engine.recipe import as_command, as_python
from gridlens.engine.results.tags import Tag
from gridlens.engine.spatial import placing

MARKERS = [f"m{at}" for at in range(12)]


@pytest.fixture
def panel(tmp_path):
    marker_panel().to_csv(path := tmp_path / "panel.csv", index=False)
    return path


def agrees(labels, truth):
    return pd.crosstab(labels, np.asarray(truth)).max(axis=1).sum() > 0.99 * len(labels)


def around(done, label):
    """A rectangle on the map."""
    places = done.map[done.labels == label]
    return done.dataset.region((0, 1), [places.min(axis=0) - 1e-6, places.max(axis=0) + 1e-6])


def save_named(done, path, names):
    tags = tuple(Tag(done.answer.matcher.fingerprint(at), name) for at, name in names.items())
    replace(done, project=Project(done.project.recipe, tags)).save_project(path)
    return path


def test_a_table_with_no_coordinates_is_clustered_on_all_its_measurements(panel):
    with analyse(panel) as done:
        assert list(done.dataset.names) == MARKERS
        assert np.bincount(done.labels).tolist() == [*SIZES]
        assert "all 12 measurements" in done.notices[0] and "id, batch, label" in done.notices[0]
        assert done.choices["scale"] is False and done.choices["map"] == "neighbours"
        assert np.array_equal(analyse(panel, **done.choices).map, done.map)
        keys = done.summary()
        assert {"size", "median m0", "stability"} <= keys.keys()
        sizes = ("area", "density", "length", "width", "spread", "centre", "volume")
        assert not [key for key in keys if key.startswith(sizes)]


def test_columns_in_unlike_units_are_scaled_and_that_is_told():
    frame = marker_panel()
    frame["m11"] *= 1e4
    with analyse(frame) as done:
        assert done.choices["scale"] and agrees(done.labels, frame.label)


@pytest.mark.parametrize(
    ("name", "make", "measured"),
    [
        ("reaction time", lambda r: r.random(200), True),
        ("refractive index", lambda r: r.random(200), True),
        ("price", lambda r: r.integers(100, 9000, 200), True),
        ("time", lambda r: r.random(200), False),
        ("year", lambda r: r.integers(1900, 2020, 200), False),
        ("patient_id", lambda r: r.permutation(200), False),
        ("Zip", lambda r: r.integers(10000, 99999, 200), False),
        ("target", lambda r: r.integers(0, 50, 200), False),
        ("quality", lambda r: r.integers(3, 9, 200), False),
        ("n", lambda r: np.arange(200), False),
        ("version", lambda r: np.full(200, 1.5), False),
        ("seldom", lambda r: np.where(r.random(200) < 0.6, np.nan, r.random(200)), False),
    ],
)
def test_ids_codes_classes_and_clocks_are_no_measurements(name, make, measured):
    random = np.random.default_rng(0)
    columns = {one: random.random(200) for one in ("fat", "salt", "sugar")} | {name: make(random)}
    assert measurements(table_from_columns("t", columns)) == (0, 1, 2, 3)[: 3 + measured]


def test_a_battery_of_scores_is_measurements_but_its_class_is_not():
    scores = np.random.default_rng(0).integers(0, 4, (9, 200))
    names = ["itching", "scaling", "redness", "pain", "fever", "cough", "rash", "ache", "class"]
    assert measurements(table_from_columns("t", dict(zip(names, scores, strict=True)))) == (
        *range(8),
    )


def test_an_embedding_opens_whole_and_cosine_ignores_length():
    frame, random = marker_panel(), np.random.default_rng(0)
    vectors = frame[MARKERS].mul(10 ** random.uniform(-2, 2, len(frame)), axis=0)
    vectors.columns = [f"embedding_{at}" for at in range(12)]
    with analyse(vectors, cosine=True) as done:
        assert len(done.dataset.columns) == 12 and done.labels.max() == 2
        assert agrees(done.labels, frame.label)


def test_a_few_gaps_cost_no_rows_but_a_mostly_empty_row_is_skipped():
    frame = marker_panel()
    frame[MARKERS] = frame[MARKERS].mask(np.random.default_rng(0).random((len(frame), 12)) < 0.01)
    frame.loc[7, MARKERS[:6]] = np.nan
    with analyse(frame) as done:
        assert np.flatnonzero(done.labels == -2).tolist() == [7]
        assert agrees(done.labels, frame.label) and np.isnan(done.map[7]).all()
        assert any("median" in notice for notice in done.notices)


def test_a_code_for_a_missing_value_is_a_gap_like_any_other():
    frame = marker_panel()
    gaps = np.random.default_rng(0).random((len(frame), 12)) < 0.02
    coded, empty = (frame[MARKERS].mask(gaps, filler) for filler in (-9999.0, np.nan))
    with analyse(coded) as done:
        assert np.array_equal(done.labels, analyse(empty).labels)
        assert any("-9999" in notice for notice in done.notices)
    assert analyse(coded, keep_placeholders=True).dataset.wide.values.min() == -9999


def test_other_methods_run_on_the_map_and_say_so(panel):
    with analyse(panel, method="gecm", boundary=True, columns="all") as done:
        assert [one.split()[0] for one in done.notices if "map" in one] == ["GECM", "Robust"]
        assert np.array_equal(done.labels, analyse(done.map, method="gecm", scale=False).labels)
    assert not analyse(panel, columns="all").notices


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"columns": "all", "time": "id"}, "Time goes with"),
        ({"columns": "all", "geographic": True}, "Longitude"),
        ({"columns": "all", "transforms": "log"}, "Line .* no log"),
        ({"method": "dbscan", "eps": "30 m", "unit": "m"}, "has no unit"),
        ({"columns": "markers"}, "not 0"),
        ({"columns": [*MARKERS, "m3"]}, "m3.*twice"),
    ],
)
def test_what_cannot_go_with_many_columns_names_its_cause(panel, choices, cause):
    with pytest.raises(GridLensError, match=cause):
        analyse(panel, **choices)


def test_the_map_is_exported_only_on_request(panel, tmp_path):
    out = tmp_path / "out.csv"
    assert main([str(panel), "--columns", "all", "--out", str(out)]) == 0
    assert "map_1" not in pd.read_csv(out)
    extras = ["--outlines", str(tmp_path / "o.geojson"), "--figure", str(tmp_path / "f.svg")]
    assert main([str(panel), "--export-map", "--out", str(out), *extras]) == 0
    assert pd.read_csv(out)[["map_1", "map_2"]].values == pytest.approx(
        analyse(panel).map, abs=1e-3
    )
    assert "area" not in (tmp_path / "o.geojson").read_text()
    assert "Map 1 (no unit)" in (tmp_path / "f.svg").read_text("utf-8")


def test_a_layer_has_the_tables_own_places_and_never_the_maps(tmp_path):
    frame = marker_panel()
    with pytest.raises(GridLensError, match="needs coordinates"):
        analyse(frame).export(tmp_path / "rows.geojson")
    frame["lon"], frame["lat"] = 13 + frame.id / 1e4, 52 + frame.id % 7 / 100
    analyse(frame, columns=MARKERS).export(tmp_path / "rows.geojson")
    first = json.loads((tmp_path / "rows.geojson").read_text())["features"][0]
    assert first["geometry"]["coordinates"] == pytest.approx([frame.lon[0], frame.lat[0]])


def test_a_project_keeps_its_map_and_its_names_follow_their_points(panel, tmp_path, monkeypatch):
    done = analyse(panel, method="gecm")
    project = save_named(done, tmp_path / "p.gridlens", {1: "B cells"})
    with monkeypatch.context() as patched:
        patched.setattr(placing, "lay_out", None)
        saved = analyse(project)
    assert np.array_equal(saved.map, done.map) and saved.names == {1: "B cells"}
    truth = marker_panel().label[done.labels == 1].mode()[0]
    for choices in ({"method": "auto"}, {"method": "auto", "columns": MARKERS[:9], "scale": True}):
        assert analyse(project, **choices).names == {truth: "B cells"}


def test_a_project_of_release_1_keeps_the_pair_that_it_guessed(panel, tmp_path):
    analyse(panel, method="gecm", columns=["m0", "m1"]).save_project(path := tmp_path / "p.json")
    saved = json.loads(path.read_text("utf-8")) | {"version": 1, "arrays": None}
    saved["recipe"]["columns"] = None
    path.write_text(json.dumps(saved), "utf-8")
    assert analyse(path, method="grpc").dataset.names == ("m0", "m1")


def test_a_project_labels_new_rows_in_any_order_of_columns(panel, tmp_path):
    project = save_named(analyse(panel), tmp_path / "p.gridlens", {2: "rare"})
    other = marker_panel(seed=1)
    with analyse(other[other.columns[::-1]], apply=project) as done:
        assert (done.labels == other.label).mean() > 0.98 and done.names == {2: "rare"}


@pytest.mark.skipif(sys.platform == "win32", reason="the command is PowerShell's there")
def test_a_region_of_the_map_is_its_rows_in_scripts_commands_and_projects(
    panel, tmp_path, monkeypatch
):
    whole = analyse(panel)
    inside = whole.labels == 1
    done = analyse(panel, within=around(whole, 1), columns=MARKERS[2:], map="components")
    assert np.array_equal(done.labels != -2, inside)
    script = {}
    exec(as_python(done.dataset, done.result), script)
    assert np.array_equal(script["labels"], done.labels)
    monkeypatch.chdir(tmp_path)
    assert main(shlex.split(as_command(done.dataset, done.result))[1:]) == 0
    assert np.array_equal(pd.read_csv("panel-clustered.csv").cluster.notna(), inside)
    done.save_project(tmp_path / "p.gridlens")
    assert np.array_equal(analyse(tmp_path / "p.gridlens", rerun=True).labels, done.labels)
    with pytest.raises(GridLensError, match="other rows"):
        analyse(marker_panel(seed=1), within=around(whole, 1))


def test_thousands_of_columns_give_a_short_command(tmp_path):
    values = np.random.default_rng(0).normal(size=(120, 4097)).astype(np.float32)
    values[:60] += 1
    np.save(path := tmp_path / "many.npy", values[:, 1:])
    with analyse(path) as done:
        assert done.labels.max() == 1 and agrees(done.labels, np.arange(120) // 60)
        assert len(as_command(done.dataset, done.result)) < 500
        assert len(done.differences()["rank"]) == 2 * 4096
    with pytest.raises(GridLensError, match="4,096 columns, not 4,097"):
        analyse(values)
