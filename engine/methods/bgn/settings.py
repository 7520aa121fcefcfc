"""BGN's settings: t, k and h in the paper."""

from dataclasses import dataclass

from gridlens.engine.language import later
from gridlens.engine.settings import Number, Settings, setting


@dataclass(frozen=True, kw_only=True)
class BgnSettings(Settings):
    cells: int | tuple[int, ...] | None = setting(
        None,
        Number(
            later("Cells per axis"),
            later("More cells give a thinner boundary, and mark smaller gaps."),
            1,
            2**30,
            whole=True,
            usual=(5, 1000),
            symbol="t",
            many=True,
        ),
    )
    reach: int | None = setting(
        None,
        Number(
            later("Reach"),
            later("How many cells away a neighbour may lie. Higher values bridge wider gaps."),
            1,
            1000,
            whole=True,
            usual=(1, 10),
            symbol="k",
        ),
    )
    threshold: float | None = setting(
        None,
        Number(
            later("Threshold"),
            later("Higher values need a sharper change in density to open a cell's side."),
            0,
            1,
            exclusive=True,
            usual=(0.02, 0.6),
            symbol="h",
        ),
    )
