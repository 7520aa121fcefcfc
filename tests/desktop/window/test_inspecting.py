import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLabel, QToolTip
from user import SIZES, read_rows, write_blobs

from gridlens.desktop.panels.clusters import spell


def cell(view, row, title):
    model = view.model()
    titles = [model.headerData(at, Qt.Orientation.Horizontal) for at in range(model.columnCount())]
    return model.index(row, titles.index(title.replace(" ", "\n", 1))).data()


def test_the_cluster_table_has_real_figures_and_sorts(user):
    user.press("Cluster table")
    view = user.window.clusters.view
    assert cell(view, 0, "Size") == "900" and cell(view, 0, "Share") == "50.0%"
    assert float(cell(view, 0, "Area")) == pytest.approx(np.pi * 4, rel=0.1)
    assert float(cell(view, 2, "Mean mass")) == pytest.approx(11, abs=0.2)
    assert float(cell(view, 0, "Stability")) > 0.9
    header = view.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(1) + 15, 8))
    assert [cell(view, row, "Size") for row in range(3)] == ["300", "600", "900"]


def test_size_and_place_are_in_sight_and_a_name_is_not_cut(user):
    user.press("Cluster table")
    view, model = user.window.clusters.view, user.window.clusters.model
    assert [one.key for one in model.statistics[:3]] == ["size", "centre x", "centre y"]
    assert view.columnViewportPosition(4) <= view.viewport().width()
    field = user.name_cluster(0)
    assert field.width() > field.fontMetrics().horizontalAdvance("Northern rim")
    user.type(field, "Northern rim")
    assert view.columnWidth(0) >= view.sizeHintForColumn(0)


def test_the_arrow_stays_on_the_sorted_column_after_a_rerun(user):
    user.press("Cluster table")
    header = user.window.clusters.view.horizontalHeader()
    user.click(header.viewport(), QPoint(header.sectionViewportPosition(2) + 15, 8))
    user.method("gecm")
    model = user.window.clusters.model
    assert model.statistics[header.sortIndicatorSection() - 1].key == "centre x"
    assert model.labels.tolist() == [0, 2, 1]


def test_one_cluster_s_members_are_exported(user):
    user.press("Cluster table")
    assert not user.menus.export_members.isEnabled()
    user.click_cell(user.window.clusters.view, 1, 1)
    rows = read_rows(user.export(user.menus.export_members, "members.csv"))
    assert len(rows) == 600 and {(row["kind"], row["cluster"]) for row in rows} == {("b", "1")}
    user.method("gecm")
    assert not user.menus.export_members.isEnabled()


def test_a_selection_ends_the_highlight(user):
    user.presentation.highlight(1)
    user.keys("Ctrl+A")
    assert user.shown.highlighted is None


def test_a_name_that_loses_its_cluster_gets_a_notice(user):
    user.type(user.name_cluster(2), "North")
    user.type(user.window.clustering.fields["auto"]["min_cluster_size"].field, "400")
    assert user.window.messages.notices[0].text.endswith("North")
    user.keys("Ctrl+Z")
    assert user.shown.names == {2: "North"} and not user.window.messages.notices


def test_a_little_noise_does_not_read_as_none(newcomer, tmp_path):
    path = tmp_path / "stray.csv"
    path.write_text("x,y\n900,900\n" + "".join(f"{i % 60},{i // 60}\n" for i in range(3600)))
    newcomer.drop(path)
    assert "<0.1% noise" in newcomer.window.status.summary.text()


def test_sizes_name_the_unit_that_the_columns_state(newcomer, tmp_path):
    newcomer.drop(write_blobs(tmp_path / "spots.csv", ("x [nm]", "y [nm]")))
    newcomer.press("Cluster table")
    cells = {one.title: spell(one, 0) for one in newcomer.window.clusters.model.statistics}
    units = [cells[title].split(" ", 1)[1] for title in ("Spread", "Area", "Density")]
    assert units == ["nm", "nm²", "per nm²"]


def test_clicking_a_row_highlights_its_cluster_which_can_be_zoomed_to(user):
    user.press("Cluster table")
    user.click_cell(user.window.clusters.view, 1, 1)
    assert user.shown.highlighted == 1
    user.press("Zoom to")
    view = user.canvas.view()
    assert 3 < view.x0 < 8.5 and view.x1 > 11.5
    user.keys("Esc")
    assert user.shown.highlighted is None


def test_a_cluster_can_be_named_and_hidden(user):
    user.type(user.name_cluster(2), "North")
    view = user.window.clusters.view
    box = view.visualRect(view.model().index(0, 0))
    user.click(view.viewport(), QPoint(box.left() + 9, box.center().y()))
    assert user.shown.names == {2: "North"} and user.shown.hidden == {0}
    user.keys("Ctrl+Z")
    assert not user.shown.hidden


def test_a_name_follows_its_cluster_when_the_numbers_change(user):
    user.type(user.name_cluster(2), "North")
    user.press("Rectangle")
    user.drag((2.5, -2.2), (8, 5), (12, 10.5))
    user.press("Cluster only these")
    assert user.shown.names == {1: "North"}


