"""A few rows, from which a costly pass over all of them can often be shown to be needless."""

import numpy as np

from gridlens.engine.arrays import FloatArray


def some_rows(values: FloatArray, count: int) -> FloatArray:
    """Rows drawn at random, the same each time. No result may depend on which they are."""
    if len(values) <= count:
        return values
    return values.take(np.random.default_rng(0).integers(len(values), size=count), axis=0)
