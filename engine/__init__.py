"""Clustering and boundary detection on grids. Nothing here imports Qt.

The estimators take arrays and data frames; `analyse` takes a file, and `analyse_series` several.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if __name__ != "gridlens.engine":
    # A second import name would poison the kernel cache.
    raise ImportError("Import this package as gridlens.engine.")

if TYPE_CHECKING:
    from gridlens.engine.analysis import Analysis, analyse
    from gridlens.engine.data.region import Region
    from gridlens.engine.estimators import (
        BGN,
        DBSCAN,
        GECM,
        GRPC,
        AutoCluster,
        HotSpots,
        RobustBoundary,
    )
    from gridlens.engine.messages import GridLensError
    from gridlens.engine.render.backdrop.underlay import Underlay
    from gridlens.engine.series import analyse_series

__all__ = [
    "BGN",
    "DBSCAN",
    "GECM",
    "GRPC",
    "Analysis",
    "AutoCluster",
    "GridLensError",
    "HotSpots",
    "Region",
    "RobustBoundary",
    "Underlay",
    "analyse",
    "analyse_series",
]

_HOMES = {
    "Analysis": "analysis",
    "analyse": "analysis",
    "analyse_series": "series",
    "GridLensError": "messages",
    "Region": "data.region",
    "Underlay": "render.backdrop.underlay",
}


def __getattr__(name: str) -> Any:
    """Import a public name when it is first used, so that importing the package costs nothing."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'estimators')}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
