"""The one way from a table to labelled rows: `prepare`, `run`, `export_labels`."""

import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.compute.parallel import unless_cancelled
from gridlens.engine.compute.progress import BLOCK, Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.methods.method import Boundary, Context, Outcome
from gridlens.engine.methods.registry import method_of
from gridlens.engine.pipeline.preparation import prepare
from gridlens.engine.results.result import Result
from gridlens.engine.settings import Settings

__all__ = ["Dataset", "export_labels", "prepare", "run"]

BYTES_PER_POINT, BYTES_PER_COORDINATE = 40, 12  # what a method needs, with its trace
ROLES = ("fine", "coarse", "noise")


def run(
    points: Points,
    clustering: Settings | None,
    boundary: Settings | None,
    progress: Progress | None = None,
    previous: Result | None = None,
) -> Result:
    """Run the methods that the settings belong to, reusing what still holds of `previous`."""
    progress = progress or Progress()
    start = time.perf_counter()
    if previous is None or previous.points is not points:
        previous = Result(points)

    def find(settings: Settings | None, same: Outcome | None, other: Outcome | None) -> Any:
        if settings is None:
            return None
        if same and (settings == same.settings or settings in previous.asked):
            return same
        needed = BYTES_PER_POINT * len(points) + BYTES_PER_COORDINATE * points.coords.size
        require_memory(needed, tr("Running this method"))
        context = Context(progress=progress, previous=same or other)
        work = partial(method_of(settings).run, points, settings, context)
        return unless_cancelled(work, progress, long=len(points) > BLOCK)

    clusters = find(clustering, previous.clustering, previous.boundary)
    edges = find(boundary, previous.boundary, clusters)
    progress.check()
    asked = tuple(settings for settings in (clustering, boundary) if settings)
    return Result(points, clusters, edges, time.perf_counter() - start, asked)


def export_labels(
    dataset: Dataset,
    result: Result,
    path: Path,
    points: Int64Array | None = None,
    names: Mapping[int, str] | None = None,
    progress: Progress | None = None,
) -> list[str]:
    """Write all the table's rows, or those of `points`, with what the result says about each.

    Returns the names of the new columns. Their cells are empty for a row that took no part.
    """
    from gridlens.engine.files.export import EMPTY, AddedColumn, export_rows  # slow to import

    assert result.points is dataset.points, "the result belongs to other points"
    added = []

    def add(name: str, codes: Int32Array, texts: tuple[str, ...] | None = None) -> None:
        added.append(AddedColumn(name, dataset.per_row(codes, EMPTY), texts))

    if found := result.clustering:
        add("cluster", found.labels)
        count = len(found.sizes)
        named = {
            label: name for label, name in (names or {}).items() if name and 0 <= label < count
        }
        if named:
            codes = np.full(count + 1, EMPTY, np.int32)  # noise, -1, reads the last one
            codes[list(named)] = range(len(named))
            add("cluster_name", codes[found.labels], tuple(named.values()))
    if result.boundary:
        add("boundary", _roles(result.boundary, EMPTY), ROLES)
    rows = None if points is None else dataset.rows_of(points)
    return export_rows(dataset.table, path, added, rows, progress)


def _roles(boundary: Boundary, inner: int) -> Int32Array:
    codes = np.full(len(boundary.fine), inner, np.int32)
    for role in reversed(ROLES):  # a fine point is also coarse
        np.putmask(codes, getattr(boundary, role), ROLES.index(role))
    return codes
