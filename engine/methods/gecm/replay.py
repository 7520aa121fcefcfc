"""A finished run of GECM, indexed so that any step can be looked up at once."""

import math
from functools import cached_property

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.methods.gecm.growth import grow_clusters
from gridlens.engine.methods.gecm.record import (
    BORDER,
    CELL,
    CLOSED,
    EXAMINED,
    JOINED,
    KIND,
    REFUSED,
    SEED,
    SOURCE,
    TAKEN,
    X,
    Z,
)
from gridlens.engine.methods.numbering import number_clusters
from gridlens.engine.spatial.grid import Grid


class Replay:
    """Runs GECM. A *group* is the points that join at one step; clusters count as found."""

    def __init__(
        self,
        points: Points,
        grid: Grid,
        ddt: float,
        epsilon: float,
        min_size: int,
        progress: Progress,
    ) -> None:
        self.points, self.grid = points, grid
        self.ddt, self.epsilon, self.min_size = ddt, epsilon, min_size
        self._record, self.groups, self._order, self._starts = grow_clusters(
            grid, points.coords, ddt, epsilon, progress
        )
        self.steps = self._record.steps
        self.group_steps = np.flatnonzero(self.steps[:, KIND] <= TAKEN)
        seeds = self.steps[self.group_steps, KIND] == SEED
        self.seed_steps = self.group_steps[seeds]
        found = np.cumsum(seeds, dtype=np.int32) - 1
        counts = self.steps[self.group_steps, JOINED].astype(np.int64)
        if min_size > 1:  # a cluster whose seed has no weight has none at all, and is noise
            counts[grid.masses[self.steps[self.seed_steps, CELL]][found] == 0] = 0
        self.numbering = number_clusters(found, counts, min_size)

    def cluster_at(self, step: int) -> int:
        return int(self.seed_steps.searchsorted(step, "right")) - 1

    @cached_property
    def _member_steps(self) -> tuple[Int64Array, Int64Array, Int32Array]:
        """When each member joined and was examined, both ascending, and if it is a border cell."""
        cells = self._record.cells[self._record.members]
        return (
            cells[:, CLOSED].astype(np.int64),
            cells[:, EXAMINED].astype(np.int64),
            cells[:, BORDER].copy(),
        )

    def members_at(self, step: int) -> tuple[Int32Array, Int32Array, Int32Array]:
        """The core cells, the border cells and the frontier of the cluster that is growing."""
        joined, examined, border = self._member_steps
        first = joined.searchsorted(self.seed_steps[self.cluster_at(step)])
        done, last = max(examined.searchsorted(step), first), joined.searchsorted(step, "right")
        members, on_border = self._record.members, border[first:done] > 0
        return members[first:done][~on_border], members[first:done][on_border], members[done:last]

    @cached_property
    def _refusals(self) -> tuple[Int64Array, Int32Array, Int32Array]:
        steps = np.flatnonzero(self.steps[:, KIND] == REFUSED)
        cells = self.steps[steps, CELL]
        return steps, cells, self._record.cells[cells, CLOSED]

    def refused_at(self, step: int) -> Int32Array:
        """The cells that the growing cluster has refused, and that are still free."""
        steps, cells, closed = self._refusals
        part = slice(*steps.searchsorted([self.seed_steps[self.cluster_at(step)], step + 1]))
        return cells[part][closed[part] > step]

    def refusals_of(self, cell: int, before: int) -> Int64Array:
        steps, cells, _ = self._refusals
        stop = steps.searchsorted(before)
        return steps[np.flatnonzero(cells[:stop] == cell)]

    def chain(self, member: int) -> list[int]:
        """The members from this one back to the seed, each of which brought in the one before."""
        cells, chain = self._record.cells, [member]
        while (source := self.steps.item(cells.item(chain[-1], CLOSED), SOURCE)) != chain[-1]:
            chain.append(source)
        return chain

    @cached_property
    def _turns(self) -> Int64Array:
        """The steps at which another member becomes the source."""
        return np.flatnonzero(np.diff(self.steps[:, SOURCE], prepend=-1))

    def spreads(self, step: int) -> tuple[int, list[float]]:
        """k, and S of x, y and z, at a test. The run itself seldom has to work them out."""
        member, tested = self.steps[step, SOURCE], self.steps[step, X : Z + 1]
        own = self._order[self._starts[member] : self._starts[member + 1]]
        first_group = self.group_steps.searchsorted(self.seed_steps[self.cluster_at(step)])
        turn = self.steps[self._turns[self._turns.searchsorted(step, "right") - 1] : step]
        taken = turn[turn[:, KIND] == TAKEN]
        rows = [
            own[self.groups[own] >= first_group],
            taken[:, X].repeat(taken[:, JOINED]),
            tested[:1],
        ]
        places = self.points.coords.take(np.concatenate(rows), axis=0)
        k = min(math.isqrt(int(self.grid.masses[member])) + 1, len(places) - 1)
        spreads = []
        for point in self.points.coords[tested]:
            squared = sum((places[:, axis] - value) ** 2 for axis, value in enumerate(point))
            spreads.append(float(np.sqrt(np.partition(squared, k)[: k + 1]).sum()))
        return k, spreads
