"""Guess which columns are coordinates, and how distance is measured between them."""

import re
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.language import tr
from gridlens.engine.space.geometry import Geometry
from gridlens.engine.tables.names import UNITS, unit_of, words
from gridlens.engine.tables.numerals import is_missing, to_number
from gridlens.engine.tables.reading import Ambiguous
from gridlens.engine.tables.table import Table

# Each family lists the words for its axes, in order. Earlier families are preferred.
_EMBEDDING = ("1", "2", "3")
_GLOBE = (
    "lon|long|lng|longitude|longitud|longitudine|längengrad|laengengrad|经度|經度|経度|경도|долгота",
    "lat|latitude|latitud|latitudine|breitengrad|纬度|緯度|위도|широта",
)
_SKY = ("ra|radeg|raj|ascension|赤经", "de|dec|decl|dedeg|decdeg|dej|decj|declination|赤纬")
_GALACTIC = ("glon", "glat")
_PLANE = ("x", "y", "z")
_MAP = ("easting|eastings|east|rechtswert|ostwert", "northing|northings|north|hochwert|nordwert")
_SPHERES = (_GLOBE, _SKY, _GALACTIC)
_FAMILIES = (*_SPHERES, _PLANE, _MAP, _EMBEDDING)

_EMBEDDED = re.compile(r"umap|t ?sne|pca?|phate|mds|dim|dimension|comp|component|embedding|axis")
_COORDINATE = re.compile(r"pos|position|coord|coordinate|coords|centroid|centre|center|point|loc")
_DERIVED = frozenset(
    {"e", "err", "error", "sigma", "std", "sd", "var", "unc", "uncertainty", "precision", "lp"}
    | {"pm", "v", "vel", "velocity", "speed", "d", "delta", "n", "normal", "size", "min", "max"}
)
_COUNTERS = frozenset(
    {"id", "ids", "objectid", "fid", "uid", "index", "idx", "unnamed", "row", "no", "nr", "number"}
    | {"frame", "frames", "slice", "label", "class", "cluster", "编号", "序号"}
)
_CLOCKS = frozenset({"t", "time", "timestamp", "date", "year", "month", "day"})
_LENGTHS = frozenset(
    {*_PLANE, *"|".join(_MAP).split("|"), "elevation", "altitude", "height", "depth"}
    | {"row", "col", "column"}
)
_DEGREES = ("", "°", "deg", "degree", "degrees", "dd", "wgs84", "j2000", "icrs")
_SAMPLED = 10_000
_UNRELATED_SPREADS = 3  # below this ratio, scaling changes little and may as well be left off


def _places(name: str, family: Sequence[str]) -> Iterator[tuple[int, tuple[str, ...]]]:
    """Each axis of the family that a name could be, with the rest of the name."""
    parts = words(name)
    for at, word in enumerate(parts):
        for axis, pattern in enumerate(family):
            if re.fullmatch(pattern, word):
                yield axis, (*parts[:at], "", *parts[at + 1 :])
            elif glued := re.fullmatch(rf"({pattern})(.+)|(.+)({pattern})", word):
                rest = glued[2] or glued[3]
                yield axis, (*parts[:at], f"+{rest}", *parts[at + 1 :])


def _groups(names: Sequence[str], family: Sequence[str]) -> list[tuple[int, tuple[int, ...]]]:
    """Columns whose names differ only in the axis, each with a rank: lower is more likely."""
    found: dict[tuple[str, ...], dict[int, int]] = {}
    for column, name in enumerate(names):
        for axis, rest in _places(name, family):
            found.setdefault(rest, {}).setdefault(axis, column)
    if family is _EMBEDDING:
        found = {rest: axes for rest, axes in found.items() if _EMBEDDED.search(" ".join(rest))}
    groups = []
    for rest, axes in found.items():
        if 0 in axes and 1 in axes:
            others = {word.lstrip("+") for word in rest} - UNITS - {""}
            vague = any(not _COORDINATE.fullmatch(word) for word in others)
            principal = family is _EMBEDDING and not re.search("umap|sne", " ".join(rest))
            rank = 4 if others & _DERIVED else vague + principal
            groups.append(
                (rank, tuple(axes[axis] for axis in sorted(axes)[: 2 if principal else 3]))
            )
    if family in _SPHERES and not groups:  # such as "Latitude N" beside "Longitude E"
        whole = [
            [c for c, name in enumerate(names) if any(re.fullmatch(axis, w) for w in words(name))]
            for axis in family
        ]
        if all(len(columns) == 1 for columns in whole) and whole[0] != whole[1]:
            groups.append((1, (whole[0][0], whole[1][0])))
    return groups


