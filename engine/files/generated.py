"""A table of arrays, such as a sample. Its text is made only when it is asked for."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.cells import Cells, join, split
from gridlens.engine.files.layout import Layout
from gridlens.engine.files.options import ReadOptions
from gridlens.engine.files.table import Block, Table

_BLOCK_ROWS = 10_000


class GeneratedTable(Table):
    def __init__(self, name: str, columns: Mapping[str, NDArray[Any]]) -> None:
        self._columns = [np.asarray(values) for values in columns.values()]
        [count] = {len(values) for values in self._columns}
        layout = Layout.under(list(columns))
        bounds = [*range(0, count, _BLOCK_ROWS), count]
        super().__init__(name, layout, ReadOptions(decimal="point"), bounds)

    def _cells(self, rows: slice | Int64Array) -> Cells:
        columns = (
            [value if value == value else "" for value in values[rows].tolist()]  # NaN is empty
            for values in self._columns
        )
        return split("".join(map(join, zip(*columns, strict=True))).encode(), ",")

    def block(self, index: int) -> Block:
        rows = slice(*self._bounds[index : index + 2])
        return Block(self._cells(rows), np.arange(rows.stop - rows.start), rows)

    def top(self) -> Cells:
        return split(join(self.layout.header_cells).encode(), ",")

    def rows(self, indices: Sequence[int] | Int64Array) -> list[list[str]]:
        cells = self._cells(np.asarray(indices, np.int64))
        return [cells.record(record) for record in range(len(indices))]

    def lines(self, rows: Sequence[int] | Int64Array) -> list[int]:
        return [int(row) + 2 for row in rows]

    def numbers(
        self, columns: Sequence[int | str], progress: Progress | None = None, strict: bool = True
    ) -> FloatArray:
        chosen = [self._columns[self.column(column)] for column in columns]
        if not chosen or any(values.dtype.kind not in "iuf" for values in chosen):
            return super().numbers(columns, progress, strict)
        values = np.empty((self.row_count, len(chosen)))
        for rows in (progress or Progress()).blocks(self.row_count):
            part = np.stack([column[rows] for column in chosen], axis=1, out=values[rows])
            part[np.isinf(part)] = np.nan
        return values
