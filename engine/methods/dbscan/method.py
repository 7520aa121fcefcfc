"""DBSCAN's settings, and one run of it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import Int64Array
from gridlens.engine.data.bulk import find_bulk
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.methods.dbscan.cells import sort_into_cells
from gridlens.engine.methods.dbscan.distances import chord, exact_places
from gridlens.engine.methods.dbscan.passes import find_core_points, group_points, link_cores
from gridlens.engine.methods.dbscan.suggest import suggest_eps, suggest_min_samples
from gridlens.engine.methods.dbscan.trace import LAYERS, DbscanTrace, Run
from gridlens.engine.methods.method import Clustering, Context, Method
from gridlens.engine.methods.numbering import number_clusters, spread_labels
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.settings import Number, Settings, setting
from gridlens.engine.units import Length, in_unit, rounded


@dataclass(frozen=True, kw_only=True)
class DbscanSettings(Settings):
    eps: float | str | None = setting(
        None,
        Length(
            "Search radius",
            "Points this close, such as 30 m, are neighbours. Higher values join more points.",
            symbol="eps",
        ),
    )
    min_samples: int | None = setting(
        None,
        Number(
            "Least neighbours",
            "A core point has this many points within eps, itself included, or this much weight. "
            "Higher values leave more noise.",
            symbol="MinPts",
            low=1,
            high=2**53,
            whole=True,
            counts_points=True,
        ),
    )


@dataclass(frozen=True, eq=False, kw_only=True)
class DbscanClustering(Clustering):
    eps: float  # in the coordinates' own unit
    core_points: Callable[[], Int64Array]  # ascending


def run_dbscan(points: Points, settings: DbscanSettings, context: Context) -> DbscanClustering:
    progress, space, typed = context.progress, points.space, settings.eps
    min_samples = settings.min_samples or suggest_min_samples(points)

    def sizes_at(sample: Points, eps: float) -> Int64Array:
        trial = DbscanSettings(eps=eps, min_samples=min_samples)
        return run_dbscan(sample, trial, context).sizes

    if typed is None:
        typed = rounded(suggest_eps(points, min_samples, sizes_at, progress), space.unit)
    eps = in_unit(typed, space.unit)
    progress.report(tr("Counting each point's neighbours"))
    places = exact_places(space, points.shown, points.coords)
    bulk = points.bulk if places is points.coords else find_bulk(places)
    cells = sort_into_cells(places, bulk, chord(space, eps), space.window, progress)
    held = find_core_points(cells, points.masses, min_samples, progress)
    progress.report(tr("Linking the core points"))
    cores = link_cores(cells, held, progress)
    groups, counts = group_points(cells, held, cores, progress)
    found = np.concatenate([[NOISE], cores.clusters, np.arange(cores.total)], dtype=np.int32)
    numbering, last_core = number_clusters(found, counts, 1), len(cores.clusters)
    return DbscanClustering(
        settings=DbscanSettings(eps=typed, min_samples=min_samples),
        trace=DbscanTrace(Run(points, cells, cores, groups, numbering, eps, min_samples)),
        labels=spread_labels(numbering.group_labels, groups),
        sizes=numbering.sizes,
        groups=groups,
        group_labels=numbering.group_labels,
        eps=eps,
        core_points=lambda: np.flatnonzero((groups > 0) & (groups <= last_core)),
    )


METHOD = Method(
    key="dbscan",
    title="DBSCAN",
    summary=tr_noop(
        "A point with enough neighbours within a fixed distance is a core point, and core points"
        " that are neighbours form a cluster. It suits a stated rule, such as five within 30 m,"
        " and clusters of one density. It is the baseline of the three papers."
    ),
    citation="Ester, Kriegel, Sander and Xu, KDD 1996",
    settings=DbscanSettings,
    layers=LAYERS,
    run=run_dbscan,
)
