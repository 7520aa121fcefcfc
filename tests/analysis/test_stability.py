"""Stability, from reruns on subsamples."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from analysis.labelled import blobs, write_csv

from gridlens.engine import analyse
from gridlens.engine.batch.command import main
from gridlens.engine.compute.progress import Cancelled, Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.gecm.method import GecmSettings
from gridlens.engine.methods.grpc.method import METHOD as GRPC
from gridlens.engine.methods.grpc.method import GrpcSettings
from gridlens.engine.methods.method import Context
from gridlens.engine.methods.registry import CLUSTERERS, method_of
from gridlens.engine.results import stability
from gridlens.engine.results.stability import FOLDS, is_unsteady, stability_of

UNIFORM = np.random.default_rng(0).random((4000, 2))


def cluster(values, settings, weights=None, geometry=None):
    points = make_points(values, geometry, weights)
    return points, method_of(settings).run(points, settings, Context())


@pytest.fixture
def reruns(monkeypatch):
    """The points and the settings of each rerun of GRPC."""
    calls = []

    def run(points, settings, context):
        calls.append((points, settings))
        return GRPC.run(points, settings, context)

    monkeypatch.setattr(stability, "method_of", lambda settings: replace(GRPC, run=run))
    return calls


@pytest.mark.parametrize("key", CLUSTERERS)
@pytest.mark.parametrize("geographic", [False, True])
def test_well_separated_clusters_are_stable_with_every_method(key, geographic):
    rng = np.random.default_rng(0)
    towns = rng.normal(size=(1500, 2)) + 40 * np.eye(3)[rng.integers(3, size=1500), :2]
    values = np.vstack([towns, rng.uniform(-10, 50, (20, 2))])
    settings, geometry = CLUSTERERS[key].settings(), Geometry(geographic=geographic)
    asked = cluster(values, settings, geometry=geometry)
    scores = stability_of(*asked)
    assert scores[:3].min() > 0.8 and scores.max() <= 1 and not is_unsteady(*asked)


@pytest.mark.parametrize(
    "settings",
    [
        GecmSettings(cells=50, ddt=0.95, epsilon=1.05, min_cluster_size=5),
        GrpcSettings(cells=50, thresholds=3, min_cluster_size=5),
    ],
)
def test_chance_clumps_are_not_stable(settings):
    asked = cluster(UNIFORM, settings)
    assert np.median(stability_of(*asked)) < 0.5 and is_unsteady(*asked)


@pytest.mark.parametrize("values", [UNIFORM, np.ones((50, 2)), [[1, 2]], [[1, 2], [1, 3]]])
def test_one_cluster_of_everything_scores_nothing_and_raises_no_alarm(values):
    asked = cluster(values, GrpcSettings(cells=1, levels=0, min_cluster_size=1))
    assert stability_of(*asked).tolist() == [0] and not is_unsteady(*asked)


def test_a_few_strays_do_not_make_one_cluster_of_everything_stable():
    values = np.vstack([UNIFORM, [[3, 3], [-2, 1], [1, -2]]])
    points, found = cluster(values, GrpcSettings(cells=20, levels=0, min_cluster_size=5))
    assert found.sizes.tolist() == [len(UNIFORM)] and stability_of(points, found).tolist() == [0]


def test_an_answer_without_clusters_has_no_scores():
    asked = cluster(UNIFORM, GrpcSettings(cells=9, thresholds=1e6))
    assert not len(stability_of(*asked)) and not is_unsteady(*asked)


def test_the_order_of_rows_changes_nothing_even_among_weighted_copies():
    rng = np.random.default_rng(0)
    values = np.vstack([UNIFORM.round(2), [[1e9, 0]]])
    weights, order = rng.integers(4, size=len(values)), rng.permutation(len(values))
    settings = GrpcSettings(cells=50, thresholds=3, min_cluster_size=5)
    one = stability_of(*cluster(values, settings, weights))
    other = stability_of(*cluster(values[order], settings, weights[order]))
    assert np.array_equal(one, other)


def test_piles_are_thinned_evenly_and_counts_shrink_with_them(reruns):
    piles = np.repeat([[0, 0], [5, 0], [9, 9]], 40, axis=0)
    settings = GrpcSettings(cells=9, thresholds=36, min_cluster_size=40)
    assert stability_of(*cluster(piles, settings)) == pytest.approx([1, 1, 1])
    for points, used in reruns:
        assert np.unique(points.shown, axis=0, return_counts=True)[1].tolist() == [30] * 3
        assert used == GrpcSettings(cells=10, thresholds=(27,), min_cluster_size=30)


def test_a_rung_is_carried_as_its_density(reruns):
    points, found = cluster(blobs(2000), GrpcSettings(cells=20, levels=2, min_cluster_size=1))
    stability_of(points, found)
    assert reruns[0][1].thresholds == pytest.approx((0.75 * found.ladder[2],), rel=0.01)


def test_threads_that_ask_together_share_the_reruns(reruns):
    asked = cluster(blobs(), GrpcSettings())
    with ThreadPoolExecutor(3) as pool:
        assert len(set(pool.map(lambda _: tuple(stability_of(*asked)), range(3)))) == 1
    assert not is_unsteady(*asked) and len(reruns) == FOLDS


def test_a_plainly_steady_answer_takes_one_rerun(reruns):
    piles = np.repeat([[0, 0], [5, 0], [9, 9]], 40, axis=0)
    assert not is_unsteady(*cluster(piles, GrpcSettings(cells=9, levels=0))) and len(reruns) == 1


def test_a_reopened_project_has_the_same_scores(tmp_path):
    first = analyse(blobs(2000), method="grpc", cells=20, levels=3)
    first.save_project(tmp_path / "work.gridlens")
    again = analyse(tmp_path / "work.gridlens")
    assert np.array_equal(again.summary()["stability"], first.summary()["stability"])


def test_the_command_and_analyse_say_that_an_answer_is_unsteady(tmp_path, capsys):
    path = write_csv(tmp_path / "even.csv", "x,y", UNIFORM)
    assert analyse(path, method="grpc", cells=50, thresholds=3).unsteady
    flags = ["--method", "grpc", "--cells", "50", "--thresholds", "3"]
    assert not main([str(path), *flags, "--out", str(tmp_path / "out.csv")])
    assert "Unsteady: " in capsys.readouterr().out


def test_stability_can_be_cancelled():
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        stability_of(*cluster(blobs(), GrpcSettings()), progress)
