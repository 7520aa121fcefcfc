import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridlens.engine.files.csv.parser import _parse, _powers_of_ten, split
from gridlens.engine.files.numerals import to_number
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.read import table_from_columns, table_from_text
from gridlens.engine.messages import GridLensError


def parsed(texts, parse=_parse):
    cells = split("".join(f"{text};\n" for text in texts).encode(), ";")
    values = np.empty(len(texts))
    parse(cells.data, cells.column(np.arange(len(texts)), 0), ord("."), _powers_of_ten(), values)
    return values


def column(*texts, name="x"):
    lines = [f"{name}\ty", "1\t1", *(f"{text}\t1" for text in texts)]
    return table_from_text("\n".join(lines), "table")


@pytest.mark.parametrize("form", ["{!r}", "{:.18e}", "{:.6f}", "{:.15g}", "{:.25g}"])
def test_the_kernel_rounds_as_python_does_and_leaves_little_to_it(form):
    rng = np.random.default_rng(0)
    numbers = rng.normal(size=20_000) * 10.0 ** rng.integers(-200, 200, 20_000)
    texts = [form.format(number) for number in numbers.tolist()]
    values = parsed(texts)
    done = np.isfinite(values)
    assert done.mean() > 0.99
    assert (values == [float(text) for text in texts])[done].all()


def test_numbers_halfway_between_two_floats_round_to_even():
    texts = [str(2**53 + 1), str(2**53 + 3), "1e23", "4503599627370497.5", "5e-324", "1.7e308"]
    assert column(*texts).numbers([0])[1:, 0].tolist() == [float(text) for text in texts]


@pytest.mark.parametrize("parse", [_parse, _parse.py_func])
@given(st.lists(st.text("0123456789+-.eE ", max_size=7), min_size=30))
def test_the_kernel_accepts_nothing_that_the_plain_rule_does_not(parse, texts):
    for text, value in zip(texts, parsed(texts, parse), strict=True):
        if not math.isinf(value):
            np.testing.assert_equal(value, to_number(text, "."))


@pytest.mark.parametrize(
    ("text", "value"),
    [
        *[("−1.5", -1.5), ("１２．５", 12.5), ("1,234.5", 1234.5), ("1.234,5", 1234.5)],
        *[("1\u00a0234,5", 1234.5), ("1'234.5", 1234.5), ("1.5D+02", 150), ("12.5°", 12.5)],
        *[("12.5 nm", 12.5), (" +.5 ", 0.5)],
    ],
)
def test_numbers_are_read_as_people_write_them(text, value):
    assert column(text, name="x [nm]").numbers([0])[1, 0] == value


@pytest.mark.parametrize("text", ["", "NA", "n/a", "NaN", "inf", "-Infinity", "#DIV/0!", "1e999"])
def test_missing_values_are_never_filled_in(text):
    assert np.isnan(column(text).numbers([0])[1, 0])


@pytest.mark.parametrize("text", ["1_000", "0x10", "1.2.3", "about 5", "12 km", "2²", "1e"])
def test_any_other_cell_is_named_with_its_line(text):
    table = column(2, text, 3, name="x [nm]")
    with pytest.raises(GridLensError, match=r"Line 4, “x \[nm\]”: .* is not a number"):
        table.numbers([0])
    assert np.isnan(table.numbers([0], strict=False)[2, 0])


def test_a_second_decimal_mark_is_not_guessed_at():
    with pytest.raises(Ambiguous, match=r"Line 5.*decimal mark"):
        column("1.5", "2.5", "3,5").numbers([0])


def test_doubt_about_one_column_does_not_block_the_others():
    table = table_from_text("x;y;people\n1,5;2,5;1.200\n3,5;4,5;950\n", "table")
    assert table.numbers(["x", "y"]).tolist() == [[1.5, 2.5], [3.5, 4.5]]
    with pytest.raises(Ambiguous, match="people"):
        table.numbers(["people"])


def test_categories_are_numbered_in_order_of_appearance():
    texts = [f"kind {number}" if number else "" for number in np.arange(150_000) ** 2 % 1009]
    codes, names = column(*texts).categories("x")
    assert names == tuple(dict.fromkeys(["1", *filter(None, texts)]))
    assert [(*names, "")[code] for code in codes[1:]] == texts


def test_a_table_of_arrays_survives_being_saved_as_text():
    values = np.random.default_rng(0).normal(size=(25_000, 2))
    values[7, 0] = np.nan
    kinds = np.array(["a,b", "007"] * 12_500)
    table = table_from_columns("made", {"x": values[:, 0], "y": values[:, 1], "kind": kinds})
    again = table_from_text(table.to_text(), "made", table.reading)
    for either in (table, again):
        np.testing.assert_array_equal(either.numbers(["x", "Y"]), values)
        assert either.numeric[:2] == (0, 1)
        assert either.categories("kind")[1] == ("a,b", "007")
        assert either.lines([7]) == [9]


@pytest.mark.parametrize(
    ("text", "degrees"),
    [
        ("52°30'N", 52.5),
        ("52° 30′ 36.0″ S", -52.51),
        ("13°24'36\"W", -13.41),
        ("13°24,6'E", 13.41),
        ("W 13.4°", -13.4),
        ("−0°30'", -0.5),
    ],
)
def test_degrees_minutes_and_seconds_are_read(text, degrees):
    assert column(text).numbers([0])[1, 0] == pytest.approx(degrees)


@pytest.mark.parametrize("text", ["100 W", "20°C", "52°75'N", "-52°30'S", "52.5°30'", "52°30"])
def test_what_only_resembles_an_angle_is_refused(text):
    with pytest.raises(GridLensError, match="Line 3"):
        column(text).numbers([0])
