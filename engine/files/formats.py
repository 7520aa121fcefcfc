"""The registry of table formats. Reading, export, the file dialogs and the batch command use it.

To add a format, write a module with `read(source, request) -> Table`, `write(export, file)` or
both, and list it in FORMATS. The module is imported when it is first needed.
"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from gridlens.engine.language import tr_noop
from gridlens.engine.messages import GridLensError


@dataclass(frozen=True)
class Format:
    title: str
    reads: tuple[str, ...]  # suffixes, for dialogs: the content decides how a file is read
    writes: dict[str, str]  # a title for each suffix, the usual one first
    module: str  # within this package
    magic: bytes = b""  # a pattern for the first bytes
    member: str = ""  # and for the name of a file inside, if it can be a zip
    memory: int = 0  # bytes that reading takes for each byte of the file, unpacked

    def load(self, job: str) -> Any:
        """The module's `read` or `write`. A package keeps them in `reader` and `writer`."""
        module = self.module.format("reader" if job == "read" else "writer")
        return getattr(import_module(f"{__package__}.{module}"), job)


class Place(NamedTuple):
    """What a layer's writer needs beyond the rows."""

    columns: tuple[int, int]  # easting or longitude first
    crs: str | None  # None is on no map
    degrees: bool = False  # on Earth or on the sky
    unplaced: Any = slice(0)  # the rows whose numbers stand for no position


