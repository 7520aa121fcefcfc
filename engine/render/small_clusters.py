"""Keep small clusters in sight: their points go on top, and a ring goes round each speck."""

from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import BoolArray, ByteArray, FloatArray, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.memo import memoised
from gridlens.engine.methods.method import Clustering
from gridlens.engine.render import raster
from gridlens.engine.render.colours import cluster_samples, sorted_groups
from gridlens.engine.render.overlays import Surface
from gridlens.engine.render.points import PointIndex
from gridlens.engine.render.raster import PHASES, SOLID, Pixels, mix
from gridlens.engine.render.view import Screen

SPECK = 7.5  # pixels: a cluster that is drawn narrower than this is ringed
ROOM = 900  # square pixels for each ring, without which rings would bury the picture
MINOR = 0.02  # of the points: a cluster with fewer can be lifted,
LIFTED = 0.1, 60_000  # while all that are lifted stay under this share and this number
CROWDED = 1.6  # the radius of points that begin to hide each other


@dataclass(frozen=True, eq=False)
class SmallClusters:
    boxes: FloatArray  # (clusters, 2, 2): low and high corner of those that may be ringed
    inks: ByteArray  # (clusters, 3)
    places: FloatArray  # (n, 2) of the lifted points, the smallest cluster's last
    place_inks: ByteArray

    def specks(self, surface: Surface) -> tuple[FloatArray, ByteArray, float]:
        """The middles and colours of the rings in view, largest cluster last, and their radius."""
        screen, ratio, widest = surface.screen, surface.ratio, SPECK - 2 * surface.radius
        sizes = (self.boxes[:, 1] - self.boxes[:, 0]) * (screen.across, screen.down)
        middles = self.boxes.mean(axis=1)
        x, y = screen.to_pixel(*middles.T)
        inside = (x >= 0) & (x < screen.width) & (y >= 0) & (y < screen.height)
        ringed = np.flatnonzero(inside & (np.abs(sizes).max(axis=1) < widest * ratio))[::-1]
        room = screen.width * screen.height / ratio**2 / max(len(ringed), 1)
        ringed = ringed if room >= ROOM / 4 else ringed[:0]
        radius = np.interp(np.log(room), np.log([ROOM, 20 * ROOM]), (2.5, 5.5))
        return middles[ringed], self.inks[ringed], round(float(radius), 1)

    def paint_points(self, pixels: Pixels, surface: Surface) -> None:
        if surface.radius < CROWDED and len(self.places):
            dot = raster.marker("dot", (surface.radius + 0.3) * surface.ratio, 0.0, 0.0)
            _stamp(pixels, surface.screen, self.places, raster.packed(self.place_inks), dot, 0)

    def paint_rings(self, pixels: Pixels, surface: Surface) -> None:
        screen, ratio, paper = (
            surface.screen,
            surface.ratio,
            raster.packed(surface.theme.background),
        )
        middles, inks, radius = self.specks(surface)
        if len(middles):
            ring = raster.marker("ring", radius * ratio, ring_stroke(radius) * ratio, 0.7 * ratio)
            _stamp(pixels, screen, middles, raster.packed(inks), ring, int(paper))


def ring_stroke(radius: float) -> float:
    return 0.9 + radius / 8


def small_clusters(
    index: PointIndex, found: Clustering, inks: ByteArray, shown: BoolArray, lift: bool
) -> SmallClusters:
    """`shown` says which clusters are in full colour. A sample gives their extents."""
    samples, held = cluster_samples(index, found), found.sizes > 0
    firsts, ringed = samples.starts[:-1][held], shown[held]
    boxes = np.stack([end.reduceat(samples.places, firsts) for end in (np.minimum, np.maximum)], 1)
    places, labels = _minor_points(index, found) if lift else (np.empty((0, 2)), np.empty(0, int))
    kept = shown[labels]
    return SmallClusters(boxes[ringed], inks[held][ringed], places[kept], inks[labels[kept]])


@memoised(2)
def _minor_points(index: PointIndex, found: Clustering) -> tuple[FloatArray, Int64Array]:
    count, rising = len(index.order), np.sort(found.sizes)
    budget = min(LIFTED[0] * count, LIFTED[1])
    too_large = np.append(rising[rising.cumsum() > budget], MINOR * count).min()
    minor = np.append(found.sizes < too_large, False)  # the last is for noise
    if not minor.any():
        return np.empty((0, 2)), np.empty(0, np.int64)
    groups = sorted_groups(index, found.groups)
    chosen = np.flatnonzero(minor[found.group_labels][groups])
    labels = found.group_labels[groups[chosen]].astype(np.int64)
    order = np.argsort(-found.sizes[labels], kind="stable")
    return np.column_stack([index.points.x[chosen], index.points.y[chosen]])[order], labels[order]


@kernel
def _stamp(
    pixels: Pixels, screen: Screen, places: FloatArray, inks: Pixels, sprite: ByteArray, paper: int
) -> None:
    """A marker in each place's own ink, within a halo of `paper` if the sprite has one."""
    side = sprite.shape[-1]
    for at in range(len(places)):
        x = (places[at, 0] - screen.left) * screen.across
        y = (screen.top - places[at, 1]) * screen.down
        if not (0 <= x < screen.width and 0 <= y < screen.height):
            continue
        across, down = int(x * PHASES) % PHASES, int(y * PHASES) % PHASES
        left, top = int(x) - side // 2, int(y) - side // 2
        for row in range(max(top, 0), min(top + side, screen.height)):
            for column in range(max(left, 0), min(left + side, screen.width)):
                value = int(sprite[down, across, row - top, column - left])
                if value >= SOLID:
                    pixels[row, column] = mix(
                        pixels[row, column], inks[at], 2 * (value - SOLID + 1)
                    )
                elif value:
                    pixels[row, column] = mix(pixels[row, column], paper, value)
