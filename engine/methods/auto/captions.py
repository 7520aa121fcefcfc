"""What a border between two groups is like, in words and numbers."""

from typing import Any

import numpy as np

from gridlens.engine.language import tr
from gridlens.engine.methods.auto.verdicts import BLOBS, DIP, GAP, JUMP, PEAK, TEXTURE, TOO_SMALL
from gridlens.engine.methods.captions import figure


def describe_border(border: Any) -> str:
    """The best evidence that the two sides are separate, and whether it is enough."""
    test, first, second = int(border["test"]), float(border["first"]), float(border["second"])
    if test == TOO_SMALL:
        return tr("One of them is too small to be told apart.")
    if test == GAP:
        return tr("The gap between them is {gap:,.3g} times the spacing of the points.", gap=first)
    if test == TEXTURE:
        return tr("The valley between them is gone once the density is smoothed.")
    if test == JUMP:
        return tr("One is {times} times as dense as the other.", times=times(first))
    if test == BLOBS:
        finding = tr("They are blobs, {apart:.1f} standard deviations apart.", apart=first)
    elif test in (DIP, PEAK):
        finding = tr(
            "The sparser one is {times} times as dense as the valley between them.",
            times=times(first),
        )
    elif second:
        finding = tr(
            "A strip between them holds {low:,.0f} points, and one on either side {high:,.0f} or"
            " more.",
            low=first,
            high=second,
        )
    elif border["score"] > 0:
        finding = tr("A thin gap runs all along their border.")
    else:
        return tr("Nowhere between them do the points thin out.")
    chance = tr("That is beyond chance.") if border["score"] > 0 else tr("Chance could do that.")
    return f"{finding} {chance}"


def times(level: float) -> str:
    """A difference of levels, as a ratio of densities."""
    ratio = float(np.exp(min(level, 700)))
    if not 1e-3 < ratio < 1e6:
        return f"{ratio:.1e}"
    return figure(float(f"{ratio:.2g}"))
