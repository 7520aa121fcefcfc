"""Choose the settings of GECM that were left open."""

import math

from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.cells import Cells, plainest
from gridlens.engine.methods.gecm.settings import GecmSettings
from gridlens.engine.space.points import Points
from gridlens.engine.space.spacing import square_cells, typical_spacing, value_steps


def suggest(
    points: Points, given: GecmSettings, progress: Progress
) -> tuple[Cells, float, float, int]:
    cells = given.cells or plainest(
        square_cells(points, 2.5 * typical_spacing(points), value_steps(points))
    )
    ddt = 0.7 if given.ddt is None else given.ddt
    return (
        cells,
        ddt,
        given.epsilon or 3.0,
        given.min_cluster_size or math.isqrt(len(points)) // 3 + 1,
    )
