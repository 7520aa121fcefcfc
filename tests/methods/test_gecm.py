import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference.gecm import gecm
from reference.grid import awkward_points, by_falling_size

from gridlens.engine.data.points import make_points
from gridlens.engine.methods.gecm.growth import LEFT_OUT, TAKEN
from gridlens.engine.methods.gecm.method import METHOD, GecmSettings
from gridlens.engine.methods.method import Context

EXAMPLE = [
    [0, 0], [0.3, 0.4], [0.6, 0.3], [0.8, 0.6], [0.9, 0.2], [1.1, 0.4], [1.3, 0.6],
    [2.2, 0.5], [2.7, 0.4], [2.9, 0.7], [0.5, 1.9], [4, 4],
]  # fmt: skip


def run(values, cells, ddt, epsilon, weights=None):
    settings = GecmSettings(cells=cells, ddt=ddt, epsilon=epsilon, min_cluster_size=1)
    return METHOD.run(make_points(values, None, weights), settings, Context())


def frames(result):
    return [result.trace.frame_at(step) for step in range(result.trace.steps)]


def marked(frame, key):
    return next(marks for marks in frame.marks if marks.layer.key == f"gecm-{key}")


def assert_follows_the_plain_rule(values, cells, ddt, epsilon, weights=None):
    result = run(values, cells, ddt, epsilon, weights)
    found, tests = gecm(values, cells, ddt, epsilon, result.trace.view.points.weights)
    assert result.labels.tolist() == by_falling_size(found, 1)
    steps = result.trace.run.steps
    tested = np.column_stack([steps[name] for name in "xyz"])[
        np.isin(steps["kind"], [TAKEN, LEFT_OUT])
    ]
    assert np.array_equal(values[tested], values[np.array(tests, int).reshape(-1, 3)])
    return len(tests)


def test_the_worked_example():
    assert run(EXAMPLE, 4, 0.6, 4).labels.tolist() == [0] * 11 + [1]
    assert run(EXAMPLE, 4, 0.6, 1.2).labels.tolist() == [0] * 6 + [1] * 4 + [2, 3]


@given(
    st.integers(0, 10_000),
    st.sampled_from([2, 3, 5, 9]),
    st.sampled_from([0, 0.5, 0.9, 1]),
    st.sampled_from([1.05, 1.3, 2, 4]),
)
def test_labels_and_tested_points_follow_the_plain_rule(seed, cells, ddt, epsilon):
    values, weights = awkward_points(seed, most=150)
    assert_follows_the_plain_rule(values, cells, ddt, epsilon, weights)


@pytest.mark.parametrize(("epsilon", "decimals"), [(1.3, 9), (4, 9), (4, 1)])
def test_crowded_cells_follow_the_plain_rule(epsilon, decimals):
    values = np.random.default_rng(0).normal(size=(600, 2)).round(decimals)
    values = np.round(np.vstack([values, values[:3].repeat(30, axis=0)]) * 10**decimals)
    assert assert_follows_the_plain_rule(values, 3, 1, epsilon) > 20


def test_two_equal_cells_and_a_bridge_get_the_same_labels_in_any_row_order():
    values = np.array([[0, 0], [0.1, 0.1], [0.2, 0], [1.5, 0], [2.8, 0], [2.9, 0.1], [3, 0]])
    labels = run(values, (3, 1), 0.3, 1.1).labels
    assert labels.tolist() == [0] * 7
    labels = run(values, (3, 1), 0.5, 1.1).labels
    assert labels.tolist() == [0, 0, 0, 2, 1, 1, 1]
    assert np.array_equal(run(values[::-1], (3, 1), 0.5, 1.1).labels, labels[::-1])


def calculations(result):
    workings = [frame.working for frame in frames(result)]
    return "; ".join(one.written(row) for one in workings for row in one.calculations)


def test_the_steps_give_the_worked_examples_numbers():
    result = run(EXAMPLE, 4, 0.6, 4)
    assert "the 5 of cell (0, 0), so it is the seed" in frames(result)[1].caption
    text = calculations(result)
    assert "2 / 5 = 0.4 ≤ 0.6" in text and "3 / 2 = 1.5 > 0.6" in text
    assert re.findall(r"= ([\d.]+) ≤ 4", text) == ["2.57", "1.12", "1.59"]


@given(st.integers(0, 10_000))
def test_every_comparison_is_true_as_it_is_written(seed):
    values, weights = awkward_points(seed, most=60)
    text = calculations(run(values, 4, 0.7, 1.5, weights))
    for left, sign, right in re.findall(r"= ([\d.,]+) ([≤>]) (\d+\.\d+)", text):
        assert (float(left.replace(",", "")) > float(right)) == (sign == ">")


def test_frames_mark_the_seed_frontier_core_border_and_refused_cells():
    result = run(EXAMPLE, 4, 0.6, 4)
    shown, indices = frames(result), result.trace.view.grid.indices

    def cells(step, key):
        return indices[marked(shown[step], key).cells].tolist()

    assert cells(1, "active") == cells(1, "frontier") == [[0, 0]]
    assert marked(shown[1], "seed").towards.tolist() == [[0.5, 0.5]]
    assert cells(4, "border") == [[0, 0]]
    assert cells(3, "refused") == [[0, 1], [1, 0]]
    ringed = {
        one.layer.key: one.points.tolist() for one in shown[4].marks if hasattr(one, "points")
    }
    assert (ringed["gecm-taken"], ringed["gecm-held"]) == ([10], [0, 1, 2, 3, 4])
    low, high = shown[4].focus
    assert (low < EXAMPLE[10]).all() and (high > EXAMPLE[10]).all()
    lattice = run(np.indices((9, 9)).reshape(2, -1).T, 3, 0.5, 2)
    assert len(marked(frames(lattice)[-2], "core").cells) > 0


def test_why_draws_the_chain_back_to_the_seed():
    explanation = run(EXAMPLE, 4, 0.6, 4).trace.explain(8)
    assert "3 beside the 2 of member (1, 0), and 1.5 is above" in explanation.reasons[1]
    stops = marked(explanation, "chain").segments
    assert stops[0, 0].tolist() == EXAMPLE[8]
    assert stops[:, 1].tolist() == [[2.5, 0.5], [1.5, 0.5], [0.5, 0.5]]
