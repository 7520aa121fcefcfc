"""What a legend says and shows, whether the window or a figure lays it out.

A method's marks get their entries from their own `Layer`. Any other entry is a `Layer` here, and
a line in `entries_of`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gridlens.engine.arrays import ByteArray, FloatArray, Int32Array
from gridlens.engine.compute.memo import memoised
from gridlens.engine.data.plane import count_nowhere
from gridlens.engine.language import tr
from gridlens.engine.methods.marks import GridMarks, Layer, Marks, Shape, TagMarks
from gridlens.engine.methods.trace import NOISE, UNASSIGNED
from gridlens.engine.render.overlays import FILL_OPACITY, SHADE_OPACITY, count_of
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import COLOURS, Colour, as_colour, blend

FADE = 0.8
_CIRCLE = np.exp(2j * np.pi * np.arange(25) / 24).view(np.float64).reshape(-1, 2)
_SQUARE = np.array([(-1, 1), (-1, -1), (1, -1), (1, 1), (-1, 1)])
_STROKES: dict[Shape, list[FloatArray]] = {
    "ring": [4.5 * _CIRCLE],
    "cross": [4.0 * _SQUARE[[0, 2]], 4.0 * _SQUARE[[1, 3]]],
    "line": [_SQUARE[[0, 2]] * (6.0, 3.0)],
    "arrow": [np.array([(-6.0, 0), (6, 0)]), np.array([(2, -3.5), (6, 0), (2, 3.5)])],
    "grid": [np.array([(-6.0, at), (6, at)])[:, ::way] for at in (-2.5, 2.5) for way in (1, -1)],
    "sides": [5.0 * _SQUARE[:3]],
    "outline": [5.0 * _SQUARE],
}

POINTS = Layer("points", "Points", "One dot for each row.", "dot", "strong")
CLUSTERED = Layer(
    "points",
    "In clusters",
    "Points in clusters. Neighbouring clusters have different colours.",
    "dot",
    "strong",
)
CORE = Layer(
    "points", "Core members", "Members that are strong enough to be exported.", "dot", "strong"
)
NOISE_POINTS = Layer("noise", "Noise", "Points that belong to no cluster.", "dot", "muted")
WEAK = Layer(
    "weak",
    "Weaker members",
    "Members below the least strength, which are not exported.",
    "dot",
    "muted",
)
WAITING = Layer("waiting", "Not reached yet", "Points that a later step decides.", "dot", "muted")
OUTLINES = Layer(
    "outlines",
    "Outlines",
    "The polygon around each cluster, from which its area comes.",
    "line",
    "strong",
    on=False,
)
NAMES = Layer("names", "Names", "The names given to clusters.", "dot", "strong")
NUMBERS = Layer(
    "numbers",
    "Cluster numbers",
    "The numbers of the largest clusters, as in the table.",
    "dot",
    "strong",
    on=False,
)
SLICE = Layer(
    "slice",
    "Only this slice",
    "The points in front of the step and behind it are left out.",
    "outline",
    "muted",
    letters="][",
)
SMALL = Layer(
    "small",
    "Tiny at this scale",
    "A ring marks each cluster that is a speck at this scale.",
    "ring",
    "muted",
)
SELECTION = Layer("selection", "Selected", "The selected points. Others fade.", "ring", "strong")


@dataclass(frozen=True)
class Entry:
    title: str
    shape: Shape
    colours: tuple[Colour, ...]
    count: int | None = None
    meaning: str = ""
    key: str = ""  # of the layer that it switches, if any
    on: bool = True
    letters: str = ""  # shown in place of the shape

    @property
    def count_text(self) -> str:
        return "" if self.count is None else f"{self.count:,}"

    @property
    def swatch(self) -> list[tuple[FloatArray, Colour, float, bool]]:
        """Paths in pixels from its middle, y down: corners, colour, opacity and whether filled."""
        if self.shape in _STROKES:
            return [(corners, self.colours[0], 1.0, False) for corners in _STROKES[self.shape]]
        if self.shape == "fill":
            return [(6.0 * _SQUARE, self.colours[0], 1.5 * FILL_OPACITY, True)]
        if self.shape == "shade":  # ever narrower and deeper towards the right
            shades = zip(blend(self.colours, np.linspace(0, 1, 6)), range(6), strict=True)
            return [(_SQUARE * (6 - x, 6) + (x, 0), as_colour(ink), 1.0, True) for ink, x in shades]
        spots = [(-3.5, 2.5), (0, -3), (3.5, 2.5)] if len(self.colours) > 1 else [(0, 0)]
        dot, dots = _CIRCLE * (3 if len(spots) > 1 else 4), zip(spots, self.colours, strict=False)
        return [(dot + spot, colour, 1.0, True) for spot, colour in dots]


@dataclass(frozen=True)
class ColourKey:
    """What the points' colours stand for: a bar from low to high, or a list."""

    title: str
    bar: tuple[Colour, ...] = ()
    ends: tuple[str, str] = ("", "")
    entries: tuple[Entry, ...] = ()


