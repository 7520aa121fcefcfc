"""Colouring by anything but clusters: a tone for each point, a colour for each tone, and a key."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import ByteArray, Float32Array, FloatArray, Int32Array, Int64Array
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.methods.method import Boundary
from gridlens.engine.render.density import log_density
from gridlens.engine.render.layout import Layout
from gridlens.engine.render.legend import Entry, Key, more
from gridlens.engine.render.memo import remembered
from gridlens.engine.render.palette import COLOURS, choose_slots, sample
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import Theme, blend
from gridlens.engine.render.ticks import range_labels
from gridlens.engine.render.view import Axes, home_view, units_of

ToneArray = NDArray[np.uint16]
TONES = 256
MISSING = TONES - 1
_BLOCK = 1 << 20


class Toning(NamedTuple):
    tones: ToneArray  # for each place
    colours: ByteArray  # for each tone but MISSING
    key: Key


def toning_of(scene: Scene, layout: Layout, theme: Theme) -> Toning | None:
    """None when the points take their clusters' colours."""
    colouring, boundary = scene.colouring, scene.result.boundary
    ramp = blend(theme.scale, np.linspace(0, 1, MISSING))
    if colouring.kind == "density":
        tones, ratio = _densities(layout, scene.result.points, scene.axes)
        ends = tr("sparse"), tr("{ratio:,.0f} × as dense", ratio=ratio)
        return Toning(tones, ramp, Key(colouring.title or tr("Density"), theme.scale, ends))
    if colouring.kind == "boundary" and boundary:
        tones, counts = _roles(layout, boundary)
        titles = tr("Inside"), tr("Coarse only"), tr("Fine"), tr("Boundary noise")
        colours = theme.waiting, theme.inks["orange"], theme.inks["red"], theme.noise
        rows = zip(titles, colours, counts.tolist(), strict=True)
        entries = tuple(Entry(title, "dot", (colour,), count) for title, colour, count in rows)
        key = Key(colouring.title or tr("Boundary role"), entries=entries)
        return Toning(tones, np.array(colours, np.uint8), key)
    if colouring.values is None or colouring.kind not in ("numbers", "categories"):
        return None
    if colouring.kind == "numbers":
        tones, low, high, missing = _numbers(layout, np.asarray(colouring.values, np.float64))
        key = Key(colouring.title, theme.scale, range_labels(low, high), _missing(missing, theme))
        return Toning(tones, ramp, key)
    tones, codes, sizes = _categories(layout, np.asarray(colouring.values, np.int32))
    listed = zip(codes.tolist(), theme.clusters, sizes[:COLOURS].tolist(), strict=False)
    entries = tuple(Entry(colouring.names[code], "dot", (ink,), size) for code, ink, size in listed)
    entries += (more(len(sizes) - COLOURS),) if len(sizes) > COLOURS else ()
    entries += _missing(len(tones) - int(sizes.sum()), theme)
    return Toning(tones, np.array(theme.clusters, np.uint8), Key(colouring.title, entries=entries))


def _missing(count: int, theme: Theme) -> tuple[Entry, ...]:
    return (Entry(tr("No value"), "dot", (theme.noise,), count),) if count else ()


def _scaled(values: FloatArray | Float32Array) -> tuple[ToneArray, float, float]:
    """Tones over the middle 98% of the values, so that a few wild ones do not flatten the rest."""
    known = values[np.isfinite(values)]
    low = high = 0.0
    if len(known):
        probes = known[:: len(known) // 100_000 + 1]
        low, high = np.quantile(probes, (0.01, 0.99), method="nearest").tolist()
        low, high = (low, high) if low < high else (float(known.min()), float(known.max()))
    low, high = np.clip((low, high), -1e300, 1e300).tolist()  # so that their difference is finite
    tones = np.empty(len(values), np.uint16)
    for first in range(0, len(values), _BLOCK):
        shares = (values[first : first + _BLOCK].clip(low, high) - low) / (high - low or 1)
        tones[first : first + _BLOCK] = np.nan_to_num(shares * (MISSING - 1) + 0.5, nan=MISSING)
    return tones, low, high


@remembered(2)
def _numbers(layout: Layout, values: FloatArray) -> tuple[ToneArray, float, float, int]:
    tones, low, high = _scaled(values)
    return layout.arranged(tones), low, high, int(np.count_nonzero(tones == MISSING))


@remembered(2)
def _densities(layout: Layout, points: Points, axes: Axes) -> tuple[ToneArray, float]:
    square = home_view(points, axes).fitted((1, 1), units_of(points, axes))
    tones, low, high = _scaled(log_density(layout, points.weights, square))
    return tones, 10 ** (high - low)


@remembered(2)
def _roles(layout: Layout, boundary: Boundary) -> tuple[ToneArray, Int64Array]:
    roles = boundary.coarse.astype(np.uint16) + boundary.fine
    roles[boundary.noise] = 3
    return layout.arranged(roles), np.array([np.count_nonzero(roles == role) for role in range(4)])


@remembered(2)
def _categories(layout: Layout, values: Int32Array) -> tuple[ToneArray, Int64Array, Int64Array]:
    """Colour them like clusters. Return the tones, the commonest codes, and all sizes, falling."""
    groups = layout.arranged(values + 1)
    counts = np.bincount(groups)[1:]
    codes = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    ranks = np.full(len(counts) + 1, -1, np.int32)
    ranks[codes + 1] = slots = np.arange(len(codes), dtype=np.int32)
    if len(codes) > COLOURS:
        slots = choose_slots(sample(layout, groups, ranks, counts[codes]))
    tones = np.append(slots, MISSING).astype(np.uint16)[ranks]
    return tones[groups], codes[:COLOURS], counts[codes]
