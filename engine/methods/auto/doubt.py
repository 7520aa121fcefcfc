"""Once groups are whole, their borders are judged again, in the light of all the others."""

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.methods.auto.basins import NARROWEST, Borders
from gridlens.engine.methods.auto.evidence import BLOBS, GAP, PLATEAU, SCORE, TEST
from gridlens.engine.methods.auto.groups import BIN, BINS, HISTOGRAM, MASS, VOTES, Groups
from gridlens.engine.methods.auto.rule import Rule
from gridlens.engine.spatial.union_find import connect

LUMPS = 5  # groups to an island, on average, for its borders to be mere texture
REMOTE = 2  # in RMS radii of an island
LONE = 0.7  # the score that chance reaches now and then in data with no clusters
TWO_PILES = 2.5  # between the roots of two counts: 3.5 standard errors
FADED = 0.6  # doubt is gone once the detail setting has lowered the bar this far


def second_rule(
    rule: Rule, groups: Groups, borders: Borders, verdicts: FloatArray, bar: float
) -> Rule:
    """Keep each doubt of `rule` only if the standing borders call for it.

    If every border is faint and none has a gap, they are all likely chance.
    Where clear borders divide the data, a faint one in a winding group is likely chance. Where
    separate islands each break into many pieces that are not blobs, the islands are the clusters.
    """
    trust = min(max(1 + bar / FADED, 0.0), 1.0) ** 2
    tests, whole = verdicts[:, TEST], groups.parents == np.arange(len(groups.parents))
    whole &= groups.sums[:, VOTES] >= PLATEAU
    plain = rule._replace(doubt=0.0, lumpy=0.0)
    if not whole.any():
        return plain
    ends, masses = borders.groups, groups.sums[whole, MASS]
    near = tests != GAP
    if (verdicts[near, SCORE] < LONE).all() and (borders.sums[near, NARROWEST] < 1.4).all():
        return plain._replace(lumpy=LONE * trust)
    islands = _sets(ends[near], whole)
    if len(islands) >= LUMPS * (islands.max() + 1) and (tests[near] == BLOBS).mean() < 0.7:
        remote = _remote(islands, masses, groups.means[whole])
        return plain._replace(lumpy=float(rule.lumpy * trust * remote))
    parts = _sets(ends[verdicts[:, SCORE] < rule.clear], whole)
    divided = np.bincount(parts, masses).max() < rule.dominant * masses.sum()
    return plain._replace(doubt=float(rule.doubt * trust * divided))


def hides_a_jump(groups: Groups) -> bool:
    """Whether any group's points pile up at two levels, with clearly fewer at one between."""
    whole = groups.parents == np.arange(len(groups.parents))
    sums = groups.sums[whole]
    highest = np.floor(groups.peaks[whole] / BIN).astype(int)
    bins = HISTOGRAM + (highest[:, None] - np.arange(BINS)) % BINS
    # Neighbours share their levels, so a few points count as one.
    counts = np.take_along_axis(sums, bins, axis=1) * (sums[:, VOTES] / sums[:, MASS] / 4)[:, None]
    above = np.maximum.accumulate(counts, axis=1)
    below = np.maximum.accumulate(counts[:, ::-1], axis=1)[:, ::-1]
    return bool((np.sqrt(np.minimum(above, below)) - np.sqrt(counts + 0.4) > TWO_PILES).any())


def _sets(links: Int32Array, whole: BoolArray) -> Int64Array:
    """Number the sets of groups that `links` connect, and give that of each `whole` group."""
    return np.unique(connect(links, len(whole))[whole], return_inverse=True)[1]


def _remote(islands: Int64Array, masses: FloatArray, means: FloatArray) -> bool:
    """Whether the islands share the points, and even the widest is far from all the others."""
    totals = np.bincount(islands, masses)
    if totals.max() > 0.6 * totals.sum():
        return False
    centres = np.column_stack([np.bincount(islands, masses * axis) / totals for axis in means.T])
    squares = np.bincount(islands, masses * ((means - centres[islands]) ** 2).sum(axis=1)) / totals
    distances = np.linalg.norm(centres - centres[squares.argmax()], axis=1)
    return bool(np.sort(distances)[1] > REMOTE * np.sqrt(squares.max()))
