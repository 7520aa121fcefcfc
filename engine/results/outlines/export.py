"""Outlines as GeoJSON or as a table of corners, in the file's own values."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import shapely

from gridlens.engine.atomic import atomic_file
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.results.blocks import blocks
from gridlens.engine.results.dataset import Dataset
from gridlens.engine.results.outlines import Outlines
from gridlens.engine.results.outlines.earth import wrap
from gridlens.engine.results.outlines.shapes import repair
from gridlens.engine.results.result import Result
from gridlens.engine.results.statistics import (
    Statistic,
    cluster_rows,
    extent_columns,
    place_columns,
    size_columns,
)
from gridlens.engine.space.space import Space
from gridlens.engine.tables.export import write_table

GEOJSON_SUFFIXES = (".geojson", ".json")
CURVE_STEPS = 200  # round an outline: a straight edge on a log axis curves in the file's values


def export_outlines(
    dataset: Dataset,
    result: Result,
    outlines: Outlines,
    path: Path,
    names: Mapping[int, str] | None = None,
    progress: Progress | None = None,
) -> None:
    """Write GeoJSON, or a table if the suffix is that of one."""
    progress = progress or Progress()
    on_earth = dataset.points.space.geographic and set(outlines.axes) == {0, 1}
    axes = (0, 1) if on_earth else outlines.axes
    shapes = _in_file_values(dataset.points.space, outlines, on_earth, progress)
    if path.suffix.lower() not in GEOJSON_SUFFIXES:
        headers = ["cluster", "part", "ring", *(dataset.names[axis] for axis in axes)]
        write_table(path, headers, _corner_rows(shapes))
        return
    columns: Sequence[Statistic] = [
        *size_columns(result),
        *place_columns(dataset, result, progress),
        *extent_columns(dataset, result, progress, outlines),
    ]
    keys, rows = cluster_rows(columns, len(outlines.areas), names, progress)
    with atomic_file(path) as file:
        file.write(b'{"type": "FeatureCollection", "features": [')
        for cluster, (shape, row) in enumerate(zip(shapes, rows, strict=True)):
            properties = json.dumps(dict(zip(keys, row, strict=True)), ensure_ascii=False)
            geometry = shapely.to_geojson(shape.geoms[0] if len(shape.geoms) == 1 else shape)
            feature = f'"id": {cluster}, "properties": {properties}, "geometry": {geometry}'
            file.write(f'{"," if cluster else ""}\n{{"type": "Feature", {feature}}}'.encode())
        file.write(b"\n]}\n")


def _in_file_values(
    space: Space, outlines: Outlines, on_earth: bool, progress: Progress
) -> Iterator[Any]:
    """Each cluster's MultiPolygon. On Earth, longitude comes first and lies within ±180."""
    x, y = outlines.axes
    undo = Space((space.transforms[x], space.transforms[y]), (1.0, 1.0))
    for block in blocks(len(outlines.areas), progress, tr("Writing outlines"), 200):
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
        yield from shapely.multipolygons(parts, indices=owners)


def _corner_rows(shapes: Iterator[Any]) -> Iterator[list[object]]:
    for cluster, shape in enumerate(shapes):
        for part, polygon in enumerate(shape.geoms):
            for ring, corners in enumerate(shapely.get_rings(polygon)):
                for x, y in shapely.get_coordinates(corners).tolist():
                    yield [cluster, part, ring, x, y]
