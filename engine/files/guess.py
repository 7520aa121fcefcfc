"""Guess which columns are coordinates, from the names of axes and from their values."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, combinations, pairwise
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.files import axis_names as known
from gridlens.engine.files.axis_names import Family
from gridlens.engine.files.measurements import is_code, measurements, names_a_code
from gridlens.engine.files.names import ANGLES, NAMES_KEPT, UNITS, unit_of, words
from gridlens.engine.files.numerals import is_missing
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.table import Table

Rest = tuple[str, ...]  # the words of a name, with a gap where its axis stood
Columns = tuple[int, ...]

SPHERES = (known.GLOBE, known.SKY, known.GALACTIC)
FAMILIES = (*SPHERES, known.PLANE, known.MAP, known.IMAGE, *known.NUMBERED)

SURE, LIKELY, DERIVED = range(3)  # how well a group of names stands for positions
PAIRS_OFFERED = 5

_ANGLES = frozenset[str]().union(*known.GLOBE, *known.SKY, *known.GALACTIC)
_AXES = _ANGLES.union(*known.PLANE, *known.MAP)
_ALL_AXES = _AXES.union(*chain(*FAMILIES), *known.COMPASS, *known.LENGTH_WIDTH)
_NEIGHBOURS = re.compile(r"umap|t ?sne")
_EMBEDDED = re.compile(r"umap|t ?sne|\b(pca?|phate|mds|dim|dimension|comp|component|embedding)\b")
_MEASURED, _WHOLE, _CODED, _ORDERED, _COUNTER = range(5)  # from most to least like a coordinate
_JUDGED, _PAIRED = 200, 8  # unnamed columns


class Guess(NamedTuple):
    columns: Columns
    pairs: tuple[Columns, ...] = ()  # the likeliest, where nothing looked like coordinates


def names_an_axis(name: str) -> bool:
    return not _AXES.isdisjoint(words(name))


def quantity_of(name: str) -> str:
    """What a column measures, "angle" or "length", if its name tells."""
    parts = set(words(name))
    if parts & known.RATES:
        return ""
    return "angle" if parts & _ANGLES else "length" if parts & (_AXES | known.LENGTHS) else ""


def on_the_sky(longitude: str) -> bool:
    """Whether this column's degrees are celestial, so that metres would mean nothing."""
    return any(w.removesuffix("deg") in known.SKY[0] | known.GALACTIC[0] for w in words(longitude))


@lru_cache(NAMES_KEPT)
def _axis_words(name: str) -> list[tuple[str, Rest]]:
    """Each word for an axis in a name, alone or glued to another as in posx. Longest first."""
    parts, found = words(name), []
    for at, word in enumerate(parts):
        cuts = [(word[:size], word[size:]) for size in range(min(len(word), 20), 0, -1)]
        cuts += [(word[size:], word[:size]) for size in range(max(len(word) - 20, 1), len(word))]
        found += [
            (own, (*parts[:at], glued, *parts[at + 1 :]))
            for own, glued in cuts
            if own in _ALL_AXES and glued not in ("ma", "est")  # max and May, longest and latest
        ]
    return found


def places(name: str, family: Family) -> Iterator[tuple[int, Rest]]:
    """Each axis of the family that a name could be."""
    for own, rest in _axis_words(name):
        yield from ((axis, rest) for axis, names in enumerate(family) if own in names)


def _rank(rest: Rest, family: Family) -> int:
    others = set(rest) - UNITS - known.POSITION - {""}
    if family in known.NUMBERED:
        text, placed = " ".join(rest), known.POSITION.intersection(rest)
        if _NEIGHBOURS.search(text) or (placed and not others):
            return SURE
        return LIKELY if _EMBEDDED.search(text) or placed else DERIVED
    return DERIVED if others & known.DERIVED else LIKELY if others else SURE


