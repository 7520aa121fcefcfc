"""Guess from columns' names and values how distance is measured between them."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.data.geometry import Geometry, cofactors_of, transform_names
from gridlens.engine.files.guess import FAMILIES, PLANE, SPHERES, groups, places, quantity_of
from gridlens.engine.files.names import ANGLES, UNITS, unit_of, words

_SAMPLED = 10_000
_UNLIKE_SPREADS = 3  # nearer than this, columns of unknown units may well share one


def resolve_geometry(
    names: Sequence[str], values: FloatArray, asked: Geometry
) -> tuple[list[int], Geometry]:
    """Guess what was left open. Also give the columns' order: longitude and latitude go first."""
    cofactor = cofactors_of(asked, values) or None
    values = values[:: len(values) // _SAMPLED + 1]
    values = values[np.isfinite(values).all(axis=1)]
    transforms = transform_names(asked, len(names))
    degrees = _find_places(names, values)
    geographic = asked.geographic
    if geographic is None:  # scaled or transformed degrees are no places
        plain = not asked.scale and all(transforms[at] == "none" for at in degrees)
        geographic = bool(degrees) and plain
    order = list(dict.fromkeys([*(degrees if geographic else ()), *range(len(names))]))
    scale = not geographic and _need_scaling(names, values) if asked.scale is None else asked.scale
    transforms = tuple(transforms[at] for at in order)
    return order, replace(
        asked, geographic=geographic, scale=scale, transforms=transforms, cofactor=cofactor
    )


def _find_places(names: Sequence[str], values: FloatArray) -> tuple[int, ...]:
    """The columns of longitude and latitude, if names and ranges agree on any."""
    found = [columns for family in SPHERES for _, columns in groups(names, family)]
    found += [
        columns[:2]
        for _, columns in groups(names, PLANE)
        if all(re.search(r"wgs_? ?84|4326", names[at].lower()) for at in columns[:2])
    ]
    for columns in sorted(found):
        in_degrees = not any(unit_of(names[at]).lower() in UNITS - ANGLES for at in columns)
        inside = (np.abs(values[:, columns]) <= (360, 90)).all(axis=1)
        if in_degrees and inside.sum() > 0.75 * len(values):  # a few bad rows get reported
            return columns
    return ()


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
    first, second = map(quantity_of, names)
    return not (first and first == second) and max(spreads) > _UNLIKE_SPREADS * min(spreads)


def _need_scaling(names: Sequence[str], values: FloatArray) -> bool:
    """Whether any two columns are in unrelated units."""
    if not len(values):
        return False
    low, high = np.quantile(values / 2, (0.05, 0.95), axis=0)  # halved against overflow
    pairs = zip(combinations(names, 2), combinations((high - low).tolist(), 2), strict=True)
    return any(_are_unrelated(*pair) for pair in pairs)
