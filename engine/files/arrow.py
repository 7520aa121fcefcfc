"""Tables in Arrow's columns: data frames, and what Parquet is read into."""

import base64
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import accumulate
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.files.columns import Column, ColumnType, Part, text_of
from gridlens.engine.files.csv.parser import CsvColumn, Spans, plain_numbers
from gridlens.engine.files.options import ReadOptions
from gridlens.engine.files.source import PACKED_FRAME, ReadRequest
from gridlens.engine.files.table import Block, Header, Table, block_rows
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

_is = pa.types
# Arrow cannot pick rows from views.
_WITHOUT_VIEWS = {pa.string_view(): pa.large_string(), pa.binary_view(): pa.large_binary()}
_CANNOT = (pa.ArrowException, ValueError, TypeError, OverflowError, KeyError)


def batch_rows(width: int) -> int:
    """Arrow takes microseconds for each column of a batch, so wide batches must not be short."""
    return max(block_rows(width), min(2048, block_rows(width // 16)))


def from_numpy(values: NDArray[Any], valid: NDArray[Any] | None = None) -> Any:
    """For numbers. `pa.array` would import pandas, which takes longer than most exports."""
    bits = None if valid is None else pa.py_buffer(np.packbits(valid, bitorder="little"))
    buffers = [bits, pa.py_buffer(np.ascontiguousarray(values))]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def from_text(column: Column) -> Any:
    """A text file's cells, without a Python object for each. Empty ones are null."""
    assert isinstance(column, CsvColumn)
    begins, ends, quoted = column.spans
    cuts = np.maximum.accumulate(np.append(np.column_stack([begins, ends]), np.int32(0)))
    buffers = [None, pa.py_buffer(cuts), pa.py_buffer(column.cells.data)]
    with_gaps = pa.Array.from_buffers(pa.string(), len(cuts) - 1, buffers)
    texts = with_gaps.take(from_numpy(2 * np.arange(len(begins)), ends > begins))
    if quoted.any():
        texts = pc.if_else(quoted, pc.replace_substring(texts, '""', '"'), texts)
    return texts


def from_cells(cells: Any) -> Any:
    """An array of the cells' common type, or of their text if they have none."""
    with suppress(*_CANNOT):
        return pa.array(cells, from_pandas=True)
    cells = cells.astype(object).where(cells.notna(), None) if hasattr(cells, "notna") else cells
    return pa.array([text_of(cell) or None for cell in cells], pa.string())


def _type_of(kind: Any) -> ColumnType | None:
    if _is.is_integer(kind) or _is.is_floating(kind) or _is.is_decimal(kind):
        return ColumnType.NUMBER
    if _is.is_temporal(kind):
        return ColumnType.DURATION if _is.is_duration(kind) else ColumnType.TIME
    return ColumnType.TRUTH if _is.is_boolean(kind) else None


class ArrowColumn(Column):
    def __init__(self, array: Any) -> None:
        plain = _WITHOUT_VIEWS.get(array.type)
        self.array = array if plain is None else array.cast(plain)

    def _plain(self) -> Any:
        array = self.array
        plain = array.dictionary_decode() if _is.is_dictionary(array.type) else array
        return plain.cast(pa.float32()) if _is.is_float16(plain.type) else plain

    def texts(self) -> Any:
        array = self._plain()
        if not _is.is_duration(array.type):  # which Arrow would print as a count
            with suppress(*_CANNOT):
                return array.cast(pa.string())
        return pa.array([text_of(value) for value in self.values()], pa.string())

    def values(self) -> list[Any]:
        array = self._plain()
        if _is.is_float32(array.type):  # shown as 0.1, not 0.10000000149
            array = array.cast(pa.string()).cast(pa.float64())
        with suppress(*_CANNOT):
            if getattr(array.type, "unit", "") == "ns":  # Python has no nanoseconds
                kind = array.type
                coarse = pa.duration("us") if _is.is_duration(kind) else pa.time64("us")
                array = array.cast(pa.timestamp("us", kind.tz) if hasattr(kind, "tz") else coarse)
            return list(array.to_pylist())
        # Python cannot hold them, so Arrow prints each as a list of one.
        cells = (array[at : at + array[at].is_valid] for at in range(len(array)))
        return [cell.to_string(skip_new_lines=True)[1:-1] for cell in cells]

    def take(self, rows: Int64Array) -> Column:
        return ArrowColumn(self.array.take(from_numpy(rows)))

    def numbers(self, mark: str) -> FloatArray:
        array = self._plain()
        if _is.is_integer(array.type) or _is.is_floating(array.type):
            array = array.cast(pa.float64(), safe=False)
            if array.null_count:
                return np.array(array.to_numpy(zero_copy_only=False))
            return np.array(np.from_dlpack(array))
        texts = self.texts().fill_null("")  # decimals too: parsing rounds them correctly
        _, offsets, data = texts.buffers()
        cuts = np.frombuffer(offsets, np.int32)[texts.offset :][: len(texts) + 1].copy()
        spans = Spans(cuts[:-1], cuts[1:], np.zeros(len(texts), np.bool_))
        return plain_numbers(data.to_pybytes(), spans, "." if _type_of(array.type) else mark)

    def seconds(self) -> FloatArray:
        for zone in (None, "UTC"):  # Arrow reads ISO 8601, if all cells have a zone or none has
            with suppress(*_CANNOT):
                moments = self._plain().cast(pa.timestamp("us", zone), safe=False)
                return ArrowColumn(moments.cast(pa.int64())).numbers("") / 1e6
        return np.full(len(self.array), np.inf)

    def part(self, part: Part) -> Column:
        kept = f"\\{part.group}"
        return ArrowColumn(pc.replace_substring_regex(self.texts(), part.pattern, kept))

    def distinct(self) -> tuple[Int32Array, list[str]]:
        coded = self.texts().dictionary_encode(null_encoding="encode")
        texts = [text or "" for text in coded.dictionary.to_pylist()]
        if _is.is_floating(self.array.type):
            texts = ["" if text == "nan" else text for text in texts]
        return np.asarray(np.from_dlpack(coded.indices), np.int32), texts


class ArrowTable(Table):
    """Its parts are record batches in memory, unless a subclass reads them when asked."""

    _stored: Sequence[Any] = ()

    def __init__(self, name: str, schema: Any, sizes: Sequence[int], decimal: str | None) -> None:
        given = ReadOptions(separator="comma", decimal=decimal or "point")
        bounds, declared = [0, *accumulate(sizes)], [_type_of(field.type) for field in schema]
        super().__init__(name, Header.of(schema.names), given, bounds, declared)
        self.schema = schema

    @classmethod
    def of(cls, name: str, data: Any, decimal: str | None = None) -> ArrowTable:
        batches = data.to_batches(batch_rows(data.num_columns))
        table = cls(name, data.schema, [batch.num_rows for batch in batches], decimal)
        table._stored = batches
        return table

    def batches(self, part: int, columns: Sequence[int]) -> Iterator[Any]:
        yield self._stored[part].select(columns)

    def whole_part(self, part: int) -> Any:
        return pa.Table.from_batches([self._stored[part]])

    def blocks(self, part: int, columns: Sequence[int]) -> Iterator[Block]:
        start = self.bounds[part]
        for batch in self.batches(part, columns):
            yield Block(slice(start, start + batch.num_rows), [*map(ArrowColumn, batch.columns)])
            start += batch.num_rows

    def own_cells(self, rows: Int64Array) -> list[Sequence[Any]]:
        found: list[Sequence[Any]] = [()] * len(rows)
        parts = np.searchsorted(self.bounds, rows, "right") - 1
        for part in np.unique(parts).tolist():
            start = self.bounds[part]
            for batch in self.whole_part(part).to_batches():
                here = np.flatnonzero((start <= rows) & (rows < start + batch.num_rows))
                if len(here):
                    own = (ArrowColumn(a).take(rows[here] - start).values() for a in batch.columns)
                    for at, row in zip(here.tolist(), zip(*own, strict=True), strict=True):
                        found[at] = row
                start += batch.num_rows
        return found

    def csv_records(self, columns: Sequence[Column]) -> bytes:
        from pyarrow import csv

        arrays = []
        for column in columns:
            assert isinstance(column, ArrowColumn)
            array, kind = column.array, _type_of(column.array.type)
            if _is.is_floating(array.type):  # in 64 bits, so that the text gives the same numbers
                array = array.cast(pa.float64())
                array = pc.if_else(pc.is_nan(array), pa.nulls(len(array), array.type), array)
            bare = kind in (ColumnType.NUMBER, ColumnType.TRUTH)
            arrays.append(array if bare else column.texts())
        out, batch = pa.BufferOutputStream(), pa.record_batch(arrays, names=[""] * len(arrays))
        csv.write_csv(batch, out, csv.WriteOptions(include_header=False))
        return bytes(out.getvalue())

    def to_text(self, progress: Progress = UNWATCHED) -> str:
        out = pa.BufferOutputStream()
        with pa.ipc.new_stream(out, self.schema) as stream:
            for part in range(len(self.bounds) - 1):
                stream.write_table(self.whole_part(part))
        return PACKED_FRAME + base64.b64encode(out.getvalue()).decode()

    def origin(self) -> list[str]:
        if not self.format:
            return [tr("Data frame")]
        return [*super().origin(), *filter(None, (self.given.layer, self.crs_name))]

    def lost_in_export(self, path: Path) -> list[str]:
        """A layer comes back as plain points, without what else its file may hold."""
        plain = self.format and self.format.module == "parquet" and not self.position
        return [] if plain else [tr("its layers as they are")]


def read_frame(frame: Any, request: ReadRequest) -> Table:
    """A frame, an array of rows, or the text that a frame was saved as."""
    try:
        data = _as_arrow(frame)
    except (*_CANNOT, OSError) as error:
        unfit = GridLensError("Give a path, a data frame, or an array with a row for each point.")
        raise (request.damaged(error) if isinstance(frame, str) else unfit) from error
    request.require_size(*data.shape)
    return ArrowTable.of(request.name, data, request.options.decimal)


def _as_arrow(frame: Any) -> Any:
    """Mutable columns are copied, so that an export holds the rows that were clustered."""
    if isinstance(frame, str):
        data = pa.ipc.open_stream(base64.b64decode(frame.removeprefix(PACKED_FRAME))).read_all()
        data.validate(full=True)
        return data
    if hasattr(frame, "iloc") and frame.ndim == 2:  # pandas, whose named index is data too
        frame = frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
        named = [(str(name), column.copy()) for name, column in frame.items()]
    elif hasattr(frame, "__arrow_c_stream__"):
        return pa.table(frame.to_arrow() if hasattr(frame, "to_arrow") else frame)
    elif isinstance(frame, Mapping):
        named = [(str(name), np.array(column)) for name, column in frame.items()]
    elif (array := np.asanyarray(frame)).dtype.names:
        named = [(name, array[name].copy()) for name in array.dtype.names]
    else:
        _, width = array.shape
        named = [(f"column {at + 1}", array[:, at].copy()) for at in range(width)]
    return pa.table([from_cells(own) for _, own in named], names=[name for name, _ in named])