def groups(names: Sequence[str], family: Family) -> list[tuple[int, Columns]]:
    """The rank and the columns of each set of names that differ only in the axis."""
    found: dict[Rest, dict[int, int]] = {}
    for column, name in enumerate(names):
        for axis, rest in places(name, family):
            found.setdefault(rest, {}).setdefault(axis, column)
    result = []
    for rest, axes in found.items():
        if 0 in axes and 1 in axes and (rank := _rank(rest, family)) != DERIVED:
            count = 2 if family in known.NUMBERED and rank != SURE else 3  # components go on and on
            columns = tuple(axes[axis] for axis in sorted(axes))
            result.append((rank, columns[-3:] if "axis" in rest else columns[:count]))  # t, z, y, x
    if family in (known.GLOBE, known.SKY) and not any(len(axes) > 1 for axes in found.values()):
        # Names that differ in more, such as "Longitude E" and "Latitude N".
        first, second = (
            [at for at, name in enumerate(names) if (axis - {"de"}).intersection(words(name))]
            for axis in family
        )
        if len(first) == len(second) == 1 and first != second:
            own = {*words(names[first[0]]), *words(names[second[0]])}
            result += [] if own & known.RATES else [(LIKELY, (*first, *second))]
    return result


def decimals_of(values: FloatArray) -> int:
    """How many decimals most of the values need, up to 6."""
    for count in range(6):
        scaled = values * 10.0**count
        if 2 * np.count_nonzero(np.abs(scaled - np.round(scaled)) < 1e-4) >= len(values):
            return count
    return 6


def look_like_degrees(x: FloatArray, y: FloatArray, margin: float = 10) -> bool:
    """Whether these are finely written, and fill a part of the globe that lies away from (0, 0).

    It must lie `margin` times its own size away. Other measurements seldom do.
    """
    if min(len(x), len(y)) < 3:
        return False
    low, high = np.array([np.quantile(own, (0.05, 0.95), method="nearest") for own in (x, y)]).T
    if (np.maximum(-low, high) > (180, 90)).any() or min(map(decimals_of, (x, y))) < 4:
        return False
    away = float(np.hypot(*np.maximum(np.maximum(low, -high), 0)))
    return bool(away > max(margin * (high - low).max(), 10, 40 / margin))


def degrees_by_name(names: Sequence[str]) -> list[tuple[int, Columns]]:
    """The rank and columns of each longitude and latitude that the names alone tell of."""
    found = [group for family in SPHERES for group in groups(names, family)]
    for family, sign in (
        (known.PLANE, "wgs ?84|4326|deg|°"),
        (known.LENGTH_WIDTH, known.GEOGRAPHIC),
    ):
        found += [
            (LIKELY, columns[:2])
            for _, columns in groups(names, family)
            if all(
                re.search(sign, " ".join([*words(names[at]), unit_of(names[at])]))
                for at in columns[:2]
            )
        ]
    return found


def could_be_degrees(names: Sequence[str]) -> Iterator[tuple[Columns, float]]:
    """Axes that are degrees if their values look so, each with the margin that it takes."""
    for family in (known.PLANE, known.MAP, known.COMPASS, known.LENGTH_WIDTH):
        for _, (x, y, *_) in groups(names, family):
            if not any(unit_of(names[at]).lower() in UNITS - ANGLES for at in (x, y)):
                lower_case = family is known.PLANE and (names[x], names[y]) != ("X", "Y")
                yield (x, y), 10 if lower_case else 1  # a GIS writes X and Y


def _named(table: Table, names: Sequence[str]) -> Iterator[tuple[bool, int, Columns]]:
    """Each group of axes: whether it lies on a plane, its rank and its columns."""
    numbers = table.sample_numbers
    for rank, columns in degrees_by_name(names):
        yield False, rank, columns
    planar = [group for family in FAMILIES[len(SPHERES) :] for group in groups(names, family)]
    for pair, margin in could_be_degrees(names):
        if look_like_degrees(numbers(pair[0]), numbers(pair[1]), margin):
            yield False, DERIVED, next((own for _, own in planar if own[:2] == pair), pair)
    for rank, columns in planar:
        yield True, rank, columns
    for _, columns in groups(names, known.COMPASS):
        if all(len(own) and np.median(np.abs(own)) > 500 for own in map(numbers, columns)):
            yield True, LIKELY, columns


