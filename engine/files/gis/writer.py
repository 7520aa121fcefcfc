"""Write GeoJSON and GeoPackage, through GDAL."""

import json
import shutil
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyogrio

from gridlens.engine.atomic import scratch_folder
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.arrow import ArrowColumn
from gridlens.engine.files.batches import as_batches
from gridlens.engine.files.export import Export
from gridlens.engine.files.gis.crs import require_crs, to_wgs84
from gridlens.engine.files.gis.points import points_as_wkb
from gridlens.engine.files.names import unique
from gridlens.engine.messages import GridLensError

_BATCH_CELLS = 20_000  # GDAL holds the GIL while it writes a batch
_MOST_INDEXED = 100_000  # and while it builds an R-tree, which would freeze the window
# Without this member, every reader takes GeoJSON's numbers for degrees.
_ON_NO_MAP = {"crs": {"type": "name", "properties": {"name": 'LOCAL_CS["Plane",UNIT["unit",1]]'}}}


def in_degrees(path: Path) -> bool:
    """Whether the format has WGS 84 for its only reference system, as GeoJSON has."""
    return path.suffix.lower() != ".gpkg"


def write(export: Export, file: BinaryIO) -> None:
    """A point for each row. A row with no position has no geometry."""
    table, place, progress = export.table, export.place, export.progress
    assert place
    positions = table.numbers(place.columns, progress, strict=False)
    positions[place.unplaced] = np.nan
    if export.wanted is not None:
        positions = positions[export.wanted]
    crs = require_crs(place.crs) if place.crs else None
    convert = to_wgs84(crs) if crs and in_degrees(export.path) else None
    schema, batches = as_batches(export)

    def features() -> Iterator[tuple[Any, Any]]:
        first = 0
        for batch in batches:
            own = positions[first : (first := first + batch.num_rows)]
            own = convert(own) if convert else own
            if convert or place.degrees:
                own[:, 0] -= 360 * np.round(np.nan_to_num(own[:, 0], posinf=0, neginf=0) / 360)
                own[np.abs(own[:, 1]) > 90] = np.nan
            yield batch, points_as_wkb(own)

    indexed = export.row_count <= _MOST_INDEXED
    write_layer(file, export.path, schema, features(), "Point", place.crs, progress, indexed)


def write_layer(
    file: BinaryIO,
    path: Path,
    schema: Any,
    features: Iterable[tuple[Any, Any]],
    kind: str,
    crs: str | None,
    progress: Progress,
    indexed: bool = True,
) -> None:
    """`features` are batches of attributes with their WKB, already `in_degrees` where need be."""
    names = unique(schema.names)
    key, geometry = unique(["fid", "geom"], names)
    fields = [_field(pa.nulls(0, one.type)).type for one in schema]
    layout = pa.schema(zip([*names, geometry], [*fields, pa.binary()], strict=True))
    stopped: list[Exception] = []

    def batches() -> Iterator[Any]:
        try:
            for batch, shapes in features:
                whole = pa.record_batch([*map(_field, batch.columns), shapes], schema=layout)
                for rows in progress.blocks(len(shapes), size=_BATCH_CELLS // len(layout) + 1):
                    yield whole[rows]
        except Exception as error:  # it would not pass through GDAL
            stopped.append(error)

    system = require_crs(crs).to_wkt() if crs and not in_degrees(path) else None
    # Version 1.2 is the last that every GIS reads without a warning.
    driver, dataset, layer = "GPKG", {"VERSION": "1.2"}, {"FID": key, "GEOMETRY_NAME": geometry}
    layer["SPATIAL_INDEX"] = "YES" if indexed else "NO"
    if in_degrees(path):
        driver, dataset, layer = "GeoJSON", {}, {"SIGNIFICANT_FIGURES": "17", "ID_GENERATE": "YES"}
        layer |= {} if crs else {"FOREIGN_MEMBERS_COLLECTION": json.dumps(_ON_NO_MAP)}
    with scratch_folder() as folder, warnings.catch_warnings(action="ignore"):
        made = folder / f"layer.{driver.lower()}"
        try:
            pyogrio.write_arrow(
                pa.RecordBatchReader.from_batches(layout, batches()),
                made,
                layer=_layer_name(path),
                driver=driver,
                geometry_name=geometry,
                geometry_type=kind,
                crs=system,
                dataset_options=dataset,
                layer_options=layer,
            )
        except RuntimeError as error:
            cause = " ".join(str(error).split())[:200]
            raise GridLensError(
                "{path} could not be written: {cause}.", path=path, cause=cause
            ) from error
        if stopped:
            raise stopped[0]
        with made.open("rb") as written:
            shutil.copyfileobj(written, file)


def _layer_name(path: Path) -> str:
    """A GeoPackage keeps some beginnings for itself."""
    name = path.stem.encode(errors="replace").decode()
    free = name[:1].isalnum() and not name.lower().startswith(("gpkg", "sqlite_", "rtree_"))
    return name if free else f"layer {name}"


def _field(array: Any) -> Any:
    """The array as a type that both formats hold: any other becomes text."""
    kind, types = array.type, pa.types
    if types.is_floating(kind):
        array = array.cast(pa.float64())
        return pc.if_else(pc.is_finite(array), array, None)
    if types.is_integer(kind) and kind != pa.uint64():
        return array
    if types.is_timestamp(kind):
        return array.cast(pa.timestamp("ms", kind.tz and "UTC"), safe=False)
    if types.is_boolean(kind) or types.is_date32(kind):
        return array
    return ArrowColumn(array).texts()
