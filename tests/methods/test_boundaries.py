"""What both boundary methods must do."""

import numpy as np
import pytest
from benchmarks.boundary_cases import SHAPES, make_case, score_boundary

from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Cancelled
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Context
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS
from gridlens.engine.render.overlays import count_of

GEOGRAPHIC = Geometry(geographic=True)
TARGETS = {"robust": (0.97, 0.96), "bgn": (0.90, 0.65)}  # mean F1, clean and with 5% noise


@pytest.fixture(params=list(BOUNDARY_FINDERS))
def method(request):
    return BOUNDARY_FINDERS[request.param]


def find(method, values, geometry=None, weights=None, settings=None):
    points = make_points(values, geometry, weights)
    return method.run(points, settings or method.settings(), Context())


def roles(found):
    return found.coarse.astype(int) + found.fine - found.noise


def square(count=3000, axes=2):
    return np.random.default_rng(0).random((count, axes))


def globe(count):
    longitude, height = (2 * square(count) - 1).T
    return np.column_stack([180 * longitude, np.degrees(np.arcsin(height))])


def marks_of(frame):
    return {marks.layer.key.removeprefix("boundary_"): marks for marks in frame.marks}


@pytest.mark.parametrize("noisy", [False, True])
def test_defaults_reach_their_f1(noisy):
    cases = [make_case(s, n, 0.05 * noisy, 11) for s in SHAPES for n in (5000, 20_000, 100_000)]
    for key, method in BOUNDARY_FINDERS.items():
        scores = [score_boundary(case, find(method, case.points).fine).f1 for case in cases]
        assert np.mean(scores) >= TARGETS[key][noisy]


@pytest.mark.parametrize(
    ("values", "geometry"), [(square(), None), (square(axes=5), None), (globe(3000), GEOGRAPHIC)]
)
def test_resolved_settings_give_the_same_outcome(method, values, geometry):
    values = values[values[:, 1] > 0.2]
    found = find(method, values, geometry)
    assert found.settings.given().keys() == found.settings.kinds().keys() - {"cell_size"}
    again = find(method, values, geometry, settings=found.settings)
    np.testing.assert_array_equal(roles(again), roles(found))


@pytest.mark.parametrize("kind", ["plain", "weighted", "rounded"])
def test_row_order_and_threads_change_nothing(method, kind, monkeypatch):
    rng = np.random.default_rng(1)
    values = rng.normal(size=(250_000, 2)).round(2 if kind == "rounded" else 15)
    weights = rng.lognormal(size=len(values)) if kind == "weighted" else np.ones(len(values))
    order = rng.permutation(len(values))
    monkeypatch.setattr(WORKERS, "threads", 1)
    expected = roles(find(method, values, weights=weights))[order]
    monkeypatch.setattr(WORKERS, "threads", 3)
    shuffled = find(method, values[order], weights=weights[order])
    np.testing.assert_array_equal(roles(shuffled), expected)


@pytest.mark.parametrize(("factor", "offset"), [(1e-6, 0), (1e6, 0), (100, 1e9)])
def test_units_and_offset_change_nothing(method, factor, offset):
    moved = find(method, square() * factor + offset)
    np.testing.assert_array_equal(roles(moved), roles(find(method, square())))


def test_a_far_point_is_noise_and_changes_nothing_else(method):
    found = find(method, np.vstack([square(), [1e12, -1e7]]))
    assert found.noise[-1]
    np.testing.assert_array_equal(roles(found)[:-1], roles(find(method, square())))


def test_shapes_far_apart_each_get_their_boundary(method):
    found = find(method, np.vstack([square(), square() + 1000]))
    to_rim = np.tile((0.5 - abs(square() - 0.5)).min(axis=1), 2)
    assert found.fine.sum() > 250
    assert np.mean(to_rim[found.fine] < 0.05) > 0.9


@pytest.mark.parametrize("copies", [1, 25])
@pytest.mark.parametrize(("shape", "step"), [((40, 30), 0.1), ((30, 30), (1, 10)), ((13,) * 3, 1)])
def test_a_lattice_has_exactly_its_rim(method, shape, step, copies):
    indices = np.repeat(np.indices(shape).reshape(len(shape), -1).T, copies, axis=0)
    found = find(method, indices * step)
    rim = ((indices == 0) | (indices == np.array(shape) - 1)).any(axis=1)
    np.testing.assert_array_equal(found.fine, rim)
    assert not found.noise.any()


@pytest.mark.parametrize(
    "values",
    [
        (square(20_000) * 100).round(),
        np.column_stack([(square(20_000)[:, 0] * 40).round(), square(20_000)[:, 1]]),
        np.repeat(square(), 30, axis=0),
    ],
    ids=["integers", "one integer column", "stacks"],
)
def test_integers_and_duplicates_do_not_shatter(method, values):
    found = find(method, values)
    inner = (abs(values / values.max(axis=0) - 0.5) < 0.42).all(axis=1)
    assert found.coarse[inner].mean() < 0.01
    assert not found.noise.any()
    assert found.fine.any()


