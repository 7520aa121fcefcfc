"""Every constant that decides the labels of Auto and of Hot spots, with its reason.

A level is a natural logarithm of density. A spacing is the RMS distance to a cell's neighbours.
"""

from typing import NamedTuple


class Constants(NamedTuple):
    # Both methods
    smallest: int = 5  # points: fewer are strays, and more in one cell place it no better
    sure: float = 2.5  # standard errors: chance goes beyond this about once in 160 tries
    minor: float = 0.25  # a share that is too small to change what a thing is
    rare: float = 0.02  # a share that is as good as nothing

    # Spots
    significance: float = 0.05  # the customary false discovery rate
    surroundings: float = 360.0  # points: enough to know the background within 5%
    reach: float = 2.1  # in a spot's radii: where its tail ends, and its surroundings must reach
    roundness: float = 16.0  # a spot's shape starts as that of so many points in a circle
    kept_evidence: float = 6.5  # with less, a spot is significant only if most clumps are spots
    search_credit: float = 3.6  # by this the evidence of simulated random points falls short
    clump: int = 48  # points: the most that repeats of one thing are expected to number
    hill: float = 25.0  # a rise of this many times the volume of a spot on it is its background

    # Groups
    cells: int = 24_000  # up to here each place is a cell; then cells hold several, for speed
    neighbours: int = 12  # links of a cell: enough that chance does not cut a thin curve
    measured: int = 8  # the neighbours that give its density: few, so that edges stay sharp
    link: float = 1.6  # spacings: a link this long is unusual, and has a quarter of the strength
    smoothings: int = 3  # passes along the links, which halve the chance scatter of levels
    chasm: float = 10.0  # spacings: nothing is joined across a wider gap, however few its points
    level_power: float = 3.0  # borders are ranked by this power of density, so valleys come last
    jump: float = 1.15  # levels: a threefold rise, well above the twofold fall at any edge
    bent: float = 0.4  # a blob's entropy is this near a Gaussian's; a filled square's is 0.35 off
    valley: float = 0.55  # of its sides: a strip across an edge or a bend holds more than this
    strips: int = 16  # across a border: a gap of an eighth of a group's width fills one
    tube: float = 0.8  # in radii of its ball: half the length of the tube that the strips cut
    usual_gap: float = 0.9  # spacings: most chance borders have a shorter link than this
    winding: float = 0.75  # of score, for each unit of bend: a winding group has many thin places
    random_scatter: float = 0.7  # how much spacings differ between neighbours, on random points

    # Which structure the data has
    texture: float = 0.53  # how much the growth of neighbourhoods varies: 0.45 on random points
    district: float = 4.0  # times the root of the cells: the neighbours that smooth texture away
    uneven: float = 2.0  # levels: a background may slope and have edges, but not vary sevenfold


CONSTANTS = Constants()


class WideConstants(NamedTuple):
    """For Auto on many columns. Those of the neighbour graph are in spatial/landmarks.py."""

    leak: float = 0.35  # a border with fewer links than this stands even if its sides overlap
    valley: float = 2.0  # of score, for each unit of log likelihood that two Gaussians gain
    chance: float = 3.3  # of score, over the root of the smaller group: few points part easily
    ridge: float = 3.0  # points for each column, with which a covariance is worth half
    stretch: float = 2.0  # times their mean variance: the most that communities keep any way
    freedom: float = 8.0  # of a t distribution: its tails keep outliers from the widest group
    floor: float = 0.05  # of the mean variance, which is added in every direction


WIDE = WideConstants()
