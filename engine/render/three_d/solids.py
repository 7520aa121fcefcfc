"""A method's marks in three dimensions: cells become cuboids, and the rest is projected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gridlens.engine.arrays import ByteArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.memo import memoised
from gridlens.engine.data.plane import NOWHERE
from gridlens.engine.data.points import Points
from gridlens.engine.data.sphere import wrapped
from gridlens.engine.methods.marks import (
    Boxes,
    CellMarks,
    GridMarks,
    LineMarks,
    Marks,
    PointMarks,
    Shape,
    TagMarks,
)
from gridlens.engine.methods.rule import number
from gridlens.engine.render import raster
from gridlens.engine.render.annotations import ArrowOverlay, TagOverlay, sprite_of, stamp
from gridlens.engine.render.overlays import (
    FEW,
    FILL_OPACITY,
    RAMP,
    SHADE_OPACITY,
    LineOverlay,
    MarkerOverlay,
    Overlay,
    Surface,
    rgba,
    two_inks,
)
from gridlens.engine.render.raster import Pixels
from gridlens.engine.render.theme import Colour, Theme
from gridlens.engine.render.three_d.camera import Projection
from gridlens.engine.render.view import Screen

LIGHT = (0.78, 0.55, 1.0)  # on the faces across each axis, so that a cuboid reads as one
BEHIND = 0.55  # how far the markers of the farther half fade
LEAST_CELL = 12  # pixels: the cells of a step are drawn no smaller
LEAST_NUMBERED = 26
MOST_SOLID = 5000  # cells: the faces of more small ones would merge, so each is a plain square
_SHADED = 30  # markers: fewer are the subject of a step, and keep their colour


def can_turn(marks: Marks) -> bool:
    """A whole grid would hide itself, and a second number in each cell would be past reading."""
    if isinstance(marks, GridMarks):
        return marks.through is not None and marks.layer.shape != "number"
    return True


def active_cell(marks: Sequence[Marks]) -> FloatArray | None:
    """Its sides, on the shown axes."""
    for one in marks:
        if isinstance(one, GridMarks) and one.through is not None:
            return np.asarray(one.boxes.at([one.through], 1)[0] - one.boxes.at([one.through], 0)[0])
    return None


def turned_overlays(
    marks: Marks, points: Points, projection: Projection, theme: Theme
) -> list[Overlay]:
    shape, colour = marks.layer.shape, theme.inks[marks.layer.ink]
    if isinstance(marks, PointMarks):
        places = _places(points, marks.points, projection.axes)
        if len(places) < _SHADED:
            return [MarkerOverlay(_parted(places, projection)[1], shape, colour)]
        depth = np.median(projection(places[:: len(places) // 1000 + 1])[:, 2])
        far, near = _parted(places, projection, float(depth))
        red, green, blue = theme.faded(colour, BEHIND).tolist()
        return [MarkerOverlay(far, shape, (red, green, blue)), MarkerOverlay(near, shape, colour)]
    if isinstance(marks, TagMarks):
        places, towards = projection.flat(marks.places), projection.flat(marks.towards)
        if marks.in_cells:  # a corner belongs to eight cells, so they go beside the middle
            way = (marks.places - marks.towards).take(projection.axes, axis=1)
            reach = 0.2 * np.linalg.norm(way * projection.scale, axis=1, keepdims=True)
            aside = np.sign(way[:, :2]) * reach * (1, -1 if marks.below else 1)
            places, towards = towards + aside, towards + 1e3 * aside
        return [TagOverlay(places, towards, marks.texts, colour)]
    if isinstance(marks, LineMarks):
        segments = marks.segments.copy()
        if points.space.geographic:
            segments[:, :, 0] = wrapped(segments[:, :, 0], segments[:, :1, 0])
        if shape == "arrow":
            return [ArrowOverlay(projection.flat(segments), colour)]
        return [LineOverlay(projection.flat(segments), colour, 2 if len(segments) <= 300 else 1)]
    if isinstance(marks, GridMarks):
        return _around_the_step(marks, points, projection, theme)
    return _cells(marks, points, projection, colour)


def _parted(
    places: FloatArray, projection: Projection, depth: float = -np.inf
) -> tuple[FloatArray, FloatArray]:
    """On the picture's plane: those behind a depth, and then the others, in their order."""
    seen = np.empty((2, len(places), 2))
    far, near = _part(places, projection.middle, projection.affine, depth, seen)
    return seen[0, :far], seen[1, :near]


@kernel
def _part(
    places: FloatArray, middle: FloatArray, affine: FloatArray, depth: float, seen: FloatArray
) -> tuple[int, int]:
    (a, b, c, d), (e, f, g, h), (i, j, k, _) = affine[0], affine[1], affine[2]
    far = near = 0
    for at in range(len(places)):
        u, v, w = places[at, 0] - middle[0], places[at, 1] - middle[1], places[at, 2] - middle[2]
        # Written to both, and kept in one: a branch here would be mispredicted half the time.
        seen[0, far, 0] = seen[1, near, 0] = a * u + b * v + c * w + d
        seen[0, far, 1] = seen[1, near, 1] = e * u + f * v + g * w + h
        behind = i * u + j * v + k * w < depth
        far, near = far + behind, near + (not behind)
    return far, near


