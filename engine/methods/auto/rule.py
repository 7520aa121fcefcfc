"""The constants that decide Auto's answer. docs/methods/auto.md gives the reason for each."""

from typing import NamedTuple


class Rule(NamedTuple):
    """A level is a natural log of density, so a difference of 0.7 is a factor of 2."""

    # Linking cells
    link_reach: float = 1.6  # in spacings: a link this long has a quarter of the full strength
    climb: float = 4.0  # a cell climbs to a denser one among this many nearest
    # The background
    noise_rise: float = 1.4  # cells less than this far above the background's level are noise
    # The order of the borders
    level_power: float = 2.4  # a link counts by this power of its density
    peak_share: float = 0.85  # of the lower peak's level, taken off a border's
    size_power: float = 0.7  # of the smaller group's cells, dividing a border's strength
    unlike: float = 0.5  # taken off for each unit between the two groups' mean levels
    # A strip between the groups holds few points
    flat_ratio: float = 0.55  # it must hold less than this share of the strips beside it,
    dip_ratio: float = 0.87  # or than this share where the level dips as well
    dip_gain: float = 0.6
    search: float = 1.0
    gap_gain: float = 0.7
    strip_bar: float = -0.4
    # The level dips along the border
    dip: float = 0.15
    dip_border: float = 1.0
    dip_cells: float = 1.0
    # Two blobs fit better than one
    bent: float = 0.45  # a blob is at most this far from Gaussian; a filled square is 0.35
    blob_gain: float = 0.1
    blob_dip: float = 0.2
    blob_bar: float = 0.3
    # Density jumps from a plateau
    jump: float = 1.15
    flat: float = 0.6  # the most that a plateau's level varies, as a standard deviation
    pile: float = 1.3
    # The second look
    lumpy: float = 25.0
    spike: float = 1.2
    spike_pile: float = 2.0
    clear: float = 6.0
    dominant: float = 0.8
    doubt: float = 3.0
    round: float = 1.0


RULE = Rule()