TEXT = Format(
    tr_noop("Text"),
    (".csv", ".tsv", ".txt", ".dat", ".xyz", ".pts", ".gz"),
    {".csv": "CSV", ".tsv": "TSV", ".txt": tr_noop("Text"), ".gz": tr_noop("Gzipped text")},
    "csv.{}",
)
WORKBOOK = Format(
    tr_noop("Workbook"),
    (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    {".xlsx": tr_noop("Excel workbook")},
    "workbook",
    rb"\xd0\xcf\x11\xe0",
    r"(?i)xl[/\\].*|content\.xml",
    memory=3,
)


def _xml(root: bytes) -> bytes:
    prolog = rb"(?:\xef\xbb\xbf)?(?:\s|<\?[^>]*>|<!--.*?-->|<!DOCTYPE[^>\[]*>)*+"
    return prolog + rb"<(?:\w+:)?" + root + rb"[\s>]"


_JSON = rb"(?:\xef\xbb\xbf)?\s*"
GEOJSON = Format(
    "GeoJSON",
    (".geojson", ".json"),
    {".geojson": "GeoJSON"},
    "gis.{}",
    _JSON + rb'\{.*?("type"\s*:\s*"(Feature(Collection)?|(Multi)?Point)"|"features"\s*:\s*\[)',
    memory=4,
)
GEOPACKAGE = Format(
    "GeoPackage",
    (".gpkg",),
    {".gpkg": "GeoPackage"},
    "gis.{}",
    rb"SQLite format 3\0.{52}GP",
    memory=4,
)
SHAPEFILE = Format(
    "Shapefile",
    (".shp", ".zip"),
    {},
    "gis.{}",
    rb"\0\0\x27\x0a",
    r"(?i)(?!__MACOSX/).*\.shp",
    memory=4,
)
GPX = Format("GPX", (".gpx",), {}, "gis.{}", _xml(b"gpx"), memory=4)
KML = Format(
    "KML", (".kml", ".kmz"), {}, "gis.{}", _xml(b"kml"), r"(?i)(?!__MACOSX/).*\.kml", memory=4
)
FITS = Format("FITS", (".fits", ".fit", ".fts"), {}, "astronomy", rb"SIMPLE  = +T", memory=5)
VOTABLE = Format(
    "VOTable", (".vot", ".votable", ".xml"), {}, "astronomy", _xml(b"VOTABLE"), memory=5
)
# Keywords or a line of types tell IPAC from other tables with bars.
_IPAC_TYPES = rb"(\|[ -]*(int|long|double|float|real|char|date|[ildfrc])[ -]*)++\|\s*\n"
_IPAC = rb"\\\w+ *=|(\\[^\n]*\n\s*)++\||\s*\|[^\n]*\n" + _IPAC_TYPES
IPAC = Format("IPAC", (".tbl", ".ipac"), {}, "astronomy", _IPAC, memory=5)
FORMATS = (
    TEXT,
    WORKBOOK,
    Format(
        "Parquet",
        (".parquet", ".geoparquet"),
        {".parquet": "Parquet"},
        "parquet",
        rb"PAR1[\0-\x08\x0e-\x1f]",
    ),
    *(GEOJSON, GEOPACKAGE, SHAPEFILE, GPX, KML),
    Format("FCS", (".fcs", ".lmd"), {}, "fcs", rb"FCS\d\.\d  ", memory=8),
    *(FITS, VOTABLE, IPAC),
    Format("HDF5", (".h5", ".hdf5", ".h5ad"), {}, "hdf5", rb"\x89HDF\r\n\x1a\n"),
    Format("NumPy", (".npy", ".npz"), {}, "npy", rb"\x93NUMPY", r".*\.npy", memory=3),
)
ZIP = b"PK\x03\x04"
HEAD_BYTES = 300_000  # that tell a format

# Formats that are known and not read, by their first bytes. Lookalikes are tried before FORMATS.
_LOOKALIKES = {
    "TopoJSON": _JSON + rb'(?!.*"FeatureCollection")\{.*?"type"\s*:\s*"Topology"',
    "Esri JSON": _JSON + rb'(?!.*"FeatureCollection")\{.*?"geometryType"\s*:\s*"esri',
    "JSON Lines": _JSON + rb'\x1e?\{\s*"[^\n]*\}\r?\n\x1e?\{',
}
_UNREAD = {
    "JSON": _JSON + rb'(\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*\[\s*-?\d',
    "HTML": rb"(?i:\s*<(!DOCTYPE html|html)\b)",
    "GML": _xml(rb"FeatureCollection"),
    "OpenStreetMap": _xml(b"osm") + rb"|.{6}OSMHeader",
    "XML": rb"(?:\xef\xbb\xbf)?\s*<(\?xml|OGRVRT)",
    "SQLite": rb"SQLite format 3\0",
    "dBase": rb"[\x03\x30\x83\x8b].[\x01-\x0c][\x01-\x1f].{8}\0\0",
    "FlatGeobuf": rb"fgb\x03",
    "LAS": rb"LASF.{20}\x01",
    "E57": rb"ASTM-E57",
    "PLY (binary)": rb"ply\r?\nformat binary",
    "PCD (binary)": rb"(#[^\n]*\n)*VERSION .{,1000}\nDATA binary",
    "NetCDF": rb"CDF[\x01\x02\x05]",
    "HDF4": rb"\x0e\x03\x13\x01",
    "MATLAB": rb"MATLAB \d\.\d MAT-file",
    "R data": rb"RD[XAB][23]\n|X\n\0\0\0[\x02\x03]",
    "Python pickle": rb"\x80[\x02-\x05]",
    "Arrow (Feather)": rb"ARROW1\0|FEA1\0",
    "ORC": rb"ORC[\0-\x08\x0e-\x1f]|ORC\n[\0-\x08]",
    "Avro": rb"Obj\x01",
    "DuckDB": rb".{8}DUCK.\0",
    "Access": rb"\0\x01\0\0Standard (Jet|ACE)",
    "SPSS": rb"\$FL[23]@",
    "Stata": rb"<stata_dta>|[\x71-\x73][\x01\x02]\x01\0",
    "SAS": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}",
    "DXF": rb"\s*(999\r?\n[^\n]*\n\s*)?0\r?\nSECTION",
    "MapInfo": rb"(?i:version +\d+\s+charset |!table\s)",
    "VTK": rb"# vtk DataFile",
    "STL": rb"solid[^\n]*\n\s*facet normal",
    "ROOT": rb"root\0",
    "ASDF": rb"#ASDF \d",
    "PDF": rb"%PDF-\d",
    "TIFF": rb"II[*+]\0|MM\0[*+]",
    "PNG": rb"\x89PNG",
    "JPEG": rb"\xff\xd8\xff",
    "GIF": rb"GIF8[79]a",
}
ARCHIVES = {
    "bzip2": rb"BZh\d1AY&SY",
    "xz": rb"\xfd7zXZ",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "7-Zip": rb"7z\xbc\xaf",
    "RAR": rb"Rar!\x1a",
    "tar": rb".{257}ustar(\0|  \0)",
    "ZIP": ZIP,
}
READ_SUFFIXES = tuple(suffix for one in FORMATS for suffix in one.reads)
READ_SUFFIXES += (".arff", ".ply", ".pcd")  # text under a header that is never written
WRITE_SUFFIXES = {suffix: title for one in FORMATS for suffix, title in one.writes.items()}
LAYER_SUFFIXES = GEOJSON.writes | GEOPACKAGE.writes
TABLE_SUFFIXES = {key: title for key, title in WRITE_SUFFIXES.items() if key not in LAYER_SUFFIXES}
OUTLINE_SUFFIXES = (*LAYER_SUFFIXES, ".json", *TABLE_SUFFIXES)

