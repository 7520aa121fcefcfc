"""Keep GDAL to the file at hand. Many of its drivers and some formats can name other sources."""

import json
import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import pyogrio
from pyogrio._ogr import _register_drivers

from gridlens.engine.files.library import refers_elsewhere
from gridlens.engine.files.source import ReadRequest, require_width
from gridlens.engine.language import tr

DRIVERS = frozenset({"ESRI Shapefile", "GeoJSON", "GPKG", "GPX", "KML", "LIBKML", "MEM", "Memory"})
_MOST_ATTRIBUTES = 10_000  # GDAL's time grows with their square
_LOCK = threading.Lock()
_OWN_INDEX = re.compile(
    r'CREATE VIRTUAL TABLE ("[^"]*"|\w+) USING (rtree|fts\d)\s*\(', re.IGNORECASE
)


@contextmanager
def only_our_drivers() -> Iterator[None]:
    """GDAL has one set of drivers for the process, so the others are put back afterwards."""
    with _LOCK:
        options = {
            "GDAL_SKIP": ",".join(sorted(pyogrio.list_drivers().keys() - DRIVERS)),
            "LIBKML_EXTERNAL_STYLE": "NO",
            "OGR_GEOJSON_MAX_OBJ_SIZE": "0",
        }
        earlier = {key: pyogrio.get_gdal_config_option(key) for key in options}
        try:
            pyogrio.set_gdal_config_options(options)
            _register_drivers()
            yield
        finally:
            pyogrio.set_gdal_config_options(earlier)
            _register_drivers()


def check_geojson(path: Path, request: ReadRequest) -> None:
    """Before RFC 7946 a reference system could be a link, which GDAL fetches."""
    link = object()

    def look(pairs: list[tuple[str, Any]]) -> object:
        request.progress.check()
        require_width(len(pairs), _MOST_ATTRIBUTES)
        found = None
        for key, value in pairs:
            if value is link and key[:3].lower() == "crs":
                raise refers_elsewhere(request)
            if key[:4].lower() == "type" and str(value).lower().startswith(("link", "url")):
                found = link
        return found

    # People do leave tabs and line breaks in strings. Any other control character is damage.
    text = path.read_text("utf-8-sig", "replace").replace("\t", " ").replace("\n", " ")
    json.loads(text, object_pairs_hook=look)


def check_geopackage(path: Path, request: ReadRequest) -> None:
    """A virtual table can stand for any file. Only SQLite's own indices are let through."""
    with closing(sqlite3.connect(path)) as database:
        query = "SELECT sql FROM sqlite_master WHERE sql LIKE '%virtual%'"
        for (sql,) in database.execute(query):
            ordinary = re.match(r"CREATE (TABLE|VIEW|TRIGGER|(UNIQUE )?INDEX) ", sql, re.IGNORECASE)
            if not (ordinary or _OWN_INDEX.match(sql)):
                raise refers_elsewhere(request)
        # GDAL would stop at a damaged page, as if the layer ended there.
        if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise EOFError(tr("rows are missing"))
