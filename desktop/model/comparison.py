"""The current clusters against a pinned result, or against a column of labels."""

from dataclasses import dataclass

from gridlens.desktop.model.document import Document
from gridlens.desktop.runner import Derived, Jobs
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.language import tr
from gridlens.engine.methods.method import Clustering
from gridlens.engine.methods.registry import method_of
from gridlens.engine.recipe import Recipe
from gridlens.engine.render.scene import Colouring, column_colouring
from gridlens.engine.results.compare import Comparison, Labelling, compare
from gridlens.engine.results.result import Result


@dataclass(frozen=True, eq=False)
class Pin:
    dataset: Dataset
    clustering: Clustering
    recipe: Recipe


@dataclass(frozen=True)
class OtherSide:
    """How the other side agrees, and how to draw it on the current points."""

    comparison: Comparison
    result: Result
    colouring: Colouring


class Comparing(Derived[OtherSide]):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._document = document
        self.against: Pin | int | None = None  # a number is a column

    @property
    def title(self) -> str:
        if isinstance(self.against, Pin):
            return tr("Pinned: {method}", method=describe(self.against.clustering))
        if self.against is None or self._document.table is None:
            return ""
        return tr("Column: {name}", name=self._document.table.names[self.against])

    def pin(self) -> None:
        document = self._document
        if document.dataset and document.clustering:
            self.compare_with(Pin(document.dataset, document.clustering, document.recipe))

    @property
    def swappable(self) -> bool:
        pin, document = self.against, self._document
        return isinstance(pin, Pin) and pin.dataset is document.dataset and not document.stale

    def swap(self) -> None:
        """Pin the current result, and take up the pinned one's method."""
        if isinstance(pin := self.against, Pin):
            self.pin()
            clustering, corrections = pin.recipe.clustering, pin.recipe.corrections
            self._document.change(tr("Swap sides"), clustering=clustering, corrections=corrections)

    def compare_with(self, against: Pin | int | None) -> None:
        self.against = against
        self.refresh()
        self.changed.emit()

    def refresh(self) -> None:
        """Follow a new result. The caller announces it."""
        dataset, found, against = self._document.dataset, self._document.clustering, self.against
        if dataset is None or found is None or against is None:
            self.drop()
            return

        def work(progress: Progress) -> OtherSide:
            shown = Result(dataset.points)
            if isinstance(against, int):
                labelling = Labelling.of_column(dataset, against, progress)
                colouring = column_colouring(dataset, against, False, progress)
            else:
                pinned = against.clustering
                labelling = Labelling.of_result(dataset, against.dataset, pinned.labels)
                if against.dataset is dataset:
                    shown, colouring = Result(dataset.points, pinned), Colouring()
                else:
                    names = tuple(map(str, range(len(pinned.sizes))))
                    codes = labelling.labels.clip(min=-1)
                    colouring = Colouring("categories", tr("Cluster"), codes, names)
            return OtherSide(compare(found.labels, labelling, progress), shown, colouring)

        self.want((found, against), work)


def describe(found: Clustering) -> str:
    method, count = tr(method_of(found.settings).title), len(found.sizes)
    if count == 1:
        return tr("{method}, 1 cluster", method=method)
    return tr("{method}, {count:,} clusters", method=method, count=count)
