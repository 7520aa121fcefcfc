"""A thumbnail of all the points in the colours of a step, to show where a close-up lies."""

import numpy as np

from gridlens.engine.render.composition import Composition
from gridlens.engine.render.points import inks_of
from gridlens.engine.render.raster import Pixels, packed
from gridlens.engine.render.view import Size, screen_of

SAMPLE = 12_000  # points, evenly along the Z-order, so that it costs the same for any number
FEW = 1500  # are drawn as blocks of several pixels


def overview(composition: Composition, size: Size, ratio: float) -> Pixels:
    """Of the home view, fitted to `size` pixels."""
    groups, labels, rows, codes, table, _ = composition.colours
    points, some = composition.index.points, slice(None, None, len(groups) // SAMPLE + 1)
    colours, shown = inks_of(table[rows[labels[groups[some]] + 2] + codes[some]])
    inks = packed(colours)
    screen = screen_of(composition.home.fitted(size, composition.units), size, composition.reversed)
    x, y = screen.to_pixel(points.x[some], points.y[some])
    side = round(ratio * (2 if len(groups) <= FEW else 1))
    inside = shown & (x >= 0) & (y >= 0) & (x <= size[0] - side) & (y <= size[1] - side)
    pixels = np.full(size[::-1], packed(composition.theme.background))
    for down, across in np.ndindex(side, side):
        pixels[y[inside].astype(int) + down, x[inside].astype(int) + across] = inks[inside]
    return pixels
