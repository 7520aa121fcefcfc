import json
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from analysis.labelled import blobs, cap, write_csv
from hypothesis import given, settings
from hypothesis import strategies as st

from gridlens.engine import GridLensError, Region, analyse
from gridlens.engine.analysis import saved_scene
from gridlens.engine.batch.command import main
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.files.export import export_rows
from gridlens.engine.files.read import read_table, table_from_columns, table_from_text
from gridlens.engine.methods.boundaries.bgn import BgnSettings
from gridlens.engine.methods.gecm.method import GecmSettings
from gridlens.engine.methods.grpc.method import GrpcSettings
from gridlens.engine.pipeline import prepare, run
from gridlens.engine.project import format as project_file
from gridlens.engine.project.contents import Project, ViewState
from gridlens.engine.project.store import SourceChanged, SourceMoved, open_project, save_project
from gridlens.engine.recipe import Recipe, resolved_recipe
from gridlens.engine.reproduce import NeedsFile, as_command, as_python, save_source

FIXTURE = Path(__file__).with_name("version-1.gridlens")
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


def save(table, path, recipe=RECIPE, **more):
    project = Project(recipe=recipe, resolved=resolved_recipe(*work(table, recipe)), **more)
    save_project(path, table, project)
    return project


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
        names={0: "<b>南</b>"},
        hidden=frozenset({-1, 2}),
        selection=Region((1, 2), [(0, 0), (12, 12)]),
        view=view,
    )
    (tmp_path / "old").rename(tmp_path / "new")
    reopened, project = open_project(tmp_path / "new/work/a.gridlens")
    assert project == saved and project.recipe.clustering.cells is None
    for recipe in (project.recipe, project.resolved):
        assert np.array_equal(labels_of(reopened, recipe), labels_of(table, RECIPE))
    dataset, result = work(reopened, project.resolved)
    scene, shown = saved_scene(dataset, result, project, None)
    assert (scene.stepping, scene.step, scene.colouring.title) == (result.boundary, 1, "level")
    assert scene.outlines.axes == (1, 0) and shown.x1 == 1.5 and len(scene.selection) > 200


@pytest.mark.parametrize("table", made_tables())
def test_pasted_and_generated_data_is_saved_inside(table, tmp_path, monkeypatch):
    monkeypatch.setattr(project_file, "PIECE", 1000)
    saved = save(table, tmp_path / "a.gridlens", Recipe())
    reopened, project = open_project(tmp_path / "a.gridlens")
    assert (reopened.name, reopened.to_text(), project) == (table.name, table.to_text(), saved)
    assert np.array_equal(reopened.numbers([0, 1]), table.numbers([0, 1]))


def test_a_moved_source_can_be_located(survey, tmp_path):
    save(read_table(survey), tmp_path / "a.gridlens")
    moved = survey.rename(tmp_path / "moved.csv")
    with pytest.raises(SourceMoved, match=r"survey\.csv") as refusal:
        open_project(tmp_path / "a.gridlens")
    assert refusal.value.path == survey
    assert open_project(tmp_path / "a.gridlens", source=moved)[0].source == moved


def test_a_changed_source_opens_only_once_accepted_with_columns_by_name(survey, tmp_path):
    view = ViewState(colouring="numbers", colour_column=0)
    save(read_table(survey), tmp_path / "a.gridlens", view=view)
    pd.read_csv(survey).iloc[:, :0:-1].to_csv(survey, sep=";", index=False)
    with pytest.raises(SourceChanged, match=r"survey\.csv has changed"):
        open_project(tmp_path / "a.gridlens")
    table, project = open_project(tmp_path / "a.gridlens", accept_changed=True)
    assert prepare(table, project.resolved).names == ("x", "y") and project.resolved.weight == 1
    assert project.view == ViewState()


@pytest.mark.parametrize("view", [{"axes": (0, 2)}, {"range": (0, np.nan, 0, 1)}, {"step": -1}])
def test_a_view_that_cannot_be_shown_is_reset_and_the_rest_opens(survey, tmp_path, view):
    saved = save(
        read_table(survey), tmp_path / "a.gridlens", names={0: "A"}, view=ViewState(**view)
    )
    assert open_project(tmp_path / "a.gridlens")[1] == replace(saved, view=ViewState())


def test_a_newer_version_is_refused_by_name(tmp_path):
    (tmp_path / "next.gridlens").write_text('{"format": "gridlens-project", "version": 2}')
    with pytest.raises(GridLensError, match=r"next\.gridlens was saved by a newer .* version 2"):
        open_project(tmp_path / "next.gridlens")


def test_a_version_1_file_still_opens():
    with analyse(FIXTURE) as done:
        assert done.labels.tolist() == [0] * 6 + [1] * 4 + [-1, -2, -2]
        assert (done.project.names, done.project.hidden) == ({0: "West"}, {1})
        assert done.project.view.colour_column == 3 and done.project.recipe.columns is None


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
        with analyse(path) as done:
            saved_scene(done.dataset, done.result, done.project, None)
            done.save_project(path.with_name("again.gridlens"))
    except GridLensError as error:
        assert str(error) and "\n" not in str(error)


@pytest.fixture(scope="module")
def damaged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fuzz")
    shutil.copy(FIXTURE.with_suffix(".csv"), folder)
    return folder / "damaged.gridlens"


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.integers(0, 999), st.sampled_from([..., *ODD])), min_size=1, max_size=2)
)
def test_any_wrong_value_gives_a_result_or_a_plain_message(damaged, edits):
    document = json.loads(FIXTURE.read_text("utf-8"))
    for place, value in edits:
        places = list(places_in(document))
        holder, key = places[place % len(places)]
        if value is ...:
            del holder[key]
        else:
            holder[key] = json.loads(json.dumps(value))
    damaged.write_text(json.dumps(document))
    opens_or_explains(damaged)


@given(st.integers(0, 3000), st.integers(0, 3000), st.binary(max_size=4) | st.just(b"[" * 100_000))
def test_any_damaged_bytes_give_a_result_or_a_plain_message(damaged, start, length, filling):
    whole = FIXTURE.read_bytes()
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
    monkeypatch.setattr("gridlens.engine.reproduce.POWERSHELL", False)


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
        with pytest.raises(NeedsFile):
            as_python(dataset, result)
        save_source(table, tmp_path / "data.csv")
        copies_agree(dataset, result, tmp_path / "data.csv")


def test_powershell_gets_its_own_quotes(tmp_path, monkeypatch):
    table = read_table(write_csv(tmp_path / "a.csv", "it's $x,y’", blobs()))
    monkeypatch.setattr("gridlens.engine.reproduce.POWERSHELL", True)
    assert "--columns 'it''s $x' 'y’’' " in as_command(*work(table, Recipe()))
