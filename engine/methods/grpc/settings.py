"""GRPC's settings."""

from dataclasses import dataclass

from gridlens.engine.language import tr, tr_noop
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.cells import cells_kind
from gridlens.engine.methods.numbering import MIN_CLUSTER_SIZE
from gridlens.engine.settings import Number, Settings, setting


@dataclass(frozen=True, kw_only=True)
class GrpcSettings(Settings):
    cells: int | tuple[int, ...] | None = setting(None, cells_kind("H"))
    levels: int | tuple[int, ...] | None = setting(
        None,
        Number(
            tr_noop("Rungs"),
            tr_noop("The rungs of the ladder to cut at, from 0. Higher rungs keep denser cells."),
            many=True,
            low=0,
            high=10_000,
            whole=True,
        ),
    )
    thresholds: float | tuple[float, ...] | None = setting(
        None,
        Number(
            tr_noop("Density thresholds"),
            tr_noop(
                "Points per cell to cut at, in place of rungs. Higher values keep denser cells."
            ),
            symbol="T",
            many=True,
            low=0,
            exclusive=True,
        ),
    )
    min_cluster_size: int | None = setting(None, MIN_CLUSTER_SIZE)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.levels is not None and self.thresholds is not None:
            raise GridLensError(tr("Give either levels or thresholds, not both."))
