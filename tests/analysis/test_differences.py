import csv

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from gridlens.engine import GridLensError, analyse
from gridlens.engine.batch.command import main
from gridlens.engine.compute.progress import UNWATCHED
from gridlens.engine.files.read import table_from_columns
from gridlens.engine.methods.auto.method import AutoSettings
from gridlens.engine.pipeline import prepare
from gridlens.engine.recipe import Recipe
from gridlens.engine.results.differences import find_differences
from gridlens.engine.results.result import stored_clustering


def differences_of(labels, weight=None, **columns):
    places = np.random.default_rng(0).random((2, len(labels)))
    columns = {"x": places[0], "y": places[1], **columns}
    dataset = prepare(table_from_columns("t", columns), Recipe(columns=(0, 1), weight=weight))
    found = stored_clustering(AutoSettings(), {"labels": np.asarray(labels, np.int32)})
    return find_differences(dataset, found, UNWATCHED)


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([0, 1, 6]))
def test_separation_compares_every_pair_and_a_weight_counts_as_repeats(seed, weighed, decimals):
    random = np.random.default_rng(seed)
    labels = np.r_[0, 1, 2, random.integers(-1, 3, 60)]
    values = (random.normal(size=63) + labels).round(decimals)
    values[random.integers(3, 63, 5)] = np.nan
    repeats = random.integers(1, 4, 63) if weighed else np.ones(63, int)
    [profile] = differences_of(labels, "w", v=values, w=repeats * 0.5).profiles[2:]
    labels, values = labels.repeat(repeats), values.repeat(repeats)
    labels, values = labels[~np.isnan(values)], values[~np.isnan(values)]
    for label in range(3):
        own, rest = values[labels == label], values[labels != label]
        assert profile.separations[label] == pytest.approx(np.sign(own[:, None] - rest).mean())
        assert profile.medians[label] == pytest.approx(np.median(own))
        share = profile.counts[label].sum() / profile.counts.sum()
        assert share == pytest.approx(len(own) / len(values), rel=1e-5)
    assert profile.counts.min() >= -1e-6


def test_whole_numbers_leave_no_gaps_or_spikes_in_a_histogram():
    values = np.tile(np.arange(25.0), 40)
    own, rest = differences_of(np.arange(1000) // 500, v=values).profiles[2].distributions(0)
    assert own == pytest.approx(1, abs=1e-4) and rest == pytest.approx(1, abs=1e-4)


def test_the_marker_of_a_rare_cluster_is_low_in_all_the_others():
    labels = (np.arange(2000) < 10).astype(int)
    values = np.random.default_rng(0).normal(size=2000) + 12 * labels
    assert differences_of(labels, v=values).levels[:, 2] == pytest.approx([0.16, 1], abs=0.03)


def test_constant_empty_and_huge_columns_set_nothing_apart():
    labels = np.arange(40) % 2
    found = differences_of(
        labels,
        same=np.full(40, 7.5),
        half=np.where(labels, np.nan, 1.5),
        huge=np.where(np.arange(40) % 4 < 2, 1e308, -1e308),
        id=np.arange(40),
    )
    assert [one.name for one in found.profiles] == ["x", "y", "same", "half", "huge"]
    assert not found.separations[:, [2, 4]].any() and np.isnan(found.separations[:, 3]).all()
    assert (found.ranking[:, -1] == 3).all() and np.isnan(found.levels[1, 3])


def test_of_many_columns_the_heat_map_leads_with_each_clusters_best():
    random, labels = np.random.default_rng(1), np.arange(300) % 3
    genes = {f"g{at}": random.normal(size=300) for at in range(200)}
    for label, name in enumerate(("g150", "g7", "g199")):
        genes[name] += 9 * (labels == label)
    found = differences_of(labels, **genes)
    assert [found.profiles[at].name for at in found.order(3)] == ["g150", "g7", "g199"]
    assert sorted(found.order()) == [*range(202)]


def test_the_command_exports_the_table_and_the_figures(survey, tmp_path):
    table, plain, beside = (tmp_path / name for name in ("d.csv", "plain.png", "beside.png"))
    assert main([str(survey), "--differences", str(table), "--heat-map", str(plain)]) == 0
    more = ["--heat-map-cluster", "1", "--heat-map-of", "separation"]
    assert main([str(survey), "--heat-map", str(beside), *more]) == 0
    with table.open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert {row["column"] for row in rows} == {"x", "y", "count", "level"} and len(rows) == 12
    assert all(abs(float(row["separation"])) < 0.2 for row in rows if row["column"] == "count")
    assert all(abs(float(row["separation"])) > 0.9 for row in rows if row["rank"] == "1")
    with Image.open(plain) as first, Image.open(beside) as second:
        assert second.width > first.width + 400


def test_a_name_stays_text_in_the_figure_and_a_missing_cluster_is_refused(tmp_path):
    source = tmp_path / "odd.csv"
    rows = (f"{at % 2 * 50 + at / 99},{at * 7 % 11 / 9},{at % 2}.5" for at in range(200))
    source.write_text("x,y,<b>$a_1$</b>\n" + "\n".join(rows))
    with analyse(source) as done:
        done.save_heat_map(tmp_path / "map.svg", cluster=0)
        with pytest.raises(GridLensError, match="cluster"):
            done.save_heat_map(tmp_path / "map.svg", cluster=99)
    assert "&lt;b&gt;$a_1$&lt;/b&gt;" in (tmp_path / "map.svg").read_text("utf-8")
