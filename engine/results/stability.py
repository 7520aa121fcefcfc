"""Whether each cluster survives a shifted grid and a changed cell size."""

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.methods.method import Context
from gridlens.engine.methods.registry import method_of
from gridlens.engine.results.overlap import find_overlap
from gridlens.engine.results.result import Result
from gridlens.engine.spatial.nudge import Nudge

NUDGES = (Nudge(0.5, 1.0), Nudge(0.25, 0.87), Nudge(0.75, 1.15))


def cluster_stability(result: Result, progress: Progress | None = None) -> FloatArray:
    """For each cluster, from 0 to 1: its mean Jaccard index with its closest match in a rerun."""
    progress = progress or Progress()
    found = result.clustering
    assert found is not None
    total = np.zeros(len(found.sizes))
    if not len(total):
        return total
    for done, nudge in enumerate(NUDGES):
        progress.report(tr("Testing stability"), done / len(NUDGES))
        quiet = Progress()  # the reruns share the cancel flag, and keep their stages to themselves
        quiet.flag = progress.flag
        context = Context(progress=quiet, nudge=nudge)
        labels = method_of(found.settings).run(result.points, found.settings, context).labels
        total += find_overlap(found.labels, labels, quiet).best_jaccard()
    return total / len(NUDGES)
