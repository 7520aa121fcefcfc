"""The colours and keys of the heat map, for the window and for figures."""

from typing import Literal

import numpy as np

from gridlens.engine.arrays import ByteArray
from gridlens.engine.language import tr
from gridlens.engine.render.theme import Colour, Theme, as_colour, blend
from gridlens.engine.results.differences import Differences

Measure = Literal["median", "separation"]


def heat_stops(measure: Measure, theme: Theme) -> tuple[Colour, ...]:
    """Medians take the colours of the picture, when that is coloured by their column."""
    if measure == "median":
        return theme.scale
    return theme.inks["blue"], as_colour(theme.faded(theme.noise, 0.8)), theme.inks["red"]


def heat_ends(measure: Measure) -> tuple[str, str]:
    if measure == "median":
        return tr("Low in its column"), tr("High")
    return tr("Below the rest"), tr("Above")


def heat_colours(differences: Differences, measure: Measure, theme: Theme) -> ByteArray:
    """(clusters, profiles, 3). A cell with no value is blank."""
    shares = differences.levels if measure == "median" else (differences.separations + 1) / 2
    colours = blend(heat_stops(measure, theme), np.nan_to_num(shares).ravel())
    colours[np.isnan(shares).ravel()] = theme.background
    return colours.reshape(*shares.shape, 3)


def separation_text(value: float) -> str:
    if np.isnan(value):
        return "–"
    if abs(value) < 0.005:
        return "0.00"
    return (tr("higher") if value > 0 else tr("lower")) + f"  {value:+.2f}".replace("-", "−")
