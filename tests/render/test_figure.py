"""Figures and animations, as files that other programs read."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from PIL import Image
from render.scenes import blobs, result_of

from gridlens.engine.compute.progress import Cancelled, Progress
from gridlens.engine.messages import GridLensError
from gridlens.engine.render import figure, typography
from gridlens.engine.render.animation import save_animation
from gridlens.engine.render.figure import figure_pixels, save_figure
from gridlens.engine.render.scene import Colouring, Scene
from gridlens.engine.render.theme import DARK
from gridlens.engine.render.typography import fitted, printable, width_of
from gridlens.engine.results.outlines.polygons import trace_outlines

SVG = "{http://www.w3.org/2000/svg}"


def svg_of(scene, folder):
    save_figure(scene, folder / "figure.svg")
    return ElementTree.parse(folder / "figure.svg").getroot()


@pytest.mark.parametrize("size", [(100, 100), (1001, 333), (357, 1203)])
def test_a_png_has_the_size_asked_for(size, tmp_path):
    scene = Scene(blobs(), dark=True)
    with ThreadPoolExecutor() as worker:
        worker.submit(save_figure, scene, tmp_path / "a.PNG", size=size).result()
    with Image.open(tmp_path / "a.PNG") as image:
        assert (image.size, image.getpixel((0, 0))) == (size, DARK.background)
        assert (np.asarray(image) == figure_pixels(scene, None, size)[:, :, :3]).all()


def test_axes_and_legend_scale_with_the_figure():
    scene = Scene(blobs(), titles=("east", "north"))
    small, large = (Image.fromarray(figure_pixels(scene, None, (4 * k, 3 * k))) for k in (200, 800))
    difference = np.asarray(small.reduce(10), int) - np.asarray(large.reduce(40))
    assert np.abs(difference).mean() < 1


def test_text_has_no_seams_between_strips(monkeypatch):
    scene = Scene(blobs(), titles=("east", "north"))
    whole = figure_pixels(scene, None, (800, 600))
    monkeypatch.setattr(figure, "_STRIP", 800 * 170)
    assert (figure_pixels(scene, None, (800, 600)) != whole).any(axis=2).mean() < 1e-3


def test_an_svg_has_vector_outlines_and_text_that_stays_text(tmp_path):
    result, title, name = blobs(), r"$\frac{$ <b>&amp;", "</text><script>"
    outlined = {"outlines": trace_outlines(result), "layers": {"outlines": True}}
    scene = Scene(
        result, titles=(title, "a\x00b"), names={1: name}, hidden=frozenset({2}), **outlined
    )
    with matplotlib.rc_context({"text.usetex": True}):  # the user's own settings do not count
        root = svg_of(scene, tmp_path)
    texts = [text.text for text in root.iter(f"{SVG}text")]
    assert {title, "a□b", "Cluster 0", "1,500", "Noise"} <= set(texts)
    assert (texts.count(name), "Cluster 2" in texts) == (2, False)
    assert len(root.find(f".//{SVG}g[@id='outlines']").findall(f"{SVG}path")) == 2
    assert not list(root.iter(f"{SVG}image"))


def test_a_colour_bar_names_its_column_and_ends(tmp_path):
    colouring = Colouring("numbers", "depth", np.array([2.5, 7.25]))
    root = svg_of(Scene(result_of([(0, 0), (1, 1)]), colouring=colouring), tmp_path)
    assert {"depth", "2.50", "7.25"} <= {text.text for text in root.iter(f"{SVG}text")}


def test_a_pdf_takes_chinese_names_and_is_the_same_each_time(tmp_path):
    scene = Scene(blobs(), titles=("经度", "纬度"), names={0: "地震带"})
    for name in ("a.pdf", "b.pdf"):
        save_figure(scene, tmp_path / name)
    assert (tmp_path / "a.pdf").read_bytes().startswith(b"%PDF")
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()
    assert printable("地震") in ("地震", "□□")  # by the fonts of this system


def test_a_font_installed_after_matplotlib_listed_them_is_found(monkeypatch):
    listed = typography.fontManager.ttflist
    paths = [font.fname for font in listed if font.name == "STIXGeneral"]
    monkeypatch.setattr(
        typography.fontManager, "ttflist", [f for f in listed if f.name == typography.FAMILY]
    )
    monkeypatch.setattr(typography, "findSystemFonts", lambda: paths)
    for name in ("_add_new_fonts", "_family_of"):
        monkeypatch.setattr(typography, name, getattr(typography, name).__wrapped__)
    assert printable("\N{SCRIPT SMALL G}") == "\N{SCRIPT SMALL G}"


@pytest.mark.parametrize("size", [(800, 600), (2400, 500), (500, 1400)])
def test_nothing_is_cut_off_however_long_the_texts_and_the_legend(size):
    labels = np.arange(3000) % 40
    places = np.random.default_rng(0).normal(size=(3000, 2)) * 1e-3 - 123_456.7
    names = dict.fromkeys(range(40), "W" * 200)
    scene = Scene(result_of(places, labels), titles=("W" * 300,) * 2, names=names)
    bar = Colouring("numbers", "W" * 200, places[:, 0])
    for one in (scene, replace(scene, colouring=bar, step=1)):
        drawn = (figure_pixels(one, None, size) != 255).any(axis=2)
        assert drawn.sum() == drawn[2:-2, 2:-2].sum()


def test_long_captions_are_wrapped_and_then_cut():
    lines = fitted("many words " * 50, 13, 200, 3).split("\n")
    assert len(lines) == 3
    assert lines[-1].endswith("…")
    assert all(120 < width_of(line, 13) <= 200 for line in lines)


@pytest.mark.parametrize("suffix", ["gif", "webp"])
def test_an_animation_has_a_frame_for_each_step_and_rests_on_the_last(suffix, tmp_path):
    save_animation(Scene(blobs()), tmp_path / f"a.{suffix}", size=(400, 300))
    with Image.open(tmp_path / f"a.{suffix}") as film:
        captions, durations = set(), []
        for frame in range(film.n_frames):
            film.seek(frame)
            captions.add((np.asarray(film.convert("L"))[260:, :60] < 160).tobytes())
            durations.append(film.info["duration"])
    assert (len(captions), durations) == (4, [1000, 1000, 1000, 3000])


@pytest.mark.parametrize(
    ("save", "name", "size", "cause"),
    [
        (save_figure, "a.png", (10**6, 10**6), "from 100 to 16,000 pixels"),
        (save_figure, "a.png", (0, 500), "from 100 to 16,000 pixels"),
        (save_figure, "a.bmp", (500, 500), ".png, .svg or .pdf"),
        (save_figure, "nowhere/a.svg", (500, 500), "could not be written"),
        (save_animation, "a.gif", (5000, 500), "from 100 to 4,000 pixels"),
        (save_animation, "a.mp4", (500, 500), ".gif or .webp"),
    ],
)
def test_what_cannot_be_saved_is_refused_plainly(save, name, size, cause, tmp_path):
    with pytest.raises(GridLensError, match=cause):
        save(Scene(blobs()), tmp_path / name, size=size)
    assert not list(tmp_path.iterdir())


def test_cancelling_an_animation_keeps_the_earlier_file(tmp_path):
    class Impatient(Progress):
        def report(self, stage, fraction=None):
            if fraction:
                self.cancel()
            super().report(stage, fraction)

    (tmp_path / "a.gif").write_text("earlier")
    with pytest.raises(Cancelled):
        save_animation(Scene(blobs()), tmp_path / "a.gif", size=(400, 300), progress=Impatient())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
