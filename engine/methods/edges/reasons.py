"""What a boundary rule tells the trace that both rules share."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from gridlens.engine.arrays import Int64Array


class Finding(NamedTuple):
    """Why a cell got its verdict."""

    brief: str  # the deciding numbers, for a caption
    details: tuple[str, ...]
    regions: Sequence[Int64Array]  # that were counted: each the first and last cell's offsets


class Reasons(Protocol):
    def opening(self) -> str:
        """The rule in a sentence, with its settings."""

    def finding(self, point: int, names: Sequence[str]) -> Finding:
        """For a point's cell. `names` has one for each side."""


def region(axes: int, side: int, first: int, last: int, half: int = 0) -> Int64Array:
    """The layers `first` to `last` on a side of a cell, and `half` cells either way across."""
    corners = np.array([[-half] * axes, [half] * axes])
    corners[:, side // 2] = (first, last) if side % 2 else (-last, -first)
    return corners


def amount(mass: float) -> str:
    """A count in full, and a weight to a few digits."""
    return f"{mass:,.0f}" if mass >= 100 else f"{mass:.3g}"
