"""Outlines as a layer or as a table of corners, in the file's own values."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from gridlens.engine.atomic import atomic_file
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.place import place_of_axes
from gridlens.engine.data.points import Space
from gridlens.engine.data.wide_columns import MAP_COLUMNS
from gridlens.engine.files.formats import OUTLINE_SUFFIXES, is_layer, require_suffix
from gridlens.engine.files.names import unique
from gridlens.engine.language import tr
from gridlens.engine.results.outlines.hulls import Shapes, repair
from gridlens.engine.results.outlines.polygons import Outlines
from gridlens.engine.results.outlines.projection import reproject, within_world
from gridlens.engine.results.result import Result
from gridlens.engine.results.statistics import (
    SUMMED_UP,
    cluster_columns,
    described_last,
    extent_columns,
    other_columns,
    place_columns,
    shape_columns,
    size_columns,
    time_columns,
    write_columns,
)

CURVE_STEPS = 200  # round an outline: a straight edge on a log axis curves in the file's values


def export_outlines(
    dataset: Dataset,
    result: Result,
    outlines: Outlines,
    path: Path,
    names: Mapping[int, str] | None = None,
    progress: Progress = UNWATCHED,
    crs: str | None = None,
) -> None:
    """Write a layer, or a table if the suffix is that of one."""
    require_suffix(path, OUTLINE_SUFFIXES)
    space = dataset.points.space
    if not is_layer(path):
        axes = (0, 1) if space.geographic and set(outlines.axes) == {0, 1} else outlines.axes
        batches = _in_file_values(space, outlines, axes, progress)
        write_columns(
            path,
            _corner_columns(
                batches, [(MAP_COLUMNS if dataset.wide else dataset.names)[a] for a in axes]
            ),
            progress,
        )
        return
    import pyarrow as pa  # slow to import

    from gridlens.engine.files.gis.crs import require_crs, to_wgs84
    from gridlens.engine.files.gis.writer import in_degrees, write_layer

    place = place_of_axes(dataset, outlines.axes, crs)
    x, y = map(dataset.columns.index, place.columns)
    batches = _in_file_values(space, outlines, (x, y), progress)
    if place.crs and in_degrees(path):
        system = require_crs(place.crs)
        convert = to_wgs84(system)
        batches = (reproject(shapes, convert, system.is_projected) for shapes in batches)
    columns = [
        *size_columns(result),
        *place_columns(dataset, result, progress),
        *extent_columns(dataset, result, progress, outlines, outlines.filled),
        *shape_columns(dataset, result, progress),
        *time_columns(dataset, result, progress),
    ]
    if len(dataset.table.names) <= SUMMED_UP:  # a layer has room for only so many fields
        columns += other_columns(dataset, result, progress)
    table = pa.record_batch(cluster_columns(described_last(columns), names))

    def features() -> Iterator[tuple[Any, Any]]:
        first = 0
        for shapes in map(_oriented, batches):
            if in_degrees(path):  # GeoJSON may mix polygons with multipolygons
                single = shapely.get_num_geometries(shapes) == 1
                shapes[single] = shapely.get_geometry(shapes[single], 0)
            yield table[first : (first := first + len(shapes))], shapely.to_wkb(shapes)

    with atomic_file(path) as file:
        kind = "Unknown" if in_degrees(path) else "MultiPolygon"
        write_layer(file, path, table.schema, features(), kind, place.crs, progress)


def _in_file_values(
    space: Space, outlines: Outlines, axes: tuple[int, int], progress: Progress
) -> Iterator[Shapes]:
    """The clusters' shapes, with their axes in this order. Longitudes lie within ±180."""
    undo = space.plane(*axes)
    for block in progress.blocks(len(outlines.areas), tr("Writing outlines"), 200):
        shapes = outlines.polygons(block)
        if axes != outlines.axes:
            shapes = shapely.transform(shapes, lambda corners: corners[:, ::-1])
        if space.geographic and axes == (0, 1):
            shapes = within_world(shapes)
        elif set(undo.transforms) != {"none"}:
            steps = np.where(shapely.is_empty(shapes), 1, shapely.length(shapes) / CURVE_STEPS)
            shapes = repair(shapely.transform(shapely.segmentize(shapes, steps), undo.to_values))
        yield shapes


def _oriented(shapes: Shapes) -> Shapes:
    """As MultiPolygons, with outsides anticlockwise."""
    parts, owners = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
    whole = np.full(len(shapes), shapely.MultiPolygon(), object)  # a cluster may have no points
    return np.asarray(shapely.multipolygons(parts, indices=owners, out=whole))


def _corner_columns(batches: Iterator[Shapes], names: list[str]) -> dict[str, NDArray[Any]]:
    """Parts count from 0 within a cluster, and rings within a part: ring 0 is the outside."""
    numbers, corners, first = [np.empty((3, 0), np.int64)], [np.empty((0, 2))], 0
    for shapes in map(_oriented, batches):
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
