"""BGN's settings: t, k and h in the paper."""

from dataclasses import dataclass

from gridlens.engine.language import tr_noop
from gridlens.engine.settings import Number, Settings, setting


@dataclass(frozen=True, kw_only=True)
class BgnSettings(Settings):
    cells: int | tuple[int, ...] | None = setting(
        None,
        Number(
            tr_noop("Cells per axis"),
            tr_noop("More cells give a thinner boundary, and mark smaller gaps."),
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
            tr_noop("Reach"),
            tr_noop("How many cells away a neighbour may lie. Higher values bridge wider gaps."),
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
            tr_noop("Threshold"),
            tr_noop("Higher values need a sharper change in density to open a cell's side."),
            0,
            1,
            exclusive=True,
            usual=(0.02, 0.6),
            symbol="h",
        ),
    )
