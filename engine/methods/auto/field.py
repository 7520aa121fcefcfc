"""The cells' neighbours, and the level of density at each."""

import math
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.kernel import lean_kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.auto.cells import Cells
from gridlens.engine.methods.auto.rule import Rule
from gridlens.engine.spatial.kdtree import Tree, build_tree, nearest

LINKS = 12  # to each cell's nearest: enough that chance does not cut a thin curve
MEASURED = 8  # the neighbours that give a cell's spacing
SMOOTHINGS = 3
MOST_VOTES = 4  # more points than this do not place a cell any better
STACK = 3  # copies of one point weigh at most this many times a heavy neighbour
RANDOM_SCATTER = 0.55  # what `_evenness` measures on uniform random points
LOWEST = -150.0  # level, below the highest: powers of a lower density would underflow


class Field(NamedTuple):
    """One row for each cell. Lengths are in ticks."""

    tree: Tree
    centres: FloatArray
    spreads: FloatArray
    masses: FloatArray
    votes: FloatArray  # how many independent points the cell is worth
    near: Int32Array  # itself, then its nearest cells
    distances: FloatArray
    strengths: FloatArray  # of those links, from 1 down to 0
    spacings: FloatArray
    widths: FloatArray  # half the width of the room that the cell takes up
    densities: FloatArray  # log mass per volume, over all axes
    rough: FloatArray  # log density, over the dimensions that the points fill
    levels: FloatArray  # that, smoothed along the links; the highest is 0
    evenness: float  # 1 for random points, more for evenly spread ones


def measure_field(cells: Cells, steps: FloatArray, rule: Rule, progress: Progress) -> Field:
    """`steps` is the gap between each axis's values, in ticks, or 0 where they are continuous."""
    centres, on_lattice = _blur_steps(cells, steps, progress)
    tree = build_tree(centres)
    near, distances = nearest(tree, centres, min(LINKS + 1, len(centres)), progress)
    if near.shape[1] <= LINKS:  # so few cells that the farthest stands in for the missing ones
        padding = ((0, 0), (0, LINKS + 1 - near.shape[1]))
        near, distances = np.pad(near, padding, "edge"), np.pad(distances, padding, "edge")
    distances[:, 1:] = distances[:, 1:].clip(min=1)
    stacks = (cells.spreads == 0) & (not on_lattice)
    votes = np.where(stacks, 1.0, cells.counts.clip(max=MOST_VOTES))
    masses = _cap_stacks(cells, near)
    held, spacings = np.empty((2, len(centres)))
    _measure(near, distances, masses, cells.spreads, held, spacings)

    bulk, axes = slice(cells.bulk), centres.shape[1]
    growth = np.median(np.log(distances[bulk, LINKS] / distances[bulk, 3]))
    dimension = np.clip(np.log((LINKS + 0.75) / 3) / max(growth, 1e-9), 1, axes)
    rough = np.log(held) - dimension * np.log(spacings)
    strengths, levels = np.empty_like(distances), rough.copy()
    _link(near, distances, spacings, rule.link_reach, strengths)
    for _ in range(SMOOTHINGS):
        _smooth(near, strengths, levels.copy(), levels)
    top = levels[bulk].max()
    # A uniform ball's volume, in powers of its points' RMS distance from the centre.
    ball = (math.pi * (axes + 2) / axes) ** (axes / 2) / math.gamma(axes / 2 + 1)
    return Field(
        tree=tree,
        centres=centres,
        spreads=cells.spreads,
        masses=masses,
        votes=votes,
        near=near,
        distances=distances,
        strengths=strengths,
        spacings=spacings,
        widths=np.maximum(distances[:, 2] / 2, np.sqrt(3 * cells.spreads)),
        densities=np.log(held * MEASURED / (MEASURED + 1) / ball) - axes * np.log(spacings),
        rough=(rough - top).clip(LOWEST, -LOWEST),
        levels=(levels - top).clip(LOWEST, -LOWEST),
        evenness=_evenness(near[bulk], distances, axes) if votes[bulk].mean() < 1.1 else 1.0,
    )


def _blur_steps(cells: Cells, steps: FloatArray, progress: Progress) -> tuple[FloatArray, bool]:
    """Scatter cells within any step that is wide enough to cut the data into stripes.

    Also tell whether the cells fill a lattice, whose counts are then those of real points.
    """
    if not steps.any() or cells.bulk < 2:
        return cells.centres, False
    bulk = cells.centres[: cells.bulk]
    gap = np.median(nearest(build_tree(bulk), bulk, 2, progress).distances[:, 1])
    wide = steps > 1.5 * gap
    if not wide.any():
        return cells.centres, bool(gap < 1.5 * steps.max())
    scatter = np.random.default_rng(0).random(cells.centres.shape) - 0.5
    return cells.centres + scatter * steps * wide, False


def _cap_stacks(cells: Cells, near: Int32Array) -> FloatArray:
    masses = cells.masses.copy()
    stacks = np.flatnonzero((cells.spreads == 0) & (cells.counts > STACK))
    heavy = np.sort(masses[near[stacks, 1:]], axis=1)[:, -3]
    masses[stacks] = np.minimum(masses[stacks], STACK * heavy)
    return masses


def _evenness(near: Int32Array, distances: FloatArray, axes: int) -> float:
    """Chance explains less among evenly spread points, whose spacings hardly differ."""
    scatter = np.median(abs(np.log(distances[: len(near), 2] / distances[near[:, 4], 2])))
    return float(1 / np.clip(scatter * axes / RANDOM_SCATTER, 0.3, 1))


@lean_kernel
def _measure(
    near: Int32Array,
    distances: FloatArray,
    masses: FloatArray,
    spreads: FloatArray,
    held: FloatArray,
    spacings: FloatArray,
) -> None:
    """Write the mass around each cell, and its RMS distance from the cell."""
    for cell in range(len(near)):
        mass, squares = 0.0, 0.0
        for rank in range(MEASURED + 1):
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
            length = min(distances[cell, rank] / (reach * spacing), 1e6)
            out[cell, rank] = 1 / (1 + length**4) ** 2


@lean_kernel
def _smooth(near: Int32Array, strengths: FloatArray, levels: FloatArray, out: FloatArray) -> None:
    for cell in range(len(near)):
        total, weight = 0.0, 0.0
        for rank in range(near.shape[1]):
            total += strengths[cell, rank] * levels[near[cell, rank]]
            weight += strengths[cell, rank]
        out[cell] = total / weight
