"""What a reader needs of a picture: sizes, scale, labels, small clusters and an honest legend."""

import re
from dataclasses import replace
from importlib.metadata import version
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from render.scenes import SQUARE, blobs, drawn, result_of

from gridlens.engine import GridLensError, analyse
from gridlens.engine.batch.command import main
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.render import vectors
from gridlens.engine.render.composition import compose, render
from gridlens.engine.render.figure import figure_pixels, preview, save_figure
from gridlens.engine.render.figure_options import FigureOptions
from gridlens.engine.render.labels import place_labels
from gridlens.engine.render.scale_bar import Ruler, ruler_of
from gridlens.engine.render.scene import Colouring, Scene
from gridlens.engine.render.theme import LIGHT
from gridlens.engine.render.view import View, screen_of
from gridlens.engine.units import METRE, UNITS

SVG = "{http://www.w3.org/2000/svg}"


def svg_of(scene, folder, view=None, **options):
    save_figure(scene, folder / "a.svg", view, options=FigureOptions(**options))
    return ElementTree.parse(folder / "a.svg").getroot()


def texts_of(root):
    return [text.text for text in root.iter(f"{SVG}text")]


def dots_of(root):
    groups = (one for one in root.iter(f"{SVG}g") if one.get("id", "").startswith("points"))
    return [dot for group in groups for dot in group.iter(f"{SVG}use")]


def test_a_figure_for_print_has_its_millimetres_dots_and_type_size(tmp_path):
    scene, options = Scene(blobs()), FigureOptions(width=89, height=70, dpi=600, text_size=6)
    for name in ("a.png", "a.pdf"):
        save_figure(scene, tmp_path / name, options=options)
    with Image.open(tmp_path / "a.png") as image:
        assert (image.size, round(image.info["dpi"][0])) == ((2102, 1654), 600)
    box = re.search(rb"/MediaBox \[ 0 0 (\S+) (\S+)", (tmp_path / "a.pdf").read_bytes())
    assert np.array(box.groups(), float) * 25.4 / 72 == pytest.approx((89, 70))
    root = svg_of(scene, tmp_path, **options.given())
    assert {re.search(r"([\d.]+)px", one.get("style"))[1] for one in root.iter(f"{SVG}text")} == {
        "6"
    }


def test_the_preview_is_the_figure_in_small():
    scene, options = Scene(blobs(), names={0: "first"}), FigureOptions(width=120, title="Blobs")
    small, whole = (
        preview(scene, None, options, False, (500, 500), Progress()),
        figure_pixels(scene, options=options),
    )
    assert small.size == whole.shape[1::-1]
    one, other = (
        np.asarray(Image.fromarray(each).resize((50, 50), 4), int) for each in (small.pixels, whole)
    )
    assert np.abs(one - other).mean() < 2


def test_points_are_vectors_while_few_and_only_those_in_view_are_written(tmp_path, monkeypatch):
    scene = Scene(blobs())
    assert len(dots_of(svg_of(scene, tmp_path))) == 3001
    assert len(dots_of(svg_of(scene, tmp_path, View(10, 30, 10, 30), width=89))) == 1500
    assert len(dots_of(svg_of(replace(scene, hidden=frozenset({0})), tmp_path))) == 1501
    monkeypatch.setattr(vectors, "MOST_VECTOR_POINTS", 1000)
    root = svg_of(scene, tmp_path)
    assert (len(dots_of(root)), len(list(root.iter(f"{SVG}image")))) == (0, 1)


@pytest.mark.parametrize("reverse", [(False, False), (True, True)])
@pytest.mark.parametrize("most", [10, 10_000])
def test_vectors_and_pixels_show_the_same_picture(reverse, most, monkeypatch):
    monkeypatch.setattr(vectors, "MOST_VECTOR_POINTS", most)
    scene, options = Scene(blobs(), reversed=reverse), FigureOptions(width=120, point_size=3)
    pictures = (preview(scene, None, options, way, (400, 400), Progress()) for way in (False, True))
    one, other = (each.pixels.min(axis=2) < 200 for each in pictures)
    assert (one & other).sum() > 0.9 * (one | other).sum()


