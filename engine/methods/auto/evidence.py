"""The tests that keep two groups apart. Each gives a score that must pass the same bar."""

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel
from gridlens.engine.methods.auto.basins import CHASM, LEVEL, LINKS, NARROWEST, STRENGTH, Borders
from gridlens.engine.methods.auto.field import Field
from gridlens.engine.methods.auto.groups import (
    BIN,
    BINS,
    CELLS,
    HISTOGRAM,
    MASS,
    SQUARES,
    VOTES,
    Groups,
    bend,
    mean_level,
    top_level,
)
from gridlens.engine.methods.auto.rule import Rule
from gridlens.engine.methods.auto.strips import LENGTH, Bench, search_strips

# The columns of a verdict. Its two figures are what the caption of its test quotes.
TEST, SCORE, FIRST_FIGURE, SECOND_FIGURE = range(4)
TOO_SMALL, GAP, JUMP, DIP, BLOBS, STRIP = range(6)

FEWEST = 6  # cells, for a group to be tested at all
PLATEAU = 30  # points, to know a plateau's level within about 0.2
PER_LEVEL = 3.0  # of score: chance moves a smoothed level by about a third
FAINT_DOUBT = 0.2  # the share of the doubt that falls on groups that do not wind
WIDE_LINKS = 16  # about as many links cross the narrowest border


@lean_kernel
def judge(
    field: Field,
    basin_of: Int32Array,
    groups: Groups,
    borders: Borders,
    border: int,
    rule: Rule,
    bar: float,
    bench: Bench,
    verdicts: FloatArray,
) -> None:
    """Write the border's best score. The costly search of strips runs only if it is needed."""
    one, two = as_int64(borders.groups[border, 0]), as_int64(borders.groups[border, 1])
    sums, links, gap = groups.sums, borders.sums[border, LINKS], borders.sums[border, NARROWEST]
    cells = min(sums[one, CELLS], sums[two, CELLS])
    verdicts[border, SCORE] = -np.inf
    _offer(verdicts, border, TOO_SMALL, -1e9, cells, FEWEST)
    if gap >= CHASM:
        _offer(verdicts, border, GAP, np.inf, gap, CHASM)
    if gap >= CHASM or cells < FEWEST:
        return
    low, high = (one, two) if top_level(groups, one) < top_level(groups, two) else (two, one)
    enough = sums[low, VOTES] >= PLATEAU and sums[high, VOTES] >= PLATEAU / 2
    rise, foot = _from_plateau(groups, low, high, field.evenness, rule)
    if enough and rise:
        _offer(verdicts, border, JUMP, PER_LEVEL * rise - rule.lumpy, rise, foot)
    if verdicts[border, SCORE] > bar:
        return

    dip = top_level(groups, low) - borders.sums[border, LEVEL] / borders.sums[border, STRENGTH]
    bends = bend(groups, one, bench.matrix), bend(groups, two, bench.matrix)
    winding = max(bends[0], bends[1]) > rule.winding and gap < 2
    doubt = rule.lumpy + rule.doubt * (1.0 if winding else FAINT_DOUBT)
    chance = 1 / np.sqrt(links / WIDE_LINKS) + 1 / np.sqrt(cells)
    _offer(verdicts, border, DIP, PER_LEVEL * (dip - rule.dip - chance) - doubt, dip, 0.0)
    if max(bends[0], bends[1]) < rule.bent:
        apart, gain = _two_blobs(groups, one, two)
        gain += rule.blob_dip * dip - rule.blob_gain
        score = gain * np.sqrt(sums[one, VOTES] + sums[two, VOTES]) - rule.blob_bar - doubt
        _offer(verdicts, border, BLOBS, score, apart, 0.0)
    if verdicts[border, SCORE] > bar + rule.clear:
        return

    for axis in range(field.centres.shape[1]):
        ends = borders.passes[border, 0], borders.passes[border, 1]
        bench.centre[0, axis] = (field.centres[ends[0], axis] + field.centres[ends[1], axis]) / 2
    radius = _extent(groups, one if sums[one, CELLS] < sums[two, CELLS] else two, bench.centre)
    if abs(groups.peaks[one] - groups.peaks[two]) > 1:  # the sparser group needs more room
        radius = max(radius, _extent(groups, max(one, two), bench.centre))
    ratio = rule.flat_ratio * field.evenness**0.35 * np.exp(rule.dip_gain * dip)
    ratio, mass = min(ratio, rule.dip_ratio), sums[one, MASS] + sums[two, MASS]
    pair, radius = (one, two), radius / LENGTH
    search_strips(field, basin_of, groups.parents, pair, radius, mass, ratio, rule.search, bench)
    # Every link of a long border being stretched is evidence that no single strip shows.
    # So is a gap at which the density changes, since a chance gap has like density on both sides.
    change = min(abs(mean_level(groups, one) - mean_level(groups, two)), rule.jump)
    support = rule.gap_change * change**2 * (cells >= PLATEAU)
    support += np.log(1 + min(links, 4 * cells) / WIDE_LINKS)
    stretch = max(np.log(gap / rule.usual_gap), 0.0) * support
    score = bench.best[0] + rule.gap_gain * stretch + rule.strip_start - doubt
    _offer(verdicts, border, STRIP, score, bench.best[1], bench.best[2])

    rise, foot = _from_hilltop(groups, low, high, rule)
    if enough and rise and verdicts[border, SCORE] <= bar:  # no valley
        _offer(verdicts, border, JUMP, PER_LEVEL * rise - rule.lumpy, rise, foot)


