"""The colour of each point: its cluster's or its tone's, faded or hidden as the scene says."""

import numpy as np

from gridlens.engine.arrays import Int32Array, Int64Array
from gridlens.engine.render import legend
from gridlens.engine.render.dots import MOST_DISCS, Dye, dye_table, with_bundles
from gridlens.engine.render.layout import Layout
from gridlens.engine.render.memo import remembered
from gridlens.engine.render.palette import COLOURS, arranged_groups, cluster_slots
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import Theme
from gridlens.engine.render.tones import MISSING, TONES, ToneArray, Toning

# The table has five blocks of colours. A label and a selection can each move a point one block
# on, to a faded one, and a hidden label starts from the fourth.
FADED, HIDDEN = TONES, 3 * TONES
FADE = 0.8
SOFTEN = 0.42  # under a boundary's marks
_WAITING, _PLAIN = COLOURS, COLOURS + 1
_ONE_GROUP = np.zeros(1, np.int32)


def dye_of(
    scene: Scene,
    layout: Layout,
    labels: Int32Array | None,
    toning: Toning | None,
    theme: Theme,
    soft: bool,
) -> Dye:
    """`labels` are those of the clustering's groups at the step shown."""
    clustering, count = scene.result.clustering, len(layout.order)
    colours = np.zeros((TONES, 3), np.uint8)
    given = toning.colours if toning else [*theme.clusters, theme.waiting, theme.plain]
    colours[: len(given)], colours[MISSING] = given, theme.noise
    if soft:
        colours[:MISSING] = theme.faded(colours[:MISSING], SOFTEN)

    if clustering is None or labels is None:
        groups, labels = _zeros(layout), _ONE_GROUP
        slots = np.array([_PLAIN], np.int32)
    else:
        groups = arranged_groups(layout, clustering.groups)
        slots = cluster_slots(layout, clustering)
        if labels is not clustering.group_labels:  # clusters that will not last to the end
            slots = np.r_[slots, np.arange(len(slots), labels.max() + 1) % COLOURS]
    rows = np.r_[_WAITING, MISSING, slots].astype(np.int32) * (toning is None)
    if clustering:
        if scene.highlighted is not None:
            rows += FADED * (np.arange(-2, len(slots), dtype=np.int32) != scene.highlighted)
        rows[[label + 2 for label in scene.hidden if -2 <= label < len(slots)]] = HIDDEN
    parts = (legend.WAITING, 0), (legend.NOISE, 1), (legend.POINTS, slice(2, None))
    for layer, part in parts:
        if not scene.shows(layer):
            rows[part] = HIDDEN

    tones = toning.tones if toning else _no_tones(layout)
    selection = scene.selection if scene.shows(legend.SELECTION) else None
    if selection is not None and len(selection) > 1:  # a single point is ringed instead
        tones = _fade_others(layout, selection, toning.tones if toning else None)
    faded, row = theme.faded(colours, FADE), np.arange(5 * TONES)
    table = dye_table(np.vstack([colours, *[faded] * 4]), row % TONES == MISSING, row < HIDDEN)
    dye = Dye(groups, np.require(labels, np.int32, ["C", "W"]), rows, tones, table)
    passing = clustering is not None and labels is not clustering.group_labels
    return dye if passing or count <= MOST_DISCS else with_bundles(dye)


@remembered(2)
def _zeros(layout: Layout) -> Int32Array:
    """Memory that is never written to takes no room."""
    return np.zeros(len(layout.order), np.int32)


@remembered(2)
def _no_tones(layout: Layout) -> ToneArray:
    return np.zeros(len(layout.order), np.uint16)


@remembered(2)
def _fade_others(layout: Layout, selection: Int64Array, tones: ToneArray | None) -> ToneArray:
    others = np.ones(len(layout.order), np.bool_)
    others[selection] = False
    fades = layout.arranged(others) * np.uint16(FADED)
    return fades if tones is None else fades + tones
