"""How much the background clumps: repeated detections, several events at one address, copies."""

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.hotspots.model import Pattern
from gridlens.engine.spatial.kdtree import nearest

PROBES = 4000  # points whose neighbours are counted
RADII = 16


def measure_clumping(pattern: Pattern, widest: float, c: Constants, progress: Progress) -> float:
    """The variance of counts over their mean, leaving spots aside: 1 for random points.

    A point's own clump puts more neighbours in a ball round it than in the next shell of equal
    volume. Giving each point the weight s^neighbours leaves out those in spots, and the mean
    excess is then 2qs / (1 - qs) for clumps whose sizes are geometric with ratio q.
    Where even the sparser points have many neighbours, s is nearer 1, which sees clumps that
    overlap. Each radius up to `widest` gives a q, and counts by how clear its excess is.
    """
    tree, steps, dimension = pattern.tree, pattern.steps, pattern.dimension
    count = min(c.clump, len(tree.places))
    step = -(-len(tree.places) // PROBES)
    probes = tree.places[::step].copy()
    if len(probes) < 2 * c.smallest:
        return 1.0
    in_order = tree._replace(order=np.arange(len(tree.order), dtype=np.int32))
    found = nearest(in_order, probes, count, progress)
    offsets = tree.places.take(found.cells[:, 1:], axis=0) - probes[:, None]
    noise = np.random.default_rng(0).random((len(probes), count, len(steps))) - 0.5
    offsets += (noise[:, 1:] - noise[:, :1]) * steps  # undoes rounding, whose ties are no clumps
    distances = np.sqrt(np.einsum("ijk,ijk->ij", offsets, offsets))
    widest = min(float(np.median(found.distances[:, -1])), widest)
    if not widest:  # most points lie in large piles
        return 1.0
    narrowest = max(np.quantile(distances.min(axis=1), c.minor), widest / 1000)
    radii = np.geomspace(min(narrowest, widest), widest, RADII)

    def neighbours(radii: FloatArray) -> FloatArray:
        bins = radii.searchsorted(distances) * len(probes) + np.arange(len(probes))[:, None]
        counts = np.bincount(bins.ravel(), minlength=(RADII + 1) * len(probes))
        return counts.reshape(RADII + 1, -1).cumsum(axis=0)[:RADII].astype(float)

    outer = radii * 2 ** (1 / dimension)
    inside, both = neighbours(radii), neighbours(outer)
    excess, counted = 2 * inside - both, outer[:, None] < found.distances[:, -1]
    twins = 1 + inside / step  # probes in one clump say the same
    crowding = (np.quantile(both, c.minor, axis=1, keepdims=True) / c.smallest).clip(min=1)
    tilt = np.exp(-2 * c.minor / crowding)
    weights = tilt**both * counted
    # Clumps count only if the weight left is not rare, or equal clusters would pass for them.
    floor = c.rare * (tilt ** (2 * (both - inside)) * counted).sum(axis=1)
    total = weights.sum(axis=1) + floor + 1e-9
    mean = (weights * excess).sum(axis=1) / total
    variance = np.maximum((excess - mean[:, None]) ** 2, both)  # one probe may carry all the weight
    error = np.sqrt((weights**2 * variance * twins).sum(axis=1)) / total
    # In many dimensions most shells are cut by an edge, which gives an excess too.
    edges = c.minor * max(1 - 2 / dimension, 0) * (weights * inside).sum(axis=1) / total
    clear = ((mean - edges) / (error + 1e-9) - c.sure - 1).clip(min=0) ** 2  # 1 for the many radii
    # The clearest radius sees 0.8 of a lone Gaussian clump, and half of a crowded one.
    extra = (1 + c.minor * np.sqrt(crowding[:, 0])) * mean.clip(min=0)
    ratio = clear @ (extra / (2 + extra) / tilt[:, 0]) / (clear.sum() + c.minor)
    ratio = min(ratio, 1 - c.smallest / c.clump)
    return float((1 + ratio) / (1 - ratio))
