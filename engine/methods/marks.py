"""What a method asks to have drawn. The picture knows these shapes, and no method."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.data.points import Space

Shape = Literal["fill", "outline", "shade", "sides", "dot", "ring", "cross", "line"]
Ink = Literal["strong", "muted", "blue", "sky", "green", "yellow", "orange", "red", "purple"]


@dataclass(frozen=True)
class Layer:
    """One entry of the legend, which the user can switch off."""

    key: str
    title: str
    meaning: str
    shape: Shape
    ink: Ink  # the theme picks the exact colour
    on: bool = True  # until the user switches it


@dataclass(frozen=True, eq=False)
class Boxes:
    """Cells as boxes along a grid's own axes, one axis for each shown column.

    A trace makes them once and reuses them, so that a picture can keep what it derives from them.
    """

    low: FloatArray  # (cells, columns)
    high: FloatArray
    to_shown: Callable[[FloatArray], FloatArray]


@dataclass(frozen=True, eq=False)
class CellMarks:
    """For the shapes fill, outline, shade and sides."""

    layer: Layer
    boxes: Boxes
    cells: Int32Array | Int64Array  # rows of `boxes`
    shades: FloatArray | None = None  # for each of `cells`, from 0 to 1
    sides: Int32Array | None = None  # for each of `cells`: bit 2a is axis a's low side, 2a + 1 high


@dataclass(frozen=True, eq=False)
class PointMarks:
    """For the shapes dot, ring and cross."""

    layer: Layer
    points: Int32Array | Int64Array


@dataclass(frozen=True, eq=False)
class LineMarks:
    layer: Layer
    segments: FloatArray  # (lines, 2, columns), on the shown axes


Marks = CellMarks | PointMarks | LineMarks


def lines_between(layer: Layer, space: Space, starts: FloatArray, ends: FloatArray) -> LineMarks:
    """Lines between places given as measured coordinates."""
    segments = np.stack([space.to_shown(starts), space.to_shown(ends)], axis=1)
    if space.geographic:  # across the date line, not round the globe
        segments[:, 1, 0] -= 360 * np.round((segments[:, 1, 0] - segments[:, 0, 0]) / 360)
    return LineMarks(layer, segments)
