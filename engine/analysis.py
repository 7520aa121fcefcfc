"""A whole job on one file, as the window and the batch command do it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array
from gridlens.engine.compute.memo import once
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.place import LayerOptions, check_crs
from gridlens.engine.data.plane import is_brightness, on_columns
from gridlens.engine.files.table import Table
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Boundary, Clustering, Level
from gridlens.engine.pipeline import export_labels
from gridlens.engine.project.edits import Answer, Project, ViewState, find_answer, retrace
from gridlens.engine.project.parts import Packed
from gridlens.engine.project.store import (
    Seen,
    is_project,
    open_project,
    pack,
    save_project,
    spare_files,
    spare_source,
)
from gridlens.engine.recipe import (
    Recipe,
    choices_of,
    map_columns,
    recipe_from_choices,
    resolved_recipe,
    with_column_set,
)
from gridlens.engine.render.backdrop.underlay import underlays_of
from gridlens.engine.render.figure_options import FIGURE_CHOICES, with_options
from gridlens.engine.render.three_d.camera import AZIMUTH, ELEVATION, Camera
from gridlens.engine.results.corrections import parse_corrections
from gridlens.engine.results.overlap import ABSENT
from gridlens.engine.results.result import Result
from gridlens.engine.results.stability import is_unsteady
from gridlens.engine.results.strength import (
    STRENGTHS,
    Membership,
    core_of,
    percents_of,
    require_strength,
)
from gridlens.engine.results.tags import Placement
from gridlens.engine.settings import Choice, Number

if TYPE_CHECKING:  # these need shapely, which a plain run never imports
    from gridlens.engine.render.heat_colours import Measure
    from gridlens.engine.render.scene import Scene
    from gridlens.engine.render.view import View
    from gridlens.engine.results.differences import Differences
    from gridlens.engine.results.outlines.polygons import Outlines

AnyPath = str | PathLike[str]

_DISPLACED = {  # by a new choice: the one of a project's that cannot stand beside it
    "cells": "cell_size",
    "cell_size": "cells",
    "boundary_cells": "boundary_cell_size",
    "boundary_cell_size": "boundary_cells",
    "time": "time_window",
}
MEASURE = Choice("Heat map", "What the colours of the heat map show.", ("median", "separation"))
REVERSE = Choice("Reverse", "The axes whose values fall.", ("x", "y", "both", "z", "none"))


def analyse(
    path: Any, *, rerun: bool = False, progress: Progress = UNWATCHED, **choices: Any
) -> Analysis:
    """Read a table, or a saved project, and label its rows. Whatever is left out is guessed.

    In place of a path, give a pandas or polars frame, or an array with a row for each point.

    method
        "auto" (the default), "hotspots", "gecm", "grpc", "dbscan" or None, with its settings by
        name. A length is a number in the coordinates' own unit, or text such as "30 m".
    boundary
        True or "robust", or "bgn", with its settings as `boundary_reach` and so on.
    columns, weight, time
        Names, or indices from 0. `columns` may be "all" measurements, or a cytometer's "markers".
        More than six are clustered as they are by Auto, and on their map by any other method.
    within
        A `Region` or several. Only the rows inside all of them take part.
    where
        A condition such as "mag > 2", or several. Only the rows that pass all of them take part.
    apply
        The path of a project, whose clusters and names label these rows in place of a method.
    edits
        Corrections in order, such as ["merge 1 2", "split 0"]. They follow a project's own.
    axes, reverse
        The two columns of a figure, clustered or not, and "x", "y" or "both" for axes that fall.
    z_axis, turn
        A third column for a figure in 3-D, which `reverse="z"` makes fall, and the azimuth and
        the elevation that it is seen from, in degrees.
    underlay
        A GIS layer or an image to draw beneath the points: a path or an `Underlay`, or several.
    figure_width, figure_title, ...
        The options of `save_figure`, for a saved project to keep.
    min_strength, strength
        Show and export only the members that are at least so strong, and export their strength.
    crs, fill_holes
        The reference system of exported layers, such as "EPSG:25833", and outlines without holes.
    geographic, scale, cosine, transforms, cofactor
        How columns become distances.
    map, export_map
        The map of more than six columns, "neighbours" or "components", and True to export it.
    unit, time_window
        The coordinates' unit where the file states none, and the span that is near, as in "2 d".
    keep_placeholders
        Take values such as a far, repeated -9999 as positions, and do not skip their rows.
    encoding, separator, decimal, skip, header, sheet, layer, dates, angles
        How the file is read.
    rerun
        Label a project's rows afresh, also if its source has changed. So does any choice that
        bears on labels, on an unchanged source. Otherwise a project gives the labels that it saved.
    """
    if choices.keys() & {"by", "same_settings"} or _names_several(path):
        raise GridLensError("This is a series, with a result for each part. Use analyse_series.")
    table, project, seen = open_work(path, choices, rerun, progress, lambda table, column: column)
    try:
        return analyse_work(table, project, seen, choices, progress)
    except BaseException:
        table.close()
        raise


def _names_several(path: Any) -> bool:
    return isinstance(path, list | tuple) and bool(path) and isinstance(path[0], str | PathLike)


def analyse_work(
    table: Table, project: Project, seen: Seen, choices: dict[str, Any], progress: Progress
) -> Analysis:
    answer = find_answer(table, project, progress)
    if any(map(choices.get, Membership.kinds())):
        require_strength(answer.result.clustering)
    return Analysis(answer, project, answer.placement(project), seen)


def open_work(
    path: Any,
    choices: dict[str, Any],
    rerun: bool,
    progress: Progress,
    find: Callable[[Table, int | str], int | str],
) -> tuple[Table, Project, Seen]:
    """The choices are laid over a project's own. `find` reads the way that they name columns."""
    from gridlens.engine.files.read import read_table, table_from_frame  # slow to import

    choices, seen = dict(choices), Seen()
    corrections = parse_corrections(choices.pop("edits", None) or ())
    axes, reverse = choices.pop("axes", None), choices.pop("reverse", None)
    z_axis, turn = choices.pop("z_axis", None), choices.pop("turn", None)
    underlays = underlays_of(choices.pop("underlay", None) or ())
    figure = {own: choices.pop(name) for name, own in FIGURE_CHOICES.items() if name in choices}
    members = {name: choices.pop(name) for name in Membership.kinds() if name in choices}
    options = {name: choices.pop(name) for name in LayerOptions.kinds() if name in choices}
    check_crs(LayerOptions(**options).crs)
    membership, on_disk = Membership(**members), isinstance(path, str | PathLike)
    if is_saved := on_disk and is_project(path := Path(path)):
        table, project = open_project(path, None, rerun, progress, seen)
    else:
        project = Project(recipe_from_choices(choices), membership=membership)
        reading = project.recipe.reading
        table = read_table(path, reading, progress) if on_disk else table_from_frame(path, reading)
    try:
        if is_saved and choices:
            recipe = _overridden(project.recipe, choices)
            view = ViewState(figure=project.view.figure)
            project = replace(project.afresh(), recipe=recipe, selection=None, view=view)
        view = replace(project.view, figure=with_options(project.view.figure, figure))
        if z_axis is not None:
            view = replace(view, z_column=table.column(find(table, z_axis)), range=None)
        view = view if turn is None else _with_turn(view, turn)
        corrections = (*project.recipe.corrections, *corrections)
        recipe = with_column_set(replace(project.recipe, corrections=corrections), table)
        project = replace(
            project.afresh() if rerun else project,
            recipe=map_columns(recipe, partial(find, table)),
            view=_with_axes(view, axes, reverse, table, partial(find, table)),
            underlays=underlays or project.underlays,
            membership=replace(project.membership, **members),
            layer_options=replace(project.layer_options, **options),
        )
    except BaseException:
        table.close()
        raise
    return table, project, seen


