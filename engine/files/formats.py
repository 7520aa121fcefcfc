"""The registry of table formats. Reading, export, the file dialogs and the batch command use it.

To add a format, write a module with `read(source, request) -> Table`, `write(export, file)` or
both, and list it in FORMATS. The module is imported when it is first needed.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from gridlens.engine.language import tr_noop
from gridlens.engine.messages import GridLensError


@dataclass(frozen=True)
class Format:
    title: str
    reads: tuple[str, ...]  # suffixes, for dialogs: the content decides how a file is read
    writes: dict[str, str]  # a title for each suffix, the usual one first
    module: str  # within this package
    magic: bytes = b""  # a pattern for the first bytes

    def load(self, job: str) -> Any:
        """The module's `read` or `write`. A package keeps them in `reader` and `writer`."""
        module = self.module.format("reader" if job == "read" else "writer")
        return getattr(import_module(f"{__package__}.{module}"), job)


TEXT = Format(
    tr_noop("Text"),
    (".csv", ".tsv", ".txt", ".dat", ".xyz", ".gz"),
    {".csv": "CSV", ".tsv": "TSV", ".txt": tr_noop("Text"), ".gz": tr_noop("Gzipped text")},
    "csv.{}",
)
FORMATS = (
    TEXT,
    Format(
        tr_noop("Workbook"),
        (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
        {".xlsx": tr_noop("Excel workbook")},
        "workbook",
        rb"PK\x03\x04|\xd0\xcf\x11\xe0",
    ),
    Format(
        "Parquet", (".parquet",), {".parquet": "Parquet"}, "parquet", rb"PAR1[\0-\x08\x0e-\x1f]"
    ),
)
READ_SUFFIXES = tuple(suffix for one in FORMATS for suffix in one.reads)
WRITE_SUFFIXES = {suffix: title for one in FORMATS for suffix, title in one.writes.items()}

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


def format_of(start: bytes) -> Format:
    """The format of a file that starts with these bytes."""
    return next((one for one in FORMATS if one.magic and re.match(one.magic, start)), TEXT)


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


def writer_for(path: Path) -> Format:
    require_suffix(path, WRITE_SUFFIXES)
    return next((one for one in FORMATS if path.suffix.lower() in one.writes), TEXT)
