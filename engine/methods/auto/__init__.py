"""Auto: clusters of any shape, size and density, with no settings."""

from dataclasses import replace

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.language import later, tr
from gridlens.engine.methods.auto.settings import AutoSettings
from gridlens.engine.methods.method import Clustering, Context, Method
from gridlens.engine.methods.trace import Explanation, Frame, Trace
from gridlens.engine.space.points import Points

__all__ = ["METHOD", "AutoSettings"]


class _Trace(Trace):
    def __init__(self, labels: Int32Array) -> None:
        self._labels = labels

    @property
    def steps(self) -> int:
        return 1

    @property
    def chapters(self) -> Int64Array:
        return np.zeros(1, np.int64)

    def frame_at(self, step: int) -> Frame:
        return Frame(tr("Each cell has climbed to its peak."), labels=self._labels)

    def explain(self, point: int) -> Explanation:
        return Explanation((tr("Each cell has climbed to its peak."),), 0)


def _run(points: Points, settings: AutoSettings, context: Context) -> Clustering:
    """A first version: cells of a coarse grid climb to their densest neighbour."""
    side = 4 + int(24 * settings.detail)
    low, high = points.bulk.low[:2], points.bulk.high[:2]
    cells = ((points.coords[:, :2] - low) / ((high - low).max() or 1) * side).clip(0, side - 1)
    groups = (cells.astype(np.int32) @ np.array([side, 1])).astype(np.int32)
    counts = np.bincount(groups, minlength=side * side)
    x, y = np.divmod(np.arange(side * side), side)
    near = (abs(x[:, None] - x) <= 1) & (abs(y[:, None] - y) <= 1)
    peak = (near * counts).argmax(axis=1)
    for _ in range(10):
        peak = peak[peak]
    sizes = np.bincount(peak, counts, side * side).astype(np.int64)
    order = np.argsort(-sizes, kind="stable")
    labels = np.where(counts > 0, np.argsort(order)[peak], -1).astype(np.int32)
    return Clustering(
        settings=replace(settings, min_cluster_size=settings.min_cluster_size or 1),
        trace=_Trace(labels),
        labels=labels[groups],
        sizes=sizes[order][: np.count_nonzero(sizes)],
        groups=groups,
        group_labels=labels,
    )


METHOD = Method(
    key="auto",
    title=later("Auto"),
    summary=later(
        "Finds clusters of any shape, size and density, with no settings. Groups grow from the "
        "densest places, and stay apart where a valley or a jump in density lies between them."
    ),
    citation="GridLens's own method.",
    settings=AutoSettings,
    layers=(),
    run=_run,
)
