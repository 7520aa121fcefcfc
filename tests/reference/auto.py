"""Auto's rules, written slowly and plainly: sets of cells, and everything worked out afresh.

A group is a mask over the cells. A level is a natural logarithm of density.
"""

from collections import Counter
from functools import cache
from itertools import combinations, pairwise
from types import SimpleNamespace

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist
from scipy.special import gamma
from scipy.stats import entropy, multivariate_normal

from gridlens.engine.methods.constants import CONSTANTS as C

NOISE = -1


def components(links, count):
    """For each member, the lowest that the links lead to."""
    ends = np.array(list(links), int).reshape(-1, 2).T
    labels = connected_components(coo_array((np.ones(ends.shape[1]), ends), (count, count)))[1]
    return np.unique(labels, return_index=True)[1][labels]


# Parts and cells


def parts(coords, rows):
    """Cut at any empty slab of half the longest axis, unless chance could have left it."""
    values, n = coords[rows, np.ptp(coords[rows], axis=0).argmax()], len(rows)
    if n < 3:
        return [rows]
    low, high = max(pairwise(np.sort(values)), key=lambda ends: ends[1] - ends[0])
    share = (high - low) / np.ptp(values)
    if share < 0.5 or n * (1 - share) ** (n - 2) > C.rare**2:
        return [rows]
    return parts(coords, rows[values <= low]) + parts(coords, rows[values >= high])


def ticks(coords, cube):
    return ((coords - cube.origin) * (1 / cube.tick)).astype(np.int64)


def cells(coords, cube, capacity, step=1):
    """Each point's cell. A box is halved, one axis after another, until it holds few enough.

    Only every `step`-th point of each small box is counted, and stands for `step` of them.
    """
    paths = [
        "".join(str(place[axis] >> bit & 1) for bit in range(cube.bits)[::-1] for axis in cube.axes)
        for place in ticks(coords, cube).tolist()
    ]
    seen, counted = Counter(), []
    for path in paths:
        box = path[: len(paths).bit_length()]
        if seen[box] % step == 0:
            counted.append(path)
        seen[box] += 1

    def walls(box, inside):
        if len(inside) <= capacity // step or len(set(inside)) == 1:
            return []
        lower, upper = ([path for path in inside if path[len(box)] == half] for half in "01")
        wall = [box + "1"] if lower and upper else []
        return walls(box + "0", lower) + wall + walls(box + "1", upper)

    return np.searchsorted(walls("", counted), paths, "right")


def nearest(places, queries, count):
    between = cdist(queries, places)
    return np.argsort(between, kind="stable")[:, :count], np.sort(between)[:, :count]


# The graph


def near_copies(centres):
    """Each cell's knot. If many have a chasm round them, all within twice its usual width merge."""
    distances = nearest(centres, centres, C.clump)[1]
    inside = [
        (cell, distances[cell, rank - 1])
        for cell in range(len(centres))
        for rank in range(2, C.clump)
        if distances[cell, rank] / distances[cell, rank - 1]
        > (C.chasm if rank <= C.neighbours else C.chasm**2)
    ]
    if len({cell for cell, _ in inside}) < C.minor * len(centres):
        return np.arange(len(centres))
    width = np.quantile([width for _, width in inside], 1 - C.minor)
    knots = components(np.argwhere(cdist(centres, centres) <= 2 * width), len(centres))
    return knots if len(set(knots)) > 2 * C.neighbours + 1 else np.arange(len(centres))


