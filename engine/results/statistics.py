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
from gridlens.engine.data.length_unit import SKY
from gridlens.engine.data.sphere import METRES_PER_DEGREE, wrapped
from gridlens.engine.files.dates import date_text
from gridlens.engine.files.measurements import meanings
from gridlens.engine.files.names import unique
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Clustering, Excess
from gridlens.engine.results.moments import cluster_moments, principal_extents
from gridlens.engine.results.outlines.polygons import Outlines, trace_outlines
from gridlens.engine.results.result import Result
from gridlens.engine.results.stability import stability_of
from gridlens.engine.results.typical import cluster_medians, commonest_codes
from gridlens.engine.spatial.counting_sort import sort_members
from gridlens.engine.units import DEGREE, METRE, SECOND, Unit

SUMMED_UP = 100  # of more columns on a map, only the heat map has the medians
_LAST = {"median": 1, "commonest": 2, "mean": 3}


@dataclass(frozen=True, eq=False)
class Statistic:
    key: str  # its header in exported files, in every language
    title: str  # translated
    values: NDArray[Any]  # for each cluster: a number or NaN, or else a text
    meaning: str = ""
    dated: bool = False  # the values are seconds since 1970
    unit: Unit | None = None  # of the values, to this power: 2 for an area, and -2 for a density
    power: int = 1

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
    return described_last(columns)


def described_last(columns: Sequence[Statistic]) -> list[Statistic]:
    return sorted(columns, key=lambda column: _LAST.get(column.key.partition(" ")[0], 0))


def slow_columns(
    dataset: Dataset, result: Result, progress: Progress, fill_holes: bool | None = False
) -> Iterator[Statistic]:
    """Each is computed when it is asked for, and none waits for the reruns."""
    yield from place_columns(dataset, result, progress)
    yield from time_columns(dataset, result, progress)
    yield from extent_columns(dataset, result, progress, fill_holes=fill_holes)
    yield from shape_columns(dataset, result, progress)
    yield from other_columns(dataset, result, progress)
    if _clustering(result).names:  # a project's clusters have no method to run again
        return
    scores = stability_of(result.points, _clustering(result.unedited), progress)
    scores = result.history.carried(scores) if result.history else scores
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
        *_family_columns(_clustering(result)),
    ]


def _family_columns(found: Clustering) -> Iterator[Statistic]:
    if found.parents is not None:
        meaning = tr("The cluster inside which this one was found, or -1.")
        yield Statistic("parent", tr("Parent"), found.parents, meaning)
        children = np.bincount(found.parents + 1, minlength=len(found.sizes) + 1)[1:]
        meaning = tr("How many clusters were found inside this one.")
        yield Statistic("children", tr("Children"), children, meaning)
        totals, above = found.sizes.copy(), found.parents
        for _ in range(len(totals)):  # a generation at a time
            if not (inside := above >= 0).any():
                break
            np.add.at(totals, above[inside], found.sizes[inside])
            above = np.where(inside, found.parents[above], above)
        meaning = tr("Its points together with those of the clusters inside it.")
        yield Statistic("total size", tr("Total size"), totals, meaning)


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
    if dataset.wide:  # a map keeps no lengths or areas
        return columns
    centres = space.to_values(space.to_shown(moments.mean))
    if space.geographic and space.meridian < 180:  # otherwise the file counts from 0 to 360
        centres[:, 0] = wrapped(centres[:, 0], 0)
    for axis, (name, centre) in enumerate(zip(dataset.names, centres.T, strict=True)):
        title, dated = tr("Centre {name}", name=name), axis in dataset.dated
        columns.append(Statistic(f"centre {name}", title, centre, tr("The mean position."), dated))

    variances = np.diagonal(moments.covariance, axis1=1, axis2=2)
    meaning = tr("The root-mean-square distance from the centre.")
    apart = range(len(dataset.space_columns))  # columns with no unit in common have a spread each
    if axes := _axes_alike(dataset):
        symbol, length, unit = _exported_unit(dataset)
        spread = np.sqrt(variances[:, :axes].sum(axis=1)) / length
        key = f"spread ({symbol})" if symbol else "spread"
        columns.append(Statistic(key, tr("Spread"), spread, meaning, unit=unit))
        apart = apart[axes - space.globe :]
    for axis in apart:
        name, unit = dataset.axis_titles[axis], SECOND if axis in dataset.dated else None
        spread = np.sqrt(variances[:, axis + space.globe]) * space.units[axis]
        key, title = f"spread {name}" + " (s)" * bool(unit), tr("Spread {name}", name=name)
        columns.append(Statistic(key, title, spread, meaning, unit=unit))
    return columns


