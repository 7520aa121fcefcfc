"""From a scene to pixels: `compose` does all that needs no view, and `render` the rest."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gridlens.engine.arrays import BoolArray, ByteArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.marks import Marks, PointMarks
from gridlens.engine.methods.method import Outcome
from gridlens.engine.methods.rule import Working
from gridlens.engine.methods.trace import Frame, Trace
from gridlens.engine.render import legend
from gridlens.engine.render.annotations import GridOverlay, TagOverlay, overlays_for
from gridlens.engine.render.backdrop.drawing import Part, draw_backdrop
from gridlens.engine.render.colours import (
    cluster_colours,
    cluster_samples,
    colour_map_of,
    point_colours,
    weak_members,
)
from gridlens.engine.render.labels import Label, reaches_of
from gridlens.engine.render.overlays import (
    LineOverlay,
    Overlay,
    Surface,
    count_of,
    draw_overlays,
)
from gridlens.engine.render.points import PointColours, PointIndex, draw_points, index_points
from gridlens.engine.render.raster import Pixels, packed, point_radius
from gridlens.engine.render.scale_bar import Ruler, ruler_of
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.small_clusters import SmallClusters, small_clusters
from gridlens.engine.render.theme import Theme
from gridlens.engine.render.three_d.box import walls
from gridlens.engine.render.three_d.camera import Projection
from gridlens.engine.render.three_d.cloud import cloud_of, turned
from gridlens.engine.render.three_d.solids import active_cell, can_turn, turned_overlays
from gridlens.engine.render.view import Size, View, box_view, home_view, screen_of, units_of
from gridlens.engine.units import METRE

if TYPE_CHECKING:
    from gridlens.engine.results.outlines.polygons import Outlines

MOST_RINGED = 20  # selected points
MOST_NUMBERED = 40
MOST_NAMED = 200
MOST_SMALL = 5000  # clusters, beyond which none is singled out
OUTLINE_STROKE = 1.2
SPARSE_RADIUS = 1.2  # the radius of points that leave gaps


@dataclass(frozen=True, eq=False)
class Composition:
    index: PointIndex
    colours: PointColours
    theme: Theme
    backdrop: tuple[Part, ...]
    small: SmallClusters | None
    overlays: tuple[Overlay, ...]
    outlines: FloatArray  # (n, 2, 2) segments
    labels: tuple[Label, ...]  # the most important first
    entries: tuple[legend.Entry, ...]
    key: legend.ColourKey | None
    cluster_colours: ByteArray
    home: View
    units: tuple[float, float]
    limits: tuple[float, float]  # beyond which each axis means nothing
    reversed: tuple[bool, bool]
    meridian: float | None  # if the axes are longitude and latitude on Earth
    ruler: Ruler | None
    step: int
    midway: bool  # before the last step
    settled: bool  # the clusters are the final ones
    caption: str
    focus: View | None
    working: Working | None
    projection: Projection | None = None  # in three dimensions; all else here lies on its plane
    pivot: FloatArray | None = None  # there, the middle of the focus: across, up and depth

    def entries_in(self, view: View, size: Size) -> tuple[legend.Entry, ...]:
        """Those that have something on the screen, or are switched off."""
        surface = framing_of(self, view.fitted(size, self.units), size, 1.0).surface
        screen = surface.screen
        grids = [one for one in self.overlays if isinstance(one, GridOverlay)]
        unseen = {one.marks.layer.key for one in grids}
        unseen -= {one.marks.layer.key for one in grids if one.cell_size(screen)}
        unseen |= {one.layer.key for one in self.backdrop}
        unseen -= {one.layer.key for one in self.backdrop if one.suits(screen, 1.0)}
        if not (self.small and len(self.small.specks(surface)[0])):
            unseen.add(legend.SMALL.key)
        return tuple(
            one for one in self.entries if not one.on or (one.count != 0 and one.key not in unseen)
        )


@memoised(3)
def compose(scene: Scene, progress: Progress) -> Composition:
    points, clustering, axes = scene.points, scene.result.clustering, scene.axes
    index, theme = index_points(points, axes, progress), scene.theme
    stepped = scene.stepped
    last = stepped.trace.steps - 1 if stepped else 0
    step = int(last if scene.step is None else min(max(scene.step, 0), last))
    frame = _frame(stepped.trace, step, scene.asking) if stepped else Frame("")
    midway = stepped if step < last else None
    if midway is clustering and scene.result.history:  # the steps are the method's, not the user's
        plain: dict[str, Any] = {"names": {}, "hidden": frozenset(), "highlighted": None}
        return compose(
            replace(scene, result=scene.result.unedited, stepping=None, **plain), progress
        )
    progress.check()

    # Midway, the other outcome's marks would show an answer beside a question.
    found = {
        outcome: frame.marks if outcome is stepped else _last_marks(outcome)
        for outcome in scene.result.outcomes
        if midway is None or outcome is midway
    }
    boundary, colour_map = scene.result.boundary, colour_map_of(scene, index, progress)
    if boundary in found and boundary is not midway and scene.colouring.kind == "boundary":
        found[boundary] = ()  # the points' own colours say it all
    marks = [one for own in found.values() for one in own] + [*scene.extra, *_ringed(scene)]
    if scene.plane is not None:  # cells and lines have no place on other columns
        marks = [one for one in marks if isinstance(one, PointMarks)]
    if projection := scene.projection:
        marks = [one for one in marks if can_turn(one)]
    drawn = [one for one in marks if scene.shows(one.layer) and count_of(one)]
    dotted = [one for one in drawn if isinstance(one, PointMarks)]
    soft = boundary in found and (
        boundary is midway or any(one in dotted for one in found[boundary])
    )

    labels: Int32Array | None = clustering.group_labels if clustering else None
    settled = clustering is None or midway is not clustering
    if not settled and frame.labels is not None:
        labels = frame.labels
    weak = weak_members(scene, progress) if settled else None
    soft, weak_count = soft and colour_map is None, 0 if weak is None else np.count_nonzero(weak)
    overlays: list[Overlay] = []
    for one in drawn:
        if projection:
            overlays += turned_overlays(one, points, projection, theme)
        else:
            overlays += overlays_for(one, points, axes, theme, progress)
    overlays.sort(key=lambda one: (one.shape == "tag", one.shape == "number"))  # text goes on top
    x_limit, y_limit = (90 if points.space.geographic and axis == 1 else np.inf for axis in axes)
    selected = scene.selection is not None and len(scene.selection) > 1
    by_cluster = settled and colour_map is None and not (soft or selected or projection)
    space = points.space
    on_earth = space.geographic and tuple(axes) == (0, 1) and space.unit == METRE
    flat = Composition(
        index=index,
        colours=point_colours(scene, index, labels, colour_map, theme, soft, weak),
        theme=theme,
        backdrop=tuple(one for one in scene.backdrop if scene.shows(one.layer)),
        small=_small(scene, index, weak is None) if by_cluster else None,
        overlays=tuple(overlays),
        outlines=_outlines(scene) if settled else np.empty((0, 2, 2)),
        labels=_labels(scene, index) if settled and not projection else (),
        entries=legend.entries_of(
            scene, marks, labels, settled, colour_map is not None, int(weak_count)
        ),
        key=colour_map.key if colour_map else None,
        cluster_colours=cluster_colours(scene),
        home=home_view(points, axes),
        units=units_of(points, axes),
        limits=(x_limit, y_limit),
        reversed=scene.reversed,
        meridian=space.meridian if on_earth else None,
        ruler=ruler_of(points, axes),
        step=step,
        midway=midway is not None,
        settled=settled,
        caption=frame.caption,
        focus=box_view(*frame.focus, axes) if frame.focus and scene.plane is None else None,
        working=frame.working,
    )
    return _turned(flat, scene, projection, frame, progress) if projection else flat


def closed_in(scene: Scene, view: View | None, progress: Progress) -> Composition:
    """For one view. In three dimensions, a step's close-up shows only the slice that holds it."""
    whole = compose(scene, progress)
    if view and whole.projection and whole.midway and (focus := whole.focus):
        narrow = 0 < focus.spans[0] < min(whole.home.spans) / 2
        if narrow and min(view.spans) < min(whole.home.spans) / 2 and view.covers(focus.scaled(0)):
            return compose(replace(scene, close=True), progress)
    return whole


