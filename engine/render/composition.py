"""A scene worked out as far as it can be without a view."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from gridlens.engine.arrays import ByteArray, FloatArray, Int32Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.marks import Marks, PointMarks
from gridlens.engine.methods.method import Outcome
from gridlens.engine.methods.trace import Frame, Trace
from gridlens.engine.render import legend
from gridlens.engine.render.dots import Dye
from gridlens.engine.render.dyeing import dye_of
from gridlens.engine.render.entries import entries_of
from gridlens.engine.render.layout import Layout, lay_out
from gridlens.engine.render.memo import remembered
from gridlens.engine.render.palette import cluster_colours, cluster_samples
from gridlens.engine.render.prints import Print, count_of, prepare
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import Theme, theme_of
from gridlens.engine.render.tones import toning_of
from gridlens.engine.render.view import View, box_view, home_view, units_of

if TYPE_CHECKING:
    from gridlens.engine.results.outlines import Outlines

MOST_RINGED = 20  # selected points
MOST_NUMBERED = 40
MOST_NAMED = 200


class Label(NamedTuple):
    text: str
    x: float
    y: float


@dataclass(frozen=True, eq=False)
class Composition:
    layout: Layout
    dye: Dye
    theme: Theme
    prints: tuple[Print, ...]
    outlines: FloatArray  # (n, 2, 2) segments
    labels: tuple[Label, ...]  # the most important first
    entries: tuple[legend.Entry, ...]
    key: legend.Key | None
    colours: ByteArray  # of the clusters
    home: View
    units: tuple[float, float]
    limits: tuple[float, float]  # beyond which each axis means nothing
    step: int
    midway: bool  # before the last step
    settled: bool  # the clusters are the final ones
    caption: str
    focus: View | None


@remembered(3)
def compose(scene: Scene, progress: Progress) -> Composition:
    points, clustering, axes = scene.result.points, scene.result.clustering, scene.axes
    layout, theme = lay_out(points, axes, progress), theme_of(scene.dark)
    stepped = scene.stepped
    last = stepped.trace.steps - 1 if stepped else 0
    step = int(last if scene.step is None else min(max(scene.step, 0), last))
    frame = _frame(stepped.trace, step) if stepped else Frame("")
    midway = stepped if step < last else None
    progress.check()

    # Midway, the other outcome's marks would show an answer beside a question.
    found = {
        outcome: frame.marks if outcome is stepped else _last_marks(outcome)
        for outcome in scene.result.outcomes
        if midway is None or outcome is midway
    }
    boundary, toning = scene.result.boundary, toning_of(scene, layout, theme)
    if boundary in found and boundary is not midway and scene.colouring.kind == "boundary":
        found[boundary] = ()  # the points' own colours say it all
    marks = [one for own in found.values() for one in own] + [*scene.extra, *_ringed(scene)]
    drawn = [one for one in marks if scene.shows(one.layer) and count_of(one)]
    dotted = [one for one in drawn if isinstance(one, PointMarks)]
    soft = boundary in found and (
        boundary is midway or any(one in dotted for one in found[boundary])
    )

    labels: Int32Array | None = clustering.group_labels if clustering else None
    settled = clustering is None or midway is not clustering
    if not settled and frame.labels is not None:
        labels = frame.labels
    prints = [part for one in drawn for part in prepare(one, points, axes, theme, progress)]
    x_limit, y_limit = (90 if points.space.geographic and axis == 1 else np.inf for axis in axes)
    return Composition(
        layout=layout,
        dye=dye_of(scene, layout, labels, toning, theme, soft and toning is None),
        theme=theme,
        prints=tuple(prints),
        outlines=_outlines(scene) if settled else np.empty((0, 2, 2)),
        labels=_labels(scene, layout) if settled else (),
        entries=entries_of(scene, marks, labels, settled, toning is not None),
        key=toning.key if toning else None,
        colours=cluster_colours(scene),
        home=home_view(points, axes),
        units=units_of(points, axes),
        limits=(x_limit, y_limit),
        step=step,
        midway=midway is not None,
        settled=settled,
        caption=frame.caption,
        focus=box_view(*frame.focus, axes) if frame.focus else None,
    )


@remembered(4)
def _frame(trace: Trace, step: int) -> Frame:
    return trace.frame_at(step)


def _last_marks(outcome: Outcome) -> tuple[Marks, ...]:
    return _frame(outcome.trace, int(outcome.trace.steps) - 1).marks


def _ringed(scene: Scene) -> list[Marks]:
    if scene.selection is None or not 0 < len(scene.selection) <= MOST_RINGED:
        return []
    return [PointMarks(legend.SELECTION, scene.selection)]


def _labels(scene: Scene, layout: Layout) -> tuple[Label, ...]:
    clustering = scene.result.clustering
    if clustering is None:
        return ()
    wanted = [] if scene.highlighted is None else [scene.highlighted]
    wanted += sorted(scene.names)[:MOST_NAMED] if scene.shows(legend.NAMES) else []
    wanted += range(MOST_NUMBERED) if scene.shows(legend.NUMBERS) else []
    names = scene.names if scene.shows(legend.NAMES) else {}
    return tuple(
        Label(names.get(label) or str(label), *cluster_samples(layout, clustering).anchor(label))
        for label in dict.fromkeys(wanted)
        if 0 <= label < len(clustering.sizes) and label not in scene.hidden
    )


def _outlines(scene: Scene) -> FloatArray:
    if (
        scene.outlines is None
        or scene.outlines.axes != scene.axes
        or not scene.shows(legend.OUTLINES)
    ):
        return np.empty((0, 2, 2))
    return _segments(scene.outlines, scene.hidden)


@remembered(2)
def _segments(outlines: "Outlines", hidden: frozenset[int]) -> FloatArray:
    starts = outlines.ring_starts[outlines.part_starts[outlines.cluster_starts]]
    leads = np.repeat(~np.isin(np.arange(len(starts) - 1), list(hidden)), np.diff(starts))
    leads[outlines.ring_starts[1:] - 1] = False
    firsts = np.flatnonzero(leads)
    return outlines.corners[np.column_stack([firsts, firsts + 1])]
