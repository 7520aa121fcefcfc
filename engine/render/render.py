"""Turn a composition into pixels."""

import numpy as np

from gridlens.engine.render.composition import Composition
from gridlens.engine.render.dots import draw_points, gauge
from gridlens.engine.render.pixels import Pixels, packed
from gridlens.engine.render.prints import Cells, Lines, Press, print_all
from gridlens.engine.render.view import Size, View, screen_of

OUTLINE_STROKE = 1.2
ROOMY = 1.2  # the radius of points that leave gaps


def render(
    composition: Composition, view: View, size: Size, ratio: float = 1.0, outlines: bool = True
) -> Pixels:
    """Fill `size` pixels, `ratio` of which make one of the window's, with exactly `view`."""
    screen, theme = screen_of(view, size), composition.theme
    pixels = np.full(size[::-1], packed(theme.ground))
    crowd = gauge(composition.layout, screen, ratio)
    press = Press(screen, ratio, crowd.radius, theme)
    # A crowd would hide what lies under it. Shades stay there unless a step is about them.
    buried = {"fill", "shade"}
    if crowd.radius < ROOMY:
        buried = set() if composition.midway else {"shade"}
    under = [one for one in composition.prints if isinstance(one, Cells) and one.shape in buried]
    over = [one for one in composition.prints if one not in under]
    if outlines and len(composition.outlines):
        over.insert(0, Lines(composition.outlines, theme.inks["strong"], OUTLINE_STROKE))
    print_all(pixels, under, press)
    # A colour that is read off a bar must not change with crowding.
    crowded = None if composition.key and composition.key.bar else theme.crowded
    draw_points(pixels, composition.layout, composition.dye, crowd, screen, ratio, crowded)
    print_all(pixels, over, press)
    return pixels
