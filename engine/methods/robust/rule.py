"""The robust rule for one cell: detect a drop in density, locate it, or else test for noise."""

import math
from typing import NamedTuple

from gridlens.engine.compute.kernel import inline
from gridlens.engine.methods.edges.refine import INNER, ISOLATED
from gridlens.engine.methods.robust.windows import Patch, volume, window

DEPTHS = (4, 6, 8, 12, 16, 24)
DEEPEST = {2: 24, 3: 8}  # windows of about 600 cells in both
ENOUGH = 100  # with this mass in view, a drop that does not show is not there


class Rule(NamedTuple):
    contrast: float
    significance: float
    background: float  # mass per cell
    dispersion: float  # the variance of a mass over its mean: 1 for single points
    deepest: int
    noise_depth: int
    noise_block: float  # the most other mass that the background puts in and around a cell
    noise_window: float  # and in a window of `noise_depth`


class Drop(NamedTuple):
    """The strongest side at the last depth tried."""

    detected: bool
    depth: int
    side: int
    inside: float
    expected: float


class Evidence(NamedTuple):
    """A verdict, and the numbers behind it."""

    verdict: int
    drop: Drop
    level: float  # the mass per layer that divides the two densities, if a drop was detected
    misfit: int  # the first depth that puts the drop elsewhere, or 0
    block: float  # the other mass in and around the cell
    sparsest: float  # the other mass in the emptiest window, if `block` is small


def make_rule(
    contrast: float, significance: float, background: float, dispersion: float, axes: int
) -> Rule:
    def most(mean: float) -> float:
        return mean + 2 * math.sqrt(dispersion * mean)

    deepest = DEEPEST[axes]
    depths = range(2, min(deepest, 16) + 1)
    expected = {depth: background * depth * (depth | 1) ** (axes - 1) for depth in depths}
    depth = next((depth for depth in depths if expected[depth] >= 2 * dispersion), depths[-1])
    limits = most(3**axes * background) + 1, most(expected[depth])
    return Rule(contrast, significance, background, dispersion, deepest, depth, *limits)


@inline
def _detect(patch: Patch, rule: Rule) -> Drop:
    """Try deeper and deeper windows until one shows a drop, or holds enough to rule it out."""
    drop = Drop(False, 0, 0, 0.0, 0.0)
    for depth in DEPTHS:
        floor = rule.background * volume(depth, patch.axes)
        top, seen = -math.inf, 0.0
        for side in range(2 * patch.axes):
            inside = window(patch, side, 1 - depth, 0, depth // 2)
            outside = window(patch, side, 1, depth, depth // 2)
            expected = max(outside, floor)
            seen = max(seen, inside + outside)
            square = (inside - expected) * abs(inside - expected) / max(inside + expected, 1e-300)
            if square > top:
                top, drop = square, Drop(False, depth, side, inside, expected)
        steep = drop.inside - drop.expected > rule.contrast * (drop.inside + drop.expected)
        if steep and top > rule.significance * rule.significance * rule.dispersion:
            return Drop(True, depth, drop.side, drop.inside, drop.expected)
        if seen >= ENOUGH * rule.dispersion or depth == rule.deepest:
            break
    return drop


@inline
def _locate(patch: Patch, rule: Rule, drop: Drop) -> tuple[float, int]:
    """The dividing level, and the first depth at which a side of the cell is on its wrong side."""
    depth, side, narrow = drop.depth, drop.side, drop.depth // 4
    cells = volume(depth, patch.axes)
    far_half = window(patch, side, depth // 2 + 1, depth, depth // 2)
    beyond = max(rule.background * cells, min(drop.expected, 2 * far_half))
    level = (drop.inside - beyond) / math.log((drop.inside + 0.5) / (beyond + 0.5))
    level *= (2 * narrow + 1) * (2 * narrow + 1 if patch.axes == 3 else 1) / cells
    for layers in range(1, depth + 1):
        outside = window(patch, side, 1, layers, narrow)
        if not outside < layers * level <= window(patch, side, 1 - layers, 0, narrow):
            return level, layers
    return level, 0


@inline
def judge(patch: Patch, rule: Rule) -> Evidence:
    drop, level, misfit = _detect(patch, rule), 0.0, 0
    if drop.detected:
        level, misfit = _locate(patch, rule, drop)
        if not misfit and window(patch, 0, 0, 0, 0) > 0:
            return Evidence(1 << drop.side, drop, level, misfit, 0.0, 0.0)
    block, sparsest = window(patch, 0, -1, 1, 1) - 1, math.inf
    for side in range(2 * patch.axes if block <= rule.noise_block else 0):
        mass = window(patch, side, 0, rule.noise_depth - 1, rule.noise_depth // 2)
        sparsest = min(sparsest, mass - 1)
    verdict = ISOLATED if sparsest <= rule.noise_window else INNER
    return Evidence(verdict, drop, level, misfit, block, sparsest)
