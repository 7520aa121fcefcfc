"""Every number of the Steps panel, against the plain transcriptions and against its source."""

import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference.bgn import bgn
from reference.dbscan import dbscan, flat_distances
from reference.gecm import gecm
from reference.grid import awkward_points, cells_of, densities
from reference.grpc import grpc, ladder

from gridlens.engine.data.points import make_points
from gridlens.engine.methods.boundaries.bgn import BgnSettings
from gridlens.engine.methods.gecm.method import GecmSettings
from gridlens.engine.methods.grpc.method import GrpcSettings
from gridlens.engine.methods.marks import CellMarks, TagMarks
from gridlens.engine.methods.method import Context
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS, method_of
from gridlens.engine.methods.rule import number
from gridlens.resources.samples import SAMPLES
from gridlens.resources.tours import BGN, EXAMPLES, GECM, GRPC, TOURS


class Notes(list):
    def __call__(self, line, subject, /, **numbers):
        self.append((line, subject, numbers))


def run(settings, values, weights=None):
    points = make_points(values, None, weights)
    return method_of(settings).run(points, settings, Context()), points.weights


def trace_of(tour):
    return run(tour.recipe.clustering or tour.recipe.boundary, tour.points())[0].trace


def workings(trace):
    found = (trace.frame_at(step).working for step in range(trace.steps))
    return [(trace.rule[one.line].title, one) for one in found if one and one.quantities]


def assert_shows(trace, expected, close=1e-9):
    shown = workings(trace)
    assert [line for line, _ in shown] == [line for line, _, _ in expected]
    for (_, working), (_, _, numbers) in zip(shown, expected, strict=True):
        values = {key: one.value for key, one in working.quantities.items()}
        assert values == pytest.approx(numbers, rel=1e-9, abs=close)


@given(st.integers(0, 10_000), st.sampled_from([0.3, 0.7]), st.sampled_from([1.2, 3]))
def test_gecm_shows_each_step_of_the_plain_rule(seed, ddt, epsilon):
    values, weights = awkward_points(seed, most=80)
    settings = GecmSettings(cells=4, ddt=ddt, epsilon=epsilon, min_cluster_size=1)
    (found, weights), notes = run(settings, values, weights), Notes()
    gecm(values, 4, ddt, epsilon, weights, notes)
    expected, refused = [], Counter()
    for line, subject, numbers in notes:
        refusal = line == "Grow" and numbers["ratio"] <= ddt
        refused[subject] += refusal
        if not (refusal and refused[subject] > 1 and values.shape[1] > 2):
            expected.append((line, subject, numbers))
    assert_shows(found.trace, expected)


@given(st.integers(0, 10_000), st.sampled_from([(2,), (3.5,), (1.5, 4)]), st.sampled_from([1, 8]))
def test_grpc_shows_each_step_of_the_plain_rule(seed, cuts, size):
    values, weights = awkward_points(seed, most=150)
    settings = GrpcSettings(cells=6, thresholds=cuts, min_cluster_size=size)
    (found, weights), notes = run(settings, values, weights), Notes()
    rungs = ladder(list(densities(cells_of(values, 6)[0], weights).values()))
    for (level, counts), above in zip(rungs, [*rungs[1:], None], strict=True):
        mean = {"mean": above[0]} if above else {}
        notes("Ladder", None, level=level, total=sum(counts), cells=len(counts), **mean)
    grpc(values, 6, cuts, size, weights, notes)
    joined = {}  # clusters come by their labels, and those too small to keep in one last step
    for _, point, numbers in (note for note in notes if note[0] == "Connect"):
        joined.setdefault(found.labels[point] % len(values), Counter()).update(numbers)
    steps = [("Connect", None, dict(joined[label])) for label in sorted(joined)]
    steps += [note for note in notes if note[0] != "Connect"]
    order = [line.title for line in found.trace.rule]
    assert_shows(found.trace, sorted(steps, key=lambda note: order.index(note[0])), close=1e-6)


