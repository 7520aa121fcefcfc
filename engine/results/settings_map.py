"""Cluster count and stability over two settings, around those in use."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.methods.cell_size import CELL_SIZE
from gridlens.engine.methods.gecm.method import GecmSettings
from gridlens.engine.methods.grpc.method import GrpcClustering, GrpcSettings
from gridlens.engine.methods.method import Context
from gridlens.engine.methods.registry import method_of
from gridlens.engine.results.result import Result
from gridlens.engine.results.stability import stability_of
from gridlens.engine.settings import Number, Settings
from gridlens.engine.units import Unit, format_amount, in_unit, rounded

CELL_FACTORS = tuple(2 ** (step / 2) for step in range(-3, 4))
RATIOS = (0.1, 0.3, 0.5, 0.7, 0.9)
RUNGS = 5


@dataclass(frozen=True)
class MapAxis:
    setting: str
    title: str
    values: tuple[Any, ...]
    labels: tuple[str, ...]
    current: int  # the place of the value in use


@dataclass(frozen=True)
class MapCell:
    column: int
    row: int
    settings: Settings  # applying them gives exactly this cell's clusters
    clusters: int
    noise: float  # the share of the points
    stability: float  # of the clusters, weighted by size; 0 with none


@dataclass(frozen=True, eq=False)
class SettingsMap:
    points: Points
    across: MapAxis
    down: MapAxis
    _settings: dict[tuple[int, int], Settings]

    @property
    def order(self) -> list[tuple[int, int]]:
        """Every (column, row), from the settings in use outwards."""
        x, y = self.across.current, self.down.current
        return sorted(self._settings, key=lambda place: (place[0] - x) ** 2 + (place[1] - y) ** 2)

    def settings_at(self, column: int, row: int) -> Settings:
        """Once the cell has been computed, these are its `MapCell.settings`."""
        return self._settings[column, row]

    def compute(self, column: int, row: int, progress: Progress = UNWATCHED) -> MapCell:
        settings, context = self.settings_at(column, row), Context(progress=progress)
        run = method_of(settings).run
        if isinstance(settings, GrpcSettings) and settings.levels:
            # Another grid may have a shorter ladder. Its top rung stands in for the missing ones.
            lowest = run(self.points, replace(settings, levels=0), context)
            rungs = np.unique(np.minimum(settings.levels, len(lowest.ladder) - 1))
            if rungs[-1] < np.max(settings.levels):
                settings = replace(settings, levels=tuple(rungs.tolist()))
                self._settings[column, row] = settings
            context = replace(context, previous=lowest)
        found = run(self.points, settings, context)
        scores, members = stability_of(self.points, found, progress), found.sizes.sum()
        stability = float((scores * found.sizes).sum() / max(members, 1))
        noise = float(1 - members / len(self.points))
        return MapCell(column, row, settings, len(found.sizes), noise, stability)


def plan_settings_map(result: Result) -> SettingsMap | None:
    """Lay out the map, which costs nothing. Only GECM and GRPC have one."""
    found = result.clustering
    if found is None or not isinstance(found.settings, GecmSettings | GrpcSettings):
        return None
    base = found.settings
    if base.cell_size:
        across = _size_axis(base.cell_size, result.points.space.unit)
    else:
        across = _axis(base, "cells", _cell_counts(base), base.cells, "×")
    if isinstance(base, GecmSettings):
        nearest = min(RATIOS, key=lambda ratio: abs(ratio - (base.ddt or 0)))
        down = _axis(base, "ddt", [base.ddt if r == nearest else r for r in RATIOS], base.ddt)
        blank: Settings = base
    else:
        assert isinstance(found, GrpcClustering)
        down, blank = _rungs(base, found), replace(base, thresholds=None)
    settings = {
        (column, row): replace(blank, **{across.setting: cells, down.setting: value})
        for column, cells in enumerate(across.values)
        for row, value in enumerate(down.values)
    }
    settings[across.current, down.current] = base
    return SettingsMap(result.points, across, down, settings)


def _cell_counts(base: GecmSettings | GrpcSettings) -> list[Any]:
    kind = base.kinds()["cells"]
    assert isinstance(kind, Number)
    scaled = np.rint(np.multiply.outer(CELL_FACTORS, np.array(base.cells)))
    return [kind.check("cells", one) for one in scaled.clip(kind.low, kind.high).tolist()]


def _size_axis(size: float | str, unit: Unit | None) -> MapAxis:
    """From large cells to small, as the counts go."""
    side = in_unit(size, unit)
    sizes = tuple(size if one == 1 else rounded(side / one, unit) for one in CELL_FACTORS)
    labels = tuple(format_amount(in_unit(one, unit), unit) for one in sizes)
    return MapAxis("cell_size", tr(CELL_SIZE.label), sizes, labels, CELL_FACTORS.index(1))


def _rungs(base: GrpcSettings, found: GrpcClustering) -> MapAxis:
    """Rungs, because a density threshold means something else on another grid."""
    ladder = np.asarray(found.ladder)
    nearest = sorted({int(np.abs(ladder - density).argmin()) for density in found.thresholds})
    first = max(0, min(nearest[0] - RUNGS // 2, len(ladder) - RUNGS))
    singles = [(rung,) for rung in range(first, min(first + RUNGS, len(ladder)))]
    return _axis(base, "levels", [*singles, tuple(nearest)], tuple(nearest), ", ")


def _axis(base: Settings, name: str, values: list[Any], current: Any, joint: str = "") -> MapAxis:
    ordered = tuple(sorted(set(values)))
    labels = (
        joint.join(f"{part:.10g}" for part in dict.fromkeys(np.ravel(value).round(3)))
        for value in ordered
    )
    title = tr(base.kinds()[name].label)
    return MapAxis(name, title, ordered, tuple(labels), ordered.index(current))
