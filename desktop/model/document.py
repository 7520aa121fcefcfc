"""The open table, the user's edits, and the result that follows from them."""

import math
import re
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from gridlens.desktop.runner import Derived, Jobs
from gridlens.engine.analysis import Analysis
from gridlens.engine.arrays import Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.region import Region
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Clustering
from gridlens.engine.project.edits import Answer, Edits, Project, ViewState, find_answer, retrace
from gridlens.engine.project.store import Seen
from gridlens.engine.recipe import Recipe
from gridlens.engine.results.corrections import Correction
from gridlens.engine.results.result import Result, is_stored
from gridlens.engine.results.tags import Placement, Tag

GESTURE_SECONDS = 1.0  # changes of one control that follow this closely are undone together


class Document(QObject):
    """`dataset` and `result` always belong to `table`. They lag behind `edits` while `stale`.

    In a drawing they lag behind `table` too, so that the picture stays while a stroke goes on.
    """

    started = Signal()  # other work, or other columns; `opened` follows
    opened = Signal()  # another table, also by a reload or its undoing
    edited = Signal()
    result_changed = Signal()
    stale_changed = Signal()
    tags_changed = Signal()
    layer_options_changed = Signal()
    membership_changed = Signal()
    news = Signal(str)  # a line for the status bar

    def __init__(self, jobs: Jobs) -> None:
        super().__init__(jobs)
        self.table: Table | None = None
        self.project_path: Path | None = None
        self.seen: Seen = {}
        self.export_folder: Path | None = None
        self.edits = Edits()
        self.placement = Placement()
        self.history = QUndoStack(self)
        self.runner = jobs.runner()
        self.selection: Derived[Int64Array] = Derived(jobs)  # of points
        self._answer: Answer | None = None
        self._has_run = False  # until then, the answer holds only points

    @property
    def recipe(self) -> Recipe:
        return self.edits.recipe

    @property
    def dataset(self) -> Dataset | None:
        return self._answer.dataset if self._answer else None

    @property
    def result(self) -> Result | None:
        return self._answer.result if self._answer else None

    @property
    def stale(self) -> bool:
        answer, edits = self._answer, self.edits
        if answer is None or not self._has_run:
            return self.table is not None and not self.blank
        if answer.dataset.table is not self.table:
            return True
        if answer.matcher and answer.matcher.unmatched(edits.tags):
            return True
        return (answer.edits.recipe, answer.edits.saved) != (edits.recipe, edits.saved)

    @property
    def blank(self) -> bool:
        """Whether this is a drawing with no points."""
        return self.edits.drawn and self.table is not None and not self.table.row_count

    @property
    def current_dataset(self) -> Dataset | None:
        """The dataset, unless the columns or the geometry have been edited since."""
        current = self._answer and self._answer.has_points_of(self.table, self.edits)
        return self.dataset if current else None

    @property
    def stored(self) -> bool:
        """Whether some labels on show are a project's, and have no steps."""
        return self.result is not None and any(map(is_stored, self.result.outcomes))

    @property
    def retracing(self) -> bool:
        """Whether a project's labels have yet to be compared with a new run."""
        return self.stored and self._answer is not None and not self._answer.retraced

    @property
    def unsaved(self) -> bool:
        return not (self.history.isClean() or self.blank)

    @property
    def clustering(self) -> Clustering | None:
        return self.result.clustering if self.result else None

    @property
    def names(self) -> dict[int, str]:
        return self.placement.names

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

    def project_maker(self, view: ViewState) -> Callable[[Progress], Project]:
        """The work as it stands, for another thread. That finishes a run that is under way."""
        table, edits, answer, stale = self.table, self.edits, self._answer, self.stale
        running = self.runner.busy or edits.saved is not None

        def make(progress: Progress) -> Project:
            if answer and not stale:
                return answer.as_project(edits, view, progress)
            if table and running:
                with suppress(GridLensError):  # the settings and names are saved all the same
                    found = find_answer(table, edits, progress, answer)
                    return found.as_project(edits, view, progress)
            return replace(Project(**vars(edits)), saved=None)

        return make

    def analysis(self, view: ViewState) -> Analysis:
        """The result as it stands, for another thread to export."""
        if self.stale or self._answer is None:
            raise GridLensError("The result is out of date. Export it once the run has finished.")
        return Analysis(self._answer, Project(**vars(self.edits), view=view), self.placement, {})

    def start(self, table: Table, edits: Edits, points: Answer | None) -> None:
        """Replace the open work. Without points, the user has yet to choose columns."""
        self.runner.cancel()
        self.history.clear()
        self.export_folder = None
        self.started.emit()
        self._open(table, edits, points)
        if points:
            self._update()

    def reload(self, table: Table, edits: Edits, points: Answer | None) -> None:
        """Go on with the source as it is now. This can be undone."""
        self._exchange(tr("Reload the file"), table, edits, points)

    def turn(self, table: Table, edits: Edits) -> None:
        """To another part of a series. That can be undone, but leaves nothing to save."""
        saved, text = not self.unsaved, tr("Turn to another part")
        if table is self.table:
            self._push(text, edits)
        else:
            self._exchange(text, table, edits, None)
        if saved:
            self.history.setClean()

    def put(self, text: str, edits: Edits) -> None:
        self._push(text, edits)

    def draw(self, text: str, table: Table, stroke: int) -> None:
        """Go on with other points in the drawing. The parts of one stroke are undone together."""
        assert self.table
        undo = partial(self._redraw, self.table, self.edits)
        redo = partial(self._redraw, table, replace(self.edits, saved=None))
        self.history.push(_Change(text, undo, redo, f"stroke {stroke}", math.inf))

    def _redraw(self, table: Table, edits: Edits) -> None:
        self.table, self.edits, answer = table, edits, self._answer
        if self.blank:
            self.runner.cancel()
            self._open(table, edits, None)
            return
        # A run that is under way finishes, or none would while the pointer moves.
        self._run(lambda progress: find_answer(table, edits, progress, answer), patient=True)
        self.stale_changed.emit()
        self.edited.emit()

    def _exchange(self, text: str, table: Table, edits: Edits, points: Answer | None) -> None:
        assert self.table
        fresh = [points]  # for the first time only, so that the history holds no points

        def swap(table: Table, edits: Edits) -> None:
            if self.table and self.table.names != table.names:
                self.started.emit()
            self._open(table, edits, fresh.pop() if fresh else None)
            self._update()

        undo, redo = partial(swap, self.table, self.edits), partial(swap, table, edits)
        self.history.push(_Change(text, undo, redo))

    def change(self, text: str, gesture: str = "", **recipe: Any) -> None:
        """Change fields of the recipe. `text` names the change in the Edit menu."""
        self._push(text, replace(self.edits, recipe=replace(self.recipe, **recipe)), gesture)

    def change_membership(self, name: str, value: Any) -> None:
        membership = replace(self.edits.membership, **{name: value or None})
        self._push(tr("Core members"), replace(self.edits, membership=membership), name)

    def change_layer_option(self, name: str, value: Any) -> None:
        options = replace(self.edits.layer_options, **{name: value or None})
        self._push(tr(options.kinds()[name].label), replace(self.edits, layer_options=options))

    def select(self, region: Region | None) -> None:
        self._push(tr("Selection"), replace(self.edits, selection=region))

    def narrow_to_selection(self) -> None:
        if region := self.edits.selection:
            recipe = replace(self.recipe, within=(*self.recipe.within, region))
            self._push(
                tr("Cluster only the selection"), replace(self.edits, recipe=recipe, selection=None)
            )

    def use_all_rows(self) -> None:
        self.change(tr("Back to all rows"), within=(), where=())

    def correct(self, correction: Correction) -> None:
        def change(edits: Edits, _: Progress) -> Edits:
            corrections = (*edits.recipe.corrections, correction)
            return replace(edits, recipe=replace(edits.recipe, corrections=corrections))

        self.attempt(correction.title, change, partial(self.news.emit, correction.title))

    def discard_corrections(self) -> None:
        self.change(tr("Discard all edits"), corrections=())

    def discard_set_aside(self) -> None:
        idle = self.result.set_aside if self.result else ()
        kept = tuple(one for one in self.recipe.corrections if one not in idle)
        self.change(tr("Discard edits"), corrections=kept)

    def attempt(
        self, text: str, change: Callable[[Edits, Progress], Edits], done: Callable[[], object]
    ) -> None:
        """Change the recipe, drop any tags that `change` drops, and clear the selection.

        The result is found first, so that a change that fails leaves nothing to undo.
        """
        table, before, previous = self.table, self.edits, self._answer
        assert table

        def find(progress: Progress) -> Answer:
            answer = find_answer(table, edits := change(before, progress), progress, previous)
            return replace(answer, edits=replace(edits, recipe=answer.bound(edits.recipe)))

        def accept(answer: Answer) -> None:
            dropped = set(before.tags) - set(answer.edits.tags)
            tags = tuple(tag for tag in self.edits.tags if tag not in dropped)
            self._push(
                text, replace(self.edits, recipe=answer.edits.recipe, tags=tags, selection=None)
            )
            self._accept(answer)
            done()

        self._run(find, accept)

    def tag(self, label: int, **changes: Any) -> None:
        """Set a cluster's `name`, or whether it is `hidden`."""
        old = self.placement.placed.get(label)
        new = replace(old or Tag(), **changes)
        if new != (old or Tag()):
            self._put_tag(tr("Name or hide a cluster"), label, new, old)

    def place(self, tag: Tag, label: int) -> None:
        """Give an unplaced tag a home. A name that it displaces is unplaced in its turn."""
        old = self.placement.placed.get(label)
        if old and not (old.name and tag.name):
            both = Tag(name=old.name or tag.name, hidden=old.hidden or tag.hidden)
            self._put_tag(tr("Place a name"), label, both, tag, old)
        else:
            self._put_tag(tr("Place a name"), label, tag, tag)

    def discard(self, tag: Tag) -> None:
        self._push(tr("Discard a name"), self.edits.with_tag(Tag(), tag))

    def rerun(self) -> None:
        """A project's labels give way to a new run only here, or by a change of the recipe."""
        if self.edits.series.packed or (self.edits.saved and (self.stored or not self._has_run)):
            self._push(tr("Run again"), self.edits.afresh())
        else:
            self._update()

    def _put_tag(self, text: str, label: int, new: Tag, *replaced: Tag | None) -> None:
        """It belongs to the points that the cluster has now."""
        assert self._answer and self._answer.matcher and self.clustering
        if not self.clustering.sizes[label]:
            self.news.emit(tr("A name belongs to points, and this cluster has none here."))
            return
        new = replace(new, fingerprint=self._answer.matcher.fingerprint(label), number=None)
        self._push(text, self.edits.with_tag(new, *replaced))

    def _open(self, table: Table, edits: Edits, points: Answer | None) -> None:
        self.table, self.edits, self._answer, self._has_run = table, edits, points, False
        self.placement = Placement()
        self.selection.drop()
        self.opened.emit()
        self.edited.emit()
        self._announce_result()

    def _update(self) -> None:
        table, edits, answer = self.table, self.edits, self._answer
        if table and self.stale:
            self._run(lambda progress: find_answer(table, edits, progress, answer))
        elif answer and self.retracing:
            self._run(partial(retrace, answer))
        else:
            self.runner.cancel()

    def _run(
        self,
        find: Callable[[Progress], Answer],
        accept: Callable[[Answer], None] | None = None,
        patient: bool = False,
    ) -> None:
        def work(progress: Progress) -> Answer:
            answer = find(progress)
            # These are lazy, and the window must not wait for them.
            _ = [(one.trace.steps, one.trace.chapters) for one in answer.result.outcomes]
            _ = answer.matcher and answer.matcher.sample
            return answer

        (self.runner.follow if patient else self.runner.replace)(work, accept or self._accept)

    def _push(self, text: str, edits: Edits, gesture: str = "") -> None:
        if edits != self.edits:
            undo, redo = partial(self._apply, self.edits), partial(self._apply, edits)
            self.history.push(_Change(text, undo, redo, gesture))

    def _apply(self, edits: Edits) -> None:
        was_stale, before, self.edits = self.stale, self.edits, edits
        if (edits.recipe, edits.saved, self.stale) != (before.recipe, before.saved, was_stale):
            self._update()
            self.stale_changed.emit()
        if edits.tags != before.tags:
            self._place_tags()
            self.tags_changed.emit()
        if edits.membership != before.membership:
            self.membership_changed.emit()
        if (edits.layer_options, edits.underlays) != (before.layer_options, before.underlays):
            self.layer_options_changed.emit()
        if edits.selection != before.selection:
            self._select_points()
            self.selection.changed.emit()
        self.edited.emit()

    def _accept(self, answer: Answer) -> None:
        self._answer, self._has_run = answer, True
        self._update()  # a name may have been given meanwhile, or saved labels want their steps
        self._announce_result()

    def _announce_result(self) -> None:
        self._place_tags()
        self._select_points()
        self.result_changed.emit()
        self.stale_changed.emit()

    def _place_tags(self) -> None:
        if self._answer and self._has_run:
            self.placement = self._answer.placement(self.edits)

    def _select_points(self) -> None:
        dataset, region = self.dataset, self.edits.selection
        if dataset and region:
            self.selection.want((dataset, region), lambda task: dataset.select(region, task))
        else:
            self.selection.drop()


class _Change(QUndoCommand):
    def __init__(
        self,
        text: str,
        undo: Callable[[], None],
        redo: Callable[[], None],
        gesture: str = "",
        pause: float = GESTURE_SECONDS,
    ) -> None:
        super().__init__(text)
        self._pause = pause
        self._undo, self._redo, self._gesture, self._time = undo, redo, gesture, time.monotonic()

    def redo(self) -> None:
        self._redo()

    def undo(self) -> None:
        self._undo()

    def id(self) -> int:
        return 1 if self._gesture else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, _Change)
        if other._gesture != self._gesture or other._time - self._time > self._pause:
            return False
        self._redo, self._time = other._redo, other._time
        return True
