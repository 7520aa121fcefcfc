"""Round places along an axis, and labels that tell them apart at any offset and magnitude."""

import math
from collections.abc import Callable, Sequence


def axis_ticks(
    low: float,
    high: float,
    pixels: float,
    limit: float = math.inf,
    width_of: Callable[[str], float] | None = None,
) -> tuple[list[float], list[str]]:
    """Ticks within ±`limit` for an axis `pixels` long. `width_of` measures labels side by side."""
    places, texts = _round_ticks(low, high, pixels / 55, limit)
    if width_of and texts:
        return _round_ticks(low, high, pixels / max(max(map(width_of, texts)) + 24, 55), limit)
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
