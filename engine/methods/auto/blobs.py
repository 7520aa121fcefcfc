"""Round blobs that overlap too much for any one border to stand: a mixture of Gaussians, by EM.

Each valley alone may be within chance, while the mixture as a whole fits as well as anything can.
"""

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.methods.auto.basins import BORDER, Grouping
from gridlens.engine.methods.auto.graph import Graph
from gridlens.engine.methods.auto.peaks import subdivide
from gridlens.engine.methods.auto.verdicts import BLOBS
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.hotspots.detection import Detection
from gridlens.engine.methods.hotspots.gaussian import separations
from gridlens.engine.methods.trace import NOISE

ROUNDS = 8  # of EM between two looks at which blobs are one
MOST_SHARES = 1_000_000  # cells times blobs. With more cells, the borders have evidence enough


def find_blobs(
    found: Grouping, graph: Graph, spots: Detection, groups: int, c: Constants
) -> Grouping | None:
    """Start from the spots. Give up unless that ends in more blobs than there are `groups`."""
    inside, starts = found.leaves != NOISE, np.empty(len(found.leaves), np.int32)
    starts[found.cells.of_point] = spots.spot_of
    if inside.sum() * spots.kept.sum() > MOST_SHARES or not _round(
        spots.survey.search.spots.covariances[spots.kept], c
    ):
        return None
    places, masses = (
        graph.centres[inside] - graph.centres[inside].mean(axis=0),
        graph.masses[inside],
    )
    shares = (starts[inside, None] == np.flatnonzero(spots.kept)) * masses[:, None]
    while True:
        for _ in range(ROUNDS):
            shares = shares[:, shares.sum(axis=0) > c.smallest]
            if shares.shape[1] <= groups:
                return None
            means, covariances, shares, level = _improve(places, masses, shares)
        apart = separations(means[:, None], covariances[:, None], means, covariances)
        np.fill_diagonal(apart, np.inf)
        # Nearer than this, two equal blobs have a valley of over 70% of their peaks.
        nearest, own = apart.argmin(axis=1), np.arange(len(means))
        merged = (apart.min(axis=1) < np.sqrt(2)) & (nearest[nearest] == own) & (nearest < own)
        if not merged.any():
            break
        shares[:, nearest[merged]] += shares[:, merged]
        shares = shares[:, ~merged]
    # The cells' own levels are what a perfect model would reach.
    misfit = np.average(graph.levels[inside] - level, weights=masses)
    if abs(misfit) > c.minor or not _round(covariances, c):
        return None

    blobs = np.full(len(inside), NOISE, np.int32)
    blobs[inside] = shares.argmax(axis=1)
    basins, crossed = subdivide(blobs, graph.near[:, : c.measured // 2 + 1], graph.rough)
    starts = basins.order[inside[basins.order]]  # so that each border is marked at its densest
    rows, ranks = np.nonzero(blobs[graph.near[starts]] > blobs[starts, None])
    links = np.c_[starts[rows], graph.near[starts[rows], ranks]]
    pairs, first = np.unique(blobs[links], axis=0, return_index=True)
    standing = np.zeros(len(first), BORDER)
    (standing["start"], standing["end"]), standing["test"] = links[first].T, BLOBS
    standing["score"] = standing["first"] = 2 * apart[tuple(pairs.T)]
    leaves = np.where(inside, basins.of_cell, np.int32(NOISE))
    return Grouping(found.cells, graph.levels, basins, crossed, standing, leaves)


def _round(covariances: FloatArray, c: Constants) -> bool:
    """Gaussians that tile a band or a curve are long."""
    variances = np.linalg.eigvalsh(covariances)
    return bool(np.median(variances[:, 0] / variances[:, -1]) > c.bent)


def _improve(
    places: FloatArray, masses: FloatArray, shares: FloatArray
) -> tuple[FloatArray, FloatArray, FloatArray, FloatArray]:
    """One round of EM. Also return the mixture's level at each place."""
    totals, axes = shares.sum(axis=0), places.shape[1]
    means = np.einsum("ik,ia->ka", shares, places) / totals[:, None]
    offsets = np.ascontiguousarray(places.T) - means[:, :, None]
    covariances = (offsets * shares.T[:, None]) @ offsets.transpose(0, 2, 1) / totals[:, None, None]
    ridge = np.trace(covariances, axis1=1, axis2=2) / totals + 1  # as of one more point
    covariances += ridge[:, None, None] * np.eye(axes)
    factors = np.linalg.cholesky(2 * np.pi * covariances)
    levels = -np.pi * ((np.linalg.inv(factors) @ offsets) ** 2).sum(axis=1).T
    levels += np.log(totals) - np.log(np.einsum("kaa->ka", factors)).sum(axis=1)
    top = levels.max(axis=1, keepdims=True)
    shares = np.exp(levels - top)
    total = shares.sum(axis=1, keepdims=True)
    return means, covariances, shares * (masses[:, None] / total), (top + np.log(total))[:, 0]
