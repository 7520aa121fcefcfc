"""What is found out about a clustering once it is on show: levels, distances, steadiness."""

from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject, Signal

from gridlens.desktop.model.document import Document
from gridlens.desktop.runner import Derived, Jobs
from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.parallel import unless_cancelled
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.dbscan.distances import neighbour_curve
from gridlens.engine.methods.dbscan.method import DbscanSettings
from gridlens.engine.methods.method import Clustering, Level
from gridlens.engine.results.stability import is_unsteady


class Assessment(QObject):
    changed = Signal()

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__(document)
        self._document = document
        self._levels: Derived[tuple[Level, ...]] = Derived(jobs)
        self._unsteady: Derived[bool] = Derived(jobs)
        self._curve: Derived[FloatArray] = Derived(jobs)
        self._curve.changed.connect(self.changed)
        self._tree: object = None  # all that the levels and the curve depend on
        self._found: Clustering | None = None
        self._levels.changed.connect(self.changed)
        self._unsteady.changed.connect(self.changed)
        document.stale_changed.connect(self._drop_outdated)

    @property
    def levels(self) -> tuple[Level, ...]:
        return self._levels.value or ()

    @property
    def curve(self) -> FloatArray | None:
        """DBSCAN's distances to neighbours."""
        return self._curve.value

    @property
    def unsteady(self) -> bool:
        return self._found is self._document.clustering and bool(self._unsteady.value)

    @property
    def running(self) -> int:
        """How many of the window's busy jobs are these, which nothing waits for."""
        return self._levels.busy + self._unsteady.busy + self._curve.busy

    def start(self) -> None:
        document, found = self._document, self._document.clustering
        if found is None or document.result is None or document.stale or document.retracing:
            return
        if levels := found.levels:
            self._levels.want(
                self._tree, lambda task: unless_cancelled(partial(levels, task), task)
            )
        if isinstance(found.settings, DbscanSettings) and (least := found.settings.min_samples):
            measure = partial(neighbour_curve, document.result.points, least)
            self._curve.want(
                self._tree, lambda task: unless_cancelled(partial(measure, task), task)
            )
        if found is not self._found:  # once, so that a cancel stands
            self._found = found
            own = document.result.unedited.clustering or found
            self._unsteady.want(found, partial(_test, document.result.points, own))

    def _drop_outdated(self) -> None:
        """A new run gets the processor to itself."""
        document, settings = self._document, self._document.recipe.clustering
        given = settings.given() | {"detail": None, "eps": None} if settings else None
        tree = document.current_dataset, type(settings), given
        if tree != self._tree:
            self._tree = tree
            self._levels.drop()
            self._curve.drop()
        if document.stale or document.clustering is not self._found:
            self._found = None
            self._unsteady.drop()
        self.changed.emit()


def _test(points: Points, found: Clustering, progress: Progress) -> bool:
    with suppress(GridLensError, MemoryError):  # nobody asked; the cluster table gives the cause
        return is_unsteady(points, found, progress)
    return False
