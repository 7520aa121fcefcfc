import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest
from user import LEFT, read_rows


def chips(user):
    return [one.text for one in user.window.selection.chips.chips]


def filter_by(user, column):
    user.press("Filter")
    user.pick(user.window.filters.column, column)
    return user.window.filters


def test_ticked_values_are_kept_or_left_out_and_their_chip_removes_them(user):
    panel = filter_by(user, "kind")
    assert panel.model.rows == [("a", "900"), ("b", "600"), ("c", "300")]
    assert panel.values.y() - panel.mode.geometry().bottom() < 20  # a short list is not spread out
    user.click_cell(panel.values, 1, 0)
    user.click_cell(panel.values, 2, 1)
    assert (chips(user), len(user.labels)) == (["kind in (b, c)"], 900)
    user.press("Leave these out")
    assert (chips(user), user.labels.max()) == (["kind not in (b, c)"], 0)
    rows = read_rows(user.export(user.menus.export_rows, "out.csv"))
    assert len(rows) == 1800
    assert {(row["kind"], row["excluded_by"]) for row in rows if not row["cluster"]} == {
        (kind, "filter: kind not in (b, c)") for kind in "bc"
    }
    user.press("Remove kind not in (b, c)")
    assert (chips(user), len(user.labels)) == ([], 1800)
    assert user.window.selection.isHidden()
    user.menus.undo.trigger()
    user.settle()
    assert (len(user.labels), panel.model.ticked) == (900, ("b", "c"))


def test_a_range_is_dragged_or_typed(user):
    panel, x = filter_by(user, "x"), user.document.dataset.column_values("x")
    QTest.mousePress(panel.picker, LEFT, pos=QPoint(panel.picker.width() // 2, 40))
    QTest.mouseMove(panel.picker, end := QPoint(panel.picker.width() + 20, 40))
    QTest.mouseRelease(panel.picker, LEFT, pos=end)
    user.settle()
    low = panel.low.text()
    assert chips(user) == [f"x >= {low}"] and 4 < float(low) < 6
    assert len(user.labels) == np.count_nonzero(x >= float(low))
    user.type(panel.high, "10.5")
    assert chips(user) == [f"x between {low} and 10.5"]
    user.type(panel.high, "many")
    assert "not a number" in panel.problem.text()
    assert chips(user) == [f"x between {low} and 10.5"]


def test_a_filter_that_leaves_nothing_says_so_and_can_be_removed(user):
    panel = filter_by(user, "x")
    user.type(panel.typed, "weight > 3")
    assert "has no column" in panel.problem.text() and not chips(user)
    user.type(panel.typed, "mass > 300")
    assert user.window.messages.problem == "No row passes the filter: mass > 300."
    user.press("Remove mass > 300")
    assert not user.document.stale and not user.window.messages.problem


def test_filters_and_regions_are_saved_and_each_has_a_chip(user):
    user.type(filter_by(user, "x").typed, "mass > 15")
    user.menus.tools["rectangle"].trigger()
    user.drag((-2.2, -2.2), (2.2, 2.2))
    user.press("Cluster only these")
    shown = ["mass > 15", "Rectangle on x, y"]
    assert (chips(user), len(user.labels)) == (shown, 900)
    project = user.export(user.menus.save, "work.gridlens")
    user.press("Back to all rows")
    assert (chips(user), len(user.labels)) == ([], 1800)
    user.answers.append("Don't save")
    user.drop(project)
    assert (chips(user), len(user.labels)) == (shown, 900)
    user.press("Remove Rectangle on x, y")
    assert len(user.labels) == 1500
    user.press("mass > 15")
    assert user.window.filters.column.currentText() == "mass"


def test_a_span_of_days_takes_in_its_last_day(newcomer, tmp_path):
    times = np.datetime64("2024-05-01T00:30") + np.arange(960) * np.timedelta64(1, "h")
    lines = [f"{at % 31},{at % 37},{time}" for at, time in enumerate(times)]
    (path := tmp_path / "days.csv").write_text("\n".join(["x,y,when", *lines]))
    newcomer.drop(path)
    picker = filter_by(newcomer, "when").picker
    newcomer.click(picker, QPoint(round(picker.width() * 2.5 / 40), 40))
    assert chips(newcomer) == ["when between 2024-05-03 and 2024-05-03"]
    assert len(newcomer.labels) == 24
