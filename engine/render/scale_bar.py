"""A round length to show beside points whose axes are lengths."""

import math
from typing import NamedTuple

from gridlens.engine.data.points import Points
from gridlens.engine.data.sphere import METRES_PER_DEGREE
from gridlens.engine.language import tr
from gridlens.engine.render.view import Axes, View
from gridlens.engine.units import METRE, Unit, fitting_unit, format_amount

LONGEST = 0.2  # of the view's width
EVEN = 0.05  # a map's scale may vary by this much before the bar says where it holds


class ScaleBar(NamedTuple):
    share: float  # of the view's width
    text: str


class Ruler(NamedTuple):
    """What a step across the picture measures."""

    unit: Unit
    degrees: bool = False  # of longitude, which shrink with the cosine of the latitude

    def bar(self, view: View) -> ScaleBar | None:
        width, where = view.spans[0], ""
        if self.degrees:
            south, north = max(view.y0, -90), min(view.y1, 90)
            if south >= north or width > 1500:
                return None
            middle, step = (south + north) / 2, 10 if north - south > 20 else 1
            shrink = [math.cos(math.radians(one)) for one in (south, middle, north)]
            if max(shrink) - min(shrink) > 2 * EVEN * shrink[1]:
                middle = 0 if south < 0 < north else min(max(step * round(middle / step), -89), 89)
                where = latitude_text(middle) if self.unit.family == METRE.family else f"{middle}°"
                where = where if middle else tr("the equator")
            width *= METRES_PER_DEGREE * math.cos(math.radians(middle))
        shown = fitting_unit(LONGEST * width, self.unit)
        width *= self.unit.size / shown.size
        power = 10.0 ** math.floor(math.log10(LONGEST * width))
        length = power * max(one for one in (1, 2, 5) if one * power <= LONGEST * width * 1.000001)
        text = format_amount(length, shown)
        return ScaleBar(
            length / width,
            tr("{length} at {latitude}", length=text, latitude=where) if where else text,
        )


def ruler_of(points: Points, axes: Axes) -> Ruler | None:
    """None unless both axes are lengths in a known unit."""
    space = points.space
    if space.unit is None or (space.window and points.shown.shape[1] - 1 in axes):
        return None
    if space.geographic:
        return Ruler(space.unit, True) if tuple(axes) == (0, 1) else None
    return Ruler(space.unit)


def latitude_text(degrees: float, decimals: int = 0) -> str:
    return f"{abs(degrees):.{decimals}f}°{'N' * (degrees > 0)}{'S' * (degrees < 0)}"


def longitude_text(degrees: float, decimals: int = 0) -> str:
    east = round((degrees + 180) % 360 - 180, decimals)
    return f"{abs(east):.{decimals}f}°{'E' * (0 < east < 180)}{'W' * (-180 < east < 0)}"