def _with_axes(
    view: ViewState, axes: Any, reverse: Any, table: Table, find: Callable[[Any], int | str]
) -> ViewState:
    if axes is not None:
        given = axes if isinstance(axes, list | tuple) else ()
        columns: Any = tuple(table.column(find(one)) for one in given)
        if not len(columns) == len(set(columns)) == 2:
            raise GridLensError("The axes must be two different columns.")
        falling = False, is_brightness(table, columns[1])
        view = replace(view, columns=columns, range=None, reversed=falling)
    if reverse is not None:
        reverse = REVERSE.check("reverse", reverse)
        view = replace(view, reversed=(reverse in ("x", "both"), reverse in ("y", "both")))
        view = replace(view, camera=replace(view.camera, reversed=reverse == "z"))
    return view


def _with_turn(view: ViewState, turn: Any) -> ViewState:
    if view.z_column is None:
        raise GridLensError("To turn a figure, name its third axis.")
    if not (isinstance(turn, list | tuple) and len(turn) == 2):
        raise GridLensError("Give the turn as two angles: the azimuth and the elevation.")
    angles = AZIMUTH.check("azimuth", turn[0]), ELEVATION.check("elevation", turn[1])
    return replace(view, camera=Camera(*angles, reversed=view.camera.reversed), range=None)


