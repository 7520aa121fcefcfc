from itertools import pairwise

import numpy as np
import pytest
from benchmarks import density_cases, shape_cases, spot_cases
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Cancelled, Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.auto.method import METHOD, AutoSettings
from gridlens.engine.methods.auto.trace import APART, CLIMB, JOINED
from gridlens.engine.methods.method import Context
from gridlens.engine.methods.trace import NOISE, UNASSIGNED


def run(values, weights=None, geometry=None, **settings):
    return METHOD.run(make_points(values, geometry, weights), AutoSettings(**settings), Context())


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def blobs(rng):
    return shape_cases.mixture(rng, 5, 200, 7)


@pytest.mark.parametrize("n", [100, 1_000, 10_000, 100_000, 1_000_000])
@pytest.mark.parametrize("axes", [2, 3])
def test_uniform_points_and_one_gaussian_are_one_cluster(rng, n, axes):
    assert run(rng.random((n, axes))).sizes.tolist() == [n]
    assert run(rng.normal(size=(n, axes))).sizes.tolist() == [n]


@pytest.mark.parametrize(
    "make",
    [
        lambda rng: np.indices((50, 50)).reshape(2, -1).T,
        lambda rng: np.indices((50, 50)).reshape(2, -1).T * [1, 5],
        lambda rng: np.indices((300, 300)).reshape(2, -1).T,
        lambda rng: rng.integers(10, size=(5_000, 3)),
        lambda rng: (3 * rng.normal(size=(50_000, 2))).round(),
        lambda rng: np.c_[rng.integers(8, size=5_000), 8 * rng.random(5_000)],
        lambda rng: rng.random((300, 2)).repeat(20, axis=0),
        lambda rng: np.c_[rng.random(500), np.ones(500)],
        lambda rng: np.ones((500, 2)),
        lambda rng: rng.random((1, 2)),
        lambda rng: rng.random((2, 6)),
    ],
)
def test_lattices_whole_numbers_and_copies_do_not_shatter(rng, make):
    values = make(rng)
    assert run(values).sizes.tolist() == [len(values)]


def test_stacks_neither_shatter_a_blob_nor_hide_a_sparse_one(rng):
    stacks = np.repeat([[0.5, 0.5], [-0.7, -0.7]], 200, axis=0)
    values = np.vstack([rng.normal(size=(1000, 2)), stacks, 40 + 3 * rng.normal(size=(100, 2))])
    assert run(values).sizes.tolist() == [1400, 100]


def test_shapes_are_found(rng):
    cases = (make(rng) for name, make in shape_cases.CASES.items() if name != "cross")
    assert (
        np.mean([adjusted_rand_score(truth, run(values).labels) for values, truth in cases]) > 0.85
    )


@pytest.mark.parametrize("name", ["nested", "slabs", "shells", "scales", "towns"])
def test_ten_times_the_points_give_the_same_clusters(rng, name):
    values, truth = density_cases.CASES[name](200_000, rng)
    few, many = run(values[:20_000]), run(values)
    assert adjusted_rand_score(few.labels, many.labels[:20_000]) > 0.9
    assert adjusted_rand_score(truth, density_cases.scatter_lost_points(many.labels, truth)) > 0.9


def test_only_a_background_is_noise(rng, blobs):
    assert NOISE not in run(blobs[0]).labels
    values, truth = shape_cases.mixture(rng, 5, 400, 10, noise=0.3)
    noise = run(values).labels == NOISE
    assert noise[truth == 0].mean() > 0.7
    assert noise[truth > 0].mean() < 0.02


def test_a_tight_knot_is_found_on_the_slope_of_a_wide_blob(rng):
    knot = shape_cases.blob(rng, 400, (1.2, 0), 0.05)
    values, truth = shape_cases.join(rng, rng.normal(size=(6000, 2)), knot)
    assert adjusted_rand_score(truth, run(values).labels) > 0.8


def test_remote_lumpy_islands_stay_whole_until_more_detail_is_asked_for(rng):
    walks = [rng.normal(size=(2500, 2)).cumsum(axis=0) + 400 * place for place in range(4)]
    values, truth = shape_cases.join(rng, *walks)
    assert adjusted_rand_score(truth, run(values).labels) == 1
    assert len(run(values, detail=0.75).sizes) > 20


