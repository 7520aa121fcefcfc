import json
import shlex
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from analysis.labelled import blobs, cap, write_csv
from hypothesis import given, settings
from hypothesis import strategies as st
from releases import change_method, name_clusters, write_towns

from gridlens.engine import GridLensError, Region, analyse
from gridlens.engine.analysis import saved_scene
from gridlens.engine.batch.command import main
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.files.export import export_rows
from gridlens.engine.files.read import read_table, table_from_columns, table_from_text
from gridlens.engine.methods.boundaries.bgn import BgnSettings
from gridlens.engine.methods.gecm.method import GecmSettings
from gridlens.engine.methods.grpc.method import GrpcSettings
from gridlens.engine.pipeline import prepare, run
from gridlens.engine.project import format as project_file
from gridlens.engine.project.edits import Edits, ViewState, find_answer, retrace
from gridlens.engine.project.store import (
    ProjectChanged,
    SourceChanged,
    SourceMoved,
    open_project,
    save_project,
)
from gridlens.engine.recipe import Recipe, as_command, as_python, save_source
from gridlens.engine.results.tags import Tag

PROJECTS = Path(__file__).with_name("projects")
FIXTURES = [PROJECTS / "version-1.gridlens", PROJECTS / "version-2.gridlens"]
RECIPE = Recipe(
    weight=3,
    geometry=Geometry(transforms=("log", "none")),
    within=(Region((1, 2), [(1, 0), (90, 0), (1, 90)], ("log", "none")),),
    clustering=GecmSettings(ddt=0.5),
    boundary=BgnSettings(),
)


def work(table, recipe):
    dataset = prepare(table, recipe)
    return dataset, run(dataset.points, recipe.clustering, recipe.boundary)


def labels_of(table, recipe):
    dataset, result = work(table, recipe)
    return dataset.per_row(result.clustering.labels, -2)


def save(table, path, recipe=RECIPE, tags=None, selection=None, view=None):
    answer = find_answer(table, Edits(recipe), Progress())
    tags = tuple(
        replace(tag, fingerprint=answer.matcher.fingerprint(label))
        for label, tag in (tags or {}).items()
    )
    project = answer.as_project(Edits(recipe, tags, selection), view or ViewState())
    save_project(path, table, project)
    return project


def contents(project):
    saved = project.saved
    arrays = {name: array.tolist() for name, array in saved.arrays.items()}
    tags = {
        label: (tag.name, tag.hidden, tag.fingerprint.values.tolist())
        for label, tag in saved.placed.items()
    }
    return project.recipe, saved.resolved, arrays, tags, project.selection, project.view


def made_tables():
    x, y = blobs().T
    text = "x\ty\tnote\n" + "".join(f"{a:.4f}\t{b:.4f}\t“é”\n" for a, b in blobs()).replace(
        ".", ","
    )
    return [table_from_columns("made", {"x": x, "y": y}), table_from_text(text, "pasted")]


def test_everything_comes_back_after_the_folder_has_moved(survey, tmp_path):
    view = ViewState(
        axes=(1, 0),
        range=(0.0, 1.5, -2.0, 3.0),
        colouring="numbers",
        colour_column=4,
        layers={"cells": False},
        outlines=True,
        stepping="boundary",
        step=1,
    )
    (tmp_path / "old/work").mkdir(parents=True)
    table = read_table(shutil.copy(survey, tmp_path / "old"))
    saved = save(
        table,
        tmp_path / "old/work/a.gridlens",
        tags={0: Tag(name="<b>南</b>"), 1: Tag(hidden=True)},
        selection=Region((1, 2), [(0, 0), (12, 12)]),
        view=view,
    )
    (tmp_path / "old").rename(tmp_path / "new")
    reopened, project = open_project(tmp_path / "new/work/a.gridlens")
    assert contents(project) == contents(saved) and project.recipe.clustering.cells is None
    for recipe in (project.recipe, project.saved.resolved):
        assert np.array_equal(labels_of(reopened, recipe), labels_of(table, RECIPE))
    answer = retrace(find_answer(reopened, project, Progress()), Progress())
    result, (scene, shown) = answer.result, saved_scene(answer, project)
    assert (scene.names, scene.hidden) == ({0: "<b>南</b>"}, {1})
    assert (scene.stepping, scene.step, scene.colouring.title) == (result.boundary, 1, "level")
    assert scene.outlines.axes == (1, 0) and shown.x1 == 1.5 and len(scene.selection) > 200


