"""Connect touching cells."""

import numpy as np

from gridlens.engine.arrays import Int32Array
from gridlens.engine.compute.kernel import as_int64, lean_kernel
from gridlens.engine.compute.progress import Progress, stop_requested
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.neighbours import Finder, neighbours


@lean_kernel
def _connect(
    finder: Finder, band: Int32Array, piece: Int32Array, queue: Int32Array, flag: Int32Array
) -> int:
    """Number the sets of touching cells of one band above 0, by their lowest cell."""
    pieces = 0
    for first in range(len(band)):
        if not band[first] or piece[first] != NOISE:
            continue
        piece[first], queue[0] = pieces, first
        head, tail = 0, 1
        while head < tail and not stop_requested(flag):
            for at in range(neighbours(finder, as_int64(queue[head]))):
                other = finder.found[at]
                if band[other] == band[first] and piece[other] == NOISE:
                    piece[other], queue[tail] = pieces, other
                    tail += 1
            head += 1
        pieces += 1
    return pieces


def find_pieces(finder: Finder, band: Int32Array, progress: Progress) -> tuple[Int32Array, int]:
    piece = np.full(len(band), NOISE, np.int32)
    count = _connect(finder, band, piece, np.empty_like(piece), progress.flag)
    progress.check()
    return piece, count
