"""Guess which columns are coordinates."""

import re

import numpy as np

from gridlens.engine.files.axes import FAMILIES, SPHERES, groups
from gridlens.engine.files.names import words
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.table import Table

_COUNTERS = frozenset(
    {"id", "ids", "objectid", "fid", "uid", "index", "idx", "no", "nr", "number", "frame", "frames"}
    | {"slice", "label", "class", "cluster", "编号", "序号"}
)
_CLOCKS = frozenset({"t", "time", "timestamp", "date", "year", "month", "day"})
_MEASURED, _CODED, _ORDERED, _COUNTER = range(4)  # from most to least like a coordinate
_JUDGED = 200  # unnamed columns


def _role(table: Table, column: int) -> int:
    values, parts = table.sample_numbers(column), words(table.names[column]) or [""]
    whole = bool((values == np.round(values)).all())
    counting = whole and len(values) > 2 and bool((values[1:] > values[:-1]).all())
    named = parts[-1] in _COUNTERS or parts[0] in ("id", "frame", "unnamed")
    if whole and (named or any(re.match(r"0\d", text) for text in table.sample[column])):
        return _COUNTER
    if counting and len(table.numeric) > 2:
        return _COUNTER
    if counting or _CLOCKS.intersection(parts) or len(set(values)) < 2:
        return _ORDERED
    return _CODED if named or (whole and len(set(values)) < min(len(values) / 2, 20)) else _MEASURED


def _by_name(table: Table) -> tuple[int, ...]:
    # A coordinate with unreadable cells is chosen all the same, so that they get reported.
    names = [
        name if any(re.search(r"\d", text) for text in texts) else ""
        for name, texts in zip(table.names, table.sample, strict=True)
    ]
    found = [
        (not {*columns[:2]} <= {*table.numeric}, family not in SPHERES, rank, order, columns)
        for order, family in enumerate(FAMILIES)
        for rank, columns in groups(names, family)
    ]
    if not found:
        return ()
    first, second, *rest = min(found)[-1]
    return first, second, *(column for column in rest if len(set(table.sample_numbers(column))) > 1)


def guess_columns(table: Table) -> tuple[int, ...]:
    """Coordinates by their names, or else the first columns that look like measurements."""
    if named := _by_name(table):
        return named
    roles = {column: _role(table, column) for column in table.numeric[:_JUDGED]}
    columns = sorted((c for c in roles if roles[c] != _COUNTER), key=roles.__getitem__)
    if len(columns) < 2:
        raise Ambiguous(
            "No two columns of {name} look like coordinates. "
            "Check the separator and the decimal mark, or choose the columns.",
            name=table.name,
        )
    measured = [column for column in columns if roles[column] == _MEASURED]
    if not table.header.count and measured == list(range(columns[0], columns[0] + 3)):
        return tuple(measured)  # a point cloud
    return tuple(sorted(columns[:2]))