@pytest.mark.parametrize("values", [square(1), square(2), np.ones((500, 2)), np.zeros((9, 3))])
def test_one_or_two_places_get_one_role_and_a_reason(method, values):
    found = find(method, values)
    assert len(set(roles(found))) == 1
    assert found.trace.frame_at(found.trace.steps - 1).caption
    assert len(found.trace.explain(0).reasons) > 1


def test_a_constant_column_is_ignored(method):
    found = find(method, np.insert(square(), 0, 7.0, axis=1))
    flat = find(method, square())
    np.testing.assert_array_equal(roles(found), roles(flat))
    sides, flat_sides = (
        marks_of(one.trace.frame_at(one.trace.steps - 1))["sides"] for one in (found, flat)
    )
    np.testing.assert_array_equal(sides.sides, flat_sides.sides << 2)
    np.testing.assert_array_equal(sides.boxes.low, np.insert(flat_sides.boxes.low, 0, 7.0, axis=1))


def test_points_on_a_line_get_a_notice(method):
    assert "line" in find(method, square() * (1, 0)).notices[0].text


def test_points_without_weight_make_no_shape(method):
    values = square(20_000)
    found = find(method, values, weights=values[:, 0] < 0.5)
    assert found.fine[abs(values[:, 0] - 0.49) < 0.01].sum() > 50
    assert found.noise[values[:, 0] > 0.55].all()


def test_a_uniform_globe_has_no_boundary(method):
    found = find(method, globe(30_000), GEOGRAPHIC)
    assert found.coarse.mean() < 0.0005
    assert not found.noise.any()


@pytest.mark.parametrize(("south", "north"), [(-25, 25), (55, 91), (-91, 10)])
def test_a_band_or_a_cap_has_a_boundary_only_at_its_rim(method, south, north):
    values = globe(60_000)
    values = values[(south < values[:, 1]) & (values[:, 1] < north)]
    found = find(method, values, GEOGRAPHIC)
    longitude, latitude = values[found.fine].T
    rims = [rim for rim in (south, north) if abs(rim) < 90]
    assert np.mean(abs(latitude[:, None] - rims).min(axis=1) < 2.5) > 0.95
    for rim in rims:
        assert np.histogram(longitude[abs(latitude - rim) < 2.5], 18, (-180, 180))[0].all()
    boxes = marks_of(found.trace.frame_at(found.trace.steps - 1))["cells"].boxes
    middles = boxes.to_shown((boxes.low + boxes.high) / 2)
    assert np.mean(abs(middles[:, 1:] - rims).min(axis=1) < 3) > 0.9


def test_a_globe_with_a_further_column_is_refused(method):
    with pytest.raises(GridLensError, match="longitude and latitude alone"):
        find(method, np.column_stack([globe(500), np.arange(500)]), GEOGRAPHIC)


def test_the_timeline_walks_cells_then_coarse_then_fine_points(method):
    found = find(method, make_case("ring", 1500, 0.03).points)
    frames = [marks_of(found.trace.frame_at(step)) for step in range(1, found.trace.steps)]
    kinds = "cells", "coarse", "fine"
    counts = np.array([[count_of(f[key]) if key in f else 0 for key in kinds] for f in frames])
    assert (np.diff(counts[:, ::2], axis=0) >= 0).all()
    assert (counts[counts[:, 1] > 0, 0] == counts[-1, 0]).all()
    coarse = int(found.coarse.sum())  # all at once, and then each again as it is tested
    assert counts[counts[:, 1] > 0, 1].tolist() == [coarse, *range(1, coarse + 1), coarse]
    assert not counts[: -coarse - 1, 2].any()
    assert set(frames[-1]) == {"cells", "sides", "coarse", "fine", "noise"}
    for name in "coarse", "fine", "noise":
        assert sorted(frames[-1][name].points) == np.flatnonzero(getattr(found, name)).tolist()


def test_why_agrees_with_the_result_and_points_at_its_step(method):
    values = make_case("ring", 1500, 0.05).points
    found = find(method, values)
    words = {2: "Fine", 1: "Coarse", 0: "Not on", -1: "Noise"}
    for point, role in enumerate(roles(found).tolist()):
        why = found.trace.explain(point)
        assert why.reasons[0].startswith(words[role])
        own = why.marks[0].boxes
        assert (own.low - 1e-9 <= values[point]).all() and (values[point] <= own.high + 1e-9).all()
        if role > 0:
            before, then = (marks_of(found.trace.frame_at(why.step + one)) for one in (-1, 0))
            assert then["tested"].points.tolist() == [point]
            assert point not in before["fine"].points
            assert (point in then["fine"].points) == (role == 2)


def test_layer_keys_are_not_those_of_a_clustering(method):
    taken = {layer.key for other in CLUSTERERS.values() for layer in other.layers}
    assert taken & {layer.key for layer in method.layers} == {"grid", "upcoming"}


def test_a_cancelled_run_stops(method):
    context = Context()
    context.progress.cancel()
    with pytest.raises(Cancelled):
        method.run(make_points(square()), method.settings(), context)


def test_distant_groups_get_their_boundaries_or_a_refusal(method):
    found = find(method, np.vstack([square(), square() + 1e6]))
    assert 0.03 < found.fine.mean() < 0.12
    with pytest.raises(GridLensError, match="one group at a time"):
        find(method, np.vstack([square(), square() + 1e10]))
