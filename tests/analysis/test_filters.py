import csv
import shlex

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridlens.engine import GridLensError, Region, analyse
from gridlens.engine.batch.command import main
from gridlens.engine.compute.progress import UNWATCHED
from gridlens.engine.data.conditions import Filter, parse_filter
from gridlens.engine.data.filters import filter_rows
from gridlens.engine.files.read import table_from_columns, table_from_text
from gridlens.engine.recipe import as_command, as_python

TEXT = """\
x,y,mag,Depth in km,error [nm],kind,when,id
0,0,1.5,10,5,quake,2024-04-30 23:59:59,4295806720038848001
1,1,2,20,15,Quake,2024-05-01 00:00:00,4295806720038848002
2,4,2.0,,25,"blast, quarry",2024-05-31 12:30:00,007
3,9,2.5,NA,35,O'Hare,2024-06-01 03:00:00,7
4,7,,50,45,,,8
5,2,-1e1,60,55,NA,2025-01-01 22:00:00,9
"""
TABLE = table_from_text(TEXT, "events")
seeded = settings(derandomize=True, max_examples=400, deadline=None, database=None)


def kept(text, table=TABLE):
    return np.flatnonzero(filter_rows(table, parse_filter(text), UNWATCHED)[0]).tolist()


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("mag > 2", [3]),
        ("2 < mag", [3]),
        ("2024-06 <= when", [3, 5]),
        ("mag>=2", [1, 2, 3]),
        ("MAG ≤ 2", [0, 1, 2, 5]),
        ("mag < -5", [5]),
        ("mag == 2", [1, 2]),
        ("mag != 2", [0, 3, 4, 5]),
        ("mag in 1.5, 2.5", [0, 3]),
        ("mag between 1.5 and 2", [0, 1, 2]),
        ("mag not between 1.5 and 2", [3, 4, 5]),
        ("1.5 < mag <= 2", [1, 2]),
        ("2.5 > mag > 1.5", [1, 2]),
        ("mag is missing", [4]),
        ('mag in (2.5, "")', [3, 4]),
        ("Depth in km > 20", [4, 5]),
        ("Depth in km is not missing", [0, 1, 4, 5]),
        ("Depth in km in (10, 60)", [0, 5]),
        ("`Depth in km` between 15 and 50", [1, 4]),
        ("error [nm] < 20 nm", [0, 1]),
        ("error [nm] in [5, 55]", [0, 5]),
        ("kind = quake", [0]),
        ("kind = QUAKE", [0, 1]),
        ("kind = blast, quarry", [2]),
        ("kind in ('blast, quarry', O'Hare)", [2, 3]),
        ("kind not in (quake, Quake)", [2, 3, 4, 5]),
        ("kind is missing", [4]),
        ("kind = NA", [5]),
        ("when = 2024-05", [1, 2]),
        ("when = 2024", [0, 1, 2, 3]),
        ("when between 2024-05-01 and 2024-05-31", [1, 2]),
        ("when <= 31 May 2024", [0, 1, 2]),
        ("when > 2024-05", [3, 5]),
        ("when < 2024-05-31 12:30", [0, 1]),
        ("when between 22:00 and 03:00", [0, 1, 3, 5]),
        ("when is missing", [4]),
        ("id = 4295806720038848002", [1]),
    ],
)
def test_a_condition_keeps_the_rows_that_it_describes(text, rows):
    assert kept(text) == rows


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("mag", "not a condition"),
        ("mag >", "not a condition"),
        ('kind = "quake', "not a condition"),
        ("mag between 1", "not a condition"),
        ("mag > 1 and x < 3", "more than one condition"),
        ("mag = 1 or mag = 2", "more than one condition"),
        ("size > 1", "has no column 'size'"),
        ("mag > x", "not a number"),
        ("mag > 1 + 1", "not a number"),
        ("mag > 2,5", "not a number"),
        ("kind > 2", "Line 2"),
        ("when > soon", "holds dates"),
        ("when > 03/04/2024", "in doubt"),
        ("mag between 3 and 1", "Nothing lies between"),
        ("mag > 9", "No row passes the filter: mag > 9"),
    ],
)
def test_a_condition_that_cannot_be_used_names_the_cause(text, cause):
    with pytest.raises(GridLensError, match=cause):
        kept(text)


def test_a_listed_value_that_no_row_has_gets_a_notice():
    _, [notice] = filter_rows(TABLE, parse_filter("kind != blsat"), UNWATCHED)
    assert "'blsat'" in notice.text


def test_decimal_commas_and_single_precision_compare_as_written():
    german = table_from_text("x;mag\n1,5;2,1\n2,5;2,2\n3,5;2,3\n", "de")
    single = table_from_columns("f", {"x": np.arange(3), "mag": np.float32([2.1, 2.2, 2.3])})
    for table in (german, single):
        assert kept("mag >= 2.1", table) == [0, 1, 2]
        assert (kept("mag > 2.2", table), kept("mag = 2.2", table)) == ([2], [1])
    assert kept("mag > 2,2", german) == [2]


