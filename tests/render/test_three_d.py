from dataclasses import replace
from itertools import product

import numpy as np
import pytest
import shapely
from render.scenes import drawn, result_of

from gridlens.engine import analyse
from gridlens.engine.analysis import saved_scene
from gridlens.engine.batch.command import main
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.plane import on_columns
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.marks import Boxes, Layer, PointMarks
from gridlens.engine.render.composition import closed_in, compose, render
from gridlens.engine.render.points import CHUNK, inks_of, pick
from gridlens.engine.render.scene import Colouring, Scene
from gridlens.engine.render.theme import LIGHT
from gridlens.engine.render.three_d.box import lettering
from gridlens.engine.render.three_d.camera import CORNERS, Camera
from gridlens.engine.render.view import around, screen_of

CAMERAS = [Camera(), Camera(0, 90), Camera(-120, -40, (0.3, -0.1)), Camera(90, 0, reversed=True)]
FRONT = Camera(0, 0)  # x across, z up, and y away
CUBE = np.array(list(product((0.0, 10.0), repeat=3)))


def turned(places, labels=None, camera=FRONT, **trace):
    return Scene(
        result_of(places, labels, **trace), z_axis=2, camera=camera, titles=("a", "b", "c")
    )


def cloud(count=3000):
    return np.random.default_rng(0).uniform(0, (10, 20, 5), (count, 3))


def colour_at(scene, place):
    return drawn(scene, around(*scene.projection.flat(np.array(place)), 2, 2), (401, 401))[200, 200]


@pytest.fixture
def table(tmp_path):
    random = np.random.default_rng(0)
    places = random.normal(0, 1, (900, 3)) + np.repeat([(0, 0, 0), (0, 0, 12), (12, 0, 0)], 300, 0)
    rows = [f"{x},{y},{z},{x + z if at % 9 else ''}" for at, (x, y, z) in enumerate(places)]
    (path := tmp_path / "cells.csv").write_text("\n".join(["x,y,z,$mass<", *rows]))
    return path


@pytest.mark.parametrize("camera", CAMERAS)
def test_the_kernel_projects_as_the_matrix_does_and_bounds_its_chunks(camera):
    scene = turned(places := cloud(), camera=camera)
    index = compose(scene, Progress()).index
    x, y, bounds, _ = index.points
    assert sorted(index.order) == list(range(len(places)))
    assert np.allclose(np.column_stack([x, y]), scene.projection.flat(places[index.order]))
    starts = np.arange(0, len(x), CHUNK)
    ends = [way.reduceat(one, starts) for one in (x, y) for way in (np.minimum, np.maximum)]
    assert np.array_equal(bounds, ends)


@pytest.mark.parametrize("camera", CAMERAS)
def test_it_is_true_to_scale_and_the_box_fits_from_every_side(camera):
    projection = turned(places := cloud(), camera=camera).projection
    seen = projection(places)
    ratios = np.linalg.norm(np.diff(seen, axis=0), axis=1) / np.linalg.norm(
        np.diff(places, axis=0), axis=1
    )
    assert np.allclose(ratios, ratios[0])
    x, y = projection.flat(projection.middle + CORNERS * projection.half).T
    assert screen_of(projection.home, (9, 9)).holds(x, y) == 8


def test_from_above_it_is_the_flat_picture_and_an_axis_can_fall():
    scene = turned(CUBE, camera=Camera(0, 90))
    assert np.array_equal(np.sign(scene.projection(CUBE)), np.sign(CUBE - 5))
    falling = replace(scene, reversed=(True, False), camera=Camera(0, 90, reversed=True))
    assert np.array_equal(np.sign(falling.projection(CUBE)), np.sign(CUBE - 5) * (-1, 1, -1))