def _turned(
    flat: Composition, scene: Scene, projection: Projection, frame: Frame, progress: Progress
) -> Composition:
    """The colours are the flat picture's. What lies on its plane is left out."""
    cloud = cloud_of(flat.index, scene.points, projection.axes, progress)
    fog = not (flat.key and flat.key.bar)  # a colour that is read off a bar must stay
    focus = pivot = slab = None
    if frame.focus and flat.focus:
        focus = projection.view_of(*frame.focus, active_cell(frame.marks))
        pivot = projection(np.mean(frame.focus, axis=0).take(projection.axes))
        if scene.close and scene.shows(legend.SLICE):
            slab = pivot[2] - focus.spans[0] / 2, pivot[2] + focus.spans[0] / 2
    index, colours = turned(cloud, flat.colours, projection, flat.theme, fog, slab)
    return replace(
        flat,
        index=index,
        colours=colours,
        backdrop=(),
        outlines=flat.outlines[:0],
        labels=_labels(scene, index) if flat.settled and not scene.turning else (),
        home=projection.home,
        units=(1.0, 1.0),
        limits=(np.inf, np.inf),
        reversed=(False, False),
        meridian=None,
        ruler=None,
        focus=focus,
        projection=projection,
        pivot=pivot,
    )


@memoised(4)
def _frame(trace: Trace, step: int, asking: bool) -> Frame:
    return trace.question_after(step) if asking else trace.frame_at(step)


