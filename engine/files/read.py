"""Open a file, pasted text, arrays or a data frame as a table."""

import gzip
import re
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.atomic import sweep
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.files.csv.reader import read_pasted
from gridlens.engine.files.formats import (
    ARCHIVES,
    FORMATS,
    HEAD_BYTES,
    IPAC,
    TEXT,
    Format,
    format_of,
    names_a_format,
)
from gridlens.engine.files.guess import guess_columns
from gridlens.engine.files.notations import interpret
from gridlens.engine.files.options import DayOrMonth, ReadOptions
from gridlens.engine.files.source import (
    PACKED_FRAME,
    PREVIEW_ROWS,
    SHAPEFILE_PARTS,
    ReadRequest,
    Source,
    unreadable,
)
from gridlens.engine.files.table import ArrayTable, Header, Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

_UTF16 = (b"\xff\xfe", b"\xfe\xff")
_STUMP = 512  # bytes, within which a file can end before it has shown its format


@dataclass(frozen=True)
class Preview:
    reading: ReadOptions  # as far as it could be resolved
    names: tuple[str, ...]
    rows: list[list[str]]
    sheets: tuple[str, ...]
    problem: str  # empty if the first rows show none
    format: Format
    doubted: str = "decimal"  # the option that the problem may lie in


def _as_utf8(source: Source) -> Source:
    """Windows' tools save JSON and XML as UTF-16, which the libraries do not read."""
    head = source.read(0, HEAD_BYTES)
    if not head.startswith(_UTF16) or format_of(head.decode("utf-16", "replace").encode()) is TEXT:
        return source
    text = source.read(0, source.size).decode("utf-16", "replace")
    return Source([re.sub(r"\A<\?xml[^>]*>", "", text).encode()])


def _identify(source: Source, request: ReadRequest) -> Format:
    """The content decides. The name only explains content that is no table of any kind."""
    head, suffix = source.read(0, HEAD_BYTES), Path(request.name).suffix.lower()
    found = format_of(head, [one.filename for one in source.members()])
    if found is IPAC and request.options.skip:  # its header is set aside, as release 1.0 had to
        return TEXT
    binary = b"\0" in head and not head.startswith(_UTF16)
    stump = len(head) < _STUMP and (found in ("XML", "JSON", "SQLite") or head.count(b"\n") < 2)
    if (found is TEXT and binary) or (stump and (found is TEXT or isinstance(found, str))):
        for one in FORMATS:
            if one is not TEXT and suffix in one.reads:
                raise request.damaged(EOFError(tr("it is not {format}", format=tr(one.title))))
        if found is TEXT and binary and names_a_format(suffix) and suffix not in TEXT.reads:
            found = suffix
    if isinstance(found, str) and found in ARCHIVES:
        raise GridLensError(
            "{name} is a {format} archive. Unpack it, and open the table inside.",
            name=request.name,
            format=found,
        )
    if isinstance(found, str):
        raise GridLensError(
            "{name} is in the {format} format, which GridLens does not read. "
            "Save its table as CSV or Parquet.",
            name=request.name,
            format=found,
        )
    return found


def _read(source: Path | str, request: ReadRequest) -> Table:
    table = read_pasted(source, request) if isinstance(source, str) else _read_file(source, request)
    return interpret(table, request.options)


def _read_file(path: Path, request: ReadRequest) -> Table:
    sweep()
    if path.suffix.lower() in SHAPEFILE_PARTS and path.with_suffix(".shp").is_file():
        raise GridLensError("Open {name}, which this file is a part of.", name=f"{path.stem}.shp")
    try:
        source, digest = request.copy(path)
        source = _as_utf8(source)
        found = _identify(source, request)
        request.path = path
        request.take_as(found, source)
        table: Table = found.load("read")(source, request)
    except (
        gzip.BadGzipFile,
        zipfile.BadZipFile,
        NotImplementedError,
        EOFError,
        zlib.error,
    ) as error:
        raise request.damaged(error) from error
    except OSError as error:
        raise unreadable(path, error) from error
    request.progress.check()
    table.source, table.format, table.digest = path.absolute(), found, digest
    return table


def _settled(table: Table) -> Table:
    """Refuse a table that has no two columns whose numbers are beyond doubt."""
    in_doubt, units = table.convention.in_doubt, table.units
    doubted = [
        column
        for column in table.numeric
        if any(in_doubt(text, column, units[column]) for text in table.written_numbers(column))
    ]
    if doubted and len(table.numeric) - len(doubted) < 2:
        table.numbers(doubted)  # names the first such cell
    return table


def read_table(
    path: Path | str, reading: ReadOptions | None = None, progress: Progress = UNWATCHED
) -> Table:
    """Read a file in any of the formats. The content decides which, not the name."""
    request = ReadRequest(Path(path).name, reading or ReadOptions(), progress)
    return _settled(_read(Path(path), request))


def table_from_text(
    text: str, name: str, reading: ReadOptions | None = None, progress: Progress = UNWATCHED
) -> Table:
    """Read pasted text, or what `Table.to_text` gave."""
    request = ReadRequest(name, reading or ReadOptions(), progress)
    if text.startswith(PACKED_FRAME):
        from gridlens.engine.files.arrow import read_frame  # slow to import

        return interpret(read_frame(text, request), request.options)
    return _settled(_read(text, request))


def table_from_columns(name: str, columns: Mapping[str, NDArray[Any]]) -> Table:
    given = ReadOptions(separator="comma", decimal="point")
    return ArrayTable(name, Header.of(list(columns)), given, [*map(np.asarray, columns.values())])


def table_from_frame(frame: Any, reading: ReadOptions | None = None) -> Table:
    """Copy a pandas, polars or Arrow frame, a mapping of columns, or an array of rows."""
    from gridlens.engine.files.arrow import read_frame  # slow to import

    request = ReadRequest(tr("Data frame"), reading or ReadOptions(), Progress())
    return interpret(read_frame(frame, request), request.options)


def preview(source: Path | str, reading: ReadOptions | None = None) -> Preview:
    """Show how the start of a file, or of pasted text, would be read, and what is wrong with it."""
    name = source.name if isinstance(source, Path) else tr("The pasted text")
    request = ReadRequest(name, reading or ReadOptions(), Progress(), brief=True)
    shown, problem = None, ""
    try:
        with closing(_read(source, request)) as table:
            rows = table.rows(range(min(table.row_count, PREVIEW_ROWS)))
            shown = Preview(table.reading, table.names, rows, request.sheets, "", request.format)
            table.numbers(guess_columns(table))
        return shown
    except GridLensError as error:
        problem = str(error)
        if shown and isinstance(error, DayOrMonth):
            shown = replace(shown, doubted="dates")
    if shown:
        return replace(shown, problem=problem)
    if not (header := request.header):
        return Preview(request.options, (), [], request.sheets, problem, request.format)
    width = max([header.width, *map(len, request.first_rows)])
    return Preview(
        replace(request.options, skip=header.skip, header=header.count),
        replace(header, width=width).names,
        [row + [""] * (width - len(row)) for row in request.first_rows],
        request.sheets,
        problem,
        request.format,
    )
