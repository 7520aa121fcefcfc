"""Time as a last coordinate, scaled so that its window is as long as what is near in space."""

from dataclasses import replace

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.bulk import column_quantiles, find_bulk
from gridlens.engine.data.geometry import MAX_COLUMNS
from gridlens.engine.data.points import Points, check_magnitude
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.spatial.core_distance import core_distances
from gridlens.engine.units import SECOND, Amount, Unit, find_unit, in_unit, rounded

NEIGHBOURS = 10  # near in space is as far as a typical point has so many within the window
WINDOWS = 50  # suggested ones in the span of the times


def with_time(
    points: Points,
    times: FloatArray,
    window: Amount | None,
    stated: str | None,
    progress: Progress,
) -> tuple[Points, Amount]:
    """Also return the window in use. `stated` is the times' unit, or None if they are dates."""
    if points.coords.shape[1] == MAX_COLUMNS:
        raise GridLensError("With time, there can be at most 5 other columns, or 4 on the globe.")
    if not np.isfinite(times).all():
        raise GridLensError("The points contain NaN or infinity.")
    unit = SECOND if stated is None else find_unit(stated)
    unit = unit if unit and unit.family == SECOND.family else None
    window = window or rounded(_suggest_window(times), unit)
    span = _span(window, unit, dated=stated is None)
    progress.report(tr("Measuring the distances to neighbours"))
    rough = float((points.bulk.high - points.bulk.low).max() or 1) / WINDOWS
    places = np.column_stack([points.coords, (times - np.median(times)) * (rough / span)])
    found = core_distances(places, None, NEIGHBOURS, rough, progress)
    found = found[np.isfinite(found) & (found > 0)]
    space = replace(
        points.space,
        transforms=(*points.space.transforms, "none"),
        units=(*points.space.units, 1.0),
        cofactors=(*points.space.cofactors, 1.0),
        window=span,
        time_unit=unit,
    )
    timed = replace(
        points, shown=np.column_stack([points.shown, times]), coords=places, space=space
    )
    return _scaled(timed, float(np.median(found)) if len(found) else rough), window


@memoised(1)
def window_as(points: Points, length: float) -> Points:
    """Timed points, for a method that states what is near in space."""
    return _scaled(points, length)


def _scaled(points: Points, length: float) -> Points:
    space = replace(points.space, units=(*points.space.units[:-1], points.space.window / length))
    coords = points.coords.copy()
    coords[:, -1] = points.shown[:, -1] / space.units[-1]
    bulk = find_bulk(coords)
    check_magnitude(np.array(bulk[:2]))
    return replace(points, coords=coords, space=space, bulk=bulk)


def _span(window: Amount, unit: Unit | None, dated: bool) -> float:
    if dated and not isinstance(window, str):
        raise GridLensError("Give the time window a unit, as in {number:g} d.", number=window)
    if unit is None and isinstance(window, str):
        raise GridLensError(
            "{amount} cannot be measured, because the times are numbers of no known unit. "
            "Give a bare number, or name the column as in “t [s]”.",
            amount=window,
        )
    return in_unit(window, unit)


def _suggest_window(times: FloatArray) -> float:
    """Never shorter than the times' step, so that one day or frame can reach the next."""
    [low], [high] = column_quantiles(times[:, None], 0.01)
    steps = np.diff(np.unique(times))
    return float(max((high - low) / WINDOWS, steps.min())) if len(steps) else 1.0
