import numpy as np
import pandas as pd
import pytest
from analysis.labelled import blobs, cap, write_csv

from gridlens.engine import GridLensError, Region, analyse, memory
from gridlens.engine.compute.progress import Cancelled, Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.files.read import read_table, table_from_columns, table_from_text
from gridlens.engine.methods.auto.method import AutoSettings
from gridlens.engine.methods.boundaries.bgn import BgnSettings
from gridlens.engine.methods.grpc.method import GrpcSettings
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS
from gridlens.engine.pipeline import export_labels, prepare, run
from gridlens.engine.recipe import Recipe

LEFT = Region(("x", "y"), [(0, 0), (22, 40)])


def pasted(text, **recipe):
    return prepare(table_from_text(text, "pasted"), Recipe(**recipe))


def test_the_defaults_come_first_in_the_catalogue():
    assert (list(CLUSTERERS), list(BOUNDARY_FINDERS)) == (
        ["auto", "hotspots", "gecm", "grpc", "dbscan"],
        ["robust", "bgn"],
    )


def test_rows_with_a_missing_value_are_skipped_counted_and_named():
    dataset = pasted("x,y,w\n1,2,1\n,3,1\n4,NA,1\n5,inf,1\n6,7,\n8,9,2\n", weight="w")
    assert dataset.points.shown.tolist() == [[1, 2], [8, 9]]
    assert (dataset.skipped, dataset.rows_of([0, 1]).tolist()) == (4, [0, 5])
    assert dataset.weights.tolist() == [1, 2]
    assert "lines 3; 4; 5; 6" in dataset.notices[0].text


def test_a_far_row_is_named_by_its_line_and_carried_as_a_point(tmp_path):
    rows = np.tile(blobs(), (2, 1)).astype(object)
    rows[3, 0], rows[1200] = "", (5e6, 3.5)
    path = write_csv(tmp_path / "far.csv", "# a title\nx,y", rows)
    far = prepare(read_table(path), Recipe()).notices[0]
    assert (far.text, far.points) == ("Line 1,203 lies far from the rest.", (1199,))


@pytest.mark.parametrize(
    ("recipe", "cause"),
    [
        ({"weight": "w"}, "Line 4: “w” is -2, but a weight"),
        ({"weight": "zero"}, "Every weight in “zero”"),
        ({"geometry": Geometry(transforms=("none", "log"))}, "Line 5: “y” is 0, which has no log"),
        (
            {"geometry": Geometry(geographic=True, keep_placeholders=True)},
            "Line 4: “y” is 95, but a latitude",
        ),
        ({"geometry": Geometry(transforms=("log",) * 3)}, "each of the 2 columns"),
        ({"columns": ("x",)}, "2 to 4,096 columns, not 1"),
        ({"columns": ("x", 0)}, "“x” is chosen twice"),
        ({"columns": ("x", "blank")}, "empty in every row: blank"),
        ({"within": (Region((0, 1), [(50, 50), (60, 60)]),)}, "No row lies inside"),
    ],
)
def test_what_cannot_be_used_is_named(recipe, cause):
    with pytest.raises(GridLensError, match=cause):
        pasted("x,y,w,zero,blank\n1,2,1,0,\n,3,1,0,\n4,95,-2,0,\n5,0,1,0,\n", **recipe)


def test_latitude_chosen_first_is_still_measured_on_the_globe():
    dataset = pasted("lat,lon\n60,179.5\n61,-179.5\n", columns=(0, 1))
    assert dataset.geometry.geographic and dataset.names == ("lon", "lat")
    flat = pasted("lat,lon\n60,1.5\n61,2.5\n", columns=(0, 1), geometry=Geometry(geographic=False))
    assert flat.names == ("lat", "lon")


def test_a_guess_gives_way_to_a_choice():
    dataset = pasted("lon,lat\n1.5,60\n2.5,61\n", geometry=Geometry(transforms="log"))
    assert not dataset.geometry.geographic and dataset.axis_titles == ("log10(lon)", "log10(lat)")
    mixed = Geometry(transforms=("log", "none"))
    dataset = pasted("lat,lon\n60,1.5\n61,2.5\n", columns=(0, 1), geometry=mixed)
    assert dataset.axis_titles == ("log10(lat)", "lon")


@pytest.mark.parametrize("axes", [(0, 1), (1, 0)])
@pytest.mark.parametrize("kind", ["plain", "log", "date line"])
def test_clustering_a_selection_takes_exactly_the_selected_rows(kind, axes):
    values = cap(900, 180, 20, 3, np.random.default_rng(0)) if kind == "date line" else blobs()
    table = table_from_columns("made", {"x": values[:, 0], "y": values[:, 1]})
    geometry = Geometry(geographic=kind == "date line", transforms="log" if kind == "log" else None)
    whole = prepare(table, Recipe(geometry=geometry))
    shown = whole.points.shown[:, axes]
    (x0, y0), (x1, y1) = shown.min(axis=0) - 0.01, shown.max(axis=0) + 0.01
    region = whole.region(axes, [(x0, y0), (x1, y0), (x1, y1)])
    below = (shown[:, 1] - y0) / (y1 - y0) < (shown[:, 0] - x0) / (x1 - x0)
    assert np.array_equal(whole.select(region), np.flatnonzero(below))
    part = prepare(table, Recipe(geometry=geometry, within=(region,)))
    assert np.array_equal(part.rows, np.flatnonzero(below)) and part.skipped == 0
    other_axes = prepare(table, Recipe(geometry=Geometry(transforms="asinh")))
    assert np.array_equal(other_axes.select(region), part.rows)