def _by_name(table: Table) -> Columns:
    # Coordinates that are unreadable or empty are chosen all the same, so that they get reported.
    filled = [any(re.search(r"\d", text) for text in texts) for texts in table.sample]
    names = [
        name if own or all(map(is_missing, texts)) or quantity_of(name) == "angle" else ""
        for name, own, texts in zip(table.names, filled, table.sample, strict=True)
    ]
    numeric = set(table.numeric)
    found = [
        (
            not all(filled[at] for at in own[:2]),
            not numeric.issuperset(own[:2]),
            flat,
            rank,
            order,
            own,
        )
        for order, (flat, rank, own) in enumerate(_named(table, names))
        if rank == SURE or not flat or all(filled[at] for at in own[:2])
    ]
    if not found:
        return ()
    chosen = min(found)[-1]
    varying = tuple(column for column in chosen if len(set(table.sample_numbers(column))) > 1)
    return varying if len(varying) > 1 else chosen[:2]


def _role(table: Table, column: int) -> int:
    values, parts = table.sample_numbers(column), words(table.names[column]) or ("",)
    whole = not decimals_of(values) and bool((values == np.round(values)).all())
    counting = whole and len(values) > 2 and bool((values[1:] > values[:-1]).all())
    if (whole and is_code(table, column)) or (counting and len(table.numeric) > 2):
        return _COUNTER
    if counting or known.CLOCKS.intersection(parts) or len(set(values)) < 2:
        return _ORDERED
    if names_a_code(parts) or (whole and len(set(values)) < min(len(values) / 2, 20)):
        return _CODED
    return _WHOLE if whole and table.header.count else _MEASURED  # a code that we have no word for?


def _point_cloud(table: Table, measured: Sequence[int]) -> Columns:
    """With no header, three columns side by side. Intensities and colours may follow them."""
    if table.header.count or not measured or measured[2:3] != [measured[0] + 2]:
        return ()
    fine = [bool(decimals_of(table.sample_numbers(column))) for column in measured]
    scanned = re.search(r"\.(xyz\w*|pt[sx]|asc)(\.gz)?$", table.name.lower())
    return (
        tuple(measured[:3]) if len(fine) == 3 or scanned or sum(fine[:3]) == sum(fine) == 3 else ()
    )


def named_coordinates(table: Table) -> Columns:
    return table.position or _by_name(table)


def guess_coordinates(table: Table) -> Guess:
    """As the format declares them, by their names or values, or else all the measurements."""
    if named := named_coordinates(table):
        stems = [re.sub(r"\d+", "#", name) for name in table.names]
        series = tuple(one for one in table.numeric if stems[one] == stems[named[0]])
        if not table.position and len(series) > known.MOST_AXES and {*named} <= {*series}:
            return Guess(series, (named[:2],))  # such as PC1 to PC30, or an embedding
        return Guess(named)
    roles = {column: _role(table, column) for column in table.numeric[:_JUDGED]}
    columns = sorted((c for c in roles if roles[c] != _COUNTER), key=roles.__getitem__)
    if len(columns) == 1 and table.dated:  # a series in time
        return Guess(
            (table.dated[0], columns[0]), ((table.dated[0], columns[0]),) * (len(table.names) > 2)
        )
    if len(columns) < 2:
        raise Ambiguous(
            "No two columns of {name} look like coordinates. "
            "Check the separator and the decimal mark, or choose the columns.",
            name=table.name,
        )
    measured = [column for column in columns if roles[column] == _MEASURED]
    if cloud := _point_cloud(table, measured):
        return Guess(cloud)
    numbers = {column: table.sample_numbers(column) for column in measured}
    degrees = [
        (a, b)
        for a, b in pairwise(measured)
        if look_like_degrees(numbers[a], numbers[b]) or look_like_degrees(numbers[b], numbers[a])
    ]
    places = combinations(range(min(len(columns), _PAIRED)), 2)
    near = sorted(places, key=lambda at: (roles[columns[at[1]]], 3 * at[1] - 2 * at[0]))
    pairs = [
        *dict.fromkeys([*degrees, *(tuple(sorted(columns[at] for at in own)) for own in near)])
    ]
    placed = degrees and (len(degrees) <= 2 or len(measured) <= known.MOST_AXES)  # not by chance
    every = () if placed else measurements(table)
    chosen = every if len(every) > 2 else pairs[0]
    return Guess(chosen, tuple(pairs[:PAIRS_OFFERED]) if len(table.names) > 2 else ())


def guess_columns(table: Table) -> Columns:
    return guess_coordinates(table).columns
