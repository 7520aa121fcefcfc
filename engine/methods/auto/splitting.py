"""Divide any set of points in two, where Auto's tree joins them last."""

import numpy as np

from gridlens.engine.arrays import BoolArray, Int64Array
from gridlens.engine.methods.auto.tree import Tree
from gridlens.engine.methods.trace import NOISE
from gridlens.engine.spatial.union_find import connect, kruskal


def smaller_branch(tree: Tree, points: Int64Array) -> BoolArray | None:
    """Mark one side of the last join between two sets that each hold a cluster's worth of them."""
    leaves, links = tree.leaves()[points], tree.links()
    sizes = np.bincount(leaves + 1, minlength=max(leaves.max(), links.max(initial=0)) + 2)[1:]
    both, parents = np.empty(len(links), np.bool_), np.arange(len(sizes), dtype=np.int32)
    kruskal(links, parents, sizes.astype(float), tree.least, True, both)
    for kept in (links, np.delete(links, np.flatnonzero(both)[-1:], axis=0)):
        branches = connect(kept, len(sizes))
        totals = np.bincount(branches, sizes)
        if np.count_nonzero(totals >= tree.least) > 1:
            second = np.argsort(-totals, kind="stable")[1]
            return np.asarray((leaves != NOISE) & (branches[leaves] == second))
    return None
