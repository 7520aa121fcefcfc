"""Each step of Auto against its plain transcription."""

from functools import cache
from types import SimpleNamespace

import numpy as np
import pytest
from numba import njit
from numpy.testing import assert_allclose, assert_array_equal
from reference import auto as plain
from scipy.spatial import KDTree

from gridlens.engine.compute.progress import UNWATCHED
from gridlens.engine.data.bulk import some_rows
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.auto import blobs, structure, verdicts
from gridlens.engine.methods.auto.basins import find_basins, find_borders
from gridlens.engine.methods.auto.districts import find_districts
from gridlens.engine.methods.auto.graph import link_cells
from gridlens.engine.methods.auto.groups import bend
from gridlens.engine.methods.auto.joining import join_groups
from gridlens.engine.methods.auto.noise import settle
from gridlens.engine.methods.auto.parts import split_parts
from gridlens.engine.methods.auto.peaks import find_peaks, subdivide
from gridlens.engine.methods.auto.tree import PIECES, USUAL, Tree
from gridlens.engine.methods.constants import CONSTANTS as C
from gridlens.engine.methods.hotspots.background import unevenness
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial import adaptive_cells, kdtree, morton

TESTS = {
    verdicts.TOO_SMALL: "too small",
    verdicts.GAP: "gap",
    verdicts.JUMP: "jump",
    verdicts.DIP: "dip",
    verdicts.BLOBS: "blobs",
    verdicts.VALLEY: "valley",
}
SCENES = [
    ("mixed", 2, "single"),
    ("mixed", 3, "weighted"),
    ("mixed", 6, "single"),
    ("mixed", 2, "binned"),
    ("plateau", 2, "single"),
    ("plateau", 3, "weighted"),
    ("wall", 2, "single"),
    ("wall", 3, "weighted"),
    ("haze", 2, "weighted"),
    ("knot", 2, "single"),
    ("unequal", 2, "binned"),
]
every_width = pytest.mark.parametrize("axes", [2, 3, 6])
every_scene = pytest.mark.parametrize("key", SCENES, ids=str)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def draw(shape, axes, n, rng):
    def blob(count, width, *centre):
        return rng.normal(np.pad(centre, (0, axes - len(centre))), width, (count * n, axes))

    def box(count, *sides):
        sides = np.pad(sides, (0, axes - len(sides)), "edge")
        return rng.uniform(-0.5, 0.5, (count * n, axes)) * sides

    if shape == "plateau":
        knots = [blob(50, 0.25, x, y) for x, y in [(-3, -3), (3, -2), (0, 3)]]
        return np.vstack([box(350, 12), *knots])
    if shape == "wall":
        return np.vstack([box(260, 12, 6), box(200, 1, 4.5)])
    if shape == "knot":
        return np.vstack([blob(300, 1, 0), blob(30, 0.03, 1, 1)])
    if shape == "unequal":
        return np.vstack([blob(150, 1, 0), blob(150, 0.4, 5.5)])
    if shape == "haze":
        return np.vstack([blob(300, 0.6, 0), box(20, 14)])
    turns = rng.uniform(0, np.pi, 130 * n)
    arc = blob(130, 0.15, 2, 1)
    arc[:, :2] += 6 * np.c_[np.cos(turns), np.sin(turns)]
    return np.vstack([arc, blob(110, 1, 0), blob(110, 1, 4.5), blob(11, 0.03, 2, -8)])


def binned(values, weights=None, capacity=1):
    cube = morton.cube_around(values.min(axis=0), values.max(axis=0))
    budget = len(values) / capacity + 1e-9
    return adaptive_cells.bin_points(values, weights, cube, budget, UNWATCHED)


def linked(cells):
    return link_cells(cells, np.zeros(cells.centres.shape[1]), C, UNWATCHED)


