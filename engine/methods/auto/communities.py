"""Groups among many columns, where densities say little: communities of the neighbour graph.

Louvain's method (Blondel et al., 2008) on shared neighbours, as in PhenoGraph (Levine et al.,
2015), gives too many. They join, the best linked first, unless few links and a valley part them.
"""

import heapq
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array, Records
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.features import Wide
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr
from gridlens.engine.methods.auto.basins import BORDER, Grouping
from gridlens.engine.methods.auto.graph import growth
from gridlens.engine.methods.auto.peaks import subdivide
from gridlens.engine.methods.auto.structure import Structure
from gridlens.engine.methods.auto.verdicts import LINKS
from gridlens.engine.methods.constants import WIDE, Constants
from gridlens.engine.spatial.adaptive_cells import Cells
from gridlens.engine.spatial.landmarks import landmarks_of, link_up
from gridlens.engine.spatial.morton import cube_around

SWEEPS = 20  # the most that Louvain's moves are repeated
SETTLINGS = 3  # and that the borders are settled


class Links(NamedTuple):
    """Each both ways round, sorted by its first end."""

    one: Int64Array
    two: Int64Array
    weights: FloatArray


@dataclass
class Group:
    mass: float
    squares: float  # the sum of its landmarks' squared masses
    mean: FloatArray
    covariance: FloatArray
    degree: float  # the weight of all its links
    steps: FloatArray  # the second moments of those links, summed with their weights
    cuts: dict[int, float]  # that of its links to each other group

    @property
    def count(self) -> float:
        """Kish's effective number of landmarks."""
        return self.mass**2 / self.squares


