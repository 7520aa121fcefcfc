from xml.etree import ElementTree

import numpy as np
import pytest

from gridlens.engine import GridLensError, analyse
from gridlens.engine.analysis import saved_scene
from gridlens.engine.compute.progress import UNWATCHED
from gridlens.engine.render.composition import compose, render


@pytest.fixture
def stars():
    rng = np.random.default_rng(0)
    colour, mag = rng.random((2, 900)) ** 3
    mag[::9] = np.nan
    return {"x": rng.random(900), "y": rng.random(900), "colour": colour, "mag": mag}


def picture(stars, **choices):
    done = analyse(stars, columns=["x", "y"], method="gecm", boundary="bgn", **choices)
    composition = compose(saved_scene(done.answer, done.project)[0], UNWATCHED)
    return render(composition, composition.home, (200, 150))


@pytest.mark.parametrize("axes", [("y", "x"), ("colour", "mag"), ("x", "mag")])
def test_a_reversed_axis_mirrors_the_points(stars, axes):
    plain = picture(stars, axes=axes)
    assert len(np.unique(plain)) > 10
    assert np.array_equal(picture(stars, axes=axes, reverse="x"), plain[:, ::-1])
    assert np.array_equal(picture(stars, axes=axes, reverse="both"), plain[::-1, ::-1])


def test_only_the_magnitudes_of_stars_fall_unasked(stars):
    def falling(table, **choices):
        return analyse(table, axes=("colour", "mag"), **choices).project.view.reversed

    catalogue = stars | {"RA_ICRS": stars["x"], "DE_ICRS": stars["y"]}
    assert falling(catalogue) == (False, True)
    assert falling(catalogue, reverse="none") == falling(stars) == (False, False)


def test_a_figure_has_the_chosen_columns_and_falling_ticks(stars, tmp_path):
    done = analyse(stars, axes=("colour", "mag"), reverse="y")
    done.save_figure(tmp_path / "a.svg")
    texts = list(ElementTree.parse(tmp_path / "a.svg").iter("{http://www.w3.org/2000/svg}text"))
    words = [one.text for one in texts]
    assert {"colour", "mag"} <= set(words)
    ticks = ElementTree.parse(tmp_path / "a.svg").iterfind(".//*[@id='matplotlib.axis_2']//{*}text")
    heights = [
        float(one.get("y"))
        for one in sorted(ticks, key=lambda one: float(one.text.replace("−", "-")))
    ]
    assert len(heights) > 2 and heights == sorted(heights) and "Not shown" in words


@pytest.mark.parametrize(
    "choices", [{"axes": "xy"}, {"axes": ["x", "x"]}, {"axes": ["x", "z"]}, {"reverse": "up"}]
)
def test_wrong_axes_are_refused(stars, choices):
    with pytest.raises(GridLensError):
        analyse(stars, **choices)
