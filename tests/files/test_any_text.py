"""Whatever is typed or stands in a cell, its parser gives the right value, none, or a message."""

import math
from contextlib import suppress
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gridlens.engine import GridLensError
from gridlens.engine.files.dates import ORDERS, to_seconds
from gridlens.engine.files.numerals import DMS, HMS, to_number
from gridlens.engine.results.corrections import Correction, parse_correction
from gridlens.engine.units import Duration, Length, find_unit, in_unit

NUMBERS = [
    "0",
    "1",
    "07",
    "12",
    "59",
    "60",
    "181",
    "2024",
    "1.5",
    "1,5",
    "1e999",
    "1e-999",
    "9" * 400,
]
ODD = [" ", " ", "-", "+", ".", ",", "\0", "\n", "٣", "²", "５", "nan", "inf"]
many = settings(max_examples=400)


def texts(*words):
    return st.lists(st.sampled_from([*NUMBERS, *ODD, *words]), max_size=9).map("".join) | st.text()


@many
@given(texts(*"°'\":NSEWdhms度′″−", "deg"), st.sampled_from(".,"), st.sampled_from(["", DMS, HMS]))
def test_any_angle_is_a_number_or_none(text, mark, unit):
    assert isinstance(to_number(text, mark, unit), float | None)


@given(
    st.integers(0, 179),
    st.integers(0, 59),
    st.integers(0, 599),
    st.sampled_from("EW"),
    st.sampled_from(["{}°{}'{}\"{}", "{}° {}′ {}″ {}", "{3} {0} {1} {2}", "{}:{}:{}{}"]),
)
def test_a_written_angle_reads_back(degrees, minutes, tenths, side, spelling):
    text = spelling.format(degrees, f"{minutes:02}", f"{tenths / 10:04.1f}", side)
    expected = (degrees + minutes / 60 + tenths / 36_000) * (1 if side == "E" else -1)
    assert to_number(text, ".") == pytest.approx(expected)


@many
@given(
    texts(*"/:TZ年月", "Mar", "pm", "th", "2024-02-29", "0001-01-01", "9999-12-31 23:59"),
    st.sampled_from([None, *ORDERS]),
)
def test_any_date_is_a_moment_or_none(text, order):
    seconds = to_seconds(text, order)
    assert seconds is None or not math.isinf(seconds)


@given(
    st.datetimes(datetime(1900, 1, 1), datetime(2100, 1, 1)),
    st.integers(-47, 47),
    st.sampled_from(["%Y-%m-%dT%H:%M:%S%z", "%d/%m/%Y %H:%M:%S %z", "%b %d, %Y %I:%M:%S %p %z"]),
)
def test_a_written_date_reads_back(moment, quarters, spelling):
    moment = moment.replace(microsecond=0, tzinfo=timezone(timedelta(minutes=15 * quarters)))
    expected = moment - datetime(1970, 1, 1, tzinfo=UTC)
    assert to_seconds(moment.strftime(spelling), "day-first") == expected.total_seconds()


@many
@given(
    texts("m", "km", "µm", "ft", "d", "h", "°", "e"),
    st.sampled_from([(Length, "m"), (Duration, "s")]),
)
def test_any_length_is_positive_and_finite_or_refused(text, kind):
    with suppress(GridLensError):
        assert 0 < in_unit(kind[0]("", "").check("eps", text), find_unit(kind[1])) < math.inf


@many
@given(
    st.sampled_from(["merge", "split", "move", "inside", ""]),
    st.lists(
        st.sampled_from(
            [*NUMBERS, *ODD, "to", "noise", "within", "x", "0,0", "method=gecm", "cells=", "'", "="]
        )
    ),
)
def test_any_edit_is_understood_or_refused(verb, words):
    with suppress(GridLensError):
        assert isinstance(parse_correction(" ".join([verb, *words])), Correction)
