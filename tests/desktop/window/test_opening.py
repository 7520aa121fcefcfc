import numpy as np
import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from user import SIZES, write_blobs

from gridlens.desktop.dialogs.read_options import ReadingDialog
from gridlens.resources.samples import SAMPLES


def in_the_preview(act):
    """Act on the reading dialog once it has opened and read the file."""
    seen = []

    def look():
        dialog = QApplication.activeModalWidget()
        if not isinstance(dialog, ReadingDialog) or dialog.runner.busy:
            QTimer.singleShot(5, look)
            return
        seen.append(dialog.problem.text())
        try:
            act(dialog)
        finally:
            dialog.confirm.click()

    QTimer.singleShot(0, look)
    return seen


def choose(chooser, text):
    chooser.activated.emit(chooser.findText(text))


def test_a_dropped_file_is_clustered_and_drawn_with_no_question(user):
    assert user.document.clustering.sizes.tolist() == list(SIZES)
    assert user.shown.result is user.document.result
    assert user.document.dataset.names == ("x", "y")
    assert "3 clusters" in user.window.status.summary.text()
    assert not user.window.sidebar.isVisible()


@pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.key)
def test_each_sample_opens_with_its_method(newcomer, sample):
    newcomer.click(newcomer.window.welcome.cards[sample.key])
    result = newcomer.document.result
    assert len(result.points) == sample.count
    assert not sample.clustering or len(result.clustering.sizes) >= 2
    assert not sample.boundary or result.boundary.fine.any()


def test_cells_copied_from_a_spreadsheet_can_be_pasted(newcomer):
    QApplication.clipboard().setText("a\tb\n1,5\t2\n2,5\t3\n4\t1\n")
    newcomer.keys("Ctrl+V")
    assert newcomer.document.dataset.points.shown.tolist() == [[1.5, 2], [2.5, 3], [4, 1]]
    assert newcomer.document.unsaved


@pytest.mark.parametrize("content", [b"", b"\x00\x01\x02" * 50, None])
def test_a_bad_file_gets_a_message_and_the_open_work_stays(user, tmp_path, content, monkeypatch):
    monkeypatch.setattr(ReadingDialog, "exec", lambda dialog: dialog.reject())
    before, bad = user.document.result, tmp_path / "bad.csv"
    if content is not None:
        bad.write_bytes(content)
    user.drop(bad)
    assert "bad.csv" in user.window.messages.problem
    assert user.document.result is before and not user.document.stale


def test_a_bad_cell_is_named_and_other_columns_can_be_chosen(newcomer, blobs):
    lines = blobs.read_text().splitlines()
    cells = lines[700].split(",")
    lines[700] = ",".join([cells[0], "oops", *cells[2:]])
    blobs.write_text("\n".join(lines))
    newcomer.drop(blobs)
    assert "701" in newcomer.window.messages.problem
    newcomer.press("Choose other columns")
    newcomer.pick(newcomer.window.data.coordinates[0].chooser, "mass")
    assert newcomer.document.dataset.names == ("mass", "y")
    assert not newcomer.window.messages.problem


def test_an_ambiguous_file_opens_the_preview_with_the_cause(newcomer, tmp_path):
    path = tmp_path / "either.csv"
    path.write_text('x,y\n"1,234","2,500"\n"3,100","7,250"\n"4,000","1,125"\n')
    causes = in_the_preview(lambda dialog: choose(dialog.focusWidget(), "Comma  (1,5)"))
    newcomer.drop(path)
    assert "decimal mark" in causes[0]
    assert newcomer.document.dataset.points.shown[0].tolist() == [1.234, 2.5]


def test_the_status_line_opens_the_preview_where_the_header_can_be_changed(newcomer, tmp_path):
    path = tmp_path / "years.csv"
    path.write_text("2020,2021\n1,2\n3,5\n4,4\n")
    newcomer.drop(path)
    header = newcomer.document.table.reading.header
    in_the_preview(lambda dialog: dialog.controls["header"].setValue(1 - header))
    newcomer.click(newcomer.window.status.reading)
    assert newcomer.document.table.row_count == 3 + header


def test_a_far_row_is_named_left_out_of_the_first_view_and_can_be_shown(newcomer, blobs):
    blobs.write_text(blobs.read_text() + "99999,5000,5000,a,1\n")
    newcomer.drop(blobs)
    assert "1,802" in newcomer.window.messages.notices[0].text
    assert newcomer.canvas.view().x1 < 100
    newcomer.press("Show")
    assert newcomer.canvas.view().x1 > 5000


def test_a_typed_setting_stays_when_the_file_is_reloaded(user, blobs):
    user.method("gecm")
    user.type(user.window.clustering.fields["gecm"]["cells"].field, "23")
    blobs.write_text(blobs.read_text() + "99999,0.5,0.5,a,1\n")
    user.keys("Ctrl+R")
    assert user.document.table.row_count == sum(SIZES) + 1
    assert user.document.clustering.settings.cells == 23
    assert user.window.clustering.fields["gecm"]["cells"].field.text() == "23"


def test_the_colouring_stays_on_reloading_and_no_layer_stays_off_for_another_file(user):
    user.pick(user.window.view.colour, "mass")
    user.presentation.set_layer("noise", False)
    user.keys("Ctrl+R")
    assert user.shown.colouring.title == "mass" and not user.shown.layers["noise"]
    user.drop(write_blobs(user.folder / "next.csv"))
    assert user.shown.colouring.kind == "cluster" and not user.shown.layers


def test_longitude_and_latitude_are_recognised_and_can_be_overruled(newcomer, tmp_path):
    newcomer.drop(write_blobs(tmp_path / "places.csv", ("lon", "lat")))
    assert newcomer.window.data.distance.currentText() == "Longitude and latitude"
    across = newcomer.window.data.coordinates[0].chooser
    newcomer.pick(across, "lat")
    assert across.currentText() == newcomer.shown.axis_titles[0] == "lon"
    newcomer.pick(newcomer.window.data.distance, "Each column scaled")
    geometry = newcomer.document.dataset.geometry
    assert geometry.scale and not geometry.geographic


def test_columns_can_be_added_transformed_weighted_and_shown_in_any_pair(user):
    data = user.window.data
    user.tick_columns("mass")
    data.coordinates[2].transforms["log"].trigger()
    user.settle()
    assert np.isclose(user.document.dataset.points.shown[:, 2].max(), np.log10(32))
    user.pick(user.window.view.axes[1], "mass")
    assert user.shown.axis_titles == ("x", "log10(mass)")
    data.coordinates[2].remove.trigger()
    user.settle()
    user.press("Add weights")
    user.pick(data.weight, "mass")
    assert user.document.dataset.weights.max() == 32 and user.shown.axes == (0, 1)


def test_recent_files_and_the_layout_are_remembered(user, blobs):
    user.press("Cluster table")
    user.quit()
    user.launch()
    user.menus.recent.aboutToShow.emit()
    user.menus.recent.actions()[0].trigger()
    user.settle()
    assert user.document.table.source == blobs and user.window.clusters.isVisible()


def test_damaged_preferences_do_not_stop_a_launch(newcomer, blobs, tmp_path):
    newcomer.quit()
    damage = b"[General]\ngeometry=@ByteArray(\x01)\nwidths=7\ntheme=a,b\nsidebar=@Size(1 2)\n\xff["
    (tmp_path / "preferences.ini").write_bytes(damage)
    newcomer.launch()
    newcomer.drop(blobs)
    assert len(newcomer.document.clustering.sizes) == 3
