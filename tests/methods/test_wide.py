"""More than six columns: the features, the neighbours, the map, and Auto's communities."""

import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from reference import wide as plain
from scipy.spatial.distance import pdist
from sklearn.manifold import trustworthiness
from sklearn.metrics import adjusted_rand_score

from gridlens.engine import GECM, AutoCluster, GridLensError
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import UNWATCHED, Cancelled, Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.methods.auto import communities
from gridlens.engine.methods.auto.method import METHOD, AutoSettings
from gridlens.engine.methods.method import Context
from gridlens.engine.spatial import landmarks, layout
from gridlens.engine.spatial.placing import place_points


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def mixture(rng, count=900, groups=5, columns=20, apart=7.0):
    truth = rng.integers(groups, size=count)
    centres = np.linalg.qr(rng.normal(size=(columns, columns)))[0][:groups] * apart / np.sqrt(2)
    return centres[truth] + rng.normal(size=(count, columns)), truth


def features(values, **choices):
    return place_points(values, Geometry(map="components", **choices)).wide


@pytest.mark.parametrize("scale", [False, True])
def test_features_keep_the_distances_of_the_tamed_columns(rng, scale):
    values = rng.standard_t(2, (300, 12)) * rng.uniform(1, 2, 12)
    assert_allclose(
        pdist(features(values, scale=scale).rows), pdist(plain.tamed(values, scale)), 1e-4
    )


def test_very_many_columns_keep_their_leading_components(rng):
    values = rng.normal(size=(400, 10)) @ rng.normal(size=(10, 4096)) + rng.normal(size=(400, 4096))
    rows, whole = features(values, scale=False).rows, plain.tamed(values, False)
    expected = np.linalg.svd(whole - whole.mean(axis=0), compute_uv=False)
    assert_allclose(np.linalg.norm(rows, axis=0)[:10], expected[:10], 1e-3)
    with pytest.raises(GridLensError, match="4,096"):
        features(np.zeros((3, 4097)))


def test_only_columns_in_unlike_units_are_scaled(rng):
    values = mixture(rng)[0]
    components = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)[0]
    assert not features(values).features.scaled
    assert features(values * 2.0 ** np.arange(20)).features.scaled
    assert not features(components / np.arange(1, 21)).features.scaled


@pytest.mark.parametrize("scale", [None, True])
def test_no_heavy_tailed_or_nearly_constant_column_rules(rng, scale):
    values, truth = mixture(rng, apart=9)
    odd = np.c_[rng.standard_cauchy(900), rng.lognormal(0, 4, 900), rng.random(900) < 0.004]
    labels = AutoCluster(scale=scale).fit_predict(np.c_[values, odd, np.ones(900)])
    assert adjusted_rand_score(truth, labels) > 0.95


def test_cosine_ignores_the_lengths_of_rows(rng):
    values, truth = mixture(rng, apart=10)
    stretched = values * rng.lognormal(0, 2, (900, 1))
    assert adjusted_rand_score(truth, AutoCluster(cosine=True).fit_predict(stretched)) > 0.95


@pytest.mark.parametrize("columns", [7, 16, 33])
def test_the_nearest_rows_are_exact(rng, columns):
    places, queries = (rng.normal(size=(n, columns)).astype(np.float32) for n in (300, 1100))
    near, distances = landmarks.nearest_rows(places, queries, 9, UNWATCHED)
    expected = plain.nearest(places, queries, 9)
    assert_array_equal(near, expected[0])
    assert_allclose(distances, expected[1], 1e-5)


def test_of_equally_near_rows_the_first_win(rng):
    places, queries = (rng.integers(3, size=(n, 9)).astype(np.float32) for n in (700, 200))
    near = landmarks.nearest_rows(places, queries, 25, UNWATCHED)[0]
    assert_array_equal(near, plain.nearest(places, queries, 25)[0])


def test_the_descent_pulls_along_links_and_pushes_at_random(rng):
    places = rng.normal(0, 5, (40, 2))
    near = plain.nearest(*[rng.normal(size=(40, 8))] * 2, 20)[0].astype(np.int32)
    expected = plain.descend(near, places, 297, 299, layout.EPOCHS)
    layout._descend(near, places, 297, 299)
    assert_allclose(places, expected)


