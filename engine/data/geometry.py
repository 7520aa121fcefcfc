"""The user's choices about how columns become distances."""

from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.messages import GridLensError
from gridlens.engine.settings import Choice, Number, Settings, Switch, setting
from gridlens.engine.units import Duration, LengthUnit

MIN_COLUMNS, MAX_COLUMNS = 2, 6  # of coordinates
MAX_WIDE = 4096  # columns that are drawn on a map instead
TRANSFORMS = ("none", "log", "asinh")
_FEWEST_NEGATIVES = 10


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
    cofactor: float | tuple[float, ...] | None = setting(
        None,
        Number(
            "Cofactor",
            "asinh is linear below this value and like log above it. Raise it if a group splits "
            "at zero. Give one, or one for each asinh column.",
            low=0,
            exclusive=True,
            many=True,
        ),
    )
    cosine: bool | None = setting(
        None,
        Switch("Cosine distance", "Compare only the rows' directions. Use it for embeddings."),
    )
    map: str | None = setting(
        None,
        Choice(
            "Map",
            "How more than six columns are drawn: neighbours keeps similar rows together, and "
            "components shows the first two principal components.",
            ("neighbours", "components"),
        ),
    )
    unit: str | None = setting(
        None,
        LengthUnit(
            "Unit",
            "What the coordinates are measured in, such as m or nm, where the file does not say.",
        ),
    )
    time_window: float | str | None = setting(
        None,
        Duration("Time window", "Points this close in time, such as 2 d, count as near."),
    )
    keep_placeholders: bool | None = setting(
        None,
        Switch(
            "Keep placeholders",
            "Take values such as a far, repeated -9999 or (0, 0) as positions.",
        ),
    )


def transform_names(geometry: Geometry, columns: int) -> tuple[str, ...]:
    """A transform for each column, where one may have been given for all."""
    given = geometry.transforms or "none"
    names = (given,) if isinstance(given, str) else given
    if len(names) not in (1, columns):
        raise GridLensError("Give one transform for each of the {n} columns.", n=columns)
    return names * (columns // len(names))


def cofactors_of(geometry: Geometry, values: FloatArray) -> tuple[float, ...]:
    """One for each asinh column, as given or else chosen from its values."""
    names = transform_names(geometry, values.shape[1])
    columns = [at for at, name in enumerate(names) if name == "asinh"]
    if geometry.cofactor is None:
        return tuple(_choose_cofactor(values[:, at]) for at in columns)
    given = geometry.cofactor if isinstance(geometry.cofactor, tuple) else (geometry.cofactor,)
    if columns and len(given) not in (1, len(columns)):
        raise GridLensError(
            "Give one cofactor, or one for each of the {n} asinh columns.", n=len(columns)
        )
    return given * (len(columns) // len(given))


def _choose_cofactor(values: FloatArray) -> float:
    """Wider than the noise about zero: asinh(x/c) splits a normal peak in two where c < sigma."""
    negative, positive = -values[values < 0], values[values > 0]
    if len(negative) >= min(_FEWEST_NEGATIVES, max(len(positive), 1)):
        width = 4 * float(np.median(negative))  # 2.7 sigma, for noise that is centred on zero
    elif len(positive):
        width = float(np.quantile(positive, 0.1, method="lower"))
        if len(positive) < len(values) and (positive % 1 == 0).all():
            width = max(width, 5)  # counts, whose first steps must not become gaps
    else:
        width = 1
    return float(f"{min(width, 1e300):.2g}")
