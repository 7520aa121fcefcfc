"""Write a table's rows back out, with new columns at their ends. Every table leaves this way."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.atomic import atomic_file
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.files.columns import Column
from gridlens.engine.files.formats import Place, writer_for
from gridlens.engine.files.names import unique
from gridlens.engine.files.source import file_digest
from gridlens.engine.files.table import Block, Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

EMPTY = -(2**31)


@dataclass(frozen=True)
class AddedColumn:
    name: str
    codes: Int32Array  # one for each row of the table; EMPTY leaves the cell empty
    values: Sequence[str] | Sequence[float] | None = None  # by code; None writes the code itself

    def texts(self, mark: str) -> list[str]:
        """The values, with that decimal mark."""
        return [v if isinstance(v, str) else f"{v:g}".replace(".", mark) for v in self.values or ()]


class Export:
    """What a format's writer is given."""

    def __init__(
        self,
        table: Table,
        path: Path,
        added: Sequence[AddedColumn],
        rows: Int64Array | None,
        progress: Progress,
        place: Place | None = None,
    ) -> None:
        for column in added:
            known = column.values is None or column.codes.max(initial=-1) < len(column.values)
            if len(column.codes) != table.row_count or not known:
                raise ValueError(f"the codes of {column.name!r} do not fit the table")
        self.table, self.path, self.added, self.progress = table, path, added, progress
        self.names = unique([column.name for column in added], table.names)
        self.place, self.wanted = place, None
        if rows is not None:
            self.wanted = np.zeros(table.row_count, np.bool_)
            self.wanted[rows] = True
        self.row_count = table.row_count if self.wanted is None else int(self.wanted.sum())

    def top_lines(self) -> list[list[Any]]:
        """The titles and the header, with the new names beside the table's own."""
        header = self.table.header
        top = header.top[: header.skip]
        for at, line in enumerate(header.top[header.skip :], header.skip):
            if at == header.named_line:
                own = [*[""] * header.unnamed, *line, *[""] * header.width]
                line = own[: header.width] + self.names
            top.append(line + [""] * (header.width + len(self.names) - len(line)))
        return top

    def chosen(self, rows: slice) -> Int64Array | None:
        """Which of these rows are written, from the first of them. None stands for all."""
        return None if self.wanted is None else np.flatnonzero(self.wanted[rows])

    def codes(self, rows: slice) -> Int32Array:
        """Each added column's codes, for those of these rows that are written."""
        codes = np.empty((len(self.added), rows.stop - rows.start), np.int32)
        for own, column in zip(codes, self.added, strict=True):
            own[:] = column.codes[rows]
            if column.values is not None:
                own[own < 0] = EMPTY
        return codes if self.wanted is None else np.ascontiguousarray(codes[:, self.wanted[rows]])

    def scan[T](self, work: Callable[[list[Column], Int32Array], T]) -> Iterator[T]:
        """Work on the table's own columns and the added codes, block by block."""

        def each(block: Block) -> T:
            chosen = self.chosen(block.rows)
            own = block.columns if chosen is None else [one.take(chosen) for one in block.columns]
            return work(own, self.codes(block.rows))

        columns = range(self.table.header.width)
        return self.table.scan(columns, each, tr("Writing the file"), self.progress)


def export_rows(
    table: Table,
    path: Path | str,
    added: Sequence[AddedColumn],
    rows: Int64Array | None = None,
    progress: Progress = UNWATCHED,
    place: Place | None = None,
) -> list[str]:
    """Write all rows, or these in the table's order, and return the new columns' names.

    The suffix sets the format. An earlier file is replaced, but the source only if nothing is lost.
    """
    path = Path(path)
    writer = writer_for(path, place is not None)
    export = Export(table, path, added, rows, progress, place)
    if replaces_source := table.came_from(path) and path.is_file():
        _refuse_loss(export)
    with atomic_file(path) as file:
        writer.load("write")(export, file)
        if replaces_source:  # it may have changed while we wrote
            _refuse_loss(export)
    if replaces_source:
        table.written_digest = file_digest(path)
    return export.names


def _refuse_loss(export: Export) -> None:
    table, path = export.table, export.path
    if file_digest(path, export.progress) not in (table.digest, table.written_digest):
        raise GridLensError(
            "{name} has changed since it was opened, and replacing it would lose the changes. "
            "Open it again, or choose another name.",
            name=path.name,
        )
    lost = table.lost_in_export(path) if writer_for(path) is table.format else [tr("its format")]
    if export.row_count < table.row_count:
        lost.append(tr("the rows that are not exported"))
    if lost:
        raise GridLensError(
            "Replacing {name} would lose {things}. Choose another name.",
            name=path.name,
            things=", ".join(lost),
        )
