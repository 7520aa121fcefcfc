import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference.grid import awkward_points, cells_of, densities, touching
from scipy.sparse.csgraph import connected_components

from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.messages import GridLensError
from gridlens.engine.spatial.counting_sort import sort_members
from gridlens.engine.spatial.grid import build_grid, cell_corners, centroids
from gridlens.engine.spatial.grid_frame import frame_by_cells
from gridlens.engine.spatial.neighbours import find_components, make_finder, neighbours
from gridlens.engine.spatial.spacing import square_cells, typical_spacing, value_steps

GEOGRAPHIC = Geometry(geographic=True)


@numba.njit
def _found(finder, cell):
    return finder.found[: neighbours(finder, cell)]


def neighbours_of(grid, cell):
    return _found(make_finder(grid), cell)


def grid_of(values, cells, geometry=None, weights=None):
    points = make_points(values, geometry, weights)
    return points, build_grid(points, frame_by_cells(points, cells))


def even_globe(count):
    rng = np.random.default_rng(0)
    latitudes = np.degrees(np.arcsin(rng.uniform(-1, 1, count)))
    return np.column_stack([rng.uniform(-180, 180, count), latitudes])


@given(st.integers(0, 10_000), st.sampled_from([1, 2, 5, 12, 60, 1000]))
def test_cells_masses_and_neighbours_follow_the_plain_rule(seed, intervals):
    values, weights = awkward_points(seed, most=120)
    points, grid = grid_of(values, intervals, weights=weights)
    cells, _ = cells_of(values, intervals)
    starts, order = sort_members(grid.cell_of, grid.counts, Progress())
    assert list(map(tuple, grid.indices.tolist())) == list(cells)
    assert [rows.tolist() for rows in np.split(order, starts[1:-1])] == list(cells.values())
    assert grid.masses.tolist() == list(densities(cells, points.weights).values())
    for number, cell in enumerate(cells):
        found = grid.indices[neighbours_of(grid, number)].tolist()
        assert list(map(tuple, found)) == touching(cells, cell)


@pytest.mark.parametrize("cells", [(4, 200_000), (40, 30, 5000), (300, 300, 300)])
def test_neighbours_are_found_in_a_grid_too_large_for_a_table(cells):
    rng = np.random.default_rng(0)
    crowd = 0.5 + rng.uniform(-2, 2, (150, len(cells))) / cells
    _, grid = grid_of(np.vstack([crowd, rng.random((100, len(cells)))]), cells)
    assert not len(grid.table)
    for cell, index in enumerate(grid.indices):
        around = np.flatnonzero(np.abs(grid.indices - index).max(axis=1) == 1)
        assert neighbours_of(grid, cell).tolist() == around.tolist()


def test_centroids_are_weighted_means_in_any_row_order():
    rng = np.random.default_rng(0)
    values, weights = rng.random((300_000, 2)), rng.random(300_000)
    points, grid = grid_of(values, 3, weights=weights)
    found = centroids(grid, points.coords, points.weights)
    first = grid.cell_of == 0
    assert found[0] == pytest.approx(np.average(values[first], 0, weights[first]), abs=1e-8)
    points, grid = grid_of(values[::-1], 3, weights=weights[::-1])
    assert np.array_equal(centroids(grid, points.coords, points.weights), found)


def test_far_points_keep_cells_of_their_own_however_far():
    bulk = np.random.default_rng(0).random((500, 2))
    far = [[1e30, 0.5], [2e30, 0.5], [-1e99, -1e99], [50, 0.5], [0.5, -50]]
    _, plain = grid_of(bulk, 10)
    _, grid = grid_of(np.vstack([bulk, far]), 10)
    assert np.array_equal(grid.indices[grid.cell_of[:500]], plain.indices[plain.cell_of])
    assert grid.counts[grid.cell_of[500:]].tolist() == [1] * 5
    assert cell_corners(grid)[0][grid.cell_of[500:]] == pytest.approx(np.array(far), 0.01, 0.11)


def test_memory_follows_the_points_and_not_the_cells():
    _, grid = grid_of([[0, 0], [1e6, 1e6]], 10**9)
    assert grid.indices.tolist() == [[0, 0], [10**9 - 1] * 2]
    assert not len(grid.table)


@pytest.mark.parametrize(("cells", "words"), [(10**9, "Use fewer"), ((5, 5), "each of the 3")])
def test_impossible_cells_are_refused(cells, words):
    with pytest.raises(GridLensError, match=words):
        grid_of(np.eye(3), cells)


@pytest.mark.parametrize(("factor", "offset"), [(0.1, 0), (1e-6, 0), (1e6, 0), (0.1, 1e9)])
def test_values_on_cell_edges_stay_there_in_any_units(factor, offset):
    values = np.indices((31, 31)).reshape(2, -1).T
    moved = grid_of(values * factor + offset, 10)[1]
    assert np.array_equal(moved.cell_of, grid_of(values, 10)[1].cell_of)


def test_cells_on_the_globe_have_equal_areas():
    points, grid = grid_of(even_globe(200_000), 9, GEOGRAPHIC)
    low, high = (corner[grid.cell_of] for corner in cell_corners(grid))
    assert ((low <= points.shown) & (points.shown <= high)).all()
    assert grid.counts == pytest.approx(grid.counts.mean(), rel=0.1)


@pytest.mark.parametrize("rings", [1, 2, 7, 400])
def test_cells_on_the_globe_touch_across_rings_and_the_date_line(rings):
    seam = np.random.default_rng(0).normal(size=(300, 2)) * [1, 0.5] + [180, 88]
    values = np.vstack([even_globe(400), seam.clip(-360, [360, 90])])
    _, grid = grid_of(values, rings, GEOGRAPHIC)
    low, high = cell_corners(grid)
    middle, half = (low + high) / 2, (high - low) / 2
    for cell in range(len(low)):
        apart = np.abs((middle - middle[cell] + 180) % 360 - 180)
        meets = (apart <= half + half[cell] + 1e-9).all(axis=1)
        meets[cell] = False
        assert neighbours_of(grid, cell).tolist() == np.flatnonzero(meets).tolist()


def test_typical_spacing_ignores_empty_space():
    square = np.random.default_rng(0).random((10_000, 2))
    spacing = typical_spacing(make_points(np.vstack([square, square + 3])))
    assert spacing == pytest.approx(0.01, rel=0.1)


def test_suggested_cells_are_never_narrower_than_a_columns_step():
    rng = np.random.default_rng(0)
    points = make_points(np.column_stack([rng.integers(11, size=20_000) / 2, rng.random(20_000)]))
    assert value_steps(points, Progress()).tolist() == [0.5, 0]
    assert square_cells(points, 0.01, value_steps(points, Progress())) == (10, 100)


@given(st.integers(0, 10_000), st.sampled_from([1, 5, 12, 60, 1000]))
def test_components_are_the_touching_cells_of_one_band(seed, intervals):
    _, grid = grid_of(awkward_points(seed, most=120)[0], intervals)
    band = np.random.default_rng(seed).integers(3, size=len(grid.counts), dtype=np.int32)
    near = np.abs(grid.indices[:, None] - grid.indices).max(axis=2) <= 1
    dense = band > 0
    count, plain = connected_components((near & (band[:, None] == band))[dense][:, dense])
    labels, found = find_components(make_finder(grid), band, Progress())
    assert (found, labels[dense].tolist()) == (count, plain.tolist())
    assert (labels[~dense] == -1).all()
