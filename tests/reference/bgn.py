"""BGN, written as its rule reads. Sides are (axis, direction)."""

from collections import defaultdict

import numpy as np


def in_cells(points, cells):
    """Positions in units of a cell, and each point's cell, on the paper's min-max grid."""
    low, high = points.min(axis=0), points.max(axis=0)
    position = (points - low) / ((high - low) / cells)
    return position, np.minimum(np.floor(position), np.asarray(cells) - 1).astype(int)


def group(cell_of):
    members = defaultdict(list)
    for point, cell in enumerate(cell_of.tolist()):
        members[tuple(cell)].append(point)
    return members


def sides_of(axes):
    return [(axis, direction) for axis in range(axes) for direction in (-1, 1)]


def refine(position, weights, members, open_sides, noise_cells, note=lambda *_, **__: None):
    """The coarse, fine and noise masks, given the open sides of each boundary cell."""
    coarse, fine, noise = np.zeros((3, len(position)), bool)
    for cell in noise_cells:
        noise[members[cell]] = True
    for cell, sides in open_sides.items():
        own = members[cell]
        coarse[own] = True
        centroid = np.average(position[own], axis=0, weights=weights[own])
        for point in own:
            places = {f"p{axis}": position[point, axis] - cell[axis] for axis, _ in sides}
            means = {f"c{axis}": centroid[axis] - cell[axis] for axis, _ in sides}
            note("Fine", cell, **places, **means)
        for axis, direction in sides:
            fine[own] |= direction * (position[own, axis] - centroid[axis]) >= -1e-9
    return coarse, fine, noise


def bgn(points, cells, reach, threshold, weights=None, note=lambda *_, **__: None):
    """`note` hears of each step: its line of the rule, its cell, and its numbers."""
    weights = np.ones(len(points)) if weights is None else weights
    position, cell_of = in_cells(points, cells)
    members = group(cell_of)
    mass = {cell: weights[own].sum() for cell, own in members.items() if weights[own].any()}
    sides = sides_of(points.shape[1])

    def neighbours(cell, side):
        axis, direction = side
        for r in range(1, reach + 1):
            other = (*cell[:axis], cell[axis] + direction * r, *cell[axis + 1 :])
            if other in mass:
                yield other, r

    def cross(cell):
        return {cell} | {other for side in sides for other, _ in neighbours(cell, side)}

    def total(some):
        return sum(mass[cell] for cell in some)

    def measure(cell, side):
        for other, r in neighbours(cell, side):
            own, theirs = cross(cell), cross(other)
            degree = abs(total(own) - total(theirs)) / total(own | theirs) * r / reach
            return {"theirs": total(theirs), "union": total(own | theirs), "r": r, "degree": degree}
        return {}

    def is_open(cell, side):
        return measure(cell, side).get("degree", np.inf) > threshold

    for cell in mass:
        arms, tests = {}, {}
        for at, side in enumerate(sides):
            arms[f"arm{at}"] = total(other for other, _ in neighbours(cell, side))
            tests |= {f"{name}{at}": value for name, value in measure(cell, side).items()}
        note("Cross", cell, own=mass[cell], total=total(cross(cell)), k=reach, **arms)
        note("Sides", cell, own=total(cross(cell)), k=reach, h=threshold, **tests)
    opened = {cell: [side for side in sides if is_open(cell, side)] for cell in mass}
    noise = [cell for cell in members if opened.get(cell, sides) == sides]
    boundary = {cell: found for cell, found in opened.items() if found and found != sides}
    note("Coarse", None, cells=len(boundary), coarse=sum(len(members[cell]) for cell in boundary))
    return refine(position, weights, members, boundary, noise, note)
