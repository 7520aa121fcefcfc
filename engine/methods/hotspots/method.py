"""Hot spots' settings, and one run of it."""

from dataclasses import dataclass, replace

import numpy as np

from gridlens.engine.data.points import Points
from gridlens.engine.language import tr_noop
from gridlens.engine.methods.constants import CONSTANTS
from gridlens.engine.methods.hotspots.detection import detect_spots, survey_spots
from gridlens.engine.methods.hotspots.trace import LAYERS, SpotTrace
from gridlens.engine.methods.method import Clustering, Context, Excess, Method
from gridlens.engine.methods.numbering import MIN_CLUSTER_SIZE, number_clusters, spread_labels
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.settings import Number, Settings, setting
from gridlens.engine.spatial.space_time import window_as
from gridlens.engine.spatial.spacing import rounding_steps
from gridlens.engine.units import Length, in_unit

SPOTS, NO_SPOTS = tr_noop("spots on a background"), tr_noop("no hot spots")


@dataclass(frozen=True, kw_only=True)
class HotSpotsSettings(Settings):
    radius: float | str | None = setting(
        None,
        Length(
            "Radius",
            "Every spot is a disc of this radius, such as 50 nm. On Auto, each spot finds its own "
            "size and shape.",
        ),
    )
    significance: float = setting(
        CONSTANTS.significance,
        Number(
            "Significance",
            "About this share of the spots may be due to chance. Higher values keep fainter ones.",
            0,
            1,
            exclusive=True,
        ),
    )
    min_cluster_size: int | None = setting(None, MIN_CLUSTER_SIZE)


def run_hot_spots(points: Points, settings: HotSpotsSettings, context: Context) -> Clustering:
    progress, before = context.progress, context.previous and context.previous.trace
    survey = before.found.survey if isinstance(before, SpotTrace) else None
    radius = in_unit(settings.radius, points.space.unit) if settings.radius else None
    if radius and points.space.window:
        points = window_as(points, radius)
    if not survey or survey.points is not points or survey.radius != radius:
        steps = rounding_steps(points, progress)
        survey = survey_spots(points, steps, radius, CONSTANTS, progress)
    found = detect_spots(survey, settings.significance, CONSTANTS, progress)
    min_size = settings.min_cluster_size or CONSTANTS.smallest - 1
    spots = np.arange(NOISE, len(found.kept), dtype=np.int32)
    numbering, groups = number_clusters(spots, found.counts, min_size), found.spot_of + 1
    labels = spread_labels(numbering.group_labels, groups)
    by_label = np.argsort(numbering.label_of)[len(found.kept) - len(numbering.sizes) :]
    return Clustering(
        settings=replace(settings, min_cluster_size=min_size),
        trace=SpotTrace(found, numbering, min_size),
        labels=labels,
        sizes=numbering.sizes,
        groups=groups,
        group_labels=numbering.group_labels,
        finding=SPOTS if len(numbering.sizes) else NO_SPOTS,
        excess=Excess(
            found.observed[by_label], found.expected[by_label], survey.search.p_values[by_label]
        ),
        strength=lambda: found.shares * (labels != NOISE),
    )


METHOD = Method(
    key="hotspots",
    title=tr_noop("Hot spots"),
    summary=tr_noop(
        "Finds the places that hold more points than their surroundings explain, over a background "
        "that may slope, clump or have edges. Each spot has a p-value, and all else is noise."
    ),
    citation=(
        "GridLens's own method. It corrects for the search as in Benjamini and Hochberg (1995)."
    ),
    settings=HotSpotsSettings,
    layers=LAYERS,
    run=run_hot_spots,
)
