"""Decide what a part of the data is: groups, spots on a background, or districts of a texture."""

from dataclasses import dataclass, replace

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.bulk import some_rows
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.methods.auto.basins import Grouping, find_basins
from gridlens.engine.methods.auto.blobs import find_blobs
from gridlens.engine.methods.auto.districts import find_districts
from gridlens.engine.methods.auto.graph import Graph, growth, link_cells
from gridlens.engine.methods.auto.joining import join_groups
from gridlens.engine.methods.auto.noise import settle
from gridlens.engine.methods.auto.verdicts import BLOBS, GAP
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.hotspots.background import (
    PROBES,
    cover,
    many_small,
    on_a_background,
    unevenness,
)
from gridlens.engine.methods.hotspots.detection import Detection, detect_spots, survey_spots
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.adaptive_cells import bin_points
from gridlens.engine.spatial.binning import look_up
from gridlens.engine.spatial.hashing import hash_places
from gridlens.engine.spatial.kdtree import build_tree, nearest
from gridlens.engine.spatial.morton import cube_around
from gridlens.engine.spatial.spacing import rounding_steps


@dataclass(frozen=True, eq=False)
class Structure:
    rows: Int64Array | None  # of all the points, unless it has them all
    points: Points
    steps: FloatArray  # to which its axes are rounded
    found: Grouping | Detection
    pieces: int = 0  # the groups inside remote islands, which are one level down


def find_structure(
    rows: Int64Array | None, points: Points, c: Constants, progress: Progress
) -> Structure:
    progress.report(tr("Sorting the points into cells"))
    steps, cube = rounding_steps(points, progress), cube_around(points.bulk.low, points.bulk.high)
    budget = (
        c.cells if len(points) <= c.cells else max(c.cells / 2, c.neighbours * len(points) ** 0.5)
    )
    cells = bin_points(points.coords, points.weights, cube, budget, progress)
    progress.report(tr("Joining groups"))
    cells, graph = link_cells(cells, steps / cube.tick, c, progress)
    basins = find_basins(graph, c)
    groups = settle(cells, graph, basins, join_groups(graph, basins, c, progress), c)
    count = int((groups.sizes >= c.smallest).sum())
    if islands := _remote_islands(groups, c):
        return Structure(rows, points, steps, islands, pieces=count)
    textured = _texture(points, graph, count, c, progress) > c.texture
    curves = not textured and np.median(graph.growths) > np.log(4) / (1 + c.minor)
    if not curves or len(points) > c.cells:  # a few cells in a row may be a whole small cluster
        spots, better = _spots(points, steps, groups, graph, count, textured, c, progress)
        if spots and not textured and spots.kept.sum() > count and (not better or cover(spots, c)):
            blobs = find_blobs(groups, graph, spots, count, c)
            groups, better = blobs or groups, better and not blobs
        if spots and better:
            return Structure(rows, points, steps, spots)
    if textured and count >= c.measured:
        progress.report(tr("Smoothing the density"))
        groups = find_districts(cells, basins.order, c, progress)
    return Structure(rows, points, steps, groups)


def _islands(found: Grouping) -> Int32Array:
    """For each cell, the set that links reach without crossing a chasm."""
    inner = found.standing[found.standing["test"] != GAP]
    return found.groups_after(np.r_[found.crossed, inner])[found.basins.of_cell]


def _remote_islands(found: Grouping, c: Constants) -> Grouping | None:
    """Islands far from each other that each break into many pieces are themselves the groups."""
    cells, sizes = found.cells, found.sizes
    inner = found.standing[found.standing["test"] != GAP]
    whole = _islands(found)
    masses = np.bincount(whole, cells.masses)
    islands = np.flatnonzero(masses > c.rare * masses.sum())
    pieces = (sizes >= 2 * c.neighbours).sum()
    if len(islands) < 3 or pieces * c.minor < len(islands) or (inner["test"] == BLOBS).mean() > 0.5:
        return None
    if masses[islands].sum() < (1 - c.rare) * masses.sum() or masses.max() > masses.sum() / 2:
        return None
    lumps = cells.merged(np.unique(whole, return_inverse=True)[1].astype(np.int32))
    large = lumps.masses > c.rare * masses.sum()
    distances = np.linalg.norm(lumps.centres[large, None] - lumps.centres[large], axis=2)
    if (np.sort(distances, axis=1)[:, 1] < 2 * np.sqrt(lumps.spreads[large])).any():
        return None
    inner = inner[np.argsort(inner["score"], kind="stable")]
    leaves = np.where(np.isin(whole, islands), found.basins.of_cell, np.int32(NOISE))
    standing = found.standing[found.standing["test"] == GAP]
    return replace(found, crossed=np.r_[found.crossed, inner], standing=standing, leaves=leaves)