@pytest.mark.parametrize("method", ["auto", "gecm", "grpc", "robust", "bgn"])
def test_clicking_a_point_shows_its_row_and_why_with_a_jump_to_the_step(user, method):
    if method in ("robust", "bgn"):
        user.method(None)
        user.method(method, user.window.boundary)
    else:
        user.method(method)
    user.click_point(12)
    inspector, point = user.window.inspector, user.presentation.inspection.point
    explanation = user.document.result.outcomes[0].trace.explain(point)
    assert ("id", f"{point:05}") in inspector.cells.rows
    said = {one.text() for one in inspector.findChildren(QLabel) if one.isVisible()}
    assert set(explanation.reasons) <= said
    user.press(f"Go to step {explanation.step + 1:,}")
    assert user.presentation.playback.step == explanation.step


def test_hovering_over_ten_thousand_points_gives_a_short_tooltip(newcomer, tmp_path):
    path = tmp_path / "stack.csv"
    path.write_text("x,y\n0,0\n9,9\n" + "5,5\n" * 10_000)
    newcomer.drop(path)
    QTest.mouseMove(newcomer.canvas.plot.viewport(), newcomer.pixel(5, 5))
    newcomer.until(QToolTip.text)
    assert "and 9,996 more" in QToolTip.text() and QToolTip.text().count("<tr>") == 5


def test_a_rectangle_lists_its_rows_and_exports_only_them(user):
    user.keys("Alt+2")
    user.drag((3, 7), (5, 9), (7, 10.5))
    assert user.window.selection.selected.text() == "300 of 1,800 rows selected"
    view = user.window.rows.view
    assert view.model().rowCount() == 300 and cell(view, 0, "kind") == "c"
    user.click_cell(view, 3, 0)
    assert user.presentation.inspection.point == int(cell(view, 3, "id"))
    rows = read_rows(user.export(user.menus.export_selection, "some.csv"))
    assert len(rows) == 300 and {row["kind"] for row in rows} == {"c"}


def test_a_lasso_can_be_clustered_alone_with_a_way_back(user):
    user.press("Lasso")
    user.drag((7, -2.2), (12.2, -2.2), (12.2, 3), (7, 3))
    user.press("Cluster only these")
    assert user.window.selection.narrowed.text() == "Clustering 600 of 1,800 rows"
    rows = read_rows(user.export(user.menus.export_rows, "all.csv"))
    assert all((row["cluster"] != "") == (row["kind"] == "b") for row in rows)
    user.press("Back to all rows")
    assert user.document.clustering.sizes.tolist() == list(SIZES)
    assert not user.window.selection.isVisible()


def test_points_can_be_coloured_by_density_role_or_any_column(user):
    user.method("robust", user.window.boundary)
    choices = {
        "Density": "density",
        "Boundary role": "boundary",
        "mass": "numbers",
        "kind": "categories",
    }
    for title, kind in choices.items():
        user.pick(user.window.view.colour, title)
        assert user.shown.colouring.kind == kind


def test_outlines_are_drawn_when_their_layer_is_switched_on(user):
    assert user.shown.outlines is None
    legend = user.canvas.cards.legend
    user.click_cell(legend, [entry.title for entry in legend.entries].index("Outlines"), 0)
    assert len(user.shown.outlines.areas) == 3


def test_a_pinned_result_is_compared_side_by_side_with_linked_views(user):
    user.press("Compare")
    user.press("Pin this result")
    assert user.window.compare.score.text() == "ARI 1.000"
    user.type(user.window.clustering.fields["auto"]["min_cluster_size"].field, "400")
    other = user.window.canvas_area.other
    assert user.window.compare.details.text().startswith("300 of 1,800 points differ")
    assert len(other.plot.picture.scene.result.clustering.sizes) == 3
    before = other.view()
    user.drag((5, 3), (6, 3), (8, 3))
    assert other.view().x0 < before.x0
    assert other.view().centre == pytest.approx(user.canvas.view().centre)
    user.press("Stop comparing")
    assert not other.isVisible()


def test_a_pinned_run_is_stepped_beside_the_current_one(user):
    window, playback = user.window, user.presentation.playback
    user.method("dbscan")
    user.press("Compare")
    user.press("Pin this result")
    pinned, other = user.document.clustering, window.canvas_area.other
    user.method("gecm")
    playback.seek(playback.last // 2)
    user.settle()
    step = other.plot.picture.scene.step
    assert step == pytest.approx(pinned.trace.steps / 2, rel=0.1)
    assert window.timeline.pinned_caption.text() == pinned.trace.frame_at(step).caption
    assert not user.shown.extra  # the differing points would hide the step
    user.press("Last step")
    assert other.plot.picture.scene.step is None
    assert window.timeline.pinned_caption.text().startswith("Done.")
    user.press("Swap sides")
    assert (user.labels == pinned.labels).all()
    assert user.presentation.comparing.title.startswith("Pinned: GECM")
    user.press("Stop comparing")
    assert not window.timeline.pinned_caption.isVisible()


def test_zooming_to_a_cluster_keeps_it_clear_of_the_legend(user):
    user.canvas.zoom_to_cluster(0)
    user.settle()
    plot, legend = user.canvas.plot, user.canvas.cards.legend_card.geometry()
    spots = [user.pixel(*one) for one in user.document.dataset.points.shown[user.labels == 0]]
    assert all(plot.area().contains(one) and not legend.contains(one) for one in spots)


def test_a_column_of_labels_can_be_the_other_side(user):
    user.keys("Ctrl+5")
    user.pick(user.window.compare.column, "kind")
    assert user.window.compare.score.text() == "ARI 1.000"
    assert user.window.canvas_area.other.plot.picture.scene.colouring.title == "kind"
