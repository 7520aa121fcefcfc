"""Guess which columns are coordinates, from the names of axes or else from their values."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from gridlens.engine.files.names import UNITS, words
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.table import Table

Family = tuple[str, ...]  # a pattern for the words of each axis, in order
Rest = tuple[str, ...]  # the words of a name, with a gap where its axis stood

GLOBE = (
    "lon|long|lng|longitude|longitud|longitudine|längengrad|laengengrad|经度|經度|経度|경도|долгота",
    "lat|latitude|latitud|latitudine|breitengrad|纬度|緯度|위도|широта",
)
SKY = ("ra|raj|ascension|赤经", "de|dec|decl|dej|decj|declination|赤纬")
GALACTIC = ("glon", "glat")
PLANE = ("x", "y", "z")
MAP = ("easting|eastings|east|rechtswert|ostwert", "northing|northings|north|hochwert|nordwert")
EMBEDDINGS = (("0", "1", "2"), ("1", "2", "3"))
SPHERES = (GLOBE, SKY, GALACTIC)
FAMILIES = (*SPHERES, PLANE, MAP, *EMBEDDINGS)

SURE, LIKELY, DERIVED = range(3)  # how well a group of names stands for positions

_ANGLE = re.compile("|".join((*GLOBE, *SKY, *GALACTIC)))
_AXIS = re.compile("|".join((_ANGLE.pattern, *PLANE, *MAP)))
_LENGTHS = frozenset(
    {"elevation", "elev", "altitude", "height", "depth", "width", "length", "row", "col", "column"}
)
_NEIGHBOURS = re.compile(r"umap|t ?sne")
_EMBEDDED = re.compile(r"umap|t ?sne|\b(pca?|phate|mds|dim|dimension|comp|component|embedding)\b")
_POSITION = frozenset(
    {"pos", "position", "coord", "coordinate", "centroid", "centre", "center", "point", "decimal"}
)
_RATES = frozenset({"pm", "v", "vel", "velocity", "speed"})
_DERIVED = _RATES | frozenset(
    {"e", "err", "error", "sigma", "std", "sd", "var", "unc", "uncertainty", "precision", "lp"}
    | {"d", "delta", "n", "normal", "size", "min", "max"}
)

_COUNTERS = frozenset(
    {"id", "ids", "objectid", "fid", "uid", "index", "idx", "no", "nr", "number", "frame", "frames"}
    | {"slice", "label", "class", "cluster", "编号", "序号"}
)
_CLOCKS = frozenset({"t", "time", "timestamp", "date", "year", "month", "day"})
_MEASURED, _CODED, _ORDERED, _COUNTER = range(4)  # from most to least like a coordinate
_JUDGED = 200  # unnamed columns


def names_an_axis(name: str) -> bool:
    return any(map(_AXIS.fullmatch, words(name)))


def quantity_of(name: str) -> str:
    """What a column measures, "angle" or "length", if its name tells."""
    parts = words(name)
    if _RATES.intersection(parts):
        return ""
    if any(map(_ANGLE.fullmatch, parts)):
        return "angle"
    return "length" if names_an_axis(name) or _LENGTHS.intersection(parts) else ""


def on_the_sky(longitude: str) -> bool:
    """Whether this column's degrees are celestial, so that metres would mean nothing."""
    return any(re.fullmatch(f"({SKY[0]}|{GALACTIC[0]})(deg)?", word) for word in words(longitude))


def places(name: str, family: Family) -> Iterator[tuple[int, Rest]]:
    """Each axis of the family that a name could be, as a word or glued to one as in posx."""
    parts = words(name)
    for at, word in enumerate(parts):
        for axis, pattern in enumerate(family):
            if found := re.fullmatch(rf"(?:{pattern})(.*?)|(.+?)(?:{pattern})", word):
                glued = "" if re.fullmatch(pattern, word) else found[1] or found[2]
                if word != "max":  # which would pair with a column for May
                    yield axis, (*parts[:at], glued, *parts[at + 1 :])


def _rank(rest: Rest, family: Family) -> int:
    others = set(rest) - UNITS - _POSITION - {""}
    if family in EMBEDDINGS:
        text = " ".join(rest)
        return SURE if _NEIGHBOURS.search(text) else LIKELY if _EMBEDDED.search(text) else DERIVED
    return DERIVED if others & _DERIVED else LIKELY if others else SURE


def groups(names: Sequence[str], family: Family) -> list[tuple[int, tuple[int, ...]]]:
    """The rank and the columns of each set of names that differ only in the axis."""
    found: dict[Rest, dict[int, int]] = {}
    for column, name in enumerate(names):
        for axis, rest in places(name, family):
            found.setdefault(rest, {}).setdefault(axis, column)
    result = []
    for rest, axes in found.items():
        if 0 in axes and 1 in axes and (rank := _rank(rest, family)) != DERIVED:
            count = 2 if family in EMBEDDINGS and rank != SURE else 3  # components go on and on
            result.append((rank, tuple(axes[axis] for axis in sorted(axes)[:count])))
    if family is GLOBE and not any(len(axes) > 1 for axes in found.values()):
        # Names that differ in more, such as "Longitude E" and "Latitude N".
        first, second = (
            [at for at, name in enumerate(names) if any(re.fullmatch(axis, w) for w in words(name))]
            for axis in family
        )
        if len(first) == len(second) == 1 and first != second:
            result.append((LIKELY, (*first, *second)))
    return result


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