def _texture(points: Points, graph: Graph, groups: int, c: Constants, progress: Progress) -> float:
    """How much the growth of neighbourhoods differs between neighbours: clumps within clumps."""
    own, other = graph.growths, graph.growths[graph.near[:, -1]]
    if len(points) > c.cells:  # cells hide it, so look at points: enough to fill every group
        sample = some_rows(points.coords, max(c.cells // 4, 4 * c.clump * groups))
        sample = sample[np.unique(hash_places(sample), return_index=True)[1]]
        if len(sample) > c.neighbours:
            tree = build_tree(sample)
            near, distances = nearest(tree, sample[: 8 * PROBES], c.neighbours + 1, progress)
            beyond = nearest(tree, sample[near[:, -1]], c.neighbours + 1, progress).distances
            own, other = growth(distances), growth(beyond)
    return float(abs(np.log(own.clip(min=c.rare) / other.clip(min=c.rare))).mean())


def _spots(
    points: Points,
    steps: FloatArray,
    found: Grouping,
    graph: Graph,
    groups: int,
    textured: bool,
    c: Constants,
    progress: Progress,
) -> tuple[Detection | None, bool]:
    """The spots, and whether they describe the points better than the groups do.

    Many points are searched only if a sample of them says so.
    """
    masses = np.bincount(_islands(found), found.cells.masses)
    connected = masses.max() > masses.sum() / 2  # as a background would make it
    whole, coarse = points, len(points) > c.cells  # cells then hide the smallest clusters

    def search(points: Points) -> tuple[Detection, bool]:
        spots = find_spots(points, steps, c, progress)
        # Between blobs that the groups have found too lie only tails.
        known = spots.kept.sum() * len(whole) < (1 + c.minor) * groups * len(points)
        tails = known and cover(spots, c)
        if connected and not tails and on_a_background(spots, groups == 1, textured, c, progress):
            return spots, True
        if spots.survey.search.prior.clumping >= c.measured and not spots.kept.any():
            spots = find_spots(points, steps, c, progress, 1.0)  # the repeats may be all there is
        if (coarse or spots.kept.sum() > 2 * groups) and many_small(spots, c, progress):
            further = c._replace(reach=2 * c.reach)  # no background competes for their tails
            return detect_spots(spots.survey, c.significance, further, progress), True
        return spots, False

    if coarse:
        samples = [np.arange(0, len(points), 2 * len(points) // c.cells)] * (groups == 1)
        if (
            unevenness(graph.centres, graph.centres, c.clump, points.space.globe, progress)
            < 2 * c.uneven
        ):
            samples.append(_window(found, graph, c))
        if not any(search(points.subset(rows))[1] for rows in samples):
            return None, False
    return search(points)


def find_spots(
    points: Points,
    steps: FloatArray,
    c: Constants,
    progress: Progress,
    clumping: float | None = None,
) -> Detection:
    survey = survey_spots(points, steps, None, c, progress, clumping)
    return detect_spots(survey, c.significance, c, progress)


def _window(found: Grouping, graph: Graph, c: Constants) -> Int64Array:
    """The rows of some thousand points round a cell of typical density."""
    typical = found.basins.order[len(graph.levels) // 2]
    order = np.argsort(((graph.centres - graph.centres[typical]) ** 2).sum(axis=1))
    inside = np.zeros(len(order), np.int32)
    inside[order[: 1 + found.cells.counts[order].cumsum().searchsorted(c.cells * c.minor)]] = 1
    return np.flatnonzero(look_up(inside, found.cells.of_point))