# Suffixes that promise something other than delimited text. Any that is not listed may hold text.
_OTHER_SUFFIXES = re.compile(
    r"\.(gpkg|shp|shx|shz|dbf|prj|gdb|fgb|gml|km[lz]|gpx|osm|pbf|mif|dxf|dwg|wkb|(mb|pm)tiles"
    r"|(geo|topo|nd)?json[ls]?|xml|x?html?|ya?ml|toml|md|tex|rtf|sql|gridlens|ipynb"
    r"|h5|h5ad|hdf[45]?|he5|loom|zarr|nc4?|cdf|np[yz]|mat|pkl|pickle|rds|rda|rdata|fst|jld2"
    r"|dta|sav|sas7bdat|xpt|arff|fcs|lmd|fits?|fts|vot|votable|ecsv|asdf|root"
    r"|arrows?|feather|ipc|orc|avro|pq|parq|geoparquet|db3?|sqlite3?|duckdb|mdb|accdb"
    r"|xl[st][bmx]?|f?ods|numbers|docx?|pptx?|od[tp]|la[sz]|ply|pcd|e57|obj|stl|vt[kpu]|gl(b|tf)"
    r"|zip|bz2|xz|lz4|lzma|zstd?|br|7z|rar|tar|tgz"
    r"|png|jpe?g|gif|webp|bmp|tiff?|avif|svgz?|pdf|e?ps|emf|mp4|mov|avi|webm)"
)


def format_of(start: bytes, members: Sequence[str] = ()) -> Format | str:
    """The format of a file with this head, or a zip of these. One that is not read is a name."""
    patterns: list[tuple[Format | str, bytes]] = [*_LOOKALIKES.items()]
    patterns += [(one, one.magic) for one in FORMATS if one.magic]
    for one in FORMATS:
        if one.member and any(re.fullmatch(one.member, name) for name in members):
            return one
    found = (
        one
        for one, magic in (*patterns, *(_UNREAD | ARCHIVES).items())
        if re.match(magic, start, re.S)
    )
    return next(found, TEXT)


def names_a_format(suffix: str) -> bool:
    suffix = suffix.lower()
    return suffix in (*READ_SUFFIXES, *WRITE_SUFFIXES) or bool(_OTHER_SUFFIXES.fullmatch(suffix))


def require_suffix(path: Path, offered: Collection[str]) -> None:
    """Refuse a name that promises another format than those offered. Text may be gzipped."""
    suffix = path.suffix.lower()
    if ".txt" in offered and suffix in TEXT.reads:
        inner = Path(path.stem).suffix.lower() if suffix == ".gz" else ""
        refused = names_a_format(inner) and inner not in TEXT.reads
        suffix = inner + suffix
    else:
        refused = names_a_format(suffix) and suffix not in offered
    if refused:
        raise GridLensError(
            "{suffix} files cannot be written. Use one of {suffixes}.",
            suffix=suffix,
            suffixes=", ".join(offered),
        )


def is_layer(path: Path) -> bool:
    return path.suffix.lower() in (*LAYER_SUFFIXES, ".json")


def writer_for(path: Path, placed: bool = True) -> Format:
    """Only rows that are `placed` can be a layer."""
    require_suffix(path, WRITE_SUFFIXES if placed else TABLE_SUFFIXES)
    return next((one for one in FORMATS if path.suffix.lower() in one.writes), TEXT)
