"""From points and settings to a boundary."""

from gridlens.engine.methods.robust.settings import RobustSettings
from gridlens.engine.methods.method import Boundary, Context
from gridlens.engine.space.points import Points


def run_robust(points: Points, settings: RobustSettings, context: Context) -> Boundary:
    raise NotImplementedError