def _last_marks(outcome: Outcome) -> tuple[Marks, ...]:
    return _frame(outcome.trace, int(outcome.trace.steps) - 1, False).marks


def _ringed(scene: Scene) -> list[Marks]:
    if scene.selection is None or not 0 < len(scene.selection) <= MOST_RINGED:
        return []
    return [PointMarks(legend.SELECTION, scene.selection)]


def _labels(scene: Scene, index: PointIndex) -> tuple[Label, ...]:
    clustering = scene.result.clustering
    if clustering is None:
        return ()
    wanted = [] if scene.highlighted is None else [scene.highlighted]
    wanted += sorted(scene.names)[:MOST_NAMED] if scene.shows(legend.NAMES) else []
    wanted += range(MOST_NUMBERED) if scene.shows(legend.NUMBERS) else []
    names = scene.names if scene.shows(legend.NAMES) else {}
    wanted = [one for one in dict.fromkeys(wanted) if 0 <= one < len(clustering.sizes)]
    if not (wanted := [one for one in wanted if one not in scene.hidden]):
        return ()
    across, up = (1, 1) if scene.projection else units_of(scene.points, scene.axes)
    samples, slant = cluster_samples(index, clustering), float(across / up)
    reaches = reaches_of(index, clustering, slant)
    return tuple(
        Label(names.get(label) or str(label), samples.of(label), reaches[label], slant)
        for label in wanted
    )


def _small(scene: Scene, index: PointIndex, plain: bool) -> SmallClusters | None:
    """`plain` says that no member of a cluster is faded on its own."""
    found = scene.result.clustering
    if (
        found is None
        or not 0 < np.count_nonzero(found.sizes) <= MOST_SMALL
        or not scene.shows(legend.POINTS)
    ):
        return None
    labels = np.arange(len(found.sizes))
    shown = ~np.isin(labels, list(scene.hidden))
    if scene.highlighted is not None:
        shown &= np.isin(labels, (scene.highlighted, *scene.chosen))
    made = small_clusters(index, found, cluster_colours(scene), shown, plain)
    return made if scene.shows(legend.SMALL) else replace(made, boxes=made.boxes[:0])


