"""Find a flat background that fills the frame. Without one, no cell is called noise."""

import numpy as np

from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.auto.field import MEASURED, Field
from gridlens.engine.spatial.kdtree import nearest

BAND = 0.7  # of levels: a factor of 2 in density
FLOOR = 0.75  # this share of the volume is denser than the background's level
FEWEST = 15  # cells, to speak of a background, or of something that stands out from it
STANDS_OUT = 1.7  # a cluster's peak is at least this far above the background's level
PILE = 0.9  # the next band up holds less than this share of the background's mass
THIN = 0.12  # the most that a cube of the spacing's reach fills of one across the frame
PROBES = 256
VOID = 0.85  # of that reach: chance leaves such a hole around 1 probe in 300
EMPTY_SHARE = 0.06  # of the probes; a disc leaves 21% of its frame empty


def background_level(
    field: Field, bulk: int, globe: bool, progress: Progress
) -> tuple[float, bool]:
    """The background's level, or minus infinity, and whether it is beyond doubt.

    The tail of a blob holds more points in each band of levels than in the band below. A
    background is the opposite: points pile up at one low level, and reach every part of the frame.
    """
    levels, masses, centres = field.levels[:bulk], field.masses[:bulk], field.centres[:bulk]
    order = np.argsort(-levels, kind="stable")
    volumes = np.cumsum((masses * np.exp(-levels))[order])
    level = levels[order[np.searchsorted(volumes, FLOOR * volumes[-1])]]
    low, next_up = levels < level + BAND, abs(levels - level - 1.5 * BAND) < BAND / 2
    if min(low.sum(), (levels > level + STANDS_OUT).sum()) < FEWEST:
        return -np.inf, True
    if masses[next_up].sum() >= PILE * masses[low].sum():
        return -np.inf, True
    corner, sides = centres.min(axis=0), np.ptp(centres, axis=0)
    reach = np.median(field.distances[:bulk, MEASURED][low])
    if reach > sides.min() * THIN ** (1 / len(sides)):  # too thin a frame to probe
        return -np.inf, True
    turns = np.arange(1, PROBES + 1)[:, None] * np.sqrt([2, 3, 5, 7, 11, 13])[: len(sides)] % 1
    if globe:
        rays = turns[:, :3] - 0.5
        turns[:, :3] = 0.5 + rays / np.linalg.norm(rays, axis=1, keepdims=True) / 2
    voids = nearest(field.tree, corner + turns * sides, 1, progress).distances
    if (voids > VOID * reach).mean() > EMPTY_SHARE:
        return -np.inf, True
    below, above = field.votes[:bulk][low].sum(), field.votes[:bulk][next_up].sum()
    return float(level), bool(below - above > 3.5 * np.sqrt(below + above))


def noise_floor(field: Field, bulk: int, background: float, most: float) -> float:
    """The level below which a cell is noise: halfway up to the clusters, or `most` if lower."""
    if background == -np.inf:
        return background
    levels = field.levels[:bulk]
    return min(
        background + most, (background + float(np.median(levels[levels > background + 1]))) / 2
    )