@pytest.mark.parametrize("table", made_tables())
def test_pasted_and_generated_data_is_saved_inside(table, tmp_path, monkeypatch):
    monkeypatch.setattr(project_file, "PIECE", 1000)
    saved = save(table, tmp_path / "a.gridlens", Recipe())
    reopened, project = open_project(tmp_path / "a.gridlens")
    assert (reopened.name, reopened.to_text()) == (table.name, table.to_text())
    assert contents(project) == contents(saved)
    assert np.array_equal(reopened.numbers([0, 1]), table.numbers([0, 1]))


def test_a_moved_source_can_be_located(survey, tmp_path):
    save(read_table(survey), tmp_path / "a.gridlens")
    moved = survey.rename(tmp_path / "moved.csv")
    with pytest.raises(SourceMoved, match=r"survey\.csv") as refusal:
        open_project(tmp_path / "a.gridlens")
    assert str(survey) in str(refusal.value)
    assert open_project(tmp_path / "a.gridlens", source=moved)[0].source == moved


def test_a_changed_source_opens_only_once_accepted_with_columns_by_name(survey, tmp_path):
    view = ViewState(colouring="numbers", colour_column=0)
    save(read_table(survey), tmp_path / "a.gridlens", view=view)
    pd.read_csv(survey).iloc[:, :0:-1].to_csv(survey, sep=";", index=False)
    with pytest.raises(SourceChanged, match=r"survey\.csv has changed"):
        open_project(tmp_path / "a.gridlens")
    table, project = open_project(tmp_path / "a.gridlens", accept_changed=True)
    assert prepare(table, project.recipe).names == ("x", "y") and project.recipe.weight == 1
    assert project.view == ViewState()


@pytest.mark.parametrize("view", [{"axes": (0, 2)}, {"range": (0, np.nan, 0, 1)}, {"step": -1}])
def test_a_view_that_cannot_be_shown_is_reset_and_the_rest_opens(survey, tmp_path, view):
    saved = save(
        read_table(survey), tmp_path / "a.gridlens", tags={0: Tag(name="A")}, view=ViewState(**view)
    )
    assert contents(open_project(tmp_path / "a.gridlens")[1]) == contents(
        replace(saved, view=ViewState())
    )


def test_a_newer_version_is_refused_by_name(tmp_path):
    (tmp_path / "next.gridlens").write_text('{"format": "gridlens-project", "version": 3}')
    with pytest.raises(GridLensError, match=r"next\.gridlens was saved by a newer .* version 3"):
        open_project(tmp_path / "next.gridlens")


@pytest.mark.parametrize("fixture", FIXTURES)
def test_a_file_of_every_version_opens(fixture):
    with analyse(fixture) as done:
        assert done.labels.tolist() == [0] * 6 + [1] * 4 + [-1, -2, -2]
        assert (done.names, done.placement.hidden) == ({0: "West"}, {1})
        assert done.project.view.colour_column == 3 and done.project.recipe.columns is None


def test_the_version_2_file_keeps_its_unplaced_name_and_knows_its_points():
    with analyse(FIXTURES[1], rerun=True) as done:
        assert (done.names, done.unplaced_names) == ({0: "West"}, [("Lost", 1)])


