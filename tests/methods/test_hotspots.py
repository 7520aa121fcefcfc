import numpy as np
import pytest
from benchmarks.spot_cases import blinking, city, field, star_field
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score

from gridlens.engine import HotSpots
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Cancelled, Progress
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.hotspots.method import METHOD, HotSpotsSettings
from gridlens.engine.methods.method import Context
from gridlens.engine.methods.trace import NOISE, UNASSIGNED


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def ring(rng, n):
    points = rng.uniform(-1, 1, (2 * n, 2))
    return points[abs(np.hypot(*points.T) - 0.7) < 0.3]


BACKGROUNDS = {
    "square": lambda rng, n: rng.random((n, 2)),
    "slope": lambda rng, n: np.c_[rng.triangular(0, 1, 1, n), rng.random(n)],
    "ring": ring,
    "hill": lambda rng, n: rng.normal(size=(n, 2)),
    "slab": lambda rng, n: rng.random((n, 3)) * [1, 1, 0.2],
    "six columns": lambda rng, n: rng.random((n, 6)),
    "whole numbers": lambda rng, n: rng.integers(30, size=(n, 2)),
    "clumps": lambda rng, n: blinking(rng, rng.random((n // 4, 2)), np.zeros(n // 4))[0],
    "copies": lambda rng, n: rng.random((n // 5, 2)).repeat(5, axis=0),
}


@pytest.mark.parametrize("name", BACKGROUNDS)
def test_a_background_alone_seldom_gives_a_spot(rng, name):
    fits = [HotSpots().fit(BACKGROUNDS[name](rng, 3000)) for _ in range(20)]
    assert sum(fit.finding_ == "no hot spots" for fit in fits) >= 16


@pytest.mark.parametrize("axes", [2, 3, 6])
@pytest.mark.parametrize("slope", [False, True])
def test_spots_are_found_and_the_rest_is_noise(rng, axes, slope):
    values, truth = field(rng, axes=axes, width=0.004 * axes, slope=slope)
    found = HotSpots().fit(values)
    assert 18 <= found.n_clusters_ <= 22
    assert adjusted_rand_score(truth, found.labels_) > 0.85


def test_repeated_detections_are_not_spots(rng):
    values, truth = blinking(rng, *field(rng))
    assert adjusted_rand_score(truth, HotSpots().fit_predict(values)) > 0.75


def test_clumps_that_overlap_seldom_pass_for_spots(rng):
    draws = [blinking(rng, rng.random((1200, 2)), np.zeros(1200), 5, 0.008)[0] for _ in range(10)]
    assert sum(HotSpots().fit(values).n_clusters_ for values in draws) <= 25


def test_the_number_of_spots_among_repeats_holds_when_a_few_points_go(rng):
    values = blinking(rng, *field(rng, 20, 20, 800))[0]
    counts = [HotSpots().fit(values[rng.random(len(values)) < 0.98]).n_clusters_ for _ in range(8)]
    assert 15 <= min(counts) <= max(counts) <= min(counts) + 3


def test_counts_are_in_the_weights_as_they_were_given(rng):
    values = field(rng)[0]
    plain, tenfold = (
        HotSpots().fit(values),
        HotSpots().fit(values, sample_weight=values[:, 0] * 0 + 10),
    )
    assert tenfold.observed_ == pytest.approx(10 * plain.observed_)
    assert tenfold.expected_ == pytest.approx(10 * plain.expected_)


def test_spots_differ_in_size_and_shape(rng):
    widths = np.array([[0.004, 0.004], [0.03, 0.03], [0.04, 0.005]]).repeat(200, axis=0)
    centres = np.array([[0.2, 0.2], [0.7, 0.3], [0.5, 0.8]]).repeat(200, axis=0)
    values = np.vstack([centres + widths * rng.normal(size=(600, 2)), rng.random((3000, 2))])
    truth = np.r_[np.arange(3).repeat(200), np.full(3000, NOISE)]
    assert adjusted_rand_score(truth, HotSpots().fit_predict(values)) > 0.8


def test_a_hill_under_spots_is_background(rng):
    spots = rng.normal(0, 0.7, (6, 2)).repeat(60, axis=0) + rng.normal(0, 0.02, (360, 2))
    values = np.vstack([spots, rng.normal(size=(3000, 2)), rng.uniform(-10, 10, (3000, 2))])
    found = HotSpots().fit(values)
    assert found.n_clusters_ == 6
    assert found.cluster_sizes_.sum() < 450


def test_what_a_fields_hills_leave_over_is_no_spot():
    values, truth = star_field(np.random.default_rng(9))
    labels = HotSpots().fit_predict(values)
    assert labels.max() == 0
    assert (truth[labels == 0] == 0).mean() > 0.8


def test_each_spot_has_its_counts_and_a_p_value(rng):
    values, _ = field(rng, spots=6, each=60, background=5000)
    found = HotSpots(radius=0.02).fit(values)
    assert found.observed_.tolist() == found.cluster_sizes_.tolist()
    assert found.expected_ == pytest.approx([5000 * np.pi * 0.02**2] * 6, rel=0.35)
    assert ((found.p_values_ > 0) & (found.p_values_ < 1e-6)).all()
    assert ((found.strength_ > 0) == (found.labels_ != NOISE)).all()


def test_a_stricter_significance_keeps_fewer_spots(rng):
    values, _ = field(rng, each=9)
    loose, strict = HotSpots(significance=0.2).fit(values), HotSpots(significance=1e-3).fit(values)
    assert 0 < strict.n_clusters_ < loose.n_clusters_
    assert strict.p_values_.max() <= 1e-3 < loose.p_values_.max() <= 0.2


def test_a_radius_bounds_every_spot(rng):
    values = city(rng, 8000)
    found = HotSpots(radius=0.02).fit(values)
    assert found.n_clusters_ > 20
    for label in range(found.n_clusters_):
        assert np.ptp(values[found.labels_ == label], axis=0).max() <= 0.04


@pytest.mark.parametrize("radius", [None, 150_000])
def test_on_the_globe_a_spot_may_lie_on_the_date_line_or_a_pole(rng, radius):
    even = np.c_[rng.uniform(-180, 180, 8000), np.degrees(np.arcsin(rng.uniform(-1, 1, 8000)))]
    across = np.array([180, 10]) + rng.normal(0, 0.5, (60, 2))
    polar = np.c_[rng.uniform(-180, 180, 60), 90 - rng.rayleigh(0.5, 60)]
    values = np.vstack([across, polar, even])
    values[:, 0] = (values[:, 0] + 180) % 360 - 180
    truth = np.r_[np.arange(2).repeat(60), np.full(8000, NOISE)]
    found = HotSpots(radius, geographic=True).fit(values)
    assert adjusted_rand_score(truth, found.labels_) > 0.9


def test_weights_alone_can_make_a_spot(rng):
    values = rng.random((4000, 2))
    distances = np.hypot(*(values - 0.5).T)
    weights = 1 + 9 * np.exp(-((distances / 0.04) ** 2) / 2)
    found = HotSpots().fit(values, sample_weight=weights)
    assert found.n_clusters_ == 1
    assert distances[found.labels_ == 0].max() < 0.12


def test_threads_and_blocks_change_nothing(rng, monkeypatch):
    values, truth = field(rng, spots=3000, each=40, background=200_000, width=0.0003)
    monkeypatch.setattr(WORKERS, "threads", 1)
    alone = HotSpots().fit_predict(values)
    monkeypatch.setattr(WORKERS, "threads", 3)
    assert (HotSpots().fit_predict(values) == alone).all()
    assert adjusted_rand_score(truth, alone) > 0.9


@pytest.mark.parametrize(("scale", "shift"), [(1e-60, 0), (1e60, 0), (1, 1e6)])
def test_units_offset_and_the_order_of_rows_and_columns_change_nothing(rng, scale, shift):
    values, order = field(rng)[0], rng.permutation(2100)
    moved = HotSpots().fit_predict(values[order, ::-1] * scale + shift)
    assert adjusted_rand_score(HotSpots().fit_predict(values)[order], moved) > 0.999


@given(st.integers(0, 10**6))
def test_any_points_give_a_sound_answer(seed):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(rng.integers(1, 400), rng.integers(2, 7))).round(rng.integers(4))
    values[::3] *= rng.choice([0, 1, 1e4])
    values[:, 1] *= rng.integers(2)
    weights = rng.integers(3, size=len(values)) + np.eye(len(values))[0]
    settings = HotSpotsSettings(radius=rng.choice([None, 1e-3, 1.0, 1e6]))
    found = METHOD.run(make_points(values, None, weights), settings, Context())
    assert (found.excess.p_values <= 0.05).all()
    assert np.isfinite(found.excess.expected).all()
    assert found.trace.explain(0).reasons
    assert all(found.trace.frame_at(step).caption for step in range(found.trace.steps))


def test_the_steps_add_one_spot_each_and_every_point_has_its_reasons(rng):
    found = METHOD.run(make_points(field(rng)[0]), HotSpotsSettings(), Context())
    frames = [found.trace.frame_at(step) for step in range(found.trace.steps)]
    shown = [int((frame.labels != UNASSIGNED).sum()) for frame in frames[:-2]]
    assert shown == list(range(len(shown)))
    assert (frames[-1].labels == found.group_labels).all()
    for point, label in list(enumerate(found.labels))[::15]:
        why = found.trace.explain(point)
        assert ("is noise" if label == NOISE else f"in cluster {label},") in why.reasons[0]
        assert label == NOISE or f"holds {found.sizes[label]} points" in why.reasons[1]
        assert label == NOISE or frames[why.step].labels[found.groups[point]] == label


def test_a_cancelled_run_stops(rng):
    progress = Progress()
    progress.cancel()
    with pytest.raises(Cancelled):
        METHOD.run(make_points(field(rng)[0]), HotSpotsSettings(), Context(progress=progress))


@pytest.mark.parametrize("axes", [2, 3, 6])
def test_two_near_spots_are_two(rng, axes):
    counts = []
    for _ in range(12):
        pair = 0.5 + 0.01 * (
            rng.normal(size=(140, axes)) + 6 * np.eye(axes)[0] * (np.arange(140) % 2)[:, None]
        )
        counts.append(HotSpots().fit(np.vstack([pair, rng.random((2000, axes))])).n_clusters_)
    assert counts.count(2) >= 10


def test_crowded_spots_do_not_count_as_each_others_background(rng):
    found = HotSpots(radius=0.006).fit(field(rng, 300, 60, 5000, 0.0015)[0])
    assert np.median(found.expected_) == pytest.approx(5000 * np.pi * 0.006**2, rel=0.3)
