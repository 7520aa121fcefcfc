"""How the document is shown: everything that goes into the scene, and is not undone."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import cast

import numpy as np
from PySide6.QtCore import QObject, Signal

from gridlens.desktop.model.comparison import Comparing
from gridlens.desktop.model.document import Document
from gridlens.desktop.model.inspection import Inspection
from gridlens.desktop.model.playback import Playback
from gridlens.desktop.runner import Derived, Jobs
from gridlens.engine.arrays import ByteArray, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.drawing import BLANK, NAMES
from gridlens.engine.data.plane import axes_of, is_brightness, on_columns
from gridlens.engine.methods.marks import Layer, Marks, PointMarks
from gridlens.engine.methods.method import Boundary
from gridlens.engine.project.edits import ViewState
from gridlens.engine.render.backdrop.placing import Backdrop, Site, backdrop_of, site_of
from gridlens.engine.render.figure_options import FigureOptions
from gridlens.engine.render.heat_colours import Measure
from gridlens.engine.render.scene import Colouring, ColouringKind, Scene, column_colouring, scene_of
from gridlens.engine.render.three_d.camera import Camera
from gridlens.engine.render.view import View
from gridlens.engine.results.outlines.polygons import Outlines, trace_outlines
from gridlens.engine.results.result import Result

ColourBy = ColouringKind | int  # a number is a column

INSPECTED = Layer("inspected", "Inspected point", "The point that you clicked.", "ring", "strong")
NOTICED = Layer("noticed", "Rows in the notice", "The rows that a notice names.", "ring", "red")
DIFFERING = Layer(
    "differing", "Differs", "Points that the two sides put in different clusters.", "dot", "strong"
)


class Presentation(QObject):
    changed = Signal()  # anything in the scene
    options_changed = Signal()  # axes or colouring
    result_changed = Signal()  # the document's, once everything here has followed it
    colours_changed = Signal()
    highlight_changed = Signal()
    zoom_to_points = Signal(object)
    zoom_to_cluster = Signal(int)
    zoom_to_view = Signal(object)

    def __init__(self, document: Document, jobs: Jobs) -> None:
        super().__init__(document)
        self.document = document
        self.playback = Playback(document)
        self.inspection = Inspection(document, jobs)
        self.comparing = Comparing(document, jobs)
        self.dark = False
        self.heat_measure: Measure = "median"
        self.cluster_colours: ByteArray = np.empty((0, 3), np.uint8)  # as the canvas chose them
        self._column_colouring: Derived[Colouring] = Derived(jobs)
        self._outlines: Derived[Outlines] = Derived(jobs)
        self._plane: Derived[Dataset] = Derived(jobs)
        self.backdrop: Derived[Backdrop] = Derived(jobs)
        self._beneath: tuple[Site | None, Backdrop] = None, Backdrop()  # until the next is ready
        self._failed = jobs.failed
        self.backdrop.changed.connect(self._receive_backdrop)
        self._plane.changed.connect(self._derive_backdrop)
        self._plane.changed.connect(self.changed)
        self._plane.changed.connect(self._restore_range)
        self.chosen: tuple[int, ...] = ()  # clusters
        self._noticed: Int64Array | None = None
        self._lit: tuple[Marks, ...] = ()
        self._start_afresh()
        self.playback.changed.connect(self._forget_lit)
        document.started.connect(self._start_afresh)
        document.opened.connect(self._stop_comparing)
        document.result_changed.connect(self._follow_result)
        document.tags_changed.connect(self.changed)
        document.membership_changed.connect(self.changed)
        document.layer_options_changed.connect(self._options_changed)
        parts = (self.playback, self.inspection, self.comparing)
        for part in (*parts, document.selection, self._column_colouring, self._outlines):
            part.changed.connect(self.changed)

    def _start_afresh(self) -> None:
        self.axes = (0, 1)  # among the clustered columns
        self.columns: tuple[int, int] | None = None  # of the table, shown in their place
        self.reversed = (False, False)
        self.z_column: int | None = None  # of the table; with one, the view has three dimensions
        self.camera = Camera()
        self.colour_by: ColourBy = "cluster"
        self.layers: dict[str, bool] = {}
        self.figure = FigureOptions()  # as last exported
        self._restoring: ViewState | None = None
        self._range: View | None = None  # a project's, until its columns are on show

    @property
    def highlighted(self) -> int | None:
        return self.chosen[0] if self.chosen else None

    @property
    def shown_columns(self) -> tuple[int, int]:
        dataset, (x, y) = self.document.dataset, self.axes
        return self.columns or ((dataset.columns[x], dataset.columns[y]) if dataset else (0, 1))

    @property
    def spare_columns(self) -> list[int]:
        """Those that could be the third axis, the clustered ones first."""
        if (dataset := self.document.dataset) is None:
            return []
        known = dict.fromkeys(
            [*dataset.columns, *sorted(dataset.table.numeric + dataset.table.dated)]
        )
        return [one for one in known if one not in self.shown_columns]

    @property
    def z_axis(self) -> int | None:
        """Among the columns of `plane`."""
        if self.z_column is None:
            return None
        shown, axes = self.plane()
        others = (axis for axis in range(shown.points.shown.shape[1]) if axis not in axes)
        return next((axis for axis in others if shown.columns[axis] == self.z_column), None)

    @property
    def drawable(self) -> bool:
        """Whether this is a drawing, and a place in the picture is its own x and y."""
        if not self.document.edits.drawn or (dataset := self.document.dataset) is None:
            return self.document.edits.drawn
        space = dataset.points.space
        plain = space.transforms == ("none", "none") and space.units == (1, 1)
        return plain and not space.geographic and self.shown_columns == (0, 1)

    def plane(self) -> tuple[Dataset, tuple[int, int]]:
        """The points as they are drawn, and their axes. Other columns take a moment to read."""
        assert self.document.dataset
        other = self._plane.value
        return (other, (0, 1)) if other else (self.document.dataset, self.axes)

    def scene(self) -> Scene | None:
        document = self.document
        if document.dataset is None or document.result is None:
            blank = Scene(Result(BLANK), reversed=self.reversed, titles=NAMES, dark=self.dark)
            return blank if document.edits.drawn else None
        by = self.colour_by
        colouring = self._column_colouring.value if isinstance(by, int) else Colouring(by)
        return scene_of(
            document.result,
            *self.plane(),
            reversed=self.reversed,
            z_axis=self.z_axis,
            camera=self.camera,
            stepping=self.playback.outcome,
            step=self.playback.step if self.playback.step < self.playback.last else None,
            asking=self.playback.asking,
            colouring=colouring or Colouring(),
            layers=dict(self.layers),
            names=document.names,
            hidden=document.placement.hidden,
            min_strength=document.edits.membership.min_strength,
            highlighted=self.highlighted,
            chosen=self.chosen,
            selection=document.selection.value,
            extra=self._extra_marks(),
            outlines=self._outlines.value,
            backdrop=self._beneath[1].parts,
            dark=self.dark,
        )

    @property
    def pinned_step(self) -> int | None:
        """A pinned run keeps pace: it is as far through its steps as the current one."""
        playback, other = self.playback, self.comparing.value
        pinned = other.result.clustering if other else None
        if pinned is None or playback.outcome is not self.document.clustering:
            return None
        last = pinned.trace.steps - 1
        if not last or playback.step == playback.last:
            return None
        return playback.step * last // playback.last

    def other_scene(self) -> Scene | None:
        """The other side of a comparison."""
        other, dataset = self.comparing.value, self.document.dataset
        if other is None or dataset is None:
            return None
        return scene_of(
            other.result,
            *self.plane(),
            reversed=self.reversed,
            z_axis=self.z_axis,
            camera=self.camera,
            step=self.pinned_step,
            colouring=other.colouring,
            backdrop=self._beneath[1].parts,
            layers=dict(self.layers),
            dark=self.dark,
        )

    def view_state(self, shown: View | None = None) -> ViewState:
        """What a project keeps of the presentation."""
        scene, by = self.scene(), self.colour_by
        if scene is None:
            return ViewState()
        colouring: ColouringKind = by if isinstance(by, str) else "categories"
        if (table := self.document.table) and by in table.numeric + table.dated:
            colouring = "numbers"
        return ViewState(
            axes=self.axes,
            columns=self.columns,
            reversed=self.reversed,
            z_column=self.z_column,
            camera=self.camera,
            range=shown,
            colouring=colouring,
            colour_column=by if isinstance(by, int) else None,
            layers=dict(self.layers),
            outlines=self.layers.get("outlines", False),
            stepping="boundary" if isinstance(scene.stepping, Boundary) else None,
            step=self._restoring.step if self._restoring else scene.step,
            figure=self.figure,
        )

    def restore(self, state: ViewState) -> None:
        """Call it just after the project is opened. Its step waits for a result with steps."""
        self.axes, self._restoring = state.axes, state
        self.columns, self.reversed = cast("tuple[int, int] | None", state.columns), state.reversed
        self.z_column, self.camera = cast("int | None", state.z_column), state.camera
        self.figure = state.figure
        self.layers = {**state.layers, "outlines": state.outlines}
        by_column = state.colouring in ("numbers", "categories")
        column = state.colour_column
        self.colour_by = column if by_column and isinstance(column, int) else state.colouring
        self._options_changed()
        self._range = View(*state.range) if state.range else None
        self._restore_range()

    def _restore_range(self) -> None:
        if self._range and (self._other_columns() is None or self._plane.value):
            view, self._range = self._range, None
            self.zoom_to_view.emit(view)

    def set_axes(self, axes: tuple[int, int]) -> None:
        self.axes, self.columns = axes, None
        self._options_changed()

    def show_columns(self, columns: tuple[int, int]) -> None:
        """A column that stays on show keeps its direction."""
        falling = dict(zip(self.shown_columns, self.reversed, strict=True))
        if self.z_column in columns:  # they change places
            falling[self.z_column] = self.camera.reversed
            self.z_column = next(one for one in self.shown_columns if one not in columns)
            self.camera = replace(self.camera, reversed=falling[self.z_column])
        table, (across, up) = self.document.table, columns
        assert table
        self.reversed = falling.get(across, False), falling.get(up, is_brightness(table, up))
        self.columns, self._range = columns, None
        self._options_changed()

    def show_map(self) -> None:
        self.reversed = (False, False)
        self.set_axes((0, 1))

    def show_third(self, column: int | None) -> None:
        """None makes the picture flat."""
        self.z_column, self._range = column, None
        self.camera = Camera(self.camera.azimuth, self.camera.elevation)
        self._options_changed()

    def set_three_d(self, on: bool) -> None:
        """A map is flat, so three of its columns are turned in its place."""
        if on and self.document.dataset and self.document.dataset.wide:
            self.columns = self.shown_columns
        self.show_third(next(iter(self.spare_columns), None) if on else None)

    def set_camera(self, camera: Camera) -> None:
        self.camera = camera
        self.changed.emit()

    def set_reversed(self, side: int, on: bool) -> None:
        if side == 2:
            self.camera = replace(self.camera, reversed=on)
        else:
            self.reversed = (self.reversed[0], on) if side else (on, self.reversed[1])
        self._options_changed()

    def set_colour_by(self, by: ColourBy) -> None:
        self.colour_by = by
        self._options_changed()

    def set_heat_measure(self, measure: Measure) -> None:
        self.heat_measure = measure
        self.colours_changed.emit()

    def set_layer(self, key: str, on: bool) -> None:
        self.layers[key] = on
        self._options_changed()

    def set_dark(self, dark: bool) -> None:
        self.dark = dark
        self.changed.emit()

    def set_cluster_colours(self, colours: ByteArray) -> None:
        self.cluster_colours = colours
        self.colours_changed.emit()

    def highlight(self, label: int | None) -> None:
        self.choose(() if label is None else (label,))

    def choose(self, labels: tuple[int, ...]) -> None:
        if labels != self.chosen:
            self.chosen = labels
            self.highlight_changed.emit()
            self.changed.emit()

    def point_out(self, points: Int64Array | None) -> None:
        """Ring these points, and bring them into view."""
        self._noticed = points
        self.changed.emit()
        if points is not None:
            self.zoom_to_points.emit(points)

    def light(self, marks: tuple[Marks, ...]) -> None:
        """Show where a number of the current step comes from."""
        if marks != self._lit:
            self._lit = marks
            self.changed.emit()

    def _forget_lit(self) -> None:
        self._lit = ()

    def _stop_comparing(self) -> None:
        self.comparing.against = None

    def _follow_result(self) -> None:
        dataset = self.document.dataset
        if dataset and max(self.axes) >= dataset.points.shown.shape[1]:
            self.axes = (0, 1)
        if self.colour_by == "boundary" and self.document.recipe.boundary is None:
            self.colour_by = "cluster"
        found = self.document.clustering
        if self.colour_by == "strength" and not (self.document.stale or (found and found.strength)):
            self.colour_by = "cluster"
        self.chosen, self._noticed = (), None
        self._forget_lit()
        self.playback.reset()
        if self._restoring and (result := self.document.result) and result.outcomes:
            state = self._restoring
            self._restoring = state if self.document.retracing else None
            self.playback.reset(
                result.boundary if state.stepping == "boundary" else None, state.step
            )
        self.inspection.refresh()
        self.comparing.refresh()
        self._derive()
        self.result_changed.emit()
        self.changed.emit()

    def _options_changed(self) -> None:
        self._derive()
        self.options_changed.emit()
        self.changed.emit()

    def _derive(self) -> None:
        dataset, found = self.document.dataset, self.document.clustering
        if dataset and self.columns and (own := axes_of(dataset, self.columns)):
            self.axes, self.columns = own, None
        if dataset and dataset.wide and self.columns is None:
            self.z_column = None
        if dataset and self.z_column is not None and self.z_column not in self.spare_columns:
            self.z_column = next(iter(self.spare_columns), None)
        if dataset and (columns := self._other_columns()):
            self._plane.want((dataset, columns), partial(on_columns, dataset, columns))
        else:
            self._plane.drop()
        self._derive_backdrop()
        by, axes = self.colour_by, self.axes
        if dataset and isinstance(by, int):
            work = partial(
                column_colouring, dataset, by, by in dataset.table.numeric + dataset.table.dated
            )
            self._column_colouring.want((dataset, by), work)
        else:
            self._column_colouring.drop()
        if (
            dataset
            and found
            and self.layers.get("outlines")
            and not self.columns
            and self.z_column is None
        ):
            fill = self.document.edits.layer_options.fill_holes
            trace = partial(trace_outlines, Result(dataset.points, found), axes, fill_holes=fill)
            self._outlines.want((found, axes, fill), trace)
        else:
            self._outlines.drop()

    def _other_columns(self) -> tuple[int, ...] | None:
        """The columns on show, unless all of them are clustered ones."""
        dataset = self.document.dataset
        columns = tuple(one for one in (*self.shown_columns, self.z_column) if one is not None)
        if dataset and dataset.wide:
            return columns if self.columns else None
        return None if dataset and set(columns) <= set(dataset.columns) else columns

    def backdrop_maker(self) -> Callable[[Progress], Backdrop]:
        dataset, edits = self.document.dataset, self.document.edits
        assert dataset
        return partial(
            backdrop_of, *self.plane(), dataset, edits.layer_options.crs, edits.underlays
        )

    def _derive_backdrop(self) -> None:
        dataset, edits = self.document.dataset, self.document.edits
        site = site_of(*self.plane(), dataset, edits.layer_options.crs) if dataset else None
        if site and (self.z_column is not None or not (site.crs or edits.underlays)):
            site = None
        if site != self._beneath[0]:
            self._beneath = site, Backdrop()
        if site:
            self.backdrop.want((self.plane(), site, edits.underlays), self.backdrop_maker())
        else:
            self.backdrop.drop()

    def _receive_backdrop(self) -> None:
        if made := self.backdrop.value:
            earlier, self._beneath = self._beneath[1], (self._beneath[0], made)
            for problem in made.problems:
                if str(problem) not in map(str, earlier.problems):
                    self._failed.emit(problem)
            self.changed.emit()

    def _extra_marks(self) -> tuple[Marks, ...]:
        marks: list[Marks] = []
        if (other := self.comparing.value) and self.playback.step == self.playback.last:
            marks.append(PointMarks(DIFFERING, other.comparison.differing))
        if self._noticed is not None:
            marks.append(PointMarks(NOTICED, self._noticed))
        if findings := self.inspection.value:
            marks.extend(mark for _, why in findings.explanations for mark in why.marks)
        if self.inspection.point is not None:
            marks.append(PointMarks(INSPECTED, np.array([self.inspection.point])))
        return (*marks, *self._lit)
