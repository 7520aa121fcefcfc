"""The document shows one part of a series. This runs its recipe on all of them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
from PySide6.QtCore import QObject, Signal

from gridlens.desktop.model.document import Document
from gridlens.desktop.runner import Derived, Jobs
from gridlens.engine.analysis import Analysis
from gridlens.engine.arrays import ByteArray, FloatArray
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.table import Table
from gridlens.engine.project.edits import Project, ViewState
from gridlens.engine.project.parts import Packed, Part, Series, by_column
from gridlens.engine.recipe import name_or_index
from gridlens.engine.render.colours import cluster_colours
from gridlens.engine.render.scene import Scene
from gridlens.engine.series import FAILURES, PartResult, Task, failure, result_of, tasks_of

SKETCHED = 4000  # points in a part's picture
NOISE_INK = (150, 150, 150, 70)  # reads on both themes


@dataclass(frozen=True, eq=False)
class Entry:
    part: Part
    result: PartResult
    digest: str = ""  # of its file
    sketch: tuple[FloatArray, ByteArray] | None = None  # some points, and their RGBA
    packed: Packed | None = None


class SeriesModel(QObject):
    changed = Signal()

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__(document)
        self.document = document
        self.opened: WeakValueDictionary[Path, Table] = WeakValueDictionary()
        self._run: Derived[Entry | None] = Derived(jobs)  # None follows the last part
        self._earlier: list[Entry] = []
        self._known: dict[object, tuple[Project, Entry]] = {}
        self._inputs: object = None
        self._division: object = None
        self._run.changed.connect(self.changed)
        document.opened.connect(self._note_table)
        document.edited.connect(self._follow)
        document.runner.busy_changed.connect(self._follow)

    @property
    def active(self) -> bool:
        return bool(self.document.edits.series.files or self.document.recipe.part)

    @property
    def shown(self) -> Part:
        document = self.document
        assert document.table
        return document.edits.series.part_of(document.table, document.recipe)

    @property
    def done(self) -> list[Entry]:
        """The parts that have been run as the recipe now stands."""
        return [one for one in self._run.items if one]

    @property
    def complete(self) -> bool:
        return bool(self._run.items) and self._run.items[-1] is None

    @property
    def entries(self) -> list[Entry]:
        """Those that are done and, until the rest are, their earlier results."""
        done, keys = self.done, {one.part.key for one in self.done}
        return done + [
            one for one in self._earlier if not self.complete and one.part.key not in keys
        ]

    @property
    def project(self) -> Project:
        return Project(**vars(self.document.edits))

    def runs(self) -> Callable[[Progress], Iterator[Entry]]:
        """The series as it stands, for another thread. A part that is known is not run again."""
        table, project = self.document.table, self.project
        known, opened = self._known, dict(self.opened)
        assert table

        def run(progress: Progress) -> Iterator[Entry]:
            for task in tasks_of(table, project, progress, opened=opened):
                labels = Series(packed=task.project.series.packed)
                own = replace(task.project, series=labels, selection=None, view=ViewState())
                key = task.part.key, task.table and (task.table.digest, task.table.reading)
                if task.error or key not in known or known[key][0] != own:
                    known[key] = own, _entry(task, progress)
                yield known[key][1]

        return run

    def project_maker(self, view: ViewState) -> Callable[[Progress], Project]:
        """As the document's, with the results of all the parts."""
        make, run = self.document.project_maker(view), self.runs() if self.active else None

        def whole(progress: Progress) -> Project:
            entries = run(progress) if run else ()
            return make(progress).with_parts(one.packed for one in entries if one.packed)

        return whole

    def _note_table(self) -> None:
        table = self.document.table
        assert table
        if table.source:
            earlier, self.opened[table.source] = self.opened.get(table.source), table
            stale = (
                e for e in self.done if e.part.source == table.source and e.digest != table.digest
            )
            if earlier not in (None, table) or any(stale):  # it was read afresh
                self._inputs = None

    def _follow(self) -> None:
        document, table = self.document, self.document.table
        if table is None or not (self.active or self._division):
            return
        named = self.project.map_columns(partial(name_or_index, table))
        files, part = named.series.files, named.recipe.part
        blank = Part("/", filter=part and by_column(part.column))
        division = (files or table, blank) if self.active else None
        # With every part's own edits set aside, it is the same whichever part is on show.
        inputs = division, named.turned(self.shown, blank), document.edits.saved
        if inputs != self._inputs:
            self._earlier = self.entries if division == self._division else []
            self._known = self._known if division == self._division else {}
            self._inputs, self._division = inputs, division
            self._run.drop()
        if self.active and not document.runner.busy:  # the part on show comes first
            run = self.runs()
            self._run.want_each(inputs, lambda progress: _closed(run(progress)))
        self.changed.emit()


def _closed(entries: Iterator[Entry]) -> Iterator[Entry | None]:
    yield from entries
    yield None


def _entry(task: Task, progress: Progress) -> Entry:
    digest = task.table.digest if task.table else ""
    try:
        done = task.analyse(progress)
        result = result_of(task.name, done, progress)
        return Entry(task.part, result, digest, _sketch(done), done.packed(progress))
    except FAILURES as error:
        return Entry(task.part, failure(task.name, error), digest)


def _sketch(done: Analysis) -> tuple[FloatArray, ByteArray]:
    points, found = done.dataset.points, done.result.clustering
    some = np.setdiff1d(done.dataset.table.sample_rows(len(points), SKETCHED), points.bulk.far)
    labels = found.labels[some] if found else np.full(len(some), -1)
    colours = np.insert(cluster_colours(Scene(done.result)), 3, 255, axis=1)
    inks = np.vstack([colours, np.array(NOISE_INK, np.uint8)])
    order = np.argsort(labels >= 0, kind="stable")  # clusters are drawn over noise
    places = points.shown[some[order], :2]
    if points.space.geographic:  # degrees of longitude shrink towards the poles
        places[:, 0] *= np.cos(np.radians(np.median(places[:, 1])))
    return places, inks[labels[order]]