@pytest.mark.parametrize("name", ["gecm-asinh", "grpc-region"])
def test_version_1_exports_the_same_rows_also_once_saved_again(name, tmp_path):
    again, out = tmp_path / "again.gridlens", tmp_path / "out.csv"
    for words in ([PROJECTS / f"{name}.gridlens", "--project", again], [again]):
        assert main([*map(str, words), "--out", str(out)]) == 0
        assert out.read_bytes() == (PROJECTS / f"{name}.expected.csv").read_bytes()


def test_version_1_of_auto_keeps_its_names_unplaced_and_writes_none(tmp_path, capsys):
    again, out = tmp_path / "again.gridlens", tmp_path / "out.csv"
    for words in ([PROJECTS / "auto.gridlens", "--project", again], [again]):
        assert main([*map(str, words), "--out", str(out), "--quiet"]) == 0
        assert "cluster_name" not in pd.read_csv(out)
        assert "placed on a cluster: Berlin, Munich, Cologne" in capsys.readouterr().err
    with analyse(again) as done:
        assert done.unplaced_names == [("Berlin", 0), ("Munich", 1), ("Cologne", 2)]
        assert [tag.hidden for tag in done.placement.unplaced] == [False, False, True]


def test_version_1_with_a_changed_source_guesses_no_name(tmp_path):
    for suffix in (".csv", ".gridlens"):
        path = shutil.copy(PROJECTS / f"grpc-region{suffix}", tmp_path)
    with (tmp_path / "grpc-region.csv").open("a") as file:
        file.write("Berlin,13.4,52.5\n")
    with analyse(path, rerun=True) as done:
        assert not done.names and [name for name, _ in done.unplaced_names] == ["Berlin", "Cologne"]


