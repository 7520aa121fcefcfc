"""A histogram of cell densities, in bins of equal ratio because the tail is long."""

from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.render.memo import remembered

BARS = 56


class Bars(NamedTuple):
    edges: FloatArray
    counts: Int64Array


@remembered(2)
def density_bars(densities: FloatArray) -> Bars:
    """Cells of no weight have no place on a log scale, and are left out."""
    logs = np.log(densities[densities > 0])
    low, high = float(logs.min()), float(logs.max())
    margin = max((high - low) / 25, 0.1)
    counts, edges = np.histogram(logs, BARS, (low - margin, high + margin))
    return Bars(np.exp(edges), counts)
