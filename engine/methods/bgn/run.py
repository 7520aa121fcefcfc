"""From points and settings to a boundary."""

from gridlens.engine.methods.bgn.settings import BgnSettings
from gridlens.engine.methods.method import Boundary, Context
from gridlens.engine.space.points import Points


def run_bgn(points: Points, settings: BgnSettings, context: Context) -> Boundary:
    raise NotImplementedError
