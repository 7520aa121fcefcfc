import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference.bgn import bgn as plain_bgn

from gridlens.engine.data.points import make_points
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.boundaries.bgn import METHOD, BgnSettings
from gridlens.engine.methods.method import Context

EXAMPLE = np.array([
    (0, 0), (1.5, 0.5), (2.5, 0.5), (0.2, 1.5), (0.3, 1.2), (0.7, 1.8), (1.5, 1.5),
    (2.2, 1.5), (2.8, 1.5), (0.5, 2.5), (1.5, 2.5), (2.5, 2.5), (4.5, 1.5), (6, 6),
])  # fmt: skip


def bgn(values, weights=None, **settings):
    return METHOD.run(make_points(values, weights=weights), BgnSettings(**settings), Context())


@pytest.fixture(scope="module")
def example():
    return bgn(EXAMPLE, cells=6, reach=2, threshold=0.32)


def test_the_worked_example_gives_its_coarse_fine_and_noise_points(example):
    assert np.flatnonzero(example.coarse).tolist() == [0, 1, 2, 3, 4, 5, 7, 8, 9, 10, 11]
    assert np.flatnonzero(example.fine).tolist() == [0, 1, 2, 3, 4, 8, 9, 10, 11]
    assert np.flatnonzero(example.noise).tolist() == [12, 13]


@pytest.mark.parametrize(
    ("point", "verdict", "cross", "degrees"),
    [
        (3, "Fine", 8, (None, 0, 1 / 20, 1 / 20)),
        (6, "Not on a boundary", 8, (0, 1 / 22, 3 / 20, 3 / 20)),
        (7, "Coarse", 9, (1 / 22, 2 / 3, 3 / 22, 3 / 22)),
        (12, "Noise", 3, (2 / 3, None, None, None)),
    ],
)
def test_why_gives_the_worked_examples_degrees(example, point, verdict, cross, degrees):
    first, masses, *sides = example.trace.explain(point).reasons
    assert first.startswith(verdict)
    assert masses.endswith(f" {cross}.")
    for text, degree in zip(sides, degrees, strict=False):
        assert ("no neighbour" if degree is None else f"= {degree:.3g} ") in text


def test_a_step_gives_the_degree_that_opened_a_side(example):
    frames = [example.trace.frame_at(step) for step in range(example.trace.steps)]
    [frame] = [one for one in frames if one.caption.startswith("Cell (2, 1) is a boundary cell.")]
    assert "Towards +x the neighbour's cross differs too much" in frame.caption
    written = frame.working.written(frame.working.calculations[1])
    assert written == "+x:  |9 − 3| / 9 × 2/2 = 0.667 > h"


@given(
    seed=st.integers(0, 10**6),
    axes=st.integers(2, 6),
    reach=st.integers(1, 5),
    threshold=st.floats(0.02, 0.6),
    weighted=st.booleans(),
)
def test_explicit_settings_follow_the_plain_rule(seed, axes, reach, threshold, weighted):
    rng = np.random.default_rng(seed)
    values = rng.random((400, axes)) ** 2
    weights = rng.choice([0, 0.01, 1, 7.5], len(values)) if weighted else None
    cells = rng.integers(1, 3 * len(values) ** (1 / axes), axes)
    found = bgn(values, weights, cells=cells.tolist(), reach=reach, threshold=threshold)
    weights = make_points(values, weights=weights).weights
    expected = plain_bgn(values, cells, reach, threshold, weights)
    np.testing.assert_array_equal([found.coarse, found.fine, found.noise], expected)


def test_links_between_blocks_of_work_follow_the_plain_rule():
    values = np.random.default_rng(0).normal(size=(1500, 2))
    found = bgn(values, cells=70, reach=120, threshold=0.004)
    expected = plain_bgn(values, 70, 120, 0.004)
    np.testing.assert_array_equal([found.coarse, found.fine, found.noise], expected)


def test_suggested_cells_are_square_and_hold_about_six_points():
    found = bgn(np.random.default_rng(0).random((24_000, 2)) * (4, 1))
    across, up = found.settings.cells
    assert across / up == pytest.approx(4, rel=0.05)
    assert 24_000 / (across * up) == pytest.approx(6, rel=0.1)
    assert (found.settings.reach, found.settings.threshold) == (3, 0.16)


def test_a_given_setting_is_kept_while_the_others_are_suggested():
    settings = bgn(EXAMPLE, reach=5).settings
    assert settings.reach == 5
    assert None not in (settings.cells, settings.threshold)


@pytest.mark.parametrize(
    "bad", [{"cells": 0}, {"reach": 1.5}, {"threshold": 1}, {"cells": [2] * 3}]
)
def test_a_bad_setting_is_refused_by_name(bad):
    with pytest.raises(GridLensError, match=next(iter(bad))):
        bgn(EXAMPLE, **bad)
