"""Lengths and durations: reading "30 m", measuring it in a column's unit, and saying it back.

A setting holds one as it was typed: text with a unit, or a bare number in the data's own unit.
"""

import math
import re
import unicodedata
from dataclasses import dataclass
from typing import Any, NamedTuple

from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.settings import Kind, Number

Amount = float | str


class Unit(NamedTuple):
    """Units of one family convert into each other."""

    family: str
    size: float  # in the family's base: metres, degrees, parsecs, pixels or seconds
    symbol: str = ""  # none if it has no name, as a map's stretched metre has none


_TABLE = {  # by family: each symbol's size, and its other spellings
    "length": {
        "Å": (1e-10, "å angstrom"),
        "nm": (1e-9, "nanometre nanometer"),
        "µm": (1e-6, "μm um micron micrometre micrometer"),
        "mm": (1e-3, "millimetre millimeter"),
        "cm": (1e-2, "centimetre centimeter"),
        "m": (1.0, "metre meter 米"),
        "km": (1e3, "kilometre kilometer 千米 公里"),
        "ft": (0.3048, "foot feet"),
        "yd": (0.9144, "yard"),
        "mi": (1609.344, "mile"),
        "nmi": (1852.0, ""),
    },
    "angle": {
        "mas": (1 / 3.6e6, ""),
        "arcsec": (1 / 3600, ""),
        "arcmin": (1 / 60, ""),
        "deg": (1.0, "degree °"),
        "rad": (180 / math.pi, "radian"),
    },
    "parsec": {"pc": (1.0, "parsec"), "kpc": (1e3, ""), "Mpc": (1e6, "mpc")},
    "pixel": {"px": (1.0, "pixel")},
    "time": {
        "ns": (1e-9, ""),
        "µs": (1e-6, "μs us"),
        "ms": (1e-3, "millisecond"),
        "s": (1.0, "sec second 秒"),
        "min": (60.0, "minute 分钟"),
        "h": (3600.0, "hr hour 小时"),
        "d": (86_400.0, "day 天"),
        "wk": (604_800.0, "w week 周"),
        "yr": (31_557_600.0, "y year 年"),
    },
}
UNITS = {
    symbol: Unit(family, size, symbol)
    for family, members in _TABLE.items()
    for symbol, (size, _) in members.items()
}
METRE, DEGREE, SECOND = UNITS["m"], UNITS["deg"], UNITS["s"]
LENGTH_SYMBOLS = tuple(symbol for symbol, unit in UNITS.items() if unit.family != "time")

_SPELLINGS = {
    word: UNITS[symbol]
    for members in _TABLE.values()
    for symbol, (_, others) in members.items()
    for word in (symbol, *others.split())
}
_ONLY_TYPED = frozenset({"Å", "cm", "ft", "yd", "mi", "nmi", "rad", "wk"})  # never chosen to show
_OTHER_UNITS = frozenset({"M", "Mm", "NM", "Ms"})  # not what their lower case is
_QUANTITY = re.compile(r"(\+?(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d+)?)\s*(\D*)")
_THOUSANDS = re.compile(r"[1-9]\d{0,2},\d{3}")  # or else three decimals
_POSITIVE = Number("", "", 1e-100, 1e100)


def find_unit(text: str) -> Unit | None:
    word = unicodedata.normalize("NFKC", text).strip()
    lower = "" if word in _OTHER_UNITS else word.lower()
    singular = lower.removesuffix("s") if len(lower) > 2 else ""
    return _SPELLINGS.get(word) or _SPELLINGS.get(lower) or _SPELLINGS.get(singular)


def _split(text: str) -> tuple[float, Unit | None] | None:
    found = _QUANTITY.fullmatch(text.strip())
    if not found or _THOUSANDS.fullmatch(found[1]):
        return None
    number, unit = _POSITIVE.accept(float(found[1].replace(",", "."))), find_unit(found[2])
    return (number, unit) if number and (unit or not found[2]) else None