@pytest.fixture
def graph(rng):
    places = mixture(rng, 500, 3, 8, 5)[0]
    near = plain.nearest(places, places, 11)[0].astype(np.int32)
    masses = rng.uniform(0.5, 2, 500)
    links = communities.shared_neighbours(near, masses)
    return places, masses, links, plain.shared_neighbours(near, masses)


def test_links_weigh_as_their_shared_neighbours(graph):
    *_, links, weights = graph
    assert_array_equal([links.one, links.two], weights.nonzero())
    assert_allclose(links.weights, weights[weights > 0])


def test_no_two_communities_gain_modularity_by_joining(graph):
    *_, links, weights = graph
    found = communities.louvain(links, 500)
    best, names = plain.modularity(weights, found), range(found.max() + 1)
    joined = [np.where(found == one, two, found) for one in names for two in names[:one]]
    assert best > 2 / 3  # the most that the three groups themselves could reach
    assert best > max(plain.modularity(weights, other) for other in joined)


def test_communities_join_unless_their_border_stands(graph):
    places, masses, links, weights = graph
    found = communities.louvain(links, 500)
    crossed, standing = communities.join(links, found, places, masses, UNWATCHED)
    groups, scores = plain.join(weights, places, masses, found)
    assert len(scores) > 2
    assert len(standing) > 1
    assert_allclose(crossed["score"], scores, 1e-5)
    for border in standing:
        sides = (groups == groups[border[end]] for end in ("start", "end"))
        assert_allclose(border["score"], plain.score(weights, places, masses, *sides), 1e-5)


def test_rows_at_a_border_settle_in_the_likeliest_group(graph, monkeypatch):
    places, masses, links, weights = graph
    monkeypatch.setattr(communities, "SETTLINGS", 0)
    given = communities.louvain(links, 500).astype(np.int64)
    voted = communities.settle(links, given, places, masses, UNWATCHED)
    monkeypatch.setattr(communities, "SETTLINGS", 1)
    settled = communities.settle(links, given, places, masses, UNWATCHED)
    assert (settled != voted).any()
    assert_array_equal(settled, plain.settle(weights, places, masses, voted))


def test_damping_caps_the_variance_within_communities(rng):
    groups, values = np.arange(900) % 3, rng.normal(size=(900, 10))
    assert communities.damping(values + 9 * np.eye(10)[groups], groups) is None
    values[:, :4] += 5 * rng.normal(size=(900, 1))
    within = values - [values[groups == own].mean(axis=0) for own in groups]
    before = np.linalg.eigvalsh(np.cov(within.T))
    after = np.linalg.eigvalsh(np.cov((within @ communities.damping(values, groups)).T))
    assert_allclose(after, before.clip(max=2 * before.mean()))


def test_weights_make_groups_in_an_even_cloud(rng):
    values = rng.normal(size=(2000, 8)) * [2, *[1] * 7]
    weights = np.exp(-((np.abs(values[:, 0]) - 2.5) ** 2))
    assert AutoCluster(scale=False).fit(values).n_clusters_ == 1
    labels = AutoCluster(scale=False).fit(values, sample_weight=weights).labels_
    heavy = weights > 0.1
    assert adjusted_rand_score(values[heavy, 0] > 0, labels[heavy]) > 0.98


def test_copies_tell_groups_among_yes_or_no_columns(rng):
    truth = rng.integers(2, size=6000)
    values = (truth[:, None] ^ (rng.random((6000, 8)) < 0.15)).astype(float)
    assert adjusted_rand_score(truth, AutoCluster().fit_predict(values)) > 0.9


@pytest.mark.parametrize("columns", [8, 12])
def test_independent_yes_or_no_columns_do_not_shatter(rng, columns):
    values = rng.random((3000, columns)) < rng.uniform(0.15, 0.5, columns)
    assert AutoCluster(map="components").fit(values.astype(float)).n_clusters_ == 1


