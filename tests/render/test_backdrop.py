"""Coastlines, and the user's layers and images, in the right place beneath the points."""

import json
import zipfile

import numpy as np
import pyogrio
import pyproj
import pytest
import shapely
from PIL import Image, TiffImagePlugin

from gridlens.engine import GridLensError, Underlay, analyse
from gridlens.engine.analysis import saved_scene
from gridlens.engine.batch.command import main
from gridlens.engine.compute.progress import Progress
from gridlens.engine.render.backdrop.paths import Paths, fill_rings, index_paths
from gridlens.engine.render.composition import compose, render
from gridlens.engine.render.raster import as_bytes
from gridlens.engine.render.view import View, screen_of

WHITE, RED, BLUE = (255, 255, 255), (255, 0, 0), (0, 0, 255)
TO_UTM = pyproj.Transformer.from_crs(4326, 32633, always_xy=True).transform


def table(folder, low, high, names="x,y"):
    places = np.random.default_rng(0).uniform(low, high, (300, 2))
    np.savetxt(folder / "points.csv", places, delimiter=",", header=names, comments="")
    return folder / "points.csv"


def colours_at(path, *places, **choices):
    """Of the backdrop alone, at places on the axes that are shown."""
    with analyse(path, method="grpc", **choices) as done:
        scene, _ = saved_scene(done.answer, done.project)
    scene.layers.update(points=False, noise=False)
    composition = compose(scene, Progress())
    view = composition.home.fitted((600, 600), composition.units)
    pixels, screen = as_bytes(render(composition, view, (600, 600))), screen_of(view, (600, 600))
    spots = (screen.to_pixel(*place) for place in places)
    return [tuple(pixels[int(y), int(x), :3].tolist()) for x, y in spots]


def marked(*arguments, **choices):
    return [one != WHITE for one in colours_at(*arguments, **choices)]


@pytest.mark.parametrize("seed", range(12))
def test_rings_are_filled_as_shapely_has_them_wherever_the_view_is(seed):
    random = np.random.default_rng(seed)
    shape = shapely.union_all(shapely.buffer(shapely.points(random.uniform(0, 100, (60, 2))), 7))
    rings = shapely.get_rings(shapely.get_parts(shapely.orient_polygons(shape)))
    starts = np.r_[0, shapely.get_num_coordinates(rings).cumsum()]
    (x, y), side = random.uniform(-10, 90, 2), 10 ** random.uniform(0, 2.2)
    screen, mask = screen_of(View(x, x + side, y, y + side), (90, 90)), np.zeros((90, 90), np.uint8)
    fill_rings(mask, index_paths(Paths(shapely.get_coordinates(rings), starts)).on(screen, 1.0))
    steps = (np.arange(90) + 0.5) * side / 90
    centres = shapely.points(*np.meshgrid(x + steps, y + side - steps))
    clear = shapely.distance(centres, shape.boundary) > 1.5 * side / 90
    assert ((mask > 0) == shapely.contains(shape, centres))[clear].all()


def test_land_sea_and_lakes_lie_where_they_do_on_earth(tmp_path):
    path = table(tmp_path, (-179, -80), (179, 80), "lon,lat")
    land, water = [(135, -25), (100, 62), (20, -78)], [(-35, 30), (51, 39), (-150, 0)]
    assert marked(path, *land, *water) == [True] * 3 + [False] * 3


def test_the_map_runs_on_across_the_date_line(tmp_path):
    path = table(tmp_path, (172, 62), (190, 70), "lon,lat")
    west, seam, east, sea = colours_at(path, (177, 67.5), (180, 67.5), (183, 67.5), (183, 63))
    assert west == seam == east != sea == WHITE


def test_projected_points_get_coasts_once_their_system_is_known(tmp_path):
    path, places = (
        table(tmp_path, TO_UTM(11, 40), TO_UTM(18, 45)),
        [(13, 42.5), (15.5, 43), (12, 41)],
    )
    places = [TO_UTM(*place) for place in places]
    assert marked(path, *places, crs="EPSG:32633") == [True, False, False]
    assert not any(marked(path, *places))


def test_the_sky_has_no_coasts_and_a_street_map_none_that_are_a_kilometre_out(tmp_path):
    assert marked(table(tmp_path, (100, -40), (160, 0), "ra,dec"), (135, -25)) == [False]
    assert marked(table(tmp_path, (135, -25), (135.1, -24.9), "lon,lat"), (135.05, -24.95)) == [
        False
    ]


def holed(x, y):
    return shapely.box(x, y, x + 0.04, y + 0.04) - shapely.Point(x + 0.02, y + 0.02).buffer(0.01)


@pytest.mark.parametrize("name", ["a.geojson", "a.gpkg", "a.shp", "a.zip", "a.kml"])
def test_a_layer_in_degrees_lands_under_projected_points(name, tmp_path):
    file = tmp_path / name.replace("zip", "shp")
    shapes = shapely.to_wkb([holed(15.01, 45.01), shapely.box(15.04, 45.04, 15.06, 45.06)])
    pyogrio.raw.write(
        file,
        shapes,
        [],
        [],
        driver="KML" if "kml" in name else None,
        geometry_type="Polygon",
        crs="EPSG:4326",
    )
    if name == "a.zip":
        with zipfile.ZipFile(tmp_path / name, "w") as archive:
            for suffix in (".shp", ".shx", ".dbf", ".prj"):
                archive.write(file.with_suffix(suffix), f"a{suffix}")
    path = table(tmp_path, TO_UTM(15, 45), TO_UTM(15.1, 45.1))
    inside, overlap, hole, outside = (TO_UTM(15 + at, 45 + at) for at in (0.014, 0.045, 0.03, 0.08))
    found = marked(path, inside, overlap, hole, outside, crs="EPSG:32633", underlay=tmp_path / name)
    assert found == [True, True, False, False]
    with pytest.raises(GridLensError, match=r"far from the points.*reference system"):
        marked(path, underlay=tmp_path / name)


