"""Which of the points on show lie under the pointer."""

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.render.dots import Dye
from gridlens.engine.render.layout import CHUNK, Layout, Places
from gridlens.engine.render.view import Screen, View, screen_of


def pick(layout: Layout, dye: Dye, spot: View, most: int) -> tuple[Int64Array, int]:
    """The `most` points nearest the middle of the ellipse within `spot`, and how many it holds."""
    screen = screen_of(spot, (2, 2))
    places, distances = np.zeros(most, np.int64), np.full(most, np.inf)
    total = _nearest(layout.places, layout.chunks_in(screen, 0), dye, screen, places, distances)
    return layout.order[places[:total]].astype(np.int64), total


@kernel
def _nearest(
    places: Places,
    chunks: Int64Array,
    dye: Dye,
    screen: Screen,
    found: Int64Array,
    distances: FloatArray,
) -> int:
    """Count the shown points within a pixel of the screen's middle; keep the nearest, in order."""
    xs, ys = places.x, places.y
    groups, labels, rows, _, table, _ = dye
    total = 0
    for chunk in chunks:
        for place in range(chunk * CHUNK, min(chunk * CHUNK + CHUNK, len(xs))):
            x = (xs[place] - screen.left) * screen.across - 1
            y = (screen.top - ys[place]) * screen.down - 1
            distance = x * x + y * y
            if distance <= 1 and table[rows[labels[groups[place]] + 2], 1]:
                total += 1
                at = len(found) - 1
                if distance < distances[at]:
                    while at and distance < distances[at - 1]:
                        found[at], distances[at] = found[at - 1], distances[at - 1]
                        at -= 1
                    found[at], distances[at] = place, distance
    return total
