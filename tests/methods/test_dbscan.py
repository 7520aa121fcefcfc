import pickle
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.dbscan import dbscan
from sklearn import cluster
from sklearn.metrics import adjusted_rand_score

from gridlens.engine import DBSCAN
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import UNWATCHED
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.data.sphere import EARTH_RADIUS
from gridlens.engine.methods.dbscan.distances import neighbour_curve
from gridlens.engine.methods.dbscan.method import DbscanSettings, run_dbscan
from gridlens.engine.methods.method import Context
from gridlens.engine.methods.trace import UNASSIGNED
from gridlens.engine.spatial.core_distance import core_distances
from gridlens.engine.spatial.space_time import with_time


def scene(seed, count=600, axes=2, groups=6):
    """Groups of width 1 in a box of 30, and a third of the points anywhere."""
    random = np.random.default_rng(seed)
    centres = random.uniform(0, 30, (groups, axes))
    places = centres[random.integers(groups, size=count)] + random.normal(size=(count, axes))
    places[: count // 3] = random.uniform(0, 30, (count // 3, axes))
    return places


def assert_same(labels, expected):
    assert np.array_equal(labels < 0, expected < 0)
    pairs = np.unique(np.column_stack([labels, expected]), axis=0)
    assert len(pairs) == len(np.unique(labels)) == len(np.unique(expected))


def assert_follows_the_rule(places, eps, least, weights=None):
    found = DBSCAN(eps, least).fit(places, sample_weight=weights)
    labels, core = dbscan(places, eps, least, weights)
    assert np.array_equal(found.core_sample_indices_, np.flatnonzero(core))
    assert_same(found.labels_, labels)
    assert np.array_equal(found.predict(places), found.labels_)


def assert_as_scikit_learn(found, theirs):
    core = theirs.core_sample_indices_
    assert len(core) and np.array_equal(found.core_sample_indices_, core)
    assert np.array_equal(found.labels_ < 0, theirs.labels_ < 0)
    assert_same(found.labels_[core], theirs.labels_[core])


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(0, 10**6),
    st.sampled_from([1, 2, 30, 500]),
    st.sampled_from([2, 3, 5]),
    st.sampled_from([0.3, 1.0, 2.0, 5.0, 100.0]),
    st.integers(1, 25),
    st.booleans(),
    st.booleans(),
)
def test_it_follows_the_rule(seed, count, axes, eps, least, whole, weighted):
    places = scene(seed, count, axes)
    weights = np.random.default_rng(seed).integers(0, 4, count) + (count < 3) if weighted else None
    assert_follows_the_rule(places.round() if whole else places, eps, least, weights)


@pytest.mark.parametrize("far", [1e5, 1e9, 1e13, 1e90])
def test_far_points_and_a_tiny_eps_change_nothing(far):
    places = np.vstack([scene(1), [[far, -far]] * 5, [[np.nextafter(far, 0), -far]], [[-far, 0]]])
    assert_follows_the_rule(places, 0.5, 5)
    assert_follows_the_rule(np.vstack([places, places[::2] + 1e-11]), 2e-11, 2)


@pytest.mark.parametrize(("gap", "count"), [(0.999, 1), (1.001, 2)])
def test_crowded_cells_are_linked_only_by_a_true_pair(gap, count):
    along = np.random.default_rng(0).uniform(0, 3, (2, 100_000, 1))
    stripes = np.vstack([along[0] * [1, 1], along[1] * [1, 1] + np.array([1, -1]) * gap / 2**0.5])
    assert DBSCAN(1, 5).fit(stripes).n_clusters_ == count


def test_equal_weights_count_as_they_are_and_fractions_add_up():
    places = np.zeros((10, 2))
    assert DBSCAN(1, 30).fit(places, sample_weight=[3] * 10).n_clusters_ == 1
    assert DBSCAN(1, 31).fit(places, sample_weight=[3] * 10).n_clusters_ == 0
    assert DBSCAN(1, 1).fit(places, sample_weight=[0.1] * 10).n_clusters_ == 1


@pytest.mark.parametrize(("axes", "eps"), [(2, 0.06), (3, 0.4)])
def test_core_points_and_noise_are_those_of_scikit_learn(axes, eps, monkeypatch):
    monkeypatch.setattr(WORKERS, "threads", 5)
    places = scene(2, 60_000, axes, groups=30)
    weights = np.random.default_rng(0).integers(1, 4, len(places))
    theirs = cluster.DBSCAN(eps, min_samples=6).fit(places, sample_weight=weights)
    assert_as_scikit_learn(DBSCAN(eps, 6).fit(places, sample_weight=weights), theirs)


@pytest.mark.parametrize(
    ("corner", "degrees", "metres"),
    [((13, 52), 0.01, 20), ((170, -10), 20, 50e3), ((0, 80), 10, 9e3), ((-60, -60), 140, 300e3)],
)
def test_distance_is_that_over_the_globe(corner, degrees, metres):
    places = scene(3, 3000).clip(0, 30) / 30 * degrees + corner
    places[:, 0] = (places[:, 0] + 180) % 360 - 180
    theirs = cluster.DBSCAN(metres / EARTH_RADIUS, metric="haversine")
    found = DBSCAN(f"{metres / 1000} km", 5, geographic=True).fit(places)
    assert_as_scikit_learn(found, theirs.fit(np.radians(places[:, ::-1])))
    assert np.array_equal(pickle.loads(pickle.dumps(found)).predict(places), found.labels_)


