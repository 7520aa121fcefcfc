"""The part of the plane that is shown, its mapping to pixels, and the ticks of its axes."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from gridlens.engine.arrays import FloatArray
from gridlens.engine.data.points import Points
from gridlens.engine.data.sphere import METRES_PER_DEGREE
from gridlens.engine.files.dates import EPOCH, date_text, moment_of

Axes = tuple[int, int]
Size = tuple[int, int]  # width and height

MARGIN = 0.04  # of a framed box, on each side

_DAY = 86_400.0
_TIME_STEPS = (
    0.001,
    0.01,
    0.1,
    1,
    2,
    5,
    15,
    30,
    60,
    120,
    300,
    900,
    1800,
    3600,
    7200,
    10_800,
    21_600,
    _DAY / 2,
    _DAY,
    2 * _DAY,
    7 * _DAY,
    14 * _DAY,
)
_MONTH_STEPS = (1, 2, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 200, 500, 2000)))


class View(NamedTuple):
    """A box on the shown axes."""

    x0: float
    x1: float
    y0: float
    y1: float

    @property
    def centre(self) -> tuple[float, float]:
        return self.x0 / 2 + self.x1 / 2, self.y0 / 2 + self.y1 / 2

    @property
    def spans(self) -> tuple[float, float]:
        return self.x1 - self.x0, self.y1 - self.y0

    def covers(self, other: View) -> bool:
        return (
            self.x0 <= other.x0
            and other.x1 <= self.x1
            and self.y0 <= other.y0
            and other.y1 <= self.y1
        )

    def ends(self, reverse: tuple[bool, bool]) -> View:
        """The values at the left, right, bottom and top of the picture."""
        across, up = (-1 if one else 1 for one in reverse)
        return View(*self[:2][::across], *self[2:][::up])

    def moved(self, across: float, up: float) -> View:
        """Move by shares of the view's own width and height."""
        (x, y), (width, height) = self.centre, self.spans
        return around(x + across * width, y + up * height, width, height)

    def scaled(self, factor: float, across: float = 0.5, up: float = 0.5) -> View:
        """Show `factor` times as much, keeping in place the spot at the given shares."""
        (width, height), rest = self.spans, 1 - factor
        x, y = self.moved((across - 0.5) * rest, (up - 0.5) * rest).centre
        return around(x, y, width * factor, height * factor)

    def fitted(self, size: Size, units: tuple[float, float]) -> View:
        """Widen to `size`, so that a measured unit is as long across as up."""
        spans = [
            # Pixels finer than the spacing of floats would all show the same place.
            max(span, abs(middle) * 1e-12, 1e-150) / unit / pixels
            for span, middle, unit, pixels in zip(self.spans, self.centre, units, size, strict=True)
        ]
        pixel = max(spans)
        return around(*self.centre, pixel * units[0] * size[0], pixel * units[1] * size[1])


class Screen(NamedTuple):
    """Pixel (column, row) = ((x - left) * across, (top - y) * down)."""

    left: float
    top: float
    across: float
    down: float
    width: int
    height: int

    def to_pixel(self, x: Any, y: Any) -> tuple[Any, Any]:
        return (x - self.left) * self.across, (self.top - y) * self.down

    def holds(self, x: FloatArray, y: FloatArray) -> int:
        """How many of the given places are on the screen."""
        right, bottom = self.left + self.width / self.across, self.top - self.height / self.down
        return int(((x >= self.left) & (x <= right) & (y >= bottom) & (y <= self.top)).sum())


def screen_of(view: View, size: Size, reverse: tuple[bool, bool] = (False, False)) -> Screen:
    """A reversed one serves only to convert places. Pixels are drawn unreversed, and mirrored."""
    view = view.ends(reverse)
    (width, height), (x_span, y_span) = size, view.spans
    across, down = float(width / x_span), float(height / y_span)
    return Screen(float(view.x0), float(view.y1), across, down, int(width), int(height))


def around(x: float, y: float, width: float, height: float) -> View:
    return View(x - width / 2, x + width / 2, y - height / 2, y + height / 2)


def box_view(low: FloatArray, high: FloatArray, axes: Axes) -> View:
    x, y = axes
    return View(float(low[x]), float(high[x]), float(low[y]), float(high[y]))


def units_of(points: Points, axes: Axes) -> tuple[float, float]:
    """The shown length of one measured unit along each axis."""
    space = points.space
    units = list(space.units)
    if space.geographic:
        south, north = (float(corner[1]) for corner in points.shown_box)
        latitude = (south + north) / 2 if north - south < 90 else 0.0
        shrink = max(math.cos(math.radians(latitude)), 0.05)
        units[:2] = 1 / (METRES_PER_DEGREE * shrink), 1 / METRES_PER_DEGREE
    return units[axes[0]], units[axes[1]]


