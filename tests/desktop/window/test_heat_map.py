from PySide6.QtCore import QPoint
from user import read_rows


def open_heat_map(user):
    user.press("Heat map")
    return user.window.differences


def test_a_cluster_is_chosen_understood_and_named_in_the_heat_map(user):
    panel = open_heat_map(user)
    assert [one.name for one in panel.profiles] == ["x", "y", "mass"]
    assert panel.heat.cells.rowCount() == 3 and not panel.apart.isVisible()
    user.click_cell(panel.heat, 2, 0)
    assert user.shown.highlighted == 2
    assert float(panel.share.text()[:-1]) == round(100 * (user.labels == 2).mean(), 1)
    assert {one.name for one in panel.apart.ranked.profiles[:2]} == {"y", "mass"}
    user.type(panel.name, "light")
    assert user.document.names == {2: "light"} and panel.heat.rows.title(2) == "2  light"
    user.click_cell(panel.heat, 0, 0)
    assert panel.name.text() == "" and user.document.names == {2: "light"}


def test_clicking_a_column_colours_the_picture_by_it(user):
    panel = open_heat_map(user)
    names = panel.heat.columns
    user.click(names.viewport(), QPoint(names.sectionViewportPosition(2) + 5, 5))
    assert user.shown.colouring.title == "mass"
    user.click_cell(panel.heat, 1, 0)
    user.click_cell(panel.apart, 0, 0)
    assert user.shown.colouring.title == "x"
    user.press("Colour by cluster")
    assert user.shown.colouring.kind == "cluster"


def test_the_heat_map_follows_the_result_and_is_exported(user):
    panel = open_heat_map(user)
    medians = panel.heat.cells.colours
    user.press("Separation")
    assert (panel.heat.cells.colours != medians).any()
    rows = read_rows(user.export(user.menus.export_differences, "differences.csv"))
    assert [row["median"] for row in rows if row["column"] == "mass"] == ["31.0", "21.0", "11.0"]
    assert user.export(user.menus.export_heat_map, "heat.pdf").read_bytes().startswith(b"%PDF")
    user.method(None)
    assert not panel.heat.isVisible() and not user.menus.export_heat_map.isEnabled()