def _outlines(scene: Scene) -> FloatArray:
    if scene.outlines and scene.outlines.axes == scene.axes and scene.shows(legend.OUTLINES):
        return _segments(scene.outlines, scene.hidden)
    return np.empty((0, 2, 2))


@memoised(2)
def _segments(outlines: Outlines, hidden: frozenset[int]) -> FloatArray:
    starts = outlines.ring_starts[outlines.part_starts[outlines.cluster_starts]]
    leads = np.repeat(~np.isin(np.arange(len(starts) - 1), list(hidden)), np.diff(starts))
    leads[outlines.ring_starts[1:] - 1] = False
    firsts = np.flatnonzero(leads)
    return outlines.corners[np.column_stack([firsts, firsts + 1])]


class Framing(NamedTuple):
    """What follows from a view."""

    surface: Surface
    chunks: Int64Array
    visible: float  # about how many points are in it
    under: list[Overlay]  # the points
    over: list[Overlay]


def framing_of(
    composition: Composition, view: View, size: Size, ratio: float, radius: float | None = None
) -> Framing:
    screen, index = screen_of(view, size), composition.index
    chunks = index.chunks_in(screen, max(radius or 0, 5) * ratio)
    visible = index.count_in(screen, chunks)
    radius = radius or point_radius(visible, size[0] * size[1] / ratio**2)
    surface = Surface(screen, ratio, radius, composition.theme, composition.reversed)
    # Dense points would hide what lies under them. Shades stay there unless a step is about them.
    beneath = {"fill", "shade", "grid"}
    if radius < SPARSE_RADIUS:
        beneath = set() if composition.midway else {"shade"}
    under = [one for one in composition.overlays if one.shape in beneath]
    over = [one for one in composition.overlays if one not in under]
    if composition.projection:
        under[:0] = walls(composition.projection, surface)
    return Framing(surface, chunks, visible, under, over)


def paint_points(
    pixels: Pixels, composition: Composition, framing: Framing, inked: BoolArray | None = None
) -> None:
    (screen, ratio, radius, theme, _), chunks, visible, *_ = framing
    # A colour that is read off a bar must not change with crowding.
    crowded = None if composition.key and composition.key.bar else theme.crowded
    index, colours = composition.index, composition.colours
    draw_points(pixels, index, colours, chunks, visible, screen, ratio, radius, crowded, inked)
    if composition.small:
        composition.small.paint_points(pixels, framing.surface)


def render(
    composition: Composition,
    view: View,
    size: Size,
    ratio: float = 1.0,
    inked: BoolArray | None = None,
    radius: float | None = None,
) -> Pixels:
    """Fill `size` pixels, `ratio` of which make one of the window's, with exactly `view`.

    `inked` is told which of them hold points.
    """
    framing, theme = framing_of(composition, view, size, ratio, radius), composition.theme
    surface, over = framing.surface, framing.over
    pixels = np.full(size[::-1], packed(theme.background))
    draw_backdrop(pixels, composition.backdrop, surface)
    draw_overlays(pixels, framing.under, surface)
    paint_points(pixels, composition, framing, None if inked is None else surface.mirrored(inked))
    if composition.small:
        composition.small.paint_rings(pixels, surface)
    if len(composition.outlines):
        over.insert(0, LineOverlay(composition.outlines, theme.inks["strong"], OUTLINE_STROKE))
    tags = [one for one in over if isinstance(one, TagOverlay)]
    draw_overlays(pixels, [one for one in over if one not in tags], surface)
    for one in tags:  # each keeps clear of those before it
        draw_overlays(pixels, [replace(one, under=pixels)], surface)
    return np.ascontiguousarray(surface.mirrored(pixels))