@given(st.integers(0, 10**6))
def test_row_order_changes_nothing(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rng.integers(1, 400), rng.integers(2, 7))).round(rng.integers(3))
    values[::3] *= rng.choice([0, 1, 1e4])
    weights, order = (
        rng.integers(3, size=len(values)) + np.eye(len(values))[0],
        rng.permutation(len(values)),
    )
    assert (run(values, weights).labels[order] == run(values[order], weights[order]).labels).all()


@pytest.mark.parametrize(("scale", "shift"), [(1e-6, 0), (1e6, 0), (1, 1e9)])
def test_units_and_offset_change_nothing(blobs, scale, shift):
    assert (run(blobs[0] * scale + shift).labels == run(blobs[0]).labels).all()


@pytest.mark.parametrize("n", [3_000, 50_000])
@pytest.mark.parametrize("far", [1e3, 1e100])
def test_a_far_outlier_is_noise_and_changes_nothing_else(rng, n, far):
    values, _ = density_cases.towns(n, rng)
    assert run(np.vstack([values, [far, -far]])).labels.tolist() == [*run(values).labels, NOISE]


def test_a_small_far_group_is_a_cluster(rng):
    values = np.vstack([rng.normal(size=(5000, 2)), 1e4 + rng.normal(size=(50, 2))])
    assert run(values).sizes.tolist() == [5000, 50]


def test_the_number_of_threads_changes_nothing(rng, monkeypatch):
    values, _ = density_cases.towns(300_000, rng)
    monkeypatch.setattr(WORKERS, "threads", 1)
    alone = run(values).labels
    monkeypatch.setattr(WORKERS, "threads", 3)
    assert (run(values).labels == alone).all()


def test_weights_make_the_density(rng):
    values = rng.random((6000, 2)) * [2, 1]
    weights = np.exp(-20 * ((values % 1 - 0.5) ** 2).sum(axis=1)) * (rng.random(6000) > 0.1)
    assert adjusted_rand_score(values[:, 0] > 1, run(values, weights).labels) > 0.8


def test_a_globe_has_no_edge_and_no_date_line(rng):
    sphere = Geometry(geographic=True)
    even = np.c_[rng.uniform(-180, 180, 5000), np.degrees(np.arcsin(rng.uniform(-1, 1, 5000)))]
    assert run(even, geometry=sphere).sizes.tolist() == [5000]
    places = np.vstack([shape_cases.blob(rng, 500, at, 3) for at in [(180, 10), (20, 60)]])
    places[:, 0] = (places[:, 0] + 180) % 360 - 180
    assert run(places, geometry=sphere).sizes.tolist() == [500, 500]


def test_the_slider_only_relabels_groups_and_goes_from_fewer_to_more(rng):
    points, outcome, counts = make_points(shape_cases.mixture(rng, 12, 200, 4)[0]), None, []
    for detail in (0, 0.3, 0.5, 1):
        before, settings = outcome, AutoSettings(detail=detail)
        outcome = METHOD.run(points, settings, Context(previous=before))
        assert before is None or outcome.groups is before.groups
        assert (outcome.labels == METHOD.run(points, outcome.settings, Context()).labels).all()
        counts.append(len(outcome.sizes))
    assert counts[0] < counts[1] <= counts[2] < counts[3]


def test_small_clusters_become_noise(rng):
    values = np.vstack([rng.normal(size=(300, 2)), 12 + rng.normal(size=(40, 2))])
    assert run(values, min_cluster_size=40).sizes.tolist() == [300, 40]
    assert run(values, min_cluster_size=41).sizes.tolist() == [300]


def test_a_cancelled_run_stops(blobs):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        METHOD.run(make_points(blobs[0]), AutoSettings(), Context(progress=progress))


@pytest.mark.parametrize("name", ["islands", "towns"])
def test_the_timeline_grows_from_nothing_to_the_result_and_explains_every_point(rng, name):
    outcome = run(density_cases.CASES[name](3000, rng)[0])
    trace = outcome.trace
    frames = [trace.frame_at(step) for step in range(trace.steps)]
    waiting = [(frame.labels == UNASSIGNED).sum() for frame in frames]
    assert waiting == sorted(waiting, reverse=True)
    assert waiting[0] == len(outcome.group_labels)
    assert (frames[-1].labels == outcome.group_labels).all()
    assert any("points join." in frame.caption for frame in frames)
    assert any("points stay apart." in frame.caption for frame in frames)
    assert {mark.layer for frame in frames for mark in frame.marks} == {CLIMB, JOINED, APART}
    for point, label in list(enumerate(outcome.labels))[::15]:
        why = trace.explain(point)
        assert ("is noise" if label == NOISE else f"in cluster {label},") in why.reasons[0]
        assert len(why.reasons) > 1
        assert frames[why.step].labels[outcome.groups[point]] == label


