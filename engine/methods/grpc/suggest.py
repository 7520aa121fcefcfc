"""Choose the settings of GRPC that were left open."""

import math

from gridlens.engine.methods.cells import Cells, GridView, plainest
from gridlens.engine.methods.method import Context
from gridlens.engine.space.points import Points
from gridlens.engine.space.spacing import square_cells, typical_spacing, value_steps


def suggest_cells(points: Points, context: Context) -> Cells:
    return plainest(square_cells(points, 2.5 * typical_spacing(points), value_steps(points)))


def suggest_thresholds(view: GridView, context: Context) -> tuple[float, ...]:
    return (2.5,)


def suggest_min_size(points: Points) -> int:
    return math.isqrt(len(points)) // 3 + 1
