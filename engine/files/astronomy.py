"""FITS tables, VOTable and IPAC, through astropy."""

import io
import math
import re
from typing import Any
from xml.parsers import expat

import numpy as np
from astropy import units
from astropy.io import ascii, fits, votable
from astropy.table import Table as AstropyTable

from gridlens.engine.files.formats import FITS, VOTABLE
from gridlens.engine.files.guess import degrees_by_name, quantity_of
from gridlens.engine.files.library import (
    Named,
    choose_layer,
    columns_of,
    reading,
    refers_elsewhere,
    table_of,
    width_of,
)
from gridlens.engine.files.names import unique
from gridlens.engine.files.source import ReadRequest, Source, require_width
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

_DEGREES_IN = {"rad": 180 / np.pi, "hourangle": 15.0, "h": 15.0}


def read(source: Source, request: ReadRequest) -> Table:
    parse = _fits if request.format is FITS else _votable if request.format is VOTABLE else _ipac
    with reading(request):
        layer, found = parse(source.read(0, source.size), request)
        require_width(sum(width_of(one.shape, one.dtype) for one in found.columns.values()))
        columns: list[tuple[Named, str]] = []
        for name, column in found.columns.items():
            columns += [(own, _unit(column)) for own in columns_of(name, column)]
        # Longitude and latitude are measured in degrees, so other angles are converted as well.
        turned = [
            name
            for name, column in found.columns.items()
            if _unit(column) in _DEGREES_IN and quantity_of(name) == "angle" and column.ndim == 1
        ]
        for name in turned:
            degrees = found[name].data * _DEGREES_IN[_unit(found[name])]
            columns += [(own, "deg") for own in columns_of(f"{name} [deg]", degrees)]
        table = table_of(request, (own for own, _ in columns), layer)
    table.units = tuple(unit or own for (_, unit), own in zip(columns, table.units, strict=True))
    table.position = _pair_in_degrees(table) if turned else ()
    return table


def _unit(column: Any) -> str:
    """Catalogues spell degrees in many ways that are no standard's."""
    text = "" if column.unit in (None, units.dimensionless_unscaled) else str(column.unit)
    return "deg" if re.fullmatch(r"deg(ree)?s?", text, re.IGNORECASE) else text.strip("-")


def _pair_in_degrees(table: Table) -> tuple[int, ...]:
    names = [n if unit == "deg" else "" for n, unit in zip(table.names, table.units, strict=True)]
    return min(degrees_by_name(names), default=(0, ()))[1]


def _fits(data: bytes, request: ReadRequest) -> tuple[str | None, Any]:
    with fits.open(io.BytesIO(data), lazy_load_hdus=False) as hdus:
        last = hdus[-1]
        end = last.fileinfo()["datLoc"] + last.size
        if end > len(data) or data[end:].lstrip(b"\0 ")[:1] == b"X":  # of XTENSION
            raise EOFError(tr("rows are missing"))
        tables = [one for one in hdus if type(one) in (fits.BinTableHDU, fits.TableHDU)]
        if not tables:
            raise GridLensError(
                "{name} is a FITS file with no table. Images are not read.", name=request.name
            )
        names = unique([one.name or str(hdus.index(one)) for one in tables])
        by_name = dict(zip(names, tables, strict=True))
        layer = choose_layer(request, sorted(names, key=lambda n: -by_name[n].header["NAXIS2"]))
        return layer, AstropyTable.read(by_name[layer], unit_parse_strict="silent")


def _votable(data: bytes, request: ReadRequest) -> tuple[str | None, Any]:
    rows = width = 0

    def check(tag: str, attributes: dict[str, str]) -> None:
        """astropy makes room for the sizes that the file states, before it reads a row."""
        nonlocal rows, width
        if tag.endswith("STREAM") and any(key.endswith("href") for key in attributes):
            raise refers_elsewhere(request)  # astropy would fetch it
        if tag.endswith("TABLE"):
            rows, width = int(attributes.get("nrows", 0)), 0
            request.require_rows(rows)
        elif tag.endswith("FIELD"):
            size = attributes.get("arraysize", "")
            cells = 1 if "*" in size else math.prod(map(int, re.findall(r"\d+", size)))
            width += 1 if "char" in attributes.get("datatype", "").lower() else cells
            require_width(width)
            request.require_memory(16 * max(rows, 512) * max(width, cells // 4))

    request.progress.check()
    parser = expat.ParserCreate()
    parser.StartElementHandler = check
    parser.Parse(data, True)
    tables = [*votable.parse(io.BytesIO(data), verify="ignore").iter_tables()]
    names = unique([one.name or one.ID or str(at) for at, one in enumerate(tables, 1)])
    by_name = dict(zip(names, tables, strict=True))
    layer = choose_layer(request, sorted(names, key=lambda name: -len(by_name[name].array)))
    return layer, by_name[layer].to_table(use_names_over_ids=True)


def _ipac(data: bytes, request: ReadRequest) -> tuple[str | None, Any]:
    lines = data.decode("utf-8-sig", "replace").splitlines()
    # Columns have fixed places, so a row that was cut short would give other numbers.
    bars = next((line for line in lines if line.startswith("|")), "").rstrip()
    if not bars or (not data.endswith((b"\n", b"\r")) and len(lines[-1]) < len(bars) - 1):
        raise EOFError(tr("rows are missing"))
    return None, ascii.read(lines, format="ipac", guess=False)
