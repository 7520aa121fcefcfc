"""Numbers and sentences that the traces of several methods share."""

import math

from gridlens.engine.arrays import Int64Array
from gridlens.engine.language import tr
from gridlens.engine.methods.numbering import Numbering
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.grid import Grid


def figure(value: float, limit: float | None = None) -> str:
    """A number with two decimals at most, or with as many as tell it apart from `limit`."""
    decimals = 2
    others = {0.0} if limit is None else {0.0, limit}
    while decimals < 12 and any(
        value != other and round(value, decimals) == round(other, decimals) for other in others
    ):
        decimals += 1
    return f"{value:,.{decimals}f}".rstrip("0").removesuffix(".")


def result_caption(sizes: Int64Array, points: int, min_size: int) -> str:
    return tr(
        "Done. Clusters of {min_size:,} or more points: {clusters:,}."
        " Noise: {noise:,} of {points:,} points.",
        min_size=min_size,
        clusters=len(sizes),
        noise=points - int(sizes.sum()),
        points=points,
    )


def verdict(numbering: Numbering, found: int, min_size: int) -> str:
    """Where a point of the cluster that was found as number `found` ends up."""
    if found == NOISE:
        return tr("This point is noise.")
    label, size = int(numbering.label_of[found]), int(numbering.found_sizes[found])
    if label != NOISE:
        return tr("This point is in cluster {label}, of size {size:,}.", label=label, size=size)
    return tr(
        "This point is noise: its group is too small to keep, at {size:,} < {min_size:,} points.",
        size=size,
        min_size=min_size,
    )


def cell_name(grid: Grid, cell: int) -> str:
    """A cell's indices, in the order of the shown axes."""
    indices = grid.indices[cell].tolist()
    if grid.frame.globe:
        indices[:2] = indices[1::-1]
    return f"({', '.join(map(str, indices))})"


def amount(value: float) -> str:
    """A count in full, and a weight or a length to three digits."""
    return f"{value:,.0f}" if 100 <= value < 1e9 else f"{value:.3g}"


def times(level: float) -> str:
    """A difference of levels, as a ratio of densities."""
    ratio = math.exp(min(level, 700))
    if not 1e-3 < ratio < 1e6:
        return f"{ratio:.1e}"
    return figure(float(f"{ratio:.2g}"))
