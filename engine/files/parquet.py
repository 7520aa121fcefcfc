"""Read Parquet as text, and write rows as Parquet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from gridlens.engine.atomic import atomic_file
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.cells import join
from gridlens.engine.files.database import Database, identifier, literal, open_database
from gridlens.engine.files.layout import Layout
from gridlens.engine.files.limits import MAX_ROW_BYTES, require_rows, require_width
from gridlens.engine.files.numerals import exact_number
from gridlens.engine.files.source import BLOCK_BYTES, Source
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

_ORIGINAL = "source.parquet"
_UNQUOTED = re.compile(
    r"U?(TINY|SMALL|BIG|HUGE)?INT(EGER)?|FLOAT|DOUBLE|DECIMAL\(.*\)|BOOLEAN|DATE|TIMESTAMP"
)


def _spill(path: Path, chunks: Iterable[bytes]) -> str:
    with path.open("wb") as file:
        file.writelines(chunks)
    return literal(path)


def _chunks(path: Path, stage: str, progress: Progress) -> Iterator[bytes]:
    size = path.stat().st_size
    with path.open("rb") as file:
        for chunk in iter(partial(file.read, BLOCK_BYTES), b""):
            progress.report(stage, file.tell() / size)
            yield chunk


def _original(database: Database, source: Source, stage: str, progress: Progress) -> str:
    path = _spill(database.folder / _ORIGINAL, source.chunks(stage, progress))
    return f"read_parquet({path}, hive_partitioning = false)"


def parquet_text(
    source: Source, name: str, most: int | None, progress: Progress
) -> tuple[Source, Layout]:
    """The rows as comma-separated text, or the first `most` of them, under a header."""
    stage = tr("Reading the file")
    with open_database(progress) as database:
        rows = _original(database, source, stage, progress)
        columns = database.run(f"DESCRIBE FROM {rows}")
        require_width(len(columns))
        require_rows(most or database.run(f"SELECT count(*) FROM {rows}")[0][0], name)
        schema = f"parquet_schema({literal(database.folder / _ORIGINAL)})"
        for (column,) in database.run(f"SELECT name FROM {schema} WHERE precision > 38"):
            raise GridLensError(
                tr("Column “{name}” has decimals of over 38 digits. Save it as text.", name=column)
            )
        aliases = [f"c{at}" for at in range(len(columns))]
        texts = [a for a, c in zip(aliases, columns, strict=True) if not _UNQUOTED.fullmatch(c[1])]
        quoting = f", FORCE_QUOTE ({', '.join(texts)})" if texts else ""
        limit = f"LIMIT {most}" if most else ""
        path = database.folder / "rows.csv"
        database.run(
            f"COPY (FROM {rows} AS t({', '.join(aliases)}) {limit}) "
            f"TO {literal(path)} (FORMAT csv, HEADER false{quoting})"
        )
        names = [column[0] for column in columns]
        text = Source(chain([join(names).encode()], _chunks(path, stage, progress)))
        return text, Layout.under(names)


def _text_rows(database: Database, chunks: Iterable[bytes], width: int) -> str:
    path = _spill(database.folder / "rows.csv", chunks)
    columns = ", ".join(f"c{at}: 'VARCHAR'" for at in range(width))
    return (
        f"read_csv({path}, columns = {{{columns}}}, auto_detect = false, header = false, "
        f"delim = ',', quote = '\"', escape = '\"', new_line = '\\n', strict_mode = true, "
        f"hive_partitioning = false, max_line_size = {MAX_ROW_BYTES})"
    )


def _find_types(database: Database, rows: str, cells: Sequence[str], mark: str) -> dict[str, str]:
    """Columns become numbers only where that loses nothing: not 007, nor 1.10 beside 1.1."""
    tests = []
    for cell in cells:
        decimals = f"length(split_part({cell}, {literal(mark)}, 2))"
        padded = f"regexp_matches({cell}, '[.,][0-9]+0$')"
        tests.append(
            f"CASE WHEN bool_and(regexp_full_match({cell}, '0|-?[1-9][0-9]*') "
            f"AND TRY_CAST({cell} AS BIGINT) IS NOT NULL) "
            f"FILTER ({cell} IS NOT NULL) THEN 'BIGINT' "
            f"WHEN bool_and(regexp_full_match({cell}, {literal(exact_number(mark))})) "
            f"AND (NOT bool_or({padded}) OR min({decimals}) = max({decimals})) THEN 'DOUBLE' "
            "ELSE 'VARCHAR' END"
        )
    found = database.run(f"SELECT {', '.join(tests)} FROM {rows} AS added")[0] if cells else ()
    return dict(zip(cells, found, strict=True))


def write_parquet(
    path: Path,
    names: Sequence[str],
    types: Sequence[str | None],
    chunks: Iterable[bytes],
    mark: str,
    progress: Progress,
    original: Source | None = None,
) -> None:
    """Write comma-separated rows. A column whose type is None is typed by its cells.

    With a Parquet `original`, the rows hold only what is added to it, after a cell that is empty
    if the row is left out.
    """
    stage = tr("Writing the file")
    with atomic_file(path) as file, open_database(progress) as database:
        rows = _text_rows(database, chunks, len(names) + bool(original))
        cells = [f"added.c{at + bool(original)}" for at in range(len(names))]
        found = _find_types(
            database, rows, [c for c, t in zip(cells, types, strict=True) if not t], mark
        )
        columns = []
        for cell, name, kind in zip(cells, names, types, strict=True):
            kind = kind or found[cell]
            value = f"replace({cell}, ',', '.')" if kind == "DOUBLE" else cell
            columns.append(f"CAST({value} AS {kind}) AS {identifier(name)}")
        query = f"SELECT {', '.join(columns)} FROM {rows} AS added"
        if original:
            query = (
                f"SELECT {', '.join(['own.*', *columns])} "
                f"FROM {_original(database, original, stage, progress)} AS own "
                f"POSITIONAL JOIN {rows} AS added WHERE added.c0 IS NOT NULL"
            )
        written = database.folder / "written.parquet"
        database.run(f"COPY ({query}) TO {literal(written)} (FORMAT parquet)", stage)
        file.writelines(_chunks(written, stage, progress))
