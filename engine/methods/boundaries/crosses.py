"""BGN's rule: each cell's cross of neighbours, the boundary degree, and the open sides.

Side 2a is the low side of axis a, and 2a + 1 the high one.
"""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import inline, lean_kernel
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.boundaries.refine import ISOLATED
from gridlens.engine.spatial.grid import NO_CELL, Grid

_BLOCK = 60_000  # cells times reach, between two looks at the cancel flag


class Crosses(NamedTuple):
    """Each cell's cross: itself and its neighbours along the axes."""

    indices: Int64Array
    masses: FloatArray
    nearest: Int32Array  # (cells, sides): the nearest neighbour, or NO_CELL
    totals: FloatArray  # N(K), the mass of the cross
    reach: int


def classify_cells(
    grid: Grid, reach: int, threshold: float, progress: Progress
) -> tuple[Crosses, Int32Array]:
    """Return the crosses, and each cell's verdict."""
    cells, axes = grid.indices.shape
    nearest = np.full((cells, 2 * axes), NO_CELL, np.int32)
    crosses = Crosses(grid.indices, grid.masses, nearest, np.empty(cells), reach)
    verdicts = np.empty(cells, np.int32)
    block = max(_BLOCK // reach, 1)
    WORKERS.blocks(lambda a, b: _link(crosses, a, b), cells, progress, block)
    WORKERS.blocks(lambda a, b: _add_arms(crosses, a, b), cells, progress, block)
    WORKERS.blocks(
        lambda a, b: _open_sides(crosses, threshold, a, b, verdicts), cells, progress, block
    )
    return crosses, verdicts


@inline
def _compare(
    indices: Int64Array, other: int, cell: int, axis: int, distance: int, axes: int
) -> int:
    """Negative, zero or positive as `other` comes before, at or after `cell` moved along."""
    order = 0
    for at in range(axes):
        own = indices[np.uint64(other), at]
        wanted = indices[np.uint64(cell), at] + distance * (at == axis)
        order = 2 * order + (own > wanted) - (own < wanted)
    return order


@inline
def _link_along(crosses: Crosses, axis: int, start: int, stop: int, axes: int) -> None:
    """Cells that are moved alike stay in order, so for each distance one cursor finds them all."""
    indices, masses, nearest = crosses.indices, crosses.masses, crosses.nearest
    last = len(indices) - 1
    for distance in range(1, crosses.reach + 1):
        other, high = start, last
        while other < high:
            middle = (other + high) >> 1
            if _compare(indices, middle, start, axis, distance, axes) < 0:
                other = middle + 1
            else:
                high = middle
        cell = start
        while cell < stop and other <= last:
            order = _compare(indices, other, cell, axis, distance, axes)
            wanted = order == 0 and nearest[cell, 2 * axis + 1] == NO_CELL
            if wanted and masses[cell] > 0 and masses[other] > 0:
                nearest[cell, 2 * axis + 1], nearest[other, 2 * axis] = other, cell
            cell += order >= 0
            other += order <= 0


@lean_kernel
def _link(crosses: Crosses, start: int, stop: int) -> None:
    """Find the cells' nearest neighbours on the high sides, and so be theirs on the low ones."""
    axes = crosses.indices.shape[1]
    for axis in range(axes):
        if axes == 2:  # a constant unrolls the comparisons
            _link_along(crosses, axis, start, stop, 2)
        else:
            _link_along(crosses, axis, start, stop, axes)


@inline
def _arm(crosses: Crosses, cell: int, side: int, length: int) -> float:
    """The mass of the cells up to `length` away on one side."""
    mass, other = 0.0, crosses.nearest[cell, side]
    while other != NO_CELL and _distance(crosses.indices, cell, other, side) <= length:
        mass += crosses.masses[other]
        other = crosses.nearest[other, side]
    return mass


@inline
def _distance(indices: Int64Array, cell: int, other: int, side: int) -> int:
    return int(abs(indices[other, side >> 1] - indices[cell, side >> 1]))


@lean_kernel
def _add_arms(crosses: Crosses, start: int, stop: int) -> None:
    """Total the mass of each cross."""
    for cell in range(start, stop):
        total = crosses.masses[cell]
        for side in range(crosses.nearest.shape[1]):
            total += _arm(crosses, cell, side, crosses.reach)
        crosses.totals[cell] = total


@lean_kernel
def degree_of(crosses: Crosses, cell: int, side: int) -> tuple[float, float]:
    """The boundary degree towards a side's nearest neighbour, and the mass of both crosses."""
    other = crosses.nearest[cell, side]
    distance = _distance(crosses.indices, cell, other, side)
    spare = crosses.reach - distance
    shared = crosses.masses[cell] + crosses.masses[other]
    shared += _arm(crosses, cell, side ^ 1, spare) + _arm(crosses, other, side, spare)
    own, theirs = crosses.totals[cell], crosses.totals[other]
    union = own + theirs - shared
    return abs(own - theirs) / union * distance / crosses.reach, union


@lean_kernel
def _open_sides(
    crosses: Crosses, threshold: float, start: int, stop: int, verdicts: Int32Array
) -> None:
    """Open each side that has no neighbour, or a degree above the threshold."""
    sides = crosses.nearest.shape[1]
    for cell in range(start, stop):
        verdict = 0
        for side in range(sides):
            other = crosses.nearest[cell, side]
            if other == NO_CELL:
                verdict |= 1 << side
                continue
            own, theirs = crosses.totals[cell], crosses.totals[other]
            distance = _distance(crosses.indices, cell, other, side)
            # The union is at least the larger cross, which settles most sides at once.
            if abs(own - theirs) / max(own, theirs) * distance / crosses.reach > threshold:
                verdict |= (degree_of(crosses, cell, side)[0] > threshold) << side
        verdicts[cell] = ISOLATED if verdict == (1 << sides) - 1 else verdict