@inline
def _offer(
    verdicts: FloatArray, border: int, test: int, score: float, first: float, second: float
) -> None:
    if score > verdicts[border, SCORE]:
        verdicts[border, TEST], verdicts[border, SCORE] = test, score
        verdicts[border, FIRST_FIGURE], verdicts[border, SECOND_FIGURE] = first, second


@inline
def _from_plateau(
    groups: Groups, low: int, high: int, evenness: float, rule: Rule
) -> tuple[float, float]:
    """The rise from a sparse plateau to a denser group, or 0, and the plateau's level."""
    sums, level = groups.sums, mean_level(groups, low)
    rise = mean_level(groups, high) - level
    scatter = np.sqrt(max(sums[low, SQUARES] / sums[low, MASS] - level**2, 0.0))
    at_level, above = _pile(sums, low, high, level)
    flat = scatter * evenness < rule.flat and at_level > rule.pile * above
    return rise * (flat and rise > max(rule.jump, 2 * scatter)), level


@inline
def _from_hilltop(groups: Groups, low: int, high: int, rule: Rule) -> tuple[float, float]:
    """The rise from a broad hill to a knot on it, or 0, and the level of the hill's top."""
    sums, level = groups.sums, top_level(groups, low)
    rise = top_level(groups, high) - level
    at_level, above = _pile(sums, low, high, level + BIN / 2)  # chance lifts a hilltop's cells
    chance = 3 * np.sqrt((at_level + above) * sums[low, MASS] / sums[low, VOTES])
    broad = sums[low, MASS] > sums[high, MASS] and at_level > rule.pile * above + chance
    return rise * (broad and rise > rule.jump), level


@inline
def _pile(sums: FloatArray, one: int, two: int, level: float) -> tuple[float, float]:
    """The two groups' mass in a band around `level`, and in the next band up."""
    first, at_level, above = int(np.floor(level / BIN - 0.5)), 0.0, 0.0
    for offset in range(2):
        lower, upper = HISTOGRAM + (first + offset) % BINS, HISTOGRAM + (first + offset + 2) % BINS
        at_level += sums[one, lower] + sums[two, lower]
        above += sums[one, upper] + sums[two, upper]
    return at_level, above


@inline
def _two_blobs(groups: Groups, one: int, two: int) -> tuple[float, float]:
    """Along the line between the means: their distance in standard deviations, and the log
    likelihood that each point gains from two Gaussians. Halving a uniform bar gains nothing."""
    means, mass = groups.means, groups.sums[one, MASS] + groups.sums[two, MASS]
    squared, scatter = 0.0, 0.0
    for row in range(means.shape[1]):
        offset = means[one, row] - means[two, row]
        squared += offset**2
        for column in range(means.shape[1]):
            both = groups.scatters[one, row, column] + groups.scatters[two, row, column]
            scatter += offset * both * (means[one, column] - means[two, column])
    apart = squared / np.sqrt(scatter / mass + 1e-30)
    share, rest = groups.sums[one, MASS] / mass, groups.sums[two, MASS] / mass
    gain = np.log(1 + share * rest * apart**2) / 2 + share * np.log(share) + rest * np.log(rest)
    return apart, gain


@inline
def _extent(groups: Groups, group: int, centre: FloatArray) -> float:
    """How far from `centre` the bulk of a group reaches."""
    squared, scatter = 0.0, 0.0
    for axis in range(centre.shape[1]):
        squared += (groups.means[group, axis] - centre[0, axis]) ** 2
        scatter += groups.scatters[group, axis, axis]
    return float(np.sqrt(squared) + 1.2 * np.sqrt(scatter / groups.sums[group, MASS]))
