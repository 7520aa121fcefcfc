"""Strengths, levels, findings and excesses in the API, projects and the command."""

import json
import pickle
import shlex

import numpy as np
import pandas as pd
import pytest
from analysis.labelled import blobs
from graded import LEVELS, grade, strengths
from user import read_rows

from gridlens.engine import GECM, AutoCluster, GridLensError, analyse
from gridlens.engine.batch import command
from gridlens.engine.files.read import read_table
from gridlens.engine.recipe import as_command, as_python

XY = {"columns": ["x", "y"]}


@pytest.fixture
def calls(monkeypatch):
    return grade(monkeypatch)


def batch(*words):
    return command.main([str(word) for word in words])


def test_an_estimator_computes_strengths_and_levels_only_when_they_are_read(calls):
    fitted = AutoCluster().fit(values := blobs())
    assert calls == {"run": 1} and fitted.finding_ == "groups"
    assert fitted.strength_ == pytest.approx(strengths(values, fitted.labels_), abs=0.01)
    assert np.array_equal(fitted.strength_ > 0, fitted.labels_ >= 0)
    assert fitted.levels_ == fitted.levels_ == LEVELS
    assert calls == {"run": 1, "strength": 1, "levels": 1}
    assert len(fitted.fit(values[:500]).strength_) == 500


def test_a_pickled_estimator_keeps_what_was_not_read_yet(calls):
    fitted = AutoCluster().fit(blobs())
    copy = pickle.loads(pickle.dumps(fitted))
    assert np.array_equal(copy.strength_, fitted.strength_) and copy.levels_ == LEVELS


def test_there_is_no_strength_before_a_fit_or_from_another_method(survey):
    assert not hasattr(AutoCluster(), "strength_") and not hasattr(GECM().fit(blobs()), "strength_")
    for choice in ({"strength": True}, {"min_strength": 0.5}):
        with pytest.raises(GridLensError, match="Only Auto and Hot spots"):
            analyse(survey, method="gecm", **choice)


def test_the_default_export_neither_computes_nor_holds_strengths(calls, survey, tmp_path):
    assert analyse(survey, **XY).export(tmp_path / "out.csv") == ["cluster"]
    assert not calls["strength"]


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_the_strength_is_exported_as_numbers(calls, survey, tmp_path, suffix):
    done, out = analyse(survey, strength=True, **XY), tmp_path / f"out.{suffix}"
    assert done.export(out) == ["cluster", "strength"] and np.isnan(done.strength[5])
    table = read_table(out)
    assert table.names[-1] == "strength" and table.column("strength") in table.numeric
    written = table.numbers([table.column("strength")])[:, 0]
    assert np.array_equal(written, done.strength, equal_nan=True)
    assert suffix != "parquet" or pd.read_parquet(out)["strength"].dtype == float


def test_the_strength_takes_the_files_decimal_mark(calls, survey, tmp_path):
    survey.write_text(survey.read_text().replace(",", ";").replace(".", ","))
    done = analyse(survey, strength=True, **XY)
    done.export(tmp_path / "out.csv")
    written = pd.read_csv(tmp_path / "out.csv", sep=";", decimal=",")["strength"]
    assert np.array_equal(written, done.strength, equal_nan=True)


@pytest.mark.parametrize("least", [0.07, 0.555, 1])
def test_a_threshold_exports_the_core_members_and_changes_no_label(calls, survey, tmp_path, least):
    done = analyse(survey, min_strength=least, **XY)
    assert np.array_equal(done.labels, analyse(survey, **XY).labels)
    assert np.array_equal(done.core, done.strength >= least) and 0 < done.core.mean() < 1
    done.export(tmp_path / "core.csv")
    assert np.array_equal(pd.read_csv(tmp_path / "core.csv")["id"] - 1, np.flatnonzero(done.core))
    with pytest.raises(GridLensError, match="would lose"):
        done.export(survey, overwrite_source=True)


def test_the_copied_script_and_command_give_the_same_members(calls, survey, tmp_path, monkeypatch):
    done, variables = analyse(survey, min_strength=0.6, strength=True, **XY), {}
    done.export(tmp_path / "own.csv")
    assert np.array_equal(analyse(survey, **done.choices).core, done.core)
    exec(as_python(done.dataset, done.result, None, done.membership), variables)
    assert np.array_equal(variables["core"], done.core)
    monkeypatch.chdir(tmp_path)
    assert not batch(*shlex.split(as_command(done.dataset, done.result, None, done.membership))[1:])
    assert (tmp_path / "survey-clustered.csv").read_bytes() == (tmp_path / "own.csv").read_bytes()


def test_a_project_keeps_it_all_without_running_again(calls, survey, tmp_path, monkeypatch):
    first, path = analyse(survey, min_strength=0.6, **XY), tmp_path / "work.gridlens"
    first.save_project(path)
    calls.clear()
    again = analyse(path, strength=True)
    assert np.array_equal(again.strength, first.strength, equal_nan=True)
    assert np.array_equal(again.core, first.core) and again.finding == "groups"
    assert analyse(path, min_strength=0).core.sum() == np.count_nonzero(first.labels >= 0)
    assert not calls and json.loads(path.read_text())["arrays"]["strength"]["dtype"] == "|i1"
    table = first.summary()
    grade(monkeypatch, excess=None)
    assert again.levels == LEVELS
    for key in ("observed", "expected", "ratio", "p-value"):
        assert np.array_equal(again.summary()[key], table[key])
    assert table["ratio"] == pytest.approx(8)
    assert analyse(path, method="gecm").export(tmp_path / "gecm.csv") == ["cluster"]


@pytest.mark.parametrize(
    ("name", "other"), [("strength", "labels"), ("expected", "rows"), ("p_values", None)]
)
def test_damaged_strengths_or_excesses_are_refused(calls, survey, tmp_path, name, other):
    values = np.vstack([blobs(), np.random.default_rng(0).uniform(-90, 90, (300, 2))])
    analyse(values).save_project(path := tmp_path / "work.gridlens")
    document = json.loads(path.read_text())
    del document["arrays"][name]
    document["arrays"] |= {name: document["arrays"][other]} if other else {}
    path.write_text(json.dumps(document))
    with pytest.raises(GridLensError, match=f"damaged.*{name}"):
        analyse(path)


def test_only_a_method_with_an_excess_has_its_columns(survey):
    assert not analyse(survey, method="grpc").summary().keys() & {"observed", "p-value"}


def test_the_commands_summary_tells_the_finding_the_levels_and_the_core(calls, survey, capsys):
    out = survey.with_name("out.csv")
    assert not batch(survey, "--columns", "x", "y", "--min-strength", 0.5, "--out", out)
    said = capsys.readouterr().out
    assert "Found: groups" in said and f"Core members: {len(read_rows(out)):,}," in said
    assert "Levels: 2 at --detail 0.12; 3 at --detail 0.5; 1,400 at" in said
    assert "Unsteady" not in said
    assert batch(survey, "--min-strength", 2, "--out", out) == command.MISUSED


def test_the_summary_of_a_large_or_quiet_job_costs_no_further_run(calls, survey, monkeypatch):
    assert not batch(survey, "--quiet", "--out", survey.with_name("out.csv"))
    monkeypatch.setattr(command, "QUICK", 100)
    assert not batch(survey, "--out", survey.with_name("out.csv"))
    assert calls == {"run": 2}
