"""Auto's choice of structure, and its cut through spots, against their plain transcriptions."""

from functools import cache, partial
from types import SimpleNamespace

import numpy as np
import pytest
from benchmarks import shape_cases, spot_cases
from numpy.testing import assert_array_equal
from reference import auto as plain_groups
from reference import structure as plain
from sklearn.metrics import adjusted_rand_score

from gridlens.engine.compute.progress import UNWATCHED
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.auto import blobs, structure, verdicts
from gridlens.engine.methods.auto.basins import find_basins
from gridlens.engine.methods.auto.graph import link_cells
from gridlens.engine.methods.auto.joining import join_groups
from gridlens.engine.methods.auto.noise import settle
from gridlens.engine.methods.auto.tree import SPOTS, USUAL, Tree
from gridlens.engine.methods.constants import CONSTANTS as C
from gridlens.engine.methods.hotspots.background import many_small, unevenness
from gridlens.engine.methods.hotspots.detection import Detection
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.adaptive_cells import bin_points
from gridlens.engine.spatial.morton import cube_around

STEPS = np.zeros(2)


def array(rng, side, apart, each):
    places = apart * np.indices((side, side)).reshape(2, -1).T
    return np.vstack([shape_cases.blob(rng, each, place) for place in places])


DRAWS = {
    "mixture": lambda rng: shape_cases.mixture(rng, 8, 200, 6, noise=0.05)[0],
    "moons": lambda rng: shape_cases.moons(rng, 400, 400, 0.06)[0],
    "even": lambda rng: rng.random((1500, 2)),
    "array": lambda rng: array(rng, 3, 3.7, 100),
    "knots": lambda rng: array(rng, 6, 20, 30),
    "field": lambda rng: spot_cases.field(rng)[0],
    "blinking": lambda rng: spot_cases.blinking(rng, *spot_cases.field(rng, 12, 20, 400))[0],
    "bump": lambda rng: spot_cases.field(rng, 1, 70, 1500, 0.03)[0],
    "city": lambda rng: spot_cases.city(rng, 3000),
    "walks": lambda rng: np.vstack(
        [rng.normal(size=(1500, 2)).cumsum(axis=0) + 600 * place for place in range(4)]
    ),
}
SCENES = [(name, seed) for name in DRAWS for seed in range(2)]


@cache
def scene(name, seed):
    values = DRAWS[name](np.random.default_rng(seed))
    points, cube = make_points(values), cube_around(values.min(axis=0), values.max(axis=0))
    cells = bin_points(points.coords, None, cube, C.cells, UNWATCHED)
    cells, graph = link_cells(cells, STEPS, C, UNWATCHED)
    basins = find_basins(graph, C)
    groups = settle(cells, graph, basins, join_groups(graph, basins, C, UNWATCHED), C)
    spots = structure.find_spots(points, STEPS, C, UNWATCHED)
    part = structure.find_structure(None, points, C, UNWATCHED)
    return SimpleNamespace(values=values, graph=graph, groups=groups, spots=spots, part=part)


@cache
def expected(name, seed):
    """The name of the first structure that holds, and for blobs each cell's."""
    one, uneven = scene(name, seed), partial(unevenness, globe=False, progress=UNWATCHED)
    groups, spots = one.groups, one.spots
    count, inner = (groups.sizes >= C.smallest).sum(), groups.standing
    inner = inner[inner["test"] != verdicts.GAP]
    island_of = groups.groups_after(np.r_[groups.crossed, inner])[groups.basins.of_cell]
    island_of = island_of[groups.cells.of_point]
    mostly_blobs = 2 * (inner["test"] == verdicts.BLOBS).sum() > len(inner)
    if plain.remote_islands(one.values, island_of, groups.sizes, mostly_blobs):
        return "islands", None
    textured = plain_groups.texture(one.graph.centres) > C.texture
    if textured or np.median(one.graph.growths) <= np.log(4) / (1 + C.minor):  # not curves
        connected = 2 * np.bincount(island_of).max() > len(island_of)
        field = connected and plain.on_a_background(one.values, spots, count, textured, uneven)
        many = plain.many_small(spots, count, uneven)
        starts, inside = np.empty(len(groups.leaves), int), groups.leaves != NOISE
        starts[groups.cells.of_point] = spots.spot_of
        given = one.graph, inside, starts, spots, count, blobs.ROUNDS
        tried = not textured and (plain.cover(spots) or not (field or many))
        if tried and (mixture := plain.blobs(*given)) is not None:
            return "blobs", mixture
        if field or many:
            return "background" if field else "many small", None
    return "districts" if textured and count >= C.measured else "groups", None


@pytest.mark.parametrize("key", SCENES, ids=str)
def test_the_first_structure_that_holds_is_chosen(key):
    part, (name, mixture) = scene(*key).part, expected(*key)
    found = part.found
    assert isinstance(found, Detection) == (name in ("background", "many small"))
    assert bool(part.pieces) == (name == "islands")
    if name == "background":
        assert_array_equal(found.spot_of, scene(*key).spots.spot_of)
    elif name == "groups":
        assert_array_equal(found.leaves, scene(*key).groups.leaves)
    elif name == "districts":
        assert set(found.standing["test"]) == {verdicts.PEAK}
    elif name == "blobs":
        labels = found.groups_after(found.crossed)[found.leaves]
        assert adjusted_rand_score(labels[labels != NOISE], mixture) == 1


def test_the_scenes_have_every_structure_of_few_points():
    names = {"islands", "background", "blobs", "districts", "groups"}
    assert {expected(*key)[0] for key in SCENES} == names


def test_many_small_clusters_are_separate_even_and_all_there_is():
    uneven = partial(unevenness, globe=False, progress=UNWATCHED)
    found = [bool(many_small(scene(*key).spots, C, UNWATCHED)) for key in SCENES]
    assert found == [plain.many_small(scene(*key).spots, 0, uneven) for key in SCENES]
    assert any(found)


@pytest.mark.parametrize("detail", [0.6, 0.8, 1.0])
def test_more_detail_trims_spots(detail):
    part = scene("field", 0).part
    view = Tree(part.points, (part,), 20, C).cut(detail, UNWATCHED)[0]
    spot_of = plain.trimmed(part.found.spot_of, part.found.shares, detail - USUAL, 20)
    assert_array_equal(view.found.spot_of, spot_of)


def test_the_last_level_leaves_the_spots_inside_the_clusters():
    one = scene("city", 0)
    tree = Tree(one.part.points, (one.part,), C.smallest, C)
    before, after = (tree.cut(at, UNWATCHED)[0] for at in (np.nextafter(SPOTS, 0), SPOTS))
    clusters = before.group_clusters[before.groups]
    spot_of = plain.spots_inside(one.spots.spot_of, one.spots.shares, clusters)
    assert_array_equal(after.found.spot_of, spot_of)
