import io
import json
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from analysis.labelled import blobs, write_csv

from gridlens.engine import BGN, GECM, GRPC, AutoCluster, analyse
from gridlens.engine.batch import command
from gridlens.engine.batch.command import main
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.files.options import ReadOptions
from gridlens.engine.files.read import read_table
from gridlens.engine.methods.registry import CLUSTERERS
from gridlens.engine.pipeline import prepare, run
from gridlens.engine.recipe import Recipe, method_settings


@pytest.fixture
def batch(survey, monkeypatch):
    """Run in the folder of survey.csv."""
    monkeypatch.chdir(survey.parent)
    return lambda line, *more: main([*line.split(), *more])


def clusters(path):
    return pd.read_csv(path)["cluster"].fillna(-2).astype(int).to_numpy()


def files(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    ("method", "estimator", "settings"),
    [
        ("auto", AutoCluster, {}),
        ("gecm", GECM, {"cells": 30, "ddt": 0.6}),
        ("grpc", GRPC, {"levels": 1}),
    ],
)
def test_batch_api_and_pipeline_give_identical_labels(batch, survey, method, estimator, settings):
    flags = " ".join(f"--{name} {value}" for name, value in settings.items())
    assert batch(f"survey.csv --method {method} {flags} --weight 4 --scale --out out.csv") == 0
    labels, rows = clusters("out.csv"), pd.read_csv(survey).dropna()
    done = analyse(survey, method=method, weight="count", scale=True, **settings)
    assert np.array_equal(done.labels, labels) and labels.max() >= 2
    fitted = estimator(**settings, scale=True).fit(rows[["x", "y"]], sample_weight=rows["count"])
    assert np.array_equal(fitted.labels_, labels[rows.index])
    dataset = prepare(read_table(survey), Recipe(weight=3, geometry=Geometry(scale=True)))
    result = run(dataset.points, CLUSTERERS[method].settings(**settings), None)
    assert np.array_equal(result.clustering.labels, fitted.labels_)


def test_the_summary_goes_to_stdout_and_notices_to_stderr(batch, capsys):
    assert batch("survey.csv --boundary --out out.csv") == 0
    out, errors = capsys.readouterr()
    assert "749 of 750 rows, 1 skipped" in out and "Clusters: 3" in out and "(robust" in out
    assert "survey.csv: Line 7 was skipped: a coordinate is missing.\n" in errors
    assert batch("survey.csv --quiet --out out.csv") == 0 and not capsys.readouterr().out


def test_boundaries_can_be_found_alone(batch, survey):
    assert batch("survey.csv --method none --boundary bgn --boundary-cells 40 50 --out o.csv") == 0
    rows = pd.read_csv("o.csv").dropna(subset="y")
    assert "cluster" not in rows
    assert np.array_equal(rows["boundary"] == "fine", BGN((40, 50)).fit(rows[["x", "y"]]).fine_)


