"""A figure's legend: a column beside the plot that lists what is really drawn."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle

from gridlens.engine.language import tr
from gridlens.engine.methods.marks import Shape
from gridlens.engine.render import legend
from gridlens.engine.render.composition import Composition
from gridlens.engine.render.legend import ColourKey, Entry
from gridlens.engine.render.lettering import elided, width_of
from gridlens.engine.render.overlays import FILL_OPACITY
from gridlens.engine.render.page import SMALL, Page, code_of
from gridlens.engine.render.palette import COLOURS
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.theme import Colour, as_colour, blend

LINE = 18.0
_SLOT = 20.0  # for a swatch
_WIDEST = 200.0
_MARKERS: dict[Shape, dict[str, Any]] = {
    "dot": {"marker": "o", "markeredgewidth": 0, "markersize": 6},
    "ring": {"marker": "o", "markerfacecolor": "none"},
    "cross": {"marker": "x", "markersize": 5.5},
    "outline": {"marker": "s", "markerfacecolor": "none"},
    "fill": {"marker": "s", "markeredgewidth": 0, "markersize": 9, "alpha": 1.5 * FILL_OPACITY},
}


def sections_of(scene: Scene, composition: Composition) -> list[ColourKey]:
    key = composition.key
    if key is None and composition.settled and scene.shows(legend.POINTS):
        key = _clusters(scene, composition)
    return listing(composition, [entry for entry in composition.entries if entry.count != 0], key)


def listing(
    composition: Composition, entries: Sequence[Entry], key: ColourKey | None
) -> list[ColourKey]:
    """Switches that draw nothing have no place on a page."""
    idle = "" if len(composition.outlines) else legend.OUTLINES.key
    drawn = tuple(one for one in entries if one.on and not one.letters and one.key != idle)
    return [ColourKey("", entries=drawn), *([key] if key else [])]


def _clusters(scene: Scene, composition: Composition) -> ColourKey | None:
    """The largest, whose colours are their own, and those with names."""
    clustering = scene.result.clustering
    if clustering is None or not len(clustering.sizes):
        return None
    shown = np.delete(
        np.arange(len(clustering.sizes)), [k for k in scene.hidden if k < len(clustering.sizes)]
    )
    listed = shown[(shown < COLOURS) | np.isin(shown, list(scene.names))].tolist()
    entries = [
        Entry(
            scene.names.get(label) or tr("Cluster {label}", label=label),
            "dot",
            (as_colour(composition.cluster_colours[label]),),
            int(clustering.sizes[label]),
        )
        for label in listed[: 2 * COLOURS]
    ]
    entries += [legend.more(len(shown) - len(entries))] if len(shown) > len(entries) else []
    return ColourKey(tr("Clusters"), entries=tuple(entries))


def legend_width(sections: list[ColourKey]) -> float:
    texts = [text for key in sections for text in (key.title, " ".join(key.ends))]
    texts += (entry.title + entry.count_text for key in sections for entry in key.entries)
    return min(max(width_of(text[:80], SMALL) for text in texts) + _SLOT + 16, _WIDEST)


def draw_legend(
    page: Page, sections: list[ColourKey], left: float, top: float, width: float, height: float
) -> None:
    lines = sum(len(key.entries) + 1.5 * bool(key.title) + 2 * bool(key.bar) for key in sections)
    step = min(LINE, height / max(lines, 1))
    y = top + step / 2
    for key in sections:
        if key.title:
            page.write(left, y + step / 2, elided(key.title, SMALL, width), quiet=True)
            y += 1.5 * step
        if key.bar:
            _draw_bar(page, key.bar, left, y, width, 10)
            page.write(left, y + step * 0.8, key.ends[0])
            page.write(left + width, y + step * 0.8, key.ends[1], ha="right")
            y += 2 * step
        for entry in key.entries:
            room = width - _SLOT - width_of(entry.count_text, SMALL) - 6
            _draw_swatch(page, entry, left + 6, y)
            page.write(left + _SLOT, y, elided(entry.title, SMALL, room), quiet=not entry.colours)
            page.write(left + width, y, entry.count_text, quiet=True, ha="right")
            y += step


def _draw_bar(
    page: Page, stops: tuple[Colour, ...], left: float, y: float, width: float, height: float
) -> None:
    shares = np.linspace(0, 1, int(width / 2), endpoint=False)
    for share, colour in zip(shares.tolist(), blend(stops, shares), strict=True):
        corner, fill = (left + share * width, y - height / 2), code_of(as_colour(colour))
        page.add(Rectangle(corner, (1 - share) * width, height, facecolor=fill, linewidth=0))


def _draw_swatch(page: Page, entry: Entry, x: float, y: float) -> None:
    if not entry.colours:
        return
    colour = entry.colours[0]
    if entry.shape == "shade":
        _draw_bar(page, entry.colours, x - 6, y, 12, 12)
    elif entry.shape == "line":
        page.line([x - 6, x + 6], [y + 3, y - 3], colour, linewidth=1.1)
    elif entry.shape == "sides":
        page.line([x - 5, x - 5, x + 5], [y + 5, y - 5, y - 5], colour, linewidth=1.1)
    elif len(entry.colours) > 1:
        for colour, (across, down) in zip(entry.colours, legend.TRIO, strict=False):
            page.line([x + across], [y + down], colour, **_MARKERS["dot"] | {"markersize": 4.5})
    else:
        page.line([x], [y], colour, **{"markersize": 7, **_MARKERS[entry.shape]})
