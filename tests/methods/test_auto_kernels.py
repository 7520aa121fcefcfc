"""Each of Auto's kernels against the plain statement of its rule."""

import numpy as np
import pytest
from reference import auto as plain

from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.auto import cells as binning
from gridlens.engine.methods.auto.evidence import BLOBS, DIP, JUMP, TEST
from gridlens.engine.methods.auto.groups import bend
from gridlens.engine.methods.auto.joining import join_groups
from gridlens.engine.methods.auto.rule import RULE
from gridlens.engine.methods.auto.strips import make_bench, search_strips
from gridlens.engine.methods.auto.terrain import groups_after, survey_terrain
from gridlens.engine.spatial.kdtree import build_tree, nearest


@pytest.fixture(params=[2, 3, 6])
def values(request):
    rng = np.random.default_rng(request.param)
    values = rng.normal(size=(400, request.param))
    values[:150, 0] += 6
    return values


@pytest.fixture
def terrain(values):
    return survey_terrain(make_points(values), Progress())


def join(terrain, bar=0.0):
    return join_groups(terrain.field, terrain.basins, terrain.borders, RULE, bar, Progress())


def test_cells_are_halved_until_they_hold_few_points(values, monkeypatch):
    monkeypatch.setattr(binning, "SINGLES", 1)
    monkeypatch.setattr(binning, "GROWTH", 4)
    monkeypatch.setattr(binning, "BLOCK", 64)
    values[:30] = values[0]
    cells = binning.bin_points(make_points(values), Progress())
    expected, ticks = plain.cells(values, cells.cube, capacity=5)
    assert cells.counts.tolist() == [len(rows) for rows in expected]
    for cell, rows in enumerate(expected):
        assert (cells.of_point[rows] == cell).all()
        assert cells.centres[cell] == pytest.approx(ticks[rows].mean(axis=0))
        assert cells.spreads[cell] == pytest.approx(ticks[rows].var(axis=0).sum())


def test_the_tree_finds_the_nearest_places(values):
    found = nearest(build_tree(values), values, 13, Progress())
    between = np.linalg.norm(values[:, None] - values, axis=2)
    assert (found.cells == np.argsort(between)[:, :13]).all()
    assert found.distances == pytest.approx(np.sort(between)[:, :13])


def test_levels_are_smoothed_log_densities(terrain):
    expected = plain.levels(terrain.field.centres, RULE.link_reach)
    assert terrain.field.levels == pytest.approx(expected, abs=0.01)  # ticks make a few ties


def test_cells_climb_to_their_peaks(terrain):
    basins = terrain.basins
    assert (basins.peaks[basins.of_cell] == plain.peaks(terrain.field, int(RULE.climb))).all()


def test_groups_join_best_border_first_and_pool_their_links(terrain):
    joining = join(terrain, bar=1e6)
    ends = np.sort(joining.borders.groups[joining.crossed])
    assert list(map(tuple, ends)) == plain.joins(terrain.field, terrain.basins.of_cell, RULE)
    for step, (one, two) in enumerate(ends):
        groups = groups_after(terrain, joining, step)
        expected = plain.border(terrain.field, groups == one, groups == two, RULE)
        assert joining.borders.sums[joining.crossed[step]] == pytest.approx(expected)


def test_a_joined_group_knows_how_far_it_is_from_gaussian(terrain):
    joining = join(terrain)
    members = groups_after(terrain, joining, len(joining.crossed)) == 0
    found = bend(joining.groups, 0, make_bench(terrain.field).matrix)
    assert found == pytest.approx(plain.bend(terrain.field, members), abs=0.01)


def test_verdicts_quote_the_true_figures(terrain):
    joining, field, checked = join(terrain), terrain.field, 0
    borders = [*joining.crossed, *joining.standing]
    for step, border in enumerate(borders):
        groups = groups_after(terrain, joining, step)
        masks = [groups == group for group in joining.borders.groups[border]]
        test, figure = joining.verdicts[border, TEST], joining.verdicts[border, 2]
        levels = [field.levels[mask] for mask in masks]
        tops = [np.average(level, weights=np.exp(level)) for level in levels]
        if test == DIP:
            strength, level, *_ = plain.border(field, *masks, RULE)
            assert figure == pytest.approx(min(tops) - level / strength)
        elif test == BLOBS:
            one, two = (field.centres[mask] for mask in masks)
            axis = one.mean(axis=0) - two.mean(axis=0)
            offsets = np.vstack([one - one.mean(axis=0), two - two.mean(axis=0)])
            assert figure == pytest.approx(axis @ axis / (offsets @ axis).std(), rel=1e-3)
        checked += test in (DIP, BLOBS)
        assert test != JUMP
    assert checked


def test_strips_are_searched_at_every_scale(terrain):
    field, bench = terrain.field, make_bench(terrain.field)
    middle = np.quantile(field.centres[:, 0], 0.625)
    side = (field.centres[:, 0] > middle).astype(np.int32)
    bench.centre[0] = [middle, *field.centres[:, 1:].mean(axis=0)]
    radius, parents = 5 / terrain.cells.cube.tick, np.arange(2, dtype=np.int32)
    search_strips(field, side, parents, (0, 1), radius, float(field.masses.sum()), 0.8, 1.0, bench)
    expected = plain.strip_score(field, [side == 0, side == 1], bench.centre[0], radius, 0.8, 1.0)
    assert expected > 0
    assert bench.best[0] == pytest.approx(expected, rel=1e-6)