def find_communities(points: Points, wide: Wide, c: Constants, progress: Progress) -> Structure:
    """Each landmark is a cell, at its place on the map."""
    marks = landmarks_of(wide, progress)
    rows, count = np.flatnonzero(marks.exact | ~marks.strays), len(marks.rows)
    of_point = marks.closest[rows, 0]
    counts = np.bincount(of_point, minlength=count)
    # A stray has no links, so it is noise, unless its copies are enough for a cluster.
    alone = marks.strays[marks.rows] | (count <= c.smallest < int(counts.max()))
    weights = None if points.weights is None else points.weights[marks.exact]
    masses = np.bincount(marks.closest[marks.exact, 0], weights, count).astype(float)

    def linked(near: Int32Array) -> tuple[Int32Array, Links, Int32Array]:
        near = np.where(
            alone[:, None] | alone[near], np.arange(count, dtype=np.int32)[:, None], near
        )
        links = shared_neighbours(near, masses)
        return near, links, louvain(links, count)

    places, (near, links, communities) = wide.rows[marks.rows].astype(float), linked(marks.near)
    if (shrinking := damping(places, communities)) is not None:
        places = places @ shrinking
        near, links, communities = linked(link_up(places.astype(np.float32), progress)[0])
    progress.report(tr("Joining groups"))

    distances = marks.distances.astype(float).clip(min=1e-12)
    dimension = np.log(4) / max(np.median(growth(distances)), c.rare)
    levels = -dimension * np.log(distances[:, -1])[near[:, : c.smallest]].mean(axis=1)
    levels += np.log(masses[near].mean(axis=1))
    basins, inner = subdivide(communities, near[:, : c.measured // 2 + 1], levels)
    crossed, standing = join(links, communities, places, masses, progress)
    inner["score"] += crossed["score"].min(initial=0)  # more detail cuts those first
    cube = cube_around(points.bulk.low, points.bulk.high)
    centres = (points.coords[marks.rows] - cube.origin) / cube.tick
    cells = Cells(cube, of_point, counts, counts.astype(float), centres, np.zeros(count))
    found = Grouping(cells, levels, basins, np.r_[inner, crossed], standing, basins.of_cell)

    before = found.groups_after(found.crossed)[basins.of_cell]
    after = settle(links, before.astype(np.int64), places, masses, progress)
    found = replace(found, leaves=np.where(after == before, basins.of_cell, after).astype(np.int32))
    part = replace(points, wide=None)
    if len(rows) == len(points):
        return Structure(None, part, np.zeros(2), found)
    return Structure(rows, part.subset(rows), np.zeros(2), found)


def damping(places: FloatArray, communities: Int32Array) -> FloatArray | None:
    """A matrix that shrinks the directions in which communities vary most, if any stand out.

    What stretches them all alike, such as size or brightness, hides what tells them apart.
    """
    sums = np.stack([np.bincount(communities, own) for own in places.T], axis=1)
    within = places - (sums / np.bincount(communities)[:, None])[communities]
    variances, axes = (own[..., ::-1] for own in np.linalg.eigh(within.T @ within))
    excess = variances / (WIDE.stretch * variances.mean() or 1)
    return np.asarray(axes / np.sqrt(excess.clip(min=1))) if excess[0] > 1 else None


def shared_neighbours(near: Int32Array, masses: FloatArray) -> Links:
    """A link weighs as the Jaccard index of the neighbourhoods at its ends.

    A landmark's mass is its copies or their weight. Each unit of it has links of its own, which
    favour the heavier neighbours.
    """
    shared, size, around = _count_shared(near), near.shape[1], masses[near]
    weights = shared / (2 * size - shared) * masses[:, None] * around / around.mean(axis=1)[:, None]
    one, two = np.arange(len(near)).repeat(size), near.ravel().astype(np.int64)
    one, two, weights = (own[one != two] for own in (one, two, weights.ravel()))
    return _summed(np.r_[one, two], np.r_[two, one], np.r_[weights, weights])


def _summed(one: Int64Array, two: Int64Array, weights: FloatArray) -> Links:
    pairs, inverse = np.unique(one << 32 | two, return_inverse=True)
    return Links(pairs >> 32, pairs & 0xFFFF_FFFF, np.bincount(inverse, weights).astype(float))


def louvain(links: Links, count: int) -> Int32Array:
    """Move nodes while modularity rises, make each community a node, and repeat."""
    communities = np.arange(count)
    while True:
        moved = np.unique(_move(links, np.arange(count), 1.0, SWEEPS), return_inverse=True)[1]
        if moved.max() + 1 == count:
            return communities.astype(np.int32)
        communities, count = moved[communities], int(moved.max()) + 1
        links = _summed(moved[links.one], moved[links.two], links.weights)


def join(
    links: Links,
    communities: Int32Array,
    places: FloatArray,
    masses: FloatArray,
    progress: Progress,
) -> tuple[Records, Records]:
    """The borders that were crossed, in order, and those that stand."""
    sides = communities.astype(np.int64)[[links.one, links.two]]
    groups = {}
    for name in np.unique(sides[0]).tolist():
        inside, (one, two, weights) = communities == name, (x[sides[0] == name] for x in links)
        own, steps = masses[inside], places[two] - places[one]
        moments = *_moments(places[inside], own), weights.sum(), steps.T * weights @ steps
        groups[name] = Group(own.sum(), own @ own, *moments, {})
    between = _summed(sides[0], sides[1], links.weights)
    for one, two, weight in zip(*(own.tolist() for own in between), strict=True):
        groups[one].cuts |= {two: weight} if one != two else {}
    outer = np.flatnonzero(sides[0] != sides[1])
    outer = outer[np.argsort(-links.weights[outer], kind="stable")]
    names = sides[:, outer]  # the groups at the ends of those links, the strongest first

    def ranked(one: int, two: int) -> tuple[float, int, int]:
        return -groups[one].cuts[two] / groups[one].degree / groups[two].degree, one, two

    queue = [ranked(one, two) for one in groups for two in groups[one].cuts if one < two]
    heapq.heapify(queue)
    crossed, stood, name = [np.empty(0, BORDER)], {}, len(places)
    while queue:
        progress.check()
        _, one, two = heapq.heappop(queue)
        if one not in groups or two not in groups:
            continue
        border = judge(groups[one], groups[two], groups[one].cuts[two])
        strongest = outer[np.argmax((names[0] == one) & (names[1] == two))]
        border["start"], border["end"] = links.one[strongest], links.two[strongest]
        if border["score"] > 0:
            stood[one, two] = border
            continue
        crossed.append(border)
        groups[name] = _pooled(groups.pop(one), groups.pop(two), {one, two})
        names[(names == one) | (names == two)] = name
        for other, weight in groups[name].cuts.items():
            cuts = groups[other].cuts
            cuts.pop(one, None), cuts.pop(two, None)
            cuts[name] = weight
            heapq.heappush(queue, ranked(other, name))
        name += 1
    standing = [border for pair, border in stood.items() if groups.keys() >= {*pair}]
    return np.concatenate(crossed), np.concatenate([crossed[0], *standing])


def _moments(places: FloatArray, masses: FloatArray) -> tuple[FloatArray, FloatArray]:
    return masses @ places / masses.sum(), np.cov(places.T, ddof=0, aweights=masses)


def settle(
    links: Links, groups: Int64Array, places: FloatArray, masses: FloatArray, progress: Progress
) -> Int64Array:
    """Now that groups are whole, a landmark at a border goes to the likeliest of those it links to.

    Its links are the prior, and each group is a t distribution with that group's covariance.
    """
    groups, columns = _move(links, groups.copy(), 0.0, SWEEPS), places.shape[1]
    for _ in range(SETTLINGS):
        progress.check()
        marks, offered, pulls = _summed(links.one, groups[links.two], links.weights)
        torn = np.isin(marks, marks[offered != groups[marks]])
        if not torn.any():
            break
        marks, offered, scores = marks[torn], offered[torn], np.log(pulls[torn])
        members = {name: groups == name for name in np.unique(offered).tolist()}
        moments = {name: _moments(places[own], masses[own]) for name, own in members.items()}
        shares = [masses[own].sum() for own in members.values()]
        usual = np.average([own for _, own in moments.values()], axis=0, weights=shares)
        usual += (WIDE.floor * np.trace(usual) / columns + 1e-30) * np.eye(columns)
        for name, (mean, covariance) in moments.items():
            trust = 1 / (1 + WIDE.ridge * columns / members[name].sum())
            spreads, axes = np.linalg.eigh(trust * covariance + (1 - trust) * usual)
            squared = ((places[marks[offered == name]] - mean) @ axes) ** 2 @ (1 / spreads)
            tail = (columns + WIDE.freedom) * np.log1p(squared / WIDE.freedom)
            cost = np.log(spreads).sum() + tail
            scores[offered == name] -= cost / 2
        order = np.lexsort((-scores, marks))
        best = order[np.unique(marks[order], return_index=True)[1]]
        groups[marks[best]] = offered[best]
    return groups


def _pooled(one: Group, two: Group, names: set[int]) -> Group:
    mass, apart = one.mass + two.mass, two.mean - one.mean
    share = two.mass / mass
    covariance = (1 - share) * (one.covariance + share * np.outer(apart, apart))
    others = sorted((one.cuts.keys() | two.cuts.keys()) - names)
    return Group(
        mass,
        one.squares + two.squares,
        one.mean + share * apart,
        covariance + share * two.covariance,
        one.degree + two.degree,
        one.steps + two.steps,
        {other: one.cuts.get(other, 0) + two.cuts.get(other, 0) for other in others},
    )


def judge(one: Group, two: Group, cut: float) -> Records:
    """Above 0, the border stands. `cut` is the weight of the links across it."""
    apart, within = two.mean - one.mean, (one.covariance + two.covariance) / 2
    fewer, shares = min(one.count, two.count), np.array([one.mass, two.mass])
    shares /= shares.sum()
    # Fisher's discriminant, with a ridge that keeps few points from being parted by chance.
    spread = apart @ within @ apart / (apart @ apart + 1e-300) + 1e-9 * np.trace(within) + 1e-30
    ridge = spread * (0.1 + WIDE.ridge * len(apart) / fewer)
    way = np.linalg.solve(within + ridge * np.eye(len(apart)), apart)
    variances = np.array([way @ one.covariance @ way, way @ two.covariance @ way])
    whole = shares @ variances + shares.prod() * (way @ apart) ** 2 + 1e-300
    # The log likelihood that each point gains from two Gaussians. A halved Gaussian loses 0.19.
    gain = shares @ (np.log(shares) - np.log(variances / whole + 0.002) / 2)
    # With no valley, the normalised cut is in proportion to the links' length across the border.
    degree = one.degree + two.degree
    stride = np.sqrt(way @ (one.steps + two.steps) @ way / degree / whole) + 1e-9
    # Links to third groups are left out, or a cloud in many pieces would seem to have few anywhere.
    leak = sum(cut / (own.degree - sum(own.cuts.values()) + cut) for own in (one, two)) / stride
    border = np.zeros(1, BORDER)
    border["score"] = WIDE.valley * min(gain, 0.5) - WIDE.chance / np.sqrt(fewer)
    border["score"] -= np.log(leak / WIDE.leak)
    border["test"], border["first"] = LINKS, cut / min(one.degree, two.degree)
    border["second"] = way @ apart / np.sqrt(shares @ variances + 0.002 * whole)
    return border


@kernel
def _count_shared(near: Int32Array) -> FloatArray:
    shared, seen = np.zeros(near.shape), np.full(len(near), -1)
    for one in range(len(near)):
        for other in near[one]:
            seen[other] = one
        for rank in range(near.shape[1]):
            for other in near[near[one, rank]]:
                shared[one, rank] += seen[other] == one
    return shared


@kernel
def _move(links: Links, groups: Int64Array, resolution: float, sweeps: int) -> Int64Array:
    """Each node in turn goes to the group that it has most links to, less those of chance."""
    count, total = len(groups), 1e-300
    starts, degrees = np.zeros(count + 1, np.int64), np.zeros(count)
    volumes, pulls = np.zeros(count), np.zeros(count)
    for at in range(len(links.one)):
        starts[links.one[at] + 1], total = at + 1, total + links.weights[at]
        degrees[links.one[at]] += links.weights[at]
    for node in range(count):
        starts[node + 1] = max(starts[node + 1], starts[node])
        volumes[groups[node]] += degrees[node]
    for _ in range(sweeps):
        moved = False
        for node in range(count):
            best, chance = groups[node], resolution * degrees[node] / total
            volumes[best] -= degrees[node]
            for at in range(starts[node], starts[node + 1]):
                pulls[groups[links.two[at]]] += links.weights[at] * (links.two[at] != node)
            most = pulls[best] - chance * volumes[best]
            for at in range(starts[node], starts[node + 1]):
                group = groups[links.two[at]]
                if pulls[group] - chance * volumes[group] > most + 1e-12:
                    best, most = group, pulls[group] - chance * volumes[group]
            for at in range(starts[node], starts[node + 1]):
                pulls[groups[links.two[at]]] = 0.0
            moved, groups[node] = moved or best != groups[node], best
            volumes[best] += degrees[node]
        if not moved:
            break
    return groups