def _overridden(recipe: Recipe, choices: dict[str, Any]) -> Recipe:
    if choices.keys() & recipe.reading.kinds().keys():
        raise GridLensError("A project says how its file is read, and that cannot be changed.")
    kept: dict[str, Any] = {"corrections": recipe.corrections, "part": recipe.part}
    recipe = replace(recipe, corrections=(), part=None)
    saved = choices_of(recipe)
    if "apply" in choices:
        choices = {"method": None, "columns": None} | choices
        recipe = replace(recipe, time=None, geometry=Geometry())
    for name, part in (("method", "clustering"), ("boundary", "boundary")):
        if name in choices and choices[name] != saved.get(name, ...):
            recipe = replace(recipe, **{part: None})  # type: ignore[arg-type]
    rest = choices_of(recipe)
    for name in choices.keys() & _DISPLACED.keys():
        rest.pop(_DISPLACED[name], None)
    return replace(recipe_from_choices(rest | choices), **kept)


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """Arrays have one entry for each row of the file. Use `with`, or `close`, to free the table."""

    answer: Answer
    project: Project
    placement: Placement
    seen: Seen

    @property
    def dataset(self) -> Dataset:
        return self.answer.dataset

    @property
    def result(self) -> Result:
        return self.answer.result

    @property
    def names(self) -> dict[int, str]:
        """A project's names, by cluster."""
        return self.placement.names

    @property
    def unplaced_names(self) -> list[tuple[str, int | None]]:
        """Those with no clear home, which are not exported, each with its likeliest cluster."""
        return [(tag.name, label) for tag, label in self.placement.unplaced.items() if tag.name]

    @property
    def labels(self) -> Int32Array:
        """Clusters from 0 by falling size, -1 for noise, and -2 for a row that took no part."""
        return self.dataset.per_row(self._clustering().labels, ABSENT)

    @property
    def map(self) -> FloatArray:
        """(rows, 2): where the rows of a wide table are drawn. NaN for a row that took no part."""
        if not self.dataset.wide:
            raise GridLensError("There is no map, because the columns are the axes themselves.")
        return np.column_stack(
            [self.dataset.per_row(one, np.nan) for one in self.result.points.shown.T]
        )

    @property
    def parents(self) -> dict[int, int]:
        """For each cluster that was found inside another, that other one."""
        parents = self._clustering().parents
        pairs = enumerate(() if parents is None else parents.tolist())
        return {label: parent for label, parent in pairs if parent >= 0}

    @property
    def strength(self) -> FloatArray:
        """From 0 for noise to 1, in hundredths. NaN for a row that took no part."""
        percents = percents_of(require_strength(self.result.clustering), UNWATCHED)
        return self.dataset.per_row(STRENGTHS[percents], np.nan)

    @property
    def core(self) -> BoolArray:
        """The rows that are in a cluster, and no weaker than any `min_strength`."""
        found, least = self._clustering(), self.membership.min_strength
        core = core_of(found, least, UNWATCHED) if least else found.labels >= 0
        return self.dataset.per_row(core, False)

    @property
    def membership(self) -> Membership:
        return self.project.membership.on(self.result.clustering)

    @property
    def finding(self) -> str:
        """The kind of structure that the method saw, if it tells."""
        return self._clustering().finding

    @property
    def levels(self) -> tuple[Level, ...]:
        """The values of `detail` at which Auto sees structure, with their numbers of clusters."""
        return self.find_levels(UNWATCHED)

    @property
    def unsteady(self) -> bool:
        """Whether the method finds other clusters on subsamples. This reruns it."""
        return self.test_unsteady(UNWATCHED)

    def find_levels(self, progress: Progress) -> tuple[Level, ...]:
        found = self._found(progress)
        return found.levels(progress) if found.levels else ()

    def test_unsteady(self, progress: Progress) -> bool:
        return is_unsteady(self.result.points, self._found(progress), progress)

    @property
    def coarse(self) -> BoolArray:
        return self.dataset.per_row(self._boundary().coarse, False)

    @property
    def fine(self) -> BoolArray:
        return self.dataset.per_row(self._boundary().fine, False)

    @property
    def noise(self) -> BoolArray:
        """The rows that the boundary method calls noise."""
        return self.dataset.per_row(self._boundary().noise, False)

    @property
    def choices(self) -> dict[str, Any]:
        """Every choice, resolved: `analyse(path, **choices)` gives the same labels."""
        recipe = resolved_recipe(self.dataset, self.result)
        return choices_of(recipe) | self.membership.given() | self.project.layer_options.given()

    @property
    def notices(self) -> tuple[str, ...]:
        notices = (*self.dataset.table.notices, *self.dataset.notices, *self.result.notices)
        notices += self.placement.notices
        return tuple(dict.fromkeys(notice.text for notice in notices))

    def summary(self, progress: Progress = UNWATCHED) -> dict[str, NDArray[Any]]:
        """The cluster table, as a column for each header."""
        from gridlens.engine.results.statistics import cluster_columns, cluster_table

        self._clustering()
        result = self._retraced(progress).result
        table = cluster_table(self.dataset, result, progress, self.project.layer_options.fill_holes)
        return cluster_columns(table, self.names)

    def differences(self, progress: Progress = UNWATCHED) -> dict[str, NDArray[Any]]:
        """What sets each cluster apart: a row for each cluster and each column of numbers."""
        return self._differences(progress).table(self.names)

    def outlines(self, progress: Progress = UNWATCHED) -> list[Any]:
        """A shapely MultiPolygon for each cluster."""
        return list(self._outlines(progress).polygons())

    def export(
        self, path: AnyPath, progress: Progress = UNWATCHED, *, overwrite_source: bool = False
    ) -> list[str]:
        """Write every row, or the core members, with labels. Return the new columns' names."""
        target = Path(path) if overwrite_source else self._target(path)
        options = self.project.layer_options
        return export_labels(
            self.dataset, self.result, target, None, self.names, progress, self.membership, options
        )

    def export_summary(self, path: AnyPath, progress: Progress = UNWATCHED) -> None:
        from gridlens.engine.results.statistics import write_columns

        write_columns(self._target(path), self.summary(progress), progress)

    def export_differences(self, path: AnyPath, progress: Progress = UNWATCHED) -> None:
        from gridlens.engine.results.statistics import write_columns

        write_columns(self._target(path), self.differences(progress), progress)

    def save_heat_map(
        self,
        path: AnyPath,
        progress: Progress = UNWATCHED,
        *,
        cluster: int | None = None,
        measure: Measure = "median",
    ) -> None:
        """PNG, SVG or PDF. With a `cluster`, the columns that set it apart stand beside it."""
        from gridlens.engine.render.heat_map import save_heat_map

        found, measure = self._differences(progress), MEASURE.check("measure", measure)
        if cluster is not None:
            cluster = Number("", "", 0, len(found.sizes) - 1, whole=True).check("cluster", cluster)
        save_heat_map(found, self.names, self._target(path), cluster, measure, progress)

    def export_outlines(self, path: AnyPath, progress: Progress = UNWATCHED) -> None:
        from gridlens.engine.results.outlines.export import export_outlines

        outlines, target = self._outlines(progress), self._target(path)
        crs = self.project.layer_options.crs
        export_outlines(self.dataset, self.result, outlines, target, self.names, progress, crs)

    def save_figure(
        self,
        path: AnyPath,
        size: tuple[int, int] | None = None,
        progress: Progress = UNWATCHED,
        **options: Any,
    ) -> None:
        """PNG, SVG or PDF, by the suffix. A project is drawn as it was last seen and exported.

        size
            In pixels, with text that scales along. Without any size it is 1600 by 1200.
        width, height, dpi, text_size, point_size
            For print: in millimetres, dots per inch and typographic points.
        title, x_title, y_title, legend, theme, ticks, scale_bar, coastlines, borders, numbers
            `legend` is "auto", "right", "below" or "none", and `theme` "light" or "dark".
        selection
            Fade what a project's selection leaves out.
        """
        from gridlens.engine.render.figure import save_figure

        chosen = with_options(self.project.view.figure, options)
        scene, view = saved_scene(self._retraced(progress), self.project, progress)
        save_figure(scene, self._target(path), view, size, progress, chosen)

    def methods_paragraph(self, progress: Progress = UNWATCHED) -> str:
        """The data, filters, method, citation, settings and version, as sentences for a paper."""
        from gridlens.engine.paragraph import methods_paragraph

        least = self.membership.min_strength
        core = int(core_of(self._clustering(), least, progress).sum()) if least else None
        return methods_paragraph(self.dataset, self.result, least, core)

    def with_parts(self, packed: Sequence[Packed]) -> Self:
        """With the results of all the parts of its series, for `save_project`."""
        return replace(self, project=self.project.with_parts(packed))

    def save_project(self, path: AnyPath, progress: Progress = UNWATCHED) -> None:
        project = self.answer.as_project(self.project, self.project.view, progress)
        save_project(Path(path), self.dataset.table, project, progress, self.seen)

    def packed(self, progress: Progress) -> Packed:
        """The result, for the project of a series that this is a part of."""
        project = self.answer.as_project(self.project, self.project.view, progress)
        return pack(self.dataset.table, project, progress)

    def close(self) -> None:
        self.dataset.table.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _target(self, path: AnyPath) -> Path:
        spare_source(self.dataset.table, Path(path))
        spare_files([Path(one.path) for one in self.project.underlays], Path(path))
        return Path(path)

    def _retraced(self, progress: Progress) -> Answer:
        return once(self, "retraced", lambda: retrace(self.answer, progress), progress)

    def _found(self, progress: Progress) -> Clustering:
        """Before any correction, and with all that a run gives, also for a project's labels."""
        return self._retraced(progress).result.unedited.clustering or self._clustering()

    def _clustering(self) -> Clustering:
        found = self.result.clustering
        if found is None:
            raise GridLensError("There are no clusters, because no clustering method was run.")
        return found

    def _differences(self, progress: Progress) -> Differences:
        from gridlens.engine.results.differences import find_differences

        return find_differences(self.dataset, self._clustering(), progress)

    def _boundary(self) -> Boundary:
        if self.result.boundary is None:
            raise GridLensError("There are no boundaries, because no boundary method was run.")
        return self.result.boundary

    def _outlines(self, progress: Progress) -> Outlines:
        from gridlens.engine.results.outlines.polygons import trace_outlines

        self._clustering()
        fill = self.project.layer_options.fill_holes
        return trace_outlines(self.result, self.project.view.axes, progress, fill)


