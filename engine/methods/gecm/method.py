"""GECM's settings, and one run of it."""

from dataclasses import dataclass

from gridlens.engine.data.points import Points
from gridlens.engine.language import tr_noop
from gridlens.engine.methods.gecm.layers import LAYERS
from gridlens.engine.methods.gecm.replay import Replay
from gridlens.engine.methods.gecm.suggest import Chosen, resolve
from gridlens.engine.methods.gecm.trace import GecmTrace
from gridlens.engine.methods.grid_view import cells_kind, view_of
from gridlens.engine.methods.method import Clustering, Context, Method
from gridlens.engine.methods.numbering import MIN_CLUSTER_SIZE, spread_labels
from gridlens.engine.settings import Number, Settings, setting


@dataclass(frozen=True, kw_only=True)
class GecmSettings(Settings):
    cells: int | tuple[int, ...] | None = setting(None, cells_kind("m"))
    ddt: float | None = setting(
        None,
        Number(
            tr_noop("Density ratio"),
            tr_noop("Higher values stop a cluster at gentler drops in density."),
            symbol="DDT",
            low=0,
            high=1,
            usual=(0.0, 1.0),
        ),
    )
    epsilon: float | None = setting(
        None,
        Number(
            tr_noop("Border tolerance"),
            tr_noop("Higher values let a cluster take in border points that lie further out."),
            symbol="ε",
            low=1,
            exclusive=True,
            usual=(1.05, 8.0),
        ),
    )
    min_cluster_size: int | None = setting(None, MIN_CLUSTER_SIZE)


def run_gecm(points: Points, settings: GecmSettings, context: Context) -> Clustering:
    cells, ddt, epsilon, min_size = resolve(points, Chosen(**settings.given()), context.progress)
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


METHOD = Method(
    key="gecm",
    title="GECM",
    summary=tr_noop(
        "A cluster starts at the densest free cell and spreads to each neighbour whose density has"
        " not dropped too far. Where it stops, it tests the points just outside one by one, and"
        " takes those that are spaced like its own. It follows any shape, and suits clusters with"
        " a clear edge."
    ),
    citation="Qiu and Shen, Control and Decision 21(9), 2006",
    settings=GecmSettings,
    layers=LAYERS,
    run=run_gecm,
)
