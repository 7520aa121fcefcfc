"""The figure dialog, what lies beneath the points, and the methods paragraph."""

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QApplication

from gridlens.engine import analyse


def legend_of(user):
    return [one.title for one in user.canvas.cards.legend.entries]


def test_the_figure_dialog_previews_exports_and_remembers(user, tmp_path):
    def choose(dialog):
        def preview():
            user.qtbot.waitUntil(lambda: not dialog.busy, timeout=300_000)
            return dialog.latest

        dialog.show()
        first = preview()
        user.type(dialog.controls["width"].field, "30")
        user.type(dialog.controls["text_size"].field, "40")
        preview()
        assert "no room" in dialog.problem.text() and not dialog.confirm.isEnabled()
        user.type(dialog.controls["text_size"].field, "")
        user.type(dialog.controls["width"].field, "127")
        user.type(dialog.controls["dpi"].field, "200")
        user.type(dialog.controls["title"], "Three discs")
        user.click(dialog.themes.buttons["dark"])
        assert first.pixels[0, 0, 0] == 255 and preview().pixels[0, 0, 0] < 50
        assert "1,000 ×" in dialog.note.text()
        user.click(dialog.confirm)
        return dialog.result()

    user.in_figure_dialog = choose
    with Image.open(user.export(user.menus.export_figure, "a.png")) as image:
        assert image.width == 1000
    with analyse(user.export(user.menus.save_as, "a.gridlens")) as done:
        options = done.project.view.figure
    assert (options.title, options.width, options.theme) == ("Three discs", 127, "dark")


def test_an_underlay_is_placed_undone_saved_and_found_again(user, tmp_path):
    Image.new("RGB", (8, 8), (255, 0, 0)).save(tmp_path / "cell.png")

    def is_red():
        spot = user.pixel(5, 3)
        return user.canvas.plot.grab().toImage().pixelColor(spot).getRgb()[1] < 150

    user.export(user.menus.underlays, "cell.png")
    dialog = user.window.exporter.underlays
    assert is_red() and "cell.png" in legend_of(user) and user.document.unsaved
    user.type(dialog.controls["extent"].field, "-2, 2, -2, 2")
    assert not is_red()
    user.menus.undo.trigger()
    user.settle()
    assert is_red() and not dialog.controls["extent"].field.text()
    user.menus.reload.trigger()
    user.settle()
    assert is_red()
    project = user.export(user.menus.save_as, "a.gridlens")
    (tmp_path / "cell.png").rename(tmp_path / "moved.png")
    user.drop(project)
    assert not is_red() and "moved or deleted" in dialog.problem.text()
    user.paths.append(tmp_path / "moved.png")
    user.click(dialog.relink)
    assert is_red()
    user.click(dialog.remove)
    assert not is_red()
    dialog.close()


def test_points_on_earth_get_coasts_that_can_be_switched_off(newcomer, tmp_path):
    places = np.random.default_rng(0).uniform((-10, 35), (30, 60), (500, 2))
    np.savetxt(tmp_path / "a.csv", places, delimiter=",", header="lon,lat", comments="")
    newcomer.drop(tmp_path / "a.csv")
    before = newcomer.canvas.plot.picture.pixels
    for title in ("Coastlines", "Borders"):
        newcomer.click_cell(newcomer.canvas.cards.legend, legend_of(newcomer).index(title), 0)
    assert (newcomer.canvas.plot.picture.pixels != before).mean() > 0.3


def test_the_methods_paragraph_is_copied(user):
    user.method("gecm")
    user.menus.copy_methods.trigger()
    user.settle()
    assert "GECM (Qiu and Shen" in QApplication.clipboard().text()
