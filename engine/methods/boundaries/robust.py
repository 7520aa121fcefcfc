"""The robust rule's settings, one run of it, and its verdicts in words."""

import math
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.messages import Notice
from gridlens.engine.methods.boundaries import drop_test
from gridlens.engine.methods.boundaries.bgn import BgnSettings, run_bgn
from gridlens.engine.methods.boundaries.drop_test import Drop, DropTest, Evidence, Tiles
from gridlens.engine.methods.boundaries.projection import FlatPoints, flatten
from gridlens.engine.methods.boundaries.refine import INNER, LEVEL, BoundaryCells, Refined
from gridlens.engine.methods.boundaries.resolution import (
    find_distinct,
    flat_steps,
    measure_chance,
    side_for,
)
from gridlens.engine.methods.boundaries.trace import (
    ACTIVE,
    COMPARED,
    LAYERS,
    BoundaryTrace,
    Finding,
    make_boundary,
    region,
)
from gridlens.engine.methods.captions import amount
from gridlens.engine.methods.method import Boundary, Context, Method
from gridlens.engine.methods.rule import (
    SOURCE_CELLS,
    Calculation,
    Chapter,
    Line,
    Quantity,
    Working,
    number,
)
from gridlens.engine.methods.trace import Frame
from gridlens.engine.settings import Number, Settings, setting
from gridlens.engine.spatial.grid import bin_places
from gridlens.engine.spatial.grid_frame import GridFrame, flat_frame


@dataclass(frozen=True, kw_only=True)
class RobustSettings(Settings):
    contrast: float = setting(
        0.45,
        Number(
            "Contrast",
            "Higher values need a sharper drop in density to mark a boundary.",
            0,
            1,
            exclusive=True,
            usual=(0.15, 0.9),
            symbol="h",
        ),
    )
    significance: float = setting(
        4.0,
        Number(
            "Significance",
            "Higher values need more evidence that a drop in density is not chance.",
            0,
            exclusive=True,
            usual=(2, 8),
            symbol="z",
        ),
    )


def run_robust(points: Points, settings: RobustSettings, context: Context) -> Boundary:
    progress = context.progress
    progress.report(tr("Measuring the spacing"))
    flat = flatten(points, progress)
    if flat.axes not in drop_test.DEEPEST:
        found = run_bgn(points, BgnSettings(), context)
        text = tr("The robust rule works on two or three columns, so BGN found this boundary.")
        return replace(found, settings=settings, notices=(Notice(text), *found.notices))
    distinct, steps = find_distinct(flat, progress), flat_steps(flat, progress)
    cells = _cells(flat, side_for(1, flat, distinct, steps, progress), steps)
    progress.report(tr("Measuring the background"))
    chance = measure_chance(flat, distinct, cells, progress)
    del distinct
    rule = drop_test.make_test(settings.contrast, settings.significance, *chance, flat.axes)
    progress.report(tr("Testing the sides of cells"), 0.0)
    flat = flat.with_margin((rule.deepest + 1) * cells.width.max(), progress)
    tiles = drop_test.lay_tiles(flat, cells, progress)
    verdicts = drop_test.classify_points(tiles, rule, progress)
    marked = marked_cells(flat, cells, verdicts, progress)
    return make_boundary(
        flat, marked, verdicts, settings, partial(RobustTrace, tiles, rule), progress
    )


def _cells(flat: FlatPoints, side: float, steps: FloatArray) -> GridFrame:
    """Cubes of `side`, but with whole steps along an axis of few values, centred on those."""
    stepped = steps > side / 8
    widths = np.full(flat.axes, side)
    widths[stepped] = steps[stepped] * np.maximum(np.rint(side / steps[stepped]), 1)
    return flat_frame(flat.bulk._replace(low=flat.bulk.low - stepped * steps / 2), widths)


def marked_cells(
    flat: FlatPoints, cells: GridFrame, verdicts: Int32Array, progress: Progress
) -> BoundaryCells:
    """Only the boundary points are ever put in a grid of single cells."""
    members = np.flatnonzero(verdicts > INNER)
    if not len(members):
        none = np.empty(0, np.int32)
        return BoundaryCells(cells, np.empty((0, flat.axes), np.int64), none, members, none)
    grid = bin_places(flat.places.take(members, axis=0), None, cells, progress)
    sides = np.zeros(len(grid.indices), np.int32)
    np.maximum.at(sides, grid.cell_of, verdicts[members])
    return BoundaryCells(cells, grid.indices, sides, members, grid.cell_of)