def test_a_selection_fades_a_figure_only_when_asked():
    plain = Scene(blobs())
    selected = replace(plain, selection=np.arange(100), highlighted=1)
    whole = figure_pixels(plain, size=(400, 300))
    assert (figure_pixels(selected, size=(400, 300)) == whole).all()
    assert (figure_pixels(selected, None, (400, 300), FigureOptions(selection=True)) != whole).any()


def test_titles_legend_and_ticks_follow_the_options(tmp_path):
    scene = Scene(blobs(), titles=("east", "north"))
    texts = texts_of(svg_of(scene, tmp_path, title="$a$", x_title="Across", legend="below"))
    assert {"$a$", "Across", "north", "Cluster 0 (1,500)"} <= set(texts)
    assert not texts_of(svg_of(scene, tmp_path, legend="none", ticks=False))
    with pytest.raises(GridLensError, match="no room for the plot"):
        svg_of(scene, tmp_path, width=40, height=30, text_size=20)


@pytest.mark.parametrize(
    ("ruler", "view", "text", "share"),
    [
        (Ruler(UNITS["nm"]), View(0, 2000, 0, 1), "200 nm", 0.1),
        (Ruler(UNITS["nm"]), View(0, 30_000, 0, 1), "5 µm", 1 / 6),
        (Ruler(UNITS["ft"]), View(0, 10_000, 0, 1), "500 m", 500 / 3048),
        (Ruler(METRE, True), View(10, 11, 59.9, 60.1), "10 km", 10 / 55.6),
        (Ruler(METRE, True), View(0, 100, 40, 80), "1,000 km at 60°N", 1000 / 5560),
        (Ruler(METRE, True), View(-180, 180, -90, 90), "5,000 km at the equator", 5 / 40.03),
    ],
)
def test_a_scale_bar_is_round_and_true(ruler, view, text, share):
    assert ruler.bar(view) == (pytest.approx(share, rel=1e-3), text)


def test_only_lengths_get_a_scale_bar():
    places = np.random.default_rng(0).uniform(0, 50, (100, 3))
    assert ruler_of(make_points(places), (0, 1)) is None
    assert ruler_of(make_points(places, unit=METRE), (0, 2)) == Ruler(METRE)
    assert ruler_of(make_points(places, Geometry(geographic=True), unit=METRE), (0, 2)) is None


@pytest.mark.parametrize("seed", range(8))
def test_labels_cover_neither_their_own_points_nor_each_other(seed):
    random = np.random.default_rng(seed)
    labels = np.repeat(np.arange(-1, 12), 400)
    spreads = 10 ** random.uniform(-1, 0.8, (13, 2))
    places = (
        random.uniform(15, 85, (13, 2))[labels] + random.normal(size=(5200, 2)) * spreads[labels]
    )
    places[:400] = random.uniform(0, 100, (400, 2))
    reverse = bool(seed & 1), bool(seed & 2)
    composition = compose(
        Scene(result_of(places, labels), layers={"numbers": True}, reversed=reverse), Progress()
    )
    inked, screen = np.zeros((1200, 1200), bool), screen_of(SQUARE, (600, 600), reverse)
    render(composition, SQUARE, (1200, 1200), 2.0, inked)
    placed = place_labels(composition.labels, screen, inked, lambda text: 50, 16)
    assert len(placed) == 12
    for at, (text, middle, size, _) in enumerate(placed):
        own = np.column_stack(screen.to_pixel(*places[labels == int(text)].T))
        assert not (np.abs(own - middle) < np.divide(size, 2)).all(axis=1).any()
        assert all((np.abs(np.subtract(middle, one.middle)) >= size).any() for one in placed[:at])


@pytest.mark.parametrize("around", [-1, 0])
@pytest.mark.parametrize("spread", [0.05, 2.0])
def test_a_small_cluster_shows_in_its_own_colour_among_many_other_points(around, spread):
    random = np.random.default_rng(0)
    places = np.vstack(
        [random.uniform(0, 100, (600_000, 2)), 50 + random.uniform(-spread, spread, (30, 2))]
    )
    labels = np.repeat([around, around + 1], [600_000, 30])
    image = drawn(Scene(result_of(places, labels)))[180:220, 180:220]
    assert (np.abs(image - LIGHT.clusters[around + 1]).max(axis=2) < 40).sum() >= 30


