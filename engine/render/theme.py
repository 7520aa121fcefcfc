"""The colours of a picture, on a light and on a dark background."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

import numpy as np

from gridlens.engine.arrays import ByteArray, FloatArray
from gridlens.engine.methods.marks import Ink

Colour = tuple[int, int, int]


def _colours(codes: str) -> tuple[Colour, ...]:
    return tuple((red, green, blue) for red, green, blue in map(bytes.fromhex, codes.split()))


def _inks(codes: str) -> dict[Ink, Colour]:
    return dict(zip(get_args(Ink), _colours(codes), strict=True))


@dataclass(frozen=True)
class Theme:
    background: Colour
    plain: Colour  # points without clusters
    waiting: Colour  # points not reached yet
    noise: Colour
    crowded: Colour  # what heavily overlapping points tend to
    inks: Mapping[Ink, Colour]
    clusters: tuple[Colour, ...]  # apart from each other with any common colour blindness
    scale: tuple[Colour, ...]  # for numbers, from low to high

    def faded(self, colours: Colour | ByteArray, share: float) -> ByteArray:
        """Move colours by `share` of the way to the background."""
        mixed = np.asarray(colours) * (1 - share) + np.asarray(self.background) * share
        return np.asarray(np.rint(mixed), np.uint8)


LIGHT = Theme(
    background=(255, 255, 255),
    plain=(70, 98, 140),
    waiting=(139, 155, 180),
    noise=(185, 181, 174),
    crowded=(11, 16, 32),
    inks=_inks("161b26 6b7484 1660c9 2ba3e0 00936b d9a900 ee7d00 c81e3c 8a3fd1"),
    clusters=_colours("3c65c2 feac00 009d6c de550f 5e219a 5babfc d472b8 962b60 93d47c 1a5414"),
    scale=_colours("440154 414487 2a788e 22a884 7ad151 f2d40c"),
)
DARK = Theme(
    background=(22, 25, 30),
    plain=(143, 171, 214),
    waiting=(102, 117, 143),
    noise=(94, 91, 87),
    crowded=(255, 255, 255),
    inks=_inks("f4f6fa 939cab 5c9dff 6fd0ff 2fd0a0 f5d547 ffb040 ff5468 c08bff"),
    clusters=_colours("4b82ff ffca2d 00bf75 ff780c 9355be 65d1ff ff91bb bb0612 a2f7a4 288866"),
    scale=_colours("5a3a9e 3f63ad 2a8fa3 27b585 86d549 fde725"),
)
COLOURS = len(LIGHT.clusters)


def theme_of(dark: bool) -> Theme:
    return DARK if dark else LIGHT


def blend(stops: tuple[Colour, ...], shares: FloatArray) -> ByteArray:
    """The colours at `shares` of the way through evenly spaced `stops`."""
    places = np.linspace(0, 1, len(stops))
    channels = [np.interp(shares, places, channel) for channel in zip(*stops, strict=True)]
    return np.asarray(np.rint(np.column_stack(channels)), np.uint8)


def as_colour(channels: ByteArray) -> Colour:
    red, green, blue = channels.tolist()
    return red, green, blue
