"""The robust rule, cell by cell on one dense array of masses."""

import math

import numpy as np
from reference.bgn import sides_of

MARGIN = 25
DEPTHS = {2: (4, 6, 8, 12, 16, 24), 3: (4, 6, 8)}
NOISE_DEPTH = {2: 16, 3: 8}


def judge(mass, cells, contrast, significance, background, dispersion, note=lambda *_, **__: None):
    """Of `cells`, return the open side of each boundary cell, and the noise cells."""
    d = mass.ndim
    padded = np.pad(mass, MARGIN)

    def window(cell, side, first, last, half):
        axis, direction = side
        box = [slice(MARGIN + at - half, MARGIN + at + half + 1) for at in cell]
        low, high = sorted(MARGIN + cell[axis] + direction * step for step in (first, last))
        box[axis] = slice(low, high + 1)
        return padded[tuple(box)].sum()

    def volume(k):
        return k * (2 * (k // 2) + 1) ** (d - 1)

    def steep(inside, outside):
        return inside - outside > contrast * (inside + outside)

    def open_side(cell):
        for k in DEPTHS[d]:
            tests = []
            for side in sides_of(d):
                inside = window(cell, side, 1 - k, 0, k // 2)
                outside = window(cell, side, 1, k, k // 2)
                expected = max(outside, background * volume(k))
                z = (inside - expected) / math.sqrt(dispersion * (inside + expected))
                tests.append((z, side, inside, expected, inside + outside))
            z, side, inside, expected, _ = max(tests, key=lambda test: test[0])
            detected = z > significance and steep(inside, expected)
            if detected and located(cell, side, k, inside, expected):
                drop = (inside - expected) / (inside + expected)
                limits = {"h": contrast, "z": significance}
                note("Drops", cell, i=inside, e=expected, contrast=drop, score=z, **limits)
                return side
            if any(seen >= 100 * dispersion for *_, seen in tests):
                break
        return None

    def located(cell, side, k, inside, expected):
        w, v = k // 2, k // 4
        beyond = max(background * volume(k), min(expected, 2 * window(cell, side, w + 1, k, w)))
        level = (inside - beyond) / math.log((inside + dispersion / 2) / (beyond + dispersion / 2))
        level *= (2 * v + 1) ** (d - 1) / volume(k)
        return (
            steep(inside, 2 * window(cell, side, 1, w, w))
            and steep(inside - mass[cell] + dispersion, expected)
            and all(
                window(cell, side, 1, i, v) < i * level <= window(cell, side, 1 - i, 0, v)
                for i in range(1, k + 1)
            )
        )

    def is_noise(cell):
        depths = range(2, NOISE_DEPTH[d] + 1)
        g = next((g for g in depths if background * volume(g) >= 2 * dispersion), depths[-1])
        mu, u = background * volume(g), 3**d * background
        return window(cell, (0, 1), -1, 1, 1) - 1 <= u + 2 * math.sqrt(dispersion * u) + 1 and any(
            window(cell, side, 0, g - 1, g // 2) - 1 <= mu + 2 * math.sqrt(dispersion * mu)
            for side in sides_of(d)
        )

    boundary = {cell: [side] for cell in cells if mass[cell] and (side := open_side(cell))}
    return boundary, [cell for cell in cells if cell not in boundary and is_noise(cell)]