@pytest.mark.parametrize("seed", range(4))
def test_neighbours_are_near_in_both_space_and_time(seed):
    places = scene(seed, 900, 3).round(seed % 2)
    found = DBSCAN(2, 8, time=0, time_window=1).fit(places)
    labels, core = dbscan(places[:, 1:], 2, 8, times=places[:, 0], window=1)
    assert np.array_equal(found.core_sample_indices_, np.flatnonzero(core))
    assert_same(found.labels_, labels)
    assert np.array_equal(found.predict(places), found.labels_)


def test_labels_ignore_the_order_of_rows_and_the_number_of_threads(monkeypatch):
    places = scene(4, 250_000, groups=200).round(2)
    order = np.random.default_rng(0).permutation(len(places))
    first = DBSCAN().fit(places)
    monkeypatch.setattr(WORKERS, "threads", 1)
    assert np.array_equal(DBSCAN().fit_predict(places[order]), first.labels_[order])


def test_a_new_point_needs_a_core_point_within_eps():
    found = DBSCAN(1, 3).fit([[0, 0], [1, 0], [2, 0]])
    assert found.predict([[1, 1], [1, 1.001], [2.1, 0]]).tolist() == [0, -1, -1]


def test_the_curve_is_the_eps_at_which_each_point_turns_core():
    places, weights = scene(5, 400, 3).round(1), np.arange(400) % 3
    flat = make_points(places[:, :2], weights=weights)
    for points in flat, with_time(flat, places[:, 2], 2.0, "", UNWATCHED)[0]:
        curve = neighbour_curve(points, 7, UNWATCHED)
        for eps in 0.33, 1.01, 4.01:
            core = run_dbscan(
                points, DbscanSettings(eps=eps, min_samples=7), Context()
            ).core_points()
            assert np.count_nonzero(curve <= eps) == len(core)


def test_the_suggested_eps_finds_groups_in_a_little_noise():
    random = np.random.default_rng(0)
    truth = np.r_[np.repeat(range(4), 500), [-1] * 100]
    places = truth[:, None] * [12, 7] + random.normal(size=(len(truth), 2))
    places[truth < 0] = random.uniform(-5, 45, (100, 2))
    found = DBSCAN(unit="nm").fit(places * 1000)
    assert found.settings_.eps.endswith((" nm", " µm"))
    assert adjusted_rand_score(truth, found.labels_) > 0.9


@pytest.mark.parametrize("molecules", [2400, 12_000])  # the second is more than is tried
def test_the_suggested_eps_keeps_clumpy_bands_of_unequal_density_whole(molecules):
    random = np.random.default_rng(0)
    bands = np.repeat(range(3), [molecules, molecules // 2, molecules // 4])
    places = random.uniform(0, (5, 1), (len(bands), 2)) + bands[:, None] * [0, 4]
    blinks = random.geometric(0.2, len(bands))
    found = DBSCAN().fit(random.normal(places.repeat(blinks, axis=0), 0.01))
    assert found.n_clusters_ == 3
    assert adjusted_rand_score(bands.repeat(blinks), found.labels_) > 0.99


def test_the_suggested_eps_leaves_a_heavy_background_out():
    random = np.random.default_rng(0)
    spots = random.normal(np.indices((3, 3)).reshape(2, -1).T.repeat(60, axis=0), 0.03)
    found = DBSCAN().fit(np.vstack([spots, random.uniform(-0.5, 2.5, (2500, 2))]))
    assert found.n_clusters_ == 9
    assert (found.labels_[len(spots) :] < 0).mean() > 0.9


@pytest.mark.parametrize("window", [0.0, 0.001, 3.0])
def test_thinning_changes_no_core_distance(monkeypatch, window):
    random = np.random.default_rng(0)
    places, weights = random.standard_t(2, (20_000, 3)).round(2), random.integers(3, size=20_000)
    measure = partial(core_distances, places, weights.astype(float), 9, window, UNWATCHED)
    whole = measure()
    monkeypatch.setattr("gridlens.engine.spatial.core_distance._MANY", 0)
    assert np.array_equal(measure(), whole)


@pytest.mark.parametrize("places", [[[1, 2]], [[1, 2]] * 50, [[0, 0], [9, 9]] * 400])
def test_eps_is_suggested_for_mere_copies_too(places):
    assert DBSCAN().fit(places).n_clusters_ == (len(places) > 1) * len(np.unique(places, axis=0))


@pytest.mark.parametrize("geographic", [False, True])
def test_the_steps_only_add_points_and_each_is_explained_where_it_joins(geographic):
    points = make_points(
        scene(6, 300) / (100 if geographic else 1), Geometry(geographic=geographic)
    )
    asked = DbscanSettings(eps=1000 if geographic else 1, min_samples=5)
    found = run_dbscan(points, asked, Context())
    trace = found.trace
    frames = [trace.frame_at(step) for step in range(trace.steps)]
    shown = np.array([frame.labels[found.groups] for frame in frames])
    assert ((shown == UNASSIGNED) | (shown == found.labels)).all()
    assert (np.diff((shown != UNASSIGNED).astype(int), axis=0) >= 0).all()
    joined, core = (shown != UNASSIGNED).argmax(axis=0), found.core_points()
    for point in range(len(points)):
        why = trace.explain(point)
        assert why.step == joined[point]
        assert ("So it is a core point." in why.reasons) == (point in core)
    for working in filter(None, (frame.working for frame in frames)):
        if "d" in working.quantities:
            assert working.quantities["d"].value <= working.quantities["eps"].value
    clusters = [trace.chapter(at).cluster for at in range(len(trace.chapters))]
    assert clusters == [None, *range(len(found.sizes)), None, None]
    assert 3 <= trace.jump(2, "ring", 1) < trace.chapters[2]