@memoised(8)
def _places(points: Points, chosen: Int32Array | Int64Array, axes: tuple[int, ...]) -> FloatArray:
    places = points.shown.take(chosen, axis=0).take(axes, axis=1)
    return places.compress(places[:, 0] != NOWHERE, axis=0)


@memoised(8)
def _cuboids(
    boxes: Boxes, cells: Int32Array | Int64Array, axes: tuple[int, ...], geographic: bool
) -> FloatArray:
    """(2, cells, 3): the middle of each, and half its sides."""
    low, middle, high = (boxes.at(cells, share) for share in (0, 0.5, 1))
    sides = high - low
    if geographic:
        sides[:, 0] %= 360
    return np.stack([middle.take(axes, axis=1), sides.take(axes, axis=1) / 2])


def _cells(marks: CellMarks, points: Points, projection: Projection, ink: Colour) -> list[Overlay]:
    cuboids = _cuboids(marks.boxes, marks.cells, projection.axes, points.space.geographic)
    shape, values = marks.layer.shape, np.full((len(marks.cells), 3), 255, np.uint8)
    if marks.shades is not None and shape == "shade":
        values[:] = np.clip(marks.shades, 0, 1)[:, None] * 254 + 1
    if marks.sides is not None and shape in ("sides", "outline"):
        fronts = 2 * np.array(projection.axes) + (projection.matrix[2] > 0)
        values *= (marks.sides[:, None] >> fronts & 1).astype(np.uint8)
    own = CuboidOverlay(cuboids, values, projection, shape, ink)
    if shape == "fill" and (len(values) <= FEW or not marks.layer.title):
        return [own, replace(own, shape="outline")]
    return [own]


def _around_the_step(
    marks: GridMarks, points: Points, projection: Projection, theme: Theme
) -> list[Overlay]:
    """Only the cells that touch the active one."""
    assert marks.through is not None
    cells = _touching(marks.boxes, int(marks.through), projection.axes)
    cells = cells if marks.stop is None else cells[cells < marks.stop]
    shape, ink = marks.layer.shape, theme.inks[marks.layer.ink]
    if shape == "fill" and marks.values is not None:
        cells = cells[marks.values[cells] > 0]
    if not len(cells):
        return []
    cuboids = _cuboids(marks.boxes, cells, projection.axes, points.space.geographic)
    own = CuboidOverlay(cuboids, np.full((len(cells), 3), 255, np.uint8), projection, shape, ink)
    if shape == "fill" or marks.values is None:
        return [own]
    texts = tuple(map(number, marks.values[cells].tolist()))
    return [own, CountOverlay(own, texts, theme.inks["strong"])]


@memoised(4)
def _touching(boxes: Boxes, cell: int, axes: tuple[int, ...]) -> Int64Array:
    """The cell itself comes first. On any further axis, only its own slice counts."""
    cells = np.arange(len(boxes.low))
    for axis, (low, high) in enumerate(zip(boxes.low[cell], boxes.high[cell], strict=True)):
        slack = (high - low) * (0.01 if axis in axes else -0.01)
        lows, highs = boxes.low[cells, axis], boxes.high[cells, axis]
        cells = cells[(lows <= high + slack) & (highs >= low - slack)]
    return np.asarray(cells[np.argsort(cells != cell, kind="stable")])


