"""What a method asks to have drawn. The picture knows these shapes, and no method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.data.points import Space
from gridlens.engine.data.sphere import wrapped

Shape = Literal[
    "fill",
    "outline",
    "shade",
    "sides",
    "dot",
    "ring",
    "cross",
    "line",
    "arrow",
    "grid",
    "number",
    "tag",
]
Ink = Literal["strong", "muted", "blue", "sky", "green", "yellow", "orange", "red", "purple"]
Cells = Sequence[int] | Int32Array | Int64Array


@dataclass(frozen=True)
class Layer:
    """One entry of the legend, which the user can switch off."""

    key: str
    title: str
    meaning: str
    shape: Shape
    ink: Ink  # the theme picks the exact colour
    on: bool = True  # until the user switches it
    letters: str = ""  # of its tag, which then stand for it in the legend


@dataclass(frozen=True, eq=False)
class Boxes:
    """Cells as boxes along a grid's own axes, one axis for each shown column.

    A trace makes them once and reuses them, so that a picture can keep what it derives from them.
    """

    low: FloatArray  # (cells, columns)
    high: FloatArray
    to_shown: Callable[[FloatArray], FloatArray]

    def at(self, cells: Cells, share: float = 0.5) -> FloatArray:
        """Shown places on the cells' diagonals: 0 is the low corner, and 1 the high one."""
        rows = np.asarray(cells, np.int64)
        return self.to_shown(self.low[rows] * (1 - share) + self.high[rows] * share)

    def marks(self, layer: Layer, cells: Cells) -> CellMarks:
        return CellMarks(layer, self, np.asarray(cells, np.int64))

    def tags(self, layer: Layer, cells: Cells, *texts: str) -> TagMarks:
        """In the cells' top right corners. The text is the layer's letters, unless it is given."""
        return TagMarks(
            layer, self.at(cells, 1), self.at(cells), texts or (layer.letters,) * len(cells)
        )

    def question(self, cell: int) -> TagMarks:
        """In the bottom right corner of the cell that the next step is about."""
        return replace(self.tags(UPCOMING, [cell]), below=True)

    def around(self, space: Space, cell: int, reach: float) -> tuple[FloatArray, FloatArray]:
        """The focus on a cell, and on `reach` more each way."""
        low, high = self.at([cell], 0)[0], self.at([cell], 1)[0]
        low, high = focus_on(space, np.array([low, high]))
        return low - reach * (high - low), high + reach * (high - low)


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
    """For the shapes line and arrow."""

    layer: Layer
    segments: FloatArray  # (lines, 2, columns), on the shown axes


@dataclass(frozen=True, eq=False)
class GridMarks:
    """Something for every cell, drawn only close up. For the shapes grid, number and fill."""

    layer: Layer
    boxes: Boxes
    values: FloatArray | BoolArray | None = None  # for each box: its number, or whether to fill it
    through: int | None = None  # with more than two axes, only this cell's slice is drawn
    stop: int | None = None  # leaves out the boxes from here on
    prefix: str = ""  # of each number


@dataclass(frozen=True, eq=False)
class TagMarks:
    """Letters that name cells and points. They can belong to a layer of any shape."""

    layer: Layer
    places: FloatArray  # (tags, columns), on the shown axes
    towards: FloatArray  # each tag is moved clear of its place in the direction of this one
    texts: tuple[str, ...]
    below: bool = False  # each place is first mirrored downwards, about the one it moves towards
    in_cells: bool = True  # each place is a cell's corner, and moves towards its middle


Marks = CellMarks | PointMarks | LineMarks | GridMarks | TagMarks

GRID = Layer(
    "grid", "Grid and counts", "The cells, with the count of each where it fits.", "grid", "muted"
)
UPCOMING = Layer("upcoming", "Up next", "What the next step decides.", "tag", "muted", letters="?")


def focus_on(space: Space, places: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The corners of the box around shown places."""
    if space.geographic:
        places = np.column_stack([wrapped(places[:, 0], places[0, 0]), places[:, 1:]])
    return places.min(axis=0), places.max(axis=0)


def arrows(layer: Layer, space: Space, starts: FloatArray, ends: FloatArray) -> LineMarks:
    """Between shown places, stopping a little short of both."""
    way = ends - starts
    if space.geographic:
        way[:, 0] = wrapped(way[:, 0], 0)
    return LineMarks(layer, np.stack([starts + 0.12 * way, starts + 0.88 * way], axis=1))


def point_tags(layer: Layer, places: FloatArray, away_from: FloatArray, *texts: str) -> TagMarks:
    """Beside shown places, on the far side from another."""
    way = np.where((places == away_from).all(axis=1, keepdims=True), 1.0, places - away_from)
    texts = texts or (layer.letters,) * len(places)
    return TagMarks(layer, places, places + 1e3 * way, texts, in_cells=False)


def lines_between(layer: Layer, space: Space, starts: FloatArray, ends: FloatArray) -> LineMarks:
    """Lines between places given as measured coordinates."""
    segments = np.stack([space.to_shown(starts), space.to_shown(ends)], axis=1)
    if space.geographic:  # across the date line, not round the globe
        segments[:, 1, 0] -= 360 * np.round((segments[:, 1, 0] - segments[:, 0, 0]) / 360)
    return LineMarks(layer, segments)