def test_an_outcome_is_reused_until_its_settings_or_points_change():
    points = make_points(blobs())
    first = run(points, GrpcSettings(), BgnSettings())
    second = run(points, GrpcSettings(), BgnSettings(reach=2), previous=first)
    assert second.clustering is first.clustering and second.boundary is not first.boundary
    third = run(points, first.clustering.settings, None, previous=second)
    assert third.clustering is first.clustering and third.boundary is None
    assert (
        run(make_points(blobs()), GrpcSettings(), None, previous=first).clustering
        is not first.clustering
    )


def test_a_run_that_builds_on_another_equals_a_fresh_one():
    points, result = make_points(blobs()), None
    for settings in (
        AutoSettings(),
        AutoSettings(detail=1),
        GrpcSettings(),
        GrpcSettings(levels=2),
    ):
        result = run(points, settings, None, previous=result)
        assert np.array_equal(
            result.clustering.labels, run(points, settings, None).clustering.labels
        )


def test_work_that_would_not_fit_in_memory_is_refused(monkeypatch):
    values = np.random.default_rng(0).random((200_000, 2))
    table = table_from_columns("made", {"x": values[:, 0], "y": values[:, 1]})
    monkeypatch.setattr(memory, "available_memory", lambda: 10**6)
    with pytest.raises(GridLensError, match="memory"):
        prepare(table, Recipe(geometry=Geometry(scale=True)))
    with pytest.raises(GridLensError, match="memory"):
        run(make_points(values), AutoSettings(), None)


def test_a_cancelled_job_stops(survey):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        prepare(read_table(survey), Recipe(), progress)


def test_the_export_has_every_row_with_its_cluster_name_and_role(survey, tmp_path):
    dataset = prepare(read_table(survey), Recipe(within=(LEFT,)))
    result = run(dataset.points, GrpcSettings(), BgnSettings())
    added = export_labels(dataset, result, tmp_path / "out.csv", names={1: "north, upper"})
    assert added == ["cluster", "cluster_name", "boundary"]
    out = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert out.iloc[:, :5].equals(pd.read_csv(survey, dtype=str, keep_default_na=False))
    used, labels, edges = out.iloc[dataset.rows], result.clustering.labels, result.boundary
    assert (out.drop(used.index)[added] == "").all(axis=None) and len(out) - len(used) > 250
    assert used["cluster"].tolist() == list(map(str, labels))
    assert used["cluster_name"].tolist() == np.where(labels == 1, "north, upper", "").tolist()
    roles = np.select([edges.fine, edges.coarse, edges.noise], ["fine", "coarse", "noise"], "")
    assert used["boundary"].tolist() == roles.tolist() and {"fine", "coarse"} <= set(roles)


def test_a_selection_is_exported_alone(survey, tmp_path):
    dataset = prepare(read_table(survey), Recipe())
    result = run(dataset.points, GrpcSettings(), None)
    assert export_labels(dataset, result, tmp_path / "out.csv", np.array([4, 5])) == ["cluster"]
    assert pd.read_csv(tmp_path / "out.csv")["id"].tolist() == [5, 7]


def test_analyse_labels_every_row_and_can_repeat_itself(survey):
    with analyse(survey, boundary=True, weight="count") as done:
        assert len(done.labels) == len(done.fine) == 750
        assert done.labels[5] == -2 and not done.coarse[5] and "Line 7" in done.notices[0]
        assert (
            done.summary()["size"].tolist() == np.bincount(done.labels[done.labels >= 0]).tolist()
        )
        assert len(done.outlines()) == 3
        assert np.array_equal(analyse(survey, **done.choices).labels, done.labels)


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"ddt": 0.5}, "ddt is a setting of another method. Choose one of: gecm"),
        ({"colour": 1}, "no setting called 'colour'"),
        ({"method": "optics"}, "method must be one of 'auto'"),
        ({"method": None}, "Choose a clustering method"),
        ({"boundary": "bgn", "boundary_reach": 0}, "boundary_reach must be"),
        ({"columns": "x"}, "columns must be a list"),
    ],
)
def test_analyse_names_a_wrong_choice(survey, choices, cause):
    with pytest.raises(GridLensError, match=cause):
        analyse(survey, **choices)


def test_analyse_replaces_its_source_only_when_asked(survey):
    before = survey.read_bytes()
    with analyse(survey, method="grpc") as done:
        for write in (done.export, done.export_summary, done.export_outlines, done.save_project):
            with pytest.raises(GridLensError, match="is the source"):
                write(survey)
        assert survey.read_bytes() == before
        done.export(survey, overwrite_source=True)
    assert "cluster" in pd.read_csv(survey)


def test_the_chosen_cofactor_keeps_populations_at_zero_whole():
    random = np.random.default_rng(0)
    centres = np.repeat([(0, 0), (0, 2e4), (2e4, 0), (2e4, 2e4)], 1000, axis=0)
    values = centres * random.lognormal(0, 0.2, centres.shape) + random.normal(
        0, 100, centres.shape
    )
    with analyse(values, transforms="asinh") as chosen:
        assert chosen.labels.max() + 1 == 4
        assert chosen.choices["cofactor"] == pytest.approx((270, 270), rel=0.15)
        region = chosen.dataset.region((0, 1), [(-2, -2), (2, 2)])
        assert len(chosen.dataset.select(region)) == 1000
    with analyse(values, transforms="asinh", cofactor=1, within=region) as given:
        assert np.array_equal(given.dataset.points.shown, np.arcsinh(values[:1000]))
