"""Outlines as GeoJSON or as a table of corners, in the file's own values."""

import json
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from gridlens.engine.atomic import atomic_file
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.points import Space
from gridlens.engine.files.formats import WRITE_SUFFIXES, require_suffix
from gridlens.engine.files.names import unique
from gridlens.engine.language import tr
from gridlens.engine.results.outlines.hulls import Shapes, repair
from gridlens.engine.results.outlines.polygons import Outlines
from gridlens.engine.results.outlines.projection import wrap
from gridlens.engine.results.result import Result
from gridlens.engine.results.statistics import (
    Statistic,
    cluster_columns,
    extent_columns,
    place_columns,
    size_columns,
    write_columns,
)

GEOJSON_SUFFIXES = (".geojson", ".json")
CURVE_STEPS = 200  # round an outline: a straight edge on a log axis curves in the file's values


def export_outlines(
    dataset: Dataset,
    result: Result,
    outlines: Outlines,
    path: Path,
    names: Mapping[int, str] | None = None,
    progress: Progress = UNWATCHED,
) -> None:
    """Write GeoJSON, or a table if the suffix is that of one."""
    require_suffix(path, (*GEOJSON_SUFFIXES, *WRITE_SUFFIXES))
    on_earth = dataset.points.space.geographic and set(outlines.axes) == {0, 1}
    axes = (0, 1) if on_earth else outlines.axes
    batches = _in_file_values(dataset.points.space, outlines, on_earth, progress)
    if path.suffix.lower() not in GEOJSON_SUFFIXES:
        write_columns(path, _corner_columns(batches, [dataset.names[a] for a in axes]), progress)
        return
    columns: Sequence[Statistic] = [
        *size_columns(result),
        *place_columns(dataset, result, progress),
        *extent_columns(dataset, result, progress, outlines),
    ]
    table = cluster_columns(columns, names)
    with atomic_file(path) as file:
        file.write(b'{"type": "FeatureCollection", "features": [')
        for cluster, shape in enumerate(chain.from_iterable(batches)):
            row = {key: values.item(cluster) for key, values in table.items()}
            row = {key: value if value == value != np.inf else None for key, value in row.items()}
            properties = json.dumps(row, ensure_ascii=False)
            geometry = shapely.to_geojson(shape.geoms[0] if len(shape.geoms) == 1 else shape)
            feature = f'"id": {cluster}, "properties": {properties}, "geometry": {geometry}'
            file.write(f'{"," if cluster else ""}\n{{"type": "Feature", {feature}}}'.encode())
        file.write(b"\n]}\n")


def _in_file_values(
    space: Space, outlines: Outlines, on_earth: bool, progress: Progress
) -> Iterator[Shapes]:
    """The clusters' MultiPolygons. On Earth, longitude comes first and lies within ±180."""
    x, y = outlines.axes
    undo = space.plane(x, y)
    for block in progress.blocks(len(outlines.areas), tr("Writing outlines"), 200):
        shapes = outlines.polygons(block)
        if on_earth:
            shapes = shapely.transform(shapes, lambda corners: corners[:, [x, y]])
            for index in np.flatnonzero(np.abs(shapely.bounds(shapes)[:, ::2]).max(axis=1) > 180):
                progress.check()
                shapes[index] = wrap(shapes[index], 0.0)
        elif set(undo.transforms) != {"none"}:
            steps = shapely.length(shapes) / CURVE_STEPS
            shapes = repair(shapely.transform(shapely.segmentize(shapes, steps), undo.to_values))
        parts, owners = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
        yield shapely.multipolygons(parts, indices=owners)


def _corner_columns(batches: Iterator[Shapes], names: list[str]) -> dict[str, NDArray[Any]]:
    """Parts count from 0 within a cluster, and rings within a part: ring 0 is the outside."""
    numbers, corners, first = [np.empty((3, 0), np.int64)], [np.empty((0, 2))], 0
    for shapes in batches:
        parts, cluster = shapely.get_parts(shapes, return_index=True)
        rings, part = shapely.get_rings(parts, return_index=True)
        own, ring = shapely.get_coordinates(rings, return_index=True)
        part_number = np.arange(len(parts)) - np.searchsorted(cluster, cluster)
        ring_number = np.arange(len(rings)) - np.searchsorted(part, part)
        numbers.append(np.array([first + cluster[part], part_number[part], ring_number])[:, ring])
        corners.append(own)
        first += len(shapes)
    values = [*np.hstack(numbers), *np.vstack(corners).T]
    return dict(zip(unique(["cluster", "part", "ring", *names]), values, strict=True))
