"""Guess from columns' names and values how distance is measured between them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.data.geometry import Geometry, cofactors_of, transform_names
from gridlens.engine.data.placeholders import off_the_globe, unavailable
from gridlens.engine.files.guess import (
    FAMILIES,
    could_be_degrees,
    degrees_by_name,
    look_like_degrees,
    places,
    quantity_of,
)
from gridlens.engine.files.names import ANGLES, UNITS, unit_of, words
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice, Remedy

DATE = "date"  # stands for the name of any column of dates, which shares a unit with no other
_SAMPLED = 10_000
_UNLIKE_SPREADS = 3  # nearer than this, columns of unknown units may well share one


def resolve_geometry(
    names: Sequence[str], values: FloatArray, asked: Geometry, by_values: bool = True
) -> tuple[list[int], Geometry]:
    """Guess what was left open. Also give the columns' order: longitude and latitude go first.

    `by_values` lets the values alone show that x and y are degrees.
    """
    sample = values[:: len(values) // _SAMPLED + 1]
    sample = sample[np.isfinite(sample).all(axis=1)]
    transforms = transform_names(asked, len(names))
    degrees = _find_places(names, sample, asked, by_values)
    geographic = asked.geographic
    if geographic is None:  # scaled or transformed degrees are no places
        plain = not asked.scale and all(transforms[at] == "none" for at in degrees)
        geographic = bool(degrees) and plain
        if geographic and asked.keep_placeholders:  # and neither are 91 and 181
            geographic = not off_the_globe(values[:, degrees]).any()
    order = list(dict.fromkeys([*(degrees if geographic else ()), *range(len(names))]))
    scale = not geographic and _need_scaling(names, sample) if asked.scale is None else asked.scale
    return order, replace(
        asked,
        geographic=geographic,
        scale=scale,
        transforms=tuple(transforms[at] for at in order),
        cofactor=cofactors_of(asked, values) or None,
    )


def _find_places(
    names: Sequence[str], values: FloatArray, asked: Geometry, by_values: bool
) -> tuple[int, ...]:
    """The columns of longitude and latitude, if names and values agree on any."""
    named = sorted(columns for _, columns in degrees_by_name(names))
    named = [
        own for own in named if not any(unit_of(names[at]).lower() in UNITS - ANGLES for at in own)
    ]
    for x, y in [*named, (0, 1)] if asked.geographic else named:
        own = values[:, (x, y)]
        if len(own := own[~unavailable(own)]):
            off = off_the_globe(own)
            many = off.mean() > 0.5 or (off.mean() > 0.02 and len(np.unique(own[off, 1])) > 2)
            if many and off_the_globe(own[:, ::-1]).mean() < off.mean() / 10:
                return y, x
            if off.mean() < 0.25:
                return x, y
    for pair, margin in could_be_degrees(names) if by_values and not asked.geographic else ():
        for x, y in (pair, pair[::-1]):
            if look_like_degrees(values[:, x], values[:, y], margin):
                return x, y
    return ()


def geometry_notices(
    names: Sequence[str], order: list[int], asked: Geometry, found: Geometry
) -> Iterator[Notice]:
    """Tell what was put right. `names` are in the new order."""
    if not found.geographic:
        return
    named, x, y = [columns for _, columns in degrees_by_name(names)], *names[:2]
    if (1, 0) in named:
        text = tr(
            "“{x}” lies beyond ±90, so the names are swapped: it was taken as the longitude.", x=x
        )
        yield Notice(text)
    elif (0, 1) not in named and not asked.geographic:
        text = tr(
            "“{x}” and “{y}” look like degrees, and were taken as longitude and latitude.", x=x, y=y
        )
        if len(names) > 2:
            text += " " + tr("“{name}” is in other units, and was scaled to match.", name=names[2])
        yield Notice(text, remedy=Remedy(tr("They are not degrees"), "geographic", False))
    elif order != sorted(order):
        yield Notice(tr("The columns were swapped, because longitude comes first."))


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
    if names.count(DATE) == 1:
        return True
    if _are_kin(*names) or not min(spreads):
        return False
    first, second = map(unit_of, names)
    if first and second:
        return first != second
    first, second = map(quantity_of, names)
    return not (first and first == second) and max(spreads) > _UNLIKE_SPREADS * min(spreads)


def _need_scaling(names: Sequence[str], values: FloatArray) -> bool:
    """Whether any two columns are in unrelated units."""
    if not len(values):
        return False
    low, high = np.quantile(values / 2, (0.05, 0.95), axis=0)  # halved against overflow
    pairs = zip(combinations(names, 2), combinations((high - low).tolist(), 2), strict=True)
    return any(_are_unrelated(*pair) for pair in pairs)
