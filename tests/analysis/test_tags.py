"""Names follow their points. The labels are given, so that no method's judgement is involved."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridlens.engine import Region
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.files.read import table_from_columns
from gridlens.engine.pipeline import prepare
from gridlens.engine.recipe import Recipe
from gridlens.engine.results.result import stored_clustering
from gridlens.engine.results.tags import Matcher, Tag

SIZES = (3000, 2800, 600, 60)
CENTRES = np.array([[20, 20, 20], [40, 20, 40], [20, 30, 60], [26, 20, 80]], float)
TRUE = np.repeat(range(4), SIZES)
VALUES = CENTRES[TRUE] + np.random.default_rng(0).normal(size=(len(TRUE), 3))


def matcher(values=VALUES, labels=TRUE, names="xyz", **recipe):
    table = table_from_columns("", dict(zip(names, values.T, strict=True)))
    recipe = {"columns": (0, 1), "geometry": Geometry(scale=False), **recipe}
    dataset = prepare(table, Recipe(**recipe))
    labels = dataset.per_point(np.asarray(labels, np.int32))
    return Matcher(dataset, stored_clustering(None, {"labels": labels}), None)


def tags(*labels):
    first = matcher()
    return [Tag(first.fingerprint(label), "ABCD"[label]) for label in labels]


def place(tags, *arguments, **recipe):
    """The names by cluster, and the likeliest cluster of the others."""
    later = matcher(*arguments, **recipe)
    later.match(tags, Progress())
    found = later.place(tags)
    return found.names, {tag.name: label for tag, label in found.unplaced.items()}


def relabelled(*labels):
    return np.take(labels, TRUE)


def test_names_follow_rows_that_are_reordered_removed_added_and_edited():
    random = np.random.default_rng(1)
    kept = random.permutation(len(TRUE))[: len(TRUE) // 2]
    values = np.vstack([VALUES[kept], CENTRES[1] + random.normal(size=(9000, 3))])
    values[:300] += 0.01
    labels = np.r_[relabelled(1, 0, 2, 3)[kept], [0] * 9000]
    assert place(tags(0, 1, 2, 3), values, labels) == (dict(enumerate("BACD")), {})


@pytest.mark.parametrize(
    "change",
    [
        {"columns": (2, 1)},
        {"columns": (1, 0, 2)},
        {"geometry": Geometry(transforms=("log", "asinh"), scale=True)},
        {"within": (Region((0, 1), [(20, 0), (99, 99)]),)},
        {"names": "uvw"},
        {"values": VALUES.round(2)},
    ],
)
def test_names_follow_other_columns_transforms_regions_headers_and_decimals(change):
    assert place(tags(0, 1), labels=relabelled(1, 0, 2, 3), **change) == ({0: "B", 1: "A"}, {})


def test_a_name_follows_its_cluster_s_fringe_to_noise_and_back():
    core = np.where(np.hypot(*(VALUES - CENTRES[TRUE])[:, :2].T) < 1.5, TRUE, -1)
    assert place(tags(0), labels=core) == ({0: "A"}, {})
    assert place([Tag(matcher(labels=core).fingerprint(0), "A")]) == ({0: "A"}, {})


def test_no_name_covers_a_merger():
    assert place(tags(0, 1), labels=relabelled(0, 0, 1, 2)) == ({}, {"A": 0, "B": 0})
    assert place(tags(0), labels=relabelled(0, 1, 0, 2)) == ({}, {"A": 0})
    assert place(tags(0, 3), labels=relabelled(0, 1, 2, 0)) == ({}, {"A": 0, "D": 0})


def test_a_name_given_to_a_merger_stays_beside_an_unplaced_one():
    merged = relabelled(0, 1, 2, 0)
    both = [*tags(3), Tag(matcher(labels=merged).fingerprint(0), "A and D")]
    assert place(both, labels=merged) == ({0: "A and D"}, {"D": 0})


def test_a_name_does_not_choose_between_halves():
    halves = np.where((TRUE == 0) & (VALUES[:, 0] > 20.25), 4, TRUE)
    assert place(tags(0), labels=halves) == ({}, {"A": 0})


def test_a_name_does_not_spread_to_new_rows_in_another_place():
    added = np.random.default_rng(1).normal([20, 12, 0], size=(1500, 3))
    assert place(tags(0), np.vstack([VALUES, added]), np.r_[TRUE, [0] * 1500]) == ({}, {"A": 0})


def test_other_points_in_the_same_place_are_only_offered():
    others = CENTRES[TRUE] + np.random.default_rng(1).normal(size=VALUES.shape)
    assert place(tags(0, 1), others, relabelled(1, 0, 2, 3)) == ({}, {"A": 1, "B": 0})


def test_a_name_whose_points_are_gone_is_offered_nothing():
    left = np.isin(TRUE, (1, 2))
    assert place(tags(0), VALUES[left], TRUE[left] - 1) == ({}, {"A": None})
    assert place(tags(0), labels=relabelled(-1, -1, -1, -1)) == ({}, {"A": None})


def test_stacks_of_equal_points_keep_their_names():
    named = [Tag(matcher(CENTRES[TRUE]).fingerprint(1), "B")]
    assert place(named, CENTRES[TRUE], relabelled(1, 0, 2, 3)) == ({0: "B"}, {})


@given(st.lists(st.integers(1, 700), min_size=1, max_size=6), st.integers(0, 99))
def test_the_sample_holds_distinct_members_of_every_cluster(sizes, seed):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(range(-1, len(sizes)), [seed + 2, *sizes]))
    points, starts = matcher(random.random((len(labels), 3)), labels).sample
    assert np.diff(starts).tolist() == [min(size, 256) for size in sizes]
    assert np.array_equal(labels[points], np.repeat(range(len(sizes)), np.diff(starts)))
    assert len(set(points)) == len(points)
