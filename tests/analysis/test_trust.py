"""Comparing, and the settings map."""

from dataclasses import replace

import numpy as np
import pytest
from analysis.labelled import blobs
from hypothesis import given
from hypothesis import strategies as st
from reference.results import best_jaccard
from sklearn.metrics import adjusted_rand_score

from gridlens.engine import GridLensError, Region
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import make_points
from gridlens.engine.files.read import table_from_text
from gridlens.engine.methods.auto.method import AutoSettings
from gridlens.engine.methods.gecm.method import GecmSettings
from gridlens.engine.methods.grpc.method import GrpcSettings
from gridlens.engine.pipeline import prepare, run
from gridlens.engine.recipe import Recipe
from gridlens.engine.results.compare import Labelling, compare
from gridlens.engine.results.overlap import ABSENT, find_overlap
from gridlens.engine.results.settings_map import plan_settings_map

PAIRS = st.lists(st.tuples(st.integers(-1, 4), st.integers(-1, 5)), min_size=1, max_size=60)


def labels(*values):
    return np.array(values, np.int32)


@given(PAIRS)
def test_the_index_and_the_likenesses_equal_plain_ones(pairs):
    first, second = (labels(*side) for side in zip(*pairs, strict=True))
    overlap = find_overlap(first, second, Progress())
    assert overlap.adjusted_rand_index() == pytest.approx(adjusted_rand_score(first, second))
    assert overlap.best_jaccard()[: first.max() + 1] == pytest.approx(best_jaccard(first, second))


def test_only_points_that_changed_company_differ():
    found = compare(labels(0, 0, 0, 1, 1, 1, -1, -1), Labelling(labels(1, 1, 0, 0, 0, 0, -1, 1)))
    assert found.differing.tolist() == [2, 7]


def test_a_cluster_that_became_noise_differs():
    assert compare(labels(0, 0, 1), Labelling(labels(-1, -1, 0))).differing.tolist() == [0, 1]


def test_the_smaller_half_of_a_split_cluster_differs():
    assert compare(labels(0, 0, 0, 1, 1), Labelling(labels(0, 0, 0, 0, 0))).differing.tolist() == [
        3,
        4,
    ]


@pytest.mark.parametrize("noise", ["Noise", "-1", "0"])
def test_a_column_can_be_the_other_side(noise):
    text = f"x,y,kind\n1,1,b\n2,1,b\n,3,b\n4,2,a\n5,1,\n6,7,{noise}\n"
    dataset = prepare(table_from_text(text, "pasted"), Recipe())
    found = compare(labels(0, 0, 1, 1, -1), Labelling.of_column(dataset, "kind"))
    assert (found.ari, found.compared, len(found.differing)) == (1, 4, 0)


@pytest.mark.parametrize(("field", "ours"), [("noise", 0), ("field", -1)])
def test_a_dominant_background_counts_as_noise_on_either_side(field, ours):
    kinds = [field] * 90 + ["stars"] * 10
    text = "x,y,kind\n" + "".join(f"{at},1,{kind}\n" for at, kind in enumerate(kinds))
    dataset = prepare(table_from_text(text, "pasted"), Recipe(columns=("x", "y")))
    found = compare(labels(*[ours] * 85, *[-1] * 6, *[1] * 9), Labelling.of_column(dataset, "kind"))
    assert found.differing.tolist() == [90] and found.ari > 0.9
    assert (found.own_background, found.other_background) == [(0, None), (None, "field")][ours]


def test_results_on_other_rows_are_compared_where_they_overlap():
    table = table_from_text("x,y\n" + "".join(f"{x},1.5\n" for x in range(6)), "pasted")
    left, right, last = (
        prepare(table, Recipe(within=(Region((0, 1), [(low, 0), (high, 2)]),)))
        for low, high in ((0, 3), (2, 5), (5, 5))
    )
    carried = Labelling.of_result(left, right, labels(7, -1, 3, 3))
    assert carried.labels.tolist() == [ABSENT, ABSENT, 7, -1]
    with pytest.raises(GridLensError, match="both sides"):
        compare(labels(0, 0, 0, 0), Labelling.of_result(left, last, labels(0)))
    stranger = prepare(table_from_text("x,y\n1,2\n3,4\n", "pasted"), Recipe())
    with pytest.raises(GridLensError, match="same table"):
        Labelling.of_result(left, stranger, labels(0, 0))


@pytest.mark.parametrize(
    "settings",
    [GecmSettings(), GrpcSettings(), GrpcSettings(cells=(2, 30), thresholds=(1.5, 40))],
)
def test_applying_a_cell_of_the_map_gives_that_cells_clusters(settings):
    result = run(make_points(blobs()), settings, None)
    plan = plan_settings_map(result)
    assert len(set(plan.order)) == len(plan.across.labels) * len(plan.down.labels) >= 12
    cells = [plan.compute(*place) for place in plan.order]
    assert cells[0].settings == result.clustering.settings
    for cell in cells:
        found = run(result.points, cell.settings, None).clustering
        assert (len(found.sizes), np.mean(found.labels < 0)) == pytest.approx(
            (cell.clusters, cell.noise)
        )
        assert 0 <= cell.stability <= 1 and plan.settings_at(cell.column, cell.row) == cell.settings
    assert len({cell.settings for cell in cells}) > len(cells) / 2


def test_auto_has_no_map():
    result = run(make_points(blobs()), AutoSettings(), None)
    assert plan_settings_map(result) is None
    assert plan_settings_map(replace(result, clustering=None)) is None
