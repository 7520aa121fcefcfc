"""The colours of a picture, on a light and on a dark ground."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import ByteArray, FloatArray
from gridlens.engine.methods.marks import Ink

Colour = tuple[int, int, int]


def _colours(codes: str) -> tuple[Colour, ...]:
    return tuple((red, green, blue) for red, green, blue in map(bytes.fromhex, codes.split()))


def _inks(codes: str) -> dict[Ink, Colour]:
    names: tuple[Ink, ...]
    names = ("strong", "muted", "blue", "sky", "green", "yellow", "orange", "red", "purple")
    return dict(zip(names, _colours(codes), strict=True))


@dataclass(frozen=True)
class Theme:
    ground: Colour
    plain: Colour  # points without clusters
    waiting: Colour  # points not reached yet
    noise: Colour
    crowded: Colour  # what heavily overlapping points tend to
    inks: Mapping[Ink, Colour]
    clusters: tuple[Colour, ...]  # apart from each other with any common colour blindness
    scale: tuple[Colour, ...]  # for numbers, from low to high
    shade: tuple[Colour, ...]  # for cells under the points, from low to high

    def faded(self, colours: Colour | ByteArray, share: float) -> ByteArray:
        """Move colours by `share` of the way to the ground."""
        mixed = np.asarray(colours) * (1 - share) + np.asarray(self.ground) * share
        return np.asarray(np.rint(mixed), np.uint8)


LIGHT = Theme(
    *_colours("ffffff 46628c 8b9bb4 b9b5ae 0b1020"),
    inks=_inks("161b26 7d8594 1660c9 2ba3e0 00936b d9a900 ee7d00 d42a2a 8a3fd1"),
    clusters=_colours("2477d4 f0a018 12a37f d9531e 5b2f9e 5cc3f0 e57fb4 8c1d45 8fce5a 25603a"),
    scale=_colours("e8cf1e 7ad151 22a884 2a788e 414487 440154"),
    shade=_colours("f3f6fb c9d8ee 93aed9 6480bd"),
)
DARK = Theme(
    *_colours("14171c 8fabd6 66758f 5e5b57 ffffff"),
    inks=_inks("f4f6fa 8f98a8 5c9dff 6fd0ff 2fd0a0 f5d547 ffa033 ff6161 c08bff"),
    clusters=_colours("3f8ff0 f7b032 1fbf96 ec6330 8a5fd6 86d7fa f29ac8 c23d6b b5e87e 3d8a56"),
    scale=_colours("5a3a9e 3f63ad 2a8fa3 27b585 86d549 fde725"),
    shade=_colours("1a1f28 26344d 364d78 4e6ba6"),
)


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
