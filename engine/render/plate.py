"""Lay a scene out on a page: the plot, its axes, the names on it, the legend and a caption."""

from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.patches import Rectangle
from matplotlib.transforms import Bbox, TransformedBbox
from PIL import Image

from gridlens.engine.render.composition import OUTLINE_STROKE, Composition, render
from gridlens.engine.render.legend import ColourKey
from gridlens.engine.render.lettering import POINT, elided, width_of, wrapped
from gridlens.engine.render.page import SMALL, TEXT, Page, code_of, ratio_of
from gridlens.engine.render.page_legend import LINE, draw_legend
from gridlens.engine.render.raster import as_bytes
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.view import Size, View, axis_ticks

MARGIN = 16.0
_TICK = 4.0
_GAP = 22.0  # between the plot and the legend
_small_width = partial(width_of, size=SMALL)


class Plan(NamedTuple):
    """Where things go. The frames of an animation share one."""

    size: Size
    box: tuple[int, int, int, int]  # the plot's left, top, width and height, in real pixels
    view: View
    legend_width: float
    caption_lines: int


def plan_page(
    composition: Composition, view: View | None, size: Size, legend_width: float, caption_lines: int
) -> Plan:
    ratio, view, labels = ratio_of(size), view or composition.home, 20.0
    height = (
        size[1] / ratio
        - 2 * MARGIN
        - 2 * LINE
        - 4
        - LINE * (caption_lines + 0.5) * bool(caption_lines)
    )
    for _ in range(3):  # the labels' width and the view depend on each other
        left = MARGIN + LINE + labels + 3 * _TICK
        width = size[0] / ratio - left - _GAP - legend_width - MARGIN
        x, y, across, down = (round(part * ratio) for part in (left, MARGIN, width, height))
        fitted = view.fitted((across, down), composition.units)
        texts = axis_ticks(fitted.y0, fitted.y1, height, composition.limits[1])[1]
        labels = max([labels, *map(_small_width, texts)])
    return Plan(size, (x, y, across, down), fitted, legend_width, caption_lines)


def raster_page(
    scene: Scene, composition: Composition, sections: list[ColourKey], plan: Plan
) -> Image.Image:
    """matplotlib draws only the lettering, so that the points are not resampled."""
    page = _lettered(scene, composition, sections, plan)
    image = Image.new("RGB", plan.size, composition.theme.background)
    pixels = render(composition, plan.view, plan.box[2:], page.ratio)
    image.paste(Image.fromarray(as_bytes(pixels)), plan.box[:2])
    page.print_on(image)
    return image


def vector_page(
    scene: Scene, composition: Composition, sections: list[ColourKey], plan: Plan
) -> Page:
    """Only the points and the method's marks are pixels."""
    page, view, theme = _lettered(scene, composition, sections, plan), plan.view, composition.theme
    page.figure.set_facecolor(code_of(theme.background))
    left, top, width, height = (part / page.ratio for part in plan.box)
    shares = left / page.width, 1 - (top + height) / page.height
    axes = page.figure.add_axes((*shares, width / page.width, height / page.height), zorder=-1)
    axes.set_axis_off()
    pixels = render(composition, view, plan.box[2:], page.ratio, outlines=False)
    axes.imshow(as_bytes(pixels)[:, :, :3], interpolation="none", aspect="auto")
    spots = (composition.outlines - (view.x0, view.y1)) / view.spans * (width, -height)
    spots = spots[((spots.max(axis=1) >= 0) & (spots.min(axis=1) <= (width, height))).all(axis=1)]
    if len(spots):
        spots += (left, top)
        breaks = np.flatnonzero((spots[1:, 0] != spots[:-1, 1]).any(axis=1)) + 1
        runs = [np.vstack([run[:1, 0], run[:, 1]]) for run in np.split(spots, breaks)]
        ink, stroke = code_of(theme.inks["strong"]), OUTLINE_STROKE * POINT
        lines = LineCollection(runs, colors=ink, linewidths=stroke, zorder=0, gid="outlines")
        page.add(lines)
        lines.set_clip_box(TransformedBbox(Bbox.unit(), axes.transAxes))
    return page


def _lettered(
    scene: Scene, composition: Composition, sections: list[ColourKey], plan: Plan
) -> Page:
    page, view = Page(plan.size, composition.theme), plan.view
    x_limit, y_limit = composition.limits
    left, top, width, height = (part / page.ratio for part in plan.box)
    bottom, right, ink = top + height, left + width, composition.theme.inks["muted"]
    page.add(Rectangle((left, top), width, height, fill=False, edgecolor=code_of(ink), lw=POINT))

    def spot(x: float, y: float) -> tuple[float, float]:
        across, up = (x - view.x0) / view.spans[0], (y - view.y0) / view.spans[1]
        return left + across * width, bottom - up * height

    for place, text in zip(
        *axis_ticks(view.x0, view.x1, width, x_limit, _small_width), strict=True
    ):
        x = spot(place, view.y0)[0]
        page.line([x, x], [bottom, bottom + _TICK], ink)
        page.write(x, bottom + _TICK + LINE / 2, text, ha="center")
    for place, text in zip(*axis_ticks(view.y0, view.y1, height, y_limit), strict=True):
        y = spot(view.x0, place)[1]
        page.line([left - _TICK, left], [y, y], ink)
        page.write(left - 2 * _TICK, y, text, ha="right")
    across, up = scene.axis_titles
    page.write(left + width / 2, bottom + 2 * LINE, elided(across, TEXT, width), TEXT, ha="center")
    upright = {"rotation": 90, "ha": "center", "va": "center"}
    page.write(MARGIN + 5, top + height / 2, elided(up, TEXT, height), TEXT, False, **upright)

    taken: list[Bbox] = []
    paper = {
        "boxstyle": "round,pad=0.25",
        "fc": code_of(page.theme.background),
        "lw": 0,
        "alpha": 0.85,
    }
    for label in composition.labels:
        (x, y), text = spot(label.x, label.y), elided(label.text, SMALL, width / 3)
        half = width_of(text, SMALL) / 2 + 4
        middle = min(max(x, left + half), right - half)
        box = Bbox.from_extents(middle - half, y - LINE / 2, middle + half, y + LINE / 2)
        if left <= x <= right and top <= y <= bottom and not any(map(box.overlaps, taken)):
            taken.append(box)
            page.write(middle, y, text, ha="center", bbox=paper)

    draw_legend(page, sections, right + _GAP, top, plan.legend_width, height)
    if plan.caption_lines:
        lines = wrapped(composition.caption, TEXT, page.width - 2 * MARGIN, plan.caption_lines)
        for row, line in enumerate(lines):
            page.write(MARGIN, bottom + (3.5 + row) * LINE, line, TEXT)
    return page