def test_the_pivot_keeps_still():
    scene, place = turned(cloud(), camera=CAMERAS[2]), np.array([1.0, 2, 3])
    before = scene.projection(place)
    camera = scene.camera.turned(50, 200, scene.projection.in_sphere(before))
    assert camera.elevation == 90
    assert np.allclose(replace(scene, camera=camera).projection.flat(place), before[:2])


def test_far_points_are_smaller_and_paler():
    scene = turned(np.vstack([CUBE, (3, 0, 5), (7, 10, 5)]))
    ink = 255 - drawn(scene, scene.projection.home.scaled(0.2), (400, 200))[80:120, :, 0]
    ink[ink < 45] = 0  # the walls
    near, far = ink[:, :200], ink[:, 200:]
    assert near.max() > 1.5 * far.max() > 0
    assert np.count_nonzero(near) > 1.5 * np.count_nonzero(far)


@pytest.mark.parametrize(("azimuth", "front"), [(0, 0), (180, 1)])
def test_the_nearer_of_two_points_shows_and_is_picked(azimuth, front):
    scene = turned(np.vstack([(5, 0, 5), (5, 10, 5), CUBE]), [0, 1] + [-1] * 8, Camera(azimuth, 0))
    away = np.abs(np.array(LIGHT.clusters[:2]) - colour_at(scene, (5, 5, 5))).sum(axis=1)
    assert away[front] < away[1 - front] / 2
    made = compose(scene, Progress())
    found, total = pick(made.index, made.colours, around(0, 0, 0.1, 0.1), 8)
    assert (found[0], total) == (front, 2)


def test_a_crowd_on_one_pixel_keeps_its_colour():
    scene = turned(np.vstack([CUBE, np.tile((5, 0, 5), (300_000, 1))]), [0] * 300_008)
    red, green, blue = colour_at(scene, (5, 0, 5))
    assert np.allclose(
        (red / blue, green / blue),
        np.divide(LIGHT.clusters[0][:2], LIGHT.clusters[0][2]),
        atol=0.08,
    )


def test_a_colour_that_is_read_off_a_bar_has_no_fog():
    scene = replace(turned(CUBE), colouring=Colouring("numbers", "v", np.ones(8)))
    groups, labels, rows, codes, table, _ = compose(scene, Progress()).colours
    assert len(set(codes)) > 1
    assert len(np.unique(inks_of(table[rows[labels[groups] + 2] + codes])[0], axis=0)) == 1


def test_density_is_that_in_space_and_not_that_seen_from_above():
    random = np.random.default_rng(0)
    pillar, ball = random.uniform(0, (2, 2, 20), (4000, 3)), random.uniform(10, 12, (2000, 3))
    scene = replace(turned(np.vstack([pillar, ball])), colouring=Colouring("density"))
    made = compose(scene, Progress())
    shades = made.colours.codes % 256
    assert np.median(shades[made.index.order >= 4000]) > np.median(shades[made.index.order < 4000])


@pytest.mark.parametrize("camera", CAMERAS)
def test_a_cell_fills_the_hull_of_its_projected_corners(camera):
    low, high = np.array([[2.0, 3, 1]]), np.array([[6.0, 9, 4]])
    marks = Boxes(low, high, lambda places: places).marks(Layer("k", "K", "", "fill", "red"), [0])
    scene = turned(CUBE, [0] * 8, camera, marks=(marks,))
    view, size = scene.projection.home, (300, 300)
    changed = (
        drawn(scene, view, size) != drawn(replace(scene, layers={"k": False}), view, size)
    ).any(2)
    corners = scene.projection.flat((low + high) / 2 + CORNERS * (high - low) / 2)
    hull = shapely.MultiPoint(
        np.column_stack(screen_of(view, size).to_pixel(*corners.T))
    ).convex_hull
    rows, columns = np.indices(size) + 0.5
    assert changed[shapely.contains_xy(hull.buffer(-2), columns, rows)].mean() > 0.9
    assert not changed[~shapely.contains_xy(hull.buffer(2), columns, rows)].any()


