import shlex
import shutil

import numpy as np
import pandas as pd
import pyogrio
import pytest
from analysis.labelled import blobs, write_csv
from analysis.test_corrections import save_named

from gridlens.engine import GridLensError, analyse
from gridlens.engine.batch.command import main
from gridlens.engine.recipe import as_command


@pytest.fixture
def may(tmp_path):
    source = write_csv(tmp_path / "may.csv", "lon,lat", blobs().round(4))
    return save_named(analyse(source), tmp_path / "may.gridlens", west=0, north=2)


@pytest.fixture
def june(tmp_path):
    """Nothing in the west, more in the north than in the east, and a row far from all."""
    points = np.vstack([blobs(seed=1)[500:], [[60, 60]]]).round(4)
    return write_csv(tmp_path / "june.csv", "x,y,lat,lon", np.c_[-points, points[:, ::-1]])


def test_new_rows_get_the_saved_numbers_and_names(may, june, tmp_path, capsys):
    outputs = {"out": "a.csv", "summary": "b.csv", "outlines": "c.gpkg", "figure": "d.png"}
    flags = [word for key, name in outputs.items() for word in (f"--{key}", str(tmp_path / name))]
    assert main([str(june), "--apply", str(may), *flags]) == 0
    rows, table = pd.read_csv(tmp_path / "a.csv"), pd.read_csv(tmp_path / "b.csv")
    assert (rows.cluster == [1] * 50 + [2] * 200 + [-1]).mean() > 0.97 and rows.cluster.iloc[-1] < 0
    assert set(rows.cluster_name[rows.cluster == 2]) == {"north"}
    assert (table.name[0], table["size"][0], len(table)) == ("west", 0, 3)
    assert pyogrio.read_info(tmp_path / "c.gpkg")["features"] == 3
    assert "may.gridlens" in capsys.readouterr().out


@pytest.mark.parametrize("choices", [{"transforms": "log"}, {"method": "gecm", "scale": True}])
def test_its_own_rows_get_their_edited_labels_back(survey, tmp_path, choices):
    done = analyse(
        survey, **choices, edits=["merge 0 1", "inside 0", "move to noise within x y 0,0 10,10"]
    )
    done.save_project(tmp_path / "p.gridlens")
    again = analyse(survey, apply=tmp_path / "p.gridlens")
    assert np.array_equal(again.labels, done.labels) and again.parents == done.parents != {}


def test_an_applied_project_is_saved_moved_edited_and_copied(may, june, tmp_path, monkeypatch):
    done = analyse(june, apply=may, edits="merge 1 2")
    assert done.result.clustering.sizes[:2].tolist() == [0, 0] and done.names[2] == "north"
    done.save_project(tmp_path / "june.gridlens")
    moved = shutil.copytree(tmp_path, tmp_path.with_name(tmp_path.name + "-moved"))
    monkeypatch.chdir(moved)
    monkeypatch.setattr("gridlens.engine.recipe.POWERSHELL", False)
    assert main(shlex.split(as_command(done.dataset, done.result))[1:]) == 0
    assert np.array_equal(pd.read_csv("june-clustered.csv").cluster, done.labels)
    may.unlink()
    assert np.array_equal(analyse("june.gridlens", rerun=True).labels, done.labels)
    for saved in (analyse(tmp_path / "june.gridlens"), analyse(june, apply="june.gridlens")):
        assert np.array_equal(saved.labels, done.labels) and saved.names == done.names
    assert analyse("june.gridlens", method="auto").names == {}


def test_other_columns_stand_in_only_when_they_are_chosen(may, tmp_path):
    other = write_csv(tmp_path / "other.csv", "e,n", blobs())
    with pytest.raises(GridLensError, match="lon, lat, which this table lacks"):
        analyse(other, apply=may)
    done = analyse(other, apply=may, columns=["e", "n"])
    assert (done.labels == analyse(may).labels).mean() > 0.99 and "stand for" in done.notices[-1]


def test_the_applied_project_and_its_data_are_not_written_over(may, june, tmp_path):
    assert main([str(june), "--apply", str(may), "--project", str(may)]) == 2
    assert main([str(june), "--apply", str(may), "--out", str(tmp_path / "may.csv")]) == 2
    with pytest.raises(GridLensError, match="holds the applied clusters"):
        analyse(june, apply=may).save_project(may)


def test_what_cannot_be_applied_is_named(may, june, tmp_path):
    analyse(june, method=None, boundary=True).save_project(tmp_path / "edges.gridlens")
    (tmp_path / "may.csv").write_text("lon,lat\n1,2\n")
    for choices, cause in (
        ({"apply": may}, "may.gridlens cannot be applied.*has changed"),
        ({"apply": tmp_path / "edges.gridlens"}, "holds no clusters"),
        ({"apply": june}, "not a GridLens project"),
        ({"apply": may, "detail": 0.2}, "in place of a method"),
    ):
        with pytest.raises(GridLensError, match=cause):
            analyse(june, **choices)


@pytest.mark.parametrize("edits", [[], ["merge 0 1"], ["move to 0 within x y 0,0 40,10"]])
def test_a_project_in_space_and_time_gives_its_labels_back(survey, tmp_path, edits):
    choices = {"method": "dbscan", "eps": 0.5, "time": "id", "time_window": 100}
    done = analyse(survey, **choices, edits=edits)
    done.save_project(tmp_path / "p.gridlens")
    assert np.array_equal(analyse(survey, apply=tmp_path / "p.gridlens").labels, done.labels)
