"""Whether a set of spots describes the points: on an even background, or with none at all."""

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.bulk import some_rows
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.hotspots.detection import Detection
from gridlens.engine.methods.hotspots.gaussian import separations
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.kdtree import build_tree, nearest

PROBES = 128


def decisive(spots: Detection, c: Constants) -> bool:
    """Whether the spots together are as unlikely by chance as three significant ones."""
    return bool(np.log(spots.survey.search.p_values[spots.kept]).sum() < 3 * np.log(c.significance))


def cover(spots: Detection, c: Constants) -> bool:
    """Whether the spots take so much of the space that the rest may be only their tails."""
    repeats = spots.survey.search.prior.clumping > 1
    return bool(spots.expected[spots.kept].sum() > c.minor * spots.counts[0]) and not repeats


def on_a_background(
    spots: Detection, undivided: bool, textured: bool, c: Constants, progress: Progress
) -> bool:
    """Whether these are separate spots, high above a background that fills the space."""
    if not decisive(spots, c) or spots.background_share < c.minor or _tiled(spots, 1, progress):
        return False
    high = np.median((spots.expected / spots.observed.clip(min=1))[spots.kept]) < np.exp(-c.jump)
    clumping = spots.survey.search.prior.clumping
    points, step = spots.survey.points, -(-int(spots.counts[0]) // c.cells)
    rest = points.coords[np.flatnonzero(spots.spot_of == NOISE)[::step]]
    count = min(2 * c.neighbours * clumping, len(rest) / c.measured)
    uneven = unevenness(rest, points.coords, int(count), points.space.globe, progress)
    sure = spots.survey.search.p_values[spots.kept].min() < c.significance**4
    if undivided and sure and spots.background_share > 1 - c.minor and (high or uneven < c.jump):
        return True  # knots on a hill, or bumps on a plain
    repeats = clumping if textured else 1.0  # curves pass for clumps too, but have no texture
    uneven -= np.log(repeats) / 2  # clumps leave holes by chance
    many = spots.kept.sum() * repeats >= c.smallest  # a plateau with a few denser parts is a group
    return bool(high and many and uneven < c.uneven)


def many_small(spots: Detection, c: Constants, progress: Progress) -> bool:
    """Whether nearly all points are in separate spots, too evenly spread to be a larger shape."""
    if spots.background_share >= c.minor or _tiled(spots, 2, progress):
        return False
    centres = spots.survey.search.spots.centres[spots.kept]
    if np.median(spots.counts[1:][spots.kept]) < c.measured:
        return False
    count = min(2 * c.neighbours, len(centres) // c.measured)
    fits, globe = spots.survey.search.spots.fits[spots.kept], spots.survey.points.space.globe
    if count >= 3 and np.median(fits["size"] / fits["ball"]) < c.rare**2:  # copies, not clusters
        return False
    return count < 3 or unevenness(
        some_rows(centres, c.cells), centres, count, globe, progress
    ) < c.uneven * (1 - c.minor)


def _tiled(spots: Detection, margin: float, progress: Progress) -> bool:
    """Whether most spots touch another, as pieces of one shape do. Two halves of a uniform bar
    lie the root of 3 times the sum of their standard deviations apart."""
    kept = spots.survey.search.spots.take(spots.kept)
    if len(kept.centres) < 2:
        return False
    some = slice(None, None, -(-len(kept.centres) // PROBES))
    count = min(4, len(kept.centres))
    near = nearest(build_tree(kept.centres), kept.centres[some].copy(), count, progress).cells[
        :, 1:
    ]
    own = kept.centres[some, None], kept.covariances[some, None]
    apart = separations(*own, kept.centres[near], kept.covariances[near])
    touching = apart.min(axis=1) < margin * np.sqrt(3)
    return bool(touching.mean() > 0.5)


def unevenness(
    places: FloatArray, frame: FloatArray, count: int, globe: bool, progress: Progress
) -> float:
    """In levels, from the sparser parts of `frame`'s convex hull up to the denser `places`."""
    if count < 1 or count >= len(places):
        return np.inf
    random, frame, axes = np.random.default_rng(0), some_rows(frame, 16 * PROBES), places.shape[1]
    frame = frame[np.argsort(frame.sum(axis=1))]
    shadows = frame @ random.normal(size=(axes, PROBES // 2))
    corners = frame[np.r_[shadows.argmin(axis=0), shadows.argmax(axis=0)]]
    chosen = corners[random.integers(PROBES, size=(PROBES, axes + 1))]
    probes = np.einsum("ij,ijk->ik", random.dirichlet(np.ones(axes + 1), PROBES), chosen)
    if globe:
        probes[:, :3] *= (
            np.linalg.norm(frame[0, :3]) / np.linalg.norm(probes[:, :3], axis=1)[:, None]
        )
    tree = build_tree(places)
    sparse = nearest(tree, probes, count, progress).distances[:, -1]
    own = tree.places[:: -(-len(places) // PROBES)].copy()
    dense = nearest(tree, own, count + 1, progress).distances[:, -1]
    ratio = np.quantile(sparse, 0.85) / max(np.quantile(dense, 0.25), 1e-300)
    return float((axes - globe) * np.log(ratio)) if ratio else np.inf
