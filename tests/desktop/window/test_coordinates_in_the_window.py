import numpy as np
from user import write_blobs


def test_a_guess_is_called_one_and_another_pair_is_a_click_away(newcomer, tmp_path, blobs):
    newcomer.drop(write_blobs(tmp_path / "a.csv", ("first", "second")))
    assert newcomer.window.guess.isVisible()
    newcomer.press("second, mass")
    assert newcomer.document.dataset.names == ("second", "mass")
    newcomer.keys("Ctrl+Z")
    assert newcomer.window.guess.cards[1, 2].isChecked()
    newcomer.drop(blobs)
    assert not newcomer.window.guess.isVisible()


def test_one_click_takes_placeholders_back_and_undo_skips_them_again(newcomer, blobs):
    blobs.write_text(blobs.read_text() + "0,-9999,-9999,a,1\n" * 5)
    newcomer.drop(blobs)
    assert newcomer.document.dataset.skipped == 5
    newcomer.press("Take them back")
    assert newcomer.document.dataset.skipped == 0
    newcomer.keys("Ctrl+Z")
    assert newcomer.document.dataset.skipped == 5


def test_swapping_two_columns_keeps_the_distance(user):
    user.pick(user.window.data.distance, "Longitude and latitude")
    user.pick(user.window.data.coordinates[0].chooser, "y")
    assert user.document.dataset.names == ("y", "x") and user.document.dataset.geometry.geographic


def test_the_cofactor_shows_with_asinh_and_can_be_typed(user):
    panel = user.window.data
    assert not panel.cofactor.isVisible()
    panel.coordinates[0].transforms["asinh"].trigger()
    user.settle()
    assert panel.cofactor.field.placeholderText().startswith("Auto ")
    user.type(panel.cofactor.field, "150")
    assert user.shown.axis_titles == ("asinh(x / 150)", "y")


def test_colouring_by_dates_asks_whether_the_day_comes_first(newcomer, tmp_path):
    x, y = np.random.default_rng(0).random((2, 90))
    rows = map("{},{},0{}/02/2024\n".format, x, y, list(range(1, 10)) * 10, strict=False)
    (tmp_path / "a.csv").write_text("x,y,when\n" + "".join(rows))
    newcomer.drop(tmp_path / "a.csv")
    newcomer.pick(newcomer.window.view.colour, "when")
    newcomer.press("Month first")
    newcomer.until(lambda: newcomer.shown.colouring.dated)
    assert newcomer.canvas.plot.picture.composition.key.ends == ("2024-01-02", "2024-09-02")


def test_where_only_codes_are_left_the_user_can_still_choose(newcomer, tmp_path):
    (tmp_path / "a.csv").write_text("Beat,District,Latitude,Longitude\n621,25,,\n635,21,,\n")
    newcomer.drop(tmp_path / "a.csv")
    assert "empty in every row" in newcomer.window.messages.problem
    newcomer.press("Choose other columns")
    assert newcomer.window.data.coordinates[0].chooser.isVisible()
