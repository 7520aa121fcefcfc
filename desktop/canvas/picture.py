"""What the canvas asks its worker threads for."""

from dataclasses import dataclass

import numpy as np

from gridlens.desktop.canvas.histogram import Bars, density_bars
from gridlens.engine.arrays import Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.grpc.method import GrpcClustering
from gridlens.engine.render.composition import Composition, compose, render
from gridlens.engine.render.overlays import positions_of
from gridlens.engine.render.raster import Pixels
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.view import Size, View, around, following

LEGEND_ROOM = 200, 150  # pixels


@dataclass(frozen=True, eq=False)
class Picture:
    scene: Scene
    composition: Composition
    pixels: Pixels
    view: View
    bars: Bars | None
    at_home: bool  # the view frames the bulk


def framed(composition: Composition, wanted: View | None, size: Size) -> View:
    """The view that fills a plot of `size` and shows `wanted`, or else the bulk of the points."""
    view = (wanted or composition.home).fitted(size, composition.units)
    if wanted:
        return view
    spare = (1 - np.divide(composition.home.spans, view.spans)) / 2
    # Make way for the legend where there is room to spare.
    return view.moved(*np.clip(np.divide(LEGEND_ROOM, size) - spare, 0, spare).tolist())


def draw_picture(
    scene: Scene, wanted: View | None, size: Size, ratio: float, follow: bool, progress: Progress
) -> Picture:
    composition, clustering = compose(scene, progress), scene.result.clustering
    view = framed(composition, wanted, size)
    if follow and composition.focus:
        view = following(view, composition.focus).fitted(size, composition.units)
    progress.check()
    pixels = render(composition, view, (round(size[0] * ratio), round(size[1] * ratio)), ratio)
    bars = density_bars(clustering.densities) if isinstance(clustering, GrpcClustering) else None
    return Picture(scene, composition, pixels, view, bars, wanted is None and not follow)


def view_of_points(scene: Scene, points: Int64Array, progress: Progress) -> View | None:
    if not len(points):
        return None
    x, y = positions_of(scene.result.points, points, scene.axes).T
    box = View(float(x.min()), float(x.max()), float(y.min()), float(y.max()))
    if any(box.spans):
        return box.scaled(1.25)
    return around(*box.centre, *compose(scene, progress).home.scaled(0.1).spans)


def view_of_cluster(scene: Scene, label: int, progress: Progress) -> View | None:
    clustering = scene.result.clustering
    if clustering is None:
        return None
    return view_of_points(scene, np.flatnonzero(clustering.labels == label), progress)