@cache
def scene(shape, axes, kind):
    """The engine's every step on some points, so that each is checked from the one before."""
    rng = np.random.default_rng(axes)
    values = draw(shape, axes, 4 if kind == "binned" else 1, rng)
    weights = rng.uniform(0.5, 1.5, len(values)) if kind == "weighted" else None
    cells, graph = linked(binned(values, weights, 8 if kind == "binned" else 1))
    basins = find_basins(graph, C)
    joining = join_groups(graph, basins, C, UNWATCHED)
    pairs = np.c_[joining.crossed["one"], joining.crossed["two"]]
    return SimpleNamespace(
        points=make_points(values),
        cells=cells,
        graph=graph,
        basins=basins,
        joining=joining,
        group_of=plain.components(pairs, len(basins.peaks))[basins.of_cell],
        found=settle(cells, graph, basins, joining, C),
    )


def assert_same_sets(labels, expected):
    assert_array_equal(labels == NOISE, expected == NOISE)
    pairs = set(zip(labels, expected, strict=True))
    assert len(pairs) == len(set(labels)) == len(set(expected))


def assert_border(record, expected):
    assert sorted((record["start"], record["end"])) == expected.ends
    assert_allclose(
        [record["links"], record["strength"], record["level"] / record["strength"], record["gap"]],
        [expected.links, expected.strength, expected.level, expected.gap],
    )


def assert_verdict(record, expected):
    name, *figures = expected
    assert TESTS[record["test"]] == name
    found = [record["score"], record["first"], record["second"]]
    assert_allclose(found[: len(figures)], figures, rtol=1e-6, atol=1e-8)


@every_width
def test_parts_are_cut_at_slabs_too_wide_for_chance(rng, axes):
    counts = set()
    for _ in range(30):
        lumps = [
            rng.random((rng.choice([3, 6, 40]), axes)) + rng.normal(0, rng.choice([1, 4]), axes)
            for _ in range(3)
        ]
        points = make_points(np.vstack(lumps))
        every = np.arange(len(points))
        if len(points.bulk.far):
            continue
        found = [every if rows is None else rows for rows, _ in split_parts(points, C, UNWATCHED)]
        assert sorted(map(list, found)) == sorted(map(list, plain.parts(points.coords, every)))
        counts.add(len(found))
    assert counts >= {1, 2, 3}


@every_width
def test_far_points_are_a_part_unless_they_lie_all_round_the_rest(rng, axes):
    bulk, far = rng.random((2000, axes)), rng.random((8, axes)) + 1e6
    points = make_points(np.vstack([bulk, far]))
    found = [rows.tolist() for rows, _ in split_parts(points, C, UNWATCHED)]
    assert found == [list(range(2000)), list(range(2000, 2008))]
    points = make_points(np.vstack([bulk, rng.normal(0, 1e6, (8, axes))]))
    assert [rows.tolist() for rows, _ in split_parts(points, C, UNWATCHED)] == found[:1]


