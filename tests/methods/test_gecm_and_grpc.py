"""What both methods promise, with their suggested settings."""

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import UNWATCHED, Cancelled
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.gecm import method as gecm
from gridlens.engine.methods.grpc import method as grpc
from gridlens.engine.methods.method import Context
from gridlens.engine.methods.suggest.islands import PATCHES, _mark_inside, find_islands
from gridlens.engine.methods.suggest.sample import draw_sample
from gridlens.engine.methods.trace import UNASSIGNED
from gridlens.engine.spatial.rand_index import agreements


@pytest.fixture(params=[gecm.METHOD, grpc.METHOD], ids=lambda method: method.key)
def method(request):
    return request.param


def run(method, values, geometry=None, weights=None, **settings):
    points = make_points(values, geometry, weights)
    return method.run(points, method.settings(**settings), Context())


def blobs(count, axes=2, noise=0.04):
    rng = np.random.default_rng(count)
    truth = rng.integers(4, size=count)
    values = rng.normal(size=(count, axes))
    values[:, :2] += 11 * np.column_stack([truth // 2, truth % 2])
    stray = rng.random(count) < noise
    values[stray] = rng.uniform(-6, 17, (stray.sum(), axes))
    return values, np.where(stray, -1, truth)


def lattice(*shape):
    return np.indices(shape).reshape(len(shape), -1).T


@pytest.mark.parametrize(
    ("count", "axes"), [(400, 2), (4000, 2), (300_000, 2), (30_000, 3), (2000, 6)]
)
def test_blobs_in_noise_are_found_and_the_resolved_settings_find_them_again(method, count, axes):
    values, truth = blobs(count, axes)
    result = run(method, values)
    assert len(result.sizes) == 4
    assert adjusted_rand_score(truth, result.labels) > 0.9
    assert np.array_equal(run(method, values, **result.settings.given()).labels, result.labels)


@pytest.mark.parametrize("count", [4000, 300_000])
def test_blobs_rounded_to_half_their_width_are_found_in_any_row_order(method, count):
    values, truth = blobs(count)
    values = np.rint(2 * values)
    labels = run(method, values).labels
    assert adjusted_rand_score(truth, labels) > 0.9
    assert np.array_equal(run(method, values[::-1]).labels, labels[::-1])


@pytest.mark.parametrize("width", [1, 2, 5])
@pytest.mark.parametrize("count", [1000, 30_000])
def test_a_rounded_gaussian_stays_whole(method, count, width):
    values = np.random.default_rng(1).normal(size=(count, 2))
    assert len(run(method, np.rint(width * values)).sizes) == 1


def test_a_placeholder_in_many_rows_leaves_the_others_alone(method):
    values, _ = blobs(4000)
    labels = run(method, np.vstack([values, np.full((600, 2), -9999)])).labels
    assert np.array_equal(labels[:4000], run(method, values).labels)


def test_a_given_setting_is_kept_and_the_rest_suit_it(method):
    values, truth = blobs(4000)
    result = run(method, values, cells=(30, 32))
    assert result.settings.cells == (30, 32)
    assert adjusted_rand_score(truth, result.labels) > 0.9


@pytest.mark.parametrize("count", [2000, 40_000])
def test_row_order_units_offset_and_a_far_outlier_change_nothing(method, count):
    values, _ = blobs(count)
    labels = run(method, values).labels
    order = np.random.default_rng(0).permutation(count)
    assert np.array_equal(run(method, values[order]).labels, labels[order])
    for moved in values * 1e-6, values * 1e6, values + 1e9:
        assert np.array_equal(run(method, moved).labels, labels)
    assert run(method, np.vstack([values, [[1e9, -1e12]]])).labels.tolist() == [*labels, -1]


def test_the_number_of_threads_changes_nothing(method, monkeypatch):
    values = blobs(900_000)[0].round(2)
    labels = run(method, values).labels
    for threads in 1, 5:
        monkeypatch.setattr(WORKERS, "threads", threads)
        assert np.array_equal(run(method, values).labels, labels)


@pytest.mark.parametrize("count", [2000, 40_000])
def test_weights_count_as_density_at_any_scale(method, count):
    values, truth = blobs(count, noise=0)
    weights = np.random.default_rng(0).uniform(1, 2, count) * (truth != 3)
    labels = run(method, values, weights=weights).labels
    assert adjusted_rand_score(truth[truth != 3], labels[truth != 3]) > 0.95
    assert (labels[truth == 3] == -1).mean() > 0.9
    assert np.array_equal(
        run(method, values[::-1], weights=weights[::-1] * 1e3).labels[::-1], labels
    )


ONE_CLUSTER = {
    "uniform": lambda rng: rng.random((3000, 2)),
    "gaussian": lambda rng: rng.normal(size=(50_000, 2)),
    "tight blob": lambda rng: 5 + rng.normal(size=(20_000, 2)) * 1e-9,
    "lattice": lambda rng: lattice(60, 40) * [0.1, 0.7],
    "turned lattice": lambda rng: lattice(150, 150) @ [[0.8, 0.6], [-0.6, 0.8]],
    "integers": lambda rng: rng.integers(12, size=(30_000, 3)),
    "one integer column": lambda rng: rng.uniform(0, 10, (3000, 2)) // [1, 1e-6] * [1, 1e-6],
    "repeated rows": lambda rng: rng.random((300, 2)).repeat(50, axis=0),
    "near copies": lambda rng: rng.random((300, 2)).repeat(6, 0) + rng.normal(0, 1e-5, (1800, 2)),
    "500 copies": lambda rng: np.ones((500, 2)),
    "constant column": lambda rng: rng.random((1000, 2)) * [1, 0],
    "one row": lambda rng: [[1, 2]],
    "two rows": lambda rng: [[0, 0], [1e6, 1e6]],
}


@pytest.mark.parametrize("name", ONE_CLUSTER)
def test_data_without_structure_does_not_shatter(method, name):
    result = run(method, ONE_CLUSTER[name](np.random.default_rng(0)))
    assert len(result.sizes) == 1
    assert (result.labels == 0).mean() > 0.98


def test_stacks_neither_shatter_a_blob_nor_hide_a_sparse_one(method):
    rng = np.random.default_rng(0)
    stacks = [[0.3, 0.2]] * 200 + [[-0.6, 0.1]] * 200
    values = np.vstack([rng.normal(size=(600, 2)), stacks, rng.normal(25, 3, (100, 2))])
    assert adjusted_rand_score(np.arange(1100) < 1000, run(method, values).labels) > 0.95


def small_clusters(count, size, axes=2, spacing=20):
    rng = np.random.default_rng(count)
    sites = lattice(*[int((3 * count) ** (1 / axes)) + 1] * axes)
    centres = spacing * (rng.permutation(sites)[:count] + rng.uniform(-0.15, 0.15, (count, axes)))
    truth = np.arange(count).repeat(size)
    return centres[truth] + rng.normal(size=(len(truth), axes)), truth


@pytest.mark.parametrize(
    "shape",
    [(100, 10), (2000, 50), (30_000, 10), (500, 1000), (3000, 30, 3), (2000, 30, 2, 10_000)],
)
def test_many_small_clusters_are_all_found_in_any_row_order(method, shape):
    values, truth = small_clusters(*shape)
    result = run(method, values)
    assert len(result.sizes) == shape[0] and adjusted_rand_score(truth, result.labels) > 0.95
    assert np.array_equal(run(method, values[::-1]).labels, result.labels[::-1])
    assert np.array_equal(run(method, values, **result.settings.given()).labels, result.labels)


def test_many_small_clusters_are_found_among_strays_and_on_the_globe(method):
    values, truth = small_clusters(2000, 40)
    strays = np.random.default_rng(0).uniform(0, values.max(), (4000, 2))
    degrees = np.vstack([values, strays]) / 20 - 40
    labels = run(method, degrees, Geometry(geographic=True)).labels
    assert adjusted_rand_score(truth, labels[: len(truth)]) > 0.95
    assert np.mean(labels[len(truth) :] < 0) > 0.75


@pytest.mark.parametrize("error", [0, 1e-5])
@pytest.mark.parametrize(("count", "height"), [(2, 30), (3, 20_000), (12, 10), (200, 30)])
def test_piles_are_clusters_and_single_points_beside_them_are_noise(method, count, height, error):
    values, truth = small_clusters(count, height, spacing=1e9)
    centres = values[::height] / 1e9
    values = centres[truth] + error * (values - values[::height][truth])
    labels = run(method, np.vstack([values, centres[:2] + 0.5])).labels
    assert adjusted_rand_score(truth, labels[:-2]) == 1 and labels.min() == labels[-2:].max() == -1


@pytest.mark.parametrize(("times", "error"), [(5, 0), (5, 1e-4), (20, 1e-3), (10, 1e-2)])
@pytest.mark.parametrize("count", [400, 4000])
def test_repeated_measurements_do_not_shatter_their_blobs(method, count, times, error):
    values, truth = (each.repeat(times, axis=0) for each in blobs(count, noise=0))
    values += np.random.default_rng(0).normal(0, error, values.shape)
    assert adjusted_rand_score(truth, run(method, values).labels) > 0.95


def test_near_copies_of_a_few_points_do_not_shatter_a_blob(method):
    rng = np.random.default_rng(0)
    stacks = rng.normal(0, 0.6, (3, 2)).repeat(2000, axis=0) + rng.normal(0, 1e-4, (6000, 2))
    values = np.vstack([rng.normal(size=(3000, 2)), stacks, rng.normal(25, 3, (1000, 2))])
    assert adjusted_rand_score(np.arange(10_000) < 9000, run(method, values).labels) > 0.95


@pytest.mark.parametrize("error", [0, 1e-4])
@pytest.mark.parametrize(("count", "height"), [(1, 400), (5, 400), (5, 9000)])
def test_piles_stand_out_from_an_even_background(method, count, height, error):
    rng = np.random.default_rng(0)
    piles = rng.random((count, 2)).repeat(height, axis=0)
    piles += rng.normal(0, error, piles.shape)
    result = run(method, np.vstack([piles, rng.random((height // 2, 2))]))
    assert result.sizes == pytest.approx([height] * count, rel=0.01)


def test_a_pile_of_most_points_does_not_hide_evenly_spread_clusters(method):
    rng = np.random.default_rng(0)
    others = rng.normal(lattice(6, 6).repeat(200, axis=0), 0.08)
    values = np.vstack([others, rng.normal(2.5, 1e-6, (30_000, 2))])
    assert len(run(method, values).sizes) >= 36


def test_the_patches_hold_the_points_of_their_cubes():
    rng = np.random.default_rng(0)
    coords, centres, radii = rng.random((500, 4)), rng.random((PATCHES, 4)), rng.random(PATCHES) / 3
    _mark_inside(coords.ravel(), centres, radii, inside := np.empty(500, bool))
    assert np.array_equal(inside, (np.abs(coords[:, None] - centres).max(2) <= radii).any(1))


def test_small_clusters_stay_apart_where_all_the_points_fill_their_gaps(method):
    rng = np.random.default_rng(0)
    others = np.vstack(
        [rng.normal(lattice(7, 7).repeat(600, 0), 0.05), rng.uniform(0, 6, (3000, 2))]
    )
    values = np.vstack([others, rng.normal(2.5, 1e-5, (300_000, 2))])
    assert 49 <= len(run(method, values).sizes) <= 51


def test_a_network_that_holds_together_at_every_scale_is_no_pile():
    rng = np.random.default_rng(0)
    along, street = rng.random(9000), rng.integers(3, size=9000) / 2
    values = np.where(rng.random((9000, 1)) < 0.5, np.c_[along, street], np.c_[street, along])
    points = make_points(np.vstack([values, rng.uniform(-3, 3, (100, 2))]))
    assert find_islands(points, draw_sample(points, UNWATCHED), np.zeros(2), UNWATCHED) is None


def test_the_background_of_a_lone_cluster_is_noise(method):
    rng = np.random.default_rng(0)
    values = np.vstack([rng.normal(0.5, 0.04, (4000, 2)), rng.random((600, 2))])
    assert adjusted_rand_score(np.arange(4600) < 4000, run(method, values).labels) > 0.85


@pytest.mark.parametrize("count", [1000, 10_000])
def test_clusters_hold_together_over_the_date_line_and_a_pole(method, count):
    rng = np.random.default_rng(0)
    seam = (rng.normal(size=(count, 2)) * 3 + [360, 200]) % 360 - 180
    cap = np.column_stack([rng.uniform(-180, 180, count), 90 - rng.rayleigh(3, count)])
    values = np.vstack([seam, cap, rng.normal(-30, 3, (count, 2))])
    result = run(method, values, Geometry(geographic=True))
    assert adjusted_rand_score(np.arange(3).repeat(count), result.labels) > 0.97
    assert result.trace.explain(0).marks


def test_the_timeline_runs_from_nothing_to_the_result_and_explains_every_point(method):
    result = run(method, blobs(400)[0])
    trace = result.trace
    frames = [trace.frame_at(step) for step in range(trace.steps)]
    assert (frames[0].labels == UNASSIGNED).all()
    assert np.array_equal(frames[-1].labels[result.groups], result.labels)
    assert {marks.layer for frame in frames for marks in frame.marks} <= set(method.layers)
    assert (np.diff(trace.chapters) > 0).all()
    for point, label in enumerate(result.labels):
        why = trace.explain(point)
        assert (f"cluster {label}," if label >= 0 else "noise") in why.reasons[0]
        if label >= 0:
            before, after = (
                frames[why.step + step].labels[result.groups[point]] for step in (-1, 0)
            )
            assert (before, after) == (UNASSIGNED, label)


def test_a_cancelled_run_stops(method):
    context = Context()
    context.progress.cancel()
    with pytest.raises(Cancelled):
        method.run(make_points(blobs(400)[0]), method.settings(), context)


def test_agreement_is_the_adjusted_rand_index_with_noise_points_alone():
    labels = np.random.default_rng(0).integers(-1, 4, (3, 200), dtype=np.int32)
    labels[1, :150] = labels[0, :150]
    alone = np.where(labels < 0, -1 - np.arange(200), labels)
    expected = [[adjusted_rand_score(one, other) for other in alone] for one in alone]
    assert agreements(labels) == pytest.approx(np.array(expected))
