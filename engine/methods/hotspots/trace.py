"""Hot spots step by step: the background, each spot by falling evidence, then those that failed."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.language import tr
from gridlens.engine.methods.captions import amount, figure, result_caption, verdict
from gridlens.engine.methods.hotspots.detection import Detection
from gridlens.engine.methods.marks import Layer, LineMarks, lines_between
from gridlens.engine.methods.numbering import Numbering
from gridlens.engine.methods.rule import SOURCE_LINES, Calculation, Chapter, Line, Quantity, Working
from gridlens.engine.methods.trace import NOISE, UNASSIGNED, Explanation, Frame, Trace
from gridlens.engine.units import format_amount

RIM = Layer(
    "spot-rim",
    "Spot",
    "Inside, the spot explains a point better than the background.",
    "line",
    "red",
)
AROUND = Layer(
    "spot-around", "Its surroundings", "The background is measured inside this.", "line", "muted"
)
FAILED = Layer(
    "spot-failed", "Could be chance", "A dense place that is not significant.", "line", "blue"
)
LAYERS = (RIM, AROUND, FAILED)
CORNERS = 48  # of a drawn ellipse
MOST_DRAWN = 300  # failed spots
SEARCH, TEST, REJECT = range(3)  # the lines of the rule


def spot_rule() -> tuple[Line, ...]:
    return (
        Line(tr("Search"), tr("Find the places that look denser than their surroundings.")),
        Line(tr("Test"), tr("Keep a spot if it holds more points than chance could put there.")),
        Line(tr("Background"), tr("The other dense places stay in the background.")),
    )


class SpotTrace(Trace):
    """Its groups are the background, then each spot."""

    def __init__(self, found: Detection, numbering: Numbering, min_size: int) -> None:
        self.found, self._numbering, self._min_size = found, numbering, min_size
        self._labels = numbering.group_labels
        self._search = found.survey.search
        self._shown = np.flatnonzero(found.kept & (found.counts[1:] > 0))
        self._failed = np.flatnonzero(~found.kept & ~self._search.hills)

    @property
    def steps(self) -> int:
        return len(self._shown) + 3

    @property
    def chapters(self) -> Int64Array:
        return np.unique([0, 1, self.steps - 2, self.steps - 1])

    def chapter(self, index: int) -> Chapter:
        step = self.chapters[index]
        titles = {1: tr("Spots"), 0: tr("Search"), self.steps - 2: tr("Background")}
        return Chapter(titles.get(step) or tr("Result"))

    @property
    def rule(self) -> tuple[Line, ...]:
        return spot_rule()

    def frame_at(self, step: int) -> Frame:
        if step >= self.steps - 1:
            caption = result_caption(self._numbering.sizes, len(self.found.spot_of), self._min_size)
            return Frame(caption, labels=self._labels)
        labels, done = np.full(len(self._labels), UNASSIGNED, np.int32), self._shown[:step] + 1
        labels[done] = self._labels[done]
        if not step:
            return Frame(self._opening(), labels=labels, working=Working(SEARCH))
        if step > len(self._shown):
            caption = tr(
                "Other dense places, which chance could explain: {count:,}. They stay background.",
                count=len(self._failed),
            )
            failed = self._failed[:MOST_DRAWN]
            marks = (self._rims(FAILED, failed),) if len(failed) else ()
            return Frame(caption, marks, labels, working=Working(REJECT))
        spot = int(self._shown[step - 1])
        rim, around = self._marks(spot)
        focus = around.segments.min(axis=(0, 1)), around.segments.max(axis=(0, 1))
        observed, expected = self.found.observed[spot], self.found.expected[spot]
        inside, outside = ((replace(one, layer=SOURCE_LINES),) for one in (rim, around))
        quantities = {
            "n": Quantity("n", tr("points in the spot"), observed, inside),
            "b": Quantity("b", tr("expected from its surroundings"), expected, outside),
            "ratio": Quantity("", "", observed / expected),
            "p": Quantity("p", tr("chance of so dense a place"), self._search.p_values[spot]),
        }
        excess = Calculation("{n} / {b} = {ratio}", tr("a spot"), True)
        working = Working(TEST, "n / b", quantities, (excess,))
        return Frame(self._evidence(spot), (around, rim), labels, focus, working)

    def explain(self, point: int) -> Explanation:
        head = verdict(self._numbering, int(self.found.spot_of[point]), self._min_size)
        return self.reasons(point).after(head)

    def reasons(self, point: int) -> Explanation:
        """Why a point is in its spot or in none."""
        found, survey = self.found, self.found.survey
        if (spot := int(found.spot_of[point])) != NOISE:
            share = tr(
                "Of the points at this place, {share:.0%} are expected to come from the spot.",
                share=found.shares[point],
            )
            step = 1 + int(self._shown.searchsorted(spot))
            return Explanation((self._evidence(spot), share), step, self._marks(spot))
        reason = tr("The background explains it better than any spot does.")
        spots = self._search.spots.take(self._failed)
        offsets = spots.centres - survey.points.coords[point, survey.axes] / survey.unit
        inside = np.linalg.norm(offsets, axis=1) < found.rims[self._failed] * spots.fits["size"]
        if not inside.any():
            return Explanation((reason,), self.steps - 1)
        nearest = self._failed[inside][:1]
        reason = tr(
            "It lies in a dense place, but one that chance could explain: p = {p:.2g}.",
            p=self._search.p_values[nearest[0]],
        )
        return Explanation((reason,), self.steps - 2, (self._rims(FAILED, nearest),))

    def _opening(self) -> str:
        prior, survey = self._search.prior, self.found.survey
        caption = tr(
            "Places that look denser than their surroundings: {count:,}. A spot is fitted to each"
            " that no earlier spot explains.",
            count=self._search.seeds,
        )
        if prior.clumping > 1:
            caption += " " + tr(
                "The background comes in clumps, so its counts vary {times} times as much as those"
                " of random points, and a spot must stand out more.",
                times=figure(round(prior.clumping, 1)),
            )
        if len(self._shown) and not survey.radius:
            radius = prior.size * survey.unit * np.sqrt(survey.pattern.dimension + 2)
            typical = format_amount(radius, survey.points.space.unit)
            caption += " " + tr("The typical radius is {radius}.", radius=typical)
        return caption

    def _evidence(self, spot: int) -> str:
        observed, expected = self.found.observed[spot], self.found.expected[spot]
        p = self._search.p_values[spot]
        return tr(
            "The spot holds {observed} points where its surroundings explain {expected}:"
            " {ratio} times as many. Allowing for every place searched, p {p}.",
            observed=amount(observed),
            expected=amount(expected),
            ratio=amount(observed / expected),
            p="< 0.0001" if p < 1e-4 else f"= {p:.2g}",
        )

    def _marks(self, spot: int) -> tuple[LineMarks, LineMarks]:
        spots, which = self._search.spots, np.array([spot])
        directions = np.linalg.eigh(spots.covariances[which])[1]
        around = self._rings(AROUND, which, directions * spots.fits["ball"][spot])
        return self._rims(RIM, which), around

    def _rims(self, layer: Layer, which: Int64Array) -> LineMarks:
        variances, directions = np.linalg.eigh(self._search.spots.covariances[which])
        lengths = np.sqrt(variances.clip(0)) * self.found.rims[which, None]
        return self._rings(layer, which, directions * lengths[:, None])

    def _rings(self, layer: Layer, which: Int64Array, axes: FloatArray) -> LineMarks:
        """An ellipse through each pair of a spot's longest `axes`, which are the last columns."""
        survey, angles = self.found.survey, np.linspace(0, 2 * np.pi, CORNERS + 1)[:, None, None]
        longest = range(-min(survey.pattern.dimension, 3), 0)
        rings = np.concatenate(
            [
                np.cos(angles) * axes[..., one] + np.sin(angles) * axes[..., two]
                for one, two in list(combinations(longest, 2)) or [(-1, -1)]
            ],
            axis=1,
        )
        centres = np.tile(self._search.spots.centres[which], (rings.shape[1] // len(which), 1))
        coords = survey.to_coords(centres + rings)
        starts, ends = np.concatenate(coords[:-1]), np.concatenate(coords[1:])
        return lines_between(layer, survey.points.space, starts, ends)
