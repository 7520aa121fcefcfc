import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from user import LEFT, SIZES, write_blobs

from gridlens.desktop.panels.clusters import spell


@pytest.fixture
def in_nanometres(newcomer, tmp_path):
    newcomer.drop(write_blobs(tmp_path / "spots.csv", ("x [nm]", "y [nm]")))
    return newcomer


def field(user, method, name):
    return user.window.clustering.fields[method][name]


def test_eps_is_suggested_with_its_unit_and_follows_the_dragged_line(in_nanometres):
    user = in_nanometres
    user.method("dbscan")
    curve, eps = user.window.clustering.curve, field(user, "dbscan", "eps").field
    user.until(lambda: len(curve.curve))
    assert eps.placeholderText().endswith(" nm") and len(user.document.clustering.sizes) == 3
    middle = float(np.median(curve.curve))
    start, end = (QPoint(150, round(curve.y_of(one))) for one in (curve.eps, middle))
    QTest.mousePress(curve, LEFT, pos=start)
    QTest.mouseMove(curve, end)
    QTest.mouseRelease(curve, LEFT, pos=end)
    user.settle()
    found = user.document.clustering
    assert found.eps == pytest.approx(middle, rel=0.06) and eps.text() == found.settings.eps
    assert len(found.core_points()) == pytest.approx(sum(SIZES) / 2, rel=0.3)
    user.document.history.undo()
    user.settle()
    assert user.document.recipe.clustering.eps is None
    before = curve.eps
    QTest.keyClick(curve, Qt.Key.Key_Up)
    user.settle()
    assert user.document.clustering.eps > before


def test_a_typed_unit_asks_for_that_of_the_coordinates(user):
    user.method("dbscan")
    assert not user.window.data.unit.isVisible()
    user.type(field(user, "dbscan", "eps").field, "500 m")
    assert "500 m cannot be measured" in user.window.messages.problem and user.document.stale
    user.pick(user.window.data.unit, "km")
    assert not user.window.messages.problem and user.document.clustering.eps == 0.5
    user.type(field(user, "dbscan", "eps").field, "0.4")
    assert field(user, "dbscan", "eps").symbol.text() == "= 400 m"


@pytest.mark.parametrize("method", ["gecm", "grpc"])
def test_a_cell_size_and_a_count_take_each_others_place(in_nanometres, method):
    user = in_nanometres
    user.method(method)
    cells, size = (field(user, method, name).field for name in ("cells", "cell_size"))
    user.type(cells, "20")
    assert size.placeholderText().endswith("nm")
    user.type(size, "0.5nm")
    assert cells.text() == "" and user.document.clustering.settings.cell_size == "0.5 nm"
    user.type(cells, "30")
    assert size.text() == "" and user.document.clustering.settings.cells == 30


def test_time_parts_two_bursts_at_one_place_and_can_be_undone(newcomer, tmp_path):
    user, places = newcomer, np.random.default_rng(0).normal([13, 52], 0.01, (200, 2))
    rows = (f"{x},{y},2024-0{1 + at % 2}-0{1 + at % 3}\n" for at, (x, y) in enumerate(places))
    (path := tmp_path / "bursts.csv").write_text("lon,lat,day\n" + "".join(rows))
    user.drop(path)
    user.method("dbscan")
    user.type(field(user, "dbscan", "eps").field, "5 km")
    assert user.document.clustering.sizes.tolist() == [200]
    user.press("Add time")
    assert user.window.data.time_window.field.placeholderText() == "Auto 1 d"
    user.type(user.window.data.time_window.field, "2 days")
    assert user.document.clustering.sizes.tolist() == [100, 100]
    user.press("Cluster table")
    cells = {one.title: spell(one, 0) for one in user.window.clusters.model.statistics}
    assert cells["Duration"] == "2 d" and cells["Area"].endswith("km²")
    user.click_point(0)
    assert any("5 km and 2 d" in one for one in user.document.clustering.trace.explain(0).reasons)
    user.document.history.undo()
    user.document.history.undo()
    user.settle()
    assert user.document.clustering.sizes.tolist() == [200]
