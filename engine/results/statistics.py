"""The cluster table, column by column. The functions go from the quickest to the slowest."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.sphere import EARTH_RADIUS, wrapped
from gridlens.engine.files.dates import date_text
from gridlens.engine.files.guess import is_identifier, on_the_sky
from gridlens.engine.files.names import UNITS, unique
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Clustering, Excess
from gridlens.engine.results.moments import cluster_moments, principal_extents
from gridlens.engine.results.outlines.polygons import Outlines, trace_outlines
from gridlens.engine.results.result import Result
from gridlens.engine.results.stability import stability_of
from gridlens.engine.results.typical import cluster_medians, commonest_codes
from gridlens.engine.spatial.counting_sort import sort_members

_LAST = {"median": 1, "commonest": 2, "mean": 3}


@dataclass(frozen=True, eq=False)
class Statistic:
    key: str  # its header in exported files, in every language
    title: str  # translated, with its unit
    values: NDArray[Any]  # for each cluster: a number or NaN, or else a text
    meaning: str = ""
    dated: bool = False  # the values are seconds since 1970

    def exported(self) -> NDArray[Any]:
        if self.dated:
            return np.array([date_text(v) if math.isfinite(v) else "" for v in self.values], object)
        return self.values


def cluster_table(
    dataset: Dataset,
    result: Result,
    progress: Progress = UNWATCHED,
    fill_holes: bool | None = False,
) -> list[Statistic]:
    """Every column, with those that describe the table's other columns last."""
    columns = [*size_columns(result), *slow_columns(dataset, result, progress, fill_holes)]
    return sorted(columns, key=lambda column: _LAST.get(column.key.partition(" ")[0], 0))


def slow_columns(
    dataset: Dataset, result: Result, progress: Progress, fill_holes: bool | None = False
) -> Iterator[Statistic]:
    """Each is computed when it is asked for, and none waits for the reruns."""
    yield from place_columns(dataset, result, progress)
    yield from extent_columns(dataset, result, progress, fill_holes=fill_holes)
    yield from shape_columns(dataset, result, progress)
    yield from other_columns(dataset, result, progress)
    scores = stability_of(result.points, _clustering(result), progress)
    meaning = tr(
        "How well the cluster comes back when a quarter of the points is left out:"
        " 1 is exactly, and 0 is no better than chance."
    )
    yield Statistic("stability", tr("Stability"), scores, meaning)


def size_columns(result: Result) -> list[Statistic]:
    """These need no pass over the points."""
    sizes, excess = _clustering(result).sizes, _clustering(result).excess
    share = tr("The cluster's part of all points, noise included.")
    return [
        Statistic("size", tr("Size"), sizes, tr("The number of points.")),
        Statistic("share", tr("Share"), sizes / len(result.points), share),
        *(_excess_columns(excess) if excess else ()),
    ]


def _excess_columns(excess: Excess) -> Iterator[Statistic]:
    observed, expected = excess.observed, excess.expected
    meaning = tr("The points in the spot, or their weight.")
    yield Statistic("observed", tr("Observed"), observed, meaning)
    meaning = tr("How many the surroundings explain.")
    yield Statistic("expected", tr("Expected"), expected, meaning)
    ratio = observed / np.where(expected > 0, expected, np.nan)
    yield Statistic("ratio", tr("Ratio"), ratio, tr("Observed over expected."))
    meaning = tr("The chance that random points would show as strong a spot anywhere.")
    yield Statistic("p-value", tr("p-value"), excess.p_values, meaning)


