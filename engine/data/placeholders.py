"""Values that stand for no position: -9999, (0, 0), or a latitude of 91."""

import re

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray
from gridlens.engine.data.bulk import column_quantiles, column_range

_CODE = re.compile(r"-?(99+(\.(9+|0|25))?|3276[78]\.0|65535\.0|214748364[78]\.0|.*e\+(30|3[6-8]))")
_TAIL = 0.01  # a few strays do not bring a placeholder near
_VARIED = 10  # different values: piles on fewer places may well have one at (0, 0)
_OPEN_SEA = 1.0  # degrees around (0, 0)


def _far(value: FloatArray | float, rest: FloatArray, spans: float) -> bool:
    """Whether a point lies so many of the other points' own spans away from them."""
    if not len(rest):
        return False
    low, high = column_quantiles(rest, _TAIL)
    with np.errstate(over="ignore"):
        gap, span = np.maximum(low - value, value - high).max(), (high - low).max()
        return bool(gap > spans * span > 0)


def _coded(column: FloatArray, ends: tuple[float, float]) -> BoolArray:
    """Flag the repeated codes, such as -9999, that lie far beyond either end of a column."""
    rest, codes = column, []
    while found := [end for end in ends if _CODE.fullmatch(repr(end))]:
        codes += found
        rest = rest[~np.isin(rest, found)]
        ends = (float(rest.min()), float(rest.max())) if len(rest) else (0.0, 0.0)
    flagged = np.zeros(len(column), np.bool_)
    for code in codes:
        same = column == code
        if np.count_nonzero(same) > 1 and _far(code, rest[:, None], 1):
            flagged |= same
    return flagged


def missing_codes(values: FloatArray) -> BoolArray:
    """The rows with a code for a missing value in any column."""
    flagged = np.zeros(len(values), np.bool_)
    for column, low, high in zip(
        values.T, *(end.tolist() for end in column_range(values)), strict=True
    ):
        if _CODE.fullmatch(repr(low)) or _CODE.fullmatch(repr(high)):
            flagged |= _coded(column, (low, high))
    return flagged


def blank_codes(values: FloatArray) -> list[float]:
    """Put NaN in place of the codes for a missing value, and return one for each such column."""
    codes, lows, highs = [], np.fmin.reduce(values).tolist(), np.fmax.reduce(values).tolist()
    for column, low, high in zip(values.T, lows, highs, strict=True):
        if _CODE.fullmatch(repr(low)) or _CODE.fullmatch(repr(high)):
            known = np.flatnonzero(np.isfinite(column))
            coded = known[_coded(column[known], (low, high))]
            codes += column[coded[:1]].tolist()
            column[coded] = np.nan
    return codes


def off_the_globe(values: FloatArray) -> BoolArray:
    return np.asarray((np.abs(values[:, 0]) > 360) | (np.abs(values[:, 1]) > 90))


def at_the_origin(values: FloatArray, among: BoolArray, geographic: bool) -> BoolArray:
    """The rows that repeat (0, 0) far from all the others `among` them."""
    zero = (values[:, 0] == 0) & (values[:, 1] == 0) & among
    if np.count_nonzero(zero) < 2:
        return np.zeros(len(zero), np.bool_)
    rest = values[among & ~zero, :2]
    if geographic:
        on_a_lattice = (rest == 0).any(axis=0).all()
        far = (
            len(rest) > 0 and not on_a_lattice and not (np.abs(rest) < _OPEN_SEA).all(axis=1).any()
        )
    else:
        far = _far(0.0, rest, 3) and len(np.unique(rest[:, 0])) >= _VARIED
    return np.asarray(zero & far)


def unavailable(places: FloatArray) -> BoolArray:
    """Ships report longitude 181 and latitude 91 when they have no fix."""
    beyond = places[:, 0] > 180
    lone = (places[beyond, 0] == 181).all()  # or else longitudes run from 0 to 360
    return np.asarray((beyond & lone) | ((places[:, 0] == 181) & (places[:, 1] == 91)))
