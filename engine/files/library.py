"""What the readers of the sciences' formats share: errors, a choice of table, and arrays."""

import math
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa

from gridlens.engine.compute.progress import Cancelled
from gridlens.engine.files.arrow import ArrowTable, from_cells
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.source import ReadRequest, require_width
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError, Notice

Named = tuple[str, Any]  # a column's name, and its Arrow array
ALL_LAYERS = "*"  # together, as the folders of a KML file are read
_LISTED = 8


@contextmanager
def reading(request: ReadRequest) -> Iterator[None]:
    """On a damaged file these libraries raise whatever their parsers happen to meet."""
    request.progress.report(tr("Reading the file"))
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except GridLensError, Cancelled:
        raise
    except Exception as error:
        raise request.damaged(error) from error


def refers_elsewhere(request: ReadRequest) -> GridLensError:
    return GridLensError(
        "{name} refers to another file or to a web address, which GridLens does not follow. "
        "Save it with everything inside.",
        name=request.name,
    )


def choose_layer(request: ReadRequest, names: Sequence[str]) -> str:
    """The one asked for, or else the first."""
    request.sheets, wanted = tuple(names), request.options.layer
    if not names:
        raise GridLensError("{name} holds no table.", name=request.name)
    if wanted is not None and wanted not in names:
        raise Ambiguous(
            "{name} has no layer or table {layer}. It has: {layers}.",
            name=request.name,
            layer=repr(wanted),
            layers=_listed(names),
        )
    return names[0] if wanted is None else wanted


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_LISTED]) + (", …" if len(names) > _LISTED else "")


def table_of(request: ReadRequest, columns: Iterable[Named], layer: str | None) -> ArrowTable:
    named = list(columns)
    request.require_size(len(named[0][1]) if named else 0, len(named))
    data = pa.table([array for _, array in named], names=[name for name, _ in named])
    data.validate(full=True)
    table = ArrowTable.of(request.name, data, request.options.decimal)
    others = [name for name in request.sheets if name != layer]
    table.given = replace(table.given, layer=layer if others else None)
    if others and layer != ALL_LAYERS and request.options.layer is None:
        text = tr(
            "“{layer}” was read. The file also holds: {layers}. "
            "Choose under File ▸ How the file is read, or with --layer.",
            layer=layer,
            layers=_listed(others),
        )
        table.notices = (Notice(text),)
    return table


def width_of(shape: Sequence[int], dtype: Any) -> int:
    """How many columns an array gives."""
    fields = [dtype[name] for name in dtype.names or ()]
    each = sum(width_of((1, *field.shape), field.base) for field in fields) if fields else 1
    return math.prod(shape[1:]) * each


def columns_of(name: str, array: Any) -> Iterator[Named]:
    """A record gives a column for each field, and a vector one for each element: a_1, a_2."""
    require_width(width_of(array.shape, array.dtype))
    if array.dtype.names:
        for field in array.dtype.names:
            yield from columns_of(f"{name}_{field}" if name else field, array[field])
    elif array.ndim > 1:
        flat = array.reshape(len(array), math.prod(array.shape[1:]))
        for at, column in enumerate(flat.T, 1):
            yield f"{name}_{at}" if name else f"column {at}", _as_arrow(column)
    else:
        yield name, _as_arrow(array)


def _as_arrow(array: Any) -> Any:
    """Masked values become nulls."""
    values, masked = np.asarray(np.ma.getdata(array)), np.ma.getmaskarray(array)
    if values.dtype.kind in "biufMm" and values.dtype.itemsize <= 8:
        return pa.array(values.astype(values.dtype.newbyteorder("=").str), mask=masked)
    cells = (
        one.decode(errors="replace") if isinstance(one, bytes) else one for one in values.tolist()
    )
    return from_cells([None if gone else cell for cell, gone in zip(cells, masked, strict=True)])