def test_no_colour_is_listed_for_one_cluster_when_colours_repeat(tmp_path):
    places, labels = np.random.default_rng(0).uniform(0, 100, (3000, 2)), np.arange(3000) % 11
    texts = texts_of(svg_of(Scene(result_of(places, labels), names={0: "mine"}), tmp_path))
    assert {"In 11 clusters", "Colours repeat"} <= set(texts)
    assert "Cluster 1" not in texts


@pytest.mark.parametrize(("count", "listed"), [(12, "2 others"), (40, "Colours repeat")])
def test_a_listed_category_has_its_colour_to_itself(count, listed):
    places, codes = np.random.default_rng(0).uniform(0, 100, (2400, 2)), np.arange(2400) % count
    colouring = Colouring(
        "categories", "kind", codes.astype(np.int32), tuple(map(str, range(count)))
    )
    composition = compose(Scene(result_of(places), colouring=colouring), Progress())
    assert composition.key.entries[-1].title == listed
    used = np.bincount(composition.colours.codes)
    named = [one for one in composition.key.entries if one.title.isdigit()]
    assert [one.count for one in named] == used[: len(named)].tolist()


@pytest.fixture
def source(tmp_path):
    places = blobs().points.shown
    rows = np.column_stack([places, np.arange(len(places)) % 10])
    np.savetxt(tmp_path / "a.csv", rows, "%g", ",", header="x [nm],y [nm],mag", comments="")
    return tmp_path / "a.csv"


def test_the_command_and_python_draw_the_same_figure(source, tmp_path):
    flags = (
        "--method grpc --figure-width 89 --figure-title Blobs --no-figure-ticks --figure-theme dark"
    )
    assert main([str(source), *flags.split(), "--figure", str(tmp_path / "a.svg")]) == 0
    with analyse(source, method="grpc") as done:
        done.save_figure(tmp_path / "b.svg", width=89, title="Blobs", ticks=False, theme="dark")
        with pytest.raises(GridLensError, match="no setting called 'widht'"):
            done.save_figure(tmp_path / "c.svg", widht=89)
    assert (tmp_path / "a.svg").read_bytes() == (tmp_path / "b.svg").read_bytes()
    assert "10 nm" in texts_of(ElementTree.parse(tmp_path / "a.svg"))
    assert (
        main([str(source), *flags.split(), "--figure-size", "800", "600", "--figure", "a.png"]) == 2
    )


def test_the_methods_paragraph_says_what_was_done(source, tmp_path):
    words = [
        str(source),
        "--method",
        "dbscan",
        "--eps",
        "3",
        "--where",
        "mag > 1",
        "--boundary",
        "bgn",
    ]
    assert main([*words, "--edit", "merge 1 2", "--paragraph", str(tmp_path / "a.txt")]) == 0
    text = (tmp_path / "a.txt").read_text("utf-8")
    with analyse(source, method="dbscan", eps=3, where="mag > 1") as done:
        least = done.choices["min_samples"]
    for part in (
        "Of the 3,001 rows of a.csv, 2,400 were",
        "where mag > 1.",
        "DBSCAN (Ester, Kriegel, Sander and Xu, KDD 1996)",
        f"eps = 3 nm and least neighbours MinPts = {least}.",
        "(merge 1 2). This gave 2 clusters",
        "BGN (Li Guangxing",
        f"GridLens {version('gridlens')}.",
    ):
        assert part in text


def test_the_paragraph_of_a_wide_table_names_its_columns_and_what_ran_on_the_map():
    values = np.random.default_rng(0).normal(size=(200, 8))
    choices = {"columns": range(8), "map": "components", "transforms": "asinh", "cofactor": 5}
    with analyse(values, method="grpc", **choices) as done:
        text = done.methods_paragraph()
    assert "in 8 columns (asinh(column 1 / 5), " in text
    assert "GRPC ran on that map" in text
