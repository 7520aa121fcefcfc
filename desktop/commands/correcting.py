"""Correct the clusters by hand, or take them from a project."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog, QMenu, QWidget

from gridlens.desktop.dialogs import questions
from gridlens.desktop.dialogs.inner_method import InnerMethodDialog
from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.runner import Derived, Jobs
from gridlens.desktop.widgets.controls import command
from gridlens.desktop.widgets.text import menu_text
from gridlens.engine.arrays import Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.methods.auto.method import AutoSettings
from gridlens.engine.methods.method import Clustering
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.project.applying import load_model
from gridlens.engine.project.edits import Edits
from gridlens.engine.project.store import PROJECT_SUFFIX
from gridlens.engine.results.corrections import NEW, Correction
from gridlens.engine.settings import Settings

LISTED = 8  # clusters that a menu offers by name
TITLE_LETTERS = 40


class Corrector(QObject):
    """`cluster_menu` acts on the clusters chosen in the table, and `selection_menu` on points."""

    def __init__(self, window: QWidget, presentation: Presentation, jobs: Jobs) -> None:
        super().__init__(window)
        self._window, self._presentation = window, presentation
        document = self._document = presentation.document
        self._inner: Settings = AutoSettings()
        self._touched: Derived[list[tuple[int, float]]] = Derived(jobs)
        new = partial(command, self)
        self.merge = new(tr("&Merge the chosen clusters"), partial(self._on_chosen, "merge"))
        self.split = new(tr("&Split in two"), partial(self._on_chosen, "split"))
        self.dissolve = new(tr("Turn into &noise"), partial(self._on_chosen, "move", NOISE))
        self.inside = new(tr("Find clusters &inside…"), self._find_inside)
        self.discard = new(tr("&Discard all edits"), document.discard_corrections)
        self.apply = new(tr("Appl&y a project's clusters…"), self._choose_project)
        self.merge.setToolTip(tr("Hold Ctrl to choose several clusters in the table."))
        self.cluster_menu = QMenu(tr("&Edit the clusters"), window, toolTipsVisible=True)
        self.cluster_menu.addActions([self.merge, self.split, self.dissolve, self.inside])
        self.cluster_menu.addSeparator()
        self.cluster_menu.addAction(self.discard)
        self.selection_menu = QMenu(tr("Mo&ve the selection"), window)
        self.selection_menu.aboutToShow.connect(self._list_moves)
        for signal in (presentation.highlight_changed, presentation.result_changed):
            signal.connect(self._refresh)
        for signal in (document.runner.busy_changed, document.selection.changed, document.edited):
            signal.connect(self._refresh)
        self._refresh()

    def apply_project(self, path: Path) -> None:
        document, held = self._document, []
        table, open_project = document.table, document.project_path
        own = open_project is not None and open_project.resolve() == path.resolve()
        assert table

        def change(edits: Edits, progress: Progress) -> Edits:
            held.append(model := load_model(path.absolute(), progress))  # or it is read twice
            recipe = model.instead_of(edits.recipe, table)
            recipe = replace(recipe, corrections=()) if own else recipe
            tags = tuple(tag for tag in edits.tags if not (tag.name and tag.name in model.names))
            return replace(edits, recipe=recipe, tags=tags)

        def done() -> None:
            held.clear()
            if own:  # saving must not replace the clusters with their own copy
                document.project_path = None
            document.news.emit(tr("Applied {name}", name=path.name))

        document.attempt(tr("Apply {name}", name=menu_text(path.name)), change, done)

    def _choose_project(self) -> None:
        folder, types = self._document.suggest_path("").parent, {tr("Projects"): (PROJECT_SUFFIX,)}
        if path := questions.file_to_open(self._window, tr("Apply a project"), folder, types):
            self.apply_project(path)

    def _on_chosen(self, verb: str, to: int | None = None) -> None:
        self._document.correct(Correction(verb, self._presentation.chosen, to))

    def _find_inside(self) -> None:
        chosen = self._presentation.chosen
        dialog = InnerMethodDialog(self._window, self._inner, bool(chosen))
        if dialog.exec():
            self._inner, chosen = dialog.settings, () if dialog.every.isChecked() else chosen
            self._document.correct(Correction("inside", chosen, settings=self._inner))
        dialog.deleteLater()

    def _move(self, to: int, *clusters: int) -> None:
        self._document.correct(Correction("move", clusters, to, self._document.edits.selection))

    def _move_to_another(self, count: int) -> None:
        title, question = tr("Move the selection"), tr("The cluster's number")
        label, accepted = QInputDialog.getInt(self._window, title, question, 0, 0, count - 1)
        if accepted:
            self._move(label)

    def _list_moves(self) -> None:
        menu, document, touched = self.selection_menu, self._document, self._touched.value or []
        count = len(document.clustering.sizes) if document.clustering else 0
        menu.clear()

        def title(label: int) -> str:
            return menu_text(document.cluster_title(label)[:TITLE_LETTERS])

        def offer(text: str, act: partial[None]) -> None:
            menu.addAction(command(menu, text, act))

        offer(tr("To noise"), partial(self._move, NOISE))
        offer(tr("To a new cluster"), partial(self._move, NEW))
        for label in [label for label, share in touched if share < 1][:2]:
            offer(tr("Split off from {name}", name=title(label)), partial(self._move, NEW, label))
        if len(whole := tuple(sorted(label for label, share in touched if share > 0.5))) > 1:
            merger = Correction("merge", whole)
            offer(merger.title, partial(document.correct, merger))
        menu.addSeparator()
        likely = [*self._presentation.chosen, *dict(touched[:LISTED]), *range(min(count, LISTED))]
        for label in sorted(list(dict.fromkeys(likely))[:LISTED]):
            offer(tr("To {name}", name=title(label)), partial(self._move, label))
        if count > LISTED:
            offer(tr("To another cluster…"), partial(self._move_to_another, count))

    def _refresh(self) -> None:
        document, chosen = self._document, len(self._presentation.chosen)
        found, points = document.clustering, document.selection.value
        ready = found is not None and not document.stale and not document.runner.busy
        self.merge.setEnabled(ready and chosen > 1)
        self.split.setEnabled(ready and chosen == 1)
        self.dissolve.setEnabled(ready and chosen > 0)
        self.inside.setEnabled(ready and bool(found and len(found.sizes)))
        self.discard.setEnabled(bool(document.recipe.corrections))
        self.apply.setEnabled(document.table is not None)
        self.selection_menu.menuAction().setEnabled(
            ready and points is not None and len(points) > 0
        )
        if found and points is not None:
            self._touched.want((found, document.edits.selection), partial(_shares, found, points))
        else:
            self._touched.drop()


def _shares(found: Clustering, points: Int64Array, _: Progress) -> list[tuple[int, float]]:
    """The clusters with selected points, by falling count, and what share of each is selected."""
    counts = np.bincount(found.labels[points] + 1, minlength=len(found.sizes) + 1)[1:]
    order = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    return list(zip(order.tolist(), (counts[order] / found.sizes[order]).tolist(), strict=True))