@given(st.integers(0, 10_000), st.integers(2, 4), st.integers(1, 3), st.booleans())
def test_bgn_shows_each_step_of_the_plain_rule(seed, axes, reach, weighted):
    rng = np.random.default_rng(seed)
    values, weights = rng.random((60, axes)) ** 2, rng.choice([1, 7.5], 60) if weighted else None
    settings = BgnSettings(cells=5, reach=reach, threshold=0.1371)
    (found, weights), notes = run(settings, values, weights), Notes()
    bgn(values, 5, reach, 0.1371, weights, notes)
    order = [line.title for line in found.trace.rule]
    assert_shows(found.trace, sorted(notes, key=lambda note: (order.index(note[0]), note[1])))


@given(st.integers(0, 10_000), st.integers(2, 3), st.integers(2, 6), st.booleans())
def test_dbscan_shows_the_counts_and_distances_of_the_plain_rule(seed, axes, least, weighted):
    rng, eps = np.random.default_rng(seed), 0.2
    values, weights = rng.random((70, axes)) ** 2, rng.choice([1, 3], 70) if weighted else None
    points = make_points(values, None, weights)
    found, _ = run(CLUSTERERS["dbscan"].settings(eps=eps, min_samples=least), values, weights)
    masses = np.ones(70) if points.masses is None else points.masses
    (labels, core), apart = dbscan(values, eps, least, masses), flat_distances(values)
    seeds = []
    for step in range(found.trace.steps - 1):
        frame = found.trace.frame_at(step)
        if not (numbers := frame.working.quantities):
            continue
        [source] = [reached] = frame.marks[-1].points
        expected = {"least": least}
        if "d" in numbers:
            source = np.abs(values - numbers["d"].source[0].segments[0, 0]).sum(axis=1).argmin()
            expected |= {"d": apart[source, reached], "eps": eps}
        else:
            seeds.append(labels[source])
        near = np.flatnonzero(apart[source] <= eps)
        expected["n"] = masses[near].sum()
        assert {key: one.value for key, one in numbers.items()} == pytest.approx(expected)
        assert sorted(numbers["n"].source[0].points) == near.tolist()
        assert core[source] and core[reached] and reached in near
    assert sorted(seeds) == sorted(set(labels) - {-1})


def test_hot_spots_and_auto_show_the_numbers_of_their_results():
    values = next(one for one in SAMPLES if one.key == "molecules").points(2000)
    found, _ = run(CLUSTERERS["hotspots"].settings(), values)
    shown = [[one.quantities[key].value for key in "nbp"] for _, one in workings(found.trace)]
    excess = np.column_stack([found.excess.observed, found.excess.expected, found.excess.p_values])
    assert len(shown) > 5 and sorted(shown) == sorted(excess.tolist())

    found, _ = run(CLUSTERERS["auto"].settings(), SAMPLES[0].points(3000))
    frames = [found.trace.frame_at(step) for step in range(found.trace.steps)]
    joins = [at for at, frame in enumerate(frames) if "points join." in frame.caption]
    assert joins
    for at in joins:
        before = np.bincount(frames[at - 1].labels[found.groups])
        assert {one.value for one in frames[at].working.quantities.values()} <= set(before)


@pytest.mark.parametrize("tour", [*TOURS, *EXAMPLES], ids=lambda tour: tour.key)
def test_a_calculation_is_true_as_it_is_written(tour):
    checked = 0
    for _, working in workings(trace_of(tour)):
        for text in map(working.written, working.calculations):
            text = re.sub(r"^(T\d+ =|\S+:|S\(.\) / S\(.\) =) +", "", text)
            text = text.translate(str.maketrans({"−": "-", "×": "*", "≤": "<=", "≥": ">="}))
            sum_, _, rest = re.sub(r"\|(.*)\|", r"abs(\1)", text).rpartition(" = ")
            if "neighbour" not in text:
                assert eval(rest, {key: one.value for key, one in working.quantities.items()})
                assert not sum_ or eval(sum_) == pytest.approx(float(rest.split()[0]), rel=0.02)
                checked += 1
    assert checked > 5


