"""An export as typed Arrow batches, for the formats that state a type for each column."""

from collections.abc import Iterator
from datetime import date, datetime
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gridlens.engine.arrays import Int32Array
from gridlens.engine.files.arrow import ArrowColumn, ArrowTable, from_cells, from_numpy, from_text
from gridlens.engine.files.columns import ArrayColumn, Column, ColumnType, text_of
from gridlens.engine.files.export import EMPTY, Export
from gridlens.engine.files.names import unique
from gridlens.engine.files.numerals import exact_number
from gridlens.engine.files.table import ArrayTable, Block, Table
from gridlens.engine.language import tr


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


def as_batches(export: Export) -> tuple[Any, Iterator[Any]]:
    """The schema, and the rows with their added columns."""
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

    return schema, export.scan(batch)