def place_columns(dataset: Dataset, result: Result, progress: Progress) -> list[Statistic]:
    """Weight, centre and spread."""
    found, points, space = _clustering(result), result.points, result.points.space
    moments = cluster_moments(found, points.coords, dataset.weights, progress, order=2)
    columns = []
    if dataset.weights is not None:
        meaning = tr("The sum of the points' weights.")
        columns.append(Statistic("weight", tr("Weight"), moments.mass, meaning))
    centres = space.to_values(space.to_shown(moments.mean))
    if space.geographic and space.meridian < 180:  # otherwise the file counts from 0 to 360
        centres[:, 0] = wrapped(centres[:, 0], 0)
    for axis, (name, centre) in enumerate(zip(dataset.names, centres.T, strict=True)):
        title, dated = tr("Centre {name}", name=name), axis in dataset.dated
        columns.append(Statistic(f"centre {name}", title, centre, tr("The mean position."), dated))

    variances = np.diagonal(moments.covariance, axis1=1, axis2=2)
    meaning = tr("The root-mean-square distance from the centre.")
    apart = range(len(dataset.columns))  # columns with no unit in common have a spread each
    if space.geographic:
        metres = np.sqrt(variances[:, : 3 if space.globe else 2].sum(axis=1))
        unit, length = _sphere_unit(dataset)
        title = tr("Spread ({unit})", unit=unit)
        columns.append(Statistic(f"spread ({unit})", title, metres / length, meaning))
        apart = apart[2:]
    elif not dataset.geometry.scale and len(set(space.transforms)) == 1:
        unit = _stated_unit(dataset)
        title = tr("Spread ({unit})", unit=unit) if unit else tr("Spread")
        columns.append(Statistic("spread", title, np.sqrt(variances.sum(axis=1)), meaning))
        apart = apart[:0]
    for axis in apart:
        name = dataset.axis_titles[axis] + " (s)" * (axis in dataset.dated)
        spread = np.sqrt(variances[:, axis + space.globe]) * space.units[axis]
        columns.append(Statistic(f"spread {name}", tr("Spread {name}", name=name), spread, meaning))
    return columns


def extent_columns(
    dataset: Dataset,
    result: Result,
    progress: Progress,
    outlines: Outlines | None = None,
    fill_holes: bool | None = False,
) -> list[Statistic]:
    """Area or volume, and density. Outlines on other axes than the first two are not used."""
    found, space = _clustering(result), result.points.space
    unit, length = _sphere_unit(dataset)
    stated = _stated_unit(dataset) if len(dataset.columns) == 2 else ""
    if space.geographic or len(dataset.columns) == 2:
        if outlines is None or set(outlines.axes) != {0, 1}:
            outlines = trace_outlines(result, (0, 1), progress, fill_holes)
        key, areas = "area", outlines.areas
        title = tr("Area ({unit}²)", unit=stated) if stated else tr("Area")
        if space.geographic:
            key, title = f"area ({unit}²)", tr("Area ({unit}²)", unit=unit)
            areas = areas / length**2
        extent = Statistic(key, title, areas, tr("The area inside the outline."))
    else:
        meaning = tr(
            "Of an ellipsoid with the same spread, or of the bounding box if that is less."
        )
        extent = Statistic("volume", tr("Volume"), _volumes(result, progress), meaning)
    masses: FloatArray | Int64Array = found.sizes
    if dataset.weights is not None:
        masses = cluster_moments(found, result.points.coords, dataset.weights, progress).mass
    density = masses / np.where(extent.values > 0, extent.values, np.nan)
    key, title = "density", tr("Density (per {unit}²)", unit=stated) if stated else tr("Density")
    if space.geographic:
        key, title = f"density (per {unit}²)", tr("Density (per {unit}²)", unit=unit)
    meaning = tr("Points, or their weight, per unit of area or volume.")
    return [extent, Statistic(key, title, density, meaning)]


def shape_columns(dataset: Dataset, result: Result, progress: Progress) -> list[Statistic]:
    """Length and width, where the columns have a unit in common."""
    space, coords = result.points.space, result.points.coords
    if space.geographic:
        (unit, length), coords = _sphere_unit(dataset), coords[:, : 2 + space.globe]
    elif not dataset.geometry.scale and len(set(space.transforms)) == 1:
        unit, length = _stated_unit(dataset), 1.0
    else:
        return []
    long, wide = principal_extents(_clustering(result), coords, progress).T / length
    stated = f" ({unit})" if unit else ""
    keyed = stated * space.geographic
    along = tr("From end to end along the direction in which the cluster spreads most.")
    return [
        Statistic(f"length{keyed}", tr("Length") + stated, long, along),
        Statistic(f"width{keyed}", tr("Width") + stated, wide, tr("The same, at right angles.")),
    ]