@pytest.mark.parametrize("method", ["auto", "gecm", "grpc"])
def test_a_later_release_exports_what_was_saved_until_it_is_rerun(method, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_towns(tmp_path / "towns.csv")
    assert main(["towns.csv", "--method", method, "--boundary", "--project", "p.gridlens"]) == 0
    name_clusters(tmp_path / "p.gridlens", "Berlin", "Munich")
    assert main(["p.gridlens", "--out", "before.csv"]) == 0
    change_method(monkeypatch, method)
    change_method(monkeypatch, "robust")
    others = ["--summary", "s.csv", "--outlines", "o.geojson", "--figure", "f.png"]
    assert main(["p.gridlens", "--out", "after.csv", "--project", "q.gridlens", *others]) == 0
    assert Path("after.csv").read_bytes() == Path("before.csv").read_bytes()
    assert main(["q.gridlens", "--rerun", "--out", "rerun.csv"]) == 0
    before, rerun = pd.read_csv("before.csv"), pd.read_csv("rerun.csv")
    assert not rerun.cluster.equals(before.cluster) and not rerun.boundary.equals(before.boundary)
    assert rerun.cluster_name.equals(before.cluster_name) and before.cluster_name.nunique() == 2


def test_the_command_follows_names_into_a_changed_source_only_when_asked(tmp_path, capsys):
    source, path, out = (tmp_path / name for name in ("towns.csv", "p.gridlens", "out.csv"))
    with analyse(write_towns(source)) as done:
        done.save_project(path)
    name_clusters(path, "Berlin", "Munich")
    with analyse(path) as done:
        done.save_project(path)
    write_towns(source, more_in_munich=40)
    assert main([str(path), "--out", str(out)]) == 1 and "--rerun" in capsys.readouterr().err
    assert main([str(path), "--out", str(out), "--rerun"]) == 0
    named = pd.read_csv(out).dropna()
    assert len(named) > 550 and (named.cluster_name == named.town).all()


def test_a_further_array_is_stored(survey, tmp_path):
    table = read_table(survey)
    project = save(table, tmp_path / "a.gridlens")
    extra = np.linspace(0, 1, len(project.saved.arrays["labels"]), dtype=np.float32)
    saved = replace(project.saved, arrays={**project.saved.arrays, "extra": extra})
    save_project(tmp_path / "a.gridlens", table, replace(project, saved=saved))
    assert np.array_equal(open_project(tmp_path / "a.gridlens")[1].saved.arrays["extra"], extra)


@pytest.mark.parametrize("count", [1, 127, 128, 129, 40_000])
def test_labels_come_back_from_the_narrowest_type(count):
    labels = np.arange(-1, count, dtype=np.int32)
    packed = project_file._array_to_json(labels, Progress())
    assert np.array_equal(project_file._array("labels", packed), labels)


def test_labels_take_under_a_byte_a_row(tmp_path):
    points = np.random.default_rng(0).permutation(np.tile(blobs(), (100, 1)))
    save(
        table_from_columns("", {"x": points[:, 0], "y": points[:, 1]}),
        tmp_path / "a.json",
        Recipe(clustering=GecmSettings(cells=20)),
    )
    assert (
        len(json.dumps(json.loads((tmp_path / "a.json").read_text())["arrays"])) < len(points) / 2
    )


def test_a_project_that_changed_since_it_was_read_is_not_replaced(survey, tmp_path):
    save(read_table(survey), path := tmp_path / "a.gridlens")
    with analyse(path) as done:
        done.save_project(path)
        done.save_project(path)
        name_clusters(path, "Theirs")
        with pytest.raises(ProjectChanged):
            done.save_project(path)
    assert "Theirs" in path.read_text()


def places_in(node):
    children = (
        node.items()
        if isinstance(node, dict)
        else enumerate(node)
        if isinstance(node, list)
        else ()
    )
    for key, child in children:
        yield node, key
        yield from places_in(child)


ODD = [
    None,
    True,
    -1,
    0,
    7,
    1e308,
    10**400,
    float("nan"),
    "",
    "x",
    "\0",
    "\ud800",
    "log",
    [],
    [[]],
    [1, 1],
    {},
    {"a": 1},
]


def opens_or_explains(path):
    try:
        analyse(path, rerun=True).close()
        with analyse(path) as done:
            saved_scene(done.answer, done.project)
            done.save_project(path.with_name("again.gridlens"))
    except GridLensError as error:
        assert str(error) and "\n" not in str(error)


@pytest.fixture(scope="module")
def damaged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    shutil.copy(FIXTURES[0].with_suffix(".csv"), folder)
    return folder / "damaged.gridlens"


BUSY = {
    "edited": {
        "columns": ["x [m]", "y [m]"],
        "method": "dbscan",
        "eps": "2 m",
        "time": "t [s]",
        "time_window": "1 h",
        "where": ["a > -2", "-9 < b < 9"],
        "edits": ["move to 1 within a b 0,0 5,5", "inside 0 method=auto", "move 1 to noise"],
    },
    "wide": {"columns": "all"},
}


@cache
def busy_project(name, folder):
    """One that uses filters, units, time and edits, or a map of many columns."""
    random, source = np.random.default_rng(0), folder / f"{name}.csv"
    values = random.normal(size=(150, 8)) + 12 * (np.arange(150) % 3)[:, None] * ([1, 1] + [0] * 6)
    np.savetxt(source, values, "%.3f", ",", header="x [m],y [m],t [s],a,b,c,d,e", comments="")
    analyse(source, **BUSY[name]).save_project(path := source.with_suffix(".gridlens"))
    return path


@pytest.mark.parametrize("fixture", [*FIXTURES, *BUSY])
@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.integers(0, 999), st.sampled_from([..., *ODD])), min_size=1, max_size=2)
)
def test_any_wrong_value_gives_a_result_or_a_plain_message(damaged, fixture, edits):
    fixture = busy_project(fixture, damaged.parent) if fixture in BUSY else fixture
    document = json.loads(fixture.read_text("utf-8"))
    for place, value in edits:
        places = list(places_in(document))
        holder, key = places[place % len(places)]
        if value is ...:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(value))
    damaged.write_text(json.dumps(document))
    opens_or_explains(damaged)


