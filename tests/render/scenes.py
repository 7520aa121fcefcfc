"""Small results with known contents, so that pictures are tested apart from the methods."""

import numpy as np

from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.gecm.method import GecmSettings
from gridlens.engine.methods.method import Clustering
from gridlens.engine.methods.trace import UNASSIGNED, Frame, Trace
from gridlens.engine.render.composition import compose, render
from gridlens.engine.render.raster import as_bytes
from gridlens.engine.render.view import View
from gridlens.engine.results.result import Result

SQUARE = View(0, 100, 0, 100)


class Countdown(Trace):
    """Step k shows the first k clusters, and every step shows `marks`."""

    def __init__(self, labels, marks=(), focus=None):
        self.labels, self.marks, self.focus = labels, marks, focus
        self.count = int(labels.max()) + 2

    @property
    def steps(self):
        return self.count

    @property
    def chapters(self):
        return np.arange(self.count)

    def frame_at(self, step):
        labels = np.where((self.labels >= 0) & (self.labels < step), self.labels, UNASSIGNED)
        labels = self.labels if step == self.steps - 1 else labels
        return Frame(f"Step {step}", self.marks, labels, self.focus and self.focus(step))

    def explain(self, point):
        raise NotImplementedError


def clustering_of(labels, groups=None, **trace):
    own = np.asarray(labels, np.int32)
    groups = np.arange(len(own), dtype=np.int32) if groups is None else groups
    labels = own[groups]
    return Clustering(
        settings=GecmSettings(),
        trace=Countdown(own, **trace),
        labels=labels,
        sizes=np.bincount(labels[labels >= 0]),
        groups=groups,
        group_labels=own,
    )


def result_of(places, labels=None, **trace):
    return Result(make_points(places), None if labels is None else clustering_of(labels, **trace))


def blobs(count=3000, **trace):
    """Three clusters along the diagonal of SQUARE, and one point of noise at (20, 80)."""
    labels = np.repeat([0, 1, 2], [count // 2, count // 3, count // 6])
    places = 20.0 + 30 * labels[:, None] + np.random.default_rng(0).uniform(-8, 8, (len(labels), 2))
    return result_of(np.vstack([places, (20, 80)]), np.append(labels, -1), **trace)


def drawn(scene, view=SQUARE, size=(400, 400), ratio=1.0):
    """(height, width, 3) as ints."""
    return as_bytes(render(compose(scene, Progress()), view, size, ratio))[:, :, :3].astype(int)


def at(image, x, y):
    """The colour at a place in SQUARE."""
    return tuple(image[int((100 - y) / 100 * len(image)), int(x / 100 * image.shape[1])].tolist())
