"""A deliberate disturbance of a grid, to see which clusters survive it."""

from typing import NamedTuple


class Nudge(NamedTuple):
    shift: float = 0.0  # of the origin along every axis, in cells, from 0 up to 1
    stretch: float = 1.0  # of the cells' width
