"""HDF5 through h5py: records, matrices, groups of columns, and AnnData's obs with its obsm."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import h5py
import numpy as np

from gridlens.engine.files.axis_names import MOST_AXES
from gridlens.engine.files.library import (
    Named,
    choose_layer,
    columns_of,
    reading,
    refers_elsewhere,
    table_of,
    width_of,
)
from gridlens.engine.files.names import unique
from gridlens.engine.files.source import ReadRequest, Source
from gridlens.engine.files.table import Table

_EMBEDDINGS = ("umap", "tsne", "spatial", "pca")  # from most to least often looked at


def read(source: Source, request: ReadRequest) -> Table:
    with reading(request), h5py.File(source.file, "r") as file:
        contents = _Contents(file, request)
        return contents.annotations() if contents.is_anndata else contents.plain_table()


class _Contents:
    """The datasets that the file itself holds. Links to other files are not followed."""

    def __init__(self, file: Any, request: ReadRequest) -> None:
        self._request = request
        self._items: dict[str, Any] = {}
        file.visititems(self._items.__setitem__)
        self._sets = {
            path: one
            for path, one in self._items.items()
            if isinstance(one, h5py.Dataset) and one.shape and one.size
        }
        self.is_anndata = "obs" in self._items and bool({"obsm", "var"} & self._items.keys())

    def plain_table(self) -> Table:
        tables: dict[str, list[str]] = {}  # the datasets of each
        lists = defaultdict(list)
        for path, one in self._sets.items():
            if one.ndim == 1 and not one.dtype.names:
                lists[path.rpartition("/")[0] or "/", len(one)].append(path)
            elif one.ndim == 1 or (one.ndim == 2 and one.dtype.kind in "iuf" and one.shape[1] > 1):
                tables[path] = [path]
        groups = [(group, paths) for (group, _), paths in lists.items() if len(paths) > 1]
        names = unique([group for group, _ in groups], list(tables))
        tables |= {name: paths for name, (_, paths) in zip(names, groups, strict=True)}

        def rank(name: str) -> tuple[bool, int]:  # named columns first, then the longest
            first = self._sets[tables[name][0]]
            return first.ndim > 1, -len(first)

        layer = choose_layer(self._request, sorted(tables, key=rank))
        self._require_room([self._sets[path] for path in tables[layer]])
        columns: list[Named] = []
        for path in tables[layer]:
            name = path.rpartition("/")[2] if len(tables[layer]) > 1 else ""
            columns += columns_of(name, self._load(path))
        table = table_of(self._request, columns, layer)
        if {"x", "y", "lpx", "lpy"} <= {*table.names}:  # Picasso: x and y in pixels, but z in nm
            stated = {"x": "px", "y": "px", "z": "nm"}
            table.units = tuple(stated.get(name, "") for name in table.names)
            table.position = table.column("x"), table.column("y")
        elif self._sets[tables[layer][0]].ndim == 2 and len(columns) <= 3:
            table.position = tuple(range(len(columns)))
        return table

    def annotations(self) -> Table:
        """Each embedding is a table, with the cells' annotations before it."""
        embeddings = [p for p, one in self._sets.items() if re.fullmatch("obsm(/[^/]+)?", p)]
        embeddings += [p for p, one in self._items.items() if _is_frame(p, one)]
        embeddings.sort(key=lambda path: [word not in path.lower() for word in _EMBEDDINGS])
        layer = choose_layer(self._request, embeddings or ["obs"])
        columns = [*self._frame("obs")]
        first = len(columns)
        if layer in self._sets and embeddings:
            name = layer.removeprefix("obsm").removeprefix("/").removeprefix("X_")
            columns += columns_of(name, self._load(layer))
        elif embeddings:
            columns += [*self._frame(layer)][1:]
        table = table_of(self._request, columns, layer)
        if layer in self._sets and (width := len(columns) - first) > 1 and layer != "obsm":
            whole = width == 3 or width > MOST_AXES  # three dimensions, or components to cluster
            table.position = tuple(range(first, first + (width if whole else 2)))
        return table

    def _frame(self, path: str) -> Iterator[Named]:
        if path in self._sets:  # as AnnData wrote it before version 0.7
            yield from columns_of("", self._load(path))
            return
        about = self._items[path].attrs
        for key in (about.get("_index", "_index"), *about.get("column-order", ())):
            name = key.decode() if isinstance(key, bytes) else key
            yield from columns_of(name.lstrip("_") or name, self._column(path, name))

    def _column(self, frame: str, name: str) -> Any:
        path = f"{frame}/{name}"
        if f"{path}/mask" in self._items:
            return np.ma.array(self._load(f"{path}/values"), mask=self._load(f"{path}/mask"))
        spellings = (
            (f"{path}/codes", f"{path}/categories"),
            (path, f"{frame}/__categories/{name}"),
        )
        for codes, categories in spellings:
            if categories in self._items:
                grouped = isinstance(self._items[categories], h5py.Group)
                known = self._load(f"{categories}/values" if grouped else categories)
                chosen = self._load(codes)
                # As text, because a category such as a Leiden cluster's number is no measurement.
                texts = [one if isinstance(one, bytes) else str(one) for one in known.tolist()]
                return np.array([*texts, None], object)[chosen]
        return self._load(path)

    def _load(self, path: str) -> Any:
        one, request = self._items.get(path), self._request
        if one is None or one.external or one.is_virtual:
            raise refers_elsewhere(request)
        request.progress.check()
        if one.size:
            self._require_room([one])
        return one[()]

    def _require_room(self, datasets: Sequence[Any]) -> None:
        """They may be compressed, so the size of the file says nothing."""
        width = sum(width_of(one.shape, one.dtype) for one in datasets)
        self._request.require_size(len(datasets[0]), width)
        self._request.require_memory(3 * sum(one.nbytes for one in datasets))


def _is_frame(path: str, item: Any) -> bool:
    return bool(re.fullmatch("obsm/[^/]+", path)) and "column-order" in item.attrs