def repeating() -> Entry:
    meaning = tr("There are more groups than colours. A colour only tells neighbours apart.")
    return Entry(tr("Colours repeat"), "dot", (), meaning=meaning)


def entries_of(
    scene: Scene,
    marks: Sequence[Marks],
    labels: Int32Array | None,
    settled: bool,
    mapped: bool,
    weak: int,
) -> tuple[Entry, ...]:
    """`settled` says that `labels` are the final ones, and `mapped` that they give no colours."""
    theme, clustering = scene.theme, scene.result.clustering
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
        add(POINTS, count, *(scale if mapped else [theme.plain]))
    else:
        noise, waiting = count - int(clustering.sizes.sum()), 0
        if not settled:
            sizes = _group_sizes(clustering.groups, len(labels))
            noise, waiting = (
                int(np.einsum("i,i", sizes, labels == k)) for k in (NOISE, UNASSIGNED)
            )
        inks = scale if mapped else theme.clusters[:3]
        add(CORE if weak else CLUSTERED, count - noise - waiting - weak, *inks)
        repeats = settled and not mapped and len(clustering.sizes) > COLOURS
        if repeats and not weak:
            title = tr("In {count:,} clusters", count=np.count_nonzero(clustering.sizes))
            entries[-1] = replace(entries[-1], title=title)
        if weak:
            add(WEAK, weak, *(as_colour(theme.faded(ink, FADE)) for ink in inks))
        if not settled:
            add(WAITING, waiting, *(scale if mapped else [theme.waiting]))
        if noise or not settled:
            grey = not mapped or scene.colouring.kind == "strength"
            add(NOISE_POINTS, noise, *([theme.noise] if grey else scale))
        if settled and not mapped and len(clustering.sizes) and scene.z_axis is None:
            add(SMALL, None)
        if repeats:
            entries.append(repeating())

    layers = {
        one.layer.key: one.layer for one in marks if one.layer.title and one.layer is not SELECTION
    }
    for key, layer in layers.items():
        own = [one for one in marks if one.layer.key == key]
        counted = [one for one in own if not isinstance(one, TagMarks | GridMarks)]
        total = sum(map(count_of, counted or own))
        add(layer, total if counted or not total else None, letters=layer.letters)
    if scene.plane is not None and (unseen := count_nowhere(scene.plane)):
        meaning = tr(
            "These points lack a value in one of the columns on show, so they are not drawn."
        )
        entries.append(Entry(tr("Not shown"), "dot", (), unseen, meaning))
    if scene.close:
        add(SLICE, None, letters=SLICE.letters)
    if scene.selection is not None and len(scene.selection):
        add(SELECTION, len(scene.selection))
    if clustering and len(clustering.sizes) and settled:
        if scene.plane is None and scene.z_axis is None:
            add(OUTLINES, None)
        add(NUMBERS, None, letters="12")
        if scene.names:
            add(NAMES, None, letters="Ab")
    for layer in dict.fromkeys(part.layer for part in scene.backdrop):
        add(layer, None)
        if not layer.meaning:  # the user's own, whose name is not to be translated
            entries[-1] = replace(entries[-1], title=layer.title, meaning=layer.title)
    return tuple(entries)


def cluster_key(scene: Scene, colours: ByteArray) -> ColourKey | None:
    """None unless each colour stands for one cluster."""
    clustering = scene.result.clustering
    if clustering is None or not 0 < len(clustering.sizes) <= COLOURS:
        return None
    entries = tuple(
        Entry(
            scene.names.get(label) or tr("Cluster {label}", label=label),
            "dot",
            (as_colour(colours[label]),),
            size,
        )
        for label, size in enumerate(clustering.sizes.tolist())
        if label not in scene.hidden
    )
    return ColourKey("", entries=entries)


def with_earlier(
    entries: Sequence[Entry], earlier: Sequence[Entry], scene: Scene
) -> tuple[Entry, ...]:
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


@memoised(2)
def _group_sizes(groups: Int32Array, count: int) -> Int32Array:
    sizes = np.zeros(count, np.int32)
    for first in range(0, len(groups), 1 << 22):
        sizes += np.bincount(groups[first : first + (1 << 22)], minlength=count)
    return sizes
