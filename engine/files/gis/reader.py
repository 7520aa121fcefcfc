"""GeoJSON, GeoPackage, shapefiles, GPX and KML, through GDAL. It sees only a private copy."""

import re
import shutil
import struct
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import batched
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pyarrow as pa
import pyogrio

from gridlens.engine.atomic import scratch_folder
from gridlens.engine.files.csv.reader import detect_encoding
from gridlens.engine.files.formats import GEOJSON, GEOPACKAGE, GPX, KML, SHAPEFILE
from gridlens.engine.files.gis.crs import WGS84
from gridlens.engine.files.gis.guards import check_geojson, check_geopackage, only_our_drivers
from gridlens.engine.files.gis.points import point_table
from gridlens.engine.files.library import ALL_LAYERS, choose_layer, reading, table_of
from gridlens.engine.files.names import unique
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.source import SHAPEFILE_PARTS, ReadRequest, Source, companions
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

_KML_STYLE = ("tessellate", "extrude", "visibility", "drawOrder", "altitudeMode", "icon")
_GEOMETRY = "\0geometry"  # no attribute has this name
_FOLDER = "\x01folder"
_FOLDERS_AT_ONCE = 500


@contextmanager
def opened(source: Source, request: ReadRequest) -> Iterator[tuple[Path, str | None]]:
    """A checked copy for GDAL to read, and the layer if that had to be chosen already."""
    with reading(request), scratch_folder() as folder:
        path, layer = _unpack(source, request, folder)
        if request.format is GEOJSON:
            check_geojson(path, request)
        elif request.format is GEOPACKAGE:
            check_geopackage(path, request)
        with only_our_drivers():
            yield path, layer


def read(source: Source, request: ReadRequest) -> Table:
    with opened(source, request) as (path, layer):
        layers: list[Any] = [0]
        if request.format in (GEOPACKAGE, GPX, KML):
            layer, layers = _choose(path, request)
        if layer == ALL_LAYERS:
            system, data = WGS84, _folders(path, layers, request)
            [key] = unique(["folder"], data.column_names)
            data = data.append_column(key, pa.array(layers).take(data[_FOLDER]))
            data = data.drop_columns(_FOLDER)
        else:
            system, data = _features(path, request, layer=layers[0])
        if request.format in (GPX, KML):  # GDAL lists every field that these formats could have
            unused = [name for name in data.column_names if data[name].null_count == len(data)]
            data = data.drop_columns([n for n in data.column_names if n in (*unused, *_KML_STYLE)])
        if _GEOMETRY not in data.column_names:
            return table_of(request, zip(data.column_names, data.columns, strict=True), layer)
        table = point_table(request, data, _GEOMETRY, system, layer)
    table.given = replace(table.given, encoding=request.options.encoding)
    return table


def _unpack(source: Source, request: ReadRequest, folder: Path) -> tuple[Path, str | None]:
    """The copy for GDAL, under a name of ours, and the layer if that had to be chosen already."""
    path, layer = folder / f"layer{request.format.reads[0]}", None
    if not source.is_zip:
        with path.open("wb") as file:
            file.writelines(source.chunks(tr("Reading the file"), request.progress))
        for ending, companion in companions(request.path).items():
            shutil.copyfile(companion, folder / f"layer{ending}")
    else:
        with zipfile.ZipFile(source.file) as archive:
            members = {name.lower(): name for name in archive.namelist()}
            found = [name for name in members.values() if re.fullmatch(request.format.member, name)]
            stems = {PurePosixPath(name).stem: name[:-4] for name in found}
            stems = stems if len(stems) == len(found) else {name[:-4]: name[:-4] for name in found}

            def rank(name: str) -> tuple[bool, int]:  # a header's byte 32 is the kind of shape
                member = members[(stems[name] + path.suffix).lower()]
                with archive.open(member) as file:
                    points = file.read(33)[-1] % 10 in (1, 8)
                return not points, -archive.getinfo(member).file_size

            if request.format is SHAPEFILE:
                layer = choose_layer(request, sorted(stems, key=rank))
            stem = stems[layer] if layer else found[0][:-4]
            for ending in (path.suffix, *(SHAPEFILE_PARTS if layer else ())):
                if name := members.get((stem + ending).lower()):
                    with archive.open(name) as own, path.with_suffix(ending).open("wb") as file:
                        shutil.copyfileobj(own, file)
    if request.format is SHAPEFILE:
        _check_shapefile(path, request)
    return path, layer