PIECES = [*"<>=!≠≥\"'`“”(),[]#-.:e0125 \n", *TABLE.names, " in ", " not ", " between ", " and "]
PIECES += [" is ", "missing", "2024", "2024-05", "0000", "9999-12-31", "12:30", "1e999", "nan"]


@seeded
@given(st.sampled_from(["", *TABLE.names]), st.lists(st.sampled_from(PIECES) | st.text(max_size=2)))
def test_any_text_gives_rows_or_a_plain_error(start, pieces):
    try:
        filters = parse_filter(start + "".join(pieces))
        assert all(parse_filter(one.text()) == (one,) for one in filters)
        rows, _ = filter_rows(TABLE, filters, UNWATCHED)
    except GridLensError:
        return
    assert rows.shape == (TABLE.row_count,)


WORDS = st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=4).map("".join)


@seeded
@given(WORDS, st.lists(WORDS, min_size=2, max_size=4), st.sampled_from(["<", ">="]), st.booleans())
def test_a_filter_reads_back_whatever_its_name_and_values(name, values, test, negated):
    for one in (
        Filter(name, test, (values[0],)),
        Filter(name, "between", tuple(values[:2]), negated),
        Filter(name, "in", tuple(values[1:]), negated),
    ):
        assert parse_filter(one.text()) == (one,)


@seeded
@given(st.lists(st.floats(-9, 9) | st.just(np.nan), min_size=1), st.integers(-9, 9))
def test_comparisons_are_those_of_the_numbers(values, limit):
    values = np.array([*values, -10, 10])
    table = table_from_columns("t", {"a": values, "b": values})
    assert kept(f"a > {limit}", table) == np.flatnonzero(values > limit).tolist()
    assert kept(f"a <= {limit}", table) == np.flatnonzero(values <= limit).tolist()
    assert kept(f"a != {limit}", table) == np.flatnonzero(values != limit).tolist()


@pytest.fixture
def events(tmp_path):
    random = np.random.default_rng(0)
    points = random.normal(0, 1, (900, 2)) + 12 * (np.arange(900) % 3)[:, None]
    lines = [f"{x:.3f},{y:.3f},{at % 3},{at % 10}" for at, (x, y) in enumerate(points)]
    path = tmp_path / "events.csv"
    path.write_text("\n".join(["x,y,the kind,mag", *lines, ",1,0,9", ",1,2,9"]) + "\n")
    return path


def test_filtered_rows_are_clustered_as_if_alone_and_exported_with_the_reason(events):
    west = Region(("x", "y"), [(-9, -9), (12, 99)])
    with analyse(events, where=["the kind != 2", "mag > 2"], within=west) as done:
        done.export(out := events.with_name("out.csv"))
        labels, notices = done.labels, done.notices
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert len(rows) == 902
    assert notices == ("Line 902 was skipped: a coordinate is missing.",)
    for row, label in zip(rows, labels, strict=True):
        reasons = {
            "filter: the kind != 2": row["the kind"] == "2",
            "filter: mag > 2": int(row["mag"]) <= 2,
            "missing value": not row["x"],
            "region": float(row["x"] or 0) > 12,
        }
        reason = next((text for text, holds in reasons.items() if holds), "")
        assert (row["excluded_by"], row["cluster"]) == (reason, "" if reason else str(label))
    alone = np.array([[row["x"], row["y"]] for row in rows if not row["excluded_by"]], float)
    with analyse(alone) as done:
        assert np.array_equal(done.labels, labels[labels > -2])


def test_filters_travel_through_flags_projects_and_copies(events, monkeypatch):
    monkeypatch.chdir(events.parent)
    flags = ["--where", "#3 in (0, 1)", "--where", "1 < mag < 9"]
    assert main(["events.csv", *flags, "--project", "e.gridlens", "--out", "first.csv"]) == 0
    with analyse("e.gridlens") as saved, analyse("e.gridlens", rerun=True) as done:
        assert np.array_equal(saved.labels, done.labels)
        assert np.count_nonzero(done.labels > -2) == 420
        variables = {}
        exec(as_python(done.dataset, done.result), variables)
        assert np.array_equal(variables["labels"], done.labels)
        assert np.array_equal(analyse(events, **done.choices).labels, done.labels)
        monkeypatch.setattr("gridlens.engine.recipe.POWERSHELL", False)
        assert main(shlex.split(as_command(done.dataset, done.result))[1:]) == 0
    first = events.with_name("first.csv").read_text()
    assert events.with_name("events-clustered.csv").read_text() == first
    assert main(["events.csv", "--where", "mag >", "--out", "no.csv"]) == 2