@dataclass(frozen=True, eq=False)
class CuboidOverlay:
    cuboids: FloatArray
    values: ByteArray  # (cells, 3): for the face across each axis that is seen; 0 leaves it out
    projection: Projection
    shape: Shape
    colour: Colour

    def cell_size(self, surface: Surface) -> float:
        """The longest side, in the window's pixels."""
        half = self.cuboids[1, len(self.values) // 2]
        side = 2 * np.abs(half * self.projection.scale).max()
        return max(float(side * surface.screen.across / surface.ratio), 1e-9)

    def paint(self, mask: ByteArray, surface: Surface) -> Pixels | None:
        size, shape = self.cell_size(surface), self.shape
        few = len(self.values) <= FEW and shape not in ("shade", "grid")
        stroke, opacity = 1.0, float(np.interp(size, (2, 40), (0.15, 0.5)))
        if shape == "grid":
            if size < LEAST_CELL:
                return None
            opacity = 0.3
        elif shape in ("fill", "shade"):
            stroke, opacity = 0.0, FILL_OPACITY * (1.4 if few else 0.9)
        elif few:
            stroke, opacity = 2.0, 1.0
        if len(self.values) > MOST_SOLID and size < LEAST_CELL:
            if shape == "sides":
                return None
            side, opacity = 1.2 * size * surface.ratio, 0.15 if stroke else opacity
            middles = _parted(self.cuboids[0], self.projection)[1]
            _paint_squares(mask, surface.screen, middles, self.values, side)
        else:
            corners, values = self._faces(surface.screen, max(1, LEAST_CELL / size) if few else 1)
            stroke = float(stroke and max(round(stroke * surface.ratio), 1))
            shrink = 0.0 if stroke or size < 14 else 1 / size  # a seam tells large faces apart
            rows, scratch = np.arange(len(values)), np.empty((2, 4))
            raster.paint_cells(mask, surface.screen, corners, rows, values, stroke, shrink, scratch)
        if shape == "shade":
            return rgba(self.colour, np.sign(RAMP) * np.interp(RAMP, (0, 1), SHADE_OPACITY))
        return rgba(self.colour, RAMP * opacity)

    def _faces(self, screen: Screen, growth: float) -> tuple[FloatArray, ByteArray]:
        quads, lit = np.empty((self.values.size, 4, 2)), np.empty(self.values.size, np.uint8)
        light = np.array(LIGHT if self.shape == "fill" else (1.0, 1.0, 1.0))
        cells, seen = (self.cuboids, self.values, light, float(growth)), self.projection
        count = _front_faces(*cells, seen.middle, seen.affine, screen, quads, lit)
        return quads[:count], lit[:count]


@kernel
def _paint_squares(
    mask: ByteArray, screen: Screen, middles: FloatArray, values: ByteArray, side: float
) -> None:
    pixels = max(round(side), 1)
    for cell in range(len(middles)):
        x = (middles[cell, 0] - screen.left) * screen.across - (pixels - 1) / 2
        y = (screen.top - middles[cell, 1]) * screen.down - (pixels - 1) / 2
        if 0 <= x <= screen.width - pixels and 0 <= y <= screen.height - pixels:
            value = values[cell, 0] | values[cell, 1] | values[cell, 2]
            for row in range(pixels):
                for column in range(pixels):
                    spot = np.uint64(int(y) + row), np.uint64(int(x) + column)
                    mask[spot] = max(mask[spot], value)


@kernel
def _front_faces(
    cuboids: FloatArray,
    values: ByteArray,
    light: FloatArray,
    growth: float,
    origin: FloatArray,
    affine: FloatArray,
    screen: Screen,
    quads: FloatArray,
    lit: ByteArray,
) -> int:
    """Write the three front faces of each cuboid that is in view, and return how many there are."""
    count, edges = 0, np.empty((3, 2))
    for cell in range(len(values)):
        x, y, wide, high = affine[0, 3], affine[1, 3], 0.0, 0.0
        for axis in range(3):
            place, half = cuboids[0, cell, axis] - origin[axis], cuboids[1, cell, axis] * growth
            x, y = x + affine[0, axis] * place, y + affine[1, axis] * place
            forwards = abs(half) if affine[2, axis] > 0 else -abs(half)
            edges[axis, 0], edges[axis, 1] = affine[0, axis] * forwards, affine[1, axis] * forwards
            wide, high = wide + abs(edges[axis, 0]), high + abs(edges[axis, 1])
        column, row = (x - screen.left) * screen.across, (screen.top - y) * screen.down
        if abs(column - screen.width / 2) > screen.width / 2 + wide * screen.across:
            continue
        if abs(row - screen.height / 2) > screen.height / 2 + high * screen.down:
            continue
        for axis in range(3):
            if values[cell, axis]:
                one, other = (axis + 1) % 3, (axis + 2) % 3
                for corner, (s, t) in enumerate(((-1, -1), (1, -1), (1, 1), (-1, 1))):
                    for side, middle in enumerate((x, y)):
                        aside = s * edges[one, side] + t * edges[other, side]
                        quads[count, corner, side] = middle + edges[axis, side] + aside
                lit[count] = values[cell, axis] * light[axis]
                count += 1
    return count


@dataclass(frozen=True, eq=False)
class CountOverlay:
    """In the cells' middles. The first is larger, and of two that collide the nearer stays."""

    cells: CuboidOverlay
    texts: tuple[str, ...]
    colour: Colour
    shape: Shape = "number"

    def paint(self, mask: ByteArray, surface: Surface) -> Pixels | None:
        if self.cells.cell_size(surface) < LEAST_NUMBERED:
            return None
        seen, taken = self.cells.projection(self.cells.cuboids[0]), list[FloatArray]()
        spots = np.column_stack(surface.screen.to_pixel(seen[:, 0], seen[:, 1]))
        for at in (0, *(1 + np.argsort(-seen[1:, 2])).tolist()):
            sprite = sprite_of(self.texts[at], round((11 if at else 15) * surface.ratio), "halo")
            size = np.array(sprite.shape[::-1])
            clear = all((np.abs(spots[at] - other) > size).any() for other in taken)
            if clear and np.abs(spots[at]).max() < 1e6:
                taken.append(spots[at])
                stamp(mask, sprite, *(spots[at] - size / 2))
        return two_inks(surface.theme.background, self.colour, 0.85)
