import json
import os
import shlex
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog
from user import read_rows, write_blobs

from gridlens.desktop.dialogs import questions
from gridlens.desktop.model import document
from gridlens.engine.batch.command import main as batch


def tune(user):
    user.method("gecm")
    user.type(user.window.clustering.fields["gecm"]["cells"].field, "40")
    user.document.tag(1, name="East")
    user.settle()
    return user.labels


def reopen(user, path):
    user.quit()
    user.launch()
    user.drop(path)


def test_a_project_brings_back_labels_names_selection_and_view(user):
    labels = tune(user)
    user.pick(user.window.view.colour, "mass")
    user.drag((5, 3), (6, 3), (8, 3))
    user.keys("Ctrl+A")
    user.keys("Ctrl+2")
    user.presentation.playback.seek(9)
    user.settle()
    centre, selected = user.canvas.view().centre, user.document.selection.value
    path = user.export(user.menus.save, "work.gridlens")
    assert not user.window.isWindowModified()
    reopen(user, path)
    assert np.array_equal(user.labels, labels) and not user.document.unsaved
    assert np.array_equal(user.shown.selection, selected)
    assert (user.shown.names, user.shown.step, user.shown.colouring.title) == (
        {1: "East"},
        9,
        "mass",
    )
    assert user.canvas.view().centre == pytest.approx(centre)
    fields = user.window.clustering.fields["gecm"]
    assert (fields["cells"].field.text(), fields["ddt"].field.text()) == ("40", "")


def test_a_change_made_before_a_project_s_first_result_does_not_lose_its_names(user):
    tune(user)
    path = user.export(user.menus.save, "work.gridlens")
    user.document.opened.connect(lambda: user.document.change("", clustering=None))
    user.drop(path)
    assert user.window.messages.notices[0].text.endswith("East")
    for keys in ("Ctrl+Z", "Ctrl+Y", "Ctrl+Z"):
        user.keys(keys)
    assert user.shown.names == {1: "East"}


def test_a_sample_is_saved_inside_its_project(newcomer):
    newcomer.click(newcomer.window.welcome.cards["shapes"])
    labels = newcomer.labels
    reopen(newcomer, newcomer.export(newcomer.menus.save, "sample.gridlens"))
    assert np.array_equal(newcomer.labels, labels)


def test_a_moved_source_can_be_located(user, blobs):
    labels, path = tune(user), user.export(user.menus.save, "work.gridlens")
    user.paths.append(blobs.rename(blobs.with_name("moved.csv")))
    user.answers.append("Locate the file…")
    reopen(user, path)
    assert "moved or deleted" in user.asked[0] and np.array_equal(user.labels, labels)


def test_a_changed_source_opens_only_if_the_user_agrees(user, blobs):
    path = user.export(user.menus.save, "work.gridlens")
    blobs.write_text(blobs.read_text() + "99999,0.5,0.5,a,1\n")
    user.answers += ["Cancel", "Open anyway"]
    reopen(user, path)
    assert "has changed" in user.asked[0] and user.document.table is None
    user.drop(path)
    assert user.document.table.row_count == 1801


def test_a_project_from_a_newer_version_is_refused_by_name(user):
    path = user.export(user.menus.save, "work.gridlens")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"version": 99}))
    user.drop(path)
    assert "version 99" in user.window.messages.problem


def test_unsaved_work_is_not_replaced_or_closed_unasked(user, tmp_path):
    tune(user)
    user.answers += ["Cancel", "Cancel", "Save"]
    user.drop(write_blobs(tmp_path / "other.csv"))
    user.window.close()
    assert user.document.table.name == "blobs.csv" and user.window.isVisible()
    user.paths.append(tmp_path / "kept.gridlens")
    user.window.close()
    user.until(user.window.isHidden)
    assert json.loads((tmp_path / "kept.gridlens").read_text())["names"] == {"1": "East"}


def test_a_name_that_is_still_being_typed_is_saved_and_not_lost_on_closing(user):
    path = user.export(user.menus.save, "work.gridlens")
    QTest.keyClicks(user.name_cluster(0), "West")
    user.keys("Ctrl+S")
    assert json.loads(path.read_text())["names"] == {"0": "West"}
    QTest.keyClicks(user.name_cluster(1), "East")
    user.answers.append("Cancel")
    user.window.close()
    assert user.window.isVisible()


def test_an_export_follows_a_value_that_was_typed_a_moment_ago(user):
    field = user.window.clustering.fields["auto"]["min_cluster_size"].field
    field.setFocus()
    QTest.keyClicks(field, "400")
    user.paths.append(user.folder / "out.csv")
    user.keys("Ctrl+E")
    rows = read_rows(user.folder / "out.csv")
    assert {row["cluster"] for row in rows if row["kind"] == "c"} == {"-1"}


