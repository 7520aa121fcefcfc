"""A picture is one word for each pixel, whose bytes are red, green, blue and alpha."""

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import ByteArray
from gridlens.engine.compute.kernel import inline
from gridlens.engine.render.theme import Colour

Pixels = NDArray[np.uint32]


def packed(colours: Colour | ByteArray) -> Pixels:
    red, green, blue = np.asarray(colours, np.uint32).T
    return np.asarray(red | green << 8 | blue << 16 | 0xFF000000, np.uint32)


def as_bytes(pixels: Pixels) -> ByteArray:
    """The same memory as (height, width, 4)."""
    return pixels.view(np.uint8).reshape(*pixels.shape, 4)


@inline
def mix(under: int, over: int, share: int) -> int:
    """An opaque colour that is `share` / 256 of `over`. Red and blue go in one multiplication."""
    ends = ((under & 0xFF00FF) * (256 - share) + (over & 0xFF00FF) * share) >> 8
    middle = ((under & 0xFF00) * (256 - share) + (over & 0xFF00) * share) >> 8
    return ends & 0xFF00FF | middle & 0xFF00 | 0xFF000000
