"""Auto's two settings. Neither needs to be touched."""

from dataclasses import dataclass

from gridlens.engine.language import tr_noop
from gridlens.engine.methods.numbering import MIN_CLUSTER_SIZE
from gridlens.engine.settings import Number, Settings, setting


@dataclass(frozen=True, kw_only=True)
class AutoSettings(Settings):
    detail: float = setting(
        0.5,
        Number(
            tr_noop("Detail"),
            tr_noop("Lower values give fewer clusters, and higher values more."),
            0,
            1,
            usual=(0, 1),
        ),
    )
    min_cluster_size: int | None = setting(None, MIN_CLUSTER_SIZE)
