"""From a scene to pixels: `compose` does all that needs no view, and `render` the rest."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from gridlens.engine.arrays import ByteArray, FloatArray, Int32Array
from gridlens.engine.compute.memo import memoised
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.marks import Marks, PointMarks
from gridlens.engine.methods.method import Outcome
from gridlens.engine.methods.rule import Working
from gridlens.engine.methods.trace import Frame, Trace
from gridlens.engine.render import legend
from gridlens.engine.render.annotations import GridOverlay, overlays_for
from gridlens.engine.render.colours import (
    cluster_colours,
    cluster_samples,
    colour_map_of,
    point_colours,
    weak_members,
)
from gridlens.engine.render.overlays import (
    Label,
    LineOverlay,
    Overlay,
    Surface,
    count_of,
    draw_overlays,
)
from gridlens.engine.render.points import PointColours, PointIndex, draw_points, index_points
from gridlens.engine.render.raster import Pixels, packed, point_radius
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import Theme, theme_of
from gridlens.engine.render.view import Size, View, box_view, home_view, screen_of, units_of

if TYPE_CHECKING:
    from gridlens.engine.results.outlines.polygons import Outlines

MOST_RINGED = 20  # selected points
MOST_NUMBERED = 40
MOST_NAMED = 200
OUTLINE_STROKE = 1.2
SPARSE_RADIUS = 1.2  # the radius of points that leave gaps


@dataclass(frozen=True, eq=False)
class Composition:
    index: PointIndex
    colours: PointColours
    theme: Theme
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
    step: int
    midway: bool  # before the last step
    settled: bool  # the clusters are the final ones
    caption: str
    focus: View | None
    working: Working | None

    def entries_in(self, view: View, size: Size) -> tuple[legend.Entry, ...]:
        """Those that have something on the screen, or are switched off."""
        screen = screen_of(view.fitted(size, self.units), size)
        grids = [one for one in self.overlays if isinstance(one, GridOverlay)]
        unseen = {one.marks.layer.key for one in grids}
        unseen -= {one.marks.layer.key for one in grids if one.cell_size(screen)}
        return tuple(
            one for one in self.entries if not one.on or (one.count != 0 and one.key not in unseen)
        )


@memoised(3)
def compose(scene: Scene, progress: Progress) -> Composition:
    points, clustering, axes = scene.points, scene.result.clustering, scene.axes
    index, theme = index_points(points, axes, progress), theme_of(scene.dark)
    stepped = scene.stepped
    last = stepped.trace.steps - 1 if stepped else 0
    step = int(last if scene.step is None else min(max(scene.step, 0), last))
    frame = _frame(stepped.trace, step) if stepped else Frame("")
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
    overlays = [part for one in drawn for part in overlays_for(one, points, axes, theme, progress)]
    overlays.sort(key=lambda one: (one.shape == "tag", one.shape == "number"))  # text goes on top
    x_limit, y_limit = (90 if points.space.geographic and axis == 1 else np.inf for axis in axes)
    return Composition(
        index=index,
        colours=point_colours(scene, index, labels, colour_map, theme, soft, weak),
        theme=theme,
        overlays=tuple(overlays),
        outlines=_outlines(scene) if settled else np.empty((0, 2, 2)),
        labels=_labels(scene, index) if settled else (),
        entries=legend.entries_of(
            scene, marks, labels, settled, colour_map is not None, int(weak_count)
        ),
        key=colour_map.key if colour_map else None,
        cluster_colours=cluster_colours(scene),
        home=home_view(points, axes),
        units=units_of(points, axes),
        limits=(x_limit, y_limit),
        reversed=scene.reversed,
        step=step,
        midway=midway is not None,
        settled=settled,
        caption=frame.caption,
        focus=box_view(*frame.focus, axes) if frame.focus and scene.plane is None else None,
        working=frame.working,
    )


@memoised(4)
def _frame(trace: Trace, step: int) -> Frame:
    return trace.frame_at(step)


def _last_marks(outcome: Outcome) -> tuple[Marks, ...]:
    return _frame(outcome.trace, int(outcome.trace.steps) - 1).marks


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
    return tuple(
        Label(names.get(label) or str(label), *cluster_samples(index, clustering).anchor(label))
        for label in dict.fromkeys(wanted)
        if 0 <= label < len(clustering.sizes) and label not in scene.hidden
    )


def _outlines(scene: Scene) -> FloatArray:
    if scene.outlines and scene.outlines.axes == scene.axes and scene.shows(legend.OUTLINES):
        return _segments(scene.outlines, scene.hidden)
    return np.empty((0, 2, 2))


@memoised(2)
def _segments(outlines: "Outlines", hidden: frozenset[int]) -> FloatArray:
    starts = outlines.ring_starts[outlines.part_starts[outlines.cluster_starts]]
    leads = np.repeat(~np.isin(np.arange(len(starts) - 1), list(hidden)), np.diff(starts))
    leads[outlines.ring_starts[1:] - 1] = False
    firsts = np.flatnonzero(leads)
    return outlines.corners[np.column_stack([firsts, firsts + 1])]


def render(
    composition: Composition, view: View, size: Size, ratio: float = 1.0, outlines: bool = True
) -> Pixels:
    """Fill `size` pixels, `ratio` of which make one of the window's, with exactly `view`."""
    screen, index, theme = screen_of(view, size), composition.index, composition.theme
    pixels = np.full(size[::-1], packed(theme.background))
    chunks = index.chunks_in(screen, 5 * ratio)
    visible = index.count_in(screen, chunks)
    radius = point_radius(visible, pixels.size / ratio**2)
    surface = Surface(screen, ratio, radius, theme, composition.reversed)
    # Dense points would hide what lies under them. Shades stay there unless a step is about them.
    beneath = {"fill", "shade", "grid"}
    if radius < SPARSE_RADIUS:
        beneath = set() if composition.midway else {"shade"}
    under = [one for one in composition.overlays if one.shape in beneath]
    over = [one for one in composition.overlays if one not in under]
    if outlines and len(composition.outlines):
        over.insert(0, LineOverlay(composition.outlines, theme.inks["strong"], OUTLINE_STROKE))
    draw_overlays(pixels, under, surface)
    # A colour that is read off a bar must not change with crowding.
    crowded = None if composition.key and composition.key.bar else theme.crowded
    draw_points(pixels, index, composition.colours, chunks, visible, screen, ratio, crowded)
    draw_overlays(pixels, over, surface)
    return np.ascontiguousarray(surface.mirrored(pixels))
