"""A small sample for each paper, on which every line of its rule is used, and a tour of it.

Each grid has cells of width 1 from (0, 0), so that a cell's name can be read off the axes.
"""

from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.language import tr_noop
from gridlens.engine.methods.boundaries.bgn import BgnSettings
from gridlens.engine.methods.gecm.method import GecmSettings
from gridlens.engine.methods.grpc.method import GrpcSettings
from gridlens.engine.recipe import Recipe


@dataclass(frozen=True)
class Tour:
    key: str  # its method's, for the main tour of each
    title: str
    recipe: Recipe
    places: str  # x,y for each point
    stops: dict[float, str]  # what to say at a step; a half step poses the next as a question

    def points(self) -> FloatArray:
        return np.array([place.split(",") for place in self.places.split()], np.float64)


GECM = Tour(
    "gecm",
    tr_noop("A tour of GECM"),
    Recipe(clustering=GecmSettings(cells=(7, 6), ddt=0.5, epsilon=2, min_cluster_size=3)),
    """
    0.62,1.48 0,5.4 1.49,1.16 1.43,1.89 1.28,1.28 1.13,1.19 1.81,1.19 1.33,1.56 1.9,1.45 1.45,1.38
    1.62,1.77 1.74,2.27 1.61,2.82 1.77,2.59 1.21,2.34 1.25,2.6 1.53,2.22 1.11,2.18 1.56,3.36
    1.49,3.18 2.65,0.47 2.52,0.32 2.78,0.19 2.44,1.72 2.84,1.15 2.86,1.52 2.24,1.53 2.59,1.54
    2.71,1.34 2.26,1.2 2.4,1.37 2.8,2.12 2.59,2.6 2.85,2.38 2.62,2.88 2.45,2.76 2.3,2.54 3.45,1.13
    3.27,1.47 4.81,0.46 4.51,0.79 4.53,0.53 4.17,0.29 4.58,4.24 4.72,4.36 4.31,4.5 4.53,4.58
    4.86,4.66 4.15,4.6 5.47,0.2 5.24,0 5.65,0.85 5.26,3.3 5.66,3.47 5.54,3.73 5.53,3.17 5.82,3.2
    5.63,4.1 5.45,4.15 5.31,4.36 5.35,4.57 5.88,4.3 5.56,4.71 5.72,4.4 5.34,5.19 5.28,5.39 5.37,6
    5.46,5.52 6.11,0.41 7,5.59
    """,
    {
        0: tr_noop(
            "GECM counts the points in each cell, and grows one cluster at a time. Grey points are"
            " free: no cluster has them yet. Which cell would you start from?"
        ),
        1: tr_noop(
            "The fullest cell is the seed. It will now look at each free cell that touches it,"
            " from the left column to the right and from the bottom up."
        ),
        2: tr_noop(
            "The arrow runs from the judge C to its neighbour E. E needs more than half of C's"
            " count, as DDT is 0.5. Your turn: will the cell marked “?” join?"
        ),
        3: tr_noop(
            "It does, and it waits in the queue to judge its own neighbours. Point at any number"
            " in the Steps panel to see where it comes from."
        ),
        8: tr_noop(
            "The seed has seen all its neighbours, so the first cell in the queue has become C."
            " Counts are compared with C's, not the seed's: a cluster can go down a gentle slope."
        ),
        12: tr_noop(
            "That was the queue's last test. A member that refused a neighbour is a border cell,"
            " and one that refused none is a core cell. So far, all four are border cells."
        ),
        12.5: tr_noop(
            "Refused cells may hold the cluster's rim, so C tests their points p. Only C's own"
            " points, ringed in blue, count: q is the nearest of them to p, and r the nearest"
            " to q."
        ),
        13: tr_noop(
            "S is the spacing around a point. It may widen towards the rim, but not abruptly: the"
            " jump S(p) / S(q) may be at most ε = 2 times the jump before it, S(q) / S(r)."
        ),
        14.5: tr_noop(
            "The point that joined now counts as C's. Some blue points are closer to the new p, but"
            " they are not C's. Your turn: with the two jumps in the Steps panel, will p join?"
        ),
        15: tr_noop(
            "It does not: the jump to p is over three times the jump before it. Another border"
            " cell, nearer to p, will have its own try."
        ),
        25: tr_noop(
            "E's points have all joined, and it held at least 2, so it queues behind #1. That one"
            " has no free neighbour to look at. Your turn: will E let in the cell marked “?”?"
        ),
        26: tr_noop(
            "It does: an emptied cell is a bridge to further cells. The pale blue cells refused"
            " nobody, so they are core cells, although they lie on the rim."
        ),
        31: tr_noop(
            "Nothing more could join, so the fullest free cell seeds the next cluster. Try to call"
            " each step before you take it, with the › button or the full stop key."
        ),
        41: tr_noop(
            "The two stray points made groups too small to keep. That is all of GECM. Now set the"
            " density ratio to 0.8, or the border tolerance to 1.2, and step through again."
        ),
    },
)
GRPC = Tour(
    "grpc",
    tr_noop("A tour of GRPC"),
    Recipe(clustering=GrpcSettings(cells=(7, 6), levels=1, min_cluster_size=3)),
    """
    0,0.2 0.7,2.44 0.76,5.43 1.54,1.12 1.7,1.53 1.36,1.73 1.34,1.46 1.26,1.31 1.7,1.32 1.49,1.88
    1.87,2.68 1.53,2.32 1.6,2.72 1.13,2.52 1.47,2.15 1.77,2.51 1.51,3.7 1.25,3.17 2.78,0.79
    2.8,0.48 2.32,0 2.62,0.68 2.77,1.33 2.27,1.61 2.74,1.87 2.57,1.12 2.77,1.15 2.4,1.35 2.62,1.44
    2.79,1.61 2.31,1.16 2.66,2.2 2.4,2.44 2.63,2.46 2.57,2.77 2.19,2.26 2.88,2.72 2.16,2.49
    2.87,2.42 2.25,4.41 3.41,1.88 3.6,1.65 4.52,4.35 4.42,4.85 4.71,4.39 4.61,5.4 4.41,5.5
    4.11,5.49 4.88,5.33 5.7,3.45 5.11,4.34 5.9,4.31 5.78,4.58 5.39,4.71 5.4,4.48 5.58,4.33
    5.73,5.3 5.53,6 5.13,5.25 5.64,5.56 5.22,5.51 7,1.21 6.14,5.24
    """,
    {
        0: tr_noop(
            "GRPC asks how many points make a cell dense, and lets the counts answer. The"
            " histogram sorts the same cells by their counts: seven of them hold one point."
        ),
        1: tr_noop(
            "The ladder starts at T0 = 1, which every occupied cell reaches. Their mean is the"
            " next rung, T1. Your turn: take only the cells that reach T1. What is T2?"
        ),
        2: tr_noop(
            "The orange cells and the orange bars are the same eight cells. Each rung drops the"
            " cells below the last mean, so the ladder climbs. Your turn: what is T3?"
        ),
        3: tr_noop(
            "Three cells are left, with 7, 8 and 9 points. The cell of 8 reaches T3 = 8 exactly,"
            " so it will count once more."
        ),
        5: tr_noop(
            "Only one cell is left, and a rung needs two, so the ladder ends. Each rung is a"
            " threshold on offer: a low one finds sparse clusters, and a high one only their cores."
        ),
        6: tr_noop(
            "You choose the rung, under “Cut at rung”. T0 would call every stray dense, and T2"
            " would lose the upper group, so this tour takes T1. How many clusters will there be?"
        ),
        8: tr_noop("Two: dense cells that touch belong together, even at a corner."),
        9: tr_noop(
            "Sparse cells beside a cluster may be its rim. The arrow joins two centroids, the"
            " means of the cells' points, and is too long. Your turn: will the cell marked “?”"
            " join?"
        ),
        10: tr_noop(
            "It does: its point lies close to the dense cell. A sparse cell that joins passes"
            " nothing on to its own neighbours."
        ),
        16: tr_noop(
            "Cells that touch no dense one are noise. That is all of GRPC. Now click T2 in the"
            " histogram to cut there too: the cells between two cuts, a band, cluster on their"
            " own."
        ),
    },
)
BGN = Tour(
    "bgn",
    tr_noop("A tour of BGN"),
    Recipe(clustering=None, boundary=BgnSettings(cells=(7, 6), reach=2, threshold=0.25)),
    """
    0.32,1.57 0.69,1.86 0.82,2.74 0.54,2.52 0,2.58 0.26,3.49 0.84,3.12 1.7,0.54 1.4,1.88 1.33,1.54
    1.57,1.45 1.42,2.81 1.82,2.58 1.39,2.52 1.83,2.12 1.63,3.7 1.88,3.48 1.21,3.33 1.88,3.12
    1.73,4.45 1.73,4.72 2.88,0.86 2.56,0 2.5,1.5 2.39,1.75 2.31,1.34 2.67,1.86 2.75,2.67 2.88,2.13
    2.81,2.42 2.42,2.31 2.27,2.52 2.85,3.26 2.17,3.34 2.87,3.89 2.17,3.59 2.59,4.71 2.85,4.64
    2.11,4.38 3.76,1.16 3.4,1.5 3.6,2.55 3.13,2.42 3.88,2.54 3.25,3.5 3.74,3.83 3.66,3.41
    3.82,4.19 3.38,4.77 5.63,2.75 7,6
    """,
    {
        0: tr_noop(
            "BGN finds the edge of a shape. It first finds the cells that face emptiness, and then"
            " their outermost points. It starts from the count of each cell."
        ),
        10: tr_noop(
            "A cell's neighbours lie in its row and its column, at most k = 2 cells away. N adds"
            " up the counts in that cross. Your turn: what is N of the cell marked “?”?"
        ),
        11: tr_noop(
            "It is 28, the fullest cross of all: this cell lies deepest inside. Point at any"
            " number in the Steps panel to see where it comes from."
        ),
        21: tr_noop(
            "Now each cell checks its four sides: −x is left, +x right, −y down and +y up. This"
            " one has nothing to its left, so that side is open, and it is a boundary cell."
        ),
        30: tr_noop(
            "On each side, q is compared with its nearest neighbour p. D is the difference of their"
            " N, as a share of U, the points in either cross. Here every D is small: an inner cell."
        ),
        33.5: tr_noop(
            "Your turn: this cell has a neighbour on every side, but the one on its right is two"
            " cells away and has N = 4. Is any D above h = 0.25?"
        ),
        34: tr_noop(
            "Yes: towards +x the two crosses differ so much that the side is open. A"
            " stray point cannot hide an edge."
        ),
        37: tr_noop(
            "The stray's own cell is open on every side. That is no edge of anything, so it is"
            " noise."
        ),
        39: tr_noop(
            "The points of the boundary cells make the coarse boundary, in orange. It is as thick"
            " as a cell, so BGN now thins it."
        ),
        40: tr_noop(
            "The blue lines pass through the centroid, the mean of the cell's points. A point"
            " between one and an open side is fine, and turns green. Grey ones await their test."
        ),
        57.5: tr_noop(
            "This cell is open only on its right. Your turn: is the point marked “?” fine?"
        ),
        58: tr_noop(
            "No: it lies behind the centroid, nearer the inside, so it is coarse only: orange."
        ),
        65: tr_noop(
            "Green points are the fine boundary; with the orange ones they make the coarse one."
            " That"
            " is all of BGN. Click any point for its neighbours and its D, or lower the threshold"
            " to 0.1."
        ),
    },
)
GECM_EXAMPLE = Tour(
    "gecm-example",
    tr_noop("GECM: a worked example"),
    Recipe(clustering=GecmSettings(cells=4, ddt=0.6, epsilon=4, min_cluster_size=1)),
    "0,0 .3,.4 .6,.3 .8,.6 .9,.2 1.1,.4 1.3,.6 2.2,.5 2.7,.4 2.9,.7 .5,1.9 4,4",
    {
        0: tr_noop("Twelve points, few enough to check with a ruler and a calculator."),
        3: tr_noop("The seed reaches nothing: both its neighbours are too sparse."),
        4: tr_noop("With ε = 4, even this distant point joins, at a ratio of 2.57."),
        9: tr_noop(
            "Both points of cell (1, 0) have joined, so it is a member, and reaches (2, 0)."
        ),
        11: tr_noop("Now set the border tolerance to 1.2. Only one border point will join."),
    },
)
GRPC_EXAMPLE = Tour(
    "grpc-example",
    tr_noop("GRPC: the paper's example"),
    Recipe(clustering=GrpcSettings(cells=6, levels=1, min_cluster_size=1)),
    """
    0.31,0.34 0.75,1.17 0.58,2.68 0,2.14 0.55,3.22 0.45,6 1.44,0.61 1.87,1.65 1.41,1.25 1.38,1.51
    1.48,1.66 1.19,1.18 1.64,2.78 1.62,2.43 1.51,2.57 1.79,2.45 1.52,2.27 2.18,1.13 2.66,1.47
    2.82,2.77 3.41,4.88 3.57,4.71 4.43,0 4.24,2.24 4.58,3.19 4.18,3.46 4.49,3.6 4.5,3.85 4.7,3.56
    4.87,3.28 4.65,4.54 4.13,4.34 5.84,0.73 5.11,3.34 5.19,3.15 6,4.46
    """,
    {
        0: tr_noop(
            "The paper's 36 points in 36 cells: ten cells hold one point, five hold two, and three"
            " hold 5, 5 and 6. The counts are the paper's; their places are ours."
        ),
        2: tr_noop("The paper's ladder begins 1, 2, 3.25, and so does this one."),
        3: tr_noop("The next rung is 5.33. The paper prints 5.25, a slip in its arithmetic."),
        15: tr_noop("Cut at T1 = 2, the dense cells make two clusters."),
    },
)
BGN_EXAMPLE = Tour(
    "bgn-example",
    tr_noop("BGN: a worked example"),
    Recipe(clustering=None, boundary=BgnSettings(cells=6, reach=2, threshold=0.32)),
    """
    0,0 1.5,.5 2.5,.5 .2,1.5 .3,1.2 .7,1.8 1.5,1.5 2.2,1.5 2.8,1.5 .5,2.5 1.5,2.5 2.5,2.5
    4.5,1.5 6,6
    """,
    {
        0: tr_noop("Fourteen points, few enough to check every fraction by hand."),
        16: tr_noop("The middle cell is the only inner one: its highest D is 3/20."),
        19: tr_noop("This cell has a neighbour on every side, but towards +x, D is 2/3."),
        21: tr_noop("D is the same in both directions, so this cell is open on every side."),
        35: tr_noop("Of eleven coarse points, nine are fine. Two points are noise."),
    },
)

TOURS, EXAMPLES = (GECM, GRPC, BGN), (GECM_EXAMPLE, GRPC_EXAMPLE, BGN_EXAMPLE)
