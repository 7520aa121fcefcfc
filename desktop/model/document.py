"""The open table, the user's edits, and the result that follows from them."""

import re
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from gridlens.desktop.model.edits import Change, Edits
from gridlens.desktop.model.jobs import Derived, Jobs
from gridlens.desktop.model.tags import Tag, new_tag, place_tags
from gridlens.engine.arrays import Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.region import Region
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.methods.method import Clustering
from gridlens.engine.pipeline import prepare, run
from gridlens.engine.project.contents import Project, ViewState
from gridlens.engine.recipe import Recipe, resolved_recipe
from gridlens.engine.results.result import Result


class Document(QObject):
    """`dataset` and `result` always belong together. They lag behind `edits` while `stale`."""

    opened = Signal()  # another table
    edited = Signal()
    result_changed = Signal()
    stale_changed = Signal()
    tags_changed = Signal()

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.table: Table | None = None
        self.project_path: Path | None = None
        self.export_folder: Path | None = None
        self.edits = Edits()
        self.dataset: Dataset | None = None
        self.result: Result | None = None
        self.tags: dict[int, Tag] = {}  # by cluster
        self.history = QUndoStack(self)
        self.runner = jobs.runner()
        self.selection: Derived[Int64Array] = Derived(jobs)  # of points
        self._answered: Recipe | None = None  # by `result`
        self._prepared: Recipe | None = None  # by `dataset`
        self._project: Project | None = None  # as it was opened
        self._tags_pending = False  # the project's names wait for the clusters that they refer to

    @property
    def recipe(self) -> Recipe:
        return self.edits.recipe

    @property
    def stale(self) -> bool:
        return self.table is not None and self._answered != self.recipe

    @property
    def current_dataset(self) -> Dataset | None:
        """The dataset, unless the columns or the geometry have been edited since."""
        return (
            self.dataset if self._prepared and _same_points(self._prepared, self.recipe) else None
        )

    @property
    def unsaved(self) -> bool:
        return not self.history.isClean()

    @property
    def clustering(self) -> Clustering | None:
        return self.result.clustering if self.result else None

    @property
    def names(self) -> dict[int, str]:
        return {label: tag.name for label, tag in self.tags.items() if tag.name}

    @property
    def stray_names(self) -> list[str]:
        """Those given to clusters that this result does not have."""
        if self.stale:
            return []
        given = [tag.name for tag in self.edits.tags]
        if self._tags_pending and self._project:
            given += self._project.names.values()
        placed = set(self.names.values())
        return [name for name in given if name and name not in placed]

    @property
    def hidden(self) -> frozenset[int]:
        return frozenset(label for label, tag in self.tags.items() if tag.hidden)

    def cluster_title(self, label: int) -> str:
        if label < 0:
            return tr("Noise")
        return self.names.get(label) or tr("Cluster {label}", label=label)

    def suggest_path(self, ending: str) -> Path:
        """For a file made from this work: where the last one went, or else beside the source."""
        assert self.table
        if source := self.table.source:
            folder, stem = source.parent, Path(source.name.removesuffix(".gz")).stem
        else:
            folder, stem = Path.cwd(), re.sub(r"\W+", "-", self.table.name).strip("-").lower()
        return (self.export_folder or folder) / (stem + ending)

    def as_project(self, view: ViewState) -> Project:
        if self._tags_pending and self._project and self._as_saved():
            return replace(self._project, selection=self.edits.selection, view=view)
        if self.dataset is None or self.result is None or (self.stale and not self.tags):
            return Project(recipe=self.recipe, resolved=self.recipe, selection=self.edits.selection)
        assert self._answered  # names belong to a result, so an unfinished change is left out
        return Project(
            recipe=self._answered,
            resolved=resolved_recipe(self.dataset, self.result),
            names=self.names,
            hidden=self.hidden,
            selection=self.edits.selection,
            view=view,
        )

    def start(
        self,
        table: Table,
        dataset: Dataset | None,
        edits: Edits,
        project: Project | None,
        project_path: Path | None,
    ) -> None:
        """Replace the open work. Without a dataset, the user has yet to choose columns."""
        self.runner.cancel()
        self.history.clear()
        self.table, self.edits, self.project_path = table, edits, project_path
        self.dataset, self.result = dataset, Result(dataset.points) if dataset else None
        self._prepared, self._answered = edits.recipe, None
        self._project, self._tags_pending = project, project is not None
        self.tags, self.export_folder = {}, None
        self.selection.drop()
        self.opened.emit()
        self.edited.emit()
        self._announce_result()
        if dataset:
            self.rerun()

    def change(self, text: str, gesture: str = "", **recipe: Any) -> None:
        """Change fields of the recipe. `text` names the change in the Edit menu."""
        self._push(text, replace(self.edits, recipe=replace(self.recipe, **recipe)), gesture)

    def select(self, region: Region | None) -> None:
        self._push(tr("Selection"), replace(self.edits, selection=region))

    def narrow_to_selection(self) -> None:
        if region := self.edits.selection:
            recipe = replace(self.recipe, within=(*self.recipe.within, region))
            self._push(tr("Cluster only the selection"), Edits(recipe, None, self.edits.tags))

    def use_all_rows(self) -> None:
        self.change(tr("Back to all rows"), within=())

    def tag(self, label: int, **changes: Any) -> None:
        """Set a cluster's `name`, or whether it is `hidden`."""
        assert self.dataset and self.clustering
        old = self.tags.get(label)
        new = replace(old or new_tag(self.dataset, self.clustering, label), **changes)
        if new != old:
            tags = (*(tag for tag in self.edits.tags if tag is not old), new)
            self._push(tr("Name or hide a cluster"), replace(self.edits, tags=tags))

    def rerun(self) -> None:
        table, recipe, previous = self.table, self.recipe, self.result
        if table is None:
            return
        kept = self.current_dataset

        # A project gives its saved labels, whatever a later version would suggest.
        exact = self._project.resolved if self._as_saved() and self._project else recipe

        def work(progress: Progress) -> tuple[Recipe, Dataset, Result]:
            dataset = kept or prepare(table, exact, progress)
            result = run(dataset.points, exact.clustering, exact.boundary, progress, previous)
            for outcome in result.outcomes:  # traces are lazy, and the timeline reads these at once
                _ = outcome.trace.steps, outcome.trace.chapters
            return recipe, dataset, result

        self.runner.replace(work, self._accept)

    def _push(self, text: str, edits: Edits, gesture: str = "") -> None:
        if edits != self.edits:
            self.history.push(Change(text, self.edits, edits, self._apply, gesture))

    def _apply(self, edits: Edits) -> None:
        before, self.edits = self.edits, edits
        if self._project and self._project.names and not edits.tags:
            self._tags_pending = True  # these edits date from before its names were placed
        if edits.recipe != before.recipe:
            if self.stale:
                self.rerun()
            else:
                self.runner.cancel()
            self.stale_changed.emit()
        if edits.tags != before.tags:
            self._place_tags()
            self.tags_changed.emit()
        if edits.selection != before.selection:
            self._select_points()
            self.selection.changed.emit()
        self.edited.emit()

    def _accept(self, answer: tuple[Recipe, Dataset, Result]) -> None:
        self._answered, self.dataset, self.result = answer
        self._prepared = self._answered
        if self._tags_pending and self._project and self._as_saved() and (found := self.clustering):
            names, hidden = self._project.names, self._project.hidden
            tags = tuple(
                replace(new_tag(self.dataset, found, label), name=name, hidden=label in hidden)
                for label, name in {**dict.fromkeys(hidden, ""), **names}.items()
                if 0 <= label < len(found.sizes)
            )
            self.edits, self._tags_pending = replace(self.edits, tags=tags), False
        self._announce_result()

    def _as_saved(self) -> bool:
        return self._project is not None and self._project.recipe == self.recipe

    def _announce_result(self) -> None:
        self._place_tags()
        self._select_points()
        self.result_changed.emit()
        self.stale_changed.emit()

    def _place_tags(self) -> None:
        dataset, found = self.dataset, self.clustering
        self.tags = place_tags(self.edits.tags, dataset, found) if dataset and found else {}

    def _select_points(self) -> None:
        dataset, region = self.dataset, self.edits.selection
        if dataset and region:
            self.selection.want((dataset, region), lambda task: dataset.select(region, task))
        else:
            self.selection.drop()


def _same_points(first: Recipe, second: Recipe) -> bool:
    return replace(first, clustering=second.clustering, boundary=second.boundary) == second
