"""Parquet, through pyarrow. Row groups are decoded when needed, and only the columns wanted."""

import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import date, datetime
from itertools import accumulate
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.files.arrow import ArrowColumn, ArrowTable, from_cells, from_numpy, from_text
from gridlens.engine.files.columns import ArrayColumn, Column, ColumnType, text_of
from gridlens.engine.files.export import EMPTY, Export
from gridlens.engine.files.names import unique
from gridlens.engine.files.numerals import exact_number
from gridlens.engine.files.source import ReadRequest, Source
from gridlens.engine.files.table import ArrayTable, Block, Table, block_rows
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
            for batch in file.reader.iter_batches(block_rows(len(stored)), [part], leaves, False):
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


read = ParquetTable


def _number_types(table: Table, export: Export) -> list[Any]:
    """Text becomes numbers only where that loses nothing: not 007, nor 1.10 beside 1.1."""
    mark, width = table.convention.mark, table.header.width
    filled, padded = np.zeros((2, width), np.bool_)
    whole, exact = np.ones((2, width), np.bool_)
    decimals: list[set[int]] = [set() for _ in range(width)]

    def match(test: Any, texts: Any, pattern: str) -> bool:
        return bool(test(pc.match_substring_regex(texts, pattern)).as_py())

    def judge(block: Block) -> None:
        for at, column in enumerate(block.columns):
            if not (whole[at] or exact[at]) or not len(texts := from_text(column).drop_null()):
                continue
            filled[at] = True
            try:
                if whole[at] and not texts.cast(pa.int64()).cast(pa.string()).equals(texts):
                    whole[at] = False
            except pa.ArrowInvalid:
                whole[at] = False
            if not match(pc.all, texts, f"^({exact_number(mark)})$"):
                exact[at] = False
            if not padded[at] and not whole[at] and match(pc.any, texts, "[.,][0-9]+0$"):
                padded[at] = True
            marks: Any = np.from_dlpack(pc.find_substring(texts, mark))
            places = np.where(marks < 0, 0, np.from_dlpack(pc.binary_length(texts)) - marks - 1)
            decimals[at] |= {places.min(), places.max()}

    list(table.scan(range(width), judge, tr("Reading numbers"), export.progress))
    exact &= ~padded | [len(own) == 1 for own in decimals]
    names = np.select([~filled, whole, exact], ["string", "int64", "double"], "string")
    return [pa.type_for_alias(name) for name in names.tolist()]


def _from_array(array: Any) -> Any:
    if array.dtype.kind in "iuf":
        return from_numpy(array, array == array)
    cells = [None if cell == "" else cell for cell in ArrayColumn(array).values()]
    kinds = set(map(type, cells)) - {type(None)}
    if kinds == {date, datetime}:  # a sheet gives midnight as a date
        cells = [datetime(*c.timetuple()[:3]) if type(c) is date else c for c in cells]
    elif not kinds or len({ColumnType.of(cell) for cell in cells if cell is not None}) > 1:
        return pa.array([text_of(cell) or None for cell in cells], pa.string())
    return from_cells(cells)


def write(export: Export, file: BinaryIO) -> None:
    table = export.table
    names = unique([a or b for a, b in zip(table.header.cells, table.names, strict=False)])
    if isinstance(table, ArrayTable):  # a type must suit the whole column
        data = pa.table([_from_array(array) for array in table.arrays], names=names)
        export.table = table = ArrowTable.of(table.name, data)
    if isinstance(table, ArrowTable):
        schema = table.schema
    else:
        schema = pa.schema(zip(names, _number_types(table, export), strict=True))
    texts = [None if c.values is None else pa.array(c.values or [""]) for c in export.added]
    for name, own in zip(export.names, texts, strict=True):
        schema = schema.append(pa.field(name, pa.int32() if own is None else own.type))
    types = schema.types

    def batch(columns: list[Column], codes: Int32Array) -> Any:
        arrays = []
        for column, kind in zip(columns, types, strict=False):
            array = column.array if isinstance(column, ArrowColumn) else from_text(column)
            if array.type != kind == pa.float64() and table.convention.mark == ",":
                array = pc.replace_substring(array, ",", ".")
            arrays.append(array.cast(kind))
        for own, words in zip(codes, texts, strict=True):
            numbers = from_numpy(own, own != EMPTY)
            arrays.append(numbers if words is None else words.take(numbers))
        return pa.RecordBatch.from_arrays(arrays, schema=schema)

    # A dictionary only costs time on measurements, moments and ids, which seldom repeat.
    repeating = [f.name for f in schema if not re.match("double|float|int64|timest", str(f.type))]
    with (
        pq.ParquetWriter(
            file, schema, use_dictionary=repeating, write_statistics=export.names
        ) as out,
        ThreadPoolExecutor(1) as encoder,  # encodes one row group while the next is prepared
    ):
        busy = encoder.submit(bool)
        for group in _row_groups(export.scan(batch)):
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
