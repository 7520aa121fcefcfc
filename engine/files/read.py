"""Open a file, pasted text or arrays as a table."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.cells import SMALL, split
from gridlens.engine.files.generated import GeneratedTable
from gridlens.engine.files.guess import guess_columns
from gridlens.engine.files.names import unit_of
from gridlens.engine.files.opening import Opening
from gridlens.engine.files.options import SEPARATORS, ReadOptions
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

PREVIEW_ROWS = 100


@dataclass(frozen=True)
class Preview:
    reading: ReadOptions  # as far as it could be resolved
    names: tuple[str, ...]
    rows: list[list[str]]
    sheets: tuple[str, ...]
    problem: str  # empty if the first rows show none


def _settled(table: Table) -> Table:
    """Refuse a table that has no two columns whose numbers are beyond doubt."""
    doubted = [
        column
        for column in table.numeric
        if any(
            table.convention.in_doubt(text, column, unit_of(table.names[column]))
            for text in table.sample[column]
        )
    ]
    if doubted and len(table.numeric) - len(doubted) < 2:
        table.numbers(doubted)  # names the first such cell
    return table


def read_table(
    path: Path | str, reading: ReadOptions | None = None, progress: Progress | None = None
) -> Table:
    """Read text, gzipped text, a workbook or Parquet. The content decides which, not the name."""
    path = Path(path)
    opening = Opening(path.name, reading or ReadOptions(), progress or Progress(), brief=False)
    return _settled(opening.file(path))


def table_from_text(
    text: str, name: str, reading: ReadOptions | None = None, progress: Progress | None = None
) -> Table:
    opening = Opening(name, reading or ReadOptions(), progress or Progress(), brief=False)
    return _settled(opening.paste(text))


def table_from_columns(name: str, columns: Mapping[str, NDArray[Any]]) -> Table:
    return GeneratedTable(name, columns)


def preview(source: Path | str, reading: ReadOptions | None = None) -> Preview:
    """Show how the start of a file, or of pasted text, would be read, and what is wrong with it."""
    name = source.name if isinstance(source, Path) else tr("The pasted text")
    opening = Opening(name, reading or ReadOptions(), Progress(), brief=True)
    table, problem = None, ""
    try:
        table = opening.file(source) if isinstance(source, Path) else opening.paste(source)
        table.numbers(guess_columns(table))
    except GridLensError as error:
        problem = str(error)
    if table:
        with closing(table):
            rows = table.rows(range(min(table.row_count, PREVIEW_ROWS)))
            return Preview(table.reading, table.names, rows, opening.sheets, problem)
    layout = opening.layout
    if not layout:
        return Preview(opening.reading, (), [], opening.sheets, problem)
    cells = split(opening.head[:SMALL], SEPARATORS[layout.separator])
    records = range(len(layout.top), len(cells.widths))[:PREVIEW_ROWS]
    rows = [cells.record(record) for record in records]
    width = max([layout.width, *map(len, rows)])
    found: dict[str, Any] = {
        "separator": layout.separator,
        "skip": layout.skip,
        "header": layout.header,
    }
    return Preview(
        ReadOptions(**opening.reading.given() | found),
        replace(layout, width=width).names,
        [row + [""] * (width - len(row)) for row in rows],
        opening.sheets,
        problem,
    )
