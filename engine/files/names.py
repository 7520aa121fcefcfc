"""What a column's name says about it."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

_BRACKETED = re.compile(r"[(\[]\s*([^()\[\]]*?)\s*[)\]]\s*$")
_WORD = re.compile(
    r"(?:RA|DEC?)(?=deg)|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|(?:[^\W\d_A-Za-z]|[\u0900-\u0eff])+"
)
_PLAIN = str.maketrans("łŁıøØđĐßæÆ", "lLioOdDsaA") | dict.fromkeys(
    range(0x300, 0x370)
)  # no accents
_AXIS = re.compile("[xyz]|lat(itude)?|lng|lon(g|gitude)?", re.IGNORECASE)
NAMES_KEPT = 100_000  # in caches: each name of the widest table is looked at many times
ANGLES = frozenset({"deg", "degree", "degrees", "°", "-", "h:m:s", "d:m:s"})
HOURS = frozenset({"h", "hr", "hrs", "hour", "hours"})
UNITS = (
    ANGLES
    | HOURS
    | frozenset(
        {
            "nm",
            "um",
            "μm",
            "mm",
            "cm",
            "m",
            "km",
            "ft",
            "px",
            "pixel",
            "pixels",
            "micron",
            "microns",
        }
        | {"metres", "meters", "rad", "arcsec", "mas", "pc", "kpc", "mpc", "mag"}
        | {"s", "ms", "sec", "kg", "g", "%"}
    )
)


@lru_cache(NAMES_KEPT)
def words(name: str) -> tuple[str, ...]:
    """The words of a name without accents or its unit: pmRA [mas] gives pm and ra."""
    name = unicodedata.normalize("NFC", unicodedata.normalize("NFKD", name).translate(_PLAIN))
    if (found := _BRACKETED.search(name)) and not _AXIS.fullmatch(found[1]):
        name = name[: found.start()] or name
    return tuple(word.casefold() for word in _WORD.findall(name))


def unit_of(name: str) -> str:
    """The unit in `x [nm]`, `x (nm)` or `x_nm`, or nothing."""
    if found := _BRACKETED.search(unicodedata.normalize("NFKC", name)):
        return "" if _AXIS.fullmatch(found[1]) else found[1]
    last = words(name)[1:][-1:]
    south = last == ("s",) and name.endswith("S")
    return last[0] if last and last[0] in UNITS and not south else ""


def is_unit(text: str) -> bool:
    text = unicodedata.normalize("NFKC", text).strip()
    return text.lower() in UNITS or bool(_BRACKETED.fullmatch(text))


def unique(names: Sequence[str], taken: Sequence[str] = ()) -> list[str]:
    """Number the names that are repeated or taken, in any letter case: a, a_2."""
    used = {name.strip().casefold() for name in taken}
    wanted = {name.casefold() for name in names}
    numbers: dict[str, int] = {}
    result = []
    for name in names:
        new, key = name, name.casefold()
        while new.casefold() in used or (new != name and new.casefold() in wanted):
            numbers[key] = numbers.get(key, 1) + 1
            new = f"{name}_{numbers[key]}"
        used.add(new.casefold())
        result.append(new)
    return result