@given(st.integers(0, 5000), st.integers(0, 3000), st.binary(max_size=4) | st.just(b"[" * 100_000))
def test_any_damaged_bytes_give_a_result_or_a_plain_message(damaged, start, length, filling):
    whole = FIXTURES[1].read_bytes()
    damaged.write_bytes(whole[:start] + filling + whole[start + length :])
    opens_or_explains(damaged)


def copies_agree(dataset, result, source=None):
    expected = dataset.per_row(result.clustering.labels, -2)
    assert expected.max() >= 0
    variables = {}
    exec(as_python(dataset, result, source), variables)
    assert np.array_equal(variables["labels"], expected)
    if result.boundary:
        assert np.array_equal(variables["fine"], dataset.per_row(result.boundary.fine, False))
    program, *words = shlex.split(as_command(dataset, result, source))
    assert program == "gridlens-batch" and main(words) == 0
    out = read_table(Path(words[-1].removeprefix("--out=")))
    assert np.array_equal(np.nan_to_num(out.numbers(["cluster"])[:, 0], nan=-2), expected)


@pytest.fixture
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gridlens.engine.recipe.POWERSHELL", False)


@pytest.mark.usefixtures("in_folder")
class TestCopies:
    @pytest.mark.parametrize(
        "recipe",
        [Recipe(), RECIPE, replace(RECIPE, clustering=GrpcSettings(thresholds=(1 / 3, 7.1)))],
    )
    def test_the_script_and_the_command_give_the_same_labels(self, survey, recipe):
        copies_agree(*work(read_table(survey), recipe))

    @pytest.mark.parametrize(
        "header", ["--out,2", '"it\'s $(x) ""a""",`b`\\', "a,a", '#1,"two\nlines"']
    )
    def test_users_text_stays_text(self, tmp_path, header):
        path = write_csv(
            tmp_path / "-it's $HOME; a.csv", f"n,{header}", np.c_[np.ones(750), blobs()]
        )
        region = Region((2, 1), [(-1e-05, 0), (20, 40)])
        copies_agree(*work(read_table(path), Recipe(columns=(2, 1), within=(region,))))

    @pytest.mark.parametrize("suffix", [".xlsx", ".parquet", ".csv.gz"])
    def test_other_formats_are_read_the_same_way_again(self, survey, tmp_path, suffix):
        export_rows(read_table(survey), tmp_path / f"a{suffix}", ())
        copies_agree(*work(read_table(tmp_path / f"a{suffix}"), RECIPE))

    def test_a_region_across_the_date_line_is_kept(self, tmp_path):
        places = cap(900, 180, 20, 3, np.random.default_rng(0))
        table = read_table(write_csv(tmp_path / "a.csv", "lon,lat", places))
        whole = prepare(table, Recipe())
        region = whole.region(
            (0, 1), whole.points.shown.mean(axis=0) + np.array([[-2, -2], [2, 2]])
        )
        copies_agree(*work(table, Recipe(within=(region,))))

    @pytest.mark.parametrize("table", made_tables())
    def test_data_with_no_file_is_saved_first(self, table, tmp_path):
        dataset, result = work(table, Recipe())
        with pytest.raises(GridLensError, match="in no file yet"):
            as_python(dataset, result)
        save_source(table, tmp_path / "data.csv")
        copies_agree(dataset, result, tmp_path / "data.csv")


def test_powershell_gets_its_own_quotes(tmp_path, monkeypatch):
    table = read_table(write_csv(tmp_path / "a.csv", "it's $x,y’", blobs()))
    monkeypatch.setattr("gridlens.engine.recipe.POWERSHELL", True)
    line = as_command(*work(table, Recipe()))
    assert "--columns 'it''s $x' 'y’’' " in line and line.endswith("# for PowerShell 7.3 or later")
