import json
import shlex

import numpy as np
import pandas as pd
import pytest
from analysis.labelled import blobs, write_csv
from hypothesis import given, settings
from hypothesis import strategies as st

from gridlens.engine import GridLensError, analyse
from gridlens.engine.analysis import Analysis
from gridlens.engine.batch.command import main
from gridlens.engine.recipe import as_command, as_python
from gridlens.engine.results.tags import Tag

CELLS = {"method": "grpc", "cells": 12, "thresholds": 1}


def write_cells(path):
    """Two even squares, with three foci and one."""
    rng = np.random.default_rng(0)
    parts = [rng.random((1500, 2)) * 20, rng.random((1000, 2)) * 20 + (60, 0)]
    parts += [rng.normal(at, 0.25, (120, 2)) for at in ((5, 5), (15, 6), (10, 15), (70, 10))]
    return write_csv(path, "x,y", np.vstack(parts).round(4))


def save_named(done, path, **names):
    """As the window would, with keywords that give each name its cluster."""
    project = done.project
    for name, label in names.items():
        project = project.with_tag(Tag(done.answer.matcher.fingerprint(label), name))
    Analysis(done.answer, project, done.answer.placement(project), {}).save_project(path)
    return path


def together(first, second):
    """Whether two labellings make the same groups, with the same noise."""
    pairs = set(zip(first.tolist(), second.tolist(), strict=True))
    return len(pairs) == len(set(first)) == len(set(second)) and ((first < 0) == (second < 0)).all()


STEPS = st.tuples(st.integers(0, 3), st.integers(0, 99), st.integers(0, 99), st.integers(5, 30))


@settings(derandomize=True, max_examples=25, deadline=None)
@given(st.lists(STEPS, min_size=1, max_size=6))
def test_merging_and_moving_equal_plain_relabelling(steps):
    points, edits = blobs(150), []
    labels = analyse(points, **CELLS).labels
    for kind, first, second, edge in steps:
        count, expected = max(labels.max() + 1, 1), labels.copy()
        first, second = first % count, second % count
        inside = (np.abs(points - edge) <= 9).all(axis=1)
        if kind == 0 and first != second:
            edits.append(f"merge {first} {second}")
            expected[labels == first] = second
        elif kind and inside.any() and labels.max() >= 0:
            word, label = [(second, second), ("noise", -1), ("new", count)][kind - 1]
            edits.append(f"move to {word} within #1 #2 {edge - 9},{edge - 9} {edge + 9},{edge + 9}")
            expected[inside] = label
        done = analyse(points, **CELLS, edits=edits)
        labels, sizes = done.labels, done.result.clustering.sizes
        assert together(labels, expected)
        assert np.bincount(labels[labels >= 0]).tolist() == sorted(sizes, reverse=True)


@pytest.mark.parametrize("choices", [{}, CELLS])
def test_a_split_undoes_a_merger_whatever_the_method(choices):
    plain = analyse(blobs(), **choices).labels
    again = analyse(blobs(), **choices, edits=["merge 1 2", "split 0"]).labels
    assert (again == plain).mean() > 0.97


def test_a_split_is_the_one_that_more_detail_would_make():
    coarse, split = analyse(blobs(), detail=0.3), analyse(blobs(), detail=0.3, edits="split 0")
    assert coarse.labels.max() == 1
    assert np.array_equal(split.labels, analyse(blobs()).labels)


def test_foci_are_exported_with_their_cell_and_its_name(tmp_path):
    first = analyse(write_cells(tmp_path / "cells.csv"), **CELLS)
    project = save_named(first, tmp_path / "cells.gridlens", left=0, right=1)
    done = analyse(project, edits="inside method=hotspots")
    assert done.names == {0: "left", 1: "right"} and sorted(done.parents.values()) == [0, 0, 0, 1]
    done.export(tmp_path / "out.csv")
    rows = pd.read_csv(tmp_path / "out.csv")
    foci = rows[rows.cluster > 1]
    assert (foci.parent_name == np.where(foci.x < 40, "left", "right")).all()
    assert (foci.parent == (foci.x > 40)).all() and rows.parent[rows.cluster < 2].isna().all()
    table = done.summary()
    assert table["parent"].tolist() == [-1, -1, *done.parents.values()]
    assert table["children"].tolist() == [3, 1, 0, 0, 0, 0]
    whole = [((rows.cluster == cell) | (rows.parent == cell)).sum() for cell in (0, 1)]
    assert table["total size"].tolist() == [*whole, *table["size"][2:]]


