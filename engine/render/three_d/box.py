"""The axes in three dimensions: a grid on the three walls behind the points, ticks and titles.

The walls go into the pixels. The window and the figures write the text, each in its own font.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.render.overlays import LineOverlay, Surface
from gridlens.engine.render.theme import Colour
from gridlens.engine.render.three_d.camera import CORNERS, Projection
from gridlens.engine.render.view import Screen, axis_ticks

SHORTEST = 36  # pixels: an axis that is seen so nearly end on gets no ticks
LONGEST = 1500  # and a longer one no more of them
TICK, GAP = 4.0, 4.0
ARM = 26.0  # of the small axes in the corner
Spot = tuple[float, float]


class Text(NamedTuple):
    text: str
    middle: Spot
    angle: float = 0.0  # degrees, anticlockwise
    title: bool = False


class Lettering(NamedTuple):
    """In the window's pixels."""

    texts: list[Text]
    strokes: list[tuple[Spot, Spot]]


def _ticks(projection: Projection, axis: int, zoom: float) -> tuple[list[float], list[str]]:
    """`zoom` is the pixels to a unit of the picture. Turning changes ticks only near end on."""
    middle, half = float(projection.middle[axis]), float(projection.half[axis])
    side = 2 * half * abs(projection.scale[axis]) * zoom
    seen = float(np.hypot(*projection.camera.rotation[:2, axis]))
    if side * seen < SHORTEST:
        return [], []
    pixels = round(min(side, LONGEST) * (1.25 if seen > 0.5 else 0.5), -1)
    dated = projection.dated[axis]
    return axis_ticks(middle - half, middle + half, pixels * (0.7 if dated else 1), dated=dated)


def walls(projection: Projection, surface: Surface) -> list[LineOverlay]:
    """Their grid, and their edges."""
    middle, half = projection.middle, projection.half
    behind = middle - half * np.where(projection.matrix[2] > 0, 1, -1)
    grid, edges = list[FloatArray](), list[FloatArray]()
    for axis in range(3):
        ticks = _ticks(projection, axis, surface.screen.across / surface.ratio)[0]
        ends = [middle[axis] - half[axis], middle[axis] + half[axis]]
        for lines, places in ((grid, ticks), (edges, ends)):
            for along in {0, 1, 2} - {axis}:
                segments = np.tile(behind, (len(places), 2, 1))
                segments[:, :, axis] = np.reshape(places, (-1, 1))
                segments[:, :, along] = middle[along] + half[along] * np.array([-1, 1])
                lines.append(projection(segments)[:, :, :2])

    def ink(fade: float) -> Colour:
        red, green, blue = surface.theme.faded(surface.theme.inks["muted"], fade).tolist()
        return red, green, blue

    return [
        LineOverlay(np.ascontiguousarray(np.concatenate(lines)), ink(fade), 1.0)
        for lines, fade in ((grid, 0.84), (edges, 0.45))
    ]


def lettering(
    projection: Projection, screen: Screen, width_of: Callable[[str], float], height: float
) -> Lettering:
    """Along edges of the box's outline. Where none is in view, small axes show the directions."""
    made, taken = Lettering([], []), list[tuple[FloatArray, FloatArray]]()
    size = np.array([screen.width, screen.height])

    def pixels(places: FloatArray) -> FloatArray:
        seen = projection(places)
        return np.stack(screen.to_pixel(seen[..., 0], seen[..., 1]), axis=-1)

    def write(text: Text, reach: FloatArray) -> None:
        middle = np.array(text.middle)
        clear = all((np.abs(middle - other) >= reach + own).any() for other, own in taken)
        if clear and (middle >= reach).all() and (middle <= size - reach).all():
            made.texts.append(text)
            taken.append((middle, reach))

    corners = projection.middle + CORNERS * projection.half
    for axis in (2, 0, 1):
        if not (ticks := _ticks(projection, axis, screen.across))[1]:
            continue
        starts, ends = (corners[CORNERS[:, axis] == end] for end in (-1, 1))
        along = pixels(ends[0]) - pixels(starts[0])
        along /= np.hypot(*along) * (-1 if along[0] < 1e-6 * np.hypot(*along) else 1)
        along = along if along[0] > 1e-6 else np.array([0.0, -1.0])
        out = np.array([-along[1], along[0]]) if along[0] else np.array([-1.0, 0.0])
        edge = int((pixels(starts) @ out).argmax())
        places, widest = np.tile(starts[edge], (len(ticks[0]), 1)), 0.0
        places[:, axis] = ticks[0]
        for spot, text in zip(pixels(places), ticks[1], strict=True):
            reach = np.array([width_of(text) + 2, 0.8 * height]) / 2
            widest = max(widest, depth := float(reach @ np.abs(out)))
            made.strokes.append((_spot(spot), _spot(spot + TICK * out)))
            write(Text(text, _spot(spot + (TICK + GAP + depth) * out)), reach)
        middle = pixels(starts[edge] / 2 + ends[edge] / 2)
        middle += (TICK + 2 * GAP + 2 * widest + height / 2) * out
        if (middle >= height / 2).all() and (middle <= size - height / 2).all():
            angle = math.degrees(math.atan2(-along[1], along[0]))
            made.texts.append(Text(projection.titles[axis], _spot(middle), angle, True))
    if not any(one.title for one in made.texts):
        _add_directions(made, projection, height)
    return made


def _add_directions(made: Lettering, projection: Projection, height: float) -> None:
    origin = np.full(2, ARM + height + GAP)
    ways = projection.camera.rotation[:2].T * np.sign(projection.scale)[:, None] * (1, -1)
    for way, letter in zip(ways, "XYZ", strict=True):
        if (length := np.hypot(*way)) > 0.1:
            made.strokes.append((_spot(origin), _spot(origin + ARM * way)))
            made.texts.append(Text(letter, _spot(origin + way * (ARM + 0.55 * height / length))))


def _spot(pixel: FloatArray) -> Spot:
    return float(pixel[0]), float(pixel[1])