def test_markers_lie_on_their_points_and_the_farther_half_is_paler():
    places, marks = cloud(400), PointMarks(Layer("k", "K", "", "dot", "red"), np.arange(0, 400, 2))
    scene = turned(places, [0] * 400, CAMERAS[2], marks=(marks,))
    far, near = compose(scene, Progress()).overlays
    seen = scene.projection(places[::2])
    behind = seen[:, 2] < np.median(seen[:, 2])
    assert np.allclose(far.places, seen[behind, :2]) and np.allclose(near.places, seen[~behind, :2])
    assert sum(far.colour) > sum(near.colour)


def test_many_small_cells_are_drawn_where_they_lie():
    low = cloud(6000) / 2
    marks = Boxes(low, low + 0.2, lambda at: at).marks(
        Layer("k", "K", "", "outline", "red"), range(6000)
    )
    scene = turned(2 * CUBE, [0] * 8, marks=(marks,))
    rows, columns = np.nonzero(
        (
            drawn(scene, view := scene.projection.home)
            != drawn(replace(scene, layers={"k": False}), view)
        ).any(2)
    )
    x, y = screen_of(view, (400, 400)).to_pixel(*scene.projection.flat(low + 0.1).T)
    assert np.allclose(
        [columns.min(), columns.max(), rows.min(), rows.max()],
        [x.min(), x.max(), y.min(), y.max()],
        atol=2.5,
    )


def test_a_close_up_of_a_step_leaves_out_what_lies_before_and_behind():
    places = np.vstack([CUBE, (5, 5, 5), (5, 1, 5), (5, 9, 5)])
    scene = turned(places, [0] * 11, focus=lambda _: (np.full(3, 4.5), np.full(3, 5.5)))
    scene, close = replace(scene, step=0), around(0, 0, 0.3, 0.3)

    def seen(scene, view):
        made = closed_in(scene, view, Progress())
        return sorted(pick(made.index, made.colours, close, 8)[0])

    assert seen(scene, close) == [8]
    assert seen(scene, scene.projection.home) == [8, 9, 10]
    assert seen(replace(scene, layers={"slice": False}), close) == [8, 9, 10]


@pytest.mark.parametrize("camera", [Camera(a, e) for a in range(-180, 180, 50) for e in (-50, 20)])
def test_ticks_and_titles_lie_outside_the_box(camera):
    projection = turned(cloud(), camera=camera).projection
    screen = screen_of(projection.home.scaled(1.2).fitted((900, 700), (1, 1)), (900, 700))
    corners = projection.flat(projection.middle + CORNERS * projection.half)
    hull = shapely.MultiPoint(np.column_stack(screen.to_pixel(*corners.T))).convex_hull
    texts = lettering(projection, screen, lambda text: 7 * len(text), 15).texts
    assert sorted(one.text for one in texts if one.title) == ["a", "b", "c"]
    assert not any(hull.contains(shapely.Point(one.middle)) for one in texts)
    assert all(-90 <= one.angle <= 90 for one in texts)


def test_close_up_small_axes_show_the_directions():
    projection = turned(cloud(), camera=Camera()).projection
    made = lettering(projection, screen_of(around(0, 0, 0.1, 0.1), (500, 500)), len, 15)
    assert [one.text for one in made.texts] == ["X", "Y", "Z"]


@pytest.mark.parametrize(
    "places",
    [[(1, 2, 3)], [(1, 2, 3)] * 5, cloud() * (1, 1, 0), cloud() * (1e-60, 1, 1e60), cloud() + 1e12],
)
def test_degenerate_points_are_drawn(places):
    scene = turned(np.array(places, float), camera=Camera())
    assert (drawn(scene, scene.projection.home)[:, :, 0] < 160).any()
    assert lettering(scene.projection, screen_of(scene.projection.home, (600, 500)), len, 15).texts


