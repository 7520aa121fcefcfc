import pytest
from hypothesis import given
from hypothesis import strategies as st

from gridlens.engine import GridLensError
from gridlens.engine.units import (
    METRE,
    SECOND,
    UNITS,
    Duration,
    Length,
    UnknownUnit,
    format_amount,
    in_unit,
    rounded,
)

LENGTH, DURATION = Length("", ""), Duration("", "")


@pytest.mark.parametrize(
    ("typed", "kept"),
    [
        ("30m", "30 m"),
        (" 2 Kilometres ", "2 km"),
        ("1,5 km", "1.5 km"),
        ("0,125 mm", "0.125 mm"),
        ("5e1 nm", "50 nm"),
        ("3 um", "3 µm"),
        ("3 μm", "3 µm"),
        ("2 mas", "2 mas"),
        ("30 米", "30 m"),
        ("2.5", 2.5),
        (4, 4.0),
    ],
)
def test_a_length_is_kept_in_one_spelling(typed, kept):
    assert LENGTH.check("eps", typed) == kept


@pytest.mark.parametrize(
    "typed", ["1,000 m", "1 000 m", "0 m", "-3 m", "m", "3 s", "3 ms", "3 Mm", "3 NM", "1e999 m", 0]
)
def test_a_doubtful_length_is_refused(typed):
    with pytest.raises(GridLensError, match="eps must be a length"):
        LENGTH.check("eps", typed)


def test_a_duration_takes_no_m_for_minutes_or_months():
    assert DURATION.check("window", "2 days") == "2 d"
    with pytest.raises(GridLensError, match="15 min"):
        DURATION.check("window", "2 m")


def test_a_length_converts_only_within_its_family():
    assert in_unit("50 nm", UNITS["µm"]) == 0.05
    assert in_unit(7.0, None) == 7
    with pytest.raises(UnknownUnit):
        in_unit("30 m", None)
    with pytest.raises(GridLensError, match="30 px"):
        in_unit("30 m", UNITS["px"])


@pytest.mark.parametrize(
    ("value", "unit", "power", "said"),
    [
        (30, METRE, 1, "30 m"),
        (999.8, METRE, 1, "1 km"),
        (0, METRE, 1, "0 m"),
        (2.4e6, METRE, 2, "2.4 km²"),
        (850, METRE, 2, "850 m²"),
        (1.2e-5, METRE, -2, "12 per km²"),
        (0.003, UNITS["nm"], -2, "3,000 per µm²"),
        (172_800, SECOND, 1, "2 d"),
        (2.4e6, None, 2, "2,400,000"),
    ],
)
def test_an_amount_is_said_as_a_person_would(value, unit, power, said):
    assert format_amount(value, unit, power) == said


@given(st.floats(1e-12, 1e12), st.sampled_from(list(UNITS.values())))
def test_a_rounded_amount_can_be_typed_back(value, unit):
    typed = rounded(value, unit)
    assert (DURATION if unit.family == "time" else LENGTH).check("", typed) == typed
    assert in_unit(typed, unit) == pytest.approx(value, rel=0.051)
