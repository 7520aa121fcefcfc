"""GRPC, word for word and with no regard for speed."""

from fractions import Fraction

import numpy as np
from reference.grid import cells_of, densities, far_points, touching


def papers_ladder(counts):
    """The paper's own recurrence. `counts` includes the empty cells, and has one for each point."""
    rungs, below = [Fraction(1)], 0
    while sum(count >= rungs[-1] for count in counts) > 1:
        shortfall = sum(rungs[-1] - count for count in counts if below <= count < rungs[-1])
        if not shortfall:
            break
        below = rungs[-1]
        rungs.append(below + shortfall / sum(count >= below for count in counts))
    return [float(rung) for rung in rungs]


def ladder(counts):
    """Each rung, with the counts that reach it."""
    rungs = [(1, [count for count in counts if count >= 1])]
    while len(held := rungs[-1][1]) > 1 and (mean := np.mean(held)) > rungs[-1][0]:
        rungs.append((mean, [count for count in counts if count >= mean]))
    return rungs


def _pieces(band, around):
    pieces = []
    for cell in band:
        if not any(cell in piece for piece in pieces):
            pieces.append(piece := [cell])
            for member in piece:
                piece += [c for c in around[member] if band.get(c) == band[cell] and c not in piece]
    return pieces


def grpc(points, intervals, thresholds, min_size, weights=None, note=lambda *_, **__: None):
    """Return each point's cluster as found, or -1. `note` hears of each stage's numbers."""
    cells, widths = cells_of(points, intervals)
    den = densities(cells, weights)
    around = {cell: touching(cells, cell) for cell in cells}
    band = {c: sum(den[c] >= cut for cut in thresholds) for c in cells if den[c] >= min(thresholds)}
    pieces, cluster = _pieces(band, around), {}
    note("Cut", None, cells=len(band), **{f"cut{at}": cut for at, cut in enumerate(thresholds)})
    for number, piece in enumerate(pieces):
        met = [band[c] - band[piece[0]] for cell in piece for c in around[cell] if c in band]
        foreign = sum(step < 0 for step in met) + 2 * sum(step > 0 for step in met)
        small = sum(len(cells[cell]) for cell in piece) < min_size
        if not (foreign and (small or foreign > met.count(0))):
            cluster |= dict.fromkeys(piece, number)
            held = sum(len(cells[cell]) for cell in piece)
            note("Connect", cells[piece[0]][0], cells=len(piece), points=held)
    if len(thresholds) > 1:
        thin = [len(cells[cell]) for cell in band if cell not in cluster]
        note("Rims", None, cells=len(thin), points=sum(thin))
    queue = sorted(cluster, key=lambda cell: (-band[cell], cell))
    for cell in queue:
        for other in around[cell]:
            if other in band and other not in cluster:
                cluster[other] = cluster[cell]
                queue.append(other)
    left = {cell: 1 for cell in band if cell not in cluster}
    for number, piece in enumerate(_pieces(left, around), len(pieces)):
        cluster |= dict.fromkeys(piece, number)

    def centroid(cell):
        rows = cells[cell]
        if not den[cell]:
            return np.delete(points, far_points(points), 0).min(0) / widths + np.add(cell, 0.5)
        return np.average(points[rows], 0, None if weights is None else weights[rows]) / widths

    labels = np.full(len(points), -1)
    for cell, rows in cells.items():
        dense = [c for c in around[cell] if c in band]
        near = sorted((round(np.linalg.norm(centroid(c) - centroid(cell)), 7), c) for c in dense)
        if near and cell not in band:
            note("Attach", cell, d=near[0][0])
        if cell in band:
            labels[rows] = cluster[cell]
        elif near and near[0][0] <= 1.5:
            labels[rows] = cluster[near[0][1]]
    return labels.tolist()
