"""One run of GECM, from settings to labels."""

from gridlens.engine.data.points import Points
from gridlens.engine.methods.cells import view_of
from gridlens.engine.methods.gecm.replay import Replay
from gridlens.engine.methods.gecm.settings import GecmSettings
from gridlens.engine.methods.gecm.suggest import resolve
from gridlens.engine.methods.gecm.trace import GecmTrace
from gridlens.engine.methods.method import Clustering, Context
from gridlens.engine.methods.numbering import spread_labels


def run_gecm(points: Points, settings: GecmSettings, context: Context) -> Clustering:
    cells, ddt, epsilon, min_size = resolve(points, settings, context.progress)
    view = view_of(points, cells, context)
    replay = Replay(points, view.grid, ddt, epsilon, min_size, context.progress)
    return Clustering(
        settings=GecmSettings(cells=cells, ddt=ddt, epsilon=epsilon, min_cluster_size=min_size),
        trace=GecmTrace(replay, view),
        labels=spread_labels(replay.numbering.group_labels, replay.groups),
        sizes=replay.numbering.sizes,
        groups=replay.groups,
        group_labels=replay.numbering.group_labels,
    )
