"""NumPy's npy and npz. An array of objects is a pickle, which could run code, and is refused."""

import numpy as np

from gridlens.engine.files.library import choose_layer, columns_of, reading, table_of
from gridlens.engine.files.source import ReadRequest, Source
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError, Notice

_WIDEST = 20  # two or three rows of more columns than this are the axes of points


def read(source: Source, request: ReadRequest) -> Table:
    with reading(request):
        source.file.seek(0)
        try:
            loaded = np.load(source.file, allow_pickle=False)
            arrays = {"": loaded} if isinstance(loaded, np.ndarray) else dict(loaded)
        except ValueError as error:
            if "allow_pickle" not in str(error):
                raise
            raise GridLensError(
                "{name} holds pickled objects, which could run code and are never read. "
                "Save an array of numbers.",
                name=request.name,
            ) from error
        tables = {k: one for k, one in arrays.items() if one.ndim == (1 if one.dtype.names else 2)}
        lists = {k: one for k, one in arrays.items() if one.ndim == 1 and k not in tables}
        if len(lists) > 1 and len({len(one) for one in lists.values()}) == 1:
            tables["/"] = np.rec.fromarrays(
                [*lists.values()], [(k, v.dtype) for k, v in lists.items()]
            )
        if not tables:
            raise GridLensError(
                "{name} holds no array with a row for each point.", name=request.name
            )
        layer = choose_layer(request, sorted(tables, key=lambda name: -tables[name].size))
        array = tables[layer]
        turned = array.ndim == 2 and len(array) in (2, 3) and array.shape[1] > _WIDEST
        table = table_of(request, columns_of("", array.T if turned else array), layer)
    if array.ndim == 2 and len(table.names) in (2, 3):
        table.position = tuple(range(len(table.names)))
    if turned:
        table.notices += (Notice(tr("Each column of the array was read as a point.")),)
    return table
