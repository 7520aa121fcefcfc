"""The grid, its counts, tags and arrows, and the overview."""

import numpy as np
import pytest
from render.scenes import result_of

from gridlens.engine.compute.progress import Progress
from gridlens.engine.methods.marks import GRID, Boxes, GridMarks, Layer, LineMarks
from gridlens.engine.render.composition import compose, render
from gridlens.engine.render.overview import overview
from gridlens.engine.render.raster import as_bytes
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.view import View

NEAR, FAR = View(0, 4, 0, 4), View(0, 400, 0, 400)


def boxes_of(*shape):
    low = np.indices(shape).reshape(len(shape), -1).T.astype(float)
    return Boxes(low, low + 1, lambda places: places)


def composed(*marks, axes=2):
    scene = Scene(result_of(np.eye(axes)), extra=marks, layers={"points": False})
    return compose(scene, Progress())


def ink(composition, view=NEAR, below=128):
    return as_bytes(render(composition, view, (200, 200)))[:, :, 1] < below


def test_the_grid_runs_through_empty_cells_and_is_listed_only_where_it_shows():
    every = boxes_of(3, 3)
    corners = composed(
        GridMarks(GRID, Boxes(every.low[[0, 8]], every.high[[0, 8]], every.to_shown))
    )
    lines = np.flatnonzero(ink(corners, View(-0.5, 3.5, 0, 4), 250)[125])
    assert lines.tolist() == pytest.approx([25, 75, 125, 175], abs=1)
    assert not ink(corners, below=250)[:45].any() and not ink(corners, FAR, 255).any()
    for view, listed in (NEAR, True), (FAR, False):
        assert ("grid" in {one.key for one in corners.entries_in(view, (200, 200))}) == listed


def test_each_count_is_in_its_own_cell_if_it_fits():
    counts = np.zeros(500 * 500)
    counts[[501, 502, 503]] = 8, 888, 888_888_888  # the cells (1, 1) to (1, 3)
    drawn = ink(composed(GridMarks(GRID, boxes_of(500, 500), counts)))
    none, three, one = (drawn[top : top + 25, 50:100].sum() for top in (0, 50, 100))
    assert none == 0 and three == pytest.approx(3 * one, rel=0.2) and one > 20


def test_with_three_axes_only_the_active_slice_has_counts():
    boxes = boxes_of(4, 4, 2)
    counts = np.where(boxes.low[:, 2], 888.0, 8.0)
    whole, low, high = (
        ink(composed(GridMarks(GRID, boxes, counts, at), axes=3)).sum() for at in (None, 0, 1)
    )
    assert whole == 0 and high == pytest.approx(3 * low, rel=0.2) and low


def test_an_arrow_has_its_head_at_the_end_and_a_tag_sits_inside_its_corner():
    arrow = LineMarks(Layer("a", "A", "", "arrow", "strong"), np.array([[[1.0, 2], [3, 2]]]))
    widths = ink(composed(arrow)).sum(axis=0)
    assert widths[144] > 2 * widths[56] > 0
    boxes = boxes_of(4, 4)
    for marks, top in (boxes.tags(arrow.layer, [5], "C"), 100), (boxes.question(5), 125):
        rows, columns = np.nonzero(ink(composed(marks)))
        assert (
            top <= rows.min() < rows.max() < top + 25 and 75 <= columns.min() < columns.max() < 100
        )


def test_the_overview_shows_all_the_points():
    values = np.random.default_rng(0).random((50_000, 2))
    values = values[(values < 0.5).any(axis=1)]
    drawn = (
        as_bytes(overview(compose(Scene(result_of(values)), Progress()), (50, 50), 1))[:, :, 1]
        < 200
    )
    assert drawn[27:46, 4:46].mean() > 0.95 and not drawn[:23, 27:].any()
