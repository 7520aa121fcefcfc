import numpy as np
import pytest
from benchmarks.boundary_cases import make_case, score_boundary, score_noise
from reference.bgn import group, refine
from reference.robust import judge

from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.boundaries.bgn import METHOD as BGN
from gridlens.engine.methods.boundaries.bgn import BgnSettings
from gridlens.engine.methods.boundaries.drop_test import (
    SIDE,
    classify_points,
    evidence_for,
    lay_tiles,
    make_test,
)
from gridlens.engine.methods.boundaries.projection import flatten
from gridlens.engine.methods.boundaries.refine import ISOLATED
from gridlens.engine.methods.boundaries.refine import refine as refine_cells
from gridlens.engine.methods.boundaries.resolution import find_distinct, measure_chance
from gridlens.engine.methods.boundaries.robust import (
    METHOD,
    RobustSettings,
    RobustTrace,
    marked_cells,
)
from gridlens.engine.methods.method import Context
from gridlens.engine.spatial.grid_frame import flat_frame


def robust(values, weights=None, **settings):
    return METHOD.run(make_points(values, weights=weights), RobustSettings(**settings), Context())


def shapes_across_tiles(rng, axes):
    """A step in density where tiles meet, a stack, a speck alone in its tile, and strays."""
    side = SIDE[axes]
    half = {2: 14, 3: 4}[axes]
    return np.concatenate([
        side + rng.uniform(-half, half, (450, axes)),
        side + rng.uniform(-half / 2, half / 2, (350, axes)),
        np.full((30, axes), side + 0.7 * half),
        3.5 * side + rng.uniform(0, 4, (28, axes)),
        rng.uniform(0, 4 * side, (60, axes)),
        [[0] * axes],
    ])  # fmt: skip


@pytest.mark.parametrize("axes", [2, 3])
@pytest.mark.parametrize(
    ("weighted", "numbers"),
    [(False, (0.45, 4.0, 0.0, 1.0)), (False, (0.3, 2.5, 0.04, 1.0)), (True, (0.4, 3.0, 0.01, 1.6))],
)
def test_tiles_follow_the_plain_rule(axes, weighted, numbers):
    rng, progress = np.random.default_rng(axes), Progress()
    values = shapes_across_tiles(rng, axes)
    points = make_points(values, weights=rng.choice([0, 1, 3], len(values)) if weighted else None)
    flat = flatten(points, progress)
    cells, rule = (
        flat_frame(flat.bulk._replace(low=np.zeros(axes)), 1.0),
        make_test(*numbers, axes),
    )
    tiles = lay_tiles(flat, cells, progress)
    verdicts = classify_points(tiles, rule, progress)
    marked = marked_cells(flat, cells, verdicts, progress)
    refined, fine = refine_cells(flat, marked, verdicts < 0, progress)

    weights = points.weights * flat.weighted_share if weighted else np.ones(len(values))
    members, mass = group(values.astype(int)), np.zeros((4 * SIDE[axes],) * axes)
    np.add.at(mass, tuple(values.astype(int).T), weights)
    drops = {}
    judged = judge(mass, members, *numbers, lambda _, cell, **found: drops.update({cell: found}))
    expected = refine(values, weights, members, *judged)
    trace = RobustTrace(tiles, rule, refined)
    for step, cell in list(enumerate(sorted(drops), 1))[::7]:
        shown = trace.frame_at(step).working.quantities
        assert {key: one.value for key, one in shown.items()} == pytest.approx(drops[cell])
    assert all(mask.sum() > 20 for mask in expected)
    np.testing.assert_array_equal([verdicts > 0, fine, verdicts == ISOLATED], expected)
    for point in range(0, len(values), 9):
        assert evidence_for(tiles, rule, point).verdict == verdicts[point]


def chance_in(values, spacing, weights=None):
    flat = flatten(make_points(values, weights=weights), Progress())
    distinct, cells = find_distinct(flat, Progress()), flat_frame(flat.bulk, spacing)
    return measure_chance(flat, distinct, cells, Progress())