@dataclass(frozen=True)
class Length(Kind):
    def expected(self) -> str:
        return tr("a length above 0, such as 2.5, 30 m or 50 nm")

    def takes(self, unit: Unit) -> bool:
        return unit.family != "time"

    def accept(self, value: Any) -> Amount | None:
        if not isinstance(value, str):
            return _POSITIVE.accept(value)
        number, unit = _split(value) or (None, None)
        if unit is None:
            return number
        return f"{number:.15g} {unit.symbol}" if self.takes(unit) else None


@dataclass(frozen=True)
class Duration(Length):
    def expected(self) -> str:
        return tr("a duration above 0, such as 90 s, 15 min, 6 h or 2 d")

    def takes(self, unit: Unit) -> bool:
        return unit.family == "time"


@dataclass(frozen=True)
class LengthUnit(Kind):
    def expected(self) -> str:
        return tr("one of {options}", options=", ".join(LENGTH_SYMBOLS))

    def accept(self, value: Any) -> str | None:
        unit = find_unit(value) if isinstance(value, str) else None
        return unit.symbol if unit and unit.symbol in LENGTH_SYMBOLS else None


class UnknownUnit(GridLensError):
    """A length has a unit, and the coordinates have none. Ask for `unit`."""


def in_unit(amount: Amount, unit: Unit | None) -> float:
    """The amount as a number of `unit`, which a bare number already is."""
    if not isinstance(amount, str):
        return amount
    number, typed = _split(amount) or (0.0, None)
    assert typed, "a setting has checked it"
    if unit is None:
        raise UnknownUnit(
            "{amount} cannot be measured, because the coordinates have no known unit in common. "
            "State their unit, or give a bare number.",
            amount=amount,
        )
    if typed.family != unit.family:
        raise GridLensError(
            "{amount} cannot be measured in these coordinates. Give it as in {example}.",
            amount=amount,
            example=format_amount(number, Unit(unit.family, 1.0)),
        )
    return float(f"{number * typed.size / unit.size:.15g}")  # 50 nm is 0.05 µm to the last bit


def fitting_unit(value: float, unit: Unit, power: int = 1) -> Unit:
    """The unit in which a person would say `value` of `unit` to that power.

    An area (2) is at least 0.01 of it, and a density (-2) is the first to reach 1.
    """
    ladder = [u for u in UNITS.values() if u.family == unit.family and u.symbol not in _ONLY_TYPED]
    if not value:
        return unit if unit.symbol else next(one for one in ladder if one.size == 1)
    least = 0.01 if power > 1 else 0.9995
    fits = [one for one in ladder if abs(value) * (unit.size / one.size) ** power >= least]
    if power < 0:
        return fits[0] if fits else ladder[-1]
    return fits[-1] if fits else ladder[0]


def rounded(value: float, unit: Unit | None, digits: int = 2) -> Amount:
    """A positive value as a person would type it into a setting."""
    if unit is None:
        return float(f"{value:.{digits}g}")
    shown = fitting_unit(value, unit)
    return f"{float(f'{value * unit.size / shown.size:.{digits}g}'):.15g} {shown.symbol}"


def format_amount(value: float, unit: Unit | None, power: int = 1) -> str:
    """Three digits and a fitting unit: "30 m", "2 d", "2.4 km²" (power 2), "12 per km²" (-2)."""
    if unit is None:
        return _digits(value)
    shown = fitting_unit(value, unit, power)
    number = _digits(value * (unit.size / shown.size) ** power)
    symbol = shown.symbol + ("", "", "²", "³", "⁴", "⁵", "⁶")[abs(power)]
    if power < 0:
        return tr("{number} per {unit}", number=number, unit=symbol)
    return f"{number} {symbol}"


def _digits(value: float) -> str:
    return f"{value:,.0f}" if 100 <= abs(value) < 1e12 else f"{value:.3g}"
