"""Everything that decides what a picture shows, apart from the view."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.column_scale import ColumnScale, scale_of
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.points import Points
from gridlens.engine.methods.marks import Layer, Marks
from gridlens.engine.methods.method import Outcome
from gridlens.engine.render.theme import COLOURS, Theme, as_colour, blend, theme_of
from gridlens.engine.render.three_d.camera import Camera, Projection, projection_of
from gridlens.engine.render.view import Axes
from gridlens.engine.results.result import Result

if TYPE_CHECKING:
    from gridlens.engine.render.backdrop.drawing import Part
    from gridlens.engine.results.outlines.polygons import Outlines

ColouringKind = Literal["cluster", "density", "strength", "boundary", "numbers", "categories"]


@dataclass(frozen=True, eq=False)
class Colouring:
    kind: ColouringKind = "cluster"
    title: str = ""
    values: FloatArray | Int32Array | None = None  # for each point; NaN or -1 where it has none
    names: tuple[str, ...] = ()  # of the categories
    dated: bool = False  # the numbers are dates


@dataclass(frozen=True, eq=False)
class Scene:
    """Reuse the arrays from one scene to the next: what is derived from each is kept."""

    result: Result
    axes: Axes = (0, 1)
    plane: Points | None = None  # the points on the columns shown, unless all were clustered
    z_axis: int | None = None  # with one, the points are seen in three dimensions
    camera: Camera = field(default_factory=Camera)
    turning: bool = False  # labels would jump about, and wait until the points are at rest
    close: bool = False  # a step is seen close up, and what lies before and behind it may go
    reversed: tuple[bool, bool] = (False, False)  # whether each axis falls, across and up
    titles: tuple[str, ...] = ()  # for each column
    dated: tuple[int, ...] = ()  # the columns that are dates
    stepping: Outcome | None = None  # None is the result's first outcome
    step: int | None = None  # None is the last
    asking: bool = False  # the step after it is posed as a question
    colouring: Colouring = field(default_factory=Colouring)
    layers: Mapping[str, bool] = field(default_factory=dict)  # overrides of `Layer.on`, by key
    names: Mapping[int, str] = field(default_factory=dict)
    hidden: frozenset[int] = frozenset()
    min_strength: float | None = None  # weaker members fade, if there are strengths
    highlighted: int | None = None
    chosen: tuple[int, ...] = ()  # further clusters that stay in full colour beside that one
    selection: Int64Array | None = None
    extra: tuple[Marks, ...] = ()  # drawn last: an explanation, differing points, far points
    outlines: Outlines | None = None
    backdrop: tuple[Part, ...] = ()
    dark: bool = False

    @property
    def points(self) -> Points:
        """As they are drawn. `axes` counts among their columns."""
        return self.result.points if self.plane is None else self.plane

    @property
    def theme(self) -> Theme:
        """Noise needs a stronger grey to stand out from a map, and more so from an image."""
        theme = theme_of(self.dark)
        shapes = {part.layer.shape for part in self.backdrop if self.shows(part.layer)}
        if not shapes:
            return theme
        share = np.array([0.5 if "fill" in shapes else 0.15])
        return replace(theme, noise=as_colour(blend((theme.noise, theme.inks["strong"]), share)[0]))

    @property
    def unfaded(self) -> Scene:
        """With no selection, and no cluster chosen."""
        return replace(self, selection=None, highlighted=None, chosen=())

    @cached_property
    def projection(self) -> Projection | None:
        if self.z_axis is None:
            return None
        axes = *self.axes, self.z_axis
        return projection_of(self.points, axes, self.camera, self.reversed, self.titles, self.dated)

    @property
    def stepped(self) -> Outcome | None:
        """The outcome that `step` refers to."""
        return self.stepping or next(iter(self.result.outcomes), None)

    @property
    def axis_titles(self) -> tuple[str, str]:
        x, y = (self.titles[axis] if axis < len(self.titles) else "" for axis in self.axes)
        return x, y

    @property
    def dated_axes(self) -> tuple[bool, bool]:
        return self.axes[0] in self.dated, self.axes[1] in self.dated

    def shows(self, layer: Layer) -> bool:
        """Where colours repeat on a map, only numbers tie a cluster to its row of the heat map."""
        found = self.result.clustering
        many = bool(self.points.wide and found and len(found.sizes) > COLOURS)
        return self.layers.get(layer.key, layer.on or (many and layer.key == "numbers"))


def scene_of(result: Result, shown: Dataset, axes: Axes, **parts: Any) -> Scene:
    """`shown` is the result's own dataset, or the same points on other columns."""
    plane = None if shown.points is result.points else shown.points
    return Scene(result, axes, plane, titles=shown.axis_titles, dated=shown.dated, **parts)


def column_colouring(
    dataset: Dataset, column: int | str, numbers: bool, progress: Progress
) -> Colouring:
    """By the column's numbers, on the scale of an axis, or else by its distinct texts."""
    column = dataset.table.column(column)
    title, dated = dataset.table.names[column], column in dataset.table.dated
    if numbers:
        values = dataset.column_values(column, progress)
        scale = ColumnScale("none") if dated else scale_of(dataset, column, values)
        return Colouring("numbers", scale.title(title), scale.show(values), dated=dated)
    return Colouring("categories", title, *dataset.column_categories(column, progress))
