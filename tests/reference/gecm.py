"""GECM, word for word and with no regard for speed."""

import math

import numpy as np
from reference.grid import cells_of, densities, touching


def gecm(points, intervals, ddt, epsilon, weights=None, note=lambda *_, **__: None):
    """Return each point's cluster in order of discovery, and the rows x, y, z of each test.

    `note` hears of each step: its line of the rule, whom it concerns, and its numbers.
    """
    cells, _ = cells_of(points, intervals)
    den = densities(cells, weights)
    rank = {row: (cell, tuple(points[row])) for cell, rows in cells.items() for row in rows}
    distance = np.sqrt(((points[:, None] - points[None]) ** 2).sum(axis=2))
    squared = ((points[:, None] - points[None]) ** 2).sum(axis=2)
    labels, free, tests = [-1] * len(points), set(cells), []

    def free_points(cell):
        return [row for row in cells[cell] if labels[row] < 0]

    def join(cell):
        for row in free_points(cell):
            labels[row] = cluster
        free.remove(cell)
        members.append(cell)

    def nearest(row, among):
        return min(among, key=lambda other: (squared[row, other], rank[other]))

    def spread(row, among, k):
        return sum(sorted(distance[row, other] for other in among if other != row)[:k])

    def extract(member):
        held = [row for row in cells[member] if labels[row] == cluster]
        k = math.floor(math.sqrt(den[member])) + 1
        for cell in touching(cells, member) if len(held) >= 2 else ():
            while cell in free:
                x = min(free_points(cell), key=lambda row: (squared[row, held].min(), rank[row]))
                y = nearest(x, held)
                z = nearest(y, [row for row in held if row != y])
                tests.append((x, y, z))
                at_x, at_y, at_z = (spread(row, [*held, x], k) for row in (x, y, z))
                ratio = at_x * at_z / at_y**2 if at_y else math.inf
                sums = {"x": at_x, "y": at_y, "z": at_z, "k": min(k, len(held))}
                sums["outer"] = at_x / at_y if at_y else math.inf
                sums["inner"] = at_y / at_z if at_z else math.inf
                note("Border", (cluster, cell), **sums, ratio=ratio, epsilon=epsilon)
                if ratio > epsilon * (1 + 1e-12):
                    break
                for row in free_points(cell):
                    if distance[row, x] == 0:
                        labels[row] = cluster
                        held.append(row)
                if not free_points(cell):
                    free.remove(cell)
                    note("Emptied", (cluster, cell), e=den[cell])
                    if den[cell] >= 2:
                        members.append(cell)

    cluster = 0
    while free:
        members, reached, handled = [], 0, 0
        join(min(free, key=lambda cell: (-den[cell], cell)))
        note("Seed", (cluster, members[0]), c=den[members[0]])
        while handled < len(members):
            while reached < len(members):
                member = members[reached]
                reached += 1
                for cell in touching(cells, member):
                    if cell in free:
                        e, c = den[cell], den[member]
                        ratio = e / c if c else 0
                        note("Grow", (cluster, cell), e=e, c=c, ratio=ratio, ddt=ddt)
                        if ratio > ddt:
                            join(cell)
            extract(members[handled])
            handled += 1
        cluster += 1
    return labels, tests