def _sampled(table: Table, column: int) -> FloatArray:
    mark, unit = table.convention.mark, unit_of(table.names[column])
    values = np.array([to_number(text, mark, unit) for text in table.sample[column]], np.float64)
    return values[np.isfinite(values)]


def _unlikeliness(table: Table, column: int) -> int:
    """0 for measurements, 1 for whole numbers, 2 for times, and 3 for ids and counters."""
    values, parts = _sampled(table, column), words(table.names[column])
    whole = bool((values == np.round(values)).all())
    rising = len(values) > 2 and bool((values[1:] > values[:-1]).all())
    if parts and (parts[-1] in _COUNTERS or parts[0] in ("id", "frame", "unnamed")):
        return 3 if whole else 1
    if whole and rising and values[0] in (0, 1) and values[-1] <= table.row_count:
        return 3 if len(table.numeric) > 2 else 2
    if _CLOCKS.intersection(parts) or (whole and rising) or len(set(values)) < 2:
        return 2
    return int(whole and len(set(values)) < min(len(values) / 2, 20))


def guess_columns(table: Table) -> tuple[int, ...]:
    """Coordinates by their names, or else the first columns that look like measurements."""
    # A named coordinate with unreadable cells is chosen all the same, so that they get reported.
    usable = {*table.numeric} | {
        column
        for column, texts in enumerate(table.sample)
        if any(re.search(r"\d", text) and not is_missing(text) for text in texts)
    }
    names = [name if column in usable else "" for column, name in enumerate(table.names)]
    named = [
        (any(c not in table.numeric for c in columns[:2]) * rank * 4 + rank, order, columns)
        for order, family in enumerate(_FAMILIES)
        for rank, columns in _groups(names, family)
    ]
    likely = [
        (order > 2 and rank, order, rank, columns) for rank, order, columns in named if rank < 4
    ]
    if likely:
        first, second, *rest = min(likely)[-1]
        return first, second, *(c for c in rest if len(set(_sampled(table, c))) > 1)
    ranked = sorted((_unlikeliness(table, column), column) for column in table.numeric[:200])
    columns = [column for rank, column in ranked if rank < 3]
    if len(columns) < 2:
        raise Ambiguous(
            tr(
                "No two columns of {name} look like coordinates. "
                "Check the separator and the decimal mark, or choose the columns.",
                name=table.name,
            )
        )
    cloud = not table.layout.header and [rank for rank, _ in ranked if rank < 3] == [0, 0, 0]
    return tuple(sorted(columns[: 3 if cloud else 2]))


def _is_geographic(names: Sequence[str], values: FloatArray) -> bool:
    if len(names) != 2 or any(unit_of(name).lower() not in _DEGREES for name in names):
        return False
    named = any((rank < 4 and c == (0, 1)) for f in _SPHERES for rank, c in _groups(names, f))
    datum = all(re.search(r"wgs_? ?84|4326", name.lower()) for name in names)
    if not (named or (datum and any(c == (0, 1) for _, c in _groups(names, _PLANE)))):
        return False
    inside = (values[:, 0] >= -180) & (values[:, 0] <= 360) & (np.abs(values[:, 1]) <= 90)
    return bool(inside.sum() >= 0.9 * len(values))  # a few bad rows are reported, not flattened


def _share_a_unit(first: str, second: str) -> bool:
    units = unit_of(first), unit_of(second)
    if all(units):
        return units[0] == units[1]
    pair = [first, second]
    stems = {re.sub(r"\d+", "", name).casefold() for name in pair}
    rests = [{rest for f in _FAMILIES for _, rest in _places(name, f)} for name in pair]
    mapped = all(_LENGTHS.intersection(words(name)) for name in pair)
    return mapped or len(stems) == 1 or bool(rests[0] & rests[1])


def guess_geometry(names: Sequence[str], values: FloatArray) -> Geometry:
    """Degrees if names and ranges agree on it. Scaling only for columns in unrelated units."""
    values = values[:: len(values) // _SAMPLED + 1]
    values = values[np.isfinite(values).all(axis=1)]
    geographic, scale = _is_geographic(names, values), False
    if len(values) and not geographic:
        low, high = np.quantile(values / 2, (0.05, 0.95), axis=0)  # halved against overflow
        spreads = (high - low).tolist()
        scale = any(
            0 < _UNRELATED_SPREADS * min(spreads[a], spreads[b]) < max(spreads[a], spreads[b])
            and not _share_a_unit(names[a], names[b])
            for a, b in combinations(range(len(names)), 2)
        )
    return Geometry(geographic=geographic, scale=scale, transforms="none")
