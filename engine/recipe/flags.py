"""How choices are spelt on a command line, in both directions."""

import re
from collections.abc import Sequence
from typing import Any

from gridlens.engine.data.region import Region
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

_NUMBER = re.compile(r"#?([0-9]{1,9})")


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def find_column(word: str, names: Sequence[str]) -> int | str:
    """A name, or a number from 1. A column's name wins over a number, unless that is written #3."""
    number = _NUMBER.fullmatch(word)
    if not number or (word in names and not word.startswith("#")):
        return word
    if not 1 <= int(number[1]) <= len(names):
        raise GridLensError(
            tr(
                "There is no column {number}: they are numbered from 1 to {count}.",
                number=number[1],
                count=len(names),
            )
        )
    return int(number[1]) - 1


def column_word(column: int | str, names: Sequence[str]) -> str:
    """The inverse of `find_column`, with no name that could pass for a flag or upset a terminal."""
    if isinstance(column, str) and column and column[0] not in "-#" and column.isprintable():
        return column
    return f"#{(names.index(column) if isinstance(column, str) else column) + 1}"


def parse_region(x: str, y: str, text: str) -> Region:
    """Read corners such as "0,0 5,0 5,5", with "transforms=log,none" or "meridian=180" if any."""
    corners: Any = [word.split(",") for word in text.split() if "=" not in word]
    extras = dict(word.split("=", 1) for word in text.split() if "=" in word)
    transforms: Any = extras.pop("transforms", "none,none").split(",")
    meridian: Any = extras.pop("meridian", None)
    return Region((x, y), () if extras else corners, transforms, meridian)


def region_words(region: Region) -> list[str]:
    words = [f"{x!r},{y!r}" for x, y in region.corners]
    if set(region.transforms) != {"none"}:
        words.append("transforms=" + ",".join(region.transforms))
    if region.meridian is not None:
        words.append(f"meridian={region.meridian!r}")
    return [*map(str, region.columns), " ".join(words)]
