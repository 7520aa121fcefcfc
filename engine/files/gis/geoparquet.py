"""GeoParquet: Parquet with a column of WKB, which the key `geo` of its metadata describes."""

import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from gridlens.engine.files.arrow import ArrowColumn, ArrowTable
from gridlens.engine.files.export import Export
from gridlens.engine.files.gis.crs import WGS84, require_crs
from gridlens.engine.files.gis.points import NoPoints, point_table, points_as_wkb
from gridlens.engine.files.library import reading
from gridlens.engine.files.names import unique
from gridlens.engine.files.source import ReadRequest
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice


def with_points(plain: ArrowTable, request: ReadRequest) -> Table:
    """Lines and polygons leave it a plain table, whose other columns may well be coordinates."""
    request.require_memory(16 * plain.row_count * len(plain.names))
    with reading(request), suppress(NoPoints):
        about = json.loads(plain.schema.metadata[b"geo"])
        name = about["primary_column"]
        column = about["columns"][name]
        crs = column.get("crs", WGS84) or ""
        parts = range(len(plain.bounds) - 1)
        data = pa.concat_tables(
            plain.whole_part(at) for at in parts if plain.bounds[at + 1] > plain.bounds[at]
        )
        shapes = data[name].combine_chunks()
        shapes = getattr(shapes, "storage", shapes)
        if column["encoding"] == "point":
            x, y = (axis.to_numpy(zero_copy_only=False) for axis in shapes.flatten()[:2])
            shapes = pa.array(shapely.to_wkb(shapely.points(x, y)))
        if column["encoding"] in ("WKB", "point"):
            data = data.set_column(data.column_names.index(name), name, shapes)
            system = crs if isinstance(crs, str) else json.dumps(crs)
            return point_table(request, data, name, system, None)
    plain.notices += (
        Notice(tr("The geometry is not of points, so only the other columns are used.")),
    )
    return plain


def with_geometry(export: Export, schema: Any, batches: Iterator[Any]) -> tuple[Any, Iterator[Any]]:
    """The rows of a layer stay a layer."""
    table, [name] = export.table, unique(["geometry"], schema.names)
    crs = require_crs(table.crs).to_json_dict()
    column = {"encoding": "WKB", "geometry_types": ["Point"], "crs": crs}
    about = {"version": "1.0.0", "primary_column": name, "columns": {name: column}}
    schema = schema.append(pa.field(name, pa.binary())).with_metadata({"geo": json.dumps(about)})

    def placed(batch: Any) -> Any:
        x, y = (ArrowColumn(batch[at]).numbers(".") for at in table.position)
        shapes = points_as_wkb(np.column_stack([x, y]))
        return pa.record_batch([*batch.columns, shapes], schema=schema)

    return schema, map(placed, batches)