def test_a_parent_stays_when_its_children_take_all_its_points(tmp_path):
    done = analyse(blobs(), edits=["merge 0 1", "inside 0 method=grpc cells=6 thresholds=0.001"])
    table = done.summary()
    assert table["size"][-1] == 0 and set(done.parents.values()) == {len(table["size"]) - 1}
    assert done.outlines()[-1].is_empty
    done.save_figure(tmp_path / "figure.png", (400, 300))
    done.save_project(tmp_path / "saved.gridlens")
    assert analyse(tmp_path / "saved.gridlens").parents == done.parents


def test_a_name_goes_to_the_heir_of_its_cluster(survey, tmp_path):
    project = save_named(analyse(survey), tmp_path / "named.gridlens", north=2)
    assert analyse(project, edits="merge 1 2").names == {0: "north"}
    assert analyse(project, edits="move 2 to new within x y 0,0 17,99").names == {2: "north"}
    assert analyse(project, edits="move 2 to noise").unplaced_names[0][0] == "north"
    both = save_named(analyse(survey), tmp_path / "both.gridlens", east=1, north=2)
    merged = analyse(both, edits="merge 1 2")
    assert len(merged.names) == len(merged.unplaced_names) == 1


def test_figures_of_the_method_stay_only_with_unedited_clusters(tmp_path):
    source = write_cells(tmp_path / "cells.csv")
    plain = analyse(source, method="hotspots")
    done = analyse(source, method="hotspots", edits=["merge 0 1", "move to 0 within x y 0,17 3,20"])
    for key in ("p-value", "stability"):
        assert np.isnan(done.summary()[key][0])
        assert np.array_equal(done.summary()[key][1:], plain.summary()[key][2:])
    assert (done.strength[(plain.labels < 0) & (done.labels >= 0)] == 1).all()
    assert done.unsteady == plain.unsteady


def test_saved_edits_stand_and_are_set_aside_on_other_clusters(survey, tmp_path, monkeypatch):
    done, path = (
        analyse(survey, edits=["merge 0 1", "split 0", "move 2 to noise"]),
        tmp_path / "p.json",
    )
    done.save_project(path)
    other = analyse(path, detail=0.1)
    assert np.array_equal(other.labels, analyse(survey, detail=0.1).labels)
    assert any("set aside" in notice for notice in other.notices)
    other.save_project(tmp_path / "other.json")
    assert np.array_equal(analyse(tmp_path / "other.json", detail=0.5).labels, done.labels)
    monkeypatch.setattr("gridlens.engine.project.correcting._carry_out", None)
    assert np.array_equal(analyse(path).labels, done.labels)


@pytest.mark.parametrize(
    "damage",
    [
        lambda d: d["stages"].pop(),
        lambda d: d["stages"].reverse(),
        lambda d: d["arrays"].pop("pieces"),
        lambda d: d["recipe"]["edits"].append({"edit": "eat 1"}),
    ],
)
def test_damaged_edits_are_refused(survey, tmp_path, damage):
    analyse(survey, edits="merge 0 1").save_project(path := tmp_path / "p.json")
    damage(document := json.loads(path.read_text("utf-8")))
    path.write_text(json.dumps(document), "utf-8")
    with pytest.raises(GridLensError, match="damaged"):
        analyse(path)


def test_the_copied_command_and_script_repeat_the_edits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gridlens.engine.recipe.POWERSHELL", False)
    source = write_csv(tmp_path / "a.csv", "x [nm],y's", blobs().round(3))
    edits = ["merge 0 1", "inside 0 method=gecm cells=9,9", "move to new within #1 #2 -5,0 18,40"]
    done, variables = analyse(source, edits=edits), {}
    exec(as_python(done.dataset, done.result), variables)
    assert main(shlex.split(as_command(done.dataset, done.result))[1:]) == 0
    assert np.array_equal(variables["labels"], done.labels)
    assert np.array_equal(pd.read_csv("a-clustered.csv").cluster, done.labels)


def test_why_names_the_edits_that_bear_on_a_point():
    history = analyse(blobs(), edits=["merge 1 2", "move 1 to noise"]).result.history
    assert history.explain(0) == ("Edit 2: Move points to noise. It went from cluster 1 to noise.",)
    assert history.explain(700)[0].startswith("Edit 1: Merge clusters 1, 2.")
    assert history.first(1).explain(0)[0].endswith("number from 0 to 1.")


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        ("merge 1", "is no edit"),
        ("move to 1", "is no edit"),
        ("split 'a", "is no edit"),
        (7, "is no edit"),
        ("merge 1 9", "names cluster 9, but there are 3"),
        ("move to 1 within x y 900,900 901,901", "no point to move"),
        ("move to 1 within x z 0,0 1,1", "z"),
        ("inside 0 method=gecm ddt=5", "ddt must be"),
        ("inside 0", "No smaller cluster"),
    ],
)
def test_a_bad_edit_is_named(survey, edit, cause):
    with pytest.raises(GridLensError, match=cause):
        analyse(survey, edits=[edit])