@pytest.mark.parametrize("seed", [10, 11, 26, 38, 50, 68, *range(100, 106)])
def test_a_thin_plateau_is_not_swallowed_by_the_disc_inside_it(seed):
    values, truth = density_cases.nested(5_000, np.random.default_rng(seed))
    assert adjusted_rand_score(truth, run(values).labels) > 0.85


def of_every_kind(rng):
    walks = [rng.normal(size=(1500, 2)).cumsum(axis=0) + 400 * place for place in range(4)]
    return {
        "groups": shape_cases.mixture(rng, 8, 200, 5, noise=0.05)[0],
        "blobs": blob_array(rng),
        "spots": spot_cases.field(rng)[0],
        "districts": spot_cases.city(rng, 6000),
        "islands": np.vstack(walks),
        "parts": np.vstack(
            [spot_cases.field(rng)[0], 50 + shape_cases.moons(rng, 200, 200, 0.05)[0]]
        ),
    }


KINDS = ["groups", "blobs", "spots", "districts", "islands", "parts"]


def blob_array(rng):
    places = 3.7 * np.indices((3, 3)).reshape(2, -1).T
    return np.vstack([shape_cases.blob(rng, 100, place) for place in places])


def test_it_says_what_it_saw(rng):
    assert run(shape_cases.mixture(rng, 4, 200, 7)[0]).finding == "groups"
    assert run(spot_cases.field(rng)[0]).finding == "spots on a background"
    assert run(rng.random((2000, 2))).finding == "no structure"
    few = run(rng.random((7, 2)))
    assert few.finding == "too few points to tell"
    assert few.notices


@pytest.mark.parametrize("slope", [False, True])
@pytest.mark.parametrize("repeats", [1, 4])
def test_spots_on_a_background_come_with_noise(rng, slope, repeats):
    values, truth = spot_cases.blinking(rng, *spot_cases.field(rng, slope=slope), repeats)
    assert adjusted_rand_score(truth, run(values).labels) > 0.75


def test_two_spots_among_repeats_come_with_noise(rng):
    values, truth = spot_cases.blinking(rng, *spot_cases.field(rng, 2, 100, 500, 0.012))
    labels = run(values).labels
    assert adjusted_rand_score(truth, labels) > 0.8
    assert (labels[truth < 0] < 0).mean() > 0.9


def test_a_knot_in_five_columns_stands_out_of_its_field(rng):
    values = np.vstack([rng.normal(size=(6000, 5)), 0.5 + 0.08 * rng.normal(size=(120, 5))])
    assert adjusted_rand_score(np.arange(6120) >= 6000, run(values).labels) > 0.9


def test_an_array_of_overlapping_blobs_is_resolved(rng):
    assert len(run(blob_array(rng)).sizes) == 9


def test_a_thin_gap_parts_a_disc_from_its_ring(rng):
    values = shape_cases.disc(rng, 3000, (0, 0), 1)
    radii = np.hypot(*values.T)
    kept = abs(radii - 0.55) > 0.045
    assert adjusted_rand_score(radii[kept] > 0.55, run(values[kept]).labels) > 0.98


def test_a_long_dense_band_is_not_cut_across(rng):
    values = rng.random((100_000, 2)) * [10, 1]
    values[:50_000, 1] = 0.45 + values[:50_000, 1] / 10
    assert np.bincount(run(values).labels[:50_000] + 1).max() > 48_000


def test_strays_are_noise(rng):
    strays = 10 * np.array([[1, 0], [0, -1.2], [-0.8, 0.8]])
    labels = run(np.vstack([rng.normal(size=(500, 2)), strays])).labels
    assert labels.tolist() == [0] * 500 + [NOISE] * 3


@pytest.mark.parametrize("error", [0, 1e-4])
@pytest.mark.parametrize("copies", [2, 5, 30])
def test_copies_do_not_shatter_blobs(rng, copies, error):
    values, truth = shape_cases.mixture(rng, 5, 80, 9)
    values = values.repeat(copies, axis=0) + rng.normal(0, error, (len(truth) * copies, 2))
    assert adjusted_rand_score(truth.repeat(copies), run(values).labels) > 0.95