class RobustTrace(BoundaryTrace):
    """Of the cells, only those on the boundary get a step."""

    def __init__(self, tiles: Tiles, test: DropTest, refined: Refined) -> None:
        super().__init__(refined)
        self.tiles, self.test = tiles, test

    def _stages(self) -> list[tuple[Chapter, int]]:
        return [(Chapter(tr("Drops"), ink="sky"), len(self._cells))]

    def _test_rule(self) -> tuple[Line, ...]:
        text = tr(
            "Count the points behind a side of a cell, I, and beyond it, E. The side is open if"
            " the drop is steep, is beyond chance, and lies at this cell."
        )
        return (Line(tr("Drops"), text),)

    def _test_frame(self, step: int) -> Frame:
        if not step:
            rule = tr(
                "A side of a cell is open where the points thin out steeply, by more than chance"
                " explains. Stray points come to about {rate:.2g} a cell.",
                rate=self.test.background,
            )
            return Frame(self._opening(rule), self._grid(0), working=Working(0))
        cell, boxes = step - 1, self._ordered.boxes
        point = int(self._ordered.coarse[self._ordered.coarse_ends[cell]])
        drop = drop_test.evidence_for(self.tiles, self.test, point).drop
        index, windows = self._index_of(point), self._windows(drop)
        behind, beyond = ((self._regions(SOURCE_CELLS, index, [one]),) for one in windows)
        contrast, score = self._scores(drop)
        quantities = {
            "i": Quantity("I", tr("points behind the side"), drop.inside, behind),
            "e": Quantity("E", tr("beyond it, or the background's"), drop.expected, beyond),
            "contrast": Quantity("", "", contrast, behind + beyond, self.test.contrast),
            "score": Quantity(
                "Z",
                tr("the drop in standard deviations"),
                score,
                behind + beyond,
                self.test.significance,
            ),
            "h": Quantity("h", tr("contrast, a setting"), self.test.contrast),
            "z": Quantity("z", tr("significance, a setting"), self.test.significance),
        }
        calculations = (
            Calculation("({i} − {e}) / ({i} + {e}) = {contrast} > {h}", tr("steep"), True),
            Calculation("Z = {score} > {z}", tr("significant"), True),
        )
        caption = tr(
            "Cell {cell} is open on {sides}. Just behind its side {side} lie {inside} points, but"
            " only about {expected} as far beyond it: a steep drop, and too large to be chance.",
            side=self._names[drop.side],
            inside=amount(drop.inside),
            expected=amount(drop.expected),
            **self._facts(cell),
        )
        return Frame(
            caption,
            (
                *self._grid(point),
                *self._cell_marks(step),
                self._regions(COMPARED, index, windows),
                boxes.marks(ACTIVE, [cell]),
            ),
            focus=boxes.around(self._flat.points.space, cell, drop.depth),
            working=Working(0, "(I − E) / (I + E) > h,  Z > z", quantities, calculations),
        )

    def _windows(self, drop: Drop) -> list[Int64Array]:
        """Behind the side, and beyond it."""
        layers = (1 - drop.depth, 0), (1, drop.depth)
        return [region(len(self._names) // 2, drop.side, *span, drop.depth // 2) for span in layers]

    def _scores(self, drop: Drop) -> tuple[float, float]:
        """The contrast and the significance."""
        fall, total = drop.inside - drop.expected, drop.inside + drop.expected or 1.0
        return fall / total, fall / math.sqrt(self.test.dispersion * total)

    def _cell_verdict(self, name: str, noise: bool) -> str:
        if noise:
            return tr("Noise: this is a stray point, outside any shape.")
        return tr("Not on a boundary: this point lies inside a shape.")

    def _point_verdict(self, cell: int, lead: float) -> tuple[str, ...]:
        if lead < -LEVEL:
            return (tr("Coarse boundary point: it is at an edge, but others lie further out."),)
        return (tr("Fine boundary point: it is among the outermost at an edge."),)

    def _finding(self, point: int) -> Finding:
        evidence = drop_test.evidence_for(self.tiles, self.test, point)
        drop = evidence.drop
        details = [self._counts(drop), self._detection(drop)]
        if drop.misfit:
            details.append(tr("But the edge itself runs a little way off, and not through here."))
        elif drop.level and evidence.verdict <= INNER:
            details.append(tr("But the points here have no weight, so they do not count."))
        if evidence.verdict <= INNER:
            details.append(self._isolation(evidence))
        compared = self._regions(COMPARED, self._index_of(point), self._windows(drop))
        return Finding(tuple(details), (compared,), None)

    def _counts(self, drop: Drop) -> str:
        facts = {
            "side": self._names[drop.side],
            "inside": amount(drop.inside),
            "expected": amount(drop.expected),
        }
        strays = self.test.background * drop_test.volume(drop.depth, len(self._names) // 2)
        if 0 < drop.expected == strays:
            return tr(
                "The points thin out most towards {side}. The blue box around this one holds"
                " {inside}, and the next box no more than the {expected} that strays would give.",
                **facts,
            )
        return tr(
            "The points thin out most towards {side}. The blue box around this one holds {inside},"
            " and the next box {expected}.",
            **facts,
        )

    def _detection(self, drop: Drop) -> str:
        rule, (contrast, score) = self.test, self._scores(drop)
        facts = {
            "contrast": number(contrast, rule.contrast),
            "score": number(score, rule.significance),
            "h": rule.contrast,
            "z": rule.significance,
        }
        if contrast <= rule.contrast:
            return tr(
                "That is too gentle for an edge (contrast {contrast}, not above {h:g}).", **facts
            )
        if score <= rule.significance:
            return tr(
                "With so few points, that could be chance (significance {score}, not above {z:g}).",
                **facts,
            )
        return tr(
            "That is a steep drop (contrast {contrast}, above {h:g}), and too large to be chance"
            " (significance {score}, above {z:g}).",
            **facts,
        )

    def _isolation(self, evidence: Evidence) -> str:
        facts = {"near": amount(max(evidence.block, 0)), "most": amount(self.test.noise_block)}
        if evidence.block > self.test.noise_block:
            return tr(
                "It is no stray: other points close by come to {near}, and a stray has at most"
                " {most}.",
                **facts,
            )
        if evidence.verdict == INNER:
            return tr("It is no stray: on every side lie more points than strays would give.")
        return tr(
            "Other points close by come to {near}, and on one side there are no more than strays"
            " would give.",
            **facts,
        )


METHOD = Method(
    key="robust",
    title=tr_noop("Robust"),
    summary=tr_noop(
        "Counts the points on both sides of each cell, and marks a boundary where they differ by "
        "more than chance explains. It finds steps in density as well as gaps, ignores background "
        "noise, and needs no settings."
    ),
    citation="GridLens's own extension of BGN.",
    settings=RobustSettings,
    layers=LAYERS,
    run=run_robust,
)
