"""The lines of a scene's legend."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gridlens.engine.arrays import Int32Array
from gridlens.engine.language import tr
from gridlens.engine.methods.marks import Layer, Marks
from gridlens.engine.methods.trace import NOISE, UNASSIGNED
from gridlens.engine.render import legend
from gridlens.engine.render.legend import Entry
from gridlens.engine.render.memo import remembered
from gridlens.engine.render.prints import SHADE_OPACITY, count_of
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import Colour, as_colour, theme_of


def entries_of(
    scene: Scene,
    marks: Sequence[Marks],
    labels: Int32Array | None,
    settled: bool,
    toned: bool,
) -> tuple[Entry, ...]:
    """`settled` says that `labels` are the final ones, and `toned` that they give no colours."""
    theme, clustering = theme_of(scene.dark), scene.result.clustering
    entries: list[Entry] = []

    def add(layer: Layer, count: int | None, *colours: Colour, letters: str = "") -> None:
        ink = theme.inks[layer.ink]
        if layer.shape == "shade":
            colours = tuple(as_colour(theme.faded(ink, 1 - share)) for share in SHADE_OPACITY)
        colours = colours or (ink,)
        title, meaning, on = tr(layer.title), tr(layer.meaning), scene.shows(layer)
        entries.append(Entry(title, layer.shape, colours, count, meaning, layer.key, on, letters))

    count, scale = len(scene.result.points), theme.scale[::2]
    if clustering is None or labels is None:
        add(legend.POINTS, count, *(scale if toned else [theme.plain]))
    else:
        noise, waiting = count - int(clustering.sizes.sum()), 0
        if not settled:
            sizes = _group_sizes(clustering.groups, len(labels))
            noise, waiting = (
                int(np.einsum("i,i", sizes, labels == k)) for k in (NOISE, UNASSIGNED)
            )
        add(legend.CLUSTERED, count - noise - waiting, *(scale if toned else theme.clusters[:3]))
        if not settled:
            add(legend.WAITING, waiting, *(scale if toned else [theme.waiting]))
        if noise or not settled:
            add(legend.NOISE, noise, *(scale if toned else [theme.noise]))

    layers = {one.layer.key: one.layer for one in marks if one.layer is not legend.SELECTION}
    for key, layer in layers.items():
        add(layer, sum(count_of(one) for one in marks if one.layer.key == key))
    if scene.selection is not None and len(scene.selection):
        add(legend.SELECTION, len(scene.selection))
    if clustering and len(clustering.sizes) and settled:
        add(legend.OUTLINES, None)
        add(legend.NUMBERS, None, letters="12")
        if scene.names:
            add(legend.NAMES, None, letters="Ab")
    return tuple(entries)


def steadied(entries: Sequence[Entry], earlier: Sequence[Entry], scene: Scene) -> tuple[Entry, ...]:
    """Keep the lines of earlier steps in their places, so that a legend does not jump about."""
    merged = [replace(one, count=0, on=scene.layers.get(one.key, one.on)) for one in earlier]
    place = 0
    for entry in entries:
        keys = [one.key for one in merged]
        if entry.key in keys:
            merged[keys.index(entry.key)] = entry
            place = max(place, keys.index(entry.key) + 1)
        else:
            merged.insert(place, entry)
            place += 1
    return tuple(merged)


@remembered(2)
def _group_sizes(groups: Int32Array, count: int) -> Int32Array:
    sizes = np.zeros(count, np.int32)
    for first in range(0, len(groups), 1 << 22):
        sizes += np.bincount(groups[first : first + (1 << 22)], minlength=count)
    return sizes
