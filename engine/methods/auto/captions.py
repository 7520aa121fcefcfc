"""Why two groups were joined or kept apart, in words and numbers."""

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.language import tr
from gridlens.engine.methods.auto.evidence import BLOBS, DIP, GAP, JUMP, TOO_SMALL
from gridlens.engine.methods.captions import figure


def border_caption(verdict: FloatArray, bar: float, sizes: tuple[int, int]) -> str:
    test, score, first, second = verdict.tolist()
    small, large = sorted(sizes)
    if score > bar:
        head = tr("Groups of {a:,} and {b:,} points stay apart.", a=large, b=small)
    else:
        head = tr("Groups of {a:,} and {b:,} points join.", a=large, b=small)
    if test == TOO_SMALL:
        return f"{head} " + tr(
            "One has too few cells to test: {cells:.0f} < {fewest:.0f}.", cells=first, fewest=second
        )
    if test == GAP:
        return f"{head} " + tr(
            "The gap between them is {gap:,.3g} times the spacing of the points.", gap=first
        )
    numbers = {"score": figure(score, bar), "bar": figure(bar)}
    if score > bar:
        tail = tr("That is enough evidence: {score} > {bar}.", **numbers)
    else:
        tail = tr("No test gives enough evidence: the best scores {score} ≤ {bar}.", **numbers)
    return f"{head} {_finding(int(test), first, second)} {tail}"


def _finding(test: int, first: float, second: float) -> str:
    if test == JUMP:
        return tr(
            "Density jumps from one to the other, by a factor of {times}.", times=times(first)
        )
    if test == BLOBS:
        return tr("They are blobs, {apart:.1f} standard deviations apart.", apart=first)
    if test == DIP:
        return tr(
            "Their border is {times} times as dense as the sparser one's core.", times=times(-first)
        )
    if not second:
        return tr("No single strip between them is much emptier than those beside it.")
    return tr(
        "A strip between them holds {low:,.0f} points, and one on either side {high:,.0f} or more.",
        low=first,
        high=second,
    )


def times(level: float) -> str:
    """A difference of levels, as a ratio of densities."""
    ratio = float(np.exp(level))
    return figure(ratio) if 1e-4 < ratio < 1e6 else f"{ratio:.1e}"
