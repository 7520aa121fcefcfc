"""Which columns are measurements, and not ids, codes, class labels or times."""

import re
from collections import Counter
from typing import Literal

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.memo import memoised
from gridlens.engine.files import axis_names as known
from gridlens.engine.files.names import UNITS, words
from gridlens.engine.files.table import Table

Meaning = Literal["amount", "category", "code"]

FEW_VALUES = 20  # whole numbers with no more values than this may stand for categories
SMALLEST_FAMILY = 3  # of columns such as q1, q2 and q3
SMALLEST_BATTERY = 7  # of scores or counts with unrelated names
MOSTLY_FILLED = 0.8
LONG_CODE = 10_000  # and above, so that no year is one
CLEAR_DIP = 4  # standard deviations of the difference of two counts
_JUDGED_ROWS = 4000
_MOMENTS = ("frame", "frames", "slice")  # they number things in an order, so the middle one tells

_CLASSES = frozenset(
    [
        "labels",
        "classes",
        "target",
        "truth",
        "group",
        "category",
        "type",
        "kind",
        "species",
        "variety",
        "cultivar",
        "diagnosis",
        "outcome",
        "status",
        "sex",
        "gender",
        "batch",
        "plate",
        "well",
        "replicate",
        "fold",
        "split",
        "subject",
        "patient",
        "donor",
        "digit",
        "leiden",
        "louvain",
        "clusters",
        "类别",
        "标签",
    ]
)
_NAMES_A_CODE = known.CODES - {"number", "no"}  # as a first word: "number of rooms" counts


def names_a_code(parts: tuple[str, ...]) -> bool:
    return parts[-1] in known.CODES or parts[0] in _NAMES_A_CODE


def is_code(table: Table, column: int) -> bool:
    """For whole numbers: by the column's name, or its lack of one, or by leading zeros."""
    row_names = column == 0 and table.header.count and not table.header.cells[0].strip()
    padded = any(re.match(r"0\d", text) for text in table.sample[column])
    return bool(row_names) or padded or names_a_code(words(table.names[column]) or ("",))


def is_identifier(table: Table, column: int) -> bool:
    """Whether it numbers or names things, so that a mean of it says nothing."""
    if column not in table.numeric:
        return column not in table.dated
    values, name = table.sample_numbers(column), table.names[column].casefold()
    whole = bool((values == np.round(values)).all())
    unique = name.endswith("id") and len(set(values)) == len(values)
    rising = len(values) >= 20 and bool((values[1:] > values[:-1]).all())  # too long for chance
    return whole and (unique or rising or is_code(table, column))


@memoised(2)
def meanings(table: Table) -> tuple[Meaning, ...]:
    """What each column holds. Only amounts have a mean, and categories may have an order."""
    found, unclear = list[Meaning](), list[int]()
    for column, name in enumerate(table.names):
        last = (words(name) or ("",))[-1]
        timed = last in _MOMENTS and column in table.numeric
        found.append("code" if is_identifier(table, column) and not timed else "amount")
        if found[-1] == "amount" and column in table.numeric and not timed:
            values = table.sample_numbers(column)
            if len(values) and (values == np.abs(np.round(values))).all():
                found[-1] = "category" if last in _CLASSES else "amount"
                unclear += [column] * (last not in _CLASSES)
    more = table.some_numbers(unclear, _JUDGED_ROWS).T if unclear else ()
    for column, values in zip(unclear, more, strict=True):
        found[column] = _by_values(values[np.isfinite(values)])
    return tuple(found)


def _by_values(values: FloatArray) -> Meaning:
    distinct, counts = np.unique(values, return_counts=True)
    if len(distinct) < 3:
        return "amount"
    # Long numbers that recur although there is room for far more. Prices do too, but are round.
    recurring = (counts > 1) & (distinct >= LONG_CODE) & ~np.isin(distinct % 10, (0, 5, 9))
    roomy = np.ptp(distinct) > 20 * len(distinct)
    if roomy and len(distinct) < len(values) / 2 and recurring.mean() > 1 / 4:
        return "code"
    # Counts and scores rise to one peak, but categories are common or rare in no order.
    before, after = np.maximum.accumulate(counts), np.maximum.accumulate(counts[::-1])[::-1]
    dips = np.sqrt(2 * np.minimum(before, after)) - np.sqrt(2 * counts)
    return "category" if len(distinct) <= FEW_VALUES and dips.max() > CLEAR_DIP else "amount"


@memoised(2)
def measurements(table: Table) -> tuple[int, ...]:
    """A column of a few whole numbers is a code, unless it is one of many such, like pixels.

    One that is often empty is left out, because its gaps would cost their rows.
    """
    fine, coarse = list[int](), list[int]()
    for column in table.numeric:
        values, parts = table.sample_numbers(column), words(table.names[column]) or ("",)
        whole, distinct = bool((values == np.round(values)).all()), len(set(values))
        counting = whole and len(values) > 4 and bool((np.diff(values) > 0).all())
        clock = bool(known.CLOCKS.intersection(parts)) and (
            whole or (known.CLOCKS | UNITS).issuperset(parts) or (np.diff(values) >= 0).all()
        )
        classes = whole and (parts[-1] in _CLASSES or parts == ("y",)) and distinct < len(values)
        filled = len(values) >= MOSTLY_FILLED * len(table.sample[column])
        if filled and not (counting or clock or classes or is_identifier(table, column)):
            few = distinct < 2 or (whole and distinct < min(len(values) / 2, FEW_VALUES))
            (coarse if few else fine).append(column)
    if len(coarse) < max(len(fine) / 2, SMALLEST_BATTERY):
        stems = {one: re.sub(r"\d+", "#", table.names[one]) for one in coarse}
        families = Counter(stems.values() if table.header.count else ())
        coarse = [one for one in coarse if families[stems[one]] >= SMALLEST_FAMILY]
    return tuple(sorted(fine + coarse))


def markers(table: Table) -> tuple[int, ...]:
    """A cytometer's channels, without scatter and time."""
    return tuple(sorted(table.long_tailed))