def growths(places):
    distances = nearest(places, places, C.neighbours + 1)[1]
    return np.log(distances[:, C.neighbours] / distances[:, C.neighbours // 4])


def graph(cells):
    centres, axes, k = cells.centres, cells.centres.shape[1], C.measured
    near, distances = nearest(centres, centres, C.neighbours + 1)
    masses = cells.masses.copy()
    votes = np.min([cells.counts, masses, np.where(cells.spreads == 0, 1, C.smallest)], axis=0)
    for pile in np.flatnonzero((cells.counts > 1) & (cells.spreads == 0)):
        heavy = np.quantile(cells.masses[near[pile, 1:]], 1 - C.minor)
        masses[pile] = min(masses[pile], heavy / C.minor)
    around = masses[near[:, : k + 1]]
    squares = (distances**2 + cells.spreads[near])[:, : k + 1]
    spacings = np.sqrt(np.average(squares, axis=1, weights=around))
    radii = spacings * np.sqrt((axes + 2) / axes)  # of a uniform ball with that RMS distance
    volumes = np.pi ** (axes / 2) / gamma(axes / 2 + 1) * radii**axes
    levels = rough = np.log(k * around.mean(axis=1) / volumes)
    lengths = distances / np.minimum(spacings[:, None], spacings[near])
    strengths = (1 + (lengths / C.link) ** 4) ** -2.0
    for _ in range(C.smoothings):
        levels = np.average(levels[near], axis=1, weights=strengths)
    return {
        "near": near,
        "distances": distances,
        "masses": masses,
        "votes": votes,
        "spacings": spacings,
        "strengths": strengths,
        "rough": rough,
        "levels": levels,
        "growths": growths(centres),
        "scatters": abs(np.log(distances[:, 2] / distances[near[:, k // 2], 2])),
    }


def climb(graph):
    """The peak that each cell reaches by way of its nearest denser neighbour."""
    peak, bins = {}, np.floor((graph.levels.max() - graph.levels) / (C.jump / 4))
    roots = [np.sqrt(graph.votes[bins == at].sum()) for at in range(int(bins.max()) + 1)]
    troughs = [
        at
        for at in range(1, len(roots) - 1)
        if roots[at - 1] >= roots[at] < roots[at + 1]
        and roots[at] < min(max(roots[:at]), max(roots[at + 1 :])) - C.sure
    ]
    for cell in np.argsort(-graph.levels, kind="stable"):
        reached = [
            peak[other]
            for rank, other in enumerate(graph.near[cell, : C.measured // 2 + 1])
            if other in peak
            and not any(bins[other] <= trough < bins[cell] for trough in troughs)
            and graph.distances[cell, rank] / graph.spacings[other]
            < (C.chasm / 2 if rank <= 2 else C.link)
        ]
        peak[cell] = reached[0] if reached else cell
    return np.array([peak[cell] for cell in range(len(peak))])


def touching(graph, group_of):
    pairs = np.sort(np.c_[group_of.repeat(graph.near.shape[1]), group_of[graph.near].ravel()])
    return {(one, two) for one, two in pairs.tolist() if one != two}


def border(graph, one, two):
    """What the links between two groups add up to."""
    crossing = (one[:, None] & two[graph.near]) | (two[:, None] & one[graph.near])
    ends = np.array([np.nonzero(crossing)[0], graph.near[crossing]])
    density = np.exp(graph.levels[ends].min(axis=0) - graph.levels.max())
    strengths = graph.strengths[crossing] * density**C.level_power
    lengths = graph.distances[crossing] - np.sqrt(graph.spreads[ends]).mean(axis=0)
    return SimpleNamespace(
        links=len(strengths),
        strength=strengths.sum(),
        level=np.average(graph.levels[ends].mean(axis=0), weights=strengths),
        gap=(lengths.clip(min=1) / graph.spacings[ends].min(axis=0)).min(),
        ends=sorted(ends[:, strengths.argmax()]),
    )


# Verdicts


def describe(graph, inside):
    masses, levels, centres = graph.masses[inside], graph.levels[inside], graph.centres[inside]
    axes, level = centres.shape[1], np.average(levels, weights=masses)
    within = np.average(graph.spreads[inside], weights=masses) / axes + 1
    return SimpleNamespace(
        inside=inside,
        cells=inside.sum(),
        votes=graph.votes[inside].sum(),
        mass=masses.sum(),
        peak=levels.max(),
        level=level,
        spread=np.sqrt(np.average((levels - level) ** 2, weights=masses)),
        core=np.average(levels, weights=masses * np.exp(levels - levels.max())),
        spacing=np.exp(np.average(np.log(graph.spacings[inside]), weights=masses)),
        mean=np.average(centres, axis=0, weights=masses),
        covariance=np.cov(centres.T, aweights=masses, bias=True) + within * np.eye(axes),
    )


def bend(group):
    """A Gaussian's entropy less the group's. No axis, given those before it, is very thin."""
    rest, excess = group.covariance, group.level - np.log(group.mass)
    while len(rest):
        variance = max(rest[0, 0], group.spacing**2 / (2 * len(group.mean)))
        excess += np.log(2 * np.pi * np.e * variance) / 2
        rest = rest[1:, 1:] - np.outer(rest[0, 1:], rest[0, 1:]) / variance
    return excess


def two_blobs(one, two):
    """How far apart two groups are, and what a point gains from a Gaussian for each."""
    shares = np.array([one.mass, two.mass]) / (one.mass + two.mass)
    distance = np.linalg.norm(one.mean - two.mean)
    way = (one.mean - two.mean) / distance
    within = shares @ [way @ group.covariance @ way for group in (one, two)]
    whole = within + shares.prod() * distance**2
    return distance / np.sqrt(within), np.log(whole / within) / 2 - entropy(shares)


def strips(graph, one, two, centre, reach, ratio, evenness):
    """The best score of a run of strips, and the mass in it and beside it, in shrinking balls."""
    best, radius, offsets = (-C.sure, 0, 0), reach / C.tube, graph.centres - centre
    halves = np.maximum(graph.distances[:, 2] / 2, np.sqrt(3 * graph.spreads))[:, None]
    while True:
        ball = np.linalg.norm(offsets, axis=1) < radius
        if min((one & ball).sum(), (two & ball).sum()) < C.smallest - 1:
            return best
        masses = graph.masses * ball
        start, end = (np.average(offsets, axis=0, weights=masses * side) for side in (one, two))
        along = offsets @ (end - start) / np.linalg.norm(end - start)
        across = ((offsets**2).sum(axis=1) - along**2) / radius**2
        unit = (masses**2 / graph.votes).sum() / masses.sum()
        walls = np.linspace(-C.tube * radius, C.tube * radius, C.strips + 1)
        # Each cell in the tube is spread evenly over a stretch of the axis.
        below = ((walls - along[:, None] + halves) / (2 * halves)).clip(0, 1)
        below *= (masses * (across <= 1 - C.tube**2) / unit)[:, None]
        for width in (2, 4):
            runs = (below[:, width:] - below[:, :-width]).T
            for at in range(C.strips // 2 - width - 1, C.strips // 2 + 2):
                low = runs[at].sum()
                before, after = runs[: max(at - width + 1, 0)] * one, runs[at + width :] * two
                high = min(_fullest(side, runs[at], across) for side in (before, after))
                excess = np.sqrt(2 * high * ratio) - np.sqrt(2 * (low + 3 / 8))  # Anscombe
                if excess > 0:
                    places = 1 + graph.masses[one | two].sum() / unit / high
                    score = excess * evenness - np.sqrt(2 * np.log(places))
                    best = max(best, (score, low * unit, high * unit))
        radius *= C.tube**2


def _fullest(runs, valley, across):
    """The count of the fullest run, as if it were no wider than the valley."""
    if not runs.any():
        return 0
    run = runs[runs.sum(axis=1).argmax()]
    wide = np.average(across, weights=run)
    narrow = (valley @ across + wide) / (valley.sum() + 1)
    return run.sum() * np.sqrt(min(narrow / wide, 1))


def verdict(graph, one, two, between):
    """The best test of a border: its name, its score, and the figures that it quotes."""
    low, high = sorted((one, two), key=lambda group: group.core)
    both, axes = one.inside | two.inside, len(one.mean)
    cells = min(one.cells, two.cells, one.votes, two.votes)
    if between.gap >= C.chasm:
        return "gap", between.gap, between.gap
    if cells <= C.smallest:
        return "too small", -np.inf, cells

    dimension = np.clip(np.log(4) / graph.growths[both].mean(), 1, axes)
    scale, evenness = dimension / axes, 1
    if graph.votes[both].mean() < 1 + C.minor:
        evenness = np.clip(C.random_scatter / (dimension * graph.scatters[both].mean()), 1, 2)
    rise, dip = scale * (high.level - low.level), scale * (low.core - between.level)

    def band(level):
        """The mass in the two quarters of a jump that are nearest to a level."""
        middles = np.floor(4 * graph.levels / C.jump) + 0.5
        return graph.masses[both & (abs(middles - 4 * level / C.jump) < 1)].sum()

    piled = band(low.level) > (1 + C.minor) * band(low.level + C.jump / 2)
    plateau = piled and scale * low.spread < C.jump / 2
    knot = high.level - C.sure * high.spread > low.level + C.sure * low.spread
    enough = low.votes >= 2 * C.neighbours and high.votes >= C.neighbours
    if enough and rise > C.jump and (plateau or knot or dip > C.jump / 2):
        if dip > C.jump / 2:
            return "dip", C.sure * (rise + dip), dip
        return "jump", C.sure * rise, rise, low.level

    chance = np.sqrt(C.neighbours / between.links) + 1 / np.sqrt(cells)
    tests = [("dip", C.sure * (dip - C.minor - chance), dip)]
    bent = max(bend(one), bend(two), 0)
    if bent < C.bent:
        apart, gain = two_blobs(one, two)
        tests.append(("blobs", (gain - C.minor * bent) * np.sqrt(one.votes + two.votes) - 1, apart))
    thin = max(2 - dimension, 0) * max(2 - bent, 0)  # chance leaves wide gaps in a straight line
    if all(test[1] - thin <= 2 * C.sure for test in tests):
        centre, small = graph.centres[between.ends].mean(axis=0), low
        if high.cells <= low.cells:
            small = high
        reach = np.linalg.norm(small.mean - centre)
        reach += (1 + C.minor) * np.sqrt(np.trace(small.covariance))
        ratio = min(C.valley * np.sqrt(evenness * np.exp(dip)), 1)
        score, *masses = strips(graph, low.inside, high.inside, centre, reach, ratio, evenness)
        length = np.log(1 + min(between.links, 4 * cells) / C.neighbours)
        stretch = max(np.log(between.gap / C.usual_gap), 0) * length
        sparse = min(dimension - 1, 1) * max(np.log(2 * np.sqrt(cells) / between.links), 0)
        tests.append(("valley", score + stretch + sparse + C.winding * (1 - bent), *masses))
        thin -= sparse / 2  # a neck counts for every test
    name, score, *figures = max(tests, key=lambda test: test[1])
    return name, score - thin, *figures


def join(graph, basin_of):
    """The pairs that join, in order, and those that stand, each with its border and verdict.

    The best border that is due is judged. One that stood is due again when a side has grown by a
    minor share, or when it has a new strongest link.
    """
    group_of, crossed, stood = basin_of.copy(), [], {}

    @cache
    def measure(pair, _sizes):
        one, two = (describe(graph, group_of == name) for name in pair)
        between = border(graph, one.inside, two.inside)
        rank = np.log(between.strength) - 2 * abs(one.level - two.level)
        rank -= C.level_power * np.log(min(one.cells, two.cells))
        rank -= C.level_power * (1 - C.minor) * min(one.peak, two.peak)
        return rank, one, two, between

    while True:
        sizes, due, standing = np.bincount(group_of), [], {}
        for pair in touching(graph, group_of):
            now = sizes[list(pair)]
            rank, one, two, between = measure(pair, tuple(now))
            then, found = stood.get(pair, (0, None))
            if (np.sort(now) < (1 + C.minor) * then).all():
                standing[pair] = between, found
            else:
                due.append((rank, pair, one, two, between))
        if not due:
            return crossed, standing
        _, (kept, gone), one, two, between = max(due)
        found = verdict(graph, one, two, between)
        if found[1] > 0:
            stood[kept, gone] = np.sort([one.cells, two.cells]), found
            continue
        crossed.append(((kept, gone), between, found))
        before = touching(graph, group_of)
        for other in set(group_of.tolist()) - {kept, gone}:
            own, added = (tuple(sorted((side, other))) for side in (kept, gone))
            if added in before and own not in before:
                stood[own] = stood.get(added, (0, None))
            elif added in before:
                ends = border(graph, one.inside | two.inside, group_of == other).ends
                if two.inside[ends].any():
                    stood.pop(own, None)
        group_of[two.inside] = kept


# Noise


def feet(graph, group_of, jumps):
    """Each cell's group once plateaus have spread up the feet of their jumps, and have met.

    A jump is the lower group, the higher one, the rise and the plateau's level.
    """
    near, now, plateaus = graph.near[:, : C.measured + 1], group_of.copy(), {}
    for low, high, rise, level in jumps:
        plateaus[low], ratio = level, np.exp(min(rise, 2 * C.jump))
        parting = level + np.log((ratio - 1) / np.log(ratio))  # the logarithmic mean
        foot = set(np.flatnonzero((group_of == high) & (graph.rough < parting)))
        while beside := [cell for cell in foot if low in now[near[cell, 1:]]]:
            now[beside] = low
            foot -= set(beside)
    met = [
        (now[cell], other)
        for cell in np.flatnonzero(now != group_of)
        for other in now[near[cell]]
        if other in plateaus and abs(plateaus[other] - plateaus[now[cell]]) < C.minor
    ]
    same = components(met, len(now))
    return same[now], same


def backgrounds(graph, group_of, same, borders):
    """The groups from which denser ones rise with no valley: several, or far heavier ones.

    A border is the lower group's name and description, the higher's, and its own level.
    """
    rising = {
        (same[under], same[over])
        for under, low, over, high, level in borders
        if high.core - low.core > 2 * C.jump and level > low.level
    }

    def mass(*names):
        return graph.masses[np.isin(group_of, names)].sum()

    carried = {name: [over for under, over in rising if under == name] for name, _ in rising}
    return [
        name
        for name, over in carried.items()
        if len(over) > 2 or mass(name) < C.minor * mass(*over)
    ]


def tail(graph, inside):
    """A group's cells below the level at which they most exceed an exponential tail."""
    levels, masses = graph.levels[inside], graph.masses[inside]
    upper, middle = -np.quantile(-levels, [0.25, 0.5], weights=masses, method="inverted_cdf")
    scale = max((upper - middle) / np.log(1.5), graph.centres.shape[1] / 2)
    votes = graph.votes[inside].sum()

    def excess(level):
        explained = (1 - C.minor) * np.exp((level - middle) / scale)
        error = np.sqrt(explained * votes + 1) / votes
        return np.average(levels <= level, weights=masses) - explained - error

    sparse = levels[levels <= middle - 2 * C.jump]
    if len(levels) < C.neighbours or not any(excess(level) > 0 for level in sparse):
        return np.zeros_like(inside)
    return inside & (graph.levels <= max(sparse, key=excess))


# Peaks, districts and blobs


def peaks(near, levels):
    """The peak that each cell reaches by its densest neighbours, and the peaks' prominences.

    A peak's prominence is how far the level must fall before it is linked to a higher one.
    """
    order = np.argsort(-levels, kind="stable")
    rank, peak, links, prominence = np.argsort(order), {}, [], {}
    for cell in order:
        higher = [other for other in near[cell] if rank[other] < rank[cell]]
        peak[cell] = peak[min(higher, key=rank.__getitem__)] if higher else cell
        if new := {(peak[cell], peak[other]) for other in higher} - set(links):
            links += new
            top = order[components(rank[np.array(links)], len(order))[rank]]
            for lower in set(peak.values()):
                if top[lower] != lower:
                    prominence.setdefault(lower, levels[lower] - levels[cell])
    return np.array([peak[cell] for cell in range(len(peak))]), prominence


def smooth_levels(cells, count):
    near, distances = nearest(cells.centres, cells.centres, count + 1)
    masses, half = cells.masses[near], count // 2 + 1
    spacings = np.sqrt(np.average(distances**2 + cells.spreads[near], axis=1, weights=masses))
    rough = np.log(masses.sum(axis=1) / spacings ** cells.centres.shape[1])
    return np.average(rough[near[:, :half]], axis=1, weights=masses[:, :half])


def districts(cells):
    """Each cell's district, or NOISE. Peaks within a standard error of their saddles merge."""
    n = len(cells.masses)
    looked_at = min(C.district * np.sqrt(n), C.minor * n)
    levels = smooth_levels(cells, int(looked_at))
    near = nearest(cells.centres, cells.centres, int(looked_at) // 2 + 1)[0]
    peak, district, done = peaks(near, levels)[0], np.arange(n), np.zeros(n, bool)
    top = np.arange(n)  # for each peak, the highest that it is linked to so far
    for cell in np.argsort(-levels, kind="stable"):
        for other in near[cell][done[near[cell]]]:
            lower, higher = sorted(top[peak[[cell, other]]], key=levels.__getitem__)
            if lower != higher and levels[lower] - levels[cell] <= 1 / np.sqrt(looked_at):
                district[district == district[peak[cell]]] = district[peak[other]]
            top[top == lower] = higher
        done[cell] = True
    district, fine = district[peak], smooth_levels(cells, C.neighbours)

    def usual(levels):
        return [np.average(levels, weights=cells.masses * (district == own)) for own in district]

    overall = np.quantile(fine, 0.5, weights=cells.masses, method="inverted_cdf")
    below = np.minimum(fine - np.maximum(usual(fine), overall), levels - usual(levels))
    return np.where(np.exp(below) < C.rare, NOISE, district)


def blob_round(places, masses, shares):
    """One round of EM: the means, the covariances, the new shares and the mixture's level."""
    means, covariances, densities = [], [], []
    for share in shares.T:
        seen = np.cov(places.T, aweights=share, bias=True)
        means.append(np.average(places, axis=0, weights=share))
        covariances.append(seen + (np.trace(seen) / share.sum() + 1) * np.eye(len(seen)))
        densities.append(share.sum() * multivariate_normal(means[-1], covariances[-1]).pdf(places))
    total = np.sum(densities, axis=0)
    return means, covariances, (densities / total * masses).T, np.log(total)


# Which structure the data has


def texture(places):
    """How much the growth of a neighbourhood differs from that of its farthest member."""
    growth = growths(places).clip(min=C.rare)
    farthest = nearest(places, places, C.neighbours + 1)[0][:, -1]
    return abs(np.log(growth / growth[farthest])).mean()


def unevenness(places, count, globe, probes):
    """The density at the denser places over that at the sparser of random spots in their hull."""
    random, axes = np.random.default_rng(0), places.shape[1]
    shadows = places @ random.normal(size=(axes, probes // 2))
    corners = places[[*shadows.argmin(axis=0), *shadows.argmax(axis=0)]]
    simplices = corners[random.integers(probes, size=(probes, axes + 1))]
    spots = np.array([random.dirichlet(np.ones(axes + 1)) @ simplex for simplex in simplices])
    if globe:
        spots *= np.linalg.norm(places[0]) / np.linalg.norm(spots, axis=1, keepdims=True)
    sparse = np.quantile(nearest(places, spots, count)[1][:, -1], 0.85)
    dense = np.quantile(nearest(places, places, count + 1)[1][:, -1], 0.25)
    return np.log((sparse / dense) ** (axes - globe))


# The tree. Links are pairs of leaves, by rising score.


def clusters(links, sizes, least):
    """Each leaf's set, and the names of the sets that are large enough to be clusters."""
    sets = components(links, len(sizes))
    return sets, set(np.flatnonzero(np.bincount(sets, sizes) >= least))


def finer(joins, sizes, least, cuts):
    """Undo the last joins that each joined two clusters."""
    between = []
    for at, (one, two) in enumerate(joins):
        sets, large = clusters(joins[:at], sizes, least)
        if {sets[one], sets[two]} <= large:
            between.append(at)
    undone = between[::-1][:cuts]
    return components([link for at, link in enumerate(joins) if at not in undone], len(sizes))


def coarser(joins, standing, centres, sizes, least, count):
    """Merge clusters across the weakest borders, then by the nearest peaks, down to `count`."""
    links, large = list(joins), clusters(joins, sizes, least)[1]
    pairs = sorted(combinations(large, 2), key=lambda pair: cdist(*centres[pair, None]).item())
    for one, two in [*standing, *pairs]:
        sets, large = clusters(links, sizes, least)
        if len(large) > count and {sets[one], sets[two]} <= large:
            links.append((one, two))
    return components(links, len(sizes))