@pytest.mark.parametrize("tour", TOURS, ids=lambda tour: tour.key)
def test_a_number_can_be_counted_or_measured_from_what_it_lights(tour):
    values, checked = tour.points(), Counter()
    counts = Counter(map(tuple, np.minimum(values // 1, (6, 5))))
    for line, working in workings(trace_of(tour)):
        for key, quantity in working.quantities.items():
            source, name = quantity.source[0] if quantity.source else None, key.rstrip("0123")
            if line == "Border" and key in "xyz":
                found = np.linalg.norm(np.diff(source.segments, axis=1), axis=2).sum()
            elif name in (
                "c",
                "e",
                "total",
                "points",
                "own",
                "arm",
                "theirs",
                "union",
            ) and isinstance(source, CellMarks):
                found = sum(counts[tuple(low)] for low in source.boxes.low[source.cells].round())
            elif name == "cells":
                found = len(source.cells)
            else:
                continue
            assert found == pytest.approx(quantity.value)
            checked[line] += 1
    assert len(checked) >= 3


@pytest.mark.parametrize("tour", TOURS, ids=lambda tour: tour.key)
def test_a_tour_uses_every_line_and_both_verdicts_within_a_hundred_steps(tour):
    trace = trace_of(tour)
    shown = [one for step in range(trace.steps) if (one := trace.frame_at(step).working)]
    assert trace.steps <= 100 and {one.line for one in shown} == set(range(len(trace.rule)))
    verdicts = {(one.line, row.passed) for one in shown for row in one.calculations}
    assert all((line, False) in verdicts for line, passed in verdicts if passed)


@pytest.mark.parametrize("tour", [*TOURS, *EXAMPLES], ids=lambda tour: tour.key)
def test_a_tour_runs_from_the_first_step_to_the_last_and_answers_its_questions(tour):
    assert (min(tour.stops), max(tour.stops)) == (0, trace_of(tour).steps - 1)
    assert all(
        int(step) + 1 in tour.stops for step, text in tour.stops.items() if "Your turn" in text
    )


SAID = {
    "gecm": {
        2: "1 / 9",
        3: "7 / 9 = 0.778 >",
        8: "2 / 7",
        13: "= 1.44 ≤",
        12.5: "2.13 / 1.48 = ?",
        14.5: "5.2 / 1.54 = 3.37",
        15: "3.37 / 0.93 = 3.63 >",
        25: "2 ≥ 2",
        26: "4 / 2 = 2 >",
        31: "seed of cluster 1",
    },
    "grpc": {
        2: "49 / 8",
        3: "24 / 3 = 8",
        5: "ladder ends",
        8: "form cluster 1",
        9: "> 1.5",
        10: "≤ 1.5",
    },
    "bgn": {
        11: "= 28",
        21: "Towards −x it has no",
        30: "is inside",
        33.5: "|20 − 4| / 20 × 2/2 = ?",
        34: "|20 − 4|",
        37: "is noise",
        40: "is fine",
        57.5: "open on +x.",
        58: "coarse only",
    },
    "gecm-example": {3: "too sparse", 4: "= 2.57", 9: "(2, 0) is dense enough"},
    "grpc-example": {2: "= 3.25", 3: "= 5.33"},
    "bgn-example": {
        16: "(1, 1) is inside",
        19: "= 0.667",
        21: "(4, 1) is noise",
        35: "Fine points: 9",
    },
}


@pytest.mark.parametrize("tour", [*TOURS, *EXAMPLES], ids=lambda tour: tour.key)
def test_a_tour_stops_at_the_steps_that_it_speaks_of(tour):
    trace = trace_of(tour)
    for step, words in SAID[tour.key].items():
        frame = trace.question_after(int(step)) if step % 1 else trace.frame_at(step)
        rows = map(frame.working.written, frame.working.calculations) if frame.working else ()
        assert step in tour.stops and words in " ".join([frame.caption, *rows]), step


@pytest.mark.parametrize("tour", [GECM, BGN], ids=lambda tour: tour.key)
def test_a_question_has_the_next_steps_numbers_and_gives_nothing_away(tour):
    trace, posed = trace_of(tour), 0
    for step in range(trace.steps - 1):
        if trace.asks_after(step):
            now, then = trace.frame_at(step), trace.frame_at(step + 1)
            asked = trace.question_after(step)
            given, used = (
                {key: one.value for key, one in frame.working.quantities.items()}
                for frame in (asked, then)
            )
            assert given == used and np.array_equal(asked.labels, now.labels)
            assert not any(row.verdict for row in asked.working.calculations)
            verdicts = {"gecm-taken", "gecm-left", "bgn-open", "bgn-closed"}
            assert not verdicts & {one.layer.key for one in asked.marks}
            posed += 1
    assert posed > 5


def test_gecm_says_when_a_queued_cell_is_passed_over():
    trace = trace_of(GECM)
    assert trace.frame_at(25).working.upcoming.startswith("#1 has no free neighbour")
    assert not any("passed over" in trace.frame_at(at).working.upcoming for at in range(12))


def test_no_cell_of_bgn_has_two_tags():
    trace = trace_of(BGN)
    for step in range(39):
        tags = [one for one in trace.frame_at(step).marks if isinstance(one, TagMarks)]
        cells = [tuple(middle) for one in tags for middle in one.towards]
        assert len(cells) == len(set(cells))


def stops(trace, stride):
    found = [0]
    while found[-1] < trace.steps - 1:
        found.append(trace.jump(found[-1], stride, 1))
    assert [trace.jump(step, stride, -1) for step in found[1:]] == found[:-1]
    return found[1:-1]


def test_strides_stop_after_a_point_a_cell_or_a_ring():
    trace = trace_of(GECM)
    assert stops(trace, "point") == list(range(1, trace.steps - 1))
    assert set(stops(trace, "point")) - set(stops(trace, "cell")) == {
        13,
        16,
        17,
        19,
        20,
        21,
        23,
        24,
        29,
    }
    assert stops(trace, "ring")[:5] == [1, 6, 12, 15, 25]
    trace = trace_of(BGN)
    assert len([step for step in stops(trace, "cell") if step > 39]) == 11


@pytest.mark.parametrize(
    ("tour", "words"), [(GECM, "too sparse|too far"), (GRPC, "too far"), (BGN, "coarse only")]
)
def test_running_to_the_next_refusal_finds_each_one(tour, words):
    trace = trace_of(tour)
    refusals = [at for at in range(trace.steps) if re.search(words, trace.frame_at(at).caption)]
    assert refusals and stops(trace, "refusal") == refusals


@pytest.mark.parametrize(
    "method", [*CLUSTERERS.values(), *BOUNDARY_FINDERS.values()], ids=lambda one: one.key
)
def test_every_method_names_its_chapters_and_lights_a_line_of_its_rule(method):
    trace = run(method.settings(), SAMPLES[2].points(1500))[0].trace
    for index, step in enumerate(trace.chapters.tolist()):
        chapter, working = trace.chapter(index), trace.frame_at(step).working
        assert chapter.title or chapter.cluster is not None
        assert step == trace.steps - 1 or 0 <= working.line < len(trace.rule)


@pytest.mark.parametrize(
    ("value", "limit", "text"),
    [
        (2 / 3, None, "0.667"),
        (6.125, None, "6.125"),
        (12345.6, None, "12,346"),
        (0.70004, 0.7, "0.70004"),
        (0.7, 0.7, "0.7"),
        (-2, None, "−2"),
    ],
)
def test_a_number_is_short_but_never_rounded_to_its_limit(value, limit, text):
    assert number(value, limit) == text
