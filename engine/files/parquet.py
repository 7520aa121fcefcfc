"""Parquet, through pyarrow. Row groups are decoded when needed, and only the columns wanted."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import accumulate
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from gridlens.engine.arrays import Int64Array
from gridlens.engine.files.arrow import ArrowTable, batch_rows
from gridlens.engine.files.batches import as_batches
from gridlens.engine.files.export import Export
from gridlens.engine.files.source import ReadRequest, Source
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory

_SAMPLED_ROWS = 400_000  # whole row groups are decoded for the sample, up to about this many
_GROUP_BYTES = 1 << 24  # of a row group that we write


def _leaves(kind: Any) -> int:
    """How many of Parquet's flat columns hold a column of this type."""
    kind = getattr(kind, "storage_type", kind)
    return sum(_leaves(kind.field(at).type) for at in range(kind.num_fields)) or 1


class ParquetTable(ArrowTable):
    def __init__(self, source: Source, request: ReadRequest) -> None:
        self._source, self._request = source, request
        self._last: tuple[int, Any] = (-1, None)
        with self._errors():
            file = pq.ParquetFile(pa.BufferReader(source.view()))
            self._metadata, schema = file.metadata, file.schema_arrow
            sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
            self._first_leaf = [0, *accumulate(_leaves(field.type) for field in schema)]
        request.require_size(sum(sizes), len(schema))
        super().__init__(request.name, schema, sizes, request.options.decimal)

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (pa.ArrowException, OSError, UnicodeError, EOFError) as error:
            raise self._request.damaged(error) from error

    def batches(self, part: int, columns: Sequence[int]) -> Iterator[Any]:
        stored = {column: at for at, column in enumerate(sorted({*columns} or {0}))}
        leaves = [leaf for c in stored for leaf in range(*self._first_leaf[c : c + 2])]
        left = self.bounds[part + 1] - self.bounds[part]
        with self._errors():
            # A reader for each call, because threads cannot share one.
            file = pq.ParquetFile(pa.BufferReader(self._source.view()), metadata=self._metadata)
            for batch in file.reader.iter_batches(batch_rows(len(stored)), [part], leaves, False):
                batch.validate(full=True)
                if (left := left - batch.num_rows) >= 0:
                    yield batch.select([stored[column] for column in columns])
            if left:
                raise EOFError(tr("rows are missing"))

    def whole_part(self, part: int) -> Any:
        if (last := self._last)[0] != part:
            size = self._metadata.row_group(part).total_byte_size
            require_memory(size, tr("Reading {name}", name=self.name))
            batches = self.batches(part, range(len(self.schema)))
            last = self._last = part, pa.Table.from_batches(batches)
        return last[1]

    def sample_rows(self, points: int, count: int) -> Int64Array:
        groups = len(self.bounds) - 1
        taken = max(min(groups * _SAMPLED_ROWS // points, groups), 1)
        parts = np.linspace(0, groups - 1, taken).astype(int)
        firsts, sizes = np.array(self.bounds)[parts], np.diff(self.bounds)[parts]
        rows = super().sample_rows(int(sizes.sum()), count)  # as if those groups were all
        group = np.searchsorted(sizes.cumsum(), rows, "right")
        return np.asarray(rows + (firsts - sizes.cumsum() + sizes)[group])

    def close(self) -> None:
        self._last = (-1, None)
        self._source.close()


def read(source: Source, request: ReadRequest) -> Table:
    table = ParquetTable(source, request)
    if b"geo" not in (table.schema.metadata or ()):
        return table
    from gridlens.engine.files.gis.geoparquet import with_points  # slow to import

    return with_points(table, request)


def write(export: Export, file: BinaryIO) -> None:
    schema, batches = as_batches(export)
    if export.table.crs:
        from gridlens.engine.files.gis.geoparquet import with_geometry  # slow to import

        schema, batches = with_geometry(export, schema, batches)
    # A dictionary only costs time on measurements, moments and ids, which seldom repeat.
    repeating = [f.name for f in schema if not re.match("double|float|int64|timest", str(f.type))]
    with (
        pq.ParquetWriter(
            file, schema, use_dictionary=repeating, write_statistics=export.names
        ) as out,
        ThreadPoolExecutor(1) as encoder,  # encodes one row group while the next is prepared
    ):
        busy = encoder.submit(bool)
        for group in _row_groups(batches):
            busy.result()
            busy = encoder.submit(out.write_table, group)
        busy.result()
    export.progress.check()


def _row_groups(batches: Iterator[Any]) -> Iterator[Any]:
    group, size = [], 0
    for batch in batches:
        group.append(batch)
        if (size := size + batch.nbytes) >= _GROUP_BYTES:
            yield pa.Table.from_batches(group)
            group, size = [], 0
    if group:
        yield pa.Table.from_batches(group)
