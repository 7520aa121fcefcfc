"""Tags keep off what is drawn already, and stay whole."""

import numpy as np
import pytest

from gridlens.engine.render.annotations import TagOverlay
from gridlens.engine.render.overlays import Surface
from gridlens.engine.render.raster import packed
from gridlens.engine.render.theme import LIGHT
from gridlens.engine.render.view import View, screen_of

SURFACE = Surface(screen_of(View(0, 100, 0, 100), (100, 100)), 1.0, 3.0, LIGHT)


def painted(place, towards, in_cells, under=None):
    mask = np.zeros((100, 100), np.uint8)
    places, ways = np.array([place], float), np.array([towards], float)
    TagOverlay(places, ways, ("C",), (0, 0, 0), in_cells, under).paint(mask, SURFACE)
    return mask > 0


@pytest.mark.parametrize(
    "tag", [((80, 80), (50, 50), True), ((50, 50), (900, 900), False)], ids=["cell", "point"]
)
def test_a_tag_moves_off_a_point_and_stays_in_its_cell(tag):
    y, x = np.argwhere(painted(*tag)).mean(axis=0).astype(int)
    under, dot = np.full((100, 100), packed(LIGHT.background)), np.s_[y - 3 : y + 4, x - 3 : x + 4]
    under[dot] = packed(LIGHT.waiting)
    moved = painted(*tag, under)
    assert not moved[dot].any()
    assert moved[20:80, 20:80].sum() == painted(*tag).sum()


def test_a_tag_at_the_edge_is_whole_or_absent():
    whole = painted((80, 80), (50, 50), True).sum()
    shown = {painted((x + 30, 80), (x, 50), True).sum() for x in range(60, 140, 5)}
    assert shown == {0, whole}
