"""Positions that are not plain numbers: two in a cell, sexagesimal, in hours, or counted west."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.files import axis_names as known
from gridlens.engine.files.columns import ColumnType, Part, text_of
from gridlens.engine.files.guess import decimals_of, groups, look_like_degrees, quantity_of
from gridlens.engine.files.names import HOURS, words
from gridlens.engine.files.numerals import DMS, HMS, is_missing, is_number, is_numeric
from gridlens.engine.files.options import ReadOptions
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice

_N = r"([-+]?\d*\.?\d+(?:[eE][-+]?\d+)?)"
_MARKS = r"""[\d .°º'′’"″”]"""
_ANGLE = rf"(\d{_MARKS}*[NSEW]|[NSEW] ?\d{_MARKS}*|[-+−]?\d+(?:\.\d+)?°?)"
_X_FIRST = (
    rf"(?:SRID=\d+;)?\s*(?:MULTI)?POINT\s*(?:ZM?)?\s*\(+\s*{_N}\s+{_N}(?:\s+{_N}[^,)]*)?\s*\)+",
    rf""".*coordinates["']\s*:\s*\[\s*{_N}\s*,\s*{_N}(?:\s*,\s*{_N})?\s*\].*""",  # GeoJSON
    rf"c\({_N}, *{_N}(?:, *{_N})?\)",  # R's
)
_PAIRS = {  # by decimal mark; an address may come before the bracket
    ".": rf"(?:.*[(\[]|geo:)?\s*{_ANGLE}\s*[,;/\s]\s*{_ANGLE}(?:\s*,\s*{_N})?\s*[)\]]?",
    ",": r"[(\[]?(-?\d+,\d+)\s*[,;/\s]\s*(-?\d+,\d+)[)\]]?",
}
_PLACE = re.compile("geo|gps|coord|koord|latl|lonl|lngl|xy")
_SEARCHED = 500  # columns


def interpret(table: Table, options: ReadOptions) -> Table:
    """Make the table's positions readable as numbers."""
    table.given = replace(table.given, dates=options.dates, angles=options.angles)
    angles = [at for at, name in enumerate(table.names) if quantity_of(name) == "angle"]
    units = list(table.units)
    for column in angles:
        units[column] = _sexagesimal(table, column) or units[column]
    if tuple(units) != table.units:
        table = table.derive({})
        table.units = tuple(units)
    if options.angles != "written":
        found = {at: one for at in angles if at in table.numeric and (one := _factor(table, at))}
        table.factors = {column: factor for column, (factor, _) in found.items()}
        table.notices += tuple(Notice(text) for _, text in found.values())
    texts = [at for at, kind in enumerate(table.types[:_SEARCHED]) if kind is ColumnType.TEXT]
    parts = {name: part for column in texts for name, part in _parts(table, column)}
    table = table.derive(parts) if parts else table
    return table if options.angles == "written" or table.position else _with_hemispheres(table)


def _with_hemispheres(table: Table) -> Table:
    """Sign a longitude and a latitude that are each followed by a column of E and W, or N and S."""
    names = table.names[: min(table.header.width - 1, _SEARCHED)]
    for _, pair in groups(
        [n if at in table.numeric else "" for at, n in enumerate(names)], known.GLOBE
    ):
        letters = [{text.strip() for text in table.sample[column + 1]} - {""} for column in pair]
        if all(letters) and letters[0] <= {"E", "W"} and letters[1] <= {"N", "S"}:
            signed = {}
            for column, values in zip(pair, table.numbers(pair).T, strict=True):
                codes, texts = table.categories(column + 1)
                negative = np.array([*(text in ("S", "W") for text in texts), False])[codes]
                signed[f"{table.names[column]} (±)"] = np.where(negative, -np.abs(values), values)
            table = table.derive(signed)
            table.position = len(table.names) - 2, len(table.names) - 1
            break
    return table


def _stated(table: Table, column: int) -> set[str]:
    """The words of a column's name, its unit, and any line of units below it."""
    header = table.header
    below = [text_of(line[column]) for line in header.top[header.skip :] if column < len(line)]
    return set(re.findall(r"[^\W\d_]+", " ".join([*words(table.names[column]), *below]).lower()))


def _sexagesimal(table: Table, column: int) -> str:
    """The unit of a column of angles such as 09 56 57.3, which only its name can tell of."""
    texts = [text for text in table.sample[column] if not is_missing(text)]
    if all(map(is_number, texts)) or not is_numeric(texts, DMS):
        return ""
    ascension = not known.SKY[0].isdisjoint(words(table.names[column]))
    degrees = _stated(table, column) & {"d", "dms"}
    within_a_day = all(re.match(r"\s*([01]?\d|2[0-3])\b|\s*\d+h", text) for text in texts)
    return HMS if ascension and within_a_day and not degrees else DMS


def _factor(table: Table, column: int) -> tuple[float, str] | None:
    """What turns a column's numbers into degrees east or north, with a sentence that says so."""
    name, stated, values = table.names[column], _stated(table, column), table.sample_numbers(column)
    lettered = any(re.search("[NSEW]", text) for text in table.sample[column] if is_number(text))
    if not len(values) or lettered or np.median(values) < 0:
        return None  # they carry their own signs
    if (
        stated & known.SKY[0]
        and stated & HOURS
        and table.units[column] != HMS
        and values.max() <= 24
    ):
        return 15, tr("“{name}” is in hours, and was turned into degrees.", name=name)
    if stated & known.GLOBE[0] and stated & known.WEST and not stated & {"e", "east"}:
        return -1, tr("“{name}” counts westwards, so its values were made negative.", name=name)
    if stated & known.GLOBE[1] and stated & known.SOUTH and not stated & {"n", "north"}:
        return -1, tr("“{name}” counts southwards, so its values were made negative.", name=name)
    return None


def _parts(table: Table, column: int) -> Iterator[tuple[str, Part]]:
    """The coordinates in a column that holds a whole position in each cell."""
    texts = [text for text in table.sample[column] if re.search(r"\d", text)]
    for pattern, mark in (*((one, ".") for one in _X_FIRST), *((p, m) for m, p in _PAIRS.items())):
        whole = rf"(?is)^\s*(?:{pattern})\s*$|^.*$"
        parts = [Part(column, whole, group + 1, mark) for group in range(re.compile(whole).groups)]
        if 2 * sum(bool(parts[0].text(text)) for text in texts[:40]) <= len(texts[:40]):
            continue
        values = np.array([[part.number(text) for part in parts] for text in texts])
        values = values[np.isfinite(values[:, :2]).all(axis=1)]
        name, seconds = table.names[column], [parts[1].text(text) for text in texts]
        if len(values) and (axes := _axes(name, values, seconds, pattern in _X_FIRST)):
            count = 2 + bool(np.isfinite(values[:, 2:]).any())
            yield from zip((f"{name} {axis}" for axis in (*axes, "z")), parts[:count], strict=False)
        return


def _axes(name: str, values: FloatArray, seconds: Sequence[str], x_first: bool) -> tuple[str, ...]:
    """What the first two numbers are. Nothing for a pair that is no place, such as a range."""
    first, second = values[:, 0], values[:, 1]
    letters = "".join(seconds).upper()
    if not x_first and re.search("[NSW]|E(?![-+])", letters):
        return ("latitude", "longitude")[:: -1 if re.search("[NS]", letters) else 1]
    own = words(name)
    text = "".join(own)
    placed = _PLACE.search(text) or known.POSITION.intersection(own) or quantity_of(name) == "angle"
    if not (
        x_first or placed or look_like_degrees(first, second) or look_like_degrees(second, first)
    ):
        return ()
    across, up = np.quantile(np.abs(values[:, :2]), 0.9, axis=0)
    if max(across, up) > 180 or min(across, up) > 90 or decimals_of(first) < 3 or "xy" in text:
        return "x", "y"
    stated = x_first or re.search("(lon|lng).*lat", name.lower())
    return ("latitude", "longitude")[:: -1 if up <= 90 and (stated or across > 90) else 1]