def home_view(points: Points, axes: Axes) -> View:
    """The bulk of the points, with a margin."""
    box = box_view(*points.shown_box, axes)
    if not any(box.spans):
        side = max(map(abs, box.centre)) / 10 or 1.0
        return around(*box.centre, side, side)
    return box.scaled(1 + 2 * MARGIN)


def following(view: View, focus: View, home: View) -> View:
    """Keep `focus` readable and in view, moving as seldom as possible. `home` shows everything."""
    share = max(part / whole for part, whole in zip(focus.spans, view.spans, strict=True))
    if share and not 0.4 <= share <= 1:
        wanted = around(*focus.centre, *view.scaled(share / 0.6).spans)
        return home if wanted.spans[0] > 0.75 * home.spans[0] else wanted
    if view.covers(focus) or (view.covers(home.scaled(0.9)) and home.covers(focus.scaled(0))):
        return view
    return around(*focus.centre, *view.spans)


def axis_ticks(
    low: float,
    high: float,
    pixels: float,
    limit: float = math.inf,
    width_of: Callable[[str], float] | None = None,
    dated: bool = False,
) -> tuple[list[float], list[str]]:
    """Ticks within ±`limit` for an axis `pixels` long. `width_of` measures labels side by side."""
    ticks = _date_ticks if dated else partial(_round_ticks, limit=limit)
    places, texts = ticks(low, high, pixels / 55)
    if width_of and texts:
        return ticks(low, high, pixels / max(max(map(width_of, texts)) + 24, 55))
    return places, texts


def _round_ticks(
    low: float, high: float, most: float, limit: float
) -> tuple[list[float], list[str]]:
    """At most about `most` multiples of 1, 2 or 5 times a power of ten, and their labels."""
    least = (high - low) / max(most, 2)
    power = math.floor(math.log10(least))
    digit = next(digit for digit in (1, 2, 5, 10) if digit * 10.0**power >= least)
    step, power = digit * 10.0**power, power + (digit == 10)
    low, high = max(low, -limit), min(high, limit)
    places = [step * at for at in range(math.ceil(low / step), math.floor(high / step) + 1)]
    return places, _labels(places, power)


def _date_ticks(low: float, high: float, most: float) -> tuple[list[float], list[str]]:
    """At round times, days, months or years. A time of day at the start or at midnight is dated."""
    least = (high - low) / max(most, 2)
    if step := next((one for one in _TIME_STEPS if one >= least), None):
        places = [step * at for at in range(math.ceil(low / step), math.floor(high / step) + 1)]
        texts = [date_text(place, step) for place in places]
        days = [text.rpartition(" ")[0] for text in texts]
        pairs = zip(texts, days, [None, *days], strict=False)
        return places, [t.removeprefix(day).strip() if day == last else t for t, day, last in pairs]
    every = next((one for one in _MONTH_STEPS if one * 30.4 * _DAY >= least), _MONTH_STEPS[-1])
    first, last = (12 * end.year + end.month - 1 for end in map(moment_of, (low, high)))
    months = [divmod(at, 12) for at in range(-(-first // every) * every, last + 1, every)]
    starts = (EPOCH.replace(year=year, month=month + 1) for year, month in months)
    inside = [one for one in starts if low <= (one - EPOCH).total_seconds() <= high]
    texts = [one.isoformat()[: 7 if every < 12 else 4] for one in inside]
    return [(one - EPOCH).total_seconds() for one in inside], texts


def date_labels(low: float, high: float) -> tuple[str, str]:
    return date_text(low, (high - low) / 3), date_text(high, (high - low) / 3)


def range_labels(low: float, high: float) -> tuple[str, str]:
    """The two ends of a range, to three figures of its width."""
    power = math.floor(math.log10(high - low or abs(high) or 1)) - 2
    whole = low == round(low) and high == round(high)
    first, last = _labels((low, high), max(power, 0) if whole else power)
    return first, last


def _labels(values: Sequence[float], power: int) -> list[str]:
    """Show each value down to the digit for 10 ** power."""
    top = math.floor(math.log10(max(map(abs, values), default=0) or 1))
    if top < -4 or (top > 8 and power > 4):
        texts = [f"{value / 10.0**top:.{max(top - power, 0)}f}e{top}" for value in values]
        texts = [text if value else "0" for text, value in zip(texts, values, strict=True)]
    else:
        texts = [f"{value:z{',' if top > 3 else ''}.{max(-power, 0)}f}" for value in values]
    return [text.replace("-", "−") for text in texts]
