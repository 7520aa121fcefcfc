"""The robust rule, cell by cell on one dense array of masses."""

import math

import numpy as np
from reference.bgn import sides_of

MARGIN = 25
DEPTHS = {2: (4, 6, 8, 12, 16, 24), 3: (4, 6, 8)}
NOISE_DEPTH = {2: 16, 3: 8}


def judge(mass, background, dispersion, contrast, significance):
    """Return the open side of each boundary cell, and the noise cells."""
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

    def detect(cell):
        for k in DEPTHS[d]:
            tests = []
            for side in sides_of(d):
                inside, outside = (
                    window(cell, side, 1 - k, 0, k // 2),
                    window(cell, side, 1, k, k // 2),
                )
                expected = max(outside, background * volume(k))
                z = (inside - expected) / math.sqrt(dispersion * (inside + expected))
                tests.append((z, side, inside, outside, expected))
            z, side, inside, _, expected = max(tests, key=lambda test: test[0])
            if z > significance and inside - expected > contrast * (inside + expected):
                return side if locate(cell, side, k, inside, expected) else None
            if any(test[2] + test[3] >= 100 * dispersion for test in tests):
                break
        return None

    def locate(cell, side, k, inside, expected):
        w, v = k // 2, k // 4
        beyond = max(background * volume(k), min(expected, 2 * window(cell, side, w + 1, k, w)))
        level = (inside - beyond) / math.log((inside + 0.5) / (beyond + 0.5))
        level *= (2 * v + 1) ** (d - 1) / volume(k)
        return all(
            window(cell, side, 1, i, v) < i * level <= window(cell, side, 1 - i, 0, v)
            for i in range(1, k + 1)
        )

    def is_noise(cell):
        deepest = NOISE_DEPTH[d]
        g = next((g for g in range(2, deepest) if background * volume(g) >= 2), deepest)
        mu, u = background * volume(g), 3**d * background
        return window(cell, (0, 1), -1, 1, 1) - 1 <= u + 2 * math.sqrt(u) + 1 and any(
            window(cell, side, 0, g - 1, g // 2) - 1 <= mu + 2 * math.sqrt(mu)
            for side in sides_of(d)
        )

    cells = [tuple(cell) for cell in np.argwhere(mass > 0).tolist()]
    boundary = {cell: [side] for cell in cells if (side := detect(cell))}
    return boundary, [cell for cell in cells if cell not in boundary and is_noise(cell)]
