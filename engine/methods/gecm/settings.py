"""GECM's settings."""

from dataclasses import dataclass

from gridlens.engine.language import tr_noop
from gridlens.engine.methods.cells import cells_kind
from gridlens.engine.methods.numbering import MIN_CLUSTER_SIZE
from gridlens.engine.settings import Number, Settings, setting


@dataclass(frozen=True, kw_only=True)
class GecmSettings(Settings):
    cells: int | tuple[int, ...] | None = setting(None, cells_kind("m"))
    ddt: float | None = setting(
        None,
        Number(
            tr_noop("Density ratio"),
            tr_noop("Higher values stop a cluster at gentler drops in density."),
            symbol="DDT",
            low=0,
            high=1,
            usual=(0.0, 1.0),
        ),
    )
    epsilon: float | None = setting(
        None,
        Number(
            tr_noop("Border tolerance"),
            tr_noop("Higher values let a cluster take in border points that lie further out."),
            symbol="ε",
            low=1,
            exclusive=True,
            usual=(1.05, 8.0),
        ),
    )
    min_cluster_size: int | None = setting(None, MIN_CLUSTER_SIZE)