def saved_scene(
    answer: Answer, project: Project, progress: Progress = UNWATCHED
) -> tuple[Scene, View | None]:
    """The picture that a project's view describes."""
    from gridlens.engine.render.backdrop.placing import Backdrop, backdrop_of
    from gridlens.engine.render.scene import Colouring, column_colouring, scene_of
    from gridlens.engine.render.view import View
    from gridlens.engine.results.outlines.polygons import trace_outlines

    dataset, result, view = answer.dataset, answer.result, project.view
    tags = answer.placement(project)
    colouring = Colouring(view.colouring)
    if view.colour_column is not None and view.colouring in ("numbers", "categories"):
        numbers = view.colouring == "numbers"
        colouring = column_colouring(dataset, view.colour_column, numbers, progress)
    stepped = getattr(result, view.stepping or "clustering") or next(iter(result.outcomes), None)
    earlier = stepped and view.step is not None and view.step < stepped.trace.steps
    outlined, fill = view.outlines and result.clustering, project.layer_options.fill_holes
    flat = view.columns or [dataset.columns[axis] for axis in view.axes]
    columns = tuple(dataset.table.column(one) for one in (*flat, view.z_column) if one is not None)
    if len(set(columns)) < len(columns):
        raise GridLensError("The third axis must be another column than the first two.")
    on_map = not view.columns and view.z_column is None
    own = on_map if dataset.wide else set(columns) <= set(dataset.columns)
    shown = dataset if own else on_columns(dataset, columns, progress)
    x, y, *z = map(shown.columns.index, columns)
    axes, outlined = (x, y), outlined if own and not z else None
    crs = project.layer_options.crs
    backdrop = (
        Backdrop() if z else backdrop_of(shown, axes, dataset, crs, project.underlays, progress)
    )
    for problem in backdrop.problems:
        raise problem
    scene = scene_of(
        result,
        shown,
        axes,
        reversed=view.reversed,
        z_axis=z[0] if z else None,
        camera=view.camera,
        backdrop=backdrop.parts,
        stepping=stepped,
        step=view.step if earlier else None,
        colouring=colouring,
        layers=view.layers,
        names=tags.names,
        hidden=tags.hidden,
        min_strength=project.membership.min_strength,
        selection=dataset.select(project.selection, progress) if project.selection else None,
        outlines=trace_outlines(result, axes, progress, fill) if outlined else None,
    )
    return scene, View(*view.range) if view.range else None
