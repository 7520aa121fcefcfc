"""Names that stand for the axes of a coordinate system."""

import re
from collections.abc import Iterator, Sequence

from gridlens.engine.files.names import UNITS, words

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
