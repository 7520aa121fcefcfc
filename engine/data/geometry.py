"""The user's choices about how columns become distances."""

from dataclasses import dataclass

from gridlens.engine.messages import GridLensError
from gridlens.engine.settings import Choice, Settings, Switch, setting

MIN_COLUMNS, MAX_COLUMNS = 2, 6
TRANSFORMS = ("none", "log", "asinh")


@dataclass(frozen=True, kw_only=True)
class Geometry(Settings):
    """None is guessed for a table, which has column names, and is off for a bare array."""

    geographic: bool | None = setting(
        None,
        Switch(
            "Longitude and latitude",
            "The first two columns are degrees, and distance is measured over the globe.",
        ),
    )
    scale: bool | None = setting(
        None,
        Switch(
            "Scale columns independently",
            "Give every column the same spread. Use it for columns in unrelated units.",
        ),
    )
    transforms: str | tuple[str, ...] | None = setting(
        None,
        Choice(
            "Transform",
            "Compress a long tail: log for positive values, asinh for any.",
            TRANSFORMS,
            many=True,
        ),
    )


def transform_names(geometry: Geometry, columns: int) -> tuple[str, ...]:
    """A transform for each column, where one may have been given for all."""
    given = geometry.transforms or "none"
    names = (given,) if isinstance(given, str) else given
    if len(names) not in (1, columns):
        raise GridLensError("Give one transform for each of the {n} columns.", n=columns)
    return names * (columns // len(names))