@every_width
@pytest.mark.parametrize("capacity", [1, 7, 100])
def test_cells_halve_until_they_hold_few(rng, axes, capacity):
    values = draw("mixed", axes, 2, rng)
    values = rng.permutation(np.vstack([values, values[[0] * 9]]))
    weights = rng.uniform(0.1, 2, len(values))
    cells = binned(values, weights, capacity)
    expected = plain.cells(values, cells.cube, capacity, max(capacity // adaptive_cells.SORTED, 1))
    assert_array_equal(cells.of_point, expected)
    assert_array_equal(cells.counts, np.bincount(expected))
    assert_allclose(cells.masses, np.bincount(expected, weights))


@every_width
def test_a_cell_has_the_mean_and_spread_of_its_points(rng, axes):
    values = draw("mixed", axes, 1, rng)
    cells = binned(values, capacity=axes)
    pooled = cells.merged(np.arange(len(cells.counts), dtype=np.int32) // 5)
    ticks = plain.ticks(values, cells.cube)
    for found in (cells, pooled):
        members = [ticks[found.of_point == cell] for cell in range(len(found.counts))]
        assert_allclose(found.centres, [own.mean(axis=0) for own in members])
        assert_allclose(found.spreads, [own.var(axis=0).sum() for own in members])


@every_width
def test_points_without_weight_join_the_nearest_cell(rng, axes):
    values, weights = rng.random((200, axes)), rng.integers(0, 3, 200).astype(float)
    cells = binned(values, weights)
    ticks = plain.ticks(values, cells.cube)
    assert_same_sets(cells.of_point, plain.nearest(ticks[weights > 0], ticks, 1)[0][:, 0])
    assert_array_equal(cells.masses, np.bincount(cells.of_point, weights))


@every_width
def test_the_tree_finds_the_nearest(rng, axes):
    places, queries = draw("mixed", axes, 1, rng), rng.normal(0, 5, (100, axes))
    found = kdtree.nearest(kdtree.build_tree(places), queries, 13, UNWATCHED)
    near, distances = plain.nearest(places, queries, 13)
    assert_array_equal(found.cells, near)
    assert_allclose(found.distances, distances)


def test_a_tree_of_several_branches_finds_the_nearest_among_copies(rng):
    places = rng.normal(size=(3 * kdtree.BRANCH, 2)).round(2)
    tree, queries = kdtree.build_tree(places), rng.normal(size=(500, 2))
    assert_array_equal(np.sort(tree.order), np.arange(len(places)))
    assert_array_equal(tree.places, places[tree.order])
    found = kdtree.nearest(tree, queries, 9, UNWATCHED)
    assert_allclose(found.distances, KDTree(places).query(queries, 9)[0])
    assert_allclose(np.linalg.norm(places[found.cells] - queries[:, None], axis=2), found.distances)


@njit
def runs_near(tree, centre, radius, runs):
    return kdtree.runs_near(tree, centre, radius, runs)


@pytest.mark.parametrize(("axes", "n"), [(2, 2000), (3, 2000), (6, 2000), (2, 2 * kdtree.BRANCH)])
@pytest.mark.parametrize("room", [6, 2048])
def test_runs_hold_every_place_in_a_ball_once(rng, axes, n, room):
    tree, runs = kdtree.build_tree(rng.normal(size=(n, axes))), np.empty((room, 2), np.int32)
    for radius in np.geomspace(0.05, 5, 12):
        centre = rng.normal(size=(1, axes))
        count = runs_near(tree, centre, radius, runs)
        rows = np.concatenate([[], *(np.arange(*run) for run in runs[:count])])
        assert (np.diff(rows) > 0).all()
        inside = np.flatnonzero(np.linalg.norm(tree.places - centre, axis=1) <= radius)
        assert np.isin(inside, rows).all()
        if room > 6 and radius < 0.1:
            assert len(rows) < n / 4


@every_width
@pytest.mark.parametrize(("copied", "merged"), [(5, False), (60, True)])
def test_near_copies_merge_if_they_are_many(rng, axes, copied, merged):
    values = rng.random((100, axes))
    copies = values[:copied].repeat(rng.integers(1, 5, copied), axis=0)
    cells = binned(np.vstack([values, rng.normal(copies, 2e-3)]))
    knots = linked(cells)[0]
    assert_same_sets(knots.of_point, plain.near_copies(cells.centres)[cells.of_point])
    assert (len(knots.counts) < len(cells.counts)) == merged


@every_width
@pytest.mark.parametrize("capacity", [1, 8])
def test_levels_and_links(rng, axes, capacity):
    values = draw("mixed", axes, 2, rng)
    values = np.vstack([values, values[[0] * 90]])  # a pile
    cells = binned(values, rng.uniform(0.5, 1.5, len(values)), capacity)
    untied = rng.normal(cells.centres, 0.01)  # whole ticks make for equal distances
    cells, graph = linked(cells._replace(centres=untied))
    assert (graph.masses < cells.masses).any()
    for name, expected in plain.graph(cells).items():
        assert_allclose(getattr(graph, name), expected, atol=1e-12, err_msg=name)


@every_scene
def test_cells_climb_to_their_peaks(key):
    graph, basins = scene(*key).graph, scene(*key).basins
    assert_array_equal(basins.peaks[basins.of_cell], plain.climb(graph))
    assert (np.diff(graph.levels[basins.peaks]) <= 0).all()


@every_scene
def test_a_border_sums_its_links(key):
    graph, basins = scene(*key).graph, scene(*key).basins
    borders, basin = find_borders(graph, basins, C), basins.of_cell
    assert sorted(borders[["one", "two"]].tolist()) == sorted(plain.touching(graph, basin))
    for border in borders:
        assert_border(border, plain.border(graph, basin == border["one"], basin == border["two"]))


@every_scene
def test_groups_join_in_order_with_pooled_borders_and_plain_verdicts(key):
    joining = scene(*key).joining
    crossed, standing = plain.join(scene(*key).graph, scene(*key).basins.of_cell)

    def pairs(borders):
        return [tuple(sorted(pair)) for pair in borders[["one", "two"]].tolist()]

    assert pairs(joining.crossed) == [pair for pair, _, _ in crossed]
    assert sorted(pairs(joining.standing)) == sorted(standing)
    expected = [one[1:] for one in crossed] + [standing[pair] for pair in pairs(joining.standing)]
    for record, (border, verdict) in zip(
        np.r_[joining.crossed, joining.standing], expected, strict=True
    ):
        assert_border(record, border)
        assert_verdict(record, verdict)


def test_the_scenes_have_a_standing_border_of_every_kind():
    standing = np.concatenate([scene(*key).joining.standing for key in SCENES])
    assert set(standing["test"]) == set(TESTS) - {verdicts.TOO_SMALL}


@njit
def bend_of(groups, group, work):
    return bend(groups, group, work)


@every_scene
def test_joined_groups_have_the_moments_and_bend_of_their_cells(key):
    one = scene(*key)
    groups = one.joining.groups
    for name in np.unique(one.group_of).tolist():
        expected = plain.describe(one.graph, one.group_of == name)
        covariance = groups.scatters[name] / groups.sums[name]["mass"]
        assert_allclose(groups.means[name], expected.mean)
        assert_allclose(covariance, expected.covariance, atol=1e-9 * covariance.max())
        assert_allclose(bend_of(groups, name, covariance), plain.bend(expected))


@cache
def settled(key):
    one, borders, jumps = scene(*key), [], []
    for border in one.joining.standing:
        sides = [(n, plain.describe(one.graph, one.group_of == n)) for n in border.tolist()[:2]]
        low, high = sorted(sides, key=lambda side: side[1].core)
        borders.append((*low, *high, border["level"] / border["strength"]))
        if border["test"] == verdicts.JUMP:
            jumps.append((low[0], high[0], border["first"], border["second"]))
    groups, same = plain.feet(one.graph, one.group_of, jumps)
    return SimpleNamespace(
        groups=groups,
        feet=groups != same[one.group_of],
        met=same != np.arange(len(same)),
        background=np.isin(groups, plain.backgrounds(one.graph, groups, same, borders)),
        tails=np.any([plain.tail(one.graph, groups == name) for name in set(groups)], axis=0),
    )


@every_scene
def test_feet_go_to_their_plateaus_and_backgrounds_and_tails_are_noise(key):
    found, expected = scene(*key).found, settled(key)
    assert_array_equal(
        found.groups_after(found.crossed)[found.leaves],
        np.where(expected.background | expected.tails, NOISE, expected.groups),
    )


@pytest.mark.parametrize("rule", ["feet", "met", "background", "tails"])
def test_the_scenes_call_on_every_rule_of_noise(rule):
    assert any(getattr(settled(key), rule).any() for key in SCENES)


@every_width
def test_peaks_and_their_prominence(rng, axes):
    places, levels = rng.random((300, axes)), rng.normal(size=300)
    near = plain.nearest(places, places, 6)[0].astype(np.int32)
    basins, saddles = find_peaks(near, levels)
    peak, prominence = plain.peaks(near, levels)
    assert_array_equal(basins.peaks[basins.of_cell], peak)
    assert dict(zip(basins.peaks[saddles["two"]], saddles["first"], strict=True)) == prominence

    groups = (places[:, 0] * 7).astype(np.int32) % 3  # each in several pieces
    basins, crossed = subdivide(groups, near, levels)
    links = basins.of_cell[np.c_[crossed["start"], crossed["end"]]]
    assert len(links) == len(basins.peaks) - 3
    assert_same_sets(plain.components(links, len(basins.peaks))[basins.of_cell], groups)


@every_scene
def test_districts_are_the_prominent_peaks_of_a_smooth_density(key):
    one = scene(*key)
    found = find_districts(one.cells, one.basins.order, C, UNWATCHED)
    expected = plain.districts(one.cells)
    assert_allclose(found.levels, plain.smooth_levels(one.cells, C.neighbours))
    assert_same_sets(found.groups_after(found.crossed)[found.leaves], expected)


@every_width
def test_one_round_of_em_for_blobs(rng, axes):
    places = 100 * draw("mixed", axes, 1, rng)
    masses = rng.uniform(0.5, 2, len(places))
    shares = rng.dirichlet([0.2] * 3, len(places)) * masses[:, None]
    expected = plain.blob_round(places, masses, shares)
    for found, one in zip(blobs._improve(places, masses, shares), expected, strict=True):
        assert_allclose(found, one)


@pytest.mark.parametrize("key", SCENES[:3], ids=str)
def test_texture(key):
    one = scene(*key)
    found = structure._texture(one.points, one.graph, 1, C, UNWATCHED)
    assert_allclose(found, plain.texture(one.graph.centres))


@every_width
def test_the_texture_of_many_points_is_that_of_a_sample(rng, axes):
    points = make_points(rng.normal(size=(3000, axes)))
    found = structure._texture(
        points, scene(*SCENES[0]).graph, 1, C._replace(cells=2000), UNWATCHED
    )
    assert_allclose(found, plain.texture(np.unique(some_rows(points.coords, 500), axis=0)))


@pytest.mark.parametrize(("axes", "globe"), [(2, False), (3, False), (6, False), (3, True)])
def test_unevenness(rng, axes, globe):
    places = rng.normal(0.5, 1, (structure.PROBES, axes))
    if globe:
        places /= np.linalg.norm(places, axis=1, keepdims=True)
    found = unevenness(places, places, 6, globe, UNWATCHED)
    assert_allclose(found, plain.unevenness(places, 6, globe, structure.PROBES))


@every_scene
@pytest.mark.parametrize("least", [5, 20])
def test_detail_cuts_and_merges_in_the_order_of_the_scores(key, least):
    points, found = scene(*key).points, scene(*key).found
    part = structure.Structure(None, points, np.zeros(key[1]), found)
    tree, members = Tree(points, (part,), least, C), found.leaves != NOISE
    sizes = np.bincount(found.leaves[members], found.cells.counts[members], len(found.basins.peaks))

    def links(borders):
        borders = sorted(borders, key=lambda border: border["score"])
        return [found.basins.of_cell[[border["start"], border["end"]]] for border in borders]

    def cut(detail):
        return tree.cut(detail, UNWATCHED)[0].clusters[:-1]

    joins, centres = links(found.crossed), found.cells.centres[found.basins.peaks]
    sets, large = plain.clusters(joins, sizes, least)
    assert_array_equal(cut(USUAL), sets)
    for detail in (0, 0.2, 0.4):
        count = round(len(large) ** (detail / USUAL))
        expected = plain.coarser(joins, links(found.standing), centres, sizes, least, count)
        assert_array_equal(cut(detail), expected)
    cuts = max(len(large), round(20 * (PIECES - USUAL)))
    assert_array_equal(cut(PIECES), plain.finer(joins, sizes, least, cuts))
