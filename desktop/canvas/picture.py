"""What the canvas asks its worker threads for."""

from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.grpc import GrpcClustering
from gridlens.engine.picture.bars import Bars, density_bars
from gridlens.engine.picture.composition import Composition, compose
from gridlens.engine.picture.layout import Layout
from gridlens.engine.picture.pixels import Pixels
from gridlens.engine.picture.prints import places_of
from gridlens.engine.picture.render import render
from gridlens.engine.picture.scene import Scene
from gridlens.engine.picture.view import Size, View, around, following, screen_of

Corner = tuple[bool, bool]  # whether at the right, and whether at the top
CORNERS: tuple[Corner, ...] = (True, True), (True, False), (False, True), (False, False)
CARD = 200, 170  # the pixels that a card is expected to cover


@dataclass(frozen=True, eq=False)
class Picture:
    scene: Scene
    composition: Composition
    pixels: Pixels
    view: View
    bars: Bars | None
    corners: tuple[Corner, ...]  # the emptiest first; none once the user has moved the view


def framed(composition: Composition, wanted: View | None, size: Size) -> View:
    """The view that fills a plot of `size` and shows `wanted`, or else the bulk of the points."""
    view = (wanted or composition.home).fitted(size, composition.units)
    if wanted:
        return view
    spare = (1 - np.divide(composition.home.spans, view.spans)) / 2
    # Make way for the legend where there is room to spare.
    return view.moved(*np.clip(np.divide(CARD, size) - spare, 0, spare).tolist())


def _emptiest_first(layout: Layout, view: View, size: Size) -> tuple[Corner, ...]:
    def covered(corner: Corner) -> float:
        whole, (right, top) = screen_of(view, size), corner
        left = whole.left + right * (size[0] - CARD[0]) / whole.across
        upper = whole.top - (not top) * (size[1] - CARD[1]) / whole.down
        card = whole._replace(left=left, top=upper, width=CARD[0], height=CARD[1])
        share = layout.count_in(card, layout.chunks_in(card, 0)) / len(layout.order)
        return share + 0.01 * CORNERS.index(corner)  # a small gain is not worth an unusual place

    return tuple(sorted(CORNERS, key=covered))


def take_picture(
    scene: Scene, wanted: View | None, size: Size, ratio: float, follow: bool, progress: Progress
) -> Picture:
    composition, clustering = compose(scene, progress), scene.result.clustering
    view = framed(composition, wanted, size)
    if follow and composition.focus:
        view = following(view, composition.focus).fitted(size, composition.units)
    progress.check()
    pixels = render(composition, view, (round(size[0] * ratio), round(size[1] * ratio)), ratio)
    bars = density_bars(clustering.densities) if isinstance(clustering, GrpcClustering) else None
    corners = () if wanted or follow else _emptiest_first(composition.layout, view, size)
    return Picture(scene, composition, pixels, view, bars, corners)


def view_of_points(scene: Scene, points: Int64Array, progress: Progress) -> View | None:
    if not len(points):
        return None
    x, y = places_of(scene.result.points, points, scene.axes).T
    box = View(float(x.min()), float(x.max()), float(y.min()), float(y.max()))
    if any(box.spans):
        return box.scaled(1.25)
    return around(*box.centre, *compose(scene, progress).home.scaled(0.1).spans)


def view_of_cluster(scene: Scene, label: int, progress: Progress) -> View | None:
    clustering = scene.result.clustering
    if clustering is None:
        return None
    return view_of_points(scene, np.flatnonzero(clustering.labels == label), progress)
