"""The constants that weigh Auto's evidence. docs/methods/auto.md gives the reason for each."""

from typing import NamedTuple


class Rule(NamedTuple):
    """A level is a natural log of density, so a difference of 0.7 is a factor of 2."""

    # Cells
    link_reach: float = 1.6  # in spacings: a link this long has a quarter of the full strength
    climb: float = 4.0  # a cell climbs to a denser one among this many nearest
    noise_rise: float = 1.4  # the farthest above the background's level that noise reaches
    # The order of the borders
    level_power: float = 3.0  # a link counts by this power of its density
    peak_share: float = 0.85  # of the lower peak's level, taken off the border's
    size_power: float = 0.7  # of the smaller group's cells, dividing the border's strength
    unlike: float = 0.5  # taken off for each unit between the two groups' mean levels
    terraced: float = 2.0  # in its place, if a group would otherwise hide a jump
    # A strip between the groups holds few points
    flat_ratio: float = 0.55  # it must hold less than this share of the strips beside it,
    dip_gain: float = 0.6  # a share that grows by this power of any dip in density,
    dip_ratio: float = 0.87  # up to this
    search: float = 1.0  # times the score that chance reaches in so many places
    strip_start: float = 0.4  # added, since the ratio has already asked for more than chance
    usual_gap: float = 0.8  # in spacings: the shortest link of most chance borders is shorter
    gap_gain: float = 0.7  # of score, for each log of the excess and of the links
    gap_change: float = 1.5  # what a gap gains for each squared change of level across it
    # The level dips along the border
    dip: float = 0.25  # beyond chance
    # Two blobs fit better than one
    bent: float = 0.4  # a blob is at most this far from Gaussian; a filled square is 0.35
    blob_gain: float = 0.1  # the least gain for each point: that of two touching discs
    blob_dip: float = 0.2  # of any dip, added to the gain
    blob_bar: float = 0.3  # taken off the score, for chance
    # Density jumps from a plateau or a hilltop
    jump: float = 1.15  # the least rise
    flat: float = 0.6  # the most that a plateau's level varies, as a standard deviation
    pile: float = 1.6  # its band of levels holds this many times the next; a slope's holds less
    # The second look
    clear: float = 6.0  # a score that chance does not reach
    dominant: float = 0.8  # clear borders divide the data if no part has this share of it
    winding: float = 1.4  # a group that is farther than this from Gaussian winds
    doubt: float = 3.0  # taken off the scores of winding groups in divided data
    lumpy: float = 25.0  # taken off every score, where remote islands are lumpy


RULE = Rule()
