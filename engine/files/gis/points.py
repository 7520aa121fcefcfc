"""A layer as a table: its attributes, then the coordinates of its points."""

from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.files.arrow import ArrowColumn
from gridlens.engine.files.gis.crs import WGS84, find_crs, to_wgs84, unit_of_axes
from gridlens.engine.files.library import table_of
from gridlens.engine.files.names import unique
from gridlens.engine.files.source import ReadRequest
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError, Notice

_WKB_POINT = np.dtype([("little_endian", "u1"), ("is_point", "<u4"), ("place", "<f8", 2)])
_POINTS = (shapely.GeometryType.POINT, shapely.GeometryType.MULTIPOINT)


class NoPoints(GridLensError):
    pass


def point_table(
    request: ReadRequest, data: Any, geometry: str, system: str, layer: str | None
) -> Table:
    """`geometry` names the column of WKB. A feature that is no point keeps its row, unplaced."""
    owners, places, others = _points(data[geometry], request)
    if others and np.isnan(places[:, 0]).all():
        raise NoPoints(
            "{name} holds no points, only lines or polygons ({count:,}). GridLens clusters points: "
            "export their centroids or vertices from your GIS.",
            name=f"{request.name} ({layer})" if len(request.sheets) > 1 else request.name,
            count=others,
        )
    notices = []
    if others:
        text = tr(
            "Lines and polygons take no part. Their rows are skipped: {count:,}.", count=others
        )
        notices.append(Notice(text))
    data = data.drop_columns(geometry)
    if np.isnan(places[:, 0]).all():  # its attributes may hold the coordinates
        return table_of(request, zip(data.column_names, data.columns, strict=True), layer)
    if len(owners) > data.num_rows and data.num_columns:
        data = data.take(owners)
        notices.append(Notice(tr("Each point of a multipoint has a row of its own.")))
    crs, names, unit = find_crs(system) if system else None, ["x", "y"], ""
    if crs and crs.is_geographic:
        outside = (np.abs(places[:, :2]) > (400, 100)).any(axis=1)  # even in grads
        if outside.mean() > 0.25:  # metres or pixels, in GeoJSON that names no system
            crs = None
        elif unit_of_axes(crs) != "deg":
            places[:, :2], crs, system = to_wgs84(crs)(places[:, :2]), find_crs(WGS84), WGS84
    if crs:
        unit = unit_of_axes(crs)
        names = ["longitude", "latitude"] if crs.is_geographic else [f"x [{unit}]", f"y [{unit}]"]

    columns, position = list(zip(data.column_names, data.columns, strict=True)), []
    for name, values in zip([*names, "z"], places.T, strict=True):
        if name != "z" or np.nan_to_num(values).any():
            twins = (
                at
                for at, (_, own) in enumerate(columns)
                if at not in position and _same(own, values)
            )
            position.append(next(twins, len(columns)))
            if position[-1] == len(columns):
                [own_name] = unique([name], [taken for taken, _ in columns])
                columns.append((own_name, pa.array(values, from_pandas=True)))
    table = table_of(request, columns, layer)
    table.position, table.notices = tuple(position[:2]), table.notices + tuple(notices)
    if crs:
        table.crs, table.crs_name = system, crs.name
        table.units = tuple(unit if at in table.position else u for at, u in enumerate(table.units))
    return table


def points_as_wkb(positions: FloatArray) -> Any:
    records = np.ones(len(positions), _WKB_POINT)
    records["place"] = positions
    placed = np.packbits(np.isfinite(positions).all(axis=1), bitorder="little")
    buffers = [pa.py_buffer(placed), pa.py_buffer(records.tobytes())]
    fixed = pa.Array.from_buffers(pa.binary(records.itemsize), len(records), buffers)
    return fixed.cast(pa.binary())


def _points(wkb: Any, request: ReadRequest) -> tuple[Int64Array, FloatArray, int]:
    """The feature and the x, y and z of each row, and how many features are of other kinds."""
    owners, places, others = [np.empty(0, np.int64)], [np.empty((0, 3))], 0
    for block in request.progress.blocks(len(wkb), tr("Reading the file"), 20_000):
        blobs = wkb[block].to_numpy()
        shapes = shapely.from_wkb(blobs, on_invalid="ignore")
        is_point = np.isin(shapely.get_type_id(shapes), _POINTS)
        others += int(np.count_nonzero(~is_point & np.not_equal(blobs, np.array(None))))
        shapes[~is_point | shapely.is_empty(shapes)] = shapely.Point(np.nan, np.nan)
        own, owner = shapely.get_coordinates(shapes, include_z=True, return_index=True)
        owners.append(owner + block.start)
        places.append(own)
    return np.concatenate(owners), np.concatenate(places), others


def _same(column: Any, values: FloatArray) -> bool:
    """Whether an attribute repeats a coordinate, as in a layer that was made from a table."""
    if not pa.types.is_floating(column.type):
        return False
    numbers = ArrowColumn(column.combine_chunks()).numbers(".")
    return np.allclose(numbers, values, rtol=1e-14, atol=0, equal_nan=True)
