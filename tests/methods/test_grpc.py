import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference.grid import awkward_points, by_falling_size
from reference.grpc import grpc, papers_ladder
from sklearn.metrics import adjusted_rand_score

from gridlens.engine.data.points import make_points
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.grpc.method import METHOD, GrpcSettings
from gridlens.engine.methods.method import Context

COUNTS = [6, 5, 5, 2, 2, 2, 2, 2, *[1] * 9, *[0] * 18, 1]
EXAMPLE = np.indices((6, 6)).reshape(2, -1).T.repeat(COUNTS, axis=0)


def run(values, weights=None, **settings):
    return METHOD.run(make_points(values, None, weights), GrpcSettings(**settings), Context())


def discs(count):
    """A dense disc inside a sparse one."""
    rng = np.random.default_rng(0)
    values = rng.uniform(-1, 1, (count, 2))
    radius = np.hypot(*values.T)
    kept = rng.random(count) < np.select([radius < 0.35, radius < 1], [1, 0.15])
    return values[kept], radius[kept] < 0.35


def test_the_papers_example():
    result = run(EXAMPLE, cells=6, levels=0)
    assert result.ladder == pytest.approx([1, 2, 3.25, 16 / 3])
    assert result.ladder == pytest.approx(papers_ladder(COUNTS))
    working = result.trace.frame_at(2).working
    assert working.written(working.calculations[0]) == "T2 = 26 / 8 = 3.25"
    assert "the ladder ends" in result.trace.frame_at(4).caption


@given(st.integers(0, 10_000))
def test_the_ladder_is_the_papers_with_one_cell_for_each_point(seed):
    result = run(np.random.default_rng(seed).normal(size=(400, 2)), cells=20, levels=0)
    counts = [*map(int, result.densities), *[0] * (400 - len(result.densities))]
    assert result.ladder == pytest.approx(papers_ladder(counts)[: len(result.ladder)])
    assert len(set(result.densities[result.densities >= result.ladder[-1]])) == 1


@given(
    st.integers(0, 10_000),
    st.sampled_from([3, 6, 12]),
    st.sampled_from([(1,), (2,), (3.5,), (1, 3), (1.5, 3, 6)]),
    st.sampled_from([1, 8]),
)
def test_labels_follow_the_plain_rule(seed, cells, thresholds, min_size):
    values, weights = awkward_points(seed)
    result = run(values, weights, cells=cells, thresholds=thresholds, min_cluster_size=min_size)
    found = grpc(values, cells, thresholds, min_size, result.trace.view.points.weights)
    assert result.labels.tolist() == by_falling_size(found, min_size)


@pytest.mark.parametrize("settings", [{}, {"cells": 40, "levels": (0, 1)}])
def test_bands_part_a_dense_cluster_from_the_sparse_one_around_it(settings):
    values, inner = discs(100_000)
    result = run(values, **settings)
    assert len(result.sizes) == 2
    assert adjusted_rand_score(inner, result.labels) > 0.85
    assert set(result.trace.frame_at(0).marks[0].shades) - {0} == {0.5, 1}


def test_a_rim_joins_the_cluster_beside_it():
    counts = np.pad(np.full((6, 6), 9), 1, constant_values=2)
    values = np.indices((8, 8)).reshape(2, -1).T.repeat(counts.ravel(), axis=0)
    result = run(values, cells=8, thresholds=(1, 5), min_cluster_size=1)
    assert result.sizes.tolist() == [len(values)]
    assert "rim or speck" in result.trace.explain(0).reasons[-1]


def test_why_gives_the_density_and_the_distance():
    values = [[0, 0]] * 3 + [[1.2, 0], [2.5, 0], [4, 0]]
    trace = run(values, cells=4, thresholds=2, min_cluster_size=1).trace
    assert "3 ≥ 2" in trace.explain(0).reasons[1]
    assert "1.2 ≤ 1.5" in trace.explain(3).reasons[2]
    assert trace.explain(4).reasons[::2] == ("This point is noise.", "It touches no dense cell.")


def test_levels_and_thresholds_are_checked():
    with pytest.raises(GridLensError, match="not both"):
        GrpcSettings(levels=0, thresholds=2)
    with pytest.raises(GridLensError, match="rungs 0 to 3, and no rung 4"):
        run(EXAMPLE, cells=6, levels=4)


def test_moving_a_line_keeps_the_grid():
    points = make_points(discs(20_000)[0])
    first = METHOD.run(points, GrpcSettings(), Context())
    second = METHOD.run(points, GrpcSettings(thresholds=7.3), Context(previous=first))
    assert second.groups is first.groups
    assert second.thresholds == (7.3,)