def other_columns(dataset: Dataset, result: Result, progress: Progress) -> Iterator[Statistic]:
    """What is typical of the columns that were not clustered. Numbers are read many at a time."""
    table, found, weights = dataset.table, _clustering(result), dataset.weights
    others = [at for at in range(len(table.names)) if at not in (*dataset.columns, dataset.weight)]
    measured = [one for one in others if not is_identifier(table, one)]
    members = cache(partial(sort_members, found.labels, found.sizes, progress))
    for column, numbers in zip(measured, table.each_numbers(measured, progress), strict=True):
        name, values, dated = table.names[column], dataset.per_point(numbers), column in table.dated
        medians = cluster_medians(members(), values, weights)
        meaning = tr("The middle value of the cluster's rows that have one.")
        yield Statistic(f"median {name}", tr("Median {name}", name=name), medians, meaning, dated)
        if not dated:
            means = cluster_moments(found, values[:, None], weights, progress).mean[:, 0]
            meaning = tr("The mean over the cluster's rows that have a number.")
            yield Statistic(f"mean {name}", tr("Mean {name}", name=name), means, meaning)
    for column in others:
        cells = [cell for cell in table.sample[column] if cell.strip()]
        if column not in measured and len(set(cells)) < len(cells):  # or each row has its own
            with suppress(GridLensError):  # too many values to count
                yield _commonest(dataset, found, column, progress)


def _commonest(dataset: Dataset, found: Clustering, column: int, progress: Progress) -> Statistic:
    name, (codes, texts) = dataset.table.names[column], dataset.column_categories(column, progress)
    chosen = commonest_codes(found.labels, len(found.sizes), codes, progress).tolist()
    values = np.array([texts[code] if code >= 0 else "" for code in chosen], object)
    meaning = tr("The value that most of the cluster's rows have.")
    return Statistic(f"commonest {name}", tr("Commonest {name}", name=name), values, meaning)


def cluster_columns(
    columns: Sequence[Statistic], names: Mapping[int, str] | None = None
) -> dict[str, NDArray[Any]]:
    """The table by its headers, after the clusters' numbers and any names."""
    count = len(columns[0].values)
    pairs: list[tuple[str, NDArray[Any]]] = [("cluster", np.arange(count))]
    named = {label: name for label, name in (names or {}).items() if name and 0 <= label < count}
    if named:
        texts = np.full(count, "", object)
        texts[list(named)] = list(named.values())
        pairs.append(("name", texts))
    keys, values = zip(
        *pairs, *((column.key, column.exported()) for column in columns), strict=True
    )
    return dict(zip(unique(keys), values, strict=True))


def write_columns(path: Path, columns: dict[str, NDArray[Any]], progress: Progress) -> None:
    from gridlens.engine.files.export import export_rows  # slow to import
    from gridlens.engine.files.read import table_from_columns

    export_rows(table_from_columns(path.name, columns), path, (), None, progress)


def length_unit(dataset: Dataset) -> str:
    """Of the distances that a method measures, where it is known."""
    if dataset.points.space.geographic:
        return "m"
    return "" if dataset.geometry.scale else _stated_unit(dataset)


def _stated_unit(dataset: Dataset) -> str:
    """The unit in all the coordinates' names, as in `x [nm]`, if lengths are still in it."""
    units = {dataset.table.units[column] for column in dataset.columns}
    plain = set(dataset.points.space.transforms) == {"none"}
    return units.pop() if plain and len(units) == 1 and units <= UNITS else ""


def _sphere_unit(dataset: Dataset) -> tuple[str, float]:
    """The symbol of the unit for distances on a sphere, and its length in metres on Earth."""
    return ("deg", math.radians(EARTH_RADIUS)) if on_the_sky(dataset.names[0]) else ("m", 1.0)


def _clustering(result: Result) -> Clustering:
    assert result.clustering is not None
    return result.clustering


def _volumes(result: Result, progress: Progress) -> FloatArray:
    """Both estimates exceed the volume of an evenly filled shape, so the lesser is the closer."""
    found, shown = _clustering(result), result.points.shown
    _, _, covariance, low, high = cluster_moments(found, shown, None, progress, order=2)
    d = shown.shape[1]
    deviations = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2))
    scales = np.where(deviations > 0, deviations, 1.0)
    fullness = np.linalg.det(covariance / scales[:, :, None] / scales[:, None, :])
    fullness[fullness < 1e-13] = 0  # flat but for rounding
    ball = (math.pi * (d + 2)) ** (d / 2) / math.gamma(d / 2 + 1)
    ellipsoid = ball * np.sqrt(fullness) * deviations.prod(axis=1)
    return np.asarray(np.minimum(ellipsoid, (high - low).prod(axis=1)))