def test_a_project_is_unsaved_once_its_changed_source_is_reloaded(user, blobs):
    user.export(user.menus.save, "work.gridlens")
    blobs.write_text(blobs.read_text() + "99999,0.5,0.5,a,1\n")
    user.keys("Ctrl+R")
    assert user.window.isWindowModified()


def test_a_name_with_a_dot_gets_its_suffix_and_replaces_nothing_unasked(
    qapp, monkeypatch, tmp_path
):
    monkeypatch.setattr(QFileDialog, "exec", lambda dialog: True)
    monkeypatch.setattr(questions, "choose", lambda *_: None)
    asked = (None, "", tmp_path / "detail 0.5", {"Project": (".gridlens",)})
    path = questions.file_to_save(*asked)
    assert path == tmp_path / "detail 0.5.gridlens"
    path.touch()
    assert questions.file_to_save(*asked) is None


def test_the_next_export_is_offered_the_same_folder_and_size(user, monkeypatch, tmp_path):
    offered = []
    monkeypatch.setattr(
        questions, "ask_size", lambda *asked: offered.append(asked[2]) or (400, 300)
    )
    (tmp_path / "figures").mkdir()
    for name in ("first", "second"):
        user.export(user.menus.export_animation, f"figures/{name}.webp")
    assert offered == [(880, 660), (400, 300)]
    assert user.document.suggest_path(".png") == tmp_path / "figures" / "blobs.png"


def test_the_source_is_not_overwritten_unasked(user, blobs):
    before = blobs.read_bytes()
    user.answers.append("Cancel")
    user.export(user.menus.export_rows, blobs.name)
    assert blobs.read_bytes() == before


def test_export_is_right_after_the_source_has_vanished(user, blobs):
    rows = read_rows(blobs)
    blobs.unlink()
    exported = read_rows(user.export(user.menus.export_rows, "out.csv"))
    assert [
        row | {"cluster": str(label)} for row, label in zip(rows, user.labels, strict=True)
    ] == exported


def test_a_write_that_fails_gets_a_message(user):
    user.export(user.menus.export_rows, "missing/out.csv")
    assert "could not be written" in user.window.messages.problem


def test_figures_tables_outlines_and_animations_are_exported(user):
    menus = user.menus
    user.method("grpc")
    with Image.open(user.export(menus.export_figure, "figure.png")) as figure:
        assert figure.width == round(180 / 25.4 * 300)
    assert (
        ElementTree.parse(user.export(menus.export_figure, "figure.svg"))
        .getroot()
        .tag.endswith("svg")
    )
    assert user.export(menus.export_figure, "figure.pdf").read_bytes().startswith(b"%PDF")
    with Image.open(user.export(menus.export_animation, "steps.gif")) as animation:
        assert animation.n_frames > 1
    sizes = [int(row["size"]) for row in read_rows(user.export(menus.export_table, "table.csv"))]
    assert sizes == user.document.clustering.sizes.tolist()
    shapes = json.loads(user.export(menus.export_outlines, "shapes.geojson").read_text())
    assert len(shapes["features"]) == len(sizes)
    user.keys("Ctrl+Shift+C")
    assert QApplication.clipboard().image().width() == 2126  # as the figure was last exported


def test_the_copied_python_gives_the_same_labels(user):
    labels, names = tune(user), {}
    user.menus.copy_python.trigger()
    user.settle()
    exec(QApplication.clipboard().text(), names)
    assert np.array_equal(names["labels"], labels)


@pytest.mark.skipif(os.name == "nt", reason="the command is quoted for PowerShell")
def test_the_copied_command_gives_the_same_labels(user, tmp_path, monkeypatch):
    labels = tune(user)
    user.menus.copy_command.trigger()
    user.settle()
    monkeypatch.chdir(tmp_path)
    assert batch(shlex.split(QApplication.clipboard().text())[1:]) == 0
    rows = read_rows(tmp_path / "blobs-clustered.csv")
    assert [int(row["cluster"]) for row in rows] == labels.tolist()


def test_an_unexpected_error_shows_a_copyable_report_and_keeps_the_work(user, monkeypatch, qtbot):
    before = user.document.result
    monkeypatch.setattr(document, "find_answer", lambda *_: 1 / 0)
    user.window.clustering.choice.buttons["gecm"].click()
    qtbot.waitUntil(lambda: user.window.report is not None)
    user.window.report.copy.click()
    assert "ZeroDivisionError" in QApplication.clipboard().text()
    assert user.document.result is before and user.menus.save.isEnabled()
