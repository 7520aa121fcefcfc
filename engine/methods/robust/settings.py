"""The robust rule's two settings. Neither needs to be touched."""

from dataclasses import dataclass

from gridlens.engine.language import tr_noop
from gridlens.engine.settings import Number, Settings, setting


@dataclass(frozen=True, kw_only=True)
class RobustSettings(Settings):
    contrast: float = setting(
        0.45,
        Number(
            tr_noop("Contrast"),
            tr_noop("Higher values need a sharper drop in density to mark a boundary."),
            0,
            1,
            exclusive=True,
            usual=(0.15, 0.9),
            symbol="h",
        ),
    )
    significance: float = setting(
        4.0,
        Number(
            tr_noop("Significance"),
            tr_noop("Higher values need more evidence that a drop in density is not chance."),
            0,
            exclusive=True,
            usual=(2, 8),
            symbol="z",
        ),
    )
