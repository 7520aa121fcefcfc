"""How crowded each point's surroundings are on the shown axes, for colouring by density."""

import numpy as np

from gridlens.engine.arrays import Float32Array, FloatArray, Int64Array
from gridlens.engine.render.layout import Layout
from gridlens.engine.render.view import View, screen_of

ENOUGH = 3.0  # points in a cell: with fewer, a coarser grid is the better guide
_BLOCK = 1 << 20


def log_density(layout: Layout, weights: FloatArray | None, box: View) -> Float32Array:
    """The log10 of the density at each place, from the finest grid that has enough points there."""
    count = len(layout.order)
    side = int(np.clip(2 ** np.ceil(np.log2(8 * np.sqrt(count))), 64, 2048))
    screen, (xs, ys, *_) = screen_of(box, (side, side)), layout.places
    blocks = [slice(first, first + _BLOCK) for first in range(0, count, _BLOCK)]

    def cells(block: slice) -> Int64Array:
        columns = np.clip((xs[block] - screen.left) * screen.across, 0, side - 1)
        rows = np.clip((screen.top - ys[block]) * screen.down, 0, side - 1)
        return np.asarray(rows.astype(np.int64) * side + columns.astype(np.int64))

    weights = None if weights is None else layout.arranged(weights)
    counts = np.zeros(side * side, np.float32)
    for block in blocks:
        counts += np.bincount(cells(block), None if weights is None else weights[block], side**2)
    field = _adapt(counts.reshape(side, side)).reshape(-1)
    logs = np.empty(count, np.float32)
    for block in blocks:
        logs[block] = field[cells(block)]
    return logs


def _adapt(counts: Float32Array) -> Float32Array:
    smooth = _blur(counts)
    own: Float32Array = np.log10(smooth + np.float32(1e-6))
    if len(counts) <= 4:
        return own
    rows = counts[::2] + counts[1::2]
    coarse = _adapt(rows[:, ::2] + rows[:, 1::2]) - np.float32(np.log10(4))
    coarse = _blur(coarse.repeat(2, axis=0).repeat(2, axis=1))
    trust = np.clip(smooth / ENOUGH - 0.5, 0, 1)
    return np.asarray(coarse + trust * (own - coarse), np.float32)


def _blur(field: Float32Array) -> Float32Array:
    padded = np.pad(field, 1, "edge")
    rows = padded[:-2] + 2 * padded[1:-1] + padded[2:]
    return np.asarray((rows[:, :-2] + 2 * rows[:, 1:-1] + rows[:, 2:]) / 16, np.float32)
