"""The cells' nearest neighbours, and the level of density at each: its natural logarithm."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.kernel import lean_kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.constants import Constants
from gridlens.engine.methods.hotspots.gaussian import ball_volume
from gridlens.engine.spatial.adaptive_cells import Cells
from gridlens.engine.spatial.kdtree import Neighbours, Tree, build_tree, nearest
from gridlens.engine.spatial.union_find import connect


class Graph(NamedTuple):
    """One row for each cell. Lengths are in ticks."""

    tree: Tree
    centres: FloatArray
    spreads: FloatArray
    masses: FloatArray
    votes: FloatArray  # how many independent points the cell is worth
    near: Int32Array  # itself, then its nearest cells
    distances: FloatArray
    strengths: FloatArray  # of those links, from 1 down to 0
    spacings: FloatArray  # the RMS distance to the points around it
    rough: FloatArray  # the level of those points
    levels: FloatArray  # that, smoothed along the links
    growths: FloatArray  # see `growth`
    scatters: FloatArray  # how much its spacing differs from a neighbour's


def link_cells(
    cells: Cells, steps: FloatArray, c: Constants, progress: Progress
) -> tuple[Cells, Graph]:
    """Return the cells, with near copies merged, and their graph. `steps` are those of rounding."""
    votes = np.minimum(cells.counts, cells.masses).clip(max=c.smallest)
    if steps.any():
        cells = _blur_steps(cells, steps, c, progress)
    else:  # off a lattice, copies say no more than one point does
        votes = np.where(cells.spreads == 0, votes.clip(max=1), votes)
    tree, (near, distances) = neighbours(cells.centres, c.neighbours, progress)
    if (home := _near_copies(tree, cells.centres, c, progress)) is not None:
        cells = cells.merged(home)
        tree, (near, distances) = neighbours(cells.centres, c.neighbours, progress)
        votes = cells.masses.clip(max=1)
    masses, piles = cells.masses.copy(), np.flatnonzero((votes == 1) & (cells.counts > 1))
    heavy = np.quantile(masses[near[piles, 1:]], 1 - c.minor, axis=1) if len(piles) else 0
    masses[piles] = np.minimum(masses[piles], heavy / c.minor)  # or a pile would be a peak
    held, spacings, strengths = np.empty(len(near)), np.empty(len(near)), np.empty_like(distances)
    _measure(near, distances, masses, cells.spreads, c.measured, held, spacings)
    _link(near, distances, spacings, c.link, strengths)
    axes = cells.centres.shape[1]
    # A uniform ball's volume, in powers of its points' RMS distance from the centre.
    ball = ball_volume(axes) * ((axes + 2) / axes) ** (axes / 2)
    rough = np.log(held * c.measured / (c.measured + 1) / ball) - axes * np.log(spacings)
    levels = rough.copy()
    for _ in range(c.smoothings):
        _smooth(near, strengths, levels.copy(), levels)
    scatters = abs(np.log(distances[:, 2] / distances[near[:, c.measured // 2], 2]))
    return cells, Graph(
        tree, cells.centres, cells.spreads, masses, votes, near, distances, strengths, spacings,
        rough, levels, growth(distances), scatters,
    )  # fmt: skip


def growth(distances: FloatArray) -> FloatArray:
    """The log of the radius that holds all the neighbours over that which holds a quarter.

    Among random points in d dimensions it is log(4) / d, whatever their density.
    """
    return np.asarray(np.log(distances[:, -1] / distances[:, distances.shape[1] // 4]))


def _blur_steps(cells: Cells, steps: FloatArray, c: Constants, progress: Progress) -> Cells:
    """Scatter the cells within any step that is wide enough to cut the data into stripes."""
    gap = np.median(neighbours(cells.centres, 1, progress)[1].distances[:, 1])
    scatter = (
        np.random.default_rng(0).random(cells.centres.shape)[:, cells.cube.axes.argsort()] - 0.5
    )
    return cells._replace(centres=cells.centres + scatter * steps * (steps > c.link * gap))


def _near_copies(
    tree: Tree, centres: FloatArray, c: Constants, progress: Progress
) -> Int32Array | None:
    """If many cells lie in tight knots with a chasm round each, number the knots.

    A knot large enough to be a cluster must be tighter still.
    """
    count = min(c.clump, len(centres))
    widths = np.where(np.arange(2, count) <= c.neighbours, c.chasm, c.chasm**2)
    for some in (centres[:: len(centres) // c.clump + 1].copy(), centres):  # first a quick look
        near, distances = nearest(tree, some, count, progress)
        chasms = distances[:, 2:] > widths * distances[:, 1:-1]
        if chasms.any(axis=1).mean() < c.minor:
            return None
    rows, ranks = np.nonzero(chasms)
    width = np.quantile(distances[rows, ranks + 1], 1 - c.minor)
    rows, ranks = np.nonzero(distances <= 2 * width)
    home = np.unique(connect(np.c_[rows, near[rows, ranks]], len(near)), return_inverse=True)[1]
    return home.astype(np.int32) if home.max() > 2 * c.neighbours else None


def neighbours(centres: FloatArray, count: int, progress: Progress) -> tuple[Tree, Neighbours]:
    """With too few cells, the farthest stands in for the missing ones."""
    tree = build_tree(centres)
    found = nearest(tree, centres, min(count + 1, len(centres)), progress)
    if missing := count + 1 - found.cells.shape[1]:
        pad = (0, 0), (0, missing)
        found = Neighbours(np.pad(found.cells, pad, "edge"), np.pad(found.distances, pad, "edge"))
    found.distances[:, 1:] = found.distances[:, 1:].clip(min=1)
    return tree, found


@lean_kernel
def _measure(
    near: Int32Array,
    distances: FloatArray,
    masses: FloatArray,
    spreads: FloatArray,
    count: int,
    held: FloatArray,
    spacings: FloatArray,
) -> None:
    """Write the mass around each cell, and its RMS distance from the cell."""
    for cell in range(len(near)):
        mass, squares = 0.0, 0.0
        for rank in range(count + 1):
            other = near[cell, rank]
            mass += masses[other]
            squares += masses[other] * (distances[cell, rank] ** 2 + spreads[other])
        held[cell], spacings[cell] = mass, max(np.sqrt(squares / mass), 1.0)


@lean_kernel
def _link(
    near: Int32Array, distances: FloatArray, spacings: FloatArray, reach: float, out: FloatArray
) -> None:
    """A link weakens quickly once it is longer than the spacing at its denser end."""
    for cell in range(len(near)):
        for rank in range(near.shape[1]):
            spacing = min(spacings[cell], spacings[near[cell, rank]])
            length = distances[cell, rank] / (reach * spacing)
            out[cell, rank] = 1 / (1 + length**4) ** 2


@lean_kernel
def _smooth(near: Int32Array, strengths: FloatArray, levels: FloatArray, out: FloatArray) -> None:
    for cell in range(len(near)):
        total, weight = 0.0, 0.0
        for rank in range(near.shape[1]):
            total += strengths[cell, rank] * levels[near[cell, rank]]
            weight += strengths[cell, rank]
        out[cell] = total / weight
