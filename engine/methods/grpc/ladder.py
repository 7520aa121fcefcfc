"""GRPC's threshold ladder."""

import numpy as np

from gridlens.engine.arrays import FloatArray


def climb_ladder(densities: FloatArray) -> FloatArray:
    """Start at 1. Each next rung is the mean density of the cells at or above the last."""
    rungs = [1.0]
    while len(densities := densities[densities >= rungs[-1]]) > 1:
        if (mean := float(densities.mean())) <= rungs[-1]:
            break
        rungs.append(mean)
    return np.array(rungs)
