"""Guess which columns are coordinates, and how distance is measured between them."""

import re
from collections.abc import Sequence
from itertools import combinations

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.language import tr
from gridlens.engine.space.geometry import Geometry
from gridlens.engine.tables.axes import FAMILIES, PLANE, SPHERES, groups, names_an_axis, places
from gridlens.engine.tables.names import ANGLES, UNITS, unit_of, words
from gridlens.engine.tables.numerals import to_number
from gridlens.engine.tables.reading import Ambiguous
from gridlens.engine.tables.table import Table

_COUNTERS = frozenset(
    {"id", "ids", "objectid", "fid", "uid", "index", "idx", "no", "nr", "number", "frame", "frames"}
    | {"slice", "label", "class", "cluster", "编号", "序号"}
)
_CLOCKS = frozenset({"t", "time", "timestamp", "date", "year", "month", "day"})
_LENGTHS = frozenset(
    {"elevation", "elev", "altitude", "height", "depth", "width", "length", "row", "col", "column"}
)
_MEASURED, _CODED, _ORDERED, _COUNTER = range(4)  # from most to least like a coordinate
_JUDGED = 200  # unnamed columns
_SAMPLED = 10_000
_UNLIKE_SPREADS = 3  # nearer than this, columns of unknown units may well share one


def _sampled(table: Table, column: int) -> FloatArray:
    mark, unit = table.convention.mark, unit_of(table.names[column])
    values = np.array([to_number(text, mark, unit) for text in table.sample[column]], np.float64)
    return values[np.isfinite(values)]


def _role(table: Table, column: int) -> int:
    values, parts = _sampled(table, column), words(table.names[column]) or [""]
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
    return first, second, *(column for column in rest if len(set(_sampled(table, column))) > 1)


def guess_columns(table: Table) -> tuple[int, ...]:
    """Coordinates by their names, or else the first columns that look like measurements."""
    if named := _by_name(table):
        return named
    roles = {column: _role(table, column) for column in table.numeric[:_JUDGED]}
    columns = sorted((c for c in roles if roles[c] != _COUNTER), key=roles.__getitem__)
    if len(columns) < 2:
        raise Ambiguous(
            tr(
                "No two columns of {name} look like coordinates. "
                "Check the separator and the decimal mark, or choose the columns.",
                name=table.name,
            )
        )
    measured = [column for column in columns if roles[column] == _MEASURED]
    if not table.layout.header and measured == list(range(columns[0], columns[0] + 3)):
        return tuple(measured)  # a point cloud
    return tuple(sorted(columns[:2]))


def _is_geographic(names: Sequence[str], values: FloatArray) -> bool:
    if any(unit_of(name).lower() in UNITS - ANGLES for name in names):
        return False
    datum = all(re.search(r"wgs_? ?84|4326", name.lower()) for name in names)
    families = (*SPHERES, PLANE) if datum else SPHERES
    if not any(columns == (0, 1) for family in families for _, columns in groups(names, family)):
        return False
    inside = (np.abs(values[:, 0]) <= 360) & (np.abs(values[:, 1]) <= 90)
    return bool(inside.sum() > 0.75 * len(values))  # a few bad rows get reported, not flattened


def _are_kin(first: str, second: str) -> bool:
    """Whether names belong together, like x and y, PC1 and PC2, or u and v."""
    pair = first, second
    rests = [{rest for family in FAMILIES for _, rest in places(name, family)} for name in pair]
    lettered = all(re.fullmatch("[a-z]", " ".join(words(name))) for name in pair)
    return (
        bool(rests[0] & rests[1])
        or re.sub(r"\d+", "", first).casefold() == re.sub(r"\d+", "", second).casefold()
        or (lettered and "t" not in (first.lower(), second.lower()))
    )


def _are_unrelated(names: Sequence[str], spreads: Sequence[float]) -> bool:
    if _are_kin(*names) or not min(spreads):
        return False
    first, second = map(unit_of, names)
    if first and second:
        return first != second
    lengths = all(names_an_axis(name) or _LENGTHS.intersection(words(name)) for name in names)
    return not lengths and max(spreads) > _UNLIKE_SPREADS * min(spreads)


def guess_geometry(names: Sequence[str], values: FloatArray) -> Geometry:
    """Degrees if names and ranges agree on it. Scaling only for columns in unrelated units."""
    values = values[:: len(values) // _SAMPLED + 1]
    values = values[np.isfinite(values).all(axis=1)]
    geographic, scale = _is_geographic(names[:2], values), False
    if len(values) and not geographic:
        low, high = np.quantile(values / 2, (0.05, 0.95), axis=0)  # halved against overflow
        pairs = zip(combinations(names, 2), combinations((high - low).tolist(), 2), strict=True)
        scale = any(_are_unrelated(*pair) for pair in pairs)
    return Geometry(geographic=geographic, scale=scale, transforms="none")
