"""Lines and areas with any number of corners, at a cost that follows what is in view."""

import math
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, ByteArray, FloatArray, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.render.view import Screen

RUN = 32  # segments that share a bounding box
FINEST = 0.9  # of the window's pixels: corners closer than this are one
SPECK = 2.5  # and a ring smaller than this is left out


class Paths(NamedTuple):
    """A ring ends on its first corner. It runs anticlockwise, or around a hole clockwise."""

    corners: FloatArray  # (n, 2)
    starts: Int64Array  # of each path, and the end

    @property
    def owners(self) -> Int64Array:
        return np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def cut(self, kept: BoolArray) -> Paths:
        """Only the segments for whose first corner `kept` holds."""
        kept = kept.copy()
        kept[self.starts[1:] - 1] = False
        follows = np.r_[False, kept[:-1]][: len(kept)]
        used = kept | follows
        return Paths(self.corners[used], np.r_[np.flatnonzero(~follows[used]), used.sum()])

    def finite(self) -> Paths:
        """Without the corners that a projection has no place for."""
        known = np.isfinite(self.corners).all(axis=1)
        return Paths(self.corners[known], np.unique(np.r_[0, known.cumsum()][self.starts]))

    def segments(self) -> FloatArray:
        firsts = np.delete(np.arange(len(self.corners)), self.starts[1:] - 1)
        return self.corners[np.column_stack([firsts, firsts + 1])]


def joined(parts: list[Paths]) -> Paths:
    lengths = np.concatenate([[0], *(np.diff(one.starts) for one in parts)])
    return Paths(
        np.concatenate([np.empty((0, 2)), *(one.corners for one in parts)]), lengths.cumsum()
    )


class IndexedPaths(NamedTuple):
    corners: FloatArray
    runs: Int64Array  # (runs, 3): its first and last corner, and its path
    bounds: FloatArray  # (runs, 4): lowest x and y, then highest
    sizes: FloatArray  # (paths, 2): width and height; infinite unless it is a ring

    def on(self, screen: Screen, ratio: float) -> Paths:
        """Simplified for the screen, in its pixels with y up from the top, which is 0."""
        corners, starts = np.empty_like(self.corners), np.empty(len(self.sizes) + 1, np.int64)
        count = _simplify(self, screen, ratio, corners, starts)
        return Paths(corners[: starts[count]], starts[: count + 1])


def index_paths(paths: Paths) -> IndexedPaths:
    corners, starts = np.ascontiguousarray(paths.corners, np.float64), paths.starts
    if not len(corners):
        return IndexedPaths(corners, np.empty((0, 3), np.int64), np.empty((0, 4)), np.empty((0, 2)))
    owners = paths.owners
    firsts = np.flatnonzero((np.arange(len(corners)) - starts[owners]) % RUN == 0)
    lasts = np.minimum(firsts + RUN, starts[owners[firsts] + 1] - 1)
    ends = (np.minimum, np.maximum)
    bounds = np.hstack([end(end.reduceat(corners, firsts), corners[lasts]) for end in ends])
    low, high = (end.reduceat(corners, starts[:-1]) for end in ends)
    rings = (corners[starts[:-1]] == corners[starts[1:] - 1]).all(axis=1, keepdims=True)
    runs = np.column_stack([firsts, lasts, owners[firsts]])
    return IndexedPaths(corners, runs, bounds, np.where(rings, high - low, np.inf))


@kernel
def _simplify(
    paths: IndexedPaths, screen: Screen, ratio: float, kept: FloatArray, starts: Int64Array
) -> int:
    """Radial-distance simplification. Return the number of paths that reach the screen.

    A run that is off the screen becomes its chord, which changes no winding number on the screen.
    """
    corners, runs, bounds, sizes = paths
    finest, margin = FINEST * ratio, 4 * ratio
    count = used = 0
    starts[0], sides = 0, 15
    for run in range(len(runs)):
        first, last, path = runs[run, 0], runs[run, 1], runs[run, 2]
        if max(sizes[path, 0] * screen.across, sizes[path, 1] * screen.down) < SPECK * ratio:
            continue
        x0 = (bounds[run, 0] - screen.left) * screen.across
        x1 = (bounds[run, 2] - screen.left) * screen.across
        y0 = (screen.top - bounds[run, 3]) * screen.down
        y1 = (screen.top - bounds[run, 1]) * screen.down
        beyond = (x1 < -margin) | (x0 > screen.width + margin) << 1
        beyond |= (y1 < -margin) << 2 | (y0 > screen.height + margin) << 3
        sides &= beyond
        step = max(last - first, 1) if beyond or max(x1 - x0, y1 - y0) < finest else 1
        ending = run + 1 == len(runs) or runs[run + 1, 2] != path
        for at in range(first if used == starts[count] else first + step, last + 1, step):
            x = (corners[at, 0] - screen.left) * screen.across
            y = (corners[at, 1] - screen.top) * screen.down
            if (
                used == starts[count]
                or (at == last and (ending or beyond))
                or max(abs(x - kept[used - 1, 0]), abs(y - kept[used - 1, 1])) >= finest
            ):
                kept[used, 0], kept[used, 1] = x, y
                used += 1
        if ending:
            count += not sides
            used = starts[count] if sides else used
            starts[count], sides = used, 15
    return count


def fill_rings(mask: ByteArray, rings: Paths) -> None:
    """By the non-zero rule, so that areas may overlap. `rings` are as `on` gives them."""
    _fill(mask, rings.corners, rings.starts, np.zeros(mask.shape, np.int16))


@kernel
def _fill(mask: ByteArray, corners: FloatArray, starts: Int64Array, turns: ByteArray) -> None:
    """Note where edges cross each row, then sum along it: the winding number."""
    height, width = mask.shape
    for ring in range(len(starts) - 1):
        for at in range(starts[ring], starts[ring + 1]):
            after = at + 1 if at + 1 < starts[ring + 1] else starts[ring]
            x0, y0, x1, y1 = corners[at, 0], -corners[at, 1], corners[after, 0], -corners[after, 1]
            top = math.ceil(min(max(min(y0, y1) - 0.5, 0.0), height))
            bottom = math.ceil(min(max(max(y0, y1) - 0.5, 0.0), height))
            for row in range(top, bottom):
                x = x0 + (row + 0.5 - y0) / (y1 - y0) * (x1 - x0) + 0.5
                if x < width:
                    turns[row, int(max(x, 0.0))] += 1 if y1 > y0 else -1
    for row in range(height):
        winding, line, own = 0, mask[row], turns[row]
        for column in range(width):
            winding += own[column]
            line[column] = 255 if winding else 0
