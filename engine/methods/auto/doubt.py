"""Once groups are whole, their borders are judged again, in the light of all the others."""

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.methods.auto.evidence import BLOBS, GAP, PLATEAU, SCORE, TEST
from gridlens.engine.methods.auto.groups import MASS, VOTES, Groups
from gridlens.engine.methods.auto.rule import Rule

LUMPS = 5  # groups to an island, on average, for its borders to be mere texture
FADED = 0.6  # doubt is gone once the detail setting has lowered the bar this far


def second_rule(
    rule: Rule, groups: Groups, ends: Int32Array, verdicts: FloatArray, bar: float
) -> Rule:
    """Keep each doubt of `rule` only if the standing borders call for it.

    Where clear borders divide the data, a faint one in a winding group is likely chance. Where
    separate islands each break into many pieces that are not blobs, the islands are the clusters.
    """
    trust = min(max(1 + bar / FADED, 0.0), 1.0) ** 2
    share, _ = _connect(groups, ends[verdicts[:, SCORE] < rule.clear])
    doubt = rule.doubt * trust * (share < rule.dominant)
    tests = verdicts[:, TEST]
    share, lumps = _connect(groups, ends[tests != GAP])
    lumpy = share < 0.6 and lumps >= LUMPS and (tests[tests != GAP] == BLOBS).mean() < 0.7
    return rule._replace(doubt=float(doubt), lumpy=float(rule.lumpy * trust * lumpy))


def _connect(groups: Groups, links: Int32Array) -> tuple[float, float]:
    """Of the sets of groups that `links` connect: the largest's share, and their mean size."""
    sets = np.arange(len(groups.parents))
    whole = (groups.parents == sets) & (groups.sums[:, VOTES] >= PLATEAU)
    while (sets[links[:, 0]] != sets[links[:, 1]]).any():
        np.minimum.at(sets, links, sets[links[:, ::-1]])
        sets = sets[sets]
    if not whole.any():
        return 1.0, 1.0
    masses = np.bincount(sets[whole], groups.sums[whole, MASS])
    return float(masses.max() / masses.sum()), float(whole.sum() / np.count_nonzero(masses))
