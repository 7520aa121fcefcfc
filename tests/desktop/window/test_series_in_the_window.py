import base64
import json
import shlex
import shutil
import zlib

import pytest
from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtWidgets import QApplication
from user import read_rows, write_blobs

from gridlens.engine import analyse_series
from gridlens.engine.batch.command import main
from gridlens.engine.results.corrections import parse_correction


@pytest.fixture
def folder(tmp_path):
    """A bad file, one of three blobs, and one of two with its columns in another order."""
    (folder := tmp_path / "cells").mkdir()
    (folder / "a.csv").write_text("")
    rows = read_rows(write_blobs(folder / "b.csv"))
    lines = [f"{r['mass']},{r['y']},{r['x']}\n" for r in rows if r["kind"] != "a"]
    (folder / "c.csv").write_text("mass,y,x\n" + "".join(lines))
    return folder


def counts(user):
    assert user.window.series.complete
    return [(one.result.name, one.result.clusters) for one in user.window.series.done]


def turn_to(user, place):
    cards = user.window.parts.cards
    user.click(cards.viewport(), cards.visualItemRect(cards.item(place)).center())


def name_first_cluster(user, name):
    user.document.tag(0, name=name)
    user.settle()


def test_a_dropped_folder_is_pooled_as_the_copied_command_pools_it(newcomer, folder, monkeypatch):
    newcomer.drop(folder)
    assert counts(newcomer) == [("a", 0), ("b", 3), ("c", 2)]
    assert newcomer.window.sidebar.current == "series"
    newcomer.paths.append(mine := folder.with_name("mine.csv"))
    newcomer.press("Export the pooled table…")
    assert [row["part"] for row in read_rows(mine)] == list("abbbcc")
    monkeypatch.setattr("gridlens.engine.recipe.POWERSHELL", False)
    monkeypatch.chdir(folder.parent)
    newcomer.menus.copy_series_command.trigger()
    assert main(shlex.split(QApplication.clipboard().text())[1:]) == 1
    assert read_rows(folder.with_name("pooled.csv")) == read_rows(mine)
    newcomer.export(newcomer.menus.export_pooled, "cells/c.csv")
    assert "is the source" in newcomer.window.messages.problem


def test_one_recipe_holds_for_every_part_and_turning_is_no_unsaved_work(newcomer, folder):
    user = newcomer
    user.drop(folder)
    turn_to(user, 2)
    assert (user.document.table.name, user.document.dataset.names) == ("c.csv", ("x", "y"))
    assert not user.document.unsaved
    user.keys("Left")
    assert user.document.table.name == "b.csv"
    user.keys("Right")
    user.click_cell(user.window.pooled.view, 0, 0)
    assert user.document.table.name == "c.csv" and "a.csv" in user.window.messages.problem
    assert user.window.parts.cards.currentRow() == 2
    user.press("Filter")
    user.type(user.window.filters.typed, "mass > 15")
    assert counts(user)[1:] == [("b", 2), ("c", 1)]
    turn_to(user, 1)
    assert len(user.labels) == 1500
    for _ in range(2):
        user.menus.undo.trigger()
        user.settle()
    assert (user.document.table.name, counts(user)[1:]) == ("c.csv", [("b", 3), ("c", 2)])


def test_each_part_keeps_its_names_also_in_a_project_that_has_moved(newcomer, folder):
    user = newcomer
    user.drop(folder)
    name_first_cluster(user, "big")
    turn_to(user, 2)
    assert user.document.edits.tags == ()
    name_first_cluster(user, "east")
    user.export(user.menus.save, "cells/work.gridlens")
    moved = shutil.copytree(folder, folder.with_name("moved"))
    user.drop(moved / "work.gridlens")
    assert user.document.names == {0: "east"}
    turn_to(user, 1)
    assert (user.document.table.source.parent, user.document.names) == (moved, {0: "big"})
    rows = read_rows(user.export(user.menus.export_pooled, "pooled.csv"))
    assert [row["name"] for row in rows] == ["", "big", "", "", "east", ""]
    assert main([str(moved / "work.gridlens"), "--pooled", str(folder / "again.csv")]) == 1
    assert read_rows(folder / "again.csv") == rows


def test_every_part_opens_with_its_saved_labels_until_its_file_changes(newcomer, folder):
    user = newcomer
    user.drop(folder)
    turn_to(user, 2)
    project = user.export(user.menus.save, "work.gridlens")
    document = json.loads(project.read_text("utf-8"))
    [other] = document["other_results"]  # as by a release that saw one cluster there
    zeros = zlib.compress(bytes(other["arrays"]["labels"]["length"]))
    other["arrays"]["labels"]["zlib"] = base64.b64encode(zeros).decode()
    project.write_text(json.dumps(document))
    user.drop(project)
    assert counts(user) == [("a", 0), ("b", 1), ("c", 2)]
    turn_to(user, 1)
    assert not user.labels.any() and not user.document.unsaved
    again = user.export(user.menus.save_as, "again.gridlens")
    assert [part.clusters for part in analyse_series(again).parts] == [0, 1, 2]
    user.keys("F5")
    assert counts(user) == [("a", 0), ("b", 3), ("c", 2)]
    (folder / "b.csv").write_text((folder / "b.csv").read_text() + "\n")
    assert [part.clusters for part in analyse_series(project).parts] == [0, 3, 2]


def test_a_column_splits_the_table_and_leaving_brings_the_whole_back(user):
    name_first_cluster(user, "big")
    user.press("Filter")
    user.pick(user.window.filters.column, "kind")
    user.press("Cluster each value on its own")
    assert [one.result.points for one in user.window.series.done] == [900, 600, 300]
    turn_to(user, 2)
    assert (len(user.labels), user.document.names) == (300, {})
    rows = read_rows(user.export(user.menus.export_series_rows, "all.csv"))
    assert len(rows) == 1800 and all(row["cluster"] for row in rows)
    user.press("Leave the series")
    assert (len(user.labels), user.document.names) == (1800, {0: "big"})
    assert user.window.parts.isHidden()


def test_one_parts_settings_are_given_to_all(newcomer, folder):
    newcomer.drop(folder)
    newcomer.method("gecm")
    newcomer.press("Use this part's settings for all")
    used = newcomer.document.clustering.settings
    assert used.cell_size and used.cells is None
    turn_to(newcomer, 2)
    assert newcomer.document.clustering.settings == used
    assert newcomer.window.pooled.settings.text() == "Every part has the same settings."


def test_a_file_that_is_read_again_is_pooled_again(newcomer, folder):
    newcomer.drop(folder)
    shutil.copy(folder / "c.csv", folder / "b.csv")
    newcomer.menus.reload.trigger()
    newcomer.settle()
    assert counts(newcomer)[1:] == [("b", 2), ("c", 2)]


def test_an_edit_belongs_to_its_part_also_when_saved_from_another(newcomer, folder):
    user, data = newcomer, QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(folder / name)) for name in ("c.csv", "b.csv")])
    user.window.opener.open_mime(data)
    user.settle()
    user.document.change("Merge", corrections=(parse_correction("merge 0 1"),))
    user.settle()
    turn_to(user, 1)
    assert (counts(user), user.labels.max()) == ([("b", 2), ("c", 2)], 1)
    user.menus.copy_series_command.trigger()
    assert "Some parts have edits" in user.window.messages.problem
    project = user.export(user.menus.save, "work.gridlens")
    assert [part.clusters for part in analyse_series(project).parts] == [2, 2]
