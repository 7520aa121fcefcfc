"""What colours say: clusters, steps, emphasis and columns."""

import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest
from render.scenes import at, blobs, clustering_of, drawn, result_of
from scipy.spatial import Delaunay, KDTree

from gridlens.engine.compute.progress import Progress
from gridlens.engine.render.colours import cluster_colours, cluster_samples
from gridlens.engine.render.composition import compose
from gridlens.engine.render.legend import Entry, with_earlier
from gridlens.engine.render.scene import Colouring, Scene
from gridlens.engine.render.theme import DARK, LIGHT

WHITE = LIGHT.background
# Machado, Oliveira and Fernandes (2009): full protanopia, deuteranopia and tritanopia.
VISIONS = [
    np.eye(3),
    [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
]
CONES = [[0.412, 0.536, 0.051], [0.212, 0.681, 0.107], [0.088, 0.282, 0.630]]
OKLAB = [[0.210, 0.794, -0.004], [1.978, -2.429, 0.451], [0.026, 0.783, -0.809]]


def closest(colour, choices):
    return int(np.abs(np.subtract(choices, colour)).sum(axis=1).argmin())


def entries(scene):
    return {entry.key: entry.count for entry in compose(scene, Progress()).entries}


@pytest.mark.parametrize("theme", [LIGHT, DARK], ids=["light", "dark"])
@pytest.mark.parametrize("vision", VISIONS)
def test_cluster_colours_stay_apart_for_the_colour_blind(theme, vision):
    light = (
        (np.array([*theme.clusters, theme.noise, theme.background]) / 255 + 0.055) / 1.055
    ) ** 2.4
    seen = np.clip(light @ np.transpose(vision), 0, 1)
    lab = np.cbrt(seen @ np.transpose(CONES)) @ np.transpose(OKLAB)
    assert KDTree(lab).query(lab, 2)[0][:, 1].min() > 0.075  # 0.02 is just noticeable


@pytest.mark.parametrize("count", [12, 60, 500, 20_000])
def test_touching_clusters_have_different_colours(count):
    random = np.random.default_rng(count)
    places = random.uniform(0, 100, (100_000, 2))
    labels = np.unique(KDTree(places[:count]).query(places)[1], return_inverse=True)[1]
    colours = cluster_colours(Scene(result_of(places, labels)))
    one, other = labels[Delaunay(places).simplices[:, :2]].T
    clashes = (colours[one] == colours[other]).all(axis=1)[one != other]
    assert clashes.mean() < 1e-3  # long edges around the hull are not neighbours


def test_samples_belong_to_their_clusters_and_miss_none():
    random = np.random.default_rng(0)
    labels = np.minimum(random.zipf(1.5, 200_000), 300) - 2
    labels = np.unique(labels, return_inverse=True)[1] - 1
    result = result_of(np.column_stack([labels, random.random(len(labels))]), labels)
    samples = cluster_samples(compose(Scene(result), Progress()).index, result.clustering)
    counts = np.diff(samples.starts)
    assert counts.min() >= 1
    assert (samples.places[:, 0] == np.repeat(np.arange(len(counts)), counts)).all()


def test_clusters_keep_their_colours_while_stepping():
    result = blobs()
    last, midway = drawn(Scene(result)), drawn(Scene(result, step=1))
    middles = [np.median(last[390 - x : 410 - x, x - 10 : x + 10], (0, 1)) for x in (80, 200, 320)]
    assert [closest(colour, LIGHT.clusters) for colour in middles] == [0, 1, 2]
    assert at(midway, 20, 20) == at(last, 20, 20)
    quiet = [LIGHT.waiting, LIGHT.noise, *LIGHT.clusters]
    assert closest(at(midway, 20, 80), quiet) == 0
    assert closest(at(last, 20, 80), quiet) == 1
    assert entries(Scene(result, step=1)) == {"points": 1500, "waiting": 1501, "noise": 0}


def test_a_step_may_show_clusters_that_do_not_last():
    result = result_of([(20, 20), (50, 50)], [0, -1])
    result.clustering.trace.frame_at = lambda step: replace(
        type(result.clustering.trace).frame_at(result.clustering.trace, step),
        labels=np.array([0, 1003], np.int32),
    )
    assert closest(at(drawn(Scene(result, step=0)), 50, 50), LIGHT.clusters) == 3


def test_hidden_clusters_and_noise_vanish_under_any_colouring():
    for kind in ("cluster", "density"):
        hiding = {"hidden": frozenset({1, 99}), "layers": {"noise": False}}
        image = drawn(Scene(blobs(), colouring=Colouring(kind), **hiding))
        assert at(image, 50, 50) == at(image, 20, 80) == WHITE != at(image, 20, 20)


def test_a_highlight_or_a_selection_fades_the_rest():
    result = blobs()
    plain, second = drawn(Scene(result)), np.flatnonzero(result.clustering.labels == 1)
    for emphasis in ({"highlighted": 1}, {"selection": second}):
        image = drawn(Scene(result, **emphasis))
        assert at(image, 50, 50) == at(plain, 50, 50)
        assert sum(at(plain, 20, 20)) + 200 < sum(at(image, 20, 20)) < sum(WHITE)


def test_a_chosen_cluster_leaves_the_colours_of_a_column_as_they_are():
    result = blobs()
    colouring = Colouring("numbers", "x", result.points.shown[:, 0].copy())
    plain, chosen = (drawn(Scene(result, colouring=colouring, highlighted=h)) for h in (None, 1))
    assert at(chosen, 20, 20) == at(plain, 20, 20) != WHITE


def test_numbers_run_along_the_bar_and_missing_ones_are_quiet():
    result = result_of([(20, 20), (50, 50), (80, 80)])
    scene = Scene(result, colouring=Colouring("numbers", "depth", np.array([-5, np.nan, 1200])))
    image, key = drawn(scene), compose(scene, Progress()).key
    choices = [*LIGHT.scale, LIGHT.noise]
    assert [closest(at(image, x, x), choices) for x in (20, 80, 50)] == [0, 5, 6]
    assert (key.title, key.ends, key.entries[0].count) == ("depth", ("−5", "1200"), 1)


@pytest.mark.parametrize("values", [[7, 7], [np.nan, np.nan], [np.inf, 1], [-1e308, 1e308]])
def test_awkward_numbers_still_give_a_picture(values):
    colouring = Colouring("numbers", "", np.array(values, float))
    assert at(drawn(Scene(result_of([(20, 20), (80, 80)]), colouring=colouring)), 20, 20) != WHITE


def test_the_commonest_categories_are_listed():
    codes = np.repeat(np.arange(-1, 14, dtype=np.int32), np.arange(1, 16))
    colouring = Colouring("categories", "kind", codes, tuple("abcdefghijklmn"))
    result = result_of(np.column_stack([codes * 6 + 10, codes * 0 + 50]))
    key = compose(Scene(result, colouring=colouring), Progress()).key
    assert [(entry.title, entry.count) for entry in key.entries[:2]] == [("n", 15), ("m", 14)]
    assert [entry.title for entry in key.entries[-2:]] == ["4 others", "No value"]
    image = drawn(Scene(result, colouring=colouring))
    assert closest(at(image, 88, 50), LIGHT.clusters) == 0


def test_density_follows_the_crowding():
    random = np.random.default_rng(0)
    places = np.vstack([random.uniform(0, 100, (20_000, 2)), random.uniform(40, 60, (15_200, 2))])
    composition = compose(Scene(result_of(places), colouring=Colouring("density")), Progress())
    offsets = np.abs(places[composition.index.order] - 50).max(axis=1)
    codes = composition.colours.codes
    assert np.quantile(codes[offsets < 8], 0.01) > np.quantile(codes[offsets > 15], 0.99)
    assert 20 <= int(composition.key.ends[1].split()[0]) <= 70  # 20 times, and chance


def test_a_label_knows_where_its_cluster_lies_and_how_far_it_reaches():
    angles = np.linspace(0, 2 * np.pi, 500)
    result = result_of(np.column_stack([np.cos(angles), np.sin(angles)]), np.zeros(500))
    (label,) = compose(Scene(result, names={0: "Ring", 7: "Gone"}), Progress()).labels
    assert label.text == "Ring"
    assert np.hypot(*label.members.T) == pytest.approx(1)
    assert label.reach[1] == pytest.approx([1, 1, 2**0.5, 2**0.5], abs=1e-3)


def test_a_legend_keeps_the_lines_of_earlier_steps():
    a, b, c = (Entry(key, "dot", (), 5, key=key) for key in "abc")
    merged = with_earlier([a, c], [a, b], Scene(blobs(), layers={"b": False}))
    assert merged == (a, c, replace(b, count=0, on=False))


def test_sorting_is_shared_between_results_and_freed_with_the_points():
    result = blobs()
    again = replace(result, clustering=clustering_of([0] * 3001, result.clustering.groups))
    first, second = (compose(Scene(one), Progress()) for one in (result, again))
    assert first.index is second.index
    assert first.colours.groups is second.colours.groups
    index = weakref.ref(first.index)
    del result, again, first, second
    gc.collect()
    assert index() is None