def extent_columns(
    dataset: Dataset,
    result: Result,
    progress: Progress,
    outlines: Outlines | None = None,
    fill_holes: bool | None = False,
) -> list[Statistic]:
    """Area or volume, and density. Outlines on other axes than the first two are not used."""
    if dataset.wide:
        return []
    found, space = _clustering(result), result.points.space
    symbol, length, unit = _exported_unit(dataset)
    axes = 2 if space.geographic else len(dataset.space_columns)
    if axes == 2:
        if outlines is None or set(outlines.axes) != {0, 1}:
            outlines = trace_outlines(result, (0, 1), progress, fill_holes)
        key, title = f"area ({symbol}²)" if symbol else "area", tr("Area")
        extents, meaning = outlines.areas / length**2, tr("The area inside the outline.")
    else:
        key, title, extents = "volume", tr("Volume"), _volumes(result, axes, progress)
        meaning = tr(
            "Of an ellipsoid with the same spread, or of the bounding box if that is less."
        )
    extent = Statistic(key, title, extents, meaning, unit=unit, power=axes)
    masses: FloatArray | Int64Array = found.sizes
    if dataset.weights is not None:
        masses = cluster_moments(found, result.points.coords, dataset.weights, progress).mass
    density = masses / np.where(extents > 0, extents, np.nan)
    key = f"density (per {symbol}²)" if symbol else "density"
    meaning = tr("Points, or their weight, per unit of area or volume.")
    return [extent, Statistic(key, tr("Density"), density, meaning, unit=unit, power=-axes)]


def shape_columns(dataset: Dataset, result: Result, progress: Progress) -> list[Statistic]:
    """Length and width, where the columns have a unit in common."""
    if not (axes := _axes_alike(dataset)):
        return []
    (symbol, length, unit), coords = _exported_unit(dataset), result.points.coords[:, :axes]
    long, wide = principal_extents(_clustering(result), coords, progress).T / length
    keyed = f" ({symbol})" if symbol else ""
    along = tr("From end to end along the direction in which the cluster spreads most.")
    return [
        Statistic(f"length{keyed}", tr("Length"), long, along, unit=unit),
        Statistic(f"width{keyed}", tr("Width"), wide, tr("The same, at right angles."), unit=unit),
    ]


def time_columns(dataset: Dataset, result: Result, progress: Progress) -> list[Statistic]:
    """Start, end and duration, if time was clustered."""
    if dataset.time is None:
        return []
    times, unit = result.points.shown[:, -1:].copy(), result.points.space.time_unit
    moments = cluster_moments(_clustering(result), times, None, progress, order=2)
    start, end, dated = moments.low[:, 0], moments.high[:, 0], dataset.time in dataset.table.dated
    key, meaning = "duration" + " (s)" * dated, tr("From its first point to its last.")
    return [
        Statistic("start", tr("Start"), start, tr("The time of its first point."), dated),
        Statistic("end", tr("End"), end, tr("The time of its last point."), dated),
        Statistic(key, tr("Duration"), end - start, meaning, unit=unit),
    ]


def other_columns(dataset: Dataset, result: Result, progress: Progress) -> Iterator[Statistic]:
    """What is typical of the columns that are no axes. Numbers are read many at a time."""
    table, found, weights = dataset.table, _clustering(result), dataset.weights
    summed_up = dataset.wide and len(dataset.columns) <= SUMMED_UP
    skipped = {*(() if summed_up else dataset.columns), dataset.weight}
    others = [at for at in range(len(table.names)) if at not in skipped]
    measured = [one for one in others if one in dataset.columns or meanings(table)[one] == "amount"]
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


def _axes_alike(dataset: Dataset) -> int:
    """How many of the first coordinates have a unit in common."""
    space = dataset.points.space
    if space.geographic:
        return 2 + space.globe
    alike = (
        not (dataset.geometry.scale or dataset.wide)
        and len(set(dataset.geometry.transforms or ())) == 1
    )
    return len(dataset.space_columns) if alike else 0


def _exported_unit(dataset: Dataset) -> tuple[str, float, Unit | None]:
    """Its symbol if headers name it, as they do on a sphere; its measured length; and itself."""
    space = dataset.points.space
    if space.unit == SKY:
        return DEGREE.symbol, METRES_PER_DEGREE, DEGREE
    return METRE.symbol if space.geographic else "", 1.0, space.unit


def _clustering(result: Result) -> Clustering:
    assert result.clustering is not None
    return result.clustering


def _volumes(result: Result, d: int, progress: Progress) -> FloatArray:
    """Both estimates exceed the volume of an evenly filled shape, so the lesser is the closer."""
    found, shown = _clustering(result), np.ascontiguousarray(result.points.shown[:, :d])
    _, _, covariance, low, high = cluster_moments(found, shown, None, progress, order=2)
    covariance = np.nan_to_num(covariance)  # of a cluster with no points
    deviations = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2))
    scales = np.where(deviations > 0, deviations, 1.0)
    fullness = np.linalg.det(covariance / scales[:, :, None] / scales[:, None, :])
    fullness[fullness < 1e-13] = 0  # flat but for rounding
    ball = (math.pi * (d + 2)) ** (d / 2) / math.gamma(d / 2 + 1)
    ellipsoid = ball * np.sqrt(fullness) * deviations.prod(axis=1)
    return np.asarray(np.minimum(ellipsoid, (high - low).prod(axis=1)))
