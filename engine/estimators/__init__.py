"""The methods as estimators, by scikit-learn's conventions and without needing it."""

from collections.abc import Sequence
from typing import Any

from gridlens.engine.estimators.base import BoundaryFinder, Clusterer

Cells = int | Sequence[int] | None
Transforms = str | Sequence[str] | None


class AutoCluster(Clusterer):
    """Clusters of any shape, size and density, with no settings needed.

    A higher `detail` gives more clusters. None means chosen from the data.
    """

    _package = "auto"

    def __init__(
        self,
        detail: float | None = None,
        min_cluster_size: int | None = None,
        *,
        geographic: bool | None = None,
        scale: bool | None = None,
        transforms: Transforms = None,
    ) -> None:
        self.detail, self.min_cluster_size = detail, min_cluster_size
        self.geographic, self.scale, self.transforms = geographic, scale, transforms


class GECM(Clusterer):
    """Grid clustering with border-point extraction (Qiu and Shen, 2006).

    `cells` is the number of intervals, for all axes or for each; `ddt` the density ratio above
    which a neighbouring cell joins; `epsilon` the border tolerance. None means chosen from the
    data.
    """

    _package = "gecm"

    def __init__(
        self,
        cells: Cells = None,
        ddt: float | None = None,
        epsilon: float | None = None,
        min_cluster_size: int | None = None,
        *,
        geographic: bool | None = None,
        scale: bool | None = None,
        transforms: Transforms = None,
    ) -> None:
        self.cells, self.ddt, self.epsilon = cells, ddt, epsilon
        self.min_cluster_size = min_cluster_size
        self.geographic, self.scale, self.transforms = geographic, scale, transforms


class GRPC(Clusterer):
    """Grid clustering on a ladder of density thresholds (Zhou, Yi and Wu, 2008).

    Give either `levels` (rungs of the ladder, from 0) or `thresholds` (densities). None means
    chosen from the data. After `fit`, `thresholds_` is the whole ladder.
    """

    _package = "grpc"

    def __init__(
        self,
        cells: Cells = None,
        levels: int | Sequence[int] | None = None,
        thresholds: float | Sequence[float] | None = None,
        min_cluster_size: int | None = None,
        *,
        geographic: bool | None = None,
        scale: bool | None = None,
        transforms: Transforms = None,
    ) -> None:
        self.cells, self.levels, self.thresholds = cells, levels, thresholds
        self.min_cluster_size = min_cluster_size
        self.geographic, self.scale, self.transforms = geographic, scale, transforms

    def _keep(self, outcome: Any) -> None:
        super()._keep(outcome)
        self.thresholds_ = outcome.ladder


class BGN(BoundaryFinder):
    """Boundary points from each cell's neighbours on a grid (Li, 2015).

    `reach` is how many cells away a neighbour may lie, and `threshold` the boundary degree above
    which a side is open. None means chosen from the data.
    """

    _package = "bgn"

    def __init__(
        self,
        cells: Cells = None,
        reach: int | None = None,
        threshold: float | None = None,
        *,
        geographic: bool | None = None,
        scale: bool | None = None,
        transforms: Transforms = None,
    ) -> None:
        self.cells, self.reach, self.threshold = cells, reach, threshold
        self.geographic, self.scale, self.transforms = geographic, scale, transforms


class RobustBoundary(BoundaryFinder):
    """Boundary points where the density drops significantly, also in background noise.

    `contrast` is how sharp the drop must be, and `significance` how many standard errors.
    """

    _package = "robust"

    def __init__(
        self,
        contrast: float | None = None,
        significance: float | None = None,
        *,
        geographic: bool | None = None,
        scale: bool | None = None,
        transforms: Transforms = None,
    ) -> None:
        self.contrast, self.significance = contrast, significance
        self.geographic, self.scale, self.transforms = geographic, scale, transforms