@pytest.mark.parametrize(
    "choices",
    [{"method": key} for key in ("auto", "gecm", "grpc", "dbscan", "hotspots")]
    + [{"method": None, "boundary": key} for key in ("bgn", "robust")]
    + [{"method": "gecm", "geographic": True}, {"method": "gecm", "columns": [0, 1, 2, 3]}],
)
def test_every_method_steps_in_three_dimensions(table, choices):
    done = analyse(table, **{"columns": [0, 1, 2], "z_axis": "z"} | choices)
    scene, pictures = saved_scene(done.answer, done.project)[0], set()
    for step in np.linspace(0, scene.stepped.trace.steps - 1, 12).astype(int):
        made = compose(at := replace(scene, step=step), Progress())
        view = (made.focus or made.home).fitted((300, 300), made.units)
        pictures.add(render(closed_in(at, view, Progress()), view, (300, 300)).tobytes())
    assert len(pictures) > 2


@pytest.mark.parametrize("choices", [{}, {"geographic": True}, {"transforms": "asinh"}])
@pytest.mark.parametrize("axes", [("x", "y", "z"), ("z", "x", "y"), ("x", "y", "$mass<")])
def test_a_lasso_selects_and_keeps_what_is_seen_inside_it(table, choices, axes):
    choices = choices | {"columns": [0, 1, 2], "method": None, "boundary": "bgn"}
    done = analyse(table, axes=axes[:2], z_axis=axes[2], turn=(50, 10), **choices)
    scene, dataset = saved_scene(done.answer, done.project)[0], done.dataset
    shown = on_columns(dataset, (0, 1, 3), Progress()) if scene.plane else dataset
    seen = scene.projection.flat(scene.points.shown)
    corners = np.median(seen, axis=0) + np.array([(-1, -1), (0.05, -0.3), (0, 1)])
    inside = np.flatnonzero(shapely.contains_xy(shapely.Polygon(corners), seen))
    region = shown.prism(scene.projection.axes, *scene.projection.sight(corners))
    assert 20 < len(inside) < 880
    assert np.array_equal(dataset.select(region), inside)
    narrowed = analyse(table, within=region, **choices)
    assert np.array_equal(narrowed.dataset.rows, inside)
    assert "drawn on a view of" in narrowed.methods_paragraph()


def test_the_command_draws_a_turned_figure_and_a_project_keeps_the_turn(table, tmp_path):
    figure, project = tmp_path / "f.svg", tmp_path / "p.gridlens"
    words = ["--z-axis", "$mass<", "--turn", "-40", "15", "--reverse", "z"]
    assert main([str(table), *words, "--figure", str(figure), "--project", str(project)]) == 0
    text = figure.read_text(encoding="utf-8")
    assert "$mass&lt;" in text and "<image" not in text
    again = analyse(project)
    assert again.project.view.camera == Camera(-40, 15, reversed=True)
    again.save_figure(tmp_path / "again.svg")
    assert (tmp_path / "again.svg").read_text(encoding="utf-8") == text


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"turn": (0, 0)}, "name its third axis"),
        ({"z_axis": "z", "turn": 5}, "two angles"),
        ({"z_axis": "z", "turn": (0, 91)}, "elevation"),
        ({"z_axis": "x"}, "another column"),
        ({"z_axis": "w"}, "w"),
    ],
)
def test_a_wrong_turn_is_named(table, tmp_path, choices, message):
    with pytest.raises(GridLensError, match=message):
        analyse(table, **choices).save_figure(tmp_path / "f.png")


def test_a_figure_of_one_column_s_width_keeps_all_three_titles(table, tmp_path):
    done = analyse(table, z_axis="z")
    done.save_figure(tmp_path / "f.svg", width=70, x_title="Across", y_title="Away")
    text = (tmp_path / "f.svg").read_text(encoding="utf-8")
    assert all(f">{title}<" in text for title in ("Across", "Away", "z"))