def test_a_few_piles_are_clusters(rng):
    assert run(rng.random((3, 2)).repeat(30, axis=0)).sizes.tolist() == [30, 30, 30]


@pytest.mark.parametrize(("count", "each"), [(400, 25), (2_000, 50), (30_000, 12)])
def test_many_small_clusters_are_all_found(rng, count, each):
    side = int(np.ceil(count**0.5))
    places = np.indices((side, side)).reshape(2, -1).T[:count] + rng.uniform(-0.2, 0.2, (count, 2))
    found = run(places.repeat(each, axis=0) + rng.normal(0, 0.03, (count * each, 2)))
    assert len(found.sizes) == pytest.approx(count, rel=0.01)
    assert adjusted_rand_score(np.arange(count).repeat(each), found.labels) > 0.97


def test_a_remote_swarm_is_in_no_district(rng):
    values = spot_cases.city(rng, 6000)
    labels = run(np.vstack([values, rng.normal((20, -9), 0.02, (25, 2))])).labels
    assert not set(labels[6000:]) & set(labels[:6000]) - {NOISE}


def test_a_map_keeps_its_districts_when_it_is_turned_or_thinned(rng):
    values, kept = spot_cases.city(rng, 10_000), rng.random(10_000) < 0.9
    found = run(values)
    assert 3 <= len(found.sizes) <= 8
    assert adjusted_rand_score(found.labels, run(values @ [[0.8, 0.6], [-0.6, 0.8]]).labels) > 0.93
    assert adjusted_rand_score(found.labels[kept], run(values[kept]).labels) > 0.85


@pytest.mark.parametrize("kind", KINDS)
def test_column_order_and_distant_points_change_nothing(rng, kind):
    values = of_every_kind(rng)[kind]
    labels, turns = run(values).labels, np.linspace(0, 6, 3000)
    assert (run(values[:, ::-1]).labels == labels).all()
    curve = np.ptp(values) * np.c_[8 + np.cos(turns), np.sin(turns)] + values.max()
    beside = run(np.vstack([values, curve])).labels[: len(values)]
    assert adjusted_rand_score(labels, beside) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_more_detail_only_splits_or_trims_and_every_part_of_the_slider_acts(rng, kind):
    points, outcomes = make_points(of_every_kind(rng)[kind]), [None]
    for detail in np.linspace(0, 1, 11):
        outcomes.append(
            METHOD.run(points, AutoSettings(detail=detail), Context(previous=outcomes[-1]))
        )
    labels = [outcome.labels for outcome in outcomes[1:]]
    for coarse, fine in pairwise(labels):
        inside = fine != NOISE
        assert (coarse[inside] != NOISE).all()
        assert len(np.unique(np.c_[fine, coarse][inside], axis=0)) == fine.max() + 1
    for one, other in pairwise([labels[at] for at in (0, 3, 5, 7, 10)]):
        assert adjusted_rand_score(one, other) < 1


def test_levels_mark_islands_and_the_foci_inside_them(rng):
    cells = [
        spot_cases.field(rng, 12, 80, 400, 0.012)[0] * [1, 0.5] + [4 * place, place % 2]
        for place in range(5)
    ]
    found = run(np.vstack(cells))
    levels = found.levels(Progress())
    assert (levels[0].detail, levels[0].clusters) == (0.5, 5)
    assert 45 <= levels[-1].clusters <= 65
    for level in levels:
        assert len(run(np.vstack(cells), detail=level.detail).sizes) == level.clusters


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("detail", [0.2, 0.5, 0.95])
def test_every_kind_has_steps_reasons_and_strengths(rng, kind, detail):
    found = run(of_every_kind(rng)[kind], detail=detail)
    trace, strength = found.trace, found.strength()
    assert ((strength > 0) == (found.labels != NOISE)).all()
    assert strength.max() <= 1
    for step in {*trace.chapters, *range(0, trace.steps, trace.steps // 20 + 1)}:
        frame = trace.frame_at(step)
        assert frame.caption
        assert frame.labels.shape == found.group_labels.shape
    for point, label in list(enumerate(found.labels))[::97]:
        why = trace.explain(point)
        assert ("is noise" if label == NOISE else f"in cluster {label},") in why.reasons[0]
        assert 0 <= why.step < trace.steps
