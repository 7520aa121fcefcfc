"""One point's row, and why it got its label."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from gridlens.desktop.model.document import Document
from gridlens.desktop.runner import Derived, Jobs
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.methods.method import Outcome
from gridlens.engine.methods.trace import Explanation
from gridlens.engine.results.strength import percents_of


@dataclass(frozen=True)
class Findings:
    line: int
    cells: list[str]
    explanations: tuple[tuple[Outcome, Explanation], ...]
    edits: tuple[str, ...]  # the user's, which come after the method's reasons
    strength: float | None = None


class Inspection(Derived[Findings]):
    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__(jobs)
        self._document = document
        self._dataset: Dataset | None = None
        self.point: int | None = None

    def inspect(self, point: int | None) -> None:
        self.point, self._dataset = point, self._document.dataset
        self.refresh()
        self.changed.emit()

    def refresh(self) -> None:
        """Follow a new result. The caller announces it."""
        dataset, result = self._document.dataset, self._document.result
        point = self.point = self.point if dataset is self._dataset else None
        if point is None or dataset is None or result is None:
            self._dataset = None
            self.drop()
            return

        def work(progress: Progress) -> Iterator[Findings]:
            rows = dataset.rows_of([point])
            explanations = tuple((one, one.trace.explain(point)) for one in result.outcomes)
            edits = result.history.explain(point) if result.history else ()
            [line], [cells] = dataset.table.lines(rows), dataset.table.rows(rows)
            told = Findings(line, cells, explanations, edits)
            yield told  # the strength may take much longer
            if (found := result.clustering) and found.strength and found.labels[point] >= 0:
                yield replace(told, strength=int(percents_of(found, progress)[point]) / 100)

        self.want_each((result, point), work)