@pytest.mark.parametrize("stray", [0.5, 3.0])
def test_the_background_rate_is_that_of_the_noise_whatever_a_stray_does(stray):
    rng = np.random.default_rng(0)
    values = [rng.uniform(0.3, 0.7, (16_000, 2)), rng.random((4000, 2)), [[stray, stray]]]
    assert chance_in(np.concatenate(values), 0.003).background == pytest.approx(0.036, rel=0.12)


@pytest.mark.parametrize(("count", "copies"), [(1000, 3), (30_000, 1), (30_000, 4)])
def test_copies_raise_the_dispersion_and_not_the_evidence(count, copies):
    values = np.repeat(np.random.default_rng(0).random((count, 2)), copies, axis=0)
    assert chance_in(values, count**-0.5) == (0, copies)
    np.testing.assert_array_equal(robust(values).fine[::copies], robust(values[::copies]).fine)


@pytest.mark.parametrize("shape", ["leaf", "ball"])
def test_background_points_are_noise_and_not_boundary(shape):
    case = make_case(shape, 10_000, 0.05, seed=5)
    found = robust(case.points)
    assert score_noise(case, found.noise).f1 > 0.95
    assert score_boundary(case, found.fine).precision > 0.93


@pytest.mark.parametrize("distance", [3, 6, 1e9])
@pytest.mark.parametrize("shape", ["flower", "ball"])
def test_a_stray_does_not_spoil_the_boundary(shape, distance):
    case = make_case(shape, 10_000, 0.05, seed=6)
    found = robust(np.vstack([case.points, np.full(case.points.shape[1], distance)]))
    assert score_boundary(case, found.fine[:-1]).f1 > 0.95
    assert found.noise[-1]


def test_a_step_in_weight_is_a_boundary():
    values = np.random.default_rng(0).uniform(-1, 1, (20_000, 2))
    radius = np.hypot(*values.T)
    marked = radius[robust(values, np.where(radius < 0.5, 5, 1)).fine & (radius < 0.9)]
    assert len(marked) > 60
    assert np.mean(abs(marked - 0.5) < 0.04) > 0.9


def test_a_sparse_disc_around_a_dense_one_is_no_background():
    rng = np.random.default_rng(0)
    values = rng.uniform(-1, 1, (40_000, 2))
    values = values[np.hypot(*values.T) < 1]
    values[10_000:] *= 0.3
    found = robust(values)
    assert found.noise.mean() < 0.02
    assert (np.hypot(*values[found.fine].T) > 0.9).sum() > 50


def test_a_stack_inside_a_shape_is_no_boundary():
    values = np.vstack([np.random.default_rng(0).random((3000, 2)), np.full((200, 2), 0.5)])
    found = robust(values)
    assert not (found.coarse | found.noise)[3000:].any()


def test_a_lower_contrast_finds_a_gentler_step():
    rng = np.random.default_rng(0)
    values = np.vstack([rng.random((20_000, 2)), rng.random((12_000, 2)) * (0.5, 1)])
    on_step = (abs(values - 0.5) < (0.02, 0.45)).all(axis=1)
    gentle = robust(values, contrast=0.25, significance=3).fine[on_step].sum()
    assert gentle > 1.5 * robust(values).fine[on_step].sum()


def test_above_three_columns_bgn_is_used_and_named():
    points = make_points(np.random.default_rng(0).random((5000, 4)))
    found = METHOD.run(points, RobustSettings(), Context())
    np.testing.assert_array_equal(found.fine, BGN.run(points, BgnSettings(), Context()).fine)
    assert "BGN" in found.notices[0].text
    assert found.settings == RobustSettings()


def test_why_gives_the_counts_on_a_lattices_edge_and_inside_it():
    values = np.vstack([np.indices((41, 41)).reshape(2, -1).T, [(70, 70)]])
    edge, inside, stray = (robust(values).trace.explain(at).reasons for at in (20, 840, 1681))
    assert edge[0].startswith("Fine boundary point")
    assert "towards −x. The blue box around this one holds 20," in edge[1]
    assert "steep drop (contrast 1, above 0.45)" in edge[2]
    assert "too gentle" in inside[2] and "no stray" in inside[3]
    assert stray[0].startswith("Noise") and "could be chance" in stray[2]
