"""BGN's verdicts in words."""

from collections.abc import Sequence
from dataclasses import dataclass

from gridlens.engine.arrays import Int32Array
from gridlens.engine.language import tr
from gridlens.engine.methods.bgn.degree import Crosses, degree_of
from gridlens.engine.methods.edges.reasons import Finding, amount, region
from gridlens.engine.spatial.grid import NO_CELL


@dataclass(frozen=True, eq=False)
class BgnReasons:
    crosses: Crosses
    cell_of: Int32Array
    threshold: float

    def opening(self) -> str:
        return tr(
            "A cell's side is open if no cell within k = {reach} holds points, or if the boundary "
            "degree D towards the nearest one is above h = {threshold:g}.",
            reach=self.crosses.reach,
            threshold=self.threshold,
        )

    def finding(self, point: int, names: Sequence[str]) -> Finding:
        crosses, cell, axes = self.crosses, int(self.cell_of[point]), len(names) // 2
        arms = [region(axes, 2 * axis, -crosses.reach, crosses.reach) for axis in range(axes)]
        if crosses.masses[cell] == 0:
            empty = tr("Its points have no weight, so the cell counts as empty.")
            return Finding(empty, (empty,), arms)
        masses = tr(
            "The cell has a mass of {mass}, and its cross of neighbours {total}.",
            mass=amount(crosses.masses[cell]),
            total=amount(crosses.totals[cell]),
        )
        sides = [self._side(cell, side, name) for side, name in enumerate(names)]
        brief = " ".join([text for text, is_open in sides if is_open][:2])
        return Finding(brief, (masses, *(text for text, _ in sides)), arms)

    def _side(self, cell: int, side: int, name: str) -> tuple[str, bool]:
        """One side's test, and whether it is open."""
        crosses, other = self.crosses, self.crosses.nearest[cell, side]
        if other == NO_CELL:
            return tr("{side}: no neighbour within k = {k}.", side=name, k=crosses.reach), True
        degree, union = degree_of(crosses, cell, side)
        is_open = degree > self.threshold
        text = tr(
            "{side}: D = |{own} − {theirs}| / {union} × {r}/{k} = {degree:.3f} {sign} {h:g}.",
            side=name,
            own=amount(crosses.totals[cell]),
            theirs=amount(crosses.totals[other]),
            union=amount(union),
            r=abs(crosses.indices[other] - crosses.indices[cell]).max(),
            k=crosses.reach,
            degree=degree,
            sign=">" if is_open else "≤",
            h=self.threshold,
        )
        return text, is_open
