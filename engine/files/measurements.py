"""Which columns are measurements, and not ids, codes, class labels or times."""

import re
from collections import Counter

import numpy as np

from gridlens.engine.compute.memo import memoised
from gridlens.engine.files import axis_names as known
from gridlens.engine.files.names import UNITS, words
from gridlens.engine.files.table import Table

FEW_VALUES = 20  # whole numbers with no more values than this may stand for categories
SMALLEST_FAMILY = 3  # of columns such as q1, q2 and q3
SMALLEST_BATTERY = 7  # of scores or counts with unrelated names
MOSTLY_FILLED = 0.8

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