def flag(path, **options):
    """Red in its first rows and columns, and blue elsewhere."""
    image = Image.new("RGB", (40, 20), BLUE)
    image.paste(RED, (0, 0, 20, 10))
    image.save(path, **options)
    return path


def tags(values):
    directory = TiffImagePlugin.ImageFileDirectory_v2()
    directory.update(values)
    return directory


@pytest.mark.parametrize("way", ["extent", "world file", "GeoTIFF"])
def test_an_image_is_placed_north_up_and_follows_swapped_axes(way, tmp_path):
    image, placing = flag(tmp_path / "a.png"), {}
    if way == "extent":
        placing = {"extent": (10, 90, 30, 70)}
    elif way == "world file":
        (tmp_path / "a.pgw").write_text("2\n0\n0\n-2\n11\n69\n")
    else:
        stated = tags({33550: (2.0, 2.0, 0.0), 33922: (0.0, 0.0, 0.0, 10.0, 70.0, 0.0)})
        image = flag(tmp_path / "a.tif", tiffinfo=stated)
    path, underlay = table(tmp_path, 0, 100), Underlay(path=image, opacity=1, **placing)
    places, wanted = (
        [(10.4, 69.6), (20, 40), (80, 60), (9.5, 60), (20, 70.5)],
        [RED, BLUE, BLUE, WHITE, WHITE],
    )
    assert colours_at(path, *places, underlay=underlay) == wanted
    swapped = [place[::-1] for place in places]
    assert colours_at(path, *swapped, underlay=underlay, axes=("y", "x")) == wanted


def test_a_projected_geotiff_is_warped_under_points_in_degrees(tmp_path):
    x, y = TO_UTM(19, 60)  # far from the zone's meridian, so that north is askew
    keys = (1, 1, 0, 1, 3072, 0, 1, 32633)
    stated = tags({33550: (100.0, 100.0, 0.0), 33922: (0.0, 0.0, 0.0, x, y, 0.0), 34735: keys})
    underlay = Underlay(path=flag(tmp_path / "a.tif", tiffinfo=stated), opacity=1)
    offsets = [(1700, -700), (3700, -1700), (300, -1700), (3800, 200)]
    places = [TO_UTM(x + east, y + north, direction="INVERSE") for east, north in offsets]
    path = table(tmp_path, (18.98, 59.97), (19.09, 60.01), "lon,lat")
    assert colours_at(path, *places, underlay=underlay) == [RED, BLUE, BLUE, WHITE]


def test_a_camera_frame_is_placed_by_its_pixel_size_and_stretched(tmp_path):
    counts = np.full((20, 40), 400, np.uint16)
    counts[:10, :20] = 900
    Image.fromarray(counts).save(
        tmp_path / "a.tif", description="ImageJ=1.54\nunit=micron\n", resolution=10
    )
    path, places = (
        table(tmp_path, 0, 4000, "x [nm],y [nm]"),
        [(1500, 500), (1500, 1500), (3000, 500)],
    )
    stated = Underlay(path=tmp_path / "a.tif", opacity=1)
    assert marked(path, *places, underlay=stated) == [False, True, True]
    given = Underlay(path=tmp_path / "a.tif", opacity=1, pixel_size="0.2 µm")
    assert marked(path, *places, underlay=given) == [False] * 3


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.png", b"words", "no PNG, JPEG or TIFF"),
        ("a.csv", b"x,y\n1,2\n", "no GIS layer"),
        ("a.geojson", b'{"type": "FeatureCollection", "features": []}', "nothing to draw"),
        ("a.geojson", b'{"type": "FeatureCollection", "features": [{"ty', "damaged"),
        ("gone.png", None, "moved or deleted"),
    ],
)
def test_what_cannot_lie_beneath_is_refused_plainly(name, content, cause, tmp_path):
    if content:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(GridLensError, match=cause):
        marked(table(tmp_path, 0, 100), underlay=tmp_path / name)


def test_a_project_keeps_its_underlay_when_the_folder_moves_and_never_replaces_it(tmp_path):
    (first := tmp_path / "first").mkdir()
    image, words = flag(first / "points.png"), [str(table(first, 0, 100)), "--method", "grpc"]
    words += ["--underlay", str(image), "--underlay-extent", "0", "100", "0", "100"]
    before = image.read_bytes()
    assert main([*words, "--figure", f"{first}/"]) == 2
    words += ["--underlay-opacity", "1", "--figure-title", "Kept"]
    assert main([*words, "--project", str(first / "a.gridlens")]) == 0
    project = first.rename(tmp_path / "second") / "a.gridlens"
    assert json.loads(project.read_text())["underlays"][0]["path"] == "points.png"
    assert colours_at(project, (20, 80)) == [RED]
    with analyse(project) as done:
        assert done.project.view.figure.title == "Kept"
        with pytest.raises(GridLensError, match="Choose another name"):
            done.save_figure(project.with_name("points.png"))
    assert project.with_name("points.png").read_bytes() == before
