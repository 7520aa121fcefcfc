"""The robust rule's verdicts in words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gridlens.engine.language import tr
from gridlens.engine.methods.edges.reasons import Finding, amount, region
from gridlens.engine.methods.edges.refine import INNER
from gridlens.engine.methods.robust.rule import Drop, Evidence, Rule
from gridlens.engine.methods.robust.tiles import Tiling, evidence_for
from gridlens.engine.methods.robust.windows import volume


@dataclass(frozen=True, eq=False)
class RobustReasons:
    tiling: Tiling
    rule: Rule

    def opening(self) -> str:
        return tr(
            "A cell's side is open where the density drops with a contrast above {contrast:g} and "
            "a significance above {significance:g}. The background is {rate:.2g} points a cell.",
            contrast=self.rule.contrast,
            significance=self.rule.significance,
            rate=self.rule.background,
        )

    def finding(self, point: int, names: Sequence[str]) -> Finding:
        evidence = evidence_for(self.tiling, self.rule, point)
        drop = evidence.drop
        test = self._detection(drop, names[drop.side])
        details = [test]
        if 0 < drop.expected == self.rule.background * volume(drop.depth, len(names) // 2):
            details.append(tr("The mass beyond is taken as the background's, which is no less."))
        details.append(self._location(evidence))
        if evidence.verdict <= INNER:
            details.append(self._isolation(evidence))
        layers = (1 - drop.depth, 0), (1, drop.depth)
        windows = [region(len(names) // 2, drop.side, *span, drop.depth // 2) for span in layers]
        return Finding(test, tuple(details), windows)

    def _detection(self, drop: Drop, side: str) -> str:
        rule, fall = self.rule, drop.inside - drop.expected
        total = drop.inside + drop.expected or 1.0
        contrast, score = fall / total, fall / math.sqrt(rule.dispersion * total)
        return tr(
            "Towards {side}, {depth} cells deep, the mass goes from {inside} to {expected}: "
            "contrast {contrast:.2f} {steep} {h:g}, significance {score:.1f} {sure} {z:g}.",
            side=side,
            depth=drop.depth,
            inside=amount(drop.inside),
            expected=amount(drop.expected),
            contrast=contrast,
            steep=">" if contrast > rule.contrast else "≤",
            h=rule.contrast,
            score=score,
            sure=">" if score > rule.significance else "≤",
            z=rule.significance,
        )

    def _location(self, evidence: Evidence) -> str:
        if not evidence.drop.level:
            return tr("No other side has a more significant drop.")
        if evidence.drop.misfit:
            return tr(
                "The drop lies at another cell: to a depth of {depth}, the mass per layer does "
                "not fall clearly through {level} here.",
                depth=evidence.drop.misfit,
                level=amount(evidence.drop.level),
            )
        if evidence.verdict <= INNER:
            return tr("Its points have no weight, so the cell counts as empty.")
        return tr(
            "The drop lies at this cell: at every depth, the mass per layer is at least "
            "{level} behind it and less beyond it.",
            level=amount(evidence.drop.level),
        )

    def _isolation(self, evidence: Evidence) -> str:
        rule = self.rule
        facts = {
            "block": amount(max(evidence.block, 0)),
            "most": amount(rule.noise_block),
            "sparsest": amount(max(evidence.sparsest, 0)),
            "limit": amount(rule.noise_window),
        }
        if evidence.block > rule.noise_block:
            return tr("It is not noise: the other mass close by is {block} > {most}.", **facts)
        if evidence.verdict == INNER:
            return tr("It is not noise: its emptiest side holds {sparsest} > {limit}.", **facts)
        return tr(
            "The other mass close by is {block} ≤ {most}, and its emptiest side holds "
            "{sparsest} ≤ {limit}: no more than the background would give.",
            **facts,
        )
