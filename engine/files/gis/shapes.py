"""A GIS file's geometry of every kind, to draw and not to cluster."""

import json
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
import pyogrio
import shapely

from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.formats import (
    GEOJSON,
    GEOPACKAGE,
    GPX,
    HEAD_BYTES,
    KML,
    SHAPEFILE,
    format_of,
)
from gridlens.engine.files.gis.crs import WGS84
from gridlens.engine.files.gis.reader import folder_shapes, opened
from gridlens.engine.files.library import choose_layer, reading
from gridlens.engine.files.options import ReadOptions
from gridlens.engine.files.source import ReadRequest, Source
from gridlens.engine.messages import GridLensError

Layers = list[tuple[str, Any]]  # each one's reference system, and an array of shapely's shapes


def read_shapes(path: Path, layer: str | None, progress: Progress) -> Layers:
    """Every layer of the file, unless one is named."""
    request = ReadRequest(path.name, ReadOptions(layer=layer), progress, path=path)
    with reading(request):
        source, _ = request.copy(path)
        head = source.read(0, HEAD_BYTES)
        found = format_of(head, [one.filename for one in source.members()])
        if head.startswith(b"PAR1") and (layers := _geoparquet(path)):
            return layers
    if isinstance(found, str) or found not in (GEOJSON, GEOPACKAGE, GPX, KML, SHAPEFILE):
        raise GridLensError(
            "{name} is no GIS layer, and no PNG, JPEG or TIFF image.", name=path.name
        )
    request.take_as(found, source)
    layers = _layers(source, request)
    if found is SHAPEFILE and layer is None:  # the others in a zip
        for other in request.sheets[1:]:
            layers += _layers(source, replace(request, options=ReadOptions(layer=other)))
    return layers


def _layers(source: Source, request: ReadRequest) -> Layers:
    layers = []
    with opened(source, request) as (path, _):
        names = [name for name, kind in pyogrio.list_layers(path) if kind]
        if request.options.layer and request.format not in (SHAPEFILE, GEOJSON):
            names = [choose_layer(request, names)]
        if request.format is KML and names:
            shapes = shapely.from_wkb(folder_shapes(path, names, request), on_invalid="fix")
            return [(WGS84, shapely.force_2d(shapes))]
        for name in names:
            request.progress.check()
            about, _, shapes, _ = pyogrio.raw.read(path, name, columns=[], force_2d=True)
            layers.append((about["crs"] or "", shapely.from_wkb(shapes, on_invalid="fix")))
    return layers


def _geoparquet(path: Path) -> Layers:
    about = json.loads((pq.read_schema(path).metadata or {}).get(b"geo", "{}"))
    if not about or (column := about["columns"][about["primary_column"]])["encoding"] != "WKB":
        return []
    with pq.ParquetFile(path) as file:
        blobs = file.read([about["primary_column"]])[0].to_numpy()
    crs = column.get("crs", WGS84) or ""
    return [(crs if isinstance(crs, str) else json.dumps(crs), shapely.from_wkb(blobs, "fix"))]
