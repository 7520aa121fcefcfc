"""What columns' names say about places on a sphere."""

import re
from collections.abc import Sequence

from gridlens.engine.arrays import FloatArray
from gridlens.engine.space.geometry import Geometry
from gridlens.engine.tables.guess import guess_geometry
from gridlens.engine.tables.names import words

_SKY = re.compile(r"(ra|radeg|raj|ascension|glon)\d*|赤经")


def may_be_geographic(asked: Geometry) -> bool:
    """A guess never overrules a choice, and scaled or transformed degrees are no places."""
    if asked.geographic is not None:
        return asked.geographic
    names = asked.transforms or "none"
    return not asked.scale and set((names,) if isinstance(names, str) else names[:2]) == {"none"}


def latitude_first(names: Sequence[str], values: FloatArray) -> bool:
    """Whether two columns would be longitude and latitude the other way round."""
    return len(names) == 2 and bool(guess_geometry(names[::-1], values[:, ::-1]).geographic)


def on_the_sky(longitude: str) -> bool:
    """Whether this column's degrees are celestial, so that metres would mean nothing."""
    return any(_SKY.fullmatch(word) for word in words(longitude))