def _check_shapefile(path: Path, request: ReadRequest) -> None:
    """GDAL reads on through parts that are missing or cut short, and leaves out what they held."""
    for part in map(path.with_suffix, (".shp", ".shx", ".dbf")):
        if not part.exists():
            raise GridLensError(
                "{name} needs its {suffix} file beside it.", name=request.name, suffix=part.suffix
            )
        with part.open("rb") as file:
            head = file.read(28)
        rows, start, width = struct.unpack_from("<IHH", head, 4)
        stated = start + rows * width if part.suffix == ".dbf" else 2 * int.from_bytes(head[24:])
        if part.stat().st_size < stated:
            raise EOFError(tr("rows are missing"))


def _choose(path: Path, request: ReadRequest) -> tuple[str, list[str]]:
    """The layer with the most points, unless another is asked for, and those that it stands for."""
    kinds = {name: kind or "" for name, kind in pyogrio.list_layers(path)}
    if request.format is KML and kinds:
        numbers = _folders(path, [*kinds], request)[_FOLDER].to_numpy()
        found = np.bincount(numbers, minlength=len(kinds)).tolist()
    else:
        found = [pyogrio.read_info(path, n, force_feature_count=True)["features"] for n in kinds]
    counts = dict(zip(kinds, found, strict=True))

    def rank(name: str) -> tuple[bool, bool, int]:
        return "Point" not in kinds[name], "Unknown" not in kinds[name], -counts[name]

    names = sorted((name for name in kinds if counts[name]), key=rank)
    if request.format is GPX:  # its lines are its points once more
        names = [name for name in names if "Point" in kinds[name]]
    together = [ALL_LAYERS] if request.format is KML and len(names) > 1 else []
    layer = choose_layer(request, [*together, *names])
    return layer, [name for name in kinds if name in names] if [layer] == together else [layer]


def folder_shapes(path: Path, names: list[str], request: ReadRequest) -> Any:
    """The WKB of every feature in these folders of a KML file."""
    return _folders(path, names, request)[_GEOMETRY].to_numpy()


def _folders(path: Path, names: list[str], request: ReadRequest) -> Any:
    """Numbered by their place in `names`. GDAL parses the whole KML file for each query."""
    tables, queries = [], []
    for at, name in enumerate(names):
        if "\\" in name:  # which its SQL cannot quote
            _, own = _features(path, request, layer=name)
            tables.append(own.append_column(_FOLDER, pa.repeat(at, len(own))))
        else:
            quoted = name.replace('"', '\\"')
            queries.append(f'SELECT *, {at} AS "{_FOLDER}" FROM "{quoted}"')
    for group in batched(queries, _FOLDERS_AT_ONCE, strict=False):
        query = " UNION ALL ".join(group)
        tables.append(_features(path, request, sql=query, sql_dialect="OGRSQL")[1])
    return pa.concat_tables(tables, promote_options="permissive").sort_by(_FOLDER)


def _features(path: Path, request: ReadRequest, **choice: Any) -> tuple[str, Any]:
    """The reference system, and the attributes with any geometry."""
    shapefile = request.format is SHAPEFILE
    encoding = request.options.encoding if shapefile else None
    options = {"use_pyarrow": True, "batch_size": 10_000, "encoding": encoding}
    options["datetime_as_string"] = request.format in (GPX, KML)  # or GDAL drops their zones
    with pyogrio.open_arrow(path, **choice, **options) as (about, stream):
        batches = []
        for batch in stream:
            request.progress.check()
            batches.append(batch)
        data = pa.Table.from_batches(batches, stream.schema)
    arrays = [
        _plain(column, field) for column, field in zip(data.columns, data.schema, strict=True)
    ]
    names = unique(data.column_names)
    if about["geometry_type"]:
        names[-1] = _GEOMETRY
    return about["crs"] or "", pa.table(_as_utf8(arrays), names=names)


def _plain(column: Any, field: Any) -> Any:
    if (field.metadata or {}).get(b"GDAL:OGR:type") == b"DateTime":
        for zone in ("UTC", None):
            with suppress(pa.ArrowInvalid):
                return column.cast(pa.timestamp("ms", zone))
    return column.cast(getattr(column.type, "storage_type", column.type))


def _as_utf8(columns: list[Any]) -> list[Any]:
    """GDAL passes text on as it is where the file does not name its encoding."""
    texts = {at: one for at, one in enumerate(columns) if pa.types.is_string(one.type)}
    try:
        for one in texts.values():
            one.validate(full=True)
    except pa.ArrowInvalid as broken:
        cells = {at: one.cast(pa.binary()).to_pylist() for at, one in texts.items()}
        foreign = (cell for own in cells.values() for cell in own if cell and not cell.isascii())
        try:
            encoding = detect_encoding(Source([b"\n".join(foreign)]))
        except Ambiguous:
            raise broken from None
        for at, own in cells.items():
            decoded = [None if cell is None else cell.decode(encoding, "replace") for cell in own]
            columns[at] = pa.array(decoded, pa.string())
    return columns