@pytest.mark.parametrize("count", [100, 1000, 6000])
@pytest.mark.parametrize("decay", [0, 1])
def test_one_gaussian_in_30_columns_is_one_cluster(rng, count, decay):
    values = rng.normal(size=(count, 30)) / np.arange(1, 31) ** decay
    found = AutoCluster(scale=False, map="components").fit(values)
    assert (found.n_clusters_, found.finding_) == (1, "no structure")


@pytest.mark.parametrize("most", [300, 20_000])
def test_groups_are_found_mapped_and_predicted(rng, monkeypatch, most):
    monkeypatch.setattr(landmarks, "LANDMARKS", most)
    values, truth = mixture(rng, 1500, apart=9)
    found = pickle.loads(pickle.dumps(AutoCluster().fit(values[:1200])))
    assert adjusted_rand_score(truth, found.predict(values)) > 0.97
    assert_array_equal(found.predict(values[:1200]), found.labels_)
    assert (found.predict(rng.choice([-30, 30], (50, 20))) == -1).mean() > 0.9
    assert trustworthiness(values[:1200], found.map_) > 0.9
    assert 0 < found.strength_.min() < found.strength_.max() == 1
    assert adjusted_rand_score(truth[:1200], GECM().fit_predict(values[:1200])) > 0.85


def test_strays_are_noise_and_a_far_pile_is_a_cluster(rng):
    values = mixture(rng, apart=9)[0]
    far = rng.choice([-30.0, 30.0], (4, 20))
    labels = AutoCluster().fit_predict(np.vstack([values, far, far[[0] * 20]]))
    assert labels[900:904].tolist() == [5, -1, -1, -1]
    assert labels[:900].min() == 0


@pytest.mark.parametrize("most", [300, 20_000])
def test_order_and_threads_change_nothing(rng, monkeypatch, most):
    monkeypatch.setattr(landmarks, "LANDMARKS", most)
    values, rows = mixture(rng, 2500, apart=4)[0], rng.permutation(2500)
    first = AutoCluster().fit(values)
    monkeypatch.setattr(WORKERS, "threads", 1)
    second = AutoCluster().fit(rng.permutation(values[rows], axis=1))
    assert adjusted_rand_score(first.labels_[rows], second.labels_) == 1
    assert_allclose(first.map_[rows], second.map_)


def test_more_detail_only_splits_and_every_step_is_told(rng):
    points = place_points(mixture(rng, apart=5)[0], Geometry())
    cuts = [METHOD.run(points, AutoSettings(detail=at), Context()) for at in (0, 0.3, 0.5, 0.7, 1)]
    for coarse, fine in pairwise(cuts):
        assert len(coarse.sizes) < len(fine.sizes)
        assert all(len({*coarse.labels[fine.labels == one]}) == 1 for one in range(len(fine.sizes)))
    trace = cuts[2].trace
    assert all(trace.frame_at(step).caption for step in range(trace.steps))
    assert "links to its neighbours" in trace.explain(0).reasons[-1]


def test_the_map_is_shown_as_it_sharpens_and_can_be_cancelled(rng):
    class Impatient(Progress):
        def report(self, stage, fraction=None):
            if stage == "Drawing the map" and fraction > 0.3:
                self.cancel()
            super().report(stage, fraction)

    with pytest.raises(Cancelled):
        place_points(mixture(rng)[0], Geometry(), progress=(progress := Impatient()))
    assert progress.preview.shape == (900, 2)


@given(st.integers(1, 40), st.integers(1, 3), st.integers(1, 8), st.booleans(), st.integers(0, 99))
def test_any_small_table_gets_labels_and_a_map(count, kinds, copies, cosine, seed):
    values = np.random.default_rng(seed).integers(kinds, size=(count, 8)).repeat(copies, axis=0)
    found = AutoCluster(cosine=cosine).fit(values)
    assert np.isfinite(found.map_).all()
    assert_array_equal(found.predict(values), found.labels_)
    assert np.isfinite(found.strength_).all()