def test_every_declared_setting_has_a_flag(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    words = capsys.readouterr().out.replace(",", " ").split()
    for name in (*method_settings(), *Geometry.kinds(), *ReadOptions.kinds()):
        assert f"--{name.replace('_', '-')}" in words


def test_reading_flags_settle_an_ambiguous_file(batch, tmp_path):
    (tmp_path / "a.csv").write_text("x|y\n1,234|2,345\n3,456|4,567\n")
    assert batch("a.csv --summary s.csv") == 1
    assert (
        batch("a.csv --separator | --decimal , --method gecm --min-cluster-size 1 --summary s.csv")
        == 0
    )
    assert pd.read_csv("s.csv")["centre x"].max() < 4


def test_a_name_wins_over_a_number_unless_that_is_marked(batch, tmp_path, capsys):
    write_csv(tmp_path / "a.csv", "0,1,2", np.column_stack([blobs(), blobs()[:, 0]]))
    assert batch("a.csv --header 1 --columns 1 #1 --out o.csv") == 0
    assert "Columns: 1, 0" in capsys.readouterr().out


def test_regions_narrow_the_rows_down(batch):
    within = ("--within", "x", "y", "-1e3,0 22,40", "--within", "2", "3", "0,0 50,0 0,30")
    assert batch("survey.csv --out out.csv", *within) == 0
    assert np.array_equal(clusters("out.csv") > -2, (np.arange(750) < 300) & (np.arange(750) != 5))


def test_every_output_is_written_and_a_project_runs_again(batch, tmp_path):
    outputs = "--summary s.csv --outlines o.geojson --figure f.png --project p.gridlens"
    assert batch(f"survey.csv --method gecm --out new/out.csv --figure-size 400 300 {outputs}") == 0
    count = clusters("new/out.csv").max() + 1
    summary = pd.read_csv("s.csv")
    assert len(summary) == count and {"area", "stability", "mean level"} <= set(summary)
    assert len(json.loads((tmp_path / "o.geojson").read_text())["features"]) == count
    assert (tmp_path / "f.png").read_bytes()[16:24] == (400 << 32 | 300).to_bytes(8)
    assert batch("p.gridlens --out again.csv") == 0
    assert (tmp_path / "again.csv").read_bytes() == (tmp_path / "new/out.csv").read_bytes()
    assert batch("p.gridlens --min-cluster-size 700 --out none.csv") == 0
    assert clusters("none.csv").max() == -1
    assert batch("p.gridlens --method grpc --out grpc.csv") == 0
    assert np.array_equal(clusters("grpc.csv"), analyse("survey.csv", method="grpc").labels)
    assert batch("p.gridlens --out survey.csv --overwrite-source") == 2


def test_a_result_with_no_clusters_still_has_its_outputs(batch, tmp_path):
    outputs = "--summary s.csv --outlines o.geojson"
    assert batch(f"survey.csv --method grpc --min-cluster-size 700 {outputs}") == 0
    assert pd.read_csv("s.csv").empty
    assert json.loads((tmp_path / "o.geojson").read_text())["features"] == []
    assert batch("survey.csv --method grpc --min-cluster-size 700 --outlines o.csv") == 0


def test_one_bad_file_does_not_stop_the_rest(batch, tmp_path, capsys):
    (tmp_path / "bad.csv").write_text("x,y\n1,2\n3,four\n5,6\n7,8\n")
    (tmp_path / "bad.gridlens").write_text("{")
    assert batch("\x1b[2J.csv bad.csv bad.gridlens survey.csv --out done") == 1
    assert files(tmp_path / "done") == ["survey.csv"]
    errors = [line for line in capsys.readouterr().err.splitlines() if ": error: " in line]
    assert len(errors) == 3 and "Line 3" in errors[1] and "\x1b" not in errors[0]


def test_files_of_the_same_name_get_different_outputs(batch, survey, tmp_path):
    (tmp_path / "b").mkdir()
    for name in ("b/SURVEY.csv", "survey-2.csv"):
        (tmp_path / name).write_bytes(survey.read_bytes())
    outputs = "--out o --summary o --outlines o/{name}.json --project p/run.gridlens"
    assert batch(f"survey.csv b/SURVEY.csv survey-2.csv --method grpc {outputs}") == 0
    stems = ("survey", "SURVEY-3", "survey-2")
    endings = (".csv", "-summary.csv", ".json")
    assert files(tmp_path / "o") == sorted(stem + end for stem in stems for end in endings)
    assert files(tmp_path / "p") == sorted(f"{stem}-run.gridlens" for stem in stems)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("survey.csv", "--out PATH"),
        ("survey.csv --out=", "--out PATH"),
        ("survey.csv --out survey.csv", "is the source"),
        ("survey.csv --out .", "is the source"),
        ("survey.csv --out link.csv", "is the source"),
        ("survey.csv --out new/../survey.csv", "is the source"),
        ("survey.csv --summary survey.csv --overwrite-source", "files to read"),
        ("survey.csv --out a.csv --summary A.csv", "Two outputs"),
        ("survey.csv other.csv --out link.csv", "a folder is needed"),
        ("survey.csv --figure a.bmp", ".png, .svg, .pdf"),
        ("survey.csv --figure a.png --figure-size 0 10", "--figure-size must be"),
        ("survey.csv --out a.xls", "must end in"),
        ("survey.csv --out a.csv --method gecm --ddt high", "ddt must be a number from 0 to 1"),
        ("survey.csv --out a.csv --cells 5", "gecm, grpc"),
        ("survey.csv --out a.csv --method kmeans", "invalid choice"),
        ("survey.csv --out a.csv --within x y 1,2", "two corners"),
        ("survey.csv --method none --boundary --summary a.csv", "need a clustering"),
    ],
)
def test_a_wrong_command_gets_one_line_and_changes_nothing(batch, survey, capsys, line, cause):
    survey.with_name("link.csv").hardlink_to(survey)
    before = survey.read_bytes()
    assert batch(line) == 2
    [error] = capsys.readouterr().err.splitlines()
    assert cause in error
    assert files(survey.parent) == ["link.csv", "survey.csv"] and survey.read_bytes() == before


def test_the_source_is_replaced_when_asked(batch):
    assert batch("survey.csv --out survey.csv --overwrite-source") == 0
    assert len(clusters("survey.csv")) == 750


def test_a_terminal_sees_progress_and_can_interrupt(batch, monkeypatch, tmp_path):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

        def write(self, text):
            if "Counting  40%" in text:
                signal.raise_signal(signal.SIGINT)
            return super().write(text)

    def endless(*arguments):
        while True:
            arguments[-1].report("Counting", 0.4)

    monkeypatch.setattr(sys, "stderr", Terminal())
    monkeypatch.setattr(command, "run_job", endless)
    assert batch("survey.csv --out out.csv") == 130
    assert sys.stderr.getvalue().endswith("survey.csv: Interrupted.\n")


def test_a_plain_run_imports_nothing_that_it_does_not_use(survey, tmp_path):
    script = f"import sys, {command.__name__} as c; c.main(sys.argv[1:]); print(*sys.modules)"
    words = [sys.executable, "-c", script, survey, "--quiet", "--out", tmp_path / "out.csv"]
    loaded = subprocess.run(words, capture_output=True, text=True, check=True).stdout.split()
    assert not {"PySide6", "shapely", "matplotlib", "pyarrow", "tqdm"}.intersection(loaded)
    assert (tmp_path / "out.csv").exists()
